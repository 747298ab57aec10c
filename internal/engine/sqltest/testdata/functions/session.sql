SELECT typeof(1.5), typeof(map('a', array(NULL))), current_catalog(), current_database(), input_file_name(), input_file_block_start(), assert_true(true), assert_true(true, 'x');
--= typeof(1.5): string | typeof(map(a, array(NULL))): string | current_catalog(): string | current_schema(): string | input_file_name(): string | input_file_block_start(): bigint | assert_true(true, 'true' is not true!): void | assert_true(true, x): void
--| decimal(2,1) | map<string,array<void>> | spark_catalog | default |  | -1 | NULL | NULL |
SELECT id, spark_partition_id(), monotonically_increasing_id(), rand(1), randn(2), randstr(4, 3), uniform(0, 100, 4) FROM range(0, 5, 1, 2);
--= id: bigint | SPARK_PARTITION_ID(): int | monotonically_increasing_id(): bigint | rand(1): double | randn(2): double | randstr(4, 3): string | uniform(0, 100, 4): int
--| 0 | 0 | 0 | 0.6363787615254752 | 0.2637682686300013 | nurJ | 95 |
--| 1 | 0 | 1 | 0.5993846534021868 | -1.8126256284429794 | IpH4 | 6 |
--| 2 | 1 | 8589934592 | 0.5311207224659675 | -1.1854930781734352 | 5H0A | 2 |
--| 3 | 1 | 8589934593 | 0.2861372051669987 | 0.8301167121353836 | sIR8 | 9 |
--| 4 | 1 | 8589934594 | 0.49443063728956627 | 0.11523977257141632 | 6WxF | 77 |
SELECT assert_true(id < 2) FROM range(3);
--! USER_RAISED_EXCEPTION
SELECT if(id < 5, id, raise_error('too large')) AS id FROM range(3);
--= id: bigint
--| 0 |
--| 1 |
--| 2 |
SELECT raise_error(concat('no ', id)) FROM range(1);
--! USER_RAISED_EXCEPTION
