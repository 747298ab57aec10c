-- Quotes
INSERT OVERWRITE DIRECTORY '${tmp}/1' USING text SELECT '"a"b,c,d\n"a""b",c,d\n"a\\"b",c,d\n"a"b"c",d,e\n"a" ,b,c\n "a",b,c\n"a" b,c,d\n"a,b\na"b,"",\n"a\\\\b","a\\b",a\\"b\n"a"",b",c\n"""a""",b,c\n"a\\",b\n   \n"","""",x\n"a"  "b",c';
CREATE OR REPLACE TEMP VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${tmp}/1');
SELECT * FROM v;
--= a: string | b: string | c: string
--|  "a" | b | c |
--| """a""" | b | c |
--| "a"  "b" | c | NULL |
--| "a" b | c | d |
--| "a""b" | c | d |
--| "a"b | c | d |
--| "a"b"c" | d | e |
--| NULL | "" | x |
--| a | b | c |
--| a" | b" | c |
--| a",b | NULL | NULL |
--| a"b | NULL | NULL |
--| a"b | c | d |
--| a,b | NULL | NULL |
--| a\b | a\b | a\"b |
CREATE OR REPLACE TEMP VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${tmp}/1', escape '"');
SELECT * FROM v;
--= a: string | b: string | c: string
--|  "a" | b | c |
--| "a"  "b" | c | NULL |
--| "a" b | c | d |
--| "a" | b | c |
--| "a"b | c | d |
--| "a"b"c" | d | e |
--| "a\"b" | c | d |
--| NULL | " | x |
--| a | b | c |
--| a",b | c | NULL |
--| a"b | NULL | NULL |
--| a"b | c | d |
--| a,b | NULL | NULL |
--| a\ | b | NULL |
--| a\\b | a\b | a\"b |
CREATE OR REPLACE TEMP VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${tmp}/1', quote '');
SELECT * FROM v;
--= a: string | b: string | c: string
--|  "a" | b | c |
--| "" | """" | x |
--| """a""" | b | c |
--| "a | b | NULL |
--| "a"  "b" | c | NULL |
--| "a"  | b | c |
--| "a" b | c | d |
--| "a"" | b" | c |
--| "a""b" | c | d |
--| "a"b | c | d |
--| "a"b"c" | d | e |
--| "a\" | b | NULL |
--| "a\"b" | c | d |
--| "a\\b" | "a\b" | a\"b |
--| a"b | "" | NULL |
CREATE OR REPLACE TEMP VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${tmp}/1', unescapedQuoteHandling 'STOP_AT_CLOSING_QUOTE');
SELECT * FROM v;
--= a: string | b: string | c: string
--|  "a" | b | c |
--| ""a"" | b | c |
--| NULL | "" | x |
--| a | b | c |
--| a"  "b | c | NULL |
--| a" b,c,d | NULL | NULL |
--| a" | b" | c |
--| a""b | c | d |
--| a",b | NULL | NULL |
--| a"b | NULL | NULL |
--| a"b | c | d |
--| a"b"c | d | e |
--| a"b,c,d | NULL | NULL |
--| a,b | NULL | NULL |
--| a\b | a\b | a\"b |

-- Values that span lines
INSERT OVERWRITE DIRECTORY '${tmp}/2' USING text SELECT 'h,"i\r\nj",k\r\na,"b\r\nc",d\r\n\r\n  \r\n"x"y\r\n1,2,"3\r\n\r\n"\r';
CREATE OR REPLACE TEMP VIEW v USING csv OPTIONS (path '${tmp}/2', multiLine 'true', header 'true');
SELECT * FROM v;
--= h: string | i\nj: string | k: string
--|    | NULL | NULL |
--| "x"y | NULL | NULL |
--| 1 | 2 | 3\n\n |
--| a | b\nc | d |

-- Spaces, NULLs and comments
INSERT OVERWRITE DIRECTORY '${tmp}/3' USING text SELECT ' a , "b" ,  \n" a ",b\t,""\n# note\nNA,"NA",';
CREATE OR REPLACE TEMP VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${tmp}/3', ignoreLeadingWhiteSpace 'true', ignoreTrailingWhiteSpace 'true', comment '#');
SELECT * FROM v;
--= a: string | b: string | c: string
--|  a  | b | NULL |
--| NA | NA | NULL |
--| a | b | NULL |
CREATE OR REPLACE TEMP VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${tmp}/3', nullValue 'NA', emptyValue 'E');
SELECT * FROM v;
--= a: string | b: string | c: string
--|  a  |  "b"  |    |
--|  a  | b\t | E |
--| # note | NULL | NULL |
--| NULL | NULL | NULL |
CREATE OR REPLACE TEMP VIEW v (a STRING, b STRING, c STRING) USING csv OPTIONS (path '${tmp}/3', nullValue 'NA');
SELECT * FROM v;
--= a: string | b: string | c: string
--|  a  |  "b"  |    |
--|  a  | b\t |  |
--| # note | NULL | NULL |
--| NULL | NULL | NULL |

-- Separators
INSERT OVERWRITE DIRECTORY '${tmp}/4' USING text SELECT 'a||b|c||"d||e"\r1||||3;4\t5';
CREATE OR REPLACE TEMP VIEW v USING csv OPTIONS (path '${tmp}/4', sep '||');
SELECT * FROM v;
--= _c0: string | _c1: string | _c2: string
--| 1 | NULL | 3;4\t5 |
--| a | b|c | d||e |
CREATE OR REPLACE TEMP VIEW v USING csv OPTIONS (path '${tmp}/4', sep '\\t', lineSep ';');
SELECT * FROM v;
--= _c0: string
--| 4 |
--| a||b|c||"d||e"\r1||||3 |

-- Inference
INSERT OVERWRITE DIRECTORY '${tmp}/5' USING text SELECT '1, 1,1e3,1d,99999999999999999999,true,2020-01-01,2020-01-01 10:00,2020-1-1,+1,NaN,Inf,"1,000",2020-01-01T10:00:00+01:00,0x10,01,.5,2020/01/01,inf,1.,';
CREATE OR REPLACE TEMP VIEW v USING csv OPTIONS (path '${tmp}/5', inferSchema 'true');
SELECT * FROM v;
--= _c0: int | _c1: double | _c2: double | _c3: double | _c4: decimal(20,0) | _c5: boolean | _c6: date | _c7: timestamp | _c8: timestamp | _c9: int | _c10: double | _c11: double | _c12: string | _c13: timestamp | _c14: string | _c15: int | _c16: double | _c17: string | _c18: string | _c19: decimal(1,0) | _c20: string
--| 1 | 1.0 | 1000.0 | 1.0 | 99999999999999999999 | true | 2020-01-01 | 2020-01-01 10:00:00 | 2020-01-01 00:00:00 | 1 | NaN | Infinity | 1,000 | 2020-01-01 09:00:00 | 0x10 | 1 | 0.5 | 2020/01/01 | inf | 1 | NULL |
CREATE OR REPLACE TEMP VIEW v USING csv OPTIONS (path '${tmp}/5', inferSchema 'true', dateFormat 'yyyy/MM/dd');
SELECT * FROM v;
--= _c0: int | _c1: double | _c2: double | _c3: double | _c4: decimal(20,0) | _c5: boolean | _c6: timestamp | _c7: timestamp | _c8: timestamp | _c9: int | _c10: double | _c11: double | _c12: string | _c13: timestamp | _c14: string | _c15: int | _c16: double | _c17: date | _c18: string | _c19: decimal(1,0) | _c20: string
--| 1 | 1.0 | 1000.0 | 1.0 | 99999999999999999999 | true | 2020-01-01 00:00:00 | 2020-01-01 10:00:00 | 2020-01-01 00:00:00 | 1 | NaN | Infinity | 1,000 | 2020-01-01 09:00:00 | 0x10 | 1 | 0.5 | 2020-01-01 | inf | 1 | NULL |
CREATE OR REPLACE TEMP VIEW v USING csv OPTIONS (path '${tmp}/5', inferSchema 'true', preferDate 'false', timeZone 'Asia/Tokyo');
SELECT * FROM v;
--= _c0: int | _c1: double | _c2: double | _c3: double | _c4: decimal(20,0) | _c5: boolean | _c6: timestamp | _c7: timestamp | _c8: timestamp | _c9: int | _c10: double | _c11: double | _c12: string | _c13: timestamp | _c14: string | _c15: int | _c16: double | _c17: string | _c18: string | _c19: decimal(1,0) | _c20: string
--| 1 | 1.0 | 1000.0 | 1.0 | 99999999999999999999 | true | 2019-12-31 15:00:00 | 2020-01-01 01:00:00 | 2019-12-31 15:00:00 | 1 | NaN | Infinity | 1,000 | 2020-01-01 09:00:00 | 0x10 | 1 | 0.5 | 2020/01/01 | inf | 1 | NULL |

-- Types widen
INSERT OVERWRITE DIRECTORY '${tmp}/6' USING text SELECT '1,1,2020-01-01,1,99999999999999999999,2020-01-01,true,1,\n1.5,9999999999,2020-01-01 10:00:00,true,1,x,1,,2';
CREATE OR REPLACE TEMP VIEW v USING csv OPTIONS (path '${tmp}/6', inferSchema 'true');
SELECT * FROM v;
--= _c0: double | _c1: bigint | _c2: timestamp | _c3: string | _c4: decimal(20,0) | _c5: string | _c6: string | _c7: int | _c8: int
--| 1.0 | 1 | 2020-01-01 00:00:00 | 1 | 99999999999999999999 | 2020-01-01 | true | 1 | NULL |
--| 1.5 | 9999999999 | 2020-01-01 10:00:00 | true | 1 | x | 1 | NULL | 2 |

-- Conversions
INSERT OVERWRITE DIRECTORY '${tmp}/7' USING text SELECT ' 1, 1.5,"1,000.5",2020-1-1 x, true,2020-01-01 1:2:3,2020-01-01T01:02:03Z\n1.0,1f, 1,20200101,TRUE,2020,2020-01-01\n2147483648,-0,0.05,2021-02-29,no,x,x\n-2147483648,1e400,1e2,,false,,';
CREATE OR REPLACE TEMP VIEW v (a INT, b DOUBLE, c DECIMAL(10,1), d DATE, e BOOLEAN, f TIMESTAMP, g TIMESTAMP_NTZ) USING csv OPTIONS (path '${tmp}/7');
SELECT * FROM v;
--= a: int | b: double | c: decimal(10,1) | d: date | e: boolean | f: timestamp | g: timestamp_ntz
--| -2147483648 | Infinity | 100.0 | NULL | false | NULL | NULL |
--| NULL | -0.0 | 0.1 | NULL | NULL | NULL | NULL |
--| NULL | 1.0 | NULL | NULL | true | 2020-01-01 00:00:00 | 2020-01-01 00:00:00 |
--| NULL | 1.5 | 1000.5 | 2020-01-01 | NULL | 2020-01-01 01:02:03 | NULL |

-- Headers
INSERT OVERWRITE DIRECTORY '${tmp}/8' USING text SELECT '﻿a,A,,b,a\n1,2,3,4,5';
CREATE OR REPLACE TEMP VIEW v USING csv OPTIONS (path '${tmp}/8', header 'true', inferSchema 'true');
SELECT * FROM v;
--= a0: int | A1: int | _c2: int | b: int | a4: int
--| 1 | 2 | 3 | 4 | 5 |
CREATE OR REPLACE TEMP VIEW v (x INT, y INT) USING csv OPTIONS (path '${tmp}/8', header 'true');
SELECT * FROM v;
--= x: int | y: int
--| 1 | 2 |
CREATE OR REPLACE TEMP VIEW v (x INT, y INT) USING csv OPTIONS (path '${tmp}/8', header 'true', enforceSchema 'false');
SELECT * FROM v;
--! FAILED_READ_FILE.NO_HINT

-- Modes
INSERT OVERWRITE DIRECTORY '${tmp}/9' USING text SELECT '1,2,3\n1\nx,2\n1,2\n3,y';
CREATE OR REPLACE TEMP VIEW v (a INT, b INT, _corrupt_record STRING) USING csv OPTIONS (path '${tmp}/9');
SELECT * FROM v;
--= a: int | b: int | _corrupt_record: string
--| 1 | 2 | 1,2,3 |
--| 1 | 2 | NULL |
--| 1 | NULL | 1 |
--| 3 | NULL | 3,y |
--| NULL | 2 | x,2 |
CREATE OR REPLACE TEMP VIEW v (bad STRING, a INT, b INT) USING csv OPTIONS (path '${tmp}/9', columnNameOfCorruptRecord 'bad');
SELECT * FROM v;
--= bad: string | a: int | b: int
--| 1 | 1 | NULL |
--| 1,2,3 | 1 | 2 |
--| 3,y | 3 | NULL |
--| NULL | 1 | 2 |
--| x,2 | NULL | 2 |
CREATE OR REPLACE TEMP VIEW v (a INT, b INT) USING csv OPTIONS (path '${tmp}/9', mode 'DROPMALFORMED');
SELECT * FROM v;
--= a: int | b: int
--| 1 | 2 |
SELECT a FROM v;
--= a: int
--| 1 |
--| 1 |
--| 1 |
--| 3 |
SELECT count(*) FROM v;
--= count(1): bigint
--| 5 |
CREATE OR REPLACE TEMP VIEW v (a INT, b INT) USING csv OPTIONS (path '${tmp}/9', mode 'FAILFAST');
SELECT * FROM v;
--! FAILED_READ_FILE.NO_HINT
CREATE OR REPLACE TEMP VIEW v (a INT, b INT, _corrupt_record STRING) USING csv OPTIONS (path '${tmp}/9');
SELECT _corrupt_record FROM v;
--! UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN
CREATE OR REPLACE TEMP VIEW v (a INT, b INT) USING csv OPTIONS (path '${tmp}/9', mode 'DROPMALFORMED', multiLine 'true');
SELECT a FROM v;
--= a: int
--| 1 |
--| 3 |
CREATE OR REPLACE TEMP VIEW v (a INT, b INT) USING csv OPTIONS (path '${tmp}/9');
SELECT b FROM v WHERE a = 1;
--= b: int
--| 2 |
--| 2 |
--| NULL |

-- Every type
INSERT OVERWRITE DIRECTORY '${tmp}/10' USING csv OPTIONS (header 'true') SELECT true AS a, 1Y AS b, 2S AS c, 3 AS d, 4L AS e, 1.5F AS f, 1e10 AS g, 1.50 AS h, 12345678901234567890.5 AS i, 'é,"' AS j, DATE '2020-02-29' AS k, TIMESTAMP '2020-01-01 01:02:03.456789' AS l, TIMESTAMP_NTZ '2020-01-01 01:02:03' AS m, INTERVAL '1-2' YEAR TO MONTH AS n, INTERVAL '1 02' DAY TO HOUR AS o, CAST(NULL AS INT) AS p, double('-inf') AS q, x'4142' AS r;
SELECT * FROM text.`${tmp}/10`;
--= value: string
--| a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r |
--| true,1,2,3,4,1.5,1.0E10,1.50,12345678901234567890.5,"é,\"",2020-02-29,2020-01-01T01:02:03.456Z,2020-01-01T01:02:03.000,INTERVAL '1-2' YEAR TO MONTH,INTERVAL '1 02' DAY TO HOUR,,-Infinity,[41 42] |
CREATE OR REPLACE TEMP VIEW v (a BOOLEAN, b TINYINT, c SMALLINT, d INT, e BIGINT, f FLOAT, g DOUBLE, h DECIMAL(3,2), i DECIMAL(21,1), j STRING, k DATE, l TIMESTAMP, m TIMESTAMP_NTZ, n INTERVAL YEAR TO MONTH, o INTERVAL DAY TO HOUR, p INT, q DOUBLE, r BINARY) USING csv OPTIONS (path '${tmp}/10', header 'true');
SELECT * FROM v;
--= a: boolean | b: tinyint | c: smallint | d: int | e: bigint | f: float | g: double | h: decimal(3,2) | i: decimal(21,1) | j: string | k: date | l: timestamp | m: timestamp_ntz | n: interval year to month | o: interval day to hour | p: int | q: double | r: binary
--| true | 1 | 2 | 3 | 4 | 1.5 | 1.0E10 | 1.50 | 12345678901234567890.5 | é," | 2020-02-29 | 2020-01-01 01:02:03.456 | 2020-01-01 01:02:03 | INTERVAL '1-2' YEAR TO MONTH | INTERVAL '1 02' DAY TO HOUR | NULL | -Infinity | [5B 34 31 20 34 32 5D] |

-- Quoting
INSERT OVERWRITE DIRECTORY '${tmp}/11' USING csv SELECT * FROM VALUES (' a ', '', NULL), ('#a', 'a"b', 'a\\b'), ('a;b', 'a,\\b', 'x') AS t (a, b, c);
SELECT * FROM text.`${tmp}/11`;
--= value: string
--| "#a","a\"b",a\b |
--| a,"", |
--| a;b,"a,\\b",x |

-- Other quoting
INSERT OVERWRITE DIRECTORY '${tmp}/12' USING csv OPTIONS (quoteAll 'true', escape '"', nullValue 'NA') SELECT * FROM VALUES (' a ', '', NULL), ('#a', 'a"b', 'a\\b'), ('a;b', 'a,\\b', 'x') AS t (a, b, c);
SELECT * FROM text.`${tmp}/12`;
--= value: string
--| "#a","a""b","a\b" |
--| "a","","NA" |
--| "a;b","a,\b","x" |

-- Other options
INSERT OVERWRITE DIRECTORY '${tmp}/13' USING csv OPTIONS (sep ';', escapeQuotes 'false', emptyValue 'E', ignoreLeadingWhiteSpace 'false', compression 'gzip') SELECT * FROM VALUES (' a ', '', NULL), ('#a', 'a"b', 'a\\b'), ('a;b', 'a,\\b', 'x') AS t (a, b, c);
SELECT * FROM text.`${tmp}/13`;
--= value: string
--|  a;E; |
--| "#a";a"b;a\b |
--| "a;b";a,\b;x |

-- Patterns
INSERT OVERWRITE DIRECTORY '${tmp}/14' USING csv OPTIONS (dateFormat 'dd/MM/yyyy', timestampFormat 'd MMM, yyyy HH:mm', timeZone 'Asia/Tokyo') SELECT DATE '2020-02-01' AS d, TIMESTAMP '2020-02-01 10:00:00' AS t;
SELECT * FROM text.`${tmp}/14`;
--= value: string
--| 01/02/2020,"1 Feb, 2020 19:00" |
CREATE OR REPLACE TEMP VIEW v (d DATE, t TIMESTAMP) USING csv OPTIONS (path '${tmp}/14', dateFormat 'dd/MM/yyyy', timestampFormat 'd MMM, yyyy HH:mm');
SELECT * FROM v;
--= d: date | t: timestamp
--| 2020-02-01 | 2020-02-01 19:00:00 |
CREATE OR REPLACE TEMP VIEW v (d DATE, t TIMESTAMP) USING csv OPTIONS (path '${tmp}/14');
SELECT * FROM v;
--= d: date | t: timestamp
--| NULL | NULL |

-- Functions
SELECT from_csv(s, 'a INT, b STRING') FROM VALUES ('1,x'), (''), (NULL), ('y,"a\nb"'), ('1,2,3') AS t (s);
--= from_csv(s): struct<a:int,b:string>
--| NULL |
--| {1, 2} |
--| {1, x} |
--| {NULL, NULL} |
--| {NULL, a\nb} |
SELECT from_csv('x', 'a INT', map('mode', 'FAILFAST'));
--! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION
SELECT from_csv('x', 'a INT', map('mode', 'DROPMALFORMED'));
--! PARSE_MODE_UNSUPPORTED
SELECT from_csv('x', 1);
--! INVALID_SCHEMA.NON_STRING_LITERAL
SELECT from_csv('x', 'a INT', 1);
--! INVALID_OPTIONS.NON_MAP_FUNCTION
SELECT schema_of_csv('1,,a,2020-01-01'), schema_of_csv('1|2.5', map('sep', '|'));
--= schema_of_csv(1,,a,2020-01-01): string | schema_of_csv(1|2.5): string
--| STRUCT<_c0: INT, _c1: STRING, _c2: STRING, _c3: DATE> | STRUCT<_c0: INT, _c1: DOUBLE> |
SELECT to_csv(named_struct('a', array(1, NULL), 'b', map('k', 1, 'l', NULL), 'c', struct(1, 'x'), 'd', 0.00000001, 'e', NULL)) AS x;
--= x: string
--| "[1,]","{k -> 1, l ->}","{1, x}",1E-8, |
SELECT to_csv(1);
--! DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE
