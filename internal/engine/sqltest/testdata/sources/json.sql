-- Records
INSERT OVERWRITE DIRECTORY '${tmp}/1' USING text SELECT '{"a":1,"b":{"x":1.0, "y":[1, "a"]},"c":1e2}\n[{"a":2},{"a":"x"}]\n3\n{"a":1}{"a":2}\n{"a":1} x\n[]\nnull\n{"a":1,\n[1]\n{"a":1,"a":2}\n{\'a\':3}\n{"a":""}\n{"a":1.5,"b":"s"}\n \n[null]\n{"A":1,"b":"\\u00e9\\ud83d\\ude00\\n\\/"}';
CREATE OR REPLACE TEMP VIEW v (a INT, b STRING, c STRING, _corrupt_record STRING) USING json OPTIONS (path '${tmp}/1');
SELECT * FROM v;
--= a: int | b: string | c: string | _corrupt_record: string
--| 1 | NULL | NULL | NULL |
--| 1 | NULL | NULL | NULL |
--| 1 | {"x":1.0, "y":[1, "a"]} | 1e2 | NULL |
--| 2 | NULL | NULL | NULL |
--| 2 | NULL | NULL | [{"a":2},{"a":"x"}] |
--| 3 | NULL | NULL | NULL |
--| NULL | NULL | NULL | 3 |
--| NULL | NULL | NULL | [1] |
--| NULL | NULL | NULL | [null] |
--| NULL | NULL | NULL | [{"a":2},{"a":"x"}] |
--| NULL | NULL | NULL | null |
--| NULL | NULL | NULL | {"a":""} |
--| NULL | NULL | NULL | {"a":1, |
--| NULL | s | NULL | {"a":1.5,"b":"s"} |
--| NULL | é😀\n/ | NULL | NULL |
CREATE OR REPLACE TEMP VIEW v (a INT) USING json OPTIONS (path '${tmp}/1', mode 'DROPMALFORMED');
SELECT * FROM v;
--= a: int
--| 1 |
--| 1 |
--| 1 |
--| 2 |
--| 3 |
--| NULL |
CREATE OR REPLACE TEMP VIEW v (a INT) USING json OPTIONS (path '${tmp}/1', mode 'FAILFAST');
SELECT * FROM v;
--! FAILED_READ_FILE.NO_HINT
CREATE OR REPLACE TEMP VIEW v (a INT) USING json OPTIONS (path '${tmp}/1');
SELECT count(*) FROM v;
--= count(1): bigint
--| 15 |

-- Values that fit in part
INSERT OVERWRITE DIRECTORY '${tmp}/2' USING text SELECT '{"a":[1,"x",3],"b":{"x":"q","y":2},"d":1}\n{"c":{"k":"x","l":1},"d":2}\n{"a":1,"b":[],"d":"1"}\n{"e":"NaN","f":"1,000.5","g":5,"h":"2020-1-1"}\n{"e":"1.5","f":1.25,"g":"2020-01-01","h":5}\n{"e":NaN,"h":"123","c":{"k":null}}\n{"i":[{"x":"q","y":1},{"x":2},null]}';
CREATE OR REPLACE TEMP VIEW v (a ARRAY<INT>, b STRUCT<x: INT, y: INT>, c MAP<STRING, INT>, d INT, e DOUBLE, f DECIMAL(10,1), g TIMESTAMP, h DATE, i ARRAY<STRUCT<x: INT, y: INT>>) USING json OPTIONS (path '${tmp}/2');
SELECT * FROM v;
--= a: array<int> | b: struct<x:int,y:int> | c: map<string,int> | d: int | e: double | f: decimal(10,1) | g: timestamp | h: date | i: array<struct<x:int,y:int>>
--| NULL | NULL | NULL | 2 | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | 1.3 | 2020-01-01 00:00:00 | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | [{NULL, 1}, {2, NULL}, NULL] |
--| NULL | NULL | NULL | NULL | NaN | 1000.5 | 1970-01-01 00:00:05 | 2020-01-01 | NULL |
--| NULL | NULL | {k -> NULL} | NULL | NaN | NULL | NULL | 1970-05-04 | NULL |
--| NULL | {NULL, 2} | NULL | 1 | NULL | NULL | NULL | NULL | NULL |

-- Inference
INSERT OVERWRITE DIRECTORY '${tmp}/3' USING text SELECT '{"z":null,"a":[],"b":{},"c":99999999999999999999,"d":"","e":[1,1.5],"f":"2020-01-01 00:00:00","g":1,"h":[[]],"i":1.50}\n{"c":1,"d":1,"g":{"a":1},"j":[{"x":1},{"y":true}]}\n{"lost":1,';
CREATE OR REPLACE TEMP VIEW v USING json OPTIONS (path '${tmp}/3');
SELECT * FROM v;
--= _corrupt_record: string | a: array<string> | c: decimal(20,0) | d: bigint | e: array<double> | f: string | g: string | h: array<array<string>> | i: double | j: array<struct<x:bigint,y:boolean>> | z: string
--| NULL | NULL | 1 | 1 | NULL | NULL | {"a":1} | NULL | NULL | [{1, NULL}, {NULL, true}] | NULL |
--| {"lost":1, | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| {"z":null,"a":[],"b":{},"c":99999999999999999999,"d":"","e":[1,1.5],"f":"2020-01-01 00:00:00","g":1,"h":[[]],"i":1.50} | [] | 99999999999999999999 | NULL | [1.0, 1.5] | 2020-01-01 00:00:00 | 1 | [[]] | 1.5 | NULL | NULL |
CREATE OR REPLACE TEMP VIEW v USING json OPTIONS (path '${tmp}/3', primitivesAsString 'true', mode 'DROPMALFORMED');
SELECT * FROM v;
--= a: array<string> | c: string | d: string | e: array<string> | f: string | g: string | h: array<array<string>> | i: string | j: array<struct<x:string,y:string>> | z: string
--| NULL | 1 | 1 | NULL | NULL | {"a":1} | NULL | NULL | [{1, NULL}, {NULL, true}] | NULL |
--| [] | 99999999999999999999 |  | [1, 1.5] | 2020-01-01 00:00:00 | 1 | [[]] | 1.50 | NULL | NULL |
CREATE OR REPLACE TEMP VIEW v USING json OPTIONS (path '${tmp}/3', prefersDecimal 'true', inferTimestamp 'true', dropFieldIfAllNull 'true', mode 'DROPMALFORMED');
SELECT * FROM v;
--= c: decimal(20,0) | d: bigint | e: array<decimal(21,1)> | f: timestamp | g: string | i: decimal(3,2) | j: array<struct<x:bigint,y:boolean>>
--| 1 | 1 | NULL | NULL | {"a":1} | NULL | [{1, NULL}, {NULL, true}] |

-- A record a file
INSERT OVERWRITE DIRECTORY '${tmp}/4' USING text SELECT '[{\n"a":1},{"a":"x"},\n{"a":3}]';
CREATE OR REPLACE TEMP VIEW v USING json OPTIONS (path '${tmp}/4', multiLine 'true');
SELECT * FROM v;
--= a: string
--| 1 |
--| 3 |
--| x |
CREATE OR REPLACE TEMP VIEW v (a INT) USING json OPTIONS (path '${tmp}/4', multiLine 'true');
SELECT * FROM v;
--= a: int
--| 1 |
--| 3 |
--| NULL |
CREATE OR REPLACE TEMP VIEW v (a INT) USING json OPTIONS (path '${tmp}/4');
SELECT * FROM v;
--= a: int
--| 3 |
--| NULL |
--| NULL |

-- Dialects
INSERT OVERWRITE DIRECTORY '${tmp}/5' USING text SELECT '{a:1}\n{"a":01}\n{"a":/* one */2} // two\n{"s":"\\q"}\n{"s":"\t"}\n{\'a\':3}\n{"a":4,}';
CREATE OR REPLACE TEMP VIEW v (a INT, s STRING) USING json OPTIONS (path '${tmp}/5');
SELECT * FROM v;
--= a: int | s: string
--| 3 | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
CREATE OR REPLACE TEMP VIEW v (a INT, s STRING) USING json OPTIONS (path '${tmp}/5', allowUnquotedFieldNames 'true', allowNumericLeadingZeros 'true', allowComments 'true', allowBackslashEscapingAnyCharacter 'true', allowUnquotedControlChars 'true', allowSingleQuotes 'false');
SELECT * FROM v;
--= a: int | s: string
--| 1 | NULL |
--| 1 | NULL |
--| 2 | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | \t |
--| NULL | q |

-- Every type
INSERT OVERWRITE DIRECTORY '${tmp}/6' USING json SELECT true AS a, 1Y AS b, 2S AS c, 3 AS d, 4L AS e, 1.5F AS f, 1e10 AS g, 1.50 AS h, 12345678901234567890.5 AS i, 'é,"' AS j, DATE '2020-02-29' AS k, TIMESTAMP '2020-01-01 01:02:03.456789' AS l, TIMESTAMP_NTZ '2020-01-01 01:02:03' AS m, INTERVAL '1-2' YEAR TO MONTH AS n, INTERVAL '1 02' DAY TO HOUR AS o, CAST(NULL AS INT) AS p, double('-inf') AS q, x'4142' AS r, array(1, NULL) AS s, map('k', struct(1 AS x)) AS t;
SELECT * FROM text.`${tmp}/6`;
--= value: string
--| {"a":true,"b":1,"c":2,"d":3,"e":4,"f":1.5,"g":1.0E10,"h":1.50,"i":12345678901234567890.5,"j":"é,\"","k":"2020-02-29","l":"2020-01-01T01:02:03.456Z","m":"2020-01-01T01:02:03.000","n":"INTERVAL '1-2' YEAR TO MONTH","o":"INTERVAL '1 02' DAY TO HOUR","q":"-Infinity","r":"QUI=","s":[1,null],"t":{"k":{"x":1}}} |
CREATE OR REPLACE TEMP VIEW v (a BOOLEAN, b TINYINT, c SMALLINT, d INT, e BIGINT, f FLOAT, g DOUBLE, h DECIMAL(3,2), i DECIMAL(21,1), j STRING, k DATE, l TIMESTAMP, m TIMESTAMP_NTZ, n INTERVAL YEAR TO MONTH, o INTERVAL DAY TO HOUR, p INT, q DOUBLE, r BINARY, s ARRAY<INT>, t MAP<STRING, STRUCT<x: INT>>) USING json OPTIONS (path '${tmp}/6');
SELECT * FROM v;
--= a: boolean | b: tinyint | c: smallint | d: int | e: bigint | f: float | g: double | h: decimal(3,2) | i: decimal(21,1) | j: string | k: date | l: timestamp | m: timestamp_ntz | n: interval year to month | o: interval day to hour | p: int | q: double | r: binary | s: array<int> | t: map<string,struct<x:int>>
--| true | 1 | 2 | 3 | 4 | 1.5 | 1.0E10 | 1.50 | 12345678901234567890.5 | é," | 2020-02-29 | 2020-01-01 01:02:03.456 | 2020-01-01 01:02:03 | INTERVAL '1-2' YEAR TO MONTH | INTERVAL '1 02' DAY TO HOUR | NULL | -Infinity | [41 42] | [1, NULL] | {k -> {1}} |

-- NULLs
INSERT OVERWRITE DIRECTORY '${tmp}/7' USING json OPTIONS (ignoreNullFields 'false', dateFormat 'dd/MM/yy', compression 'deflate') SELECT CAST(NULL AS INT) AS a, DATE '2020-02-01' AS d;
SELECT * FROM text.`${tmp}/7`;
--= value: string
--| {"a":null,"d":"01/02/20"} |

-- Functions
SELECT from_json(s, 'a INT') AS s, from_json(s, 'ARRAY<STRUCT<a: INT>>') AS a, from_json(s, 'MAP<STRING, INT>'), from_json(s, 'a STRING') AS t FROM VALUES (''), ('x'), (NULL), ('null'), ('[{"a":1}]'), ('{"a":1}'), ('{"a":"x"}'), ('{"a": [1.50, {"b" : 1e2}]}') AS t (s);
--= s: struct<a:int> | a: array<struct<a:int>> | entries: map<string,int> | t: struct<a:string>
--| NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL |
--| {1} | [{1}] | {a -> 1} | {1} |
--| {NULL} | NULL | NULL | {NULL} |
--| {NULL} | NULL | NULL | {NULL} |
--| {NULL} | [{1}] | NULL | {NULL} |
--| {NULL} | [{NULL}] | NULL | {[1.5,{"b":100.0}]} |
--| {NULL} | [{NULL}] | NULL | {x} |
SELECT from_json('x', 'a INT', map('mode', 'FAILFAST'));
--! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION
SELECT from_json('1', 'INT');
--! DATATYPE_MISMATCH.INVALID_JSON_SCHEMA
SELECT from_json('{}', 'MAP<INT, INT>');
--! DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE
SELECT from_json('{"a":{"b":[1]}}', 'a VARIANT');
--= from_json({"a":{"b":[1]}}): struct<a:variant>
--| {{"b":[1]}} |
SELECT to_json(named_struct('a', '\u0001é/', 'b', NULL, 'c', double('nan'), 'e', map(1, NULL), 'f', 0.00000001, 'i', map(DATE '2020-01-01', 1), 'j', parse_json('[1]'), 'k', map(struct(1, 'a'), 2))) AS x;
--= x: string
--| {"a":"\u0001é/","c":"NaN","e":{"1":null},"f":1E-8,"i":{"18262":1},"j":[1],"k":{"[1,a]":2}} |
SELECT to_json(named_struct('a', array(1, 2), 'b', array(), 'c', array(named_struct('x', 1))), map('pretty', 'true')) AS x;
--= x: string
--| {\n  "a" : [ 1, 2 ],\n  "b" : [ ],\n  "c" : [ {\n    "x" : 1\n  } ]\n} |
SELECT to_json(1);
--! DATATYPE_MISMATCH.INVALID_JSON_SCHEMA
SELECT schema_of_json('{"a":{},"b":[],"c":null,"d e":[{"x":1}]}'), schema_of_json('[]'), schema_of_json('1'), schema_of_json('{}');
--= schema_of_json({"a":{},"b":[],"c":null,"d e":[{"x":1}]}): string | schema_of_json([]): string | schema_of_json(1): string | schema_of_json({}): string
--| STRUCT<b: ARRAY<STRING>, c: STRING, `d e`: ARRAY<STRUCT<x: BIGINT>>> | ARRAY<STRING> | BIGINT | STRUCT<> |
SELECT schema_of_json(NULL);
--! DATATYPE_MISMATCH.UNEXPECTED_NULL
