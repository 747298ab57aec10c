"""The corners of files: partitions, encodings, malformed records, hidden columns and legacy settings."""

import bz2
import contextlib
import gzip
import itertools
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T
from scenario import case

spark = SparkSession.builder.config("spark.sql.session.timeZone", "UTC").getOrCreate()
numbers = itertools.count()


def folder(files: dict[str, str | bytes]) -> str:
    root = Path(f"folder{next(numbers)}")
    root.mkdir()
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return str(root)


def file(*lines: str, encoding: str = "utf-8") -> str:
    return folder({"data": "\n".join(lines).encode(encoding)})


def written(frame: DataFrame, format_: str, **options: Any) -> bytes:
    path = f"folder{next(numbers)}"
    frame.coalesce(1).write.save(path, format_, **options)
    return next(Path(path).glob("part*")).read_bytes()


def show(frame: DataFrame) -> None:
    texts = frame.select([frame[i].cast("string") for i in range(len(frame.columns))])
    print(frame.schema.simpleString(), *sorted(repr(tuple(row)) for row in texts.collect()), sep="\n  ")


@contextlib.contextmanager
def or_error(condition: str) -> Iterator[None]:
    """Classic Spark wraps an error of a task in others, so this looks for the condition in the text."""
    try:
        yield
    except Exception as error:
        print(condition if condition in str(error) else error)


@contextlib.contextmanager
def setting(name: str, value: str) -> Iterator[None]:
    spark.conf.set("spark.sql." + name, value)
    try:
        yield
    finally:
        spark.conf.unset("spark.sql." + name)


@case
def a_partition_column_that_the_files_have_too() -> None:
    path = folder({"Day=7/a.csv": "shop,day,total\nnorth,99,250\n"})
    show(spark.read.csv(path, header=True, mode="FAILFAST", enforceSchema=False))
    show(spark.read.csv(path, header=True).select("total"))
    show(spark.read.csv(path, "shop string, day int, total int", header=True))
    show(spark.read.text(folder({"value=3/a": "x"})))


@case
def partition_values() -> None:
    for value in ["2 ", " 2.5d", "%32", "2025%2D03%2D01", "08%3A30%3A00", "2025-03-01 08%3A30%3A00"]:
        show(spark.read.text(folder({f"k={value}/a": "x"})))
    stray = folder({"k=1/a": "x", "k=two/a": "y", "backup/a": "z"})
    show(spark.read.option("ignoreInvalidPartitionPaths", True).text(stray))
    with setting("files.ignoreInvalidPartitionPaths", "true"), setting("sources.validatePartitionColumns", "false"):
        show(spark.read.schema("value string, k int").text(stray))


@case
def no_files() -> None:
    show(spark.read.text(folder({})))
    show(spark.read.option("singleVariantColumn", "v").json(folder({})))
    path = folder({"k=1/a.csv": "x", "k=two/a.txt": "y"})
    show(spark.read.csv(path, pathGlobFilter="*.csv"))
    show(spark.read.text(path, modifiedBefore="2001-01-01T00:00:00"))


@case
def names_of_compressed_files() -> None:
    for suffix, compress in [
        ("GZ", gzip.compress),
        ("gzip", gzip.compress),
        ("Bz2", bz2.compress),
        ("deflate", zlib.compress),
    ]:
        show(spark.read.text(folder({f"two.{suffix}": compress(b"one\n") + compress(b"two\n")})))  # type: ignore[operator]


@case
def json_names_in_two_letter_cases() -> None:
    for lines in [
        ['{"Key":1}', '{"key":2.5}', '{"Key":3,"more":4}'],
        ['{"in":[{"key":null},{"KEY":1}],"more":1}', '{"in":[{"Key":2}]}'],
        ['{"key":1}', '{"KEY":"text"}'],
        ['{"in":{"key":1,"more":2}}', '{"in":{"KEY":3}}'],
    ]:
        with or_error("COLUMN_ALREADY_EXISTS"):
            show(spark.read.json(file(*lines)))
    show(spark.range(1).select(F.schema_of_json('[{"key":1},{"KEY":2}]').alias("type")))


@case
def a_json_field_that_the_query_leaves_out() -> None:
    path = file('{"in":{"good":1,"bad":"?"}}', '{"in":{"good":2,"bad":0}}', "{}")
    schema = "in struct<bad:int,good:int>, _corrupt_record string"
    show(spark.read.json(path, schema, mode="DROPMALFORMED").select("in.good"))
    show(spark.read.json(path, schema).select("in.good", "_corrupt_record"))


@case
def json_values_as_strings() -> None:
    record, schema = '{"a":2.50,"b":[ -0, 1e3 ]}', "a string, b string"
    show(spark.read.json(file(record), schema))
    show(spark.read.json(file(record), schema, encoding="UTF-8"))
    show(spark.read.json(folder({"a.gz": gzip.compress(record.encode())}), schema, multiLine=True))
    with setting("json.enableExactStringParsing", "false"):
        show(spark.read.json(file(record), schema))


