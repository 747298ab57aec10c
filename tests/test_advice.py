"""The code in the doctor's fixes gives the rows that the join gave. tests/peers runs the same on Apache Spark."""

from harness import ROOT, Vonk

FIXES = ROOT / "internal/insight/doctor/testdata/join_fixes.tsv"

# Each side has the hot key twice, NULL keys, a row twice over, and a key that the other lacks.
COMPARE = """
    import re, sys
    orders = spark.sql("VALUES (1, 'a'), (1, 'b'), (2, 'c'), (2, 'c'), (3, 'd'), (NULL, 'e') AS t(key, item)")
    customers = spark.sql("VALUES (1, 'v'), (1, 'w'), (2, 'x'), (4, 'y'), (NULL, 'z'), (NULL, 'z') AS t(key, name)")
    HOT_KEY = 1

    def rows(frame):
        return frame.columns, sorted(map(repr, frame.collect()))

    expected = {}
    for line in open(sys.argv[1]):
        kind, fix = line.split("\\t")
        *setup, result = re.findall("`(.*?)`", fix)
        exec("\\n".join(setup))
        if kind not in expected:
            expected[kind] = rows(orders.join(customers, "key", kind))
        print("same" if rows(eval(result)) == expected[kind] else line)
"""


def check_join_fixes(vonk: Vonk, *flags: str) -> None:
    done = vonk("run", "--master", "local[2]", "-c", "spark.sql.shuffle.partitions=2", *flags, vonk.job(COMPARE), FIXES)
    assert done.stdout.splitlines() == ["same"] * len(FIXES.read_text().splitlines())


def test_a_fix_keeps_a_joins_rows(vonk: Vonk) -> None:
    check_join_fixes(vonk)
