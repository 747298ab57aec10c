CREATE DATABASE tabs COMMENT 'for tests' LOCATION '${tmp}/db';
CREATE DATABASE tabs;
--! SCHEMA_ALREADY_EXISTS
USE nowhere;
--! SCHEMA_NOT_FOUND
USE tabs;
SHOW CURRENT NAMESPACE;
--= catalog: string | namespace: string
--| spark_catalog | tabs |
SHOW DATABASES LIKE 'ta*s';
--= namespace: string
--| tabs |
CREATE TABLE t (p STRING, a INT COMMENT 'it\'s', v VARCHAR(3) DEFAULT 'x', c CHAR(3), s STRUCT<x: INT>) USING parquet OPTIONS (k 'v') PARTITIONED BY (p) CLUSTERED BY (a) SORTED BY (v) INTO 2 BUCKETS COMMENT 'all' TBLPROPERTIES (z = 1);
CREATE TABLE t (a INT) USING parquet;
--! TABLE_OR_VIEW_ALREADY_EXISTS
CREATE TABLE IF NOT EXISTS t (a INT) USING parquet;
CREATE TABLE bad (a INT, A INT) USING parquet;
--! COLUMN_ALREADY_EXISTS
CREATE TABLE bad (a INT) USING parquet PARTITIONED BY (b);
--! COLUMN_NOT_DEFINED_IN_TABLE
CREATE TABLE bad (a INT) USING parquet PARTITIONED BY (a);
--! ALL_PARTITION_COLUMNS_NOT_ALLOWED
CREATE TABLE bad (a INT DEFAULT 'x') USING parquet;
--! INVALID_DEFAULT_VALUE.DATA_TYPE
CREATE TABLE bad (a ARRAY<INT>) USING csv;
--! UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE
CREATE TABLE bad (a INT) USING nothing;
--! DATA_SOURCE_NOT_FOUND
CREATE TABLE `a b` (a INT) USING parquet;
--! INVALID_SCHEMA_OR_RELATION_NAME
CREATE TABLE nowhere.t (a INT) USING parquet;
--! SCHEMA_NOT_FOUND
DESCRIBE t;
--= col_name: string | data_type: string | comment: string
--|  |  |  |
--| # Column Default Values |  |  |
--| # Partition Information |  |  |
--| # col_name | data_type | comment |
--| a | int | it's |
--| c | char(3) | NULL |
--| p | string | NULL |
--| p | string | NULL |
--| s | struct<x:int> | NULL |
--| v | varchar(3) | 'x' |
--| v | varchar(3) | NULL |
DESCRIBE t a;
--= info_name: string | info_value: string
--| col_name | a |
--| comment | it's |
--| data_type | int |
DESCRIBE t nothing;
--! COLUMN_NOT_FOUND
DESCRIBE QUERY SELECT 1 AS a, array('x') AS b;
--= col_name: string | data_type: string | comment: string
--| a | int | NULL |
--| b | array<string> | NULL |
SHOW CREATE TABLE t;
--= createtab_stmt: string
--| CREATE TABLE spark_catalog.tabs.t (\n  a INT COMMENT 'it\'s',\n  v VARCHAR(3) DEFAULT 'x',\n  c CHAR(3),\n  s STRUCT<x: INT>,\n  p STRING)\nUSING parquet\nOPTIONS (\n  'k' = 'v')\nPARTITIONED BY (p)\nCLUSTERED BY (a)\nSORTED BY (v)\nINTO 2 BUCKETS\nCOMMENT 'all'\nTBLPROPERTIES (\n  'z' = '1')\n |
SHOW COLUMNS IN t;
--= col_name: string
--| a |
--| c |
--| p |
--| s |
--| v |
ALTER TABLE t SET TBLPROPERTIES ('y' = 'two');
ALTER TABLE t UNSET TBLPROPERTIES ('z');
SHOW TBLPROPERTIES t;
--= key: string | value: string
--| option.k | v |
--| y | two |
SELECT * FROM t;
--= a: int | v: string | c: string | s: struct<x:int> | p: string
INSERT INTO t VALUES (1, 'ab    ', 'c', struct(1), 'x');
INSERT INTO t VALUES (1, 'abcd', 'c', NULL, 'x');
--! EXCEED_LIMIT_LENGTH
INSERT INTO t (p, a) VALUES ('y', 2);
INSERT INTO t VALUES (3, DEFAULT, NULL, NULL, NULL);
SELECT * FROM t;
--= a: int | v: string | c: string | s: struct<x:int> | p: string
--| 1 | ab  | c   | {1} | x |
--| 2 | x | NULL | NULL | y |
--| 3 | x | NULL | NULL | NULL |
CREATE TABLE n (a INT, b DOUBLE) USING json;
INSERT INTO n VALUES (1);
--! INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS
INSERT INTO n VALUES (1, 2, 3);
--! INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS
INSERT INTO n VALUES ('1', 2);
--! INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST
INSERT INTO n VALUES (1.9, 2);
INSERT INTO n SELECT id + 3000000000, 2 FROM range(1);
--! CAST_OVERFLOW_IN_TABLE_INSERT
INSERT INTO n BY NAME SELECT 5 AS B, 6 AS a;
INSERT INTO n BY NAME SELECT 7 AS b;
INSERT INTO n (a, nothing) VALUES (1, 2);
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
INSERT INTO n (a, a) VALUES (1, 2);
--! COLUMN_ALREADY_EXISTS
INSERT INTO n SELECT * FROM n WHERE a = 1;
SELECT * FROM n;
--= a: int | b: double
--| 1 | 2.0 |
--| 1 | 2.0 |
--| 6 | 5.0 |
--| NULL | 7.0 |
ANALYZE TABLE n COMPUTE STATISTICS FOR ALL COLUMNS;
DESCRIBE EXTENDED n a;
--= info_name: string | info_value: string
--| avg_col_len | 4 |
--| col_name | a |
--| comment | NULL |
--| data_type | int |
--| distinct_count | 2 |
--| histogram | NULL |
--| max | 6 |
--| max_col_len | 4 |
--| min | 1 |
--| num_nulls | 1 |
ALTER TABLE n RENAME TO m;
ALTER TABLE m RENAME TO t;
--! TABLE_OR_VIEW_ALREADY_EXISTS
SELECT count(*) FROM m;
--= count(1): bigint
--| 4 |
SELECT * FROM n;
--! TABLE_OR_VIEW_NOT_FOUND
CREATE TABLE n LIKE m;
SELECT * FROM n;
--= a: int | b: double
TRUNCATE TABLE m;
SELECT * FROM m;
--= a: int | b: double
CREATE TABLE c USING csv PARTITIONED BY (k) AS SELECT id % 2 AS k, id FROM range(4);
SELECT * FROM c;
--= id: bigint | k: bigint
--| 0 | 0 |
--| 1 | 1 |
--| 2 | 0 |
--| 3 | 1 |
CREATE TABLE e USING parquet LOCATION '${tmp}/e' PARTITIONED BY (k) AS SELECT * FROM c;
DROP TABLE e;
CREATE TABLE e USING parquet LOCATION '${tmp}/e';
MSCK REPAIR TABLE e;
SELECT * FROM e;
--= id: bigint | k: int
--| 0 | 0 |
--| 1 | 1 |
--| 2 | 0 |
--| 3 | 1 |
DROP TABLE c;
SELECT * FROM csv.`${tmp}/db/c`;
--! PATH_NOT_FOUND
DROP TABLE c;
--! TABLE_OR_VIEW_NOT_FOUND
INSERT OVERWRITE DIRECTORY '${tmp}/db/taken' USING parquet SELECT 1 AS a;
CREATE TABLE taken USING parquet AS SELECT 2 AS a;
--! LOCATION_ALREADY_EXISTS
CREATE TABLE failed USING parquet AS SELECT 1 / id AS a FROM range(2);
--! DIVIDE_BY_ZERO
SHOW TABLES;
--= namespace: string | tableName: string | isTemporary: boolean
--| tabs | e | false |
--| tabs | m | false |
--| tabs | n | false |
--| tabs | t | false |
DROP DATABASE tabs CASCADE;
DROP DATABASE default;
--! UNSUPPORTED_FEATURE.DROP_DATABASE
