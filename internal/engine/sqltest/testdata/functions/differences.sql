-- The reason of each marker here, or in any other script, is listed in docs/compatibility.md.

-- differs in form: `tan` is rounded to the nearest double, while the JVM's last digit is off for one angle in 400. On processors other than x86-64, the JVM's `sin` and `cos` can be too.
SELECT string(tan(46.5D));
--= TAN(46.5): string
--| -0.7197976939291435 |
--vonk= TAN(46.5): string
--vonk| -0.7197976939291436 |
-- differs: Inside arrays and structs, `collect_set` treats `0.0` and `-0.0` as equal, as `GROUP BY` does. Spark keeps both.
SELECT collect_set(array(x)) FROM VALUES (0D), (-0.0D) t(x);
--= collect_set(array(x)): array<array<double>>
--| [[-0.0], [0.0]] |
--vonk= collect_set(array(x)): array<array<double>>
--vonk| [[0.0]] |
-- differs in form: Neither engine promises the order of `collect_set`, which value `mode` picks in a tie, or which `first(DISTINCT x)` does. vonk gives Spark's for single values from one partition, and otherwise may not.
SELECT collect_set(struct(id)) FROM range(0, 5, 1, 1);
--= collect_set(struct(id)): array<struct<id:bigint>>
--| [{3}, {2}, {1}, {0}, {4}] |
--vonk= collect_set(struct(id)): array<struct<id:bigint>>
--vonk| [{0}, {1}, {2}, {3}, {4}] |
-- differs: The XML functions expand no entity that a DOCTYPE declares, and treat such a document as malformed.
SELECT xpath_string('<!DOCTYPE a [<!ENTITY e "expanded">]><a>&e;</a>', 'a');
--= xpath_string(<!DOCTYPE a [<!ENTITY e "expanded">]><a>&e;</a>, a): string
--| expanded |
--vonk! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION
-- differs in form: `kll_sketch_to_string_*` gives one line, where Spark gives a page.
SELECT kll_sketch_to_string_bigint(kll_sketch_agg_bigint(id)) FROM range(3);
--= kll_sketch_to_string_bigint(kll_sketch_agg_bigint(id)): string
--| \n### KllKllLongsSketch Summary:\n   K                      : 200\n   Dynamic min K          : 200\n   M                      : 8\n   N                      : 3\n   Epsilon                : 1.329%\n   Epsilon PMF            : 1.652%\n   Empty                  : false\n   Estimation Mode        : false\n   Levels                 : 1\n   Level 0 Sorted         : false\n   Capacity Items         : 200\n   Retained Items         : 3\n   Free Space             : 197\n   ReadOnly               : false\n   Updatable Storage Bytes: 1644\n   Compact Storage Bytes  : 64\n   Min Item               : 0\n   Max Item               : 2\n### End sketch summary\n |
--vonk= kll_sketch_to_string_bigint(kll_sketch_agg_bigint(id)): string
--vonk| KllLongsSketch: k 200, n 3, retained 3, min 0, max 2, rank error 1.329% |
-- differs in form: `version()` has `vonk` where Spark has a commit.
SELECT version();
--= version(): string
--| 4.1.2 f0bb2e6a47d0ebda424ffd633fcea8644a597954 |
--vonk= version(): string
--vonk| 4.1.2 vonk |
-- differs in error: When rows fail in different operators, the error may be that of a later row than on Spark.
SELECT 1 DIV id FROM range(0, 2, 1, 1) WHERE int(repeat('x', int(id)) || '1') > 0;
--! DIVIDE_BY_ZERO
--vonk! CAST_INVALID_INPUT
-- differs in error: A value that nothing reads is not computed, so it cannot fail. Spark does the same with files, but computes all of local rows.
SELECT count(*) FROM (SELECT int(s) FROM VALUES ('x') t(s));
--! CAST_INVALID_INPUT
--vonk= count(1): bigint
--vonk| 1 |
-- Java 17's digits. On Java 21 this is 1.0E23.
SELECT string(1e23D);
--= 9.999999999999999E22: string
--| 9.999999999999999E22 |
-- differs in form: `percentile_approx` of decimals has the scale of its type. Spark drops trailing zeros.
SELECT percentile_approx(2.50, 0.5);
--= percentile_approx(2.50, 0.5, 10000): decimal(3,2)
--| 2.5 |
--vonk= percentile_approx(2.50, 0.5, 10000): decimal(3,2)
--vonk| 2.50 |
-- differs in error: The type `TIME` works. Spark 4.1 has it turned off.
SELECT hour(TIME'10:20:30');
--! UNSUPPORTED_TIME_TYPE
--vonk= hour(TIME '10:20:30'): int
--vonk| 10 |
-- differs in error: `HAVING`, `ORDER BY` and `filter` may aggregate a column that an alias hides. Spark rejects that.
SELECT sum(n) AS n FROM VALUES (1) t(n) ORDER BY sum(n);
--! MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_APPEAR_IN_OPERATION
--vonk= n: bigint
--vonk| 1 |
-- differs: A decimal of up to 18 digits is truncated exactly when cast to an integer, as Spark does with one from a file. One that Spark has just computed goes through a double, and gives 1 here.
SELECT int(d) FROM VALUES (0.99999999999999999) t(d);
--= d: int
--| 1 |
--vonk= d: int
--vonk| 0 |
-- differs: In a lateral join with `LIMIT` that reads the outer query's CTE again, Spark can lose a match that it finds without the `LIMIT`. vonk keeps it.
WITH t(k, n) AS (VALUES (1, 0), (2, NULL)) SELECT * FROM t a LEFT JOIN LATERAL (SELECT k FROM (SELECT k, count(n) n FROM t GROUP BY k) b WHERE a.n = b.n LIMIT 1);
--= k: int | n: int | k: int
--| 1 | 0 | NULL |
--| 2 | NULL | NULL |
--vonk= k: int | n: int | k: int
--vonk| 1 | 0 | 2 |
--vonk| 2 | NULL | NULL |
-- differs: A regular expression never matches between the two halves of a character such as an emoji. On Spark it can, and leaves `?` for each half.
SELECT regexp_replace('a😀b', 'x*', '-');
--= regexp_replace(a😀b, x*, -, 1): string
--| -a-?-?-b- |
--vonk= regexp_replace(a😀b, x*, -, 1): string
--vonk| -a-😀-b- |
-- differs: `mode` treats equal binary values as equal. Spark counts each one separately.
SELECT hex(mode(b, true)) FROM VALUES (X'61'), (X'61'), (X'31') t(b);
--= hex(mode() WITHIN GROUP (ORDER BY b DESC)): string
--| 31 |
--vonk= hex(mode() WITHIN GROUP (ORDER BY b DESC)): string
--vonk| 61 |
-- differs in error: A call with several mistakes is rejected by both, but not always for the same one.
SELECT listagg(X'00', id) FROM range(1);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT
--vonk! DATATYPE_MISMATCH.DATA_DIFF_TYPES
-- differs in form: Where a group has both zeros, `mode` and `percentile` may give the other one than Spark.
SELECT mode(x, true) FROM VALUES (3F), (0F), (-0.0F) t(x);
--= mode() WITHIN GROUP (ORDER BY x DESC): float
--| -0.0 |
--vonk= mode() WITHIN GROUP (ORDER BY x DESC): float
--vonk| 0.0 |
-- differs in error: A string too large for an interval is an error. On Spark it may wrap around.
SELECT CAST('999999999' AS INTERVAL DAY);
--= CAST(999999999 AS INTERVAL DAY): interval day
--| INTERVAL '-67519912' DAY |
--vonk! INVALID_INTERVAL_FORMAT.INTERVAL_PARSING
-- differs: The pattern letter `z` reads an ambiguous abbreviation as its usual region, such as IST as India and BST as London. Java 17 picks Abidjan and Bougainville.
SELECT to_timestamp('2022-07-04 10:00 IST', 'yyyy-MM-dd HH:mm z') a;
--= a: timestamp
--| 2022-07-04 10:00:00 |
--vonk= a: timestamp
--vonk| 2022-07-04 04:30:00 |
-- differs: A string between -1 and 0 keeps its sign when it is cast to `INTERVAL SECOND`. Spark drops it.
SELECT CAST('-0.5' AS INTERVAL SECOND) a;
--= a: interval second
--| INTERVAL '00.5' SECOND |
--vonk= a: interval second
--vonk| INTERVAL '-00.5' SECOND |
