-- What the differential tester found.
SET TIME ZONE 'America/New_York';
--= key: string | value: string
--| spark.sql.session.timeZone | America/New_York |
SET spark.sql.leafNodeDefaultParallelism = 1;
--= key: string | value: string
--| spark.sql.leafNodeDefaultParallelism | 1 |
SET spark.sql.ansi.enabled = true;
--= key: string | value: string
--| spark.sql.ansi.enabled | true |
SELECT histogram_numeric((float('NaN')), 2) AS e0 FROM VALUES (0), (0), (0) t(c);
--= e0: array<struct<x:float,y:double>>
--| [{NaN, 2.0}, {NaN, 1.0}] |
SELECT histogram_numeric((-50000000000000000000000000000000000000BD), 2) AS e0 FROM VALUES (0), (0), (0) t(c);
--= e0: array<struct<x:decimal(38,0),y:double>>
--| [{-50000000000000000000000000000000000000, 3.0}] |
SELECT covar_samp(c32, c33) AS e0 FROM VALUES (0F, 1.4E-45F), (1.5F, 3.4E38F), (float('-Infinity'), -0.0F) t(c32, c33);
--= e0: double
--| NaN |
SELECT sum(c51) AS e0 FROM VALUES (TIMESTAMP'2020-03-08 03:00:00'), (TIMESTAMP'1800-06-15 12:00:00'), (TIMESTAMP'1969-12-31 23:59:59.999999Z') t(c51);
--= e0: double
--| -3.766694638000001E9 |
SELECT histogram_numeric((-9223372036854775808L), 2) AS e0 FROM VALUES (0), (0), (0) t(c);
--= e0: array<struct<x:bigint,y:double>>
--| [{-9223372036854775808, 3.0}] |
SELECT covar_samp(c224, (length(c225))) AS e0 FROM VALUES (1E-4D, NULL), (1.7E308D, ' pad '), (1.005D, 'a,b,,c') t(c224, c225);
--= e0: double
--| NaN |
SELECT percentile_approx(c239, 0) AS e0 FROM VALUES (0F), (-0.0F), (NULL) t(c239);
--= e0: float
--| -0.0 |
SELECT collect_set(c307) AS e0 FROM VALUES (X'00'), (X'616263'), (X'C3A9') t(c307);
--= e0: array<binary>
--| [[C3 A9], [00], [61 62 63]] |
SELECT var_pop(c321) AS e0 FROM VALUES (-2.5F), (0F), (1.4E-45F) t(c321);
--= e0: double
--| 1.3888888888888886 |
WITH t(id, k, n, m, s) AS (VALUES (0, array(2.5D, NULL), 0, -125.45, 'abc'), (1, NULL, 0, NULL, ' pad '), (2, array(2.5D, NULL), 1, -0.50, NULL), (3, array(2.5D, NULL), NULL, 0.00, 'abc'), (4, NULL, NULL, -0.50, ' '), (5, array(0D, -0.0D), 5, 2.50, ' pad ')), u(id, k, n, m, s) AS (VALUES (0, array(double('NaN'), 1D, double('NaN')), 0, 0.00, 'ÀéÎß'), (1, NULL, 5, -125.45, ''), (2, array(double('NaN'), 1D, double('NaN')), -2, 0.00, 'ÀéÎß'), (3, array(2.5D, NULL), -2, 0.01, '50%_'), (4, array(double('NaN'), 1D, double('NaN')), 5, 0.01, ' pad '), (5, array(0D, -0.0D), -2, 19.99, NULL)) SELECT k FROM u INTERSECT SELECT k FROM u;
--= k: array<double>
--| NULL |
--| [0.0, 0.0] |
--| [2.5, NULL] |
--| [NaN, 1.0, NaN] |
SELECT div((c52 + c53), c54) AS e0 FROM VALUES (-7BD, -1L, 16777217F), (-7BD, -9223372036854775808L, 1.4E-45F), (99999999999999999999999999999999999999BD, 1L, float('NaN')) t(c52, c53, c54);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT map_from_arrays(c73, (array(2, NULL, 2))) AS e0 FROM VALUES (array('b', 'a', 'b')), (array()), (array()) t(c73);
--! DUPLICATED_MAP_KEY
SELECT acosh(c140) AS e0 FROM VALUES (1D), (2147483648D), (1.7E308D) t(c140);
--= e0: double
--| 0.0 |
--| 22.18070977791825 |
--| 710.4199840737881 |
SELECT - c315 AS e0 FROM VALUES (-0.99999999999999999999999999999999999999), (0.50000000000000000000000000000000000000), (-0.99999999999999999999999999999999999999) t(c315);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT abs(c697) AS e0 FROM VALUES (0.00000000000000000000000000000000000001), (-0.99999999999999999999999999999999999999), (0.50000000000000000000000000000000000000) t(c697);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT timestampdiff(HOUR, (TIMESTAMP_NTZ'1970-01-01 00:00:00'), (TIMESTAMP_NTZ'2020-03-08 02:30:00')) AS e0 FROM VALUES (0), (0), (0) t(c);
--= e0: bigint
--| 439899 |
--| 439899 |
--| 439899 |
SELECT map_from_arrays(c1100, c1101) AS e0 FROM VALUES (array('1', NULL, 'é'), array(3, 1, 2)), (array(), array(3, 1, 2)), (array(''), array(-1, 0, 300, 1)) t(c1100, c1101);
--! NULL_MAP_KEY
SELECT factorial((- c1145)) AS e0 FROM VALUES (9223372036854775807L), (1L), (-9223372036854775808L) t(c1145);
--! CAST_OVERFLOW
SELECT array_prepend(c1281, (-0.0F)) AS e0 FROM VALUES (array()), (array()), (array(-1, 0, 300, 1)) t(c1281);
--= e0: array<float>
--| [-0.0, -1.0, 0.0, 300.0, 1.0] |
--| [-0.0] |
--| [-0.0] |
SELECT ~ ((c1406 & c1407) - (c1408 * c1409)) AS e0 FROM VALUES (9223372036854775807L, 0L, 9223372036854775807L, -1), (1L, NULL, 9007199254740993L, 1250), (4294967296L, -9223372036854775808L, 0L, 7) t(c1406, c1407, c1408, c1409);
--= e0: bigint
--| -1 |
--| -9223372036854775808 |
--| NULL |
SELECT c2190 > c2191 AS e0 FROM VALUES (NULL, '20200101'), (TIMESTAMP_NTZ'1970-01-01 00:00:00', '2020-01-01 12:00:00+05:30'), (TIMESTAMP_NTZ'2024-12-31 23:59:59.999999', NULL) t(c2190, c2191);
--= e0: boolean
--| NULL |
--| NULL |
--| false |
SELECT CAST(c2265 AS STRUCT<x: DECIMAL(38,38), y: TIMESTAMP >) AS e0 FROM VALUES (named_struct('a', int(NULL), 'b', '')), (named_struct('a', 1, 'b', 'x')), (named_struct('a', 1, 'b', 'x')) t(c2265);
--! CAST_INVALID_INPUT
SELECT elt((-2), (- c2294), c2295) AS e0 FROM VALUES (-3S, ' pad '), (2S, 'a'), (-32768S, 'abc') t(c2294, c2295);
--! INVALID_ARRAY_INDEX
SELECT try_divide(c2434, ((- c2435) | c2436)) AS e0 FROM VALUES ('0', 10L, NULL), ('1', -9223372036854775808L, 0S), (NULL, 1L, -3S) t(c2434, c2435, c2436);
--= e0: double
--| NULL |
--| NULL |
--| NULL |
SELECT csc((round(((0.50000000000000000000000000000000000000) + c115), 8))) AS e0 FROM VALUES (2), (1250), (1) t(c115);
--= e0: double
--| 1.0025113042467249 |
--| 1.67092154555868 |
--| 6.867923591052833 |
SELECT CASE c514 WHEN c515 THEN 1 ELSE 0 END AS e0 FROM VALUES (1Y, ' 7 '), (NULL, '-.5'), (0Y, NULL) t(c514, c515);
--= e0: int
--| 0 |
--| 0 |
--| 0 |
SELECT c1064 + c1065 AS e0 FROM VALUES (TIMESTAMP'9999-12-31 00:00:00', 'N'), (TIMESTAMP'1969-12-31 23:59:59.999999Z', '.'), (TIMESTAMP'1969-12-31 23:59:59.999999Z', 'true') t(c1064, c1065);
--! DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE
SELECT TRY_CAST(c1120 AS SMALLINT) AS e0 FROM VALUES (0.50000000000000000000000000000000000000), (NULL), (-0.99999999999999999999999999999999999999) t(c1120);
--= e0: smallint
--| -1 |
--| 0 |
--| NULL |
SELECT timestampadd(QUARTER, c1284, c1285) AS e0 FROM VALUES (NULL, '2021-02-29'), (5, '2020-1-5'), (5, '2020') t(c1284, c1285);
--= e0: timestamp
--| 2021-04-01 00:00:00 |
--| 2021-04-05 00:00:00 |
--| NULL |
SELECT map_from_arrays(c1603, c1604) AS e0 FROM VALUES (array('1', NULL, 'é'), array(3, 1, 2)), (array('1', NULL, 'é'), array(-1, 0, 300, 1)), (array('1', NULL, 'é'), array()) t(c1603, c1604);
--! NULL_MAP_KEY
SELECT div(c1614, c1615) AS e0 FROM VALUES (1.500000000, float('-Infinity')), (0.000000001, NULL), (-3.141592654, 3.4E38F) t(c1614, c1615);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT timestampdiff(QUARTER, c1827, c1828) AS e0 FROM VALUES ('2020-01-01 00:00:00Z', '2020-11-01 01:30:00.123456789'), ('2020-01-01 00:00:00Z', ' 2020-03-08 02:30:00 '), (NULL, '10:20:30x') t(c1827, c1828);
--= e0: bigint
--| 0 |
--| 3 |
--| NULL |
SELECT trunc(c2075, 'HOUR') AS e0 FROM VALUES ('2020-02-29'), ('2020-1-5'), ('10:20:30x') t(c2075);
--= e0: date
--| NULL |
--| NULL |
--| NULL |
SELECT try_multiply(c126, (c127 / c128)) AS e0 FROM VALUES (-0.75D, 0.01, 32767S), (NULL, 1.00, 0S), (9.3E18D, 0.00, -3S) t(c126, c127, c128);
--= e0: double
--| -2.325E-7 |
--| 0.0 |
--| NULL |
SELECT div((c257 - c258), c259) AS e0 FROM VALUES (-0.99999999999999999999999999999999999999, 9223372036854775807L, 1.5F), (0.00000000000000000000000000000000000001, -25L, -2.5F), (0.50000000000000000000000000000000000000, 4294967296L, 0F) t(c257, c258, c259);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT soundex(c425) AS e0 FROM VALUES (INTERVAL '178956970-7' YEAR TO MONTH), (INTERVAL '178956970-7' YEAR TO MONTH), (INTERVAL '0-0' YEAR TO MONTH) t(c425);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT - c575 AS e0 FROM VALUES (NULL), (-0.99999999999999999999999999999999999999), (-0.99999999999999999999999999999999999999) t(c575);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT - c620 AS e0 FROM VALUES (0.50000000000000000000000000000000000000), (0.00000000000000000000000000000000000001), (-0.99999999999999999999999999999999999999) t(c620);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT div((c814 - c815), c816) AS e0 FROM VALUES (12345678901.500000000000000000, -128Y, float('-Infinity')), (-2.718281828459045235, 0Y, 0F), (1.000000000000000000, 55Y, float('NaN')) t(c814, c815, c816);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT try_multiply(c825, (- c826)) AS e0 FROM VALUES (INTERVAL '178956970-7' YEAR TO MONTH, 0L), (NULL, -9223372036854775808L), (INTERVAL '1-1' YEAR TO MONTH, 9007199254740993L) t(c825, c826);
--= e0: interval year to month
--| INTERVAL '0-0' YEAR TO MONTH |
--| NULL |
--| NULL |
SELECT csc((2.5D)) AS e0 FROM VALUES (0), (0), (0) t(c);
--= e0: double
--| 1.67092154555868 |
--| 1.67092154555868 |
--| 1.67092154555868 |
SELECT bit_get((c1102 * c1103), c1104) AS e0 FROM VALUES (-15, 0, -2), (-2147483648, -1, 0), (NULL, 1250, NULL) t(c1102, c1103, c1104);
--! INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE
SELECT timestampdiff(YEAR, c2499, c2500) AS e0 FROM VALUES ('2020-11-01 01:30:00.123456789', NULL), ('2020-1-5', '2020-01-01 12:00:00+05:30'), (NULL, '10:20:30x') t(c2499, c2500);
--= e0: bigint
--| 0 |
--| NULL |
--| NULL |
SELECT trunc(c2574, 'DAY') AS e0 FROM VALUES (NULL), ('2020-1-5'), ('20200101') t(c2574);
--= e0: date
--| NULL |
--| NULL |
--| NULL |
SELECT (upper(c185)) / c186 AS e0 FROM VALUES (NULL, NULL), ('aaa', TIMESTAMP'2020-11-01 06:30:00.5Z'), (' pad ', TIMESTAMP'1970-01-01 00:00:00Z') t(c185, c186);
--! DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE
SELECT - c329 AS e0 FROM VALUES (3BD), (-7BD), (99999999999999999999999999999999999999BD) t(c329);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT c619 <= c620 AS e0 FROM VALUES (DATE'2000-02-29', '2020-11-01 01:30:00.123456789'), (NULL, '10:20:30x'), (DATE'2020-03-08', '2020-01-01 12:00:00+05:30') t(c619, c620);
--= e0: boolean
--| NULL |
--| false |
--| true |
SELECT - (c719 * c720) AS e0 FROM VALUES (NULL, -1L), (1.500000000, 4294967296L), (-999999999.999999999, -9223372036854775808L) t(c719, c720);
--= e0: decimal(38,8)
--| -6442450944.00000000 |
--| -9223372036854775798776627963.14522400 |
--| NULL |
SELECT div((0.000000001), c737) AS e0 FROM VALUES (1.4E-45F), (-2.5F), (float('-Infinity')) t(c737);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT map_from_arrays((array('b', 'a', 'b')), c786) AS e0 FROM VALUES (array(2, NULL, 2)), (array(1)), (array(2, NULL, 2)) t(c786);
--! DUPLICATED_MAP_KEY
SELECT - c859 AS e0 FROM VALUES (12345678901.500000000000000000), (99999999999999999999.999999999999999999), (0.000000000000000001) t(c859);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT c1060 != c1061 AS e0 FROM VALUES (TIMESTAMP'9999-12-31 00:00:00', '2020-1-5'), (NULL, '10:20:30x'), (TIMESTAMP'1969-12-31 23:59:59.999999Z', NULL) t(c1060, c1061);
--= e0: boolean
--| NULL |
--| NULL |
--| true |
SELECT to_variant_object(array((array()))) AS e0 FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION
SELECT map_from_arrays((array('b', 'a', 'b')), c1212) AS e0 FROM VALUES (array(2, NULL, 2)), (array(-1, 0, 300, 1)), (array(2, NULL, 2)) t(c1212);
--! DUPLICATED_MAP_KEY
SELECT map_from_arrays(c2124, c2125) AS e0 FROM VALUES (array(''), NULL), (array('1', NULL, 'é'), array(3, 1, 2)), (array(''), array()) t(c2124, c2125);
--! NULL_MAP_KEY
SELECT div(c2298, c2299) AS e0 FROM VALUES (3BD, 16777217F), (-7BD, 16777217F), (-7BD, NULL) t(c2298, c2299);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT map_from_arrays(c2353, c2354) AS e0 FROM VALUES (array('1', NULL, 'é'), array(2, NULL, 2)), (array('b', 'a', 'b'), array()), (array(''), NULL) t(c2353, c2354);
--! NULL_MAP_KEY
SELECT NULL IN (c2433, c2434) AS e0 FROM VALUES (NULL, 10L), ('1e2', NULL), ('2147483648', -9223372036854775808L) t(c2433, c2434);
--= e0: boolean
--| NULL |
--| NULL |
--| NULL |
WITH t(id, k, n, m, s) AS (VALUES (0, array(0D, -0.0D), 1, 99999999.99, 'a😀b'), (1, array(double('NaN'), 1D, double('NaN')), 0, NULL, ' '), (2, array(2.5D, NULL), 5, 99999999.99, ''), (3, array(0D, -0.0D), 0, -0.50, ' '), (4, array(double('NaN'), 1D, double('NaN')), NULL, NULL, ''), (5, NULL, 5, 99999999.99, 'İi')), u(id, k, n, m, s) AS (VALUES (0, array(0D, -0.0D), 0, 0.01, 'a😀b'), (1, array(0D, -0.0D), 12, 0.01, ''), (2, NULL, NULL, 0.01, ''), (3, array(double('NaN'), 1D, double('NaN')), -2, -125.45, ''), (4, array(2.5D, NULL), 0, -125.45, NULL), (5, array(0D, -0.0D), -2, 99999999.99, 'a😀b')) SELECT * FROM (SELECT max(id) id, k, count(n) n, sum(m) m, min(s) s FROM (SELECT a.id, b.k, b.n, a.m, b.s FROM t a FULL JOIN u b ON a.n = b.n AND a.m > 0) GROUP BY k) a WHERE (NOT (n > 0 AND m < 2) OR EXISTS (SELECT 1 FROM (SELECT a.id, b.k, b.n, a.m, b.s FROM u a LEFT JOIN (SELECT max(id) id, k, count(n) n, sum(m) m, min(s) s FROM t GROUP BY k) b ON a.k <=> b.k) b WHERE a.k = b.k));
--= id: int | k: array<double> | n: bigint | m: decimal(20,2) | s: string
--| 5 | NULL | 0 | 299999999.47 |  |
--| NULL | [0.0, 0.0] | 3 | NULL |  |
--| NULL | [2.5, NULL] | 1 | NULL | NULL |
--| NULL | [NaN, 1.0, NaN] | 1 | NULL |  |
WITH t(id, k, n, m, s) AS (VALUES (0, array(2.5D, NULL), 12, 0.00, 'abc'), (1, NULL, -1, -125.45, 'a'), (2, array(double('NaN'), 1D, double('NaN')), NULL, -0.50, 'abc'), (3, array(0D, -0.0D), 3, 0.00, 'a'), (4, array(0D, -0.0D), 3, -0.50, NULL), (5, array(0D, -0.0D), -1, NULL, ' pad ')), u(id, k, n, m, s) AS (VALUES (0, array(2.5D, NULL), 12, 99999999.99, 'aaa'), (1, NULL, NULL, -0.50, NULL), (2, array(double('NaN'), 1D, double('NaN')), 2, NULL, 'ÀéÎß'), (3, array(double('NaN'), 1D, double('NaN')), 2, 2.50, 'ÀéÎß'), (4, array(double('NaN'), 1D, double('NaN')), 12, -0.50, NULL), (5, array(0D, -0.0D), 2, -0.50, NULL)) SELECT k FROM t UNION SELECT k FROM t;
--= k: array<double>
--| NULL |
--| [0.0, 0.0] |
--| [2.5, NULL] |
--| [NaN, 1.0, NaN] |
WITH t(id, k, n, m, s) AS (VALUES (0, array(0D, -0.0D), 12, 2.50, 'a,b,,c'), (1, array(double('NaN'), 1D, double('NaN')), -2, 2.50, 'a,b,,c'), (2, array(double('NaN'), 1D, double('NaN')), 12, 19.99, '日本語'), (3, NULL, NULL, 0.01, '日本語'), (4, array(0D, -0.0D), -1, 99999999.99, '日本語'), (5, NULL, 2, 2.50, 'a,b,,c')), u(id, k, n, m, s) AS (VALUES (0, array(double('NaN'), 1D, double('NaN')), 3, 0.00, '日本語'), (1, array(double('NaN'), 1D, double('NaN')), -1, 0.00, ' '), (2, NULL, -2, -0.50, NULL), (3, NULL, 3, -0.50, ''), (4, array(double('NaN'), 1D, double('NaN')), -2, NULL, NULL), (5, array(double('NaN'), 1D, double('NaN')), -1, 2.50, ' ')) SELECT k FROM (SELECT id, k, n + 1 n, coalesce(m, 1) m, upper(s) s FROM t) EXCEPT SELECT k FROM u;
--= k: array<double>
--| [0.0, 0.0] |
WITH t(id, k, n, m, s) AS (VALUES (0, array(2.5D, NULL), 0, 19.99, 'İi'), (1, array(double('NaN'), 1D, double('NaN')), -2, -0.50, '日本語'), (2, array(0D, -0.0D), NULL, NULL, NULL), (3, NULL, NULL, -0.50, 'a😀b'), (4, array(double('NaN'), 1D, double('NaN')), 3, -0.50, 'a😀b'), (5, array(0D, -0.0D), 3, 19.99, '50%_')), u(id, k, n, m, s) AS (VALUES (0, array(double('NaN'), 1D, double('NaN')), 12, 1.00, 'a,b,,c'), (1, array(0D, -0.0D), 3, 99999999.99, '50%_'), (2, NULL, NULL, 0.01, 'aaa'), (3, array(0D, -0.0D), NULL, 99999999.99, NULL), (4, NULL, -1, 99999999.99, NULL), (5, array(0D, -0.0D), -1, 1.00, 'a,b,,c')) SELECT * FROM (SELECT max(id) id, k, count(n) n, sum(m) m, min(s) s FROM t GROUP BY k) a WHERE (k IS NOT NULL OR EXISTS (SELECT 1 FROM t b WHERE a.k = b.k));
--= id: int | k: array<double> | n: bigint | m: decimal(14,2) | s: string
--| 0 | [2.5, NULL] | 1 | 19.99 | İi |
--| 4 | [NaN, 1.0, NaN] | 2 | -1.00 | a😀b |
--| 5 | [0.0, 0.0] | 1 | 19.99 | 50%_ |
WITH t(id, k, n, m, s) AS (VALUES (0, array(0D, -0.0D), 12, -0.50, ''), (1, NULL, -2, 1.00, 'ÀéÎß'), (2, NULL, -2, 1.00, 'ÀéÎß'), (3, NULL, 12, 0.00, ''), (4, array(0D, -0.0D), 5, -0.50, ' pad '), (5, array(0D, -0.0D), -2, 0.00, 'ÀéÎß')), u(id, k, n, m, s) AS (VALUES (0, array(2.5D, NULL), 1, 0.00, ''), (1, NULL, 3, 0.00, ' pad '), (2, array(0D, -0.0D), NULL, 99999999.99, 'a,b,,c'), (3, array(0D, -0.0D), 2, 0.00, 'a,b,,c'), (4, array(double('NaN'), 1D, double('NaN')), 3, 2.50, 'a,b,,c'), (5, array(0D, -0.0D), 2, NULL, 'aaa')) SELECT * FROM (SELECT k, n, m FROM (SELECT * FROM u ORDER BY k DESC NULLS FIRST, id, n, m, s LIMIT 4)) PIVOT (sum(m) v, count(m) w FOR n IN (0, 1, 2));
--= k: array<double> | 0_v: decimal(20,2) | 0_w: bigint | 1_v: decimal(20,2) | 1_w: bigint | 2_v: decimal(20,2) | 2_w: bigint
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| [0.0, 0.0] | NULL | NULL | NULL | NULL | NULL | NULL |
--| [2.5, NULL] | NULL | NULL | 0.00 | 1 | NULL | NULL |
--| [NaN, 1.0, NaN] | NULL | NULL | NULL | NULL | NULL | NULL |
WITH t(id, k, n, m, s) AS (VALUES (0, array(double('NaN'), 1D, double('NaN')), 5, 0.01, ''), (1, array(2.5D, NULL), -1, NULL, '日本語'), (2, array(2.5D, NULL), NULL, 19.99, 'İi'), (3, array(0D, -0.0D), NULL, 0.01, ''), (4, array(2.5D, NULL), -1, -125.45, 'İi'), (5, array(2.5D, NULL), -1, NULL, 'İi')), u(id, k, n, m, s) AS (VALUES (0, array(double('NaN'), 1D, double('NaN')), 12, 19.99, 'aaa'), (1, NULL, 1, 0.00, 'İi'), (2, NULL, 12, 99999999.99, 'İi'), (3, array(double('NaN'), 1D, double('NaN')), NULL, NULL, 'aaa'), (4, array(0D, -0.0D), 12, 1.00, NULL), (5, array(0D, -0.0D), NULL, 0.00, 'İi')) SELECT k, a.id, b.n FROM (SELECT * FROM u UNION SELECT * FROM t) a INNER JOIN (SELECT a.id, b.k, b.n, a.m, b.s FROM u a RIGHT JOIN u b ON (a.s = b.s OR a.n = b.n)) b USING (k);
--= k: array<double> | id: int | n: int
--| [0.0, 0.0] | 3 | 12 |
--| [0.0, 0.0] | 3 | 12 |
--| [0.0, 0.0] | 3 | 12 |
--| [0.0, 0.0] | 3 | NULL |
--| [0.0, 0.0] | 3 | NULL |
--| [0.0, 0.0] | 3 | NULL |
--| [0.0, 0.0] | 4 | 12 |
--| [0.0, 0.0] | 4 | 12 |
--| [0.0, 0.0] | 4 | 12 |
--| [0.0, 0.0] | 4 | NULL |
--| [0.0, 0.0] | 4 | NULL |
--| [0.0, 0.0] | 4 | NULL |
--| [0.0, 0.0] | 5 | 12 |
--| [0.0, 0.0] | 5 | 12 |
--| [0.0, 0.0] | 5 | 12 |
--| [0.0, 0.0] | 5 | NULL |
--| [0.0, 0.0] | 5 | NULL |
--| [0.0, 0.0] | 5 | NULL |
--| [NaN, 1.0, NaN] | 0 | 12 |
--| [NaN, 1.0, NaN] | 0 | 12 |
--| [NaN, 1.0, NaN] | 0 | 12 |
--| [NaN, 1.0, NaN] | 0 | 12 |
--| [NaN, 1.0, NaN] | 0 | 12 |
--| [NaN, 1.0, NaN] | 0 | 12 |
--| [NaN, 1.0, NaN] | 0 | 12 |
--| [NaN, 1.0, NaN] | 0 | 12 |
--| [NaN, 1.0, NaN] | 0 | NULL |
--| [NaN, 1.0, NaN] | 0 | NULL |
--| [NaN, 1.0, NaN] | 0 | NULL |
--| [NaN, 1.0, NaN] | 0 | NULL |
--| [NaN, 1.0, NaN] | 3 | 12 |
--| [NaN, 1.0, NaN] | 3 | 12 |
--| [NaN, 1.0, NaN] | 3 | 12 |
--| [NaN, 1.0, NaN] | 3 | 12 |
--| [NaN, 1.0, NaN] | 3 | NULL |
--| [NaN, 1.0, NaN] | 3 | NULL |
SELECT CAST(((999999999.999999999) - c411) AS INT) AS e0 FROM VALUES (2.50), (0.00), (NULL) t(c411);
--= e0: int
--| 1000000000 |
--| 999999997 |
--| NULL |
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SELECT collect_set((c660 / (-999999999.999999999))) AS e0 FROM VALUES (NULL), (12345678901.500000000000000000), (-2.718281828459045235) t(c660);
--= e0: array<decimal(38,18)>
--| [-12.345678901500000012, 0.000000002718281828] |
SELECT regr_r2(((999999999.999999999) + c689), c690) AS e0 FROM VALUES (0.000000001, 1.7E308D), (1.500000000, 0.5D), (1.500000000, 1.005D) t(c689, c690);
--= e0: double
--| NaN |
SELECT var_pop((upper(c811))) AS e0 FROM VALUES ('2.'), ('-12'), ('300') t(c811);
--= e0: double
--| 20704.888888888887 |
SELECT regr_slope((c822 + (0.000000001)), (c823 ^ c824)) AS e0 FROM VALUES (0.01, NULL, -3S), (0.00, -25L, 2S), (0.01, 4294967296L, 32767S) t(c822, c823, c824);
--= e0: double
--| 2.328288659011413E-12 |
SELECT var_pop(c825) AS e0 FROM VALUES (4294967296L), (9007199254740993L), (9223372036854775807L) t(c825);
--= e0: double
--| 1.8886132460107493E37 |
SELECT histogram_numeric((-0.50), 2) AS e0 FROM VALUES (0), (0), (0) t(c);
--= e0: array<struct<x:decimal(2,2),y:double>>
--| [{-0.50, 3.0}] |
SELECT histogram_numeric((0.5D), 2) AS e0 FROM VALUES (0), (0), (0) t(c);
--= e0: array<struct<x:double,y:double>>
--| [{0.5, 3.0}] |
SELECT regr_slope(c916, ((c917 | c918) - (- c919))) AS e0 FROM VALUES (4294967296L, -25L, 7Y, -32768S), (-1L, -1L, -1Y, 0S), (9007199254740993L, 0L, 1Y, 255S) t(c916, c917, c918, c919);
--= e0: double
--| -1.3644303027638399E11 |
WITH t(id, k, n, m, s) AS (VALUES (0, array(double('NaN'), 1D, double('NaN')), -2, 19.99, ' pad '), (1, array(0D, -0.0D), 3, NULL, 'abc'), (2, array(0D, -0.0D), -2, 1.00, 'a😀b'), (3, array(2.5D, NULL), -2, NULL, 'abc'), (4, array(double('NaN'), 1D, double('NaN')), 2, -0.50, 'a😀b'), (5, array(double('NaN'), 1D, double('NaN')), -2, NULL, NULL)), u(id, k, n, m, s) AS (VALUES (0, array(0D, -0.0D), 1, 2.50, 'abc'), (1, array(double('NaN'), 1D, double('NaN')), NULL, -0.50, 'abc'), (2, array(0D, -0.0D), 5, 99999999.99, 'abc'), (3, NULL, 5, -0.50, 'a😀b'), (4, array(2.5D, NULL), NULL, 2.50, 'abc'), (5, NULL, NULL, 2.50, NULL)) SELECT k, s, median(n) v, sum(m) FILTER (WHERE n != 1) w FROM (SELECT * FROM t a WHERE (n IN (1, 2, NULL) OR EXISTS (SELECT 1 FROM t b WHERE a.k = b.k))) GROUP BY CUBE(k, s);
--= k: array<double> | s: string | v: double | w: decimal(14,2)
--| NULL |  pad  | -2.0 | 19.99 |
--| NULL | NULL | -2.0 | 20.49 |
--| NULL | NULL | -2.0 | NULL |
--| NULL | abc | 0.5 | NULL |
--| NULL | a😀b | 0.0 | 0.50 |
--| [0.0, 0.0] | NULL | 0.5 | 1.00 |
--| [0.0, 0.0] | abc | 3.0 | NULL |
--| [0.0, 0.0] | a😀b | -2.0 | 1.00 |
--| [2.5, NULL] | NULL | -2.0 | NULL |
--| [2.5, NULL] | abc | -2.0 | NULL |
--| [NaN, 1.0, NaN] |  pad  | -2.0 | 19.99 |
--| [NaN, 1.0, NaN] | NULL | -2.0 | 19.49 |
--| [NaN, 1.0, NaN] | NULL | -2.0 | NULL |
--| [NaN, 1.0, NaN] | a😀b | 2.0 | -0.50 |
WITH t(id, k, n, m, s) AS (VALUES (0, array(2.5D, NULL), 1, 0.01, 'ÀéÎß'), (1, array(0D, -0.0D), 1, 0.01, 'a'), (2, array(2.5D, NULL), 1, -125.45, NULL), (3, NULL, 1, -0.50, 'ÀéÎß'), (4, array(2.5D, NULL), 1, 0.00, 'ÀéÎß'), (5, array(0D, -0.0D), 12, 0.00, '')), u(id, k, n, m, s) AS (VALUES (0, array(double('NaN'), 1D, double('NaN')), -1, 99999999.99, 'ÀéÎß'), (1, array(double('NaN'), 1D, double('NaN')), NULL, NULL, NULL), (2, array(double('NaN'), 1D, double('NaN')), 2, NULL, 'İi'), (3, array(0D, -0.0D), -1, 99999999.99, 'İi'), (4, array(0D, -0.0D), NULL, 19.99, 'a😀b'), (5, NULL, 3, 0.00, '日本語')) SELECT k, s, median(n) v, sum(DISTINCT n) w FROM u GROUP BY ROLLUP(k, s);
--= k: array<double> | s: string | v: double | w: bigint
--| NULL | NULL | 0.5 | 4 |
--| NULL | NULL | 3.0 | 3 |
--| NULL | 日本語 | 3.0 | 3 |
--| [0.0, 0.0] | NULL | -1.0 | -1 |
--| [0.0, 0.0] | a😀b | NULL | NULL |
--| [0.0, 0.0] | İi | -1.0 | -1 |
--| [NaN, 1.0, NaN] | NULL | 0.5 | 1 |
--| [NaN, 1.0, NaN] | NULL | NULL | NULL |
--| [NaN, 1.0, NaN] | ÀéÎß | -1.0 | -1 |
--| [NaN, 1.0, NaN] | İi | 2.0 | 2 |
WITH t(id, k, n, m, s) AS (VALUES (0, float('NaN'), -1, 0.01, '50%_'), (1, 16777217F, 1, NULL, '50%_'), (2, float('NaN'), 0, 0.00, '50%_'), (3, 3.4E38F, 0, 0.00, NULL), (4, 1.4E-45F, NULL, 0.01, 'abc'), (5, float('NaN'), 2, 2.50, NULL)), u(id, k, n, m, s) AS (VALUES (0, 3.4E38F, 1, 1.00, ''), (1, 3.4E38F, NULL, -0.50, ' pad '), (2, 3.4E38F, 1, 1.00, ' pad '), (3, 0F, NULL, NULL, 'a'), (4, NULL, NULL, 99999999.99, 'a'), (5, NULL, 1, 99999999.99, '50%_')) SELECT id, coalesce(sum(n), -1) OVER (PARTITION BY 1 ORDER BY m DESC, id ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) v FROM u WHERE k IS NOT NULL;
--! MISSING_GROUP_BY
SELECT div((-999999999.999999999), (1.4E-45F)) AS e0 FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT div((c1797 * (-2.718281828459045235)), (-0.0F)) AS e0 FROM VALUES (999999999.999999999), (-3.141592654), (999999999.999999999) t(c1797);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT acosh(c1937) AS e0 FROM VALUES (1.7E308D), (1E7D), (1E-4D) t(c1937);
--= e0: double
--| 16.811242831518264 |
--| 710.4199840737881 |
--| NaN |
SELECT map_from_arrays(c2535, c2536) AS e0 FROM VALUES (NULL, NULL), (array('1', NULL, 'é'), array(3, 1, 2)), (array('b', 'a', 'b'), array(1)) t(c2535, c2536);
--! NULL_MAP_KEY
SELECT xpath(c2758, '//text()') AS e0 FROM VALUES ('<a><!--n--><b><![CDATA[<]]>&amp;</b></a>'), ('<a><b x="1">2</b><b x="3">4.5</b><c>t<d/>u</c></a>'), ('<a/>') t(c2758);
--= e0: array<string>
--| [2, 4.5, t, u] |
--| [<] |
--| [] |
SELECT abs(c2914) AS e0 FROM VALUES (-0.99999999999999999999999999999999999999), (0.50000000000000000000000000000000000000), (0.50000000000000000000000000000000000000) t(c2914);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT timestampdiff(HOUR, c2954, c2955) AS e0 FROM VALUES (TIMESTAMP_NTZ'2020-03-08 02:30:00', TIMESTAMP_NTZ'2024-12-31 23:59:59.999999'), (NULL, TIMESTAMP_NTZ'1970-01-01 00:00:00'), (TIMESTAMP_NTZ'2020-03-08 02:30:00', TIMESTAMP_NTZ'2020-03-08 02:30:00') t(c2954, c2955);
--= e0: bigint
--| 0 |
--| 42236 |
--| NULL |
SELECT c3584 - c3585 AS e0 FROM VALUES ('0001-01-01', TIMESTAMP'2020-03-08 03:00:00'), ('2020-02-29', TIMESTAMP'1969-12-31 23:59:59.999999Z'), ('2020-1-5', TIMESTAMP'1969-12-31 23:59:59.999999Z') t(c3584, c3585);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT (3BD) != (string(c3603)) AS e0 FROM VALUES (7), (-1), (1250) t(c3603);
--= e0: boolean
--| NULL |
--| true |
--| true |
SELECT to_variant_object(array((array()))) AS e0 FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION
SELECT abs((-0.99999999999999999999999999999999999999)) AS e0 FROM VALUES (0), (0), (0) t(c);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT soundex(((1.4E-45F) != c3426)) AS e0 FROM VALUES (9223372036854775808BD), (-7BD), (NULL) t(c3426);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT to_csv(named_struct('v', c4312, 'w', (upper(c4313)))) AS e0 FROM VALUES (TIMESTAMP'9999-12-31 00:00:00', '2021-02-29'), (TIMESTAMP'1800-06-15 12:00:00', ' 2020-03-08 02:30:00 '), (TIMESTAMP'9999-12-31 00:00:00', '2020-11-01 01:30:00.123456789') t(c4312, c4313);
--= e0: string
--| 1800-06-15T12:00:00.000-04:56:02,2020-03-08 02:30:00 |
--| 9999-12-31T00:00:00.000-05:00,2020-11-01 01:30:00.123456789 |
--| 9999-12-31T00:00:00.000-05:00,2021-02-29 |
SELECT xpath(c4460, '//text()') AS e0 FROM VALUES (''), ('<a><!--n--><b><![CDATA[<]]>&amp;</b></a>'), (NULL) t(c4460);
--= e0: array<string>
--| NULL |
--| NULL |
--| [<] |
SELECT map_from_arrays(c3199, c3200) AS e0 FROM VALUES (array('b', 'a', 'b'), array(2, NULL, 2)), (array(''), array(2, NULL, 2)), (array('1', NULL, 'é'), array(3, 1, 2)) t(c3199, c3200);
--! DUPLICATED_MAP_KEY
SELECT soundex((c3582 & c3583)) AS e0 FROM VALUES (0, 1L), (-15, -25L), (7, 10L) t(c3582, c3583);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT abs(c3704) AS e0 FROM VALUES (-0.99999999999999999999999999999999999999), (0.50000000000000000000000000000000000000), (-0.99999999999999999999999999999999999999) t(c3704);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT (INTERVAL '0 0:0:0' DAY TO SECOND) - (INTERVAL '1-1' YEAR TO MONTH) AS e0 FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT to_variant_object(array((array()))) AS e0 FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION
SELECT div((round((1.500000000), 1)), c3466) AS e0 FROM VALUES (NULL), (16777217F), (16777217F) t(c3466);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT to_variant_object(array(c3636)) AS e0 FROM VALUES (TIMESTAMP'1969-12-31 23:59:59.999999Z'), (TIMESTAMP'1800-06-15 12:00:00'), (TIMESTAMP'1800-06-15 12:00:00') t(c3636);
--= e0: variant
--| ["1800-06-15 16:56:02+00:00"] |
--| ["1800-06-15 16:56:02+00:00"] |
--| ["1969-12-31 23:59:59.999999+00:00"] |
SELECT abs(c4420) AS e0 FROM VALUES (-0.99999999999999999999999999999999999999), (-0.99999999999999999999999999999999999999), (0.50000000000000000000000000000000000000) t(c4420);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT to_csv(named_struct('v', c4571, 'w', (upper(c4572)))) AS e0 FROM VALUES (false, '\t5\n'), (true, '-'), (false, 'yes') t(c4571, c4572);
--= e0: string
--| false,"5" |
--| false,YES |
--| true,- |
WITH t(id, k, n, m, s) AS (VALUES (0, array(0D, -0.0D), 12, 2.50, 'İi'), (1, array(0D, -0.0D), 12, -125.45, 'a,b,,c'), (2, array(2.5D, NULL), 12, 2.50, NULL), (3, array(double('NaN'), 1D, double('NaN')), NULL, -0.50, '日本語'), (4, NULL, 2, 0.00, 'a,b,,c'), (5, array(0D, -0.0D), 0, NULL, '日本語')), u(id, k, n, m, s) AS (VALUES (0, array(double('NaN'), 1D, double('NaN')), 12, 19.99, 'ÀéÎß'), (1, array(double('NaN'), 1D, double('NaN')), -2, 99999999.99, 'ÀéÎß'), (2, array(double('NaN'), 1D, double('NaN')), 12, 1.00, NULL), (3, array(0D, -0.0D), 2, 99999999.99, 'ÀéÎß'), (4, array(0D, -0.0D), -1, 99999999.99, NULL), (5, array(2.5D, NULL), -1, 99999999.99, 'ÀéÎß')) SELECT k FROM (SELECT id, k, n + 1 n, coalesce(m, 1) m, upper(s) s FROM u) UNION SELECT k FROM u;
--= k: array<double>
--| [0.0, 0.0] |
--| [2.5, NULL] |
--| [NaN, 1.0, NaN] |
WITH t(id, k, n, m, s) AS (VALUES (0, double('NaN'), 1, -0.50, 'a'), (1, double('NaN'), -1, NULL, 'a'), (2, 9.3E18D, 1, NULL, 'a'), (3, double('NaN'), 1, 0.00, '50%_'), (4, double('NaN'), 1, -0.50, NULL), (5, 9.3E18D, NULL, NULL, ' pad ')), u(id, k, n, m, s) AS (VALUES (0, double('Infinity'), -1, 99999999.99, '日本語'), (1, 1.7E308D, -1, -125.45, NULL), (2, 1.7E308D, -1, 99999999.99, ''), (3, NULL, -1, 0.01, '日本語'), (4, double('Infinity'), 5, 0.01, 'ÀéÎß'), (5, NULL, -1, NULL, 'ÀéÎß')) SELECT id, sum(n) OVER (ORDER BY m ASC RANGE BETWEEN 2 PRECEDING AND UNBOUNDED FOLLOWING) v, lag(n) IGNORE NULLS OVER (PARTITION BY m > n ORDER BY n ASC NULLS LAST, id) w FROM t;
--= id: int | v: bigint | w: int
--| 0 | 3 | NULL |
--| 1 | 3 | NULL |
--| 2 | 3 | -1 |
--| 3 | 3 | 1 |
--| 4 | 3 | 1 |
--| 5 | 3 | 1 |
WITH t(id, k, n, m, s) AS (VALUES (0, array(0D, -0.0D), 5, 99999999.99, ' pad '), (1, NULL, 12, 0.00, 'a😀b'), (2, array(0D, -0.0D), 12, 0.00, ' '), (3, NULL, -2, 1.00, 'ÀéÎß'), (4, array(double('NaN'), 1D, double('NaN')), 0, NULL, NULL), (5, array(0D, -0.0D), 0, 1.00, ' pad ')), u(id, k, n, m, s) AS (VALUES (0, array(2.5D, NULL), 12, 99999999.99, 'a😀b'), (1, array(0D, -0.0D), 2, 1.00, NULL), (2, array(0D, -0.0D), NULL, 1.00, NULL), (3, array(double('NaN'), 1D, double('NaN')), -2, NULL, NULL), (4, array(double('NaN'), 1D, double('NaN')), -1, 1.00, 'a😀b'), (5, array(2.5D, NULL), -1, 0.01, 'a,b,,c')) SELECT k FROM t EXCEPT ALL SELECT k FROM u;
--= k: array<double>
--| NULL |
--| NULL |
--| [0.0, 0.0] |
WITH t(id, k, n, m, s) AS (VALUES (0, 9007199254740993L, 2, 0.00, 'ÀéÎß'), (1, 9007199254740993L, 2, 0.00, 'a,b,,c'), (2, -9223372036854775808L, -1, NULL, 'a,b,,c'), (3, NULL, NULL, -0.50, NULL), (4, 0L, 2, -0.50, '日本語'), (5, -9223372036854775808L, -1, 0.00, NULL)), u(id, k, n, m, s) AS (VALUES (0, -1L, 3, -0.50, 'İi'), (1, 4294967296L, 3, NULL, ' pad '), (2, NULL, 2, -0.50, NULL), (3, 9007199254740993L, -2, -0.50, 'İi'), (4, -1L, -2, 2.50, 'İi'), (5, 4294967296L, -2, 19.99, ' pad ')) SELECT id, count(*) OVER (ORDER BY m DESC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND 1 FOLLOWING) v, last(s) OVER (PARTITION BY 1 ORDER BY m DESC NULLS FIRST, id) w FROM t;
--= id: int | v: bigint | w: string
--| 0 | 1 | ÀéÎß |
--| 1 | 1 | a,b,,c |
--| 2 | 1 | a,b,,c |
--| 3 | 1 | NULL |
--| 4 | 1 | 日本語 |
--| 5 | 1 | NULL |
SET spark.sql.ansi.enabled = true;
--= key: string | value: string
--| spark.sql.ansi.enabled | true |
-- A row reads only the arguments that it needs.
SELECT date_trunc('x', s), date_trunc(f, s), trunc(s, f) FROM VALUES ('bad', 'x'), ('2020-02-02', 'year') t(s, f);
--= date_trunc(x, s): timestamp | date_trunc(f, s): timestamp | trunc(s, f): date
--| NULL | 2020-01-01 00:00:00 | 2020-01-01 |
--| NULL | NULL | NULL |
SELECT elt(n, s, int(t)) FROM VALUES (1, '1', 'x'), (2, '1', '7'), (NULL, '1', 'x') t(n, s, t);
--= elt(n, s, t): string
--| 1 |
--| 7 |
--| NULL |
SELECT elt(5, s, int(t)) FROM VALUES ('1', 'x') t(s, t);
--! INVALID_ARRAY_INDEX
SELECT n IN (a, int(t)) FROM VALUES (1, 'x', NULL), (1, 'x', 1), (1, '2', 2), (1, '2', 3) t(a, t, n);
--= (n IN (a, t)): boolean
--| NULL |
--| false |
--| true |
--| true |
SELECT n IN (a, int(t)) FROM VALUES (1, 'x', 1), (1, 'x', 2) t(a, t, n);
--! CAST_INVALID_INPUT
-- Some try_ functions also forgive their arguments.
SELECT try_add(s, int(t)), try_multiply(d, int(t)), try_mod(s, int(t)) FROM VALUES ('1', 'x', INTERVAL 1 DAY), ('7', '2', INTERVAL 1 DAY) t(s, t, d);
--= try_add(s, t): bigint | try_multiply(d, t): interval day to second | try_mod(s, t): bigint
--| 9 | INTERVAL '2 00:00:00' DAY TO SECOND | 1 |
--| NULL | NULL | NULL |
SELECT try_to_binary(string(int(t)), 'utf-8'), try_aes_decrypt(binary(string(int(t))), '1234567890123456') FROM VALUES ('x'), ('1') t(t);
--= try_to_binary(t, utf-8): binary | try_aes_decrypt(t, 1234567890123456, GCM, DEFAULT, ): binary
--| NULL | NULL |
--| [31] | NULL |
SELECT try_add(1, int(t)) FROM VALUES ('x') t(t);
--! CAST_INVALID_INPUT
-- The first row at fault gives the error.
SELECT 1 DIV int(s) FROM VALUES ('1'), ('0'), ('x') t(s);
--! DIVIDE_BY_ZERO
SELECT * FROM VALUES ('1'), ('0'), ('x') t(s) WHERE 1 DIV int(s) > 0;
--! DIVIDE_BY_ZERO
SELECT -d, abs(d), abs(-d) FROM VALUES (12345678901234567890.123456789012345000), (-12345678901234567890.123456789012335000), (1.5) t(d);
--= (- d): decimal(38,18) | abs(d): decimal(38,18) | abs((- d)): decimal(38,18)
--| -1.500000000000000000 | 1.500000000000000000 | 1.500000000000000000 |
--| -12345678901234567890.123456789012340000 | 12345678901234567890.123456789012345000 | 12345678901234567890.123456789012340000 |
--| 12345678901234567890.123456789012340000 | 12345678901234567890.123456789012340000 | 12345678901234567890.123456789012340000 |
SELECT try_cast(d AS INT), bigint(d) FROM VALUES (2147483647.9999999999999999999), (-2147483648.9999999999999999999), (-2147483648.5), (0.9999999999999999999) t(d);
--= d: int | d: bigint
--| -2147483648 | -2147483648 |
--| 1 | 0 |
--| NULL | -2147483648 |
--| NULL | 2147483647 |
SELECT to_csv(struct('\t5\n', ' a ', '\n', ' a,', 'a\r', '\ra', 'a \n ')) a, to_csv(struct('a\t', '\ta', 'a '), map('sep', '\t')) b;
--= a: string | b: string
--| "5",a,"","a,","a",a,"a" | "a"\ta\ta |
SELECT k FROM VALUES (-0.0D) t(k) INTERSECT ALL SELECT 0D;
--= k: double
--| 0.0 |
SELECT histogram_numeric(x, 3), collect_set(x) FROM VALUES (double('nan')), (1D), (double('nan')), (2D), (0D), (-0.0D), (double('nan')) t(x);
--= histogram_numeric(x, 3): array<struct<x:double,y:double>> | collect_set(x): array<double>
--| [{NaN, 5.0}, {NaN, 1.0}, {NaN, 1.0}] | [0.0, 1.0, 2.0, NaN, NaN, NaN] |
SELECT collect_set(x) FROM VALUES (12345678901234567890.123456789), (2.00), (22345678901234567890.00), (0.01), (-99999999999999999999.00), (99999999999), (1.123456789012345678) t(x);
--= collect_set(x): array<decimal(38,18)>
--| [12345678901234567890.123456789000000000, 0.010000000000000000, -99999999999999999999.000000000000000000, 2.000000000000000000, 22345678901234567890.000000000000000000, 1.123456789012345678, 99999999999.000000000000000000] |
SELECT sin(x), cos(x) FROM VALUES (2.5D), (-0.75D), (90111D), (90113D), (1E22D), (-1.7E308D), (4.9E-324D) t(x);
--= SIN(x): double | COS(x): double
--| -0.4292620581357578 | 0.9031799850777548 |
--| -0.6426231888487488 | -0.7661823785195436 |
--| -0.6816387600233341 | 0.7316888688738209 |
--| -0.8522008497671888 | 0.523214785395139 |
--| 0.5952560848632077 | 0.803536056087918 |
--| 0.5984721441039564 | -0.8011436155469337 |
--| 4.9E-324 | 1.0 |
SELECT id + 1 id, -id id FROM range(2) ORDER BY id DESC;
--= id: bigint | id: bigint (ordered)
--| 2 | -1 |
--| 1 | 0 |
SELECT id + 1 id, -id id FROM range(2) GROUP BY id ORDER BY id DESC;
--= id: bigint | id: bigint (ordered)
--| 2 | -1 |
--| 1 | 0 |
SELECT a.id, b.id FROM range(2) a, range(2) b ORDER BY id;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT DISTINCT id + 1 id, -id id FROM range(2) ORDER BY id;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SET spark.sql.ansi.enabled = true;
--= key: string | value: string
--| spark.sql.ansi.enabled | true |
SELECT array_insert(NULL, c2552, ('0')) FROM VALUES (NULL), (1), (5) t(c2552);
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES
SELECT array_insert(c308, c309, c310) FROM VALUES (array(1), array(0D, -0.0D), '{"a":1,"b":"x"}'), (array(3, 1, 2), array(0D, -0.0D), '{"a":1,"b":"x"}'), (array(1), array(0D, -0.0D), NULL) t(c308, c309, c310);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT avg(((c168 / c169) / c170)) FROM VALUES (1.000000000000000000, 99999999.99, -0.50), (99999999999999999999.999999999999999999, 0.01, 2.50), (12345678901.500000000000000000, 99999999.99, 19.99) t(c168, c169, c170);
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT c17419 + c17420 FROM VALUES (TIMESTAMP'1800-06-15 12:00:00', TIMESTAMP_NTZ'2020-03-08 02:30:00'), (TIMESTAMP'2020-11-01 06:30:00.5Z', TIMESTAMP_NTZ'2020-03-08 02:30:00'), (TIMESTAMP'1970-01-01 00:00:00Z', TIMESTAMP_NTZ'1970-01-01 00:00:00') t(c17419, c17420);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT collect_set(c1439) FROM VALUES (1.4E-45F), (-0.0F), (float('NaN')) t(c1439);
--= collect_set(c1439): array<float>
--| [-0.0, NaN, 1.4E-45] |
SELECT corr(NULL, c1906) FROM VALUES ('2020-01-01 12:00:00+05:30'), (' 2020-03-08 02:30:00 '), ('20200101') t(c1906);
--= corr(NULL, c1906): double
--| NULL |
SELECT covar_samp(NULL, c717) FROM VALUES ('{"a":[{"b":1},{"b":[2,3]},{"c":"é\\n"}]}'), ('-1.50'), ('-1.50') t(c717);
--= covar_samp(NULL, c717): double
--| NULL |
SELECT every(((999999999.999999999) >= (127Y))) FROM VALUES (0), (0), (0) t(c);
--= every((999999999 >= 127)): boolean
--| true |
SELECT from_csv(c5146, ('Hello World')) FROM VALUES (' 7 '), (NULL), ('0') t(c5146);
--! PARSE_SYNTAX_ERROR
SELECT from_json(c785, ('日本語'), (2)) FROM VALUES (NULL), ('10:20:30x'), ('2020-1-5') t(c785);
--! INVALID_IDENTIFIER
SELECT from_json(c7970, ('Hello World')) FROM VALUES (NULL), (DATE'1970-01-01'), (DATE'1582-10-10') t(c7970);
--! PARSE_SYNTAX_ERROR
SELECT from_xml(('-12'), (' '), c2302) FROM VALUES ('-12'), ('1.5'), ('-12') t(c2302);
--! PARSE_EMPTY_STATEMENT
SELECT if((c2595 >= (0.000000000000000001)), c2596, (c2597 * c2598)) FROM VALUES (-1Y, 99999999999999999999.999999999999999999, 64, 255S), (NULL, 12345678901.500000000000000000, 2147483647, 0S), (7Y, 99999999999999999999.999999999999999999, -2147483648, -3S) t(c2595, c2596, c2597, c2598);
--= (IF((c2595 >= 1), c2596, (c2597 * c2598))): decimal(38,18)
--| 0.000000000000000000 |
--| 16320.000000000000000000 |
--| 99999999999999999999.999999999999999999 |
SELECT locate(('a😀b'), (string((- c6471))), c6472) FROM VALUES (NULL, 2), (-2147483648, NULL), (64, 2) t(c6471, c6472);
--= locate(a😀b, (- c6471), c6472): int
--| 0 |
--| 0 |
--| NULL |
SELECT make_timestamp(('-12'), NULL) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT make_timestamp(('a')) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT make_timestamp_ltz((''), c475, c476) FROM VALUES ('a', 12), ('', -2), (' ', 1) t(c475, c476);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT make_timestamp_ntz(('0'), c7911) FROM VALUES ('1e2'), (' 7 '), ('300') t(c7911);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT make_timestamp_ntz(('aaa'), NULL) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT mask(('Hello World'), c1082, (2)) FROM VALUES (''), ('İi'), ('50%_') t(c1082);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT mode(c69) FROM VALUES (map('', 0, '1', 300)), (map('', 0, '1', 300)), (map('b', 2, 'a', NULL)) t(c69);
--= mode(c69): map<string,int>
--| { -> 0, 1 -> 300} |
SELECT parse_url(('2020-01-05T10:20'), c2487) FROM VALUES (-1), (-2), (12) t(c2487);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT percentile_approx(('300'), c355, ('{"a":1,"b":"x"}')) FROM VALUES ('3000000000'), ('"12"'), ('[{"a":"x"}]') t(c355);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT percentile_approx(c491, NULL, c492) FROM VALUES (2, NULL), (5, 'abc'), (1, 'abc') t(c491, c492);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT reduce(c9517, (c9518 / c9519), (a, x) -> a, a -> a * 2) FROM VALUES (array(-1, 0, 300, 1), -2.718281828459045235, 1250), (NULL, -2.718281828459045235, 0), (array(1), 99999999999999999999.999999999999999999, NULL) t(c9517, c9518, c9519);
--= reduce(c9517, (c9518 / c9519), lambdafunction(namedlambdavariable(), namedlambdavariable(), namedlambdavariable()), lambdafunction((namedlambdavariable() * 2), namedlambdavariable())): decimal(38,16)
--| -0.0043492509255345 |
--| NULL |
--| NULL |
SELECT regexp_replace(NULL, c4999, c5000, (c5001 ^ (1250))) FROM VALUES (array(), ' pad ', 7Y), (array('1', NULL, 'é'), 'Hello World', 7Y), (array('1', NULL, 'é'), 'İi', 127Y) t(c4999, c5000, c5001);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT regr_avgx(c1233, NULL) FROM VALUES ('20200101'), ('2020-01-01 00:00:00Z'), ('2020-11-01 01:30:00.123456789') t(c1233);
--= regr_avgx(c1233, NULL): double
--| NULL |
SELECT regr_avgy(NULL, c945) FROM VALUES ('-1.50'), ('{"a":[{"b":1},{"b":[2,3]},{"c":"é\\n"}]}'), ('["a",true,1e3]') t(c945);
--= regr_avgy(NULL, c945): double
--| NULL |
SELECT regr_slope(c1024, NULL) FROM VALUES ('{"a":[{"b":1},{"b":[2,3]},{"c":"é\\n"}]}'), ('3000000000'), ('-1.50') t(c1024);
--= regr_slope(c1024, NULL): double
--| NULL |
SELECT regr_sxx(NULL, ('2020-01-01 00:00:00Z')) FROM VALUES (0), (0), (0) t(c);
--= regr_sxx(NULL, 2020-01-01 00:00:00Z): double
--| NULL |
SELECT schema_of_json(NULL, NULL) FROM VALUES (0), (0), (0) t(c);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT schema_of_json(c4443, NULL) FROM VALUES ('-12'), ('1e2'), ('2.') t(c4443);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT schema_of_xml((1), c6101) FROM VALUES ('0001-01-01'), ('2020-01-05T10:20'), ('2020') t(c6101);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT sum(c390) FROM VALUES (INTERVAL '178956970-7' YEAR TO MONTH), (INTERVAL '-0-7' YEAR TO MONTH), (INTERVAL '178956970-7' YEAR TO MONTH) t(c390);
--! INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION
SELECT to_binary(('["a",true,1e3]'), c3280) FROM VALUES (NULL), (array('')), (array()) t(c3280);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT
SELECT to_csv(NULL) FROM VALUES (0), (0), (0) t(c);
--= to_csv(NULL): string
--| NULL |
--| NULL |
--| NULL |
SELECT to_date(c5605, ('a,b,,c')) FROM VALUES ('İi'), ('a,b,,c'), ('aaa') t(c5605);
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN
SELECT to_date(c8276, c8277) FROM VALUES ('2020-01-01 00:00:00Z', NULL), ('2020-1-5', 'nul'), ('2020-02-29', "{'a':1}") t(c8276, c8277);
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN
SELECT to_json(NULL) FROM VALUES (0), (0), (0) t(c);
--= to_json(NULL): string
--| NULL |
--| NULL |
--| NULL |
SELECT to_timestamp(c1841, c1842) FROM VALUES ('007', 'nul'), ('-12', NULL), (' 7 ', '1x') t(c1841, c1842);
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN
SELECT to_timestamp_ltz(c1288, c1289) FROM VALUES ('0', 'a,b,,c'), ('1.5', NULL), ('300', '50%_') t(c1288, c1289);
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN
SELECT to_timestamp_ltz(c2292, c2293) FROM VALUES ('İi', '{"a":0.000,"b":1E-7}'), ('ÀéÎß', '{"a":1,"b":"x"}'), (NULL, '{"a":0.000,"b":1E-7}') t(c2292, c2293);
--! INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER
SELECT to_unix_timestamp(('-12'), c7515) FROM VALUES (1), (12), (-1) t(c7515);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT to_unix_timestamp(NULL, (5)) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT to_unix_timestamp(c208, (c209 IS NULL)) FROM VALUES ('2020-01-05T10:20', array()), (NULL, array('b', 'a', 'b')), ('2020', array('1', NULL, 'é')) t(c208, c209);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT to_xml((5), ('1')) FROM VALUES (0), (0), (0) t(c);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT to_xml(NULL) FROM VALUES (0), (0), (0) t(c);
--= to_xml(NULL): string
--| NULL |
--| NULL |
--| NULL |
SELECT try_make_timestamp(c8161) FROM VALUES ('1e2'), ('007'), (NULL) t(c8161);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT try_make_timestamp_ltz(NULL, ('{"a":1,}')) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT try_make_timestamp_ltz(c190, ('2020')) FROM VALUES ('İi'), ('abc'), (' ') t(c190);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT try_make_timestamp_ntz(('1x'), c6100) FROM VALUES ('1e2'), ('-12'), (NULL) t(c6100);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT try_make_timestamp_ntz(('300'), NULL) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT try_parse_url(c661, NULL) FROM VALUES (1), (1), (-1) t(c661);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT try_to_binary((map('a', 1)), (named_struct('a', 1, 'b', 'x'))) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.INVALID_ARG_VALUE
SELECT try_to_date(c7787, c7788) FROM VALUES ('', '{"a":0.000,"b":1E-7}'), (NULL, '-1.50'), ('a', '"12"') t(c7787, c7788);
--! INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER
SELECT try_to_number(c9019, 'MI999D99') AS e0 FROM VALUES ('-'), ('9223372036854775808'), ('١') t(c9019);
--= e0: decimal(5,2)
--| 1.00 |
--| NULL |
--| NULL |
SELECT try_to_timestamp(('Hello World'), c7659) FROM VALUES (false), (true), (false) t(c7659);
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN
SELECT try_variant_get(c3702, ('2020'), NULL) FROM VALUES ('a'), ('a😀b'), (' ') t(c3702);
--! INVALID_SCHEMA.NON_STRING_LITERAL
SELECT unix_timestamp(('Hello World'), c6186) FROM VALUES (NULL), (5), (0) t(c6186);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT unix_timestamp(NULL, (5)) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT variant_get((named_struct('a', 1, 'b', 'x')), NULL, ('0')) FROM VALUES (0), (0), (0) t(c);
--! PARSE_SYNTAX_ERROR
SELECT variant_get(NULL, c4215) FROM VALUES (0.50000000000000000000000000000000000000), (0.00000000000000000000000000000000000001), (0.00000000000000000000000000000000000001) t(c4215);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT variant_get(c3249, NULL, NULL) FROM VALUES (-2), (12), (12) t(c3249);
--! INVALID_SCHEMA.NON_STRING_LITERAL
SELECT xpath_double((5), ('10:20:30x')) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT xpath_int((-2), NULL) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT xpath_short((array(0D, -0.0D)), c7534) FROM VALUES (-2), (-1), (-2) t(c7534);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SELECT CAST((string(c14617)) AS INTERVAL MONTH) AS e0 FROM VALUES (10L), (-9223372036854775808L), (9223372036854775807L) t(c14617);
--! INVALID_INTERVAL_FORMAT.INTERVAL_PARSING
SELECT array_position(c12627, NULL) FROM VALUES (0), (3), (1) t(c12627);
--! DATATYPE_MISMATCH.NULL_TYPE
SELECT array_sort((array('1', NULL, 'é')), (x, y) -> if(x < y, 1, if(x > y, -1, 0))) FROM VALUES (0), (0), (0) t(c);
--= array_sort(array(1, NULL, é), lambdafunction((IF((namedlambdavariable() < namedlambdavariable()), 1, (IF((namedlambdavariable() > namedlambdavariable()), -1, 0)))), namedlambdavariable(), namedlambdavariable())): array<string>
--| [1, NULL, é] |
--| [1, NULL, é] |
--| [1, NULL, é] |
SELECT atan2(c21635, c21636) AS e0 FROM VALUES (1250, 0.5D), (-1, 2147483648D), (2, 4.9E-324D) t(c21635, c21636);
--= e0: double
--| -4.6566128730773926E-10 |
--| 1.57039632681623 |
--| 1.5707963267948966 |
SELECT c15960 / c15961 AS e0 FROM VALUES (NULL, NULL), (1250, 1.7E308D), (-1, 2147483648D) t(c15960, c15961);
--= e0: double
--| -4.6566128730773926E-10 |
--| 7.352941176470589E-306 |
--| NULL |
SELECT date_add(c23149, ('-.5')) FROM VALUES (' '), ('a'), ('Hello World') t(c23149);
--! SECOND_FUNCTION_ARGUMENT_NOT_INTEGER
SELECT elt(c15975, (' pad '), ((12345678901.500000000000000000) < c15976)) FROM VALUES (' ', 0Y), ('a', 55Y), (' ', NULL) t(c15975, c15976);
--= elt(c15975,  pad , (12345678901 < c15976)): string
--| NULL |
--| NULL |
--| NULL |
SELECT exists(c5839, x -> x > (0.000000001)) FROM VALUES (array(2, NULL, 2)), (array(3, 1, 2)), (array()) t(c5839);
--= exists(c5839, lambdafunction((namedlambdavariable() > 0), namedlambdavariable())): boolean
--| false |
--| true |
--| true |
SELECT from_csv((upper(c10747)), (''), (12)) FROM VALUES ('a😀b'), ('aaa'), ('日本語') t(c10747);
--! PARSE_EMPTY_STATEMENT
SELECT from_csv(c21556, 'a TINYINT, b STRING') AS e0 FROM VALUES ('-inf'), ('١'), (NULL) t(c21556);
--= e0: struct<a:tinyint,b:string>
--| NULL |
--| {1, NULL} |
--| {NULL, NULL} |
SELECT from_csv(c9451, ('ÀéÎß'), c9452) FROM VALUES ('yes', 5), ('0x10', -2), (NULL, -2) t(c9451, c9452);
--! INVALID_IDENTIFIER
SELECT from_json(c10274, ('')) FROM VALUES (true), (true), (true) t(c10274);
--! PARSE_EMPTY_STATEMENT
SELECT from_unixtime(('+3'), c9765) FROM VALUES ('-1.50'), ('null'), ('[{"a":"x"}]') t(c9765);
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN
SELECT from_xml(('<r a="2"><b/><b> y </b></r>'), 'b MAP<STRING, STRING>') FROM VALUES (0), (0), (0) t(c);
--= from_xml(<r a="2"><b/><b> y </b></r>): struct<b:map<string,string>>
--| {NULL} |
--| {NULL} |
--| {NULL} |
SELECT from_xml(c13916, ('日本語')) FROM VALUES (NULL), ('-.5'), ('-.5') t(c13916);
--! INVALID_IDENTIFIER
SELECT histogram_numeric((((99999999999999999999.999999999999999999) + (-1L)) % c892), 2) FROM VALUES (1L), (-9223372036854775808L), (4294967296L) t(c892);
--= histogram_numeric(((99999999999999999999.999999999999999999 + -1) % c892), 2): array<struct<x:decimal(37,17),y:double>>
--| [{830996479.50000000000000000, 2.0}, {7766279631452241900.00000000000000000, 1.0}] |
SELECT if(NULL, c27903, c27904) FROM VALUES (2.5D, array()), (1.005D, NULL), (2147483648D, array('')) t(c27903, c27904);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT instr(((7Y) >= (0.000000001)), c9782) FROM VALUES ('3000000000'), (' {"a" : "2020-01-05"} '), (' {"a" : "2020-01-05"} ') t(c9782);
--= instr((7 >= 1), c9782): int
--| 0 |
--| 0 |
--| 0 |
SELECT make_timestamp_ltz(('a'), NULL) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT mask(c13557, (''), c13558) FROM VALUES (NULL, 3), ('50%_', 3), ('aaa', NULL) t(c13557, c13558);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT median(c3283) FROM VALUES (TIMESTAMP'1970-01-01 00:00:00Z'), (TIMESTAMP'1800-06-15 12:00:00'), (TIMESTAMP'2020-11-01 06:30:00.5Z') t(c3283);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT mode(('-12'), (map('', 0, '1', 300))) FROM VALUES (0), (0), (0) t(c);
--! UNEXPECTED_INPUT_TYPE
SELECT mode((1), c2131) FROM VALUES ('1e2'), (NULL), ('2147483648') t(c2131);
--! NON_FOLDABLE_ARGUMENT
SELECT mode(DISTINCT ('a😀b')) FROM VALUES (0), (0), (0) t(c);
--! INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED
SELECT parse_url((0), NULL) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT percentile_cont(DISTINCT c3083) FROM VALUES (map('b', 2, 'a', NULL)), (NULL), (map('a', 1)) t(c3083);
--! INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED
SELECT percentile_disc(DISTINCT ('+3')) FROM VALUES (0), (0), (0) t(c);
--! INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED
SELECT printf('%.2f|%e|%,.1f', (0.5D), c8474, (-3.5D)) FROM VALUES (1D), (4.9E-324D), (1D) t(c8474);
--= printf(%.2f|%e|%,.1f, 0.5, c8474, -3.5): string
--| 0.50|1.000000e+00|-3.5 |
--| 0.50|1.000000e+00|-3.5 |
--| 0.50|4.900000e-324|-3.5 |
SELECT schema_of_csv((array('')), c15368) FROM VALUES (NULL), (2), (12) t(c15368);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT schema_of_csv(NULL, (X'')) FROM VALUES (0), (0), (0) t(c);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT schema_of_csv(c15788, (-2)) FROM VALUES ('1.5'), (' 7 '), ('1') t(c15788);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT schema_of_json((array('')), c9983) FROM VALUES (X'C3A9'), (X'C3A9'), (X'31') t(c9983);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT schema_of_xml(NULL, ('2.')) FROM VALUES (0), (0), (0) t(c);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT schema_of_xml(c5858, NULL) FROM VALUES ('1e2'), ('1.5'), ('1e2') t(c5858);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT sentences(c16936) FROM VALUES (' 7 '), ('-.5'), ('2147483648') t(c16936);
--= sentences(c16936, , ): array<array<string>>
--| [[2147483648]] |
--| [[7]] |
--| [[]] |
SELECT to_binary(c15148, ('007')) FROM VALUES (named_struct('a', 1, 'b', 'x')), (named_struct('a', int(NULL), 'b', '')), (named_struct('a', 1, 'b', 'x')) t(c15148);
--! DATATYPE_MISMATCH.INVALID_ARG_VALUE
SELECT to_csv(NULL, c10831) FROM VALUES (map('', 0, '1', 300)), (map('a', 1)), (map('b', 2, 'a', NULL)) t(c10831);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT to_date(c11978, c11979) FROM VALUES ('3000000000', '[]'), ('[[1,2],[],[3,["x"]]]', '{"a":0.000,"b":1E-7}'), (NULL, NULL) t(c11978, c11979);
--! INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER
SELECT to_timestamp(('{"a":0.000,"b":1E-7}'), (INTERVAL '400 0:0:0' DAY TO SECOND)) FROM VALUES (0), (0), (0) t(c);
--! INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER
SELECT to_timestamp(c13947, (c13948 <=> (3BD))) FROM VALUES ('2020-01-05T10:20', 10L), ('0001-01-01', 1L), (' 2020-03-08 02:30:00 ', 9223372036854775807L) t(c13947, c13948);
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN
SELECT to_xml(named_struct('v', (INTERVAL '-0 0:0:0.000001' DAY TO SECOND))) FROM VALUES (0), (0), (0) t(c);
--! _LEGACY_ERROR_TEMP_3238
SELECT try_add(c13677, c13678) FROM VALUES (TIMESTAMP_NTZ'1970-01-01 00:00:00', '20200101'), (TIMESTAMP_NTZ'2020-03-08 02:30:00', '2020-1-5'), (TIMESTAMP_NTZ'1970-01-01 00:00:00', '2021-02-29') t(c13677, c13678);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT try_divide(c30609, NULL) FROM VALUES (TIMESTAMP'9999-12-31 00:00:00'), (TIMESTAMP'9999-12-31 00:00:00'), (TIMESTAMP'9999-12-31 00:00:00') t(c30609);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT try_make_timestamp(('abc')) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT try_multiply((TIMESTAMP'2020-03-08 03:00:00'), NULL) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT try_subtract(c25015, c25016) FROM VALUES (TIMESTAMP'1970-01-01 00:00:00Z', 'a,b,,c'), (TIMESTAMP'2020-11-01 06:30:00.5Z', '50%_'), (TIMESTAMP'1800-06-15 12:00:00', 'a😀b') t(c25015, c25016);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT try_to_binary((array('1', NULL, 'é')), c8861) FROM VALUES (12), (5), (-2) t(c8861);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT
SELECT try_to_date(c16373, c16374) FROM VALUES (NULL, ' {"a" : "2020-01-05"} '), ('["a",true,1e3]', '[[1,2],[],[3,["x"]]]'), ('[{"a":"x"}]', 'null') t(c16373, c16374);
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN
SELECT try_to_date(c8969, ('a,b,,c')) FROM VALUES (NULL), (' '), ('日本語') t(c8969);
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN
SELECT try_to_timestamp(c14778, (INTERVAL '0-0' YEAR TO MONTH)) FROM VALUES ('10:20:30x'), (' 2020-03-08 02:30:00 '), (NULL) t(c14778);
--! INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER
SELECT try_variant_get(('a'), c9514, ('{"a":0.000,"b":1E-7}')) FROM VALUES ('a,b,,c'), ('a'), ('a😀b') t(c9514);
--! PARSE_SYNTAX_ERROR
SELECT try_variant_get(NULL, (-1)) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT unix_timestamp(('20200101'), c13731) FROM VALUES ('["a",true,1e3]'), (NULL), ('[]') t(c13731);
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN
SELECT variant_get((true), c10329, ('İi')) FROM VALUES (' {"a" : "2020-01-05"} '), (NULL), ('{"b":{"a":[1,2.50,null]},"a":null}') t(c10329);
--! INVALID_IDENTIFIER
SELECT variant_get(c10554, c10555, ('a')) FROM VALUES (-1, '-.5'), (0, '1.5'), (2, '-12') t(c10554, c10555);
--! UNSUPPORTED_DATATYPE
SELECT xpath_short((5), (-1)) FROM VALUES (0), (0), (0) t(c);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SET spark.sql.ansi.enabled = true;
--= key: string | value: string
--| spark.sql.ansi.enabled | true |
SELECT id > 1.5, id >= 1.5, id < 1.5, id <= 1.5, 1.5 > id, 1.5 >= id, 1.5 < id, 1.5 <= id, id = 1.5, id > 1e30BD, id >= 1e-38BD FROM range(3);
--= (id > 1): boolean | (id >= 2): boolean | (id < 2): boolean | (id <= 1): boolean | (2 > id): boolean | (1 >= id): boolean | (1 < id): boolean | (2 <= id): boolean | (id = 1.5): boolean | false: boolean | (id >= 1): boolean
--| false | false | true | true | true | true | false | false | false | false | false |
--| false | false | true | true | true | true | false | false | false | false | true |
--| true | true | false | false | false | false | true | true | false | false | true |
SELECT string(x), string(float(x)) FROM VALUES (1E23D), (2E23D), (1.28E25D), (4.5712507554178166E25D), (pow(2, -31)), (pow(2, 70)), (9.9E-324D), (2147483648D) t(x);
--= x: string | x: string
--| 1.0E-323 | 0.0 |
--| 1.1805916207174113E21 | 1.1805916E21 |
--| 1.2799999999999999E25 | 1.28E25 |
--| 1.9999999999999998E23 | 2.0E23 |
--| 2.147483648E9 | 2.14748365E9 |
--| 4.5712507554178166E25 | 4.5712508E25 |
--| 4.6566128730773926E-10 | 4.656613E-10 |
--| 9.999999999999999E22 | 1.0E23 |
SELECT from_csv('١٢,１.５,١.٥,١', 'a INT, b DOUBLE, c DECIMAL(5,1), d LONG') a, schema_of_csv('١٢,１.５') b, sentences('a .5 $4 #3 5% -x') c;
--= a: struct<a:int,b:double,c:decimal(5,1),d:bigint> | b: string | c: array<array<string>>
--| {12, NULL, 1.5, 1} | STRUCT<_c0: INT, _c1: STRING> | [[a, 5%, x]] |
SELECT array_sort(a, (x, y) -> if(x < y, 1, if(x > y, -1, 0))) s FROM VALUES (array(1, NULL, 3, 2, NULL, 5)), (array(5, 4, NULL, 9)), (array(1, 2, 3, 3, NULL)) t(a);
--= s: array<int>
--| [1, NULL, 3, 2, NULL, 5] |
--| [3, 3, 2, 1, NULL] |
--| [5, 4, NULL, 9] |
SELECT array_sort(transform(sequence(1, n), i -> i * 37 % 71), (x, y) -> x % 9 - y % 9) s FROM VALUES (30), (31), (32), (63), (150) t(n);
--= s: array<int>
--| [9, 18, 27, 36, 45, 37, 46, 55, 64, 2, 11, 3, 12, 21, 30, 39, 40, 49, 58, 67, 5, 6, 15, 24, 33, 42, 43, 52, 61, 70, 8] |
--| [9, 18, 27, 36, 45, 37, 46, 55, 64, 2, 11, 3, 12, 21, 30, 39, 48, 40, 49, 58, 67, 5, 6, 15, 24, 33, 42, 43, 52, 61, 70, 8] |
--| [9, 18, 27, 36, 45, 37, 46, 55, 64, 2, 3, 12, 21, 30, 39, 40, 49, 58, 67, 5, 6, 15, 24, 33, 42, 43, 52, 61, 70, 8] |
--| [9, 18, 27, 36, 45, 54, 63, 0, 9, 18, 27, 36, 45, 54, 63, 0, 9, 37, 46, 55, 64, 1, 10, 19, 28, 37, 46, 55, 64, 1, 10, 19, 28, 37, 46, 2, 11, 20, 29, 38, 47, 56, 65, 2, 11, 20, 29, 38, 47, 56, 65, 3, 12, 21, 30, 39, 48, 57, 66, 3, 12, 21, 30, 39, 48, 57, 66, 3, 12, 40, 49, 58, 67, 4, 13, 22, 31, 40, 49, 58, 67, 4, 13, 22, 31, 40, 5, 14, 23, 32, 41, 50, 59, 68, 5, 14, 23, 32, 41, 50, 59, 68, 6, 15, 24, 33, 42, 51, 60, 69, 6, 15, 24, 33, 42, 51, 60, 69, 6, 43, 52, 61, 70, 7, 16, 25, 34, 43, 52, 61, 70, 7, 16, 25, 34, 43, 8, 17, 26, 35, 44, 53, 62, 8, 17, 26, 35, 44, 53, 62] |
--| [9, 18, 27, 36, 45, 54, 63, 37, 46, 55, 64, 1, 10, 19, 2, 11, 20, 29, 38, 47, 56, 3, 12, 21, 30, 39, 48, 57, 66, 40, 49, 58, 67, 4, 13, 22, 5, 14, 23, 32, 41, 50, 59, 6, 15, 24, 33, 42, 51, 60, 69, 43, 52, 61, 70, 7, 16, 8, 17, 26, 35, 44, 53] |
SELECT to_timestamp_ntz('2020', 'YYYY');
--! INVALID_DATETIME_PATTERN.WITH_SUGGESTION
SELECT to_timestamp_ntz(s, 'Hello World') FROM VALUES ('1') t(s);
--! INVALID_DATETIME_PATTERN.WITH_SUGGESTION
SELECT regr_count(a * -9223372036854775808L, b), count(a * -9223372036854775808L) FROM VALUES (-3S, 1.5), (0S, 2.5) t(a, b) WHERE b > 2;
--= regr_count((a * -9223372036854775808), b): bigint | count((a * -9223372036854775808)): bigint
--| 1 | 1 |
SELECT * EXCEPT (s.a, s.t.b, u.only) FROM VALUES (named_struct('a', 1, 't', named_struct('b', 2, 'c', 3)), named_struct('only', 1)), (NULL, NULL) t(s, u);
--= s: struct<t:struct<c:int>> | u: struct<>
--| {{3}} | {} |
--| {{NULL}} | {} |
SET spark.sql.ansi.enabled = true;
--= key: string | value: string
--| spark.sql.ansi.enabled | true |
SELECT from_xml(c8752, 'a INT, b STRING') FROM VALUES ('<r><a><b>true</b></a>t</r>'), ('<r>'), (NULL) t(c8752);
--= from_xml(c8752): struct<a:int,b:string>
--| NULL |
--| {NULL, NULL} |
--| {NULL, true} |
SELECT variant_get(c1781, c1782, ('Hello World')) FROM VALUES ('2020-01-05T10:20', 5), (NULL, 3), ('2020-11-01 01:30:00.123456789', 2) t(c1781, c1782);
--! PARSE_SYNTAX_ERROR
SELECT width_bucket(c7125, ('50%_'), c7126, c7127) FROM VALUES (INTERVAL '1-1' YEAR TO MONTH, 'İi', '20200101'), (INTERVAL '0-0' YEAR TO MONTH, 'a😀b', '2020'), (INTERVAL '0-0' YEAR TO MONTH, 'a😀b', '0001-01-01') t(c7125, c7126, c7127);
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SELECT map_filter(c14216, (k, v) -> v > (-50000000000000000000000000000000000000BD)) FROM VALUES (map('b', 2, 'a', NULL)), (map('', 0, '1', 300)), (map('a', 1)) t(c14216);
--= map_filter(c14216, lambdafunction(true, namedlambdavariable(), namedlambdavariable())): map<string,int>
--| { -> 0, 1 -> 300} |
--| {a -> 1} |
--| {b -> 2, a -> NULL} |
SELECT percentile(c1053, c1054, NULL) FROM VALUES (-2, 0), (1, 5), (12, -2) t(c1053, c1054);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT
SELECT percentile(c780, ('abc'), NULL) FROM VALUES (1), (5), (0) t(c780);
--! DATATYPE_MISMATCH.UNEXPECTED_NULL
SELECT sort_array(NULL, c15027) FROM VALUES ('a'), (NULL), ('a') t(c15027);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT
SET spark.sql.ansi.enabled = true;
--= key: string | value: string
--| spark.sql.ansi.enabled | true |
SELECT from_xml(x, 'a INT, b STRING, c INT, _VALUE STRING') v FROM VALUES ('<p><a>x</a><b>1</b></p>'), ('<r><a><b>1</b></a><c>2</c></r>') t(x);
--= v: struct<a:int,b:string,c:int,_VALUE:string>
--| {NULL, 1, NULL, NULL} |
--| {NULL, NULL, NULL, x} |
SELECT count(*) > 1e30BD FROM range(3);
--= false: boolean
--| false |
SELECT width_bucket(INTERVAL 1 DAY, 1, 2, 3);
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
SELECT width_bucket(INTERVAL 1 DAY, INTERVAL 1 YEAR, INTERVAL 1 DAY, 3);
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
SET spark.sql.ansi.enabled = true;
--= key: string | value: string
--| spark.sql.ansi.enabled | true |
SELECT percentile((map('a', 1)), ((c351 % (9223372036854775807L)) + (c352 & (1))), c353) FROM VALUES (-999999999.999999999, NULL, 5), (0.000000001, -1, 0), (1.500000000, 1, 5) t(c351, c352, c353);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT percentile(c304, ('0001-01-01'), (7Y)) FROM VALUES (array('b', 'a', 'b')), (array('1', NULL, 'é')), (array('')) t(c304);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT percentile_approx(c239, (12), NULL) FROM VALUES ('1.5'), ('1e2'), ('-12') t(c239);
--! DATATYPE_MISMATCH.UNEXPECTED_NULL
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SELECT CAST(x AS DECIMAL(2, 2)), CAST(x AS DECIMAL(18, 18)), CAST(x AS DECIMAL(19, 18)), CAST(CAST(x AS DECIMAL(5, 0)) AS DECIMAL(1, 1)) FROM VALUES (-1L), (0L) t(x);
--= x: decimal(2,2) | x: decimal(18,18) | x: decimal(19,18) | CAST(CAST(x AS DECIMAL(5,0)) AS DECIMAL(1,1)): decimal(1,1)
--| 0.00 | 0.000000000000000000 | 0.000000000000000000 | 0.0 |
--| NULL | NULL | -1.000000000000000000 | NULL |
SELECT CAST('9999999999' AS INTERVAL DAY);
--! INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE
SELECT CAST('-9007199254740993' AS INTERVAL SECOND);
--! INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE
SET spark.sql.ansi.enabled = true;
--= key: string | value: string
--| spark.sql.ansi.enabled | true |
SELECT CAST(-1 AS DECIMAL(2, 2));
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
