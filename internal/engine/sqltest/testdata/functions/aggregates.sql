CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, 1, 1.5, 'b'), (1, 2, 2.5, 'a'), (1, 17, 3.5, NULL), (1, 100, 3.5, 'é'), (1, -3, NULL, 'a'), (2, 4, 0.5, ''), (3, NULL, NULL, NULL) t(k, x, d, s);
SELECT k, sum(x), avg(x), sum(d), avg(d), min(s), max(s), count(s), count(x, d), min_by(s, x), max_by(s, x), count_if(x > 1), every(x > 1), any(x > 1), bit_and(x), bit_or(x), bit_xor(x) FROM t GROUP BY k;
--= k: int | sum(x): bigint | avg(x): double | sum(d): decimal(12,1) | avg(d): decimal(6,5) | min(s): string | max(s): string | count(s): bigint | count(x, d): bigint | min_by(s, x): string | max_by(s, x): string | count_if((x > 1)): bigint | every((x > 1)): boolean | any((x > 1)): boolean | bit_and(x): int | bit_or(x): int | bit_xor(x): int
--| 1 | 117 | 23.4 | 11.0 | 2.75000 | a | é | 4 | 4 | a | é | 3 | false | true | 0 | -1 | -117 |
--| 2 | 4 | 4.0 | 0.5 | 0.50000 |  |  | 1 | 1 |  |  | 1 | true | true | 4 | 4 | 4 |
--| 3 | NULL | NULL | NULL | NULL | NULL | NULL | 0 | 0 | NULL | NULL | 0 | NULL | NULL | NULL | NULL | NULL |
SELECT k, std(x), stddev_pop(x), variance(x), var_pop(d), skewness(x), kurtosis(x), corr(x, d), covar_pop(x, d), covar_samp(x, d) FROM t GROUP BY k;
--= k: int | std(x): double | stddev_pop(x): double | variance(x): double | var_pop(d): double | skewness(x): double | kurtosis(x): double | corr(x, d): double | covar_pop(x, d): double | covar_samp(x, d): double
--| 1 | 43.489079088893114 | 38.89781484865185 | 1891.3000000000002 | 0.6875 | 1.3924416000672977 | 0.09066838479537154 | 0.6338540218708958 | 21.5 | 28.666666666666668 |
--| 2 | NULL | 0.0 | NULL | 0.0 | NULL | NULL | NULL | 0.0 | NULL |
--| 3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT k, regr_count(x, d), regr_avgx(x, d), regr_avgy(x, d), regr_slope(x, d), regr_intercept(x, d), regr_r2(x, d), regr_r2(x, 1), regr_r2(1, x), regr_sxx(x, d), regr_sxy(x, d), regr_syy(x, d) FROM t GROUP BY k;
--= k: int | regr_count(x, d): bigint | regr_avgx(x, d): decimal(6,5) | regr_avgy(x, d): double | regr_slope(x, d): double | regr_intercept(x, d): double | regr_r2(x, d): double | regr_r2(x, 1): double | regr_r2(1, x): double | regr_sxx(x, d): double | regr_sxy(x, d): double | regr_syy(x, d): double
--| 1 | 4 | 2.75000 | 30.0 | 31.272727272727273 | -56.0 | 0.40177092104191003 | NULL | 1.0 | 2.75 | 86.0 | 6693.999999999999 |
--| 2 | 1 | 0.50000 | 4.0 | NULL | NULL | NULL | NULL | NULL | 0.0 | 0.0 | 0.0 |
--| 3 | 0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT corr(x, 1) FROM t;
--! DIVIDE_BY_ZERO
SELECT k, collect_list(s), array_agg(d), collect_set(x), collect_set(s), sort_array(collect_set(struct(d))) AS structs, collect_list(x) FILTER (WHERE x > 1) FROM t GROUP BY k;
--= k: int | collect_list(s): array<string> | collect_list(d): array<decimal(2,1)> | collect_set(x): array<int> | collect_set(s): array<string> | structs: array<struct<d:decimal(2,1)>> | collect_list(x) FILTER (WHERE (x > 1)): array<int>
--| 1 | [b, a, é, a] | [1.5, 2.5, 3.5, 3.5] | [1, 17, -3, 2, 100] | [a, é, b] | [{NULL}, {1.5}, {2.5}, {3.5}] | [2, 17, 100] |
--| 2 | [] | [0.5] | [4] | [] | [{0.5}] | [4] |
--| 3 | [] | [] | [] | [] | [{NULL}] | [] |
SELECT collect_list(x), collect_set(x), median(x), mode(x), percentile_approx(x, 0.5), approx_count_distinct(x), listagg(s), histogram_numeric(x, 2), stddev(x), bit_and(x) FROM t WHERE k > 9;
--= collect_list(x): array<int> | collect_set(x): array<int> | median(x): double | mode(x): int | percentile_approx(x, 0.5, 10000): int | approx_count_distinct(x): bigint | listagg(s, NULL): string | histogram_numeric(x, 2): array<struct<x:int,y:double>> | stddev(x): double | bit_and(x): int
--| [] | [] | NULL | NULL | NULL | 0 | NULL | NULL | NULL | NULL |
SELECT collect_set(int(id * 7)) AS ints, collect_set(string(id)) AS strings, collect_set(id / 4) AS doubles, collect_set(-id * 4000000000) AS longs, mode(int(id * 7)), mode(string(id * 7)) FROM range(0, 30, 1, 1);
--= ints: array<int> | strings: array<string> | doubles: array<double> | longs: array<bigint> | mode((id * 7)): int | mode((id * 7)): string
--| [0, 196, 133, 70, 7, 203, 140, 77, 14, 147, 84, 21, 154, 91, 28, 161, 98, 35, 168, 105, 42, 175, 112, 49, 182, 119, 56, 189, 126, 63] | [21, 18, 26, 13, 2, 15, 10, 20, 1, 5, 17, 27, 28, 4, 12, 7, 22, 6, 14, 24, 29, 3, 19, 11, 23, 16, 25, 9, 8, 0] | [0.0, 0.25, 0.5, 0.75, 1.5, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 4.25, 6.25, 2.25, 3.25, 4.5, 6.5, 4.75, 6.75, 1.25, 1.75, 2.5, 3.5, 5.25, 7.25, 2.75, 3.75, 5.5, 5.75] | [0, -52000000000, -64000000000, -104000000000, -116000000000, -92000000000, -16000000000, -4000000000, -28000000000, -40000000000, -76000000000, -112000000000, -100000000000, -88000000000, -32000000000, -96000000000, -84000000000, -72000000000, -8000000000, -108000000000, -20000000000, -68000000000, -56000000000, -44000000000, -48000000000, -80000000000, -36000000000, -60000000000, -24000000000, -12000000000] | 84 | 21 |
SELECT collect_set(map(1, 2));
--! DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE
SELECT k, mode(d), mode(x, true), mode() WITHIN GROUP (ORDER BY x), mode() WITHIN GROUP (ORDER BY s DESC) FROM t GROUP BY k;
--= k: int | mode(d): decimal(2,1) | mode() WITHIN GROUP (ORDER BY x DESC): int | mode() WITHIN GROUP (ORDER BY x DESC): int | mode() WITHIN GROUP (ORDER BY s): string
--| 1 | 3.5 | -3 | -3 | a |
--| 2 | 0.5 | 4 | 4 |  |
--| 3 | NULL | NULL | NULL | NULL |
SELECT k, median(x), median(d), percentile(x, array(0, 0.3, 1)), percentile(d, 0.5, abs(x)), percentile_cont(0.25) WITHIN GROUP (ORDER BY x DESC), percentile_disc(0.25) WITHIN GROUP (ORDER BY x), median(make_dt_interval(x)) AS span FROM t GROUP BY k;
--= k: int | median(x): double | median(d): double | percentile(x, array(0, 0.3, 1), 1): array<double> | percentile(d, 0.5, abs(x)): double | percentile_cont(0.25) WITHIN GROUP (ORDER BY x DESC): double | percentile_disc(0.25) WITHIN GROUP (ORDER BY x): double | span: interval day to second
--| 1 | 2.0 | 3.0 | [-3.0, 1.2, 100.0] | 3.5 | 17.0 | 1.0 | INTERVAL '2 00:00:00' DAY TO SECOND |
--| 2 | 4.0 | 0.5 | [4.0, 4.0, 4.0] | 0.5 | 4.0 | 4.0 | INTERVAL '4 00:00:00' DAY TO SECOND |
--| 3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT percentile(id * 7919 % 1009, array(0.001, 0.5, 0.777)) AS p, median(if(id % 3 > 0, double('nan'), id)) AS nan FROM range(2000);
--= p: array<double> | nan: double
--| [0.9990000000000001, 504.0, 784.0] | NaN |
SELECT percentile(x, 2) FROM t;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE
SELECT percentile(x, 0.5, x) FROM t;
--! NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION
SELECT percentile_cont(0.5) FROM t;
--! INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING
SELECT sum(x) WITHIN GROUP (ORDER BY x) FROM t;
--! INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX
SELECT k, approx_percentile(x, 0.5), percentile_approx(d, array(0.1, 0.9), 100), percentile_approx(date_from_unix_date(x), 0.5) AS day FROM t GROUP BY k;
--= k: int | approx_percentile(x, 0.5, 10000): int | percentile_approx(d, array(0.1, 0.9), 100): array<decimal(2,1)> | day: date
--| 1 | 2 | [1.5, 3.5] | 1970-01-03 |
--| 2 | 4 | [0.5, 0.5] | 1970-01-05 |
--| 3 | NULL | NULL | NULL |
SELECT percentile_approx(id * 7919 % 100003, array(0.01, 0.5, 0.9)) AS fine, percentile_approx(id * 7919 % 100003, array(0.01, 0.5, 0.9), 50) AS coarse FROM range(0, 120000, 1, 2);
--= fine: array<bigint> | coarse: array<bigint>
--| [988, 49993, 89992] | [0, 49116, 88061] |
SELECT approx_count_distinct(id % 300) AS a, approx_count_distinct(id % 700) AS b, approx_count_distinct(id % 1400) AS c, approx_count_distinct(string(id % 2200)) AS d, approx_count_distinct(id / 3) AS e, approx_count_distinct(int(id), 0.01) AS f, approx_count_distinct(id, 0.3) AS g FROM range(9000);
--= a: bigint | b: bigint | c: bigint | d: bigint | e: bigint | f: bigint | g: bigint
--| 296 | 698 | 1327 | 2136 | 8862 | 9082 | 8019 |
SELECT approx_count_distinct(x, 0.5) FROM t;
--! FAILED_FUNCTION_CALL
SELECT k, listagg(k), string_agg(k, ', '), listagg(s, '-') WITHIN GROUP (ORDER BY d DESC NULLS FIRST, x), listagg(DISTINCT s, '|') WITHIN GROUP (ORDER BY s DESC) FROM t GROUP BY k;
--= k: int | listagg(k, NULL): string | string_agg(k, , ): string | listagg(s, -) WITHIN GROUP (ORDER BY d DESC NULLS FIRST, x ASC NULLS FIRST): string | listagg(DISTINCT s, |) WITHIN GROUP (ORDER BY s DESC NULLS LAST): string
--| 1 | 11111 | 1, 1, 1, 1, 1 | a-é-a-b | é|b|a |
--| 2 | 2 | 2 |  |  |
--| 3 | 3 | 3 | NULL | NULL |
SELECT listagg(DISTINCT s) WITHIN GROUP (ORDER BY x) FROM t;
--! INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT
SELECT histogram_numeric(id * id % 31, 4) AS h, hex(count_min_sketch(id, 0.9D, 0.7D, 1)) AS longs, hex(count_min_sketch(string(id), 0.9D, 0.7D, 1)) AS strings FROM range(0, 40, 1, 1);
--= h: array<struct<x:bigint,y:double>> | longs: string | strings: string
--| [{2, 14.0}, {8, 9.0}, {17, 12.0}, {26, 5.0}] | 0000000100000000000000280000000200000003000000005D8D6AB9000000000CDC4E6C000000000000001500000000000000130000000000000000000000000000000D000000000000000D000000000000000E | 0000000100000000000000280000000200000003000000005D8D6AB9000000000CDC4E6C000000000000000E000000000000000E000000000000000C000000000000000E000000000000000D000000000000000D |
SELECT bitmap_bucket_number(x * 400) AS bucket, bitmap_count(bitmap_construct_agg(bitmap_bit_position(x * 400))) AS n FROM t GROUP BY 1;
--= bucket: bigint | n: bigint
--| 0 | 1 |
--| 1 | 4 |
--| 2 | 1 |
--| NULL | 0 |
SELECT hex(substr(bitmap_or_agg(b), 1, 3)) AS either, hex(substr(bitmap_and_agg(b), 1, 3)) AS each FROM VALUES (X'F001'), (X'70'), (NULL) t(b);
--= either: string | each: string
--| F00100 | 700000 |
SELECT x, collect_list(s) OVER w, median(x) OVER (PARTITION BY k), stddev(x) OVER w, approx_count_distinct(s) OVER w FROM t WINDOW w AS (ORDER BY x ROWS 2 PRECEDING);
--= x: int | collect_list(s) OVER (ORDER BY x ASC NULLS FIRST ROWS BETWEEN 2 PRECEDING AND CURRENT ROW): array<string> | median(x) OVER (PARTITION BY k ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING): double | stddev(x) OVER (ORDER BY x ASC NULLS FIRST ROWS BETWEEN 2 PRECEDING AND CURRENT ROW): double | approx_count_distinct(s) OVER (ORDER BY x ASC NULLS FIRST ROWS BETWEEN 2 PRECEDING AND CURRENT ROW): bigint
--| -3 | [a] | 2.0 | NULL | 1 |
--| 1 | [a, b] | 2.0 | 2.8284271247461903 | 2 |
--| 100 | [, é] | 2.0 | 52.080066564217574 | 2 |
--| 17 | [a, ] | 2.0 | 8.144527815247077 | 2 |
--| 2 | [a, b, a] | 2.0 | 2.6457513110645907 | 2 |
--| 4 | [b, a, ] | 4.0 | 1.5275252316519465 | 3 |
--| NULL | [] | NULL | NULL | 0 |
SELECT sum(x) FROM VALUES (9223372036854775807L), (1L) t(x);
--! ARITHMETIC_OVERFLOW
SELECT try_sum(x), try_avg(x) FROM VALUES (9223372036854775807L), (1L) t(x);
--= try_sum(x): bigint | try_avg(x): double
--| NULL | 4.6116860184273879E18 |
