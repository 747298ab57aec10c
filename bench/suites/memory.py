"""Jobs whose state outgrows a small --memory. Scale 1 is 50 million rows a table."""

from __future__ import annotations

from pathlib import Path

from bench.job import Job, Suite, Write
from bench.suites import tables

PRIME = 2_147_483_647


def load(data: Path, scale: float) -> Suite:
    """Returns a sort, an aggregation, two joins and a window."""
    rows = int(50_000_000 * scale)
    # Multiplying modulo a prime scatters the keys and keeps them distinct.
    key = f"i * 1103515245 % {PRIME}"
    queries = {
        "facts": f"""SELECT {key} AS k, CASE WHEN pick(i, 1, 10) < 9 THEN 0 ELSE {key} END AS hot,
            pick(i, 2, 1000) AS v FROM range({rows}) r(i)""",
        "others": f"SELECT {key} AS k, pick(i, 3, 1000) AS w FROM range({rows} - 1, -1, -1) r(i)",
    }
    in_order = "SELECT count(*), sum(hash(n, k, v)) FROM (SELECT row_number() OVER () AS n, * FROM written)"
    running = "sum(v) OVER (PARTITION BY hot ORDER BY k)"
    return Suite(
        f"Memory, scale {scale:g}",
        tables.from_queries(data / f"memory-{scale:g}", queries),
        [
            _job("sort", "SELECT k, v FROM facts ORDER BY k", Write(in_order)),
            _job("group", "SELECT count(*), sum(s * n) FROM (SELECT sum(v) AS s, count(*) AS n FROM facts GROUP BY k)"),
            _job("join", "SELECT count(*), sum(v * w) FROM facts JOIN others USING (k)"),
            _job("hot_key_join", "SELECT count(*), sum(v * w) FROM facts JOIN others ON hot = others.k"),
            _job("hot_key_window", f"SELECT sum(s % 1000) FROM (SELECT {running} AS s FROM facts)"),
        ],
    )


def _job(name: str, sql: str, write: Write | None = None) -> Job:
    return Job(name, lambda spark: spark.sql(sql), sql, write=write)
