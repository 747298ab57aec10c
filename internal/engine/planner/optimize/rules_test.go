package optimize_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/analyze"
	"vonk/internal/engine/planner/optimize"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
)

var rewrite = flag.Bool("rewrite", false, "fill in the plans in testdata")

// A file in testdata is named after a rule. Its cases are parted by empty lines, and each has a
// heading, a query over the tables of shop_test.go, a line of dashes and the optimized plan. The heading
// starts with "fires:" if excluding the rule must change the plan, with "idle:" if it must not,
// and with "plan:" for a required rule.
func TestRules(t *testing.T) {
	paths, err := filepath.Glob("testdata/*")
	if err != nil {
		t.Fatal(err)
	}
	kinds := map[string][]string{}
	for _, path := range paths {
		rule := filepath.Base(path)
		t.Run(rule, func(t *testing.T) { kinds[rule] = replay(t, path, rule) })
	}
	for _, rule := range optimize.OptionalRules() {
		found := kinds[rule]
		if !slices.Contains(paths, "testdata/"+rule) || (found != nil && (!slices.Contains(found, "fires") || !slices.Contains(found, "idle"))) {
			t.Errorf("%s needs a case in which it fires, and one in which it is idle", rule)
		}
	}
}

func replay(t *testing.T, path, rule string) (kinds []string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	cases := strings.Split(strings.TrimSpace(string(text)), "\n\n")
	for i, c := range cases {
		given, want, _ := strings.Cut(c, "\n----\n")
		heading, query, _ := strings.Cut(given, "\n")
		kind, _, _ := strings.Cut(heading, ":")
		got := optimized(t, query, "")
		if changes := got != optimized(t, query, rule); changes != (kind == "fires") {
			t.Errorf("%s\nexcluding the rule changes the plan: %t", given, changes)
		}
		if got != want && !*rewrite {
			t.Errorf("%s\nwant:\n%s\ngot:\n%s", given, want, got)
		}
		cases[i], kinds = given+"\n----\n"+got, append(kinds, kind)
	}
	if *rewrite {
		if err := os.WriteFile(path, []byte(strings.Join(cases, "\n\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return kinds
}

var columnID = regexp.MustCompile(`#\d+L?`)

func optimized(t *testing.T, query, excluded string) string {
	session := newShop(t, excluded)
	statement, err := sqlparse.Statement(query, session.env.Conf, sqlparse.Params{})
	if err != nil {
		t.Fatal(query, err)
	}
	bound, err := analyze.Analyze(t.Context(), session, statement.(*ast.Query).Relation)
	if err != nil {
		t.Fatal(query, err)
	}
	result, err := optimize.Optimize(bound.Plan, session.env, eval.Compile)
	if err != nil {
		return err.Error()
	}
	if loose := plan.Free(result); len(loose) > 0 {
		t.Errorf("%s\nreads %s, which nothing defines", query, plan.List(loose))
	}
	return strings.TrimSpace(columnID.ReplaceAllString(plan.DrawTree(result, label, plan.Branches), ""))
}

// label adds to a node's text the type of each struct that it scans.
func label(n plan.Node) string {
	text := n.String()
	for _, col := range n.Output() {
		if _, scans := n.(*plan.Scan); scans && col.Type.IsNested() {
			text += ", " + col.Type.String()
		}
	}
	return text
}
