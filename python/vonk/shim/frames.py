"""Takes local data as classic Spark does: rows are checked, and pandas goes by Arrow's rules only if told to.

Row by row, every integer is a long, NaN stays NaN instead of becoming NULL, and a struct is a Row. Arrow is still
used wherever it gives the same, because it is many times as fast.
"""

import inspect
import sys
from typing import Any

from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.pandas.conversion import SparkConversionMixin
from pyspark.sql.types import ArrayType, DataType, MapType, StructType, _make_type_verifier

from vonk.shim.patching import Function, around

_WIDEST = {"b": "bool", "i": "int64", "f": "float64"}


def _uses_arrow(spark: Any) -> bool:
    return bool(spark.conf.get("spark.sql.execution.arrow.pyspark.enabled").lower() == "true")


def _plain_table(data: Any) -> Any:
    """Returns the Arrow table of a frame of numbers, strings and times, and None for any other."""
    import numpy
    import pandas
    import pyarrow

    columns = []
    for _, series in data.items():
        kind = series.dtype.kind if isinstance(series.dtype, numpy.dtype) else ""
        if kind in _WIDEST:
            columns.append(pyarrow.array(series.to_numpy(_WIDEST[kind]), from_pandas=False))
        elif series.isna().any():
            return None
        elif kind == "M":
            columns.append(pyarrow.array(series.to_numpy("datetime64[us]")))
        elif pandas.api.types.infer_dtype(series) == "string":
            columns.append(pyarrow.array(series.to_numpy(object), pyarrow.string()))
        else:
            return None
    return pyarrow.Table.from_arrays(columns, names=list(map(str, data.columns)))


class _Rows(SparkConversionMixin):  # type: ignore[misc]
    """Borrows classic PySpark's own conversion, which checks that it is called on a session."""

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return sys.modules["pyspark.sql"].SparkSession


def install() -> None:
    @around(SparkSession, "createDataFrame")
    def verified(original: Function, spark: Any, data: Any, schema: Any, sampling: None, verify: bool) -> Any:
        if verify and isinstance(data, (list, tuple)):
            schema = spark._parse_ddl(schema) if isinstance(schema, str) else schema
            if isinstance(schema, DataType):
                check = _make_type_verifier(schema)
                for row in data:
                    check(row)
        return original(spark, data, schema)

    @around(SparkSession, "createDataFrame")
    def from_pandas(original: Function, spark: Any, data: Any, schema: Any = None, *args: Any, **kwargs: Any) -> Any:
        pandas = sys.modules.get("pandas")
        if pandas is None or not isinstance(data, pandas.DataFrame) or data.empty or _uses_arrow(spark):
            return original(spark, data, schema, *args, **kwargs)
        schema = spark._parse_ddl(schema) if isinstance(schema, str) else schema
        converted = _plain_table(data)
        if converted is None:
            convert, arguments = _Rows()._convert_from_pandas, [spark.conf.get("spark.sql.session.timeZone")]
            if "prefer_timestamp_ntz" in inspect.signature(convert).parameters:  # as in newer clients
                arguments.append(spark.conf.get("spark.sql.timestampType") == "TIMESTAMP_NTZ")
            converted = convert(data, schema, *arguments)
        elif isinstance(schema, StructType) and len(schema) == converted.num_columns:
            converted = converted.rename_columns(schema.names)
        return original(spark, converted, schema or list(map(str, data.columns)), *args, **kwargs)

    @around(DataFrame, "toPandas")
    def to_pandas(original: Function, frame: Any) -> Any:
        spark = frame.sparkSession
        nested = any(isinstance(field.dataType, (ArrayType, MapType, StructType)) for field in frame.schema)
        if not nested or _uses_arrow(spark):
            return original(frame)
        import pandas
        from pyspark.sql.pandas.types import _create_converter_to_pandas

        structs = spark.conf.get("spark.sql.execution.pandas.structHandlingMode")
        options = {
            "timezone": spark.conf.get("spark.sql.session.timeZone"),
            "struct_in_pandas": "row" if structs == "legacy" else structs,
            "error_on_duplicated_field_names": False,
            "timestamp_utc_localized": False,
        }
        table = pandas.DataFrame.from_records(frame.collect(), columns=frame.columns)
        converters = (_create_converter_to_pandas(field.dataType, field.nullable, **options) for field in frame.schema)
        columns = [convert(table.iloc[:, i]) for i, convert in enumerate(converters)]
        return pandas.concat(columns, axis="columns")
