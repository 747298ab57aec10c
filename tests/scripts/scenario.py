"""Runs a script's cases as they are defined, and writes what each prints to the file named by the first argument."""

import contextlib
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any


def case(function: Callable[[], None]) -> None:
    with open(sys.argv[1], "a" if _started else "w", encoding="utf-8") as file, contextlib.redirect_stdout(file):
        _started.append(function)
        print("==", function.__name__)
        try:
            function()
        except Exception:
            traceback.print_exc(file=file)


_started: list[object] = []


@contextlib.contextmanager
def raises(*mentions: str) -> Iterator[None]:
    """Prints the class and the condition of an error, and whether its text has some words. The rest is not Spark's."""
    try:
        yield
    except Exception as error:
        condition = getattr(error, "getCondition", lambda: None)()
        print(type(error).__name__, condition, *(f"{words}: {words in str(error)}" for words in mentions))
    else:
        print("no error")


def rows(frame: Any) -> None:
    """Prints a DataFrame whose order is not defined."""
    print(frame.schema.simpleString())
    print(*sorted(repr(tuple(row)) for row in frame.collect()), sep="\n")


def exactly(frame: Any) -> None:
    """Prints a DataFrame whose order is not defined, with the nullability of each field."""
    print(frame.schema.toDDL(), sorted(repr(tuple(row)) for row in frame.collect()))


@contextlib.contextmanager
def fails() -> Iterator[None]:
    """Prints whether there was an error. Spark reports that of a task as a Py4JJavaError, whatever it was."""
    try:
        yield
    except Exception:
        print("fails")
    else:
        print("no error")


@contextlib.contextmanager
def setting(spark: Any, key: str, value: object) -> Iterator[None]:
    spark.conf.set(key, value)
    try:
        yield
    finally:
        spark.conf.unset(key)
