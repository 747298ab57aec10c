package analyze

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// field is a column as names see it.
type field struct {
	*plan.Column
	qualifier []string
	// copyOf is set where a select list repeats a column, which does not make its name ambiguous.
	copyOf plan.ColumnID
}

func (f field) origin() plan.ColumnID { return cmp.Or(f.copyOf, f.ID) }

// relation is a bound relation. It never changes once it has been returned.
type relation struct {
	node   plan.Node
	fields []field  // exactly the node's columns
	name   []string // of a table or an alias
	// hidden is the keys that a USING join merged. They keep their qualified names, and widen
	// brings them up when they are used.
	hidden []field

	// grown says that another relation has taken the spare capacity of fields.
	grown atomic.Bool

	// below is where a filter or a sort finds the columns that this relation left out.
	below *relation
	// duplicates is the input of a dropDuplicates, below which a filter or a sort may look too.
	duplicates *relation
	// group is set where a filter or a sort may still use the keys and aggregates of a grouping.
	group *grouping

	// These lead a reference such as df.x to its DataFrame and back.
	id      ast.Rel
	inputs  []*relation
	renamed map[plan.ColumnID]plan.ColumnID // the inputs' columns that have another id here
}

// Bound implements ast.Binding.
func (r *relation) Bound() plan.Node { return r.node }

func (r *relation) columns() []*plan.Column { return columnsOf(r.fields) }

func columnsOf(fields []field) []*plan.Column {
	return lists.Map(fields, func(f field) *plan.Column { return f.Column })
}

func unqualified(columns []*plan.Column) []field {
	return lists.Map(columns, func(col *plan.Column) field { return field{Column: col} })
}

// newRelation returns a relation whose columns are all new.
func newRelation(node plan.Node, inputs ...*relation) *relation {
	return &relation{node: node, fields: unqualified(node.Output()), inputs: inputs}
}

// under returns the relation of a node that has the columns of r.
func (r *relation) under(node plan.Node) *relation {
	return &relation{node: node, fields: slices.Clip(r.fields), hidden: r.hidden, below: r.below, duplicates: r.duplicates, group: r.group, inputs: []*relation{r}}
}

// prefix returns the first n fields, for the caller to append more to. The first caller to ask
// for all of them shares their memory.
func (r *relation) prefix(n, more int) []field {
	if n > 0 && n == len(r.fields) && r.grown.CompareAndSwap(false, true) {
		return r.fields
	}
	return append(make([]field, 0, n+more), r.fields[:n]...)
}

// renaming records that each of from is now the column of to at the same position.
func (r *relation) renaming(from, to []*plan.Column) *relation {
	r.renamed = make(map[plan.ColumnID]plan.ColumnID, len(from))
	for i, col := range from {
		r.renamed[col.ID] = to[i].ID
	}
	return r
}

func oneRow() plan.Node { return &plan.Values{Rows: &vector.Batch{Len: 1}, Partitions: 1} }

// relation binds any relation.
func (a *analyzer) relation(r ast.Relation) *relation {
	check(a.ctx.Err())
	around := a.surroundings
	if source := r.Common().Source; source != "" {
		a.at = plan.At(source)
	}
	a.descend()
	bound := a.dispatch(r)
	a.depth--
	a.surroundings = around
	if r.Common().HasPlanID && bound.id != *r.Common() {
		inner := bound
		bound = inner.under(inner.node)
		if inner.grown.CompareAndSwap(false, true) {
			bound.fields = inner.fields
		}
		bound.id = *r.Common()
	}
	return bound
}

