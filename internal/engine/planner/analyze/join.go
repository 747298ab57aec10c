package analyze

import (
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

var joinTypes = map[ast.JoinType]plan.JoinType{
	ast.InnerJoin: plan.Inner, ast.CrossJoin: plan.Inner, ast.LeftJoin: plan.LeftOuter, ast.RightJoin: plan.RightOuter,
	ast.FullJoin: plan.FullOuter, ast.SemiJoin: plan.LeftSemi, ast.AntiJoin: plan.LeftAnti,
}

func (a *analyzer) join(r *ast.Join) *relation {
	left := a.relation(r.Left)
	node := &plan.Join{At: a.at, Left: left.node, Type: joinTypes[r.Type]}
	node.Implicit = node.Type.HasRightColumns() && r.Type != ast.CrossJoin && !r.Lateral
	var right *relation
	if r.Lateral {
		if node.Type != plan.Inner && node.Type != plan.LeftOuter {
			fail("INVALID_LATERAL_JOIN_TYPE", "A lateral join can only be an inner, cross or left outer join.")
		}
		if out := a.lateralPython(r, left); out != nil {
			return out
		}
		b := a.binder("a lateral join", left)
		right = b.nested(r.Right)
		node.Left = b.input()
		node.Lateral = len(plan.Free(right.node)) > 0
	} else {
		right = a.relation(r.Right)
	}
	node.Right = right.node

	if r.Natural || len(r.Using) > 0 {
		return a.joinUsing(node, left, right, a.usingNames(r, left, right))
	}
	if r.Condition != nil {
		b := a.binder("a join", left, right)
		b.selfEqualities = findSelfEqualities(r.Condition)
		node.Cond = b.condition(b.scalar(r.Condition), "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE")
		if plan.IsVolatile(node.Cond) {
			fail("INVALID_NON_DETERMINISTIC_EXPRESSIONS",
				"The condition of a join must be deterministic. Compute the random part in a column first.")
		}
		node.Left, node.Right = b.supply(node.Left), b.supply(node.Right)
	}

	out := joined(node, left, right)
	if node.Left != left.node || node.Right != right.node {
		out.node = a.narrow(node, out.columns())
	}
	if generated, ok := a.asGenerate(node); ok {
		out.node = a.narrow(generated, out.columns())
	}
	return out
}

// joined returns the relation that has the columns of both sides of a join.
func joined(node *plan.Join, left, right *relation) *relation {
	out := &relation{node: node, inputs: []*relation{left, right}}
	add := func(side *relation, padded bool) {
		aboveJoin := func(f field) field {
			if padded {
				f.Column = f.AsNullable()
			}
			return f
		}
		out.fields = append(out.fields, lists.Map(side.fields, aboveJoin)...)
		out.hidden = append(out.hidden, lists.Map(side.hidden, aboveJoin)...)
	}
	padsLeft, padsRight := node.Type.PadsWithNulls()
	add(left, padsLeft)
	if node.Type.HasRightColumns() {
		add(right, padsRight)
	}
	return out
}

func (a *analyzer) usingNames(r *ast.Join, left, right *relation) []string {
	names := r.Using
	if r.Natural {
		// Spark finds the common names by their exact text, even when it otherwise ignores letter case.
		for _, f := range left.fields {
			isCommon := slices.ContainsFunc(right.fields, func(other field) bool { return other.Name == f.Name })
			if isCommon && !slices.Contains(names, f.Name) {
				names = append(names, f.Name)
			}
		}
	}
	return names
}

func (a *analyzer) usingKey(side *relation, which, name string) field {
	found := a.fieldsNamed(side, name)
	if len(found) == 0 {
		fail("UNRESOLVED_USING_COLUMN_FOR_JOIN",
			"The USING column %s cannot be resolved on the %s side of the join, whose columns are %s.",
			quote(name), which, listFields(side.fields))
	}
	return found[0]
}

// joinUsing joins on columns of the same name, which come first in the result.
func (a *analyzer) joinUsing(node *plan.Join, left, right *relation, names []string) *relation {
	both := joined(node, left, right)
	out := &relation{inputs: both.inputs}
	var equalities []plan.Expr
	var items []plan.Item
	keys := plan.ColumnSet{}
	for _, name := range names {
		l, r := a.usingKey(left, "left", name), a.usingKey(right, "right", name)
		repeated := keys[l.ID]
		keys[l.ID], keys[r.ID] = true, true
		equalities = append(equalities, a.apply("=", l.Column, r.Column))
		key, item := a.mergedKey(node.Type, l, r)
		if repeated && item.Passes() { // As in Spark, a key that is named twice is given twice.
			item.Column = item.Column.Fresh()
			key.copyOf = key.origin()
			key.Column = item.Column
		}
		out.fields = append(out.fields, key)
		items = append(items, item)
	}
	node.Cond = plan.And(equalities...)
	for _, f := range both.fields {
		if !keys[f.ID] {
			out.fields = append(out.fields, f)
			items = append(items, plan.PassOne(f.Column))
		} else if indexOf(out.fields, f.ID) < 0 {
			out.hidden = append(out.hidden, f)
		}
	}
	out.hidden = append(out.hidden, both.hidden...)
	out.node = &plan.Project{At: a.at, Child: node, Items: items}
	return out
}

// mergedKey returns the one column that stands for both sides' keys in a USING join, and the item that gives it.
func (a *analyzer) mergedKey(joinType plan.JoinType, left, right field) (field, plan.Item) {
	switch joinType {
	case plan.RightOuter:
		return right, plan.PassOne(right.Column)
	case plan.FullOuter:
		item := plan.Define(left.Name, a.apply("coalesce", left.AsNullable(), right.AsNullable()))
		return field{Column: item.Column}, item
	default:
		return left, plan.PassOne(left.Column)
	}
}
