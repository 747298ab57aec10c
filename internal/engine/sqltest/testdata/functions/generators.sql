CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, array(1, NULL, 3), map('a', 1, 'b', NULL), array((1, 'x'), NULL)), (2, array(), map(), array()), (3, NULL, NULL, NULL), (4, array(7), map('c', 2), array((2, 'y'))) t(id, a, m, s);
SELECT id, explode(a) FROM t;
--= id: int | col: int
--| 1 | 1 |
--| 1 | 3 |
--| 1 | NULL |
--| 4 | 7 |
SELECT id, explode_outer(m) FROM t;
--= id: int | key: string | value: int
--| 1 | a | 1 |
--| 1 | b | NULL |
--| 2 | NULL | NULL |
--| 3 | NULL | NULL |
--| 4 | c | 2 |
SELECT id, posexplode(m) FROM t WHERE id <> 1;
--= id: int | pos: int | key: string | value: int
--| 4 | 0 | c | 2 |
SELECT id, posexplode_outer(a) FROM t;
--= id: int | pos: int | col: int
--| 1 | 0 | 1 |
--| 1 | 1 | NULL |
--| 1 | 2 | 3 |
--| 2 | NULL | NULL |
--| 3 | NULL | NULL |
--| 4 | 0 | 7 |
SELECT id, inline(s) FROM t;
--= id: int | col1: int | col2: string
--| 1 | 1 | x |
--| 1 | NULL | NULL |
--| 4 | 2 | y |
SELECT id, inline_outer(s) FROM t;
--= id: int | col1: int | col2: string
--| 1 | 1 | x |
--| 1 | NULL | NULL |
--| 2 | NULL | NULL |
--| 3 | NULL | NULL |
--| 4 | 2 | y |
SELECT id, stack(2, id, 'a', NULL, 'b') FROM t;
--= id: int | col0: int | col1: string
--| 1 | 1 | a |
--| 1 | NULL | b |
--| 2 | 2 | a |
--| 2 | NULL | b |
--| 3 | 3 | a |
--| 3 | NULL | b |
--| 4 | 4 | a |
--| 4 | NULL | b |
SELECT stack(3, 1, 2, 3, 4);
--= col0: int | col1: int
--| 1 | 2 |
--| 3 | 4 |
--| NULL | NULL |
SELECT id, x, y FROM t LATERAL VIEW explode(a) AS x LATERAL VIEW OUTER explode(sequence(x, 2)) AS y;
--= id: int | x: int | y: int
--| 1 | 1 | 1 |
--| 1 | 1 | 2 |
--| 1 | 3 | 2 |
--| 1 | 3 | 3 |
--| 1 | NULL | NULL |
--| 4 | 7 | 2 |
--| 4 | 7 | 3 |
--| 4 | 7 | 4 |
--| 4 | 7 | 5 |
--| 4 | 7 | 6 |
--| 4 | 7 | 7 |
SELECT id, posexplode(split('p,q', ',')) FROM t;
--= id: int | pos: int | col: string
--| 1 | 0 | p |
--| 1 | 1 | q |
--| 2 | 0 | p |
--| 2 | 1 | q |
--| 3 | 0 | p |
--| 3 | 1 | q |
--| 4 | 0 | p |
--| 4 | 1 | q |
SELECT explode(slice(a, 2, 5)) FROM t;
--= col: int
--| 3 |
--| NULL |
SELECT * FROM explode(collection => array(1, 2));
--= col: int
--| 1 |
--| 2 |
SELECT explode(1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT explode(NULL);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT inline(array(1));
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT stack(0, 1);
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE
SELECT stack(2, 1, 'a');
--! DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES
SELECT stack(id, 1) FROM t;
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT
