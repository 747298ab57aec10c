CREATE TEMP VIEW texts AS SELECT * FROM VALUES (' 12 '), ('-1.5'), ('+3'), ('1e2'), ('300'), ('9223372036854775808'), ('NaN'), ('-inf'), ('1d'), (''), ('yes'), ('2020-1-5'), ('2020-03-08T02:30:00.1234567+01:00'), (NULL) t(s);
CREATE TEMP VIEW reals AS SELECT * FROM VALUES (-0.0D), (1.5D), (-2.5D), (300.7D), (1E7), (1E-4), (3E9), (1E19), (double('nan')), (NULL) t(x);
SELECT s, try_cast(s AS TINYINT), try_cast(s AS BIGINT), try_cast(s AS DECIMAL(4,1)), try_cast(s AS FLOAT), try_cast(s AS BOOLEAN), try_cast(s AS DATE), try_cast(s AS TIMESTAMP), try_cast(s AS TIMESTAMP_NTZ) FROM texts;
--= s: string | s: tinyint | s: bigint | s: decimal(4,1) | s: float | s: boolean | s: date | s: timestamp | s: timestamp_ntz
--|  12  | 12 | 12 | 12.0 | 12.0 | NULL | NULL | NULL | NULL |
--|  | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| +3 | 3 | 3 | 3.0 | 3.0 | NULL | NULL | NULL | NULL |
--| -1.5 | NULL | NULL | -1.5 | -1.5 | NULL | NULL | NULL | NULL |
--| -inf | NULL | NULL | NULL | -Infinity | NULL | NULL | NULL | NULL |
--| 1d | NULL | NULL | NULL | 1.0 | NULL | NULL | NULL | NULL |
--| 1e2 | NULL | NULL | 100.0 | 100.0 | NULL | NULL | NULL | NULL |
--| 2020-03-08T02:30:00.1234567+01:00 | NULL | NULL | NULL | NULL | NULL | 2020-03-08 | 2020-03-08 01:30:00.123456 | 2020-03-08 02:30:00.123456 |
--| 2020-1-5 | NULL | NULL | NULL | NULL | NULL | 2020-01-05 | 2020-01-05 00:00:00 | 2020-01-05 00:00:00 |
--| 300 | NULL | 300 | 300.0 | 300.0 | NULL | NULL | NULL | NULL |
--| 9223372036854775808 | NULL | NULL | NULL | 9.223372E18 | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NaN | NULL | NULL | NULL | NaN | NULL | NULL | NULL | NULL |
--| yes | NULL | NULL | NULL | NULL | true | NULL | NULL | NULL |
SELECT string(x), try_cast(x AS TINYINT), try_cast(x AS INT), try_cast(x AS BIGINT), try_cast(x AS DECIMAL(5,0)), float(x), boolean(x), try_cast(x AS TIMESTAMP) FROM reals;
--= x: string | x: tinyint | x: int | x: bigint | x: decimal(5,0) | x: float | x: boolean | x: timestamp
--| -0.0 | 0 | 0 | 0 | 0 | -0.0 | false | 1970-01-01 00:00:00 |
--| -2.5 | -2 | -2 | -2 | -3 | -2.5 | true | 1969-12-31 23:59:57.5 |
--| 1.0E-4 | 0 | 0 | 0 | 0 | 1.0E-4 | true | 1970-01-01 00:00:00.0001 |
--| 1.0E19 | NULL | NULL | NULL | NULL | 1.0E19 | true | NULL |
--| 1.0E7 | NULL | 10000000 | 10000000 | NULL | 1.0E7 | true | 1970-04-26 17:46:40 |
--| 1.5 | 1 | 1 | 1 | 2 | 1.5 | true | 1970-01-01 00:00:01.5 |
--| 3.0E9 | NULL | NULL | 3000000000 | NULL | 3.0E9 | true | 2065-01-24 05:20:00 |
--| 300.7 | NULL | 300 | 300 | 301 | 300.7 | true | 1970-01-01 00:05:00.7 |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NaN | NULL | NULL | NULL | NULL | NaN | true | NULL |
SELECT int(s) FROM texts;
--! CAST_INVALID_INPUT
SELECT int(x) FROM reals;
--! CAST_OVERFLOW
SELECT CAST(123.45 AS DECIMAL(3,1));
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT int(DATE'2020-01-01');
--! DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION
SELECT binary(1);
--! DATATYPE_MISMATCH.CAST_WITH_CONF_SUGGESTION
SELECT CAST(INTERVAL '1 2:3:4.5' DAY TO SECOND AS INTERVAL HOUR TO MINUTE), CAST(1.5 AS INTERVAL SECOND), int(INTERVAL '1-1' YEAR TO MONTH), CAST('1-2' AS INTERVAL YEAR TO MONTH);
--= CAST(INTERVAL '1 02:03:04.5' DAY TO SECOND AS INTERVAL HOUR TO MINUTE): interval hour to minute | CAST(1.5 AS INTERVAL SECOND): interval second | INTERVAL '1-1' YEAR TO MONTH: int | CAST(1-2 AS INTERVAL YEAR TO MONTH): interval year to month
--| INTERVAL '26:03' HOUR TO MINUTE | INTERVAL '01.5' SECOND | 13 | INTERVAL '1-2' YEAR TO MONTH |
SELECT string(array(1.0, NULL)), string(map('a', struct(1, NULL))), try_cast(array('1', 'x') AS ARRAY<INT>), CAST(struct(1, '2') AS STRUCT<a: STRING, b: INT>);
--= array(1.0, NULL): string | map(a, struct(1, NULL)): string | array(1, x): array<int> | struct(1, 2): struct<a:string,b:int>
--| [1.0, null] | {a -> {1, null}} | [1, NULL] | {1, 2} |
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SELECT s, tinyint(s), bigint(s), CAST(s AS DECIMAL(4,1)), double(s), boolean(s), date(s), timestamp(s) FROM texts;
--= s: string | s: tinyint | s: bigint | s: decimal(4,1) | s: double | s: boolean | s: date | s: timestamp
--|  12  | 12 | 12 | 12.0 | 12.0 | NULL | NULL | NULL |
--|  | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| +3 | 3 | 3 | 3.0 | 3.0 | NULL | NULL | NULL |
--| -1.5 | -1 | -1 | -1.5 | -1.5 | NULL | NULL | NULL |
--| -inf | NULL | NULL | NULL | -Infinity | NULL | NULL | NULL |
--| 1d | NULL | NULL | NULL | 1.0 | NULL | NULL | NULL |
--| 1e2 | NULL | NULL | 100.0 | 100.0 | NULL | NULL | NULL |
--| 2020-03-08T02:30:00.1234567+01:00 | NULL | NULL | NULL | NULL | NULL | 2020-03-08 | 2020-03-08 01:30:00.123456 |
--| 2020-1-5 | NULL | NULL | NULL | NULL | NULL | 2020-01-05 | 2020-01-05 00:00:00 |
--| 300 | NULL | 300 | 300.0 | 300.0 | NULL | NULL | NULL |
--| 9223372036854775808 | NULL | NULL | NULL | 9.223372036854776E18 | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NaN | NULL | NULL | NULL | NaN | NULL | NULL | NULL |
--| yes | NULL | NULL | NULL | NULL | true | NULL | NULL |
SELECT x, tinyint(x), smallint(x), int(x), bigint(x), CAST(x AS DECIMAL(5,0)) FROM reals;
--= x: double | x: tinyint | x: smallint | x: int | x: bigint | x: decimal(5,0)
--| -0.0 | 0 | 0 | 0 | 0 | 0 |
--| -2.5 | -2 | -2 | -2 | -2 | -3 |
--| 1.0E-4 | 0 | 0 | 0 | 0 | 0 |
--| 1.0E19 | -1 | -1 | 2147483647 | 9223372036854775807 | NULL |
--| 1.0E7 | -128 | -27008 | 10000000 | 10000000 | NULL |
--| 1.5 | 1 | 1 | 1 | 1 | 2 |
--| 3.0E9 | -1 | -1 | 2147483647 | 3000000000 | NULL |
--| 300.7 | 44 | 300 | 300 | 300 | 301 |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NaN | 0 | 0 | 0 | 0 | NULL |
SELECT int(DATE'2020-01-01'), binary(258S), tinyint(300), int(12345678901.9), timestamp(true), string(0.00000001) AS tiny;
--= DATE '2020-01-01': int | 258: binary | 300: tinyint | 12345678901.9: int | true: timestamp | tiny: string
--| NULL | [01 02] | 44 | -539222987 | 1970-01-01 00:00:00.000001 | 1E-8 |
