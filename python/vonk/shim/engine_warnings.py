"""Shows the engine's warnings on sys.stderr, which a notebook captures, before the call that caused them ends.

The engine of vonk.session() appends them to a file in the run's folder. That of `vonk run` prints them itself.
"""

import os
import sys
from typing import Any, BinaryIO

from vonk.shim.patching import Function

_warnings: BinaryIO | None = None


def follow(run_folder: str) -> None:
    global _warnings
    _warnings = open(os.path.join(run_folder, "warnings"), "rb", buffering=0)  # noqa: SIM115 (read until the end)


def show_after(function: Function, *args: Any, **kwargs: Any) -> Any:
    try:
        return function(*args, **kwargs)
    finally:
        if _warnings and (text := _warnings.read()):
            sys.stderr.write(text.decode(errors="replace"))
