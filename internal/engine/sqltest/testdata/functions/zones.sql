SET TIME ZONE 'America/Denver';
--= key: string | value: string
--| spark.sql.session.timeZone | America/Denver |
-- 'epoch' is an instant.
SELECT unix_seconds(TIMESTAMP 'epoch') a, unix_seconds(CAST(' Epoch ' AS TIMESTAMP)) b, TIMESTAMP_NTZ 'epoch' c, DATE 'epoch' d, unix_seconds(TIMESTAMP_LTZ 'epoch Asia/Tokyo') e, CAST('epoch' AS TIMESTAMP_NTZ) f, to_timestamp('epoch') g, CAST('epo' || 'ch' AS TIMESTAMP) h;
--= a: bigint | b: bigint | c: timestamp_ntz | d: date | e: bigint | f: timestamp_ntz | g: timestamp | h: timestamp
--| 0 | 0 | 1970-01-01 00:00:00 | 1970-01-01 | 0 | 1970-01-01 00:00:00 | 1969-12-31 17:00:00 | 1969-12-31 17:00:00 |
SELECT CAST('now' AS TIMESTAMP) BETWEEN now() - INTERVAL 1 MINUTE AND now() + INTERVAL 1 MINUTE a, CAST('today' AS DATE) = current_date() b;
--= a: boolean | b: boolean
--| true | true |
SELECT try_cast(s AS TIMESTAMP) a FROM VALUES ('epoch'), ('x') t(s);
--= a: timestamp
--| NULL |
--| NULL |
-- timestampadd counts days on the calendar, and shorter units on the clock.
SELECT timestampadd(HOUR, 24, t) a, timestampadd(MINUTE, 1440, t) b, timestampadd(SECOND, 86400, t) c, timestampadd(MILLISECOND, 86400000, t) d, timestampadd(MICROSECOND, 86400000000, t) e, timestampadd(DAY, 1, t) f, timestampadd(WEEK, 1, t) g, timestampadd(DAYOFYEAR, 1, t) h, timestampadd(HOUR, -50, t) i FROM VALUES (TIMESTAMP '2023-11-04 12:00:00'), (TIMESTAMP '2023-03-11 02:30:00'), (TIMESTAMP '2023-11-06 01:30:00') t(t);
--= a: timestamp | b: timestamp | c: timestamp | d: timestamp | e: timestamp | f: timestamp | g: timestamp | h: timestamp | i: timestamp
--| 2023-03-12 03:30:00 | 2023-03-12 03:30:00 | 2023-03-12 03:30:00 | 2023-03-12 03:30:00 | 2023-03-12 03:30:00 | 2023-03-12 03:30:00 | 2023-03-18 02:30:00 | 2023-03-12 03:30:00 | 2023-03-09 00:30:00 |
--| 2023-11-05 11:00:00 | 2023-11-05 11:00:00 | 2023-11-05 11:00:00 | 2023-11-05 11:00:00 | 2023-11-05 11:00:00 | 2023-11-05 12:00:00 | 2023-11-11 12:00:00 | 2023-11-05 12:00:00 | 2023-11-02 10:00:00 |
--| 2023-11-07 01:30:00 | 2023-11-07 01:30:00 | 2023-11-07 01:30:00 | 2023-11-07 01:30:00 | 2023-11-07 01:30:00 | 2023-11-07 01:30:00 | 2023-11-13 01:30:00 | 2023-11-07 01:30:00 | 2023-11-04 00:30:00 |
SELECT t + INTERVAL 24 HOURS a, t + INTERVAL 1 DAY b, t + make_interval(0, 0, 0, 0, 24) c, timestampdiff(HOUR, t, t + INTERVAL 1 DAY) d, dateadd(HOUR, 24, t) e, timestampadd(HOUR, 24, CAST(t AS TIMESTAMP_NTZ)) f FROM VALUES (TIMESTAMP '2023-11-04 12:00:00') t(t);
--= a: timestamp | b: timestamp | c: timestamp | d: bigint | e: timestamp | f: timestamp_ntz
--| 2023-11-05 12:00:00 | 2023-11-05 12:00:00 | 2023-11-05 11:00:00 | 24 | 2023-11-05 11:00:00 | 2023-11-05 12:00:00 |
SELECT timestampadd(HOUR, 9223372036854775807, TIMESTAMP '2023-11-04 12:00:00') a;
--! DATETIME_OVERFLOW
SELECT timestampadd(DAY, 3000000000, TIMESTAMP '2023-11-04 12:00:00') a;
--! DATETIME_OVERFLOW
-- A pattern for TIMESTAMP_NTZ may read a zone, which is then dropped.
SELECT to_timestamp_ntz('2019-10-06 10:11UTC', 'yyyy-MM-dd HH:mmzzz') a;
--= a: timestamp_ntz
--| 2019-10-06 10:11:00 |
SELECT to_timestamp_ntz('2019-10-06 10:11+05:00', 'yyyy-MM-dd HH:mmXXX') a;
--= a: timestamp_ntz
--| 2019-10-06 10:11:00 |
SELECT to_timestamp_ntz('2019-10-06 10:11 Asia/Tokyo', 'yyyy-MM-dd HH:mm VV') a;
--= a: timestamp_ntz
--| 2019-10-06 10:11:00 |
SELECT to_timestamp_ntz('2019-10-06 10:11+0500', 'yyyy-MM-dd HH:mmZ') a, to_timestamp_ntz('2019-10-06 10:11PST', 'yyyy-MM-dd HH:mm[z]') b;
--= a: timestamp_ntz | b: timestamp_ntz
--| 2019-10-06 10:11:00 | 2019-10-06 10:11:00 |
SELECT from_csv('2019-10-06 10:11+05:00', 't TIMESTAMP_NTZ', map('timestampNTZFormat', 'yyyy-MM-dd HH:mmXXX')) a;
--= a: struct<t:timestamp_ntz>
--| {NULL} |
-- The median of intervals has all their fields.
SELECT median(i) a, percentile(i, 0.5) b, percentile(i, array(0.25, 1)) c, percentile_cont(0.5) WITHIN GROUP (ORDER BY i) d, percentile_disc(0.5) WITHIN GROUP (ORDER BY i) e, percentile_approx(i, 0.5) f, avg(i) g, mode(i, true) h, sum(i) j FROM VALUES (INTERVAL 1 DAY), (INTERVAL 2 DAY) t(i);
--= a: interval day to second | b: interval day to second | c: array<interval day to second> | d: interval day to second | e: interval day to second | f: interval day | g: interval day to second | h: interval day | j: interval day
--| INTERVAL '1 12:00:00' DAY TO SECOND | INTERVAL '1 12:00:00' DAY TO SECOND | [INTERVAL '1 06:00:00' DAY TO SECOND, INTERVAL '2 00:00:00' DAY TO SECOND] | INTERVAL '1 12:00:00' DAY TO SECOND | INTERVAL '1 00:00:00' DAY TO SECOND | INTERVAL '1' DAY | INTERVAL '1 12:00:00' DAY TO SECOND | INTERVAL '1' DAY | INTERVAL '3' DAY |
SELECT median(i) a, percentile(i, 0.5) b, percentile_disc(0.5) WITHIN GROUP (ORDER BY i) e, percentile_approx(i, 0.5) f, avg(i) g FROM VALUES (INTERVAL 1 YEAR), (INTERVAL 2 YEAR) t(i);
--= a: interval year to month | b: interval year to month | e: interval year to month | f: interval year | g: interval year to month
--| INTERVAL '1-6' YEAR TO MONTH | INTERVAL '1-6' YEAR TO MONTH | INTERVAL '1-0' YEAR TO MONTH | INTERVAL '1' YEAR | INTERVAL '1-6' YEAR TO MONTH |
-- The abbreviations of zones.
SELECT z, unix_timestamp('2022-07-04 10:00 ' || z, 'yyyy-MM-dd HH:mm z') - 1656928800 t FROM VALUES ('SGT'), ('sgt'), ('PST'), ('PT'), ('EAT'), ('EAST'), ('WIB'), ('WITA'), ('AKDT'), ('BRT'), ('NPT'), ('SAST'), ('HST'), ('EST'), ('EST5EDT'), ('CET'), ('UTC'), ('Asia/Tokyo'), ('Etc/UTC'), ('Z') t(z);
--= z: string | t: bigint
--| AKDT | 28800 |
--| Asia/Tokyo | -32400 |
--| BRT | 10800 |
--| CET | -7200 |
--| EAST | 21600 |
--| EAT | -10800 |
--| EST | 14400 |
--| EST5EDT | 14400 |
--| Etc/UTC | 0 |
--| HST | 36000 |
--| NPT | -20700 |
--| PST | 25200 |
--| PT | 25200 |
--| SAST | -7200 |
--| SGT | -28800 |
--| UTC | 0 |
--| WIB | -25200 |
--| WITA | -28800 |
--| Z | 0 |
--| sgt | -28800 |
SELECT try_to_timestamp('10:00 XYZ', 'HH:mm z') a, try_to_timestamp('SGT10', 'zHH') b, try_to_timestamp('10 SGT', 'HH VV') c, try_to_timestamp('10 Pacific Standard Time', 'HH zzzz') d;
--= a: timestamp | b: timestamp | c: timestamp | d: timestamp
--| NULL | 1969-12-31 19:30:00 | NULL | 1970-01-01 11:00:00 |
-- refused: Parsing the full names of less common time zones. Use an abbreviation, a region or an offset.
SELECT try_to_timestamp('10 Nepal Time', 'HH zzzz') a;
--= a: timestamp
--| 1969-12-31 21:30:00 |
--vonk! UNSUPPORTED_OPERATION
