package physical

import (
	"slices"

	"vonk/internal/engine/plan"
)

// distribution is what is known of which of a node's rows share a partition. The zero value knows nothing.
type distribution struct {
	single bool // there is one partition

	// If hashKeys is not nil, rows are placed by the hash of those keys. Each key is a list of expressions that are equal:
	// after a JOIN b ON a.k = b.k and SELECT a.k AS x, it is [[a.k b.k x]].
	hashKeys   [][]plan.Expr
	murmur3    bool
	partitions int // among which the hash chooses

	// If rangeKeys is not nil, the rows of a partition sort before those of the next.
	rangeKeys []plan.SortKey

	// If group is not nil, the partitions are those of its shuffles or of a table's buckets.
	group *shuffleGroup
}

// hashKeyPositions returns, for each hash key, which of the given keys it is. It returns nil unless all are among them.
func (d distribution) hashKeyPositions(keys []plan.Expr) (positions []int) {
	for _, aliases := range d.hashKeys {
		i := slices.IndexFunc(keys, func(key plan.Expr) bool { return containsExpr(aliases, key) })
		if i < 0 {
			return nil
		}
		positions = append(positions, i)
	}
	return positions
}

func containsExpr(exprs []plan.Expr, e plan.Expr) bool {
	return slices.ContainsFunc(exprs, func(other plan.Expr) bool { return plan.Equal(other, e) })
}

// isHashedBy reports whether the rows are placed by the hash of some or all of the keys.
func (d distribution) isHashedBy(keys []plan.Expr) bool { return d.hashKeyPositions(keys) != nil }

// isSingle reports whether there is one partition, perhaps because adaptive execution leaves only one.
func (d distribution) isSingle() bool {
	return d.single || (d.group != nil && d.group.root().mergesToOne())
}

// clusters reports whether rows with equal keys share a partition. An operator that depends on that calls keepHashing.
func (d distribution) clusters(keys []plan.Expr) bool { return d.isHashedBy(keys) || d.isSingle() }

// keepHashing records that an operator depends on rows with equal keys sharing a partition. A bucketed table is read by
// bucket only then.
func (d distribution) keepHashing(keys []plan.Expr) {
	if d.isHashedBy(keys) {
		d.group.root().hashingIsNeeded = true
	}
}

// renamed returns the distribution with the aliases that some items give to its keys.
func (d distribution) renamed(items []plan.Item) distribution {
	d.hashKeys = slices.Clone(d.hashKeys)
	for i, aliases := range d.hashKeys {
		for _, item := range items {
			if !item.Passes() && containsExpr(aliases, item.Expr) {
				d.hashKeys[i] = append(slices.Clip(d.hashKeys[i]), item.Column)
			}
		}
	}
	return d
}

// withoutKeys returns the distribution of rows that stay in their partitions, but whose keys may have changed.
func (d distribution) withoutKeys() distribution {
	return distribution{single: d.single, group: d.group}
}

// hasPrefix reports whether an order begins with some keys, so that rows in that order are sorted by those keys too.
func hasPrefix(order, prefix []plan.SortKey) bool {
	return len(order) >= len(prefix) && sameSortKeys(order[:len(prefix)], prefix)
}

func sameSortKeys(x, y []plan.SortKey) bool {
	return slices.EqualFunc(x, y, func(x, y plan.SortKey) bool {
		return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && plan.Equal(x.Expr, y.Expr)
	})
}
