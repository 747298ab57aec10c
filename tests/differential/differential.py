#!/usr/bin/env python3
"""Compares vonk with Apache Spark on seeded random expressions and queries over awkward values.

They come from grammar.txt. Each is asked of both Spark Connect servers, and must give the same column
names, types, nullability and rows, or the same error condition. Every mismatch is printed as a statement
that can be added to a script of internal/engine/sqltest, or as the tables and code for tests/frames.
"""

import argparse
import html
import logging
import os
import random
import re
import shelve
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, MutableMapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import types
from pyspark.sql.connect import functions, plan
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.connect.window import Window

ROWS = 3
TABLE_ROWS = 6
MAX_ROWS = 1000
GROUP = 25  # expressions in one query: Spark's time goes by queries
HOLE = re.compile(r"<([a-z][a-z_]+)>")
# Without these rules Spark computes local rows as it does stored ones, which now and then changes its answer.
SHORTCUTS = ",".join(
    f"org.apache.spark.sql.catalyst.optimizer.{rule}" for rule in ("ConvertToLocalRelation", "CollapseProject")
)
# Differences that docs/compatibility.md lists, by what a statement that can show each has in it.
KNOWN = {
    "Spark loses a lateral join's match": r"GROUP BY k\).* ORDER BY s LIMIT 1\) l",
    "Spark cuts a character in half": r"(regexp_\w+|split|str_to_map)\(.*😀",
    "Spark counts equal bytes apart": r"mode\(.*X'",
    "an order that neither promises": r"collect_set\(.*(array|named_struct)\(|(first|last|any_value)\(DISTINCT",
    "Spark Connect rejects what classic Spark runs": r"\.pivot\(.*count\('\*'\)",
    "Spark drops the sign of part of a second": r"^(?=.*AS INTERVAL SECOND).*-0?\.\d",
    "which zero stands for both": r"(mode|percentile\w*|median)\(.*-0\.0[DF]",
}

Grammar = dict[str, list[str]]


def read_grammar(path: Path) -> Grammar:
    grammar: Grammar = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            name, _, choices = line.partition(": ")
            grammar[name] += choices.split(" ; ")
    return dict(grammar)


@dataclass
class Case:
    """An expression, and the values of the columns that it reads. Or a query or a frame, and its tables."""

    text: str
    columns: dict[str, list[str]] = field(default_factory=dict)
    tables: str = ""  # the clause WITH
    is_frame: bool = False


class Generator:
    def __init__(self, grammar: Grammar, seed: int) -> None:
        self.grammar, self.random = grammar, random.Random(seed)
        self.columns: dict[str, list[str]] = {}
        self.named = 0

    def case(self, start: str) -> Case:
        self.columns = {}
        depth = self.random.choice([1, 1, 1, 2])
        if start not in ("query", "frame"):
            return Case(self.expand(start, depth), self.columns)
        key = self.random.choice(self.grammar["keytype"])
        tables = f"WITH {self.table('t', key)}, {self.table('u', key)}"
        return Case(self.expand(start, depth + (start == "frame")), {}, tables, start == "frame")

    def table(self, name: str, key: str) -> str:
        """Rows with a unique id, a key of the given sort, and a few values. Any but the id may be NULL."""
        columns = [[str(row) for row in range(TABLE_ROWS)]]
        for sort in (key, "small", "money", "word"):
            values = self.grammar[f"={sort}"]
            few = [*self.random.sample(values, min(len(values), 4)), "NULL"]
            columns.append([few[0], *self.random.choices(few, k=TABLE_ROWS - 1)])
        return f"{name}(id, k, n, m, s) AS (VALUES {spell_rows(columns)})"

    def fill(self, template: str, depth: int) -> str:
        return HOLE.sub(lambda hole: self.expand(hole[1], depth), template)

    def expand(self, name: str, depth: int) -> str:
        if name not in self.grammar and f"={name}" not in self.grammar:
            return f"<{name}>"  # part of a type, or of XML
        if depth > 0 and f"{name}()" in self.grammar and self.random.random() < 0.5:
            return "(" + self.fill(self.random.choice(self.grammar[f"{name}()"]), depth - 1) + ")"
        if name in self.grammar:
            return self.fill(self.random.choice(self.grammar[name]), depth)
        values = self.grammar[f"={name}"]
        if self.random.random() < 0.25:
            return f"({self.random.choice(values)})"
        rows = self.random.choices(values, k=ROWS)
        if self.random.random() < 0.3:
            rows[self.random.randrange(ROWS)] = "NULL"
        self.named += 1
        self.columns[f"c{self.named}"] = rows
        return f"c{self.named}"


def spell_rows(columns: Iterable[list[str]]) -> str:
    return ", ".join("(" + ", ".join(row) + ")" for row in zip(*columns, strict=True))


def query(cases: list[Case]) -> str:
    if cases[0].tables:
        return f"{cases[0].tables} {cases[0].text}"
    columns = {name: rows for case in cases for name, rows in case.columns.items()} or {"c": ["0"] * ROWS}
    outputs = ", ".join(case.text for case in cases)
    return f"SELECT {outputs} FROM VALUES {spell_rows(columns.values())} t({', '.join(columns)})"


@dataclass(frozen=True)
class Answer:
    error: str | None = None  # the condition; empty if it has no lasting one
    schema: str = ""
    rows: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.schema}: {' | '.join(self.rows)}" if self.error is None else f"error {self.error}"


def frame(spark: SparkSession, case: Case) -> Any:
    scope = {name: DataFrame(plan.SQL(f"{case.tables} SELECT * FROM {name}"), spark) for name in ("t", "u")}
    return eval(case.text, {**scope, "F": functions, "c": functions.col, "W": Window, "T": types, "D": Decimal})


def cells(df: DataFrame) -> list[list[str]]:
    """Returns a result as show() spells it. Its HTML form can be split without doubt."""
    table = DataFrame(plan.HtmlString(df._plan, MAX_ROWS, 0), df.sparkSession)._to_table()[0][0][0].as_py()
    rows = table.split("<tr>")[2:]
    return [[html.unescape(cell) for cell in re.findall("<td>(.*?)</td>", row, re.DOTALL)] for row in rows]


