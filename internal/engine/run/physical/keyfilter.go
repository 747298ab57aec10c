package physical

import (
	"fmt"
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec/join"
	"vonk/internal/engine/run/exec/scan"
)

// keyFilter says that a row is of no use unless its key is not NULL and is among those of a broadcast table. Planning carries
// it down from the join to the scans, and rewrites the key on the way:
//
//	Join ON id = dim.id       makes    might_contain(broadcast dim.id, id)
//	  Project k AS id         passes   might_contain(broadcast dim.id, k)
//	    Scan facts            applies it before it decodes the other columns
type keyFilter struct {
	key      plan.Expr // a column, or a cast of one
	table    *broadcastTable
	position int // among the table's keys
}

func (f keyFilter) String() string {
	build, _ := f.table.spec.Sides()
	return fmt.Sprintf("might_contain(broadcast %s, %s)", build.Keys[f.position], f.key)
}

// joinFilters returns key filters as a scan takes them. Their tables must be built.
func joinFilters(filters []keyFilter) (joins []scan.JoinFilter) {
	for _, f := range filters {
		joins = append(joins, scan.JoinFilter{Key: f.key, Filter: f.table.built.Filter(f.position)})
	}
	return joins
}

// columnOf returns the column that an expression is, or that it casts in a way that cannot fail. Otherwise it returns nil.
func columnOf(e plan.Expr) *plan.Column {
	if cast, ok := e.(*plan.Cast); ok && cast.Total {
		return columnOf(cast.Child)
	}
	col, _ := e.(*plan.Column)
	return col
}

// appendRewritten appends a filter with its column replaced by an equal expression, unless that will not do as a key.
func appendRewritten(filters []keyFilter, f keyFilter, e plan.Expr) []keyFilter {
	f.key = plan.Substitute(f.key, map[plan.ColumnID]plan.Expr{columnOf(f.key).ID: e})
	if columnOf(f.key) == nil {
		return filters
	}
	return append(filters, f)
}

// throughItems returns the filters as they apply to the input of some items.
func throughItems(filters []keyFilter, items []plan.Item) (below []keyFilter) {
	for _, f := range filters {
		id := columnOf(f.key).ID
		if i := slices.IndexFunc(items, func(item plan.Item) bool { return item.Column.ID == id }); i >= 0 {
			below = appendRewritten(below, f, items[i].Expr)
		}
	}
	return below
}

// throughJoin returns the filters as they apply to one side of a join.
//
// Dropping a row whose own column fails the filter can only make results in which that column is NULL, and those fail too.
// The rows of the other side that a join key equates with it match nothing else, so they can go as well.
func throughJoin(filters []keyFilter, spec join.Spec, isLeft bool) (below []keyFilter) {
	if !isLeft && !spec.MayBuildLeft() { // Every right row counts for NOT IN, and for a subquery's one value.
		return nil
	}
	side, other := spec.Left, spec.Right
	if !isLeft {
		side, other = other, side
	}
	for _, f := range filters {
		col := columnOf(f.key)
		if slices.ContainsFunc(side.Columns, func(own *plan.Column) bool { return own.ID == col.ID }) {
			below = append(below, f)
		} else if i := slices.IndexFunc(other.Keys, func(key plan.Expr) bool { return plan.Equal(key, col) }); i >= 0 {
			below = appendRewritten(below, f, side.Keys[i])
		}
	}
	return below
}

// outsideFilters returns the build sides of the joins above a node whose keys filter its rows.
func outsideFilters(n *Node) (buildSides []plan.Node) {
	if r := n.reader(); r != nil {
		return r.exchange.filteredBy
	}
	for _, f := range n.keyFilters() {
		buildSides = append(buildSides, f.table.buildSide)
	}
	for _, child := range n.Children {
		buildSides = append(buildSides, outsideFilters(child)...)
	}
	if own := n.broadcastTable(); own != nil {
		buildSides = slices.DeleteFunc(buildSides, func(side plan.Node) bool { return side == own.buildSide })
	}
	return buildSides
}
