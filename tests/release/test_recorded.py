"""The answers that `make test` relies on are still Apache Spark's."""

from pathlib import Path

import pytest

from harness import SCRIPTS, Vonk, cases


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_recorded_answers_are_sparks(vonk: Vonk, script: Path, request: pytest.FixtureRequest) -> None:
    answers = vonk.answers(script, "--engine", "spark", "-c", "spark.sql.shuffle.partitions=2")
    recorded = script.with_suffix(".out")
    if request.config.getoption("--record"):
        recorded.write_text(answers, encoding="utf-8")
    assert cases(answers) == cases(recorded.read_text(encoding="utf-8"))
