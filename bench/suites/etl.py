"""Everyday pipelines over a click stream, written with the DataFrame API.

Each ends in a small summary that depends on all of its work, so that the engine is timed and not
the transfer of rows. Scale 1 is 5 million events.
"""

from __future__ import annotations

from pathlib import Path

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from bench.job import Job, Suite, Write
from bench.suites import tables

KINDS = ["view", "click", "search", "cart", "buy", "return"]
WIDE_COLUMNS = 200
SESSION_GAP_SECONDS = 6 * 3600
REQUEST = r"^(GET|POST) /shop/([a-z]+)/(\d+)\?ref=(\w+) HTTP/1\.1 (\d{3})$"


def load(data: Path, scale: float) -> Suite:
    """Returns the pipelines."""
    events, users = int(5_000_000 * scale), max(int(200_000 * scale), 10)
    measures = ", ".join(f"pick(i, {c}, 1000)::INT AS m{c}" for c in range(WIDE_COLUMNS))
    queries = {
        "events": f"""
            SELECT i AS id, pick(i, 1, {events} * 4 // 5) AS order_id, pick(i, 2, {users}) AS user_id,
                CASE WHEN pick(i, 3, 10) < 6 THEN 0 ELSE pick(i, 4, {users}) END AS seller_id,
                to_timestamp(1735689600 + pick(i, 5, 30 * 86400)) AS happened,
                {KINDS}[1 + pick(i, 6, {len(KINDS)})] AS kind,
                'C' || pick(i, 7, 25) AS country,
                (pick(i, 8, 100000) * 0.01)::DECIMAL(12, 2) AS amount,
                printf('{{"device":{{"os":"%s","version":%d}},"items":%d,"note":"order %d"}}',
                    ['android', 'ios', 'linux', 'windows'][1 + pick(i, 9, 4)], pick(i, 10, 20), pick(i, 11, 9), i)
                    AS payload,
                printf('%s /shop/%s/%d?ref=r%d HTTP/1.1 %d', ['GET', 'POST'][1 + pick(i, 12, 2)],
                    ['books', 'garden', 'music', 'tools', 'toys'][1 + pick(i, 13, 5)], pick(i, 14, 100000),
                    pick(i, 15, 50), [200, 200, 200, 404, 500][1 + pick(i, 16, 5)]) AS request,
                ['tag' || pick(i * 8 + t, 17, 500) FOR t IN range(pick(i, 18, 6))] AS tags
            FROM range({events}) r(i)""",
        "users": f"SELECT i AS user_id, 'segment ' || pick(i, 1, 12) AS segment FROM range({users}) r(i)",
        "wide": f"SELECT pick(i, 999, 100) AS bucket, {measures} FROM range({events // 10}) r(i)",
    }
    return Suite(f"ETL, scale {scale:g}", tables.from_queries(data / f"etl-{scale:g}", queries), list(JOBS))


def _deduplicate(spark: SparkSession) -> DataFrame:
    newest_first = Window.partitionBy("order_id").orderBy(F.desc("happened"), F.desc("id"))
    newest = spark.table("events").withColumn("n", F.row_number().over(newest_first)).where("n = 1")
    return newest.groupBy("kind").agg(F.count("*"), F.sum("amount")).orderBy("kind")


def _sessionize(spark: SparkSession) -> DataFrame:
    in_time = Window.partitionBy("user_id").orderBy("happened", "id")
    gap = F.col("happened").cast("long") - F.lag("happened").over(in_time).cast("long")
    events = spark.table("events").withColumn("opens", F.when(gap <= SESSION_GAP_SECONDS, 0).otherwise(1))
    events = events.withColumn("session", F.sum("opens").over(in_time))
    sessions = events.groupBy("user_id", "session").agg(F.count("*").alias("length"), F.sum("amount").alias("spent"))
    return sessions.groupBy("length").agg(F.count("*"), F.sum("spent")).orderBy("length")


def _parse_json(spark: SparkSession) -> DataFrame:
    schema = "device STRUCT<os: STRING, version: INT>, items INT"
    parsed = spark.table("events").select(F.from_json("payload", schema).alias("p"))
    flat = parsed.select("p.device.os", "p.device.version", "p.items")
    return flat.groupBy("os").agg(F.sum("items"), F.max("version")).orderBy("os")


def _parse_regex(spark: SparkSession) -> DataFrame:
    department, product, status = (F.regexp_extract("request", REQUEST, group) for group in (2, 3, 5))
    parts = spark.table("events").select(department.alias("d"), status.alias("s"), product.cast("long").alias("p"))
    return parts.groupBy("d", "s").agg(F.count("*"), F.sum("p")).orderBy("d", "s")


def _explode(spark: SparkSession) -> DataFrame:
    tagged = spark.table("events").select(F.explode("tags").alias("tag"), "amount")
    return tagged.groupBy("tag").agg(F.count("*"), F.sum("amount")).orderBy("tag")


