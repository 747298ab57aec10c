"""RDDs, as far as they need no shuffle. Each is a DataFrame and a way to read a partition of it, in a UDF worker."""

import collections
import functools
import itertools
import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from pyspark import StorageLevel, cloudpickle
from pyspark.sql.types import BinaryType, StructType

from vonk import partitions
from vonk.partitions import Reader, Values, guarded
from vonk.shim import engine, local, session
from vonk.shim.patching import Function
from vonk.shim.refusal import Partial

T = TypeVar("T")

_PICKLES = StructType().add("pickles", BinaryType())


class RDD(Partial, Generic[T]):
    _stands_for = "RDD"

    def __init__(self, source: Callable[[], tuple[Any, Reader]]) -> None:
        self._uncached = functools.cache(source)
        self._pickled_frame: Any = None
        self._cached: Any = None

    def __reduce__(self) -> str:
        raise TypeError("a function that runs on the engine cannot use an RDD")

    def _source(self) -> tuple[Any, Reader]:
        return self._uncached() if self._cached is None else (self._cached, partitions.read_pickles)

    def _written(self, write: Reader, schema: Any) -> Any:
        frame, read = self._source()
        return frame.mapInArrow(lambda batches: write(read(batches)), schema)

    def _pickled(self) -> Any:
        """As in PySpark, the first action fixes the values of the variables that the functions use."""
        if self._pickled_frame is None:
            self._pickled_frame = self._written(partitions.write_pickles, _PICKLES)
        return self._pickled_frame

    @property
    def context(self) -> Any:
        return session.get_or_create({}).sparkContext

    def getNumPartitions(self) -> int:
        frame, _ = self._source()
        return int(engine.ask(frame.sparkSession.client, "CountPartitions", frame._plan))

    def persist(self, storageLevel: Any = StorageLevel.MEMORY_ONLY) -> "RDD[T]":
        if self._cached is None:
            self._cached = self._pickled().persist(storageLevel)
        return self

    def cache(self) -> "RDD[T]":
        return self.persist()

    def unpersist(self, blocking: bool = False) -> "RDD[T]":
        if self._cached is not None:
            self._cached.unpersist(blocking)
        self._cached = None
        return self

    def toDF(self, schema: Any = None, sampleRatio: float | None = None) -> Any:
        return session.get_or_create({}).createDataFrame(self, schema, sampleRatio)

    # Transformations.

    def mapPartitionsWithIndex(self, f: Function, preservesPartitioning: bool = False) -> "RDD[Any]":
        def source() -> tuple[Any, Reader]:
            frame, read = self._source()
            return frame, lambda batches: iter(f(partitions.index(), read(batches)))

        return RDD(source)

    def mapPartitions(self, f: Function, preservesPartitioning: bool = False) -> "RDD[Any]":
        return self.mapPartitionsWithIndex(lambda _, values: f(values))

    def map(self, f: Function, preservesPartitioning: bool = False) -> "RDD[Any]":
        return self.mapPartitions(lambda values: map(guarded(f), values))

    def flatMap(self, f: Function, preservesPartitioning: bool = False) -> "RDD[Any]":
        return self.map(f).mapPartitions(itertools.chain.from_iterable)

    def filter(self, f: Function) -> "RDD[T]":
        return self.mapPartitions(lambda values: filter(guarded(f), values))

    def glom(self) -> "RDD[list[T]]":
        return self.mapPartitions(lambda values: [list(values)])

    def keyBy(self, f: Function) -> "RDD[Any]":
        return self.map(lambda value: (f(value), value))

    def keys(self) -> "RDD[Any]":
        return self.map(lambda pair: pair[0])

    def values(self) -> "RDD[Any]":
        return self.map(lambda pair: pair[1])

    def mapValues(self, f: Function) -> "RDD[Any]":
        return self.map(lambda pair: (pair[0], f(pair[1])))

    def flatMapValues(self, f: Function) -> "RDD[Any]":
        return self.flatMap(lambda pair: ((pair[0], value) for value in f(pair[1])))

    def zipWithIndex(self) -> "RDD[Any]":
        starts = [0, *itertools.accumulate(self._each_partition(partitions.length))]
        return self.mapPartitionsWithIndex(lambda i, values: zip(values, itertools.count(starts[i])))

    # Actions.

    def _each_partition(self, f: Function) -> list[Any]:
        return self.mapPartitions(lambda values: [f(values)]).collect()

    def collect(self) -> list[T]:
        return list(_unpickled(self._pickled().collect()))

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[T]:
        return _unpickled(self._pickled().toLocalIterator())

    def take(self, num: int) -> list[T]:
        heads = self.mapPartitions(lambda values: itertools.islice(values, num))
        return list(_unpickled(heads._pickled().take(num)))[:num]

    def first(self) -> T:
        for value in self.take(1):
            return value
        raise ValueError("RDD is empty")

    def isEmpty(self) -> bool:
        return not self.take(1)

    def count(self) -> int:
        return sum(self._each_partition(partitions.length))

    def collectAsMap(self) -> dict[Any, Any]:
        pairs: list[Any] = self.collect()
        return dict(pairs)

    def reduce(self, f: Function) -> T:
        def reduced(values: Values) -> list[Any]:
            return [functools.reduce(f, values, first) for first in itertools.islice(values, 1)]

        for value in reduced(iter(self.mapPartitions(reduced).collect())):
            result: T = value
            return result
        raise ValueError("Can not reduce() empty RDD")

    def aggregate(self, zeroValue: Any, seqOp: Function, combOp: Function) -> Any:
        parts = self._each_partition(lambda values: functools.reduce(seqOp, values, zeroValue))
        return functools.reduce(combOp, parts, zeroValue)

    def fold(self, zeroValue: Any, op: Function) -> Any:
        return self.aggregate(zeroValue, op, op)

    def sum(self) -> Any:
        return sum(self._each_partition(sum))

    def min(self, key: Function | None = None) -> T:
        return self.reduce(functools.partial(min, key=key))

    def max(self, key: Function | None = None) -> T:
        return self.reduce(functools.partial(max, key=key))

    def countByValue(self) -> dict[Any, int]:
        return collections.defaultdict(int, sum(self._each_partition(collections.Counter), collections.Counter()))

    def countByKey(self) -> dict[Any, int]:
        return self.keys().countByValue()

    def foreach(self, f: Function) -> None:
        self.map(f).count()

    def foreachPartition(self, f: Function) -> None:
        def run(values: Values) -> Iterable[Any]:
            result = f(values)
            return result if isinstance(result, Iterable) else ()  # A generator does its work only when read.

        self.mapPartitions(run).count()


