"""The causes of jobs.py in other shapes, and healthy jobs that resemble them. The labels are model-labelled."""

import functools
import time
from typing import Any

from cases import FINE_SHUFFLE, NO_BROADCAST, case, drain, table
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

CSV = (
    "ride_id long, rider_id long, driver_id long, fleet_id long, zone int, fare double, "
    "started timestamp, code string, receipt string"
)


def text_rides(spark: SparkSession, lake: str, name: str = "rides_csv") -> DataFrame:
    return spark.read.csv(f"{lake}/{name}", CSV, header=True)


@case("actions-in-loop")
def profile_columns(spark: SparkSession, lake: str, fixed: bool) -> object:
    rides = text_rides(spark, lake)
    if fixed:
        return rides.agg(*[F.count_if(F.col(name).isNull()) for name in rides.columns]).collect()
    return {name: rides.where(F.col(name).isNull()).count() for name in rides.columns}


@case("actions-in-loop")
def look_up_each(spark: SparkSession, lake: str, fixed: bool) -> object:
    table(spark, lake).createOrReplaceTempView("rides")
    if fixed:
        return spark.sql("SELECT driver_id, max(fare) FROM rides WHERE driver_id < 16 GROUP BY 1").collect()
    return [spark.sql(f"SELECT max(fare) FROM rides WHERE driver_id = {n}").first() for n in range(16)]


@case("cache-missing")
def check_then_write(spark: SparkSession, lake: str, fixed: bool) -> None:
    distance = F.levenshtein("receipt", F.sha2("code", 256))
    near = table(spark, lake).where("ride_id < 500000").select("ride_id", distance.alias("d")).where("d < 50")
    near = near.cache() if fixed else near
    near.count()
    near.write.parquet(f"{lake}/out")


@case("cache-missing")
def joined_for_three(spark: SparkSession, lake: str, fixed: bool) -> None:
    latest = F.row_number().over(Window.partitionBy("rider_id").orderBy(F.desc("started")))
    last = table(spark, lake).withColumn("n", latest).where("n = 1").join(table(spark, lake, "drivers"), "driver_id")
    last = last.select("team", "zone", "fare")
    last = last.cache() if fixed else last
    last.count()
    last.groupBy("team").sum("fare").write.csv(f"{lake}/out/teams")
    last.groupBy("zone").avg("fare").write.csv(f"{lake}/out/zones")


@case("cache-unused")
def persist_every_step(spark: SparkSession, lake: str, fixed: bool) -> object:
    def kept(frame: DataFrame) -> DataFrame:
        return frame if fixed else frame.persist(StorageLevel.DISK_ONLY)

    paid = kept(table(spark, lake).where("fare > 30"))
    named = kept(paid.join(table(spark, lake, "drivers"), "driver_id"))
    return named.groupBy("team").sum("fare").collect()


@case("cache-overflow", conf={"spark.memory.fraction": "0.03"})
def cache_in_memory_only(spark: SparkSession, lake: str, fixed: bool) -> None:
    rides = text_rides(spark, lake).withColumn("digest", F.sha2("receipt", 256))
    rides = (rides.select("zone", "fare") if fixed else rides).persist(StorageLevel.MEMORY_ONLY)
    for aggregate in (F.sum, F.max, F.avg):
        rides.groupBy("zone").agg(aggregate("fare")).collect()


@case("driver-idle")
def poll_before_start(spark: SparkSession, lake: str, fixed: bool) -> None:
    rides = table(spark, lake)
    time.sleep(0 if fixed else 8)
    rides.groupBy("driver_id").sum("fare").write.parquet(f"{lake}/out")


@case("large-collect")
def loop_over_rows(spark: SparkSession, lake: str, fixed: bool) -> object:
    rides = table(spark, lake).where("ride_id < 700000").select("zone", "fare")
    return rides.agg(F.sum("fare")).first() if fixed else sum(row.fare for row in rides.collect())


@case("late-filter")
def dedupe_then_filter(spark: SparkSession, lake: str, fixed: bool) -> None:
    rides = table(spark, lake).where("ride_id < 1500000")
    drain((rides.where("zone = 3") if fixed else rides).dropDuplicates(["code"]).where("zone = 3"))


