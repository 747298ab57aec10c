"""A write that is stopped at any moment leaves the old rows or the new. KILLS sets how often each kind is tried."""

import os
import random
import signal
import time

import pytest

from harness import BINARY, Vonk

ROWS = 50_000
KILLS = int(os.environ.get("KILLS", "3"))

# So many partitions make the commit a good part of the write.
NEW_ROWS = f"SELECT {{0}} version, id, int(id % 60) part FROM range({ROWS})"
CREATE = "CREATE TABLE t USING {0} PARTITIONED BY (part) AS " + NEW_ROWS.format(0)


def versions(vonk: Vonk) -> list[int]:
    """Returns the writes whose rows are in the table, after checking that all of each one's rows are."""
    query = "SELECT concat_ws(':', 'found', version, count(*), count(DISTINCT id)) FROM t GROUP BY version"
    found = [word.split(":")[1:] for word in vonk("sql", "-e", query).stdout.replace("|", " ").split() if ":" in word]
    found = [numbers for numbers in found if numbers[0].isdigit()]
    assert all(numbers[1:] == [str(ROWS)] * 2 for numbers in found), found
    return sorted(int(numbers[0]) for numbers in found)


@pytest.mark.parametrize(
    ("kind", "verb", "mode", "how"),
    [
        ("parquet", "OVERWRITE", "static", signal.SIGKILL),
        ("parquet", "OVERWRITE", "dynamic", signal.SIGKILL),
        ("csv", "INTO", "static", signal.SIGKILL),
        ("delta", "OVERWRITE", "static", signal.SIGKILL),
        ("parquet", "OVERWRITE", "dynamic", signal.SIGINT),
    ],
)
def test_stopped_write(vonk: Vonk, kind: str, verb: str, mode: str, how: signal.Signals) -> None:
    start = time.monotonic()
    vonk("sql", "-e", CREATE.format(kind))
    duration, moments, before = time.monotonic() - start, random.Random(1), [0]
    for version in range(1, 1 + KILLS):
        setting = f"spark.sql.sources.partitionOverwriteMode={mode}"
        process = vonk.start("sql", "--conf", setting, "-e", f"INSERT {verb} t {NEW_ROWS.format(version)}")
        time.sleep(duration * moments.uniform(0.2, 1.3))
        process.send_signal(how)
        process.communicate()
        new, found = [*before, version] if verb == "INTO" else [version], versions(vonk)
        assert found == new or (found == before and process.returncode != 0)
        before = found


@pytest.mark.parametrize("kind", ["parquet", "delta"])
def test_write_without_room(vonk: Vonk, kind: str) -> None:
    vonk("sql", "-e", CREATE.format(kind))
    large = f"INSERT OVERWRITE t SELECT 1, xxhash64(id), 0 FROM range({20 * ROWS})"
    done = vonk("-c", 'ulimit -f 1000; exec "$0" sql -e "$1"', BINARY, large, program="sh", code=1)
    assert "nothing was changed" in done.stderr
    assert versions(vonk) == [0]


@pytest.mark.parametrize("kind", ["parquet", "delta"])
def test_appends_of_two_processes(vonk: Vonk, kind: str) -> None:
    vonk("sql", "-e", f"CREATE TABLE t (id BIGINT) USING {kind}")
    each = 4 * KILLS
    scripts = [
        "".join(f"INSERT INTO t FROM range({n}00, {n + 1}00) SELECT *;" for n in range(first, 2 * each, 2))
        for first in (0, 1)
    ]
    for process in [vonk.start("sql", "-e", script) for script in scripts]:
        errors = process.communicate()[1]
        assert process.returncode == 0, errors
    found = vonk("sql", "-e", "SELECT concat_ws(':', count(*), count(DISTINCT id)) FROM t").stdout
    assert f"{200 * each}:{200 * each}" in found
