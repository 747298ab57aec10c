"""The side of DuckDB's engine that runs in its own process."""

from __future__ import annotations

import os
import time
from pathlib import Path

import duckdb
import psutil
import pyarrow as pa

from bench.job import Job, Row


def start(cores: int, scratch: Path) -> tuple[int, int]:
    """Sets DuckDB up. Returns the process id and the memory that Python and its modules hold."""
    host_bytes = psutil.Process().memory_info().rss
    duckdb.execute(f"SET threads = {cores}")
    duckdb.execute(f"SET temp_directory = {quote(scratch / f'duckdb-{os.getpid()}')}")
    duckdb.execute("SET enable_external_file_cache = false")  # every engine reads the files each time
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")  # Spark's
    return os.getpid(), host_bytes


def register(tables: dict[str, Path]) -> None:
    """Makes each table a view over its file."""
    for name, path in tables.items():
        duckdb.execute(f"CREATE OR REPLACE VIEW {name} AS FROM read_parquet({quote(path)})")


def query(sql: str) -> tuple[float, list[Row]]:
    """Times a statement up to its result as an Arrow table, as the PySpark client is timed."""
    begin = time.perf_counter()
    relation = duckdb.sql(sql)
    table = pa.table({}) if relation is None else relation.to_arrow_table()
    return time.perf_counter() - begin, rows_of(table)


def rows_of(table: pa.Table) -> list[Row]:
    """Returns the rows by position, since column names may repeat."""
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def copy_statement(job: Job, out: Path) -> str:
    """Returns the statement that writes the job's rows under out."""
    assert job.write
    if job.write.partition_by:
        return f"COPY ({job.sql}) TO {quote(out)} (FORMAT parquet, PARTITION_BY ({job.write.partition_by}))"
    out.mkdir()
    return f"COPY ({job.sql}) TO {quote(out / 'part.parquet')} (FORMAT parquet)"


def quote(path: Path) -> str:
    """Returns the path as a string literal of SQL."""
    return "'" + str(path).replace("'", "''") + "'"
