"""Generates a suite's tables once and keeps them."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import duckdb

from bench.duck import quote

PICK = "CREATE MACRO pick(i, salt, n) AS (hash(i * 1000 + salt) % n)::BIGINT"


def generated(folder: Path, generate: Callable[[Path], object]) -> dict[str, Path]:
    """Returns the tables in folder. An interrupted generation leaves no folder of that name."""
    if not folder.exists():
        print(f"generating {folder}", file=sys.stderr)
        partial = folder.with_name(folder.name + ".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        generate(partial)
        partial.rename(folder)
    return {path.stem: path for path in sorted(folder.glob("*.parquet"))}


def from_queries(folder: Path, queries: dict[str, str]) -> dict[str, Path]:
    """Returns tables that hold the rows of DuckDB queries.

    The queries may call pick(row, salt, n), a fixed but scattered choice among 0 to n - 1.
    """

    def generate(into: Path) -> None:
        with duckdb.connect() as connection:
            connection.execute(PICK)
            for name, sql in queries.items():
                connection.execute(f"COPY ({sql}) TO {quote(into / f'{name}.parquet')} (FORMAT parquet)")

    return generated(folder, generate)
