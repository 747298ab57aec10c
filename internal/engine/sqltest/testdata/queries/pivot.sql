CREATE TEMP VIEW p AS SELECT * FROM VALUES
  (1, 'a', 1.5D, 2L), (2, 'b', NULL, NULL), (NULL, NULL, NULL, 7L), (2, 'a', 4D, 9L), (2, 'a', 4D, 1L), (3, 'ß', 0D, 0L) AS p(i, s, d, l);

SELECT * FROM p PIVOT (sum(l) FOR s IN ('a' AS k, NULL, 'b', 'ß', 'none'));
--= i: int | d: double | k: bigint | null: bigint | b: bigint | ß: bigint | none: bigint
--| 1 | 1.5 | 2 | NULL | NULL | NULL | NULL |
--| 2 | 4.0 | 10 | NULL | NULL | NULL | NULL |
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL |
--| 3 | 0.0 | NULL | NULL | NULL | 0 | NULL |
--| NULL | NULL | NULL | 7 | NULL | NULL | NULL |
SELECT * FROM p PIVOT (sum(l) AS x, avg(d) FOR (i, s) IN ((1, 'a'), (2, 'a') AS k));
--= {1, a}_x: bigint | {1, a}_avg(d): double | k_x: bigint | k_avg(d): double
--| 2 | 1.5 | 10 | 4.0 |
SELECT * FROM (SELECT i, s, l FROM p) PIVOT (sum(l) + 1, count(DISTINCT l) FOR i IN ('1', 2.0));
--= s: string | 1_(sum(l) + 1): bigint | 1_count(DISTINCT l): bigint | 2.0_(sum(l) + 1): bigint | 2.0_count(DISTINCT l): bigint
--| NULL | NULL | NULL | NULL | NULL |
--| a | 3 | 1 | 11 | 2 |
--| b | NULL | NULL | NULL | 0 |
--| ß | NULL | NULL | NULL | NULL |
-- A value without rows counts NULL, unless some aggregate is no number.
SELECT * FROM (SELECT i, s, l FROM p) PIVOT (count(l) FOR s IN ('a', 'b'));
--= i: int | a: bigint | b: bigint
--| 1 | 1 | NULL |
--| 2 | 2 | 0 |
--| 3 | NULL | NULL |
--| NULL | NULL | NULL |
SELECT * FROM (SELECT i, s, l FROM p) PIVOT (count(l) AS n, max(string(l)) AS m FOR s IN ('a', 'b'));
--= i: int | a_n: bigint | a_m: string | b_n: bigint | b_m: string
--| 1 | 1 | 2 | 0 | NULL |
--| 2 | 2 | 9 | 0 | NULL |
--| 3 | 0 | NULL | 0 | NULL |
--| NULL | 0 | NULL | 0 | NULL |
SELECT * FROM (SELECT s FROM p WHERE false) PIVOT (count(*) FOR s IN ('a'));
--= a: bigint
--| NULL |
SELECT * FROM p PIVOT (sum(l) FOR s IN (i));
--! NON_LITERAL_PIVOT_VALUES
SELECT * FROM p PIVOT (sum(l) FOR i IN (array(1)));
--! PIVOT_VALUE_DATA_TYPE_MISMATCH
SELECT * FROM (SELECT map(1, i) AS m, l FROM p) PIVOT (sum(l) FOR m IN (map(1, 1)));
--! INCOMPARABLE_PIVOT_COLUMN

SELECT * FROM p UNPIVOT (v FOR k IN (i AS x, l));
--= s: string | d: double | k: string | v: bigint
--| NULL | NULL | l | 7 |
--| a | 1.5 | l | 2 |
--| a | 1.5 | x | 1 |
--| a | 4.0 | l | 1 |
--| a | 4.0 | l | 9 |
--| a | 4.0 | x | 2 |
--| a | 4.0 | x | 2 |
--| b | NULL | x | 2 |
--| ß | 0.0 | l | 0 |
--| ß | 0.0 | x | 3 |
SELECT * FROM p UNPIVOT INCLUDE NULLS (v FOR k IN (d, l));
--= i: int | s: string | k: string | v: double
--| 1 | a | d | 1.5 |
--| 1 | a | l | 2.0 |
--| 2 | a | d | 4.0 |
--| 2 | a | d | 4.0 |
--| 2 | a | l | 1.0 |
--| 2 | a | l | 9.0 |
--| 2 | b | d | NULL |
--| 2 | b | l | NULL |
--| 3 | ß | d | 0.0 |
--| 3 | ß | l | 0.0 |
--| NULL | NULL | d | NULL |
--| NULL | NULL | l | 7.0 |
SELECT * FROM p UNPIVOT ((v, w) FOR k IN ((i, d), (l, d) AS y));
--= s: string | k: string | v: bigint | w: double
--| NULL | y | 7 | NULL |
--| a | i_d | 1 | 1.5 |
--| a | i_d | 2 | 4.0 |
--| a | i_d | 2 | 4.0 |
--| a | y | 1 | 4.0 |
--| a | y | 2 | 1.5 |
--| a | y | 9 | 4.0 |
--| b | i_d | 2 | NULL |
--| ß | i_d | 3 | 0.0 |
--| ß | y | 0 | 0.0 |
SELECT u.k, sum(v) AS total FROM p UNPIVOT (v FOR k IN (i, l)) AS u WHERE s = 'a' GROUP BY 1;
--= k: string | total: bigint
--| i | 5 |
--| l | 12 |
SELECT * FROM p UNPIVOT (v FOR k IN (s, l));
--! UNPIVOT_VALUE_DATA_TYPE_MISMATCH
SELECT * FROM p UNPIVOT (v FOR k IN (nope));
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
