"""Arguments that Spark Connect reads otherwise than classic Spark, and what becomes of schemas and metadata."""

import datetime
import decimal
from typing import Any

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType, StructField, StructType
from scenario import case, exactly, raises

spark = SparkSession.builder.getOrCreate()
items = spark.createDataFrame([(1, "pen", 1.5), (2, None, None)], "id int, name string, price double")


@case
def dropna_in_no_columns() -> None:
    for options in ({}, {"how": "all"}, {"thresh": 1}, {"thresh": 0}, {"how": None}):
        print(options, items.dropna(subset=[], **options).count(), items.na.drop(subset=(), **options).count())
    print(items.dropna(how=None).count())


@case
def fillna_and_replace_in_no_columns() -> None:
    for frame in (
        items.fillna("?", subset=[]),
        items.na.fill(0, ()),
        items.fillna({}),
        items.fillna(0, ["*"]),
        items.replace("pen", "ink", subset=[]),
        items.na.replace({"pen": "ink"}, None, []),
        items.withColumns({}),
    ):
        exactly(frame)
    exactly(items.fillna({"name": "?"}, subset=[]))
    exactly(items.fillna(0))
    with raises():
        items.fillna([], subset=[])


@case
def no_keys() -> None:
    print(
        items.dropDuplicates([]).count(), items.drop_duplicates(()).count(), items.limit(0).dropDuplicates([]).count()
    )
    for how in (None, "left"):
        with raises():
            items.join(spark.range(2), [], how)


@case
def no_aggregates() -> None:
    pivoted = items.groupBy("name").pivot("id", [])
    for frame in (
        pivoted.count(),
        pivoted.sum("price"),
        pivoted.agg(F.min("id"), F.max("id")),
        items.groupBy("id").agg({}),
    ):
        exactly(frame)
    print(items.agg({}).collect(), items.groupBy().pivot("id", []).count().collect())


@case
def values_of_a_pivot() -> None:
    exactly(items.groupBy("id").pivot("name", ("pen", None)).count())
    for value in (datetime.date(2024, 5, 6), decimal.Decimal("1.5")):
        exactly(items.withColumn("v", F.lit(value)).groupBy("id").pivot("v", [value]).count())


@case
def a_list_for_several_arguments() -> None:
    exactly(items.rollup(["name", "id"]).count())
    exactly(items.cube(["name"]).count())
    exactly(items.groupingSets([["name"], []], ["name"]).count())
    exactly(items.summary(["count"]))
    for frame in (items.repartition(3, []), items.repartition(3, ["id"]), items.repartitionByRange(2, ["id"])):
        print(frame.rdd.getNumPartitions())


@case
def ways_to_name_a_column() -> None:
    exactly(items.groupBy("name").sum("ID"))
    exactly(items.join(spark.range(2), items.price > 0).select(items[0]))


@case
def a_setting_is_never_none() -> None:
    with raises():
        spark.conf.set("shop.city", None)


@case
def a_dataframe_follows_its_table() -> None:
    spark.sql("CREATE TABLE stock (n INT) USING parquet")
    stock = spark.table("stock")
    print(stock.isEmpty())
    spark.sql("INSERT INTO stock VALUES (1)")
    print(stock.isEmpty())
    spark.sql("DROP TABLE stock")


@case
def a_schema_keeps_its_changes() -> None:
    frame = items.select("id", "name")
    print(frame.schema is frame.schema, frame.rdd is frame.rdd)
    frame.schema["id"].nullable = False
    frame.schema["name"].metadata["comment"] = "as sold"
    copy = spark.createDataFrame([(3, "ink")], frame.schema)
    for each in (frame, copy, frame.where("true"), frame.union(frame), frame.limit(1)):
        print(each.schema.json())
    frame.schema["id"].name = "key"
    print(frame.columns, frame.dtypes, frame.distinct().columns, frame.first(), list(frame.toPandas()))


@case
def a_schema_that_was_given_is_not_shared() -> None:
    given = StructType([StructField("id", IntegerType())])
    frames = [items.to(given), items.mapInPandas(lambda frames: frames, given), spark.createDataFrame([(1,)], given)]
    given.add("more", "string")
    print([frame.columns for frame in frames])


def metadata(frame: Any) -> None:
    print({field.name: field.metadata for field in frame.schema if field.metadata})


@case
def metadata_of_columns() -> None:
    noted = items.withMetadata("id", {"comment": "key"})
    total = F.sum("id").over(Window.partitionBy("name"))
    metadata(items.withColumn("id", F.col("id").alias("id", metadata={"comment": "key"})))
    metadata(items.withColumn("total", total.alias("other", metadata={"unit": 1})))
    for column in (F.col("id"), F.col("id").alias("z"), F.col("id").alias("z", metadata={}), F.col("id") + 1):
        metadata(noted.withColumn("copy", column))
    metadata(noted.withColumns({"id": F.col("id"), "one": F.lit(1).alias("one", metadata={"unit": 1})}))
    metadata(noted.withMetadata("id", {}))
    metadata(noted.to(items.schema))
    nested = noted.select(F.struct("id").alias("s"))
    metadata(nested.withColumn("inner", F.col("s.id")))
    metadata(nested.withColumn("s", F.col("s").withField("more", F.lit(1))).select("s.*"))