def _pivot(spark: SparkSession) -> DataFrame:
    by_user = spark.table("events").groupBy("user_id").pivot("kind", list(KINDS)).agg(F.sum("amount"))
    return by_user.agg(*(F.max(kind) for kind in KINDS))


def _skewed_join(spark: SparkSession) -> DataFrame:
    sellers = spark.table("users").withColumnRenamed("user_id", "seller_id")
    joined = spark.table("events").join(sellers, "seller_id")
    return joined.groupBy("segment").agg(F.count("*"), F.sum("amount")).orderBy("segment")


def _wide(spark: SparkSession) -> DataFrame:
    clipped = spark.table("wide").withColumns({f"m{c}": F.least(f"m{c}", F.lit(900)) for c in range(WIDE_COLUMNS)})
    return clipped.groupBy("bucket").sum(*(f"m{c}" for c in range(WIDE_COLUMNS))).orderBy("bucket")


def _python_udf(spark: SparkSession) -> DataFrame:
    digit_sum = F.udf(lambda number: sum(map(int, str(number))), "int")
    return spark.table("events").agg(F.sum(digit_sum("order_id")))


def _light_python_udf(spark: SparkSession) -> DataFrame:
    shard = F.udf(lambda number: number % 97, "int")
    return spark.table("events").agg(F.sum(shard("order_id")))


JOBS = [
    Job(
        "deduplicate",
        _deduplicate,
        """SELECT kind, count(*), sum(amount) FROM (
            FROM events QUALIFY row_number() OVER (PARTITION BY order_id ORDER BY happened DESC, id DESC) = 1
        ) GROUP BY kind ORDER BY kind""",
    ),
    Job(
        "sessionize",
        _sessionize,
        f"""WITH opened AS (
            SELECT *, CASE WHEN epoch(happened) - epoch(lag(happened) OVER (PARTITION BY user_id ORDER BY happened, id))
                <= {SESSION_GAP_SECONDS} THEN 0 ELSE 1 END AS opens FROM events
        ), numbered AS (
            SELECT *, sum(opens) OVER (PARTITION BY user_id ORDER BY happened, id) AS session FROM opened
        ), sessions AS (SELECT count(*) AS length, sum(amount) AS spent FROM numbered GROUP BY user_id, session)
        SELECT length, count(*), sum(spent) FROM sessions GROUP BY length ORDER BY length""",
    ),
    Job(
        "parse_json",
        _parse_json,
        """SELECT p.device.os, sum(p.items), max(p.device.version) FROM (
            SELECT from_json(payload, '{"device": {"os": "VARCHAR", "version": "INT"}, "items": "INT"}') AS p
            FROM events
        ) GROUP BY 1 ORDER BY 1""",
    ),
    Job(
        "parse_regex",
        _parse_regex,
        f"""SELECT regexp_extract(request, '{REQUEST}', 2), regexp_extract(request, '{REQUEST}', 5), count(*),
            sum(regexp_extract(request, '{REQUEST}', 3)::BIGINT) FROM events GROUP BY 1, 2 ORDER BY 1, 2""",
    ),
    Job(
        "explode",
        _explode,
        "SELECT tag, count(*), sum(amount) FROM (SELECT unnest(tags) AS tag, amount FROM events) GROUP BY 1 ORDER BY 1",
    ),
    Job(
        "pivot",
        _pivot,
        f"""SELECT max(COLUMNS(* EXCLUDE user_id))
        FROM (PIVOT events ON kind IN {tuple(KINDS)} USING sum(amount) GROUP BY user_id)""",
    ),
    Job(
        "skewed_join",
        _skewed_join,
        "SELECT segment, count(*), sum(amount) FROM events JOIN users u ON seller_id = u.user_id GROUP BY 1 ORDER BY 1",
    ),
    Job("wide", _wide, "SELECT bucket, sum(least(COLUMNS(* EXCLUDE bucket), 900)) FROM wide GROUP BY 1 ORDER BY 1"),
    Job(
        "partitioned_write",
        lambda spark: spark.table("events").select("id", "user_id", "happened", "kind", "amount", "request", "country"),
        "SELECT id, user_id, happened, kind, amount, request, country FROM events",
        write=Write(
            """SELECT country, count(*), sum(amount), sum(hash(id, user_id, kind, request))
            FROM written GROUP BY 1 ORDER BY 1""",
            partition_by="country",
        ),
    ),
    Job(
        "python_udf",
        _python_udf,
        "SELECT sum(list_sum(string_split(order_id::VARCHAR, '')::INT[])) FROM events",
        timed_on_duckdb=False,
    ),
    Job("light_python_udf", _light_python_udf, "SELECT sum(order_id % 97) FROM events", timed_on_duckdb=False),
]
