"""The two things for which DataFrame scripts reach into the JVM: Hadoop's settings, and a log4j logger."""

import functools
import sys
import time
from typing import Any

from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession

from vonk.shim import session
from vonk.shim.patching import Function, around
from vonk.shim.refusal import Partial, refuse

#: From the one that shows most to the one that shows least.
LOG_LEVELS = ("ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF")


class HadoopConfiguration(Partial):
    _stands_for = "Hadoop's Configuration"

    def set(self, name: str, value: object) -> None:
        session.get_or_create({}).conf.set("spark.hadoop." + name, value)

    setBoolean = setInt = setLong = set

    def get(self, name: str, default: str | None = None) -> Any:
        return session.get_or_create({}).conf.get("spark.hadoop." + name, default)

    def unset(self, name: str) -> None:
        session.get_or_create({}).conf.unset("spark.hadoop." + name)


class JavaSparkContext(Partial):
    _stands_for = "SparkContext._jsc"

    def hadoopConfiguration(self) -> HadoopConfiguration:
        return HadoopConfiguration()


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


def install() -> None:
    SparkSession._jvm, SparkSession._jsc = Package(), JavaSparkContext()
    for owner, member in ((DataFrame, "_jdf"), (SparkSession, "_jsparkSession")):

        @around(owner, "__getattr__")
        def refuse_twin(original: Function, self: Any, name: str, member: str = member) -> Any:
            return refuse(f"the JVM object {name}") if name == member else original(self, name)
