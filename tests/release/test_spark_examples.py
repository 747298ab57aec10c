"""Each part of the SQL examples in the pyspark package prints the same on vonk as on Apache Spark."""

from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pyspark
import pytest

from harness import Vonk, cases

EXAMPLES = Path(pyspark.__file__).parent / "examples/src/main/python/sql"

#: The parts that need what vonk lacks, and the word by which it must refuse them.
REFUSED = {"basic_datasource_example": "orc", "xml_dataset_example": "xml"}

# The JDBC part needs a database, and the text part writes where the CSV part did.
DRIVER = """
    import contextlib, inspect, numpy, runpy, shutil, sys
    numpy.random.seed(1)
    spark.sparkContext.setLogLevel("OFF")
    with open("answers.txt", "w") as out, contextlib.redirect_stdout(out):
        for name, part in runpy.run_path(sys.argv[1]).items():
            takes = list(inspect.signature(part).parameters) if inspect.isfunction(part) else []
            if takes == ["spark"] and "jdbc" not in name:
                print("==", name)
                shutil.rmtree("output", ignore_errors=True)
                try:
                    part(spark)
                except Exception as error:
                    print("failed:", error if "UNSUPPORTED_OPERATION" in str(error) else "")
"""


def make_resources(folder: Path) -> None:
    (folder / "dir1/dir2").mkdir(parents=True)
    texts = {
        "people.json": '{"name":"Noor"}\n{"name":"Bram", "age":41}\n{"name":"Isa", "age":17}\n',
        "people.txt": "Noor, 52\nBram, 41\nIsa, 17\n",
        "people.csv": "name;age;job\nBram;41;Baker\nNoor;52;Pilot\n",
        "people.xml": "<people><person><name>Isa</name><age>17</age></person></people>\n",
        "dir1/file3.json": '{"file": "file3.json"}\n',
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    users = pa.table({"name": ["Bram", "Isa"], "favorite_color": [None, "teal"], "favorite_numbers": [[2, 7], []]})
    pyarrow.parquet.write_table(users, folder / "users.parquet")
    pyarrow.orc.write_table(users, folder / "users.orc")
    for name in ("dir1/file1.parquet", "dir1/dir2/file2.parquet"):
        pyarrow.parquet.write_table(pa.table({"file": [Path(name).name]}), folder / name)


def answers(vonk: Vonk, example: str, engine: str) -> dict[str, str]:
    make_resources(vonk.folder / "examples/src/main/resources")
    vonk("run", "--engine", engine, "--master", "local[2]", vonk.job(DRIVER), EXAMPLES / f"{example}.py")
    return cases((vonk.folder / "answers.txt").read_text(errors="replace"))


@pytest.mark.parametrize("example", ["basic", "datasource", "arrow", "udtf"])
def test_both_engines_print_the_same(vonk: Vonk, example: str) -> None:
    (vonk.folder / "spark").mkdir()
    ours, theirs = answers(vonk, example, "vonk"), answers(Vonk(vonk.folder / "spark"), example, "spark")
    assert theirs
    for name in REFUSED.keys() & theirs.keys():
        assert "UNSUPPORTED_OPERATION" in ours[name]
        assert REFUSED[name] in ours.pop(name).lower()
        del theirs[name]
    for name, printed in theirs.items():  # The examples show rows whose order is not defined.
        assert sorted(ours[name].splitlines()) == sorted(printed.splitlines()), name
