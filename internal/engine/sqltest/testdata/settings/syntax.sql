SET spark.sql.legacy.setopsPrecedence.enabled = true;
--= key: string | value: string
--| spark.sql.legacy.setopsPrecedence.enabled | true |
SELECT 1 v UNION SELECT 2 INTERSECT SELECT 2;
--= v: int
--| 2 |
SELECT 1 v UNION ALL SELECT 1 EXCEPT ALL SELECT 2 INTERSECT ALL (SELECT 1 UNION SELECT 3);
--= v: int
--| 1 |
SET spark.sql.legacy.exponentLiteralAsDecimal.enabled = true;
--= key: string | value: string
--| spark.sql.legacy.exponentLiteralAsDecimal.enabled | true |
SELECT 1e2 a, -1.5E-3 b, 1e2D c, 1E2BD d, 12.5e+1 e, 0e0 f;
--= a: decimal(3,0) | b: decimal(4,4) | c: double | d: decimal(3,0) | e: decimal(3,0) | f: decimal(1,0)
--| 100 | -0.0015 | 100.0 | 100 | 125 | 0 |
SELECT 1e40 a;
--! DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION
SET spark.sql.legacy.bangEqualsNot = true;
--= key: string | value: string
--| spark.sql.legacy.bangEqualsNot | true |
SELECT 1 ! IN (2) a, 'a' ! LIKE 'b' b, 1 ! BETWEEN 2 AND 3 c, 1 IS ! NULL d, ! true e, 1 != 2 f, 1 !> 2 g, !(true) h;
--= a: boolean | b: boolean | c: boolean | d: boolean | e: boolean | f: boolean | g: boolean | h: boolean
--| true | true | true | true | false | true | true | false |
CREATE TABLE IF ! EXISTS t (a INT) USING parquet;
DROP TABLE t;
SET spark.sql.legacy.parser.havingWithoutGroupByAsWhere = true;
--= key: string | value: string
--| spark.sql.legacy.parser.havingWithoutGroupByAsWhere | true |
SELECT id FROM range(3) HAVING id > 0;
--= id: bigint
--| 1 |
--| 2 |
SELECT 1 a FROM range(3) HAVING id > 0;
--= a: int
--| 1 |
--| 1 |
SELECT max(id) m FROM range(3) HAVING max(id) > 1;
--= m: bigint
--| 2 |
SELECT max(id) m FROM range(3) HAVING m > 1;
--= m: bigint
--| 2 |
SELECT 1 a FROM range(3) HAVING max(id) > 0;
--! INVALID_WHERE_CONDITION
SELECT id FROM range(3) HAVING id;
--= id: bigint
--| 1 |
--| 2 |
SET spark.sql.groupByAliases = false;
--= key: string | value: string
--| spark.sql.groupByAliases | false |
SELECT id % 2 k, count(*) n FROM range(3) GROUP BY k;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT id % 2 k, count(*) n FROM range(3) GROUP BY 1 HAVING k = 0;
--= k: bigint | n: bigint
--| 0 | 2 |
SELECT id % 2 all, count(*) n FROM range(3) GROUP BY all;
--= all: bigint | n: bigint
--| 0 | 2 |
--| 1 | 1 |
SET spark.sql.legacy.allowStarWithSingleTableIdentifierInCount = true;
--= key: string | value: string
--| spark.sql.legacy.allowStarWithSingleTableIdentifierInCount | true |
SELECT count(t.*) n FROM VALUES (1, 2), (3, NULL) t;
--= n: bigint
--| 1 |
SET spark.sql.legacy.allowParameterlessCount = true;
--= key: string | value: string
--| spark.sql.legacy.allowParameterlessCount | true |
SELECT count() FROM range(3);
--= count(): bigint
--| 0 |
SET spark.sql.crossJoin.enabled = false;
--= key: string | value: string
--| spark.sql.crossJoin.enabled | false |
SELECT count(*) n FROM range(2) a, range(2) b;
--! _LEGACY_ERROR_TEMP_1211
SELECT count(*) n FROM range(2) a JOIN range(2) b ON a.id > 0;
--! _LEGACY_ERROR_TEMP_1211
SELECT count(*) n FROM range(2) a LEFT JOIN range(2) b ON b.id > 0;
--! _LEGACY_ERROR_TEMP_1211
SELECT count(*) n FROM range(2) a, range(2) b, range(2) c WHERE a.id = b.id;
--! _LEGACY_ERROR_TEMP_1211
SELECT count(*) n FROM range(2) a NATURAL JOIN range(2) b(k);
--! _LEGACY_ERROR_TEMP_1211
SELECT count(*) n FROM range(2) a CROSS JOIN range(2) b;
--= n: bigint
--| 4 |
SELECT count(*) n FROM range(2) a, range(2) b WHERE a.id < b.id;
--= n: bigint
--| 1 |
SELECT count(*) n FROM range(2) a, range(2) b, range(2) c WHERE a.id = c.id AND b.id = c.id;
--= n: bigint
--| 2 |
SELECT count(*) n FROM range(2) a FULL JOIN range(2) b ON false;
--= n: bigint
--| 4 |
SELECT count(*) n FROM range(2) a LEFT SEMI JOIN range(2) b;
--= n: bigint
--| 2 |
SELECT count(*) n FROM range(2) a WHERE EXISTS (SELECT 1 FROM range(2)) AND id < (SELECT max(id) FROM range(3));
--= n: bigint
--| 2 |
SELECT (SELECT count(*) FROM range(2) a, range(2) b) n;
--! _LEGACY_ERROR_TEMP_1211
SELECT count(*) n FROM range(2) a, LATERAL explode(array(1, a.id));
--= n: bigint
--| 4 |
