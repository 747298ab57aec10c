"""From a DataFrame to an RDD, and back."""

import functools
from typing import Any

from pyspark.sql import functions
from pyspark.sql import types as T
from pyspark.sql.connect import plan as plans
from pyspark.sql.connect import proto
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.readwriter import DataFrameReader
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.connect.types import pyspark_types_to_proto_types

from vonk import partitions
from vonk.shared import publish
from vonk.shim.patching import Function, around
from vonk.shim.rdd import RDD, FrameRDD, ListRDD, in_slices

# As in PySpark, a type that the first row leaves open is looked for in this many.
_ROWS_TO_INFER = 100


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


class _NoPaths(list[str]):
    """Carries an RDD past the client's check that it was given paths."""

    def __init__(self, rdd: RDD[Any]) -> None:
        self.rdd = rdd


def _inferred(rdd: RDD[Any], names: Any, sampling: float | None) -> Any:
    def infer(row: Any) -> Any:
        return T._infer_schema(row, names and list(names))

    schema = rdd.map(infer).reduce(T._merge_type) if sampling else infer(rdd.first())
    for row in rdd.take(_ROWS_TO_INFER) if T._has_nulltype(schema) else ():
        if not T._has_nulltype(schema := T._merge_type(schema, infer(row))):
            break
    if T._has_nulltype(schema):
        raise ValueError(f"[CANNOT_DETERMINE_TYPE] The first {_ROWS_TO_INFER} rows leave a type open. Give a schema.")
    return schema


def _computed(rdd: RDD[Any], schema: Any, sampling: float | None, verify: bool) -> Any:
    """Returns the DataFrame of an RDD whose rows the workers make."""
    if not isinstance(schema, T.DataType):
        inferred = _inferred(rdd, schema, sampling)
        names = [*(schema or ()), *inferred.names[len(schema or ()) :]]
        return rdd._written(functools.partial(partitions.write_rows, schema=inferred), inferred).toDF(*names)
    if not isinstance(schema, T.StructType):
        rdd, schema = rdd.map(lambda value: (value,)), T.StructType().add("value", schema)
    if verify:
        check = T._make_type_verifier(schema)
        rdd = rdd.map(lambda row: check(row) or row)
    return rdd._written(functools.partial(partitions.write_rows, schema=schema), schema)


def install() -> None:
    publish("rdd", RDD=RDD)
    DataFrame.rdd = property(FrameRDD)
    DataFrame.toJSON = lambda frame, use_unicode=True: FrameRDD(
        frame.select(functions.to_json(functions.struct("*"))), single=True
    )

    @around(SparkSession, "createDataFrame")
    def createDataFrame(
        original: Function,
        spark: Any,
        data: Any,
        schema: Any = None,
        samplingRatio: float | None = None,
        verifySchema: bool = True,
    ) -> Any:
        if isinstance(data, ListRDD):
            return in_slices(original(spark, data.collect(), schema, None, verifySchema), data._slices)
        if not isinstance(data, RDD):
            return original(spark, data, schema, None, verifySchema)
        schema = spark._parse_ddl(schema) if isinstance(schema, str) else schema
        if not isinstance(data, FrameRDD) or data._single:
            return _computed(data, schema, samplingRatio, verifySchema)
        # createDataFrame(df.rdd, schema) is how scripts rename columns or cut a lineage.
        if isinstance(schema, T.StructType):
            return data._frame.toDF(*schema.names).to(schema)
        return data._frame.toDF(*(schema or data._frame.columns))

    def read_text(original: Function, reader: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        return original(reader, _NoPaths(path) if isinstance(path, RDD) else path, *args, **kwargs)

    around(DataFrameReader, "json")(read_text)
    around(DataFrameReader, "csv")(read_text)

    @around(DataFrameReader, "load")
    def load(
        original: Function, reader: Any, path: Any = None, format: Any = None, schema: Any = None, **kw: Any
    ) -> Any:
        if not isinstance(path, _NoPaths):
            return original(reader, path, format, schema, **kw)
        if schema is not None:
            reader.schema(schema)
        spark, path = reader._client, path.rdd
        if isinstance(path, FrameRDD) and path._single:
            lines = path._frame
        else:
            lines = spark.createDataFrame(path if isinstance(path, ListRDD) else path.map(str), T.StringType())
        return DataFrame(_Parse(lines, format, reader.options(**kw)), spark)
