"""vonk takes turns on the same tables with Apache Spark, delta-spark and deltalake."""

import os

import deltalake
import pyarrow as pa
import pytest

from harness import PRELUDE, ROOT, Vonk, cases

DELTA_SPARK = [
    *("--packages", "io.delta:delta-spark_4.1_2.13:4.4.1"),
    *("-c", "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension"),
    *("-c", "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog"),
    *("-c", "spark.databricks.delta.snapshotPartitions=1"),
    *("-c", "spark.sql.shuffle.partitions=1"),
    *("-c", "spark.ui.enabled=false"),
]

# What follows it has `rows`, of every type that Delta holds, and `same` to compare a table with them.
ROWS = r'''
import os
spark.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
spark.conf.set("spark.sql.timeType.enabled", "true")
rows = spark.sql(r"""
    SELECT id, id % 2 = 0 b, tinyint(id % 99) i8, smallint(id) i16, int(id % 3) i32, float(id / 3) f,
        element_at(array(id / 7, -id * 1e-300, double('NaN'), double('-Inf'), NULL), int(id % 5) + 1) d,
        CAST(id / 7 AS DECIMAL(9, 2)) d9, CAST(id AS DECIMAL(18, 4)) d18, CAST(-id * 1e20BD AS DECIMAL(38, 3)) d38,
        nullif(concat('é a:/%+', id % 2), 'é a:/%+0') s, concat('"a",\\ \'😀', id) quoted, binary(string(id)) bin,
        date'1000-01-01' + int(id * 99) day, timestamp_millis(id % 2 * -1234567) ts,
        timestamp_ntz'2021-01-01 00:00:00.5' ntz, timestamp_micros(id * 9876543210987 - 3e16::BIGINT) exact,
        array(id, NULL) a, map(string(id), array(struct(id))) m,
        if(id % 5 = 0, NULL, struct(id x, struct(string(id) z) y)) st, parse_json(concat('{"k":[', id, ',"x"]}')) v
    FROM range(0, 6000, 1, 1)""")
def same(table, expected=rows):
    values = [F.col(name).cast("string") if name == "clock" else name for name in expected.columns]
    a, b = (sorted(df.select(F.to_json(F.struct(*values), EXACT)).collect()) for df in (table, expected))
    assert a == b, next((pair for pair in zip(a, b) if pair[0] != pair[1]), (len(a), len(b)))
EXACT = {"timestampFormat": "yyyy-MM-dd HH:mm:ss.SSSSSSXXXXX"}
'''

# Each format gets all the types that it can hold, in partitions and in buckets.
FOLDERS = """
wide = rows.selectExpr('*', 'make_ym_interval(0, -int(id)) ym', 'make_dt_interval(0, 0, int(id), 0.25) dt',
    'make_time(int(id % 24), 2, 3) clock')
held = {
    'parquet': wide,
    'json': wide.drop('exact', 'clock'),
    'csv': wide.drop('exact', 'clock', 'bin', 'a', 'm', 'st', 'v'),
    'text': wide.select('quoted', 'i32'),
}
def write(who):
    for name, frame in held.items():
        keys = [key for key in ('i32', 's', 'ts') if key in frame.columns]
        out = frame.write.format(name).partitionBy(*keys).option('path', os.path.abspath(f'{who}/{name}'))
        out.bucketBy(2, 'quoted').sortBy('quoted').saveAsTable(f'{who}_{name}')
def read(who, reader):
    for name, frame in held.items():
        same(spark.read.format(name).schema(frame.schema).load(os.path.abspath(f'{who}/{name}')), frame)
    spark.conf.set('spark.sql.autoBroadcastJoinThreshold', -1)
    spark.sql(f'''CREATE TABLE foreign_buckets (quoted STRING, i32 INT) USING text PARTITIONED BY (i32)
        CLUSTERED BY (quoted) INTO 2 BUCKETS LOCATION '{os.path.abspath(who)}/text' ''')
    spark.sql('MSCK REPAIR TABLE foreign_buckets')
    join = f'SELECT id FROM foreign_buckets JOIN {reader}_parquet USING (quoted)'
    plan = spark.sql('EXPLAIN ' + join).first()[0]
    assert 'Join' in plan and 'Exchange' not in plan, plan
    assert len(spark.sql(join).collect()) == 6000
"""


def run(vonk: Vonk, body: str, *flags: str) -> None:
    vonk("run", "--master", "local[2]", *flags, vonk.job(ROWS + body))


def test_folders_both_ways(vonk: Vonk) -> None:
    run(vonk, FOLDERS + "write('vonk')")
    run(vonk, FOLDERS + "write('spark'); read('vonk', 'spark')", "--engine", "spark")
    run(vonk, FOLDERS + "read('spark', 'vonk')")


needs_delta_spark = pytest.mark.skipif("DELTA_SPARK" not in os.environ, reason="takes minutes; make test-data runs it")


