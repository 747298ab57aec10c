"""A classic PySpark script that groups 1,000 rows."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("short script").getOrCreate()
rows = spark.range(1000).selectExpr("id % 10 AS k").groupBy("k").count().collect()
print(f"{len(rows)} groups, {sum(row['count'] for row in rows)} rows")
spark.stop()
