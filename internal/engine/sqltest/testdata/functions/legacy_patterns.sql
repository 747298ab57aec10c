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
-- The calendar is Julian before 15 October 1582.
SELECT date_format(d, 'G y yy yyyyy Y w W F D E u MMM d') a FROM VALUES (DATE '1582-05-31'), (DATE '1582-10-04'), (DATE '1582-10-10'), (DATE '1582-12-31'), (DATE '1500-03-01'), (DATE '0001-01-01'), (DATE '1996-12-29'), (DATE '2021-01-01'), (DATE '2020-02-29') t(d);
--= a: string
--| AD 1 01 00001 1 1 1 1 1 Sat 6 Jan 1 |
--| AD 1500 00 01500 1500 10 1 1 61 Sun 7 Mar 1 |
--| AD 1582 82 01582 1582 22 5 5 151 Thu 4 May 31 |
--| AD 1582 82 01582 1582 40 1 1 277 Thu 4 Oct 4 |
--| AD 1582 82 01582 1582 40 1 1 278 Fri 5 Oct 15 |
--| AD 1582 82 01582 1583 1 5 5 355 Fri 5 Dec 31 |
--| AD 1996 96 01996 1997 1 5 5 364 Sun 7 Dec 29 |
--| AD 2020 20 02020 2020 9 5 5 60 Sat 6 Feb 29 |
--| AD 2021 21 02021 2021 1 1 1 1 Fri 5 Jan 1 |
SELECT date_format(TIMESTAMP '+12345-01-02 03:04:05', 'yyyy [HH] {h} #ddd kkk') a, date_format(DATE '-0044-03-15', 'G yyyy') b;
--= a: string | b: string
--| 12345 [03] {3} #002 003 | BC 0045 |
SELECT s, try_to_timestamp(s, 'yyyy-MM-dd') a FROM VALUES ('1500-02-29'), ('1582-10-10'), ('1582-10-04'), ('0000-01-01'), ('2021-02-29'), ('20-1-2 junk'), (' 2020- 1-02'), ('2020 -1-02'), ('2020-13-01') t(s);
--= s: string | a: timestamp
--|  2020- 1-02 | 2020-01-02 00:00:00 |
--| 0000-01-01 | NULL |
--| 1500-02-29 | 1500-03-01 00:00:00 |
--| 1582-10-04 | 1582-10-04 00:00:00 |
--| 1582-10-10 | NULL |
--| 20-1-2 junk | 0020-01-02 00:00:00 |
--| 2020 -1-02 | NULL |
--| 2020-13-01 | NULL |
--| 2021-02-29 | NULL |
SELECT try_to_timestamp('Thu 1582-05-31', 'E yyyy-MM-dd') a, try_to_timestamp('Mon 1582-05-31', 'E yyyy-MM-dd') b, try_to_timestamp('Monday 2020-02', 'E yyyy-MM') c, try_to_timestamp('2020 60', 'yyyy D') d, try_to_timestamp('2020-01-02t03', "yyyy-MM-dd'T'HH") e, try_to_timestamp('1 2', 'd d') f, try_to_timestamp('2020111', 'yyyyMMdd') g;
--= a: timestamp | b: timestamp | c: timestamp | d: timestamp | e: timestamp | f: timestamp | g: timestamp
--| 1582-05-31 00:00:00 | NULL | 2020-02-03 00:00:00 | 2020-02-29 00:00:00 | NULL | 1970-01-02 00:00:00 | 2020-11-01 00:00:00 |
SELECT date_format(DATE '2020-01-01', 'Q') a;
--! INVALID_DATETIME_PATTERN.WITH_SUGGESTION
SELECT to_timestamp('2020', 'yyyy VV') a;
--! INVALID_DATETIME_PATTERN.WITH_SUGGESTION
SELECT date_format(DATE '2020-01-01', 'XXXX') a;
--! INVALID_DATETIME_PATTERN.WITH_SUGGESTION
SELECT to_timestamp_ntz('2020-01-02 03:04:05.123456', 'yyyy-MM-dd HH:mm:ss.SSSSSS') a;
--= a: timestamp_ntz
--| 2020-01-02 03:04:05.123456 |
-- refused: Parsing weeks (`Y`, `w`, `W`, `F`) under the legacy time parser.
SELECT to_date('2020 10', 'YYYY ww') a;
--= a: date
--| 2020-03-01 |
--vonk! UNSUPPORTED_OPERATION
SET TIME ZONE 'America/Los_Angeles';
--= key: string | value: string
--| spark.sql.session.timeZone | America/Los_Angeles |
SELECT s, unix_timestamp(try_to_timestamp(s, 'yyyy-MM-dd HH:mm')) a FROM VALUES ('2023-03-12 02:30'), ('2023-11-05 01:30'), ('2023-11-05 00:30') t(s);
--= s: string | a: bigint
--| 2023-03-12 02:30 | NULL |
--| 2023-11-05 00:30 | 1699169400 |
--| 2023-11-05 01:30 | 1699176600 |
SELECT z, unix_timestamp(try_to_timestamp('2022-07-04 10:00 ' || z, 'yyyy-MM-dd HH:mm z')) - 1656928800 t FROM VALUES ('PST'), ('PDT'), ('EST'), ('CET'), ('AEDT'), ('SGT'), ('IST'), ('PT'), ('+0530'), ('+05:30'), ('GMT+5:30'), ('GMT'), ('Z'), ('Asia/Tokyo'), ('Eastern Standard Time') t(z);
--= z: string | t: bigint
--| +0530 | -19800 |
--| +05:30 | NULL |
--| AEDT | -39600 |
--| Asia/Tokyo | NULL |
--| CET | -3600 |
--| EST | 18000 |
--| Eastern Standard Time | 18000 |
--| GMT | 0 |
--| GMT+5:30 | -19800 |
--| IST | -7200 |
--| PDT | 25200 |
--| PST | 28800 |
--| PT | NULL |
--| SGT | -28800 |
--| Z | NULL |
SELECT z, unix_timestamp(try_to_timestamp(z, 'X')) a, unix_timestamp(try_to_timestamp(z, 'XX')) b, unix_timestamp(try_to_timestamp(z, 'XXX')) c FROM VALUES ('Z'), ('+05'), ('+0530'), ('-05:30'), ('+15:00') t(z);
--= z: string | a: bigint | b: bigint | c: bigint
--| +05 | -18000 | NULL | NULL |
--| +0530 | -18000 | -19800 | NULL |
--| +15:00 | NULL | NULL | NULL |
--| -05:30 | 18000 | NULL | 19800 |
--| Z | 0 | 0 | 0 |
SET TIME ZONE '+05:30';
--= key: string | value: string
--| spark.sql.session.timeZone | +05:30 |
SELECT date_format(TIMESTAMP '2020-01-02 03:04:05', 'z zzzz Z X XX XXX') a;
--= a: string
--| GMT+05:30 GMT+05:30 +0530 +05 +0530 +05:30 |
