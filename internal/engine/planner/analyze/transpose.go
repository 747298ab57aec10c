package analyze

import (
	"math"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

var transposeMaxValues = conf.Declare("spark.sql.transposeMaxValues", "500", conf.Between(1, math.MaxInt32),
	"The most rows that transpose turns into columns.")

// transpose runs its input, whose values name the columns of the result.
func (a *analyzer) transpose(r *ast.Transpose) *relation {
	input := a.relation(r.Input)
	index := a.transposeIndex(input, r.Index)
	others := input.unread([]plan.Expr{index})
	common := a.transposeType(others)

	items := []plan.Item{plan.Define("heading", a.env.Cast(index, types.String))}
	for _, v := range others {
		items = append(items, plan.Define(v.name, a.env.Cast(v.expr, common)))
	}
	most := transposeMaxValues.In(a.env.Conf)
	named := &plan.Filter{At: a.at, Child: input.node, Cond: a.apply("isnotnull", index)}
	rows := must(a.session.Collect(a.ctx, &plan.Project{At: a.at, Child: a.firstBy(named, index, most+1), Items: items}))
	if rows.Len > most {
		fail("TRANSPOSE_EXCEED_ROW_LIMIT",
			"There are more than %d rows to transpose. Raise spark.sql.transposeMaxValues to allow it.", most)
	}

	keys := vector.FromValues(types.String, lists.Map(others, func(v value) any { return v.name })...)
	out := &plan.Values{
		At:      a.at,
		Columns: []*plan.Column{plan.NewColumn("key", types.String, false)},
		Rows:    &vector.Batch{Len: len(others), Cols: []*vector.Vector{keys}},
	}
	for i := range rows.Len {
		row := rows.Row(i)
		out.Columns = append(out.Columns, plan.NewColumn(row[0].(string), common, true))
		out.Rows.Cols = append(out.Rows.Cols, vector.FromValues(common, row[1:]...))
	}
	return newRelation(out)
}

func (a *analyzer) transposeType(values []value) *types.Type {
	if len(values) == 0 {
		return types.String
	}
	common, ok := a.env.TightestType(lists.Map(values, value.dataType)...)
	if !ok {
		fail("TRANSPOSE_NO_LEAST_COMMON_TYPE", "The columns to transpose must share a least common type, but %s.", typedNames(values))
	}
	return common
}

func (a *analyzer) transposeIndex(input *relation, given []ast.Expr) plan.Expr {
	candidates := lists.Map(input.fields, field.value)
	if len(given) > 0 {
		candidates = a.binder("transpose", input).scalars(given)
	}
	if len(candidates) == 0 || !isColumn(candidates[0].expr) || candidates[0].dataType().IsNested() {
		fail("TRANSPOSE_INVALID_INDEX_COLUMN", "The index of transpose must be a column that is not an array, a map or a struct.")
	}
	return candidates[0].expr
}
