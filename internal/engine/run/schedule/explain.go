package schedule

import (
	"context"
	"fmt"
	"strings"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
	"vonk/internal/engine/run/cache"
	"vonk/internal/engine/run/physical"
	"vonk/internal/engine/run/redaction"
	"vonk/internal/engine/sparkerr"
)

// initial returns the shown plan of a query that has run nothing.
func (x *execution) initial(logical plan.Node) *physical.Node {
	root, _ := x.planned.PlanResult(logical)
	return x.planned.Adaptive(x.withSubqueries(root, logical), false)
}

func (x *execution) withSubqueries(root *physical.Node, logical plan.Node) *physical.Node {
	var shown []*physical.Node
	for _, subquery := range subqueriesOf(logical) {
		inner := physical.Prepare(subquery.Plan)
		shown = append(shown, showSubquery(subquery, x.withSubqueries(x.planned.Plan(inner), inner)))
	}
	plan.Walk(logical, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			if table, ok := scan.Table.(*cache.Table); ok {
				table.Expect(func(fills plan.Node) *physical.Node {
					fills, err := x.optimized(fills)
					if err != nil {
						return physical.Label("Error", err.Error())
					}
					return x.withSubqueries(x.planned.Plan(fills), fills)
				})
			}
		}
	})
	return root.Shown(shown...)
}

// Explain returns the text of explain in a mode: simple, extended, formatted, cost or codegen.
// Secrets are masked, since what a job prints is often kept where others can read it.
func (e *Engine) Explain(ctx context.Context, q Query, mode string) (string, error) {
	text, err := e.explain(ctx, q, mode)
	return redaction.For(q.Env.Conf).Text(text), err
}

func (e *Engine) explain(ctx context.Context, q Query, mode string) (_ string, err error) {
	defer sparkerr.Recover(&err)
	x := e.newExecution(ctx, q)
	defer x.driver.Close()
	logical, err := x.optimized(e.Cache.Substitute(ctx, q.Plan))
	if err != nil {
		return "", err
	}
	root := q.Ran.or(x.initial(logical))
	tree := section("Physical Plan", physical.Tree(root))
	switch strings.ToLower(mode) {
	case "simple":
		return tree, nil
	case "formatted":
		return section("Physical Plan", physical.Formatted(root)), nil
	case "codegen":
		return physical.Pipelines(root), nil
	case "extended":
		// Names are bound while a plan is read, so the parsed plan is already the analyzed one.
		var columns []string
		for _, col := range q.Plan.Output() {
			columns = append(columns, col.Name+": "+col.Type.String())
		}
		analyzed := plan.Format(q.Plan)
		return section("Parsed Logical Plan", analyzed) + section("Analyzed Logical Plan", strings.Join(columns, ", ")+"\n"+analyzed) +
			section("Optimized Logical Plan", plan.Format(logical)) + tree, nil
	case "cost":
		estimator := estimate.New(ctx)
		return section("Optimized Logical Plan", plan.DrawTree(logical, func(n plan.Node) string {
			size := estimator.Of(n)
			return fmt.Sprintf("%s, Statistics(sizeInBytes=%s, rowCount=%.0f)", n, spellBytes(size.Bytes), size.Rows)
		}, plan.Branches)) + tree, nil
	}
	return "", sparkerr.IllegalArgument.New("", "There is no explain mode %q. The modes are simple, extended, codegen, cost and formatted.", mode)
}

func section(title, body string) string { return "== " + title + " ==\n" + body + "\n" }

func spellBytes(bytes float64) string {
	units := []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	for bytes >= 2048 && len(units) > 1 {
		bytes, units = bytes/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %s", bytes, units[0])
}
