"""What a script and its UDFs share under `vonk run`: broadcast values, shipped files and pyspark's names for them."""

import contextlib
import os
import pickle
import sys
import types
import uuid
from typing import Any, Generic, TypeVar

T = TypeVar("T")

# A worker unpickles a UDF for every query, but reads each broadcast value once.
_values: dict[str, Any] = {}


def artifacts() -> str:
    """Returns the folder in which the engine keeps this session's files."""
    return os.environ["VONK_ARTIFACTS"]


class Broadcast(Generic[T]):
    """A value that is written to a file once, so that closures carry only its name."""

    def __init__(self, path: str) -> None:
        self._path = path

    @classmethod
    def of(cls, value: T) -> "Broadcast[T]":
        from pyspark import cloudpickle

        path = os.path.join(artifacts(), f"broadcast-{uuid.uuid4()}")
        with open(path, "wb") as file:
            try:
                cloudpickle.dump(value, file)
            except Exception as error:
                raise pickle.PicklingError(f"cannot broadcast this value: {error}") from error
        return cls(path)

    @property
    def value(self) -> T:
        try:
            value: T = _values[self._path]
        except KeyError:
            if not os.path.exists(self._path):
                raise RuntimeError("this broadcast variable was destroyed") from None
            with open(self._path, "rb") as file:
                value = _values[self._path] = pickle.load(file)
        return value

    def unpersist(self, blocking: bool = False) -> None:
        _values.pop(self._path, None)

    def destroy(self, blocking: bool = False) -> None:
        self.unpersist()
        with contextlib.suppress(FileNotFoundError):
            os.remove(self._path)


def forget_destroyed_broadcasts() -> None:
    for path in [path for path in _values if not os.path.exists(path)]:
        del _values[path]


class SparkFiles:
    """Finds what `--files`, `--archives`, `addFile` and `addArtifacts` shipped."""

    @classmethod
    def get(cls, filename: str) -> str:
        return os.path.join(cls.getRootDirectory(), filename)

    @classmethod
    def getRootDirectory(cls) -> str:
        return os.path.join(artifacts(), "files")


def publish(module: str, **names: object) -> None:
    """Makes names importable from pyspark and from pyspark.MODULE, which the client-only package lacks."""
    import pyspark

    home = types.ModuleType(f"pyspark.{module}")
    vars(home).update(names)
    vars(pyspark).update(names, **{module: home})
    sys.modules[home.__name__] = home


def publish_shared() -> None:
    publish("files", SparkFiles=SparkFiles)
    publish("broadcast", Broadcast=Broadcast)
