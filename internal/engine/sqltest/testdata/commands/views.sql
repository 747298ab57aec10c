CREATE DATABASE views LOCATION '${tmp}/db';
USE views;
CREATE TEMP VIEW a AS SELECT 1 AS x;
CREATE TEMP VIEW a AS SELECT 2 AS x;
--! TEMP_TABLE_OR_VIEW_ALREADY_EXISTS
CREATE TEMP VIEW b (y COMMENT 'why') AS SELECT x + 1 FROM a;
CREATE OR REPLACE TEMP VIEW a AS SELECT 10 AS x;
SELECT b.y FROM b;
--= y: int
--| 11 |
DESCRIBE b;
--= col_name: string | data_type: string | comment: string
--| y | int | why |
CREATE OR REPLACE TEMP VIEW a AS SELECT y AS x FROM b;
--! RECURSIVE_VIEW
CREATE TEMP VIEW c (p, q) AS SELECT 1;
--! CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS
CREATE VIEW lasting AS SELECT * FROM a;
--! INVALID_TEMP_OBJ_REFERENCE
CREATE TABLE t (i INT, s STRING) USING parquet;
CREATE VIEW v (n COMMENT 'a number') COMMENT 'of t' AS SELECT i FROM t;
CREATE VIEW v AS SELECT 1 AS x;
--! TABLE_OR_VIEW_ALREADY_EXISTS
CREATE VIEW IF NOT EXISTS v AS SELECT 1 AS x;
CREATE VIEW w AS SELECT * FROM t;
INSERT INTO t VALUES (1, 'a');
ALTER TABLE t ADD COLUMN more INT;
SELECT * FROM w;
--= i: int | s: string
--| 1 | a |
SELECT views.v.n FROM spark_catalog.views.v;
--= n: int
--| 1 |
SHOW CREATE TABLE v;
--= createtab_stmt: string
--| CREATE VIEW views.v (\n  n COMMENT 'a number')\nCOMMENT 'of t'\nWITH SCHEMA COMPENSATION\nAS SELECT i FROM t\n |
ALTER VIEW v AS SELECT i * 2 AS twice FROM t;
ALTER VIEW v RENAME TO v2;
SELECT * FROM v2;
--= twice: int
--| 2 |
ALTER VIEW w AS SELECT * FROM w;
--! RECURSIVE_VIEW
CREATE OR REPLACE VIEW t AS SELECT 1 AS x;
--! EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE
SHOW VIEWS;
--= namespace: string | viewName: string | isTemporary: boolean
--|  | a | true |
--|  | b | true |
--| views | v2 | false |
--| views | w | false |
SHOW TABLES LIKE 'v*|T';
--= namespace: string | tableName: string | isTemporary: boolean
--| views | t | false |
--| views | v2 | false |
DROP TABLE w;
--! WRONG_COMMAND_FOR_OBJECT_TYPE
DROP VIEW t;
--! WRONG_COMMAND_FOR_OBJECT_TYPE
DROP VIEW w;
DROP VIEW w;
--! TABLE_OR_VIEW_NOT_FOUND
DROP VIEW IF EXISTS w;
CREATE GLOBAL TEMP VIEW views_g AS SELECT 7 AS x;
SELECT * FROM global_temp.views_g;
--= x: int
--| 7 |
SELECT * FROM views_g;
--! TABLE_OR_VIEW_NOT_FOUND
DROP VIEW global_temp.views_g;
CACHE TABLE cached AS SELECT i FROM t;
SELECT * FROM cached;
--= i: int
--| 1 |
INSERT INTO t VALUES (2, 'b', 3);
SELECT * FROM cached;
--= i: int
--| 1 |
--| 2 |
UNCACHE TABLE cached;
CACHE LAZY TABLE t OPTIONS ('storageLevel' 'DISK_ONLY');
SELECT count(*) FROM t;
--= count(1): bigint
--| 2 |
INSERT OVERWRITE t VALUES (5, 'c', 6);
SELECT * FROM t;
--= i: int | s: string | more: int
--| 5 | c | 6 |
UNCACHE TABLE nothing;
--! TABLE_OR_VIEW_NOT_FOUND
UNCACHE TABLE IF EXISTS nothing;
DROP DATABASE views;
--! SCHEMA_NOT_EMPTY
DROP DATABASE views CASCADE;
