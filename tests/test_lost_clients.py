"""What vonk serve does when a client's connection breaks, or its session ends."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import grpc
import pytest
from pyspark.sql import functions as F
from pyspark.sql.types import LongType

from harness import Server, Vonk, wait_until
from remote import connect, metrics


def lose_the_reply(session: Any, during_the_gap: Callable[[], object]) -> None:
    """Lets the session's next request reach the server, and breaks its stream before any response is seen."""
    stub = session.client._stub
    execute = stub.ExecutePlan

    def cut(*args: Any, **kwargs: Any) -> Iterator[Any]:
        stub.ExecutePlan = execute
        list(execute(*args, **kwargs))
        during_the_gap()
        yield from ()

    stub.ExecutePlan = cut


def append(session: Any, path: Path) -> None:
    session.range(0, 3, 1, 1).write.mode("append").parquet(str(path))


def count(server: Server, path: Path) -> Any:
    return connect(server).read.parquet(str(path)).count()


def test_a_write_is_not_repeated_after_a_gap(vonk: Vonk) -> None:
    with vonk.serve("-c", "spark.connect.execute.manager.detachedTimeout=300ms") as server:
        session = connect(server)
        lose_the_reply(session, lambda: time.sleep(1.5))
        with pytest.raises(Exception, match=r"OPERATION_ABANDONED.*It had finished"):
            append(session, vonk.folder / "out")
        assert count(server, vonk.folder / "out") == 3


def test_a_write_is_not_repeated_on_a_restarted_server(vonk: Vonk) -> None:
    with vonk.serve() as first, vonk.serve() as restarted:
        session = connect(first)
        other = connect(restarted).client._stub
        lose_the_reply(session, lambda: vars(session.client._stub).update(vars(other)))
        with pytest.raises(Exception, match="cannot tell whether the operation ran"):
            append(session, vonk.folder / "out")
        assert count(first, vonk.folder / "out") == 3


def test_a_request_that_never_arrived_is_sent_again_and_one_that_did_is_refused(vonk: Vonk) -> None:
    with vonk.serve() as server:
        session = connect(server)
        session.range(1).count()
        stub, requests = session.client._stub, []
        execute = stub.ExecutePlan

        def drop(request: Any, **_: Any) -> Iterator[Any]:
            stub.ExecutePlan = execute
            requests.append(request)
            return iter(())

        stub.ExecutePlan = drop
        append(session, vonk.folder / "out")
        with pytest.raises(grpc.RpcError, match="OPERATION_ALREADY_EXISTS"):
            list(execute(requests[0]))
        assert count(server, vonk.folder / "out") == 3


def test_a_vanished_client_leaves_the_cores_to_others_and_may_come_back(vonk: Vonk) -> None:
    folder = vonk.folder

    def wait_for_the_gate(n: int) -> int:
        (folder / f"started-{n}").touch()
        while not (folder / "gate").exists():
            time.sleep(0.02)
        return n

    with vonk.serve("--master", "local[2]") as server:
        session = connect(server)
        stub = session.client._stub
        execute = stub.ExecutePlan

        def vanish(*args: Any, **kwargs: Any) -> Iterator[Any]:
            responses = execute(*args, **kwargs)
            wait_until(lambda: len(list(folder.glob("started-*"))) == 2)
            responses.cancel()
            assert connect(server).range(10).count() == 10
            assert len(list(folder.glob("started-*"))) <= 3
            (folder / "gate").touch()
            yield from ()

        stub.ExecutePlan = vanish
        rows = session.range(0, 8, 1, 8).select(F.udf(wait_for_the_gate, LongType(), useArrow=False)("id")).collect()
        assert [row[0] for row in rows] == list(range(8))


def test_the_caches_of_a_stopped_session_are_freed(vonk: Vonk, monkeypatch: pytest.MonkeyPatch) -> None:
    with vonk.serve() as server:
        first, second = connect(server), connect(server)
        for session in (first, second):
            session.range(200_000).cache().count()
        shared = metrics(server)["vonk_memory_reserved_bytes"]
        first.range(300_000).cache().count()
        monkeypatch.setattr(type(first), "_default_session", first)  # The client's checkpoint asks for it.
        first.range(400_000).localCheckpoint().createTempView("kept")
        assert metrics(server)["vonk_memory_reserved_bytes"] > shared > 0

        first.stop()
        wait_until(lambda: metrics(server)["vonk_memory_reserved_bytes"] == shared)
        assert second.range(200_000).storageLevel.useMemory
        second.stop()
        wait_until(lambda: metrics(server)["vonk_memory_reserved_bytes"] == 0)
