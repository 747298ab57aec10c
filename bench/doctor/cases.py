"""The list of labelled jobs, and the tables that they read.

A job takes the session, the folder of the tables, and whether to apply the fix.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

Job = Callable[[SparkSession, str, bool], object]


@dataclass(frozen=True)
class Case:
    job: Job
    cause: str | None
    fails: bool = False
    conf: dict[str, str] = field(default_factory=dict)
    fixed_conf: dict[str, str] = field(default_factory=dict)


CASES: dict[str, Case] = {}
NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": "-1"}
FINE_SHUFFLE = {"spark.sql.adaptive.enabled": "false", "spark.sql.shuffle.partitions": "12"}


def case(
    cause: str | None, fails: bool = False, conf: dict[str, str] | None = None, fixed: dict[str, str] | None = None
) -> Callable[[Job], Job]:
    def register(job: Job) -> Job:
        CASES[job.__name__] = Case(job, cause, fails, conf or {}, fixed or {})
        return job

    return register


def make_tables(spark: SparkSession, lake: str) -> None:
    def pick(count: int, seed: int) -> str:
        return f"pmod(xxhash64(id, {seed}), {count})"

    rides = spark.range(2_400_000, numPartitions=8).selectExpr(
        "id ride_id",
        f"{pick(200_000, 1)} rider_id",
        f"{pick(30_000, 2)} driver_id",
        f"if({pick(100, 3)} < 90, 0, {pick(30_000, 4)}) fleet_id",
        f"int({pick(24, 5)}) zone",
        f"{pick(9000, 6)} / 100 fare",
        "timestamp_seconds(1704067200 + id * 13) started",
        "concat('R-', lpad(id, 9, '0')) code",
        "md5(string(id)) receipt",
    )
    rides.write.parquet(f"{lake}/rides")
    rides = spark.read.parquet(f"{lake}/rides")
    rides.withColumn("month", F.month("started")).write.partitionBy("month").parquet(f"{lake}/rides_by_month")
    rides.where("ride_id < 600000").coalesce(1).write.parquet(f"{lake}/rides_one_file")
    few = rides.where("ride_id < 60000").select("ride_id", "zone", "fare")
    few.write.option("maxRecordsPerFile", 50).partitionBy("zone").json(f"{lake}/drops")
    few.coalesce(2).write.json(f"{lake}/drops_compact")
    few.repartition(900).write.parquet(f"{lake}/crumbs")
    few.coalesce(2).write.parquet(f"{lake}/crumbs_compact")
    rides.write.partitionBy("zone").parquet(f"{lake}/rides_by_zone")
    half = rides.where("ride_id < 900000")
    half.repartition(4).write.csv(f"{lake}/rides_csv", header=True)
    half.coalesce(1).write.csv(f"{lake}/rides_gzip", header=True, compression="gzip")
    drivers = spark.range(30_000, numPartitions=1)
    drivers.selectExpr("id driver_id", "md5(string(id)) name", f"{pick(40, 1)} team").write.parquet(f"{lake}/drivers")
    rates = spark.range(24 * 40, numPartitions=1)
    rates.selectExpr("int(id % 24) zone", "id div 24 version", f"{pick(90, 1)} / 50 rate").write.parquet(
        f"{lake}/rates"
    )


def table(spark: SparkSession, lake: str, name: str = "rides") -> DataFrame:
    return spark.read.parquet(f"{lake}/{name}")


def drain(frame: DataFrame) -> None:
    frame.write.format("noop").mode("overwrite").save()
