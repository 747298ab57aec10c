"""What the event log keeps, from whom, and what it says of a script that failed."""

import io
import json
import re
import signal
import stat
import urllib.request
import zipfile

import pytest

from harness import Vonk
from remote import connect

SECRETS = """
    spark.conf.set("my.thing", "LEAK-by-regex")
    spark.conf.set("db.password", "LEAK-in-conf")
    spark.conf.set("spark.sql.redaction.string.regex", r"(?<=K)\\d+|LEA(?=K\\d)")
    frame = spark.range(5).selectExpr("string(id) s")
    frame.createTempView("v")
    frame.select(F.aes_encrypt("s", F.lit("LEAK,a(b)c'd 678"))).repartition(2).collect()
    spark.sparkContext.setJobDescription("load x://me:LEAK@host")
    frame.where("s = 'LEAK-in-conf' OR s = 'LEAK7'").collect()
    frame.select(F.aes_encrypt("s", F.lit("LEAK456789abcdef"))).where("s = 'LEAK7'").explain(True)
    raise ValueError("cannot reach jdbc:x://db?password=" + "leak".upper())
"""


def test_secrets_stay_out_of_the_log(vonk: Vonk) -> None:
    done = vonk("run", "-c", "spark.redaction.regex=thing", vonk.job(SECRETS), code=1)
    assert "aes_encrypt" in done.stdout
    for text in (done.stdout, vonk.last_log().read_text(), done.stderr.partition("Failed: ")[2]):
        assert "(redacted)" in text
        assert not re.findall("LEAK|4C45414B", text)


def test_a_log_with_secrets_is_masked_in_everything_made_from_it(vonk: Vonk) -> None:
    vonk("sql", "-e", "SELECT raise_error('PLANT') FROM range(1) WHERE string(id) != 'PLANT'", code=1)
    planted = "jdbc:x://db?password=LEAK aes_decrypt(a, LEAK, GCM, DEFAULT, )"
    text = (
        vonk.last_log()
        .read_text()
        .replace("PLANT", planted)
        .replace('"spark.master"', '"fs.s3a.secret.key":"LEAK","m"')
    )
    vonk.last_log().write_text(text)
    shown = [vonk("doctor", "--json", "--html", "report.html").stdout, (vonk.folder / "report.html").read_text()]
    process = vonk.start("ui", "--port", 0)
    try:
        assert process.stderr is not None
        address, app = re.findall(r"http://\S+", process.stderr.readline())[0], vonk.last_log().name
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for route in ("sql", "jobs", "stages?details=true", "environment"):
            shown.append(opener.open(f"{address}api/v1/applications/{app}/{route}").read().decode())
        for page in ("", "sql", "environment"):
            shown.append(opener.open(f"{address}app/{app}/{page}").read().decode())
        download = opener.open(f"{address}api/v1/applications/{app}/logs").read()
        shown.append(zipfile.ZipFile(io.BytesIO(download)).read(app).decode())
    finally:
        process.send_signal(signal.SIGTERM)
        process.communicate()
    assert [("(redacted)" in text, "LEAK" in text) for text in shown] == [(True, False)] * len(shown)
    assert len([json.loads(line) for line in shown[-1].splitlines()]) == len(text.splitlines())


@pytest.mark.parametrize(
    ("email", "is_named"),
    [
        ("if(id % 10 = 0, 'alice', string(id))", False),
        ("element_at(array('alice', 'bob', 'carol'), int(id % 3) + 1)", False),
        ("if(id % 10 > 0, 'alice', string(id))", True),
    ],
)
def test_values_of_rows_are_logged_only_for_skew(vonk: Vonk, email: str, is_named: bool) -> None:
    vonk("sql", "-e", f"CREATE TABLE t USING parquet AS SELECT {email} email FROM range(200000)")
    query = "SELECT /*+ SHUFFLE_HASH(r) */ count(*) FROM t JOIN range(9000) r ON email = string(id)"
    vonk("sql", "--master", "local[2]", "-c", "spark.sql.shuffle.partitions=4", "-e", query)
    assert ("alice" in vonk.last_log().read_text()) == is_named


def test_the_folder_of_logs_is_closed_to_others(vonk: Vonk) -> None:
    vonk.logs.mkdir(parents=True, mode=0o755)
    vonk("sql", "-e", "SELECT 1")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (vonk.logs, vonk.last_log())] == [0o700, 0o600]


def test_a_servers_log_is_bounded(vonk: Vonk) -> None:
    with vonk.serve("-c", "spark.eventLog.rolling.maxFileSize=20k") as server:
        session = connect(server)
        for _ in range(40):
            session.range(3).count()
    assert sum(part.stat().st_size for part in vonk.last_log().iterdir()) < 5 * 20 * 1024
    diagnosis = vonk.diagnosis()
    assert diagnosis["app"]["complete"]
    assert "compacted" in diagnosis["blindSpots"][0]


@pytest.mark.parametrize(
    ("ending", "code", "said"),
    [
        ("raise KeyError('day')", 1, "The script fails: KeyError: 'day'"),
        ("spark.stop(); raise SystemExit(3)", 3, "The script exited with code 3."),
        ("import os; os.kill(os.getpid(), 9)", 137, "The script was stopped by signal 9"),
    ],
)
def test_a_failed_script_is_not_healthy(vonk: Vonk, ending: str, code: int, said: str) -> None:
    done = vonk("run", vonk.job(f"spark.range(3).count()\n{ending}"), code=code)
    for report in (done.stderr, vonk("doctor", "--fail-on", "warning", code=1).stdout):
        assert f"Failed: {said}" in report
        assert "Healthy" not in report
    assert vonk.events("ApplicationEnd")[0]["ExitCode"] == code


def test_a_failed_sql_script_is_not_healthy(vonk: Vonk) -> None:
    vonk("sql", "-e", "SELECT * FROM range(3); SELECT missing", code=1)
    assert "UNRESOLVED_COLUMN" in vonk("doctor", "--fail-on", "warning", code=1).stdout


def test_a_killed_engine_is_not_healthy(vonk: Vonk) -> None:
    with vonk.serve() as server:
        connect(server).range(3).count()
        vonk("doctor", "--fail-on", "warning")
        server.process.kill()
    assert "vonk was killed" in vonk("doctor", "--fail-on", "warning", code=1).stdout
