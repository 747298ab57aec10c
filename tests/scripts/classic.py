"""Where classic Spark differs from Spark Connect, and what scripts ask of SparkContext."""

import datetime
import decimal
import os
import pathlib

import pandas as pd
from pyspark import SparkConf, SparkContext, SparkFiles, StorageLevel
from pyspark.sql import Observation, Row, SparkSession, Window
from pyspark.sql import functions as F
from scenario import case, raises, rows

conf = SparkConf().setAppName("classic").set("spark.shop.country", "NL")
spark = SparkSession.builder.master("local[2]").config(conf=conf).config("spark.shop.open", True).getOrCreate()
sc = spark.sparkContext
sc.setLogLevel("ERROR")
people = spark.createDataFrame([(1, "Ada", 36), (2, "Émile", None), (3, "Lin", 36)], "id int, name string, age int")


@case
def application() -> None:
    print(sc.appName, sc.master, sc.defaultParallelism, spark.version, sc.applicationId.startswith("local-"))
    print(spark.conf.get("spark.shop.country"), spark.conf.get("spark.shop.open"), spark.conf.get("absent", "none"))
    print(sc.getConf().get("spark.shop.country"), SparkContext.getOrCreate().appName)
    print(SparkSession.builder.config("spark.shop.city", "Delft").getOrCreate() is spark)
    print(spark.conf.get("spark.shop.city"), SparkSession.getActiveSession() is spark, isinstance(spark, SparkSession))
    with raises():
        spark.conf.set("spark.sql.warehouse.dir", "elsewhere")


@case
def a_view_is_bound_when_it_is_named() -> None:
    spark.range(2).createOrReplaceTempView("step")
    first, table = spark.sql("SELECT id + 1 AS id FROM step"), spark.table("step")
    first.createOrReplaceTempView("step")
    second = spark.sql("SELECT id * 10 AS id FROM step")
    spark.catalog.dropTempView("step")
    print(table.collect(), first.collect(), second.collect())


@case
def mistakes_raise_on_their_own_line() -> None:
    with raises("nmae"):
        people.select("nmae")
    with raises("nowhere"):
        spark.table("nowhere")
    with raises():
        spark.sql("SELEC 1")
    with raises("missing"):
        spark.read.parquet("missing")
    with raises():
        people.union(spark.range(1))


@case
def bad_values_raise_at_the_action() -> None:
    quotient, number = people.select(F.col("id") / 0), people.select(F.col("name").cast("int"))
    with raises():
        quotient.collect()
    with raises():
        number.collect()


@case
def columns_of_dataframes() -> None:
    older = people.where(people.age > 30).select(people.id, people.name)
    rows(people.join(older, people.id == older.id, "left_anti"))
    a, b = people.alias("a"), people.alias("b")
    rows(a.join(b, (F.col("a.age") == F.col("b.age")) & (F.col("a.id") < F.col("b.id"))).select("a.name", "b.name"))
    rows(people.select("name").where(people.age.isNull()))
    rows(people.withColumn("n", F.row_number().over(Window.partitionBy("age").orderBy("id"))).drop(people.name))
    rows(spark.sql("SELECT name FROM {people} WHERE id = :id", args={"id": 3}, people=people))


@case
def subqueries() -> None:
    rows(people.where(F.col("id") > people.select(F.avg("id")).scalar()))
    same_age = people.alias("b").where((F.col("b.age") == F.col("a.age").outer()) & (F.col("b.id") > 2))
    rows(people.alias("a").where(same_age.exists()))


@case
def values_of_every_type() -> None:
    row = Row(
        flag=True,
        number=2**62,
        real=float("inf"),
        exact=decimal.Decimal("-1.50"),
        text="日本",
        data=b"\x00\xff",
        day=datetime.date(1, 1, 1),
        time=datetime.datetime(2024, 2, 29, 23, 59, 59, 999999),
        span=datetime.timedelta(days=-1, microseconds=1),
        items=[[1, None], []],
        pairs={"a": 1.5},
        inner=Row(x=1, y="z"),
    )
    frame = spark.createDataFrame([row])
    frame.printSchema()
    print(frame.collect())
    frame.show(vertical=True, truncate=False)


