"""Jobs with a planted cause, each with its fix, and healthy jobs. The labels are model-labelled."""

import hashlib

from cases import FINE_SHUFFLE, NO_BROADCAST, case, drain, table
from pyspark import StorageLevel
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F


@case("actions-in-loop")
def count_per_zone(spark: SparkSession, lake: str, fixed: bool) -> object:
    rides = table(spark, lake)
    if fixed:
        return rides.groupBy("zone").count().collect()
    return [rides.where(F.col("zone") == zone).count() for zone in range(24)]


@case("actions-in-loop")
def write_per_team(spark: SparkSession, lake: str, fixed: bool) -> None:
    drivers = table(spark, lake, "drivers").where("team < 24")
    if fixed:
        drivers.write.partitionBy("team").csv(f"{lake}/out/all")
    for team in range(0 if fixed else 24):
        drivers.where(F.col("team") == team).write.csv(f"{lake}/out/{team}")


@case("cache-missing")
def reports_on_totals(spark: SparkSession, lake: str, fixed: bool) -> None:
    totals = table(spark, lake).groupBy("rider_id").agg(F.sum("fare").alias("spent"), F.max("started").alias("last"))
    totals = totals.cache() if fixed else totals
    totals.agg(F.avg("spent")).collect()
    totals.orderBy(F.desc("spent")).limit(10).collect()
    totals.groupBy(F.month("last")).count().collect()
    totals.where("spent > 900").count()


@case("cache-missing")
def branches_on_digests(spark: SparkSession, lake: str, fixed: bool) -> object:
    rides = table(spark, lake).where("ride_id < 1200000")
    digests = rides.select(
        "zone", "fleet_id", "driver_id", F.length(F.regexp_replace("receipt", "[0-9]+", "")).alias("n")
    )
    digests = digests.cache() if fixed else digests
    parts = [digests.groupBy((F.col(key) % 7).alias("k")).agg(F.sum("n")) for key in ("zone", "fleet_id", "driver_id")]
    return parts[0].union(parts[1]).union(parts[2]).collect()


@case("cache-unused")
def cache_table_once(spark: SparkSession, lake: str, fixed: bool) -> object:
    table(spark, lake).createOrReplaceTempView("rides")
    if not fixed:
        spark.sql("CACHE TABLE rides")
    return spark.sql("SELECT zone, sum(fare) FROM rides GROUP BY zone").collect()


@case("cache-overflow", conf={"spark.memory.fraction": "0.05", "spark.eventLog.logBlockUpdates.enabled": "true"})
def cache_on_disk(spark: SparkSession, lake: str, fixed: bool) -> None:
    rides = table(spark, lake)
    rides = (rides.select("zone", "fare") if fixed else rides).persist(StorageLevel.MEMORY_AND_DISK_DESER)
    for aggregate in (F.sum, F.max, F.avg):
        rides.groupBy("zone").agg(aggregate("fare")).collect()


@case("driver-idle")
def work_between_queries(spark: SparkSession, lake: str, fixed: bool) -> None:
    table(spark, lake).groupBy("zone").count().collect()
    if fixed:
        spark.range(3_000_000).agg(F.max(F.md5(F.col("id").cast("string")))).collect()
    else:
        max(hashlib.md5(str(n).encode()).hexdigest() for n in range(3_000_000))
    table(spark, lake).agg(F.sum("fare")).collect()


@case("large-collect", conf={"spark.sql.execution.arrow.pyspark.enabled": "false"})
def totals_in_pandas(spark: SparkSession, lake: str, fixed: bool) -> object:
    rides = table(spark, lake).where("ride_id < 600000")
    return (rides.groupBy("zone").sum("fare") if fixed else rides).toPandas()


@case("late-filter")
def rank_then_filter(spark: SparkSession, lake: str, fixed: bool) -> None:
    rides, wanted = table(spark, lake), F.col("driver_id") < 60
    rides = rides.where(wanted) if fixed else rides
    drain(rides.withColumn("n", F.row_number().over(Window.partitionBy("rider_id").orderBy("started"))).where(wanted))


@case("long-lineage")
def chained_updates(spark: SparkSession, lake: str, fixed: bool) -> None:
    state = table(spark, lake, "drivers").where("driver_id < 2000").withColumn("score", F.lit(1.0))
    for step in range(14):
        bonus = spark.range(2000).selectExpr("id driver_id", f"id % {step + 2} bonus")
        state = state.join(bonus, "driver_id", "left").withColumn("score", F.expr("score * 0.9 + bonus")).drop("bonus")
        state = state.localCheckpoint() if fixed else state
        state.agg(F.sum("score")).collect()


@case("missed-broadcast", conf={"spark.sql.autoBroadcastJoinThreshold": "100k"})
def names_for_rides(spark: SparkSession, lake: str, fixed: bool) -> None:
    drivers = table(spark, lake, "drivers")
    drain(table(spark, lake).join(F.broadcast(drivers) if fixed else drivers, "driver_id", "left"))


@case("nested-loop-join", conf=NO_BROADCAST)
def either_key(spark: SparkSession, lake: str, fixed: bool) -> object:
    rides = table(spark, lake).where("ride_id < 15000").select("ride_id", "rider_id", "fleet_id")
    drivers = table(spark, lake, "drivers").where("driver_id < 3000")
    arms = [rides.rider_id == drivers.driver_id, rides.fleet_id == drivers.driver_id]
    if fixed:
        return rides.join(drivers, arms[0]).union(rides.join(drivers, arms[1])).count()
    return rides.join(drivers, arms[0] | arms[1]).count()


