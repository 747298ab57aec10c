-- Each "differs" comment here, or in any other script, is listed in docs/compatibility.md.

-- differs: `sin`, `cos` and `tan` are rounded to the nearest double. The JVM's now and then differ in the last digit: here Spark's is 4.
-- own
SELECT string(sin(2.5));
--= SIN(2.5): string
--| 0.5984721441039565 |
-- differs: `collect_set` treats NaN, and the two zeros inside arrays and structs, as `GROUP BY` does. Spark keeps every NaN.
-- own
SELECT collect_set(double('nan')) FROM range(2);
--= collect_set(nan): array<double>
--| [NaN] |
-- differs: Neither engine promises the order of `collect_set`, or which value `mode` picks in a tie. vonk gives Spark's for single values from one partition, and otherwise may not.
-- own
SELECT collect_set(struct(id)) FROM range(0, 5, 1, 1);
--= collect_set(struct(id)): array<struct<id:bigint>>
--| [{0}, {1}, {2}, {3}, {4}] |
-- differs: The XML functions expand no entity that a DOCTYPE declares, and treat such a document as malformed.
-- own
SELECT xpath_string('<!DOCTYPE a [<!ENTITY e "expanded">]><a>&e;</a>', 'a');
--! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION
-- differs: After a value that does not convert, `from_xml` leaves the remaining fields NULL. Spark may put that value in `_VALUE`.
-- own
SELECT from_xml('<p><a>x</a></p>', 'a INT, _VALUE STRING');
--= from_xml(<p><a>x</a></p>): struct<a:int,_VALUE:string>
--| {NULL, NULL} |
-- differs: `kll_sketch_to_string_*` gives one line, where Spark gives a page.
-- own
SELECT kll_sketch_to_string_bigint(kll_sketch_agg_bigint(id)) FROM range(3);
--= kll_sketch_to_string_bigint(kll_sketch_agg_bigint(id)): string
--| KllLongsSketch: k 200, n 3, retained 3, min 0, max 2, rank error 1.329% |
-- differs: `version()` has `vonk` where Spark has a commit.
-- own
SELECT version();
--= version(): string
--| 4.1.2 vonk |
-- differs: A number with more than 34 digits keeps them all under `-` and `abs`. Spark rounds it, or fails.
-- own
SELECT -d FROM VALUES (12345678901234567890.123456789012345678) t(d);
--= (- d): decimal(38,18)
--| -12345678901234567890.123456789012345678 |
-- differs: When several rows or arguments are at fault, the error may be that of another one than on Spark.
-- own
SELECT 1 DIV int(s) FROM VALUES ('0'), ('x') t(s);
--! CAST_INVALID_INPUT
-- differs: What nothing reads is not computed, so it cannot fail. Spark does the same with files, but computes local rows whole.
-- own
SELECT count(*) FROM (SELECT int(s) FROM VALUES ('x') t(s));
--= count(1): bigint
--| 1 |
-- differs: A few doubles are spelled as by Spark on Java 21. On Java 17 this is 9.999999999999999E22.
-- own
SELECT string(1e23D);
--= 1.0E23: string
--| 1.0E23 |
-- differs: `percentile_approx` of decimals has the scale of its type. Spark shows 2.5 here.
-- own
SELECT percentile_approx(2.50, 0.5);
--= percentile_approx(2.50, 0.5, 10000): decimal(3,2)
--| 2.50 |
-- differs: The type `TIME` works. Spark 4.1 has it turned off.
-- own
SELECT hour(TIME'10:20:30');
--= hour(TIME '10:20:30'): int
--| 10 |
-- differs: Some queries run that Spark rejects, such as an aggregate in `ORDER BY` whose argument an alias hides, or a correlated subquery in `ON`.
-- own
SELECT sum(n) AS n FROM VALUES (1) t(n) ORDER BY sum(n);
--= n: bigint
--| 1 |
-- differs: A decimal is cut exactly when cast to an integer. Spark goes through a double, and gives 1 here.
-- own
SELECT int(d) FROM VALUES (0.99999999999999999999) t(d);
--= d: int
--| 0 |
