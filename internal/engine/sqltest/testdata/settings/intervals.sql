SET spark.sql.legacy.interval.enabled = true;
--= key: string | value: string
--| spark.sql.legacy.interval.enabled | true |
SET TIME ZONE 'America/Los_Angeles';
--= key: string | value: string
--| spark.sql.session.timeZone | America/Los_Angeles |
SELECT string(INTERVAL 1 YEAR 2 DAYS 25 HOURS) a, string(INTERVAL '1 month 1 second') b, string(INTERVAL '1-2' YEAR TO MONTH) c, string(INTERVAL -'1 2:03:04.5' DAY TO SECOND) d, string(INTERVAL '49:03' HOUR TO MINUTE) e, string(INTERVAL '999' HOUR) f, typeof(INTERVAL 1 DAY) g, string(INTERVAL '100:10.5' MINUTE TO SECOND) h;
--= a: string | b: string | c: string | d: string | e: string | f: string | g: string | h: string
--| 1 years 2 days 25 hours | 1 months 1 seconds | 1 years 2 months | -1 days -2 hours -3 minutes -4.5 seconds | 2 days 1 hours 3 minutes | 999 hours | interval | 1 hours 40 minutes 10.5 seconds |
SELECT string(x - y) a FROM VALUES (DATE '2020-03-01', DATE '2020-01-01'), (DATE '2020-03-01', DATE '2020-01-31'), (DATE '2020-01-31', DATE '2020-03-01'), (DATE '1997-02-28', DATE '2000-01-01'), (DATE '2020-02-29', DATE '2020-03-31'), (NULL, NULL) t(x, y);
--= a: string
--| -1 months -1 days |
--| -1 months -2 days |
--| -2 years -10 months -1 days |
--| 1 months 1 days |
--| 2 months |
--| NULL |
SELECT string(TIMESTAMP '2023-11-06 00:00:00' - TIMESTAMP '2023-11-04 00:00:00') a, string(TIMESTAMP_NTZ '2023-11-06 00:00:00' - TIMESTAMP_NTZ '2023-11-04 00:00:00.5') b, string(TIMESTAMP '2023-11-06 00:00:00' - DATE '2023-11-04') c, string(try_subtract(DATE '2020-01-03', DATE '2020-01-01')) d;
--= a: string | b: string | c: string | d: string
--| 49 hours | 47 hours 59 minutes 59.5 seconds | 49 hours | 2 days |
SELECT DATE '2020-01-31' + INTERVAL 1 MONTH 1 DAY a, TIMESTAMP '2023-11-04 12:00:00' + INTERVAL 24 HOURS b, string(INTERVAL 1 DAY * 1.5) c, extract(DAY FROM INTERVAL 3 DAYS) d, make_dt_interval(1) e, CAST('1' AS INTERVAL DAY) f, sequence(DATE '2020-01-01', DATE '2020-01-03', INTERVAL 1 DAY) g;
--= a: date | b: timestamp | c: string | d: int | e: interval day to second | f: interval day | g: array<date>
--| 2020-03-01 | 2023-11-05 11:00:00 | 1 days 12 hours | 3 | INTERVAL '1 00:00:00' DAY TO SECOND | INTERVAL '1' DAY | [2020-01-01, 2020-01-02, 2020-01-03] |
SELECT INTERVAL 1 DAY < INTERVAL 2 DAYS a;
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE
SELECT count(*) OVER (ORDER BY t RANGE INTERVAL 1 DAY PRECEDING) n FROM VALUES (TIMESTAMP '2020-01-01'), (TIMESTAMP '2020-01-02') t(t);
--= n: bigint
--| 1 |
--| 2 |
SET TIME ZONE INTERVAL '05:30' HOUR TO MINUTE;
--= key: string | value: string
--| spark.sql.session.timeZone | +05:30 |
