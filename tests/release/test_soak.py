"""One server answers 10,000 mixed queries, and holds no more at the end than after the first third."""

import contextlib
import random
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from pyspark import errors
from pyspark.sql import functions as F

from harness import Vonk, wait_until
from remote import connect, metrics

SESSIONS, QUERIES_EACH = 40, 250


def grouping(spark: Any, n: int, folder: Path) -> None:
    assert spark.sql(f"SELECT count(DISTINCT id % {n}) FROM range(5000)").first()[0] == n


def joining(spark: Any, n: int, folder: Path) -> None:
    assert spark.range(2000).join(spark.range(n).hint(["merge", "broadcast", "shuffle_hash"][n % 3]), "id").count() == n


def ranking(spark: Any, n: int, folder: Path) -> None:
    assert spark.sql(f"SELECT rank() OVER (ORDER BY id) r FROM range({n}) ORDER BY r DESC").first()[0] == n


def patterns(spark: Any, n: int, folder: Path) -> None:
    word = f"w{random.getrandbits(64)}"  # Whatever is cached by its text must be bounded.
    query = f"SELECT regexp_extract('{word}' || id, '{word}(.*)'), date_format(now(), \"'{word}'\") FROM range({n})"
    assert tuple(spark.sql(query).first()) == ("0", word)


def caching(spark: Any, n: int, folder: Path) -> None:
    cached = spark.range(n).selectExpr("md5(string(id))").cache()
    assert cached.count() == n
    if n % 2:
        cached.unpersist()
    else:
        spark.catalog.clearCache()


def checkpointing(spark: Any, n: int, folder: Path) -> None:
    assert spark.range(n).localCheckpoint().count() == n


def files(spark: Any, n: int, folder: Path) -> None:
    form = ["parquet", "csv", "json"][n % 3]
    spark.range(n).write.save(str(folder / form), form, "overwrite")
    assert spark.read.load(str(folder / form), form).count() == n


def python(spark: Any, n: int, folder: Path) -> None:
    assert spark.range(1).select(F.udf(lambda: n, "int")()).first()[0] == n


def failing(spark: Any, n: int, folder: Path) -> None:
    with pytest.raises(errors.PySparkException):
        spark.sql(["SELEC 1", "SELECT nothing", f"SELECT sum(1 / (id - {n})) FROM range(2000)"][n % 3]).collect()


def abandoning(spark: Any, n: int, folder: Path) -> None:
    with contextlib.closing(spark.range(300_000).toLocalIterator()) as rows:
        assert next(rows).id == 0


KINDS: dict[Callable[[Any, int, Path], None], int] = {
    grouping: 20,
    joining: 20,
    ranking: 10,
    patterns: 10,
    caching: 10,
    checkpointing: 5,
    files: 10,
    python: 5,
    failing: 9,
    abandoning: 1,
}


def test_memory_files_and_goroutines_stay_flat(vonk: Vonk) -> None:
    choice, samples = random.Random(1), []
    with vonk.serve("--master", "local[2]") as server:
        for _ in range(SESSIONS):
            spark = connect(server)
            spark._set_default_and_active_session(spark)  # The client looks for it after a checkpoint.
            for kind in choice.choices(list(KINDS), list(KINDS.values()), k=QUERIES_EACH):
                kind(spark, choice.randint(1, 1000), vonk.folder)
            spark.stop()
            wait_until(lambda: metrics(server)["vonk_queries_running"] == 0)
            samples.append(metrics(server))
            print(samples[-1])
    third = SESSIONS // 3
    for name, slack in {"go_gc_heap_live_bytes": 8 << 20, "process_open_fds": 4, "go_goroutines": 4}.items():
        values = [sample[name] for sample in samples]
        middle, last = statistics.median(values[third:-third]), statistics.median(values[-third:])
        assert last <= middle + slack, name
