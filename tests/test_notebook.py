"""vonk.session(), vonk.doctor() and the pytest fixture."""

import sys

from harness import ROOT, Vonk


def test_a_session_and_its_diagnosis(vonk: Vonk) -> None:
    vonk.env["SPARK_REMOTE"] = "sc://localhost:1"  # vonk.session() asks for the engine in so many words.
    vonk.env["PYTHONPATH"] = str(ROOT / "python")
    cells = """
        from pyspark.sql import DataFrameReader, SparkSession, functions as F
        import vonk
        spark = vonk.session({"spark.app.name": "<cells>"}, cores=3)
        print(spark is vonk.session() is SparkSession.builder.getOrCreate(), spark.sparkContext.defaultParallelism)
        print(spark.range(4).select(F.sum(F.udf(lambda n: n * 2, "int")("id"))).first()[0])
        assert isinstance(spark.read, DataFrameReader)
        report = vonk.doctor()
        print(report.data["app"]["jobs"] > 0, "<cells>" in repr(report), "&lt;cells&gt;" in report._repr_html_())
    """
    assert vonk(vonk.write("cells.py", cells), program=sys.executable).stdout == "True 3\n12\nTrue True True\n"
    assert vonk.events("ApplicationEnd")
    assert list(vonk.temp.iterdir()) == []


def test_the_fixture(vonk: Vonk) -> None:
    vonk.env["PYTHONPATH"] = str(ROOT / "python")
    suite = """
        import pytest

        @pytest.fixture(scope="session")
        def vonk_conf():
            return {"spark.sql.ansi.enabled": False}

        def test_division(spark):
            assert spark.sql("SELECT 1 / 0").collect() == [(None,)]
    """
    done = vonk("-m", "pytest", "-p", "vonk.pytest_plugin", vonk.write("test_mine.py", suite), program=sys.executable)
    assert "1 passed" in done.stdout
