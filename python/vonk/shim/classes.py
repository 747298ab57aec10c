"""Makes the client's objects real instances of the classes that scripts import.

pyspark.sql.SparkSession, Catalog, DataFrameReader and the like are unrelated to their Spark Connect versions. So the
public class gets the members of Connect's, and objects are made from a subclass of both that looks in the public class
first. isinstance, mocks and added methods then work as on classic Spark, even in modules that were imported earlier.
"""

import functools
import importlib
import importlib.util
import inspect
from typing import Any

from pyspark.sql.connect.column import Column
from pyspark.sql.connect.dataframe import DataFrame, DataFrameNaFunctions, DataFrameStatFunctions

# By their module, under both pyspark.sql and pyspark.sql.connect.
_CLASSES = {
    "catalog": ["Catalog"],
    "conf": ["RuntimeConfig"],
    "group": ["GroupedData"],
    "merge": ["MergeIntoWriter"],
    "observation": ["Observation"],
    "readwriter": ["DataFrameReader", "DataFrameWriter", "DataFrameWriterV2"],
    "session": ["SparkSession"],
    "streaming.query": ["StreamingQuery", "StreamingQueryManager"],
    "streaming.readwriter": ["DataStreamReader", "DataStreamWriter"],
    "tvf": ["TableValuedFunction"],
    "udf": ["UDFRegistration"],
    "udtf": ["UDTFRegistration"],
}
_NAMES_IN_CONNECT = {"RuntimeConfig": "RuntimeConf"}

# Connect's versions of these already subclass the public ones, as those of pyspark.sql.classic do.
_SUBCLASSES = {"column": [Column], "dataframe": [DataFrame, DataFrameNaFunctions, DataFrameStatFunctions]}


def _is_instance_member(member: object) -> bool:
    """Leaves out the state of the class and what is called on it, such as the default session and the builder."""
    return inspect.isfunction(member) or type(member) in (property, functools.cached_property)


def _merge(public: Any, connect: Any) -> None:
    for base in reversed(connect.__mro__):
        for name, member in vars(base).items():
            if _is_instance_member(member):
                setattr(public, name, member)

    def new(*_: object, **__: object) -> object:
        return object.__new__(merged)

    merged = type(public.__name__, (public, connect), {"__module__": public.__module__, "__new__": new})
    connect.__new__ = new


def install() -> None:
    for module, names in _CLASSES.items():
        public = importlib.import_module(f"pyspark.sql.{module}")
        connect = importlib.import_module(f"pyspark.sql.connect.{module}")
        for name in names:
            _merge(getattr(public, name), getattr(connect, _NAMES_IN_CONNECT.get(name, name)))

    # Since PySpark 4, a mock of a DataFrame's method has to name this package, which pyspark-client lacks.
    if importlib.util.find_spec("pyspark.sql.classic"):
        for module, subclasses in _SUBCLASSES.items():
            classic = importlib.import_module(f"pyspark.sql.classic.{module}")
            vars(classic).update({subclass.__name__: subclass for subclass in subclasses})
