-- A query has one time, wherever it is read.
SELECT count(DISTINCT t) n FROM VALUES (now()), (now()), (current_timestamp) v(t);
--= n: bigint
--| 1 |
SELECT t = now() same, d = current_date() today, k FROM VALUES (now(), current_date(), 1), (now(), NULL, 2.5) v(t, d, k);
--= same: boolean | today: boolean | k: decimal(11,1)
--| true | NULL | 2.5 |
--| true | true | 1.0 |
SELECT now() = (SELECT max(now()) FROM range(9)) a, now() IN (SELECT now() FROM range(9)) b, forall(array(1, 2), x -> now() = current_timestamp()) c;
--= a: boolean | b: boolean | c: boolean
--| true | true | true |
SELECT count(DISTINCT t) n FROM (SELECT now() t FROM range(20) UNION ALL SELECT now() FROM range(5) DISTRIBUTE BY t);
--= n: bigint
--| 1 |
SELECT localtimestamp() = CAST(now() AS TIMESTAMP_NTZ) a, unix_timestamp() = unix_seconds(now()) b;
--= a: boolean | b: boolean
--| true | true |
WITH RECURSIVE r(n, t) AS (SELECT 0, now() UNION ALL SELECT n + 1, now() FROM r WHERE n < 3) SELECT count(DISTINCT t) n FROM r;
--= n: bigint
--| 1 |
SELECT k, monotonically_increasing_id() i FROM VALUES (now(), 3), (now(), 1), (now(), 2) v(t, k);
--= k: int | i: bigint
--| 1 | 1 |
--| 2 | 2 |
--| 3 | 0 |
