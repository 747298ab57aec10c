"""Every kind of Python function that Spark can call."""

import datetime
import decimal
import os
import pathlib
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Row, SparkSession, Window
from pyspark.sql import functions as F
from scenario import case, raises, rows

spark = SparkSession.builder.getOrCreate()
sales = spark.createDataFrame(
    [("a", 1, 1.5), ("a", 2, None), ("b", 3, 4.0), (None, 4, 0.5)], "k string, n int, x double"
)


@case
def plain() -> None:
    label = F.udf(lambda k, n: f"{k}{n}")
    odd = F.udf(lambda n: n % 2 == 1, "boolean")
    rows(sales.where(odd("n")).select(label("k", "n"), label(label("k", F.lit(0)), F.col("n") + 1).alias("nested")))
    rows(sales.groupBy(odd("n").alias("odd")).agg(label(F.min("k"), F.sum("n")).alias("text")))
    rows(sales.select(F.udf(lambda: 7, "int")().alias("none"), label(n="n", k="k").alias("named")))
    rows(sales.join(spark.range(2), odd(F.col("id") + F.col("n"))).select("n", "id"))


@case
def results_of_the_wrong_type() -> None:
    values = [True, 300, 2**40, 1.5, "7", b"x", decimal.Decimal("1.255"), datetime.date(2024, 1, 2), [1], None]
    kinds = ["boolean", "tinyint", "int", "long", "float", "double", "decimal(5,2)", "binary", "array<int>"]
    columns = [F.udf(lambda i: values[i], kind)("id").alias(kind) for kind in kinds]
    spark.range(len(values)).select(*columns).show()
    spark.range(5).select(F.udf(lambda i: values[i])("id").alias("string")).show()


@case
def nested_and_temporal_values() -> None:
    frame = spark.sql(
        "SELECT array(1, NULL) a, map('k', array(2.5D)) m, named_struct('x', 1, 'y', 'z') s, DATE'1500-03-01' d, "
        "TIMESTAMP'2024-03-31 01:30:00' t, TIMESTAMP_NTZ'2024-01-01 00:00:01' l, 1.10BD e, X'00FF' b, INTERVAL 2 DAYS i"
    )
    rows(frame.select(*(F.udf(lambda v: repr(v))(name).alias(name) for name in frame.columns)))
    rows(frame.select(*(F.udf(lambda v: v, field.dataType)(field.name).alias(field.name) for field in frame.schema)))
    shapes = [(1, "t"), {"b": "d", "a": 2}, Row(a=3, b="r"), None]
    rows(spark.range(4).select(F.udf(lambda i: shapes[i], "a int, b string")("id").alias("s")))


@case
def registered() -> None:
    spark.udf.register("twice", lambda n: n * 2, "int")
    sales.createOrReplaceTempView("sales")
    rows(spark.sql("SELECT twice(n), TWICE(twice(n)) FROM sales WHERE twice(n) > 4"))


@case
def over_arrow() -> None:
    rows(sales.select(F.udf(lambda n, x: None if x is None else n * x, "double", useArrow=True)("n", "x").alias("p")))


@case
def pandas_scalar() -> None:
    @F.pandas_udf("double")
    def scaled(n: pd.Series, x: pd.Series) -> pd.Series:
        return n * x

    @F.pandas_udf("upper string, next int")
    def both(k: pd.Series, n: pd.Series) -> pd.DataFrame:
        return pd.DataFrame({"upper": k.str.upper(), "next": n + 1})

    @F.pandas_udf("long")
    def summed(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
        for left, right in batches:
            yield left + right

    rows(sales.select(scaled("n", "x"), both("k", "n"), summed("n", "n")))


@case
def pandas_aggregate() -> None:
    @F.pandas_udf("double")
    def spread(n: pd.Series) -> float:
        return float(n.max() - n.min())

    rows(sales.groupBy("k").agg(spread("n")))
    rows(sales.agg(spread("n") + 1))
    rows(sales.select("n", spread("n").over(Window.partitionBy("k")).alias("all")))
    rows(sales.select("n", spread("n").over(Window.orderBy("n").rowsBetween(-2, 0)).alias("sliding")))


@case
def groups() -> None:
    def centre(group: pd.DataFrame) -> pd.DataFrame:
        return group.assign(x=group.n - group.n.mean())

    def size(key: tuple[Any, ...], group: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame([(*key, len(group))])

    rows(sales.groupBy("k").applyInPandas(centre, sales.schema))
    rows(sales.groupBy(F.col("n") % 2).applyInPandas(size, "odd int, size long"))
    rows(sales.groupBy("k").applyInArrow(lambda table: table.select(["k"]).slice(0, 1), "k string"))


@case
def cogroups() -> None:
    both = sales.groupBy("n").cogroup(spark.createDataFrame([(1, 9), (1, 7), (5, 8)], "n int, y int").groupBy("n"))
    rows(both.applyInPandas(lambda key, a, b: pd.DataFrame([(key[0], len(a), len(b))]), "n int, a int, b int"))
    rows(both.applyInArrow(lambda a, b: pa.table({"rows": [a.num_rows + b.num_rows]}), "rows long"))


@case
def partitions() -> None:
    rows(sales.mapInPandas(lambda frames: (frame[frame.n > 2] for frame in frames), sales.schema))
    rows(sales.mapInArrow(lambda batches: (batch.select(["n"]) for batch in batches), "n int"))
    many = spark.range(0, 50_000, 1, 2).mapInPandas(lambda frames: frames, "id long")
    print(many.agg(F.sum("id")).first(), many.limit(2).collect())


@case
def arrow_functions() -> None:
    @F.arrow_udf("int")
    def negated(n: pa.Array) -> pa.Array:
        return pc.negate(n)

    @F.arrow_udf("long")
    def total(n: pa.Array) -> int:
        return int(pc.sum(n).as_py())

    rows(sales.select(negated("n")))
    rows(sales.groupBy("k").agg(total("n")))


@case
def table_functions() -> None:
    class Count:
        def eval(self, n: int) -> Iterator[tuple[int, int]]:
            yield from ((i, i * i) for i in range(n))

    count = F.udtf(Count, returnType="i int, square int")
    rows(count(F.lit(3)))
    spark.udtf.register("count_to", count)
    rows(spark.sql("SELECT * FROM VALUES (0), (2) t(n), LATERAL count_to(n)"))


@case
def side_effects() -> None:
    folder = pathlib.Path("touched").absolute()
    folder.mkdir(exist_ok=True)
    sales.foreach(lambda row: (folder / f"row{row.n}").touch())
    spark.range(0, 5, 1, 2).foreachPartition(lambda part: (folder / f"part{[row.id for row in part]}").touch())
    print(sorted(os.listdir(folder)))


@case
def failures() -> None:
    def invert(n: int) -> float:
        return 1 / (n - 3)

    with raises("ZeroDivisionError", "in invert", "return 1 / (n - 3)"):
        sales.select(F.udf(invert, "double")("n")).collect()
    with raises("No module named 'not_installed'"):
        sales.select(F.udf(lambda n: __import__("not_installed"))("n")).collect()
    with raises():
        sales.select(F.pandas_udf(lambda n: n.head(0), "int")("n")).collect()
    with raises():
        sales.groupBy("k").applyInPandas(lambda group: group[["k"]], sales.schema).collect()
    rows(sales.where("n = 1").select(F.udf(invert, "double")("n")))
