package optimize

import (
	"math/bits"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
	"vonk/internal/lists"
)

// reorderJoins chooses the order of each run of joins by cost:
//
//	sales JOIN customers JOIN (items WHERE brand = 7)  =>  sales JOIN (items WHERE brand = 7) JOIN customers
//
// Inner joins commute and associate, so they may be arranged in any tree. The right side of a semi, anti, existence
// or left join may join any tree that has the tables which its condition reads, since it treats each left row
// on its own. A join of two tables, and any order that is about as good as the best, stays as written.
func (o *optimizer) reorderJoins(n plan.Node) plan.Node {
	if !isReorderable(n) {
		return plan.MapInputs(n, o.reorderJoins)
	}
	g := &joinGraph{optimizer: o, owner: map[plan.ColumnID]tableSet{}, aliases: bindings{}}
	written := g.add(n, plan.NoStrategy, 0)
	if len(g.tables) <= 2 {
		return g.asWritten(n)
	}

	g.classify()
	best := g.search()
	written = g.withCosts(written)
	isBetter := best != nil && (written == nil || best.cost < maxReorderedCost*written.cost)
	if !isBetter {
		return g.asWritten(n)
	}
	items := lists.Map(n.Output(), func(col *plan.Column) plan.Item {
		return plan.Item{Column: col, Expr: plan.Substitute[plan.Expr](col, g.aliases)}
	})
	return &plan.Project{At: originOf(n), Child: g.build(best), Items: items}
}

const (
	// maxReorderedCost is the most that a new order may cost, as a share of the written one. A smaller gain is within the
	// error of the estimates.
	maxReorderedCost = 0.95
	// maxTables keeps a graph within the bits of a tableSet. The joins beyond it form graphs of their own.
	maxTables = 60
)

// isReorderable reports whether n is a join that can move, or only filters or renames one.
func isReorderable(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Join:
		return n.Type != plan.FullOuter && n.Type != plan.RightOuter && n.Type != plan.LeftSingle && !isVolatile(n)
	case *plan.Filter:
		return !isVolatile(n) && isReorderable(n.Child)
	case *plan.Project:
		return len(computedExprs(n)) == 0 && isReorderable(n.Child)
	}
	return false
}

// tableSet has a bit for each table of a graph.
type tableSet uint64

func (s tableSet) has(other tableSet) bool { return s&other == other }
func (s tableSet) isSingle() bool          { return s&(s-1) == 0 }
func (s tableSet) first() int              { return bits.TrailingZeros64(uint64(s)) }
func (s tableSet) last() int               { return bits.Len64(uint64(s)) - 1 }

// joinGraph is a run of joins, taken apart. For
//
//	a JOIN b ON a.k = b.k JOIN c ON b.k = c.k AND a.x < c.x SEMI JOIN d ON d.y = b.y
//
// it has
//
//	tables   a, b, c, and d, which is attached by the semi join and needs b
//	classes  {a.k, b.k, c.k}, so a may also join c first
//	conds    a.x < c.x, of the tables {a, c}
type joinGraph struct {
	*optimizer
	tables  []*graphTable
	conds   []condition
	classes [][]*plan.Column           // of columns that are all equal
	owner   map[plan.ColumnID]tableSet // the table of each column
	aliases bindings                   // of the Projects between the joins
	values  *estimate.Profile          // of the columns of all tables
}

// graphTable is a relation that the graph does not look into.
type graphTable struct {
	written  plan.Node // as it came
	node     plan.Node // with its own joins reordered, and the graph's filters on it
	hint     plan.Strategy
	joinedAt plan.At // the user's line that brought it in

	// These are set for the right side of a join that is not inner.
	attachedBy *plan.Join
	needs      tableSet // what that join reads on the left
	ratio      float64  // of that join's rows to its left side's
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
	t := &graphTable{written: n, node: g.reorderJoins(n), hint: hint}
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
	t.attachedBy = j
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

func (g *joinGraph) addConditions(cond plan.Expr, joined tableSet) {
	for _, e := range substituteAll(plan.Conjuncts(cond), g.aliases) {
		c := condition{expr: e, tables: g.tablesOf(e)}
		if c.tables == 0 {
			c.tables = joined
		}
		g.conds = append(g.conds, c)
	}
}

// isInner reports whether the set is one table, which inner joins join.
func (g *joinGraph) isInner(set tableSet) bool {
	return set != 0 && set.isSingle() && g.tables[set.first()].attachedBy == nil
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

	g.conds = nil
	for _, c := range append(rest, g.equalitiesWithinTables()...) {
		if g.isInner(c.tables) {
			t := g.tables[c.tables.first()]
			t.node = pusher{optimizer: g.optimizer}.push(t.node, []plan.Expr{c.expr})
		} else {
			g.conds = append(g.conds, c)
		}
	}
	g.estimateConditions()
}

// equalitiesWithinTables returns the conditions that columns of one class and one table are equal, which no join checks.
func (g *joinGraph) equalitiesWithinTables() (conds []condition) {
	for _, class := range g.classes {
		for i, col := range class {
			owner := g.owner[col.ID]
			if same := slices.IndexFunc(class[:i], func(other *plan.Column) bool { return g.owner[other.ID] == owner }); same >= 0 {
				conds = append(conds, condition{expr: g.call("=", class[same], col), tables: owner})
			}
		}
	}
	return conds
}

func (g *joinGraph) estimateConditions() {
	g.values = estimate.Combine(lists.Map(g.tables, func(t *graphTable) *estimate.Profile { return g.sizes.Profile(t.node) })...)
	for i := range g.conds {
		c := &g.conds[i]
		c.selectivity = g.values.Selectivity(c.expr)
		if args, ok := argsOf(c.expr, kernel.OpEqual, kernel.OpNullSafeEqual); ok {
			c.left, c.right = g.tablesOf(args[0]), g.tablesOf(args[1])
			c.key = estimate.KeyPair{Left: g.values.Column(args[0]), Right: g.values.Column(args[1])}
		}
	}
}

// equate merges the classes of two columns.
func (g *joinGraph) equate(x, y *plan.Column) {
	touched, others := split(g.classes, func(class []*plan.Column) bool { return hasColumn(class, x) || hasColumn(class, y) })
	g.classes = append(others, uniqueColumns(append(slices.Concat(touched...), x, y)))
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
	// A condition on a single attached table can only apply above the join that attaches it.
	appliesBelow := left.has(c.tables) || (right.has(c.tables) && !right.isSingle())
	return (left | right).has(c.tables) && !appliesBelow
}

// build returns the plan of a tree.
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
		if t.attachedBy != nil {
			j.At = t.attachedBy.At
			j.Type = t.attachedBy.Type
			j.Cond = t.attachedBy.Cond
			j.Mark = t.attachedBy.Mark
			j.NullAware = t.attachedBy.NullAware
			return filter(j, conds...)
		}
	}
	j.At = g.tables[tree.tables.last()].joinedAt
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
