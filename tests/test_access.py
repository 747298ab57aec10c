"""Who may use a server: its owner, and whoever has its token."""

import os
import re
import signal
import sys
import urllib.error
import uuid

import pytest

from harness import Vonk
from remote import connect, metrics

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")

# It imports all that it needs first, since the other user may not be able to read this Python's files.
AS_NOBODY = """
    import encodings.idna, os, pwd, sys, urllib.error, urllib.request
    from pyspark.sql.connect.client import SparkConnectClient

    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    clients = {url: SparkConnectClient(url) for url in sys.argv[1:] if url.startswith("sc:")}
    os.setuid(pwd.getpwnam("nobody").pw_uid)
    for url in sys.argv[1:]:
        try:
            if url in clients:
                clients[url].get_configs("spark.app.id")
            else:
                opener.open(url, data=b"job=0" if url.endswith("cancel") else None)
            print("admitted")
        except Exception as error:
            print("refused" if "needs its token" in str(error) or "401" in str(error) else repr(error))
    sys.stdout.flush()
    os._exit(0)
"""


def as_nobody(vonk: Vonk, *urls: str) -> list[str]:
    return vonk(vonk.write("nobody.py", AS_NOBODY), *urls, program=sys.executable).stdout.splitlines()


@needs_root
def test_another_user_needs_the_printed_addresses(vonk: Vonk) -> None:
    with vonk.serve() as server:
        assert connect(server).range(2).count() == 2
        assert metrics(server)["vonk_sessions"] == 1
        pages_token = server.printed_ui.partition("token=")[2].rstrip("/")
        refused = [server.url, f"{server.url}/;authorization=Bearer%20{pages_token}"]
        refused += [server.ui + path for path in ("/", "/metrics", "/api/v1/applications", "/app/x/cancel")]
        admitted = [server.printed_url, server.printed_ui, server.printed_ui + "api/v1/applications"]
        assert as_nobody(vonk, *refused, *admitted) == ["refused"] * len(refused) + ["admitted"] * len(admitted)


@needs_root
@pytest.mark.parametrize("command", ["ui", "run"])
def test_the_other_uis_are_private_too(vonk: Vonk, command: str) -> None:
    flags = {"ui": ["--port", 0], "run": ["-c", "spark.ui.port=0", vonk.job("input()")]}
    process = vonk.start(command, *flags[command])
    try:
        assert process.stderr is not None
        printed = re.findall(r"http://\S+", process.stderr.readline())[0]
        assert as_nobody(vonk, printed.partition("token=")[0], printed) == ["refused", "admitted"]
    finally:
        process.send_signal(signal.SIGTERM)
        process.communicate()


def test_the_printed_address_works_with_the_stock_builder(vonk: Vonk) -> None:
    with vonk.serve() as server:
        vonk.env["SPARK_REMOTE"] = server.printed_url
        assert vonk(vonk.job("print(spark.range(2).count())"), program=sys.executable).stdout == "2\n"


@pytest.mark.parametrize("source", ["setting", "environment"])
def test_sparks_own_token_is_demanded_of_the_owner_too(vonk: Vonk, source: str) -> None:
    token = uuid.uuid4().hex
    vonk.env["SPARK_CONNECT_AUTHENTICATE_TOKEN"] = token if source == "environment" else "overridden"
    flags = ["-c", f"spark.connect.authenticate.token={token}"] if source == "setting" else []
    with vonk.serve(*flags) as server:
        assert token not in server.printed_url + server.printed_ui
        for parameters in ("", "authorization=Bearer%20overridden"):
            with pytest.raises(Exception, match="needs its token"):
                connect(server, parameters).range(2).count()
        vonk.env["SPARK_REMOTE"] = server.url.replace("127.0.0.1", "localhost") + f"/;token={token}"
        assert vonk(vonk.job("print(spark.range(2).count())"), program=sys.executable).stdout == "2\n"
        assert metrics(server)["vonk_queries_total"]
    assert token not in vonk.last_log().read_text()


def test_a_web_page_cannot_use_the_owners_browser(vonk: Vonk) -> None:
    with vonk.serve() as server:
        for headers in ({"Host": "rebound.example"}, {"Sec-Fetch-Site": "cross-site"}):
            with pytest.raises(urllib.error.HTTPError, match="403"):
                metrics(server, **headers)
        with pytest.raises(Exception, match="needs its token"):
            connect(server, "origin=rebound.example").range(2).count()
