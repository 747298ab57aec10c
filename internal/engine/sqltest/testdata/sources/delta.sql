-- Recorded from a Connect server with delta-spark 4.4.1.
CREATE TABLE sales (id INT NOT NULL, day STRING) USING delta PARTITIONED BY (day);
INSERT INTO sales VALUES (1, 'mon'), (2, 'tue'), (3, 'wed');
INSERT INTO sales VALUES (NULL, 'mon');
--! DELTA_NOT_NULL_CONSTRAINT_VIOLATED
INSERT OVERWRITE sales PARTITION (day = 'mon') VALUES (4);
INSERT OVERWRITE sales WITH (replaceWhere = "day LIKE 't%'") VALUES (5, 'thu');
INSERT OVERWRITE sales WITH (replaceWhere = "day = 'thu'") VALUES (6, 'wed');
--! DELTA_REPLACE_WHERE_MISMATCH
SELECT * FROM sales ORDER BY id;
--= id: int | day: string (ordered)
--| 3 | wed |
--| 4 | mon |
--| 5 | thu |
SELECT * FROM sales VERSION AS OF 1 ORDER BY id;
--= id: int | day: string (ordered)
--| 1 | mon |
--| 2 | tue |
--| 3 | wed |
CREATE TABLE outside USING delta LOCATION '${tmp}/t' AS SELECT 1 AS a;
INSERT INTO delta.`${tmp}/t` VALUES (2);
SELECT * FROM delta.`${tmp}/t` ORDER BY a;
--= a: int (ordered)
--| 1 |
--| 2 |
CREATE OR REPLACE TABLE outside USING delta LOCATION '${tmp}/t' TBLPROPERTIES ('delta.appendOnly' = 'true') AS SELECT 'x' AS b;
INSERT OVERWRITE outside VALUES ('y');
--! DELTA_CANNOT_MODIFY_APPEND_ONLY
SELECT * FROM outside;
--= b: string
--| x |
CREATE TABLE hinted (a INT) USING delta TBLPROPERTIES (delta.autoOptimize.optimizeWrite = true);
CREATE TABLE unknown (a INT) USING delta TBLPROPERTIES (delta.nothing = true);
--! DELTA_UNKNOWN_CONFIGURATION
CREATE TABLE sparse USING delta AS SELECT 1 AS a, NULL AS b;
INSERT INTO sparse SELECT * FROM sparse WHERE a > 1;
INSERT INTO sparse SELECT a + 1, b FROM sparse;
SELECT * FROM sparse VERSION AS OF 1 ORDER BY a;
--= a: int | b: void (ordered)
--| 1 | NULL |
--| 2 | NULL |
-- refused: Creating a Delta table with column mapping.
CREATE TABLE mapped (a INT) USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
--vonk! UNSUPPORTED_OPERATION
-- refused: `replaceWhere` on columns that do not partition the Delta table.
INSERT OVERWRITE sales WITH (replaceWhere = 'id > 5') VALUES (6, 'wed');
--vonk! UNSUPPORTED_OPERATION
