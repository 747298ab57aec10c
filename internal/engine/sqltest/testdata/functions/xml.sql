CREATE TEMP VIEW docs AS SELECT * FROM VALUES ('<?xml version="1.0" encoding="ISO-8859-1"?><a><b x="1">2</b><b x="3">4.5</b><c>t<![CDATA[<]]>&amp;<d/>é</c></a>'), ('<n:a xmlns:n="u"> 7 </n:a>'), (''), (NULL) t(x);
SELECT xpath(x, 'a/b'), xpath(x, 'a/b/text()|a/b/@x'), xpath_string(x, 'a'), xpath_string(x, 'sum(a/b)'), xpath_boolean(x, 'a/b[@x = 3]') FROM docs;
--= xpath(x, a/b): array<string> | xpath(x, a/b/text()|a/b/@x): array<string> | xpath_string(x, a): string | xpath_string(x, sum(a/b)): string | xpath_boolean(x, a/b[@x = 3]): boolean
--| NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL |
--| [NULL, NULL] | [1, 2, 3, 4.5] | 24.5t<&é | 6.5 | true |
--| [] | [] |  7  | 0 | false |
SELECT xpath_int(x, 'a'), xpath_short(x, '70000'), xpath_long(x, 'count(//*)'), xpath_float(x, 'a/b[last()]'), xpath_number(x, 'a/c') FROM docs;
--= xpath_int(x, a): int | xpath_short(x, 70000): smallint | xpath_long(x, count(//*)): bigint | xpath_float(x, a/b[last()]): float | xpath_number(x, a/c): double
--| 0 | 4464 | 5 | 4.5 | NaN |
--| 7 | 4464 | 1 | NaN | NaN |
--| NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL |
SELECT xpath(x, x) FROM docs;
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT
SELECT from_xml(x, 'a INT, b ARRAY<STRING>, c STRUCT<_VALUE: DOUBLE, _k: STRING>, m MAP<STRING, STRING>, _id INT, d DATE, _VALUE STRING, s STRING, e STRUCT<f: INT>') AS r FROM VALUES
  ('<p id="3"><a> 1 </a><b>x</b><b/><b> y </b><c k="v">1.5</c><m z="1"><x>1</x><y>2</y></m><d>2020-01-01</d>t<s><u a="1">1</u> <v/></s><e/></p>'),
  ('<p><a>1</a><a>+2000</a><s></s><c>2</c><m/></p>'), ('<p><a>1</a>'), (''), (NULL) t(x);
--= r: struct<a:int,b:array<string>,c:struct<_VALUE:double,_k:string>,m:map<string,string>,_id:int,d:date,_VALUE:string,s:string,e:struct<f:int>>
--| NULL |
--| {1, [x, , y], {1.5, v}, {_z -> 1, x -> 1, y -> 2}, 3, 2020-01-01, t, <u a="1">1</u> <v></v>, {NULL}} |
--| {2000, NULL, {2.0, NULL}, NULL, NULL, NULL, NULL, , NULL} |
--| {NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL} |
--| {NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL} |
SELECT from_xml('<p><b>true</b><a>x</a></p>', 'a INT, b BOOLEAN, _corrupt_record STRING');
--= from_xml(<p><b>true</b><a>x</a></p>): struct<a:int,b:boolean,_corrupt_record:string>
--| {NULL, true, <p><b>true</b><a>x</a></p>} |
SELECT from_xml('<p><a>x</a></p>', 'a INT', map('mode', 'FAILFAST'));
--! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION
SELECT from_xml('<p/>', 'ARRAY<INT>');
--! DATATYPE_MISMATCH.INVALID_XML_SCHEMA
SELECT schema_of_xml('<p x="1"><a>1</a><a>2.5</a><b y="t">true</b><c/><d>2020-01-01</d><e>2020-01-01 10:00:00</e><h>1</h><h><i>1</i></h><j>a<k>1d</k>b</j><l>1</l><l u="m">2</l>x</p>') AS a, schema_of_xml('<p') AS b, schema_of_xml('<p><a k="2">1</a><a>3</a></p>', map('excludeAttribute', 'true')) AS c;
--= a: string | b: string | c: string
--| STRUCT<_VALUE: STRING, _x: BIGINT, a: ARRAY<DOUBLE>, b: STRUCT<_VALUE: BOOLEAN, _y: STRING>, c: STRING, d: DATE, e: TIMESTAMP, h: ARRAY<STRING>, j: STRUCT<_VALUE: ARRAY<STRING>, k: STRING>, l: ARRAY<STRUCT<_VALUE: BIGINT, _u: STRING>>> | STRUCT<_corrupt_record: STRING> | STRUCT<a: ARRAY<BIGINT>> |
SELECT to_xml(named_struct('a', 1, '_b', 'x"<', 'c', array(1, 2), 'd', named_struct('_VALUE', '<&>"', '_k', 1), 'e', NULL, 'f', '', 'g', map('k', 1.50), 'h', TIMESTAMP'2020-01-01 00:00:00', 'i', array(array(1)))) AS x;
--= x: string
--| <ROW b="x&quot;&lt;">\n    <a>1</a>\n    <c>1</c>\n    <c>2</c>\n    <d k="1">&lt;&amp;>"</d>\n    <f></f>\n    <g>\n        <k>1.50</k>\n    </g>\n    <h>2020-01-01T00:00:00.000Z</h>\n    <i>\n        <item>1</item>\n    </i>\n</ROW> |
SELECT to_xml(named_struct('a', NULL)) AS a, to_xml(named_struct('a', array(1, NULL), 'g', named_struct('_VALUE', 1, 'h', X'01')), map('rowTag', 'r', 'nullValue', 'N')) AS b;
--= a: string | b: string
--| <ROW/> | <r>\n    <a>1</a>\n    <a>N</a>\n    <g>1\n        <h>[01]</h>\n    </g>\n</r> |
