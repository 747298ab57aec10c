CREATE TEMP VIEW emp AS SELECT * FROM VALUES (1, 'ann', 10, 100), (2, 'bob', 10, 80), (3, 'cy', 20, 80), (4, 'di', NULL, NULL), (5, 'ed', 30, 50) t(id, name, dept, pay);
CREATE TEMP VIEW dept AS SELECT * FROM VALUES (10, 'ops'), (20, 'dev'), (40, 'law') t(dept, title);
SELECT * FROM emp JOIN dept USING (dept);
--= dept: int | id: int | name: string | pay: int | title: string
--| 10 | 1 | ann | 100 | ops |
--| 10 | 2 | bob | 80 | ops |
--| 20 | 3 | cy | 80 | dev |
SELECT *, emp.dept, dept.dept FROM emp FULL JOIN dept USING (dept);
--! INVALID_EXTRACT_BASE_FIELD_TYPE
SELECT d.*, e.* FROM emp e LEFT JOIN dept d USING (dept);
--= dept: int | title: string | dept: int | id: int | name: string | pay: int
--| 10 | ops | 10 | 1 | ann | 100 |
--| 10 | ops | 10 | 2 | bob | 80 |
--| 20 | dev | 20 | 3 | cy | 80 |
--| NULL | NULL | 30 | 5 | ed | 50 |
--| NULL | NULL | NULL | 4 | di | NULL |
SELECT * FROM emp RIGHT JOIN dept USING (DEPT);
--= dept: int | id: int | name: string | pay: int | title: string
--| 10 | 1 | ann | 100 | ops |
--| 10 | 2 | bob | 80 | ops |
--| 20 | 3 | cy | 80 | dev |
--| 40 | NULL | NULL | NULL | law |
SELECT name FROM emp e LEFT JOIN dept d USING (dept) WHERE d.dept IS NULL ORDER BY e.dept;
--= name: string (ordered)
--| di |
--| ed |
SELECT d.dept, count(*) FROM emp e LEFT JOIN dept d USING (dept) GROUP BY d.dept;
--= dept: int | count(1): bigint
--| 10 | 2 |
--| 20 | 1 |
--| NULL | 2 |
SELECT a.dept, b.dept, c.dept, dept FROM dept a FULL JOIN emp b USING (dept) FULL JOIN dept c USING (dept);
--= dept: int | dept: int | dept: int | dept: int
--| 10 | 10 | 10 | 10 |
--| 10 | 10 | 10 | 10 |
--| 20 | 20 | 20 | 20 |
--| 40 | NULL | 40 | 40 |
--| NULL | 30 | NULL | 30 |
--| NULL | NULL | NULL | NULL |
SELECT name, x.title FROM emp e LEFT JOIN dept d USING (dept) JOIN dept x ON x.dept = d.dept;
--= name: string | title: string
--| ann | ops |
--| bob | ops |
--| cy | dev |
SELECT * FROM emp NATURAL JOIN dept;
--= dept: int | id: int | name: string | pay: int | title: string
--| 10 | 1 | ann | 100 | ops |
--| 10 | 2 | bob | 80 | ops |
--| 20 | 3 | cy | 80 | dev |
SELECT * FROM emp SEMI JOIN dept USING (dept);
--= dept: int | id: int | name: string | pay: int
--| 10 | 1 | ann | 100 |
--| 10 | 2 | bob | 80 |
--| 20 | 3 | cy | 80 |
SELECT * FROM emp ANTI JOIN dept ON emp.dept = dept.dept;
--= id: int | name: string | dept: int | pay: int
--| 4 | di | NULL | NULL |
--| 5 | ed | 30 | 50 |
SELECT title FROM emp SEMI JOIN dept ON emp.dept = dept.dept;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT * FROM emp JOIN dept USING (id);
--! UNRESOLVED_USING_COLUMN_FOR_JOIN
SELECT * FROM emp JOIN dept ON 1;
--! JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE
SELECT * FROM emp JOIN dept ON sum(pay) > 1;
--! UNSUPPORTED_EXPR_FOR_OPERATOR
SELECT * FROM (SELECT 1 k) FULL JOIN (SELECT 2.5 k) USING (k);
--= k: decimal(11,1)
--| 1.0 |
--| 2.5 |
SELECT a.name, b.name FROM emp a JOIN emp b ON a.pay = b.pay AND a.id < b.id;
--= name: string | name: string
--| bob | cy |
SELECT /*+ BROADCAST(d) */ name, title FROM emp e JOIN dept d ON e.dept = d.dept;
--= name: string | title: string
--| ann | ops |
--| bob | ops |
--| cy | dev |
SELECT name, twice FROM emp, LATERAL (SELECT pay * 2 AS twice);
--= name: string | twice: int
--| ann | 200 |
--| bob | 160 |
--| cy | 160 |
--| di | NULL |
--| ed | 100 |
SELECT title, n FROM dept d LEFT JOIN LATERAL (SELECT name n FROM emp WHERE emp.dept = d.dept ORDER BY pay DESC LIMIT 1);
--= title: string | n: string
--| dev | cy |
--| law | NULL |
--| ops | ann |
SELECT * FROM dept d, LATERAL (SELECT d.*);
--= dept: int | title: string | dept: int | title: string
--| 10 | ops | 10 | ops |
--| 20 | dev | 20 | dev |
--| 40 | law | 40 | law |
SELECT * FROM dept d, LATERAL (SELECT dept, title);
--= dept: int | title: string | dept: int | title: string
--| 10 | ops | 10 | ops |
--| 20 | dev | 20 | dev |
--| 40 | law | 40 | law |
SELECT id, x FROM emp, LATERAL explode(array(id, pay)) t(x) WHERE id < 3;
--= id: int | x: int
--| 1 | 1 |
--| 1 | 100 |
--| 2 | 2 |
--| 2 | 80 |
SELECT id, x FROM emp LEFT JOIN LATERAL explode(filter(array(pay), p -> p > 60)) t(x);
--= id: int | x: int
--| 1 | 100 |
--| 2 | 80 |
--| 3 | 80 |
SELECT id, x FROM emp LEFT JOIN LATERAL explode(array(id, pay)) t(x) ON x > 60;
--= id: int | x: int
--| 1 | 100 |
--| 2 | 80 |
--| 3 | 80 |
--| 4 | NULL |
--| 5 | NULL |
SELECT * FROM emp RIGHT JOIN LATERAL (SELECT pay);
--! INVALID_LATERAL_JOIN_TYPE
-- Set operations.
SELECT id FROM emp UNION ALL SELECT 1.5 UNION ALL SELECT NULL;
--= id: decimal(11,1)
--| 1.0 |
--| 1.5 |
--| 2.0 |
--| 3.0 |
--| 4.0 |
--| 5.0 |
--| NULL |
SELECT dept FROM emp UNION SELECT dept FROM dept;
--= dept: int
--| 10 |
--| 20 |
--| 30 |
--| 40 |
--| NULL |
SELECT dept FROM emp INTERSECT ALL SELECT 10L;
--= dept: bigint
--| 10 |
SELECT dept FROM emp EXCEPT SELECT dept FROM dept;
--= dept: int
--| 30 |
--| NULL |
SELECT 1 UNION SELECT '2';
--= 1: bigint
--| 1 |
--| 2 |
SELECT 1, 2 UNION SELECT 1;
--! NUM_COLUMNS_MISMATCH
SELECT 1 UNION SELECT array(1);
--! INCOMPATIBLE_COLUMN_TYPE
SELECT named_struct('a', 1) s UNION ALL SELECT named_struct('b', 2);
--= s: struct<a:int>
--| {1} |
--| {2} |
SELECT map(1, 2) INTERSECT SELECT map(1, 2);
--! UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE
-- Inline tables and table functions.
VALUES (1, 'a'), (2.5, NULL);
--= col1: decimal(11,1) | col2: string
--| 1.0 | a |
--| 2.5 | NULL |
VALUES (1 AS a, 2), (3, 4);
--= col1: int | col2: int
--| 1 | 2 |
--| 3 | 4 |
VALUES (1), ('a');
--! INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE
VALUES (1, 2), (3);
--! INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH
VALUES (rand());
--! INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE
SELECT * FROM VALUES (1, 2) t(a);
--! INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH
SELECT * FROM range(1, 10, 4) t(n);
--= n: bigint
--| 1 |
--| 5 |
--| 9 |
SELECT * FROM range(1, 2) t(a, b);
--! NUM_TABLE_VALUE_ALIASES_MISMATCH
SELECT * FROM range('x');
--! CAST_INVALID_INPUT
SELECT * FROM nosuch(1);
--! UNRESOLVABLE_TABLE_VALUED_FUNCTION
SELECT * FROM abs(1);
--! UNRESOLVABLE_TABLE_VALUED_FUNCTION
SELECT id, x FROM emp LEFT JOIN LATERAL explode(filter(array(pay), p -> p > 60)) t(x) ON true;
--= id: int | x: int
--| 1 | 100 |
--| 2 | 80 |
--| 3 | 80 |
--| 4 | NULL |
--| 5 | NULL |
SELECT id, col FROM emp LEFT JOIN LATERAL explode(filter(array(pay), p -> p > 60));
--= id: int | col: int
--| 1 | 100 |
--| 2 | 80 |
--| 3 | 80 |
SELECT id, x FROM emp LEFT JOIN LATERAL (SELECT explode(filter(array(pay), p -> p > 60)) x);
--= id: int | x: int
--| 1 | 100 |
--| 2 | 80 |
--| 3 | 80 |
