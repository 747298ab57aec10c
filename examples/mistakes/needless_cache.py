"""Caching a DataFrame that is used once costs the time and memory to store it, and wins nothing.

vonk run examples/mistakes/needless_cache.py [--fixed]
"""

import sys

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def mistake(orders: DataFrame) -> DataFrame:
    return orders.cache().agg(F.sum("amount"))


def fix(orders: DataFrame) -> DataFrame:
    return orders.agg(F.sum("amount"))


spark = SparkSession.builder.getOrCreate()
orders = spark.range(16_000_000).select("id", (F.col("id") % 997).alias("amount"), F.md5(F.hex("id")).alias("receipt"))
(fix if "--fixed" in sys.argv else mistake)(orders).show()
