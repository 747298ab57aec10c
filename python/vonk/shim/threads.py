"""Threads that inherit the job group, description and tags, without being handed a session as Spark Connect wants."""

import functools
import threading
from collections.abc import Callable
from typing import Any

from pyspark.sql.connect.session import SparkSession

from vonk.shim import origin, session
from vonk.shim.patching import Function


def _capture_properties() -> Callable[[], None]:
    """Returns the function that gives another thread what the calling one has now."""
    spark = session.get_or_create({})
    properties, tags = dict(origin.thread.properties), set(spark.getTags())

    def inherit() -> None:
        origin.thread.properties = dict(properties)
        spark.client.thread_local.tags = set(tags)
        SparkSession._set_default_and_active_session(spark)

    return inherit


def inheritable_thread_target(f: Any) -> Function:
    if not callable(f):  # It is a session, and the decorated function comes next.
        return inheritable_thread_target
    inherit = _capture_properties()

    @functools.wraps(f)
    def target(*args: Any, **kwargs: Any) -> Any:
        inherit()
        return f(*args, **kwargs)

    return target


class InheritableThread(threading.Thread):
    def __init__(self, target: Function, *args: Any, session: object = None, **kwargs: Any) -> None:
        super().__init__(None, target, *args, **kwargs)

    def start(self) -> None:
        self._inherit = _capture_properties()
        super().start()

    def run(self) -> None:
        self._inherit()
        super().run()
