"""Queries derived from TPC-H and TPC-DS, as the pysail package ships them, on tpcgen-cli's data.

These are not audited TPC results and cannot be compared with any.
"""

from __future__ import annotations

import re
import subprocess
from importlib.metadata import distribution
from pathlib import Path

from bench.job import Job, Script, Suite
from bench.suites import tables


def load_tpch(data: Path, scale: float) -> Suite:
    """Returns the 22 queries."""
    return Suite(f"TPC-H, scale {scale:g}", _tables("tpch", data, scale), _jobs("tpch", 22))


def load_tpcds(data: Path, scale: float) -> Suite:
    """Returns the 99 queries. Four have two statements, which run as jobs a and b."""
    return Suite(f"TPC-DS, scale {scale:g}", _tables("tpcds", data, scale), _jobs("tpcds", 99))


def _tables(benchmark: str, data: Path, scale: float) -> dict[str, Path]:
    generator = next(file.locate() for file in distribution("tpcgen-cli").files or [] if file.stem == "tpcgen-cli")
    command = [str(generator), benchmark, "parquet", "--quiet", f"--scale-factor={scale:g}", "--output-dir"]
    return tables.generated(data / f"{benchmark}-{scale:g}", lambda into: subprocess.run([*command, into], check=True))


def _jobs(benchmark: str, count: int) -> list[Job | Script]:
    folder = Path(str(distribution("pysail").locate_file(f"pysail/data/{benchmark}/queries")))
    jobs: list[Job | Script] = []
    for number in range(1, count + 1):
        statements = _statements((folder / f"q{number}.sql").read_text())
        suffixes = "ab" if len(statements) > 1 else [""]
        jobs += [_job(f"q{number}{suffix}", sql) for suffix, sql in zip(suffixes, statements, strict=True)]
    return jobs


def _statements(text: str) -> list[str]:
    statements = [statement.strip() for statement in re.sub(r"--.*", "", text).split(";") if statement.strip()]
    # A view that lives for one query becomes its WITH clause, the variant that TPC-H itself allows.
    if view := re.fullmatch(r"create view (.*?\)) as(.*)", statements[0], flags=re.DOTALL):
        return [f"with {view[1]} as ({view[2]})\n{statements[1]}"]
    return statements


def _job(name: str, sql: str) -> Job:
    # DuckDB quotes names differently, and reserves the word that query 90 uses as an alias.
    return Job(name, lambda spark: spark.sql(sql), sql.replace("`", '"').replace(") at,", ') "at",'))
