"""What a Python function sees of its task and its input, and what it may not return."""

import os
import pathlib
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, LongType, StructType
from scenario import case, exactly, fails, raises, setting

spark = SparkSession.builder.config("spark.executorEnv.SHOP", "Delft").config("spark.shop.floor", 2).getOrCreate()
sc = spark.sparkContext
three = spark.range(0, 3, 1, 1)
NOT_NULL = StructType().add("a", LongType(), nullable=False)


def each_task(function: Any, partitions: int = 1) -> list[Any]:
    results = spark.range(0, partitions, 1, partitions).select(F.udf(lambda _: repr(function()))("id"))
    return [row[0] for row in results.collect()]


@case
def every_worker_hashes_alike() -> None:
    print(each_task(lambda: (os.environ["PYTHONHASHSEED"], hash("a")), 4) == [repr(("0", hash("a")))] * 4)


@case
def the_environment() -> None:
    print(each_task(lambda: os.environ.get("SHOP")), sc.parallelize([1]).map(lambda _: os.environ["SHOP"]).collect())
    print(os.environ.get("SHOP"))


@case
def tasks_have_their_own_ids() -> None:
    def ids(_: Any) -> list[tuple[int, ...]]:
        task = TaskContext.get()
        return [(task.stageId(), task.taskAttemptId(), task.partitionId(), task.attemptNumber(), task.cpus())]

    tasks = [task for _ in range(2) for task in spark.range(0, 4, 1, 4).rdd.mapPartitions(ids).collect()]
    stages, attempts = ({task[position] for task in tasks} for position in (0, 1))
    print(len(stages), len(attempts), {type(number) for number in stages | attempts}, [task[2:] for task in tasks[:4]])


@case
def local_properties() -> None:
    keys = ("batch", "spark.job.description", "spark.jobGroup.id", "spark.shop.floor", "absent")
    sc.setLocalProperty("batch", "7")
    sc.setJobGroup("nightly", "loads the shop")
    print(each_task(lambda: [TaskContext.get().getLocalProperty(key) for key in keys]))
    for key in keys[:3]:
        sc.setLocalProperty(key, None)
    print(each_task(lambda: [TaskContext.get().getLocalProperty(key) for key in keys]))


@case
def foreach_takes_any_columns_and_generators() -> None:
    marker = pathlib.Path("generator ran").absolute()

    def generator(rows: Iterator[Any]) -> Iterator[int]:
        marker.touch()
        yield sum(row["a.b"] for row in rows)

    dotted = three.toDF("a.b")
    dotted.foreach(lambda row: row["a.b"])
    dotted.foreachPartition(generator)
    print(marker.exists())


@case
def binary_as_bytearray() -> None:
    class Show:
        def eval(self, value: Any) -> Iterator[tuple[str]]:
            yield (repr(value),)

    query = "SELECT X'41' b, array(X'41') a, named_struct('b', X'41') s, map(1, X'41') m"
    for as_bytes in (True, False):
        with setting(spark, "spark.sql.execution.pyspark.binaryAsBytes", as_bytes):
            frame = spark.sql(query)
            for arrow in (False, True):
                print(frame.select(F.udf(lambda *values: repr(values), useArrow=arrow)(*frame.columns)).first()[0])
                print(F.udtf(Show, returnType="text string", useArrow=arrow)(F.lit(b"A")).first()[0])
            print(frame.rdd.map(repr).first(), frame.select("b").toPandas().b[0])


@case
def large_arrow_types() -> None:
    def types(batches: Iterator[Any]) -> Iterator[Any]:
        return (pa.record_batch({"t": list(map(str, batch.schema.types))}) for batch in batches)

    frame = spark.sql("SELECT 'a' s, X'41' b, array('a') a, map('a', 'b') m, named_struct('s', 'a') t")
    with setting(spark, "spark.sql.execution.arrow.useLargeVarTypes", True):
        exactly(frame.mapInArrow(types, "t string"))
        exactly(frame.mapInArrow(lambda batches: batches, frame.schema))
        print(frame.select(F.arrow_udf(lambda a: pa.array([str(a.type)]), "string")("s")).first()[0])
        print(frame.toArrow().schema.types[:2], frame.rdd.map(repr).first())


