"""The tables that an earlier run left do not change a script's rows, which on Spark starts without any."""

import pytest

from harness import Vonk


def run(vonk: Vonk, body: str, *flags: str, code: int = 0) -> str:
    done = vonk("run", *flags, vonk.job("import os\nsql, here = spark.sql, os.getcwd()\n" + body), code=code)
    return done.stderr if code else done.stdout.strip()


def values(name: str) -> str:
    return f"\nprint(sorted(row[0] for row in spark.table('{name}').collect()))\n"


@pytest.mark.parametrize("kind", ["parquet", "delta"])
@pytest.mark.parametrize("words", ["TABLE", "TABLE IF NOT EXISTS"])
def test_an_external_table_follows_its_statement(vonk: Vonk, kind: str, words: str) -> None:
    for day in (1, 2, 2):
        script = f"""
sql("CREATE DATABASE daily")
spark.range({day}, {day + 1}).write.save("day{day}", "{kind}", "overwrite")
sql(f"CREATE {words} daily.t USING {kind} LOCATION '{{here}}/day{day}'")
sql("CREATE {words.replace("TABLE", "VIEW")} v AS SELECT id * 10 + {day} n FROM daily.t")
"""
        assert run(vonk, script + values("v")) == f"[{day * 11}]"


@pytest.mark.parametrize("kind", ["parquet", "delta"])
def test_a_script_that_clears_its_folder_starts_afresh(vonk: Vonk, kind: str) -> None:
    script = f"""
__import__("shutil").rmtree("data", ignore_errors=True)
sql(f"CREATE TABLE t (id INT) USING {kind} LOCATION '{{here}}/data'")
sql("INSERT INTO t VALUES (1)")
"""
    assert [run(vonk, script + values("t")) for _ in range(2)] == ["[1]", "[1]"]


def test_a_second_create_in_one_run_is_as_on_spark(vonk: Vonk) -> None:
    create = "sql('CREATE VIEW {} v AS SELECT {} n')\n"
    run(vonk, create.format("", 1))
    assert run(vonk, create.format("", 2) + create.format("IF NOT EXISTS", 3) + values("v")) == "[2]"
    assert "TABLE_OR_VIEW_ALREADY_EXISTS" in run(vonk, create.format("", 2) * 2, code=1)


def test_an_append_follows_its_path(vonk: Vonk) -> None:
    append = "spark.range({0}, {0} + 1).write.saveAsTable('t', mode='append', path=here + '/{1}')" + values("t")
    assert [run(vonk, append.format(*step)) for step in ((1, "a"), (2, "b"), (3, "b"))] == ["[1]", "[2]", "[2, 3]"]


def test_an_identical_table_keeps_its_partitions(vonk: Vonk) -> None:
    script = """
sql(f"CREATE TABLE t (id LONG, p INT) USING parquet PARTITIONED BY (p) LOCATION '{{here}}/data'")
spark.range({0}, {0} + 1).write.mode("overwrite").parquet("data/p={0}")
sql("ALTER TABLE t ADD PARTITION (p = {0})")
"""
    assert [run(vonk, script.format(day) + values("t")) for day in (1, 2, 2)] == ["[1]", "[1, 2]", "[1, 2]"]


@pytest.mark.parametrize("kind", ["parquet", "delta"])
def test_a_managed_table_is_never_replaced_unasked(vonk: Vonk, kind: str) -> None:
    create = f"sql('CREATE TABLE IF NOT EXISTS t (id {{}}) USING {kind}'); sql('INSERT INTO t VALUES (1)')" + values(
        "t"
    )
    assert [run(vonk, create.format("INT")) for _ in range(2)] == ["[1]", "[1, 1]"]
    error = run(vonk, create.format("DOUBLE"), code=1)
    assert "an earlier run left it" in error
    assert "struct<id:int>, not struct<id:double>" in error
    assert "an earlier run left it" in run(vonk, "sql('CREATE VIEW IF NOT EXISTS t AS SELECT 1 n')", code=1)
    vonk("-r", "spark-warehouse", program="rm")
    assert run(vonk, create.format("DOUBLE")) == "[1.0]"


def test_the_catalog_that_is_asked_for(vonk: Vonk) -> None:
    create = "sql('CREATE VIEW IF NOT EXISTS v AS SELECT {} n')" + values("v")
    setting = "--conf=spark.sql.catalogImplementation="
    assert run(vonk, create.format(1), setting + "in-memory") == "[1]"
    assert not list(vonk.folder.glob("*.catalog")) + list(vonk.temp.iterdir())
    assert [run(vonk, create.format(n), setting + "hive") for n in (2, 3)] == ["[2]", "[2]"]
    assert run(vonk, "print(spark.catalog.tableExists('v'))", setting + "in-memory") == "False"
    assert vonk("sql", "-e", "CREATE VIEW IF NOT EXISTS v AS SELECT 4 n; TABLE v").stdout.split()[-1] == "2"


def test_a_query_is_not_applied_twice_to_the_table_that_it_overwrote(vonk: Vonk) -> None:
    script = """
sql("CREATE TABLE t USING parquet AS SELECT 100 v")
raised = spark.table("t").selectExpr("v + 1 v")
raised.write.mode("overwrite").saveAsTable("t")
raised.collect()
"""
    assert "Read the table again" in run(vonk, script, code=1)
    assert run(vonk, values("t")) == "[101]"


