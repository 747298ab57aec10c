"""Converts a pandas DataFrame as classic Spark does without Arrow: by way of rows of Python values.

So every integer is a long, NaN stays NaN instead of becoming NULL, and a value of another type than the schema's is an
error. A column for which that is known to give the same is converted whole, which is many times as fast.
"""

import datetime
import inspect
from typing import Any

import numpy
import pyarrow
from pyspark.sql import types as T

from vonk import partitions
from vonk.shim import inference, local, session

# By the kind of a NumPy type: the type that its values infer, and the types that accept them as they are.
_NUMBERS = {
    "b": (T.BooleanType(), T.BooleanType),
    "i": (T.LongType(), T.IntegralType),
    "f": (T.DoubleType(), (T.FloatType, T.DoubleType)),
}
_MICROS_A_DAY = 86_400_000_000
_EPOCH = datetime.datetime(1970, 1, 1)


def table_of(spark: Any, data: Any, schema: Any, verify: bool) -> tuple[Any, Any]:
    """Returns the Arrow table and the StructType of a frame, given a DataType or a list of names."""
    if not isinstance(schema, (list, T.StructType)) or len(schema) != len(data.columns) or data.empty:
        return _by_rows(spark, data, schema, verify)

    declared = isinstance(schema, T.StructType)
    columns, fields = {}, {}
    for position, (_, series) in enumerate(data.items()):
        whole = _whole_column(spark, series, schema[position].dataType if declared else None)
        if whole is None or (declared and whole[0].null_count and not schema[position].nullable):
            continue
        columns[position], found = whole
        fields[position] = schema[position] if declared else T.StructField(schema[position], found)

    if rest := [position for position in range(len(schema)) if position not in columns]:
        wanted = [schema[position] for position in rest]
        table, found = _by_rows(spark, data.iloc[:, rest], T.StructType(wanted) if declared else wanted, verify)
        columns.update(zip(rest, table.columns, strict=True))
        fields.update(zip(rest, found, strict=True))

    result = T.StructType([fields[position] for position in sorted(fields)])
    return pyarrow.Table.from_arrays([columns[position] for position in sorted(columns)], result.names), result


def _by_rows(spark: Any, data: Any, schema: Any, verify: bool) -> tuple[Any, Any]:
    arguments: list[Any] = [session.setting(spark, "spark.sql.session.timeZone")]
    if "prefer_timestamp_ntz" in inspect.signature(spark._convert_from_pandas).parameters:  # as in newer clients
        arguments.append(inference.prefers_ntz(spark))
    rows = spark._convert_from_pandas(data, schema, *arguments) if len(data) else []
    return local.table_of_rows(spark, rows, schema, verify)


def _whole_column(spark: Any, series: Any, wanted: Any) -> tuple[Any, Any] | None:
    """Returns the Arrow array and the type of a column, or None if it has to go by rows."""
    import pandas

    kind = series.dtype.kind if isinstance(series.dtype, numpy.dtype) else ""
    try:
        if kind in _NUMBERS and (wanted is None or isinstance(wanted, _NUMBERS[kind][1])):
            wanted = wanted or _NUMBERS[kind][0]
            return pyarrow.array(series.to_numpy(), _arrow_type(wanted), from_pandas=False), wanted
        if kind == "M" and not series.hasnans:
            return _timestamps(spark, series, wanted)
        if wanted is None or isinstance(wanted, T.StringType):
            if kind in ("b", "i") and wanted is not None:
                return pyarrow.array(series.to_numpy()).cast(pyarrow.string()), wanted
            if pandas.api.types.infer_dtype(series) == "string":
                return pyarrow.array(series.to_numpy(object), pyarrow.string(), from_pandas=False), T.StringType()
    except (pyarrow.ArrowException, UnicodeEncodeError):
        # An integer out of range, or NaN among strings: the rows decide what follows.
        return None
    return None


def _timestamps(spark: Any, series: Any, wanted: Any) -> tuple[Any, Any] | None:
    if wanted is None and not inference.prefers_ntz(spark):
        # Without a schema, a time is in the zone of the process, and not in that of the session.
        micros, wanted = _from_local_time(_micros(series)), T.TimestampType()
    elif wanted is None or isinstance(wanted, T.TimestampNTZType):
        micros, wanted = _micros(series), T.TimestampNTZType()
    elif isinstance(wanted, T.TimestampType):
        zone = session.setting(spark, "spark.sql.session.timeZone")
        instants = series.dt.tz_localize(zone, ambiguous=False, nonexistent="NaT")
        if instants.hasnans:  # The zone skips one of the times.
            return None
        micros = _micros(instants.dt.tz_convert(None))
    else:
        return None
    return pyarrow.array(micros, _arrow_type(wanted)), wanted


def _arrow_type(spark_type: Any) -> Any:
    return partitions.arrow_schema(partitions.as_struct(spark_type)).types[0]


def _micros(series: Any) -> Any:
    return series.to_numpy("datetime64[us]").view("int64")


def _from_local_time(micros: Any) -> Any:
    """Looks up the offset of the process's zone once for each day, and for each value only on a day that it changes."""
    import pandas

    def offsets(times: Any) -> Any:
        instants = (T.TimestampType().toInternal(_EPOCH + datetime.timedelta(microseconds=t)) for t in times.tolist())
        return numpy.fromiter(instants, "int64") - times

    day_of_row, days = pandas.factorize(micros // _MICROS_A_DAY)
    at_start, at_end = offsets(days * _MICROS_A_DAY), offsets((days + 1) * _MICROS_A_DAY - 1)
    shift = at_start[day_of_row]
    changing = (at_start != at_end)[day_of_row]
    shift[changing] = offsets(micros[changing])
    return micros + shift
