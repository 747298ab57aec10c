"""Finds the schema of rows that come without one."""

import functools
from collections.abc import Callable
from typing import Any

from pyspark.errors import PySparkValueError
from pyspark.sql import types as T

from vonk.shim import session

# As in PySpark, a type that the first row of an RDD leaves open is looked for in this many.
_ROWS_TO_INFER = 100

_TIMESTAMP_TYPE = "spark.sql.timestampType"

# The arguments of PySpark's inference, and the settings that give them.
_OPTIONS = {
    "infer_dict_as_struct": "spark.sql.pyspark.inferNestedDictAsStruct.enabled",
    "infer_array_from_first_element": "spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled",
    "infer_map_from_first_pair": "spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled",
}


def prefers_ntz(spark: Any) -> bool:
    return _is_ntz(session.setting(spark, _TIMESTAMP_TYPE))


def _is_ntz(timestamp_type: str) -> bool:
    return timestamp_type.upper() == "TIMESTAMP_NTZ"


def _row_inference(spark: Any, names: list[str] | None) -> Callable[[Any], Any]:
    timestamp_type, *values = spark.client.get_configs(_TIMESTAMP_TYPE, *_OPTIONS.values())
    options = {option: value.lower() == "true" for option, value in zip(_OPTIONS, values, strict=True)}
    return functools.partial(T._infer_schema, names=names, prefer_timestamp_ntz=_is_ntz(timestamp_type), **options)


def _finished(schema: Any, names: list[str] | None) -> Any:
    if T._has_nulltype(schema):
        raise PySparkValueError(errorClass="CANNOT_DETERMINE_TYPE", messageParameters={})
    if len(names or ()) > len(schema):
        raise IndexError(f"There are {len(names or ())} names for rows of {len(schema)} values.")
    return schema


def of_rows(spark: Any, rows: list[Any], names: list[str] | None) -> Any:
    """Looks at every row. The fields have the names that the rows give them, if they give any."""
    if not rows:
        raise PySparkValueError(errorClass="CANNOT_INFER_EMPTY_SCHEMA", messageParameters={})
    return _finished(functools.reduce(T._merge_type, map(_row_inference(spark, names), rows)), names)


def of_rdd(spark: Any, rdd: Any, names: list[str] | None, sampling: float | None) -> Any:
    """Looks at as few rows as it can or, with any sampling ratio, at all of them."""
    infer = _row_inference(spark, names)
    schema = infer(rdd.first())
    if not schema.fields:
        raise PySparkValueError(errorClass="CANNOT_INFER_EMPTY_SCHEMA", messageParameters={})
    if sampling is not None:
        schema = rdd.map(infer).reduce(T._merge_type)
    elif T._has_nulltype(schema):
        for row in rdd.take(_ROWS_TO_INFER):
            schema = T._merge_type(schema, infer(row))
            if not T._has_nulltype(schema):
                break
    return _finished(schema, names)


def renamed(schema: Any, names: list[str] | None) -> Any:
    """Gives the first fields of an inferred schema the script's names."""
    all_names = [*(names or ()), *schema.names[len(names or ()) :]]
    return T.StructType([T.StructField(name, field.dataType) for name, field in zip(all_names, schema, strict=True)])
