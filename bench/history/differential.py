"""Compares /api/v1 of `vonk ui` with that of Spark's History Server, value by value.

python bench/history/differential.py LOG_DIR [--answers FILE]

LOG_DIR holds the logs themselves, since Spark does not look into other folders. The logs that Spark lists are compared.

Every value that Spark gives counts, and so does every value that only vonk gives. The exit code is 1 under 98%.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import servers

# Lists whose order Spark does not define are matched by these keys, or sorted.
IDENTITIES = [
    keys.split()
    for keys in ("stageId attemptId", "jobId", "taskId", "nodeId", "id", "fromId toId", "name", "blockName")
]
SETS = {"stageIds", "rddIds", "jobTags", "successJobIds", "failedJobIds", "runningJobIds"}
STAGES_AN_APP = 6
# By default Spark forgets all but the last 1,000 of each, and vonk's history server forgets nothing.
KEEP_ALL = [f"spark.{kind}=1000000" for kind in ("ui.retainedJobs", "ui.retainedStages", "sql.ui.retainedExecutions")]


def record(logs: Path) -> dict[str, Any]:
    """Spark's answers, by route."""
    answers: dict[str, Any] = {}
    with servers.spark(logs, *KEEP_ALL) as spark:
        listed = spark.wait_for("applications")
        while "processed which may result" in spark.page() or listed != (listed := spark.get("applications")):
            time.sleep(5)

        def ask(route: str) -> Any:
            answers[route] = spark.get(route)
            return answers[route] or []

        for app in listed:
            ask(f"applications/{app['id']}")
            for attempt in app["attempts"]:
                base = f"applications/{app['id']}/{attempt.get('attemptId', '')}".rstrip("/")
                for route in ("jobs", "executors", "allexecutors", "environment", "sql?length=1000"):
                    ask(f"{base}/{route}")
                for rdd in ask(f"{base}/storage/rdd"):
                    ask(f"{base}/storage/rdd/{rdd['id']}")
                stages = sorted(ask(f"{base}/stages"), key=lambda s: (-s["numFailedTasks"], -s["executorRunTime"]))
                for stage in stages[:STAGES_AN_APP]:
                    path = f"{base}/stages/{stage['stageId']}/{stage['attemptId']}"
                    ask(f"{path}?details={stage['numTasks'] <= 50}".replace("True", "true").replace("False", "false"))
                    ask(f"{path}/taskSummary")
                    ask(f"{path}/taskList")
    return answers


def leaves(value: Any, path: tuple[str, ...] = (), field: str = "") -> Iterator[tuple[tuple[str, ...], str, Any]]:
    """Each plain value, with its path and the name of its field."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, (*path, key), field if key.isdigit() or key == "driver" else f"{field}.{key}")
    elif isinstance(value, list):
        seen: Counter[str] = Counter()
        for index, item in enumerate(sorted(value) if path and path[-1] in SETS else value):
            name = str(index)
            if isinstance(item, dict):
                name = next((str([item[k] for k in keys]) for keys in IDENTITIES if set(keys) <= set(item)), name)
            elif isinstance(item, list) and item:  # a setting
                name = str(item[0])
            seen[name] += 1
            yield from leaves(item, (*path, f"{name}#{seen[name]}"), field)
    elif value is not None:
        yield path, field, value


def kind_of(route: str) -> str:
    words = route.split("?")[0].split("/")
    return next(word for word in reversed(words) if word.isalpha())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    parser.add_argument("--vonk", default="vonk")
    parser.add_argument("--answers", type=Path, help="keeps Spark's answers between runs")
    args = parser.parse_args()
    logs = args.logs.resolve()
    answers = json.loads(args.answers.read_text()) if args.answers and args.answers.exists() else record(logs)
    if args.answers:
        args.answers.write_text(json.dumps(answers))

    totals: Counter[str] = Counter()
    differing: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], str] = {}
    with servers.vonk(args.vonk, logs) as vonk:
        vonk.wait_for("applications")
        while "; reading " in vonk.page():
            time.sleep(0.1)
        for route, answer in answers.items():
            kind = kind_of(route)
            theirs = {(path, field): value for path, field, value in leaves(answer)}
            ours = {(path, field): value for path, field, value in leaves(vonk.get(route))}
            for key in theirs.keys() | ours.keys():
                totals[kind] += 1
                if theirs.get(key) != ours.get(key):
                    differing[kind, key[1]] += 1
                    example = f"{route} {'/'.join(key[0])}: Spark {theirs.get(key)!r:.150}, vonk {ours.get(key)!r:.150}"
                    examples.setdefault((kind, key[1]), example)

    for (kind, field), count in differing.most_common():
        print(f"{count:7} {kind} {field}\n        {examples[kind, field]}")
    for kind, total in totals.items():
        wrong = sum(count for (of, _), count in differing.items() if of == kind)
        print(f"{kind:14} {100 - 100 * wrong / total:7.3f}% of {total:,}")
    share = 100 - 100 * differing.total() / totals.total()
    print(f"{'all':14} {share:7.3f}% of {totals.total():,} values in {len(answers):,} answers")
    return 0 if share >= 98 else 1


if __name__ == "__main__":
    sys.exit(main())
