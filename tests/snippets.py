#!/usr/bin/env python3
"""Records or checks the files of tests/frames: PySpark code, with Apache Spark's answers as comments.

Each top-level expression is a case, and the lines after it are its answer:

    spark.range(2).select(F.col("id") / 2)
    #= (id / 2): double
    #| [0.0]
    #| [0.5]
    spark.range(2).select("nope")
    #! AnalysisException UNRESOLVED_COLUMN.WITH_SUGGESTION

The order of a DataFrame's rows does not count; that of `.collect()` does. `tmp` is an empty folder.
A case after the comment "# own" has vonk's answer, which the recorder leaves alone.
"""

import argparse
import ast
import contextlib
import datetime
import decimal
import io
import logging
import os
import re
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark.sql import Row, Window, functions, types
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession

FILES = sorted((Path(__file__).parent / "frames").glob("*.txt"))
ANSWER = ("#=", "#|", "#!")
# Spark answers tiny queries several times sooner when it compiles no code for them.
QUICK = {"spark.sql.codegen.wholeStage": "false", "spark.sql.codegen.factoryMode": "NO_CODEGEN"}


@dataclass
class Step:
    text: list[str]  # the statement, with the comments before it
    node: ast.stmt
    answer: list[str]


def parse(source: str) -> list[Step]:
    lines, steps, start = source.split("\n"), [], 0
    for node in ast.parse(source).body:
        end = stop = node.end_lineno or 0
        while lines[stop].startswith(ANSWER):
            stop += 1
        steps.append(Step(lines[start:end], node, lines[end:stop]))
        start = stop
    return steps


def spell(value: Any) -> str:
    match value:
        case float():
            return repr(float(f"{value:.12g}"))  # the last digits depend on the order of a sum
        case decimal.Decimal():
            return format(value, "f")
        case datetime.date() | datetime.time():
            return value.isoformat()
        case dict():
            return "{" + ", ".join(sorted(f"{spell(k)}: {spell(v)}" for k, v in value.items())) + "}"
        case list() | tuple():
            return "[" + ", ".join(map(spell, value)) + "]"
    return repr(value)


def evaluate(node: ast.Expr, scope: dict[str, Any]) -> list[str]:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        value = eval(compile(ast.Expression(node.value), "<case>", "eval"), scope)
    if isinstance(value, DataFrame):
        rows = sorted(f"#| {spell(row)}" for row in value.collect())
        return ["#= " + " | ".join(f"{f.name}: {f.dataType.simpleString()}" for f in value.schema), *rows]
    text = printed.getvalue() if value is None else spell(value)
    return [f"#| {line}".rstrip() for line in text.splitlines()] or ["#|"]


def answers(steps: list[Step], remote: str, only_new: bool = False) -> Iterator[tuple[Step, list[str], str]]:
    """Runs the steps in a new session, and yields each case with its answer and the text of its error."""
    os.environ.update(TZ="UTC", SPARK_CONNECT_MODE_ENABLED="1")  # collect() shows times in the client's zone
    time.tzset()
    spark = SparkSession.builder.remote(remote).create()
    spark.client.disable_reattachable_execute()
    for key, value in {"spark.sql.session.timeZone": "UTC", **(QUICK if only_new else {})}.items():
        spark.conf.set(key, value)
    with tempfile.TemporaryDirectory() as tmp, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        scope = {"__name__": "__main__", "spark": spark, "F": functions, "T": types, "Window": Window, "Row": Row}
        scope["tmp"] = tmp
        for step in steps:
            if not isinstance(step.node, ast.Expr):
                exec(compile(ast.Module([step.node], []), "<case>", "exec"), scope)
            elif not (only_new and step.answer):
                try:
                    answer, message = evaluate(step.node, scope), ""
                except Exception as error:
                    # Spark's numbered conditions change between its releases.
                    condition = re.sub("^_LEGACY.*", "", getattr(error, "getCondition", str)() or "")
                    answer, message = [f"#! {type(error).__name__} {condition}".rstrip()], str(error)
                yield step, [line.replace(tmp, "${tmp}") for line in answer], message
    spark.stop()


def mismatches(path: Path, remote: str) -> Iterator[str]:
    for step, got, message in answers(parse(path.read_text(encoding="utf-8")), remote):
        if got != step.answer:
            wanted, found = (
                [line for line in a if line not in b] or a for a, b in ((step.answer, got), (got, step.answer))
            )
            yield "\n".join(
                [f"{path.name}:{step.node.lineno}: {step.text[-1]}", *wanted, "got:", *found, message[:300]]
            )


def record(path: Path, remote: str) -> None:
    """Answers the cases that have no answer. Assignments all run, so write what has effects as `_ = ...`."""
    steps = parse(path.read_text(encoding="utf-8"))
    for step, answer, _ in answers(steps, remote, only_new=True):
        step.answer = answer
    path.write_text("".join(f"{line}\n" for step in steps for line in step.text + step.answer), encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["record", "check"])
    parser.add_argument("--remote", required=True, help="a Spark Connect server, such as sc://127.0.0.1:15002")
    parser.add_argument("files", nargs="*", type=Path, default=FILES)
    args = parser.parse_intermixed_args()
    logging.disable(logging.CRITICAL)
    failed = False
    for path in args.files:
        if args.mode == "record":
            record(path, args.remote)
            continue
        for mismatch in mismatches(path, args.remote):
            failed = True
            print(mismatch.rstrip(), end="\n\n", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
