"""Writes the table delta-spark. Run it in this folder with spark-submit, Delta's package and its two settings."""

from pathlib import Path

from pyspark.sql import SparkSession

folder = Path("delta-spark").resolve()
table = f"delta.`{folder}`"
spark = SparkSession.builder.getOrCreate()
spark.sql(f"""CREATE TABLE {table} USING delta PARTITIONED BY (old) TBLPROPERTIES (delta.enableDeletionVectors = true,
    'delta.columnMapping.mode' = 'name', 'delta.checkpointInterval' = 2)
    AS SELECT int(id), if(id < 4, 'a', 'b') old FROM range(0, 8, 1, 1)""")
spark.sql(f"DELETE FROM {table} WHERE id IN (1, 6)")
spark.sql(f"ALTER TABLE {table} RENAME COLUMN old TO part")
spark.sql(f"DELETE FROM {table} WHERE id = 2")
for checksum in list(folder.rglob("*.crc")):
    checksum.unlink()
