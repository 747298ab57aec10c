"""The DataFrame code in tests/frames gives on vonk what it gave on Apache Spark's Connect server."""

from collections.abc import Iterator
from pathlib import Path

import pytest

import snippets
from harness import Vonk


@pytest.fixture(scope="module")
def remote(shared_vonk: Vonk) -> Iterator[str]:
    with shared_vonk.serve("--master", "local[2]") as server:
        yield server.url


@pytest.mark.parametrize("path", snippets.FILES, ids=lambda path: path.stem)
def test_file(shared_vonk: Vonk, remote: str, path: Path) -> None:
    # A process of its own, since the client's time zone and its kind of session are global.
    shared_vonk(snippets.__file__, "check", "--remote", remote, path, program=shared_vonk.env["PYSPARK_PYTHON"])
