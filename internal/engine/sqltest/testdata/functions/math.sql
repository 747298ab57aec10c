SELECT log(2), ln(2), log(2, 8), log(1, 8), log(0), log1p(-1), log2(8), pow(2, 3), power(-8, 1 / 3), sqrt(-4), e(), pi(), sign(-0.0D), signum(INTERVAL 1 DAY), rint(2.5), cot(0);
--= LOG(E(), 2): double | ln(2): double | LOG(2, 8): double | LOG(1, 8): double | LOG(E(), 0): double | LOG1P(-1): double | LOG2(8): double | pow(2, 3): double | POWER(-8, (1 / 3)): double | SQRT(-4): double | E(): double | PI(): double | sign(-0.0): double | SIGNUM(INTERVAL '1' DAY): double | rint(2.5): double | COT(0): double
--| 0.6931471805599453 | 0.6931471805599453 | 3.0 | Infinity | NULL | NULL | 3.0 | 8.0 | NaN | NaN | 2.718281828459045 | 3.141592653589793 | -0.0 | 1.0 | 2.0 | Infinity |
-- Each function's results over a wide range, folded into one number: every bit must be the JVM's.
CREATE TEMP VIEW points AS SELECT (id * 7919 % 2003 - 1001) / 997 * pow(2, id % 13 - 4) AS x, (id * 104729 % 1009 - 400) / 83 AS y FROM range(6000);
SELECT bit_xor(xxhash64(exp(x))) AS exp, bit_xor(xxhash64(expm1(x))) AS expm1, bit_xor(xxhash64(ln(x))) AS ln, bit_xor(xxhash64(log10(x))) AS log10, bit_xor(xxhash64(log2(x))) AS log2, bit_xor(xxhash64(log1p(x))) AS log1p FROM points;
--= exp: bigint | expm1: bigint | ln: bigint | log10: bigint | log2: bigint | log1p: bigint
--| 3898375023689480411 | -3419484562781681703 | -4173941963344601903 | 8289512936808090340 | 431905103587151512 | -9029757167599577572 |
SELECT bit_xor(xxhash64(pow(abs(x), y))) AS pow, bit_xor(xxhash64(pow(x, int(y)))) AS whole, bit_xor(xxhash64(cbrt(x))) AS cbrt, bit_xor(xxhash64(hypot(x, y))) AS hypot, bit_xor(xxhash64(degrees(x), radians(x))) AS angles FROM points;
--= pow: bigint | whole: bigint | cbrt: bigint | hypot: bigint | angles: bigint
--| 6727056848075409759 | -1706630725596428161 | 2474329130765302618 | 1353154866998838098 | 2771127565524535587 |
SELECT bit_xor(xxhash64(asin(x))) AS asin, bit_xor(xxhash64(acos(x))) AS acos, bit_xor(xxhash64(atan(x))) AS atan, bit_xor(xxhash64(atan2(y, x))) AS atan2 FROM points;
--= asin: bigint | acos: bigint | atan: bigint | atan2: bigint
--| -2187946243781361314 | -7175945725295453691 | -3613261806549477395 | -7167980061709285258 |
SELECT bit_xor(xxhash64(sinh(x))) AS sinh, bit_xor(xxhash64(cosh(x))) AS cosh, bit_xor(xxhash64(tanh(x))) AS tanh, bit_xor(xxhash64(asinh(x), acosh(x), atanh(x))) AS inverse FROM points;
--= sinh: bigint | cosh: bigint | tanh: bigint | inverse: bigint
--| -3065788657269849499 | 6131543019365740518 | 3276307942353495006 | 3200196896626829142 |
SELECT bit_xor(xxhash64(round(x, 2), round(y, 0), round(x * 1000, -2), bround(x, 1), round(float(x), 3), round(round(x, 3), 2), bround(round(x, 3), 2))) AS rounded FROM points;
--= rounded: bigint
--| -2926804290103242023 |
SELECT x, string(sin(x)) AS sin, string(cos(x)) AS cos, string(tan(x)) AS tan FROM VALUES (0D), (-0.0D), (1D), (-2.75D), (pi()), (pi() / 2), (1E-300), (1E9), (1E22), (1.7E308), (double('inf')), (NULL) t(x);
--= x: double | sin: string | cos: string | tan: string
--| -0.0 | -0.0 | 1.0 | -0.0 |
--| -2.75 | -0.38166099205233167 | -0.9243023786324636 | 0.4129178944849325 |
--| 0.0 | 0.0 | 1.0 | 0.0 |
--| 1.0 | 0.8414709848078965 | 0.5403023058681398 | 1.5574077246549023 |
--| 1.0E-300 | 1.0E-300 | 1.0 | 1.0E-300 |
--| 1.0E22 | -0.8522008497671888 | 0.523214785395139 | -1.6287782256068988 |
--| 1.0E9 | 0.5458434494486996 | 0.8378871813639024 | 0.6514522021451413 |
--| 1.5707963267948966 | 1.0 | 6.123233995736766E-17 | 1.633123935319537E16 |
--| 1.7E308 | -0.5952560848632077 | 0.803536056087918 | -0.7407957369844252 |
--| 3.141592653589793 | 1.2246467991473532E-16 | -1.0 | -1.2246467991473532E-16 |
--| Infinity | NaN | NaN | NaN |
--| NULL | NULL | NULL | NULL |
SELECT x, round(x), round(x, 2), bround(x), round(x, -1), ceil(x), floor(x) FROM VALUES (2.5D), (-0.4D), (1.005D), (0.285D), (1E300), (4.9E-324), (double('nan')), (NULL) t(x);
--= x: double | round(x, 0): double | round(x, 2): double | bround(x, 0): double | round(x, -1): double | CEIL(x): bigint | FLOOR(x): bigint
--| -0.4 | 0.0 | -0.4 | 0.0 | 0.0 | 0 | -1 |
--| 0.285 | 0.0 | 0.29 | 0.0 | 0.0 | 1 | 0 |
--| 1.005 | 1.0 | 1.01 | 1.0 | 0.0 | 2 | 1 |
--| 1.0E300 | 1.0E300 | 1.0E300 | 1.0E300 | 1.0E300 | 9223372036854775807 | 9223372036854775807 |
--| 2.5 | 3.0 | 2.5 | 2.0 | 0.0 | 3 | 2 |
--| 4.9E-324 | 0.0 | 0.0 | 0.0 | 0.0 | 1 | 0 |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NaN | NaN | NaN | NaN | NaN | 0 | 0 |
SELECT x, round(x), round(x, 1), bround(x, 1), round(x, -1), round(x, -5), round(x, 9), ceil(x), floor(x), ceil(x, 1), floor(x, -2) FROM VALUES (99.950), (-0.250), (12.345), (0.000), (NULL) t(x);
--= x: decimal(5,3) | round(x, 0): decimal(3,0) | round(x, 1): decimal(4,1) | bround(x, 1): decimal(4,1) | round(x, -1): decimal(3,0) | round(x, -5): decimal(6,0) | round(x, 9): decimal(6,3) | CEIL(x): decimal(3,0) | FLOOR(x): decimal(3,0) | ceil(x, 1): decimal(4,1) | floor(x, -2): decimal(3,0)
--| -0.250 | 0 | -0.3 | -0.2 | 0 | 0 | -0.250 | 0 | -1 | -0.2 | -100 |
--| 0.000 | 0 | 0.0 | 0.0 | 0 | 0 | 0.000 | 0 | 0 | 0.0 | 0 |
--| 12.345 | 12 | 12.3 | 12.3 | 10 | 0 | 12.345 | 13 | 12 | 12.4 | 0 |
--| 99.950 | 100 | 100.0 | 100.0 | 100 | 0 | 99.950 | 100 | 99 | 100.0 | 0 |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT round(125Y, -1) = 0;
--! ARITHMETIC_OVERFLOW
SELECT round(115Y, -1), bround(25L, -1), ceil(5Y, -1), ceil(5L, -20), ceil(1.5D, 1), ceil('1.5'), round('1.5'), round(1.5, NULL), round(NULL);
--= round(115, -1): tinyint | bround(25, -1): bigint | ceil(5, -1): decimal(4,0) | ceil(5, -20): decimal(21,0) | ceil(1.5, 1): decimal(17,1) | CEIL(1.5): bigint | round(1.5, 0): double | round(1.5, NULL): decimal(2,0) | round(NULL, 0): double
--| 120 | 20 | 10 | 100000000000000000000 | 1.5 | 2 | 2.0 | NULL | NULL |
SELECT round(99999999999999999999999999999999999999BD, -1);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT round(1.5, int(id)) FROM range(1);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT
SELECT ceil(1.5, NULL);
--! NON_FOLDABLE_ARGUMENT
SELECT bin(-1), hex(17), hex('é'), hex(-1Y), unhex('F0F'), unhex('zz'), factorial(20), factorial(21);
--= bin(-1): string | hex(17): string | hex(é): string | hex(-1): string | unhex(F0F): binary | unhex(zz): binary | factorial(20): bigint | factorial(21): bigint
--| 1111111111111111111111111111111111111111111111111111111111111111 | 11 | C3A9 | FFFFFFFFFFFFFFFF | [0F 0F] | NULL | 2432902008176640000 | NULL |
SELECT conv('100', 2, 10), conv(-10, 16, -10), conv('zz', 10, 2), conv('', 10, 2), conv(' 12x3 ', 10, 16), conv('-1', 10, 16), conv('1', 1, 2), conv('ffffffffffffffff', 16, -10);
--= conv(100, 2, 10): string | conv(-10, 16, -10): string | conv(zz, 10, 2): string | conv(, 10, 2): string | conv( 12x3 , 10, 16): string | conv(-1, 10, 16): string | conv(1, 1, 2): string | conv(ffffffffffffffff, 16, -10): string
--| 4 | -16 | 0 | NULL | C | FFFFFFFFFFFFFFFF | NULL | -1 |
SELECT conv('fffffffffffffffff', 16, 10);
--! ARITHMETIC_OVERFLOW
SELECT width_bucket(x, 0, 10, 5), width_bucket(x, 10, 0, 5), width_bucket(x, 1, 1, 5), width_bucket(make_dt_interval(x), INTERVAL 0 DAY, INTERVAL 10 DAYS, 5) AS days FROM VALUES (-1), (0), (3), (10), (NULL) t(x);
--= width_bucket(x, 0, 10, 5): bigint | width_bucket(x, 10, 0, 5): bigint | width_bucket(x, 1, 1, 5): bigint | days: bigint
--| 0 | 6 | NULL | 0 |
--| 1 | 6 | NULL | 1 |
--| 2 | 4 | NULL | 2 |
--| 6 | 1 | NULL | 6 |
--| NULL | NULL | NULL | NULL |
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SELECT round(125Y, -1), conv('fffffffffffffffff', 16, 10), sqrt('x');
--= round(125, -1): tinyint | conv(fffffffffffffffff, 16, 10): string | SQRT(x): double
--| -126 | 18446744073709551615 | NULL |