@case
def json_that_is_not_utf8() -> None:
    lines = ['{"s":"café","n":1}', '{"s":"cafés","n":2}', '{"other":"café","n":3}', '{"n":4} é', '{"n":5,"l":["é"]}']
    path, schema = file(*lines, encoding="latin1"), "n int, s string, l array<string>"
    show(spark.read.json(path, schema))
    show(spark.read.json(path, schema, encoding="UTF-8"))
    show(spark.read.json(path, schema, encoding="UTF-8", multiLine=True))


@case
def json_without_partial_results() -> None:
    lines = [
        '{"in":{"x":"?"},"n":1}',
        '{"n":2,"in":{"x":"?"}}',
        '{"list":[1,"?"],"n":3}',
        '{"map":{"k":"?"},"n":4}',
        '[{"n":5},{"n":"?"}]',
    ]
    schema = "in struct<x:int>, n int, list array<int>, map map<string,int>"
    with setting("json.enablePartialResults", "false"):
        show(spark.read.json(file(*lines), schema))
        show(spark.read.text(file(*lines)).select(F.from_json("value", f"array<struct<{schema}>>").alias("list")))


@case
def empty_json_strings() -> None:
    with setting("legacy.json.allowEmptyString.enabled", "true"):
        for type_ in ["int", "decimal(3)", "timestamp_ntz", "array<int>", "string", "double", "date"]:
            show(spark.read.json(file('{"a":""}'), f"a {type_}", mode="DROPMALFORMED"))


@case
def calendar_intervals_and_void() -> None:
    strict = {"mode": "FAILFAST"}
    texts = spark.read.text(file("2 weeks", "interval 1 year -3 hours", "soon"))
    show(texts.select(F.from_csv("value", "i interval", strict).alias("row")))
    records = F.format_string('{"i":"%s","v":1}', "value")
    show(texts.select(F.from_json(records, "i interval, v void", strict).alias("row")))


@case
def filters_come_before_failfast() -> None:
    schema = "kind string, n int"
    csv = spark.read.csv(file("sale,1", "note,many", "note"), schema, mode="FAILFAST")
    json = spark.read.json(
        file('{"kind":"sale","n":1}', '{"n":"?","kind":"note"}', '{"kind":"note",'), schema, mode="FAILFAST"
    )
    for condition in [
        "kind = 'sale'",
        "kind like '%le'",
        "kind not like '%o%'",
        "kind < 'a'",
        "n = 1",
        "upper(kind) = 'SALE'",
    ]:
        for frame in [csv, json]:
            with or_error("FAILED_READ_FILE"):
                show(frame.where(condition))
    with setting("csv.filterPushdown.enabled", "false"), or_error("FAILED_READ_FILE"):
        show(spark.read.csv(file("note,many"), schema, mode="FAILFAST").where("kind = 'sale'"))
    show(spark.read.json(file('{"kind":"note",', '{"n":'), schema).where("kind is null"))


@case
def too_many_columns() -> None:
    for line in ["1,2,3", "1,2,3,4"]:
        with or_error("FAILED_READ_FILE"):
            show(spark.read.csv(file("1", line), "a int", maxColumns=3))


@case
def encodings() -> None:
    for whole in [False, True]:
        show(spark.read.csv(file("\ufeffname", "x"), header=True, encoding="ISO-8859-1", multiLine=whole))
        show(spark.read.text(file("\ufeffx"), wholetext=whole).select(F.hex("value").alias("bytes")))
    show(
        spark.read.option("encoding", "ISO-8859-1")
        .text(file("é", encoding="latin1"))
        .select(F.hex("value").alias("bytes"))
    )
    text = spark.sql("select concat('é😀', string(X'FF')) s")
    for format_, encoding in itertools.product(["csv", "json", "text"], ["UTF-8", "ISO-8859-1", "US-ASCII", "UTF-32"]):
        print(format_, encoding, written(text, format_, encoding=encoding).hex())


@case
def nulls_as_empty_strings() -> None:
    with setting("legacy.nullValueWrittenAsQuotedEmptyStringCsv", "true"):
        for options in [{}, {"nullValue": "NA"}]:
            print(written(spark.sql("select int(null) a, '' b"), "csv", **options))


@case
def a_null_in_a_json_column_with_a_default() -> None:
    path = Path(folder({})).resolve()
    spark.sql(f"create table defaulted (a int default 3, b int) using json location '{path}'")
    spark.sql("insert into defaulted values (null, null)")
    show(spark.read.text(str(path)))
    spark.sql("drop table defaulted")


def times(type_: str, texts: list[str], **options: Any) -> None:
    show(spark.read.options(sep="|", **options).csv(file(*(f"{t}|{t}" for t in texts)), f"text string, time {type_}"))