@needs_delta_spark
def test_recorded_answers_are_delta_sparks(vonk: Vonk, request: pytest.FixtureRequest) -> None:
    """With --record, it rewrites them."""
    script = ROOT / "tests/delta_tables/cases.py"
    answers = vonk.answers(script, "--engine", "spark", *DELTA_SPARK, "--py-files", ROOT / "tests/scripts/scenario.py")
    recorded = script.with_suffix(".out")
    if request.config.getoption("--record"):
        recorded.write_text(answers, encoding="utf-8")
    assert cases(answers) == cases(recorded.read_text(encoding="utf-8"))


@needs_delta_spark
def test_delta_spark_both_ways(vonk: Vonk) -> None:
    create = """
for version in range(12):
    part = rows.where(rows.id >= 11 - version)
    part.write.format('delta').mode('overwrite').partitionBy('s', 'ts').save('ours')
parsed = {'delta.checkpoint.writeStatsAsStruct': 'true', 'delta.checkpoint.writeStatsAsJson': 'false'}
for half in ('id < 3000', 'id >= 3000'):
    out = rows.where(half).withColumn('nothing', F.lit(None)).write.format('delta').mode('append')
    out.options(**parsed).option('delta.checkpointInterval', 1).partitionBy('i32', 'ts').save('parsed')
"""
    run(vonk, create)
    spark_turn = """
ours = spark.read.format('delta')
same(ours.load('ours'))
same(ours.load('ours').where('id < 3 OR quoted > "#"'), rows.where('id < 3'))
same(spark.read.format('delta').option('versionAsOf', 10).load('ours'), rows.where('id >= 1'))
same(ours.load('parsed').where('nothing IS NULL'))
for few in ('st.x = 7', 'st.y.z > "998"', 'd18 < 2', 'day > "2620-01-01"', 'exact < "1030-01-01"'):
    same(ours.load('parsed').where(few), rows.where(few))
assert len(ours.load('parsed').where('st.x = 7').inputFiles()) < len(ours.load('parsed').inputFiles())
table = f"delta.`{os.path.abspath('theirs')}`"
rows.withColumnRenamed('d', 'old').createTempView('source')
spark.sql(f'''CREATE TABLE {table} USING delta PARTITIONED BY (s) TBLPROPERTIES (delta.enableDeletionVectors = true,
    'delta.columnMapping.mode' = 'name', 'delta.checkpointPolicy' = 'v2', 'delta.checkpointInterval' = 2,
    'delta.enableTypeWidening' = true) AS SELECT * FROM source''')
spark.sql(f'ALTER TABLE {table} RENAME COLUMN old TO d')
spark.sql(f'DELETE FROM {table} WHERE id % 7 = 0')
spark.sql(f'ALTER TABLE {table} ALTER COLUMN i16 TYPE BIGINT')
spark.sql(f'ALTER TABLE {table} ADD CONSTRAINT natural CHECK (id >= 0)')
rows.write.format('delta').option('delta.columnMapping.mode', 'id').partitionBy('ts', 'ntz', 'b').save('by_id')
"""
    vonk_turn = """
same(spark.read.format('delta').load('by_id'))
same(spark.read.format('delta').load('theirs'), rows.where('id % 7 != 0'))
same(spark.read.format('delta').load('theirs').where('id < 9'), rows.where('id % 7 != 0 AND id < 9'))
same(spark.read.format('delta').option('versionAsOf', 1).load('theirs'))
try:
    rows.withColumn('id', -rows.id).write.format('delta').mode('append').save('theirs')
    raise SystemExit('the constraint was not enforced')
except Exception as error:
    assert 'CHECK constraint natural' in str(error), error
rows.where('id % 7 = 0').write.format('delta').mode('append').save('theirs')
rows.where('id < 100').write.format('delta').mode('overwrite').save('by_id')
"""
    vonk.write("turn.py", PRELUDE + ROWS + vonk_turn)
    # vonk takes its turn while Spark waits, which spares a second JVM.
    last_turn = """
import subprocess
env = {name: os.environ[name] for name in ('PATH', 'PYSPARK_PYTHON', 'XDG_STATE_HOME')}
subprocess.run([os.environ['VONK_BINARY'], 'run', 'turn.py'], env=env, check=True)
same(spark.read.format('delta').load('theirs'))
same(spark.read.format('delta').load('by_id'), rows.where('id < 100'))
"""
    run(vonk, spark_turn + last_turn, "--engine", "spark", *DELTA_SPARK)
    assert list(vonk.folder.glob("theirs/**/deletion_vector_*.bin"))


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
    assert "1=a b/%|2|3=é:1|4=é:0" in vonk("sql", "-e", query + " VERSION AS OF 2").stdout


def test_every_type_through_deltalake(vonk: Vonk) -> None:
    # deltalake has no variants.
    run(vonk, "rows.drop('v').write.format('delta').partitionBy('s', 'i32').save('ours')")
    copy = deltalake.DeltaTable(vonk.folder / "ours").to_pyarrow_table()
    deltalake.write_deltalake(vonk.folder / "theirs", copy, partition_by=["ts", "b"])
    run(vonk, "same(spark.read.format('delta').load('theirs'), rows.drop('v'))")
