CREATE TEMP VIEW emp AS SELECT * FROM VALUES (1, 'ann', 10, 100), (2, 'bob', 10, 80), (3, 'cy', 20, 80), (4, 'di', NULL, NULL), (5, 'ed', 30, 50) t(id, name, dept, pay);
CREATE TEMP VIEW dept AS SELECT * FROM VALUES (10, 'ops'), (20, 'dev'), (40, 'law') t(dept, title);
SELECT dept, count(*), count(pay), count(DISTINCT pay), sum(pay) FILTER (WHERE id > 1), max(pay) - min(pay) FROM emp GROUP BY dept;
--= dept: int | count(1): bigint | count(pay): bigint | count(DISTINCT pay): bigint | sum(pay) FILTER (WHERE (id > 1)): bigint | (max(pay) - min(pay)): int
--| 10 | 2 | 2 | 2 | 80 | 20 |
--| 20 | 1 | 1 | 1 | 80 | 0 |
--| 30 | 1 | 1 | 1 | 50 | 0 |
--| NULL | 1 | 0 | 0 | NULL | NULL |
SELECT count(*), count(1), count(id, pay), sum(pay) + 1, 7 FROM emp;
--= count(1): bigint | count(1): bigint | count(id, pay): bigint | (sum(pay) + 1): bigint | 7: int
--| 5 | 5 | 4 | 311 | 7 |
SELECT count(emp.*) FROM emp;
--! _LEGACY_ERROR_TEMP_1021
SELECT count(DISTINCT *) FROM emp;
--= count(DISTINCT id, name, dept, pay): bigint
--| 4 |
SELECT name, count(*) FROM emp;
--! MISSING_GROUP_BY
SELECT name FROM emp GROUP BY dept;
--! MISSING_AGGREGATION
SELECT dept + 1, 1 + dept, (dept + 1) * 2 FROM emp GROUP BY dept + 1;
--= (dept + 1): int | (1 + dept): int | ((dept + 1) * 2): int
--| 11 | 11 | 22 |
--| 21 | 21 | 42 |
--| 31 | 31 | 62 |
--| NULL | NULL | NULL |
SELECT dept FROM emp GROUP BY dept + 1;
--! MISSING_AGGREGATION
SELECT dept DIV 20 AS d, count(*) FROM emp GROUP BY d;
--= d: bigint | count(1): bigint
--| 0 | 2 |
--| 1 | 2 |
--| NULL | 1 |
SELECT dept DIV 20 AS dept, count(*) FROM emp GROUP BY dept;
--= dept: bigint | count(1): bigint
--| 0 | 2 |
--| 1 | 1 |
--| 1 | 1 |
--| NULL | 1 |
SELECT dept, 'x', 5, count(*) FROM emp GROUP BY 1, 2, 3;
--= dept: int | x: string | 5: int | count(1): bigint
--| 10 | x | 5 | 2 |
--| 20 | x | 5 | 1 |
--| 30 | x | 5 | 1 |
--| NULL | x | 5 | 1 |
SELECT 'x', count(*) FROM emp WHERE false GROUP BY 1;
--= x: string | count(1): bigint
SELECT dept, count(*) FROM emp GROUP BY 2;
--! GROUP_BY_POS_AGGREGATE
SELECT dept FROM emp GROUP BY 3;
--! GROUP_BY_POS_OUT_OF_RANGE
SELECT count(*) c FROM emp GROUP BY c;
--! GROUP_BY_AGGREGATE
SELECT 1 FROM emp GROUP BY sum(pay);
--! GROUP_BY_AGGREGATE
SELECT sum(max(pay)) FROM emp;
--! NESTED_AGGREGATE_FUNCTION
SELECT sum(rand()) FROM emp;
--! AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION
SELECT sum(pay) FILTER (WHERE id) FROM emp;
--! INVALID_AGGREGATE_FILTER.NOT_BOOLEAN
SELECT sum(pay) FILTER (WHERE max(id) > 1) FROM emp;
--! INVALID_AGGREGATE_FILTER.CONTAINS_AGGREGATE
SELECT id FROM emp WHERE sum(pay) > 1;
--! INVALID_WHERE_CONDITION
SELECT dept, pay > 60, count(*) FROM emp GROUP BY ALL;
--= dept: int | (pay > 60): boolean | count(1): bigint
--| 10 | true | 2 |
--| 20 | true | 1 |
--| 30 | false | 1 |
--| NULL | NULL | 1 |
SELECT id + count(*) FROM emp GROUP BY ALL;
--! UNRESOLVED_ALL_IN_GROUP_BY
SELECT * FROM dept GROUP BY dept, title;
--= dept: int | title: string
--| 10 | ops |
--| 20 | dev |
--| 40 | law |
SELECT m, count(*) FROM (SELECT map('a', dept) m FROM emp) GROUP BY m;
--= m: map<string,int> | count(1): bigint
--| {a -> 10} | 2 |
--| {a -> 20} | 1 |
--| {a -> 30} | 1 |
--| {a -> NULL} | 1 |
SELECT DISTINCT map('a', 1);
--! UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE
SELECT s.a, count(*) FROM (SELECT named_struct('a', dept) s FROM emp) GROUP BY s;
--= a: int | count(1): bigint
--| 10 | 2 |
--| 20 | 1 |
--| 30 | 1 |
--| NULL | 1 |
SELECT count(*) > 0 AS some FROM (SELECT rand() r FROM emp GROUP BY r);
--= some: boolean
--| true |
-- HAVING.
SELECT dept FROM emp GROUP BY dept HAVING sum(pay) > 60;
--= dept: int
--| 10 |
--| 20 |
SELECT sum(pay) AS total FROM emp GROUP BY dept HAVING total > 60 AND dept > 10;
--= total: bigint
--| 80 |
SELECT sum(pay) AS pay FROM emp GROUP BY dept HAVING sum(pay) > 60 AND pay < 100;
--= pay: bigint
--| 80 |
SELECT sum(pay) AS dept FROM emp GROUP BY dept HAVING dept = 10;
--= dept: bigint
--| 180 |
SELECT dept FROM emp GROUP BY dept HAVING pay > 1;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT 1 FROM emp HAVING count(*) > 1;
--= 1: int
--| 1 |
SELECT id FROM emp HAVING id > 1;
--! MISSING_GROUP_BY
SELECT dept, rank() OVER (ORDER BY sum(pay)) FROM emp GROUP BY dept HAVING sum(pay) > 60;
--= dept: int | RANK() OVER (ORDER BY sum(pay) ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW): int
--| 10 | 2 |
--| 20 | 1 |
SELECT dept FROM emp GROUP BY dept HAVING rank() OVER (ORDER BY dept) = 1;
--! _LEGACY_ERROR_TEMP_1034
-- Grouping sets.
SELECT dept, pay, count(*), grouping(dept), grouping_id() FROM emp GROUP BY ROLLUP(dept, pay);
--= dept: int | pay: int | count(1): bigint | grouping(dept): tinyint | grouping_id(): bigint
--| 10 | 100 | 1 | 0 | 0 |
--| 10 | 80 | 1 | 0 | 0 |
--| 10 | NULL | 2 | 0 | 1 |
--| 20 | 80 | 1 | 0 | 0 |
--| 20 | NULL | 1 | 0 | 1 |
--| 30 | 50 | 1 | 0 | 0 |
--| 30 | NULL | 1 | 0 | 1 |
--| NULL | NULL | 1 | 0 | 0 |
--| NULL | NULL | 1 | 0 | 1 |
--| NULL | NULL | 5 | 1 | 3 |
SELECT dept, pay, sum(pay), grouping_id(dept, pay), grouping__id FROM emp GROUP BY dept, pay WITH CUBE;
--= dept: int | pay: int | sum(pay): bigint | grouping_id(dept, pay): bigint | grouping__id: bigint
--| 10 | 100 | 100 | 0 | 0 |
--| 10 | 80 | 80 | 0 | 0 |
--| 10 | NULL | 180 | 1 | 1 |
--| 20 | 80 | 80 | 0 | 0 |
--| 20 | NULL | 80 | 1 | 1 |
--| 30 | 50 | 50 | 0 | 0 |
--| 30 | NULL | 50 | 1 | 1 |
--| NULL | 100 | 100 | 2 | 2 |
--| NULL | 50 | 50 | 2 | 2 |
--| NULL | 80 | 160 | 2 | 2 |
--| NULL | NULL | 310 | 3 | 3 |
--| NULL | NULL | NULL | 0 | 0 |
--| NULL | NULL | NULL | 1 | 1 |
--| NULL | NULL | NULL | 2 | 2 |
SELECT id, id + 1, id IS NULL, coalesce(id, -1), struct(id) FROM emp WHERE id < 3 GROUP BY ROLLUP(id);
--= id: int | (id + 1): int | (id IS NULL): boolean | coalesce(id, -1): int | struct(id): struct<id:int>
--| 1 | 2 | false | 1 | {1} |
--| 2 | 3 | false | 2 | {2} |
--| NULL | NULL | true | -1 | {NULL} |
SELECT dept, count(*) FROM emp GROUP BY GROUPING SETS ((dept), (dept), ());
--= dept: int | count(1): bigint
--| 10 | 2 |
--| 10 | 2 |
--| 20 | 1 |
--| 20 | 1 |
--| 30 | 1 |
--| 30 | 1 |
--| NULL | 1 |
--| NULL | 1 |
--| NULL | 5 |
SELECT dept, pay, name, count(*) FROM emp WHERE id < 3 GROUP BY name, GROUPING SETS (ROLLUP(dept), (pay));
--= dept: int | pay: int | name: string | count(1): bigint
--| 10 | NULL | ann | 1 |
--| 10 | NULL | bob | 1 |
--| NULL | 100 | ann | 1 |
--| NULL | 80 | bob | 1 |
--| NULL | NULL | ann | 1 |
--| NULL | NULL | bob | 1 |
SELECT dept, pay, count(*) FROM emp GROUP BY dept, pay GROUPING SETS (dept);
--= dept: int | pay: int | count(1): bigint
--| 10 | NULL | 2 |
--| 20 | NULL | 1 |
--| 30 | NULL | 1 |
--| NULL | NULL | 1 |
SELECT dept DIV 20 AS d, count(*) FROM emp GROUP BY CUBE(d) HAVING grouping(d) = 1;
--! GROUPING_COLUMN_MISMATCH
SELECT dept, count(*) FROM emp GROUP BY ROLLUP(1) ORDER BY grouping(dept), max(id);
--= dept: int | count(1): bigint (ordered)
--| 10 | 2 |
--| 20 | 1 |
--| NULL | 1 |
--| 30 | 1 |
--| NULL | 5 |
SELECT dept, count(DISTINCT pay), rank() OVER (PARTITION BY grouping(dept) ORDER BY dept) FROM emp GROUP BY ROLLUP(dept);
--= dept: int | count(DISTINCT pay): bigint | RANK() OVER (PARTITION BY grouping(dept) ORDER BY dept ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW): int
--| 10 | 2 | 2 |
--| 20 | 1 | 3 |
--| 30 | 1 | 4 |
--| NULL | 0 | 1 |
--| NULL | 3 | 1 |
SELECT count(*) FROM emp WHERE false GROUP BY ROLLUP(dept);
--= count(1): bigint
SELECT grouping(dept) FROM emp GROUP BY dept;
--! UNSUPPORTED_GROUPING_EXPRESSION
SELECT grouping(pay) FROM emp GROUP BY CUBE(dept);
--! GROUPING_COLUMN_MISMATCH
SELECT grouping_id(pay, dept) FROM emp GROUP BY CUBE(dept, pay);
--! GROUPING_ID_COLUMN_MISMATCH
