-- Where IN (subquery) is NULL.
CREATE TEMP VIEW l AS SELECT * FROM VALUES (1), (2), (NULL) t(a);
CREATE TEMP VIEW r AS SELECT * FROM VALUES (2), (3) t(c);
CREATE TEMP VIEW s AS SELECT * FROM VALUES (2), (NULL) t(b);
SELECT * FROM (SELECT 1 a) LEFT JOIN (SELECT 2 c) ON (a IN (SELECT CAST(NULL AS INT))) IS NULL;
--= a: int | c: int
--| 1 | 2 |
SELECT * FROM (SELECT 1 a) JOIN (SELECT 2 c) ON (a IN (SELECT CAST(NULL AS INT))) IS NULL;
--= a: int | c: int
SELECT * FROM (SELECT 1 a) FULL JOIN r ON (a IN (SELECT b FROM s)) IS NULL;
--= a: int | c: int
--| 1 | 2 |
--| 1 | 3 |
SELECT * FROM (SELECT 1 a) LEFT JOIN r ON (a NOT IN (SELECT b FROM s)) IS NULL;
--= a: int | c: int
--| 1 | 2 |
--| 1 | 3 |
SELECT * FROM (SELECT 2 a) LEFT JOIN r ON (a IN (SELECT b FROM s)) IS NULL;
--= a: int | c: int
--| 2 | NULL |
SELECT * FROM l LEFT JOIN (SELECT 1 c) ON (c IN (SELECT b FROM s)) IS NULL;
--= a: int | c: int
--| 1 | NULL |
--| 2 | NULL |
--| NULL | NULL |
SELECT * FROM l FULL JOIN r ON (1 IN (SELECT b FROM s)) IS NULL;
--= a: int | c: int
--| 1 | 2 |
--| 1 | 3 |
--| 2 | 2 |
--| 2 | 3 |
--| NULL | 2 |
--| NULL | 3 |
SELECT * FROM l LEFT JOIN r ON (1 IN (SELECT b FROM s)) IS NULL;
--= a: int | c: int
--| 1 | 2 |
--| 1 | 3 |
--| 2 | 2 |
--| 2 | 3 |
--| NULL | 2 |
--| NULL | 3 |
SELECT * FROM l LEFT JOIN r ON (a IN (SELECT b FROM s)) IS NULL;
--= a: int | c: int
--| 1 | NULL |
--| 2 | NULL |
--| NULL | NULL |
SELECT * FROM l LEFT JOIN r ON (a NOT IN (SELECT b FROM s)) IS NULL;
--= a: int | c: int
--| 1 | NULL |
--| 2 | NULL |
--| NULL | NULL |
SELECT * FROM l JOIN r ON (a IN (SELECT b FROM s)) IS NULL;
--= a: int | c: int
SELECT * FROM l FULL JOIN r ON (a IN (SELECT b FROM s WHERE b IS NULL OR b > a)) IS NULL;
--= a: int | c: int
--| 1 | NULL |
--| 2 | NULL |
--| NULL | 2 |
--| NULL | 3 |
--| NULL | NULL |
SELECT * FROM l LEFT JOIN r ON (a IN (SELECT b FROM s WHERE false)) IS NULL;
--= a: int | c: int
--| 1 | NULL |
--| 2 | NULL |
--| NULL | NULL |
SELECT * FROM VALUES (1) l(a) LEFT JOIN r ON (a IN (SELECT b FROM s)) IS NULL;
--= a: int | c: int
--| 1 | NULL |
SELECT * FROM (SELECT 1 a) LEFT JOIN r ON ((a, a) IN (SELECT b, 5 FROM s)) IS NULL;
--= a: int | c: int
--| 1 | NULL |
SELECT * FROM (SELECT 1 a) LEFT JOIN r ON ((a, a) IN (SELECT b, 1 FROM s)) IS NULL;
--= a: int | c: int
--| 1 | NULL |
SELECT a, a IN (SELECT b FROM s) x, a NOT IN (SELECT b FROM s) y, 1 IN (SELECT b FROM s) z, NULL IN (SELECT b FROM s) w FROM l;
--= a: int | x: boolean | y: boolean | z: boolean | w: boolean
--| 1 | false | false | false | NULL |
--| 2 | true | false | false | NULL |
--| NULL | false | false | false | NULL |
SELECT a FROM l WHERE (a IN (SELECT b FROM s)) IS NULL;
--= a: int
SELECT NULL IN (SELECT 1) a, NULL IN (SELECT 1 WHERE false) b, CAST(NULL AS INT) NOT IN (SELECT c FROM r) c;
--= a: boolean | b: boolean | c: boolean
--| NULL | false | NULL |
