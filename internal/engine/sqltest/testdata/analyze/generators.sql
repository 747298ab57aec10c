CREATE TEMP VIEW emp AS SELECT * FROM VALUES (1, 'ann', 10, 100), (2, 'bob', 10, 80), (3, 'cy', 20, 80), (4, 'di', NULL, NULL), (5, 'ed', 30, 50) t(id, name, dept, pay);
CREATE TEMP VIEW dept AS SELECT * FROM VALUES (10, 'ops'), (20, 'dev'), (40, 'law') t(dept, title);
SELECT id, explode(array(id, pay)), name FROM emp WHERE id < 3;
--= id: int | col: int | name: string
--| 1 | 1 | ann |
--| 1 | 100 | ann |
--| 2 | 2 | bob |
--| 2 | 80 | bob |
SELECT posexplode(map('a', 1)) AS (p, k, v);
--= p: int | k: string | v: int
--| 0 | a | 1 |
SELECT explode(map('a', 1)) AS x;
--! UDTF_ALIAS_NUMBER_MISMATCH
SELECT explode(array(1, 2)) a, explode(array(3, 4)) b;
--= a: int | b: int
--| 1 | 3 |
--| 1 | 4 |
--| 2 | 3 |
--| 2 | 4 |
SELECT explode_outer(CAST(NULL AS ARRAY<INT>));
--= col: int
--| NULL |
SELECT explode(array(1)) + 1;
--! UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS
SELECT CAST(explode(array(1)) AS STRING);
--! UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS
SELECT explode(explode(array(array(1))));
--! UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS
SELECT 1 AS (a, b);
--! MULTI_ALIAS_WITHOUT_GENERATOR
SELECT id FROM emp WHERE explode(array(true));
--! UNSUPPORTED_GENERATOR.OUTSIDE_SELECT
SELECT id FROM emp ORDER BY explode(array(1));
--! UNSUPPORTED_GENERATOR.OUTSIDE_SELECT
SELECT dept, explode(array(min(id), max(id))) FROM emp GROUP BY dept;
--= dept: int | col: int
--| 10 | 1 |
--| 10 | 2 |
--| 20 | 3 |
--| 20 | 3 |
--| 30 | 5 |
--| 30 | 5 |
--| NULL | 4 |
--| NULL | 4 |
SELECT explode(array(1, 2)) x, count(*) OVER () n FROM dept;
--= x: int | n: bigint
--| 1 | 6 |
--| 1 | 6 |
--| 1 | 6 |
--| 2 | 6 |
--| 2 | 6 |
--| 2 | 6 |
SELECT explode(array(1, 2)) x, x + 1 AS y;
--= x: int | y: int
--| 1 | 2 |
--| 2 | 3 |
SELECT explode(array(id, -id)) x FROM emp WHERE id < 3 ORDER BY pay, x;
--= x: int (ordered)
--| -2 |
--| 2 |
--| -1 |
--| 1 |
SELECT id, t.x, y FROM emp LATERAL VIEW explode(array(id, 9)) t AS x LATERAL VIEW OUTER explode(filter(array(x), v -> v < 9)) u AS y WHERE id < 3;
--= id: int | x: int | y: int
--| 1 | 1 | 1 |
--| 1 | 9 | NULL |
--| 2 | 2 | 2 |
--| 2 | 9 | NULL |
SELECT t.* FROM dept LATERAL VIEW posexplode(array(title)) t;
--= pos: int | col: string
--| 0 | dev |
--| 0 | law |
--| 0 | ops |
SELECT * FROM dept LATERAL VIEW abs(1) t;
--! UNSUPPORTED_GENERATOR.NOT_GENERATOR
SELECT * FROM inline(array(struct(1, 'a'))) t(n, s);
--= n: int | s: string
--| 1 | a |
SELECT * FROM stack(2, 1, 2, 3);
--= col0: int | col1: int
--| 1 | 2 |
--| 3 | NULL |
SELECT * FROM explode(collection => array(1));
--= col: int
--| 1 |
