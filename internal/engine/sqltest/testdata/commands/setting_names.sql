-- Hive's variables are settings.
SET hivevar:day = 2020-01-01;
--= key: string | value: string
--| hivevar:day | 2020-01-01 |
SELECT '${day}' a, '${hivevar:day}' b, '${hiveconf:day}' c, '${spark:day}' d, '${sparkconf:day}' e;
--= a: string | b: string | c: string | d: string | e: string
--| 2020-01-01 | 2020-01-01 | 2020-01-01 | 2020-01-01 | 2020-01-01 |
SET day;
--= key: string | value: string
--| day | 2020-01-01 |
SET hivevar:day;
--= key: string | value: string
--| hivevar:day | <undefined> |
SET hiveconf:x=1;
--= key: string | value: string
--| hiveconf:x | 1 |
SELECT '${x}' a, '${hiveconf:x}' b, '${hiveconf:hiveconf:x}' c;
--= a: string | b: string | c: string
--|  |  | 1 |
SET spark.sql.variable.substitute=false;
--= key: string | value: string
--| spark.sql.variable.substitute | false |
SET hivevar:kept=1;
--= key: string | value: string
--| hivevar:kept | 1 |
SET spark.sql.variable.substitute=true;
--= key: string | value: string
--| spark.sql.variable.substitute | true |
SELECT '${kept}' a;
--= a: string
--| 1 |
-- An old name stands in for the new one.
SET spark.sql.execution.arrow.enabled=true;
--= key: string | value: string
--| spark.sql.execution.arrow.enabled | true |
SET spark.sql.execution.arrow.pyspark.enabled;
--= key: string | value: string
--| spark.sql.execution.arrow.pyspark.enabled | true |
SET spark.sql.legacy.parquet.datetimeRebaseModeInRead=LEGACY;
--= key: string | value: string
--| spark.sql.legacy.parquet.datetimeRebaseModeInRead | LEGACY |
SET spark.sql.parquet.datetimeRebaseModeInRead;
--= key: string | value: string
--| spark.sql.parquet.datetimeRebaseModeInRead | LEGACY |
SET mapred.reduce.tasks=7;
--= key: string | value: string
--| spark.sql.shuffle.partitions | 7 |
SET spark.sql.shuffle.partitions;
--= key: string | value: string
--| spark.sql.shuffle.partitions | 7 |
SET mapreduce.job.reduces=9;
--= key: string | value: string
--| spark.sql.shuffle.partitions | 9 |
SET mapred.reduce.tasks;
--= key: string | value: string
--| spark.sql.shuffle.partitions | 9 |
-- A removed setting takes only its last default.
SET spark.sql.legacy.parquet.int96RebaseModeInRead=LEGACY;
--! _LEGACY_ERROR_TEMP_1226
SET spark.sql.legacy.parquet.int96RebaseModeInRead=CORRECTED;
--= key: string | value: string
--| spark.sql.legacy.parquet.int96RebaseModeInRead | CORRECTED |
-- A setting that vonk has no use for has Spark's default, and one that is fixed at the start stays so.
SET spark.sql.cbo.enabled;
--= key: string | value: string
--| spark.sql.cbo.enabled | false |
SET spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension;
--! CANNOT_MODIFY_STATIC_CONFIG
-- Secrets are not shown.
SET my.url=x;
--= key: string | value: string
--| my.url | x |
SET my.url;
--= key: string | value: string
--| my.url | *********(redacted) |
