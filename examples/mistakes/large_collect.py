"""collect() makes a Python object of every row, on one core. Let the engine add them up.

vonk run examples/mistakes/large_collect.py [--fixed]
"""

import sys

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def mistake(orders: DataFrame) -> int:
    return sum(row.amount for row in orders.collect())


def fix(orders: DataFrame) -> int:
    return int(orders.agg(F.sum("amount")).collect()[0][0])


spark = SparkSession.builder.getOrCreate()
orders = spark.range(1_000_000).select(
    "id", (F.col("id") % 997).alias("amount"), F.sha2(F.hex("id"), 512).alias("proof")
)
print((fix if "--fixed" in sys.argv else mistake)(orders))