@case("late-filter")
def a_tenth_of_the_window(spark: SparkSession, lake: str, fixed: bool) -> None:
    rides, recent = table(spark, lake), "ride_id >= 2160000"
    before = F.lag("receipt").over(Window.partitionBy("code").orderBy("started"))
    drain((rides.where(recent) if fixed else rides).withColumn("before", before).where(recent))


@case("long-lineage")
def append_in_loop(spark: SparkSession, lake: str, fixed: bool) -> None:
    seen = table(spark, lake, "rates")
    for step in range(12):
        seen = seen.union(table(spark, lake, "rates").withColumn("version", F.lit(step))).distinct()
        seen = seen.withColumn("rate", F.col("rate") + 1)
        seen = seen.localCheckpoint() if fixed else seen
        seen.count()


@case("long-lineage")
def doubling_plan(spark: SparkSession, lake: str, fixed: bool) -> object:
    rates = table(spark, lake, "rates")
    for _ in range(7):
        mean = rates.groupBy("zone").agg(F.avg("rate").alias("mean"))
        rates = rates.join(mean, "zone").select("zone", "version", (F.col("rate") / 2 + F.col("mean")).alias("rate"))
        rates = rates.localCheckpoint() if fixed else rates
    return rates.agg(F.sum("rate")).collect()


@case("missed-broadcast")
def merge_hint(spark: SparkSession, lake: str, fixed: bool) -> object:
    drivers = table(spark, lake, "drivers")
    joined = table(spark, lake).join(drivers if fixed else drivers.hint("merge"), "driver_id")
    return joined.groupBy("team").agg(F.sum("fare"), F.max("started")).collect()


@case("nested-loop-join")
def fare_bands(spark: SparkSession, lake: str, fixed: bool) -> object:
    bands = spark.range(90).selectExpr("id band", "double(id) low", "double(id + 1) high", "string(id) label")
    inside = F.expr("band = floor(fare)" if fixed else "fare >= low AND fare < high")
    return table(spark, lake).join(bands, inside).groupBy("label").count().collect()


@case("no-filter-pushdown")
def formatted_day(spark: SparkSession, lake: str, fixed: bool) -> object:
    wanted = "ride_id BETWEEN 200000 AND 399999" if fixed else "format_string('%09d', ride_id) RLIKE '^000[23]'"
    return table(spark, lake).where(wanted).agg(F.max("receipt"), F.sum("fare")).collect()


@case("no-partition-pruning")
def zones_by_function(spark: SparkSession, lake: str, fixed: bool) -> object:
    wanted = F.col("zone") < 2 if fixed else F.udf(lambda zone: zone < 2, "boolean")("zone")
    return table(spark, lake, "rides_by_zone").where(wanted).agg(F.sum("fare")).collect()


@case("python-udf", conf={"spark.sql.execution.pythonUDF.arrow.enabled": "true"})
def clean_codes(spark: SparkSession, lake: str, fixed: bool) -> None:
    clean = F.lower(F.substring("code", 3, 9)) if fixed else F.udf(lambda code: code[2:].lower())("code")
    drain(table(spark, lake).select("ride_id", clean))


@case("redundant-shuffle", conf=NO_BROADCAST)
def spread_before_window(spark: SparkSession, lake: str, fixed: bool) -> None:
    rides = table(spark, lake).drop("code", "fleet_id")
    total = F.sum("fare").over(Window.partitionBy("driver_id"))
    drain((rides if fixed else rides.repartition(16).where("rand(1) < 2")).withColumn("total", total))


@case("row-explosion")
def pairs_of_rides(spark: SparkSession, lake: str, fixed: bool) -> object:
    rides = table(spark, lake).where("ride_id < 900000")
    others = rides.select("driver_id", F.col("fare").alias("other"))
    others = others.groupBy("driver_id").agg(F.max("other").alias("other")) if fixed else others
    return rides.join(others, "driver_id").groupBy("rider_id").agg(F.max(F.col("other") - F.col("fare"))).collect()


@case("single-partition")
def one_csv(spark: SparkSession, lake: str, fixed: bool) -> None:
    rides = table(spark, lake).where("ride_id < 1200000")
    (rides if fixed else rides.repartition(1)).write.csv(f"{lake}/out")


@case("skew-aggregate")
def fleet_running_total(spark: SparkSession, lake: str, fixed: bool) -> None:
    window = Window.partitionBy("fleet_id", *(["zone"] if fixed else [])).orderBy("receipt")
    drain(table(spark, lake).select(F.sha2(F.sum("fare").over(window).cast("string"), 512)))


