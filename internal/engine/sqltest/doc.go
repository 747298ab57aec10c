// Package sqltest holds the engine's SQL tests: scripts under testdata, with the answers that Apache
// Spark gives. Each script runs in a session of its own, once for each of several settings.
//
// A statement ends with a semicolon at the end of a line. Its answer follows, as comments:
//
//	SELECT id, id / 2 AS half FROM range(2) ORDER BY id;
//	--= id: bigint | half: double (ordered)
//	--| 0 | 0.0 |
//	--| 1 | 0.5 |
//	SELECT 1 / 0;
//	--! DIVIDE_BY_ZERO
//
// Write the statements, and let record.py fill in the answers from a Spark Connect server. Values
// are spelled as by DataFrame.show. ${tmp} is an empty folder.
//
// A statement after the comment "-- own" has an answer of vonk's own, such as a plan or a refusal.
// The recorder passes over it, go test -rewrite fills it in, and it is checked under the default
// settings only. Where Spark answers otherwise, a comment before it says how.
package sqltest