def test_overwrites_that_spark_would_get_wrong_or_that_hive_keeps_small(vonk: Vonk) -> None:
    script = """
sql("CREATE TABLE {0} (id INT) {1} PARTITIONED BY (p INT)")
sql("INSERT INTO {0} VALUES (1, 1), (2, 2)")
sql("SELECT 9, 1").write.option("partitionOverwriteMode", "dynamic").insertInto("{0}", overwrite=True)
"""
    assert "Spark ignores it" in run(vonk, script.format("t", "USING parquet"), code=1)
    assert run(vonk, values("t")) == "[1, 2]"
    # Spark with Hive gives these rows, and these files.
    hive = script.format("h", "STORED AS PARQUET TBLPROPERTIES ('parquet.compression' = 'gzip')")
    assert run(vonk, hive + "sql('INSERT OVERWRITE h VALUES (8, 3)')" + values("h")) == "[2, 8, 9]"
    assert len(list(vonk.folder.glob("spark-warehouse/h/*/*.gz.parquet"))) == 3
    again = "sql('CREATE TABLE IF NOT EXISTS t (id INT) STORED AS PARQUET PARTITIONED BY (p INT)')\n"
    assert run(vonk, again + "sql('INSERT OVERWRITE t VALUES (9, 1)')" + values("t")) == "[2, 9]"


@pytest.mark.parametrize("kind", ["parquet", "delta"])
def test_an_overwrite_leaves_the_files_of_a_table_that_it_does_not_name(vonk: Vonk, kind: str) -> None:
    run(vonk, f"spark.range(1).write.saveAsTable('t', '{kind}', path=here + '/data')")
    assert run(vonk, f"spark.range(1, 2).write.saveAsTable('t', '{kind}', 'overwrite')" + values("t")) == "[1]"
    assert run(vonk, f"print(spark.read.load('data', '{kind}').first().id)") == "0"


def test_a_kept_table_is_described_as_its_statement_says(vonk: Vonk) -> None:
    script = """
sql(f"CREATE TABLE t (id INT) USING parquet LOCATION '{{here}}/t' COMMENT '{0}' TBLPROPERTIES (day = '{0}')")
print(spark.catalog.getTable("t").description, sql("SHOW TBLPROPERTIES t (day)").first().value)
"""
    assert [run(vonk, script.format(day)) for day in (1, 2)] == ["1 1", "2 2"]


def test_a_managed_table_is_created_again_while_it_is_empty(vonk: Vonk) -> None:
    create = "sql('CREATE TABLE t (id INT) USING parquet')\n"
    run(vonk, create)
    run(vonk, create + "sql('INSERT INTO t VALUES (1)')")
    assert "an earlier run left it" in run(vonk, create, code=1)


@pytest.mark.parametrize("option", ["replaceWhere='p = 1'", "partitionOverwriteMode='dynamic'", "txnAppId='job'"])
def test_insert_into_refuses_the_options_that_delta_would_not_get(vonk: Vonk, option: str) -> None:
    script = f"""
sql("CREATE TABLE t USING delta PARTITIONED BY (p) AS SELECT 1 id, 2 p")
sql("SELECT 9, 1").write.options({option}).insertInto("t", overwrite=True)
"""
    assert "Spark ignores it" in run(vonk, script, code=1)


def test_the_session_after_stop_is_another_run(vonk: Vonk) -> None:
    create = "spark.sql('CREATE VIEW IF NOT EXISTS v AS SELECT {} n')\n"
    script = create.format(1) + "spark.stop()\nspark = SparkSession.builder.getOrCreate()\n" + create.format(2)
    assert run(vonk, script + values("v")) == "[2]"
    assert run(vonk, script + values("v"), "--conf=spark.sql.catalogImplementation=in-memory") == "[2]"


@pytest.mark.parametrize("kind", ["parquet", "delta"])
def test_a_database_in_a_new_folder_leaves_the_files_in_the_old_one(vonk: Vonk, kind: str) -> None:
    script = """
sql(f"CREATE DATABASE IF NOT EXISTS d LOCATION '{{here}}/day{0}'")
sql("DROP TABLE IF EXISTS d.dropped")
rows = spark.range({0}, {0} + 1).write.format("{1}")
rows.saveAsTable("d.dropped")
rows.saveAsTable("d.overwritten", mode="overwrite")
print([spark.read.load(f"day{{day}}/{{t}}", "{1}").first().id for day in (1, {0}) for t in ("dropped", "overwritten")])
"""
    append = "rows.saveAsTable('d.appended', mode='append')"
    assert run(vonk, script.format(1, kind) + append) == "[1, 1, 1, 1]"
    assert run(vonk, script.format(2, kind)) == "[1, 1, 2, 2]"
    assert "its definition differs: it is at" in run(vonk, script.format(3, kind) + append, code=1)


@pytest.mark.parametrize("option", ["replaceWhere='p = 1'", "partitionOverwriteMode='dynamic'"])
def test_an_overwrite_of_some_partitions_goes_to_the_delta_table_of_its_name(vonk: Vonk, option: str) -> None:
    run(vonk, "sql('VALUES (1, 1), (2, 2) v(id, p)').write.saveAsTable('t', 'delta', None, 'p', path=here + '/data')")
    overwrite = f"sql('SELECT 9 id, 1 p').write.saveAsTable('t', 'delta', 'overwrite', {option})"
    assert run(vonk, overwrite + values("t")) == "[2, 9]"
