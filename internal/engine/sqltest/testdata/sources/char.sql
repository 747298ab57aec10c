-- A CHAR is padded when it is read, since the writer of the files may not have.
CREATE TABLE plain USING parquet LOCATION '${tmp}/c' AS SELECT * FROM VALUES ('a', 'a'), ('äbcd', NULL), (NULL, 'b') t(c, v);
CREATE TABLE padded (c CHAR(3), v VARCHAR(3)) USING parquet LOCATION '${tmp}/c';
SELECT c || '.' c, v || '.' v FROM padded;
--= c: string | v: string
--| NULL | b. |
--| a  . | a. |
--| äbcd. | NULL |
SELECT length(c) n, _metadata.file_size > 0 known FROM padded WHERE c = 'a';
--= n: int | known: boolean
--| 3 | true |
SELECT count(*) n FROM padded p JOIN plain USING (c);
--= n: bigint
--| 1 |
INSERT INTO padded (c) VALUES ('z');
SELECT padded.c || '.' c FROM padded WHERE c IN ('z', 'a ');
--= c: string
--| a  . |
--| z  . |
SET spark.sql.readSideCharPadding = false;
--= key: string | value: string
--| spark.sql.readSideCharPadding | false |
SELECT c || '.' c FROM padded;
--= c: string
--| NULL |
--| a. |
--| z  . |
--| äbcd. |
DROP TABLE padded;
DROP TABLE plain;
RESET spark.sql.readSideCharPadding;
CREATE TABLE sized (c CHAR(3)) USING parquet;
INSERT INTO sized VALUES ('a');
SET spark.sql.legacy.charVarcharAsString = true;
--= key: string | value: string
--| spark.sql.legacy.charVarcharAsString | true |
SELECT c || '.' c, c = 'a' same FROM sized;
--= c: string | same: boolean
--| a  . | false |
DROP TABLE sized;
