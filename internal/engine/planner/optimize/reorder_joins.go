package optimize

import (
	"math/bits"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
	"vonk/internal/lists"
)

// reorderJoins chooses the order of each run of joins by cost. Inner joins may be arranged in any
// tree. The right side of a semi, anti, existence or left join may join any tree that has the tables
// which its condition reads. A join of two tables, and any order that is about as good as the best,
// stays as written.
func (o *optimizer) reorderJoins(n plan.Node) plan.Node {
	if !isReorderable(n) {
		return plan.MapInputs(n, o.reorderJoins)
	}
	g := &joinGraph{optimizer: o, owner: map[plan.ColumnID]tableSet{}, aliases: bindings{}}
	written := g.add(n, plan.NoStrategy, 0)
	if len(g.tables) > 2 {
		g.classify()
		if best, before := g.search(), g.price(written); best != nil && (before == nil || best.cost < worthwhile*before.cost) {
			return &plan.Project{At: at(n), Child: g.build(best), Items: lists.Map(n.Output(), func(col *plan.Column) plan.Item {
				return plan.Item{Column: col, Expr: plan.Substitute[plan.Expr](col, g.aliases)}
			})}
		}
	}
	return g.asWritten(n)
}

const (
	worthwhile = 0.95 // of the cost as written
	maxTables  = 60   // in one graph; the joins beyond form graphs of their own
)

// isReorderable reports whether n is a join that can move, or only filters or renames one.
func isReorderable(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Join:
		return n.Type != plan.FullOuter && n.Type != plan.RightOuter && n.Type != plan.LeftSingle && !isVolatile(n)
	case *plan.Filter:
		return !isVolatile(n) && isReorderable(n.Child)
	case *plan.Project:
		return len(computed(n)) == 0 && isReorderable(n.Child)
	}
	return false
}

// tableSet has a bit for each table of a graph.
type tableSet uint64

func (s tableSet) has(other tableSet) bool { return s&other == other }
func (s tableSet) isSingle() bool          { return s&(s-1) == 0 }
func (s tableSet) first() int              { return bits.TrailingZeros64(uint64(s)) }

// joinGraph is a run of joins, taken apart.
type joinGraph struct {
	*optimizer
	tables  []*table
	conds   []condition
	classes [][]*plan.Column // of columns that are all equal
	owner   map[plan.ColumnID]tableSet
	aliases bindings // of the Projects between the joins
	values  *estimate.Profile
}

// table is a relation that the graph does not look into.
type table struct {
	written, node plan.Node
	hint          plan.Strategy
	joinedAt      plan.At // the user's line that brought it in
	// via is the join, other than inner, of which this is the right side; needs is what it reads on the left.
	via   *plan.Join
	needs tableSet
	ratio float64 // of via's rows to its left side's
}

// condition is a conjunct of an inner join or a filter.
type condition struct {
	expr        plan.Expr
	tables      tableSet
	left, right tableSet // what each side reads, if it can be a key
	key         estimate.KeyPair
	selectivity float64
}

// joinTree is a table, or a join of two trees.
type joinTree struct {
	left, right *joinTree
	tables      tableSet
	rows, cost  float64
}

func (g *joinGraph) addTable(n plan.Node, hint plan.Strategy) *joinTree {
	set := tableSet(1) << len(g.tables)
	t := &table{written: n, node: g.reorderJoins(n), hint: hint}
	g.tables = append(g.tables, t)
	for _, col := range n.Output() {
		g.owner[col.ID] = set
	}
	return &joinTree{tables: set}
}

// add takes n apart, and returns its tree as written. waiting counts the tables still to come above.
func (g *joinGraph) add(n plan.Node, hint plan.Strategy, waiting int) *joinTree {
	if hint != plan.NoStrategy || len(g.tables)+waiting >= maxTables || !isReorderable(n) {
		return g.addTable(n, hint)
	}
	switch n := n.(type) {
	case *plan.Project:
		tree := g.add(n.Child, hint, waiting)
		for id, e := range definitions(n.Items) {
			g.aliases[id] = plan.Substitute(e, g.aliases)
		}
		return tree
	case *plan.Filter:
		tree := g.add(n.Child, hint, waiting)
		g.addConditions(n.Cond, tree.tables)
		return tree
	}
	j := copyOf(n.(*plan.Join))
	tree := &joinTree{left: g.add(j.Left, j.LeftHint, waiting+1)}
	if j.Type == plan.Inner {
		tree.right = g.add(j.Right, j.RightHint, waiting)
		tree.tables = tree.left.tables | tree.right.tables
		g.tables[tree.right.tables.first()].joinedAt = j.At
		g.addConditions(j.Cond, tree.tables)
		return tree
	}
	tree.right = g.addTable(j.Right, j.RightHint)
	tree.tables = tree.left.tables | tree.right.tables
	t := g.tables[tree.right.tables.first()]
	t.via = j
	t.joinedAt = j.At
	t.ratio = g.sizes.Profile(n).Rows / max(g.sizes.Profile(j.Left).Rows, 1)
	if j.Mark != nil {
		g.owner[j.Mark.ID] = tree.right.tables
	}
	if j.Cond != nil {
		j.Cond = plan.Substitute(j.Cond, g.aliases)
		t.needs = g.tablesOf(j.Cond) &^ tree.right.tables
	}
	if t.needs == 0 {
		t.needs = tree.left.tables
	}
	return tree
}

func (g *joinGraph) tablesOf(e plan.Expr) (set tableSet) {
	for _, col := range plan.Free(e) {
		set |= g.owner[col.ID]
	}
	return set
}

