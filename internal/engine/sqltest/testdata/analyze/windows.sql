CREATE TEMP VIEW emp AS SELECT * FROM VALUES (1, 'ann', 10, 100), (2, 'bob', 10, 80), (3, 'cy', 20, 80), (4, 'di', NULL, NULL), (5, 'ed', 30, 50) t(id, name, dept, pay);
CREATE TEMP VIEW dept AS SELECT * FROM VALUES (10, 'ops'), (20, 'dev'), (40, 'law') t(dept, title);
SELECT id, row_number() OVER (PARTITION BY dept ORDER BY id DESC), rank() OVER (ORDER BY pay), cume_dist() OVER (ORDER BY pay), ntile(2) OVER (ORDER BY id) FROM emp;
--= id: int | row_number() OVER (PARTITION BY dept ORDER BY id DESC NULLS LAST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW): int | RANK() OVER (ORDER BY pay ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW): int | cume_dist() OVER (ORDER BY pay ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW): double | ntile(2) OVER (ORDER BY id ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW): int
--| 1 | 2 | 5 | 1.0 | 1 |
--| 2 | 1 | 3 | 0.8 | 1 |
--| 3 | 1 | 3 | 0.8 | 1 |
--| 4 | 1 | 1 | 0.2 | 2 |
--| 5 | 1 | 2 | 0.4 | 2 |
SELECT id, lag(pay) OVER (ORDER BY id), lead(pay, 2, 0) OVER (ORDER BY id), nth_value(pay, 2) OVER (ORDER BY id) FROM emp;
--= id: int | lag(pay, 1, NULL) OVER (ORDER BY id ASC NULLS FIRST ROWS BETWEEN -1 FOLLOWING AND -1 FOLLOWING): int | lead(pay, 2, 0) OVER (ORDER BY id ASC NULLS FIRST ROWS BETWEEN 2 FOLLOWING AND 2 FOLLOWING): int | nth_value(pay, 2) OVER (ORDER BY id ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW): int
--| 1 | NULL | 80 | NULL |
--| 2 | 100 | NULL | 80 |
--| 3 | 80 | 50 | 80 |
--| 4 | 80 | 0 | 80 |
--| 5 | NULL | 0 | 80 |
SELECT id, sum(pay) OVER (), sum(pay) OVER (ORDER BY pay), sum(pay) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), count(*) OVER (ORDER BY pay DESC RANGE 20 PRECEDING) FROM emp;
--= id: int | sum(pay) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING): bigint | sum(pay) OVER (ORDER BY pay ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW): bigint | sum(pay) OVER (ORDER BY id ASC NULLS FIRST ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING): bigint | count(1) OVER (ORDER BY pay DESC NULLS LAST RANGE BETWEEN 20 PRECEDING AND CURRENT ROW): bigint
--| 1 | 310 | 310 | 180 | 1 |
--| 2 | 310 | 210 | 260 | 3 |
--| 3 | 310 | 210 | 160 | 3 |
--| 4 | 310 | NULL | 130 | 1 |
--| 5 | 310 | 50 | 50 | 1 |
SELECT id, pay - avg(pay) OVER w AS gap, last(pay) IGNORE NULLS OVER v AS known FROM emp WINDOW w AS (PARTITION BY dept), v AS (ORDER BY id);
--= id: int | gap: double | known: int
--| 1 | 10.0 | 100 |
--| 2 | -10.0 | 80 |
--| 3 | 0.0 | 80 |
--| 4 | NULL | 80 |
--| 5 | 0.0 | 50 |
SELECT dept, sum(sum(pay)) OVER (ORDER BY dept) AS running FROM emp GROUP BY dept;
--= dept: int | running: bigint
--| 10 | 180 |
--| 20 | 260 |
--| 30 | 310 |
--| NULL | NULL |
SELECT id, sum(rank() OVER (ORDER BY id)) OVER () AS nested FROM emp;
--= id: int | nested: bigint
--| 1 | 15 |
--| 2 | 15 |
--| 3 | 15 |
--| 4 | 15 |
--| 5 | 15 |
SELECT d, count(*) OVER (ORDER BY d RANGE BETWEEN INTERVAL 1 DAY PRECEDING AND CURRENT ROW) n, count(*) OVER (ORDER BY d RANGE 2 PRECEDING) m FROM (SELECT date_add('2020-01-01', id) d FROM emp);
--= d: date | n: bigint | m: bigint
--| 2020-01-02 | 1 | 1 |
--| 2020-01-03 | 2 | 2 |
--| 2020-01-04 | 2 | 3 |
--| 2020-01-05 | 2 | 3 |
--| 2020-01-06 | 2 | 3 |
SELECT n, count(*) OVER (ORDER BY n RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) c FROM VALUES (9.9), (9.0), (1.0) t(n);
--= n: decimal(2,1) | c: bigint
--| 1.0 | 1 |
--| 9.0 | 2 |
--| 9.9 | 2 |
SELECT id, sum(pay) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) s, sum(pay) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) t FROM emp;
--= id: int | s: bigint | t: bigint
--| 1 | NULL | 310 |
--| 2 | 100 | 210 |
--| 3 | 180 | 130 |
--| 4 | 160 | 50 |
--| 5 | 80 | 50 |
SELECT rank() FROM emp;
--! WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE
SELECT rank() OVER () FROM emp;
--! _LEGACY_ERROR_TEMP_1037
SELECT rank() OVER w FROM emp;
--! MISSING_WINDOW_SPECIFICATION
SELECT abs(id) OVER () FROM emp;
--! UNSUPPORTED_EXPR_FOR_WINDOW
SELECT count(DISTINCT id) OVER () FROM emp;
--! DISTINCT_WINDOW_FUNCTION_UNSUPPORTED
SELECT rank() OVER (ORDER BY id ROWS 1 PRECEDING) FROM emp;
--! _LEGACY_ERROR_TEMP_1036
SELECT lag(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM emp;
--! _LEGACY_ERROR_TEMP_1035
SELECT sum(id) OVER (RANGE 1 PRECEDING) FROM emp;
--! DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER
SELECT sum(id) OVER (ORDER BY id, pay RANGE 1 PRECEDING) FROM emp;
--! DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER
SELECT sum(id) OVER (ORDER BY name RANGE 1 PRECEDING) FROM emp;
--! DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE
SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 1 FOLLOWING) FROM emp;
--! DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON
SELECT sum(rank() OVER (ORDER BY id)) FROM emp;
--! _LEGACY_ERROR_TEMP_1031
SELECT id FROM emp WHERE rank() OVER (ORDER BY id) = 1;
--! _LEGACY_ERROR_TEMP_1034
SELECT sum(pay) OVER () FROM emp GROUP BY dept;
--! MISSING_AGGREGATION
-- Windows of time.
CREATE TEMP VIEW clicks AS SELECT k, CAST(t AS TIMESTAMP) t FROM VALUES ('a', '2020-01-01 00:01:00'), ('a', '2020-01-01 00:06:00'), ('a', '2020-01-01 00:20:00'), ('b', '1969-12-31 23:58:00'), ('b', NULL) v(k, t);
SELECT window.start, window.end, count(*) FROM clicks GROUP BY window(t, '10 minutes');
--= start: timestamp | end: timestamp | count(1): bigint
--| 1969-12-31 23:50:00 | 1970-01-01 00:00:00 | 1 |
--| 2020-01-01 00:00:00 | 2020-01-01 00:10:00 | 2 |
--| 2020-01-01 00:20:00 | 2020-01-01 00:30:00 | 1 |
SELECT k, window(t, '10 minutes', '4 minutes', '1 minute') FROM clicks;
--= k: string | window: struct<start:timestamp,end:timestamp>
--| a | {2019-12-31 23:53:00, 2020-01-01 00:03:00} |
--| a | {2019-12-31 23:57:00, 2020-01-01 00:07:00} |
--| a | {2019-12-31 23:57:00, 2020-01-01 00:07:00} |
--| a | {2020-01-01 00:01:00, 2020-01-01 00:11:00} |
--| a | {2020-01-01 00:01:00, 2020-01-01 00:11:00} |
--| a | {2020-01-01 00:05:00, 2020-01-01 00:15:00} |
--| a | {2020-01-01 00:13:00, 2020-01-01 00:23:00} |
--| a | {2020-01-01 00:17:00, 2020-01-01 00:27:00} |
--| b | {1969-12-31 23:49:00, 1969-12-31 23:59:00} |
--| b | {1969-12-31 23:53:00, 1970-01-01 00:03:00} |
--| b | {1969-12-31 23:57:00, 1970-01-01 00:07:00} |
SELECT window_time(window), n FROM (SELECT window, count(*) n FROM clicks GROUP BY window(t, '1 day'));
--= window_time(window): timestamp | n: bigint
--| 1969-12-31 23:59:59.999999 | 1 |
--| 2020-01-01 23:59:59.999999 | 3 |
SELECT k, session_window, count(*) FROM clicks GROUP BY k, session_window(t, '5 minutes');
--= k: string | session_window: struct<start:timestamp,end:timestamp> | count(1): bigint
--| a | {2020-01-01 00:01:00, 2020-01-01 00:11:00} | 2 |
--| a | {2020-01-01 00:20:00, 2020-01-01 00:25:00} | 1 |
--| b | {1969-12-31 23:58:00, 1970-01-01 00:03:00} | 1 |
SELECT window(t, '1 minute', '2 minutes') FROM clicks;
--! DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION
SELECT window(t, '1 minute'), window(t, '2 minutes') FROM clicks;
--! _LEGACY_ERROR_TEMP_1039
SELECT window(t, 'soon') FROM clicks;
--! CANNOT_PARSE_INTERVAL
