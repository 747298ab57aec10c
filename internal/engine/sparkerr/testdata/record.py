#!/usr/bin/env python3
"""Records the names of Spark's and Delta Lake's error conditions from their jars, in spark.txt and delta.txt.

Run it with a Python that has the full pyspark, and with Maven on the PATH.
"""

import json
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pyspark

DELTA = "io.delta:delta-spark_4.1_2.13:4.4.1"


def record(jar: Path, member: str, target: str) -> None:
    with zipfile.ZipFile(jar) as archive:
        conditions = json.loads(archive.read(member))
    # Each line has a condition, and then its subconditions.
    lines = [" ".join([name, *sorted(conditions[name].get("subClass", []))]) for name in sorted(conditions)]
    Path(__file__).with_name(target).write_text("\n".join([f"# Recorded from {jar.name} by record.py.", *lines, ""]))


def main() -> None:
    (spark,) = (Path(pyspark.__file__).parent / "jars").glob("spark-common-utils_*.jar")
    record(spark, "error/error-conditions.json", "spark.txt")
    with tempfile.TemporaryDirectory() as folder:
        command = ["mvn", "--quiet", "dependency:copy", f"-Dartifact={DELTA}", f"-DoutputDirectory={folder}"]
        subprocess.run(command, cwd=folder, check=True)
        (delta,) = Path(folder).glob("*.jar")
        record(delta, "error/delta-error-classes.json", "delta.txt")


if __name__ == "__main__":
    main()
