"""Where classic Spark differs from Spark Connect, and what scripts ask of SparkContext."""

import contextlib
import datetime
import decimal
import io
import os
import pathlib
import threading

import pandas as pd
from pyspark import InheritableThread, SparkConf, SparkContext, SparkFiles, StorageLevel, inheritable_thread_target
from pyspark.sql import DataFrameWriter, GroupedData, Observation, Row, SparkSession, Window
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
def columns_of_related_dataframes() -> None:
    older, names = people.where(people.age > 30), people.select("id", "name")
    rows(older.select(names.name))
    rows(names.where(older.age.isNull()))
    pets = spark.createDataFrame([(1, "cat")], "owner int, pet string")
    cats = pets.where("pet = 'cat'")
    rows(names.join(pets, older.id == cats.owner).select(older.name, cats.pet))
    counts = older.groupBy("id").count()
    rows(people.join(counts, people.id == counts.id, "left").drop(counts.id))


@case
def aggregates_by_dictionary() -> None:
    print(people.groupBy("name").agg({"id": "mean", "age": "std", "*": "count"}).columns)
    for names in (["price", "qty", "é", "tax"], [f"amount_{n}" for n in range(5)], [f"c{n}" for n in range(40)]):
        print(spark.range(1).select(*[F.col("id").alias(n) for n in names]).agg(dict.fromkeys(names, "Max")).columns)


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
def asking_for_a_column() -> None:
    nested = people.select(F.struct("name").alias("who"))
    for name in ("who", "WHO.name", "who.age", "nobody"):
        with raises():
            nested[name]
    print(isinstance(people.groupBy("age"), GroupedData), isinstance(people.write, DataFrameWriter))


@case
def a_column_that_is_joined_to_itself() -> None:
    young = people.where("id > 1")
    print(people.join(young, people.id == people.id).count(), people.join(people, people.id == people.id).count())
    print(people.join(young, [people.age.eqNullSafe(people.age), F.lit(True)], "semi").count())
    print(people.join(spark.range(5).toDF("n"), people.id == people.id).count())


@case
def local_rows_are_checked() -> None:
    for value, schema in ((1.5, "a int"), (1, "a double"), (300, "a byte"), (None, "a int not null"), (1, "a string")):
        with raises():
            spark.createDataFrame([(value,)], schema)


@case
def rdds_without_a_shuffle() -> None:
    print(people.select("name").rdd.flatMap(lambda row: row).collect(), people.select("id", "age").rdd.collectAsMap())
    print(spark.range(0, 9, 1, 3).where("id > 3").rdd.glom().map(len).collect())
    print(sc.parallelize("abcdefghijk", 4).glom().collect(), sc.parallelize([1], 3).glom().collect())
    numbers = sc.range(1, 5000, numSlices=3).filter(lambda n: n % 3).cache()
    print(numbers.count(), numbers.sum(), numbers.max(), numbers.take(3), numbers.zipWithIndex().max())
    print(numbers.keyBy(lambda n: n % 2).countByKey(), numbers.aggregate(1, lambda a, _: a + 1, lambda a, b: a * b))
    print(numbers.unpersist().mapPartitionsWithIndex(lambda i, part: [(i, next(part))]).collect())
    with raises():
        numbers.filter(lambda _: False).reduce(max)


@case
def dataframes_of_rdds() -> None:
    pathlib.Path("lines.txt").write_bytes(b"Ada,\r\n\xc3\x89mile,7\nLin,8")
    parts = sc.textFile("lines.txt", 2).map(lambda line: line.split(","))
    print(parts.collect())
    rows(parts.map(lambda p: Row(name=p[0], n=int(p[1]) if p[1] else None, at={"x": [1.5]})).toDF())
    rows(parts.toDF(["name"]))
    rows(spark.createDataFrame(parts.map(lambda p: len(p[0])), "int"))
    rows(people.rdd.map(lambda row: row.asDict() | {"id": -row.id}).toDF(people.schema))
    rows(spark.read.json(people.rdd.map(lambda row: f'{{"n": {row.id}}}')))


@case
def the_jvm_that_scripts_ask_for() -> None:
    sc._jsc.hadoopConfiguration().set("fs.s3a.path.style.access", "true")
    print(spark._jsc.hadoopConfiguration().get("fs.s3a.path.style.access"), sc.uiWebUrl.startswith("http://"))
    print(
        spark._jvm.org.apache.log4j.LogManager.getLogger("job").info("unseen"), spark.conf.get("spark.sql.cbo.enabled")
    )


@case
def threads_inherit_the_job() -> None:
    def show() -> None:
        print(sc.getLocalProperty("spark.job.description"), sc.getJobTags())

    sc.setJobDescription("nightly")
    sc.addJobTag("etl")
    for thread in (InheritableThread(show), threading.Thread(target=inheritable_thread_target(show))):
        thread.start()
        thread.join()
    sc.clearJobTags()
    sc.setJobDescription(None)


@case
def explain_shows_the_plan_that_ran() -> None:
    counts = spark.range(100).groupBy(F.col("id") % 3).count()
    for _ in range(2):
        with contextlib.redirect_stdout(io.StringIO()) as text:
            counts.explain()
        print([word for word in ("isFinalPlan=true", "AQEShuffleRead", "Initial Plan") if word in text.getvalue()])
        counts.collect()


@case
def paths_that_overlap() -> None:
    spark.range(1).write.parquet("outer")
    spark.range(10).write.parquet("outer/inner")
    spark.range(100).write.parquet("parted/k=1")
    recursive = spark.read.option("recursiveFileLookup", True)
    print(spark.read.parquet("outer", "outer/inner").count(), spark.read.parquet("outer", "outer").count())
    print(recursive.parquet("outer", "outer/inner").count(), spark.read.parquet("parted", "parted").count())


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
