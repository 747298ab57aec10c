"""The doctor names the worker of a real cluster that gets a ninth of its time."""

import os
import re
import signal
import time
from pathlib import Path

from harness import TIMEOUT, Vonk
from peers.cluster import standalone

# The first query warms up both executors.
BUSY = """
    def work(tasks):
        spark.range(0, tasks * 400_000, 1, tasks).select(F.max(F.sha2(F.hex("id"), 512))).collect()
    work(4)
    print("busy", flush=True)
    work(30)
"""


def test_a_slow_worker_is_named(vonk: Vonk, tmp_path: Path) -> None:
    with standalone(tmp_path) as cluster:
        process = vonk.start("run", *cluster.flags(), "-c", "spark.log.level=ERROR", vonk.job(BUSY))
        assert process.stdout is not None
        assert "busy\n" in iter(process.stdout.readline, "")
        deadline = time.monotonic() + TIMEOUT
        while process.poll() is None and time.monotonic() < deadline:
            os.killpg(cluster.workers[0], signal.SIGSTOP)
            time.sleep(0.2)
            os.killpg(cluster.workers[0], signal.SIGCONT)
            time.sleep(0.025)
        print(process.communicate(timeout=TIMEOUT)[1][-3000:])
    assert process.returncode == 0
    slow = [finding for finding in vonk.diagnosis()["findings"] if finding["rule"] == "straggler"]
    assert re.search(rf"(?i)executor {cluster.executor_on_first_worker()}\b", str(slow))
