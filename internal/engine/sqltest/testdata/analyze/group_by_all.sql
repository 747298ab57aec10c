-- A column named all wins over the keyword.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, 'x'), (2, 'x') t(all, b);
SELECT count(*) n FROM t GROUP BY all;
--= n: bigint
--| 1 |
--| 1 |
SELECT b, count(*) n FROM t GROUP BY all;
--! MISSING_AGGREGATION
SELECT count(*) n FROM t GROUP BY all, b;
--= n: bigint
--| 1 |
--| 1 |
SELECT count(*) n FROM t l, t r GROUP BY all;
--! AMBIGUOUS_REFERENCE
SELECT b AS all, id, count(*) n FROM (SELECT 'x' b, id FROM range(2)) GROUP BY all;
--! MISSING_AGGREGATION
SELECT count(*) n, b FROM (SELECT b FROM t) GROUP BY `all`;
--= n: bigint | b: string
--| 2 | x |
SELECT (SELECT count(*) FROM range(2) GROUP BY all) n FROM t;
--= n: bigint
--| 2 |
--| 2 |
SELECT b FROM t ORDER BY all DESC;
--= b: string (ordered)
--| x |
--| x |
