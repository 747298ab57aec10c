"""The examples do what they say."""

import pytest

from harness import EXAMPLES, ROOT, Vonk


def test_branch_totals_gives_sparks_rows(vonk: Vonk) -> None:
    done = vonk("run", EXAMPLES / "branch_totals.py", "--rows", 100_000)
    assert done.stdout == (ROOT / "tests/branch_totals.out").read_text()


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("large_collect", "large-collect"),
        ("needless_cache", "cache-unused"),
        ("needless_shuffle", "redundant-shuffle"),
        ("partition_count", "single-partition"),
        ("skewed_join", "skew-join"),
    ],
)
def test_a_mistake_is_found_and_its_fix_is_not(vonk: Vonk, name: str, rule: str) -> None:
    def run(*args: str) -> tuple[str, list[str]]:
        stdout = vonk("run", "--master", "local[4]", EXAMPLES / f"mistakes/{name}.py", *args).stdout
        return stdout, [finding["rule"] for finding in vonk.diagnosis()["findings"]]

    (rows, found), (fixed_rows, still_found) = run(), run("--fixed")
    assert rows == fixed_rows
    assert rule in found
    assert rule not in still_found


def test_the_columns_of_a_cache_are_counted_in_vonks_own_log(vonk: Vonk) -> None:
    vonk("run", "--master", "local[4]", EXAMPLES / "mistakes/needless_cache.py")
    assert "It stores 3 columns, but the query uses 1." in vonk.diagnosis()["findings"][0]["evidence"]
