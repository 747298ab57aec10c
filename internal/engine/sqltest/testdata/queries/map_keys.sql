-- Maps with the same entries are one key, whatever their order.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, map(3, 4, 1, 2)), (2, map(1, 2, 3, 4)), (3, map(1, 2)), (4, NULL), (5, map()) t(k, m);
SELECT m, count(*) n FROM t GROUP BY m;
--= m: map<int,int> | n: bigint
--| NULL | 1 |
--| {1 -> 2, 3 -> 4} | 2 |
--| {1 -> 2} | 1 |
--| {} | 1 |
SELECT map_keys(m) keys, m[1] one, max(k) k FROM t GROUP BY m;
--= keys: array<int> | one: int | k: int
--| NULL | NULL | 4 |
--| [1, 3] | 2 | 2 |
--| [1] | 2 | 3 |
--| [] | NULL | 5 |
SELECT array(m) a, count(*) n FROM t GROUP BY array(m);
--= a: array<map<int,int>> | n: bigint
--| [NULL] | 1 |
--| [{1 -> 2, 3 -> 4}] | 2 |
--| [{1 -> 2}] | 1 |
--| [{}] | 1 |
SELECT s, count(*) n FROM (SELECT named_struct('m', m, 'l', array(m, NULL)) s FROM t) GROUP BY ALL;
--= s: struct<m:map<int,int>,l:array<map<int,int>>> | n: bigint
--| {NULL, [NULL, NULL]} | 1 |
--| {{1 -> 2, 3 -> 4}, [{1 -> 2, 3 -> 4}, NULL]} | 2 |
--| {{1 -> 2}, [{1 -> 2}, NULL]} | 1 |
--| {{}, [{}, NULL]} | 1 |
SELECT s, count(*) n FROM (SELECT map('z', m, 'a', m) s FROM t) GROUP BY 1;
--= s: map<string,map<int,int>> | n: bigint
--| {a -> NULL, z -> NULL} | 1 |
--| {a -> {1 -> 2, 3 -> 4}, z -> {1 -> 2, 3 -> 4}} | 2 |
--| {a -> {1 -> 2}, z -> {1 -> 2}} | 1 |
--| {a -> {}, z -> {}} | 1 |
SELECT m, count(*) n, grouping(m) g FROM t GROUP BY ROLLUP(m);
--= m: map<int,int> | n: bigint | g: tinyint
--| NULL | 1 | 0 |
--| NULL | 5 | 1 |
--| {1 -> 2, 3 -> 4} | 2 | 0 |
--| {1 -> 2} | 1 | 0 |
--| {} | 1 | 0 |
SELECT count(DISTINCT m) n FROM t;
--= n: bigint
--| 4 |
SELECT count(DISTINCT m) n, count(DISTINCT k) ks FROM t;
--= n: bigint | ks: bigint
--| 4 | 5 |
SELECT k, count(*) OVER (PARTITION BY m) n FROM t;
--! EXPRESSION_TYPE_IS_NOT_ORDERABLE
SELECT k, m FROM t DISTRIBUTE BY m;
--= k: int | m: map<int,int>
--| 1 | {3 -> 4, 1 -> 2} |
--| 2 | {1 -> 2, 3 -> 4} |
--| 3 | {1 -> 2} |
--| 4 | NULL |
--| 5 | {} |
SELECT approx_count_distinct(m) n FROM t;
--= n: bigint
--| 4 |
SELECT size(collect_list(DISTINCT m)) n FROM t;
--= n: int
--| 4 |
SELECT DISTINCT m FROM t;
--! UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE
SELECT * FROM (SELECT m, k % 2 p, k FROM t) PIVOT (sum(k) FOR p IN (0, 1));
--= m: map<int,int> | 0: bigint | 1: bigint
--| NULL | 4 | NULL |
--| {1 -> 2, 3 -> 4} | 2 | 1 |
--| {1 -> 2} | NULL | 3 |
--| {} | NULL | 5 |
SELECT m, count(*) n FROM t GROUP BY m HAVING size(m) = 2 ORDER BY map_keys(m)[0];
--= m: map<int,int> | n: bigint (ordered)
--| {1 -> 2, 3 -> 4} | 2 |
