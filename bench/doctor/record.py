"""Runs the labelled jobs on Apache Spark, and writes the logs with their labels.

python bench/doctor/record.py OUT_DIR [JOB or MODULE...]

Labels that OUT_DIR has already are kept, unless their job runs again.
"""

import importlib
import json
import os
import shutil
import sys
import time
from pathlib import Path

from cases import CASES, Case, make_tables, table
from pyspark.sql import SparkSession


def start(name: str, conf: dict[str, str]) -> SparkSession:
    base = {"spark.driver.memory": "2g", "spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    builder = SparkSession.builder.appName(name).master("local[2]")
    for key, value in (base | conf).items():
        builder = builder.config(key, value)
    spark = builder.getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return spark


def record(out: Path, name: str, case: Case, fixed: bool) -> tuple[str, float]:
    """Returns the log's path within `out`, and the job's seconds."""
    shutil.rmtree(out / "lake" / "out", ignore_errors=True)
    logging = {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(out / "logs"),
        "spark.eventLog.rolling.enabled": "false",
    }
    spark = start(name, logging | case.conf | (case.fixed_conf if fixed else {}))
    written, began = out / "logs" / f"{spark.sparkContext.applicationId}.zstd", time.monotonic()
    try:
        case.job(spark, str(out / "lake"), fixed)
    except Exception:
        if not case.fails:
            raise
    seconds = time.monotonic() - began
    spark.stop()
    log = f"logs/{name}{'-fixed' if fixed else ''}.zstd"
    written.rename(out / log)
    return log, round(seconds, 1)


def main() -> None:
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    out = Path(sys.argv[1]).resolve()
    (out / "logs").mkdir(parents=True, exist_ok=True)
    spark = start("tables", {})
    if not (out / "lake").exists():
        make_tables(spark, str(out / "lake"))
    for _ in range(3):  # so that the first jobs do not pay for the JVM's start
        table(spark, str(out / "lake")).join(table(spark, str(out / "lake"), "drivers"), "driver_id").groupBy(
            "team"
        ).count().collect()
    spark.stop()
    for module in ("variations", "jobs"):
        importlib.import_module(module)
    index, wanted = out / "labels.json", set(sys.argv[2:])
    labels = {label["job"]: label for label in json.loads(index.read_text())} if index.exists() else {}
    for name, case in CASES.items():
        if wanted and not wanted & {name, case.job.__module__}:
            continue
        label: dict[str, object] = {"job": name, "module": case.job.__module__, "cause": case.cause, "also_true": []}
        if case.cause and not case.fails:  # the fix goes first, so that a warm JVM counts against it
            label["fixed_log"], label["fixed_seconds"] = record(out, name, case, fixed=True)
        label["log"], label["seconds"] = record(out, name, case, fixed=False)
        labels[name] = label
        print(label, flush=True)
        index.write_text(json.dumps(list(labels.values()), indent=1))


if __name__ == "__main__":
    main()
