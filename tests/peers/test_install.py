"""The wheel, installed into an empty environment, outside the checkout."""

import os
import sys

from harness import EXAMPLES, ROOT, Vonk


def test_the_wheel_runs_the_example_beside_the_oldest_client(vonk: Vonk) -> None:
    vonk("-m", "venv", "env", program=sys.executable)
    scripts = vonk.folder / "env/bin"
    vonk("install", ROOT, "pyspark-client==4.0.*", program=scripts / "pip")
    del vonk.env["PYSPARK_PYTHON"], vonk.env["VONK_BINARY"]
    vonk.env["PATH"] = f"{scripts}{os.pathsep}{os.defpath}"
    done = vonk("run", EXAMPLES / "branch_totals.py", "--rows", 100_000, program=scripts / "vonk")
    assert done.stdout == (ROOT / "tests/branch_totals.out").read_text()
    vonk.env["PATH"] = os.defpath
    count = "import vonk; print(vonk.session().range(3).count())"
    assert vonk("-c", count, program=scripts / "python").stdout == "3\n"
