"""vonk serve, through the stock client."""

import contextlib
import signal
import ssl
import sys
import time
import urllib.error
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPSConnection
from pathlib import Path
from typing import Any

import grpc
import pytest
from pyspark import errors
from pyspark.sql import functions as F

from harness import Server, Vonk, wait_until
from remote import connect, metrics


def forever(session: Any) -> None:
    session.range(10**15).selectExpr("max(hash(id))").collect()


@pytest.fixture(scope="module")
def server(shared_vonk: Vonk) -> Iterator[Server]:
    with shared_vonk.serve() as started:
        yield started


@pytest.fixture
def remote(server: Server) -> Iterator[Any]:
    session = connect(server)
    yield session
    session.stop()


def test_sessions_are_isolated(server: Server, remote: Any) -> None:
    remote.conf.set("spark.sql.ansi.enabled", False)
    remote.range(2).createTempView("mine")
    other = connect(server)
    assert other.conf.get("spark.sql.ansi.enabled") == "true"
    assert not other.catalog.tableExists("mine")
    assert remote.sql("SELECT id / 0 FROM mine").collect() == [(None,), (None,)]


@pytest.mark.parametrize(
    ("query", "kind", "condition", "state"),
    [
        ("SELEC 1", errors.ParseException, "PARSE_SYNTAX_ERROR", "42601"),
        ("SELECT di FROM range(1)", errors.AnalysisException, "UNRESOLVED_COLUMN.WITH_SUGGESTION", "42703"),
        ("SELECT 1 / id FROM range(1)", errors.ArithmeticException, "DIVIDE_BY_ZERO", "22012"),
        ("SELECT int('x')", errors.NumberFormatException, "CAST_INVALID_INPUT", "22018"),
    ],
)
def test_errors_are_the_clients_own(remote: Any, query: str, kind: Any, condition: str, state: str) -> None:
    with pytest.raises(kind) as raised:
        remote.sql(query).collect()
    assert (raised.value.getCondition(), raised.value.getSqlState()) == (condition, state)


def test_a_long_message_arrives_whole(remote: Any) -> None:
    with pytest.raises(errors.SparkRuntimeException, match=r"é{20000}"):
        remote.sql("SELECT raise_error(repeat('é', 20000))").collect()


def test_what_is_missing_is_refused_by_name(remote: Any) -> None:
    with pytest.raises(errors.UnsupportedOperationException, match="Structured Streaming"):
        remote.readStream.format("rate").load().collect()


def test_a_large_result_keeps_its_order(remote: Any) -> None:
    ids = remote.range(0, 3_000_000, 1, 7).toArrow()["id"].to_numpy()
    assert len(ids) == 3_000_000
    assert (ids[1:] - ids[:-1] == 1).all()


def test_a_broken_stream_is_taken_up_where_it_stopped(remote: Any) -> None:
    client, stub = remote.client, remote.client._stub
    execute = stub.ExecutePlan

    def cut(*args: Any, **kwargs: Any) -> Iterator[Any]:
        responses = execute(*args, **kwargs)
        yield next(responses)
        responses.cancel()

    stub.ExecutePlan = cut
    assert client._use_reattachable_execute
    assert remote.range(500_000).toArrow()["id"].to_pylist() == list(range(500_000))


def test_a_dataframe_keeps_the_files_that_it_first_read(remote: Any, tmp_path: Path) -> None:
    # Spark Connect 4.1.2 gives these counts.
    path = str(tmp_path / "ids")
    remote.range(2).write.parquet(path)
    new = remote.range(5).join(remote.read.parquet(path), "id", "anti")
    new.write.mode("append").parquet(path)
    assert (new.count(), remote.read.parquet(path).count()) == (3, 5)
    ids = remote.read.parquet(path)
    ids.createTempView("ids")
    remote.range(1).write.mode("append").parquet(path)
    assert ids.count() == 5
    remote.sql("REFRESH TABLE ids")
    assert ids.count() == 6


def test_a_compressed_plan(remote: Any) -> None:
    assert remote.range(1).select(F.length(F.lit("x" * 11_000_000)).alias("n")).first().n == 11_000_000


def test_interrupt(remote: Any) -> None:
    with ThreadPoolExecutor() as pool:
        running = pool.submit(forever, remote)
        wait_until(remote.interruptAll)
        assert "OPERATION_CANCELED" in str(running.exception())
    assert remote.range(3).count() == 3


@pytest.mark.parametrize(
    "query", ["SELECT {} FROM (SELECT string(id) s FROM range(1))", "SELECT {} FROM (SELECT '' s)"]
)
def test_endless_backtracking_can_be_interrupted(remote: Any, query: str) -> None:
    frame = remote.sql(query.format(r"concat(repeat('a', 60), s) RLIKE r'^((a*)*)*\1b$'"))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(frame.collect)
        wait_until(remote.interruptAll)
        assert "OPERATION_CANCELED" in str(running.exception())


