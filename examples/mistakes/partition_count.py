"""One partition is one task, which uses one core however many there are.

vonk run examples/mistakes/partition_count.py [--fixed]
"""

import sys

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def sign(orders: DataFrame) -> DataFrame:
    return orders.select(F.sha2(F.repeat(F.hex("id"), 40), 512).alias("signature"))


def mistake(orders: DataFrame) -> DataFrame:
    # coalesce reaches back: all the work before it runs in the one task too.
    return sign(orders).coalesce(1).agg(F.max("signature"))


def fix(orders: DataFrame) -> DataFrame:
    return sign(orders).agg(F.max("signature"))


spark = SparkSession.builder.getOrCreate()
(fix if "--fixed" in sys.argv else mistake)(spark.range(4_000_000)).show()
