"""A shuffle sends all rows with one key to one task. Salting spreads a hot key over several.

vonk run examples/mistakes/skewed_join.py [--fixed]

Adaptive execution splits such a task by itself, and a small side would be broadcast. Both are off here to show
the mistake; on a cluster it comes back when both sides are large and the join is one that cannot be split.
"""

import sys

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

HOT_SHOP = 0
SALTS = 256  # several for each partition, or some would still get none


def mistake(payments: DataFrame, shops: DataFrame) -> DataFrame:
    return payments.join(shops, "shop")


def fix(payments: DataFrame, shops: DataFrame) -> DataFrame:
    salts = F.when(F.col("shop") == HOT_SHOP, SALTS).otherwise(1)
    salted = payments.withColumn("salt", F.pmod(F.hash("id"), salts))
    copies = shops.withColumn("salt", F.explode(F.sequence(F.lit(0), salts - 1)))
    return salted.join(copies, ["shop", "salt"]).drop("salt")


spark = (
    SparkSession.builder.config("spark.sql.adaptive.enabled", "false")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .config("spark.sql.shuffle.partitions", "32")
    .getOrCreate()
)
shop = F.when(F.col("id") % 10 < 9, HOT_SHOP).otherwise(F.col("id") % 10_007)
payments = spark.range(4_000_000).select("id", shop.alias("shop"))
shops = spark.range(10_007).select(F.col("id").alias("shop"), F.repeat(F.md5(F.hex("id")), 10).alias("secret"))
joined = (fix if "--fixed" in sys.argv else mistake)(payments, shops)
joined.agg(F.count("*"), F.max(F.sha2(F.concat("secret", "id"), 512)).alias("signature")).show()
