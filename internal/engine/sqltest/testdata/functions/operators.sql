CREATE TEMP VIEW ints AS SELECT * FROM VALUES (7, 2), (-7, 2), (7, -2), (1, 0), (2147483647, 1), (-2147483648, -1), (NULL, 0) t(a, b);
CREATE TEMP VIEW decimals AS SELECT CAST(a AS DECIMAL(10,2)) AS a, CAST(b AS DECIMAL(38,18)) AS b FROM VALUES ('19.99', '3'), ('-0.01', '0.000000000000000007'), ('99999999.99', '-99999999999999999999.999999999999999999'), ('1', NULL) t(a, b);
SELECT try_add(a, b), try_subtract(a, b), try_multiply(a, b), try_divide(a, b), try_mod(a, b), a & b, a | b, a ^ b, ~a, shiftleft(a, b), a >> b, a >>> b, bit_count(a) FROM ints;
--= try_add(a, b): int | try_subtract(a, b): int | try_multiply(a, b): int | try_divide(a, b): double | try_mod(a, b): int | (a & b): int | (a | b): int | (a ^ b): int | ~a: int | shiftleft(a, b): int | (a >> b): int | (a >>> b): int | bit_count(a): int
--| -5 | -9 | -14 | -3.5 | -1 | 0 | -5 | -5 | 6 | -28 | -2 | 1073741822 | 62 |
--| 1 | 1 | 0 | NULL | NULL | 0 | 1 | 1 | -2 | 1 | 1 | 1 | 1 |
--| 5 | 9 | -14 | -3.5 | 1 | 6 | -1 | -7 | -8 | -1073741824 | 0 | 0 | 3 |
--| 9 | 5 | 14 | 3.5 | 1 | 2 | 7 | 5 | -8 | 28 | 1 | 1 | 3 |
--| NULL | -2147483647 | NULL | 2.147483648E9 | 0 | -2147483648 | -1 | 2147483647 | 2147483647 | 0 | -1 | 1 | 33 |
--| NULL | 2147483646 | 2147483647 | 2.147483647E9 | 0 | 1 | 2147483647 | 2147483646 | -2147483648 | -2 | 1073741823 | 1073741823 | 31 |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT a + b FROM ints;
--! ARITHMETIC_OVERFLOW
SELECT a / b FROM ints;
--! DIVIDE_BY_ZERO
SELECT a % b FROM ints;
--! REMAINDER_BY_ZERO
SELECT abs(a) FROM ints;
--! ARITHMETIC_OVERFLOW
SELECT CASE WHEN b != 0 THEN a div b END AS guarded, b = 0 OR a % b = 1 AS lazy FROM ints;
--= guarded: bigint | lazy: boolean
--| -3 | false |
--| -3 | true |
--| 2147483647 | false |
--| 2147483648 | false |
--| 3 | true |
--| NULL | true |
--| NULL | true |
SELECT a + b, a - b, a * a, a * b, a / b, b / a, a % b, pmod(a, b), a + 1, a * 2L, a + 1D, a / 3, a > b FROM decimals;
--= (a + b): decimal(38,17) | (a - b): decimal(38,17) | (a * a): decimal(21,4) | (a * b): decimal(38,9) | (a / b): decimal(38,12) | (b / a): decimal(38,16) | (a % b): decimal(26,18) | pmod(a, b): decimal(26,18) | (a + 1): decimal(11,2) | (a * 2): decimal(12,2) | (a + 1.0): double | (a / 3): decimal(14,6) | (a > b): boolean
--| -0.00999999999999999 | -0.01000000000000001 | 0.0001 | 0.000000000 | -1428571428571428.571428571429 | -0.0000000000000007 | -0.000000000000000004 | 0.000000000000000003 | 0.99 | -0.02 | 0.99 | -0.003333 | false |
--| -99999999999900000000.01000000000000000 | 100000000000099999999.99000000000000000 | 9999999998000000.0001 | -9999999999000000000000000000.000000000 | -0.000000000001 | -1000000000100.0000000100000000 | 99999999.990000000000000000 | 99999999.990000000000000000 | 100000000.99 | 199999999.98 | 1.0000000099E8 | 33333333.330000 | true |
--| 22.99000000000000000 | 16.99000000000000000 | 399.6001 | 59.970000000 | 6.663333333333 | 0.1500750375187594 | 1.990000000000000000 | 1.990000000000000000 | 20.99 | 39.98 | 20.99 | 6.663333 | true |
--| NULL | NULL | 1.0000 | NULL | NULL | NULL | NULL | NULL | 2.00 | 2.00 | 2.0 | 0.333333 | NULL |
SELECT b * b FROM decimals;
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT x, y, x = y, x < y, x <=> y, x IN (y, 1), greatest(x, y), least(x, y), nanvl(x, y), nullif(x, y) FROM VALUES (0D, -0.0D), (double('nan'), double('nan')), (double('inf'), double('nan')), (1D, NULL), (NULL, NULL) t(x, y);
--= x: double | y: double | (x = y): boolean | (x < y): boolean | (x <=> y): boolean | (x IN (y, 1)): boolean | greatest(x, y): double | least(x, y): double | nanvl(x, y): double | nullif(x, y): double
--| 0.0 | -0.0 | true | false | true | true | 0.0 | 0.0 | 0.0 | NULL |
--| 1.0 | NULL | NULL | NULL | false | true | 1.0 | 1.0 | 1.0 | 1.0 |
--| Infinity | NaN | false | true | false | false | NaN | Infinity | Infinity | Infinity |
--| NULL | NULL | NULL | NULL | true | NULL | NULL | NULL | NULL | NULL |
--| NaN | NaN | true | false | true | true | NaN | NaN | NaN | NULL |
SELECT p, q, p AND q, p OR q, NOT p FROM VALUES (true), (false), (NULL) t(p), VALUES (true), (false), (NULL) u(q);
--= p: boolean | q: boolean | (p AND q): boolean | (p OR q): boolean | (NOT p): boolean
--| NULL | NULL | NULL | NULL | NULL |
--| NULL | false | false | NULL | NULL |
--| NULL | true | NULL | true | NULL |
--| false | NULL | false | NULL | true |
--| false | false | false | false | true |
--| false | true | false | true | true |
--| true | NULL | NULL | true | false |
--| true | false | false | true | false |
--| true | true | true | true | false |
SELECT '1' + 1, '1.5' * 2D, 1 = '1', DATE'2020-01-01' < '2020-1-2', array(1, 2) < array(1, NULL), struct(1, 'a') = struct(1L, 'a');
--= (1 + 1): bigint | (1.5 * 2.0): double | (1 = 1): boolean | (DATE '2020-01-01' < 2020-1-2): boolean | (array(1, 2) < array(1, NULL)): boolean | (struct(1, a) = struct(1, a)): boolean
--| 2 | 3.0 | true | true | false | true |
SELECT true + 1;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SELECT a + b, a - b, a * b, a / b, a % b, a div b, pmod(a, b), -a, abs(a) FROM ints;
--= (a + b): int | (a - b): int | (a * b): int | (a / b): double | (a % b): int | (a div b): bigint | pmod(a, b): int | (- a): int | abs(a): int
--| -2147483648 | 2147483646 | 2147483647 | 2.147483647E9 | 0 | 2147483647 | 0 | -2147483647 | 2147483647 |
--| -5 | -9 | -14 | -3.5 | -1 | -3 | 1 | 7 | 7 |
--| 1 | 1 | 0 | NULL | NULL | NULL | NULL | -1 | 1 |
--| 2147483647 | -2147483647 | -2147483648 | 2.147483648E9 | 0 | 2147483648 | 0 | -2147483648 | -2147483648 |
--| 5 | 9 | -14 | -3.5 | 1 | -3 | 1 | -7 | 7 |
--| 9 | 5 | 14 | 3.5 | 1 | 3 | 1 | -7 | 7 |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT b * b, b + b FROM decimals;
--= (b * b): decimal(38,6) | (b + b): decimal(38,17)
--| 0.000000 | 0.00000000000000001 |
--| 9.000000 | 6.00000000000000000 |
--| NULL | -200000000000000000000.00000000000000000 |
--| NULL | NULL |
SELECT '1.5' + 1, 1 = '1.5', true = 1 AS truth, coalesce(1, 'a');
--= (1.5 + 1): double | (1 = 1.5): boolean | truth: boolean | coalesce(1, a): string
--| 2.5 | true | true | 1 |
