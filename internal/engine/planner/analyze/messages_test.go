package analyze_test

import (
	"strings"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
)

// TestErrorsHaveSparksPhrases checks the words that programs look for in an error. Spark 4.1.2 has each phrase in its
// message for the same query.
func TestErrorsHaveSparksPhrases(t *testing.T) {
	const table = "WITH t AS (SELECT 1 a, 'x' b, named_struct('p', 1) s, map(1, 2) m) "
	for query, phrase := range map[string]string{
		"SELECT zz":                                    "`zz` cannot be resolved",
		"SELECT zz FROM t":                             "`zz` cannot be resolved. Did you mean one of the following? [",
		"SELECT * FROM t JOIN t u USING (zz)":          "USING column `zz` cannot be resolved on the left side of the join",
		"SELECT a FROM t, t u":                         "Reference `a` is ambiguous",
		"SELECT 1 x, 2 x, x + 1":                       "`x` is ambiguous",
		"SELECT s.zz FROM t":                           "No such struct field `zz`",
		"SELECT zz.* FROM t":                           "Cannot resolve `zz`.*",
		"SELECT a.* FROM t":                            "Can only star expand",
		"SELECT nofn(1)":                               "Cannot resolve routine `nofn`",
		"SELECT * FROM nofn(1)":                        "Could not resolve `nofn` to a table-valued function",
		"SELECT * FROM t WHERE a":                      `Cannot resolve "a" due to data type mismatch`,
		"SELECT * FROM t ORDER BY m":                   "due to data type mismatch",
		"SELECT * FROM t WHERE a IN (SELECT s FROM t)": "due to data type mismatch",
		"SELECT sum(a) OVER (ORDER BY a, b RANGE 1 PRECEDING) FROM t": "due to data type mismatch",
		"SELECT a, count(*) FROM t":                                   "does not include a GROUP BY clause",
		"SELECT a, b FROM t GROUP BY a":                               "in the GROUP BY clause",
		"SELECT a FROM t GROUP BY 3":                                  "GROUP BY position 3 is not in select list",
		"SELECT count(*) FROM t GROUP BY count(*)":                    "Aggregate functions are not allowed in GROUP BY",
		"SELECT max(count(a)) FROM t":                                 "in the argument of another aggregate function",
		"SELECT rank() FROM t":                                        "requires an OVER clause",
		"SELECT rank() OVER () FROM t":                                "requires window to be ordered",
		"SELECT count(DISTINCT a) OVER () FROM t":                     "Distinct window functions are not supported",
		"SELECT a FROM t UNION SELECT a, b FROM t":                    "with the same number of columns",
		"SELECT s FROM t UNION SELECT a FROM t":                       "compatible column types",
		"SELECT (SELECT a, b FROM t)":                                 "subquery must return only one column",
		"SELECT * FROM VALUES (1), (1, 2)":                            "Invalid inline table",
		"SELECT 1 2 3":                                                "Syntax error at or near '2'",
		"SELECT 1 +":                                                  "Syntax error at or near end of input",
		"SELECT CAST(1 AS foo)":                                       "Unsupported data type",
		"SELECT CAST(1 AS DECIMAL(50, 2))":                            "Decimal precision 50 exceeds max precision 38",
	} {
		statement, err := sqlparse.Statement(table+query, conf.Conf{}, sqlparse.Params{})
		if err == nil {
			_, err = bind(t, statement.(*ast.Query).Relation)
		}
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s\ngot %v\nwant %q", query, err, phrase)
		}
	}
}
