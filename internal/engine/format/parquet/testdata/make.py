"""Writes this folder's files with pyarrow and Apache Spark: python make.py SPARK_CONNECT_URL."""

import shutil
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

HERE = Path(__file__).parent


def write_encodings() -> None:
    """The rows that encodedRow in foreign_test.go describes."""
    rows = range(300)
    table = pa.table(
        {
            "b": [None if i % 7 == 0 else i % 3 == 0 for i in rows],
            "i": pa.array([None if i % 7 == 0 else i * i - 500 for i in rows], pa.int32()),
            "l": [(-1) ** i * (i << 54) for i in rows],
            "f": [i / 4 for i in rows],
            "s": [None if i % 7 == 0 else f"key{i // 3}" for i in rows],
            "d": pa.array([Decimal(i - 150).scaleb(-2) for i in rows], pa.decimal128(22, 2)),
            "a": [[f"e{k}" for k in range(i % 4)] for i in rows],
        }
    )
    ints, split = "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"
    prefixes, lengths = "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"
    for name, version, encodings in [
        ("delta", "2.0", {"b": "RLE", "i": ints, "l": ints, "s": prefixes, "d": prefixes}),
        ("split", "1.0", {"i": split, "l": split, "f": split, "s": lengths, "d": split}),
        ("fallback", "2.0", None),
    ]:
        pq.write_table(
            table,
            HERE / f"{name}.parquet",
            data_page_version=version,
            column_encoding=encodings,
            use_dictionary=encodings is None,
            dictionary_pagesize_limit=300,
            data_page_size=500,
            write_batch_size=50,
            store_schema=False,
        )


def write_with_spark(spark: SparkSession, name: str, query: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        spark.sql(query).coalesce(1).write.parquet(f"{folder}/out")
        shutil.copy(next(Path(folder, "out").glob("*.parquet")), HERE / f"{name}.parquet")


def main() -> None:
    write_encodings()
    spark = SparkSession.builder.remote(sys.argv[1]).create()
    write_with_spark(
        spark,
        "shredded",
        """SELECT parse_json(j) v FROM VALUES ('{"a":1,"l":[{"k":true},3]}'), (NULL),
        ('{"a":"x","A":2.5}'), ('{"a":3,"l":[{"k":false}]}') t(j)""",
    )
    spark.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
    spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
    spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY")
    write_with_spark(
        spark,
        "julian",
        """SELECT date(t) d, timestamp(t || ' 01:02:03Z') ts
        FROM VALUES ('0001-01-02'), ('1500-03-01'), ('1582-10-04'), ('1850-06-01'), ('2020-02-29') t(t)""",
    )


if __name__ == "__main__":
    main()
