"""Three jobs as people write them: orders from CSV, a clickstream from JSON, and a dimension with history."""

import json
import logging
import os
import pathlib
from functools import reduce

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.utils import AnalysisException
from scenario import case, rows

logging.basicConfig(level=logging.WARNING)
spark = (
    SparkSession.builder.appName("nightly")
    .config("spark.sql.session.timeZone", "Europe/Amsterdam")
    .config("spark.sql.sources.partitionOverwriteMode", "dynamic")
    .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
    .getOrCreate()
)
spark.sparkContext.setLogLevel("ERROR")


def tree(folder: str) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in pathlib.Path(folder).rglob("*=*"))


@case
def orders_from_csv() -> None:
    os.makedirs("landing")
    header = "Order ID;Customer Name;E-mail;Order Date;Amount (EUR);Country;Tags\r\n"
    pathlib.Path("landing/jan.csv").write_text(
        "\ufeff" + header + '1; ada LOVELACE ;ada@example.com;31-01-2025;"1.234,50";NL;new|vip\r\n'
        "2;Émile Zola;EMILE@example.org;15-01-2025;99,99;fr;\r\n"
        "2;Émile Zola;EMILE@example.org;16-01-2025;89,99;fr;retry\r\n"
        "x;Broken;;;;;\r\n"
        '3;"Lin; Wei";lin@;N/A;N/A;;vip\r\n',
        encoding="utf-8",
    )
    pathlib.Path("landing/feb.csv").write_text(
        header
        + "4;Bo;bo@example.net;01-02-2025;-5,00;DE;refund\r\n5;Cy;cy@example.com;28-02-2025;20,00;NL;a|b;extra\r\n"
    )
    options = {"header": True, "sep": ";", "nullValue": "N/A", "dateFormat": "dd-MM-yyyy"}
    spark.read.options(**options).csv("landing", inferSchema=True).printSchema()
    schema = "id int, name string, email string, day date, amount string, country string, tags string, _bad string"
    raw = spark.read.options(**options).csv("landing/*.csv", schema, columnNameOfCorruptRecord="_bad")
    raw = raw.withColumn("source", F.regexp_extract(F.input_file_name(), r"([^/]+)\.csv$", 1)).cache()
    rows(raw.where(F.col("_bad").isNotNull()).select("_bad", "source"))
    rows(raw.select([F.count(F.when(F.col(name).isNull(), name)).alias(name) for name in raw.columns]))
    latest = Window.partitionBy("id").orderBy(F.col("day").desc_nulls_last())
    clean = (
        raw.where("_bad IS NULL")
        .withColumn("rank", F.row_number().over(latest))
        .filter("rank = 1")
        .withColumns(
            {
                "name": F.initcap(F.trim("name")),
                "email": F.when(F.col("email").rlike(r"^[\w.]+@\w+\.\w+$"), F.lower("email")),
                "amount": F.translate("amount", ",.", ".").cast(T.DecimalType(12, 2)),
                "country": F.upper("country"),
                "tags": F.split("tags", r"\|"),
                "month": F.date_format("day", "yyyy-MM"),
            }
        )
        .na.fill({"country": "??", "amount": 0})
        .drop("rank", "_bad")
    )
    rates = spark.createDataFrame([("NL", 0.21), ("FR", 0.2), ("DE", 0.19)], ["country", "vat"])
    priced = clean.join(F.broadcast(rates), "country", "left").withColumn(
        "gross", F.round(F.col("amount") * (1 + F.coalesce("vat", F.lit(0))), 2)
    )
    priced.orderBy("id").show(truncate=False)
    priced.describe("amount", "gross", "name").show()
    priced.groupBy("country").pivot("month").agg(F.sum("gross")).orderBy("country").show()
    priced.write.partitionBy("month").parquet("lake/orders")
    priced.where("month = '2025-02'").withColumn("gross", -F.col("gross")).write.parquet(
        "lake/orders", mode="overwrite", partitionBy="month"
    )
    print(tree("lake/orders"))
    rows(spark.read.parquet("lake/orders").rollup("month").agg(F.sum("gross"), F.grouping_id()))
    report = priced.select("id", "name", "day", "amount", F.concat_ws(",", "tags").alias("tags"))
    report.orderBy("id").coalesce(1).write.csv("report", header=True)
    print(*(path.read_text(encoding="utf-8") for path in pathlib.Path("report").glob("part-*.csv")))
    print(os.path.exists("report/_SUCCESS"), raw.unpersist().is_cached)


def flatten(frame: DataFrame) -> DataFrame:
    nested = [field for field in frame.schema if isinstance(field.dataType, T.StructType)]
    for field in nested:
        parts = [F.col(f"{field.name}.{part}").alias(f"{field.name}_{part}") for part in field.dataType.names]
        frame = frame.select("*", *parts).drop(field.name)
    return flatten(frame) if nested else frame


