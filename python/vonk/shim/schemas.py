"""A DataFrame's `schema` is one object, which the script may change without changing any other DataFrame's.

The client keeps the engine's answer in `_schema`, and shares it between DataFrames. The script's object is a copy.
"""

from typing import Any

from vonk.shim.patching import Function


def _fields(frame: Any) -> Any:
    """Avoids the copy until the script asks for it."""
    return frame.schema if "schema" in vars(frame) else frame._schema


def columns(frame: Any) -> list[str]:
    return [field.name for field in _fields(frame)]


def dtypes(frame: Any) -> list[tuple[str, str]]:
    return [(str(field.name), field.dataType.simpleString()) for field in _fields(frame)]


def common(frame: Any, other: Any) -> Any:
    """Returns the schema of a union, if it is known already."""
    return frame._cached_schema if frame._cached_schema == other._cached_schema else None


def ask_engine(original: Function, *args: Any, **kwargs: Any) -> Any:
    """For the methods in which the client takes the script's own StructType to be the schema of the result."""
    result = original(*args, **kwargs)
    result._cached_schema = None
    return result
