CREATE DATABASE unlisted LOCATION '${tmp}/db';
USE unlisted;
CREATE TABLE made USING parquet LOCATION '${tmp}/t' PARTITIONED BY (p) AS SELECT * FROM VALUES (1, 'a'), (2, 'b'), (3, 'c') t(v, p);
CREATE TABLE t (v INT, p STRING) USING parquet PARTITIONED BY (p) LOCATION '${tmp}/t';
SELECT * FROM t;
--= v: int | p: string
ALTER TABLE t ADD PARTITION (p = 'a');
INSERT INTO t VALUES (4, 'b'), (5, 'd');
SELECT * FROM t;
--= v: int | p: string
--| 1 | a |
--| 2 | b |
--| 4 | b |
--| 5 | d |
SHOW PARTITIONS t;
--= partition: string
--| p=a |
--| p=b |
--| p=d |
MSCK REPAIR TABLE t;
SELECT * FROM t;
--= v: int | p: string
--| 1 | a |
--| 2 | b |
--| 3 | c |
--| 4 | b |
--| 5 | d |
CREATE TABLE found USING parquet LOCATION '${tmp}/t';
SELECT * FROM found;
--= v: int | p: string
DROP DATABASE unlisted CASCADE;
