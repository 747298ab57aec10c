package optimize

import (
	"math"

	"vonk/internal/engine/planner/estimate"
)

// The work of a hash join for each row that it builds from, probes with and gives.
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

// searchExactly finds the best tree of each set of tables from those of its subsets.
func (g *joinGraph) searchExactly(cross bool) *joinTree {
	best := make([]*joinTree, 1<<len(g.tables))
	for i := range g.tables {
		best[1<<i] = g.leaf(i)
	}
	for set := range best {
		for part := (set - 1) & set; part > set^part; part = (part - 1) & set {
			x, y := best[set^part], best[part]
			if x == nil || y == nil || (best[set] != nil && x.cost+y.cost >= best[set].cost) {
				continue
			}
			if tree, keyed := g.combine(x, y, best[set]); tree != nil && (keyed || cross) && (best[set] == nil || tree.cost < best[set].cost) {
				best[set] = tree
			}
		}
	}
	return best[len(best)-1]
}

// searchGreedily keeps making the join with a key that leaves the fewest rows.
func (g *joinGraph) searchGreedily() *joinTree {
	trees := make([]*joinTree, len(g.tables))
	for i := range trees {
		trees[i] = g.leaf(i)
	}
	for len(trees) > 1 {
		var best *joinTree
		bestKeyed := false
		for i, x := range trees {
			for _, y := range trees[i+1:] {
				tree, keyed := g.combine(x, y, nil)
				if tree != nil && (best == nil || (keyed && !bestKeyed) || (keyed == bestKeyed && tree.rows < best.rows)) {
					best, bestKeyed = tree, keyed
				}
			}
		}
		if best == nil {
			return nil
		}
		_, trees = split(trees, func(tree *joinTree) bool { return best.tables.has(tree.tables) })
		trees = append(trees, best)
	}
	return trees[0]
}

// price returns a tree with its rows and costs.
func (g *joinGraph) price(tree *joinTree) *joinTree {
	if tree.left == nil {
		return g.leaf(tree.tables.first())
	}
	priced, _ := g.combine(g.price(tree.left), g.price(tree.right), nil)
	return priced
}

// combine returns the join of two trees, or nil if it is not allowed, and whether it has a key. If
// known is another tree of the same tables, it has the same rows.
func (g *joinGraph) combine(x, y, known *joinTree) (tree *joinTree, keyed bool) {
	attached := func(tree *joinTree) *table {
		if t := g.tables[tree.tables.first()]; tree.tables.isSingle() && t.via != nil {
			return t
		}
		return nil
	}
	if attached(x) != nil || (attached(y) == nil && y.rows > x.rows) {
		x, y = y, x
	}
	t := attached(y)
	if attached(x) != nil || (t != nil && !x.tables.has(t.needs)) {
		return nil, false
	}
	keys, selectivity := g.link(x.tables, y.tables)
	rows := x.rows * y.rows
	keyed = len(keys) > 0
	if t != nil {
		rows, keyed = x.rows*t.ratio, true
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
