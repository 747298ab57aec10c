DECLARE VARIABLE lim INT DEFAULT 2;
DECLARE name = 'a' || 'b';
DECLARE OR REPLACE VAR x, y DECIMAL(5, 1) = 1.25;
DECLARE blank STRING;
DECLARE s = named_struct('a', 1, 'b', array(2));
SELECT lim, name, x, session.y, system.session.blank, s.a, s.b[0], lim + 1, LIM;
--= lim: int | name: string | x: decimal(5,1) | y: decimal(5,1) | blank: string | a: int | variablereference(system.session.s=NAMED_STRUCT('a', 1, 'b', ARRAY(2))).b[0]: int | (variablereference(system.session.lim=2) + 1): int | LIM: int
--| 2 | ab | 1.3 | 1.3 | NULL | 1 | 2 | 3 | 2 |
DECLARE lim = 1;
--! VARIABLE_ALREADY_EXISTS
DECLARE neither;
--! INVALID_SQL_SYNTAX.VARIABLE_TYPE_OR_DEFAULT_REQUIRED
DECLARE bad INT = 'x';
--! CAST_INVALID_INPUT
DECLARE bad INT = true;
DECLARE a.b.c.d INT;
--! UNRESOLVED_VARIABLE
DECLARE other.v INT;
--! UNRESOLVED_VARIABLE
DECLARE q = (SELECT 1);
--! INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION
SELECT id FROM range(5) WHERE id < lim LIMIT lim;
--= id: bigint
--| 0 |
--| 1 |
-- A column or an alias comes before a variable.
SELECT lim, session.lim FROM VALUES (7) t(lim);
--= lim: int | lim: int
--| 7 | 2 |
SELECT 5 AS lim, lim + 1;
--= lim: int | (lateralAliasReference(lim) + 1): int
--| 5 | 6 |
SELECT (SELECT max(id) FROM range(9) WHERE id < lim) m FROM VALUES (7) t(lim);
--= m: bigint
--| 6 |
SET VAR lim = lim * 2, name = 12;
SELECT lim, name;
--= lim: int | name: string
--| 4 | 12 |
SET VARIABLE (lim, name) = (SELECT max(id), 'max' FROM range(9));
SELECT lim, name;
--= lim: int | name: string
--| 8 | max |
SET VAR (lim, name) = (SELECT 1, 'x' WHERE false);
SELECT lim, name;
--= lim: int | name: string
--| NULL | NULL |
SET VAR lim = DEFAULT, x = (SELECT avg(id) FROM range(4));
SELECT lim, x;
--= lim: int | x: decimal(5,1)
--| 2 | 1.5 |
SET VAR (lim) = (SELECT id FROM range(2));
--! ROW_SUBQUERY_TOO_MANY_ROWS
SET VAR (lim, name) = (SELECT 1);
--! ASSIGNMENT_ARITY_MISMATCH
SET VAR lim = 1, LIM = 2;
--! DUPLICATE_ASSIGNMENTS
SET VAR nope = 1;
--! UNRESOLVED_VARIABLE
SET VAR lim = 'x';
--! CAST_INVALID_INPUT
SET VAR lim = '3';
SET VAR lim = 3000000000;
--! CAST_OVERFLOW
SET VAR lim = DATE'2020-01-01';
--! DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION
SET VAR name = 'kept', lim = 1 / 0;
--! DIVIDE_BY_ZERO
SELECT lim, name;
--= lim: int | name: string
--| 3 | NULL |
-- A temporary view sees the value of the moment.
CREATE TEMP VIEW v AS SELECT lim AS n;
SET VAR lim = 4;
SELECT * FROM v;
--= n: int
--| 4 |
CREATE VIEW lasting AS SELECT lim AS n;
--! INVALID_TEMP_OBJ_REFERENCE
SET VAR name = 'v';
SELECT * FROM IDENTIFIER(name);
--= n: int
--| 4 |
DROP TEMPORARY VARIABLE lim;
SELECT lim;
--! UNRESOLVED_COLUMN.WITHOUT_SUGGESTION
DROP TEMPORARY VARIABLE lim;
--! VARIABLE_NOT_FOUND
DROP TEMPORARY VAR IF EXISTS lim;
EXECUTE IMMEDIATE 'SELECT id FROM range(5) WHERE id = ? OR id = ?' USING 2, 1 + 2;
--= id: bigint
--| 2 |
--| 3 |
EXECUTE IMMEDIATE 'SELECT :a + :x AS n' USING (5 AS a, x);
--= n: decimal(3,1)
--| 6.5 |
DECLARE text = 'SELECT max(id), count(*) FROM range(?)';
EXECUTE IMMEDIATE text INTO x, name USING 4;
SELECT x, name;
--= x: decimal(5,1) | name: string
--| 3.0 | 4 |
EXECUTE IMMEDIATE 'SELECT id FROM range(2)' INTO x;
--! ROW_SUBQUERY_TOO_MANY_ROWS
EXECUTE IMMEDIATE 'CREATE TEMP VIEW w AS ' || 'SELECT 1 one';
SELECT * FROM w;
--= one: int
--| 1 |
EXECUTE IMMEDIATE 'DROP VIEW w' INTO x;
--! INVALID_STATEMENT_FOR_EXECUTE_INTO
EXECUTE IMMEDIATE 'EXECUTE IMMEDIATE \'SELECT 1\'';
--= 1: int
--| 1 |
EXECUTE IMMEDIATE x;
--! INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE
EXECUTE IMMEDIATE blank;
--! NULL_QUERY_STRING_EXECUTE_IMMEDIATE
EXECUTE IMMEDIATE 'SELECT :a' USING 1;
--! ALL_PARAMETERS_MUST_BE_NAMED
EXECUTE IMMEDIATE 'SELECT ?';
--! UNBOUND_SQL_PARAMETER
DECLARE again = 'EXECUTE IMMEDIATE again';
-- refused: `EXECUTE IMMEDIATE` that calls itself without end.
EXECUTE IMMEDIATE again;
--! 
--vonk! UNSUPPORTED_OPERATION
