"""Apache Spark's daemons on loopback, from the pyspark package. Run this file for a master and two workers."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyspark

HOME = Path(pyspark.__file__).parent
HOST = "127.0.0.1"
START_SECONDS = 180


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def daemon(log: Path, ready: str, main: str, *args: object, options: str = "") -> Iterator[int]:
    """Runs a class of Spark's until its log says `ready`, and yields its process group, which holds its executors."""
    env = os.environ | {
        "SPARK_HOME": str(HOME),
        "SPARK_LOCAL_IP": HOST,
        "SPARK_LOCAL_DIRS": str(log.parent),
        "SPARK_DAEMON_JAVA_OPTS": f"-XX:TieredStopAtLevel=1 -XX:+UseSerialGC {options}",
        "PYSPARK_PYTHON": sys.executable,
    }
    command = [str(part) for part in (HOME / "bin/spark-class", f"org.apache.spark.deploy.{main}", *args)]
    with log.open("w") as output:
        process = subprocess.Popen(command, env=env, stdout=output, stderr=output, start_new_session=True)
    try:
        deadline = time.monotonic() + START_SECONDS
        while ready not in log.read_text():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{main} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.1)
        yield process.pid
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@dataclass
class Cluster:
    url: str
    workers: list[int]
    folder: Path

    def flags(self) -> list[str]:
        """Returns the flags of a job that waits for an executor on each worker."""
        both = ["spark.cores.max=2", "spark.scheduler.minRegisteredResourcesRatio=1", "spark.sql.session.timeZone=UTC"]
        both.append("spark.scheduler.maxRegisteredResourcesWaitingTime=10min")
        return ["--master", self.url, "--executor-memory", "600m", *(f"--conf={setting}" for setting in both)]

    def executor_on_first_worker(self) -> str:
        """Returns its id in the latest application."""
        return max((self.folder / "a").glob("app-*/*")).name


@contextlib.contextmanager
def standalone(folder: Path) -> Iterator[Cluster]:
    port = free_port()
    cluster = Cluster(f"spark://{HOST}:{port}", [], folder)
    common = ("--host", HOST, "--webui-port", 0)
    with contextlib.ExitStack() as stack:
        no_rest = "-Dspark.master.rest.enabled=false"
        stack.enter_context(
            daemon(folder / "master.log", "ALIVE", "master.Master", *common, "-p", port, options=no_rest)
        )
        for name in ("a", "b"):
            args = (*common, "--cores", 1, "--memory", "1g", "--work-dir", folder / name, cluster.url)
            worker = daemon(folder / f"{name}.log", "Successfully registered", "worker.Worker", *args)
            cluster.workers.append(stack.enter_context(worker))
        yield cluster


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temp, standalone(Path(temp)) as up, contextlib.suppress(KeyboardInterrupt):
        print(f"PYSPARK_PYTHON={sys.executable} ./vonk run --master {up.url} examples/branch_totals.py", flush=True)
        signal.pause()
