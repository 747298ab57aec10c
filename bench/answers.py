"""Checks an engine's rows, and their order, against DuckDB's."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from bench.job import Row


def difference(got: list[Row], want: list[Row], sql: str, ask: Callable[[str], list[Row]]) -> str | None:
    """Says how got differs from want, DuckDB's answer to sql, or returns None if it is as right.

    Rows that ORDER BY leaves tied may come in any order, and LIMIT may keep any of them. To learn
    which are tied, ask runs the query without its limit and with ties broken one way, then the other.
    """
    if len(got) != len(want):
        return f"{len(got)} rows instead of {len(want)}"
    if all(map(_same_row, got, want)):
        return None
    ascending, descending = (ask(_break_ties(sql, len(want[0]), way)) for way in ("ASC", "DESC"))
    position = 0
    for tied in _ties(ascending, descending):
        candidates = list(tied)
        for row in got[position : position + len(tied)]:
            match = next((i for i, candidate in enumerate(candidates) if _same_row(row, candidate)), None)
            if match is None:
                return f"row {position + 1} is {row} instead of {want[position]}"
            del candidates[match]
            position += 1
    return None


def _break_ties(sql: str, columns: int, way: str) -> str:
    sql = re.sub(r"\blimit\s+\d+\s*$", "", sql, flags=re.IGNORECASE)
    *before, tail = re.split(r"\border\s+by\b", sql, flags=re.IGNORECASE)
    ordered = before and tail.count("(") == tail.count(")")
    return sql + ("\n, " if ordered else "\nORDER BY ") + ", ".join(f"{i + 1} {way}" for i in range(columns))


def _ties(ascending: list[Row], descending: list[Row]) -> Iterator[list[Row]]:
    """Yields the runs of tied rows: one ends wherever both orders have passed the same rows."""
    balance: Counter[Row] = Counter()
    start = 0
    for end, pair in enumerate(zip(ascending, descending, strict=True), 1):
        for row, step in zip(pair, (1, -1), strict=True):
            key = tuple(f"{value:.9g}" if isinstance(value, float) else value for value in row)
            balance[key] += step
            if not balance[key]:
                del balance[key]
        if not balance or end == len(ascending):
            yield ascending[start:end]
            start = end


def _same_row(got: Row, want: Row) -> bool:
    return len(got) == len(want) and all(map(_same, got, want))


def _same(got: Any, want: Any) -> bool:
    if isinstance(want, float) and isinstance(got, (int, float, Decimal)):
        # DuckDB divides decimals as doubles, where Spark rounds to the last digit of a decimal type.
        last_digit = 10.0 ** int(got.as_tuple().exponent) if isinstance(got, Decimal) else 1e-9
        return math.isclose(got, want, rel_tol=1e-9, abs_tol=last_digit)
    return bool(got == want)
