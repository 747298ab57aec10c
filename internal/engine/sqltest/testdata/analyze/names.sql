CREATE TEMP VIEW emp AS SELECT * FROM VALUES (1, 'ann', 10, 100), (2, 'bob', 10, 80), (3, 'cy', 20, 80), (4, 'di', NULL, NULL), (5, 'ed', 30, 50) t(id, name, dept, pay);
CREATE TEMP VIEW dept AS SELECT * FROM VALUES (10, 'ops'), (20, 'dev'), (40, 'law') t(dept, title);
SELECT ID, Emp.Name, emp.* FROM emp WHERE id = 1;
--= ID: int | Name: string | id: int | name: string | dept: int | pay: int
--| 1 | ann | 1 | ann | 10 | 100 |
SELECT nam FROM emp;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT x;
--! UNRESOLVED_COLUMN.WITHOUT_SUGGESTION
SELECT dept FROM emp, dept;
--! AMBIGUOUS_REFERENCE
SELECT emp.id FROM emp e;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT id FROM (SELECT id, id FROM emp) WHERE id = 1;
--= id: int
--| 1 |
SELECT id FROM (SELECT id, pay AS id FROM emp);
--! AMBIGUOUS_REFERENCE
SELECT x.* FROM emp;
--! CANNOT_RESOLVE_STAR_EXPAND
SELECT id.* FROM emp;
--! _LEGACY_ERROR_TEMP_1050
SELECT id.a FROM emp;
--! INVALID_EXTRACT_BASE_FIELD_TYPE
SELECT s.a, s.b.c, s.b.*, s['a'], t.s.A FROM (SELECT named_struct('a', 1, 'b', named_struct('c', 2)) s) t;
--= a: int | c: int | c: int | s.a: int | A: int
--| 1 | 2 | 2 | 1 | 1 |
SELECT s.z FROM (SELECT named_struct('a', 1) s);
--! FIELD_NOT_FOUND
SELECT a.x, a[0].x, a[0], m.k, m['k'] FROM (SELECT array(named_struct('x', 1)) a, map('k', 2) m);
--= x: array<int> | a[0].x: int | a[0]: struct<x:int> | k: int | m[k]: int
--| [1] | 1 | {1} | 2 | 2 |
SELECT * EXCEPT (name, emp.pay) FROM emp WHERE id = 1;
--= id: int | dept: int
--| 1 | 10 |
SELECT * EXCEPT (s.a) FROM (SELECT 0 z, named_struct('a', 1, 'b', 2) s);
--= z: int | s: struct<b:int>
--| 0 | {2} |
SELECT * EXCEPT (nope) FROM emp;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT * EXCEPT (id, id) FROM emp;
--! EXCEPT_OVERLAPPING_COLUMNS
SELECT 1, 1L, 1.50, 1e3, 1F, 'a', NULL, true, DATE'2020-01-02', X'0A', INTERVAL 1 DAY, INTERVAL '1-2' YEAR TO MONTH, TIMESTAMP'2020-01-02 03:04:05', TIMESTAMP_NTZ'2020-01-02 03:04:05.5';
--= 1: int | 1: bigint | 1.50: decimal(3,2) | 1000.0: double | 1.0: float | a: string | NULL: void | true: boolean | DATE '2020-01-02': date | X'0A': binary | INTERVAL '1' DAY: interval day | INTERVAL '1-2' YEAR TO MONTH: interval year to month | TIMESTAMP '2020-01-02 03:04:05': timestamp | TIMESTAMP_NTZ '2020-01-02 03:04:05.5': timestamp_ntz
--| 1 | 1 | 1.50 | 1000.0 | 1.0 | a | NULL | true | 2020-01-02 | [0A] | INTERVAL '1' DAY | INTERVAL '1-2' YEAR TO MONTH | 2020-01-02 03:04:05 | 2020-01-02 03:04:05.5 |
SELECT CAST(id AS STRING), CAST(id + 1 AS STRING), CAST(CAST(id AS STRING) AS INT), try_cast(name AS INT), CAST(id AS DOUBLE) + 1, -id, id::long FROM emp WHERE id = 1;
--= id: string | CAST((id + 1) AS STRING): string | CAST(CAST(id AS STRING) AS INT): int | name: int | (CAST(id AS DOUBLE) + 1): double | (- id): int | id: bigint
--| 1 | 2 | 1 | NULL | 2.0 | -1 | 1 |
SELECT CAST(s.a AS STRING), s.a + 1, CAST(array(1) AS ARRAY<LONG>), size(CAST(array(1) AS ARRAY<LONG>)) FROM (SELECT named_struct('a', 1) s);
--= CAST(s.a AS STRING): string | (s.a + 1): int | array(1): array<bigint> | size(array(1)): int
--| 1 | 2 | [1] | 1 |
SELECT struct(id, pay + 1, name AS n, CAST(id AS LONG), emp.dept), (id, name), struct(*) FROM emp WHERE id = 1;
--= struct(id, (pay + 1), name AS n, CAST(id AS BIGINT), dept): struct<id:int,col2:int,n:string,col4:bigint,dept:int> | named_struct(id, id, name, name): struct<id:int,name:string> | struct(id, name, dept, pay): struct<id:int,name:string,dept:int,pay:int>
--| {1, 101, ann, 1, 10} | {1, ann} | {1, ann, 10, 100} |
SELECT ID + 1, `a b` + 1, concat(name, 'x'), id IN (1, 2), id BETWEEN 1 AND 2, name LIKE 'a%', id IS NULL, NOT id = 1, id <> 1 FROM (SELECT *, 1 `a b` FROM emp) WHERE id = 1;
--= (ID + 1): int | (a b + 1): int | concat(name, x): string | (id IN (1, 2)): boolean | between(id, 1, 2): boolean | name LIKE a%: boolean | (id IS NULL): boolean | (NOT (id = 1)): boolean | (NOT (id = 1)): boolean
--| 2 | 2 | annx | true | true | true | false | false | false |
SELECT CASE WHEN id = 1 THEN 'a' ELSE 'b' END, CASE id WHEN 1 THEN 2 END, if(id = 1, 1, 2) FROM emp WHERE id = 1;
--= CASE WHEN (id = 1) THEN a ELSE b END: string | CASE WHEN (id = 1) THEN 2 END: int | (IF((id = 1), 1, 2)): int
--| a | 2 | 1 |
SELECT transform(array(1, 2), x -> x + id), filter(array(1, 2), (x, i) -> i > 0), aggregate(array(1, 2), 0, (id, x) -> id + x) FROM emp WHERE id = 1;
--= transform(array(1, 2), lambdafunction((namedlambdavariable() + id), namedlambdavariable())): array<int> | filter(array(1, 2), lambdafunction((namedlambdavariable() > 0), namedlambdavariable(), namedlambdavariable())): array<int> | aggregate(array(1, 2), 0, lambdafunction((namedlambdavariable() + namedlambdavariable()), namedlambdavariable(), namedlambdavariable()), lambdafunction(namedlambdavariable(), namedlambdavariable())): int
--| [2, 3] | [2] | 3 |
SELECT transform(array(1), (a, b, c) -> a);
--! INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH
SELECT transform(array(1), (a, a) -> a);
--! INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES
SELECT abs(x -> x);
--! INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION
SELECT nosuch(1);
--! UNRESOLVED_ROUTINE
SELECT abs(DISTINCT 1);
--! INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX
SELECT abs(1) FILTER (WHERE true);
--! INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX
SELECT abs(x => 1);
--! NAMED_PARAMETERS_NOT_SUPPORTED
SELECT abs(*) FROM range(1);
--= abs(id): bigint
--| 0 |
SELECT IDENTIFIER('na' || 'me'), IDENTIFIER('abs')(-1) FROM IDENTIFIER('emp') WHERE id = 1;
--= name: string | abs(-1): int
--| ann | 1 |
SELECT :x;
--! UNBOUND_SQL_PARAMETER
SELECT * FROM emp WHERE pay;
--! DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN
SELECT * FROM emp WHERE NULL;
--! DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN
SELECT * FROM emp WHERE 'true';
--! DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN
SELECT * FROM emp e(a, b);
--! ASSIGNMENT_ARITY_MISMATCH
SELECT current_date = current_date() AS today, current_date AS own FROM (SELECT DATE'2000-01-01' current_date);
--= today: boolean | own: date
--| false | 2000-01-01 |
-- Lateral column aliases.
SELECT pay * 2 AS twice, twice + 1 AS more, more + twice FROM emp;
--= twice: int | more: int | (lateralAliasReference(more) + lateralAliasReference(twice)): int
--| 100 | 101 | 201 |
--| 160 | 161 | 321 |
--| 160 | 161 | 321 |
--| 200 | 201 | 401 |
--| NULL | NULL | NULL |
SELECT id + 1 AS id, id AS same FROM emp;
--= id: int | same: int
--| 2 | 1 |
--| 3 | 2 |
--| 4 | 3 |
--| 5 | 4 |
--| 6 | 5 |
SELECT rand() AS r, r AS s FROM range(0);
--= r: double | s: double
SELECT count(*) FROM (SELECT rand() AS r, r AS s FROM range(50)) WHERE r = s;
--= count(1): bigint
--| 50 |
SELECT 1 AS a, 2 AS a, a;
--! AMBIGUOUS_LATERAL_COLUMN_ALIAS
SELECT dept, sum(pay) AS total, total / count(*) AS mean FROM emp GROUP BY dept;
--= dept: int | total: bigint | mean: double
--| 10 | 180 | 90.0 |
--| 20 | 80 | 80.0 |
--| 30 | 50 | 50.0 |
--| NULL | NULL | NULL |
SELECT pay AS p, sum(p) FROM emp GROUP BY pay;
--! UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC
SELECT id, rank() OVER (ORDER BY pay) AS r, r + 1 AS next FROM emp;
--= id: int | r: int | next: int
--| 1 | 5 | 6 |
--| 2 | 3 | 4 |
--| 3 | 3 | 4 |
--| 4 | 1 | 2 |
--| 5 | 2 | 3 |
SELECT named_struct('a', id) AS s, s.a FROM emp;
--= s: struct<a:int> | a: int
--| {1} | 1 |
--| {2} | 2 |
--| {3} | 3 |
--| {4} | 4 |
--| {5} | 5 |
