package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// call binds a built-in function.
func (o *optimizer) call(name string, args ...plan.Expr) plan.Expr {
	return o.orFail(o.env.Apply(name, args...))
}

// callOp is call for a function that planning recognises.
func (o *optimizer) callOp(op kernel.Op, args ...plan.Expr) plan.Expr {
	return o.orFail(o.env.ApplyOp(op, args...))
}

// orFail returns e, or records the error and returns a placeholder.
func (o *optimizer) orFail(e plan.Expr, err error) plan.Expr {
	if err != nil {
		o.fail(err)
		return null(types.Boolean)
	}
	return e
}

func null(t *types.Type) *plan.Literal { return &plan.Literal{Type: t} }

func intLiteral(value int) *plan.Literal { return &plan.Literal{Type: types.Int, Value: int32(value)} }

func longLiteral(value int64) *plan.Literal { return &plan.Literal{Type: types.Long, Value: value} }

func or(parts ...plan.Expr) plan.Expr {
	if len(parts) == 1 {
		return parts[0]
	}
	return &plan.Logical{Or: true, Args: parts}
}

// ifElse is CASE WHEN cond THEN yes ELSE no END.
func ifElse(cond, yes, no plan.Expr) plan.Expr {
	return &plan.Case{When: []plan.Expr{cond}, Then: []plan.Expr{yes}, Else: no, Type: yes.DataType()}
}

// nullUnless is e where cond is true or nil, and NULL elsewhere.
func nullUnless(cond, e plan.Expr) plan.Expr {
	if cond == nil {
		return e
	}
	return ifElse(cond, e, null(e.DataType()))
}

// sameValues returns the conditions that two lists are equal, NULLs included.
func (o *optimizer) sameValues(left, right []*plan.Column) []plan.Expr {
	conds := make([]plan.Expr, len(left))
	for i := range left {
		conds[i] = o.call("<=>", left[i], right[i])
	}
	return conds
}

func originOf(n plan.Node) plan.At { return plan.At(n.Origin()) }

func copyOf[T any](pointer *T) *T {
	clone := *pointer
	return &clone
}

func project(n plan.Node, items []plan.Item) *plan.Project {
	return &plan.Project{At: originOf(n), Child: n, Items: items}
}

// extend adds columns to those of n.
func extend(n plan.Node, items ...plan.Item) plan.Node {
	if len(items) == 0 {
		return n
	}
	return project(n, append(plan.Pass(n.Output()), items...))
}

// extendWith adds the columns that the items compute, and ignores those that they pass.
func extendWith(n plan.Node, items []plan.Item) plan.Node { return extend(n, computedItems(items)...) }

func computedItems(items []plan.Item) []plan.Item {
	_, computed := split(items, plan.Item.Passes)
	return computed
}

// padding defines each of the columns as NULL.
func padding(columns []*plan.Column) []plan.Item {
	return lists.Map(columns, func(col *plan.Column) plan.Item { return plan.Item{Column: col.AsNullable(), Expr: null(col.Type)} })
}

func filter(n plan.Node, conds ...plan.Expr) plan.Node {
	if len(conds) == 0 {
		return n
	}
	return &plan.Filter{At: originOf(n), Child: n, Cond: plan.And(conds...)}
}

func join(joinType plan.JoinType, left, right plan.Node, conds ...plan.Expr) *plan.Join {
	return &plan.Join{At: originOf(left), Type: joinType, Left: left, Right: right, Cond: plan.And(conds...)}
}

func distinct(n plan.Node, columns []*plan.Column) plan.Node {
	return &plan.Aggregate{At: originOf(n), Child: n, Keys: plan.Pass(columns)}
}

func empty(n plan.Node) plan.Node {
	return &plan.Values{At: originOf(n), Columns: n.Output(), Rows: vector.NewBatch(nil, plan.TypesOf(n.Output()), 0)}
}

// withRowNumbers adds the number of each row within its partition, from 1.
func (o *optimizer) withRowNumbers(n plan.Node, partitionBy []plan.Expr, orderBy []plan.SortKey) (plan.Node, *plan.Column) {
	call := o.callOp(kernel.OpRowNumber).(*plan.WindowCall)
	call.Frame.End.Kind = plan.CurrentRow
	number := plan.Define("row_number", call)
	window := &plan.Window{At: originOf(n), Child: n, PartitionBy: partitionBy, OrderBy: orderBy, Calls: []plan.Item{number}}
	return window, number.Column
}

func sameColumns(x, y []*plan.Column) bool {
	return slices.EqualFunc(x, y, func(x, y *plan.Column) bool {
		return x.ID == y.ID && x.Name == y.Name && x.Metadata == y.Metadata
	})
}

// withColumns returns n with exactly the given ones of its columns, in that order.
func withColumns(n plan.Node, columns []*plan.Column) plan.Node {
	if sameColumns(n.Output(), columns) {
		return n
	}
	return project(n, plan.Pass(columns))
}

// refreshed returns a copy of n with fresh ids, and the copies of some of its columns.
func refreshed(n plan.Node, columns []*plan.Column) (plan.Node, []*plan.Column) {
	fresh, ids := plan.Refresh(n)
	return fresh, lists.Map(columns, func(col *plan.Column) *plan.Column {
		col = copyOf(col)
		col.ID = ids[col.ID]
		return col
	})
}

// split returns the elements for which f holds, and the others, each in order.
func split[T any](in []T, f func(T) bool) (yes, no []T) {
	for _, x := range in {
		if f(x) {
			yes = append(yes, x)
		} else {
			no = append(no, x)
		}
	}
	return yes, no
}

func all[T any](in []T, f func(T) bool) bool {
	return !slices.ContainsFunc(in, func(x T) bool { return !f(x) })
}

// unique drops each expression that equals an earlier one, unless it is volatile.
func unique(exprs []plan.Expr) []plan.Expr {
	if len(exprs) < 2 {
		return exprs
	}
	var firsts []plan.Expr
	seen := map[plan.Digest]bool{}
	for _, e := range exprs {
		digest := plan.DigestOf(e)
		if !seen[digest] || plan.IsVolatile(e) {
			firsts = append(firsts, e)
		}
		seen[digest] = true
	}
	return firsts
}

// uniqueColumns drops each column that is listed earlier.
func uniqueColumns(columns []*plan.Column) []*plan.Column { return plan.Free(plan.Refs(columns)...) }

// itemList collects named expressions, each once.
type itemList []plan.Item

// column returns the column that holds e, which is e itself if it is one.
func (l *itemList) column(e plan.Expr) *plan.Column {
	for _, item := range *l {
		if plan.Equal(item.Expr, e) {
			return item.Column
		}
	}
	col, ok := e.(*plan.Column)
	if !ok {
		col = plan.NewColumn("_key", e.DataType(), e.IsNullable())
	}
	*l = append(*l, plan.Item{Column: col, Expr: e})
	return col
}

// transformOwn rewrites each expression of one node from the leaves up.
func transformOwn(n plan.Node, f func(plan.Expr) plan.Expr) plan.Node {
	return plan.MapExprs(n, func(e plan.Expr) plan.Expr { return plan.TransformExpr(e, f) })
}
