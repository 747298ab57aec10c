"""The two things for which DataFrame scripts reach into the JVM: Hadoop's settings, and a log4j logger."""

import functools
import sys
import time
from typing import Any

from pyspark.sql.utils import to_str

from vonk.shim import session
from vonk.shim.patching import Function
from vonk.shim.refusal import Partial, refuse

#: From the one that shows most to the one that shows least.
LOG_LEVELS = ("ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF")


class HadoopConfiguration(Partial):
    """All sessions of an application share these settings."""

    _stands_for = "Hadoop's Configuration"

    def set(self, name: str, value: object) -> None:
        key, text = "spark.hadoop." + name, to_str(value)
        for spark in session.running_sessions():
            spark.conf.set(key, text)
        session.shared_settings[key] = text

    setBoolean = setInt = setLong = set

    def get(self, name: str, default: str | None = None) -> Any:
        return session.get_or_create({}).conf.get("spark.hadoop." + name, default)

    def unset(self, name: str) -> None:
        for spark in session.running_sessions():
            spark.conf.unset("spark.hadoop." + name)
        session.shared_settings.pop("spark.hadoop." + name, None)


class JavaSparkContext(Partial):
    _stands_for = "SparkContext._jsc"

    def hadoopConfiguration(self) -> HadoopConfiguration:
        return HadoopConfiguration()

    def addJar(self, path: str) -> None:
        """Does nothing. Whatever would use the jar is refused by name."""


class Logger(Partial):
    """Writes to stderr. The class's level is that of setLogLevel, and holds until a logger gets its own."""

    _stands_for = "log4j's Logger"
    level = "INFO"

    def __init__(self, name: str) -> None:
        self._name = name

    def setLevel(self, level: str) -> None:
        (self if self._name else Logger).level = level

    def _log(self, level: str, message: object) -> None:
        if LOG_LEVELS.index(level) >= LOG_LEVELS.index(self.level):
            print(time.strftime("%y/%m/%d %H:%M:%S"), level, f"{self._name}: {message}", file=sys.stderr)

    trace, debug = functools.partialmethod(_log, "TRACE"), functools.partialmethod(_log, "DEBUG")
    info, warn = functools.partialmethod(_log, "INFO"), functools.partialmethod(_log, "WARN")
    error, fatal = functools.partialmethod(_log, "ERROR"), functools.partialmethod(_log, "FATAL")


_logger = functools.cache(Logger)
_LOG4J: dict[str, Any] = {f"Level.{level}": level for level in LOG_LEVELS}
for _owner in ("LogManager", "Logger"):
    _LOG4J |= {f"{_owner}.getLogger": _logger, f"{_owner}.getRootLogger": lambda: _logger("")}
_MEMBERS = {"org.apache.log4j." + name: member for name, member in _LOG4J.items()}


class Package:
    """A dotted name in the JVM."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _MEMBERS.get(self._prefix + name) or Package(f"{self._prefix}{name}.")

    def __call__(self, *_: object) -> None:
        refuse(f"the JVM's {self._prefix.rstrip('.')}")


def refuse_java_object(original: Function, owner: Any, name: str) -> Any:
    if name in ("_jdf", "_jsparkSession"):
        refuse(f"the JVM object {name}")
    return original(owner, name)
