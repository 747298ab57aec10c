"""Gives every test suite the fixture `spark`. Nothing starts until a test asks for it."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import pytest

import vonk

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


@pytest.fixture(scope="session")
def vonk_conf() -> Mapping[str, object]:
    """The settings of `spark`. Override this fixture to choose some."""
    return {}


@pytest.fixture(scope="session")
def spark(vonk_conf: Mapping[str, object], tmp_path_factory: pytest.TempPathFactory) -> Iterator["SparkSession"]:
    """A session on vonk's engine, with a warehouse and an event log in a temporary folder."""
    folder = tmp_path_factory.mktemp("vonk")
    session = vonk.session({"spark.sql.warehouse.dir": folder / "warehouse", "spark.eventLog.dir": folder, **vonk_conf})
    yield session
    session.stop()
