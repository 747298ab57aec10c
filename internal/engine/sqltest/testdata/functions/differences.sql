-- Each "differs" comment here, or in any other script, is listed in docs/compatibility.md.

-- differs in form: `tan` is rounded to the nearest double, and the JVM's is a last digit off for one angle in 400: here Spark's ends in 5. So can be its `sin` and `cos` on other processors than x86-64.
-- own
SELECT string(tan(46.5D));
--= TAN(46.5): string
--| -0.7197976939291436 |
-- differs: Inside arrays and structs, `collect_set` takes the two zeros for equal, as `GROUP BY` does. Spark keeps both.
-- own
SELECT collect_set(array(x)) FROM VALUES (0D), (-0.0D) t(x);
--= collect_set(array(x)): array<array<double>>
--| [[0.0]] |
-- differs in form: Neither engine promises the order of `collect_set`, which value `mode` picks in a tie, or which `first(DISTINCT x)` does. vonk gives Spark's for single values from one partition, and otherwise may not.
-- own
SELECT collect_set(struct(id)) FROM range(0, 5, 1, 1);
--= collect_set(struct(id)): array<struct<id:bigint>>
--| [{0}, {1}, {2}, {3}, {4}] |
-- differs: The XML functions expand no entity that a DOCTYPE declares, and treat such a document as malformed.
-- own
SELECT xpath_string('<!DOCTYPE a [<!ENTITY e "expanded">]><a>&e;</a>', 'a');
--! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION
-- differs in form: `kll_sketch_to_string_*` gives one line, where Spark gives a page.
-- own
SELECT kll_sketch_to_string_bigint(kll_sketch_agg_bigint(id)) FROM range(3);
--= kll_sketch_to_string_bigint(kll_sketch_agg_bigint(id)): string
--| KllLongsSketch: k 200, n 3, retained 3, min 0, max 2, rank error 1.329% |
-- differs in form: `version()` has `vonk` where Spark has a commit.
-- own
SELECT version();
--= version(): string
--| 4.1.2 vonk |
-- differs in error: When rows are at fault in different operators, the error may be that of a later row than on Spark.
-- own
SELECT 1 DIV id FROM range(0, 2, 1, 1) WHERE int(repeat('x', int(id)) || '1') > 0;
--! CAST_INVALID_INPUT
-- differs in error: What nothing reads is not computed, so it cannot fail. Spark does the same with files, but computes local rows whole.
-- own
SELECT count(*) FROM (SELECT int(s) FROM VALUES ('x') t(s));
--= count(1): bigint
--| 1 |
-- differs in form: Floats are spelled as by Spark on Java 17, which has a few digits more than on Java 21. There this is 1.0E23.
-- own
SELECT string(1e23D);
--= 9.999999999999999E22: string
--| 9.999999999999999E22 |
-- differs in form: `percentile_approx` of decimals has the scale of its type. Spark shows 2.5 here.
-- own
SELECT percentile_approx(2.50, 0.5);
--= percentile_approx(2.50, 0.5, 10000): decimal(3,2)
--| 2.50 |
-- differs in error: The type `TIME` works. Spark 4.1 has it turned off.
-- own
SELECT hour(TIME'10:20:30');
--= hour(TIME '10:20:30'): int
--| 10 |
-- differs in error: Some queries run that Spark rejects, such as a pivot of `count(*)` over Spark Connect, an aggregate in `ORDER BY` whose argument an alias hides, or a correlated subquery in `ON`.
-- own
SELECT sum(n) AS n FROM VALUES (1) t(n) ORDER BY sum(n);
--= n: bigint
--| 1 |
-- differs: A decimal of up to 18 digits is cut exactly when cast to an integer, as Spark does with one from a file. One that it has just computed goes through a double, and gives 1 here.
-- own
SELECT int(d) FROM VALUES (0.99999999999999999) t(d);
--= d: int
--| 0 |
-- differs: In a lateral join with `LIMIT` that reads the outer query's CTE again, Spark can lose a match that it finds without the `LIMIT`. vonk keeps it.
-- own
WITH t(k, n) AS (VALUES (1, 0), (2, NULL)) SELECT * FROM t a LEFT JOIN LATERAL (SELECT k FROM (SELECT k, count(n) n FROM t GROUP BY k) b WHERE a.n = b.n LIMIT 1);
--= k: int | n: int | k: int
--| 1 | 0 | 2 |
--| 2 | NULL | NULL |
-- differs: A regular expression never matches between the two halves of a character such as an emoji. On Spark it can, and leaves `?` for each half.
-- own
SELECT regexp_replace('a😀b', 'x*', '-');
--= regexp_replace(a😀b, x*, -, 1): string
--| -a-😀-b- |
-- differs: `mode` finds equal binary values equal. Spark counts each apart, and gives `31` here.
-- own
SELECT hex(mode(b, true)) FROM VALUES (X'61'), (X'61'), (X'31') t(b);
--= hex(mode() WITHIN GROUP (ORDER BY b DESC)): string
--| 61 |
-- differs in error: A call with several faults is refused by both, but not always for the same one.
-- own
SELECT listagg(X'00', id) FROM range(1);
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
-- differs in form: Where a group has both zeros, `mode` and `percentile` may give the other one than Spark.
-- own
SELECT mode(x, true) FROM VALUES (3F), (0F), (-0.0F) t(x);
--= mode() WITHIN GROUP (ORDER BY x DESC): float
--| 0.0 |
-- differs in error: A string with more than an interval can hold is an error. On Spark it may wrap around: this is -67519912 days.
-- own
SELECT CAST('999999999' AS INTERVAL DAY);
--! INVALID_INTERVAL_FORMAT.INTERVAL_PARSING
-- differs: The pattern letter `z` reads an ambiguous abbreviation as its usual region, such as IST as India and BST as London. Java 17 picks Abidjan and Bougainville.
-- own
SELECT to_timestamp('2022-07-04 10:00 IST', 'yyyy-MM-dd HH:mm z') a;
--= a: timestamp
--| 2022-07-04 04:30:00 |
-- differs: A string between -1 and 0 keeps its sign when it is cast to `INTERVAL SECOND`. Spark drops it.
-- own
SELECT CAST('-0.5' AS INTERVAL SECOND) a;
--= a: interval second
--| INTERVAL '-00.5' SECOND |
