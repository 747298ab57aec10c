-- Spark 2's patterns.
SET spark.sql.legacy.timeParserPolicy = LEGACY;
--= key: string | value: string
--| spark.sql.legacy.timeParserPolicy | LEGACY |
SELECT unix_timestamp('Mon Jan 06 10:00:00 UTC 2020', 'EEE MMM dd HH:mm:ss zzz yyyy') a, to_timestamp('01/02/2020 1:05 PM', 'MM/dd/yyyy hh:mm aa') b, to_timestamp('Wed Oct 10 20:19:24 +0200 2018', 'EEE MMM dd HH:mm:ss ZZZZZ yyyy') c;
--= a: bigint | b: timestamp | c: timestamp
--| 1578304800 | 2020-01-02 13:05:00 | 2018-10-10 18:19:24 |
SELECT s, try_to_timestamp(s, 'yyyy-MM-dd HH:mm:ss.SSSSSS') a, try_to_timestamp(s, 'yyyy-MM-dd HH:mm:ss.S') b FROM VALUES ('2020-01-02 03:04:05.123456'), ('2020-01-02 03:04:05.000123'), ('2020-01-02 03:04:05.5') t(s);
--= s: string | a: timestamp | b: timestamp
--| 2020-01-02 03:04:05.000123 | 2020-01-02 03:04:05.123 | 2020-01-02 03:04:05.123 |
--| 2020-01-02 03:04:05.123456 | NULL | NULL |
--| 2020-01-02 03:04:05.5 | 2020-01-02 03:04:05.005 | 2020-01-02 03:04:05.005 |
SELECT date_format(TIMESTAMP'2020-01-02 15:04:05.678901', 'MMMMM EEEEE aa GGGG ZZZZZ S SSSSSS ''aa'' \'aa\'') a, to_date('January 5', 'MMMMM d') b;
--= a: string | b: date
--| January Thursday PM AD +0000 678 000678 aa aa | 1970-01-05 |