@case
def clickstream_from_json() -> None:
    with open("clicks.json", "w") as file:
        for n in range(300):
            event: dict[str, object] = {
                "at": f"2025-03-30T{n * n % 5:02}:{n * 7 % 60:02}:{n // 60:02}Z",
                "user": {"id": n % 7, "device": {"os": ["ios", "android", None][n % 3]}},
                "kind": ["view", "view", "cart", "view", "buy"][n % 11 % 5],
                "url": f"https://shop.example/p/{n % 13}?utm_source={['mail', 'ads'][n % 2]}&q=a%20b",
                "payload": json.dumps({"ms": n * 37 % 900, "flags": {"beta": n % 4 == 0}}),
            }
            if event["kind"] == "buy":
                event["items"] = [{"sku": f"S{k}", "count": k + 1, "price": 2.5 * k} for k in range(n % 4)]
            print(json.dumps(event), file=file)
    raw = spark.read.json("clicks.json")
    raw.printSchema()
    payload = F.schema_of_json(raw.select("payload").first()[0])
    events = (
        raw.withColumn("payload", F.from_json("payload", payload))
        .transform(flatten)
        .withColumn("at", F.to_timestamp("at"))
        .withColumn("source", F.expr("parse_url(url, 'QUERY', 'utm_source')"))
    )
    print(events.dtypes)
    in_order = Window.partitionBy("user_id").orderBy("at", "url")
    gap = F.col("at").cast("long") - F.lag(F.unix_timestamp("at")).over(in_order)
    visits = (
        events.withColumn("fresh", (gap.isNull() | (gap > 900)).cast("int"))
        .withColumn("visit", F.sum("fresh").over(in_order.rowsBetween(Window.unboundedPreceding, 0)))
        .groupBy("user_id", "visit")
        .agg(
            F.min("at").alias("start"),
            (F.max("at") - F.min("at")).alias("length"),
            F.countDistinct("url").alias("pages"),
            F.sort_array(F.collect_set("kind")).alias("kinds"),
            F.expr("percentile_approx(payload_ms, 0.5)").alias("ms"),
        )
    )
    visits.orderBy("user_id", "visit").show(6, False)
    events.groupBy(F.window("at", "2 hours")).count().orderBy("window").show(truncate=False)
    events.stat.crosstab("kind", "source").orderBy("kind_source").select("kind_source", "ads", "mail").show()
    sold = events.where("kind = 'buy'").select("user_device_os", F.explode_outer("items").alias("item"))
    rows(sold.cube("user_device_os").agg(F.sum(F.col("item.count") * F.col("item")["price"]).alias("sales")))
    basket = F.aggregate("items", F.lit(0.0), lambda total, item: total + item.price)
    rows(events.select(F.max(basket), F.round(F.stddev("payload_ms"), 6), F.approx_count_distinct("url")))
    print(events.approxQuantile("payload_ms", [0.5, 0.9], 0), events.sample(0.1, 1).count())
    print([part.count() for part in events.select("url", "at").randomSplit([0.8, 0.2], 42)])
    print(visits.orderBy("user_id", "visit").limit(2).toPandas().to_csv())
    visits.drop("length").orderBy("user_id", "visit").limit(2).write.json("visits", compression="gzip")
    rows(spark.read.text("visits"))


@case
def a_dimension_with_history() -> None:
    spark.sql("CREATE DATABASE IF NOT EXISTS crm")
    spark.catalog.setCurrentDatabase("crm")
    days = {
        "2025-01-01": [(1, "Ada", "Delft"), (2, "Bo", None), (3, "Cy", "Gouda")],
        "2025-02-01": [(1, "Ada", "Leiden"), (2, "Bo", None), (4, "Di", "Breda")],
        "2025-03-01": [(1, "Ada", "Leiden"), (2, "Bo", "Assen"), (4, "Di", "Breda")],
    }
    digest = F.sha2(F.concat_ws("|", "name", "city"), 256)
    for day, people in days.items():
        today = F.to_date(F.lit(day))
        new = spark.createDataFrame(people, "id int, name string, city string")
        new = new.withColumn("digest", digest).withColumn("since", today)
        try:
            history = spark.table("customers")
        except AnalysisException:
            new.withColumn("until", F.lit(None).cast("date")).write.saveAsTable("customers")
            continue
        current = history.filter(history.until.isNull())
        same = (current.id == new.id) & current.digest.eqNullSafe(new.digest)
        parts = [
            history.exceptAll(current),
            current.join(new, same, "leftsemi"),
            current.join(new, same, "leftanti").withColumn("until", F.date_sub(today, 1)),
            new.join(current, ["id", "digest"], "anti"),
        ]
        merged = reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), parts)
        merged.write.mode("overwrite").saveAsTable("staging")
        spark.table("staging").write.insertInto("customers", overwrite=True)
    spark.sql("DROP TABLE staging")
    print([(table.name, table.tableType) for table in spark.catalog.listTables()])
    spark.table("crm.customers").drop("digest").sort("id", "since").show()
    spark.sql("""
        WITH months AS (SELECT explode(sequence(DATE '2025-01-15', DATE '2025-03-15', INTERVAL 1 MONTH)) AS day)
        SELECT date_trunc('MM', day) AS month, count(*) AS customers, count(city) FILTER (WHERE id < 3) AS placed,
               array_join(array_sort(collect_list(name)), ', ') AS names,
               count(*) - lag(count(*)) OVER (ORDER BY day) AS growth
        FROM months LEFT JOIN customers c ON day BETWEEN since AND nvl(until, DATE '9999-12-31')
        WHERE NOT EXISTS (SELECT 1 FROM customers o WHERE o.id = c.id AND o.city = 'Breda')
        GROUP BY day ORDER BY 1
    """).show(truncate=False)
    spark.sql("DESCRIBE customers").show()
    spark.sql("DROP DATABASE crm CASCADE")