@case("no-filter-pushdown")
def lower_case_lookup(spark: SparkSession, lake: str, fixed: bool) -> object:
    wanted = (
        "code BETWEEN 'R-000001000' AND 'R-000001999'" if fixed else "regexp_extract(code, '(\\\\d{6})', 1) = '000001'"
    )
    return table(spark, lake).where(wanted).collect()


@case("no-partition-pruning")
def one_month(spark: SparkSession, lake: str, fixed: bool) -> object:
    wanted = "month = 3" if fixed else "substring(string(started), 6, 2) = '03'"
    return table(spark, lake, "rides_by_month").where(wanted).agg(F.max("receipt"), F.sum("fare")).collect()


@case("python-udf")
def bands_in_python(spark: SparkSession, lake: str, fixed: bool) -> object:
    band = F.floor(F.col("fare") / 10) if fixed else F.udf(lambda fare: int(fare // 10), "long")("fare")
    return table(spark, lake).groupBy(band.alias("band")).count().collect()


@case("redundant-shuffle")
def by_the_wrong_key(spark: SparkSession, lake: str, fixed: bool) -> object:
    rides = table(spark, lake)
    return (
        (rides if fixed else rides.repartition("rider_id"))
        .groupBy("zone")
        .agg(F.sum("fare"), F.max("started"))
        .collect()
    )


@case("row-explosion")
def every_rate(spark: SparkSession, lake: str, fixed: bool) -> object:
    rates = table(spark, lake, "rates")
    joined = table(spark, lake).join(rates.where("version = 39") if fixed else rates, "zone")
    return joined.groupBy("driver_id").agg(F.max(F.col("fare") * F.col("rate"))).collect()


@case("single-partition")
def number_the_rides(spark: SparkSession, lake: str, fixed: bool) -> None:
    number = F.monotonically_increasing_id() if fixed else F.row_number().over(Window.orderBy("receipt"))
    drain(table(spark, lake).withColumn("n", number))


@case("skew-aggregate", conf=FINE_SHUFFLE)
def gather_receipts(spark: SparkSession, lake: str, fixed: bool) -> None:
    keys = ["fleet_id", "zone"] if fixed else ["fleet_id"]
    rides = table(spark, lake).where("ride_id < 1600000")
    drain(rides.groupBy(*keys).agg(F.size(F.array_sort(F.collect_list("receipt")))))


@case("skew-join", conf=FINE_SHUFFLE | NO_BROADCAST)
def fleets_for_rides(spark: SparkSession, lake: str, fixed: bool) -> None:
    fleets = table(spark, lake, "drivers").selectExpr("driver_id fleet_id", "name")
    joined = table(spark, lake).join(F.broadcast(fleets) if fixed else fleets, "fleet_id")
    drain(joined.select(F.sha2(F.concat("receipt", "name"), 512)))


@case("small-files-read")
def dropped_json(spark: SparkSession, lake: str, fixed: bool) -> object:
    return spark.read.json(f"{lake}/drops_compact" if fixed else f"{lake}/drops").groupBy("zone").sum("fare").collect()


@case("small-files-write")
def scatter_output(spark: SparkSession, lake: str, fixed: bool) -> None:
    table(spark, lake, "drivers").repartition(2 if fixed else 500).write.csv(f"{lake}/out")


@case("too-few-partitions")
def one_row_group(spark: SparkSession, lake: str, fixed: bool) -> None:
    rides = table(spark, lake, "rides_one_file")
    drain((rides.repartition(4) if fixed else rides).select(F.levenshtein("receipt", F.sha2("code", 256))))


@case(
    "too-few-partitions",
    conf=FINE_SHUFFLE | {"spark.memory.fraction": "0.04", "spark.sql.shuffle.partitions": "2"},
    fixed={"spark.sql.shuffle.partitions": "24"},
)
def spilling_window(spark: SparkSession, lake: str, _fixed: bool) -> None:
    drain(table(spark, lake).withColumn("last", F.lag("fare").over(Window.partitionBy("rider_id").orderBy("started"))))


@case("too-many-partitions")
def thin_slices(spark: SparkSession, lake: str, fixed: bool) -> None:
    drain(table(spark, lake, "drivers").repartition(4 if fixed else 1200, "driver_id").groupBy("driver_id").count())


@case("task-failure", fails=True)
def bad_udf(spark: SparkSession, lake: str, _fixed: bool) -> None:
    drain(table(spark, lake, "drivers").select(F.udf(lambda team: 100 // team, "long")("team")))


@case("max-result-size", fails=True, conf={"spark.driver.maxResultSize": "8m"})
def too_much_for_pandas(spark: SparkSession, lake: str, _fixed: bool) -> object:
    return table(spark, lake).toPandas()


@case(None)
def sorted_export(spark: SparkSession, lake: str, _fixed: bool) -> None:
    table(spark, lake).where("zone < 12").orderBy("rider_id").write.parquet(f"{lake}/out")


@case(None)
def star_report(spark: SparkSession, lake: str, _fixed: bool) -> None:
    rides = table(spark, lake).join(table(spark, lake, "drivers"), "driver_id")
    rides.rollup("team", "zone").agg(F.countDistinct("rider_id"), F.sum("fare")).collect()


@case(None)
def top_of_each(spark: SparkSession, lake: str, _fixed: bool) -> None:
    ranked = table(spark, lake).withColumn("n", F.rank().over(Window.partitionBy("driver_id").orderBy(F.desc("fare"))))
    ranked.where("n = 1").write.parquet(f"{lake}/out")


@case(None)
def above_own_average(spark: SparkSession, lake: str, _fixed: bool) -> None:
    rides = table(spark, lake)
    usual = rides.groupBy("rider_id").agg(F.avg("fare").alias("usual"))
    rides.join(usual, "rider_id").where("fare > 1.9 * usual").write.parquet(f"{lake}/out")
