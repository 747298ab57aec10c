-- What the differential tester found where Spark's answer changes with settings that should change none.
-- By default it computes local rows with other code than stored ones, and shows a decimal of percentile_approx before
-- giving it its scale. vonk gives the answers of the settings below.
SET spark.sql.optimizer.excludedRules = org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation,org.apache.spark.sql.catalyst.optimizer.CollapseProject;
--= key: string | value: string
--| spark.sql.optimizer.excludedRules | org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation,org.apache.spark.sql.catalyst.optimizer.CollapseProject |
SET spark.sql.codegen.factoryMode = FALLBACK;
--= key: string | value: string
--| spark.sql.codegen.factoryMode | FALLBACK |
SET spark.sql.leafNodeDefaultParallelism = 1;
--= key: string | value: string
--| spark.sql.leafNodeDefaultParallelism | 1 |
SET spark.sql.ansi.enabled = true;
--= key: string | value: string
--| spark.sql.ansi.enabled | true |
SELECT percentile_approx((c456 * c457), 0.5) AS e0 FROM VALUES (NULL, 32767S), (999999999.999999999, -3S), (999999999.999999999, -32768S) t(c456, c457);
--= e0: decimal(24,9)
--| -32768000000000.000000000 |
SELECT levenshtein((string(c1558)), c1559, c1560) AS e0 FROM VALUES (1Y, '50%_', 3), (NULL, 'a', 3), (1Y, 'abc', NULL) t(c1558, c1559, c1560);
--= e0: int
--| -1 |
--| NULL |
--| NULL |
SELECT CASE ((c2019 * c2020) * (length(c2021))) WHEN NULL THEN 1 ELSE 0 END AS e0 FROM VALUES (3BD, -9223372036854775808L, 'Hello World'), (NULL, -25L, 'a😀b'), (99999999999999999999999999999999999999BD, 10L, 'İi') t(c2019, c2020, c2021);
--= e0: int
--| 0 |
--| 0 |
--| 0 |
SELECT CASE (- (-128Y)) WHEN NULL THEN 1 ELSE 0 END AS e0 FROM VALUES (0), (0), (0) t(c);
--= e0: int
--| 0 |
--| 0 |
--| 0 |
-- differs: In a lateral join with `LIMIT` that reads the outer query's CTE again, Spark can lose a match that it finds without the `LIMIT`. vonk keeps it.
WITH t(id, k, n, m, s) AS (VALUES (0, array(''), -1, 0.00, 'abc'), (1, array('1', NULL, 'é'), NULL, 1.00, '50%_'), (2, array('b', 'a', 'b'), 3, 0.01, 'ÀéÎß'), (3, array(''), 0, 0.01, 'abc'), (4, array(), 0, 0.01, '50%_'), (5, NULL, -1, 0.00, '50%_')), u(id, k, n, m, s) AS (VALUES (0, array('1', NULL, 'é'), 5, -125.45, 'a😀b'), (1, array('1', NULL, 'é'), 0, -125.45, 'abc'), (2, array(''), 2, 1.00, 'a😀b'), (3, array(''), 2, 1.00, 'İi'), (4, array(''), -2, 0.01, 'abc'), (5, array('1', NULL, 'é'), 0, 0.01, 'a😀b')) SELECT a.id, l.v FROM t a LEFT JOIN LATERAL (SELECT s v FROM (SELECT max(id) id, k, count(n) n, sum(m) m, min(s) s FROM t GROUP BY k) b WHERE a.n = b.n ORDER BY s LIMIT 1) l;
--= id: int | v: string
--| 0 | NULL |
--| 1 | NULL |
--| 2 | NULL |
--| 3 | NULL |
--| 4 | NULL |
--| 5 | NULL |
--vonk= id: int | v: string
--vonk| 0 | NULL |
--vonk| 1 | NULL |
--vonk| 2 | NULL |
--vonk| 3 | 50%_ |
--vonk| 4 | 50%_ |
--vonk| 5 | NULL |
WITH t(id, k, n, m, s) AS (VALUES (0, array(''), -1, 0.00, 'abc'), (1, array('1', NULL, 'é'), NULL, 1.00, '50%_'), (2, array('b', 'a', 'b'), 3, 0.01, 'ÀéÎß'), (3, array(''), 0, 0.01, 'abc'), (4, array(), 0, 0.01, '50%_'), (5, NULL, -1, 0.00, '50%_')), u(id, k, n, m, s) AS (VALUES (0, array('1', NULL, 'é'), 5, -125.45, 'a😀b'), (1, array('1', NULL, 'é'), 0, -125.45, 'abc'), (2, array(''), 2, 1.00, 'a😀b'), (3, array(''), 2, 1.00, 'İi'), (4, array(''), -2, 0.01, 'abc'), (5, array('1', NULL, 'é'), 0, 0.01, 'a😀b')) SELECT a.id, min(b.s) v FROM t a LEFT JOIN (SELECT count(n) n, min(s) s FROM t GROUP BY k) b ON a.n = b.n GROUP BY a.id;
--= id: int | v: string
--| 0 | NULL |
--| 1 | NULL |
--| 2 | NULL |
--| 3 | 50%_ |
--| 4 | 50%_ |
--| 5 | NULL |
-- differs: In a lateral join with `LIMIT` that reads the outer query's CTE again, Spark can lose a match that it finds without the `LIMIT`. vonk keeps it.
WITH t(id, k, n, m, s) AS (VALUES (0, DATE'2021-01-31', 0, 0.00, ' pad '), (1, DATE'1970-01-01', 1, NULL, 'a'), (2, DATE'1582-10-10', 12, 99999999.99, 'ÀéÎß'), (3, DATE'2020-03-08', NULL, NULL, 'a'), (4, DATE'1970-01-01', 12, 0.00, 'a'), (5, DATE'1970-01-01', 1, 0.00, 'ÀéÎß')), u(id, k, n, m, s) AS (VALUES (0, DATE'1969-12-31', -2, 0.00, ' pad '), (1, DATE'9999-12-31', -1, -0.50, ' pad '), (2, DATE'2000-02-29', 5, 1.00, 'a,b,,c'), (3, DATE'9999-12-31', -2, 1.00, NULL), (4, DATE'2000-02-29', -1, -125.45, ' pad '), (5, DATE'2000-02-29', -1, 0.00, 'aaa')) SELECT a.id, l.v FROM t a LEFT JOIN LATERAL (SELECT s v FROM (SELECT max(id) id, k, count(n) n, sum(m) m, min(s) s FROM t GROUP BY k) b WHERE a.n = b.n ORDER BY s LIMIT 1) l;
--= id: int | v: string
--| 0 | NULL |
--| 1 |  pad  |
--| 2 | NULL |
--| 3 | NULL |
--| 4 | NULL |
--| 5 |  pad  |
--vonk= id: int | v: string
--vonk| 0 | a |
--vonk| 1 |  pad  |
--vonk| 2 | NULL |
--vonk| 3 | NULL |
--vonk| 4 | NULL |
--vonk| 5 |  pad  |
WITH t(id, k, n, m, s) AS (VALUES (0, DATE'2021-01-31', 0, 0.00, ' pad '), (1, DATE'1970-01-01', 1, NULL, 'a'), (2, DATE'1582-10-10', 12, 99999999.99, 'ÀéÎß'), (3, DATE'2020-03-08', NULL, NULL, 'a'), (4, DATE'1970-01-01', 12, 0.00, 'a'), (5, DATE'1970-01-01', 1, 0.00, 'ÀéÎß')), u(id, k, n, m, s) AS (VALUES (0, DATE'1969-12-31', -2, 0.00, ' pad '), (1, DATE'9999-12-31', -1, -0.50, ' pad '), (2, DATE'2000-02-29', 5, 1.00, 'a,b,,c'), (3, DATE'9999-12-31', -2, 1.00, NULL), (4, DATE'2000-02-29', -1, -125.45, ' pad '), (5, DATE'2000-02-29', -1, 0.00, 'aaa')) SELECT a.id, min(b.s) v FROM t a LEFT JOIN (SELECT count(n) n, min(s) s FROM t GROUP BY k) b ON a.n = b.n GROUP BY a.id;
--= id: int | v: string
--| 0 | a |
--| 1 |  pad  |
--| 2 | NULL |
--| 3 | NULL |
--| 4 | NULL |
--| 5 |  pad  |
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SELECT percentile_approx((0.000000001), 0.5) AS e0 FROM VALUES (0), (0), (0) t(c);
--= e0: decimal(9,9)
--| 0.000000001 |
SELECT percentile_approx(c767, 0.5) AS e0 FROM VALUES (99999999.99), (-125.45), (2.50) t(c767);
--= e0: decimal(10,2)
--| 2.50 |
SELECT levenshtein((string(c1787)), c1788, c1789) AS e0 FROM VALUES (1.005D, NULL, 1), (2147483648D, ' pad ', NULL), (NULL, 'İi', 3) t(c1787, c1788, c1789);
--= e0: int
--| NULL |
--| NULL |
--| NULL |
SELECT levenshtein(c3100, c3101, c3102) AS e0 FROM VALUES ('abc', '', 1), ('a😀b', 'İi', NULL), ('日本語', '', -2) t(c3100, c3101, c3102);
--= e0: int
--| -1 |
--| -1 |
--| NULL |
SELECT levenshtein((string(c3452)), c3453, c3454) AS e0 FROM VALUES (0.50000000000000000000000000000000000000, '', NULL), (-0.99999999999999999999999999999999999999, 'abc', 5), (0.50000000000000000000000000000000000000, ' ', 12) t(c3452, c3453, c3454);
--= e0: int
--| -1 |
--| -1 |
--| NULL |
-- differs: In a lateral join with `LIMIT` that reads the outer query's CTE again, Spark can lose a match that it finds without the `LIMIT`. vonk keeps it.
WITH t(id, k, n, m, s) AS (VALUES (0, array(2, NULL, 2), -2, 1.00, 'a'), (1, array(2, NULL, 2), 0, NULL, 'Hello World'), (2, array(2, NULL, 2), -2, 0.00, 'aaa'), (3, array(1), -2, 99999999.99, 'aaa'), (4, array(1), 2, NULL, 'Hello World'), (5, array(), 0, 1.00, 'Hello World')), u(id, k, n, m, s) AS (VALUES (0, array(3, 1, 2), 3, 2.50, '50%_'), (1, array(), 3, 2.50, 'abc'), (2, array(), NULL, 0.01, 'abc'), (3, array(), NULL, -125.45, '50%_'), (4, array(3, 1, 2), 5, 2.50, 'aaa'), (5, array(3, 1, 2), NULL, 0.01, '50%_')) SELECT a.id, l.v FROM t a LEFT JOIN LATERAL (SELECT s v FROM (SELECT max(id) id, k, count(n) n, sum(m) m, min(s) s FROM t GROUP BY k) b WHERE a.n = b.n ORDER BY s LIMIT 1) l;
--= id: int | v: string
--| 0 | NULL |
--| 1 | NULL |
--| 2 | NULL |
--| 3 | NULL |
--| 4 | NULL |
--| 5 | NULL |
--vonk= id: int | v: string
--vonk| 0 | NULL |
--vonk| 1 | NULL |
--vonk| 2 | NULL |
--vonk| 3 | NULL |
--vonk| 4 | Hello World |
--vonk| 5 | NULL |
WITH t(id, k, n, m, s) AS (VALUES (0, array(2, NULL, 2), -2, 1.00, 'a'), (1, array(2, NULL, 2), 0, NULL, 'Hello World'), (2, array(2, NULL, 2), -2, 0.00, 'aaa'), (3, array(1), -2, 99999999.99, 'aaa'), (4, array(1), 2, NULL, 'Hello World'), (5, array(), 0, 1.00, 'Hello World')), u(id, k, n, m, s) AS (VALUES (0, array(3, 1, 2), 3, 2.50, '50%_'), (1, array(), 3, 2.50, 'abc'), (2, array(), NULL, 0.01, 'abc'), (3, array(), NULL, -125.45, '50%_'), (4, array(3, 1, 2), 5, 2.50, 'aaa'), (5, array(3, 1, 2), NULL, 0.01, '50%_')) SELECT a.id, min(b.s) v FROM t a LEFT JOIN (SELECT count(n) n, min(s) s FROM t GROUP BY k) b ON a.n = b.n GROUP BY a.id;
--= id: int | v: string
--| 0 | NULL |
--| 1 | NULL |
--| 2 | NULL |
--| 3 | NULL |
--| 4 | Hello World |
--| 5 | NULL |
