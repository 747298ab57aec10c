CREATE TEMP VIEW e AS SELECT * FROM VALUES (1, 10, 'a'), (2, 10, 'b'), (3, 20, NULL) t(id, dept, name);
CREATE TEMPORARY FUNCTION twice(x INT) RETURNS INT RETURN x * 2;
SELECT twice(id), twice('4'), TWICE(2.9), twice(NULL), twice(twice(id)) FROM e;
--= twice(id): int | twice(4): int | twice(2.9): int | twice(NULL): int | twice(twice(id)): int
--| 2 | 8 | 4 | NULL | 4 |
--| 4 | 8 | 4 | NULL | 8 |
--| 6 | 8 | 4 | NULL | 12 |
SELECT dept, twice(sum(id)), sum(twice(id)) FROM e GROUP BY dept HAVING twice(dept) > 20;
--= dept: int | twice(sum(id)): int | sum(twice(id)): bigint
--| 20 | 6 | 6 |
SELECT twice(dept), count(*) FROM e GROUP BY twice(dept);
--= twice(dept): int | count(1): bigint
--| 20 | 2 |
--| 40 | 1 |
SELECT e.id FROM e JOIN e f ON twice(e.id) = f.id;
--= id: int
--| 1 |
SELECT twice(row_number() OVER (ORDER BY id)) n FROM e;
--= n: int
--| 2 |
--| 4 |
--| 6 |
SELECT twice();
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION
SELECT twice(1, 2);
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION
SELECT twice(array(1));
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION
SELECT twice('x');
--! CAST_INVALID_INPUT
SELECT twice(3000000000);
--! CAST_OVERFLOW
SELECT twice(DISTINCT id) FROM e;
--! INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX
CREATE TEMPORARY FUNCTION twice(x INT) RETURNS INT RETURN x;
--! ROUTINE_ALREADY_EXISTS
CREATE TEMPORARY FUNCTION IF NOT EXISTS twice(x INT) RETURNS INT RETURN x;
--! INVALID_SQL_SYNTAX.CREATE_TEMP_FUNC_WITH_IF_NOT_EXISTS
CREATE OR REPLACE TEMPORARY FUNCTION twice(x STRING) RETURNS STRING COMMENT 'again' DETERMINISTIC CONTAINS SQL LANGUAGE SQL RETURN x || twice.x;
SELECT twice(id) FROM e;
--= twice(id): string
--| 11 |
--| 22 |
--| 33 |
-- The type may be left out, and parameters may have defaults and be passed by name.
CREATE TEMPORARY FUNCTION label(n INT COMMENT 'a number', prefix STRING DEFAULT '#', width INT DEFAULT 1 + 2) RETURN prefix || lpad(n, width, '0');
SELECT label(1), label(2, '-'), label(3, width => 2), label(prefix => '', n => 4);
--= label(1): string | label(2, -): string | label(3, #, 2): string | label(4, , (1 + 2)): string
--| #001 | -002 | #03 | 004 |
SELECT label(prefix => '');
--! REQUIRED_PARAMETER_NOT_FOUND
SELECT label(1, nope => 2);
--! UNRECOGNIZED_PARAMETER_NAME
CREATE TEMPORARY FUNCTION narrow(x DOUBLE) RETURNS INT RETURN x;
SELECT narrow(2.7);
--= narrow(2.7): int
--| 2 |
CREATE TEMPORARY FUNCTION zero(x DOUBLE) RETURNS DOUBLE RETURN x - x;
-- refused: A random argument that a SQL function reads more than once. Compute it in a column first.
SELECT max(abs(z)) FROM (SELECT zero(rand()) z FROM range(50));
--= max(abs(z)): double
--| 0.0 |
--vonk! UNSUPPORTED_OPERATION
-- A column comes before a parameter, and the caller's columns are not seen.
CREATE TEMPORARY FUNCTION heads(dept INT) RETURNS BIGINT RETURN SELECT count(*) FROM e WHERE dept = heads.dept;
SELECT id, heads(dept), heads(30) FROM e;
--= id: int | heads(dept): bigint | heads(30): bigint
--| 1 | 2 | 0 |
--| 2 | 2 | 0 |
--| 3 | 1 | 0 |
CREATE TEMPORARY FUNCTION known(n INT) RETURNS BOOLEAN RETURN EXISTS (SELECT 1 FROM e WHERE id = n);
SELECT id FROM range(5) WHERE known(id + 1);
--= id: bigint
--| 0 |
--| 1 |
--| 2 |
CREATE TEMPORARY FUNCTION plain(n INT) RETURNS INT RETURN SELECT n + 1;
SELECT plain(id) FROM e;
--= plain(id): int
--| 2 |
--| 3 |
--| 4 |
CREATE TEMPORARY FUNCTION bad(n INT) RETURNS INT RETURN id;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
CREATE TEMPORARY FUNCTION bad(n INT, N INT) RETURNS INT RETURN 1;
--! DUPLICATE_ROUTINE_PARAMETER_NAMES
CREATE TEMPORARY FUNCTION bad(n INT DEFAULT 1, m INT) RETURNS INT RETURN 1;
--! USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION
CREATE TEMPORARY FUNCTION bad(n INT) RETURNS DATE RETURN array(n);
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION
CREATE TEMPORARY FUNCTION db.bad(n INT) RETURNS INT RETURN 1;
--! INVALID_SQL_SYNTAX.CREATE_TEMP_FUNC_WITH_DATABASE
CREATE OR REPLACE TEMPORARY FUNCTION plain(n INT) RETURNS INT RETURN plain(n);
--! CYCLIC_FUNCTION_REFERENCE
-- The body keeps the settings that it was made under.
CREATE TEMPORARY FUNCTION inverse(n INT) RETURNS DOUBLE RETURN 1 / n;
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SELECT inverse(0);
--! DIVIDE_BY_ZERO
SET spark.sql.ansi.enabled = true;
--= key: string | value: string
--| spark.sql.ansi.enabled | true |
CREATE TEMPORARY FUNCTION staff(d INT) RETURNS TABLE (n BIGINT, who STRING) RETURN SELECT id, name FROM e WHERE dept = d;
SELECT * FROM staff(10);
--= n: bigint | who: string
--| 1 | a |
--| 2 | b |
SELECT d, s.who FROM VALUES (10), (20), (30) t(d), LATERAL staff(d) s;
--= d: int | who: string
--| 10 | a |
--| 10 | b |
--| 20 | NULL |
SELECT staff.n FROM staff(d => 20);
--= n: bigint
--| 3 |
CREATE TEMPORARY FUNCTION pair(a INT) RETURNS TABLE RETURN SELECT a, a + 1 AS b;
SELECT * FROM pair(1);
--= a: int | b: int
--| 1 | 2 |
SELECT staff(1);
--! UNRESOLVED_ROUTINE
SELECT * FROM label(1);
--! UNRESOLVABLE_TABLE_VALUED_FUNCTION
CREATE TEMPORARY FUNCTION bad() RETURNS TABLE (a INT) RETURN SELECT 1, 2;
--! USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH
CREATE TEMPORARY FUNCTION bad() RETURNS TABLE (a INT) RETURN 1;
--! USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY
CREATE VIEW lasting AS SELECT label(1) l;
--! INVALID_TEMP_OBJ_REFERENCE
SHOW USER FUNCTIONS;
--= function: string
--| heads |
--| inverse |
--| known |
--| label |
--| narrow |
--| pair |
--| plain |
--| staff |
--| twice |
--| zero |
DROP TEMPORARY FUNCTION label;
SELECT label(1);
--! UNRESOLVED_ROUTINE
DROP TEMPORARY FUNCTION label;
--! ROUTINE_NOT_FOUND
DROP TEMPORARY FUNCTION IF EXISTS label;
-- refused: SQL functions nested so that their bodies expand to a very large expression.
SELECT length(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice('a')))))))))))))))))) AS n;
--= n: int
--| 131072 |
--vonk! UNSUPPORTED_OPERATION
