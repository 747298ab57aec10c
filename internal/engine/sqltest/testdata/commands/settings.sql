SET spark.sql.ansi.enabled=false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SELECT 1 / 0 AS x;
--= x: double
--| NULL |
RESET spark.sql.ansi.enabled;
SELECT 1 / 0 AS x;
--! DIVIDE_BY_ZERO
SET my.key = some value;
--= key: string | value: string
--| my.key | some value |
SELECT '${my.key}' AS x;
--= x: string
--| some value |
SET no.such.key;
--= key: string | value: string
--| no.such.key | <undefined> |
-- differs in form: `SET` of a secret shows it redacted. Spark echoes it.
SET my.password=hunter2;
--= key: string | value: string
--| my.password | hunter2 |
--vonk= key: string | value: string
--vonk| my.password | *********(redacted) |
SET TIME ZONE 'Asia/Tokyo';
--= key: string | value: string
--| spark.sql.session.timeZone | Asia/Tokyo |
SELECT CAST(TIMESTAMP '2020-01-01 00:00:00Z' AS STRING) AS x;
--= x: string
--| 2020-01-01 09:00:00 |
SET spark.sql.warehouse.dir=elsewhere;
--! CANNOT_MODIFY_STATIC_CONFIG
SET spark.sql.shuffle.partitions=many;
--! INVALID_CONF_VALUE.TYPE_MISMATCH
