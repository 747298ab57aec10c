#!/usr/bin/env python3
"""Records the keys that Spark, Delta Lake and the stores' connectors define, from their jars.

Run it with a Python that has the full pyspark, and with Java and Maven on the PATH. It rewrites the .tsv files beside
it, whose columns are: the key, its kind, the keys that stand in when it is unset, and its default if it has one.
"""

import argparse
import os
import re
import subprocess
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pyspark
from pyspark.sql import SparkSession

ARTIFACTS = [
    "io.delta:delta-spark_4.1_2.13:4.4.1",
    "io.delta:delta-storage:4.4.1",
    "io.delta:delta-kernel-api:4.4.1",
    "org.apache.hadoop:hadoop-aws:3.4.2",
    "org.apache.hadoop:hadoop-azure:3.4.2",
    "com.google.cloud.bigdataoss:gcs-connector:3.0.4:jar:shaded",
]
SPARK_JARS = Path(pyspark.__file__).parent / "jars"
SQL = "org.apache.spark.sql."
OPTION_CLASSES = {
    "csv": "catalyst.csv.CSVOptions",
    "json": "catalyst.json.JSONOptions",
    "xml": "catalyst.xml.XmlOptions",
    "parquet": "execution.datasources.parquet.ParquetOptions",
    "text": "execution.datasources.text.TextOptions",
    "files": "execution.datasources.FileIndexOptions",
}
# Spark reads these options of every file format without listing them anywhere.
UNLISTED_OPTIONS = ["ignoreCorruptFiles", "maxRecordsPerFile", "partitionOverwriteMode", "path", "paths"]
# Which of the strings in a jar's classes are Hadoop keys that bear on reading and writing files.
HADOOP_KEYS = {
    "hadoop-aws-*": r"fs\.s3a\.",
    "hadoop-azure-*": r"fs\.azure\.",
    "parquet-hadoop-*": r"parquet\.",
    "hadoop-client-api-*": r"(mapreduce\.(input|output|fileoutputcommitter|outputcommitter)|textinputformat)\.",
}
GCS_CLASSES = [
    "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystemConfiguration",
    "com.google.cloud.hadoop.repackaged.gcs.com.google.cloud.hadoop.util.HadoopCredentialsConfiguration",
]
# Their defaults describe the machine that records them.
MACHINE_DEFAULTS = re.compile(r"spark\.(sql\.(session\.timeZone|warehouse\.dir)|driver\.(host|bindAddress))$")


@dataclass
class Key:
    name: str
    kind: str
    default: str | None = None
    stand_ins: list[str] = field(default_factory=list)
    doc: str = ""

    def line(self) -> str:
        columns = [self.name, self.kind, ",".join(self.stand_ins) or "-"]
        if self.default is not None:
            columns.append(self.default.replace("\n", " "))
        return "\t".join(columns)


class JVM:
    """Reflection on the classes of a running Spark."""

    def __init__(self, spark: Any) -> None:
        self.java = spark._jvm

    def load(self, name: str) -> Any:
        return self.java.java.lang.Class.forName(name)

    def module(self, name: str) -> Any:
        """Returns a Scala object."""
        return self.load(name + "$").getField("MODULE$").get(None)

    def statics(self, name: str) -> Iterator[tuple[str, Any]]:
        """Yields the name and value of each static field, which for a Scala object are its vals."""
        for member in self.load(name).getDeclaredFields():
            if self.java.java.lang.reflect.Modifier.isStatic(member.getModifiers()):
                member.setAccessible(True)
                yield member.getName(), member.get(None)

    def static(self, name: str, suffix: str) -> Any:
        return next(value for member, value in self.statics(name) if member.endswith(suffix))


def each(collection: Any) -> Iterator[Any]:
    """Iterates over a Scala collection."""
    iterator = collection.iterator()
    while iterator.hasNext():
        yield iterator.next()


def classes(jar: Path) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(jar) as archive:
        for name in archive.namelist():
            if name.endswith(".class"):
                yield name.removesuffix(".class").replace("/", "."), archive.read(name)


def settings(jvm: JVM, jars: list[Path]) -> Iterator[Key]:
    # An entry registers itself when the object that holds it is loaded.
    for jar in jars:
        if jar.match("*spark*"):
            for name, code in classes(jar):
                if name.endswith("$") and b"config/ConfigBuilder" in code:
                    jvm.load(name)
    sql_conf = jvm.module(SQL + "internal.SQLConf")
    for entry in list(jvm.module("org.apache.spark.internal.config.ConfigEntry").knownConfigs().values()):
        key = Key(entry.key(), "application", stand_ins=list(each(entry.alternatives())), doc=entry.doc())
        if sql_conf.isStaticConfigKey(key.name):
            key.kind = "static"
        elif sql_conf.containsConfigKey(key.name):
            key.kind = "session"
        if entry.getClass().getSimpleName() == "FallbackConfigEntry":
            key.stand_ins.append(entry.fallback().key())
        elif entry.defaultValue().isDefined() and not MACHINE_DEFAULTS.match(key.name):
            key.default = entry.defaultValueString()
        yield key
    for removed in each(sql_conf.removedSQLConfigs().values()):
        yield Key(removed.key(), "removed", removed.defaultValue(), doc=removed.comment())


def add_old_names(jvm: JVM, keys: dict[str, Key]) -> None:
    # Spark looks this one up in Hadoop's configuration, so its entry does not name it.
    keys["spark.sql.warehouse.dir"].stand_ins.append("spark.hadoop.hive.metastore.warehouse.dir")
    # The session falls back on this one in code.
    keys["spark.sql.leafNodeDefaultParallelism"].stand_ins.append("spark.default.parallelism")
    for pair in each(jvm.static("org.apache.spark.SparkConf$", "configsWithAlternatives")):
        key = keys.setdefault(pair._1(), Key(pair._1(), "application"))
        key.stand_ins[:0] = [old.key() for old in each(pair._2())]


def options(jvm: JVM) -> Iterator[Key]:
    for source, name in OPTION_CLASSES.items():
        for option in each(jvm.module(SQL + name).getAllOptions()):
            yield Key(f"{source}.{option}", "option")
    for option in UNLISTED_OPTIONS:
        yield Key(f"files.{option}", "option")
    for member, value in jvm.statics(SQL + "delta.DeltaOptions$"):
        is_value = member.startswith("PARTITION_OVERWRITE_MODE_") and not member.endswith("_OPTION")
        if isinstance(value, str) and not is_value and not member.endswith("_ALIAS"):
            yield Key(f"delta.{value}", "option")
    for option in each(jvm.module(SQL + "delta.DeltaOptions").validOptionKeys()):
        yield Key(f"delta.{option}", "option")


def properties(jvm: JVM) -> Iterator[Key]:
    for config in jvm.module(SQL + "delta.DeltaConfigs").entries().values():
        yield Key(config.key(), "property", config.defaultValue(), list(each(config.alternateKeys())))


def hadoop_keys(jvm: JVM, jars: list[Path]) -> Iterator[Key]:
    defaults = {}
    with zipfile.ZipFile(next(SPARK_JARS.glob("hadoop-client-api-*"))) as archive:
        for name in ("core-default.xml", "mapred-default.xml"):
            for item in ElementTree.fromstring(archive.read(name)).iter("property"):
                defaults[item.findtext("name")] = " ".join(item.findtext("value", "").split()) or None
    for pattern, prefix in HADOOP_KEYS.items():
        # In a class file, a string is the byte 1, its length in two bytes, and its text.
        constant = re.compile(rb"\x01\x00(.)(" + prefix.encode() + rb"[\w.-]+)", re.DOTALL)
        for _, code in classes(next(jar for jar in jars if jar.match(pattern))):
            for match in constant.finditer(code):
                length = match[1][0]
                key = match[2][:length].decode()
                if len(key) == length and not key.endswith("."):
                    yield Key(key, "hadoop", defaults.get(key))
    for name in GCS_CLASSES:
        for _, value in jvm.statics(name):
            if hasattr(value, "getClass") and value.getClass().getSimpleName() == "HadoopConfigurationProperty":
                key, default = value.getKey(), jvm.java.java.util.Objects.toString(value.getDefault(), "")
                yield Key(
                    "fs.gs" + key.removeprefix("fs.gs"), "hadoop", None if default in ("", "[]", "{}") else default
                )


def by_name(keys: Iterable[Key]) -> dict[str, Key]:
    return {key.name: key for key in keys}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", action="store_true", help="also print what each setting does, to class it by")
    print_docs = parser.parse_args().docs
    with tempfile.TemporaryDirectory() as folder:
        for artifact in ARTIFACTS:
            command = ["mvn", "--quiet", "dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
            subprocess.run(command, cwd=folder, check=True)
        jars = [*SPARK_JARS.glob("*.jar"), *Path(folder).glob("*.jar")]
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
        jvm = JVM(builder.config("spark.driver.extraClassPath", f"{folder}/*").getOrCreate())
        tables = {
            "settings": by_name(settings(jvm, jars)),
            "options": by_name(options(jvm)),
            "properties": by_name(properties(jvm)),
            "hadoop": by_name(hadoop_keys(jvm, jars)),
        }
        add_old_names(jvm, tables["settings"])
    for name, keys in tables.items():
        Path(__file__).with_name(f"{name}.tsv").write_text("".join(keys[key].line() + "\n" for key in sorted(keys)))
    if print_docs:
        for name, key in sorted(tables["settings"].items()):
            print(name, key.kind, key.default, " ".join(key.doc.split()), sep="\t")


if __name__ == "__main__":
    main()
