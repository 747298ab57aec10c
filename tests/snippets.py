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

Where vonk's answer is not Spark's, a marker before the case gives the kind and the reason, as in the SQL tests:
"# refused: ...", "# bug: ...", "# differs: ...", "# differs in error: ..." or "# differs in form: ...".
The mode `rewrite` then puts vonk's answer after Spark's, on lines that begin with "#vonk".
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
VONK = "#vonk"  # stands in place of "#" on the lines of vonk's answer
MARKER = re.compile(r"# (refused|bug|differs(?: in error| in form)?): \S")
REFUSAL = re.compile(r"#! \w+ (UNSUPPORTED_OPERATION|UNRESOLVED_ROUTINE)")
# Spark answers tiny queries several times sooner when it compiles no code for them.
QUICK = {"spark.sql.codegen.wholeStage": "false", "spark.sql.codegen.factoryMode": "NO_CODEGEN"}


@dataclass
class Step:
    text: list[str]  # the statement, with the comments before it
    node: ast.stmt
    answer: list[str]  # Spark's
    vonk_answer: list[str]  # only of a marked case

    @property
    def mark(self) -> str | None:
        return next((found[1] for found in map(MARKER.match, self.text) if found), None)

    def lines(self) -> list[str]:
        return self.text + self.answer + [VONK + line[1:] for line in self.vonk_answer]

    def problem(self, got: list[str]) -> list[str]:
        """Says what is wrong with vonk's answer, if anything."""
        expected = self.vonk_answer if self.mark else self.answer
        if self.vonk_answer and not self.mark:
            return ["there is an answer of vonk's, but no marker"]
        if self.mark and got == self.answer:
            return ["vonk gives Spark's answer: remove the marker, and rewrite"]
        if got != expected:
            missing = [line for line in expected if line not in got]
            extra = [line for line in got if line not in expected]
            return [*(missing or expected), "got:", *(extra or got)]
        if self.mark and bool(REFUSAL.fullmatch(got[0])) != (self.mark == "refused"):
            return ['a refusal, and nothing else, is marked "refused"']
        return []


def parse(source: str) -> list[Step]:
    lines, steps, start = source.split("\n"), [], 0
    for node in ast.parse(source).body:
        end = stop = node.end_lineno or 0
        while lines[stop].startswith((*ANSWER, VONK)):
            stop += 1
        answer = [line for line in lines[end:stop] if line.startswith(ANSWER)]
        vonk_answer = ["#" + line.removeprefix(VONK) for line in lines[end:stop] if line.startswith(VONK)]
        steps.append(Step(lines[start:end], node, answer, vonk_answer))
        start = stop
    return steps


def render(value: Any) -> str:
    match value:
        case float():
            return repr(float(f"{value:.12g}"))  # the last digits depend on the order of a sum
        case decimal.Decimal():
            return format(value, "f")
        case datetime.date() | datetime.time():
            return value.isoformat()
        case dict():
            return "{" + ", ".join(sorted(f"{render(k)}: {render(v)}" for k, v in value.items())) + "}"
        case list() | tuple():
            return "[" + ", ".join(map(render, value)) + "]"
    return repr(value)


def evaluate(node: ast.Expr, scope: dict[str, Any]) -> list[str]:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        value = eval(compile(ast.Expression(node.value), "<case>", "eval"), scope)
    if isinstance(value, DataFrame):
        rows = sorted(f"#| {render(row)}" for row in value.collect())
        return ["#= " + " | ".join(f"{f.name}: {f.dataType.simpleString()}" for f in value.schema), *rows]
    text = printed.getvalue() if value is None else render(value)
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
        if problem := step.problem(got):
            yield "\n".join([f"{path.name}:{step.node.lineno}: {step.text[-1]}", *problem, message[:300]])


def save(path: Path, steps: list[Step]) -> None:
    path.write_text("".join(f"{line}\n" for step in steps for line in step.lines()), encoding="utf-8")


def record(path: Path, remote: str, again: bool) -> None:
    """Answers the cases that have no answer. Assignments all run, so write what has effects as `_ = ...`."""
    steps = parse(path.read_text(encoding="utf-8"))
    for step, answer, _ in answers(steps, remote, only_new=not again):
        step.answer = answer
    save(path, steps)


def rewrite(path: Path, remote: str) -> None:
    """Fills in vonk's answers to the marked cases."""
    steps = parse(path.read_text(encoding="utf-8"))
    for step, answer, _ in answers(steps, remote):
        step.vonk_answer = answer if step.mark else []
    save(path, steps)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["record", "rewrite", "check"])
    parser.add_argument("--again", action="store_true", help="record the cases that have an answer too")
    parser.add_argument("--remote", required=True, help="a Spark Connect server, such as sc://127.0.0.1:15002")
    parser.add_argument("files", nargs="*", type=Path, default=FILES)
    args = parser.parse_intermixed_args()
    logging.disable(logging.CRITICAL)
    failed = False
    for path in args.files:
        if args.mode == "record":
            record(path, args.remote, args.again)
        elif args.mode == "rewrite":
            rewrite(path, args.remote)
        else:
            for mismatch in mismatches(path, args.remote):
                failed = True
                print(mismatch.rstrip(), end="\n\n", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
