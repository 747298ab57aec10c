"""Starts Spark's History Server and `vonk ui` on loopback, and asks them for JSON."""

import json
import os
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyspark

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]

    def get(self, route: str) -> Any:
        """The JSON at a route of /api/v1, or None if the server has none there or is not up yet."""
        try:
            with DIRECT.open(f"{self.url}/api/v1/{route}", timeout=600) as response:
                return json.load(response)
        except (urllib.error.URLError, ConnectionError):
            return None

    def page(self) -> str:
        """The front page, which says whether logs are still being read."""
        with DIRECT.open(self.url, timeout=600) as response:
            return str(response.read().decode())

    def wait_for(self, route: str, count: int = 1) -> Any:
        """Asks until the answer is a list of at least that length."""
        while len(answer := self.get(route) or []) < count:
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.process.args!r} has ended")
            time.sleep(0.01)
        return answer

    def peak_megabytes(self) -> float:
        """The most resident memory that it has had. Linux only."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def serve(command: list[str], port: int, env: dict[str, str]) -> Iterator[Server]:
    process = subprocess.Popen(command, env=os.environ | env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield Server(f"http://127.0.0.1:{port}", process)
    finally:
        process.terminate()
        process.wait()


@contextmanager
def spark(logs: Path, *settings: str) -> Iterator[Server]:
    port, home = free_port(), Path(pyspark.__file__).parent
    options = f"-Dspark.history.fs.logDirectory={logs.as_uri()} -Dspark.history.ui.port={port}"
    options += "".join(f" -D{setting}" for setting in settings)
    env = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_HISTORY_OPTS": options}
    with serve([str(home / "bin/spark-class"), "org.apache.spark.deploy.history.HistoryServer"], port, env) as server:
        yield server


@contextmanager
def vonk(binary: str, logs: Path, cache: Path | None = None) -> Iterator[Server]:
    """Without a cache folder, it starts with no index."""
    port = free_port()
    with tempfile.TemporaryDirectory() as empty:
        env = {"XDG_CACHE_HOME": str(cache or empty)}
        with serve([binary, "ui", str(logs), "--port", str(port)], port, env) as server:
            yield server
