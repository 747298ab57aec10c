"""Reading CSV, JSON lines and many small Parquet files, and writing TPC-H's lineitem.

At scale 1 the CSV and the JSON are 1 GB each, and there are 10,000 small files. Every engine is given the
schema of the text, and every read ends in a summary that needs every column.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

from bench.duck import quote
from bench.job import Job, Suite, Write
from bench.suites import tables, tpc

CSV_ROWS, JSON_ROWS = 9_520_000, 5_280_000
SMALL_FILES, ROWS_IN_SMALL_FILE = 10_000, 200

# Spark's and DuckDB's names of each column's type.
COLUMNS = {
    "id": ("BIGINT", "BIGINT"),
    "customer": ("INT", "INT"),
    "placed": ("TIMESTAMP_NTZ", "TIMESTAMP"),
    "due": ("DATE", "DATE"),
    "status": ("STRING", "VARCHAR"),
    "amount": ("DECIMAL(12, 2)", "DECIMAL(12, 2)"),
    "weight": ("DOUBLE", "DOUBLE"),
    "gift": ("BOOLEAN", "BOOLEAN"),
    "address": ("STRING", "VARCHAR"),
}
SUMMARY = """SELECT status, count(*), sum(id), max(customer), min(placed), max(due), sum(amount), max(weight),
    count_if(gift), max(address) FROM {} GROUP BY status ORDER BY status"""


def load(data: Path, scale: float) -> Suite:
    """Returns the three reads and the write."""
    folder = data / f"files-{scale:g}"
    tables.generated(folder, lambda into: _generate(into, scale))
    csv, json, small = folder / "orders.csv", folder / "orders.json", folder / "small"
    schema = ", ".join(f"{name} {spark}" for name, (spark, _) in COLUMNS.items())
    columns = {name: duck for name, (_, duck) in COLUMNS.items()}
    jobs = [
        _read(
            "read_csv",
            lambda spark: spark.read.csv(str(csv), schema, header=True),
            f"read_csv({quote(csv)}, columns = {columns}, header = true, auto_detect = false)",
        ),
        _read(
            "read_json",
            lambda spark: spark.read.json(str(json), schema),
            f"read_json({quote(json)}, columns = {columns}, format = 'newline_delimited')",
        ),
        _read("read_small_files", lambda spark: spark.read.parquet(str(small)), f"read_parquet({quote(small / '*')})"),
        Job(
            "write_lineitem",
            lambda spark: spark.table("lineitem"),
            "FROM lineitem",
            write=Write("SELECT count(*), sum(hash(COLUMNS(*))) FROM written"),
        ),
    ]
    return Suite(f"Files, scale {scale:g}", {"lineitem": tpc.load_tpch(data, scale).tables["lineitem"]}, list(jobs))


def _read(name: str, frame: Callable[[SparkSession], DataFrame], table: str) -> Job:
    def summarize(spark: SparkSession) -> DataFrame:
        frame(spark).createOrReplaceTempView("orders")
        return spark.sql(SUMMARY.format("orders"))

    return Job(name, summarize, SUMMARY.format(table))


def _orders(rows: float) -> str:
    # A third of the addresses have a comma, and so are quoted in CSV.
    return f"""
        SELECT i AS id, pick(i, 1, 1000000)::INT AS customer,
            make_timestamp((1735689600 + pick(i, 2, 365 * 86400)) * 1000000) AS placed,
            DATE '2025-01-01' + pick(i, 3, 400)::INT AS due,
            ['open', 'packed', 'shipped', 'returned'][1 + pick(i, 4, 4)] AS status,
            (pick(i, 5, 1000000) * 0.01)::DECIMAL(12, 2) AS amount,
            CASE WHEN pick(i, 6, 20) > 0 THEN pick(i, 7, 100000) / 1000 END AS weight,
            pick(i, 8, 10) = 0 AS gift,
            printf('%d %s Street%s Town %d', pick(i, 9, 900), ['Market', 'Café', 'Harbour', 'Mill'][1 + pick(i, 10, 4)],
                [',', ' in', ' near'][1 + pick(i, 11, 3)], pick(i, 12, 50000)) AS address
        FROM range({int(rows)}) r(i)"""


def _generate(into: Path, scale: float) -> None:
    with duckdb.connect() as connection:
        connection.execute(tables.PICK)
        connection.execute(f"COPY ({_orders(CSV_ROWS * scale)}) TO {quote(into / 'orders.csv')} (FORMAT csv)")
        connection.execute(f"COPY ({_orders(JSON_ROWS * scale)}) TO {quote(into / 'orders.json')} (FORMAT json)")
        files = max(int(SMALL_FILES * scale), 1)
        rows = connection.sql(_orders(files * ROWS_IN_SMALL_FILE)).to_arrow_table()
    (into / "small").mkdir()
    for number in range(files):
        part = rows.slice(number * ROWS_IN_SMALL_FILE, ROWS_IN_SMALL_FILE)
        pq.write_table(part, into / "small" / f"part-{number:05}.parquet")
