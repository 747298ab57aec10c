CREATE TEMP VIEW emp AS SELECT * FROM VALUES (1, 'ann', 10, 100), (2, 'bob', 10, 80), (3, 'cy', 20, 80), (4, 'di', NULL, NULL), (5, 'ed', 30, 50) t(id, name, dept, pay);
CREATE TEMP VIEW dept AS SELECT * FROM VALUES (10, 'ops'), (20, 'dev'), (40, 'law') t(dept, title);
SELECT name FROM emp ORDER BY pay DESC, id;
--= name: string (ordered)
--| ann |
--| bob |
--| cy |
--| ed |
--| di |
SELECT -id AS id FROM emp ORDER BY id;
--= id: int (ordered)
--| -5 |
--| -4 |
--| -3 |
--| -2 |
--| -1 |
SELECT -id AS id FROM emp ORDER BY emp.id;
--= id: int (ordered)
--| -1 |
--| -2 |
--| -3 |
--| -4 |
--| -5 |
SELECT name, pay FROM emp ORDER BY 2 NULLS LAST, 1 DESC;
--= name: string | pay: int (ordered)
--| ed | 50 |
--| cy | 80 |
--| bob | 80 |
--| ann | 100 |
--| di | NULL |
SELECT name FROM emp ORDER BY 2;
--! ORDER_BY_POS_OUT_OF_RANGE
SELECT pay, name FROM emp ORDER BY ALL DESC;
--= pay: int | name: string (ordered)
--| 100 | ann |
--| 80 | cy |
--| 80 | bob |
--| 50 | ed |
--| NULL | di |
SELECT DISTINCT dept FROM emp ORDER BY emp.dept;
--= dept: int (ordered)
--| NULL |
--| 10 |
--| 20 |
--| 30 |
SELECT DISTINCT dept FROM emp ORDER BY pay;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT DISTINCT dept + 1 FROM emp ORDER BY dept + 1;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT DISTINCT e.dept AS d FROM emp e ORDER BY e.dept;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT DISTINCT count(*) FROM emp GROUP BY dept ORDER BY count(*);
--! UNSUPPORTED_EXPR_FOR_OPERATOR
SELECT name FROM (SELECT name FROM emp) ORDER BY pay;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT dept FROM emp GROUP BY dept ORDER BY sum(pay) DESC, max(id);
--= dept: int (ordered)
--| 10 |
--| 20 |
--| 30 |
--| NULL |
SELECT count(*) FROM emp GROUP BY dept ORDER BY dept;
--= count(1): bigint (ordered)
--| 1 |
--| 2 |
--| 1 |
--| 1 |
SELECT count(*) FROM emp GROUP BY dept DIV 20 ORDER BY dept DIV 20;
--= count(1): bigint (ordered)
--| 1 |
--| 2 |
--| 2 |
SELECT dept DIV 20, count(*) c FROM emp GROUP BY dept DIV 20 HAVING c > 0 ORDER BY c + min(id), dept DIV 20;
--= (dept div 20): bigint | c: bigint (ordered)
--| 0 | 2 |
--| NULL | 1 |
--| 1 | 2 |
SELECT dept FROM emp GROUP BY dept ORDER BY pay;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT dept AS d FROM emp GROUP BY dept ORDER BY max(d);
--! MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT
SELECT id FROM emp ORDER BY sum(pay);
--! UNSUPPORTED_EXPR_FOR_OPERATOR
SELECT name, rank() OVER w FROM emp WINDOW w AS (ORDER BY pay) ORDER BY id;
--= name: string | RANK() OVER (ORDER BY pay ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW): int (ordered)
--| ann | 5 |
--| bob | 3 |
--| cy | 3 |
--| di | 1 |
--| ed | 2 |
SELECT map(1, 2) m ORDER BY m;
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE
SELECT count(*) FROM (SELECT id FROM emp ORDER BY rand() LIMIT 3);
--= count(1): bigint
--| 3 |
SELECT id FROM emp ORDER BY id LIMIT 1 + 1 OFFSET 2;
--= id: int (ordered)
--| 3 |
--| 4 |
SELECT id FROM emp ORDER BY id OFFSET 4;
--= id: int (ordered)
--| 5 |
SELECT id FROM emp LIMIT -1;
--! INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE
SELECT id FROM emp LIMIT 1L;
--! INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE
SELECT id FROM emp LIMIT id;
--! INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE
SELECT id FROM emp LIMIT CAST(NULL AS INT);
--! INVALID_LIMIT_LIKE_EXPRESSION.IS_NULL
SELECT id FROM emp UNION SELECT dept FROM dept ORDER BY id DESC LIMIT 2;
--= id: int (ordered)
--| 40 |
--| 20 |
SELECT name FROM emp DISTRIBUTE BY dept;
--= name: string
--| ann |
--| bob |
--| cy |
--| di |
--| ed |
SELECT /*+ REPARTITION(2, dept), COALESCE(1), NOSUCH(1) */ dept FROM emp;
--= dept: int
--| 10 |
--| 10 |
--| 20 |
--| 30 |
--| NULL |
SELECT /*+ REBALANCE(name) */ name FROM emp;
--= name: string
--| ann |
--| bob |
--| cy |
--| di |
--| ed |
