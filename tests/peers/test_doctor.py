"""The doctor on runs of Apache Spark."""

import pytest

from harness import Vonk
from test_advice import check_join_fixes

ON_SPARK = ["--engine", "spark", "-c", "spark.ui.enabled=false"]


def test_a_fix_keeps_a_joins_rows(vonk: Vonk) -> None:
    check_join_fixes(vonk, *ON_SPARK)


@pytest.mark.parametrize(
    ("ending", "code", "said"),
    [
        ("raise KeyError('day')", 1, "The script fails: KeyError: 'day'"),
        ("import os; os.kill(os.getppid(), 9); os._exit(0)", 137, "The script was stopped by signal 9"),
    ],
)
def test_a_failed_script_is_not_healthy(vonk: Vonk, ending: str, code: int, said: str) -> None:
    job = vonk.job(f"spark.range(3).count()\nspark._jsc.sc().listenerBus().waitUntilEmpty()\n{ending}")
    done = vonk("run", *ON_SPARK, job, code=code)
    for report in (done.stderr, vonk("doctor", "--fail-on", "warning", code=1).stdout):
        assert f"Failed: {said}" in report
        assert "Warning" not in report
