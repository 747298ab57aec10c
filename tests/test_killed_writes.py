"""A write that is killed at any moment leaves the old rows or the new. KILLS sets how often that is tried."""

import os
import random
import time

import pytest

from harness import Vonk

ROWS = 200_000


@pytest.mark.parametrize(("kind", "mode"), [("parquet", "static"), ("parquet", "dynamic"), ("delta", "static")])
def test_killed_overwrite(vonk: Vonk, kind: str, mode: str) -> None:
    def overwrite(version: int) -> list[str]:
        query = f"INSERT OVERWRITE t SELECT {version}, id, id % 40 FROM range({ROWS})"
        return ["sql", "--conf", f"spark.sql.sources.partitionOverwriteMode={mode}", "-e", query]

    vonk("sql", "-e", f"CREATE TABLE t (version INT, id BIGINT, part INT) USING {kind} PARTITIONED BY (part)")
    start = time.monotonic()
    vonk(*overwrite(0))
    duration, moments, current = time.monotonic() - start, random.Random(1), 0
    for version in range(1, 1 + int(os.environ.get("KILLS", "4"))):
        process = vonk.start(*overwrite(version))
        time.sleep(duration * moments.uniform(0.2, 1.3))
        process.kill()
        process.communicate()
        found = vonk("sql", "-e", "SELECT concat_ws(':', min(version), max(version), count(*)) FROM t").stdout
        if f"{version}:{version}:{ROWS}" in found:
            current = version
        assert f"{current}:{current}:{ROWS}" in found
