-- own
CREATE TABLE sales (id INT NOT NULL, day STRING) USING delta PARTITIONED BY (day);
-- own
INSERT INTO sales VALUES (1, 'mon'), (2, 'tue'), (3, 'wed');
-- own
INSERT INTO sales VALUES (NULL, 'mon');
--! DELTA_NOT_NULL_CONSTRAINT_VIOLATED
-- own
INSERT OVERWRITE sales PARTITION (day = 'mon') VALUES (4);
-- own
INSERT OVERWRITE sales WITH (replaceWhere = "day LIKE 't%'") VALUES (5, 'thu');
-- own
INSERT OVERWRITE sales WITH (replaceWhere = "day = 'thu'") VALUES (6, 'wed');
--! DELTA_REPLACE_WHERE_MISMATCH
-- own
INSERT OVERWRITE sales WITH (replaceWhere = 'id > 5') VALUES (6, 'wed');
--! UNSUPPORTED_OPERATION
-- own
SELECT * FROM sales ORDER BY id;
--= id: int | day: string
--| 3 | wed |
--| 4 | mon |
--| 5 | thu |
-- own
SELECT * FROM sales VERSION AS OF 1 ORDER BY id;
--= id: int | day: string
--| 1 | mon |
--| 2 | tue |
--| 3 | wed |
-- own
CREATE TABLE outside USING delta LOCATION '${tmp}/t' AS SELECT 1 AS a;
-- own
INSERT INTO delta.`${tmp}/t` VALUES (2);
-- own
SELECT * FROM delta.`${tmp}/t` ORDER BY a;
--= a: int
--| 1 |
--| 2 |
-- own
CREATE OR REPLACE TABLE outside USING delta LOCATION '${tmp}/t' TBLPROPERTIES ('delta.appendOnly' = 'true') AS SELECT 'x' AS b;
-- own
INSERT OVERWRITE outside VALUES ('y');
--! DELTA_CANNOT_MODIFY_APPEND_ONLY
-- own
SELECT * FROM outside;
--= b: string
--| x |
-- own
CREATE TABLE mapped (a INT) USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
--! UNSUPPORTED_OPERATION