def _unpickled(rows: Iterable[Any]) -> Values:
    return (value for (chunk,) in rows for value in pickle.loads(chunk))


class ListRDD(RDD[T]):
    """What `parallelize` returns. It pickles the items at once, so that nothing the script does later changes them."""

    def __init__(self, items: Iterable[T], slices: int) -> None:
        if slices < 1:
            raise ValueError("parallelize needs at least one slice")
        super().__init__(self._upload)
        values = items if isinstance(items, range) else list(items)
        self._slices, self._count = slices, len(values)
        chunks: Iterable[Any]
        if isinstance(values, range):
            self._run = 1
            chunks = (values[i * len(values) // slices : (i + 1) * len(values) // slices] for i in range(slices))
        else:
            self._run = partitions.run_length(len(values), slices)
            chunks = partitions.chunks(values, self._run)
        try:
            self._pickles = [(cloudpickle.dumps(chunk),) for chunk in chunks]
        except Exception as error:
            raise pickle.PicklingError(f"cannot parallelize these values: {error}") from error

    def _upload(self) -> tuple[Any, Reader]:
        table = local.converted(self._pickles, _PICKLES, stringify=False)
        return local.upload(session.get_or_create({}), table, _PICKLES, self._slices, run=1), partitions.read_pickles

    def getNumPartitions(self) -> int:
        return self._slices

    def collect(self) -> list[T]:
        return list(_unpickled(self._pickles))

    def take(self, num: int) -> list[T]:
        return list(itertools.islice(_unpickled(self._pickles), max(num, 0)))

    def count(self) -> int:
        return self._count


class FrameRDD(RDD[Any]):
    """A DataFrame's rows or, with `single`, the values of its only column."""

    def __init__(self, frame: Any, single: bool = False) -> None:
        super().__init__(self._read)
        self._frame, self._single = frame, single

    def _read(self) -> tuple[Any, Reader]:
        if self._single:
            return self._frame, partitions.read_column
        as_bytes = session.is_enabled(self._frame.sparkSession, "spark.sql.execution.pyspark.binaryAsBytes")
        return self._frame, functools.partial(partitions.read_rows, as_bytes=as_bytes)

    def collect(self) -> list[Any]:
        return super().collect() if self._cached is not None else self._values(self._frame.collect())

    def take(self, num: int) -> list[Any]:
        return super().take(num) if self._cached is not None else self._values(self._frame.take(num))

    def count(self) -> int:
        return super().count() if self._cached is not None else int(self._frame.count())

    def _values(self, rows: list[Any]) -> list[Any]:
        return [row[0] for row in rows] if self._single else rows