def test_a_udf_with_an_uploaded_module(remote: Any, vonk: Vonk) -> None:
    remote.addArtifacts(str(vonk.folder / vonk.write("uploaded.py", "N = 42")), pyfile=True)
    assert remote.range(1).select(F.udf(lambda: __import__("uploaded").N)()).first()[0] == "42"


def test_another_python_version_is_named(remote: Any, monkeypatch: pytest.MonkeyPatch) -> None:
    call = F.udf(lambda: 1)()
    monkeypatch.setattr(call._expr._function, "_python_ver", "3.1")
    with pytest.raises(errors.PythonException, match=r"pickled by Python 3\.1,"):
        remote.range(1).select(call).collect()


def test_many_clients_at_once_leave_nothing_behind(vonk: Vonk) -> None:
    def work(n: int) -> None:
        session = connect(server)
        for _ in range(5):
            assert session.sql(f"SELECT count(DISTINCT id % {n}) FROM range(50000)").first()[0] == n
        next(session.range(10**12).toLocalIterator())
        session.stop()

    with vonk.serve() as server, ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(1, 9)))
        wait_until(lambda: metrics(server)["vonk_queries_running"] == 0)
        assert metrics(server)["vonk_sessions"] == 0


def test_limits_and_idle_sessions(vonk: Vonk) -> None:
    flags = ["-c", "spark.vonk.server.maxSessions=1", "-c", "spark.connect.session.manager.defaultSessionTimeout=1s"]
    with vonk.serve(*flags) as server, ThreadPoolExecutor() as pool:
        first = connect(server)
        running = pool.submit(forever, first)
        wait_until(lambda: metrics(server)["vonk_queries_running"])
        time.sleep(1.1)  # A session that runs a query is not idle.
        with pytest.raises(Exception, match="maxSessions"):
            connect(server).range(1).count()
        first.interruptAll()
        assert running.exception()
        wait_until(lambda: metrics(server)["vonk_sessions"] == 0)
        with pytest.raises(Exception, match="SESSION_CLOSED"):
            first.range(1).count()


def test_a_token_guards_both_ports_and_not_health(vonk: Vonk) -> None:
    token = vonk.env["VONK_TOKEN"] = uuid.uuid4().hex
    with vonk.serve() as server:
        assert connect(server, f"authorization=Bearer%20{token}").range(2).count() == 2
        with pytest.raises(Exception, match="needs its token"):
            connect(server).range(2).count()
        assert metrics(server, Authorization=f"Bearer {token}")["vonk_sessions"] == 1
        with pytest.raises(urllib.error.HTTPError, match="401"):
            metrics(server)
        with grpc.insecure_channel(server.url.removeprefix("sc://")) as channel:
            assert channel.unary_unary("/grpc.health.v1.Health/Check")(b"") == b"\x08\x01"


def test_tls_on_both_ports(vonk: Vonk) -> None:
    maker = Path(vonk("env", "GOROOT", program="go").stdout.strip()) / "src/crypto/tls/generate_cert.go"
    vonk("run", maker, "--ca", "--host", "127.0.0.1", "--ecdsa-curve", "P256", program="go")
    vonk.env.update(VONK_TOKEN="secret", GRPC_DEFAULT_SSL_ROOTS_FILE_PATH="cert.pem")
    with vonk.serve("--tls-cert", "cert.pem", "--tls-key", "key.pem") as server:
        vonk.env["SPARK_REMOTE"] = f"{server.url}/;use_ssl=true;token=secret"
        assert vonk(vonk.job("print(spark.range(2).count())"), program=sys.executable).stdout == "2\n"
        trusting = ssl.create_default_context(cafile=vonk.folder / "cert.pem")
        with contextlib.closing(HTTPSConnection(server.ui.removeprefix("https://"), context=trusting)) as page:
            page.request("GET", "/metrics", headers={"Authorization": "Bearer secret"})
            assert b"vonk_queries_total" in page.getresponse().read()


def test_queries_past_the_limit_are_refused_until_one_ends(vonk: Vonk) -> None:
    with vonk.serve("-c", "spark.vonk.server.maxQueries=1") as server, ThreadPoolExecutor() as pool:
        session = connect(server)
        running = pool.submit(forever, session)
        wait_until(lambda: metrics(server)["vonk_queries_running"])
        try:
            with pytest.raises(Exception, match="maxQueries"):
                session.range(1).count()
        finally:
            session.interruptAll()
        assert running.exception()
        assert session.range(1).count() == 1


def test_off_loopback_a_token_is_required(vonk: Vonk) -> None:
    assert "needs a token" in vonk("serve", "--host", "0.0.0.0", code=1).stderr


def test_a_port_in_use_is_explained(server: Server, vonk: Vonk) -> None:
    assert "another --port" in vonk("serve", "--port", server.url.rpartition(":")[2], code=1).stderr


def test_sigterm_finishes_the_log_and_cleans_up(vonk: Vonk) -> None:
    with vonk.serve() as server, ThreadPoolExecutor() as pool:
        pool.submit(forever, connect(server))
        vonk.wait_for_event("JobStart")
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0
    assert vonk.diagnosis()["app"]["complete"]
    assert list(vonk.temp.iterdir()) == []
