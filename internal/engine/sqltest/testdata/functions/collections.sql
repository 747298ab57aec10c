CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES (array(3,1,NULL,3,2), array(2,NULL,5), 2), (array(), array(1), 1), (NULL, array(), -1), (array(7), NULL, NULL), (array(4,5,6), array(6,4,4), -3) t(a,b,i);
SELECT array(i,1,NULL), array(a,b), get(a,i), try_element_at(a,i), size(a), array_size(a), array_append(a,i), array_prepend(a,i) FROM t;
--= array(i, 1, NULL): array<int> | array(a, b): array<array<int>> | get(a, i): int | try_element_at(a, i): int | size(a): int | array_size(a): int | array_append(a, i): array<int> | array_prepend(a, i): array<int>
--| [-1, 1, NULL] | [NULL, []] | NULL | NULL | NULL | NULL | NULL | NULL |
--| [-3, 1, NULL] | [[4, 5, 6], [6, 4, 4]] | NULL | 4 | 3 | 3 | [4, 5, 6, -3] | [-3, 4, 5, 6] |
--| [1, 1, NULL] | [[], [1]] | NULL | NULL | 0 | 0 | [1] | [1] |
--| [2, 1, NULL] | [[3, 1, NULL, 3, 2], [2, NULL, 5]] | NULL | 1 | 5 | 5 | [3, 1, NULL, 3, 2, 2] | [2, 3, 1, NULL, 3, 2] |
--| [NULL, 1, NULL] | [[7], NULL] | NULL | NULL | 1 | 1 | [7, NULL] | [NULL, 7] |
SELECT array_compact(a), concat(a,b,array(9L)), array_contains(a,i), array_contains(b,4.0), array_position(a,3), array_distinct(a) FROM t;
--= array_compact(a): array<int> | concat(a, b, array(9)): array<bigint> | array_contains(a, i): boolean | array_contains(b, 4.0): boolean | array_position(a, 3): bigint | array_distinct(a): array<int>
--| NULL | NULL | NULL | false | NULL | NULL |
--| [3, 1, 3, 2] | [3, 1, NULL, 3, 2, 2, NULL, 5, 9] | true | NULL | 1 | [3, 1, NULL, 2] |
--| [4, 5, 6] | [4, 5, 6, 6, 4, 4, 9] | false | true | 0 | [4, 5, 6] |
--| [7] | NULL | NULL | NULL | 0 | [7] |
--| [] | [1, 9] | false | false | 0 | [] |
SELECT array_except(a,b), array_intersect(a,b), array_union(a,b), arrays_overlap(a,b), arrays_zip(a,b), array_insert(a,i,0) FROM t;
--= array_except(a, b): array<int> | array_intersect(a, b): array<int> | array_union(a, b): array<int> | arrays_overlap(a, b): boolean | arrays_zip(a, b): array<struct<a:int,b:int>> | array_insert(a, i, 0): array<int>
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL |
--| [3, 1] | [NULL, 2] | [3, 1, NULL, 2, 5] | true | [{3, 2}, {1, NULL}, {NULL, 5}, {3, NULL}, {2, NULL}] | [3, 0, 1, NULL, 3, 2] |
--| [5] | [4, 6] | [4, 5, 6] | true | [{4, 6}, {5, 4}, {6, 4}] | [4, 0, 5, 6] |
--| [] | [] | [1] | false | [{NULL, 1}] | [0] |
SELECT array_insert(a,5,i), array_insert(a,-5,i), array_max(a), array_min(a), array_remove(a,3), array_repeat(a,i), reverse(a) FROM t;
--= array_insert(a, 5, i): array<int> | array_insert(a, -5, i): array<int> | array_max(a): int | array_min(a): int | array_remove(a, 3): array<int> | array_repeat(a, i): array<array<int>> | reverse(a): array<int>
--| NULL | NULL | NULL | NULL | NULL | [] | NULL |
--| [3, 1, NULL, 3, 2, 2] | [3, 2, 1, NULL, 3, 2] | 3 | 1 | [1, NULL, 2] | [[3, 1, NULL, 3, 2], [3, 1, NULL, 3, 2]] | [2, 3, NULL, 1, 3] |
--| [4, 5, 6, NULL, -3] | [-3, NULL, 4, 5, 6] | 6 | 4 | [4, 5, 6] | [] | [6, 5, 4] |
--| [7, NULL, NULL, NULL, NULL] | [NULL, NULL, NULL, NULL, 7] | 7 | 7 | [7] | NULL | [7] |
--| [NULL, NULL, NULL, NULL, 1] | [1, NULL, NULL, NULL, NULL] | NULL | NULL | [] | [[]] | [] |
SELECT flatten(array(a,b)), slice(a,i,2), sort_array(a), sort_array(a,false), array_sort(a) AS c5, sequence(i,2) FROM t;
--= flatten(array(a, b)): array<int> | slice(a, i, 2): array<int> | sort_array(a, true): array<int> | sort_array(a, false): array<int> | c5: array<int> | sequence(i, 2): array<int>
--| NULL | NULL | NULL | NULL | NULL | [-1, 0, 1, 2] |
--| NULL | NULL | [7] | [7] | [7] | NULL |
--| [1] | [] | [] | [] | [] | [1, 2] |
--| [3, 1, NULL, 3, 2, 2, NULL, 5] | [1, NULL] | [NULL, 1, 2, 3, 3] | [3, 3, 2, 1, NULL] | [1, 2, 3, 3, NULL] | [2] |
--| [4, 5, 6, 6, 4, 4] | [4, 5] | [4, 5, 6] | [6, 5, 4] | [4, 5, 6] | [-3, -2, -1, 0, 1, 2] |
SELECT id, shuffle(sequence(0, id), 7) FROM range(0, 6, 1, 2);
--= id: bigint | shuffle(sequence(0, id)): array<bigint>
--| 0 | [0] |
--| 1 | [1, 0] |
--| 2 | [2, 0, 1] |
--| 3 | [1, 2, 0, 3] |
--| 4 | [1, 3, 4, 0, 2] |
--| 5 | [1, 3, 4, 2, 5, 0] |
SELECT a[i] FROM t;
--! INVALID_ARRAY_INDEX
SELECT element_at(a,i) FROM t;
--! INVALID_ARRAY_INDEX_IN_ELEMENT_AT
SELECT array_join(cast(a as array<string>),'-'), array_join(cast(a as array<string>),'-','?'), transform(a,x->x+i) AS c3 FROM t;
--= array_join(a, -): string | array_join(a, -, ?): string | c3: array<int>
--|  |  | [] |
--| 3-1-3-2 | 3-1-?-3-2 | [5, 3, NULL, 5, 4] |
--| 4-5-6 | 4-5-6 | [1, 2, 3] |
--| 7 | 7 | [NULL] |
--| NULL | NULL | NULL |
SELECT transform(a,(x,k)->x*k) AS c1, transform(a,x->transform(b,y->x+y+i)) AS c2, filter(a,x->x>i) AS c3, filter(a,(x,k)->k%2=0) AS c4 FROM t;
--= c1: array<int> | c2: array<array<int>> | c3: array<int> | c4: array<int>
--| NULL | NULL | NULL | NULL |
--| [0, 1, NULL, 9, 8] | [[7, NULL, 10], [5, NULL, 8], [NULL, NULL, NULL], [7, NULL, 10], [6, NULL, 9]] | [3, 3] | [3, NULL, 2] |
--| [0, 5, 12] | [[7, 5, 5], [8, 6, 6], [9, 7, 7]] | [4, 5, 6] | [4, 6] |
--| [0] | [NULL] | [] | [7] |
--| [] | [] | [] | [] |
SELECT exists(a,x->x>3) AS c1, forall(a,x->x>0) AS c2, zip_with(a,b,(x,y)->coalesce(x,0)+y) AS c3, aggregate(b,0,(s,x)->s+coalesce(x,i)) AS c4 FROM t;
--= c1: boolean | c2: boolean | c3: array<int> | c4: int
--| NULL | NULL | NULL | 0 |
--| NULL | NULL | [5, NULL, 5, NULL, NULL] | 9 |
--| false | true | [1] | 1 |
--| true | true | NULL | NULL |
--| true | true | [10, 9, 10] | 14 |
SELECT reduce(a,array(0),(s,x)->concat(array(x),s),s->size(s)*i) AS c1, array_sort(array_compact(a),(x,y)->y-x) AS c2, aggregate(a,named_struct('n',0,'t',0L),(s,x)->named_struct('n',s.n+1,'t',s.t+x),s->s.t/(s.n+1)) AS c3 FROM t;
--= c1: int | c2: array<int> | c3: double
--| -12 | [6, 5, 4] | 3.75 |
--| 1 | [] | 0.0 |
--| 12 | [3, 3, 2, 1] | NULL |
--| NULL | NULL | NULL |
--| NULL | [7] | 3.5 |
SELECT struct(a,i,i+1), named_struct('x',a,'y',struct(i)).y.i, map(1,a,2,b), map(1,a,2,b)[i] FROM t;
--= struct(a, i, (i + 1)): struct<a:array<int>,i:int,col3:int> | named_struct(x, a, y, struct(i)).y.i: int | map(1, a, 2, b): map<int,array<int>> | map(1, a, 2, b)[i]: array<int>
--| {NULL, -1, 0} | -1 | {1 -> NULL, 2 -> []} | NULL |
--| {[3, 1, NULL, 3, 2], 2, 3} | 2 | {1 -> [3, 1, NULL, 3, 2], 2 -> [2, NULL, 5]} | [2, NULL, 5] |
--| {[4, 5, 6], -3, -2} | -3 | {1 -> [4, 5, 6], 2 -> [6, 4, 4]} | NULL |
--| {[7], NULL, NULL} | NULL | {1 -> [7], 2 -> NULL} | NULL |
--| {[], 1, 2} | 1 | {1 -> [], 2 -> [1]} | [] |
CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES (map('a',1,'b',NULL), map('c',3,'a',4), 'a'), (map(), map('z',0), 'z'), (NULL, map(), 'b'), (map('k',5), NULL, NULL) t(m,n,k);
SELECT m[k], element_at(n,k), try_element_at(m,'b'), map_keys(m), map_values(m), map_entries(m), map_from_entries(map_entries(n)) FROM t;
--= m[k]: int | element_at(n, k): int | try_element_at(m, b): int | map_keys(m): array<string> | map_values(m): array<int> | map_entries(m): array<struct<key:string,value:int>> | map_from_entries(map_entries(n)): map<string,int>
--| 1 | 4 | NULL | [a, b] | [1, NULL] | [{a, 1}, {b, NULL}] | {c -> 3, a -> 4} |
--| NULL | 0 | NULL | [] | [] | [] | {z -> 0} |
--| NULL | NULL | NULL | NULL | NULL | NULL | {} |
--| NULL | NULL | NULL | [k] | [5] | [{k, 5}] | NULL |
SELECT map_concat(m,n) FROM t;
--! DUPLICATED_MAP_KEY
SELECT map_from_arrays(map_keys(m),map_values(m)), map_contains_key(m,k), size(m), map_concat(m,map('q',1L)), m.a, map_filter(n,(x,v)->v>3) AS c6 FROM t;
--= map_from_arrays(map_keys(m), map_values(m)): map<string,int> | map_contains_key(m, k): boolean | size(m): int | map_concat(m, map(q, 1)): map<string,bigint> | a: int | c6: map<string,int>
--| NULL | NULL | NULL | NULL | NULL | {} |
--| {a -> 1, b -> NULL} | true | 2 | {a -> 1, b -> NULL, q -> 1} | 1 | {a -> 4} |
--| {k -> 5} | NULL | 1 | {k -> 5, q -> 1} | NULL | NULL |
--| {} | false | 0 | {q -> 1} | NULL | {} |
SELECT transform_keys(m,(x,v)->upper(x)) AS c1, transform_values(n,(x,v)->concat(x,v,k)) AS c2, map_zip_with(m,n,(x,p,q)->concat_ws('/',x,p,q)) AS c3 FROM t;
--= c1: map<string,int> | c2: map<string,string> | c3: map<string,string>
--| NULL | {} | NULL |
--| {A -> 1, B -> NULL} | {c -> c3a, a -> a4a} | {a -> a/1/4, b -> b, c -> c/3} |
--| {K -> 5} | NULL | NULL |
--| {} | {z -> z0z} | {z -> z/0} |
SELECT transform_keys(n,(x,v)->1) FROM t;
--! DUPLICATED_MAP_KEY
SELECT map(k,1) FROM t;
--! NULL_MAP_KEY
SELECT array(1,'a');
--! CAST_INVALID_INPUT
SELECT array(1,date'2020-01-01');
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
SELECT map(1);
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION
SELECT map(1,2,1,3);
--! DUPLICATED_MAP_KEY
SELECT map(1,2,'a',3);
--! CAST_INVALID_INPUT
SELECT map(map(1,1),1);
--! DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE
SELECT map(1,1,2,array(1));
--! DATATYPE_MISMATCH.CREATE_MAP_VALUE_DIFF_TYPES
SELECT named_struct('a');
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION
SELECT named_struct(1,1);
--! DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING
SELECT named_struct(cast(null as string),1);
--! DATATYPE_MISMATCH.UNEXPECTED_NULL
SELECT array(1)['0'];
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT array(1)[0.0];
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT array(1)[-1];
--! INVALID_ARRAY_INDEX
SELECT array(), map(), struct(), named_struct(), array(1,'2'), array(1,2.5,3D), array(1)[0L], array(1)[null], get(array(1),0L);
--= array(): array<void> | map(): map<void,void> | struct(): struct<> | named_struct(): struct<> | array(1, 2): array<bigint> | array(1, 2.5, 3.0): array<double> | array(1)[0]: int | array(1)[NULL]: int | get(array(1), 0): int
--| [] | {} | {} | {} | [1, 2] | [1.0, 2.5, 3.0] | 1 | NULL | 1 |
SELECT get(null,0);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT get(map(1,1),1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT element_at(array(1),0);
--! INVALID_INDEX_OF_ZERO
SELECT try_element_at(array(1),0);
--! INVALID_INDEX_OF_ZERO
SELECT element_at(array(1),1L);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT element_at(array(1),'1');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT element_at(array(1),null);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT element_at(null,1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT element_at(map(1,2),'1');
--! DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES
SELECT element_at(map('1',2),1);
--! DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES
SELECT element_at(map(1,2),1.0);
--! DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES
SELECT get(array(1),'0'), element_at(map(1,2),1L), element_at(map(1,2),null), map(1,2)['1'], map('1',2)[1], map(1,2)[1.5];
--= get(array(1), 0): int | element_at(map(1, 2), 1): int | element_at(map(1, 2), NULL): int | map(1, 2)[1]: int | map(1, 2)[1]: int | map(1, 2)[1.5]: int
--| 1 | 2 | NULL | 2 | 2 | 2 |
SELECT map(1,2)[5000000000];
--! CAST_OVERFLOW
SELECT size(1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT array_size(map());
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT array_contains(array(1),null);
--! DATATYPE_MISMATCH.NULL_TYPE
SELECT array_contains(array(1),'1');
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES
SELECT array_contains(array('1'),1);
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES
SELECT array_contains(null,1);
--! DATATYPE_MISMATCH.NULL_TYPE
SELECT array_contains(array(map()),map());
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE
SELECT size(null), array_size(null), array_contains(array(),1), array_contains(array(1.5),1), array_contains(array(double('nan')),double('nan'));
--= size(NULL): int | array_size(NULL): int | array_contains(array(), 1): boolean | array_contains(array(1.5), 1): boolean | array_contains(array(nan), nan): boolean
--| NULL | NULL | false | false | true |
SELECT array_contains(1,1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT array_position(array(1),1.0);
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES
SELECT array_contains(array(0D),-0D), array_position(array(1),null), array_position(array(1),1L), array_remove(array(1),null);
--= array_contains(array(0.0), -0.0): boolean | array_position(array(1), NULL): bigint | array_position(array(1), 1): bigint | array_remove(array(1), NULL): array<int>
--| true | NULL | 1 | NULL |
SELECT array_remove(null,1);
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES
SELECT array_append(array(1),'a');
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES
SELECT array_append(array(1),1.5);
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES
SELECT array_append(null,1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT array_prepend(array(1),1.5);
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES
SELECT array_insert(array(1),0,1);
--! INVALID_INDEX_OF_ZERO
SELECT array_insert(array(1),1L,1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT array_insert(array(1),null,1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT array_insert(array(1),'1',1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT array_insert(array(1),1,1.5);
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES
SELECT array_remove(array(1),1.0D), array_append(array(1),null), array_append(array(),1), array_append(array(1),2D), array_distinct(array(0D,-0D,double('nan'),double('nan')));
--= array_remove(array(1), 1.0): array<double> | array_append(array(1), NULL): array<int> | array_append(array(), 1): array<int> | array_append(array(1), 2.0): array<double> | array_distinct(array(0.0, -0.0, nan, nan)): array<double>
--| [] | [1, NULL] | [1] | [1.0, 2.0] | [0.0, -0.0, NaN] |
SELECT array_distinct(array(-0D,0D)), array_union(array(0D),array(-0D)), array_intersect(array(0D),array(-0D)), array_except(array(0D),array(-0D));
--= array_distinct(array(-0.0, 0.0)): array<double> | array_union(array(0.0), array(-0.0)): array<double> | array_intersect(array(0.0), array(-0.0)): array<double> | array_except(array(0.0), array(-0.0)): array<double>
--| [-0.0, 0.0] | [0.0, -0.0] | [] | [0.0] |
SELECT arrays_overlap(array(0D),array(-0D)), sort_array(array(0D,-0D,0D,double('nan'),null,-1D)), sort_array(array(0D,-0D,0D));
--= arrays_overlap(array(0.0), array(-0.0)): boolean | sort_array(array(0.0, -0.0, 0.0, nan, NULL, -1.0), true): array<double> | sort_array(array(0.0, -0.0, 0.0), true): array<double>
--| false | [NULL, -1.0, 0.0, -0.0, 0.0, NaN] | [0.0, -0.0, 0.0] |
SELECT map(0D,1,-0D,2);
--! DUPLICATED_MAP_KEY
SELECT array_union(array(1),array('a'));
--! DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES
SELECT array_union(array(1),array(1.5));
--! DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES
SELECT array_sort(array(0D,-0D)) AS c1, map(-0D,1), array_max(array(1D,double('nan'))), array_union(array(1),array(2L));
--= c1: array<double> | map(-0.0, 1): map<double,int> | array_max(array(1.0, nan)): double | array_union(array(1), array(2)): array<bigint>
--| [0.0, -0.0] | {0.0 -> 1} | NaN | [1, 2] |
SELECT array_union(array(1.5),array(10.25));
--! DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES
SELECT array_union(array(1),null);
--! DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES
SELECT array_distinct(array(map()));
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE
SELECT array_union(array(),array(1)), array_distinct(null), array_distinct(array(array(1),array(1),null,array(null))), array_compact(null);
--= array_union(array(), array(1)): array<int> | array_distinct(NULL): array<void> | array_distinct(array(array(1), array(1), NULL, array(NULL))): array<array<int>> | array_compact(NULL): array<void>
--| [1] | NULL | [[1], NULL, [NULL]] | NULL |
SELECT array_sort(null);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT sort_array(array(1),'true');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT array_sort(array(map()));
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE
SELECT array_sort(array(2,1),(x,y)->1L);
--! DATATYPE_MISMATCH.UNEXPECTED_RETURN_TYPE
SELECT array_max(null), array_max(array()), sort_array(null), sort_array(array(1),null), array_sort(array((1,null),(1,2),null)) AS c5;
--= array_max(NULL): void | array_max(array()): void | sort_array(NULL, true): array<void> | sort_array(array(1), NULL): array<int> | c5: array<struct<col1:int,col2:int>>
--| NULL | NULL | NULL | NULL | [{1, NULL}, {1, 2}, NULL] |
SELECT concat(array(1),null);
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
SELECT concat(array(1),'a');
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
SELECT concat(array(1),array('a'));
--! CAST_INVALID_INPUT
SELECT flatten(array());
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT flatten(null);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT slice(array(1),0,1);
--! INVALID_PARAMETER_VALUE.START
SELECT slice(array(1),1,-1);
--! INVALID_PARAMETER_VALUE.LENGTH
SELECT flatten(array(array(1),null)), slice(null,1,1), slice(array(1,2),'1',1L), array_repeat(1,null), array_repeat(null,2);
--= flatten(array(array(1), NULL)): array<int> | slice(NULL, 1, 1): array<void> | slice(array(1, 2), 1, 1): array<int> | array_repeat(1, NULL): array<int> | array_repeat(NULL, 2): array<void>
--| NULL | NULL | [1] | NULL | [NULL, NULL] |
SELECT array_repeat(1,2147483647);
--! COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER
SELECT arrays_zip(1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT arrays_zip(), arrays_zip(null), arrays_zip(array(1),null), array_join(array(1,2),','), array_join(null,','), array_join(array('a',null),',',null);
--= arrays_zip(): array<struct<>> | arrays_zip(NULL): array<struct<0:void>> | arrays_zip(array(1), NULL): array<struct<0:int,1:void>> | array_join(array(1, 2), ,): string | array_join(NULL, ,): string | array_join(array(a, NULL), ,, NULL): string
--| [] | NULL | NULL | 1,2 | NULL | NULL |
SELECT array_join(array(),1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT map_concat(map(1,1),null);
--! DATATYPE_MISMATCH.MAP_CONCAT_DIFF_TYPES
SELECT map_concat(map(1,1),map('a',1));
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
SELECT map_concat(map(1,1),map(2,array()));
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
SELECT shuffle(null), reverse(null), map_keys(null), map_concat(), map_from_arrays(null,array()), map_from_entries(array((1,2),null)) AS c6;
--= shuffle(NULL): array<void> | reverse(NULL): string | map_keys(NULL): array<void> | map_concat(): map<string,string> | map_from_arrays(NULL, array()): map<void,void> | c6: map<int,int>
--| NULL | NULL | NULL | {} | NULL | NULL |
SELECT map_from_entries(array((null,2)));
--! NULL_MAP_KEY
SELECT map_from_entries(null);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT map_contains_key(map(1,1),'1');
--! DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES
SELECT map_contains_key(null,1);
--! DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES
SELECT map_contains_key(map(1,1),null);
--! DATATYPE_MISMATCH.NULL_TYPE
SELECT transform(null,x->x);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT transform(1,x->x);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT transform(array(1),(a,b,c)->a);
--! INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH
SELECT filter(array(1),x->1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT filter(array(1),x->'true');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT map_entries(null), map_contains_key(map(1,1),1.0), filter(array(1),x->null) AS c3, exists(array(1,0),x->1/x>0) AS c4;
--= map_entries(NULL): array<struct<key:void,value:void>> | map_contains_key(map(1, 1), 1.0): boolean | c3: array<int> | c4: boolean
--| NULL | true | [] | true |
SELECT exists(array(0,1),x->1/x>0);
--! DIVIDE_BY_ZERO
SELECT exists(array(1),(x,i)->true);
--! INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH
SELECT aggregate(array(1.5),0,(s,x)->s+x);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT aggregate(array(1),0L,(s,x)->x);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT aggregate(array(1),null,(s,x)->x);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT aggregate(array(1),0,(s,x)->null) AS c1, aggregate(sequence(1,100),0L,(s,x)->s+x) AS c2, aggregate(array('a'),'',(s,x)->s||x) AS c3;
--= c1: int | c2: bigint | c3: string
--| NULL | 5050 | a |
SELECT transform_keys(map(1,1),(k,v)->null);
--! NULL_MAP_KEY
SELECT map_zip_with(map(1,1),map('a',2),(k,a,b)->a+b);
--! DATATYPE_MISMATCH.MAP_ZIP_WITH_DIFF_TYPES
SELECT zip_with(null,array(1),(a,b)->b);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT map_filter(null,(k,v)->true);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT map_zip_with(map(1,1),map(1L,2),(k,a,b)->a+b) AS c1, array_sort(sequence(1,20),(x,y)->x%3-y%3) AS c2, sequence(1,1,0);
--= c1: map<bigint,int> | c2: array<int> | sequence(1, 1, 0): array<int>
--| {1 -> 3} | [3, 6, 9, 12, 15, 18, 1, 4, 7, 10, 13, 16, 19, 2, 5, 8, 11, 14, 17, 20] | [1] |
SELECT sequence(1.0,2.0);
--! DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES
SELECT sequence(null,null);
--! DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES
SELECT sequence(5,1,-2), sequence(1Y,3S), sequence(1,'3'), sequence(null,1), sequence(1,3,null), sequence(9223372036854775806,9223372036854775807);
--= sequence(5, 1, -2): array<int> | sequence(1, 3): array<smallint> | sequence(1, 3): array<bigint> | sequence(NULL, 1): array<int> | sequence(1, 3, NULL): array<int> | sequence(9223372036854775806, 9223372036854775807): array<bigint>
--| [5, 3, 1] | [1, 2, 3] | [1, 2, 3] | NULL | NULL | [9223372036854775806, 9223372036854775807] |
SELECT sequence(-9223372036854775808,9223372036854775807);
--! COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER
SELECT sequence(date'2020-01-31',date'2020-05-01',interval 1 month) AS c1, sequence(date'2020-01-03',date'2020-01-01');
--= c1: array<date> | sequence(DATE '2020-01-03', DATE '2020-01-01'): array<date>
--| [2020-01-31, 2020-02-29, 2020-03-31, 2020-04-30] | [2020-01-03, 2020-01-02, 2020-01-01] |
SELECT sequence(date'2020-01-01',date'2020-01-05',1);
--! DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES
SELECT sequence(date'2020-01-01',date'2020-01-05',interval 36 hours) AS c1, sequence(timestamp'2020-03-07 12:00',timestamp'2020-03-10') AS c2;
--= c1: array<date> | c2: array<timestamp>
--| [2020-01-01, 2020-01-02, 2020-01-04] | [2020-03-07 12:00:00, 2020-03-08 12:00:00, 2020-03-09 12:00:00] |
SELECT sequence(timestamp'2020-03-08 00:00',timestamp'2020-03-08 05:00',interval 2 hours) AS c1, sequence(timestamp_ntz'2020-03-07',timestamp_ntz'2020-01-01',interval -1 month) AS c2;
--= c1: array<timestamp> | c2: array<timestamp_ntz>
--| [2020-03-08 00:00:00, 2020-03-08 02:00:00, 2020-03-08 04:00:00] | [2020-03-07 00:00:00, 2020-02-07 00:00:00, 2020-01-07 00:00:00] |
SELECT sequence(date'2020-01-01',timestamp'2020-01-02'), sequence('2020-01-01',date'2020-01-02'), sequence(date'2020-01-01',date'2020-04-02',make_interval(0,1,0,1)) AS c3;
--= sequence(DATE '2020-01-01', TIMESTAMP '2020-01-02 00:00:00'): array<timestamp> | sequence(2020-01-01, DATE '2020-01-02'): array<date> | c3: array<date>
--| [2020-01-01 00:00:00, 2020-01-02 00:00:00] | [2020-01-01, 2020-01-02] | [2020-01-01, 2020-02-02, 2020-03-03] |
SELECT sequence(date'2020-01-01',date'2020-01-20',interval 1 week) AS c1;
--= c1: array<date>
--| [2020-01-01, 2020-01-08, 2020-01-15] |
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES (array(3,1,NULL,3,2), array(2,NULL,5), 2), (array(), array(1), 1), (NULL, array(), -1), (array(7), NULL, NULL), (array(4,5,6), array(6,4,4), -3) t(a,b,i);
SELECT size(a), a[i], element_at(a,i) FROM t;
--= size(a): int | a[i]: int | element_at(a, i): int
--| -1 | NULL | NULL |
--| 0 | NULL | NULL |
--| 1 | NULL | NULL |
--| 3 | NULL | 4 |
--| 5 | NULL | 1 |
CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES (map('a',1,'b',NULL), map('c',3,'a',4), 'a'), (map(), map('z',0), 'z'), (NULL, map(), 'b'), (map('k',5), NULL, NULL) t(m,n,k);
SELECT size(m) FROM t;
--= size(m): int
--| -1 |
--| 0 |
--| 1 |
--| 2 |
SELECT array(1,'a'), array(1,'2'), map(1,2,'a',3), array(1)[-1], map(1,2)[5000000000], size(null), concat(array(1),array('a'));
--= array(1, a): array<string> | array(1, 2): array<string> | map(1, 2, a, 3): map<string,int> | array(1)[-1]: int | map(1, 2)[5000000000]: int | size(NULL): int | concat(array(1), array(a)): array<string>
--| [1, a] | [1, 2] | {1 -> 2, a -> 3} | NULL | NULL | -1 | [1, a] |
SELECT map_concat(map(1,1),map('a',1)), exists(array(0,1),x->1/x>0) AS c2, map_zip_with(map(1,1),map('a',2),(k,a,b)->a+b) AS c3;
--= map_concat(map(1, 1), map(a, 1)): map<string,int> | c2: boolean | c3: map<string,int>
--| {1 -> 1, a -> 1} | true | {1 -> NULL, a -> NULL} |
SELECT sequence(1,'3');
--! DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES
SELECT sequence('2020-01-01',date'2020-01-02');
--! DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES
SET spark.sql.mapKeyDedupPolicy = LAST_WIN;
--= key: string | value: string
--| spark.sql.mapKeyDedupPolicy | LAST_WIN |
SELECT map(1, 'a', 2, 'b', 1, 'c'), map_concat(map(1, 1, 2, 2), map(1, 3)), str_to_map('a:1,a:2'), transform_keys(map(1, 1, 2, 2), (k, v) -> 0) AS c;
--= map(1, a, 2, b, 1, c): map<int,string> | map_concat(map(1, 1, 2, 2), map(1, 3)): map<int,int> | str_to_map(a:1,a:2, ,, :): map<string,string> | c: map<int,int>
--| {1 -> c, 2 -> b} | {1 -> 3, 2 -> 2} | {a -> 2} | {0 -> 2} |
