"""The workers' half of an RDD: Python values in and out of the Arrow batches of one partition."""

import itertools
import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark import TaskContext, cloudpickle
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_schema

from vonk.worker import rows

Values = Iterator[Any]
#: Turns the batches of a partition into its values.
Reader = Callable[[Values], Values]

VALUES_A_BATCH = 1024


def index() -> int:
    return int(TaskContext.get().partitionId())


def length(values: Values) -> int:
    return sum(1 for _ in values)


def chunks(values: Iterable[Any], size: int = VALUES_A_BATCH) -> Iterator[list[Any]]:
    rest = iter(values)
    return iter(lambda: list(itertools.islice(rest, size)), [])


def guarded(function: Callable[..., Any]) -> Callable[..., Any]:
    """Keeps a StopIteration in the user's function from passing for the end of the partition."""

    def call(*args: Any) -> Any:
        try:
            return function(*args)
        except StopIteration as error:
            raise RuntimeError("[STOP_ITERATION_OCCURRED] The function raised StopIteration.") from error

    return call


def read_rows(batches: Values) -> Values:
    for batch in batches:
        names = batch.schema.names
        columns = zip(*map(rows.to_values, batch.columns), strict=True) if names else [()] * batch.num_rows
        yield from (T._create_row(names, values) for values in columns)


def read_column(batches: Values) -> Values:
    for batch in batches:
        yield from rows.to_values(batch.column(0))


def read_pickles(batches: Values) -> Values:
    for chunk in read_column(batches):
        yield from pickle.loads(chunk)


def write_pickles(values: Values) -> Values:
    for chunk in chunks(values):
        yield pa.record_batch([pa.array([cloudpickle.dumps(chunk)])], names=["pickles"])


def write_rows(values: Values, schema: Any) -> Values:
    arrow = to_arrow_schema(schema)
    writers = [rows.column_writer(field.dataType, kind) for field, kind in zip(schema, arrow.types, strict=True)]
    for chunk in chunks(values):
        records = [rows.fields_of(value, schema) for value in chunk]
        columns = [write([record[i] for record in records]) for i, write in enumerate(writers)]
        yield pa.record_batch(columns, schema=arrow)