func (a *analyzer) dispatch(r ast.Relation) *relation {
	switch r := r.(type) {
	case *ast.Resolved:
		return a.resolved(r)
	case *ast.OneRow:
		return newRelation(oneRow())
	case *ast.Table:
		return a.table(r)
	case *ast.Read:
		return a.scan(must(a.session.Read(a.ctx, r)))
	case *ast.Parse:
		return newRelation(must(a.session.Parse(a.ctx, r, a.relation(r.Input).node)))
	case *ast.Range:
		return a.numbers(r)
	case *ast.Values:
		return a.inlineTable(r)
	case *ast.TableFunction:
		return a.tableFunction(r)
	case *ast.SubqueryAlias:
		return a.alias(a.relation(r.Input), r)
	case *ast.With:
		return a.with(r)
	case *ast.WithWindows:
		a.windows = r.Windows
		return a.relation(r.Input)
	case *ast.WithParameters:
		a.parameters = r
		return a.relation(r.Input)
	case *ast.Seeded:
		return a.seeded(r)

	case *ast.Project:
		return a.project(a.relation(r.Input), r.Exprs...)
	case *ast.Aggregate:
		return a.aggregate(a.relation(r.Input), r, nil)
	case *ast.Having:
		return a.having(r.Input, r.Condition)
	case *ast.Filter:
		return a.filter(a.relation(r.Input), r.Condition)
	case *ast.Sort:
		return a.sort(r)
	case *ast.Distinct:
		input := a.relation(r.Input)
		out := a.distinct(input, r.Columns)
		if r.ExposesInput {
			out.duplicates = input
		}
		return out
	case *ast.Join:
		return a.join(r)
	case *ast.AsOfJoin:
		return a.asOfJoin(r)
	case *ast.LateralView:
		return a.lateralView(r)
	case *ast.SetOp:
		return a.setOperation(r)

	case *ast.Limit:
		return a.limit(r.Input, plan.Limit{Count: a.rowCount("LIMIT", r.Count)})
	case *ast.Offset:
		return a.limit(r.Input, plan.Limit{Offset: a.rowCount("OFFSET", r.Count), Count: -1})
	case *ast.Tail:
		return a.limit(r.Input, plan.Limit{Count: a.rowCount("tail", intLiteral(r.Count)), Tail: true})
	case *ast.Sample:
		return a.sample(r)
	case *ast.Repartition:
		return a.repartition(a.relation(r.Input), r)
	case *ast.Hint:
		return a.hint(a.relation(r.Input), r)
	case *ast.Observe:
		return a.observe(r)

	case *ast.WithColumns:
		return a.withColumns(a.relation(r.Input), r.Columns)
	case *ast.Rename:
		return a.rename(r)
	case *ast.Drop:
		return a.drop(r)
	case *ast.ToDF:
		return a.toDF(a.relation(r.Input), r.Names)
	case *ast.ToSchema:
		return a.toSchema(r)

	case *ast.Pivot:
		return a.pivot(r)
	case *ast.Unpivot:
		return a.unpivot(r)
	case *ast.Transpose:
		return a.transpose(r)
	case *ast.FillNA:
		return a.fillNA(r)
	case *ast.DropNA:
		return a.dropNA(r)
	case *ast.Replace:
		return a.replace(r)
	case *ast.Describe:
		return a.describe(r)
	case *ast.Summary:
		return a.summary(a.relation(r.Input), r.Statistics)
	case *ast.Crosstab:
		return a.crosstab(r)
	case *ast.Cov:
		return a.pairStatistic(a.relation(r.Input), "covar_samp", r.Left, r.Right, 0)
	case *ast.Corr:
		return a.corr(r)
	case *ast.ApproxQuantile:
		return a.approxQuantile(r)
	case *ast.FreqItems:
		return a.freqItems(r)
	case *ast.SampleBy:
		return a.sampleBy(r)

	case *ast.MapPartitions:
		return a.mapPartitions(r)
	case *ast.MapGroups:
		return a.mapGroups(r.Function, []ast.Relation{r.Input}, r.Keys)
	case *ast.MapCogroups:
		return a.mapGroups(r.Function, []ast.Relation{r.Left, r.Right}, r.LeftKeys, r.RightKeys)
	}
	refuse("the operation %s", kindOf(r))
	return nil
}

func (a *analyzer) seeded(r *ast.Seeded) *relation {
	outer, inner := a.env, *a.env
	defer func() { a.env = outer }()
	seeds := sync.OnceValue(func() *rand.PCG { return rand.NewPCG(r.Seed(), 0) })
	inner.NextSeed = func() int64 { return int64(seeds().Uint64()) }
	a.env = &inner
	return a.relation(r.Input)
}