@case("skew-null-key", conf=NO_BROADCAST)
def riders_without_fleet(spark: SparkSession, lake: str, fixed: bool) -> None:
    rides = table(spark, lake).withColumn("fleet_id", F.nullif("fleet_id", F.lit(0)))
    fleets = spark.range(600_000).selectExpr("id fleet_id", "md5(string(id)) name")
    known = rides.where("fleet_id IS NOT NULL") if fixed else rides
    joined = known.join(fleets, "fleet_id", "left")
    drain(joined.unionByName(rides.where("fleet_id IS NULL"), allowMissingColumns=True) if fixed else joined)


@case("small-files-read")
def parquet_crumbs(spark: SparkSession, lake: str, fixed: bool) -> object:
    return table(spark, lake, "crumbs_compact" if fixed else "crumbs").groupBy("zone").sum("fare").collect()


@case("small-files-write")
def every_task_every_team(spark: SparkSession, lake: str, fixed: bool) -> None:
    drivers = table(spark, lake, "drivers")
    (drivers.repartition("team") if fixed else drivers.repartition(12)).write.partitionBy("team").parquet(f"{lake}/out")


@case("too-few-partitions")
def one_gzip_file(spark: SparkSession, lake: str, fixed: bool) -> object:
    rides = text_rides(spark, lake, "rides_csv" if fixed else "rides_gzip")
    return rides.groupBy("zone").agg(F.max("started"), F.max(F.sha2("receipt", 512))).collect()


@case(
    "too-many-partitions",
    conf=FINE_SHUFFLE | {"spark.sql.shuffle.partitions": "1000"},
    fixed={"spark.sql.shuffle.partitions": "4"},
)
def thousand_reducers(spark: SparkSession, lake: str, _fixed: bool) -> None:
    table(spark, lake).groupBy("driver_id").sum("fare").write.parquet(f"{lake}/out")


@case("task-failure", fails=True)
def bad_cast(spark: SparkSession, lake: str, _fixed: bool) -> None:
    drain(table(spark, lake).groupBy(F.col("code").cast("int")).count())


@case("missing-module", fails=True)
def import_on_executor(spark: SparkSession, lake: str, _fixed: bool) -> object:
    def locate(rows: Any) -> Any:
        return __import__("geocoder_not_installed").locate(rows)

    return table(spark, lake, "drivers").rdd.mapPartitions(locate).count()


@case(None)
def a_few_checks(spark: SparkSession, lake: str, _fixed: bool) -> None:
    rides = table(spark, lake)
    rides.count()
    rides.where("fare < 0").count()
    rides.select("zone").distinct().collect()
    rides.groupBy("rider_id").agg(F.sum("fare"), F.max("started")).write.parquet(f"{lake}/out")


@case(None)
def text_to_parquet(spark: SparkSession, lake: str, _fixed: bool) -> None:
    rides = text_rides(spark, lake).dropDuplicates(["ride_id"])
    rides.repartition("zone").write.partitionBy("zone").parquet(f"{lake}/out")


@case(None)
def pandas_scores(spark: SparkSession, lake: str, _fixed: bool) -> object:
    score = F.pandas_udf(lambda fare: fare**0.5, "double")
    return table(spark, lake).groupBy("zone").agg(F.sum(score("fare"))).toPandas()


@case(None)
def union_of_months(spark: SparkSession, lake: str, _fixed: bool) -> None:
    months = [table(spark, lake, "rides_by_month").where(F.col("month") == month) for month in range(1, 7)]
    functools.reduce(DataFrame.union, months).groupBy("rider_id").agg(F.max("receipt")).write.parquet(f"{lake}/out")


@case(None)
def cache_well_used(spark: SparkSession, lake: str, _fixed: bool) -> None:
    rides = text_rides(spark, lake).select("zone", "driver_id", "fare").cache()
    for key in ("zone", "driver_id"):
        rides.groupBy(key).sum("fare").write.parquet(f"{lake}/out/{key}")
    rides.approxQuantile("fare", [0.5], 0.01)


@case(None)
def two_large_sides(spark: SparkSession, lake: str, _fixed: bool) -> object:
    joined = table(spark, lake).join(text_rides(spark, lake).selectExpr("code", "fare billed"), "code")
    return joined.where("billed != fare").count()
