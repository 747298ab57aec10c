CREATE TEMP VIEW v AS SELECT 'view' c;
SET spark.sql.legacy.ctePrecedencePolicy = LEGACY;
--= key: string | value: string
--| spark.sql.legacy.ctePrecedencePolicy | LEGACY |
WITH t AS (SELECT 1 c), u AS (WITH t AS (SELECT 2 c) SELECT * FROM t) SELECT * FROM u;
--= c: int
--| 1 |
WITH t AS (SELECT 1 c), u AS (SELECT * FROM (WITH t AS (SELECT 2 c) SELECT * FROM t)) SELECT * FROM u;
--= c: int
--| 1 |
WITH t AS (SELECT 1 c) SELECT * FROM (WITH t AS (SELECT 2 c) SELECT * FROM t);
--= c: int
--| 2 |
WITH t AS (SELECT 1 c) SELECT (WITH T AS (SELECT 2 c) SELECT * FROM t) c;
--= c: int
--| 1 |
WITH t AS (SELECT 1 c) SELECT (SELECT * FROM (WITH t AS (SELECT 2 c) SELECT * FROM t)) c;
--= c: int
--| 1 |
WITH t AS (SELECT 1 c) SELECT * FROM (WITH t AS (SELECT 2 c) SELECT (WITH t AS (SELECT 3 c) SELECT * FROM t) c);
--= c: int
--| 2 |
WITH t AS (SELECT 1 c) SELECT * FROM t WHERE c IN (WITH t AS (SELECT 2 c) SELECT * FROM t);
--= c: int
--| 1 |
WITH t AS (WITH t AS (SELECT 2 c) SELECT * FROM t) SELECT * FROM t;
--= c: int
--| 2 |
WITH u AS (WITH t AS (SELECT 2 c) SELECT * FROM t), t AS (SELECT 1 c) SELECT * FROM u;
--= c: int
--| 2 |
WITH v AS (SELECT 'outer' c), u AS (WITH w AS (SELECT * FROM v) SELECT * FROM w) SELECT * FROM u;
--= c: string
--| view |
WITH v AS (SELECT 'outer' c), u AS (WITH v AS (SELECT 'inner' c), w AS (SELECT * FROM v) SELECT * FROM w) SELECT * FROM u;
--= c: string
--| inner |
WITH v AS (SELECT 'outer' c) SELECT * FROM (WITH w AS (SELECT * FROM v) SELECT * FROM w);
--= c: string
--| outer |
WITH v AS (SELECT 'outer' c) SELECT (WITH w AS (SELECT * FROM v) SELECT * FROM w) c;
--= c: string
--| view |
WITH t AS (SELECT 1 c) SELECT * FROM range(1), LATERAL (WITH t AS (SELECT 2 c) SELECT * FROM t);
--= id: bigint | c: int
--| 0 | 1 |
WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < 1) SELECT * FROM r;
--! RECURSIVE_CTE_IN_LEGACY_MODE
SET spark.sql.legacy.ctePrecedencePolicy = EXCEPTION;
--= key: string | value: string
--| spark.sql.legacy.ctePrecedencePolicy | EXCEPTION |
WITH t AS (SELECT 1 c), u AS (WITH t AS (SELECT 2 c) SELECT * FROM t) SELECT * FROM u;
--! AMBIGUOUS_ALIAS_IN_NESTED_CTE
WITH t AS (SELECT 1 c), u AS (SELECT * FROM (WITH t AS (SELECT 2 c) SELECT * FROM t)) SELECT * FROM u;
--= c: int
--| 2 |
WITH t AS (SELECT 1 c) SELECT * FROM (WITH t AS (SELECT 2 c) SELECT * FROM t);
--= c: int
--| 2 |
WITH t AS (SELECT 1 c) SELECT (WITH T AS (SELECT 2 c) SELECT * FROM t) c;
--! AMBIGUOUS_ALIAS_IN_NESTED_CTE
WITH t AS (SELECT 1 c) SELECT (SELECT * FROM (WITH t AS (SELECT 2 c) SELECT * FROM t)) c;
--= c: int
--| 2 |
WITH t AS (SELECT 1 c) SELECT * FROM (WITH t AS (SELECT 2 c) SELECT (WITH t AS (SELECT 3 c) SELECT * FROM t) c);
--! AMBIGUOUS_ALIAS_IN_NESTED_CTE
WITH t AS (SELECT 1 c) SELECT * FROM t WHERE c IN (WITH t AS (SELECT 2 c) SELECT * FROM t);
--! AMBIGUOUS_ALIAS_IN_NESTED_CTE
WITH t AS (WITH t AS (SELECT 2 c) SELECT * FROM t) SELECT * FROM t;
--= c: int
--| 2 |
WITH u AS (WITH t AS (SELECT 2 c) SELECT * FROM t), t AS (SELECT 1 c) SELECT * FROM u;
--= c: int
--| 2 |
WITH v AS (SELECT 'outer' c), u AS (WITH w AS (SELECT * FROM v) SELECT * FROM w) SELECT * FROM u;
--= c: string
--| outer |
WITH v AS (SELECT 'outer' c), u AS (WITH v AS (SELECT 'inner' c), w AS (SELECT * FROM v) SELECT * FROM w) SELECT * FROM u;
--! AMBIGUOUS_ALIAS_IN_NESTED_CTE
WITH v AS (SELECT 'outer' c) SELECT * FROM (WITH w AS (SELECT * FROM v) SELECT * FROM w);
--= c: string
--| outer |
WITH v AS (SELECT 'outer' c) SELECT (WITH w AS (SELECT * FROM v) SELECT * FROM w) c;
--= c: string
--| outer |
WITH t AS (SELECT 1 c) SELECT * FROM range(1), LATERAL (WITH t AS (SELECT 2 c) SELECT * FROM t);
--= id: bigint | c: int
--| 0 | 2 |
WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < 1) SELECT * FROM r;
--= n: int
--| 0 |
--| 1 |
