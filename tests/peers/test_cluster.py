"""vonk run on a real standalone cluster. The last test kills one of its two workers."""

import os
import re
import signal
from collections.abc import Iterator

import pyarrow.parquet
import pytest

from harness import EXAMPLES, ROOT, TIMEOUT, Vonk, reports_on, wait_until
from peers.cluster import Cluster, standalone

QUICK_JVM = "--conf=spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with standalone(tmp_path_factory.mktemp("cluster")) as started:
        yield started


def test_the_example_gives_the_same_rows_on_both(vonk: Vonk, cluster: Cluster, request: pytest.FixtureRequest) -> None:
    example, recorded = EXAMPLES / "branch_totals.py", ROOT / "tests/branch_totals.out"
    on_cluster = vonk("run", *cluster.flags(), QUICK_JVM, example, vonk.folder / "spark", "--rows", 100_000)
    if request.config.getoption("--record"):
        recorded.write_text(on_cluster.stdout)
    assert on_cluster.stdout == recorded.read_text()
    assert vonk.diagnosis()["app"]["cores"] == 2
    on_vonk = vonk("run", example, "vonk", "--rows", 100_000)
    assert reports_on("branch totals", on_vonk.stderr)
    assert reports_on("branch totals", on_cluster.stderr)

    ours, theirs = (pyarrow.parquet.read_table(vonk.folder / side / "totals") for side in ("vonk", "spark"))
    assert ours.num_rows == 501
    assert ours.sort_by("name").to_pylist() == theirs.sort_by("name").to_pylist()


def test_a_killed_worker_is_named(vonk: Vonk, cluster: Cluster) -> None:
    job = vonk.job("""
        import pathlib, time
        here = pathlib.Path.cwd()
        def hold(task):
            (here / f"task-{task}").touch()
            while here.exists() and not (here / "go").exists():
                time.sleep(0.05)
        spark.sparkContext.setLogLevel("OFF")
        spark.sparkContext.parallelize(range(2), 2).foreach(hold)
    """)
    process = vonk.start("run", *cluster.flags(), QUICK_JVM, "-c", "spark.log.level=ERROR", job)
    try:
        wait_until(lambda: len(list(vonk.folder.glob("task-*"))) == 2 or process.poll() is not None)
        os.killpg(cluster.workers[0], signal.SIGKILL)
        vonk.write("go", "")
        stderr = process.communicate(timeout=TIMEOUT)[1]
    finally:
        process.terminate()
    assert process.returncode == 0, stderr[-3000:]
    (lost,) = (finding for finding in vonk.diagnosis()["findings"] if finding["rule"] == "executor-lost")
    assert re.search(rf"(?i)executor {cluster.executor_on_first_worker()}\b", str(lost))
