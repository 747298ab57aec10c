"""Imports the Spark Connect client without pandas and pyspark's test helpers.

The client imports both at its top, which takes longer than all the rest of a short script. While it loads
they are stand-ins; afterwards a stand-in passes each use on to the real module.
"""

import contextlib
import importlib
import sys
import types
from collections.abc import Iterator
from typing import Any

from vonk import lean

#: The shim changes private parts of the client, so `make test-release` runs each of these minor releases.
TESTED_RELEASES = ((4, 0), (4, 1), (4, 2), (4, 3))


class _DeferredName(type):
    """Stands for a class or function that the client took from pandas while loading."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return getattr(importlib.import_module(cls.__module__), cls.__name__)(*args, **kwargs)

    def __instancecheck__(cls, value: object) -> bool:
        real = sys.modules.get(cls.__module__)
        return real is not None and isinstance(value, getattr(real, cls.__name__))


class _DeferredModule(types.ModuleType):
    def __init__(self, name: str, *deferred: str) -> None:
        super().__init__(name)
        vars(self).update({member: _DeferredName(member, (), {"__module__": name}) for member in deferred})

    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            raise AttributeError(name)
        return getattr(importlib.import_module(self.__name__), name)


@contextlib.contextmanager
def _replaced(module: types.ModuleType, name: str, value: object) -> Iterator[None]:
    names = vars(module)
    before = {name: names[name]} if name in names else {}
    names[name] = value
    try:
        yield
    finally:
        del names[name]
        names.update(before)


def _check_release(version: str) -> None:
    major, minor = map(int, version.split(".")[:2])
    oldest, newest = ("{}.{}".format(*TESTED_RELEASES[i]) for i in (0, -1))
    if (major, minor) < TESTED_RELEASES[0]:
        sys.exit(f"vonk: {sys.executable} has PySpark {version}, but vonk needs {oldest} or later")
    if (major, minor) not in TESTED_RELEASES:
        print(
            f"vonk: warning: PySpark {version} has not been tested with this release of vonk. "
            f"If the job misbehaves, upgrade vonk or install PySpark {newest}.",
            file=sys.stderr,
        )


def import_client() -> None:
    """Loads the client, or ends the process with a message that says what to install."""
    try:
        import pyspark

        _check_release(pyspark.__version__)
        try:
            _import_lean()
        except (AttributeError, ImportError):
            # This release of the client wants more of pandas than the stand-ins have.
            importlib.import_module("pyspark.sql.connect.session")
    except ImportError as error:
        sys.exit(
            f"vonk: {sys.executable} cannot load the PySpark client: {error}\n"
            "Install it with `pip install pyspark-client` (or 'pyspark[connect]'), or set PYSPARK_PYTHON."
        )


def _import_lean() -> None:
    lean.hide_pandas_from_pyarrow()
    # Newer clients check their dependencies in this very import. That loads pandas, and takes a main module
    # without a file for a run of their own doctests.
    with (
        _replaced(sys.modules["__main__"], "__file__", ""),
        _replaced(importlib.import_module("pyspark.sql.pandas.utils"), "require_minimum_pandas_version", lambda: None),
    ):
        from pyspark.sql.connect import utils

    testing = _DeferredModule("pyspark.testing.utils")
    vars(testing)["should_test_connect"] = True
    candidates = [
        _DeferredModule("pandas", "DataFrame"),
        _DeferredModule("pandas.api.types", "is_datetime64_dtype", "is_timedelta64_dtype"),
        testing,
    ]
    stand_ins = {module.__name__: module for module in candidates if module.__name__ not in sys.modules}
    sys.modules.update(stand_ins)
    try:
        with _replaced(utils, "check_dependencies", lambda *_: None):
            importlib.import_module("pyspark.sql.connect.session")
    finally:
        for name in stand_ins:
            del sys.modules[name]
