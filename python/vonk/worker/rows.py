"""Converts between Arrow arrays and the Python values of a plain UDF, by classic Spark's rules.

A result of the wrong type becomes NULL, an integer that is too large wraps around, and anything can be a string.
"""

import array
import datetime
import decimal
import time
from collections.abc import Callable
from typing import Any

import pyarrow as pa
from pyspark.sql import types as T

from vonk.worker.wire import BadResult

Convert = Callable[[Any], Any]

_NONE = type(None)
_DIGITS = decimal.Context(prec=100, rounding=decimal.ROUND_HALF_UP)
_LIKE_NUMPY = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
# Outside the years 1 to 9999, NumPy gives a number where Python has no date.
_DAYS = range(-719_162, 2_932_897)
_MICROS_A_DAY = 86_400_000_000


def _by_numpy(column: Any) -> list[Any]:
    values: list[Any] = column.to_numpy(zero_copy_only=False).tolist()
    return values


def _has_python_dates(column: Any) -> bool:
    kind, unit = (pa.int32(), 1) if pa.types.is_date32(column.type) else (pa.int64(), _MICROS_A_DAY)
    numbers = column.view(kind).to_numpy(zero_copy_only=False)
    numbers = numbers[numbers == numbers]  # NULL is NaN here.
    return len(numbers) > 0 and int(numbers.min()) // unit in _DAYS and int(numbers.max()) // unit in _DAYS


def to_values(column: Any) -> list[Any]:
    """Returns what a UDF sees of a column. Arrow's to_pylist is up to 30 times as slow as the ways before it."""
    t = column.type
    if pa.types.is_string(t) or (not column.null_count and any(test(t) for test in _LIKE_NUMPY)):
        return _by_numpy(column)
    if pa.types.is_timestamp(t) and t.tz and time.tzname != ("UTC", "UTC"):
        return list(map(T.TimestampType().fromInternal, to_values(column.view(pa.int64()))))
    if (pa.types.is_date32(t) or pa.types.is_timestamp(t)) and _has_python_dates(column):
        return _by_numpy(column)
    values: list[Any] = column.to_pylist()
    convert = _reader(column.type)
    return values if convert is None else [None if value is None else convert(value) for value in values]


def _nullable(convert: Convert | None) -> Convert:
    if convert is None:
        return lambda value: value
    return lambda value: None if value is None else convert(value)


def is_variant(t: Any) -> bool:
    return bool(pa.types.is_struct(t) and t.num_fields == 2 and b"variant" in (t.field(1).metadata or ()))


def _reader(t: Any) -> Convert | None:
    if pa.types.is_timestamp(t) and t.tz:
        return lambda value: value.astimezone().replace(tzinfo=None)
    if pa.types.is_map(t):
        key, item = _nullable(_reader(t.key_type)), _nullable(_reader(t.item_type))
        return lambda entries: {key(k): item(v) for k, v in entries}
    if pa.types.is_list(t):
        element = _reader(t.value_type)
        return element and (lambda values: [None if value is None else element(value) for value in values])
    if is_variant(t):
        return lambda value: T.VariantVal(value["value"], value["metadata"])
    if pa.types.is_struct(t):
        names, fields = [field.name for field in t], [_nullable(_reader(field.type)) for field in t]
        return lambda value: T._create_row(names, [read(v) for read, v in zip(fields, value.values(), strict=True)])
    return None


def column_writer(spark: Any, arrow: Any) -> Callable[[list[Any]], Any]:
    """Returns the function that makes a column of a UDF's results."""
    convert = _nullable(_writer(spark))
    # When every result is of the class that the type asks for, Arrow can take them as they are.
    usual: set[type] = {_NONE}
    if isinstance(spark, T.IntegralType):
        usual.add(int)
    elif isinstance(spark, (T.FloatType, T.DoubleType)):
        usual.add(float)
    else:
        usual.add({T.StringType: str, T.BooleanType: bool, T.DateType: datetime.date}.get(type(spark), _NONE))

    def write(values: list[Any]) -> Any:
        if usual.issuperset(map(type, values)):
            try:
                return pa.array(values, arrow)
            except (OverflowError, UnicodeEncodeError, pa.ArrowInvalid):
                pass
        return pa.array(list(map(convert, values)), arrow)

    return write


def _plain(value: Any) -> Any:
    """Unwraps a NumPy value, which Spark fails to unpickle."""
    return value.tolist() if type(value).__module__ == "numpy" else value


def _when(kinds: type | tuple[type, ...], convert: Convert) -> Convert:
    return lambda value: convert(value) if isinstance(value := _plain(value), kinds) else None


def _writer(t: Any) -> Convert:
    if isinstance(t, T.BooleanType):
        return _when(bool, bool)
    if isinstance(t, T.IntegralType):
        half = 1 << {T.ByteType: 7, T.ShortType: 15, T.IntegerType: 31, T.LongType: 63}[type(t)]
        return _when(
            int, lambda n: (n + half) % (2 * half) - half if type(n) is not bool and -(2**63) <= n < 2**63 else None
        )
    if isinstance(t, (T.FloatType, T.DoubleType)):
        return _when(float, float)
    if isinstance(t, T.DecimalType):
        return _when(decimal.Decimal, lambda value: _fit(value, t))
    if isinstance(t, T.StringType):
        return lambda value: _java_text(value).encode(errors="replace")
    if isinstance(t, T.BinaryType):
        return _when((bytes, bytearray, str), lambda value: value.encode() if isinstance(value, str) else bytes(value))
    if isinstance(t, T.ArrayType):
        element = _nullable(_writer(t.elementType))
        # Bytes reach the JVM as an array, of signed numbers.
        listed = _when((list, tuple, array.array), lambda values: list(map(element, values)))
        return lambda value: listed(array.array("b", value) if isinstance(value, (bytes, bytearray)) else value)
    if isinstance(t, T.MapType):
        key, item = _nullable(_writer(t.keyType)), _nullable(_writer(t.valueType))
        return _when(dict, lambda entries: [(key(k), item(v)) for k, v in entries.items()])
    if isinstance(t, T.StructType):
        fields = [_nullable(_writer(field.dataType)) for field in t]
        return lambda value: tuple(write(v) for write, v in zip(fields, fields_of(value, t), strict=True))
    if isinstance(t, T.NullType):
        return lambda value: None
    # Dates, times, intervals and variants: the client's own conversion gives what Arrow stores.
    convert: Convert = t.toInternal
    return convert


def fields_of(value: Any, t: Any) -> Any:
    if not isinstance(value, (tuple, list)):
        if not isinstance(value, dict) and not hasattr(value, "__dict__"):
            raise ValueError(f"[UNEXPECTED_TUPLE_WITH_STRUCT] {value!r} is no value of {t.simpleString()}.")
        named = value if isinstance(value, dict) else vars(value)
        return [named.get(name) for name in t.names]
    if len(value) != len(t.fields):
        raise BadResult(f"[STRUCT_ARRAY_LENGTH_MISMATCH] {t.simpleString()} cannot hold {len(value)} values.")
    return value


def _fit(value: decimal.Decimal, t: Any) -> decimal.Decimal:
    if value.is_finite() and value.adjusted() < 60:
        rounded = value.quantize(decimal.Decimal(1).scaleb(-t.scale), context=_DIGITS)
        if not rounded or rounded.adjusted() < t.precision - t.scale:
            return rounded
    raise BadResult(f"[NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION] {value} does not fit {t.simpleString()}.")


def _java_text(value: Any) -> str:
    """Spells a value as the JVM would after unpickling it, where that spelling means anything."""
    value = _plain(value)
    if value is None:
        return "null"
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return _java_double(value)
    if isinstance(value, (list, set)):
        return "[" + ", ".join(map(_java_text, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_java_text(k)}={_java_text(v)}" for k, v in value.items()) + "}"
    return str(value)


def _java_double(value: float) -> str:
    exact = decimal.Decimal(repr(value))
    if not exact.is_finite():
        return str(exact)
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    digits = "".join(map(str, exact.as_tuple().digits)).rstrip("0")
    return f"{'-' * (value < 0)}{digits[0]}.{digits[1:] or 0}E{exact.adjusted()}"