func (g *joinGraph) addConditions(cond plan.Expr, over tableSet) {
	for _, e := range substituteAll(plan.Conjuncts(cond), g.aliases) {
		c := condition{expr: e, tables: g.tablesOf(e)}
		if c.tables == 0 {
			c.tables = over
		}
		g.conds = append(g.conds, c)
	}
}

// isInner reports whether the set is one table, which inner joins join.
func (g *joinGraph) isInner(set tableSet) bool {
	return set != 0 && set.isSingle() && g.tables[set.first()].via == nil
}

// classify sorts the conditions: equalities of columns form classes, so that a = b and b = c also
// let a join c, and a condition on one table filters it.
func (g *joinGraph) classify() {
	var rest []condition
	for _, c := range g.conds {
		if x, y, ok := equatedColumns(c.expr); ok && g.isInner(g.owner[x.ID]) && g.isInner(g.owner[y.ID]) {
			g.equate(x, y)
		} else {
			rest = append(rest, c)
		}
	}
	for _, class := range g.classes {
		for i, col := range class {
			if same := slices.IndexFunc(class[:i], func(other *plan.Column) bool { return g.owner[other.ID] == g.owner[col.ID] }); same >= 0 {
				rest = append(rest, condition{expr: g.call("=", class[same], col), tables: g.owner[col.ID]})
			}
		}
	}
	g.conds = nil
	for _, c := range rest {
		if g.isInner(c.tables) {
			t := g.tables[c.tables.first()]
			t.node = pusher{optimizer: g.optimizer}.push(t.node, []plan.Expr{c.expr})
		} else {
			g.conds = append(g.conds, c)
		}
	}
	g.values = estimate.Combine(lists.Map(g.tables, func(t *table) *estimate.Profile { return g.sizes.Profile(t.node) })...)
	for i := range g.conds {
		c := &g.conds[i]
		c.selectivity = g.values.Selectivity(c.expr)
		if args, ok := called(c.expr, kernel.OpEqual, kernel.OpNullSafeEqual); ok {
			c.left, c.right = g.tablesOf(args[0]), g.tablesOf(args[1])
			c.key = estimate.KeyPair{Left: g.values.Column(args[0]), Right: g.values.Column(args[1])}
		}
	}
}

func (g *joinGraph) equate(x, y *plan.Column) {
	touched, others := split(g.classes, func(class []*plan.Column) bool { return hasColumn(class, x) || hasColumn(class, y) })
	g.classes = append(others, plan.Free(plan.Refs(append(slices.Concat(touched...), x, y))...))
}

// representative returns the column of a class with the fewest values in the tables, or nil.
func (g *joinGraph) representative(class []*plan.Column, tables tableSet) (best *plan.Column) {
	for _, col := range class {
		if tables.has(g.owner[col.ID]) && (best == nil || g.values.Column(col).Distinct < g.values.Column(best).Distinct) {
			best = col
		}
	}
	return best
}

// classKeys returns a column of each side for every class that both sides have.
func (g *joinGraph) classKeys(left, right tableSet) (x, y []*plan.Column) {
	var classes [][]*plan.Column
	for _, class := range g.classes {
		if l := g.representative(class, left); l != nil {
			if r := g.representative(class, right); r != nil {
				classes = append(classes, class)
				x = append(x, l)
				y = append(y, r)
			}
		}
	}
	if len(classes) > 1 {
		g.preferOneTable(classes, left, x)
		g.preferOneTable(classes, right, y)
	}
	return x, y
}

// preferOneTable takes the keys from one table if it has a column of every class. They are then a
// composite key, of which there are far fewer values than independent columns would have.
func (g *joinGraph) preferOneTable(classes [][]*plan.Column, tables tableSet, keys []*plan.Column) {
	for _, class := range classes {
		var owners tableSet
		for _, col := range class {
			owners |= g.owner[col.ID]
		}
		tables &= owners
	}
	if tables == 0 {
		return
	}
	for i, class := range classes {
		keys[i] = g.representative(class, 1<<tables.first())
	}
}

// appliesAt reports whether the join of two trees is the first to have what a condition reads.
func (g *joinGraph) appliesAt(c *condition, left, right tableSet) bool {
	return (left | right).has(c.tables) && !left.has(c.tables) && (!right.has(c.tables) || right.isSingle())
}

func (g *joinGraph) build(tree *joinTree) plan.Node {
	if tree.left == nil {
		return g.tables[tree.tables.first()].node
	}
	left, right := tree.left.tables, tree.right.tables
	var conds []plan.Expr
	x, y := g.classKeys(left, right)
	for i := range x {
		conds = append(conds, g.call("=", x[i], y[i]))
	}
	for i := range g.conds {
		if g.appliesAt(&g.conds[i], left, right) {
			conds = append(conds, g.conds[i].expr)
		}
	}
	j := join(plan.Inner, g.build(tree.left), g.build(tree.right))
	if left.isSingle() {
		j.LeftHint = g.tables[left.first()].hint
	}
	if right.isSingle() {
		t := g.tables[right.first()]
		j.RightHint = t.hint
		if t.via != nil {
			j.At = t.via.At
			j.Type = t.via.Type
			j.Cond = t.via.Cond
			j.Mark = t.via.Mark
			j.NullAware = t.via.NullAware
			return filter(j, conds...)
		}
	}
	j.At = g.tables[bits.Len64(uint64(tree.tables))-1].joinedAt
	j.Cond = plan.And(conds...)
	return j
}

// asWritten returns n over the improved tables.
func (g *joinGraph) asWritten(n plan.Node) plan.Node {
	for _, t := range g.tables {
		if t.written == n {
			return t.node
		}
	}
	return plan.MapInputs(n, g.asWritten)
}
