"""Makes the classic SparkSession builder hand out sessions on the engine."""

import atexit
import importlib
import sys
import threading
from collections.abc import Iterator
from typing import Any

from pyspark.sql import SparkSession as Classic
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession

from vonk.shared import SparkFiles
from vonk.shim import engine, origin
from vonk.shim.patching import Function, around

_TWINS = {"group": ["GroupedData"], "readwriter": ["DataFrameReader", "DataFrameWriter", "DataFrameWriterV2"]}

_lock = threading.RLock()

#: The application's settings, once the first session has started it.
settings: dict[str, str] = {}
#: Its cores, the path of its log, and the address of its UI.
application: dict[str, Any] = {}

# Collecting a session closes a pool that all sessions share, which can deadlock a running query.
_sessions: list[Any] = []


class _Session(SparkSession):  # type: ignore[misc]
    """A Connect session that passes for the class that scripts import, which is no relation of it."""

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return Classic


def get_or_create(options: dict[str, Any]) -> Any:
    """Returns the running session with the options applied, or a new one."""
    with _lock:
        options = {key: str(value) for key, value in options.items() if value is not None}
        first = not settings
        if first:
            application.update(engine.start(options))
            settings.update(application["conf"])
        session = SparkSession.getActiveSession() or SparkSession._get_default_session() or new_session()
        SparkSession._set_default_and_active_session(session)
        if first:
            _ship(session)
            return session
        changed = {key: value for key, value in options.items() if value != settings.get(key) or "sql" in key}
        for key in ("spark.master", "spark.remote", "spark.app.name"):
            changed.pop(key, None)
        if changed:
            session.conf._set_all(configs=changed, silent=True)
        return session


def new_session() -> Any:
    session = _Session(connection=engine.Channel())
    # The engine is this process's parent: no connection breaks while it lives, and no retry helps once it is gone.
    session.client.disable_reattachable_execute()
    session.client.set_retry_policies([])
    if hasattr(session.client, "_cleanup_ml_cache"):
        atexit.unregister(session.client._cleanup_ml_cache)
    atexit.register(session.client.close)  # Left to Python's last steps, that may wait for ever.
    _sessions.append(session)
    return session


def _ship(session: Any) -> None:
    for key, kind in (("spark.submit.pyFiles", "pyfile"), ("spark.files", "file"), ("spark.archives", "archive")):
        for path in filter(None, settings.get(key, "").split(",")):
            ship(session, path.strip(), kind)


def ship(session: Any, path: str, kind: str) -> None:
    """Hands a file to the UDF workers, and makes Python code importable in the script as well."""
    session.addArtifacts(path, **{kind: True})
    if kind == "pyfile" and SparkFiles.getRootDirectory() not in sys.path:
        sys.path.insert(1, SparkFiles.getRootDirectory())
    importlib.invalidate_caches()


def _toLocalIterator(original: Function, frame: Any, *args: Any, **kwargs: Any) -> Iterator[Any]:
    rows = original(frame, *args, **kwargs)
    # The request is made when the first row is asked for.
    origin.thread.streaming = True
    try:
        first = next(rows, None)
    finally:
        origin.thread.streaming = False
    if first is not None:
        yield first
        yield from rows


def install() -> None:
    builder = Classic.Builder
    builder._validate_startup_urls = lambda _: None
    builder.getOrCreate = lambda self: get_or_create(self._options)
    # SparkSession(sc) is the old way to say the same.
    Classic.__new__ = lambda *_, **__: get_or_create({})
    SparkSession.newSession = lambda _: new_session()
    SparkSession.__enter__ = lambda self: self
    SparkSession.__exit__ = lambda self, *_: self.stop()
    around(DataFrame, "toLocalIterator")(_toLocalIterator)
    # Scripts test for these with isinstance, and the client's are no subclasses of them.
    for home, names in _TWINS.items():
        twins = importlib.import_module(f"pyspark.sql.connect.{home}")
        for module in (sys.modules["pyspark.sql"], sys.modules[f"pyspark.sql.{home}"]):
            vars(module).update({name: getattr(twins, name) for name in names})
