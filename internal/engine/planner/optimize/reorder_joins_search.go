package optimize

import (
	"cmp"
	"math"

	"vonk/internal/engine/planner/estimate"
)

// The relative work of a hash join for each row of its build side, its probe side and its output. Building writes to a
// table at random, while probing mostly reads one that is in the cache.
const (
	buildCost  = 3
	probeCost  = 0.5
	outputCost = 1
)

// The most tables for which all trees are tried, without cross joins and with. Trying takes 3^n steps.
const (
	maxExactTables = 12
	maxCrossTables = 8
)

// search returns the cheapest tree that it finds.
func (g *joinGraph) search() *joinTree {
	if len(g.tables) <= maxExactTables {
		if best := g.searchExactly(false); best != nil {
			return best
		}
	}
	if len(g.tables) <= maxCrossTables {
		return g.searchExactly(true)
	}
	return g.searchGreedily()
}

func (g *joinGraph) leaf(i int) *joinTree {
	return &joinTree{tables: 1 << i, rows: max(g.sizes.Profile(g.tables[i].node).Rows, 1)}
}

// searchExactly finds the best tree of each set of tables from those of its subsets. A set's bits are its index, so its
// subsets come before it. For three tables:
//
//	001, 010, 100  the tables
//	011            the join of 001 and 010; likewise 101 and 110
//	111            the cheapest of 001 with 110, 010 with 101, and 011 with 100
func (g *joinGraph) searchExactly(allowCross bool) *joinTree {
	best := make([]*joinTree, 1<<len(g.tables))
	for i := range g.tables {
		best[1<<i] = g.leaf(i)
	}
	for set := range best {
		beatsBest := func(cost float64) bool { return best[set] == nil || cost < best[set].cost }
		// part runs down through the subsets of set, and stops halfway so that each pair is tried once.
		for part := (set - 1) & set; part > set^part; part = (part - 1) & set {
			x, y := best[set^part], best[part]
			if x == nil || y == nil || !beatsBest(x.cost+y.cost) {
				continue
			}
			tree, keyed := g.combine(x, y, best[set])
			if tree != nil && (keyed || allowCross) && beatsBest(tree.cost) {
				best[set] = tree
			}
		}
	}
	return best[len(best)-1]
}

// searchGreedily keeps making the join that leaves the fewest rows.
func (g *joinGraph) searchGreedily() *joinTree {
	trees := make([]*joinTree, len(g.tables))
	for i := range trees {
		trees[i] = g.leaf(i)
	}
	for len(trees) > 1 {
		best := g.smallestJoin(trees)
		if best == nil {
			return nil
		}
		_, trees = split(trees, func(tree *joinTree) bool { return best.tables.has(tree.tables) })
		trees = append(trees, best)
	}
	return trees[0]
}

// smallestJoin returns the join of two of the trees that has the fewest rows, or nil. Any with a key beats all without.
func (g *joinGraph) smallestJoin(trees []*joinTree) *joinTree {
	var bestKeyed, bestCross *joinTree
	for i, x := range trees {
		for _, y := range trees[i+1:] {
			tree, keyed := g.combine(x, y, nil)
			if keyed {
				bestKeyed = withFewerRows(bestKeyed, tree)
			} else {
				bestCross = withFewerRows(bestCross, tree)
			}
		}
	}
	return cmp.Or(bestKeyed, bestCross)
}

// withFewerRows returns the smaller of two trees, either of which may be nil. The first wins a tie.
func withFewerRows(first, second *joinTree) *joinTree {
	if first == nil || (second != nil && second.rows < first.rows) {
		return second
	}
	return first
}

// withCosts returns a tree with its rows and costs estimated, or nil if it is not allowed.
func (g *joinGraph) withCosts(tree *joinTree) *joinTree {
	if tree.left == nil {
		return g.leaf(tree.tables.first())
	}
	estimated, _ := g.combine(g.withCosts(tree.left), g.withCosts(tree.right), nil)
	return estimated
}

// combine returns the join of two trees, or nil if it is not allowed, and whether it has a key. If
// known is another tree of the same tables, it has the same rows.
func (g *joinGraph) combine(x, y, known *joinTree) (tree *joinTree, keyed bool) {
	// The right side is the attached table if there is one, and otherwise the smaller tree.
	if g.attached(x) != nil || (g.attached(y) == nil && y.rows > x.rows) {
		x, y = y, x
	}
	t := g.attached(y)
	if g.attached(x) != nil || (t != nil && !x.tables.has(t.needs)) {
		return nil, false
	}
	keys, selectivity := g.link(x.tables, y.tables)
	rows := x.rows * y.rows
	keyed = len(keys) > 0
	if t != nil {
		rows = x.rows * t.ratio
		keyed = true
	}
	if known != nil {
		rows = known.rows
	} else {
		rows = min(max(rows*selectivity*estimate.KeySelectivity(keys), 1), math.MaxFloat32)
	}

	work := buildCost*min(x.rows, y.rows) + probeCost*max(x.rows, y.rows) + outputCost*rows
	if !keyed {
		work += x.rows * y.rows
	}
	return &joinTree{left: x, right: y, tables: x.tables | y.tables, rows: rows, cost: x.cost + y.cost + work}, keyed
}

// attached returns the table that a tree consists of, if it is the right side of a join that is not inner; or else nil.
func (g *joinGraph) attached(tree *joinTree) *graphTable {
	if t := g.tables[tree.tables.first()]; tree.tables.isSingle() && t.attachedBy != nil {
		return t
	}
	return nil
}

// link returns the keys between two sets of tables, and the selectivity of the other conditions.
func (g *joinGraph) link(left, right tableSet) (keys []estimate.KeyPair, selectivity float64) {
	x, y := g.classKeys(left, right)
	for i := range x {
		keys = append(keys, estimate.KeyPair{Left: g.values.Column(x[i]), Right: g.values.Column(y[i])})
	}
	selectivity = 1
	for i := range g.conds {
		switch c := &g.conds[i]; {
		case !g.appliesAt(c, left, right):
		case c.left == 0 || c.right == 0:
			selectivity *= c.selectivity
		case left.has(c.left) && right.has(c.right):
			keys = append(keys, c.key)
		case left.has(c.right) && right.has(c.left):
			keys = append(keys, estimate.KeyPair{Left: c.key.Right, Right: c.key.Left})
		default:
			selectivity *= c.selectivity
		}
	}
	return keys, selectivity
}
