-- Only a bare integer literal is a decimal of just its own digits.
SELECT CAST(1 AS DECIMAL(3, 0)) / CAST(3 AS INT) a, CAST(1 AS DECIMAL(3, 0)) / 3 b, int(3) * 1.5 c, 1.5 + bigint(3L) d, 1.5 % smallint(2S) e, try_cast(3 AS INT) - 1.5 f;
--= a: decimal(14,11) | b: decimal(9,6) | c: decimal(13,1) | d: decimal(22,1) | e: decimal(2,1) | f: decimal(12,1)
--| 0.33333333333 | 0.333333 | 4.5 | 4.5 | 1.5 | 1.5 |
SELECT 1.5 * +3 a, 1.5 * -3 b, 1.5 * (3) c, 1.5 * positive(3) d, 1.5 * coalesce(3) e, 1.5 * 3::int f, 1.5 * (1 + 2) g, 1.5 * ceil(3L) h, 1.5 * round(3) i, 1.5 * abs(3) j;
--= a: decimal(13,1) | b: decimal(4,1) | c: decimal(4,1) | d: decimal(13,1) | e: decimal(13,1) | f: decimal(13,1) | g: decimal(13,1) | h: decimal(23,1) | i: decimal(13,1) | j: decimal(13,1)
--| 4.5 | -4.5 | 4.5 | 4.5 | 4.5 | 4.5 | 4.5 | 4.5 | 4.5 | 4.5 |
SELECT 1.5 * if(true, 3, 3) a, 1.5 * nvl(3, 3) b, 1.5 * greatest(3, 3) c, 1.5 * floor(3L) d, 1.5 * CASE WHEN true THEN 3 END e, 1.5 * bround(3, 1) f, 1.5 * -(3) g;
--= a: decimal(13,1) | b: decimal(13,1) | c: decimal(13,1) | d: decimal(23,1) | e: decimal(13,1) | f: decimal(13,1) | g: decimal(13,1)
--| 4.5 | 4.5 | 4.5 | 4.5 | 4.5 | 4.5 | -4.5 |
SELECT a * 1.5 x FROM (SELECT 3 a);
--= x: decimal(13,1)
--| 4.5 |
SELECT 3 a, a * 1.5 b;
--= a: int | b: decimal(13,1)
--| 3 | 4.5 |
DECLARE three = 3;
SELECT three * 1.5 x;
--= x: decimal(13,1)
--| 4.5 |
CREATE TEMPORARY FUNCTION scaled(n INT) RETURN n * 1.5;
SELECT scaled(3) x;
--= x: decimal(13,1)
--| 4.5 |
CREATE TEMPORARY FUNCTION number() RETURNS INT RETURN 3;
SELECT number() * 1.5 x;
--= x: decimal(13,1)
--| 4.5 |
EXECUTE IMMEDIATE 'SELECT ? * 1.5 x' USING 3;
--= x: decimal(4,1)
--| 4.5 |
SELECT id FROM range(3) WHERE id > CAST(1.5 AS DECIMAL(2, 1));
--= id: bigint
--| 2 |
SELECT id > CAST(1.5 AS DECIMAL(2, 1)) FROM range(1);
--= (id > CAST(1.5 AS DECIMAL(2,1))): boolean
--| false |
SELECT named_struct(CAST('a' AS STRING), 1) s, lag(id, CAST(1 AS INT)) OVER (ORDER BY id) l, round(1.55, CAST(1 AS INT)) r, array(1, 2)[CAST(0 AS INT)] e FROM range(1) ORDER BY CAST(5 AS INT) LIMIT CAST(1 AS INT);
--= s: struct<a:int> | l: bigint | r: decimal(3,1) | e: int (ordered)
--| {1} | NULL | 1.6 | 1 |
