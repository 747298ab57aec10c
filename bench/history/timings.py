"""Times the doctor and the UI, beside Spark's History Server, and holds each figure against its bar.

python bench/history/timings.py [--data DIR]

It needs Linux, Go, Java, Chromium and the packages of tests/peers. The first run makes 1.5 GB of logs.
The exit code is 1 if a figure misses its bar.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import servers
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parent.parent.parent
RUNS = 5
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]

# A join and an aggregate in 4,000 tasks, whose log is about 30 MB.
REAL_JOB = """
import sys
from pyspark.sql import SparkSession, functions as F
conf = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": sys.argv[1], "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false", "spark.sql.adaptive.enabled": "false", "spark.ui.enabled": "false",
        "spark.sql.autoBroadcastJoinThreshold": "-1", "spark.sql.shuffle.partitions": "200",
        "spark.shuffle.sort.bypassMergeThreshold": "1", "spark.ui.showConsoleProgress": "false"}
spark = SparkSession.builder.master("local[2]").config(map=conf).getOrCreate()
for n in range(2, 12):
    left, right = (spark.range(20_000, numPartitions=4).withColumn(name, F.col("id") % (n * 100)) for name in "ab")
    left.join(right, "id").groupBy("a").agg(F.sum("b")).collect()
spark.stop()
"""


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    least: float = 0
    most: float = float("inf")

    def holds(self) -> bool:
        return self.least <= self.value <= self.most

    def __str__(self) -> str:
        bar = f"at least {self.least:g}" if self.least else f"at most {self.most:.3g}" if self.most < 1e99 else ""
        verdict = f"{'ok' if self.holds() else 'MISSED'}: {bar}" if bar else ""
        return f"{self.name:66} {self.value:9.3f} {self.unit:5} {verdict}".rstrip()


def make(folder: Path, *command: str) -> Path:
    """Has a command fill a folder, unless it is there. An interrupted one leaves none."""
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        subprocess.run([*command, draft], cwd=ROOT, env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}, check=True)
        draft.rename(folder)
    return folder


@dataclass(frozen=True)
class Diagnosis:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    tasks: int


def diagnose(vonk: str, log: Path) -> Diagnosis:
    """The run of median duration, from the start of the process to its end."""
    runs = []
    for _ in range(RUNS):
        began = time.perf_counter()
        with subprocess.Popen([vonk, "doctor", "--json", log], stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            report = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
        seconds, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
        runs.append(Diagnosis(seconds, cpu, usage.ru_maxrss * 1024 / 1e6, report["app"]["tasks"]))
    return sorted(runs, key=lambda run: run.seconds)[RUNS // 2]


def beside_spark(vonk: str, folder: Path) -> Iterator[Figure]:
    (log,) = folder.glob("local-*")
    jobs, megabytes = f"applications/{log.name}/jobs", log.stat().st_size / 1e6
    began = time.perf_counter()
    with servers.spark(folder) as spark:
        spark.wait_for("applications")
        listed = time.perf_counter()
        count = len(spark.wait_for(jobs))
        replay, first_list, memory = time.perf_counter() - listed, time.perf_counter() - began, spark.peak_megabytes()

    doctor = diagnose(vonk, log)
    yield Figure(f"History Server: replay of a real log of {megabytes:.0f} MB, {doctor.tasks:,} tasks", replay, "s")
    yield Figure("vonk doctor on it", doctor.seconds, "s")
    yield Figure("  as fast as the replay", replay / doctor.seconds, "times", least=20)

    starts, peaks = [], []
    for _ in range(RUNS):
        began = time.perf_counter()
        with servers.vonk(vonk, folder) as ui:
            ui.wait_for(jobs, count)
            starts.append(time.perf_counter() - began)
            peaks.append(ui.peak_megabytes())
    yield Figure("History Server: from command to the first job list", first_list, "s")
    yield Figure("vonk ui, with no index", statistics.median(starts), "s")
    yield Figure("  as fast", first_list / statistics.median(starts), "times", least=20)
    yield Figure("History Server: peak memory", memory, "MB")
    yield Figure("vonk ui", max(peaks), "MB", most=memory / 3)


def large_log(vonk: str, log: Path) -> Iterator[Figure]:
    doctor, megabytes = diagnose(vonk, log), log.stat().st_size / 1e6
    yield Figure(f"vonk doctor on a made-up log of {megabytes:,.0f} MB, {doctor.tasks:,} tasks", doctor.seconds, "s")
    yield Figure("  CPU time", doctor.cpu_seconds, "s")
    yield Figure("  rate", megabytes / doctor.seconds, "MB/s", least=200)
    yield Figure("  peak memory", doctor.peak_megabytes, "MB", most=300)


def in_browser(vonk: str, data: Path) -> Iterator[Figure]:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as cache:
        browser = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        page = playwright.chromium.launch(executable_path=browser, args=OFFLINE).new_page()

        def draw(url: str, proof: str) -> None:
            page.goto(url)
            page.evaluate("new Promise(painted => requestAnimationFrame(() => setTimeout(painted)))")
            assert page.locator(proof).count() > 0, f"{url} has no {proof}"

        with servers.vonk(vonk, data / "wide") as ui:
            ui.wait_for("applications")
            draw(ui.url, "text=nightly")
            for name, path, proof in (
                ("A stage with 100,000 tasks", "stage?id=0", "text=of 100,000"),
                ("A plan with 500 nodes", "query?id=0", ".node >> nth=499"),
            ):
                began = time.perf_counter()
                draw(f"{ui.url}/app/wide/{path}", proof)
                yield Figure(f"{name}, first drawn in Chromium", time.perf_counter() - began, "s", most=1)

        with servers.vonk(vonk, data / "many", Path(cache)) as ui:
            while not any(Path(cache).glob("vonk/history-*")):
                time.sleep(0.05)
        began = time.perf_counter()
        with servers.vonk(vonk, data / "many", Path(cache)) as ui:
            ui.wait_for("applications?limit=1")
            draw(ui.url, "text=5,000 runs")
            yield Figure("5,000 indexed logs, from command to the drawn list", time.perf_counter() - began, "s", most=1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--vonk", default=str(ROOT / "vonk"), help="the binary (default: ./vonk)")
    parser.add_argument("--data", type=Path, default=ROOT / "bench" / "data", help="where generated logs are kept")
    args = parser.parse_args()
    data = make(args.data.resolve() / "logs-made-up", "go", "run", "./bench/history/generate")
    real = make(args.data.resolve() / "logs-real", sys.executable, "-c", REAL_JOB)
    figures = []
    for part in (
        beside_spark(args.vonk, real),
        large_log(args.vonk, data / "million" / "million"),
        in_browser(args.vonk, data),
    ):
        for figure in part:
            print(figure, flush=True)
            figures.append(figure)
    return 0 if all(figure.holds() for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
