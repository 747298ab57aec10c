"""Draws the measurements that `python -m bench --json` wrote, as an SVG on standard output."""

from __future__ import annotations

import json
import statistics
import sys
from html import escape
from pathlib import Path
from typing import Any

LABELS = {"vonk": "vonk", "duckdb": "DuckDB", "sail": "Sail", "spark": "Apache Spark"}
WIDTH, LEFT, LONGEST, ROW = 720, 110, 470, 22
STYLE = """text { font: 13px system-ui, sans-serif; fill: #1f2328 } .title { font-weight: 600 }
rect { fill: #8c959f } .vonk { fill: #e8590c }
@media (prefers-color-scheme: dark) { text { fill: #e6edf3 } }"""


def totals(jobs: dict[str, Any]) -> dict[str, float]:
    """Returns each engine's seconds over the jobs that every engine got right."""
    engines = [name for name in LABELS if any(name in results for results in jobs.values())]
    common = [row for row in jobs.values() if all(name in row and not row[name]["fault"] for name in engines)]
    return {name: sum(statistics.median(row[name]["times"]) for row in common) for name in engines}


def draw(suites: dict[str, Any]) -> str:
    """Returns a group of bars for each suite, scaled to its slowest engine."""
    parts, y = [], 0
    for title, jobs in suites.items():
        y += ROW + 8
        parts.append(f'<text class="title" y="{y - 8}">{escape(title)}</text>')
        seconds = totals(jobs)
        for name, spent in seconds.items():
            length = LONGEST * spent / max(seconds.values())
            ratio = "" if name == "vonk" else f" ({spent / seconds['vonk']:.1f}×)"
            parts += [
                f'<text y="{y + 13}">{LABELS[name]}</text>',
                f'<rect class="{name}" x="{LEFT}" y="{y}" width="{length:.1f}" height="{ROW - 5}" rx="2"/>',
                f'<text x="{LEFT + length + 6:.1f}" y="{y + 13}">{spent:.1f} s{ratio}</text>',
            ]
            y += ROW
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}" width="{WIDTH}" role="img">'
    return "\n".join([head, "<title>Total seconds by engine</title>", f"<style>{STYLE}</style>", *parts, "</svg>"])


if __name__ == "__main__":
    records = [json.loads(Path(path).read_text())["suites"] for path in sys.argv[1:]]
    print(draw({title: jobs for record in records for title, jobs in record.items()}))
