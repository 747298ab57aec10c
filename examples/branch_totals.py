"""Totals a bank's transactions by branch. The head office has 60% of them, which is what makes it hard.

    vonk run examples/branch_totals.py [FOLDER] [--rows N] [--head-office SHARE]

It writes FOLDER/transactions, reads that back, and writes the totals to FOLDER/totals.
"""

import argparse

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

BRANCHES = 500
REGIONS = ["North", "East", "South", "West"]


def draw(purpose: str, choices: int) -> Column:
    """A number below `choices` that looks random, and is the same on any engine with any number of cores."""
    return F.pmod(F.hash("id", F.lit(purpose)), F.lit(choices))


def make_transactions(spark: SparkSession, rows: int, head_office: float) -> DataFrame:
    branch = F.concat(F.lit("B"), draw("branch", BRANCHES).cast("string"))
    return spark.range(rows).select(
        "id",
        F.when(draw("place", 1000) < head_office * 1000, "HQ").otherwise(branch).alias("branch_id"),
        F.date_add(F.lit("2025-01-01").cast("date"), draw("day", 365)).alias("day"),
        (draw("cents", 100_000).cast("decimal(9,0)") / 100).cast("decimal(9,2)").alias("amount"),
    )


def make_branches(spark: SparkSession) -> DataFrame:
    rows = [(f"B{n}", f"Branch {n}", REGIONS[n % len(REGIONS)]) for n in range(BRANCHES)]
    return spark.createDataFrame([("HQ", "Head office", "West"), *rows], "branch_id string, name string, region string")


def main() -> None:
    parser = argparse.ArgumentParser(description="Totals a bank's transactions by branch.")
    parser.add_argument("folder", nargs="?", default="out/bank")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--head-office", type=float, default=0.6)
    args = parser.parse_args()

    spark = SparkSession.builder.appName("branch totals").getOrCreate()
    make_transactions(spark, args.rows, args.head_office).write.mode("overwrite").parquet(f"{args.folder}/transactions")

    totals = (
        spark.read.parquet(f"{args.folder}/transactions")
        .join(make_branches(spark), "branch_id")
        .groupBy("region", "name")
        .agg(F.count("*").alias("transactions"), F.sum("amount").alias("total"), F.max("day").alias("last_day"))
    )
    totals.write.mode("overwrite").parquet(f"{args.folder}/totals")
    spark.read.parquet(f"{args.folder}/totals").orderBy(F.desc("total")).show(5)
    spark.stop()


if __name__ == "__main__":
    main()
