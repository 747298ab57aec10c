"""Makes the SparkSession builder hand out sessions on the engine."""

import atexit
import contextlib
import importlib
import os
import sys
import threading
import warnings
from collections.abc import Mapping
from typing import Any, NoReturn

from pyspark.errors import AnalysisException, PySparkRuntimeError
from pyspark.sql import SparkSession as PublicSession
from pyspark.sql.connect import plan as plans
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.utils import to_str

from vonk.shared import SparkFiles
from vonk.shim import engine
from vonk.shim.patching import Function

ARROW = "spark.sql.execution.arrow.pyspark.enabled"

# These describe the application, and a builder that finds a running session ignores them.
_IDENTITY = ("spark.master", "spark.remote", "spark.app.name")
_SHIPPED = {"spark.submit.pyFiles": "pyfile", "spark.files": "file", "spark.archives": "archive"}

_lock = threading.RLock()

#: The application's settings, once the first session has started it.
settings: dict[str, str] = {}
#: Its cores, the path of its log, and the address of its UI.
application: dict[str, Any] = {}
#: How every new session differs from the settings that the engine started with. None stands for not set.
shared_settings: dict[str, str | None] = {}
#: Whether this is a script under `vonk run`, and not a process that called vonk.session().
is_script = False
# vonk.session() asks for the engine explicitly, and so overrules the SPARK_REMOTE that it finds.
_REMOTE_AT_START = os.environ.get("SPARK_REMOTE")

_first_options: dict[str, str] = {}

# Collecting a session closes a pool that all sessions share, which can deadlock a running query.
_sessions: list[Any] = []


def setting(spark: Any, key: str) -> str:
    """Reads a setting without spark.conf, which the script may have mocked."""
    (value,) = spark.client.get_configs(key)
    return str(value)


def is_enabled(spark: Any, key: str) -> bool:
    return setting(spark, key).strip().lower() == "true"


def default_parallelism() -> int:
    return int(settings.get("spark.default.parallelism") or application["cores"])


def running() -> Any:
    return SparkSession.getActiveSession() or SparkSession._get_default_session()


def running_sessions() -> list[Any]:
    """Returns the sessions that were not stopped, of which there is at least one."""
    get_or_create({})
    return [spark for spark in _sessions if not spark.is_stopped]


def get_or_create(given: Mapping[str, Any]) -> Any:
    """Returns the running session with the options applied, or a new one."""
    options = {key: to_str(value) for key, value in given.items() if value is not None}
    with _lock:
        _check_is_local(options)
        spark = running()
        if spark is None:
            spark = _start(options)
        elif options:
            _configure(spark, options)
        SparkSession._set_default_and_active_session(spark)
        PublicSession._instantiatedSession = SparkSession._get_default_session()
        return spark


def _check_is_local(options: Mapping[str, Any]) -> None:
    variable = os.environ.get("SPARK_REMOTE")
    addresses = {"spark.remote": options.get("spark.remote")}
    if is_script or variable != _REMOTE_AT_START:
        addresses["SPARK_REMOTE"] = variable
    for name, address in addresses.items():
        # With local or local[N], PySpark starts a server of its own.
        if address and not address.startswith("local"):
            _refuse_server(name, address)


def _refuse_server(source: str, address: str) -> NoReturn:
    server = address.partition(";")[0].rstrip("/")  # The parameters may hold a token.
    raise RuntimeError(
        f"{source} asks for the Spark Connect server {server}, but this process runs on vonk's own engine. "
        f"Remove {source}, or use that server by running the script with plain python and without vonk.session()"
    )


def _start(options: dict[str, str]) -> Any:
    """Returns the first session of the application, or the first one after stop()."""
    if application:
        spark = _restart(options)
    else:
        application.update(engine.start(options))
        settings.update(application["conf"])
        _first_options.update(options)
        spark = _connect()
    for key, kind in _SHIPPED.items():
        for path in filter(None, settings.get(key, "").split(",")):
            ship(spark, path.strip(), kind)
    return spark


