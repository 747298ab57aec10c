"""Work so small that the fixed costs are all there is: a round trip, planning, starting up."""

from __future__ import annotations

from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from bench.job import Job, Script, Suite


def load(_data: Path, _scale: float) -> Suite:
    """Returns the jobs, which read no tables and have no scale."""
    return Suite(
        "Latency",
        {},
        [
            Job("select_1", lambda spark: spark.sql("SELECT 1"), "SELECT 1"),
            Job(
                "group_1000_rows",
                lambda spark: spark.range(1000).groupBy((F.col("id") % 10).alias("k")).count().orderBy("k"),
                "SELECT range % 10, count(*) FROM range(1000) GROUP BY 1 ORDER BY 1",
            ),
            _chain(100),
            _chain(1000),
            Script("short_script", Path(__file__).with_name("short_script.py"), "10 groups, 1000 rows"),
        ],
    )


def _chain(length: int) -> Job:
    def frame(spark: SparkSession) -> DataFrame:
        chained = spark.range(10).toDF("c0")
        for i in range(length):
            chained = chained.withColumn(f"c{i + 1}", F.col(f"c{i}") + 1)
        return chained.agg(F.sum(f"c{length}"))

    return Job(f"with_column_{length}", frame, f"SELECT sum(range + {length}) FROM range(10)", timed_on_duckdb=False)
