package physical

import (
	"fmt"
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec/join"
)

// keyFilter says that a row is of no use unless its key, which is a column or a cast of one, is not
// NULL and is among those of a broadcast table. Planning carries it down from the join to the scans.
type keyFilter struct {
	key   plan.Expr
	table *sharedTable
	index int // of the table's key
}

func (f keyFilter) String() string {
	side, _ := f.table.spec.Sides()
	return fmt.Sprintf("might_contain(broadcast %s, %s)", side.Keys[f.index], f.key)
}

// columnOf returns the column that an expression is, or casts without fail, or nil.
func columnOf(e plan.Expr) *plan.Column {
	if cast, ok := e.(*plan.Cast); ok && cast.Total {
		return columnOf(cast.Child)
	}
	col, _ := e.(*plan.Column)
	return col
}

// with returns the filter for an expression that equals its column, if that will do as a key.
func (f keyFilter) with(e plan.Expr) (keyFilter, bool) {
	f.key = plan.Substitute(f.key, map[plan.ColumnID]plan.Expr{columnOf(f.key).ID: e})
	return f, columnOf(f.key) != nil
}

// throughItems returns the filters as they apply to the input of some items.
func throughItems(filters []keyFilter, items []plan.Item) (below []keyFilter) {
	for _, f := range filters {
		id := columnOf(f.key).ID
		if i := slices.IndexFunc(items, func(item plan.Item) bool { return item.Column.ID == id }); i >= 0 {
			if f, ok := f.with(items[i].Expr); ok {
				below = append(below, f)
			}
		}
	}
	return below
}

// throughJoin returns the filters as they apply to one side of a join. Dropping a row whose own column
// fails can only make results in which that column is NULL, which fail too. The rows that a key
// equates with it match nothing else, and so can go as well.
func throughJoin(filters []keyFilter, spec join.Spec, left bool) (below []keyFilter) {
	side, other := spec.Left, spec.Right
	if !left {
		side, other = other, side
	}
	if !left && !spec.MayBuildLeft() { // Every right row counts for NOT IN and for a subquery's one value.
		return nil
	}
	for _, f := range filters {
		col := columnOf(f.key)
		if slices.ContainsFunc(side.Columns, func(c *plan.Column) bool { return c.ID == col.ID }) {
			below = append(below, f)
			continue
		}
		if i := slices.IndexFunc(other.Keys, func(key plan.Expr) bool { return plan.Equal(key, col) }); i >= 0 {
			if f, ok := f.with(side.Keys[i]); ok {
				below = append(below, f)
			}
		}
	}
	return below
}

// outsideFilters returns the built sides of the joins that filter a node's rows and are not part of it.
func outsideFilters(n *Node) (sides []plan.Node) {
	if n.reader != nil {
		return n.reader.exchange.outside
	}
	for _, f := range n.filters {
		sides = append(sides, f.table.side)
	}
	for _, child := range n.Children {
		sides = append(sides, outsideFilters(child)...)
	}
	return slices.DeleteFunc(sides, func(side plan.Node) bool { return n.table != nil && side == n.table.side })
}
