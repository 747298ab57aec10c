package analyze

import (
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
)

var failsAmbiguousSelfJoin = conf.Declare("spark.sql.analyzer.failAmbiguousSelfJoin", "true", conf.Bool,
	"If false, a classic script's df.x means the leftmost of the sides of a self-join that have that column. "+
		"It is refused where df is on another side.")

// leftmostUse resolves df.x as classic Spark does when it is told not to check self-joins. There a column is the same
// in every DataFrame that has it unchanged, and after a join of two such it means the left one.
//
// That is seldom meant if df itself is the right side, and whether Spark has renumbered the column in an earlier join
// is not known here, so that case is refused.
func (b *binder) leftmostUse(ref *ast.Column, pick picker) (match, bool) {
	r, own, ok := inOwnDataFrame(ref, pick)
	if !ok {
		return match{}, false
	}
	visible := b.fields()
	fields := slices.Concat(visible, b.hiddenFields())
	named := b.positionsOf(fields, r, own.ID)
	if len(named) == 0 {
		return match{}, false
	}
	leftmost := slices.Min(named)
	for id := own.ID; r != nil; r, id = r.source(id) {
		if slices.ContainsFunc(b.positionsOf(fields, r, id), func(at int) bool { return at < leftmost }) {
			refuse("%s=false where it makes the column %s of a self-join's right side mean that of the left; "+
				"give each side a name with alias", failsAmbiguousSelfJoin.Key, quote(ref.Parts...))
		}
	}
	return match{fields[leftmost], own.name, own.nested}, leftmost < len(visible)
}

// positionsOf returns where among some fields of the clause each use of a DataFrame has one of its columns.
func (b *binder) positionsOf(fields []field, frame *relation, id plan.ColumnID) (positions []int) {
	column := indexOf(frame.fields, id)
	if column < 0 || !frame.id.HasPlanID {
		return nil
	}
	for _, input := range b.from {
		uses, _ := trace(input, frame.id.PlanID, nthColumn(column))
		for _, use := range uses {
			if at := indexOf(fields, use.ID); at >= 0 {
				positions = append(positions, at)
			}
		}
	}
	return positions
}

// findSelfEqualities finds each a.x == b.x in a join's condition. Classic Spark gives one to each side even if they are the same column.
func findSelfEqualities(condition ast.Expr) (columns []*ast.Column) {
	call, ok := condition.(*ast.Call)
	if !ok {
		return nil
	}
	if len(call.Args) == 2 && opOf(call).IsEquality() {
		left, _ := call.Args[0].(*ast.Column)
		right, _ := call.Args[1].(*ast.Column)
		if left != nil && right != nil && slices.Equal(left.Parts, right.Parts) {
			return []*ast.Column{left, right}
		}
	}
	for _, arg := range call.Args {
		columns = append(columns, findSelfEqualities(arg)...)
	}
	return columns
}
