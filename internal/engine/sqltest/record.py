#!/usr/bin/env python3
"""Fills SQL scripts with the answers of Apache Spark. doc.go describes the format."""

import argparse
import html
import logging
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql.connect import plan
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession

MAX_ROWS = 1000
# Spark answers tiny queries several times sooner when it compiles no code for them.
SETTINGS = {
    "session.timeZone": "UTC",
    "shuffle.partitions": "2",
    "codegen.wholeStage": "false",
    "codegen.factoryMode": "NO_CODEGEN",
}
ESCAPES = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t"})


@dataclass
class Step:
    """A statement, with the comments before it and the answers after it."""

    text: list[str] = field(default_factory=list)
    answer: list[str] = field(default_factory=list)
    vonk_answer: list[str] = field(default_factory=list)

    def complete(self) -> bool:
        last = self.text[-1].strip() if self.text else ""
        return last.endswith(";") and not last.startswith("--")

    def sql(self) -> str:
        return "\n".join(line for line in self.text if not line.startswith("--")).strip()[:-1]


def parse(script: str) -> list[Step]:
    steps = [Step()]
    for line in script.removesuffix("\n").split("\n"):
        if line.startswith(("--=", "--|", "--!")):
            steps[-1].answer.append(line)
        elif line.startswith("--vonk"):
            steps[-1].vonk_answer.append(line)
        elif steps[-1].complete():
            steps.append(Step([line]))
        else:
            steps[-1].text.append(line)
    return steps


def is_ordered(sql: str) -> bool:
    """Says whether ORDER BY occurs outside all parentheses."""
    replaced = 1
    while replaced:
        sql, replaced = re.subn(r"\([^()]*\)", " ", sql)
    return re.search(r"\bORDER\s+BY\b", sql, re.IGNORECASE) is not None


def answer(spark: SparkSession, sql: str) -> list[str]:
    try:
        df = spark.sql(sql)
        columns = [f"{f.name}: {f.dataType.simpleString()}" for f in df.schema]
        if not columns:
            return []
        # The HTML form of show() has the same text in each cell, and can be split without doubt.
        table = DataFrame(plan.HtmlString(df._plan, MAX_ROWS, 0), spark).collect()[0][0]
    except PySparkException as error:
        if not error.getCondition() or str(error.getCondition()).startswith("_LEGACY"):
            print(f"no stable condition for: {sql}\n    {str(error).splitlines()[0]}")
        return [f"--! {error.getCondition() or ''}"]
    if "only showing top" in table.rpartition("</table>")[2]:
        raise SystemExit(f"more than {MAX_ROWS} rows: {sql}")
    cells = [re.findall("<td>(.*?)</td>", row, re.DOTALL) for row in table.split("<tr>")[2:]]
    rows = [f"--| {html.unescape(' | '.join(row))} |" for row in cells]
    header = "--= " + " | ".join(columns).translate(ESCAPES)
    return [header + " (ordered)", *rows] if is_ordered(sql) else [header, *sorted(rows)]


def record(path: Path, remote: str, again: bool) -> None:
    steps = parse(path.read_text(encoding="utf-8"))
    spark = SparkSession.builder.remote(remote).create()
    spark.client.disable_reattachable_execute()
    with tempfile.TemporaryDirectory() as tmp:
        for key, value in SETTINGS.items():
            spark.conf.set(f"spark.sql.{key}", value)
        spark.conf.set("tmp", tmp)
        for step in steps:
            if not step.complete():
                continue
            is_query = re.match(r"\(|SELECT\b|VALUES\b|WITH\b", step.sql(), re.IGNORECASE)
            if again or not step.answer or not is_query:
                step.answer = [line.replace(tmp, "${tmp}") for line in answer(spark, step.sql())]
    spark.stop()
    lines = [line for step in steps for line in step.text + step.answer + step.vonk_answer]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--remote", default="sc://127.0.0.1:15002", help="Spark's Connect server")
    parser.add_argument("--again", action="store_true", help="also queries that have an answer")
    parser.add_argument("scripts", nargs="+", type=Path)
    args = parser.parse_args()
    logging.disable(logging.CRITICAL)
    for path in args.scripts:
        record(path, args.remote, args.again)


if __name__ == "__main__":
    main()
