"""vonk takes turns on the same tables with Apache Spark, delta-spark and deltalake."""

import deltalake
import pyarrow as pa

from harness import Vonk

DELTA_SPARK = [
    *("--packages", "io.delta:delta-spark_4.1_2.13:4.4.1"),
    *("-c", "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension"),
    *("-c", "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog"),
    *("-c", "spark.databricks.delta.snapshotPartitions=1"),
]

# What follows it has `rows`, of every type that both formats hold, and `same` to compare a table with them.
ROWS = '''
import os
rows = spark.sql("""
    SELECT id, id % 2 = 0 b, tinyint(id % 99) i8, smallint(id) i16, int(id % 3) i32, float(id / 3) f, id / 7 d,
        CAST(id / 7 AS DECIMAL(9, 2)) d9, CAST(id AS DECIMAL(18, 4)) d18, CAST(-id * 1e20BD AS DECIMAL(38, 3)) d38,
        nullif(concat('é a:/%+', id % 2), 'é a:/%+0') s, binary(string(id)) bin, date'1000-01-01' + int(id * 99) day,
        timestamp_micros(id % 2 * -1234567) ts, timestamp_ntz'2021-01-01 00:00:00.5' ntz, array(id, NULL) a,
        map(string(id), array(struct(id))) m, if(id % 5 = 0, NULL, struct(id x, struct(string(id) z) y)) st,
        parse_json(concat('{"k":[', id, ',"x"]}')) v
    FROM range(0, 6000, 1, 1)""")
def same(table, expected=rows):
    a, b = (sorted(df.select(F.to_json(F.struct(*rows.columns))).collect()) for df in (table, expected))
    assert a == b, next((pair for pair in zip(a, b) if pair[0] != pair[1]), (len(a), len(b)))
'''


def run(vonk: Vonk, body: str, *flags: str) -> None:
    vonk("run", "--master", "local[2]", *flags, vonk.job(ROWS + body))


def test_parquet_both_ways(vonk: Vonk) -> None:
    write = "rows.write.partitionBy('i32', 's', 'ts').parquet('{}')\n"
    read = "same(spark.read.schema(rows.schema).parquet('{}'))\n"
    run(vonk, write.format("ours"))
    run(vonk, read.format("ours") + write.format("theirs"), "--engine", "spark")
    run(vonk, read.format("theirs"))


def test_delta_spark_both_ways(vonk: Vonk) -> None:
    run(vonk, "for _ in range(12): rows.write.format('delta').mode('overwrite').partitionBy('s', 'ts').save('ours')")
    spark_turn = """
same(spark.read.format('delta').load('ours'))
table = f"delta.`{os.path.abspath('theirs')}`"
rows.withColumnRenamed('d', 'old').createTempView('source')
spark.sql(f'''CREATE TABLE {table} USING delta PARTITIONED BY (s) TBLPROPERTIES (delta.enableDeletionVectors = true,
    'delta.columnMapping.mode' = 'name', 'delta.checkpointPolicy' = 'v2', 'delta.checkpointInterval' = 2,
    'delta.enableTypeWidening' = true) AS SELECT * FROM source''')
spark.sql(f'ALTER TABLE {table} RENAME COLUMN old TO d')
spark.sql(f'DELETE FROM {table} WHERE id % 7 = 0')
spark.sql(f'ALTER TABLE {table} ALTER COLUMN i16 TYPE BIGINT')
spark.sql(f'ALTER TABLE {table} ADD CONSTRAINT natural CHECK (id >= 0)')
"""
    run(vonk, spark_turn, "--engine", "spark", *DELTA_SPARK)
    vonk_turn = """
same(spark.read.format('delta').load('theirs'), rows.where('id % 7 != 0'))
try:
    rows.withColumn('id', -rows.id).write.format('delta').mode('append').save('theirs')
except Exception as error:
    assert 'CHECK constraint natural' in str(error), error
rows.where('id % 7 = 0').write.format('delta').mode('append').save('theirs')
"""
    run(vonk, vonk_turn)
    run(vonk, "same(spark.read.format('delta').load('theirs'))", "--engine", "spark", *DELTA_SPARK)


def test_deltalake_both_ways(vonk: Vonk) -> None:
    path = vonk.folder / "table"
    deltalake.write_deltalake(path, pa.table({"id": [1, 2], "part": ["a b/%", None]}), partition_by=["part"])
    deltalake.DeltaTable(path).create_checkpoint()
    appends = "".join(f"INSERT INTO delta.`{path}` VALUES ({n}, 'é:{n % 2}');" for n in range(3, 14))
    vonk("sql", "-e", appends)
    table = deltalake.DeltaTable(path)
    rows = sorted((row["id"], row["part"]) for row in table.to_pyarrow_table().to_pylist())
    assert rows == [(1, "a b/%"), (2, None), *((n, f"é:{n % 2}") for n in range(3, 14))]
    table.delete("id > 3")
    query = f"SELECT concat_ws('|', array_sort(collect_list(concat_ws('=', id, part)))) FROM delta.`{path}`"
    assert "1=a b/%|2|3=é:1" in vonk("sql", "-e", query).stdout
