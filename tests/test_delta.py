"""Each case in tests/delta_tables prints on vonk what it printed on delta-spark (see tests/peers/test_tables.py)."""

import functools

import pytest

from harness import ROOT, Vonk, cases

SCRIPT = ROOT / "tests/delta_tables/cases.py"
RECORDED = cases(SCRIPT.with_suffix(".out").read_text(encoding="utf-8"))


@functools.cache
def answers(vonk: Vonk) -> dict[str, str]:
    return cases(vonk.answers(SCRIPT, "--py-files", ROOT / "tests/scripts/scenario.py"))


@pytest.mark.parametrize("name", RECORDED)
def test_case(shared_vonk: Vonk, name: str) -> None:
    assert answers(shared_vonk)[name] == RECORDED[name]
