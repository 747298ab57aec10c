package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// The most nodes of an expression that is written out at each of several uses, and at its only one.
// The first keeps a = b + b, b = c + c, ... from doubling at each step; the second keeps trees shallow.
const (
	maxCopiedSize = 48
	maxMovedSize  = 256
)

// collapseProjects turns each chain of Projects into as few as it can, in one pass over the chain:
//
//	Project [b * 2 AS c] over Project [a + 1 AS b]  =>  Project [(a + 1) * 2 AS c]
//
// A definition moves into its readers if it is cheap, or is read once and not volatile, so nothing costly or random
// is computed twice. Any other stays a column, in the lowest Project that has what it reads. A chain that changes
// nothing disappears.
func (o *optimizer) collapseProjects(n plan.Node) plan.Node {
	var chain []*plan.Project
	base := n
	for {
		p, ok := base.(*plan.Project)
		if !ok || slices.ContainsFunc(computedExprs(p), hasOuterReferences) {
			break
		}
		chain = append(chain, p)
		base = p.Child
	}
	if len(chain) == 0 {
		return plan.MapInputs(n, o.collapseProjects)
	}

	top := plan.WithInput(chain[0], o.collapseProjects(base)).(*plan.Project)
	if len(chain) > 1 {
		top = collapse(chain, top.Child)
	}
	if all(top.Items, plan.Item.Passes) && sameColumns(top.Output(), top.Child.Output()) {
		return top.Child
	}
	return top
}

// keptItem is a definition that stays a column.
type keptItem struct {
	plan.Item
	at    plan.At
	level int // of its Project, from 1 for the lowest
}

// collapse rebuilds a chain of Projects, listed from the top, over base. With a costly f, the items of
//
//	[b + b AS c, e AS d] over [f(a) AS b, a + 1 AS e] over base
//
// are sorted from the bottom up: b is read twice and is kept, at level 1, and e moves. That gives
//
//	[b + b AS c, a + 1 AS d] over [f(a) AS b, a] over base
func collapse(chain []*plan.Project, base plan.Node) *plan.Project {
	uses := countUses(chain)
	moved := bindings{}
	kept := map[plan.ColumnID]keptItem{}
	levels := 0
	for _, p := range slices.Backward(chain[1:]) {
		for _, item := range p.Items {
			id := item.Column.ID
			if item.Passes() || uses[id] == 0 {
				continue
			}
			item.Expr = plan.Substitute(item.Expr, moved)
			if canMove(item.Expr, uses[id]) {
				moved[id] = item.Expr
				continue
			}
			kept[id] = keptItem{Item: item, at: p.At, level: levelOf(item.Expr, kept)}
			levels = max(levels, kept[id].level)
		}
	}

	top := &plan.Project{At: chain[0].At, Items: slices.Clone(chain[0].Items)}
	for i, item := range top.Items {
		top.Items[i].Expr = plan.Substitute(item.Expr, moved)
	}
	above := top
	for level := levels; level > 0; level-- {
		layer := &plan.Project{At: above.At}
		for _, col := range plan.Free(plan.ExprsOf(above.Items)...) {
			item := plan.PassOne(col)
			if definition := kept[col.ID]; definition.level == level {
				item = definition.Item
				layer.At = definition.at
			}
			layer.Items = append(layer.Items, item)
		}
		above.Child = layer
		above = layer
	}
	above.Child = base
	return absorbRenames(top)
}

// canMove reports whether a definition may be written out at each of its uses.
func canMove(definition plan.Expr, uses int) bool {
	if isCheap(definition) {
		return true
	}
	return uses == 1 && !plan.IsVolatile(definition) && size(definition) <= maxMovedSize
}

// absorbRenames merges a Project that only picks and renames columns, each once, into the one below.
func absorbRenames(top *plan.Project) *plan.Project {
	below, ok := top.Child.(*plan.Project)
	if !ok || len(computedExprs(top)) > 0 {
		return top
	}
	repeatsColumn := len(plan.Free(plan.ExprsOf(top.Items)...)) < len(top.Items)
	if repeatsColumn || slices.ContainsFunc(computedExprs(below), hasOuterReferences) {
		return top
	}
	with := definitions(below.Items)
	return &plan.Project{At: below.At, Child: below.Child, Items: lists.Map(top.Items, func(item plan.Item) plan.Item {
		return plan.Item{Column: item.Column, Expr: plan.Substitute(item.Expr, with)}
	})}
}

// levelOf returns the lowest level above all the kept columns that e reads.
func levelOf(e plan.Expr, kept map[plan.ColumnID]keptItem) int {
	level := 1
	for _, col := range plan.Free(e) {
		level = max(level, kept[col.ID].level+1)
	}
	return level
}

// manyUses stands for any number of uses above one.
const manyUses = 2

// countUses returns how often the chain evaluates each column: 0, 1 or manyUses.
func countUses(chain []*plan.Project) map[plan.ColumnID]int {
	uses := map[plan.ColumnID]int{}
	var count func(e plan.Expr, times int)
	count = func(e plan.Expr, times int) {
		switch e := e.(type) {
		case *plan.Column:
			uses[e.ID] = min(uses[e.ID]+times, manyUses)
			return
		case *plan.Lambda:
			times = manyUses // once for each element
		}
		for _, operand := range plan.Exprs(e) {
			count(operand, times)
		}
	}
	for _, item := range chain[0].Items {
		count(item.Expr, 1)
	}
	for _, p := range chain[1:] {
		for _, item := range p.Items {
			switch {
			case item.Passes() || uses[item.Column.ID] == 0:
			case isCheap(item.Expr):
				count(item.Expr, uses[item.Column.ID])
			default:
				count(item.Expr, 1)
			}
		}
	}
	return uses
}

func size(e plan.Expr) int {
	nodes := 0
	plan.Any(e, func(plan.Expr) bool { nodes++; return false })
	return nodes
}

// isCheap reports whether computing e again costs about as little as carrying it in a column.
func isCheap(e plan.Expr) bool {
	nodes := 0
	return !plan.Any(e, func(e plan.Expr) bool {
		nodes++
		if nodes > maxCopiedSize {
			return true
		}
		switch e := e.(type) {
		case *plan.Column, *plan.Literal, *plan.Field, *plan.Logical, *plan.Case, *plan.Coalesce:
			return false
		case *plan.Cast:
			return !e.To.IsNumeric() || !e.Child.DataType().IsNumeric()
		case *plan.Call:
			return !e.Fn.Properties.Has(kernel.Cheap)
		}
		return true
	})
}
