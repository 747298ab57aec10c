"""Turns each kind of pickled function into one from Arrow batches to Arrow batches."""

import functools
import inspect
import itertools
import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_schema

from vonk.worker import columns, rows, tables
from vonk.worker.calls import Function, with_keywords

Batches = Iterator[Any]


def load(header: dict[str, Any], command: bytes, schema: Any, analysis: bytes) -> Any:
    """Returns what the worker calls for a function whose results have the Arrow schema."""
    kind, loaded = header["kind"], pickle.loads(command)
    view = columns.Pandas(header) if header["pandas"] else columns.Arrow(header)
    if kind.startswith("table"):
        return tables.TableFunction(header, loaded, schema, analysis)
    call, spark = loaded
    function = Function(with_keywords(call, header["names"]), view, spark or from_arrow_schema(schema), schema)
    return _KINDS[kind](function)


def _plain(f: Function, write: Callable[[list[Any]], Any] | None = None) -> Callable[[Any], Batches]:
    make_column = write or rows.column_writer(f.spark, f.schema.types[0])
    values_of = functools.partial(rows.to_values, as_bytes=f.view.as_bytes)

    def run(batch: Any) -> Batches:
        if batch.num_columns:
            results = list(map(f.call, *map(values_of, batch.columns)))
        else:
            results = [f.call() for _ in range(batch.num_rows)]
        if len(results) < batch.num_rows:
            raise RuntimeError("[STOP_ITERATION_OCCURRED] The function raised StopIteration.")
        yield f.batch([make_column(results)])

    return run


def _plain_over_arrow(f: Function) -> Callable[[Any], Batches]:
    return _plain(f, tables.coercing_writer(f.spark, f.schema.types[0], f.view.safe))


def _scalar(f: Function) -> Callable[[Any], Batches]:
    def run(batch: Any) -> Batches:
        result = f.call(*map(f.view.column, batch.columns))
        yield f.batch([f.view.from_column(result, f.spark, f.schema.types[0])])

    return run


def _scalar_iterator(f: Function) -> Callable[[Batches], Batches]:
    def arguments(batch: Any) -> Any:
        values = tuple(map(f.view.column, batch.columns))
        return values[0] if len(values) == 1 else values

    def run(batches: Batches) -> Batches:
        for result in f.call(map(arguments, batches)):
            yield f.batch([f.view.from_column(result, f.spark, f.schema.types[0])])

    return run


def _split(batch: Any, sizes: Any) -> Batches:
    counts = sizes.to_pylist()
    return map(batch.slice, itertools.accumulate(counts, initial=0), counts)


def _aggregate(f: Function) -> Callable[[Any, Any], Batches]:
    def run(sizes: Any, batch: Any) -> Batches:
        results = [f.call(*map(f.view.series, group.columns)) for group in _split(batch, sizes.column(0))]
        yield f.batch([f.view.from_scalars(results, f.spark, f.schema.types[0])])

    return run


def _tables(f: Function, results: Any, of_group: bool) -> Batches:
    if not isinstance(results, Iterable):
        raise TypeError(f"[UDF_RETURN_TYPE] The function must return an iterator, not {type(results).__name__}.")
    for result in results:
        if arrays := f.view.from_table(result, f.spark, f.schema, of_group):
            yield f.batch(arrays)


def _map(f: Function) -> Callable[[Batches], Batches]:
    return lambda batches: _tables(f, f.call(f.view.table(batch, False) for batch in batches), False)


def _groups(f: Function, iterate: bool = False) -> Callable[..., Batches]:
    parameters = len(inspect.getfullargspec(f.call).args) - inspect.ismethod(f.call)

    def run(keys: Any, sizes: Any, *inputs: Any) -> Batches:
        wants_key = parameters > len(inputs)
        results: list[Any] = []
        sides = [_split(batch, counts) for batch, counts in zip(inputs, sizes.columns, strict=True)]
        for key, *group in zip(f.view.keys(keys) if wants_key else itertools.repeat(()), *sides, strict=False):
            data = [iter([f.view.table(side, False)]) if iterate else f.view.table(side, True) for side in group]
            result = f.call(key, *data) if wants_key else f.call(*data)
            results.extend(_tables(f, result if iterate else [result], True))
            if results and results[-1].num_rows > 1000:
                yield from _combined(results)
        yield from _combined(results)

    return run


def _combined(batches: list[Any]) -> Batches:
    """Empties the list into few batches, since each costs a message."""
    if batches:
        table = pa.Table.from_batches(batches).combine_chunks()
        batches.clear()
        yield from table.to_batches()


_KINDS: dict[str, Callable[[Function], Any]] = {
    "plain": _plain,
    "plainOverArrow": _plain_over_arrow,
    "scalar": _scalar,
    "scalarIterator": _scalar_iterator,
    "aggregate": _aggregate,
    "map": _map,
    "groups": _groups,
    "groupIterator": functools.partial(_groups, iterate=True),
}
