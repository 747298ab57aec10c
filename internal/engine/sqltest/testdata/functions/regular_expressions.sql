CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES (''),('a'),('ab'),('aab ab'),('Abc_1 éÉ'),('a\nb\r\nA\n'),('1,22,,333,'),('a.b-c]'),('aaa'),('ba ab b'),('x=1&y=22'),(' é1 b\n') t(s);
SELECT split(s,''), split(s,'',2), split(s,','), split(s,',',2), split(s,'|'), split(s,'.'), regexp_count(s,'a*'), regexp_instr(s,'b') FROM t;
--= split(s, , -1): array<string> | split(s, , 2): array<string> | split(s, ,, -1): array<string> | split(s, ,, 2): array<string> | split(s, |, -1): array<string> | split(s, ., -1): array<string> | regexp_count(s, a*): int | regexp_instr(s, b, 0): int
--| [ , é, 1,  , b, \n] | [ , é1 b\n] | [ é1 b\n] | [ é1 b\n] | [ , é, 1,  , b, \n, ] | [, , , , , \n] | 7 | 5 |
--| [1, ,, 2, 2, ,, ,, 3, 3, 3, ,] | [1, ,22,,333,] | [1, 22, , 333, ] | [1, 22,,333,] | [1, ,, 2, 2, ,, ,, 3, 3, 3, ,, ] | [, , , , , , , , , , ] | 11 | 0 |
--| [A, b, c, _, 1,  , é, É] | [A, bc_1 éÉ] | [Abc_1 éÉ] | [Abc_1 éÉ] | [A, b, c, _, 1,  , é, É, ] | [, , , , , , , , ] | 9 | 2 |
--| [] | [] | [] | [] | [] | [] | 1 | 0 |
--| [a, ., b, -, c, ]] | [a, .b-c]] | [a.b-c]] | [a.b-c]] | [a, ., b, -, c, ], ] | [, , , , , , ] | 7 | 3 |
--| [a, \n, b, \r, \n, A, \n] | [a, \nb\r\nA\n] | [a\nb\r\nA\n] | [a\nb\r\nA\n] | [a, \n, b, \r, \n, A, \n, ] | [, \n, \r\n, \n] | 8 | 3 |
--| [a, a, a] | [a, aa] | [aaa] | [aaa] | [a, a, a, ] | [, , , ] | 2 | 0 |
--| [a, a, b,  , a, b] | [a, ab ab] | [aab ab] | [aab ab] | [a, a, b,  , a, b, ] | [, , , , , , ] | 6 | 3 |
--| [a, b] | [a, b] | [ab] | [ab] | [a, b, ] | [, , ] | 3 | 2 |
--| [a] | [a] | [a] | [a] | [a, ] | [, ] | 2 | 0 |
--| [b, a,  , a, b,  , b] | [b, a ab b] | [ba ab b] | [ba ab b] | [b, a,  , a, b,  , b, ] | [, , , , , , , ] | 8 | 1 |
--| [x, =, 1, &, y, =, 2, 2] | [x, =1&y=22] | [x=1&y=22] | [x=1&y=22] | [x, =, 1, &, y, =, 2, 2, ] | [, , , , , , , , ] | 9 | 0 |
SELECT regexp_extract(s,'a') FROM t;
--! INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX
SELECT regexp_substr(s,'a*'), regexp_extract(s,'(a)|(b)',2), regexp_extract_all(s,'(a)|(b)'), regexp_extract(s,'zz',-1) FROM t;
--= regexp_substr(s, a*): string | regexp_extract(s, (a)|(b), 2): string | regexp_extract_all(s, (a)|(b), 1): array<string> | regexp_extract(s, zz, -1): string
--| NULL |  | [] |  |
--| NULL |  | [] |  |
--| NULL |  | [] |  |
--| NULL | b | [, a, a, , ] |  |
--| NULL | b | [] |  |
--| NULL | b | [] |  |
--| a |  | [a, ] |  |
--| a |  | [a, ] |  |
--| a |  | [a, ] |  |
--| a |  | [a] |  |
--| aa |  | [a, a, , a, ] |  |
--| aaa |  | [a, a, a] |  |
SELECT s rlike 'a', s regexp 'b', regexp_like(s,s||''), rlike(s,null), regexp_replace(s,'^a','x',2), regexp_replace(s,'a*','x',3) FROM t;
--= RLIKE(s, a): boolean | RLIKE(s, b): boolean | REGEXP_LIKE(s, concat(s, )): boolean | RLIKE(s, NULL): boolean | regexp_replace(s, ^a, x, 2): string | regexp_replace(s, a*, x, 3): string
--| false | false | true | NULL |  |  |
--| false | false | true | NULL | 1,22,,333, | 1,x2x2x,x,x3x3x3x,x |
--| false | false | true | NULL | x=1&y=22 | x=x1x&xyx=x2x2x |
--| false | true | true | NULL |  é1 b\n |  éx1x xbx\nx |
--| false | true | true | NULL | Abc_1 éÉ | Abxcx_x1x xéxÉx |
--| true | false | true | NULL | a | a |
--| true | false | true | NULL | axa | aaxx |
--| true | true | true | NULL | a.b-c] | a.xbx-xcx]x |
--| true | true | true | NULL | a\nb\r\nA\n | a\nxbx\rx\nxAx\nx |
--| true | true | true | NULL | ab | ab |
--| true | true | true | NULL | axb ab | aaxbx xxbx |
--| true | true | true | NULL | bx ab b | bax xxbx xbx |
SELECT regexp_replace(s,'a','x',0) FROM t;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE
SELECT regexp_replace(s,'a','$') FROM t;
--! INVALID_REGEXP_REPLACE
SELECT regexp_replace(s,'a','$2') FROM t;
--! INVALID_REGEXP_REPLACE
SELECT str_to_map(s) FROM t;
--! DUPLICATED_MAP_KEY
SELECT str_to_map(1) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT s rlike '(' FROM t;
--! INVALID_PARAMETER_VALUE.PATTERN
SELECT regexp_extract(s,'[') FROM t;
--! INVALID_PARAMETER_VALUE.PATTERN
SELECT s rlike 'a{' FROM t;
--! INVALID_PARAMETER_VALUE.PATTERN
SELECT s rlike '{' FROM t;
--! INVALID_PARAMETER_VALUE.PATTERN
SELECT regexp_replace(s,'(?<n>a)','${n}\\$$10'), str_to_map(s,'&','='), str_to_map(s,';',''), s rlike 'a{1}{2}', s rlike '(?x) a b # c' FROM t;
--= regexp_replace(s, (?<n>a), \$$10, 1): string | str_to_map(s, &, =): map<string,string> | str_to_map(s, ;, ): map<string,string> | RLIKE(s, a{1}{2}): boolean | RLIKE(s, (?x) a b # c): boolean
--|  | { -> NULL} | { -> NULL} | false | false |
--|  é1 b\n | { é1 b\n -> NULL} | {  -> é1 b\n} | false | false |
--| $a0 | {a -> NULL} | {a -> NULL} | true | false |
--| $a0$a0$a0 | {aaa -> NULL} | {a -> aa} | true | false |
--| $a0$a0b $a0b | {aab ab -> NULL} | {a -> ab ab} | true | true |
--| $a0.b-c] | {a.b-c] -> NULL} | {a -> .b-c]} | true | false |
--| $a0\nb\r\nA\n | {a\nb\r\nA\n -> NULL} | {a -> \nb\r\nA\n} | true | false |
--| $a0b | {ab -> NULL} | {a -> b} | true | true |
--| 1,22,,333, | {1,22,,333, -> NULL} | {1 -> ,22,,333,} | false | false |
--| Abc_1 éÉ | {Abc_1 éÉ -> NULL} | {A -> bc_1 éÉ} | false | false |
--| b$a0 $a0b b | {ba ab b -> NULL} | {b -> a ab b} | true | true |
--| x=1&y=22 | {x -> 1, y -> 22} | {x -> =1&y=22} | false | false |
SELECT s rlike '[a-\\d]' FROM t;
--! INVALID_PARAMETER_VALUE.PATTERN
SELECT s rlike 'a**' FROM t;
--! INVALID_PARAMETER_VALUE.PATTERN
SELECT s rlike '(?<=a+)b', s rlike '[\\d-a]', s rlike '\\_', s rlike '[a&&]', s rlike '[^[a]b]', regexp_replace(s,'(?i)[^\\p{Lower}]','') FROM t;
--= RLIKE(s, (?<=a+)b): boolean | RLIKE(s, [\d-a]): boolean | RLIKE(s, \_): boolean | RLIKE(s, [a&&]): boolean | RLIKE(s, [^[a]b]): boolean | regexp_replace(s, (?i)[^\p{Lower}], , 1): string
--| false | false | false | false | false |  |
--| false | true | false | false | true |  |
--| false | true | false | false | true | b |
--| false | true | false | false | true | xy |
--| false | true | false | true | false | a |
--| false | true | false | true | false | aaa |
--| false | true | false | true | true | abA |
--| false | true | false | true | true | abc |
--| false | true | true | false | true | Abc |
--| true | true | false | true | false | ab |
--| true | true | false | true | true | aabab |
--| true | true | false | true | true | baabb |
SELECT regexp_replace(s,'[[:alpha:]]',''), split(1,2), regexp_instr('😀b','b'), split(s,' {0,2}',-1), regexp_replace(s,'\\p{L}++((?=,\\S{2}))*?','<$0|$1>') FROM t;
--= regexp_replace(s, [[:alpha:]], , 1): string | split(1, 2, -1): array<string> | regexp_instr(😀b, b, 0): int | split(s,  {0,2}, -1): array<string> | regexp_replace(s, \p{L}++((?=,\S{2}))*?, <$0|$1>, 1): string
--|  | [1] | 3 | [] |  |
--|  | [1] | 3 | [a, ] | <a|> |
--|  | [1] | 3 | [a, a, a, ] | <aaa|> |
--|  é1 b\n | [1] | 3 | [, , é, 1, , b, \n, ] |  <é|>1 <b|>\n |
--| .b-c] | [1] | 3 | [a, ., b, -, c, ], ] | <a|>.<b|>-<c|>] |
--| 1,22,,333, | [1] | 3 | [1, ,, 2, 2, ,, ,, 3, 3, 3, ,, ] | 1,22,,333, |
--| Abc_1 éÉ | [1] | 3 | [A, b, c, _, 1, , é, É, ] | <Abc|>_1 <éÉ|> |
--| \nb\r\nA\n | [1] | 3 | [a, \n, b, \r, \n, A, \n, ] | <a|>\n<b|>\r\n<A|>\n |
--| b b b | [1] | 3 | [b, a, , a, b, , b, ] | <ba|> <ab|> <b|> |
--| b b | [1] | 3 | [a, a, b, , a, b, ] | <aab|> <ab|> |
--| b | [1] | 3 | [a, b, ] | <ab|> |
--| x=1&y=22 | [1] | 3 | [x, =, 1, &, y, =, 2, 2, ] | <x|>=1&<y|>=22 |
SELECT regexp_replace(s,'(?<!\\p{L}{1,2})(?<=\\s?)a*?','<$0>'), split(s,'.\\u00e9{1,}?(?>\\x61??[]a]??)+?',3), regexp_replace(s,'(?<=a)[a[1-3]]??(?<![a-c&&[^b]]?)','<$0>') AS c3 FROM t;
--= regexp_replace(s, (?<!\p{L}{1,2})(?<=\s?)a*?, <$0>, 1): string | split(s, .\u00e9{1,}?(?>\x61??[]a]??)+?, 3): array<string> | c3: string
--| <> <>é1<> <>b\n<> | [, 1 b\n] |  é1 b\n |
--| <> | [] |  |
--| <>1<>,<>2<>2<>,<>,<>3<>3<>3<>,<> | [1,22,,333,] | 1,22,,333, |
--| <>Abc_<>1<> <>éÉ | [Abc_1, É] | Abc_1 éÉ |
--| <>a | [a] | a |
--| <>a.<>b-<>c]<> | [a.b-c]] | a.b-c] |
--| <>a\n<>b\r<>\n<>A\n<> | [a\nb\r\nA\n] | a\nb\r\nA\n |
--| <>aaa | [aaa] | aaa |
--| <>aab <>ab | [aab ab] | aab ab |
--| <>ab | [ab] | ab |
--| <>ba <>ab <>b | [ba ab b] | ba ab b |
--| <>x=<>1<>&<>y=<>2<>2<> | [x=1&y=22] | x=1&y=22 |
SELECT regexp_replace(s,'(?U)(?:\\w?|){1,}?','<$0>'), split(s,'\\b',0), regexp_replace(s,'\\Qa.\\E*?\\s++','<$0>'), regexp_replace(s,'(?!(?s)[^a]++b{2})+[ab]{2}(?m)','<$0>') FROM t;
--= regexp_replace(s, (?U)(?:\w?|){1,}?, <$0>, 1): string | split(s, \b, 0): array<string> | regexp_replace(s, \Qa.\E*?\s++, <$0>, 1): string | regexp_replace(s, (?!(?s)[^a]++b{2})+[ab]{2}(?m), <$0>, 1): string
--| <1><>,<2><2><>,<>,<3><3><3><>,<> | [1, ,, 22, ,,, 333, ,] | 1,22,,333, | 1,22,,333, |
--| <> <é><1><> <b><>\n<> | [ , é1,  , b, \n] |  é1 b\n |  é1 b\n |
--| <> | [] |  |  |
--| <A><b><c><_><1><> <é><É><> | [Abc_1,  , éÉ, ] | Abc_1 éÉ | Abc_1 éÉ |
--| <a><> | [a, ] | a | a |
--| <a><>.<b><>-<c><>]<> | [a, ., b, -, c, ]] | a.b-c] | a.b-c] |
--| <a><>\n<b><>\r<>\n<A><>\n<> | [a, \n, b, \r\n, A, \n] | <a\n>b\r\nA\n | a\nb\r\nA\n |
--| <a><a><a><> | [aaa, ] | aaa | <aa>a |
--| <a><a><b><> <a><b><> | [aab,  , ab, ] | aab ab | <aa>b <ab> |
--| <a><b><> | [ab, ] | ab | <ab> |
--| <b><a><> <a><b><> <b><> | [ba,  , ab,  , b, ] | b<a >ab b | <ba> <ab> b |
--| <x><>=<1><>&<y><>=<2><2><> | [x, =, 1, &, y, =, 22, ] | x=1&y=22 | x=1&y=22 |
SELECT regexp_replace(s,'[a[1-3]]','<$0>'), split(s,'\\P{Punct}+?',-1), split(s,'(?<=\\W{1,2})[]a]*+',-1), split(s,'\\S?((?<!\\d{1,2}).?)+?.{0,2}',2) FROM t;
--= regexp_replace(s, [a[1-3]], <$0>, 1): string | split(s, \P{Punct}+?, -1): array<string> | split(s, (?<=\W{1,2})[]a]*+, -1): array<string> | split(s, \S?((?<!\d{1,2}).?)+?.{0,2}, 2): array<string>
--|  | [] | [] | [] |
--|  é<1> b\n | [, , , , , , ] | [ , é, 1 , b\n, ] | [,  b\n] |
--| <1>,<2><2>,,<3><3><3>, | [, ,, , ,,, , , ,] | [1,, 22,, ,, 333,, ] | [, 2,,333,] |
--| <a> | [, ] | [a] | [, ] |
--| <a>.b-c] | [, ., -, ]] | [a., b-, c], ] | [, c]] |
--| <a><a><a> | [, , , ] | [aaa] | [, ] |
--| <a><a>b <a>b | [, , , , , , ] | [aab , b] | [, ab] |
--| <a>\nb\r\nA\n | [, , , , , , , ] | [a\n, b\r, \n, A\n, ] | [, \nb\r\nA\n] |
--| <a>b | [, , ] | [ab] | [, ] |
--| Abc_<1> éÉ | [, , , _, , , , ] | [Abc_1 , é, É, ] | [, 1 éÉ] |
--| b<a> <a>b b | [, , , , , , , ] | [ba , b , b] | [, b b] |
--| x=<1>&y=<2><2> | [, =, &, =, , ] | [x=, 1&, y=, 22] | [, y=22] |
SELECT regexp_replace(s,'a','<$0>'), regexp_replace(s,'(?<!\\w)','<$0>'), regexp_replace(s,'(\\u00e9)(?!\\1|)++\\s*','<$0|$1>') FROM t;
--= regexp_replace(s, a, <$0>, 1): string | regexp_replace(s, (?<!\w), <$0>, 1): string | regexp_replace(s, (\u00e9)(?!\1|)++\s*, <$0|$1>, 1): string
--|  | <> |  |
--|  é1 b\n | <> <>é<>1 <>b\n<> |  é1 b\n |
--| 1,22,,333, | <>1,<>22,<>,<>333,<> | 1,22,,333, |
--| <a> | <>a | a |
--| <a>.b-c] | <>a.<>b-<>c]<> | a.b-c] |
--| <a><a><a> | <>aaa | aaa |
--| <a><a>b <a>b | <>aab <>ab | aab ab |
--| <a>\nb\r\nA\n | <>a\n<>b\r<>\n<>A\n<> | a\nb\r\nA\n |
--| <a>b | <>ab | ab |
--| Abc_1 éÉ | <>Abc_1 <>é<>É<> | Abc_1 éÉ |
--| b<a> <a>b b | <>ba <>ab <>b | ba ab b |
--| x=1&y=22 | <>x=<>1&<>y=<>22 | x=1&y=22 |
SELECT regexp_replace(s,'\\h{1,}?','<$0>'), regexp_replace(s,'[^\\d\\s]{1,}?[a[1-3]]*?\\p{IsLatin}*?','<$0>') AS c2, regexp_replace(s,'(?!.*?[]a]){0,2}(?m)','<$0>') FROM t;
--= regexp_replace(s, \h{1,}?, <$0>, 1): string | c2: string | regexp_replace(s, (?!.*?[]a]){0,2}(?m), <$0>, 1): string
--|  |  | <> |
--| 1,22,,333, | 1<,>22<,><,>333<,> | <>1<>,<>2<>2<>,<>,<>3<>3<>3<>,<> |
--| < >é1< >b\n |  <é>1 <b>\n | <> <>é<>1<> <>b<>\n<> |
--| Abc_1< >éÉ | <A><b><c><_>1 <é><É> | <>A<>b<>c<>_<>1<> <>é<>É<> |
--| a | <a> | <>a<> |
--| a.b-c] | <a><.><b><-><c><]> | <>a<>.<>b<>-<>c<>]<> |
--| a\nb\r\nA\n | <a>\n<b>\r\n<A>\n | <>a<>\n<>b<>\r<>\n<>A<>\n<> |
--| aaa | <a><a><a> | <>a<>a<>a<> |
--| aab< >ab | <a><a><b> <a><b> | <>a<>a<>b<> <>a<>b<> |
--| ab | <a><b> | <>a<>b<> |
--| ba< >ab< >b | <b><a> <a><b> <b> | <>b<>a<> <>a<>b<> <>b<> |
--| x=1&y=22 | <x><=>1<&><y><=>22 | <>x<>=<>1<>&<>y<>=<>2<>2<> |
SELECT regexp_replace(s,'A{2}\\h+?','<$0>'), regexp_replace(s,'(?iu)(?<=[\\w.-])','<$0>'), regexp_replace(s,'\\s*[^\\d\\s]??','<$0>') FROM t;
--= regexp_replace(s, A{2}\h+?, <$0>, 1): string | regexp_replace(s, (?iu)(?<=[\w.-]), <$0>, 1): string | regexp_replace(s, \s*[^\d\s]??, <$0>, 1): string
--|  |  | <> |
--|  é1 b\n |  é1<> b<>\n | < ><>é<>1< ><>b<\n><> |
--| 1,22,,333, | 1<>,2<>2<>,,3<>3<>3<>, | <>1<>,<>2<>2<>,<>,<>3<>3<>3<>,<> |
--| Abc_1 éÉ | A<>b<>c<>_<>1<> éÉ | <>A<>b<>c<>_<>1< ><>é<>É<> |
--| a | a<> | <>a<> |
--| a.b-c] | a<>.<>b<>-<>c<>] | <>a<>.<>b<>-<>c<>]<> |
--| a\nb\r\nA\n | a<>\nb<>\r\nA<>\n | <>a<\n><>b<\r\n><>A<\n><> |
--| aaa | a<>a<>a<> | <>a<>a<>a<> |
--| aab ab | a<>a<>b<> a<>b<> | <>a<>a<>b< ><>a<>b<> |
--| ab | a<>b<> | <>a<>b<> |
--| ba ab b | b<>a<> a<>b<> b<> | <>b<>a< ><>a<>b< ><>b<> |
--| x=1&y=22 | x<>=1<>&y<>=2<>2<> | <>x<>=<>1<>&<>y<>=<>2<>2<> |
SELECT regexp_replace(s,'[\\w.-]?','<$0>'), regexp_replace(s,'\\s*(?U)','<$0>'), regexp_replace(s,'(?>b?\\p{Alpha}*\\p{Alpha}*?)\\B','<$0>') FROM t;
--= regexp_replace(s, [\w.-]?, <$0>, 1): string | regexp_replace(s, \s*(?U), <$0>, 1): string | regexp_replace(s, (?>b?\p{Alpha}*\p{Alpha}*?)\B, <$0>, 1): string
--| <1><>,<2><2><>,<>,<3><3><3><>,<> | <>1<>,<>2<>2<>,<>,<>3<>3<>3<>,<> | 1,2<>2,<>,3<>3<>3,<> |
--| <> <>é<1><> <b><>\n<> | < ><>é<>1< ><>b<\n><> | <> é<>1 b\n<> |
--| <> | <> | <> |
--| <A><b><c><_><1><> <>é<>É<> | <>A<>b<>c<>_<>1< ><>é<>É<> | <Abc><>_<>1 é<>É |
--| <a><.><b><-><c><>]<> | <>a<>.<>b<>-<>c<>]<> | a.b-c]<> |
--| <a><> | <>a<> | a |
--| <a><>\n<b><>\r<>\n<A><>\n<> | <>a<\n><>b<\r\n><>A<\n><> | a\nb\r<>\nA\n<> |
--| <a><a><a><> | <>a<>a<>a<> | aaa |
--| <a><a><b><> <a><b><> | <>a<>a<>b< ><>a<>b<> | aab ab |
--| <a><b><> | <>a<>b<> | ab |
--| <b><a><> <a><b><> <b><> | <>b<>a< ><>a<>b< ><>b<> | ba ab b |
--| <x><>=<1><>&<y><>=<2><2><> | <>x<>=<>1<>&<>y<>=<>2<>2<> | x=1&y=2<>2 |
SELECT regexp_replace(s,'$','<$0>'), split(s,'(?:b){2}é+é+',3), split(s,'[^a]{2}',3), regexp_replace(s,'[ab]','<$0>'), regexp_replace(s,'\\W?','<$0>') FROM t;
--= regexp_replace(s, $, <$0>, 1): string | split(s, (?:b){2}é+é+, 3): array<string> | split(s, [^a]{2}, 3): array<string> | regexp_replace(s, [ab], <$0>, 1): string | regexp_replace(s, \W?, <$0>, 1): string
--|  é1 b<>\n<> | [ é1 b\n] | [, , b\n] |  é1 <b>\n | < ><é><>1< ><>b<\n><> |
--| 1,22,,333,<> | [1,22,,333,] | [, , ,,333,] | 1,22,,333, | <>1<,><>2<>2<,><,><>3<>3<>3<,><> |
--| <> | [] | [] |  | <> |
--| Abc_1 éÉ<> | [Abc_1 éÉ] | [, , 1 éÉ] | A<b>c_1 éÉ | <>A<>b<>c<>_<>1< ><é><É><> |
--| a.b-c]<> | [a.b-c]] | [a, , ]] | <a>.<b>-c] | <>a<.><>b<-><>c<]><> |
--| a<> | [a] | [a] | <a> | <>a<> |
--| a\nb\r\nA<>\n<> | [a\nb\r\nA\n] | [a, , A\n] | <a>\n<b>\r\nA\n | <>a<\n><>b<\r><\n><>A<\n><> |
--| aaa<> | [aaa] | [aaa] | <a><a><a> | <>a<>a<>a<> |
--| aab ab<> | [aab ab] | [aa, ab] | <a><a><b> <a><b> | <>a<>a<>b< ><>a<>b<> |
--| ab<> | [ab] | [ab] | <a><b> | <>a<>b<> |
--| ba ab b<> | [ba ab b] | [ba a, b] | <b><a> <a><b> <b> | <>b<>a< ><>a<>b< ><>b<> |
--| x=1&y=22<> | [x=1&y=22] | [, , y=22] | x=1&y=22 | <>x<=><>1<&><>y<=><>2<>2<> |
SELECT regexp_replace(s,'\\p{Alpha}??\\b($(?<!b)\\Qa.\\E+){0,2}','<$0|$1>') AS c1, regexp_replace(s,'\\p{Lu}{1,}?(?!\\p{L}{2}\\s*|)*+ *+','<$0>') FROM t;
--= c1: string | regexp_replace(s, \p{Lu}{1,}?(?!\p{L}{2}\s*|)*+ *+, <$0>, 1): string
--|  <|>é1<|> <|>b<|>\n |  é1 b\n |
--|  |  |
--| <|>1<|>,<|>22<|>,,<|>333<|>, | 1,22,,333, |
--| <|>Abc_1<|> <|>éÉ<|> | <A>bc_1 é<É> |
--| <|>a<b|><|> | ab |
--| <|>a<|> | a |
--| <|>a<|>.<|>b<|>-<|>c<|>] | a.b-c] |
--| <|>a<|>\n<|>b<|>\r\n<|>A<|>\n | a\nb\r\n<A>\n |
--| <|>aa<a|><|> | aaa |
--| <|>aa<b|><|> <|>a<b|><|> | aab ab |
--| <|>b<a|><|> <|>a<b|><|> <|>b<|> | ba ab b |
--| <|>x<|>=<|>1<|>&<|>y<|>=<|>22<|> | x=1&y=22 |
SELECT regexp_replace(s,'(?=(?<!a{1,2})|\\p{Lu}{2}){0,2}','<$0>'), split(s,'\\Qa.\\E+',-1), regexp_replace(s,'é{1,}?','<$0>') FROM t;
--= regexp_replace(s, (?=(?<!a{1,2})|\p{Lu}{2}){0,2}, <$0>, 1): string | split(s, \Qa.\E+, -1): array<string> | regexp_replace(s, é{1,}?, <$0>, 1): string
--| <> <>é<>1<> <>b<>\n<> | [ é1 b\n] |  <é>1 b\n |
--| <> | [] |  |
--| <>1<>,<>2<>2<>,<>,<>3<>3<>3<>,<> | [1,22,,333,] | 1,22,,333, |
--| <>A<>b<>c<>_<>1<> <>é<>É<> | [Abc_1 éÉ] | Abc_1 <é>É |
--| <>a<> | [a] | a |
--| <>a<>.<>b<>-<>c<>]<> | [, b-c]] | a.b-c] |
--| <>a<>\n<>b<>\r<>\n<>A<>\n<> | [a\nb\r\nA\n] | a\nb\r\nA\n |
--| <>a<>a<>a<> | [aaa] | aaa |
--| <>a<>a<>b<> <>a<>b<> | [aab ab] | aab ab |
--| <>a<>b<> | [ab] | ab |
--| <>b<>a<> <>a<>b<> <>b<> | [ba ab b] | ba ab b |
--| <>x<>=<>1<>&<>y<>=<>2<>2<> | [x=1&y=22] | x=1&y=22 |
SELECT regexp_replace(s,'[a-c&&[^b]]?? {2}\\P{Punct}','<$0>'), regexp_replace(s,'\\d\\d++','<$0>'), regexp_replace(s,'(?:\\w[\\w.-]{1,}?|)+','<$0>') FROM t;
--= regexp_replace(s, [a-c&&[^b]]?? {2}\P{Punct}, <$0>, 1): string | regexp_replace(s, \d\d++, <$0>, 1): string | regexp_replace(s, (?:\w[\w.-]{1,}?|)+, <$0>, 1): string
--|  |  | <> |
--|  é1 b\n |  é1 b\n | <> <>é<>1<> <>b<>\n<> |
--| 1,22,,333, | 1,<22>,,<333>, | <>1<>,<22><>,<>,<33><>3<>,<> |
--| Abc_1 éÉ | Abc_1 éÉ | <Abc_><>1<> <>é<>É<> |
--| a | a | <>a<> |
--| a.b-c] | a.b-c] | <a.b-><>c<>]<> |
--| a\nb\r\nA\n | a\nb\r\nA\n | <>a<>\n<>b<>\r<>\n<>A<>\n<> |
--| aaa | aaa | <aa><>a<> |
--| aab ab | aab ab | <aa><>b<> <ab><> |
--| ab | ab | <ab><> |
--| ba ab b | ba ab b | <ba><> <ab><> <>b<> |
--| x=1&y=22 | x=1&y=<22> | <>x<>=<>1<>&<>y<>=<22><> |
SELECT regexp_replace(s,'(?=(?U)){1,}?\\b','<$0>'), regexp_replace(s,' *+\\R?','<$0>'), regexp_replace(s,'(?!\\z|^)*?[a-c&&[^b]]+\\p{IsLatin}{0,2}','<$0>') AS c3 FROM t;
--= regexp_replace(s, (?=(?U)){1,}?\b, <$0>, 1): string | regexp_replace(s,  *+\R?, <$0>, 1): string | c3: string
--|  <>é1<> <>b<>\n | < ><>é<>1< ><>b<\n><> |  é1 b\n |
--|  | <> |  |
--| <>1<>,<>22<>,,<>333<>, | <>1<>,<>2<>2<>,<>,<>3<>3<>3<>,<> | 1,22,,333, |
--| <>Abc_1<> <>éÉ<> | <>A<>b<>c<>_<>1< ><>é<>É<> | Ab<c>_1 éÉ |
--| <>a<> | <>a<> | <a> |
--| <>a<>.<>b<>-<>c<>] | <>a<>.<>b<>-<>c<>]<> | <a>.b-<c>] |
--| <>a<>\n<>b<>\r\n<>A<>\n | <>a<\n><>b<\r\n><>A<\n><> | <a>\nb\r\nA\n |
--| <>aaa<> | <>a<>a<>a<> | <aaa> |
--| <>aab<> <>ab<> | <>a<>a<>b< ><>a<>b<> | <aab> <ab> |
--| <>ab<> | <>a<>b<> | <ab> |
--| <>ba<> <>ab<> <>b<> | <>b<>a< ><>a<>b< ><>b<> | b<a> <ab> b |
--| <>x<>=<>1<>&<>y<>=<>22<> | <>x<>=<>1<>&<>y<>=<>2<>2<> | x=1&y=22 |
SELECT regexp_replace(s,'(?=(?:\\s++\\d|)?.*+|)++\\u00e9*(?=\\GA\\Z|)++','<$0>') AS c1, regexp_replace(s,'\\d??\\S','<$0>') FROM t;
--= c1: string | regexp_replace(s, \d??\S, <$0>, 1): string
--| <> <é><>1<> <>b<>\n<> |  <é><1> <b>\n |
--| <> |  |
--| <>1<>,<>2<>2<>,<>,<>3<>3<>3<>,<> | <1><,><2><2><,><,><3><3><3><,> |
--| <>A<>b<>c<>_<>1<> <é><>É<> | <A><b><c><_><1> <é><É> |
--| <>a<> | <a> |
--| <>a<>.<>b<>-<>c<>]<> | <a><.><b><-><c><]> |
--| <>a<>\n<>b<>\r<>\n<>A<>\n<> | <a>\n<b>\r\n<A>\n |
--| <>a<>a<>a<> | <a><a><a> |
--| <>a<>a<>b<> <>a<>b<> | <a><a><b> <a><b> |
--| <>a<>b<> | <a><b> |
--| <>b<>a<> <>a<>b<> <>b<> | <b><a> <a><b> <b> |
--| <>x<>=<>1<>&<>y<>=<>2<>2<> | <x><=><1><&><y><=><2><2> |
SELECT regexp_replace(s,' *[\\w.-]\\s*?','<$0>'), split(s,'(?<=é{1,2})\\w((?<=b{1,2})\\x61??\\R??){0,2}',2), regexp_replace(s,'(?<!\\s{1,2})\\G(é)','<$0|$1>') FROM t;
--= regexp_replace(s,  *[\w.-]\s*?, <$0>, 1): string | split(s, (?<=é{1,2})\w((?<=b{1,2})\x61??\R??){0,2}, 2): array<string> | regexp_replace(s, (?<!\s{1,2})\G(é), <$0|$1>, 1): string
--|  | [] |  |
--|  é<1>< b>\n | [ é,  b\n] |  é1 b\n |
--| <1>,<2><2>,,<3><3><3>, | [1,22,,333,] | 1,22,,333, |
--| <A><b><c><_><1> éÉ | [Abc_1 éÉ] | Abc_1 éÉ |
--| <a> | [a] | a |
--| <a><.><b><-><c>] | [a.b-c]] | a.b-c] |
--| <a><a><a> | [aaa] | aaa |
--| <a><a><b>< a><b> | [aab ab] | aab ab |
--| <a><b> | [ab] | ab |
--| <a>\n<b>\r\n<A>\n | [a\nb\r\nA\n] | a\nb\r\nA\n |
--| <b><a>< a><b>< b> | [ba ab b] | ba ab b |
--| <x>=<1>&<y>=<2><2> | [x=1&y=22] | x=1&y=22 |
SELECT split(s,'\\b\\R{1,}?',3), regexp_replace(s,'\\u00e9*[\\w.-]\\x61*','<$0>'), regexp_replace(s,'\\p{Lu}\\P{Punct}+','<$0>') FROM t;
--= split(s, \b\R{1,}?, 3): array<string> | regexp_replace(s, \u00e9*[\w.-]\x61*, <$0>, 1): string | regexp_replace(s, \p{Lu}\P{Punct}+, <$0>, 1): string
--| [ é1 b, ] |  <é1> <b>\n |  é1 b\n |
--| [1,22,,333,] | <1>,<2><2>,,<3><3><3>, | 1,22,,333, |
--| [Abc_1 éÉ] | <A><b><c><_><1> éÉ | <Abc>_1 éÉ |
--| [] |  |  |
--| [a, b, A\n] | <a>\n<b>\r\n<A>\n | a\nb\r\n<A\n> |
--| [a.b-c]] | <a><.><b><-><c>] | a.b-c] |
--| [a] | <a> | a |
--| [aaa] | <aaa> | aaa |
--| [aab ab] | <aa><b> <a><b> | aab ab |
--| [ab] | <a><b> | ab |
--| [ba ab b] | <ba> <a><b> <b> | ba ab b |
--| [x=1&y=22] | <x>=<1>&<y>=<2><2> | x=1&y=22 |
SELECT split(s,'\\B\\P{Punct}*?\\p{Alpha}*+',-1), regexp_replace(s,'(?s)\\p{Lu}*\\S{0,2}','<$0>'), regexp_replace(s,'(\\d[^\\d\\s]{0,2}\\B)++[a[1-3]]*?','<$0|$1>') AS c3 FROM t;
--= split(s, \B\P{Punct}*?\p{Alpha}*+, -1): array<string> | regexp_replace(s, (?s)\p{Lu}*\S{0,2}, <$0>, 1): string | c3: string
--| [ é, 1 b\n, ] | <> <é1><> <b><>\n<> |  é1 b\n |
--| [1,2, 2,, ,3, 3, 3,, ] | <1,><22><,,><33><3,><> | 1,<22,|2,>,<333,|3,> |
--| [A, , _, 1 é, É] | <Abc><_1><> <éÉ><> | Abc_1 éÉ |
--| [] | <> |  |
--| [a,  a, ] | <aa><b><> <ab><> | aab ab |
--| [a, ] | <aa><a><> | aaa |
--| [a, ] | <ab><> | ab |
--| [a.b-c], ] | <a.><b-><c]><> | a.b-c] |
--| [a\nb\r, \nA\n, ] | <a><>\n<b><>\r<>\n<A><>\n<> | a\nb\r\nA\n |
--| [a] | <a><> | a |
--| [b,  a,  b] | <ba><> <ab><> <b><> | ba ab b |
--| [x=1&y=2, 2] | <x=><1&><y=><22><> | x=1&y=<2|2>2 |
SELECT split(s,'\\h??',3), split(s,'\\b[a-c&&[^b]]*(?m)',-1), regexp_replace(s,'(?![^a]{1,}?(?:,++|)??|\\h\\b)*?\\A','<$0>') FROM t;
--= split(s, \h??, 3): array<string> | split(s, \b[a-c&&[^b]]*(?m), -1): array<string> | regexp_replace(s, (?![^a]{1,}?(?:,++|)??|\h\b)*?\A, <$0>, 1): string
--| [ , é, 1 b\n] | [ , é1,  , b, \n] | <> é1 b\n |
--| [1, ,, 22,,333,] | [1, ,, 22, ,,, 333, ,] | <>1,22,,333, |
--| [A, b, c_1 éÉ] | [Abc_1,  , éÉ, ] | <>Abc_1 éÉ |
--| [] | [] | <> |
--| [a, ., b-c]] | [, , ., b, -, , ]] | <>a.b-c] |
--| [a, \n, b\r\nA\n] | [, , \n, b, \r\n, A, \n] | <>a\nb\r\nA\n |
--| [a, ] | [, , ] | <>a |
--| [a, a, a] | [, , ] | <>aaa |
--| [a, a, b ab] | [, b,  , b, ] | <>aab ab |
--| [a, b, ] | [, b, ] | <>ab |
--| [b, a,  ab b] | [ba,  , b,  , b, ] | <>ba ab b |
--| [x, =, 1&y=22] | [x, =, 1, &, y, =, 22, ] | <>x=1&y=22 |
SELECT regexp_replace(s,'(?m)(?<![]a]{1,2})($\\P{Punct}++){2}','<$0|$1>') AS c1, regexp_replace(s,'A*+\\p{Alpha}??','<$0>') FROM t;
--= c1: string | regexp_replace(s, A*+\p{Alpha}??, <$0>, 1): string
--|  | <> |
--|  é1 b\n | <> <>é<>1<> <>b<>\n<> |
--| 1,22,,333, | <>1<>,<>2<>2<>,<>,<>3<>3<>3<>,<> |
--| Abc_1 éÉ | <A><>b<>c<>_<>1<> <>é<>É<> |
--| a | <>a<> |
--| a.b-c] | <>a<>.<>b<>-<>c<>]<> |
--| a\nb\r\nA\n | <>a<>\n<>b<>\r<>\n<A><>\n<> |
--| aaa | <>a<>a<>a<> |
--| aab ab | <>a<>a<>b<> <>a<>b<> |
--| ab | <>a<>b<> |
--| ba ab b | <>b<>a<> <>a<>b<> <>b<> |
--| x=1&y=22 | <>x<>=<>1<>&<>y<>=<>2<>2<> |
SELECT regexp_replace(s,'\\P{Punct}{1,}?\\h+?\\A','<$0>'), regexp_replace(s,'[]a]*','<$0>'), split(s,'\\A\\R+?',0) FROM t;
--= regexp_replace(s, \P{Punct}{1,}?\h+?\A, <$0>, 1): string | regexp_replace(s, []a]*, <$0>, 1): string | split(s, \A\R+?, 0): array<string>
--|  | <> | [] |
--|  é1 b\n | <> <>é<>1<> <>b<>\n<> | [ é1 b\n] |
--| 1,22,,333, | <>1<>,<>2<>2<>,<>,<>3<>3<>3<>,<> | [1,22,,333,] |
--| Abc_1 éÉ | <>A<>b<>c<>_<>1<> <>é<>É<> | [Abc_1 éÉ] |
--| a | <a><> | [a] |
--| a.b-c] | <a><>.<>b<>-<>c<]><> | [a.b-c]] |
--| a\nb\r\nA\n | <a><>\n<>b<>\r<>\n<>A<>\n<> | [a\nb\r\nA\n] |
--| aaa | <aaa><> | [aaa] |
--| aab ab | <aa><>b<> <a><>b<> | [aab ab] |
--| ab | <a><>b<> | [ab] |
--| ba ab b | <>b<a><> <a><>b<> <>b<> | [ba ab b] |
--| x=1&y=22 | <>x<>=<>1<>&<>y<>=<>2<>2<> | [x=1&y=22] |
SELECT regexp_extract(s, '(\\w+)=(\\d+)?', 1) AS k, regexp_extract(s, '(\\w+)=(\\d+)?', 2) AS v, regexp_extract(s, '(\\w+)=(\\d+)?', 0) AS kv FROM VALUES ('a=1'), (NULL), ('é b='), ('none') t(s);
--= k: string | v: string | kv: string
--|  |  |  |
--| NULL | NULL | NULL |
--| a | 1 | a=1 |
--| b |  | b= |
