CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES (0),(1),(-1),(0.5),(-0.25),(12),(-123.4),(1234.56),(-99999),(100),(1000000.001) t(x);
SELECT to_char(x,'.S') FROM t;
--! INVALID_FORMAT.WRONG_NUM_DIGIT
SELECT to_char(x,'99,099.PR'), to_char(x,'S0.'), to_char(x,'MI9,999.9'), to_char(x,'S$99,099.9MI'), to_char(x,'099MI') FROM t;
--= to_char(x, 99,099.PR): string | to_char(x, S0.): string | to_char(x, MI9,999.9): string | to_char(x, S$99,099.9MI): string | to_char(x, 099MI): string
--|    000    | +0  |      0.0 | +$   000.0  | 000  |
--|    001    | +1  |      1.0 | +$   001.0  | 001  |
--|    012    | +#  |     12.0 | +$   012.0  | 012  |
--|    100    | +#  |    100.0 | +$   100.0  | 100  |
--|    <001>  | -1  |     -1.0 | -$   001.0- | 001- |
--| ## ###    | +#  |      0.5 | +$   000.5  | ###  |
--| ## ###    | +#  |  # ###.# | +$## ###.#  | ###  |
--| ## ###    | +#  |  # ###.# | +$## ###.#  | ###  |
--| <## ###>  | -#  |   -123.4 | -$   123.4- | ###- |
--| <## ###>  | -#  | -# ###.# | -$## ###.#- | ###- |
--| <99,999>  | -#  | -# ###.# | -$99,999.0- | ###- |
SELECT to_char(x,'MI.9MI') FROM t;
--! INVALID_FORMAT.WRONG_NUM_TOKEN
SELECT to_char(x,'MI.9'), to_char(x,'9.9MI'), to_char(x,'MI000D099S'), to_char(x,'999MI'), to_char(x,'0G000D099PR'), to_char(x,'S000') FROM t;
--= to_char(x, MI.9): string | to_char(x, 9.9MI): string | to_char(x, MI000D099S): string | to_char(x, 999MI): string | to_char(x, 0G000D099PR): string | to_char(x, S000): string
--| -.# | #.#- | -###.###- | ###- | <# ###.###> | -### |
--| -.# | #.#- | -000.250- | ###- | <0,000.250> | -### |
--| -.# | #.#- | -123.400- | ###- | <0,123.400> | -### |
--| -.# | 1.0- | -001.000- |   1- | <0,001.000> | -001 |
--| 0.# | #.#  |  ###.###+ | ###  | # ###.###   | +### |
--| 0.# | #.#  |  ###.###+ | ###  | 1,234.560   | +### |
--| 0.# | #.#  |  012.000+ |  12  | 0,012.000   | +012 |
--| 0.# | #.#  |  100.000+ | 100  | 0,100.000   | +100 |
--| 0.# | 1.0  |  001.000+ |   1  | 0,001.000   | +001 |
--| 0.0 | 0.0  |  000.000+ |      | 0,000.000   | +000 |
--| 0.5 | 0.5  |  000.500+ | ###  | 0,000.500   | +### |
SELECT to_char(x,'MI9,999.MI') FROM t;
--! INVALID_FORMAT.WRONG_NUM_TOKEN
SELECT to_char(x,'000S'), to_char(x,'99,099.00S'), to_char(x,'099.00S'), to_char(x,'S$9,999.'), to_char(x,'990'), to_char(x,'990.9') FROM t;
--= to_char(x, 000S): string | to_char(x, 99,099.00S): string | to_char(x, 099.00S): string | to_char(x, S$9,999.): string | to_char(x, 990): string | to_char(x, 990.9): string
--| ###+ |    000.50+ | 000.50+ | +$# ###  | ### |   0.5 |
--| ###+ |  1,234.56+ | ###.##+ | +$# ###  | ### | ###.# |
--| ###+ | ## ###.##+ | ###.##+ | +$# ###  | ### | ###.# |
--| ###- |    000.25- | 000.25- | -$# ###  | ### | ###.# |
--| ###- |    123.40- | 123.40- | -$# ###  | ### | 123.4 |
--| ###- | 99,999.00- | ###.##- | -$# ###  | ### | ###.# |
--| 000+ |    000.00+ | 000.00+ | +$    0  |     |   0.0 |
--| 001+ |    001.00+ | 001.00+ | +$    1  |   1 |   1.0 |
--| 001- |    001.00- | 001.00- | -$    1  |   1 |   1.0 |
--| 012+ |    012.00+ | 012.00+ | +$   12  |  12 |  12.0 |
--| 100+ |    100.00+ | 100.00+ | +$  100  | 100 | 100.0 |
SELECT to_char(x,'$.PR') FROM t;
--! INVALID_FORMAT.WRONG_NUM_DIGIT
SELECT to_char(x,'S099.9PR'), to_char(x,'S000.9MI'), to_char(x,'MI$99,099.00') FROM t;
--= to_char(x, S099.9PR): string | to_char(x, S000.9MI): string | to_char(x, MI$99,099.00): string
--| +###.#   | +###.#  |  $ 1,234.56 |
--| +###.#   | +###.#  |  $## ###.## |
--| +000.0   | +000.0  |  $   000.00 |
--| +000.5   | +000.5  |  $   000.50 |
--| +001.0   | +001.0  |  $   001.00 |
--| +012.0   | +012.0  |  $   012.00 |
--| +100.0   | +100.0  |  $   100.00 |
--| <-###.#> | -###.#- | -$   000.25 |
--| <-###.#> | -###.#- | -$99,999.00 |
--| <-001.0> | -001.0- | -$   001.00 |
--| <-123.4> | -123.4- | -$   123.40 |
CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES (''),(' '),('1'),('012'),(' 12'),('12 '),('1 2'),('-1'),('+1'),('1-'),('1+'),('<1>'),('<1'),('$1'),('-$1'),('<$1.5>'),('1,234'),('01,234'),(',123'),('1,23'),('1234'),('1.'),('1.5'),('.5'),('.'),('1.50'),('1.555'),('1.5 '),('1. 5'),(' -1'),('- 1'),('1 -'),('-1-'),('$ 12.5'),('1.5,'),(' $1'),('1.5-'),('1,,2'),('12,') t(s);
SELECT try_to_number(s,'.S') FROM t;
--! INVALID_FORMAT.WRONG_NUM_DIGIT
SELECT try_to_number(s,'MI.9MI') FROM t;
--! INVALID_FORMAT.WRONG_NUM_TOKEN
SELECT try_to_number(s,'99,099.PR'), try_to_number(s,'S0.'), try_to_number(s,'MI9,999.9'), try_to_number(s,'S$99,099.9MI'), try_to_number(s,'099MI'), try_to_number(s,'9.9MI'), try_to_number(s,'MI000D099S'), try_to_number(s,'999MI'), try_to_number(s,'0G000D099PR'), try_to_number(s,'S000') FROM t;
--= try_to_number(s, 99,099.PR): decimal(5,0) | try_to_number(s, S0.): decimal(1,0) | try_to_number(s, MI9,999.9): decimal(5,1) | try_to_number(s, S$99,099.9MI): decimal(6,1) | try_to_number(s, 099MI): decimal(3,0) | try_to_number(s, 9.9MI): decimal(2,1) | try_to_number(s, MI000D099S): decimal(6,3) | try_to_number(s, 999MI): decimal(3,0) | try_to_number(s, 0G000D099PR): decimal(7,3) | try_to_number(s, S000): decimal(3,0)
--| 12 | NULL | 12.0 | NULL | 12 | NULL | 12.000 | 12 | NULL | 12 |
--| 123 | NULL | 123.0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| 1234 | NULL | 1234.0 | NULL | NULL | NULL | NULL | NULL | 1234.000 | NULL |
--| 1234 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | -1 | -1.0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | -1 | -1.0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | 1 | 1.0 | NULL | NULL | 1.0 | NULL | 1 | NULL | NULL |
--| NULL | 1 | 1.0 | NULL | NULL | 1.0 | NULL | NULL | NULL | NULL |
--| NULL | 1 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | 0.5 | NULL | NULL | 0.5 | NULL | NULL | NULL | NULL |
--| NULL | NULL | 1.5 | NULL | NULL | 1.5 | NULL | NULL | NULL | NULL |
--| NULL | NULL | 1.5 | NULL | NULL | 1.5 | NULL | NULL | NULL | NULL |
--| NULL | NULL | 1.5 | NULL | NULL | 1.5 | NULL | NULL | NULL | NULL |
--| NULL | NULL | 12.0 | NULL | NULL | NULL | NULL | 12 | NULL | NULL |
--| NULL | NULL | 12.0 | NULL | NULL | NULL | NULL | 12 | NULL | NULL |
--| NULL | NULL | 12.0 | NULL | NULL | NULL | NULL | 12 | NULL | NULL |
--| NULL | NULL | 123.0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | -1.0 | NULL | -1 | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | -1.0 | NULL | -1 | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | -1.5 | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT try_to_number(s,'MI9,999.MI') FROM t;
--! INVALID_FORMAT.WRONG_NUM_TOKEN
SELECT try_to_number(s,'000S'), try_to_number(s,'99,099.00S') FROM t;
--= try_to_number(s, 000S): decimal(3,0) | try_to_number(s, 99,099.00S): decimal(7,2)
--| 12 | 12.00 |
--| NULL | 123.00 |
--| NULL | 1234.00 |
--| NULL | 1234.00 |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
--| NULL | NULL |
SELECT to_number('1','');
--! INVALID_FORMAT.EMPTY
SELECT to_number('1','9$');
--! INVALID_FORMAT.CUR_MUST_BEFORE_DIGIT
SELECT to_number('1','$.9');
--! INVALID_FORMAT.MISMATCH_INPUT
SELECT to_number('1','.$9');
--! INVALID_FORMAT.CUR_MUST_BEFORE_DEC
SELECT to_number('1',',9');
--! INVALID_FORMAT.CONT_THOUSANDS_SEPS
SELECT to_number('1','9,');
--! INVALID_FORMAT.CONT_THOUSANDS_SEPS
SELECT to_number('1','9,,9');
--! INVALID_FORMAT.CONT_THOUSANDS_SEPS
SELECT to_number('1','9.9,9');
--! INVALID_FORMAT.THOUSANDS_SEPS_MUST_BEFORE_DEC
SELECT to_number('1','9..9');
--! INVALID_FORMAT.WRONG_NUM_TOKEN
SELECT to_number('1','SS9');
--! INVALID_FORMAT.WRONG_NUM_TOKEN
SELECT to_number('1','S9S');
--! INVALID_FORMAT.WRONG_NUM_TOKEN
SELECT to_number('1','MI9MI');
--! INVALID_FORMAT.WRONG_NUM_TOKEN
SELECT to_number('1','9M');
--! INVALID_FORMAT.UNEXPECTED_TOKEN
SELECT to_number('1','9P');
--! INVALID_FORMAT.UNEXPECTED_TOKEN
SELECT to_number('1','PR9');
--! INVALID_FORMAT.UNEXPECTED_TOKEN
SELECT to_number('1','9 9');
--! INVALID_FORMAT.UNEXPECTED_TOKEN
SELECT to_number('1','9x');
--! INVALID_FORMAT.UNEXPECTED_TOKEN
SELECT to_number('1','$$9');
--! INVALID_FORMAT.WRONG_NUM_TOKEN
SELECT to_number('1','S');
--! INVALID_FORMAT.WRONG_NUM_DIGIT
SELECT to_number('1','$S9');
--! INVALID_FORMAT.UNEXPECTED_TOKEN
SELECT to_number('1','9S9');
--! INVALID_FORMAT.UNEXPECTED_TOKEN
SELECT to_number('1','999999999999999999999999999999999999999');
--! DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION
SELECT to_char(true,'9');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT to_number('1','s9d9mi'), to_number('1',null), to_char(1,null), to_char(null,'9'), to_char(1,9), to_number(1,9), to_char(timestamp'2020-01-01','yy');
--= to_number(1, s9d9mi): decimal(2,1) | to_number(1, NULL): decimal(10,0) | to_char(1, NULL): string | to_char(NULL, 9): string | to_char(1, 9): string | to_number(1, 9): decimal(1,0) | date_format(TIMESTAMP '2020-01-01 00:00:00', yy): string
--| 1.0 | NULL | NULL | NULL | 1 | 1 | 20 |
SELECT to_char(x'41','HEX'), to_varchar(x'41','utf-8');
--= hex(X'41'): string | to_varchar(X'41', utf-8): string
--| 41 | A |
CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES (0D,0,0.0),(-0D,5,0.005),(0.125D,-1234567,-0.015),(1234.565D,12,1234.565),(-0.00042D,100000,99.995),(2.5D,7,0.5),(1e21D,999,-1.5),(0.15D,15,12345678901234567890.25),(double('inf'),1,1),(double('nan'),null,null),(9.9999995D,-1,0.045),(0.5D,25,2.5),(0.05D,1,1) t(d,i,m);
SELECT format_number(d,0), format_number(i,0), format_number(m,0), format_number(d,1), format_number(i,1), format_number(m,1) FROM t;
--= format_number(d, 0): string | format_number(i, 0): string | format_number(m, 0): string | format_number(d, 1): string | format_number(i, 1): string | format_number(m, 1): string
--| -0 | 100,000 | 100 | -0.0 | 100,000.0 | 100.0 |
--| -0 | 5 | 0 | -0.0 | 5.0 | 0.0 |
--| 0 | -1,234,567 | -0 | 0.1 | -1,234,567.0 | -0.0 |
--| 0 | 0 | 0 | 0.0 | 0.0 | 0.0 |
--| 0 | 1 | 1 | 0.1 | 1.0 | 1.0 |
--| 0 | 15 | 12,345,678,901,234,567,890 | 0.1 | 15.0 | 12,345,678,901,234,567,890.2 |
--| 0 | 25 | 2 | 0.5 | 25.0 | 2.5 |
--| 1,000,000,000,000,000,000,000 | 999 | -2 | 1,000,000,000,000,000,000,000.0 | 999.0 | -1.5 |
--| 1,235 | 12 | 1,235 | 1,234.6 | 12.0 | 1,234.6 |
--| 10 | -1 | 0 | 10.0 | -1.0 | 0.0 |
--| 2 | 7 | 0 | 2.5 | 7.0 | 0.5 |
--| NaN | NULL | NULL | NaN | NULL | NULL |
--| ∞ | 1 | 1 | ∞ | 1.0 | 1.0 |
SELECT format_number(d,2), format_number(i,2), format_number(m,2), format_number(d,5), format_number(i,5), format_number(m,5) FROM t;
--= format_number(d, 2): string | format_number(i, 2): string | format_number(m, 2): string | format_number(d, 5): string | format_number(i, 5): string | format_number(m, 5): string
--| -0.00 | 100,000.00 | 100.00 | -0.00042 | 100,000.00000 | 99.99500 |
--| -0.00 | 5.00 | 0.00 | -0.00000 | 5.00000 | 0.00500 |
--| 0.00 | 0.00 | 0.00 | 0.00000 | 0.00000 | 0.00000 |
--| 0.05 | 1.00 | 1.00 | 0.05000 | 1.00000 | 1.00000 |
--| 0.12 | -1,234,567.00 | -0.02 | 0.12500 | -1,234,567.00000 | -0.01500 |
--| 0.15 | 15.00 | 12,345,678,901,234,567,890.25 | 0.15000 | 15.00000 | 12,345,678,901,234,567,890.25000 |
--| 0.50 | 25.00 | 2.50 | 0.50000 | 25.00000 | 2.50000 |
--| 1,000,000,000,000,000,000,000.00 | 999.00 | -1.50 | 1,000,000,000,000,000,000,000.00000 | 999.00000 | -1.50000 |
--| 1,234.57 | 12.00 | 1,234.56 | 1,234.56500 | 12.00000 | 1,234.56500 |
--| 10.00 | -1.00 | 0.04 | 10.00000 | -1.00000 | 0.04500 |
--| 2.50 | 7.00 | 0.50 | 2.50000 | 7.00000 | 0.50000 |
--| NaN | NULL | NULL | NaN | NULL | NULL |
--| ∞ | 1.00 | 1.00 | ∞ | 1.00000 | 1.00000 |
SELECT format_number(d,'#'), format_number(i,'#'), format_number(m,'#'), format_number(d,'#,###.##'), format_number(i,'#,###.##') FROM t;
--= format_number(d, #): string | format_number(i, #): string | format_number(m, #): string | format_number(d, #,###.##): string | format_number(i, #,###.##): string
--| -0 | 100000 | 100 | -0 | 100,000 |
--| -0 | 5 | 0 | -0 | 5 |
--| 0 | -1234567 | -0 | 0.12 | -1,234,567 |
--| 0 | 0 | 0 | 0 | 0 |
--| 0 | 1 | 1 | 0.05 | 1 |
--| 0 | 15 | 12345678901234567890 | 0.15 | 15 |
--| 0 | 25 | 2 | 0.5 | 25 |
--| 10 | -1 | 0 | 10 | -1 |
--| 1000000000000000000000 | 999 | -2 | 1,000,000,000,000,000,000,000 | 999 |
--| 1235 | 12 | 1235 | 1,234.57 | 12 |
--| 2 | 7 | 0 | 2.5 | 7 |
--| NaN | NULL | NULL | NaN | NULL |
--| ∞ | 1 | 1 | ∞ | 1 |
SELECT format_number(m,'#,###.##'), format_number(d,'0.00'), format_number(i,'0.00'), format_number(m,'0.00'), format_number(d,'000') FROM t;
--= format_number(m, #,###.##): string | format_number(d, 0.00): string | format_number(i, 0.00): string | format_number(m, 0.00): string | format_number(d, 000): string
--| -0.02 | 0.12 | -1234567.00 | -0.02 | 000 |
--| -1.5 | 1000000000000000000000.00 | 999.00 | -1.50 | 1000000000000000000000 |
--| 0 | -0.00 | 5.00 | 0.00 | -000 |
--| 0 | 0.00 | 0.00 | 0.00 | 000 |
--| 0.04 | 10.00 | -1.00 | 0.04 | 010 |
--| 0.5 | 2.50 | 7.00 | 0.50 | 002 |
--| 1 | 0.05 | 1.00 | 1.00 | 000 |
--| 1 | ∞ | 1.00 | 1.00 | ∞ |
--| 1,234.56 | 1234.57 | 12.00 | 1234.56 | 1235 |
--| 100 | -0.00 | 100000.00 | 100.00 | -000 |
--| 12,345,678,901,234,567,890.25 | 0.15 | 15.00 | 12345678901234567890.25 | 000 |
--| 2.5 | 0.50 | 25.00 | 2.50 | 000 |
--| NULL | NaN | NULL | NULL | NaN |
SELECT format_number(i,'000'), format_number(m,'000'), format_number(d,'.00'), format_number(i,'.00'), format_number(m,'.00') FROM t;
--= format_number(i, 000): string | format_number(m, 000): string | format_number(d, .00): string | format_number(i, .00): string | format_number(m, .00): string
--| -001 | 000 | 10.00 | -1.00 | .04 |
--| -1234567 | -000 | .12 | -1234567.00 | -.02 |
--| 000 | 000 | .00 | .00 | .00 |
--| 001 | 001 | .05 | 1.00 | 1.00 |
--| 001 | 001 | ∞ | 1.00 | 1.00 |
--| 005 | 000 | -.00 | 5.00 | .00 |
--| 007 | 000 | 2.50 | 7.00 | .50 |
--| 012 | 1235 | 1234.57 | 12.00 | 1234.56 |
--| 015 | 12345678901234567890 | .15 | 15.00 | 12345678901234567890.25 |
--| 025 | 002 | .50 | 25.00 | 2.50 |
--| 100000 | 100 | -.00 | 100000.00 | 100.00 |
--| 999 | -002 | 1000000000000000000000.00 | 999.00 | -1.50 |
--| NULL | NULL | NaN | NULL | NULL |
SELECT format_number(d,'.##'), format_number(i,'.##'), format_number(m,'.##'), format_number(i,'#,##0.0%'), format_number(m,'#,##0.0%') FROM t;
--= format_number(d, .##): string | format_number(i, .##): string | format_number(m, .##): string | format_number(i, #,##0.0%): string | format_number(m, #,##0.0%): string
--| -.0 | 100000.0 | 100.0 | 10,000,000.0% | 9,999.5% |
--| -.0 | 5.0 | .0 | 500.0% | 0.5% |
--| .0 | .0 | .0 | 0.0% | 0.0% |
--| .05 | 1.0 | 1.0 | 100.0% | 100.0% |
--| .12 | -1234567.0 | -.02 | -123,456,700.0% | -1.5% |
--| .15 | 15.0 | 12345678901234567890.25 | 1,500.0% | 1,234,567,890,123,456,789,025.0% |
--| .5 | 25.0 | 2.5 | 2,500.0% | 250.0% |
--| 10.0 | -1.0 | .04 | -100.0% | 4.5% |
--| 1000000000000000000000.0 | 999.0 | -1.5 | 99,900.0% | -150.0% |
--| 1234.57 | 12.0 | 1234.56 | 1,200.0% | 123,456.5% |
--| 2.5 | 7.0 | .5 | 700.0% | 50.0% |
--| NaN | NULL | NULL | NULL | NULL |
--| ∞ | 1.0 | 1.0 | 100.0% | 100.0% |
SELECT format_number(d,'#,##,###'), format_number(i,'#,##,###'), format_number(m,'#,##,###'), format_number(d,'0.###E0') FROM t;
--= format_number(d, #,##,###): string | format_number(i, #,##,###): string | format_number(m, #,##,###): string | format_number(d, 0.###E0): string
--| -0 | 100,000 | 100 | -4.2E-4 |
--| -0 | 5 | 0 | -0E0 |
--| 0 | -1,234,567 | -0 | 1.25E-1 |
--| 0 | 0 | 0 | 0E0 |
--| 0 | 1 | 1 | 5E-2 |
--| 0 | 15 | 12,345,678,901,234,567,890 | 1.5E-1 |
--| 0 | 25 | 2 | 5E-1 |
--| 1,000,000,000,000,000,000,000 | 999 | -2 | 1E21 |
--| 1,235 | 12 | 1,235 | 1.235E3 |
--| 10 | -1 | 0 | 1E1 |
--| 2 | 7 | 0 | 2.5E0 |
--| NaN | NULL | NULL | NaN |
--| ∞ | 1 | 1 | ∞ |
SELECT format_number(i,'0.###E0'), format_number(m,'0.###E0'), format_number(d,'00.0E00'), format_number(i,'00.0E00'), format_number(m,'00.0E00') FROM t;
--= format_number(i, 0.###E0): string | format_number(m, 0.###E0): string | format_number(d, 00.0E00): string | format_number(i, 00.0E00): string | format_number(m, 00.0E00): string
--| -1.235E6 | -1.5E-2 | 12.5E-02 | -12.3E05 | -15.0E-03 |
--| -1E0 | 4.5E-2 | 10.0E00 | -10.0E-01 | 45.0E-03 |
--| 0E0 | 0E0 | 00.0E00 | 00.0E00 | 00.0E00 |
--| 1.2E1 | 1.235E3 | 12.3E02 | 12.0E00 | 12.3E02 |
--| 1.5E1 | 1.235E19 | 15.0E-02 | 15.0E00 | 12.3E18 |
--| 1E0 | 1E0 | 50.0E-03 | 10.0E-01 | 10.0E-01 |
--| 1E0 | 1E0 | ∞ | 10.0E-01 | 10.0E-01 |
--| 1E5 | 1E2 | -42.0E-05 | 10.0E04 | 10.0E01 |
--| 2.5E1 | 2.5E0 | 50.0E-02 | 25.0E00 | 25.0E-01 |
--| 5E0 | 5E-3 | -00.0E00 | 50.0E-01 | 50.0E-04 |
--| 7E0 | 5E-1 | 25.0E-01 | 70.0E-01 | 50.0E-02 |
--| 9.99E2 | -1.5E0 | 10.0E20 | 99.9E01 | -15.0E-01 |
--| NULL | NULL | NaN | NULL | NULL |
SELECT format_number(d,'##0.#E0'), format_number(i,'##0.#E0'), format_number(m,'##0.#E0'), format_number(d,'#E0'), format_number(i,'#E0') FROM t;
--= format_number(d, ##0.#E0): string | format_number(i, ##0.#E0): string | format_number(m, ##0.#E0): string | format_number(d, #E0): string | format_number(i, #E0): string
--| -0E0 | 5E0 | 5E-3 | -E0 | .5E1 |
--| -420E-6 | 100E3 | 100E0 | -.4E-3 | .1E6 |
--| 0E0 | 0E0 | 0E0 | E0 | E0 |
--| 1.235E3 | 12E0 | 1.235E3 | .1E4 | .1E2 |
--| 10E0 | -1E0 | 45E-3 | .1E2 | -.1E1 |
--| 125E-3 | -1.235E6 | -15E-3 | .1E0 | -.1E7 |
--| 150E-3 | 15E0 | 12.35E18 | .1E0 | .2E2 |
--| 1E21 | 999E0 | -1.5E0 | .1E22 | .1E4 |
--| 2.5E0 | 7E0 | 500E-3 | .2E1 | .7E1 |
--| 500E-3 | 25E0 | 2.5E0 | .5E0 | .2E2 |
--| 50E-3 | 1E0 | 1E0 | .5E-1 | .1E1 |
--| NaN | NULL | NULL | NaN | NULL |
--| ∞ | 1E0 | 1E0 | ∞ | .1E1 |
SELECT format_number(m,'#E0'), format_number(d,'$#,##0.00'), format_number(i,'$#,##0.00'), format_number(m,'$#,##0.00') FROM t;
--= format_number(m, #E0): string | format_number(d, $#,##0.00): string | format_number(i, $#,##0.00): string | format_number(m, $#,##0.00): string
--| -.2E-1 | $0.12 | -$1,234,567.00 | -$0.02 |
--| -.2E1 | $1,000,000,000,000,000,000,000.00 | $999.00 | -$1.50 |
--| .1E1 | $0.05 | $1.00 | $1.00 |
--| .1E1 | $∞ | $1.00 | $1.00 |
--| .1E20 | $0.15 | $15.00 | $12,345,678,901,234,567,890.25 |
--| .1E3 | -$0.00 | $100,000.00 | $100.00 |
--| .1E4 | $1,234.57 | $12.00 | $1,234.56 |
--| .2E1 | $0.50 | $25.00 | $2.50 |
--| .4E-1 | $10.00 | -$1.00 | $0.04 |
--| .5E-2 | -$0.00 | $5.00 | $0.00 |
--| .5E0 | $2.50 | $7.00 | $0.50 |
--| E0 | $0.00 | $0.00 | $0.00 |
--| NULL | NaN | NULL | NULL |
SELECT format_number(d,'0.0;(0.0)'), format_number(i,'0.0;(0.0)'), format_number(m,'0.0;(0.0)'), format_number(d,"0 'x#' o''c") FROM t;
--= format_number(d, 0.0;(0.0)): string | format_number(i, 0.0;(0.0)): string | format_number(m, 0.0;(0.0)): string | format_number(d, 0 'x#' o''c): string
--| (0.0) | 100000.0 | 100.0 | -0 x# o'c |
--| (0.0) | 5.0 | 0.0 | -0 x# o'c |
--| 0.0 | 0.0 | 0.0 | 0 x# o'c |
--| 0.1 | (1234567.0) | (0.0) | 0 x# o'c |
--| 0.1 | 1.0 | 1.0 | 0 x# o'c |
--| 0.1 | 15.0 | 12345678901234567890.2 | 0 x# o'c |
--| 0.5 | 25.0 | 2.5 | 0 x# o'c |
--| 10.0 | (1.0) | 0.0 | 10 x# o'c |
--| 1000000000000000000000.0 | 999.0 | (1.5) | 1000000000000000000000 x# o'c |
--| 1234.6 | 12.0 | 1234.6 | 1235 x# o'c |
--| 2.5 | 7.0 | 0.5 | 2 x# o'c |
--| NaN | NULL | NULL | NaN |
--| ∞ | 1.0 | 1.0 | ∞ x# o'c |
SELECT format_number(i,"0 'x#' o''c"), format_number(m,"0 'x#' o''c"), format_number(d,'abc'), format_number(i,'abc'), format_number(m,'abc') FROM t;
--= format_number(i, 0 'x#' o''c): string | format_number(m, 0 'x#' o''c): string | format_number(d, abc): string | format_number(i, abc): string | format_number(m, abc): string
--| -1 x# o'c | 0 x# o'c | abc10 | -abc1 | abc0 |
--| -1234567 x# o'c | -0 x# o'c | abc0 | -abc1234567 | -abc0 |
--| 0 x# o'c | 0 x# o'c | abc0 | abc0 | abc0 |
--| 1 x# o'c | 1 x# o'c | abc0 | abc1 | abc1 |
--| 1 x# o'c | 1 x# o'c | abc∞ | abc1 | abc1 |
--| 100000 x# o'c | 100 x# o'c | -abc0 | abc100000 | abc100 |
--| 12 x# o'c | 1235 x# o'c | abc1235 | abc12 | abc1235 |
--| 15 x# o'c | 12345678901234567890 x# o'c | abc0 | abc15 | abc12345678901234567890 |
--| 25 x# o'c | 2 x# o'c | abc0 | abc25 | abc2 |
--| 5 x# o'c | 0 x# o'c | -abc0 | abc5 | abc0 |
--| 7 x# o'c | 0 x# o'c | abc2 | abc7 | abc0 |
--| 999 x# o'c | -2 x# o'c | abc1000000000000000000000 | abc999 | -abc2 |
--| NULL | NULL | NaN | NULL | NULL |
SELECT format_number(d,'0 units'), format_number(i,'0 units'), format_number(m,'0 units'), format_string('%s',d), format_string('%10s|',d) FROM t;
--= format_number(d, 0 units): string | format_number(i, 0 units): string | format_number(m, 0 units): string | format_string(%s, d): string | format_string(%10s|, d): string
--| -0 units | 100000 units | 100 units | -4.2E-4 |    -4.2E-4| |
--| -0 units | 5 units | 0 units | -0.0 |       -0.0| |
--| 0 units | -1234567 units | -0 units | 0.125 |      0.125| |
--| 0 units | 0 units | 0 units | 0.0 |        0.0| |
--| 0 units | 1 units | 1 units | 0.05 |       0.05| |
--| 0 units | 15 units | 12345678901234567890 units | 0.15 |       0.15| |
--| 0 units | 25 units | 2 units | 0.5 |        0.5| |
--| 10 units | -1 units | 0 units | 9.9999995 |  9.9999995| |
--| 1000000000000000000000 units | 999 units | -2 units | 1.0E21 |     1.0E21| |
--| 1235 units | 12 units | 1235 units | 1234.565 |   1234.565| |
--| 2 units | 7 units | 0 units | 2.5 |        2.5| |
--| NaN | NULL | NULL | NaN |        NaN| |
--| ∞ units | 1 units | 1 units | Infinity |   Infinity| |
SELECT format_string('%-10S|',d), format_string('%.2s',d), format_string('%f',d), format_string('%.0f',d), format_string('%.2f',d) FROM t;
--= format_string(%-10S|, d): string | format_string(%.2s, d): string | format_string(%f, d): string | format_string(%.0f, d): string | format_string(%.2f, d): string
--| -0.0      | | -0 | -0.000000 | -0 | -0.00 |
--| -4.2E-4   | | -4 | -0.000420 | -0 | -0.00 |
--| 0.0       | | 0. | 0.000000 | 0 | 0.00 |
--| 0.05      | | 0. | 0.050000 | 0 | 0.05 |
--| 0.125     | | 0. | 0.125000 | 0 | 0.13 |
--| 0.15      | | 0. | 0.150000 | 0 | 0.15 |
--| 0.5       | | 0. | 0.500000 | 1 | 0.50 |
--| 1.0E21    | | 1. | 1000000000000000000000.000000 | 1000000000000000000000 | 1000000000000000000000.00 |
--| 1234.565  | | 12 | 1234.565000 | 1235 | 1234.57 |
--| 2.5       | | 2. | 2.500000 | 3 | 2.50 |
--| 9.9999995 | | 9. | 10.000000 | 10 | 10.00 |
--| INFINITY  | | In | Infinity | Infinity | Infinity |
--| NAN       | | Na | NaN | NaN | NaN |
SELECT format_string('%,.1f',d), format_string('%+08.2f',d), format_string('%(.1f',d), format_string('% e',d), format_string('%.0e',d) FROM t;
--= format_string(%,.1f, d): string | format_string(%+08.2f, d): string | format_string(%(.1f, d): string | format_string(% e, d): string | format_string(%.0e, d): string
--| -0.0 | -0000.00 | (0.0) | -0.000000e+00 | -0e+00 |
--| -0.0 | -0000.00 | (0.0) | -4.200000e-04 | -4e-04 |
--| 0.0 | +0000.00 | 0.0 |  0.000000e+00 | 0e+00 |
--| 0.1 | +0000.05 | 0.1 |  5.000000e-02 | 5e-02 |
--| 0.1 | +0000.13 | 0.1 |  1.250000e-01 | 1e-01 |
--| 0.2 | +0000.15 | 0.2 |  1.500000e-01 | 2e-01 |
--| 0.5 | +0000.50 | 0.5 |  5.000000e-01 | 5e-01 |
--| 1,000,000,000,000,000,000,000.0 | +1000000000000000000000.00 | 1000000000000000000000.0 |  1.000000e+21 | 1e+21 |
--| 1,234.6 | +1234.57 | 1234.6 |  1.234565e+03 | 1e+03 |
--| 10.0 | +0010.00 | 10.0 |  1.000000e+01 | 1e+01 |
--| 2.5 | +0002.50 | 2.5 |  2.500000e+00 | 3e+00 |
--| Infinity | +Infinity | Infinity |  Infinity | Infinity |
--| NaN |      NaN | NaN | NaN | NaN |
SELECT format_string('%.2E',d), format_string('%g',d), format_string('%.3g',d), format_string('%,10.8g',d), format_string('%#.0f',d) FROM t;
--= format_string(%.2E, d): string | format_string(%g, d): string | format_string(%.3g, d): string | format_string(%,10.8g, d): string | format_string(%#.0f, d): string
--| -0.00E+00 | -0.00000 | -0.00 | -0.0000000 | -0. |
--| -4.20E-04 | -0.000420000 | -0.000420 | -0.00042000000 | -0. |
--| 0.00E+00 | 0.00000 | 0.00 |  0.0000000 | 0. |
--| 1.00E+01 | 10.0000 | 10.0 |  9.9999995 | 10. |
--| 1.00E+21 | 1.00000e+21 | 1.00e+21 | 1.0000000e+21 | 1000000000000000000000. |
--| 1.23E+03 | 1234.57 | 1.23e+03 | 1,234.5650 | 1235. |
--| 1.25E-01 | 0.125000 | 0.125 | 0.12500000 | 0. |
--| 1.50E-01 | 0.150000 | 0.150 | 0.15000000 | 0. |
--| 2.50E+00 | 2.50000 | 2.50 |  2.5000000 | 3. |
--| 5.00E-01 | 0.500000 | 0.500 | 0.50000000 | 1. |
--| 5.00E-02 | 0.0500000 | 0.0500 | 0.050000000 | 0. |
--| INFINITY | Infinity | Infinity |   Infinity | Infinity |
--| NAN | NaN | NaN |        NaN | NaN |
SELECT format_string('%b',d), format_string('%d',i), format_string('%,d',i), format_string('%05d',i), format_string('%-6d|',i) FROM t;
--= format_string(%b, d): string | format_string(%d, i): string | format_string(%,d, i): string | format_string(%05d, i): string | format_string(%-6d|, i): string
--| true | -1 | -1 | -0001 | -1    | |
--| true | -1234567 | -1,234,567 | -1234567 | -1234567| |
--| true | 0 | 0 | 00000 | 0     | |
--| true | 1 | 1 | 00001 | 1     | |
--| true | 1 | 1 | 00001 | 1     | |
--| true | 100000 | 100,000 | 100000 | 100000| |
--| true | 12 | 12 | 00012 | 12    | |
--| true | 15 | 15 | 00015 | 15    | |
--| true | 25 | 25 | 00025 | 25    | |
--| true | 5 | 5 | 00005 | 5     | |
--| true | 7 | 7 | 00007 | 7     | |
--| true | 999 | 999 | 00999 | 999   | |
--| true | null | null |  null | null  | |
SELECT format_string('%+d',i), format_string('%(08d',i), format_string('%,010d',i), format_string('%x',i), format_string('%#X',i) FROM t;
--= format_string(%+d, i): string | format_string(%(08d, i): string | format_string(%,010d, i): string | format_string(%x, i): string | format_string(%#X, i): string
--| +0 | 00000000 | 0000000000 | 0 | 0X0 |
--| +1 | 00000001 | 0000000001 | 1 | 0X1 |
--| +1 | 00000001 | 0000000001 | 1 | 0X1 |
--| +100000 | 00100000 | 000100,000 | 186a0 | 0X186A0 |
--| +12 | 00000012 | 0000000012 | c | 0XC |
--| +15 | 00000015 | 0000000015 | f | 0XF |
--| +25 | 00000025 | 0000000025 | 19 | 0X19 |
--| +5 | 00000005 | 0000000005 | 5 | 0X5 |
--| +7 | 00000007 | 0000000007 | 7 | 0X7 |
--| +999 | 00000999 | 0000000999 | 3e7 | 0X3E7 |
--| -1 | (000001) | -000000001 | ffffffff | 0XFFFFFFFF |
--| -1234567 | (1234567) | -1,234,567 | ffed2979 | 0XFFED2979 |
--| null |     null |       null | null | NULL |
SELECT format_string('%#010x',i), format_string('%o',i), format_string('%1$s %<d%%%n',i), format_string('%5%',i), format_string('%s',m) FROM t;
--= format_string(%#010x, i): string | format_string(%o, i): string | format_string(%1$s %<d%%%n, i): string | format_string(%5%, i): string | format_string(%s, m): string
--|       null | null | null null%\n |     % | null |
--| 0x00000000 | 0 | 0 0%\n |     % | 0.000 |
--| 0x00000001 | 1 | 1 1%\n |     % | 1.000 |
--| 0x00000001 | 1 | 1 1%\n |     % | 1.000 |
--| 0x00000005 | 5 | 5 5%\n |     % | 0.005 |
--| 0x00000007 | 7 | 7 7%\n |     % | 0.500 |
--| 0x0000000c | 14 | 12 12%\n |     % | 1234.565 |
--| 0x0000000f | 17 | 15 15%\n |     % | 12345678901234567890.250 |
--| 0x00000019 | 31 | 25 25%\n |     % | 2.500 |
--| 0x000003e7 | 1747 | 999 999%\n |     % | -1.500 |
--| 0x000186a0 | 303240 | 100000 100000%\n |     % | 99.995 |
--| 0xffed2979 | 37773224571 | -1234567 -1234567%\n |     % | -0.015 |
--| 0xffffffff | 37777777777 | -1 -1%\n |     % | 0.045 |
SELECT format_number('1.5',1) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT format_number(1,1L) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT format_string(null,1), format_string('%x %x %c',-1Y,-1L,233), format_string('%.3f %s',0.1F,0.1F), format_number(null,1) FROM t;
--= format_string(NULL, 1): string | format_string(%x %x %c, -1, -1, 233): string | format_string(%.3f %s, 0.1, 0.1): string | format_number(NULL, 1): string
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
--| NULL | ff ffffffffffffffff é | 0.100 0.1 | NULL |
SELECT format_number(1,1.5) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT format_number(1,null) FROM t;
--= format_number(1, NULL): string
--| NULL |
--| NULL |
--| NULL |
--| NULL |
--| NULL |
--| NULL |
--| NULL |
--| NULL |
--| NULL |
--| NULL |
--| NULL |
--| NULL |
--| NULL |
