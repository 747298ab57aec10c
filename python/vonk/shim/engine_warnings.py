"""Shows the engine's warnings on sys.stderr, which a notebook captures, before the call that caused them ends.

The engine of vonk.session() appends them to a file in the run's folder. That of `vonk run` prints them itself.
"""

import os
import sys
from typing import Any

from pyspark.sql.connect.client import SparkConnectClient

from vonk.shim import engine
from vonk.shim.patching import Function, around


def install() -> None:
    warnings = open(os.path.join(engine.folder, "warnings"), "rb", buffering=0)  # noqa: SIM115 (read until the end)

    def then_show(original: Function, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(*args, **kwargs)
        finally:
            if text := warnings.read():
                sys.stderr.write(text.decode(errors="replace"))

    around(engine, "_call")(then_show)
    # The client calls one of these for every response, and for every error.
    around(SparkConnectClient, "_verify_response_integrity")(then_show)
    around(SparkConnectClient, "_handle_error")(then_show)
