SET spark.sql.session.timeZone = America/Los_Angeles;
--= key: string | value: string
--| spark.sql.session.timeZone | America/Los_Angeles |
CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES (date'2020-02-29',timestamp'2020-03-08 01:30:00.123456',timestamp_ntz'2020-11-01 01:30:00',1),(date'1969-12-31',timestamp'1969-12-31 23:59:59.999999',timestamp_ntz'1900-01-01 00:00:00.5',-13),(date'0001-01-01',timestamp'1582-10-10 12:00:00',timestamp_ntz'9999-12-31 23:59:59',0),(date'2021-01-03',timestamp'2020-11-01 01:59:59',timestamp_ntz'2020-03-08 02:30:00',25),(NULL,NULL,NULL,NULL),(date'2024-12-31',timestamp'2100-07-31 00:00:00',timestamp_ntz'2024-01-31 12:00:00',1) t(d,t,n,i);
SELECT add_months(d,i), add_months(t,i), date_add(d,i), dateadd(t,i), date_sub(n,i), d+i, d-i, i+d, datediff(d,t), date_diff(n,d) FROM t;
--= add_months(d, i): date | add_months(t, i): date | date_add(d, i): date | date_add(t, i): date | date_sub(n, i): date | date_add(d, i): date | date_sub(d, i): date | date_add(d, i): date | datediff(d, t): int | date_diff(n, d): int
--| 0001-01-01 | 1582-10-10 | 0001-01-01 | 1582-10-10 | 9999-12-31 | 0001-01-01 | 0001-01-01 | 0001-01-01 | -577730 | 3652058 |
--| 1968-11-30 | 1968-11-30 | 1969-12-18 | 1969-12-18 | 1900-01-14 | 1969-12-18 | 1970-01-13 | 1969-12-18 | 0 | -25566 |
--| 2020-03-29 | 2020-04-08 | 2020-03-01 | 2020-03-09 | 2020-10-31 | 2020-03-01 | 2020-02-28 | 2020-03-01 | -8 | 246 |
--| 2023-02-03 | 2022-12-01 | 2021-01-28 | 2020-11-26 | 2020-02-12 | 2021-01-28 | 2020-12-09 | 2021-01-28 | 63 | -301 |
--| 2025-01-31 | 2100-08-31 | 2025-01-01 | 2100-08-01 | 2024-01-30 | 2025-01-01 | 2024-12-30 | 2025-01-01 | -27605 | -335 |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT d-d, t-d, n-t, t-t, d-date'2000-01-01', n-timestamp_ntz'2000-01-01', day(t), dayofmonth(d), dayofweek(d), weekday(n) FROM t;
--= (d - d): interval day | (t - d): interval day to second | (n - t): interval day to second | (t - t): interval day to second | (d - DATE '2000-01-01'): interval day | (n - TIMESTAMP_NTZ '2000-01-01 00:00:00'): interval day to second | day(t): int | dayofmonth(d): int | dayofweek(d): int | weekday(n): int
--| INTERVAL '0' DAY | INTERVAL '-62 22:00:01' DAY TO SECOND | INTERVAL '-237 23:29:59' DAY TO SECOND | INTERVAL '0 00:00:00' DAY TO SECOND | INTERVAL '7673' DAY | INTERVAL '7372 02:30:00' DAY TO SECOND | 1 | 3 | 1 | 6 |
--| INTERVAL '0' DAY | INTERVAL '0 23:59:59.999999' DAY TO SECOND | INTERVAL '-25566 23:59:59.499999' DAY TO SECOND | INTERVAL '0 00:00:00' DAY TO SECOND | INTERVAL '-10958' DAY | INTERVAL '-36523 23:59:59.5' DAY TO SECOND | 31 | 31 | 4 | 0 |
--| INTERVAL '0' DAY | INTERVAL '27605 00:00:00' DAY TO SECOND | INTERVAL '-27939 12:00:00' DAY TO SECOND | INTERVAL '0 00:00:00' DAY TO SECOND | INTERVAL '9131' DAY | INTERVAL '8796 12:00:00' DAY TO SECOND | 31 | 31 | 3 | 2 |
--| INTERVAL '0' DAY | INTERVAL '577730 12:00:00' DAY TO SECOND | INTERVAL '3074328 11:59:59' DAY TO SECOND | INTERVAL '0 00:00:00' DAY TO SECOND | INTERVAL '-730119' DAY | INTERVAL '2921939 23:59:59' DAY TO SECOND | 10 | 1 | 2 | 4 |
--| INTERVAL '0' DAY | INTERVAL '8 01:30:00.123456' DAY TO SECOND | INTERVAL '237 23:59:59.876544' DAY TO SECOND | INTERVAL '0 00:00:00' DAY TO SECOND | INTERVAL '7364' DAY | INTERVAL '7610 01:30:00' DAY TO SECOND | 8 | 29 | 7 | 6 |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT dayofyear(t), weekofyear(d), year(d), quarter(n), month(t), hour(t), hour(d), minute(n), second(t), dayname(d), monthname(t) FROM t;
--= dayofyear(t): int | weekofyear(d): int | year(d): int | quarter(n): int | month(t): int | hour(t): int | hour(d): int | minute(n): int | second(t): int | dayname(d): string | monthname(t): string
--| 212 | 1 | 2024 | 1 | 7 | 0 | 0 | 0 | 0 | Tue | Jul |
--| 283 | 1 | 1 | 4 | 10 | 12 | 0 | 59 | 0 | Mon | Oct |
--| 306 | 53 | 2021 | 1 | 11 | 1 | 0 | 30 | 59 | Sun | Nov |
--| 365 | 1 | 1969 | 1 | 12 | 23 | 0 | 0 | 59 | Wed | Dec |
--| 68 | 9 | 2020 | 4 | 3 | 1 | 0 | 30 | 0 | Sat | Mar |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT next_day(d,'x') FROM t;
--! ILLEGAL_DAY_OF_WEEK
SELECT last_day(t), next_day(d,'tu'), months_between(t,d), months_between(d,n,false), trunc(d,'week'), trunc(d,'QUARTER') FROM t;
--= last_day(t): date | next_day(d, tu): date | months_between(t, d, true): double | months_between(d, n, false): double | trunc(d, week): date | trunc(d, QUARTER): date
--| 1582-10-31 | 0001-01-02 | 18981.30645161 | -119987.99999962664 | 0001-01-01 | 0001-01-01 |
--| 1969-12-31 | 1970-01-06 | 0.0 | 839.9677419354839 | 1969-12-29 | 1969-10-01 |
--| 2020-03-31 | 2020-03-03 | 0.32459677 | -8.098790322580646 | 2020-02-24 | 2020-01-01 |
--| 2020-11-30 | 2021-01-05 | -2.06182833 | 9.835349462365592 | 2020-12-28 | 2021-01-01 |
--| 2100-07-31 | 2025-01-07 | 907.0 | 11.0 | 2024-12-30 | 2024-10-01 |
--| NULL | NULL | NULL | NULL | NULL | NULL |
SELECT trunc(t,'yy'), trunc(d,'day'), date_trunc('week',t), date_trunc('hour',t), date_trunc('DD',t), date_trunc('millisecond',t) FROM t;
--= trunc(t, yy): date | trunc(d, day): date | date_trunc(week, t): timestamp | date_trunc(hour, t): timestamp | date_trunc(DD, t): timestamp | date_trunc(millisecond, t): timestamp
--| 1582-01-01 | NULL | 1582-10-04 00:00:00 | 1582-10-10 12:00:00 | 1582-10-10 00:00:00 | 1582-10-10 12:00:00 |
--| 1969-01-01 | NULL | 1969-12-29 00:00:00 | 1969-12-31 23:00:00 | 1969-12-31 00:00:00 | 1969-12-31 23:59:59.999 |
--| 2020-01-01 | NULL | 2020-03-02 00:00:00 | 2020-03-08 01:00:00 | 2020-03-08 00:00:00 | 2020-03-08 01:30:00.123 |
--| 2020-01-01 | NULL | 2020-10-26 00:00:00 | 2020-11-01 01:00:00 | 2020-11-01 00:00:00 | 2020-11-01 01:59:59 |
--| 2100-01-01 | NULL | 2100-07-26 00:00:00 | 2100-07-31 00:00:00 | 2100-07-31 00:00:00 | 2100-07-31 00:00:00 |
--| NULL | NULL | NULL | NULL | NULL | NULL |
SELECT date_trunc('mon',n), date_trunc('minute',t), date_trunc('year',d), date_trunc('x',t), extract(year from d), extract(yearofweek from d) FROM t;
--= date_trunc(mon, n): timestamp | date_trunc(minute, t): timestamp | date_trunc(year, d): timestamp | date_trunc(x, t): timestamp | extract(year FROM d): int | extract(yearofweek FROM d): int
--| 1900-01-01 00:00:00 | 1969-12-31 23:59:00 | 1969-01-01 00:00:00 | NULL | 1969 | 1970 |
--| 2020-03-01 00:00:00 | 2020-11-01 01:59:00 | 2021-01-01 00:00:00 | NULL | 2021 | 2020 |
--| 2020-11-01 00:00:00 | 2020-03-08 01:30:00 | 2020-01-01 00:00:00 | NULL | 2020 | 2020 |
--| 2024-01-01 00:00:00 | 2100-07-31 00:00:00 | 2024-01-01 00:00:00 | NULL | 2024 | 2025 |
--| 9999-12-01 00:00:00 | 1582-10-10 12:00:00 | 0001-01-01 00:00:00 | NULL | 1 | 1 |
--| NULL | NULL | NULL | NULL | NULL | NULL |
SELECT extract(dow from t), extract(dow_iso from t), extract(second from t), extract(sec from d), date_part('doy',n), datepart('W',d) FROM t;
--= extract(dow FROM t): int | extract(dow_iso FROM t): int | extract(second FROM t): decimal(8,6) | extract(sec FROM d): decimal(8,6) | date_part(doy, n): int | datepart(W FROM d): int
--| 1 | 7 | 0.000000 | 0.000000 | 365 | 1 |
--| 1 | 7 | 0.123456 | 0.000000 | 306 | 9 |
--| 1 | 7 | 59.000000 | 0.000000 | 68 | 53 |
--| 4 | 3 | 59.999999 | 0.000000 | 1 | 1 |
--| 7 | 6 | 0.000000 | 0.000000 | 31 | 1 |
--| NULL | NULL | NULL | NULL | NULL | NULL |
SELECT date_part('x',d) FROM t;
--! INVALID_EXTRACT_FIELD
SELECT date_part(null,d), extract(hour from t-d), extract(second from t-d), extract(day from t-d), extract(month from make_ym_interval(i,i)) FROM t;
--= date_part(NULL, d): double | extract(hour FROM (t - d)): tinyint | extract(second FROM (t - d)): decimal(8,6) | extract(day FROM (t - d)): int | extract(month FROM make_ym_interval(i, i)): tinyint
--| NULL | -22 | -1.000000 | -62 | 1 |
--| NULL | 0 | 0.000000 | 27605 | 1 |
--| NULL | 1 | 0.123456 | 8 | 1 |
--| NULL | 12 | 0.000000 | 577730 | 0 |
--| NULL | 23 | 59.999999 | 0 | -1 |
--| NULL | NULL | NULL | NULL | NULL |
SELECT extract(second from make_interval(i,i,i,i,i,i,i)), unix_timestamp(t), unix_timestamp(d), to_unix_timestamp(n), unix_seconds(t) FROM t;
--= extract(second FROM make_interval(i, i, i, i, i, i, i)): decimal(8,6) | unix_timestamp(t, yyyy-MM-dd HH:mm:ss): bigint | unix_timestamp(d, yyyy-MM-dd HH:mm:ss): bigint | to_unix_timestamp(n, yyyy-MM-dd HH:mm:ss): bigint | unix_seconds(t): bigint
--| -13.000000 | 28799 | -57600 | -2208988799 | 28799 |
--| 0.000000 | -12219653222 | -62135568422 | 253402300799 | -12219653222 |
--| 1.000000 | 1583659800 | 1582963200 | 1604194200 | 1583659800 |
--| 1.000000 | 4120700400 | 1735632000 | 1706702400 | 4120700400 |
--| 25.000000 | 1604221199 | 1609660800 | 1583634600 | 1604221199 |
--| NULL | NULL | NULL | NULL | NULL |
SELECT unix_micros(n) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT unix_millis(t), unix_micros(t), unix_date(d), from_unixtime(i*100000), from_unixtime(i,'yy MMM'), timestamp_seconds(i) FROM t;
--= unix_millis(t): bigint | unix_micros(t): bigint | unix_date(d): int | from_unixtime((i * 100000), yyyy-MM-dd HH:mm:ss): string | from_unixtime(i, yy MMM): string | timestamp_seconds(i): timestamp
--| -12219653222000 | -12219653222000000 | -719162 | 1969-12-31 16:00:00 | 69 Dec | 1969-12-31 16:00:00 |
--| 1583659800123 | 1583659800123456 | 18321 | 1970-01-01 19:46:40 | 69 Dec | 1969-12-31 16:00:01 |
--| 1604221199000 | 1604221199000000 | 18630 | 1970-01-29 14:26:40 | 69 Dec | 1969-12-31 16:00:25 |
--| 28799999 | 28799999999 | -1 | 1969-12-16 14:53:20 | 69 Dec | 1969-12-31 15:59:47 |
--| 4120700400000 | 4120700400000000 | 20088 | 1970-01-01 19:46:40 | 69 Dec | 1969-12-31 16:00:01 |
--| NULL | NULL | NULL | NULL | NULL | NULL |
SELECT timestamp_seconds(i/3), timestamp_seconds(i*1.5), timestamp_millis(i), timestamp_micros(i), date_from_unix_date(i) FROM t;
--= timestamp_seconds((i / 3)): timestamp | timestamp_seconds((i * 1.5)): timestamp | timestamp_millis(i): timestamp | timestamp_micros(i): timestamp | date_from_unix_date(i): date
--| 1969-12-31 15:59:55.666667 | 1969-12-31 15:59:40.5 | 1969-12-31 15:59:59.987 | 1969-12-31 15:59:59.999987 | 1969-12-19 |
--| 1969-12-31 16:00:00 | 1969-12-31 16:00:00 | 1969-12-31 16:00:00 | 1969-12-31 16:00:00 | 1970-01-01 |
--| 1969-12-31 16:00:00.333333 | 1969-12-31 16:00:01.5 | 1969-12-31 16:00:00.001 | 1969-12-31 16:00:00.000001 | 1970-01-02 |
--| 1969-12-31 16:00:00.333333 | 1969-12-31 16:00:01.5 | 1969-12-31 16:00:00.001 | 1969-12-31 16:00:00.000001 | 1970-01-02 |
--| 1969-12-31 16:00:08.333333 | 1969-12-31 16:00:37.5 | 1969-12-31 16:00:00.025 | 1969-12-31 16:00:00.000025 | 1970-01-26 |
--| NULL | NULL | NULL | NULL | NULL |
SELECT to_date(t), to_timestamp(d), to_timestamp(i), to_timestamp_ntz(t), to_timestamp_ltz(n), to_timestamp(n), to_date(t,'yyyy') FROM t;
--= to_date(t): date | to_timestamp(d): timestamp | to_timestamp(i): timestamp | to_timestamp_ntz(t): timestamp_ntz | to_timestamp_ltz(n): timestamp | to_timestamp(n): timestamp | to_date(t, yyyy): date
--| 1582-10-10 | 0001-01-01 00:00:00 | 1969-12-31 16:00:00 | 1582-10-10 12:00:00 | 9999-12-31 23:59:59 | 9999-12-31 23:59:59 | 1582-10-10 |
--| 1969-12-31 | 1969-12-31 00:00:00 | 1969-12-31 15:59:47 | 1969-12-31 23:59:59.999999 | 1900-01-01 00:00:00.5 | 1900-01-01 00:00:00.5 | 1969-12-31 |
--| 2020-03-08 | 2020-02-29 00:00:00 | 1969-12-31 16:00:01 | 2020-03-08 01:30:00.123456 | 2020-11-01 01:30:00 | 2020-11-01 01:30:00 | 2020-03-08 |
--| 2020-11-01 | 2021-01-03 00:00:00 | 1969-12-31 16:00:25 | 2020-11-01 01:59:59 | 2020-03-08 03:30:00 | 2020-03-08 03:30:00 | 2020-11-01 |
--| 2100-07-31 | 2024-12-31 00:00:00 | 1969-12-31 16:00:01 | 2100-07-31 00:00:00 | 2024-01-31 12:00:00 | 2024-01-31 12:00:00 | 2100-07-31 |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT try_to_timestamp(d,'x'), from_utc_timestamp(t,'Asia/Kolkata'), to_utc_timestamp(t,'Europe/London'), from_utc_timestamp(n,'PST') FROM t;
--= try_to_timestamp(d, x): timestamp | from_utc_timestamp(t, Asia/Kolkata): timestamp | to_utc_timestamp(t, Europe/London): timestamp | from_utc_timestamp(n, PST): timestamp
--| 0001-01-01 00:00:00 | 1582-10-10 17:53:28 | 1582-10-10 12:01:15 | 9999-12-31 15:59:59 |
--| 1969-12-31 00:00:00 | 1970-01-01 05:29:59.999999 | 1969-12-31 22:59:59.999999 | 1899-12-31 16:00:00.5 |
--| 2020-02-29 00:00:00 | 2020-03-08 08:00:00.123456 | 2020-03-08 01:30:00.123456 | 2020-10-31 18:30:00 |
--| 2021-01-03 00:00:00 | 2020-11-01 06:29:59 | 2020-11-01 01:59:59 | 2020-03-07 19:30:00 |
--| 2024-12-31 00:00:00 | 2100-07-31 05:30:00 | 2100-07-30 23:00:00 | 2024-01-31 04:00:00 |
--| NULL | NULL | NULL | NULL |
SELECT from_utc_timestamp(t,'x') FROM t;
--! INVALID_TIMEZONE
SELECT to_utc_timestamp(t,'GMT+1'), convert_timezone('America/New_York','+05:30',n), convert_timezone('Asia/Tokyo',n), t+interval 1 day FROM t;
--= to_utc_timestamp(t, GMT+1): timestamp | convert_timezone(America/New_York, +05:30, n): timestamp_ntz | convert_timezone(current_timezone(), Asia/Tokyo, n): timestamp_ntz | t + INTERVAL '1' DAY: timestamp
--| 1582-10-10 11:00:00 | +10000-01-01 10:29:59 | +10000-01-01 16:59:59 | 1582-10-11 12:00:00 |
--| 1969-12-31 22:59:59.999999 | 1900-01-01 10:30:00.5 | 1900-01-01 17:00:00.5 | 1970-01-01 23:59:59.999999 |
--| 2020-03-08 00:30:00.123456 | 2020-11-01 11:00:00 | 2020-11-01 17:30:00 | 2020-03-09 01:30:00.123456 |
--| 2020-11-01 00:59:59 | 2020-03-08 13:00:00 | 2020-03-08 19:30:00 | 2020-11-02 01:59:59 |
--| 2100-07-30 23:00:00 | 2024-01-31 22:30:00 | 2024-02-01 05:00:00 | 2100-08-01 00:00:00 |
--| NULL | NULL | NULL | NULL |
SELECT t+interval 24 hours, t-interval '1-1' year to month, d+interval 1 month, d+interval 1 day, d+interval 1 hour, d-interval '1 1' day to hour FROM t;
--= t + INTERVAL '24' HOUR: timestamp | t - INTERVAL '1-1' YEAR TO MONTH: timestamp | d + INTERVAL '1' MONTH: date | date_add(d, extractansiintervaldays(INTERVAL '1' DAY)): date | d + INTERVAL '01' HOUR: timestamp | d - INTERVAL '1 01' DAY TO HOUR: timestamp
--| 1582-10-11 12:00:00 | 1581-09-10 12:00:00 | 0001-02-01 | 0001-01-02 | 0001-01-01 01:00:00 | 0000-12-30 23:00:00 |
--| 1970-01-01 23:59:59.999999 | 1968-11-30 23:59:59.999999 | 1970-01-31 | 1970-01-01 | 1969-12-31 01:00:00 | 1969-12-29 23:00:00 |
--| 2020-03-09 01:30:00.123456 | 2019-02-08 01:30:00.123456 | 2020-03-29 | 2020-03-01 | 2020-02-29 01:00:00 | 2020-02-27 23:00:00 |
--| 2020-11-02 01:59:59 | 2019-10-01 01:59:59 | 2021-02-03 | 2021-01-04 | 2021-01-03 01:00:00 | 2021-01-01 23:00:00 |
--| 2100-08-01 00:00:00 | 2099-06-30 00:00:00 | 2025-01-31 | 2025-01-01 | 2024-12-31 01:00:00 | 2024-12-29 23:00:00 |
--| NULL | NULL | NULL | NULL | NULL | NULL |
SELECT d+make_interval(0,0,0,0,1) FROM t;
--! INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION
SELECT t+1 FROM t;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT d+1L FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT d+'1' FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT n-interval 1 day, interval 1 year+n, t+make_interval(0,i,0,i,i), d+make_interval(0,i), d+null, t-null, d-'2020-01-01' FROM t;
--= n - INTERVAL '1' DAY: timestamp_ntz | n + INTERVAL '1' YEAR: timestamp_ntz | t + make_interval(0, i, 0, i, i, 0, 0.000000): timestamp | d + make_interval(0, i, 0, 0, 0, 0, 0.000000): date | d + NULL: timestamp | (t - NULL): interval day to second | (d - 2020-01-01): interval day
--| 1899-12-31 00:00:00.5 | 1901-01-01 00:00:00.5 | 1968-11-17 10:59:59.999999 | 1968-11-30 | NULL | NULL | INTERVAL '-18263' DAY |
--| 2020-03-07 02:30:00 | 2021-03-08 02:30:00 | 2022-12-27 02:59:59 | 2023-02-03 | NULL | NULL | INTERVAL '368' DAY |
--| 2020-10-31 01:30:00 | 2021-11-01 01:30:00 | 2020-04-09 02:30:00.123456 | 2020-03-29 | NULL | NULL | INTERVAL '59' DAY |
--| 2024-01-30 12:00:00 | 2025-01-31 12:00:00 | 2100-09-01 01:00:00 | 2025-01-31 | NULL | NULL | INTERVAL '1826' DAY |
--| 9999-12-30 23:59:59 | +10000-12-31 23:59:59 | 1582-10-10 12:00:00 | 0001-01-01 | NULL | NULL | INTERVAL '-737424' DAY |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT d+1.5 FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT '2020-01-01'-d, t-'2020-01-01', string(t)+interval 1 day, timestampadd(month,i,t), timestampadd(day,i,t), timestampadd(hour,i,n) FROM t;
--= (2020-01-01 - d): interval day | (t - 2020-01-01): interval day to second | t + INTERVAL '1' DAY: string | timestampadd(month, i, t): timestamp | timestampadd(day, i, t): timestamp | timestampadd(hour, i, n): timestamp_ntz
--| INTERVAL '-1826' DAY | INTERVAL '29431 00:00:00' DAY TO SECOND | 2100-08-01 00:00:00 | 2100-08-31 00:00:00 | 2100-08-01 00:00:00 | 2024-01-31 13:00:00 |
--| INTERVAL '-368' DAY | INTERVAL '305 01:59:59' DAY TO SECOND | 2020-11-02 01:59:59 | 2022-12-01 01:59:59 | 2020-11-26 01:59:59 | 2020-03-09 03:30:00 |
--| INTERVAL '-59' DAY | INTERVAL '67 01:30:00.123456' DAY TO SECOND | 2020-03-09 01:30:00.123456 | 2020-04-08 01:30:00.123456 | 2020-03-09 01:30:00.123456 | 2020-11-01 02:30:00 |
--| INTERVAL '18263' DAY | INTERVAL '-18262 00:00:00.000001' DAY TO SECOND | 1970-01-01 23:59:59.999999 | 1968-11-30 23:59:59.999999 | 1969-12-18 23:59:59.999999 | 1899-12-31 11:00:00.5 |
--| INTERVAL '737424' DAY | INTERVAL '-159693 12:00:00' DAY TO SECOND | 1582-10-11 12:00:00 | 1582-10-10 12:00:00 | 1582-10-10 12:00:00 | 9999-12-31 23:59:59 |
--| NULL | NULL | NULL | NULL | NULL | NULL |
SELECT dateadd(week,i,d), date_add(quarter,i,t), timestampadd(microsecond,i,t), timestampdiff(day,d,t), timestampdiff(month,t,n) FROM t;
--= timestampadd(week, i, d): timestamp | timestampadd(quarter, i, t): timestamp | timestampadd(microsecond, i, t): timestamp | timestampdiff(day, d, t): bigint | timestampdiff(month, t, n): bigint
--| 0001-01-01 00:00:00 | 1582-10-10 12:00:00 | 1582-10-10 12:00:00 | 577730 | 101006 |
--| 1969-10-01 00:00:00 | 1966-09-30 23:59:59.999999 | 1969-12-31 23:59:59.999986 | 0 | -839 |
--| 2020-03-07 00:00:00 | 2020-06-08 01:30:00.123456 | 2020-03-08 01:30:00.123457 | 8 | 7 |
--| 2021-06-27 00:00:00 | 2027-02-01 01:59:59 | 2020-11-01 01:59:59.000025 | -62 | -7 |
--| 2025-01-07 00:00:00 | 2100-10-31 00:00:00 | 2100-07-31 00:00:00.000001 | 27605 | -917 |
--| NULL | NULL | NULL | NULL | NULL |
SELECT make_date(2020,i,1) FROM t;
--! DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION
SELECT datediff(hour,t,d), date_diff(year,d,t), timediff(second,t,n), make_date(2020,1,abs(i)+1), make_timestamp(2020,3,8,2,abs(i),60) FROM t;
--= timestampdiff(hour, t, d): bigint | timestampdiff(year, d, t): bigint | timestampdiff(second, t, n): bigint | make_date(2020, 1, (abs(i) + 1)): date | make_timestamp(2020, 3, 8, 2, abs(i), 60): timestamp
--| -13865532 | 1581 | 265621982399 | 2020-01-01 | 2020-03-08 03:01:00 |
--| -193 | 0 | 20563199 | 2020-01-02 | 2020-03-08 03:02:00 |
--| -23 | 0 | -2208988799 | 2020-01-14 | 2020-03-08 03:14:00 |
--| -662520 | 75 | -2413972800 | 2020-01-02 | 2020-03-08 03:02:00 |
--| 1510 | 0 | -20557799 | 2020-01-26 | 2020-03-08 03:26:00 |
--| NULL | NULL | NULL | NULL | NULL |
SELECT make_timestamp_ntz(2020,1,1,1,1,60.5) FROM t;
--! INVALID_FRACTION_OF_SECOND
SELECT make_timestamp(2020,1,1,1,1,i*i/100,'CET'), try_make_timestamp(2020,i,1,1,1,1.5), make_timestamp_ltz(2020,1,1,1,1,1) FROM t;
--= make_timestamp(2020, 1, 1, 1, 1, ((i * i) / 100), CET): timestamp | try_make_timestamp(2020, i, 1, 1, 1, 1.5): timestamp | make_timestamp_ltz(2020, 1, 1, 1, 1, 1): timestamp
--| 2019-12-31 16:01:00 | NULL | 2020-01-01 01:01:01 |
--| 2019-12-31 16:01:00.01 | 2020-01-01 01:01:01.5 | 2020-01-01 01:01:01 |
--| 2019-12-31 16:01:00.01 | 2020-01-01 01:01:01.5 | 2020-01-01 01:01:01 |
--| 2019-12-31 16:01:01.69 | NULL | 2020-01-01 01:01:01 |
--| 2019-12-31 16:01:06.25 | NULL | 2020-01-01 01:01:01 |
--| NULL | NULL | 2020-01-01 01:01:01 |
SELECT make_timestamp(d), make_dt_interval(i,i,i,i/4), make_dt_interval(), make_ym_interval(i), make_interval(i,1,1,1,1,1,1.5) FROM t;
--= make_timestamp(d): timestamp | make_dt_interval(i, i, i, (i / 4)): interval day to second | make_dt_interval(0, 0, 0, 0.000000): interval day to second | make_ym_interval(i, 0): interval year to month | make_interval(i, 1, 1, 1, 1, 1, 1.5): interval
--| 0001-01-01 00:00:00 | INTERVAL '0 00:00:00' DAY TO SECOND | INTERVAL '0 00:00:00' DAY TO SECOND | INTERVAL '0-0' YEAR TO MONTH | 1 months 8 days 1 hours 1 minutes 1.5 seconds |
--| 1969-12-31 00:00:00 | INTERVAL '-13 13:13:03.25' DAY TO SECOND | INTERVAL '0 00:00:00' DAY TO SECOND | INTERVAL '-13-0' YEAR TO MONTH | -12 years -11 months 8 days 1 hours 1 minutes 1.5 seconds |
--| 2020-02-29 00:00:00 | INTERVAL '1 01:01:00.25' DAY TO SECOND | INTERVAL '0 00:00:00' DAY TO SECOND | INTERVAL '1-0' YEAR TO MONTH | 1 years 1 months 8 days 1 hours 1 minutes 1.5 seconds |
--| 2021-01-03 00:00:00 | INTERVAL '26 01:25:06.25' DAY TO SECOND | INTERVAL '0 00:00:00' DAY TO SECOND | INTERVAL '25-0' YEAR TO MONTH | 25 years 1 months 8 days 1 hours 1 minutes 1.5 seconds |
--| 2024-12-31 00:00:00 | INTERVAL '1 01:01:00.25' DAY TO SECOND | INTERVAL '0 00:00:00' DAY TO SECOND | INTERVAL '1-0' YEAR TO MONTH | 1 years 1 months 8 days 1 hours 1 minutes 1.5 seconds |
--| NULL | NULL | INTERVAL '0 00:00:00' DAY TO SECOND | NULL | NULL |
SELECT interval 1 day/i FROM t;
--! INTERVAL_DIVIDED_BY_ZERO
SELECT make_interval(), try_make_interval(i*10000000), interval 1 month*i, interval 7 months/2, i*interval 1 second*1.5 FROM t;
--= make_interval(0, 0, 0, 0, 0, 0, 0.000000): interval | try_make_interval((i * 10000000), 0, 0, 0, 0, 0, 0.000000): interval | (INTERVAL '1' MONTH * i): interval year to month | (INTERVAL '7' MONTH / 2): interval year to month | ((INTERVAL '01' SECOND * i) * 1.5): interval day to second
--| 0 seconds | -130000000 years | INTERVAL '-1-1' YEAR TO MONTH | INTERVAL '0-4' YEAR TO MONTH | INTERVAL '-0 00:00:19.5' DAY TO SECOND |
--| 0 seconds | 0 seconds | INTERVAL '0-0' YEAR TO MONTH | INTERVAL '0-4' YEAR TO MONTH | INTERVAL '0 00:00:00' DAY TO SECOND |
--| 0 seconds | 10000000 years | INTERVAL '0-1' YEAR TO MONTH | INTERVAL '0-4' YEAR TO MONTH | INTERVAL '0 00:00:01.5' DAY TO SECOND |
--| 0 seconds | 10000000 years | INTERVAL '0-1' YEAR TO MONTH | INTERVAL '0-4' YEAR TO MONTH | INTERVAL '0 00:00:01.5' DAY TO SECOND |
--| 0 seconds | NULL | INTERVAL '2-1' YEAR TO MONTH | INTERVAL '0-4' YEAR TO MONTH | INTERVAL '0 00:00:37.5' DAY TO SECOND |
--| 0 seconds | NULL | NULL | INTERVAL '0-4' YEAR TO MONTH | NULL |
SELECT interval 1 day+interval 1 month FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT interval 1 day*0.1D, -(t-d), abs(t-d), interval 1 year+interval 1 month, interval 1 day-interval 1 minute, make_interval(1,1,1,1,1)*1.5 AS c6 FROM t;
--= (INTERVAL '1' DAY * 0.1): interval day to second | (- (t - d)): interval day to second | abs((t - d)): interval day to second | (INTERVAL '1' YEAR + INTERVAL '1' MONTH): interval year to month | (INTERVAL '1' DAY - INTERVAL '01' MINUTE): interval day to minute | c6: interval
--| INTERVAL '0 02:24:00' DAY TO SECOND | INTERVAL '-0 23:59:59.999999' DAY TO SECOND | INTERVAL '0 23:59:59.999999' DAY TO SECOND | INTERVAL '1-1' YEAR TO MONTH | INTERVAL '0 23:59' DAY TO MINUTE | 1 years 7 months 12 days 1 hours 30 minutes |
--| INTERVAL '0 02:24:00' DAY TO SECOND | INTERVAL '-27605 00:00:00' DAY TO SECOND | INTERVAL '27605 00:00:00' DAY TO SECOND | INTERVAL '1-1' YEAR TO MONTH | INTERVAL '0 23:59' DAY TO MINUTE | 1 years 7 months 12 days 1 hours 30 minutes |
--| INTERVAL '0 02:24:00' DAY TO SECOND | INTERVAL '-577730 12:00:00' DAY TO SECOND | INTERVAL '577730 12:00:00' DAY TO SECOND | INTERVAL '1-1' YEAR TO MONTH | INTERVAL '0 23:59' DAY TO MINUTE | 1 years 7 months 12 days 1 hours 30 minutes |
--| INTERVAL '0 02:24:00' DAY TO SECOND | INTERVAL '-8 01:30:00.123456' DAY TO SECOND | INTERVAL '8 01:30:00.123456' DAY TO SECOND | INTERVAL '1-1' YEAR TO MONTH | INTERVAL '0 23:59' DAY TO MINUTE | 1 years 7 months 12 days 1 hours 30 minutes |
--| INTERVAL '0 02:24:00' DAY TO SECOND | INTERVAL '62 22:00:01' DAY TO SECOND | INTERVAL '62 22:00:01' DAY TO SECOND | INTERVAL '1-1' YEAR TO MONTH | INTERVAL '0 23:59' DAY TO MINUTE | 1 years 7 months 12 days 1 hours 30 minutes |
--| INTERVAL '0 02:24:00' DAY TO SECOND | NULL | NULL | INTERVAL '1-1' YEAR TO MONTH | INTERVAL '0 23:59' DAY TO MINUTE | 1 years 7 months 12 days 1 hours 30 minutes |
SELECT (t-d)/interval 1 day FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT make_interval(1,1,1,1,1)/7 AS c1, interval 5 days div interval 2 days, try_add(d,i), try_divide(interval 1 day,i) FROM t;
--= c1: interval | (INTERVAL '5' DAY div INTERVAL '2' DAY): bigint | try_add(d, i): date | try_divide(INTERVAL '1' DAY, i): interval day to second
--| 1 months 1 days 3 hours 34 minutes 17.142857 seconds | 2 | 0001-01-01 | NULL |
--| 1 months 1 days 3 hours 34 minutes 17.142857 seconds | 2 | 1969-12-18 | INTERVAL '-0 01:50:46.153846' DAY TO SECOND |
--| 1 months 1 days 3 hours 34 minutes 17.142857 seconds | 2 | 2020-03-01 | INTERVAL '1 00:00:00' DAY TO SECOND |
--| 1 months 1 days 3 hours 34 minutes 17.142857 seconds | 2 | 2021-01-28 | INTERVAL '0 00:57:36' DAY TO SECOND |
--| 1 months 1 days 3 hours 34 minutes 17.142857 seconds | 2 | 2025-01-01 | INTERVAL '1 00:00:00' DAY TO SECOND |
--| 1 months 1 days 3 hours 34 minutes 17.142857 seconds | 2 | NULL | NULL |
SELECT try_subtract(t,interval 1 day), try_multiply(interval 1 year,2000000000), sign(t-d), cast(t-d as long), cast(t-d as string) FROM t;
--= try_subtract(t, INTERVAL '1' DAY): timestamp | try_multiply(INTERVAL '1' YEAR, 2000000000): interval year to month | sign((t - d)): double | CAST((t - d) AS BIGINT): bigint | CAST((t - d) AS STRING): string
--| 1582-10-09 12:00:00 | NULL | 1.0 | 49915915200 | INTERVAL '577730 12:00:00' DAY TO SECOND |
--| 1969-12-30 23:59:59.999999 | NULL | 1.0 | 86399 | INTERVAL '0 23:59:59.999999' DAY TO SECOND |
--| 2020-03-07 01:30:00.123456 | NULL | 1.0 | 696600 | INTERVAL '8 01:30:00.123456' DAY TO SECOND |
--| 2020-10-31 01:59:59 | NULL | -1.0 | -5436001 | INTERVAL '-62 22:00:01' DAY TO SECOND |
--| 2100-07-30 00:00:00 | NULL | 1.0 | 2385072000 | INTERVAL '27605 00:00:00' DAY TO SECOND |
--| NULL | NULL | NULL | NULL | NULL |
SELECT cast(t as date), cast(n as timestamp), cast(t as double), date_format(t,'yyyy-MM-dd HH:mm:ss.SSSSSS'), date_format(d,'y yy yyy yyyyy G GGGG') FROM t;
--= t: date | n: timestamp | t: double | date_format(t, yyyy-MM-dd HH:mm:ss.SSSSSS): string | date_format(d, y yy yyy yyyyy G GGGG): string
--| 1582-10-10 | 9999-12-31 23:59:59 | -1.2219653222E10 | 1582-10-10 12:00:00.000000 | 1 01 001 00001 AD Anno Domini |
--| 1969-12-31 | 1900-01-01 00:00:00.5 | 28799.999999 | 1969-12-31 23:59:59.999999 | 1969 69 1969 01969 AD Anno Domini |
--| 2020-03-08 | 2020-11-01 01:30:00 | 1.583659800123456E9 | 2020-03-08 01:30:00.123456 | 2020 20 2020 02020 AD Anno Domini |
--| 2020-11-01 | 2020-03-08 03:30:00 | 1.604221199E9 | 2020-11-01 01:59:59.000000 | 2021 21 2021 02021 AD Anno Domini |
--| 2100-07-31 | 2024-01-31 12:00:00 | 4.1207004E9 | 2100-07-31 00:00:00.000000 | 2024 24 2024 02024 AD Anno Domini |
--| NULL | NULL | NULL | NULL | NULL |
SELECT date_format(t,'M MM MMM MMMM L LLL Q QQQ QQQQ q'), date_format(t,'d D DDD E EEEE F'), date_format(t,'a h hh K k H m s S SSS SSSSSSSSS') FROM t;
--= date_format(t, M MM MMM MMMM L LLL Q QQQ QQQQ q): string | date_format(t, d D DDD E EEEE F): string | date_format(t, a h hh K k H m s S SSS SSSSSSSSS): string
--| 10 10 Oct October 10 Oct 4 Q4 4th quarter 4 | 10 283 283 Sun Sunday 3 | PM 12 12 0 12 12 0 0 0 000 000000000 |
--| 11 11 Nov November 11 Nov 4 Q4 4th quarter 4 | 1 306 306 Sun Sunday 1 | AM 1 01 1 1 1 59 59 0 000 000000000 |
--| 12 12 Dec December 12 Dec 4 Q4 4th quarter 4 | 31 365 365 Wed Wednesday 3 | PM 11 11 11 23 23 59 59 9 999 999999000 |
--| 3 03 Mar March 3 Mar 1 Q1 1st quarter 1 | 8 68 068 Sun Sunday 1 | AM 1 01 1 1 1 30 0 1 123 123456000 |
--| 7 07 Jul July 7 Jul 3 Q3 3rd quarter 3 | 31 212 212 Sat Saturday 3 | AM 12 12 0 24 0 0 0 0 000 000000000 |
--| NULL | NULL | NULL |
SELECT date_format(d,'YYYY') FROM t;
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION
SELECT date_format(d,'w') FROM t;
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION
SELECT date_format(d,'u') FROM t;
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION
SELECT date_format(d,'MMMMM') FROM t;
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION
SELECT date_format(d,'T') FROM t;
--! INVALID_DATETIME_PATTERN.WITH_SUGGESTION
SELECT date_format(d,'ddd') FROM t;
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION
SELECT date_format(d,'e') FROM t;
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN
SELECT date_format(d,"'") FROM t;
--! INVALID_DATETIME_PATTERN.WITH_SUGGESTION
SELECT date_format(d,'HHH') FROM t;
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION
SELECT date_format(d,'aa') FROM t;
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION
SELECT date_format(n,"yyyy'T'HH''[ mm]"), date_format(d,''), date_format(d,'yyyyMMdd') FROM t;
--= date_format(n, yyyy'T'HH''[ mm]): string | date_format(d, ): string | date_format(d, yyyyMMdd): string
--| 1900T00' 00 |  | 19691231 |
--| 2020T01' 30 |  | 20200229 |
--| 2020T03' 30 |  | 20210103 |
--| 2024T12' 00 |  | 20241231 |
--| 9999T23' 59 |  | 00010101 |
--| NULL | NULL | NULL |
CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES ('2020-01-02'),('2020-1-2'),('2020-01-02 03:04:05'),('2020-01-02T03:04:05.678Z'),('2020-01-02 03:04:05.1+05:30'),('2020'),(' 2020-01-02 '),('20200102'),('2020-02-30'),(''),('x'),('2020-01-02 3:4'),('2020-01-02 03:04:05 America/Lima'),('+12020-01-02'),('-0001-01-01'),('2020-01-02T'),('2020-01-02 24:00:00'),('2020-01-02 junk'),('2020/01/02'),('2020-01-02 03:04:05.1234567891'),('2020-01-02 03') t(s);
SELECT to_date(s) FROM t;
--! CAST_INVALID_INPUT
SELECT year(s) FROM t;
--! CAST_INVALID_INPUT
SELECT unix_timestamp(s) FROM t;
--! CANNOT_PARSE_TIMESTAMP
SELECT datediff(s,'2020-01-01') FROM t;
--! CAST_INVALID_INPUT
SELECT date_format(s,'y') FROM t;
--! CAST_INVALID_INPUT
SELECT try_to_date(s), try_to_timestamp(s), try_cast(s as timestamp_ntz) FROM t;
--= try_to_date(s): date | try_to_timestamp(s): timestamp | s: timestamp_ntz
--| +12020-01-02 | +12020-01-02 00:00:00 | +12020-01-02 00:00:00 |
--| -0001-01-01 | -0001-01-01 00:00:00 | -0001-01-01 00:00:00 |
--| 2020-01-01 | 2020-01-01 00:00:00 | 2020-01-01 00:00:00 |
--| 2020-01-02 | 2020-01-01 13:34:05.1 | 2020-01-02 03:04:05.1 |
--| 2020-01-02 | 2020-01-01 19:04:05.678 | 2020-01-02 03:04:05.678 |
--| 2020-01-02 | 2020-01-02 00:00:00 | 2020-01-02 00:00:00 |
--| 2020-01-02 | 2020-01-02 00:00:00 | 2020-01-02 00:00:00 |
--| 2020-01-02 | 2020-01-02 00:00:00 | 2020-01-02 00:00:00 |
--| 2020-01-02 | 2020-01-02 00:04:05 | 2020-01-02 03:04:05 |
--| 2020-01-02 | 2020-01-02 03:00:00 | 2020-01-02 03:00:00 |
--| 2020-01-02 | 2020-01-02 03:04:00 | 2020-01-02 03:04:00 |
--| 2020-01-02 | 2020-01-02 03:04:05 | 2020-01-02 03:04:05 |
--| 2020-01-02 | 2020-01-02 03:04:05.123456 | 2020-01-02 03:04:05.123456 |
--| 2020-01-02 | NULL | NULL |
--| 2020-01-02 | NULL | NULL |
--| 2020-01-02 | NULL | NULL |
--| NULL | NULL | NULL |
--| NULL | NULL | NULL |
--| NULL | NULL | NULL |
--| NULL | NULL | NULL |
--| NULL | NULL | NULL |
SELECT date_add(date'2020-01-01','x');
--! CAST_INVALID_INPUT
SELECT date_add(date'2020-01-01',1L);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT date_add('2020-01-01',1.0);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT add_months(date'2020-01-01',2147483647);
--! ARITHMETIC_OVERFLOW
SELECT timestamp_millis(1.5);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT timestampadd(year,300000,timestamp'2020-01-01');
--! DATETIME_OVERFLOW
SELECT make_date(2020,2,30);
--! DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION
SELECT make_ym_interval(2147483647);
--! INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION
SELECT make_dt_interval(2147483647);
--! INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION
SELECT interval 1 day/0;
--! INTERVAL_DIVIDED_BY_ZERO
SELECT year(1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT date_add(date'2020-01-01','1'), timestamp_seconds(1e18), year(null), to_date(null), to_date(20200101,'yyyyMMdd');
--= date_add(DATE '2020-01-01', 1): date | timestamp_seconds(1.0E18): timestamp | year(NULL): int | to_date(NULL): date | to_date(20200101, yyyyMMdd): date
--| 2020-01-02 | +294247-01-09 20:00:54.775807 | NULL | NULL | 2020-01-01 |
SELECT unix_timestamp(1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT to_date('2020',null), current_timezone(), from_unixtime('1'), from_unixtime(1.9), to_timestamp("2020-01-02","yyyy-MM-dd");
--= to_date(2020, NULL): date | current_timezone(): string | from_unixtime(1, yyyy-MM-dd HH:mm:ss): string | from_unixtime(1.9, yyyy-MM-dd HH:mm:ss): string | to_timestamp(2020-01-02, yyyy-MM-dd): timestamp
--| NULL | America/Los_Angeles | 1969-12-31 16:00:01 | 1969-12-31 16:00:01 | 2020-01-02 00:00:00 |
SELECT to_timestamp("2020-1-2","yyyy-MM-dd");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020-01-02 03","yyyy-MM-dd");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("02/01/2020","dd/MM/yy");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("02/01/99","dd/MM/yyyy");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020-1-2","y-M-d"), to_timestamp("02/01/20","dd/MM/yy"), to_timestamp("20200102030405","yyyyMMddHHmmss");
--= to_timestamp(2020-1-2, y-M-d): timestamp | to_timestamp(02/01/20, dd/MM/yy): timestamp | to_timestamp(20200102030405, yyyyMMddHHmmss): timestamp
--| 2020-01-02 00:00:00 | 2020-01-02 00:00:00 | 2020-01-02 03:04:05 |
SELECT to_timestamp("20200102030405678","yyyyMMddHHmmssSSS");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2 January 2020","d MMM yyyy");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("Thu 2 Jan 2020","E d MMM yyyy");
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION
SELECT to_timestamp("2 jan 2020","d MMM yyyy"), to_timestamp("2 JANUARY 2020","d MMMM yyyy"), to_timestamp("12:30 am","hh:mm a");
--= to_timestamp(2 jan 2020, d MMM yyyy): timestamp | to_timestamp(2 JANUARY 2020, d MMMM yyyy): timestamp | to_timestamp(12:30 am, hh:mm a): timestamp
--| 2020-01-02 00:00:00 | 2020-01-02 00:00:00 | 1970-01-01 00:30:00 |
SELECT to_timestamp("13:30","hh:mm");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("24:00","HH:mm");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("1:30 PM","h:mm a"), to_timestamp("12:30","hh:mm"), to_timestamp("24","kk"), to_timestamp("2020-060","yyyy-DDD");
--= to_timestamp(1:30 PM, h:mm a): timestamp | to_timestamp(12:30, hh:mm): timestamp | to_timestamp(24, kk): timestamp | to_timestamp(2020-060, yyyy-DDD): timestamp
--| 1970-01-01 13:30:00 | 1970-01-01 00:30:00 | 1970-01-01 00:00:00 | 2020-02-29 00:00:00 |
SELECT to_timestamp("2020-02-30","yyyy-MM-dd");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020-13-01","yyyy-MM-dd");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020-01-02T03:04:05Z","yyyy-MM-dd'T'HH:mm:ssX"), to_timestamp("2020-01-02T03:04:05+0100","yyyy-MM-dd'T'HH:mm:ssZ") AS c2;
--= to_timestamp(2020-01-02T03:04:05Z, yyyy-MM-dd'T'HH:mm:ssX): timestamp | c2: timestamp
--| 2020-01-01 19:04:05 | 2020-01-01 18:04:05 |
SELECT to_timestamp("2020-01-02T03:04:05+01:00","yyyy-MM-dd'T'HH:mm:ssZ");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020-01-02T03:04:05+01:00","yyyy-MM-dd'T'HH:mm:ssXXX") AS c1, to_timestamp("2020-01-02 03:04:05.1","yyyy-MM-dd HH:mm:ss.SSS");
--= c1: timestamp | to_timestamp(2020-01-02 03:04:05.1, yyyy-MM-dd HH:mm:ss.SSS): timestamp
--| 2020-01-01 18:04:05 | 2020-01-02 03:04:05.1 |
SELECT to_timestamp("2020-01-02 03:04:05.1234","yyyy-MM-dd HH:mm:ss.SSS");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020-01-02 03:04:05","yyyy-MM-dd HH:mm:ss[.SSS]"), to_timestamp("2020-01-02 03 PST","yyyy-MM-dd HH z");
--= to_timestamp(2020-01-02 03:04:05, yyyy-MM-dd HH:mm:ss[.SSS]): timestamp | to_timestamp(2020-01-02 03 PST, yyyy-MM-dd HH z): timestamp
--| 2020-01-02 03:04:05 | 2020-01-02 03:00:00 |
SELECT to_timestamp("2020-07-02 03 EDT","yyyy-MM-dd HH z"), to_timestamp("2020-07-02 03 CET","yyyy-MM-dd HH z"), to_timestamp("2020-07-02 03 UTC","yyyy-MM-dd HH z");
--= to_timestamp(2020-07-02 03 EDT, yyyy-MM-dd HH z): timestamp | to_timestamp(2020-07-02 03 CET, yyyy-MM-dd HH z): timestamp | to_timestamp(2020-07-02 03 UTC, yyyy-MM-dd HH z): timestamp
--| 2020-07-02 00:00:00 | 2020-07-01 18:00:00 | 2020-07-01 20:00:00 |
SELECT to_timestamp("2020-01-02 03 Asia/Tokyo","yyyy-MM-dd HH VV"), to_timestamp("10/Oct/2000:13:55:36 -0700","dd/MMM/yyyy:HH:mm:ss Z") AS c2;
--= to_timestamp(2020-01-02 03 Asia/Tokyo, yyyy-MM-dd HH VV): timestamp | c2: timestamp
--| 2020-01-01 10:00:00 | 2000-10-10 13:55:36 |
SELECT to_timestamp("02-29","MM-dd");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp(" 2020","yyyy");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020 ","yyyy");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("","yyyy");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("1500-02-29","yyyy-MM-dd");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020","yyyy"), to_timestamp("2020-03-08 02:30","yyyy-MM-dd HH:mm"), to_timestamp("0000-01-01","yyyy-MM-dd");
--= to_timestamp(2020, yyyy): timestamp | to_timestamp(2020-03-08 02:30, yyyy-MM-dd HH:mm): timestamp | to_timestamp(0000-01-01, yyyy-MM-dd): timestamp
--| 2020-01-01 00:00:00 | 2020-03-08 03:30:00 | 0000-01-01 00:00:00 |
SELECT to_timestamp("20201","yyyyM");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020-01-02","YYYY-MM-dd");
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION
SELECT to_timestamp("2020-02-02","yyyy-MM-DD");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020 1","yyyy Q");
--! INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER
SELECT to_timestamp("12345-01-01","yyyy-MM-dd");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020-01-02 00:00:60","yyyy-MM-dd HH:mm:ss");
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp("2020-01-02","yyyy-mm-dd"), to_timestamp("2020-01-02","yyyy-MM-DD"), to_timestamp("5 BC","y G"), to_timestamp("2020-01-02t03","yyyy-MM-dd'T'HH");
--= to_timestamp(2020-01-02, yyyy-mm-dd): timestamp | to_timestamp(2020-01-02, yyyy-MM-DD): timestamp | to_timestamp(5 BC, y G): timestamp | to_timestamp(2020-01-02t03, yyyy-MM-dd'T'HH): timestamp
--| 2020-01-02 00:01:00 | 2020-01-02 00:00:00 | -0004-01-01 00:00:00 | 2020-01-02 03:00:00 |
SELECT to_timestamp("2020-01-02 GMT+2","yyyy-MM-dd O");
--= to_timestamp(2020-01-02 GMT+2, yyyy-MM-dd O): timestamp
--| 2020-01-01 14:00:00 |
SET spark.sql.ansi.enabled = false;
--= key: string | value: string
--| spark.sql.ansi.enabled | false |
SET spark.sql.session.timeZone = Europe/Amsterdam;
--= key: string | value: string
--| spark.sql.session.timeZone | Europe/Amsterdam |
CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES (date'2020-02-29',timestamp'2020-03-08 01:30:00.123456',timestamp_ntz'2020-11-01 01:30:00',1),(date'1969-12-31',timestamp'1969-12-31 23:59:59.999999',timestamp_ntz'1900-01-01 00:00:00.5',-13),(date'0001-01-01',timestamp'1582-10-10 12:00:00',timestamp_ntz'9999-12-31 23:59:59',0),(date'2021-01-03',timestamp'2020-11-01 01:59:59',timestamp_ntz'2020-03-08 02:30:00',25),(NULL,NULL,NULL,NULL),(date'2024-12-31',timestamp'2100-07-31 00:00:00',timestamp_ntz'2024-01-31 12:00:00',1) t(d,t,n,i);
SELECT d-'2020-01-01' FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT t-'2020-01-01' FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT next_day(d,'x'), d+make_interval(0,0,0,0,1), make_date(2020,i,1), make_timestamp_ntz(2020,1,1,1,1,60.5) FROM t;
--= next_day(d, x): date | d + make_interval(0, 0, 0, 0, 1, 0, 0.000000): date | make_date(2020, i, 1): date | make_timestamp_ntz(2020, 1, 1, 1, 1, 60.5): timestamp_ntz
--| NULL | 0001-01-01 | NULL | NULL |
--| NULL | 1969-12-31 | NULL | NULL |
--| NULL | 2020-02-29 | 2020-01-01 | NULL |
--| NULL | 2021-01-03 | NULL | NULL |
--| NULL | 2024-12-31 | 2020-01-01 | NULL |
--| NULL | NULL | NULL | NULL |
CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM VALUES ('2020-01-02'),('2020-1-2'),('2020-01-02 03:04:05'),('2020-01-02T03:04:05.678Z'),('2020-01-02 03:04:05.1+05:30'),('2020'),(' 2020-01-02 '),('20200102'),('2020-02-30'),(''),('x'),('2020-01-02 3:4'),('2020-01-02 03:04:05 America/Lima'),('+12020-01-02'),('-0001-01-01'),('2020-01-02T'),('2020-01-02 24:00:00'),('2020-01-02 junk'),('2020/01/02'),('2020-01-02 03:04:05.1234567891'),('2020-01-02 03') t(s);
SELECT to_date(s), year(s), unix_timestamp(s), datediff(s,'2020-01-01'), date_format(s,'y') FROM t;
--= to_date(s): date | year(s): int | unix_timestamp(s, yyyy-MM-dd HH:mm:ss): bigint | datediff(s, 2020-01-01): int | date_format(s, y): string
--| +12020-01-02 | 12020 | NULL | 3652426 | 12020 |
--| -0001-01-01 | -1 | NULL | -738155 | -1 |
--| 2020-01-01 | 2020 | NULL | 0 | 2020 |
--| 2020-01-02 | 2020 | 1577930645 | 1 | 2020 |
--| 2020-01-02 | 2020 | NULL | 1 | 2020 |
--| 2020-01-02 | 2020 | NULL | 1 | 2020 |
--| 2020-01-02 | 2020 | NULL | 1 | 2020 |
--| 2020-01-02 | 2020 | NULL | 1 | 2020 |
--| 2020-01-02 | 2020 | NULL | 1 | 2020 |
--| 2020-01-02 | 2020 | NULL | 1 | 2020 |
--| 2020-01-02 | 2020 | NULL | 1 | 2020 |
--| 2020-01-02 | 2020 | NULL | 1 | 2020 |
--| 2020-01-02 | 2020 | NULL | 1 | 2020 |
--| 2020-01-02 | 2020 | NULL | 1 | NULL |
--| 2020-01-02 | 2020 | NULL | 1 | NULL |
--| 2020-01-02 | 2020 | NULL | 1 | NULL |
--| NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL |
--| NULL | NULL | NULL | NULL | NULL |
SELECT date_add(date'2020-01-01','x');
--! SECOND_FUNCTION_ARGUMENT_NOT_INTEGER
SELECT make_date(2020,2,30), to_timestamp("2020-1-2","yyyy-MM-dd"), to_timestamp("2020-01-02 03","yyyy-MM-dd"), to_timestamp("02/01/2020","dd/MM/yy");
--= make_date(2020, 2, 30): date | to_timestamp(2020-1-2, yyyy-MM-dd): timestamp | to_timestamp(2020-01-02 03, yyyy-MM-dd): timestamp | to_timestamp(02/01/2020, dd/MM/yy): timestamp
--| NULL | NULL | NULL | NULL |
SELECT to_timestamp("02/01/99","dd/MM/yyyy"), to_timestamp("20200102030405678","yyyyMMddHHmmssSSS"), to_timestamp("2 January 2020","d MMM yyyy");
--= to_timestamp(02/01/99, dd/MM/yyyy): timestamp | to_timestamp(20200102030405678, yyyyMMddHHmmssSSS): timestamp | to_timestamp(2 January 2020, d MMM yyyy): timestamp
--| NULL | NULL | NULL |
SELECT to_timestamp("13:30","hh:mm"), to_timestamp("24:00","HH:mm"), to_timestamp("2020-02-30","yyyy-MM-dd"), to_timestamp("2020-13-01","yyyy-MM-dd");
--= to_timestamp(13:30, hh:mm): timestamp | to_timestamp(24:00, HH:mm): timestamp | to_timestamp(2020-02-30, yyyy-MM-dd): timestamp | to_timestamp(2020-13-01, yyyy-MM-dd): timestamp
--| NULL | NULL | NULL | NULL |
SELECT to_timestamp("2020-01-02T03:04:05+01:00","yyyy-MM-dd'T'HH:mm:ssZ") AS c1, to_timestamp("2020-01-02 03:04:05.1234","yyyy-MM-dd HH:mm:ss.SSS") AS c2;
--= c1: timestamp | c2: timestamp
--| NULL | NULL |
SELECT to_timestamp("02-29","MM-dd"), to_timestamp(" 2020","yyyy"), to_timestamp("2020 ","yyyy"), to_timestamp("","yyyy");
--= to_timestamp(02-29, MM-dd): timestamp | to_timestamp( 2020, yyyy): timestamp | to_timestamp(2020 , yyyy): timestamp | to_timestamp(, yyyy): timestamp
--| NULL | NULL | NULL | NULL |
SELECT to_timestamp("1500-02-29","yyyy-MM-dd"), to_timestamp("20201","yyyyM"), to_timestamp("2020-02-02","yyyy-MM-DD");
--= to_timestamp(1500-02-29, yyyy-MM-dd): timestamp | to_timestamp(20201, yyyyM): timestamp | to_timestamp(2020-02-02, yyyy-MM-DD): timestamp
--| NULL | NULL | NULL |
SELECT to_timestamp("12345-01-01","yyyy-MM-dd"), to_timestamp("2020-01-02 00:00:60","yyyy-MM-dd HH:mm:ss");
--= to_timestamp(12345-01-01, yyyy-MM-dd): timestamp | to_timestamp(2020-01-02 00:00:60, yyyy-MM-dd HH:mm:ss): timestamp
--| NULL | NULL |
