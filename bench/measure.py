"""Runs a suite on every engine, taking turns so that a noisy moment costs them all alike."""

from __future__ import annotations

import contextlib
import shutil
import statistics
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from bench import answers, duck
from bench.engines import DuckEngine, Engine
from bench.job import Job, Row, Script, Suite

SAMPLE_SECONDS = 0.005


@dataclass
class Result:
    """What one job did on one engine."""

    times: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    fault: str | None = None
    """The error, or how the answer was wrong."""

    @property
    def seconds(self) -> float:
        """The median time."""
        return statistics.median(self.times)


def run_suite(
    suite: Suite, engines: list[Engine], judge: DuckEngine, runs: int, cpu: bool, scratch: Path
) -> Iterator[tuple[str, dict[str, Result]]]:
    """Yields each job's results by engine.

    The first run warms the engine up and has its memory sampled; its time counts only if runs is 0.
    The answer of every run is checked against that of the judge, a DuckDB that is never timed.
    With cpu, a job's time is the processor time of the engine's process.
    """
    for engine in (*engines, judge):
        engine.register(suite.tables)
    for job in suite.jobs:
        check = _Check(job, judge, scratch / "out")
        results = {engine.name: Result() for engine in engines if engine.takes(job)}
        for turn in range(runs + 1):
            for engine in engines:
                result = results.get(engine.name)
                if result is None or result.fault:
                    continue
                try:
                    sampled = turn == 0 and isinstance(job, Job)
                    with _sample_memory(engine, result) if sampled else contextlib.nullcontext():
                        used = sum(engine.process.cpu_times()[:2])
                        seconds, rows = engine.run(job, check.out)
                    if cpu and isinstance(job, Job):
                        seconds = max(sum(engine.process.cpu_times()[:2]) - used, 0.001)
                    result.fault = check.difference(rows)
                    if turn > 0 or runs == 0:
                        result.times.append(seconds)
                except Exception as error:  # an engine's failure is a result like any other
                    result.fault = str(error).strip().partition("\n")[0] or repr(error)
                shutil.rmtree(check.out, ignore_errors=True)
        yield job.name, results


class _Check:
    """The expected answer of a job."""

    def __init__(self, job: Job | Script, judge: DuckEngine, out: Path) -> None:
        self.job, self.judge, self.out = job, judge, out
        self.want: list[Row]
        if isinstance(job, Script):
            self.want = [(job.prints,)]
        else:
            self.want = self._ask(f"WITH written AS ({job.sql}) {job.write.check}" if job.write else job.sql)

    def difference(self, rows: list[Row]) -> str | None:
        if isinstance(self.job, Job):
            if not self.job.write:
                return answers.difference(rows, self.want, self.job.sql, self._ask)
            files = duck.quote(self.out / "**" / "*.parquet")
            rows = self._ask(f"WITH written AS (FROM read_parquet({files})) {self.job.write.check}")
        return None if rows == self.want else f"{rows[:3]} instead of {self.want[:3]}"

    def _ask(self, sql: str) -> list[Row]:
        return self.judge.query(sql)[1]


@contextlib.contextmanager
def _sample_memory(engine: Engine, result: Result) -> Iterator[None]:
    done = threading.Event()

    def sample() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            while True:
                result.peak_bytes = max(result.peak_bytes, engine.process.memory_info().rss - engine.host_bytes)
                if done.wait(SAMPLE_SECONDS):
                    return

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
