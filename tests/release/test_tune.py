"""vonk tune on Apache Spark. It measures time, so it needs a quiet machine; `pytest -s` shows the figures."""

import re

import pytest

from harness import Vonk

TUNE = ("tune", "--yes", "--repeats", 2, "--engine", "spark", "--master", "local[2]")

MISSED_BROADCAST = """
    sales = spark.range(20_000_000).select("id", F.pmod(F.hash("id"), F.lit(5000)).alias("shop"))
    shops = spark.range(5000).select(F.col("id").cast("int").alias("shop"), (F.col("id") % 12).alias("region"))
    sales.join(shops, "shop").groupBy("region").agg(F.sum("id")).collect()
"""
TOTALS = """
    spark.range(2_000_000).groupBy((F.col("id") % 1000).alias("shop")).agg(F.sum("id")).collect()
"""


@pytest.fixture(autouse=True)
def full_compiler(vonk: Vonk) -> None:
    del vonk.env["SPARK_SUBMIT_OPTS"]


@pytest.mark.parametrize(
    ("job", "settings"),
    [
        pytest.param(MISSED_BROADCAST, ["spark.sql.autoBroadcastJoinThreshold=-1"], id="missed_broadcast"),
        pytest.param(
            TOTALS, ["spark.sql.adaptive.enabled=false", "spark.sql.shuffle.partitions=4000"], id="partitions"
        ),
    ],
)
def test_a_bad_setting_is_mended(vonk: Vonk, job: str, settings: list[str]) -> None:
    done = vonk(*TUNE, "--properties-file", vonk.write("site.conf", "\n".join(settings)), vonk.job(job))
    print(done.stderr, done.stdout)
    gain = re.search(r"([\d.]+) times as fast", done.stdout)
    assert gain is not None
    assert float(gain[1]) >= 1.5
    assert not set(settings) <= set((vonk.folder / "job.tuned.properties").read_text().splitlines())


def test_a_healthy_job_is_left_alone(vonk: Vonk) -> None:
    done = vonk(*TUNE, vonk.job(TOTALS))
    print(done.stderr, done.stdout)
    assert "nothing is changed" in done.stdout
    assert not list(vonk.folder.glob("*.properties"))
