-- Expressions directly over local rows see them all as partition 0.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (1), (2), (3), (4), (5) t(a);
SELECT a, monotonically_increasing_id() i, spark_partition_id() p, rand(0) r, randn(1) n FROM t;
--= a: int | i: bigint | p: int | r: double | n: double
--| 1 | 0 | 0 | 0.7604953758285915 | 1.6845611254444919 |
--| 2 | 1 | 0 | 0.5234194256885571 | 1.2276070094376463 |
--| 3 | 2 | 0 | 0.0953472826424725 | 0.7360632906893385 |
--| 4 | 3 | 0 | 0.3163249920547614 | 0.45082574888574 |
--| 5 | 4 | 0 | 0.7141011170991605 | -0.39927594668492694 |
SELECT a, monotonically_increasing_id() i FROM (SELECT a * 2 a FROM t WHERE a > 1 LIMIT 3);
--= a: int | i: bigint
--| 4 | 0 |
--| 6 | 1 |
--| 8 | 2 |
SELECT a FROM t WHERE rand(7) < 0.6;
--= a: int
--| 1 |
--| 2 |
--| 5 |
SELECT a, i, rand(3) r FROM (SELECT a, monotonically_increasing_id() i FROM t) WHERE i > 1;
--= a: int | i: bigint | r: double
--| 3 | 2 | 0.25738143505962285 |
--| 4 | 3 | 0.6698885713796182 |
--| 5 | 4 | 0.9416651198480125 |
SELECT max(i) i FROM (SELECT monotonically_increasing_id() i FROM t);
--= i: bigint
--| 4 |
SELECT a, shuffle(array(1, 2, 3, 4), 5) s, randstr(3, 1) x, uniform(0, 100, 2) u FROM t;
--= a: int | s: array<int> | x: string | u: int
--| 1 | [3, 1, 4, 2] | fYx | 53 |
--| 2 | [3, 4, 2, 1] | VfA | 28 |
--| 3 | [2, 3, 4, 1] | rnv | 49 |
--| 4 | [2, 4, 1, 3] | 7iS | 45 |
--| 5 | [4, 2, 3, 1] | Iv0 | 87 |
SELECT a FROM t ORDER BY rand(1);
--= a: int (ordered)
--| 4 |
--| 3 |
--| 2 |
--| 1 |
--| 5 |
SELECT a, (SELECT max(i) FROM (SELECT monotonically_increasing_id() i FROM t)) m FROM t;
--= a: int | m: bigint
--| 1 | 4 |
--| 2 | 4 |
--| 3 | 4 |
--| 4 | 4 |
--| 5 | 4 |
SELECT a, monotonically_increasing_id() i FROM t WHERE a > 9;
--= a: int | i: bigint
SELECT 1 / (a - 3) q, rand(0) r FROM t;
--! DIVIDE_BY_ZERO
-- UNPIVOT gives all the rows of one row before those of the next.
SELECT collect_list(v) l FROM (SELECT /*+ COALESCE(1) */ * FROM VALUES (0, 1, NULL), (10, NULL, 12), (20, 21, 22) t(a, b, c)) UNPIVOT (v FOR n IN (a, b, c));
--= l: array<int>
--| [0, 1, 10, 12, 20, 21, 22] |
-- Without Spark's rule the rows are in their partitions first.
SET spark.sql.optimizer.excludedRules = org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation;
--= key: string | value: string
--| spark.sql.optimizer.excludedRules | org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation |
SET spark.sql.leafNodeDefaultParallelism = 2;
--= key: string | value: string
--| spark.sql.leafNodeDefaultParallelism | 2 |
SELECT a, spark_partition_id() p FROM t;
--= a: int | p: int
--| 1 | 0 |
--| 2 | 0 |
--| 3 | 1 |
--| 4 | 1 |
--| 5 | 1 |
