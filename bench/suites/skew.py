"""One join with even keys and with 60% of the rows on one key. Scale 1 is 10 million rows."""

from __future__ import annotations

from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from bench.job import Job, Suite
from bench.suites import tables

BRANCHES = 2000
STRATEGIES = {"broadcast": {}, "shuffled": {"spark.sql.autoBroadcastJoinThreshold": "-1"}}


def load(data: Path, scale: float) -> Suite:
    """Returns the join for each spread of keys, with broadcasts allowed and not."""
    queries = {
        spread: f"""SELECT
            'B' || CASE WHEN pick(i, 1, 100) < {share} THEN 0 ELSE pick(i, 2, {BRANCHES}) END AS branch_id,
            (pick(i, 3, 100000) * 0.01)::DECIMAL(12, 2) AS amount FROM range({int(10_000_000 * scale)}) r(i)"""
        for spread, share in {"even": 0, "skewed": 60}.items()
    }
    queries["branches"] = f"SELECT 'B' || i AS branch_id, 'R' || i % 12 AS region FROM range({BRANCHES}) r(i)"
    return Suite(
        f"Skew, scale {scale:g}",
        tables.from_queries(data / f"skew-{scale:g}", queries),
        [_job(spread, strategy) for strategy in STRATEGIES for spread in ("even", "skewed")],
    )


def _job(spread: str, strategy: str) -> Job:
    def frame(spark: SparkSession) -> DataFrame:
        joined = spark.table(spread).join(spark.table("branches"), "branch_id")
        return joined.groupBy("region").agg(F.count("*"), F.sum("amount")).orderBy("region")

    sql = f"SELECT region, count(*), sum(amount) FROM {spread} JOIN branches USING (branch_id) GROUP BY 1 ORDER BY 1"
    return Job(f"{spread}_{strategy}", frame, sql, STRATEGIES[strategy])
