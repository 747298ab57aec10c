package analyze

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
)

// generator binds a call that must be of a generator.
func (b *binder) generator(e *ast.Call) *plan.GeneratorCall {
	v := b.expr(e)
	call, ok := v.expr.(*plan.GeneratorCall)
	if !ok {
		fail("UNSUPPORTED_GENERATOR.NOT_GENERATOR", "%s is not a generator.", quote(e.Name))
	}
	b.forbid(callCounts{generators: b.calls.generators}, v)
	return call
}

// generate returns the node that runs a generator.
func (a *analyzer) generate(child plan.Node, call *plan.GeneratorCall, names []string) *plan.Generate {
	return &plan.Generate{At: a.at, Child: child, Call: call, Columns: generatedColumns(call, names)}
}

// generatedColumns returns new columns for a generator. names may be empty, for the generator's own.
func generatedColumns(call *plan.GeneratorCall, names []string) []*plan.Column {
	columns := plan.NewColumns(types.Struct(call.Fn.Fields...))
	if len(names) > 0 && len(names) != len(columns) {
		fail("UDTF_ALIAS_NUMBER_MISMATCH",
			"The number of aliases does not match: %s gives %d columns, but the aliases are %s.",
			quote(call.Fn.Name), len(columns), bracket(names))
	}
	for i, col := range columns {
		col.Nullable = col.Nullable || call.Outer
		if len(names) > 0 {
			col.Name = names[i]
		}
	}
	return columns
}

func (a *analyzer) lateralView(r *ast.LateralView) *relation {
	input := a.relation(r.Input)
	b := a.binder("LATERAL VIEW", input)
	call := *b.generator(r.Generator)
	call.Outer = call.Outer || r.Outer
	node := a.generate(b.input(), &call, r.Columns)
	out := &relation{fields: slices.Clone(input.fields), hidden: input.hidden, inputs: []*relation{input}}
	for _, col := range node.Columns {
		out.fields = append(out.fields, field{Column: col, qualifier: []string{r.Table}})
	}
	out.node = a.narrow(node, out.columns())
	return out
}

// asGenerate returns the plan of a lateral join with a table function as the generator run over
// the left side, which needs no join.
func (a *analyzer) asGenerate(join *plan.Join) (plan.Node, bool) {
	right := join.Right
	project, renames := right.(*plan.Project)
	if renames {
		right = project.Child
	}
	generate, ok := right.(*plan.Generate)
	if !join.Lateral || !ok || !plan.IsOneRow(generate.Child) {
		return nil, false
	}
	if renames && slices.ContainsFunc(project.Items, func(item plan.Item) bool { return !isColumn(item.Expr) }) {
		return nil, false
	}
	// Without a condition, Spark 4.1 drops a left row that generates nothing even from an outer join.
	if join.Type == plan.LeftOuter && join.Cond != nil {
		return nil, false
	}
	var node plan.Node = &plan.Generate{At: a.at, Child: join.Left, Call: generate.Call, Columns: generate.Columns}
	if renames {
		node = a.extend(node, slices.DeleteFunc(slices.Clone(project.Items), plan.Item.Passes)...)
	}
	if join.Cond != nil {
		node = &plan.Filter{At: a.at, Child: node, Cond: join.Cond}
	}
	return node, true
}
