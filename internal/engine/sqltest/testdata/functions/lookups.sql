-- Long constant maps and arrays are searched by hash.
SELECT sum(map_from_arrays(sequence(0L, 90, 3), sequence(100, 130))[id]) AS a, count_if(array_contains(transform(sequence(1, 40), x -> string(x * 2)), string(id))) AS b, sum(array_position(array_repeat(7.0D, 20) || array(-0.0D, NULL), double(id))) AS c FROM range(100);
--= a: bigint | b: bigint | c: bigint
--| 3565 | 40 | 22 |
