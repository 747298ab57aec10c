-- Each round of a recursion draws other numbers.
WITH RECURSIVE r(n, v) AS (SELECT 0, '' UNION ALL SELECT n + 1, uuid() FROM r WHERE n < 3) SELECT count(DISTINCT v) n FROM r WHERE n > 0;
--= n: bigint
--| 3 |
WITH RECURSIVE r(n, v, w) AS (SELECT 0, 0D, 0D UNION ALL SELECT n + 1, rand(), (SELECT randn()) FROM r WHERE n < 3) SELECT count(DISTINCT v) v, count(DISTINCT w) w FROM r WHERE n > 0;
--= v: bigint | w: bigint
--| 3 | 3 |
WITH RECURSIVE r(n, v, s, u, l) AS (SELECT 0, rand(5), '', 0, array(0) UNION ALL SELECT n + 1, rand(5), randstr(4, 2), uniform(0, 99, 3), shuffle(array(1, 2, 3, 4), 4) FROM r WHERE n < 3) SELECT * FROM r;
--= n: int | v: double | s: string | u: int | l: array<int>
--| 0 | 0.02390696427502892 |  | 0 | [0] |
--| 1 | 0.02390696427502892 | sWMR | 25 | [2, 3, 4, 1] |
--| 2 | 0.07039836716341774 | nurJ | 94 | [3, 1, 4, 2] |
--| 3 | 0.28188121484885875 | 5H0A | 2 | [1, 4, 2, 3] |
WITH RECURSIVE r(n, v) AS (SELECT 0, '' FROM range(0, 4, 1, 2) UNION ALL SELECT n + 1, uuid() FROM r WHERE n < 3) SELECT count(*) n, count(DISTINCT v) v FROM r WHERE n > 0;
--= n: bigint | v: bigint
--| 12 | 12 |