@case
def pandas_both_ways() -> None:
    table = people.toPandas()
    print(table.to_dict("list"))
    rows(spark.createDataFrame(table))
    times = pd.to_datetime(["2024-03-31 01:30:00.5", "1969-12-31 23:59:59.0"])
    plain = pd.DataFrame({"t": times, "f": pd.array([0.1, 2], "float32"), "b": [True, False], 3: ["x", "y"]})
    rows(spark.createDataFrame(plain))
    rows(spark.createDataFrame(plain[["b", 3]], ["flag", "text"]))
    rows(spark.createDataFrame(table, "a int, b string, c float"))
    rows(spark.createDataFrame(pd.DataFrame({"d": [datetime.date(2024, 1, 1), None], "e": [decimal.Decimal(1), None]})))
    print(spark.sql("SELECT array(1, 2) a, struct(1 x) s, map(1, 2) m, 1 n").toPandas().to_dict("list"))
    spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", True)
    rows(spark.createDataFrame(table[["id", "age"]]))
    spark.conf.unset("spark.sql.execution.arrow.pyspark.enabled")


@case
def large_local_data() -> None:
    frame = spark.createDataFrame([(n, "x" * 100) for n in range(30_000)], "n long, text string")
    rows(frame.agg(F.sum("n"), F.sum(F.length("text"))))


@case
def parallelize() -> None:
    pairs = sc.parallelize([(n, str(n)) for n in range(7)], 3)
    frame = pairs.toDF(["n", "text"])
    print(frame.rdd.getNumPartitions())
    rows(frame.withColumn("partition", F.spark_partition_id()))
    rows(spark.createDataFrame(pairs, "a int, b string").where("a < 2"))
    rows(spark.createDataFrame(sc.emptyRDD(), people.schema))
    rows(spark.read.json(sc.parallelize(['{"a": 1}', '{"a": 2, "b": "x"}'])))
    print(people.toJSON().collect())


@case
def partitions() -> None:
    numbers = spark.range(0, 100, 1, 5)
    for frame in (numbers, numbers.repartition(7), numbers.coalesce(2), numbers.repartition(3, "id")):
        print(frame.rdd.getNumPartitions())


@case
def broadcast() -> None:
    names = sc.broadcast({1: "one", 2: "two"})
    rows(people.select(F.udf(lambda n: names.value.get(n))("id").alias("word")))


@case
def a_udf_is_pickled_when_applied() -> None:
    factor = [2]
    doubled = people.select(F.udf(lambda n: n * factor[0], "int")("id").alias("n"))
    factor[0] = 100
    rows(doubled)


@case
def shipped_files() -> None:
    os.makedirs("shipped", exist_ok=True)
    pathlib.Path("shipped/rates.txt").write_text("21")
    pathlib.Path("shipped/taxes.py").write_text("def gross(n):\n    return n * 121\n")
    sc.addFile("shipped/rates.txt")
    sc.addPyFile("shipped/taxes.py")

    def price(n: int) -> str:
        return f"{__import__('taxes').gross(n)} at {pathlib.Path(SparkFiles.get('rates.txt')).read_text()}%"

    print(price(0))
    rows(people.select(F.udf(price)("id")))


@case
def caching() -> None:
    frame = spark.range(10).withColumn("half", F.col("id") / 2)
    print(frame.is_cached, frame.persist(StorageLevel.MEMORY_ONLY).count(), frame.is_cached, frame.storageLevel)
    print(frame.unpersist().storageLevel)


@case
def checkpoints() -> None:
    sc.setCheckpointDir("checkpoints")
    cut = people.where("age > 0").checkpoint()
    print(len(os.listdir("checkpoints")))
    rows(cut.join(people.localCheckpoint(eager=False), "id"))


@case
def iterating() -> None:
    print(sum(row.id for row in spark.range(0, 200_000, 1, 4).toLocalIterator()))
    print(list(people.where("false").toLocalIterator()), people.head(), people.tail(1))


@case
def observing() -> None:
    seen = Observation()
    print(len(people.observe(seen, F.count("age").alias("ages"), F.max("name").alias("last")).collect()), seen.get)


@case
def sessions() -> None:
    people.createOrReplaceTempView("mine")
    people.createOrReplaceGlobalTempView("ours")
    other = spark.newSession()
    print(other.catalog.tableExists("mine"), other.table("global_temp.ours").count())


@case
def a_session_after_stop() -> None:
    spark.stop()
    print(SparkSession.builder.getOrCreate().range(3).count())
