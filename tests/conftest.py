import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import Vonk


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--record", action="store_true", help="rewrite tests/scripts/*.out with Apache Spark's answers")


def _fresh() -> Iterator[Vonk]:
    # pytest's own folders are too deep for the path of a socket.
    with tempfile.TemporaryDirectory(prefix="vonk-test-") as folder:
        yield Vonk(Path(folder).resolve())


vonk = pytest.fixture(_fresh, name="vonk")
shared_vonk = pytest.fixture(_fresh, name="shared_vonk", scope="module")