def ask(spark: SparkSession, cases: list[Case]) -> list[Answer]:
    """Answers the cases in one query, and halves it to find the ones that fail."""
    try:
        df = frame(spark, cases[0]) if cases[0].is_frame else DataFrame(plan.SQL(query(cases)), spark)
        if not isinstance(df, DataFrame):
            return [Answer(None, "", (repr(df),))]
        columns = [f"{f.name} {f.dataType.simpleString()}{'' if f.nullable else ' NOT NULL'}" for f in df.schema]
        rows = cells(df)
        if cases[0].tables:
            return [Answer(None, ", ".join(columns), tuple(sorted(map(", ".join, rows))))]
        return [Answer(None, column, values) for column, values in zip(columns, zip(*rows, strict=True), strict=True)]
    except PySparkException as error:
        if len(cases) == 1:
            condition = error.getCondition() or ""
            return [Answer("" if condition.startswith("_LEGACY") else condition)]
    return ask(spark, cases[: len(cases) // 2]) + ask(spark, cases[len(cases) // 2 :])


def compare(
    ours: SparkSession, theirs: SparkSession, cases: list[Case], known: MutableMapping[str, Answer]
) -> Iterator[tuple[Case, Answer, Answer]]:
    """Yields both answers to each case. Spark is asked only for those that are not known."""
    answers = [(case, ask(ours, [case])[0]) for case in cases]
    new = [(case, got) for case, got in answers if query([case]) not in known]
    good = [case for case, got in new if got.error is None and not case.tables]
    groups = [good[at : at + GROUP] for at in range(0, len(good), GROUP)]
    for group in groups + [[case] for case, got in new if got.error is not None or case.tables]:
        known.update(zip((query([case]) for case in group), ask(theirs, group), strict=True))
    for case, got in answers:
        if got != known[query([case])] and case in good:  # a neighbour, such as a DISTINCT, can change its plan
            [known[query([case])]] = ask(theirs, [case])
        yield case, got, known[query([case])]


def agree(got: Answer, wanted: Answer) -> bool:
    return got == wanted or (wanted.error == "" and got.error not in (None, "INTERNAL_ERROR"))


def verdict(theirs: SparkSession, case: Case, got: Answer, wanted: Answer) -> str:
    if agree(got, wanted):
        return "same" if got.error is None else "same error"
    if wanted.error == "INTERNAL_ERROR" or any("[B@" in row for row in wanted.rows):  # the address of a Java array
        return "fault in Spark"
    if got.error == "UNSUPPORTED_OPERATION":
        return "refused"
    theirs.conf.set("spark.sql.optimizer.excludedRules", SHORTCUTS)
    [other] = ask(theirs, [case])
    theirs.conf.unset("spark.sql.optimizer.excludedRules")
    if agree(got, other):
        return "one of Spark's two answers"
    if got.error is not None and wanted.error is not None:
        both_mistyped = all(error.startswith("DATATYPE_MISMATCH.") for error in (got.error, wanted.error))
        return "known: another fault of a mistyped call" if both_mistyped else "ANOTHER ERROR"
    return next((f"known: {name}" for name, sign in KNOWN.items() if re.search(sign, query([case]))), "DIFFERENT")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vonk", required=True, help="such as sc://127.0.0.1:15002")
    parser.add_argument("--spark", required=True, help="Apache Spark's Connect server")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000, help="half with ANSI mode on, half off")
    parser.add_argument("--start", default="scalar", help="a rule of the grammar, such as aggregate, query or frame")
    parser.add_argument("--keep", metavar="PATH", help="where Spark's answers are kept for the next run")
    args = parser.parse_args()
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    generator = Generator(read_grammar(Path(__file__).with_name("grammar.txt")), args.seed)
    ours, theirs = (SparkSession.builder.remote(remote).create() for remote in (args.vonk, args.spark))
    theirs.conf.set("spark.sql.connect.enrichError.enabled", "false")  # spares a request for each error
    theirs.conf.set("spark.sql.adaptive.enabled", "false")
    for spark in (ours, theirs):
        spark.client.disable_reattachable_execute()
    if args.start in ("query", "frame"):  # Spark would spend most of its time compiling
        theirs.conf.set("spark.sql.codegen.wholeStage", "false")
        theirs.conf.set("spark.sql.codegen.factoryMode", "NO_CODEGEN")
    verdicts: Counter[str] = Counter()
    for ansi in ("true", "false"):
        for spark in (ours, theirs):
            spark.conf.set("spark.sql.ansi.enabled", ansi)
            spark.conf.set("spark.sql.session.timeZone", "America/New_York")
            spark.conf.set("spark.sql.shuffle.partitions", "1")
            spark.conf.set("spark.sql.leafNodeDefaultParallelism", "1")
        print(f"SET spark.sql.ansi.enabled = {ansi};")
        cases = [generator.case(args.start) for _ in range(args.count // 2)]
        with shelve.open(f"{args.keep}-{ansi}") if args.keep else nullcontext(dict[str, Answer]()) as known:
            for case, got, wanted in compare(ours, theirs, cases, known):
                verdicts[kind := verdict(theirs, case, got, wanted)] += 1
                if not kind.startswith("same"):
                    print(f"-- {kind}: vonk {str(got)!r}, Spark {str(wanted)!r}\n{query([case])};", flush=True)
    print("--", ", ".join(f"{count} {kind}" for kind, count in verdicts.most_common()))
    for spark in (ours, theirs):
        spark.stop()
    return int(verdicts["DIFFERENT"] + verdicts["ANOTHER ERROR"] > 0)


if __name__ == "__main__":
    sys.exit(main())
