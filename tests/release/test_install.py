"""Each way to install vonk, into an empty environment, gives a program that runs the example outside the checkout."""

import os
import sys
from pathlib import Path

import pytest

from harness import EXAMPLES, ROOT, SCRIPTS, Vonk, cases, reports_on

BUILD_SECONDS = 3600


def new_environment(vonk: Vonk, *requirements: object) -> Path:
    """Installs into a new environment, and leaves no other Python and no other vonk within reach."""
    vonk("-m", "venv", "env", program=sys.executable)
    scripts = vonk.folder / "env/bin"
    vonk("install", "--no-compile", *requirements, program=scripts / "pip", timeout=BUILD_SECONDS)
    del vonk.env["PYSPARK_PYTHON"], vonk.env["VONK_BINARY"]
    vonk.env["PATH"] = f"{scripts}{os.pathsep}{os.defpath}"
    vonk.binary = str(scripts / "vonk")
    return scripts


def check_the_example(vonk: Vonk, *flags: object) -> None:
    done = vonk("run", *flags, EXAMPLES / "branch_totals.py", "--rows", 100_000)
    assert done.stdout == (ROOT / "tests/branch_totals.out").read_text()
    assert reports_on("branch totals", done.stderr)


@pytest.fixture(scope="module")
def wheel(shared_vonk: Vonk) -> Path:
    shared_vonk("-m", "pip", "wheel", ROOT, program=sys.executable, timeout=BUILD_SECONDS)
    (built,) = shared_vonk.folder.glob("vonk-*.whl")
    return built


@pytest.mark.parametrize("client", [*(f"pyspark-client==4.{minor}.*" for minor in range(4)), "pyspark-client"])
def test_the_wheel_beside_each_client(vonk: Vonk, wheel: Path, client: str) -> None:
    scripts = new_environment(vonk, wheel, client, "pytest")
    check_the_example(vonk)
    assert "not been tested" not in vonk("run", vonk.job("pass")).stderr
    (etl,) = (script for script in SCRIPTS if script.stem == "etl")
    assert cases(vonk.answers(etl)) == cases(etl.with_suffix(".out").read_text(encoding="utf-8"))
    vonk.env["PATH"] = os.defpath  # A notebook's kernel has not activated its environment.
    vonk(
        vonk.write("test_mine.py", "def test_count(spark): assert spark.range(3).count() == 3"),
        program=scripts / "pytest",
    )


def test_the_wheel_beside_pyspark_leaves_spark_working(vonk: Vonk, wheel: Path) -> None:
    path = vonk.env["PATH"]
    new_environment(vonk, wheel, "pyspark[connect]==4.1.2")
    vonk.env["PATH"] = f"{vonk.folder / 'env/bin'}{os.pathsep}{path}"  # for Java
    check_the_example(vonk)
    check_the_example(vonk, "--engine", "spark")


def test_pip_install_of_a_git_url(vonk: Vonk) -> None:
    new_environment(vonk, f"git+{ROOT.as_uri()}", "pyspark-client")
    check_the_example(vonk)


def test_go_install(vonk: Vonk) -> None:
    vonk.env["GOBIN"] = str(vonk.folder)
    vonk("install", "-C", ROOT, "./cmd/vonk", program="go", timeout=BUILD_SECONDS)
    vonk.binary = str(vonk.folder / "vonk")
    check_the_example(vonk)
