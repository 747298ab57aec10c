CREATE TEMP VIEW docs AS SELECT parse_json(j) AS v FROM VALUES ('{"b":1.50,"a":1e2,"c":100000000000000000000,"d":[1,-300,70000,5000000000],"e":"é\\n😀"}'), ('{"a":"12","d":[{"x":true},null,"s"],"h h":{}}'), ('[1,1.5]'), ('"text"'), ('null'), (NULL) t(j);
SELECT v, string(v) AS text, schema_of_variant(v), is_variant_null(v) FROM docs;
--= v: variant | text: string | schema_of_variant(v): string | is_variant_null(v): boolean
--| "text" | text | STRING | false |
--| NULL | NULL | NULL | false |
--| [1,1.5] | [1,1.5] | ARRAY<DECIMAL(21,1)> | false |
--| null | NULL | VOID | true |
--| {"a":"12","d":[{"x":true},null,"s"],"h h":{}} | {"a":"12","d":[{"x":true},null,"s"],"h h":{}} | OBJECT<a: STRING, d: ARRAY<VARIANT>, `h h`: OBJECT<>> | false |
--| {"a":100.0,"b":1.5,"c":100000000000000000000,"d":[1,-300,70000,5000000000],"e":"é\n😀"} | {"a":100.0,"b":1.5,"c":100000000000000000000,"d":[1,-300,70000,5000000000],"e":"é\n😀"} | OBJECT<a: DOUBLE, b: DECIMAL(2,1), c: DECIMAL(21,0), d: ARRAY<BIGINT>, e: STRING> | false |
SELECT variant_get(v, '$.a', 'int'), variant_get(v, '$.b', 'string'), variant_get(v, '$.d[1]'), try_variant_get(v, '$.d', 'array<smallint>'), try_variant_get(v, '$["e"]', 'date'), v:d[0].x::boolean AS x FROM docs;
--= variant_get(v, $.a): int | variant_get(v, $.b): string | variant_get(v, $.d[1]): variant | try_variant_get(v, $.d): array<smallint> | try_variant_get(v, $["e"]): date | x: boolean
--| 100 | 1.5 | -300 | [1, -300, NULL, NULL] | NULL | NULL |
--| 12 | NULL | null | [NULL, NULL, NULL] | NULL | true |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL |
SELECT try_cast(v AS STRUCT<a: DOUBLE, d: ARRAY<STRING>, z: VARIANT>) AS s, try_cast(v AS MAP<STRING, DECIMAL(5,1)>) AS m FROM docs;
--= s: struct<a:double,d:array<string>,z:variant> | m: map<string,decimal(5,1)>
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| {100.0, [1, -300, 70000, 5000000000], NULL} | {a -> 100.0, b -> 1.5, c -> NULL, d -> NULL, e -> NULL} |
--| {12.0, [{"x":true}, NULL, s], NULL} | {a -> 12.0, d -> NULL, h h -> NULL} |
SELECT schema_of_variant_agg(v), schema_of_variant_agg(v) FILTER (WHERE v:a IS NOT NULL) AS objects FROM docs;
--= schema_of_variant_agg(v): string | objects: string
--| VARIANT | OBJECT<a: VARIANT, b: DECIMAL(2,1), c: DECIMAL(21,0), d: ARRAY<VARIANT>, e: STRING, `h h`: OBJECT<>> |
SELECT pos, key, value FROM docs, LATERAL variant_explode(v);
--= pos: int | key: string | value: variant
--| 0 | NULL | 1 |
--| 0 | a | "12" |
--| 0 | a | 100.0 |
--| 1 | NULL | 1.5 |
--| 1 | b | 1.5 |
--| 1 | d | [{"x":true},null,"s"] |
--| 2 | c | 100000000000000000000 |
--| 2 | h h | {} |
--| 3 | d | [1,-300,70000,5000000000] |
--| 4 | e | "é\n😀" |
SELECT * FROM variant_explode_outer(parse_json('1'));
--= pos: int | key: string | value: variant
--| NULL | NULL | NULL |
SELECT to_variant_object(named_struct('d', DATE'2020-01-01', 't', TIMESTAMP'2020-01-01 01:02:03.5', 'n', TIMESTAMP_NTZ'2020-01-01 01:02:03', 'b', X'0102', 'f', 1.5F, 'x', double('nan'), 'm', map('a', 1Y), 'z', 100.00)) AS v;
--= v: variant
--| {"b":"AQI=","d":"2020-01-01","f":1.5,"m":{"a":1},"n":"2020-01-01 01:02:03","t":"2020-01-01 01:02:03.5+00:00","x":"NaN","z":100} |
-- More than 255 members, keys and bytes take wider headers.
SELECT variant_get(v, '$.k299', 'string') AS last, md5(string(v)) AS whole FROM (SELECT to_variant_object(map_from_entries(collect_list(('k' || id, repeat('x', int(id)))))) AS v FROM range(300));
--= last: string | whole: string
--| xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx | 1f6b1ddad1de1d3e82c9134b5c0fc170 |
SELECT try_parse_json(j) FROM VALUES ('1 2'), ("'a'"), (''), ('{"a":1,"a":2}'), (repeat('[', 5000)) t(j);
--= try_parse_json(j): variant
--| 1 |
--| NULL |
--| NULL |
--| NULL |
--| NULL |
SELECT parse_json('{');
--! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION
SELECT variant_get(parse_json('1'), 'a', 'int');
--! INVALID_VARIANT_GET_PATH
SELECT variant_get(parse_json('"a"'), '$', 'int');
--! INVALID_VARIANT_CAST
SELECT to_variant_object(1);
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION
SET spark.sql.variant.allowDuplicateKeys = true;
--= key: string | value: string
--| spark.sql.variant.allowDuplicateKeys | true |
SELECT parse_json('{"a":1,"b":0,"a":2}') AS v;
--= v: variant
--| {"a":2,"b":0} |
