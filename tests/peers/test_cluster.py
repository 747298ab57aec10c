"""vonk run on a real standalone cluster. The last test kills one of its two workers."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator

import pyarrow.parquet
import pytest

from harness import EXAMPLES, ROOT, TIMEOUT, Vonk
from peers.cluster import Cluster, standalone

# The first query warms up both executors.
BUSY = """
    def work(tasks):
        spark.range(0, tasks * 400_000, 1, tasks).select(F.max(F.sha2(F.hex("id"), 512))).collect()
    work(4)
    print("busy", flush=True)
    work(30)
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with standalone(tmp_path_factory.mktemp("cluster")) as started:
        yield started


def flags(cluster: Cluster) -> list[str]:
    both = ["spark.cores.max=2", "spark.scheduler.minRegisteredResourcesRatio=1", "spark.sql.session.timeZone=UTC"]
    return ["--master", cluster.url, "--executor-memory", "600m", *(f"--conf={setting}" for setting in both)]


def start_busy(vonk: Vonk, cluster: Cluster) -> "subprocess.Popen[str]":
    process = vonk.start("run", *flags(cluster), "-c", "spark.log.level=ERROR", vonk.job(BUSY))
    assert process.stdout is not None
    assert "busy\n" in iter(process.stdout.readline, "")
    return process


def finish(process: "subprocess.Popen[str]") -> str:
    stderr = process.communicate(timeout=TIMEOUT)[1]
    assert process.returncode == 0, stderr[-3000:]
    return stderr


def test_the_example_gives_the_same_rows_on_both(vonk: Vonk, cluster: Cluster, request: pytest.FixtureRequest) -> None:
    example, recorded = EXAMPLES / "branch_totals.py", ROOT / "tests/branch_totals.out"
    on_cluster = vonk("run", *flags(cluster), example, vonk.folder / "spark", "--rows", 100_000)
    if request.config.getoption("--record"):
        recorded.write_text(on_cluster.stdout)
    assert on_cluster.stdout == recorded.read_text()
    assert vonk.diagnosis()["app"]["cores"] == 2
    on_vonk = vonk("run", example, "vonk", "--rows", 100_000)
    assert "branch totals" in on_vonk.stderr
    assert re.search("(?i)slowest stage", on_cluster.stderr)

    ours, theirs = (pyarrow.parquet.read_table(vonk.folder / side / "totals") for side in ("vonk", "spark"))
    assert ours.num_rows == 501
    assert ours.sort_by("name").to_pylist() == theirs.sort_by("name").to_pylist()


def test_a_slow_worker_is_named(vonk: Vonk, cluster: Cluster) -> None:
    process = start_busy(vonk, cluster)
    deadline = time.monotonic() + TIMEOUT
    while process.poll() is None and time.monotonic() < deadline:
        os.killpg(cluster.workers[0], signal.SIGSTOP)
        time.sleep(0.2)
        os.killpg(cluster.workers[0], signal.SIGCONT)
        time.sleep(0.025)
    assert "straggler" in finish(process)


def test_a_killed_worker_is_named(vonk: Vonk, cluster: Cluster) -> None:
    process = start_busy(vonk, cluster)
    time.sleep(2)
    os.killpg(cluster.workers[0], signal.SIGKILL)
    finish(process)
    assert "executor-lost" in [finding["rule"] for finding in vonk.diagnosis()["findings"]]
