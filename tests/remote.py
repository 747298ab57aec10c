"""Talks to a running `vonk serve`."""

import atexit
import os
import urllib.request
from typing import Any

from pyspark.sql.connect.session import SparkSession

from harness import Server

# Collecting a session closes a pool that all share, which can deadlock the client.
_sessions: list[Any] = []


def connect(server: Server, parameters: str = "") -> Any:
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    session = SparkSession(connection=f"{server.url}/;{parameters}".rstrip("/;"))
    session.client.set_retry_policies([])
    _sessions.append(session)
    # The client's own last words go to a server that is gone, and a channel that is open after them may never close.
    atexit.unregister(session.client._cleanup_ml_cache)
    atexit.register(session.client.close)
    return session


def metrics(server: Server, **headers: str) -> dict[str, int]:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(server.ui + "/metrics", headers=headers)) as response:
        lines = response.read().decode().splitlines()
    return {name: int(value) for name, value in (line.split() for line in lines if not line.startswith("#"))}
