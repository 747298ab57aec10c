package physical

import (
	"slices"

	"vonk/internal/engine/plan"
)

// layout is what is known of how a node's rows lie in its partitions.
type layout struct {
	single bool

	// Rows are placed by the hash of some keys, each of which may go by several expressions.
	hashed  [][]plan.Expr
	murmur3 bool
	count   int

	ranged []plan.SortKey

	// The partitions are those of a group of shuffles, if it is not nil.
	group *group
}

// positions returns which of some keys the rows are hashed by, or nil if they are hashed by others too.
func (l layout) positions(keys []plan.Expr) (positions []int) {
	for _, names := range l.hashed {
		i := slices.IndexFunc(keys, func(key plan.Expr) bool { return contains(names, key) })
		if i < 0 {
			return nil
		}
		positions = append(positions, i)
	}
	return positions
}

func contains(exprs []plan.Expr, e plan.Expr) bool {
	return slices.ContainsFunc(exprs, func(other plan.Expr) bool { return plan.Equal(other, e) })
}

// clusters reports whether rows with equal keys share a partition, and if so relies on it.
func (l layout) clusters(keys []plan.Expr) bool {
	if l.positions(keys) != nil {
		l.group.find().relied = true
		return true
	}
	return l.isSingle()
}

// isSingle reports whether there is one partition, perhaps because adaptive execution leaves only one.
func (l layout) isSingle() bool { return l.single || (l.group != nil && l.group.find().mergesToOne()) }

// renamed returns the layout with the names that some items give to its keys.
func (l layout) renamed(items []plan.Item) layout {
	l.hashed = slices.Clone(l.hashed)
	for i, names := range l.hashed {
		for _, item := range items {
			if !item.Passes() && contains(names, item.Expr) {
				l.hashed[i] = append(slices.Clip(l.hashed[i]), item.Column)
			}
		}
	}
	return l
}

// unkeyed returns the layout of rows that stay in their partitions, but whose keys mean nothing any more.
func (l layout) unkeyed() layout { return layout{single: l.single, group: l.group} }

// begins reports whether rows in one order are also in another.
func begins(order, prefix []plan.SortKey) bool {
	return len(order) >= len(prefix) && slices.EqualFunc(order[:len(prefix)], prefix, func(x, y plan.SortKey) bool {
		return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && plan.Equal(x.Expr, y.Expr)
	})
}