def _restart(options: dict[str, str]) -> Any:
    """The engine keeps running with the first builder's options, so each later session has to differ from those."""
    master = options.get("spark.master", "local")
    if not master.startswith("local"):
        raise RuntimeError(f"the master {master} is a cluster, but vonk's engine runs on one machine")
    changes: dict[str, str | None] = {}
    # spark-submit forgets the options of a stopped context. PySpark that was started by plain Python keeps them.
    if is_script:
        changes = {key: (engine.launch["conf"] or {}).get(key) for key in _first_options if key not in _IDENTITY}
    changes |= options
    changes.pop("spark.master", None)  # The engine keeps its cores.

    spark = _connect_with(changes)
    shared_settings.clear()
    shared_settings.update(changes)
    settings.clear()
    settings.update({key: value for key, value in (application["conf"] | changes).items() if value is not None})
    return spark


def _connect_with(changes: Mapping[str, str | None]) -> Any:
    """Returns a new session with some settings changed, and those that are None unset."""
    spark = _connect()
    try:
        _configure(spark, changes)
    except Exception:
        spark.stop()
        raise
    for key in (key for key, value in changes.items() if value is None):
        with contextlib.suppress(AnalysisException):  # A static setting, such as the warehouse, has to stay.
            spark.conf.unset(key)
    return spark


def _configure(spark: Any, options: Mapping[str, str | None]) -> None:
    """Sets what differs. A setting that the engine refuses raises, and one that can no longer change only warns."""
    if changed := _differing(spark, options):
        spark.conf._set_all(configs=changed, silent=True)


def _differing(spark: Any, options: Mapping[str, Any]) -> dict[str, str]:
    current = spark.conf.getAll
    texts = {key: to_str(value) for key, value in options.items() if key not in _IDENTITY and value is not None}
    return {key: text for key, text in texts.items() if text != current.get(key)}


def _connect() -> Any:
    spark = SparkSession.__new__(SparkSession)
    SparkSession.__init__(spark, connection=engine.Channel())
    # The engine is this process's parent: no connection breaks while it lives, and no retry helps once it is gone.
    spark.client.disable_reattachable_execute()
    spark.client.set_retry_policies([])
    if hasattr(spark.client, "_cleanup_ml_cache"):
        atexit.unregister(spark.client._cleanup_ml_cache)
    atexit.register(spark.client.close)  # Left to Python's last steps, that may wait for ever.
    _sessions.append(spark)
    return spark


def ship(spark: Any, path: str, kind: str) -> None:
    """Hands a file to the UDF workers, and makes Python code importable in the script as well."""
    spark.addArtifacts(path, **{kind: True})
    if kind == "pyfile" and SparkFiles.getRootDirectory() not in sys.path:
        sys.path.insert(1, SparkFiles.getRootDirectory())
    importlib.invalidate_caches()


# Members of the builder and the session.


def getOrCreate(builder: Any) -> Any:
    _check_builder(builder)
    with _lock:
        was_built = getattr(running(), "_vonk_was_built", False)
        spark = get_or_create({} if was_built else builder._options)
        if was_built and builder._options:
            _configure_again(spark, builder._options)
        spark._vonk_was_built = True
        return spark


def _configure_again(spark: Any, options: Mapping[str, Any]) -> None:
    """Only a session's first builder chooses its static settings, such as the warehouse."""
    for key, value in _differing(spark, options).items():
        try:
            spark.conf.set(key, value)
        except AnalysisException as error:
            if error.getCondition() == "CANNOT_MODIFY_STATIC_CONFIG":
                warnings.warn(f"The session exists already, so the builder's {key} is not used.", stacklevel=3)
            else:
                _configure(spark, {key: value})


def create(builder: Any) -> NoReturn:
    _check_builder(builder)
    raise PySparkRuntimeError(
        errorClass="ONLY_SUPPORTED_WITH_SPARK_CONNECT", messageParameters={"feature": "SparkSession.builder.create"}
    )


def _check_builder(builder: Any) -> None:
    if channel := getattr(builder, "_channel_builder", None):
        _refuse_server("channelBuilder", channel.host)
    _check_is_local(builder._options)


def newSession(_: Any) -> Any:
    return _connect_with(shared_settings)


def table(original: Function, spark: Any, tableName: Any) -> Any:
    """The client goes through spark.read, which the script may have mocked alone."""
    if isinstance(tableName, str):
        return DataFrame(plans.Read(tableName), spark)
    return original(spark, tableName)


def stop(original: Function, spark: Any) -> None:
    original(spark)
    PublicSession._instantiatedSession = SparkSession._get_default_session()
