"""Which column a reference means in classic Spark, and what it is called."""

import tempfile

from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from scenario import case, rows, setting

spark = SparkSession.builder.getOrCreate()
items = spark.createDataFrame([(1, 10), (2, 20)], "id int, n int")
later = items.where("id = 2")


@case
def a_chain_of_casts() -> None:
    twice = F.col("n").cast("double").cast("int")
    print(items.select(twice, (items.n + 1).cast("double").cast("int")).columns)
    print(items.groupBy(twice).count().columns)


@case
def the_star_of_a_frame_that_is_on_both_sides() -> None:
    rows(items.join(later, items.id == later.id, "left").select(items["*"]))


@case
def unchecked_self_joins() -> None:
    totals = items.groupBy("id").agg(F.sum("n").alias("total"))
    with setting(spark, "spark.sql.analyzer.failAmbiguousSelfJoin", False):
        rows(items.join(later, items.id == later.id, "left").select(items.n))
        rows(items.join(later, "id", "left").where(items.n < 15))
        rows(items.join(totals, (items.id == totals.id) & (items.n <= totals.total)).select(items.id, totals.total))


@case
def input_files_after_a_write() -> None:
    with tempfile.TemporaryDirectory() as folder:
        spark.sql(f"CREATE TABLE growing (id INT) USING parquet LOCATION '{folder}'")
        table = spark.table("growing")
        spark.sql("INSERT INTO growing VALUES (1)")
        print(len(table.inputFiles()))
        spark.sql("DROP TABLE growing")
