CREATE TEMP VIEW emp AS SELECT * FROM VALUES (1, 'ann', 10, 100), (2, 'bob', 10, 80), (3, 'cy', 20, 80), (4, 'di', NULL, NULL), (5, 'ed', 30, 50) t(id, name, dept, pay);
CREATE TEMP VIEW dept AS SELECT * FROM VALUES (10, 'ops'), (20, 'dev'), (40, 'law') t(dept, title);
SELECT name, (SELECT title FROM dept WHERE dept.dept = emp.dept), (SELECT max(dept) FROM dept) FROM emp;
--= name: string | scalarsubquery(dept): string | scalarsubquery(): int
--| ann | ops | 40 |
--| bob | ops | 40 |
--| cy | dev | 40 |
--| di | NULL | 40 |
--| ed | NULL | 40 |
SELECT id IN (SELECT 1), EXISTS (SELECT 1 FROM dept WHERE dept = emp.dept), (id, pay) IN (SELECT 1, 100L) FROM emp;
--= (id IN (listquery())): boolean | exists(dept): boolean | (named_struct('id', id, 'pay', pay) IN (listquery())): boolean
--| false | false | false |
--| false | false | false |
--| false | true | false |
--| false | true | false |
--| true | true | true |
SELECT name FROM emp WHERE dept NOT IN (SELECT dept FROM dept);
--= name: string
--| ed |
SELECT name FROM emp e WHERE pay = (SELECT max(pay) FROM emp WHERE dept = e.dept);
--= name: string
--| ann |
--| cy |
--| ed |
SELECT (SELECT 1, 2);
--! INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN
SELECT 1 IN (SELECT 1, 2);
--! DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH
SELECT 1 IN (SELECT array(1));
--! DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH
SELECT (SELECT max(title) FROM dept d WHERE d.dept = e.pay) FROM emp e GROUP BY dept;
--! SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION
SELECT dept FROM emp e GROUP BY dept HAVING EXISTS (SELECT 1 FROM dept d WHERE d.dept * 10 = max(e.pay));
--= dept: int
--| 10 |
SELECT dept FROM emp GROUP BY dept HAVING sum(pay) > (SELECT avg(pay) FROM emp);
--= dept: int
--| 10 |
--| 20 |
SELECT dept, sum(pay) s FROM emp GROUP BY dept HAVING EXISTS (SELECT 1 FROM dept d WHERE d.dept * 4 = s);
--= dept: int | s: bigint
--| 20 | 80 |
SELECT (SELECT max(d.dept + e.pay) FROM dept d) FROM emp e;
--! UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES
SELECT sum((SELECT max(dept) FROM dept)) FROM emp;
--= sum(scalarsubquery()): bigint
--| 200 |
SELECT name FROM emp ORDER BY (SELECT 1), id;
--= name: string (ordered)
--| ann |
--| bob |
--| cy |
--| di |
--| ed |
-- Common table expressions.
WITH a AS (SELECT id FROM emp), b(n) AS (SELECT id + 1 FROM a) SELECT * FROM a JOIN b ON id = n JOIN a c ON c.id = a.id;
--= id: int | n: int | id: int
--| 2 | 2 | 2 |
--| 3 | 3 | 3 |
--| 4 | 4 | 4 |
--| 5 | 5 | 5 |
WITH emp AS (SELECT max(id) m FROM emp) SELECT * FROM emp;
--= m: int
--| 5 |
WITH a AS (SELECT 1 x) SELECT * FROM (WITH a AS (SELECT x + 1 x FROM a) SELECT * FROM a), (SELECT (SELECT x FROM a) y);
--= x: int | y: int
--| 2 | 1 |
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a;
--! DUPLICATED_CTE_NAMES
WITH a AS (SELECT * FROM a) SELECT * FROM a;
--! TABLE_OR_VIEW_NOT_FOUND
WITH a AS (SELECT rand() r FROM range(9)) SELECT count(*) FROM a JOIN a b USING (r);
--= count(1): bigint
--| 9 |
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4) SELECT a.i, b.i FROM n a JOIN n b ON a.i = b.i + 1;
--= i: int | i: int
--| 2 | 1 |
--| 3 | 2 |
--| 4 | 3 |
WITH RECURSIVE chain AS (SELECT id, name FROM emp WHERE id = 1 UNION ALL SELECT e.id, c.name || e.name FROM chain c JOIN emp e ON e.id = c.id + 2) SELECT * FROM chain;
--= id: int | name: string
--| 1 | ann |
--| 3 | anncy |
--| 5 | anncyed |
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n;
--! RECURSION_LEVEL_LIMIT_EXCEEDED
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n LIMIT 3;
--= i: int
--| 1 |
--| 2 |
--| 3 |
WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n;
--! UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1L FROM n WHERE i < 3) SELECT * FROM n;
--! CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT max(i) FROM n) SELECT * FROM n;
--! INVALID_RECURSIVE_REFERENCE.PLACE
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT a.i + 1 FROM n a, n b WHERE a.i < 2) SELECT * FROM n;
--= i: int
--| 1 |
--| 2 |
WITH RECURSIVE n(i) AS (SELECT i FROM n) SELECT * FROM n;
--! INVALID_RECURSIVE_CTE
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 2) SELECT * FROM n;
--= i: int
--| 1 |
--| 2 |