func (a *analyzer) resolved(r *ast.Resolved) *relation {
	bound, ok := r.Binding.(*relation)
	if !ok || bound.node != r.Plan {
		bound = a.scan(r.Plan)
	}
	if a.borrowed {
		return bound.copied()
	}
	a.borrowed = true
	return bound
}

// copied returns the relation with fresh columns, for a second use in one plan.
func (r *relation) copied() *relation {
	node, ids := plan.Refresh(r.node)
	return r.renumbered(node, ids)
}

func (r *relation) renumbered(node plan.Node, ids map[plan.ColumnID]plan.ColumnID) *relation {
	renumber := func(f field) field {
		if id, ok := ids[f.ID]; ok {
			col := *f.Column
			col.ID = id
			f.Column, f.copyOf = &col, ids[f.copyOf]
		}
		return f
	}
	out := &relation{node: node, fields: lists.Map(r.fields, renumber), hidden: lists.Map(r.hidden, renumber), id: r.id, inputs: r.inputs, renamed: ids}
	if r.renamed != nil {
		out.inputs = []*relation{r}
	}
	if r.below != nil {
		out.below = r.below.renumbered(nil, ids)
	}
	return out
}

// widen returns a plan that also gives the item's column, or nil if there is no way up. The item
// passes a column that a projection left out, is one more call of the topmost aggregate, or is
// computed over the plan's one scan.
func widen(node plan.Node, item plan.Item) plan.Node {
	if item.Passes() && slices.ContainsFunc(node.Output(), hasID(item.Column.ID)) {
		return node
	}
	switch n := node.(type) {
	case *plan.Scan:
		if !item.Passes() {
			return &plan.Project{At: n.At, Child: n, Items: append(plan.Pass(n.Columns), item)}
		}
	case *plan.Aggregate:
		if isAggregate(item.Expr) {
			child := n.Child
			for _, col := range plan.Free(item.Expr) {
				child = cmp.Or(widen(child, plan.Item{Column: col, Expr: col}), child)
			}
			return &plan.Aggregate{At: n.At, Child: child, Keys: n.Keys, Calls: append(slices.Clip(n.Calls), item)}
		}
	case *plan.Project:
		if child := widen(n.Child, item); child != nil {
			columns := child.Output()
			col := columns[slices.IndexFunc(columns, hasID(item.Column.ID))]
			return &plan.Project{At: n.At, Child: child, Items: append(slices.Clip(n.Items), plan.Item{Column: col, Expr: col})}
		}
	case *plan.Join:
		if !item.Passes() {
			return nil
		}
		wider := *n
		wider.Left = widen(n.Left, item)
		if wider.Left != nil {
			return &wider
		}
		wider.Left, wider.Right = n.Left, widen(n.Right, item)
		if wider.Right != nil && n.Type <= plan.FullOuter {
			return &wider
		}
	case *plan.Filter, *plan.Sort, *plan.Limit, *plan.Window, *plan.Generate, *plan.Hint, *plan.Repartition, *plan.Sample, *plan.Observe:
		if child := widen(plan.Inputs(node)[0], item); child != nil {
			return plan.MapInputs(node, func(plan.Node) plan.Node { return child })
		}
	}
	return nil
}

func hasID(id plan.ColumnID) func(*plan.Column) bool {
	return func(col *plan.Column) bool { return col.ID == id }
}

// narrow drops the columns that a node has beside the given ones.
func (a *analyzer) narrow(node plan.Node, columns []*plan.Column) plan.Node {
	if slices.EqualFunc(node.Output(), columns, func(x, y *plan.Column) bool { return x.ID == y.ID }) {
		return node
	}
	return &plan.Project{At: a.at, Child: node, Items: plan.Pass(columns)}
}

// extend adds columns to those of a node.
func (a *analyzer) extend(node plan.Node, items ...plan.Item) plan.Node {
	if len(items) == 0 {
		return node
	}
	return &plan.Project{At: a.at, Child: node, Items: append(plan.Pass(node.Output()), items...)}
}
