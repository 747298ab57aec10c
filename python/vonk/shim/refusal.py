"""The error for what only Apache Spark has."""

from typing import Any, NoReturn

from vonk.shim import origin


class NeedsSpark(NotImplementedError, AttributeError):
    """The script uses a part of PySpark that only Apache Spark has."""


def refuse(what: str) -> NoReturn:
    raise NeedsSpark(
        f"{origin.caller()[1]} uses {what}, which vonk's engine does not have. "
        "Use the DataFrame API there, or run the script on Apache Spark: vonk run --engine spark"
    )


class Partial:
    """Stands for a class of PySpark's, and refuses by name each member that it lacks."""

    _stands_for: str

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        refuse(f"{self._stands_for}.{name}")
