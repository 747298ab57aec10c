"""Repartitioning before an aggregation moves every row. The aggregation alone would move a few partial sums.

vonk run examples/mistakes/needless_shuffle.py [--fixed]
"""

import sys

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def totals(orders: DataFrame) -> DataFrame:
    return orders.groupBy("country").agg(F.sum("amount"), F.max("id"))


def mistake(orders: DataFrame) -> DataFrame:
    return totals(orders.repartition(64))


def fix(orders: DataFrame) -> DataFrame:
    return totals(orders)


spark = SparkSession.builder.getOrCreate()
orders = spark.range(90_000_000).select("id", (F.col("id") % 5).alias("country"), (F.col("id") % 997).alias("amount"))
(fix if "--fixed" in sys.argv else mistake)(orders).orderBy("country").show()
