"""A warning about a user's data reaches that user, once, however the engine was started."""

import sys

import pytest
from pyspark.errors import AnalysisException

from harness import ROOT, Vonk
from remote import connect

ADVICE = "set the option sep"
READ_TWICE = "for _ in range(2): spark.read.csv('sales.csv', header=True).collect()"


@pytest.fixture(autouse=True)
def misread_file(vonk: Vonk) -> None:
    vonk.write("sales.csv", "a;b;c\n1;2;3\n4;5;6\n")


def test_run(vonk: Vonk) -> None:
    assert vonk("run", vonk.job(READ_TWICE)).stderr.count(ADVICE) == 1


def test_sql(vonk: Vonk) -> None:
    assert vonk("sql", "-e", "SELECT * FROM csv.`sales.csv`; " * 2).stderr.count(ADVICE) == 1


def test_a_notebook_gets_it_on_its_own_stderr(vonk: Vonk) -> None:
    vonk.env["PYTHONPATH"] = str(ROOT / "python")
    cells = f"""
        import contextlib, sys, vonk
        spark = vonk.session()
        with contextlib.redirect_stderr(sys.stdout):
            {READ_TWICE}
    """
    done = vonk(vonk.write("cells.py", cells), program=sys.executable)
    assert (done.stdout.count(ADVICE), done.stderr.count(ADVICE)) == (1, 0)


def test_each_client_of_a_server_gets_its_own(vonk: Vonk, capsys: pytest.CaptureFixture[str]) -> None:
    with vonk.serve() as server:
        shower, setter, failer, bystander = (connect(server) for _ in range(4))
        setter.read.csv("sales.csv").collect()
        bystander.range(1).show()
        assert ADVICE not in capsys.readouterr().out
        with pytest.warns(UserWarning, match=ADVICE):
            setter.conf.set("mine", 1)

        for _ in range(2):
            shower.read.csv("sales.csv").show()
        assert capsys.readouterr().out.count(ADVICE) == 1

        with pytest.raises(AnalysisException, match=ADVICE) as raised:
            failer.read.csv("sales.csv", header=True).select("b").collect()
        assert raised.value.getCondition() == "UNRESOLVED_COLUMN.WITH_SUGGESTION"
