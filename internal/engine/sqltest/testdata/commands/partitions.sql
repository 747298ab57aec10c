CREATE DATABASE parts LOCATION '${tmp}/db';
USE parts;
CREATE TABLE t (v INT, y INT, m STRING) USING parquet PARTITIONED BY (y, m);
INSERT INTO t PARTITION (y = 2020, m = 'a') VALUES (1);
INSERT INTO t PARTITION (y = '2020', m) VALUES (2, 'b'), (3, '../c');
INSERT INTO t PARTITION (y = 2021, m = 'd') VALUES (4);
INSERT INTO t VALUES (5, NULL, 'e');
SHOW PARTITIONS t;
--= partition: string
--| y=2020/m=..%2Fc |
--| y=2020/m=a |
--| y=2020/m=b |
--| y=2021/m=d |
--| y=__HIVE_DEFAULT_PARTITION__/m=e |
SHOW PARTITIONS t PARTITION (m = 'b');
--= partition: string
--| y=2020/m=b |
SELECT * FROM t;
--= v: int | y: int | m: string
--| 1 | 2020 | a |
--| 2 | 2020 | b |
--| 3 | 2020 | ../c |
--| 4 | 2021 | d |
--| 5 | NULL | e |
INSERT OVERWRITE t PARTITION (y = 2020, m = 'a') VALUES (6);
INSERT OVERWRITE t PARTITION (y = 2021, m) VALUES (7, 'f');
SELECT * FROM t;
--= v: int | y: int | m: string
--| 2 | 2020 | b |
--| 3 | 2020 | ../c |
--| 5 | NULL | e |
--| 6 | 2020 | a |
--| 7 | 2021 | f |
SET spark.sql.sources.partitionOverwriteMode=dynamic;
--= key: string | value: string
--| spark.sql.sources.partitionOverwriteMode | dynamic |
INSERT OVERWRITE t VALUES (8, 2020, 'b'), (9, 2022, 'g');
SELECT * FROM t;
--= v: int | y: int | m: string
--| 3 | 2020 | ../c |
--| 5 | NULL | e |
--| 6 | 2020 | a |
--| 7 | 2021 | f |
--| 8 | 2020 | b |
--| 9 | 2022 | g |
RESET spark.sql.sources.partitionOverwriteMode;
ALTER TABLE t ADD PARTITION (y = 2023, m = 'h');
ALTER TABLE t ADD PARTITION (y = 2023, m = 'h');
--! PARTITIONS_ALREADY_EXIST
ALTER TABLE t DROP PARTITION (y = 2020, m = 'a');
ALTER TABLE t DROP PARTITION (y = 2020, m = 'a');
--! PARTITIONS_NOT_FOUND
ALTER TABLE t DROP IF EXISTS PARTITION (y = 2020, m = 'a');
TRUNCATE TABLE t PARTITION (y = 2021);
SHOW PARTITIONS t;
--= partition: string
--| y=2020/m=..%2Fc |
--| y=2020/m=b |
--| y=2021/m=f |
--| y=2022/m=g |
--| y=2023/m=h |
--| y=__HIVE_DEFAULT_PARTITION__/m=e |
SELECT * FROM t;
--= v: int | y: int | m: string
--| 3 | 2020 | ../c |
--| 5 | NULL | e |
--| 8 | 2020 | b |
--| 9 | 2022 | g |
INSERT OVERWRITE t VALUES (10, 1, 'i');
SELECT * FROM t;
--= v: int | y: int | m: string
--| 10 | 1 | i |
CREATE TABLE flat (v INT) USING parquet;
SHOW PARTITIONS flat;
--! INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY
MSCK REPAIR TABLE flat;
--! NOT_A_PARTITIONED_TABLE
DROP DATABASE parts CASCADE;
