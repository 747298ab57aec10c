"""The few uses of RDDs that DataFrame scripts make. Any other is refused, with the way out."""

from collections.abc import Iterable
from typing import Any, Generic, NoReturn, TypeVar

from pyspark.sql import functions
from pyspark.sql.connect import plan as plans
from pyspark.sql.connect import proto
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.readwriter import DataFrameReader
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.connect.types import pyspark_types_to_proto_types
from pyspark.sql.types import StringType, StructType

from vonk.shared import publish
from vonk.shim import binding, engine, origin, session
from vonk.shim.patching import Function, around

T = TypeVar("T")


class NeedsSpark(NotImplementedError, AttributeError):
    """The script uses a part of PySpark that only Apache Spark has."""


def refuse(what: str) -> NoReturn:
    raise NeedsSpark(
        f"{origin.caller()[1]} uses {what}, which vonk's engine does not have. "
        "Use the DataFrame API there, or run the script on Apache Spark: vonk run --engine spark"
    )


class RDD(Generic[T]):
    """What `parallelize`, `df.rdd` and `df.toJSON` return."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        refuse(f"RDD.{name}")


class ListRDD(RDD[T]):
    def __init__(self, items: Iterable[T], slices: int) -> None:
        if slices < 1:
            raise ValueError("parallelize needs at least one slice")
        self._items, self._slices = list(items), slices

    def getNumPartitions(self) -> int:
        return self._slices

    def collect(self) -> list[T]:
        return list(self._items)

    def count(self) -> int:
        return len(self._items)

    def isEmpty(self) -> bool:
        return not self._items

    def toDF(self, schema: Any = None, sampleRatio: float | None = None) -> Any:
        return session.get_or_create({}).createDataFrame(self, schema)


class FrameRDD(RDD[Any]):
    """A DataFrame's rows or, with `single`, the values of its only column."""

    def __init__(self, frame: Any, single: bool = False) -> None:
        self._frame, self._single = frame, single

    def getNumPartitions(self) -> int:
        return int(engine.ask(self._frame.sparkSession.client, "CountPartitions", self._frame._plan))

    def collect(self) -> list[Any]:
        return self._values(self._frame.collect())

    def take(self, num: int) -> list[Any]:
        return self._values(self._frame.take(num))

    def first(self) -> Any:
        for value in self.take(1):
            return value
        raise ValueError("the RDD is empty")

    def count(self) -> int:
        return int(self._frame.count())

    def isEmpty(self) -> bool:
        return bool(self._frame.isEmpty())

    def _values(self, rows: list[Any]) -> list[Any]:
        return [row[0] for row in rows] if self._single else rows


class _Parse(plans.LogicalPlan):  # type: ignore[misc]
    """Reads a column of strings as JSON or CSV: the protocol has this, and the Python client does not."""

    def __init__(self, lines: Any, form: str, reader: Any) -> None:
        super().__init__(lines._plan)
        self._form, self._schema, self._options = form, reader._schema, dict(reader._options)

    def plan(self, client: Any) -> Any:
        relation = self._create_proto_relation()
        parse = relation.parse
        parse.input.CopyFrom(self._child.plan(client))
        parse.format = proto.Parse.ParseFormat.Value("PARSE_FORMAT_" + self._form.upper())
        parse.options.update({key: value for key, value in self._options.items() if value is not None})
        if self._schema:
            schema = client._analyze(method="ddl_parse", ddl_string=self._schema).parsed
            parse.schema.CopyFrom(pyspark_types_to_proto_types(schema))
        return relation


def install() -> None:
    publish("rdd", RDD=RDD)
    DataFrame.rdd = property(FrameRDD)
    DataFrame.toJSON = lambda frame, use_unicode=True: FrameRDD(
        frame.select(functions.to_json(functions.struct("*"))), single=True
    )

    @around(SparkSession, "createDataFrame")
    def createDataFrame(original: Function, spark: Any, data: Any, schema: Any = None, *args: Any, **kw: Any) -> Any:
        if isinstance(data, ListRDD):
            frame = original(spark, data._items, schema, *args, **kw)
            sliced = plans.Project(frame._plan, [functions.col("*")])
            binding.bind(sliced, spark, slices=data._slices)
            return DataFrame(sliced, spark)
        if not isinstance(data, FrameRDD):
            return original(spark, data, schema, *args, **kw)
        # createDataFrame(df.rdd, schema) is how scripts rename columns or cut a lineage.
        frame = data._frame
        if isinstance(schema, str):
            schema = spark._parse_ddl(schema)
        if isinstance(schema, StructType):
            return frame.toDF(*schema.names).to(schema)
        return frame.toDF(*(schema or frame.columns))

    @around(DataFrameReader, "load")
    def load(
        original: Function, reader: Any, path: Any = None, format: Any = None, schema: Any = None, **kw: Any
    ) -> Any:
        if not isinstance(path, RDD) or format not in ("json", "csv"):
            return original(reader, path, format, schema, **kw)
        if schema is not None:
            reader.schema(schema)
        spark = reader._client
        lines = path._frame if isinstance(path, FrameRDD) else spark.createDataFrame(path, StringType())
        return DataFrame(_Parse(lines, format, reader.options(**kw)), spark)
