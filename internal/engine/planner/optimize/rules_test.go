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

// A file in testdata is named after a rule. Its cases are separated by empty lines, and each has a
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
		hasBoth := slices.Contains(found, "fires") && slices.Contains(found, "idle")
		wasRun := found != nil // -run may have left it out
		if !slices.Contains(paths, "testdata/"+rule) || (wasRun && !hasBoth) {
			t.Errorf("%s needs a case in which it fires, and one in which it is idle", rule)
		}
	}
}

type ruleCase struct{ heading, query, want string }

func readCases(t testing.TB, path string) (cases []ruleCase) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for block := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		given, want, _ := strings.Cut(block, "\n----\n")
		heading, query, _ := strings.Cut(given, "\n")
		cases = append(cases, ruleCase{heading, query, want})
	}
	return cases
}

func replay(t *testing.T, path, rule string) (kinds []string) {
	var blocks []string
	for _, c := range readCases(t, path) {
		given := c.heading + "\n" + c.query
		kind, _, _ := strings.Cut(c.heading, ":")
		got := optimized(t, c.query, "")
		if changes := got != optimized(t, c.query, rule); changes != (kind == "fires") {
			t.Errorf("%s\nexcluding the rule changes the plan: %t", given, changes)
		}
		if got != c.want && !*rewrite {
			t.Errorf("%s\nwant:\n%s\ngot:\n%s", given, c.want, got)
		}
		blocks = append(blocks, given+"\n----\n"+got)
		kinds = append(kinds, kind)
	}
	if *rewrite {
		if err := os.WriteFile(path, []byte(strings.Join(blocks, "\n\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return kinds
}

var columnID = regexp.MustCompile(`#\d+L?`)

func optimized(t *testing.T, query, excluded string) string {
	result, err := planQuery(t, newShop(t, excluded), query)
	if err != nil {
		return err.Error()
	}
	if err := plan.Check(result, nil); err != nil {
		t.Errorf("%s\n%v", query, err)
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

// planQuery parses, analyzes and optimizes a query. It returns only the optimizer's errors.
func planQuery(t testing.TB, session shop, query string) (plan.Node, error) {
	statement, err := sqlparse.Statement(query, session.env.Conf, sqlparse.Params{})
	if err != nil {
		t.Fatal(query, err)
	}
	bound, err := analyze.Analyze(t.Context(), session, statement.(*ast.Query).Relation)
	if err != nil {
		t.Fatal(query, err)
	}
	return optimize.Optimize(bound.Plan, session.env, eval.Compile)
}

// BenchmarkPlanning parses, analyzes and optimizes every query in testdata.
func BenchmarkPlanning(b *testing.B) {
	paths, err := filepath.Glob("testdata/*")
	if err != nil {
		b.Fatal(err)
	}
	var queries []string
	for _, path := range paths {
		for _, c := range readCases(b, path) {
			queries = append(queries, c.query)
		}
	}
	session := newShop(b, "")

	b.ReportAllocs()
	for b.Loop() {
		for _, query := range queries {
			_, _ = planQuery(b, session, query) // Some cases show an error.
		}
	}
}
