// Package sqltest holds the engine's SQL tests: scripts under testdata, with the answers that Apache
// Spark gives. Each script runs in a session of its own, once for each of several settings.
//
// A statement ends with a semicolon at the end of a line. Spark's answer follows, as comments:
//
//	SELECT id, id / 2 AS half FROM range(2) ORDER BY id;
//	--= id: bigint | half: double (ordered)
//	--| 0 | 0.0 |
//	--| 1 | 0.5 |
//	SELECT 1 / 0;
//	--! DIVIDE_BY_ZERO
//
// Write the statements, and let record.py fill in the answers from a Spark Connect server. Values
// are formatted as by DataFrame.show. ${tmp} is an empty folder.
//
// Where vonk's answer is not Spark's, a marker before the statement gives the kind and the reason,
// and go test -rewrite puts vonk's answer after Spark's:
//
//	-- refused: Collations other than `UTF8_BINARY`.
//	SELECT 'a' COLLATE UTF8_LCASE = 'A' AS same;
//	--= same: boolean
//	--| true |
//	--vonk! UNSUPPORTED_OPERATION
//
// The kinds are "refused" for a feature that vonk lacks, "bug" for a mismatch that ought to be fixed,
// and "differs", "differs in error" or "differs in form" for one that is intended. A marked statement
// fails once the two answers agree. docs/compatibility.md lists every reason.
package sqltest
