"""The life of UDF workers under vonk run."""

import os
from pathlib import Path

import pytest

from harness import Vonk, wait_until


def is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    status = Path(f"/proc/{pid}/status")  # A container may have no process that collects the dead.
    return not (status.exists() and "zombie" in status.read_text())


def test_a_busy_worker_and_its_child_die_with_the_engine(vonk: Vonk) -> None:
    job = vonk.job("""
        import itertools, os, pathlib, subprocess
        def busy(_):
            child = subprocess.Popen(["sleep", "600"])
            pathlib.Path("staged").write_text(f"{os.getpid()} {child.pid}")
            os.rename("staged", "pids")
            sum(itertools.repeat(0, 10**11))  # This never lets another thread of Python run.
        spark.range(0, 1, 1, 1).select(F.udf(busy)("id")).collect()
    """)
    with vonk.start("run", job) as engine:
        try:
            wait_until((vonk.folder / "pids").exists)
        finally:
            engine.kill()
        pids = list(map(int, (vonk.folder / "pids").read_text().split()))
        try:
            wait_until(lambda: not any(map(is_running, pids)))
        finally:
            for pid in filter(is_running, pids):
                os.kill(pid, 9)


def test_settings_choose_the_worker(vonk: Vonk) -> None:
    job = vonk.job("""
        import os
        def ask(function):
            return spark.range(0, 1, 1, 1).select(F.udf(lambda _: function())("id")).first()[0]
        print(ask(os.getpid) == ask(os.getpid), ask(lambda: os.getenv("SHOP")))
        spark.stop()
        builder = SparkSession.builder.config("spark.executorEnv.SHOP", "Gouda")
        spark = builder.config("spark.python.worker.reuse", False).getOrCreate()
        print(ask(os.getpid) == ask(os.getpid), ask(lambda: os.getenv("SHOP")))
    """)
    assert vonk("run", "-c", "spark.executorEnv.SHOP=Delft", job).stdout == "True Delft\nFalse Gouda\n"


@pytest.mark.parametrize("prefix", ["spark.python.worker", "spark.sql.execution.pyspark.udf"])
def test_a_silent_worker_is_killed_if_asked(vonk: Vonk, prefix: str) -> None:
    job = vonk.job("import time\nspark.range(1).select(F.udf(lambda _: time.sleep(600))('id')).collect()")
    settings = ["-c", f"{prefix}.idleTimeoutSeconds=1", "-c", f"{prefix}.killOnIdleTimeout=true"]
    assert "was silent for 1s" in vonk("run", *settings, job, code=1).stderr


def test_an_iterator_that_is_stopped_early_does_not_take_that_for_the_end(vonk: Vonk) -> None:
    job = vonk.job("""
        import os, pathlib
        from collections.abc import Iterator
        import pandas as pd
        @F.pandas_udf("long")
        def worker(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            try:
                yield from (batch * 0 + os.getpid() for batch in batches)
                pathlib.Path("finished").touch()
            finally:
                pathlib.Path("cleaned up").touch()
        frame = spark.range(0, 10**9, 1, 1).select(worker("id").alias("pid")).where("pid > 0")
        workers = {frame.first().pid for _ in range(10)}
        print(len(workers) < 10, os.path.exists("cleaned up"), os.path.exists("finished"))
    """)
    assert vonk("run", job).stdout == "True True False\n"


def test_wide_rows_that_wait_for_a_pandas_function_stay_within_the_memory(vonk: Vonk) -> None:
    job = vonk.job("""
        wide = spark.range(0, 10_000, 1, 1).withColumn("text", F.rpad(F.col("id").cast("string"), 20_000, "x"))
        doubled = F.pandas_udf(lambda ids: ids * 2, "long").asNondeterministic()
        frame = wide.withColumn("noise", F.concat("text", F.rand().cast("string"))).withColumn("twice", doubled("id"))
        print(frame.agg(F.sum(F.col("twice") - F.col("id")), F.count(F.when(F.length("noise") > 0, 1))).first()[:])
    """)
    assert vonk("run", "--memory", "128m", "-c", "spark.vonk.batchSize=128", job).stdout == "(49995000, 10000)\n"
