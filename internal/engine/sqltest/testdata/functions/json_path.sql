CREATE TEMP VIEW docs AS SELECT * FROM VALUES ('{"a":[{"b":"x"},{"b":[1.50,1e2]},{"c":null}],"d e":"\\u00e9\\n😀"}'), ('{"a":null,"a":{"b":[[1],[2,[3]]]}} trailing'), ("{'a':['x\ty😀']}"), ('{"a":1,"b":x}'), ('[1,[2],"a"]'), ('null'), (''), (NULL) t(j);
SELECT get_json_object(j, '$') AS a, get_json_object(j, '$.a') AS b, get_json_object(j, '$.a[0]') AS c, get_json_object(j, "$['d e']") AS d, get_json_object(j, '$[1][0]') AS e, get_json_object(j, 'a') AS f FROM docs;
--= a: string | b: string | c: string | d: string | e: string | f: string
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| [1,[2],"a"] | NULL | NULL | NULL | 2 | NULL |
--| null | NULL | NULL | NULL | NULL | NULL |
--| {"a":["x\ty\uD83D\uDE00"]} | ["x\ty\uD83D\uDE00"] | x\ty😀 | NULL | NULL | NULL |
--| {"a":[{"b":"x"},{"b":[1.5,100.0]},{"c":null}],"d e":"é\n\uD83D\uDE00"} | [{"b":"x"},{"b":[1.5,100.0]},{"c":null}] | {"b":"x"} | é\n😀 | NULL | NULL |
--| {"a":null,"a":{"b":[[1],[2,[3]]]}} | {"b":[[1],[2,[3]]]} | NULL | NULL | NULL | NULL |
SELECT get_json_object(j, '$.a[*]') AS a, get_json_object(j, '$.a[*].b') AS b, get_json_object(j, '$.a[*].b[*]') AS c, get_json_object(j, '$.a.b[*][*]') AS d, get_json_object(j, '$.a.b[0][*]') AS e, get_json_object(j, '$.*') AS f FROM docs;
--= a: string | b: string | c: string | d: string | e: string | f: string
--| "x\ty😀" | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | [1,2,3] | [1] | NULL |
--| [{"b":"x"},{"b":[1.5,100.0]},{"c":null}] | ["x",[1.5,100.0]] | [1.5,100.0] | NULL | NULL | NULL |
SELECT json_tuple(j, 'a', 'd e', 'a', string(NULL)) FROM docs;
--= c0: string | c1: string | c2: string | c3: string
--| NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL |
--| ["x\ty\uD83D\uDE00"] | NULL | ["x\ty\uD83D\uDE00"] | NULL |
--| [{"b":"x"},{"b":[1.5,100.0]},{"c":null}] | é\n😀 | [{"b":"x"},{"b":[1.5,100.0]},{"c":null}] | NULL |
--| {"b":[[1],[2,[3]]]} | NULL | {"b":[[1],[2,[3]]]} | NULL |
SELECT json_array_length(j), json_object_keys(j) FROM docs;
--= json_array_length(j): int | json_object_keys(j): array<string>
--| 3 | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | [a, a] |
--| NULL | [a, d e] |
--| NULL | [a] |
SELECT json_array_length(repeat('[', 900) || repeat(']', 900)) AS deep, json_array_length(repeat('[', 100000) || repeat(']', 100000)) AS too_deep;
--= deep: int | too_deep: int
--| 1 | NULL |
SELECT json_tuple('{}', 1);
--! DATATYPE_MISMATCH.NON_STRING_TYPE