@case
def times_as_spark_2_read_them() -> None:
    with setting("legacy.timeParserPolicy", "LEGACY"):
        times("date", ["31.04.2023", "1.14.2023 or so", "0.0.2023", "2023-05-06", "-1.1.2023"], dateFormat="dd.MM.YYYY")
        times("date", ["2023-02-30", "2023"])
        times("date", ["Fri 230230", "Fri 23 2 3"], dateFormat="EEE yyMMdd")
        berlin = ["2023-10-29 02:30:00.5", "2023-03-26 02:30:00.5", "2023-01-01 24:60:00.1234"]
        times("timestamp", berlin, timestampFormat="yyyy-MM-dd HH:mm:ss.SS", timeZone="Europe/Berlin")
        times("timestamp", ["2023 12 AM PST", "2023 13 PM +0200"], timestampFormat="yyyy hh a Z")
        show(spark.read.csv(file("2023-05-06,2023-05-06 07:08:09,2023-05-06T07:08:09.000Z"), inferSchema=True))
        show(
            spark.read.option("inferTimestamp", True).json(
                file('{"a":"2023-05-06 07:08:09","b":"2023-05-06T07:08:09Z"}')
            )
        )
        last_day = spark.sql("select date'2022-12-31' d, timestamp'2022-12-31 01:02:03.456789' t")
        print(written(last_day, "csv", dateFormat="YYYY u", timestampFormat="ss.SSSSSS"))
    with setting("legacy.timeParserPolicy", "EXCEPTION"):
        for text in ["6.5.2023", "soon"]:
            with or_error("PARSE_DATETIME_BY_NEW_PARSER"):
                times("date", [text], dateFormat="dd.MM.yyyy")
            with or_error("PARSE_DATETIME_BY_NEW_PARSER"):
                show(spark.read.json(file(f'{{"t":"{text}"}}'), "t timestamp", timestampFormat="dd.MM.yyyy"))


@case
def the_fallback_for_times() -> None:
    for value in ["true", "false"]:
        with setting("legacy.csv.enableDateTimeParsingFallback", value):
            times("date", ["2023-5-6"])
            times("date", ["2023-5-6"], dateFormat="dd.MM.yyyy")
        with setting("legacy.json.enableDateTimeParsingFallback", value):
            show(spark.read.json(file('{"d":"2023-5-6"}'), "d date", dateFormat="dd.MM.yyyy"))
    show(
        spark.read.option("enableDateTimeParsingFallback", True).csv(
            file("2023-05-06 07:08"), inferSchema=True, timestampFormat="dd.MM.yyyy"
        )
    )


@case
def the_hidden_column() -> None:
    lines = spark.read.text(folder({"a b.txt": "xyz"}))
    print(lines.select("_metadata").schema.json())
    path = F.regexp_replace("_metadata.file_path", r"^file:/[^/].*/", "file:/.../").alias("path")
    show(lines.cache().select(path, "_metadata.file_name", "_metadata.file_size", "_metadata.file_block_length"))
    own = spark.read.json(file('{"_metadata":1}'))
    show(own.select("_metadata", own.metadataColumn("_metadata")["file_size"].alias("size")))
    mixed = spark.read.json(folder({"good": '{"a":1}', "bad": "?"}), "a int", mode="FAILFAST")
    show(mixed.where("_metadata.file_name = 'good'"))


@case
def row_indexes() -> None:
    path = folder({})
    pq.write_table(pa.table({"id": range(100, 110)}), path + "/a.parquet", row_group_size=3)
    ids = spark.read.parquet(path)
    show(ids.where("id > 104 and id % 2 = 0").select("id", "_metadata.row_index"))
    show(ids.select("id").where("_metadata.row_index = 4"))
    others = spark.read.parquet(path).withColumnRenamed("id", "other")
    show(ids.join(others, ids.id == others.other + 9).select(ids.metadataColumn("_metadata")["row_index"].alias("x")))
    both = f"parquet.`{Path(path).resolve()}` a left join parquet.`{Path(path).resolve()}` b on a.id = b.id + 8"
    show(spark.sql(f"select a._metadata.row_index x, b._metadata.row_index y from {both} where a.id > 106"))
    with or_error("AMBIGUOUS_REFERENCE"):
        show(spark.sql(f"select _metadata.row_index from {both}"))


@case
def parquet_settings() -> None:
    path = folder({})
    pq.write_table(pa.table({"nothing": pa.nulls(1), "n": [1]}), path + "/a.parquet")
    with setting("parquet.reader.respectUnknownTypeAnnotation.enabled", "true"):
        show(spark.read.parquet(path))
    numbered = T.StructType([T.StructField("n", T.LongType(), metadata={"parquet.field.id": 1})])
    for value in ["true", "false"]:
        with (
            setting("parquet.fieldId.read.enabled", "true"),
            setting("parquet.fieldId.read.ignoreMissing", value),
            or_error("FAILED_READ_FILE"),
        ):
            show(spark.read.schema(numbered).parquet(path))
        with setting("parquet.fieldId.write.enabled", value):
            content = written(spark.createDataFrame([(1,)], numbered), "parquet")
            print(pq.read_schema(pa.BufferReader(content)).field(0).metadata)
