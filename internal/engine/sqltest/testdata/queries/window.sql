CREATE TEMP VIEW w AS SELECT * FROM VALUES
  (1, 'a', 10, 1.50, 1.0D, DATE'2024-01-01'), (2, 'a', 10, NULL, double('NaN'), DATE'2024-01-03'),
  (3, 'a', NULL, 2.25, -0.0D, NULL), (4, 'a', 13, 4.00, 0.0D, DATE'2024-02-01'), (5, 'a', 20, NULL, NULL, DATE'2024-02-02'),
  (6, 'é', 2147483, 0.10, 2.5D, DATE'2023-12-31'), (7, NULL, -5, 9.99, double('inf'), DATE'2024-03-01'),
  (8, NULL, NULL, NULL, 3.0D, DATE'2024-03-01'), (9, NULL, NULL, 1.00, NULL, NULL) AS w(id, g, n, m, x, d);

-- Ranks
SELECT id, rank() OVER v AS r, dense_rank() OVER v AS dr, percent_rank() OVER v AS p, cume_dist() OVER v AS c FROM w WINDOW v AS (PARTITION BY g ORDER BY n);
--= id: int | r: int | dr: int | p: double | c: double
--| 1 | 2 | 2 | 0.25 | 0.6 |
--| 2 | 2 | 2 | 0.25 | 0.6 |
--| 3 | 1 | 1 | 0.0 | 0.2 |
--| 4 | 4 | 3 | 0.75 | 0.8 |
--| 5 | 5 | 4 | 1.0 | 1.0 |
--| 6 | 1 | 1 | 0.0 | 1.0 |
--| 7 | 3 | 2 | 1.0 | 1.0 |
--| 8 | 1 | 1 | 0.0 | 0.6666666666666666 |
--| 9 | 1 | 1 | 0.0 | 0.6666666666666666 |
SELECT id, row_number() OVER v AS r, ntile(2) OVER v AS two, ntile(7) OVER v AS seven FROM w WINDOW v AS (PARTITION BY g ORDER BY n DESC, id);
--= id: int | r: int | two: int | seven: int
--| 1 | 3 | 1 | 3 |
--| 2 | 4 | 2 | 4 |
--| 3 | 5 | 2 | 5 |
--| 4 | 2 | 1 | 2 |
--| 5 | 1 | 1 | 1 |
--| 6 | 1 | 1 | 1 |
--| 7 | 1 | 1 | 1 |
--| 8 | 2 | 1 | 2 |
--| 9 | 3 | 2 | 3 |
SELECT id, rank() OVER (ORDER BY x) AS r, dense_rank() OVER (ORDER BY x DESC NULLS FIRST) AS dr, count(*) OVER (PARTITION BY x) AS c FROM w;
--= id: int | r: int | dr: int | c: bigint
--| 1 | 5 | 6 | 1 |
--| 2 | 9 | 2 | 1 |
--| 3 | 3 | 7 | 2 |
--| 4 | 3 | 7 | 2 |
--| 5 | 1 | 1 | 2 |
--| 6 | 6 | 5 | 1 |
--| 7 | 8 | 3 | 1 |
--| 8 | 7 | 4 | 1 |
--| 9 | 1 | 1 | 2 |
SELECT id, rank() OVER (PARTITION BY array(g) ORDER BY struct(n, m)) AS r FROM w;
--= id: int | r: int
--| 1 | 3 |
--| 2 | 2 |
--| 3 | 1 |
--| 4 | 4 |
--| 5 | 5 |
--| 6 | 1 |
--| 7 | 3 |
--| 8 | 1 |
--| 9 | 2 |
SELECT id, rank() OVER (ORDER BY id) AS r FROM w WHERE id > 100;
--= id: int | r: int
SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY g ORDER BY n DESC, id) AS r FROM w) WHERE r = 1;
--= id: int
--| 5 |
--| 6 |
--| 7 |
SELECT id, r FROM (SELECT id, rank() OVER (PARTITION BY g ORDER BY n) AS r FROM w) WHERE r <= 2;
--= id: int | r: int
--| 1 | 2 |
--| 2 | 2 |
--| 3 | 1 |
--| 6 | 1 |
--| 8 | 1 |
--| 9 | 1 |
SELECT id, r, s FROM (SELECT id, dense_rank() OVER (ORDER BY n) AS r, sum(id) OVER (ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS s FROM w) WHERE r < 3;
--= id: int | r: int | s: bigint
--| 3 | 1 | 45 |
--| 7 | 2 | 45 |
--| 8 | 1 | 45 |
--| 9 | 1 | 45 |

-- Neighbours
SELECT id, lag(n) OVER v AS a, lead(n, 2, -1) OVER v AS b, lag(g, -1, 'none') OVER v AS c, lag(n, 0) OVER v AS e, lead(n, 9, id) OVER v AS f FROM w WINDOW v AS (PARTITION BY g ORDER BY id);
--= id: int | a: int | b: int | c: string | e: int | f: int
--| 1 | NULL | NULL | a | 10 | 1 |
--| 2 | 10 | 13 | a | 10 | 2 |
--| 3 | 10 | 20 | a | NULL | 3 |
--| 4 | NULL | -1 | a | 13 | 4 |
--| 5 | 13 | -1 | none | 20 | 5 |
--| 6 | NULL | -1 | none | 2147483 | 6 |
--| 7 | NULL | NULL | NULL | -5 | 7 |
--| 8 | -5 | -1 | NULL | NULL | 8 |
--| 9 | NULL | -1 | none | NULL | 9 |
SELECT id, lag(m) IGNORE NULLS OVER v AS a, lead(m, 2, 0) IGNORE NULLS OVER v AS b, lag(m, 2) IGNORE NULLS OVER v AS c FROM w WINDOW v AS (ORDER BY id);
--= id: int | a: decimal(3,2) | b: decimal(3,2) | c: decimal(3,2)
--| 1 | NULL | 4.00 | NULL |
--| 2 | 1.50 | 4.00 | NULL |
--| 3 | 1.50 | 0.10 | NULL |
--| 4 | 2.25 | 9.99 | 1.50 |
--| 5 | 4.00 | 9.99 | 2.25 |
--| 6 | 4.00 | 1.00 | 2.25 |
--| 7 | 0.10 | 0.00 | 4.00 |
--| 8 | 9.99 | 0.00 | 0.10 |
--| 9 | 9.99 | 0.00 | 0.10 |
SELECT id, first(m) OVER v AS a, first(m, true) OVER v AS b, last(m) OVER v AS c, last(m, true) OVER v AS e, nth_value(m, 2) OVER v AS f, nth_value(m, 2) IGNORE NULLS OVER v AS h FROM w WINDOW v AS (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING);
--= id: int | a: decimal(3,2) | b: decimal(3,2) | c: decimal(3,2) | e: decimal(3,2) | f: decimal(3,2) | h: decimal(3,2)
--| 1 | 1.50 | 1.50 | NULL | 1.50 | NULL | NULL |
--| 2 | 1.50 | 1.50 | 2.25 | 2.25 | NULL | 2.25 |
--| 3 | NULL | 2.25 | 4.00 | 4.00 | 2.25 | 4.00 |
--| 4 | 2.25 | 2.25 | NULL | 4.00 | 4.00 | 4.00 |
--| 5 | 4.00 | 4.00 | 0.10 | 0.10 | NULL | 0.10 |
--| 6 | NULL | 0.10 | 9.99 | 9.99 | 0.10 | 9.99 |
--| 7 | 0.10 | 0.10 | NULL | 9.99 | 9.99 | 9.99 |
--| 8 | 9.99 | 9.99 | 1.00 | 1.00 | NULL | 1.00 |
--| 9 | NULL | 1.00 | 1.00 | 1.00 | 1.00 | NULL |
SELECT id, last(n, true) OVER (PARTITION BY g ORDER BY id) AS filled, lag(array(id, n)) OVER (ORDER BY id) AS nested FROM w;
--= id: int | filled: int | nested: array<int>
--| 1 | 10 | NULL |
--| 2 | 10 | [1, 10] |
--| 3 | 10 | [2, 10] |
--| 4 | 13 | [3, NULL] |
--| 5 | 20 | [4, 13] |
--| 6 | 2147483 | [5, 20] |
--| 7 | -5 | [6, 2147483] |
--| 8 | -5 | [7, -5] |
--| 9 | -5 | [8, NULL] |

-- ROWS frames
SELECT id, sum(n) OVER v AS s, count(n) OVER v AS c, min(g) OVER v AS lo, avg(m) OVER v AS a, max(x) OVER v AS hi FROM w WINDOW v AS (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW);
--= id: int | s: bigint | c: bigint | lo: string | a: decimal(7,6) | hi: double
--| 1 | 10 | 1 | a | 1.500000 | 1.0 |
--| 2 | 20 | 2 | a | 1.500000 | NaN |
--| 3 | 20 | 2 | a | 1.875000 | NaN |
--| 4 | 23 | 2 | a | 3.125000 | NaN |
--| 5 | 33 | 2 | a | 3.125000 | -0.0 |
--| 6 | 2147516 | 3 | a | 2.050000 | 2.5 |
--| 7 | 2147498 | 3 | a | 5.045000 | Infinity |
--| 8 | 2147478 | 2 | é | 5.045000 | Infinity |
--| 9 | -5 | 1 | NULL | 5.495000 | Infinity |
SELECT id, sum(n) OVER v AS s, count(*) OVER v AS c, collect_list(id) OVER v AS l FROM w WINDOW v AS (PARTITION BY g ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 3 FOLLOWING);
--= id: int | s: bigint | c: bigint | l: array<int>
--| 1 | 13 | 2 | [3, 4] |
--| 2 | 33 | 2 | [4, 5] |
--| 3 | 20 | 1 | [5] |
--| 4 | NULL | 0 | [] |
--| 5 | NULL | 0 | [] |
--| 6 | NULL | 0 | [] |
--| 7 | NULL | 1 | [9] |
--| 8 | NULL | 0 | [] |
--| 9 | NULL | 0 | [] |
SELECT id, sum(m) OVER v AS s, max(id) OVER v AS hi FROM w WINDOW v AS (PARTITION BY g ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING);
--= id: int | s: decimal(13,2) | hi: int
--| 1 | NULL | NULL |
--| 2 | NULL | NULL |
--| 3 | 1.50 | 1 |
--| 4 | 1.50 | 2 |
--| 5 | 3.75 | 3 |
--| 6 | NULL | NULL |
--| 7 | NULL | NULL |
--| 8 | NULL | NULL |
--| 9 | 9.99 | 7 |
SELECT id, sum(x) OVER v AS s, collect_list(n) OVER v AS l FROM w WINDOW v AS (PARTITION BY g ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING);
--= id: int | s: double | l: array<int>
--| 1 | NaN | [10, 13, 20] |
--| 2 | 0.0 | [13, 20] |
--| 3 | 0.0 | [13, 20] |
--| 4 | NULL | [20] |
--| 5 | NULL | [] |
--| 6 | NULL | [] |
--| 7 | 3.0 | [] |
--| 8 | NULL | [] |
--| 9 | NULL | [] |
SELECT id, count(*) OVER (ORDER BY id ROWS BETWEEN 2147483647 PRECEDING AND 1000000 FOLLOWING) AS c FROM w;
--= id: int | c: bigint
--| 1 | 9 |
--| 2 | 9 |
--| 3 | 9 |
--| 4 | 9 |
--| 5 | 9 |
--| 6 | 9 |
--| 7 | 9 |
--| 8 | 9 |
--| 9 | 9 |
SELECT id, sum(n) OVER v AS s, round(stddev(n) OVER v, 6) AS sd, median(n) OVER v AS mid, sort_array(collect_set(n) OVER v) AS l FROM w WINDOW v AS (PARTITION BY g);
--= id: int | s: bigint | sd: double | mid: double | l: array<int>
--| 1 | 53 | 4.716991 | 11.5 | [10, 13, 20] |
--| 2 | 53 | 4.716991 | 11.5 | [10, 13, 20] |
--| 3 | 53 | 4.716991 | 11.5 | [10, 13, 20] |
--| 4 | 53 | 4.716991 | 11.5 | [10, 13, 20] |
--| 5 | 53 | 4.716991 | 11.5 | [10, 13, 20] |
--| 6 | 2147483 | NULL | 2147483.0 | [2147483] |
--| 7 | -5 | NULL | -5.0 | [-5] |
--| 8 | -5 | NULL | -5.0 | [-5] |
--| 9 | -5 | NULL | -5.0 | [-5] |

-- RANGE frames
SELECT id, sum(id) OVER (PARTITION BY g ORDER BY n) AS peers, sum(id) OVER (ORDER BY g, n RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS rest FROM w;
--= id: int | peers: bigint | rest: bigint
--| 1 | 6 | 18 |
--| 2 | 6 | 18 |
--| 3 | 3 | 21 |
--| 4 | 10 | 15 |
--| 5 | 15 | 11 |
--| 6 | 6 | 6 |
--| 7 | 24 | 28 |
--| 8 | 17 | 45 |
--| 9 | 17 | 45 |
SELECT id, sum(id) OVER (ORDER BY n RANGE BETWEEN 3 PRECEDING AND 7 FOLLOWING) AS up, sum(id) OVER (ORDER BY n DESC RANGE BETWEEN 3 PRECEDING AND 7 FOLLOWING) AS down FROM w;
--= id: int | up: bigint | down: bigint
--| 1 | 7 | 7 |
--| 2 | 7 | 7 |
--| 3 | 20 | 20 |
--| 4 | 12 | 7 |
--| 5 | 5 | 9 |
--| 6 | 6 | 6 |
--| 7 | 7 | 7 |
--| 8 | 20 | 20 |
--| 9 | 20 | 20 |
SELECT id, count(*) OVER (ORDER BY n NULLS LAST RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS a, count(*) OVER (ORDER BY n RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS b FROM w;
--= id: int | a: bigint | b: bigint
--| 1 | 6 | 4 |
--| 2 | 6 | 4 |
--| 3 | 3 | 3 |
--| 4 | 5 | 6 |
--| 5 | 4 | 7 |
--| 6 | 3 | 8 |
--| 7 | 8 | 3 |
--| 8 | 3 | 3 |
--| 9 | 3 | 3 |
SELECT id, count(*) OVER (ORDER BY m RANGE BETWEEN 0.75 PRECEDING AND CURRENT ROW) AS a, count(*) OVER (ORDER BY x RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS b FROM w;
--= id: int | a: bigint | b: bigint
--| 1 | 2 | 3 |
--| 2 | 3 | 1 |
--| 3 | 2 | 3 |
--| 4 | 1 | 3 |
--| 5 | 3 | 2 |
--| 6 | 1 | 2 |
--| 7 | 1 | 1 |
--| 8 | 3 | 2 |
--| 9 | 1 | 2 |
SELECT id, count(*) OVER (ORDER BY d RANGE BETWEEN 2 PRECEDING AND CURRENT ROW) AS a, count(*) OVER (ORDER BY d RANGE BETWEEN INTERVAL 1 MONTH PRECEDING AND CURRENT ROW) AS b FROM w;
--= id: int | a: bigint | b: bigint
--| 1 | 2 | 2 |
--| 2 | 2 | 3 |
--| 3 | 2 | 2 |
--| 4 | 1 | 3 |
--| 5 | 2 | 3 |
--| 6 | 1 | 1 |
--| 7 | 2 | 4 |
--| 8 | 2 | 4 |
--| 9 | 2 | 2 |
SELECT id, count(*) OVER (ORDER BY CAST(d AS TIMESTAMP) RANGE BETWEEN CURRENT ROW AND INTERVAL 36 HOURS FOLLOWING) AS c FROM w;
--= id: int | c: bigint
--| 1 | 1 |
--| 2 | 1 |
--| 3 | 2 |
--| 4 | 2 |
--| 5 | 1 |
--| 6 | 2 |
--| 7 | 2 |
--| 8 | 2 |
--| 9 | 2 |

-- Partitions and frames that span many batches
SELECT sum(s) AS s, sum(lo) AS lo, sum(r) AS r, sum(l) AS l, sum(t) AS t FROM (
  SELECT sum(id) OVER (PARTITION BY id % 2 ORDER BY id ROWS BETWEEN 700 PRECEDING AND 30 FOLLOWING) AS s,
    min(hash(id)) OVER (PARTITION BY id % 2 ORDER BY id RANGE BETWEEN 100 PRECEDING AND 5000 FOLLOWING) AS lo,
    rank() OVER (ORDER BY id div 4100) AS r, lead(id, 4500) OVER (ORDER BY id) AS l, count(*) OVER (PARTITION BY id div 7) AS t
  FROM range(9000));
--= s: bigint | lo: bigint | r: bigint | l: bigint | t: bigint
--| 25415294305 | -19289131432292 | 23379000 | 30372750 | 62990 |

-- With grouping, and misuse
SELECT g, sum(n) AS s, sum(sum(n)) OVER (ORDER BY g) AS running, rank() OVER (ORDER BY count(*)) AS r FROM w GROUP BY g;
--= g: string | s: bigint | running: bigint | r: int
--| NULL | -5 | -5 | 2 |
--| a | 53 | 48 | 3 |
--| é | 2147483 | 2147531 | 1 |
SELECT sum(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM VALUES (9223372036854775807L), (1L) AS t(id);
--! ARITHMETIC_OVERFLOW
SELECT rank() FROM w;
--! WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE
SELECT count(DISTINCT n) OVER (PARTITION BY g) FROM w;
--! DISTINCT_WINDOW_FUNCTION_UNSUPPORTED
SELECT sum(n) OVER (ORDER BY id, n RANGE 1 PRECEDING) FROM w;
--! DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER
SELECT ntile(0) OVER (ORDER BY id) FROM w;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE
