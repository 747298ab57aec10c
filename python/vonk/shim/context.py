"""The parts of SparkContext and SQLContext that DataFrame scripts rely on."""

import getpass
import html
import os
import sys
import uuid
from collections.abc import Iterable
from typing import Any, ClassVar, TypeVar

import pyspark
from pyspark.sql import functions

from vonk.shared import Broadcast
from vonk.shim import engine, jvm, origin, session
from vonk.shim.patching import Function
from vonk.shim.rdd import FrameRDD, ListRDD
from vonk.shim.refusal import Partial

T = TypeVar("T")

_GROUP = "spark.jobGroup.id"
_DESCRIPTION = "spark.job.description"
# Hadoop's setting, by its new and its old name.
_RECURSIVE_INPUT = ("mapreduce.input.fileinputformat.input.dir.recursive", "mapred.input.dir.recursive")


def _spark() -> Any:
    return session.get_or_create({})


def _group_tag(group: str) -> str:
    # A tag may not hold a comma.
    return "job-group-" + group.encode().hex()


def _repartition_in_order(frame: Any, partitions: int) -> Any:
    """Divides a DataFrame among more partitions, and keeps its order."""
    numbered = frame.withColumn("position", functions.monotonically_increasing_id())
    return numbered.repartitionByRange(partitions, "position").sortWithinPartitions("position").drop("position")


class SparkContext(Partial):
    """The application. It has no state of its own, so every instance is the same."""

    _stands_for = "SparkContext"
    _jvm, _jsc = jvm.Package(), jvm.JavaSparkContext()
    pythonVer = "{}.{}".format(*sys.version_info)

    # pyspark reads these to learn that there is no JVM.
    _active_spark_context: ClassVar[None] = None
    _gateway: ClassVar[None] = None

    def __init__(self, master: str | None = None, appName: str | None = None, *, conf: Any = None) -> None:
        options = dict(conf.getAll()) if conf is not None else {}
        options.update({key: value for key, value in (("spark.master", master), ("spark.app.name", appName)) if value})
        session.get_or_create(options)

    @classmethod
    def getOrCreate(cls, conf: Any = None) -> "SparkContext":
        return cls(conf=conf)

    def __reduce__(self) -> str:
        raise TypeError("a UDF cannot use the SparkContext, which exists only in the script's own process")

    def __repr__(self) -> str:
        return f"<SparkContext master={self.master} appName={self.appName}>"

    def _repr_html_(self) -> str:
        """A notebook shows this for the context, and as a part of the session."""
        return f"<pre>{html.escape(repr(self))}</pre>"

    def __enter__(self) -> "SparkContext":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        running = session.running()
        if running is not None:
            running.stop()

    @property
    def appName(self) -> str:
        return session.settings["spark.app.name"]

    @property
    def applicationId(self) -> str:
        return session.settings["spark.app.id"]

    @property
    def master(self) -> str:
        return session.settings["spark.master"]

    @property
    def startTime(self) -> int:
        return int(session.settings["spark.app.startTime"])

    @property
    def uiWebUrl(self) -> str | None:
        return session.application["ui"] or None

    @property
    def version(self) -> str:
        return str(_spark().version)

    @property
    def defaultParallelism(self) -> int:
        return session.default_parallelism()

    @property
    def defaultMinPartitions(self) -> int:
        return min(self.defaultParallelism, 2)

    @property
    def _conf(self) -> Any:
        return self.getConf()

    def getConf(self) -> Any:
        return pyspark.SparkConf().setAll(list(session.settings.items()))

    def sparkUser(self) -> str:
        return os.environ.get("SPARK_USER") or getpass.getuser()

    def setLogLevel(self, logLevel: str) -> None:
        """Sets the level of the script's own loggers. The engine prints only warnings, once each."""
        if logLevel.upper() not in jvm.LOG_LEVELS:
            raise ValueError(f"the log level {logLevel!r} is not one of {', '.join(jvm.LOG_LEVELS)}")
        jvm.Logger.level = logLevel.upper()

    def setCheckpointDir(self, dirName: str) -> None:
        folder = os.path.join(dirName if ":" in dirName else os.path.abspath(dirName), str(uuid.uuid4()))
        if ":" not in dirName:
            os.makedirs(folder)
        session.settings["spark.checkpoint.dir"] = folder
        origin.application["spark.checkpoint.dir"] = folder

    def getCheckpointDir(self) -> str | None:
        return session.settings.get("spark.checkpoint.dir")

    def setLocalProperty(self, key: str, value: str | None) -> None:
        properties = origin.thread.properties
        if key == _GROUP and key in properties:
            _spark().removeTag(_group_tag(properties[key]))
        if value is None:
            properties.pop(key, None)
            return
        properties[key] = value
        if key == _GROUP:
            _spark().addTag(_group_tag(value))

    def getLocalProperty(self, key: str) -> str | None:
        return origin.thread.properties.get(key)

    def setJobDescription(self, value: str | None) -> None:
        self.setLocalProperty(_DESCRIPTION, value)

    def setJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> None:
        self.setLocalProperty(_GROUP, groupId)
        self.setJobDescription(description)

    def cancelJobGroup(self, groupId: str) -> None:
        _spark().interruptTag(_group_tag(groupId))

    def addJobTag(self, tag: str) -> None:
        _spark().addTag(tag)

    def removeJobTag(self, tag: str) -> None:
        _spark().removeTag(tag)

    def getJobTags(self) -> set[str]:
        return set(_spark().getTags()) - {_group_tag(origin.thread.properties.get(_GROUP, ""))}

    def clearJobTags(self) -> None:
        for tag in self.getJobTags():
            self.removeJobTag(tag)

    def cancelJobsWithTag(self, tag: str) -> None:
        _spark().interruptTag(tag)

    def cancelAllJobs(self) -> None:
        _spark().interruptAll()

    def addPyFile(self, path: str) -> None:
        session.ship(_spark(), path, "pyfile")

    def addFile(self, path: str) -> None:
        session.ship(_spark(), path, "file")

    def addArchive(self, path: str) -> None:
        session.ship(_spark(), path, "archive")

    def broadcast(self, value: T) -> Broadcast[T]:
        return Broadcast.of(value)

    def parallelize(self, c: Iterable[T], numSlices: int | None = None) -> ListRDD[T]:
        return ListRDD(c, self.defaultParallelism if numSlices is None else int(numSlices))

    def range(self, start: int, end: int | None = None, step: int = 1, numSlices: int | None = None) -> ListRDD[int]:
        return self.parallelize(range(0, start, step) if end is None else range(start, end, step), numSlices)

    def textFile(self, name: str, minPartitions: int | None = None, use_unicode: bool = True) -> FrameRDD:
        hadoop = jvm.HadoopConfiguration()
        recursive = any(str(hadoop.get(key)).lower() == "true" for key in _RECURSIVE_INPUT)
        lines = _spark().read.text(name.split(","), recursiveFileLookup=recursive or None)
        if minPartitions and lines.rdd.getNumPartitions() < minPartitions:
            lines = _repartition_in_order(lines, minPartitions)
        return FrameRDD(lines if use_unicode else lines.select(lines.value.cast("binary")), single=True)

    def emptyRDD(self) -> ListRDD[Any]:
        return ListRDD([], 1)


class SQLContext:
    """The entry point before SparkSession, which it now merely wraps."""

    def __init__(self, sparkContext: object = None, sparkSession: Any = None) -> None:
        self.sparkSession = sparkSession or _spark()
        self.setConf, self.getConf = self.sparkSession.conf.set, self.sparkSession.conf.get

    @classmethod
    def getOrCreate(cls, sc: object) -> "SQLContext":
        return cls(sc)

    def registerDataFrameAsTable(self, df: Any, tableName: str) -> None:
        df.createOrReplaceTempView(tableName)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.sparkSession, name)


#: The context of every session.
CONTEXT = object.__new__(SparkContext)


def sql_context_of(frame: Any) -> SQLContext:
    return SQLContext(None, frame.sparkSession)


def fill_conf(original: Function, conf: Any, loadDefaults: bool = True) -> None:
    """Under spark-submit a new SparkConf holds what the command line set."""
    original(conf, loadDefaults)
    if loadDefaults:
        conf.setAll(list((engine.launch["conf"] or {}).items()))
