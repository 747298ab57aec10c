SET spark.sql.legacy.statisticalAggregate = true;
--= key: string | value: string
--| spark.sql.legacy.statisticalAggregate | true |
SELECT n, stddev(x) a, var_samp(x) b, stddev_pop(x) c, skewness(x) d, kurtosis(x) e, covar_samp(x, x) f, covar_pop(x, x) g, regr_slope(x, x) h, regr_r2(x, x) i, regr_sxx(x, x) j FROM VALUES (0, NULL), (1, 1D), (2, 1D), (2, 1D) t(n, x) GROUP BY n;
--= n: int | a: double | b: double | c: double | d: double | e: double | f: double | g: double | h: double | i: double | j: double
--| 0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| 1 | NaN | NaN | 0.0 | NaN | NaN | NaN | 0.0 | NULL | NULL | 0.0 |
--| 2 | 0.0 | 0.0 | 0.0 | NaN | NaN | 0.0 | 0.0 | NULL | NULL | 0.0 |
SELECT corr(x, x) a FROM VALUES (1D) t(x);
--= a: double
--| NaN |
SELECT id, stddev(id) OVER (ORDER BY id) s FROM range(2);
--= id: bigint | s: double
--| 0 | NaN |
--| 1 | 0.7071067811865476 |
SET spark.sql.legacy.castComplexTypesToString.enabled = true;
--= key: string | value: string
--| spark.sql.legacy.castComplexTypesToString.enabled | true |
SELECT string(struct(1, NULL)) a, string(struct(NULL, 1)) b, string(array(NULL, 1, NULL, 2)) c, string(map(1, NULL, 2, 'b')) d, CAST(array(struct(map('a', array(1)))) AS STRING) e, try_cast(struct(1) AS STRING) f, CAST(array(struct(1)) AS ARRAY<STRING>) g, struct(1, NULL) h, string(map()) i;
--= a: string | b: string | c: string | d: string | e: string | f: string | g: array<string> | h: struct<col1:int,col2:void> | i: string
--| [1,] | [, 1] | [, 1,, 2] | [1 ->, 2 -> b] | [[[a -> [1]]]] | [1] | [[1]] | {1, NULL} | [] |
SET spark.sql.legacy.followThreeValuedLogicInArrayExists = false;
--= key: string | value: string
--| spark.sql.legacy.followThreeValuedLogicInArrayExists | false |
SELECT exists(array(1, NULL), x -> x > 1) a, exists(array(2, NULL), x -> x > 1) b, exists(CAST(NULL AS ARRAY<INT>), x -> x > 1) c, forall(array(2, NULL), x -> x > 1) d;
--= a: boolean | b: boolean | c: boolean | d: boolean
--| false | true | NULL | NULL |
SET spark.sql.chunkBase64String.enabled = false;
--= key: string | value: string
--| spark.sql.chunkBase64String.enabled | false |
SELECT length(base64(repeat('a', 100))) a, length(to_char(binary(repeat('a', 100)), 'base64')) b;
--= a: int | b: int
--| 136 | 136 |
SET spark.sql.function.concatBinaryAsString = true;
--= key: string | value: string
--| spark.sql.function.concatBinaryAsString | true |
SELECT concat(X'61', X'62') a, X'61' || X'62' b, elt(1, X'61', X'62') c;
--= a: string | b: string | c: binary
--| ab | ab | [61] |
SET spark.sql.function.eltOutputAsString = true;
--= key: string | value: string
--| spark.sql.function.eltOutputAsString | true |
SELECT elt(1, X'61', X'62') a;
--= a: string
--| a |
SET spark.sql.legacy.createEmptyCollectionUsingStringType = true;
--= key: string | value: string
--| spark.sql.legacy.createEmptyCollectionUsingStringType | true |
SELECT array() a, map() b, array(NULL) c, map_concat() d;
--= a: array<string> | b: map<string,string> | c: array<void> | d: map<string,string>
--| [] | {} | [NULL] | {} |
SET spark.sql.legacy.percentileDiscCalculation = true;
--= key: string | value: string
--| spark.sql.legacy.percentileDiscCalculation | true |
SELECT percentile_disc(0.1) WITHIN GROUP (ORDER BY id) a, percentile_disc(0.3) WITHIN GROUP (ORDER BY id) b, percentile_disc(0.7) WITHIN GROUP (ORDER BY id) c, percentile_disc(0.9) WITHIN GROUP (ORDER BY id DESC) d FROM range(5);
--= a: double | b: double | c: double | d: double
--| 0.0 | 1.0 | 2.0 | 1.0 |
SET spark.sql.legacy.nullInEmptyListBehavior = true;
--= key: string | value: string
--| spark.sql.legacy.nullInEmptyListBehavior | true |
SELECT NULL IN (SELECT 1 WHERE false) a, NULL NOT IN (SELECT 1 WHERE false) b;
--= a: boolean | b: boolean
--| NULL | NULL |
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SET spark.sql.legacy.nullInEmptyListBehavior = false;
--= key: string | value: string
--| spark.sql.legacy.nullInEmptyListBehavior | false |
SELECT NULL IN (SELECT 1 WHERE false) a;
--= a: boolean
--| false |
SET spark.sql.legacy.sizeOfNull = false;
--= key: string | value: string
--| spark.sql.legacy.sizeOfNull | false |
SELECT size(CAST(NULL AS ARRAY<INT>)) a, cardinality(CAST(NULL AS MAP<INT, INT>)) b;
--= a: int | b: int
--| NULL | NULL |
SET spark.sql.legacy.typeCoercion.datetimeToString.enabled = true;
--= key: string | value: string
--| spark.sql.legacy.typeCoercion.datetimeToString.enabled | true |
SELECT DATE '2020-01-10' > '2020-1-9' a, '2020-1-10' = DATE '2020-01-10' b, TIMESTAMP '2020-01-10' > '2020-1-9' c, TIMESTAMP '2020-01-10' = '2020-1-10' d, TIMESTAMP_NTZ '2020-01-10' > '2020-1-9' e, DATE '2020-01-10' BETWEEN '2020-1-9' AND '2021' f, DATE '2020-01-10' <=> '2020-1-10' g, nullif(DATE '2020-01-10', '2020-1-10') h;
--= a: boolean | b: boolean | c: boolean | d: boolean | e: boolean | f: boolean | g: boolean | h: date
--| false | false | false | true | true | false | false | 2020-01-10 |
SET spark.sql.ansi.enabled = true;
--= key: string | value: string
--| spark.sql.ansi.enabled | true |
SELECT DATE '2020-01-10' > '2020-1-9' a;
--= a: boolean
--| true |
SET spark.sql.legacy.timeParserPolicy = LEGACY;
--= key: string | value: string
--| spark.sql.legacy.timeParserPolicy | LEGACY |
SELECT string(d) a, concat(d, '') b, string(array(d)) c FROM VALUES (DATE '1582-10-10'), (DATE '+12345-01-02'), (DATE '-0044-03-15'), (DATE '2020-01-02') t(d);
--= a: string | b: string | c: string
--| 0045-03-15 | 0045-03-15 | [0045-03-15] |
--| 12345-01-02 | 12345-01-02 | [12345-01-02] |
--| 1582-10-15 | 1582-10-15 | [1582-10-15] |
--| 2020-01-02 | 2020-01-02 | [2020-01-02] |
