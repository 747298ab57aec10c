"""Starts the engine as a child of this process, and asks the doctor about it."""

import atexit
import html
import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import threading
from typing import Any

from vonk import shim

_starting = threading.Lock()


def binary() -> str:
    """Finds the program: in VONK_BINARY, beside this package if a wheel brought it, or on the PATH."""
    installed = (
        str(file.locate())
        for distribution in importlib.metadata.distributions(name="vonk")
        for file in distribution.files or ()
        if file.name == "vonk"
    )
    path = os.environ.get("VONK_BINARY") or next(installed, None) or shutil.which("vonk")
    if path is None:
        raise RuntimeError("cannot find the vonk program: install the wheel, or put it on the PATH")
    return path


def session(options: dict[str, object]) -> Any:
    with _starting:
        if "vonk.shim.session" not in sys.modules:
            starts_engine = "VONK_RUN" not in os.environ
            if starts_engine:
                _start_engine()
            try:
                shim.install()
            except SystemExit as error:  # It suits a script, and would end a notebook's kernel.
                raise ImportError(error.code) from None
            if starts_engine:
                from vonk.shim import engine, engine_warnings

                engine_warnings.follow(engine.folder)
    from vonk.shim.session import get_or_create

    return get_or_create(options)


def _start_engine() -> None:
    name = os.path.basename(sys.argv[0]) or "python"
    # In a session of its own it does not hear the Ctrl-C that interrupts a cell.
    engine = subprocess.Popen(
        [binary(), "attend", "--", name], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    )
    assert engine.stdout is not None
    folder = os.fsdecode(engine.stdout.readline().rstrip(b"\n"))
    if not folder:
        raise RuntimeError(f"vonk's engine did not start (exit code {engine.wait()}); it said why on stderr")
    owner = os.getpid()

    @atexit.register
    def stop() -> None:
        if os.getpid() == owner:  # A forked child inherits this hook.
            engine.terminate()
            engine.communicate()

    os.environ.update(VONK_RUN=folder, VONK_ARTIFACTS=os.path.join(folder, "artifacts"))


class Report:
    """The doctor's diagnosis, as `text` and as the `data` that `vonk doctor --json` prints."""

    def __init__(self) -> None:
        started = sys.modules.get("vonk.shim.session")
        if started is None or not started.application:
            raise RuntimeError("there is nothing to diagnose yet: call vonk.session() and run a query")
        log = started.application["runningLog"]
        if not log:
            raise RuntimeError("the doctor reads the event log, but spark.eventLog.enabled is false")
        self.text = _doctor(log)
        self.data: dict[str, Any] = json.loads(_doctor(log, "--json"))

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(self.text)}</pre>'


def _doctor(log: str, *flags: str) -> str:
    done = subprocess.run([binary(), "doctor", *flags, "--", log], capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise RuntimeError(done.stderr.strip())
    return done.stdout
