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

// collapseProjects turns each chain of Projects into as few as it can, in one pass over the chain.
// A definition moves into its readers if it is cheap or read once. Any other stays a column, in the
// lowest Project that has what it reads. A chain that changes nothing disappears.
func (o *optimizer) collapseProjects(n plan.Node) plan.Node {
	var chain []*plan.Project
	base := n
	for {
		p, ok := base.(*plan.Project)
		if !ok || slices.ContainsFunc(computed(p), hasOuterReferences) {
			break
		}
		chain, base = append(chain, p), p.Child
	}
	if len(chain) == 0 {
		return plan.MapInputs(n, o.collapseProjects)
	}
	top := withInput(chain[0], o.collapseProjects(base)).(*plan.Project)
	if len(chain) > 1 {
		top = collapse(chain, top.Child)
	}
	if all(top.Items, plan.Item.Passes) && sameColumns(top.Output(), top.Child.Output()) {
		return top.Child
	}
	return top
}

// hasOuterReferences reports whether e has a subquery that is yet to become a join.
func hasOuterReferences(e plan.Expr) bool {
	return plan.Any(e, func(e plan.Expr) bool {
		sub, ok := e.(*plan.Subquery)
		return ok && !runsApart(sub)
	})
}

// kept is a definition that stays a column.
type kept struct {
	plan.Item
	at    plan.At
	level int // of its Project, from 1
}

func collapse(chain []*plan.Project, base plan.Node) *plan.Project {
	uses := countUses(chain)
	moved := bindings{}
	stays := map[plan.ColumnID]kept{}
	levels := 0
	for _, p := range slices.Backward(chain[1:]) {
		for _, item := range p.Items {
			id := item.Column.ID
			if item.Passes() || uses[id] == 0 {
				continue
			}
			item.Expr = plan.Substitute(item.Expr, moved)
			if isCheap(item.Expr) || (uses[id] == 1 && !plan.IsVolatile(item.Expr) && size(item.Expr) <= maxMovedSize) {
				moved[id] = item.Expr
				continue
			}
			level := levelOf(item.Expr, stays)
			stays[id], levels = kept{item, p.At, level}, max(levels, level)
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
			item := plan.Item{Column: col, Expr: col}
			if def := stays[col.ID]; def.level == level {
				item, layer.At = def.Item, def.at
			}
			layer.Items = append(layer.Items, item)
		}
		above.Child, above = layer, layer
	}
	above.Child = base
	return absorbRenames(top)
}

// absorbRenames merges a Project that only picks and renames columns, each once, into the one below.
func absorbRenames(top *plan.Project) *plan.Project {
	below, ok := top.Child.(*plan.Project)
	if !ok || len(computed(top)) > 0 || len(plan.Free(plan.ExprsOf(top.Items)...)) < len(top.Items) ||
		slices.ContainsFunc(computed(below), hasOuterReferences) {
		return top
	}
	with := definitions(below.Items)
	return &plan.Project{At: below.At, Child: below.Child, Items: lists.Map(top.Items, func(item plan.Item) plan.Item {
		return plan.Item{Column: item.Column, Expr: plan.Substitute(item.Expr, with)}
	})}
}

func levelOf(e plan.Expr, stays map[plan.ColumnID]kept) int {
	level := 1
	for _, col := range plan.Free(e) {
		level = max(level, stays[col.ID].level+1)
	}
	return level
}

// countUses returns for each column whether the chain evaluates it never, once or more often.
func countUses(chain []*plan.Project) map[plan.ColumnID]int {
	uses := map[plan.ColumnID]int{}
	var count func(e plan.Expr, times int)
	count = func(e plan.Expr, times int) {
		switch e := e.(type) {
		case *plan.Column:
			uses[e.ID] = min(uses[e.ID]+times, 2)
			return
		case *plan.Lambda:
			times = 2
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
