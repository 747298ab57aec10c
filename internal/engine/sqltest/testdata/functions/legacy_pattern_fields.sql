-- Which field decides, and where blanks may stand, in Spark 2's patterns.
SET spark.sql.legacy.timeParserPolicy = LEGACY;
--= key: string | value: string
--| spark.sql.legacy.timeParserPolicy | LEGACY |
SELECT try_to_timestamp('100 10', 'D d') a, try_to_timestamp('10 100', 'd D') b, try_to_timestamp(' PM', 'a') c, try_to_timestamp(' +0100', 'Z') d, try_to_timestamp('AEDT', 'z') e;
--= a: timestamp | b: timestamp | c: timestamp | d: timestamp | e: timestamp
--| NULL | 1970-04-10 00:00:00 | NULL | 1969-12-31 23:00:00 | 1969-12-31 13:00:00 |
