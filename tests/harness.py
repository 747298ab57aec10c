"""Runs the built binary as a user would."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
BINARY = os.environ.get("VONK_BINARY", str(ROOT / "vonk"))
EXAMPLES = ROOT / "examples"
SCRIPTS = sorted(path for path in (ROOT / "tests/scripts").glob("*.py") if path.stem != "scenario")
TIMEOUT = 600

PRELUDE = "from pyspark.sql import SparkSession, functions as F\nspark = SparkSession.builder.getOrCreate()\n"


@dataclass
class Server:
    process: "subprocess.Popen[str]"
    url: str
    ui: str
    #: The same two as they were printed, with their tokens.
    printed_url: str
    printed_ui: str


class Vonk:
    """The command line in a folder of its own, which also takes its logs and temporary files."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.binary = BINARY
        self.logs = folder / "state/vonk/logs"
        self.temp = folder / "t"
        self.temp.mkdir()
        foreign = ("SPARK_", "PYSPARK_", "VONK_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)} | {
            "PYSPARK_PYTHON": sys.executable,
            "SPARK_LOCAL_IP": "127.0.0.1",
            "TMPDIR": str(self.temp),
            "TZ": "UTC",
            "VONK_BINARY": BINARY,
            "XDG_STATE_HOME": str(folder / "state"),
            # A JVM that lives for seconds is quicker with the simple compiler and collector.
            "SPARK_SUBMIT_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        }

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    def job(self, body: str) -> str:
        """Writes job.py. The body starts on line 3, with `spark` and `F` at hand."""
        return self.write("job.py", PRELUDE + textwrap.dedent(body).lstrip("\n"))

    def start(self, *args: object, program: object = None) -> "subprocess.Popen[str]":
        pipe = subprocess.PIPE
        command = [str(part) for part in (program or self.binary, *args)]
        return subprocess.Popen(
            command, cwd=self.folder, env=self.env, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8"
        )

    def __call__(
        self, *args: object, code: int = 0, stdin: str = "", program: object = None, timeout: float = TIMEOUT
    ) -> "subprocess.CompletedProcess[str]":
        process = self.start(*args, program=program)
        try:
            stdout, stderr = process.communicate(stdin, timeout=timeout)
        finally:
            process.kill()
        assert process.returncode == code, stdout[-3000:] + stderr[-3000:]
        return subprocess.CompletedProcess(process.args, code, stdout, stderr)

    def last_log(self) -> Path:
        return max(self.logs.iterdir(), key=lambda path: path.stat().st_mtime)

    def events(self, kind: str) -> list[Any]:
        """Returns the events of a kind in the last log of vonk's engine."""
        events = map(json.loads, self.last_log().read_text(encoding="utf-8").splitlines())
        return [event for event in events if event["Event"].endswith(kind)]

    def wait_for_event(self, kind: str) -> None:
        wait_until(lambda: any(kind in log.read_text(errors="replace") for log in self.logs.glob("*")))

    def diagnosis(self) -> Any:
        return json.loads(self("doctor", "--json", self.last_log()).stdout)

    def answers(self, script: Path, *flags: object) -> str:
        """Runs one of tests/scripts, and returns what its cases printed."""
        self("run", "--master", "local[2]", *flags, script, "answers.txt")
        return (self.folder / "answers.txt").read_text(encoding="utf-8")

    @contextlib.contextmanager
    def serve(self, *flags: object) -> Iterator[Server]:
        process = self.start("serve", "--port", 0, "--ui-port", 0, *flags)
        try:
            assert process.stderr is not None
            line = process.stderr.readline()
            addresses = re.findall(r"\w+://[\d.]+:\d+", line)
            assert len(addresses) == 2, line
            yield Server(process, *addresses, *re.findall(r"\w+://\S+", line))
        finally:
            process.send_signal(signal.SIGTERM)
            process.communicate(timeout=TIMEOUT)


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT / 4
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def reports_on(name: str, stderr: str) -> bool:
    """Says whether a run ended with its diagnosis: the short one of a healthy run, or the long one of any other."""
    return re.search(rf"{re.escape(name)}( took|  \d)", stderr) is not None


def cases(answers: str) -> dict[str, str]:
    """Splits what a script printed by the names of its cases."""
    parts = re.split(r"(?m)^== (\w+)\n", answers)
    return dict(zip(parts[1::2], parts[2::2], strict=True))