@case
def a_decimal_that_is_not_a_number() -> None:
    exactly(three.select(F.udf(lambda _: Decimal("NaN"), "decimal(5,2)")("id").alias("v")).limit(1))
    exactly(three.select(F.udf(lambda _: [Decimal("NaN")], "array<decimal(5,2)>")("id").alias("v")).limit(1))
    with fails():
        three.select(F.udf(lambda _: Decimal("Infinity"), "decimal(5,2)")("id")).collect()


@case
def null_where_the_schema_allows_none() -> None:
    def frames(values: list[Any]) -> list[Any]:
        class Rows:
            def eval(self) -> Iterator[tuple[Any]]:
                yield from ((value,) for value in values)

        groups, lists = three.groupBy(), StructType().add("a", ArrayType(LongType(), containsNull=False))
        return [
            three.mapInPandas(lambda _: iter([pd.DataFrame({"a": values})]), NOT_NULL),
            three.mapInArrow(lambda _: iter([pa.record_batch({"a": values})]), NOT_NULL),
            three.mapInPandas(lambda _: iter([pd.DataFrame({"a": [values]})]), lists),
            groups.applyInPandas(lambda _: pd.DataFrame({"a": values}), NOT_NULL),
            groups.applyInArrow(lambda _: pa.table({"a": values}), NOT_NULL),
            groups.cogroup(groups).applyInPandas(lambda _, __: pd.DataFrame({"a": values}), NOT_NULL),
            three.select(F.pandas_udf(lambda _: pd.DataFrame({"a": values}), NOT_NULL)("id").alias("s")),
            F.udtf(Rows, returnType=NOT_NULL)(),
        ]

    for good, bad in zip(frames([1, 2, 3]), frames([1, None, 3]), strict=True):
        exactly(good)
        with fails():
            bad.collect()
    exactly(three.select(F.udf(lambda n: (n,) if n else None, NOT_NULL)("id").alias("s")))


@case
def an_iterator_may_fail_after_its_last_result() -> None:
    @F.pandas_udf("long")
    def late(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        yield from batches
        raise RuntimeError("could not flush")

    @F.pandas_udf("long")
    def too_many(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        yield from batches
        yield pd.Series([1])

    for frame in (three.select(late("id")), three.where(late("id") > 0), three.groupBy(late("id")).count()):
        with raises("could not flush"):
            frame.collect()
    with fails():
        three.select(late("id").alias("n")).write.parquet("late")
    print(list(pathlib.Path().glob("late/*.parquet")))
    with raises("OUTPUT_EXCEEDS_INPUT_ROWS"):
        three.select(too_many("id")).collect()


@case
def an_iterator_gets_its_whole_partition() -> None:
    @F.pandas_udf("long")
    def from_the_end(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        whole = pd.concat(batches)
        yield whole.max() - whole

    numbers = spark.range(0, 50_000, 1, 2)
    exactly(numbers.select((from_the_end("id") + F.col("id")).alias("last")).distinct())


@case
def the_sizes_of_batches() -> None:
    def sizes(frame: Any) -> None:
        size = F.pandas_udf(lambda s: pd.Series([len(s)] * len(s)), "long")
        exactly(frame.select(size("id").alias("size")).groupBy("size").count())

    sizes(spark.createDataFrame([(1,), (2,), (3,)], "id int").repartition(1))
    sizes(spark.range(0, 50_000, 1, 1).where("id % 2 = 0"))
    spark.range(0, 10, 1, 3).write.parquet("parts")
    sizes(spark.read.parquet("parts").coalesce(1))
    for limit in (0, 7000):
        with setting(spark, "spark.sql.execution.arrow.maxRecordsPerBatch", limit):
            sizes(spark.range(0, 20_000, 1, 1))


@case
def an_aggregate_gets_a_struct_as_a_series() -> None:
    @F.pandas_udf("string")
    def first(values: pd.Series) -> str:
        return f"{type(values).__name__} {values.iloc[0]}"

    exactly(three.agg(first(F.struct("id")).alias("v")))
    exactly(three.select(first(F.struct("id")).over(Window.partitionBy("id")).alias("v")))


@case
def extra_columns() -> None:
    exactly(three.mapInPandas(lambda frames: (frame.assign(extra=1) for frame in frames), "id long"))
    exactly(three.mapInArrow(lambda batches: (batch.append_column("extra", batch[0]) for batch in batches), "id long"))
    with raises():
        three.groupBy().applyInPandas(lambda frame: frame.assign(extra=1), "id long").collect()
