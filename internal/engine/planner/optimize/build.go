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
	return o.bound(o.env.Apply(name, args...))
}

// callOp is call for a function that planning recognises.
func (o *optimizer) callOp(op kernel.Op, args ...plan.Expr) plan.Expr {
	return o.bound(o.env.ApplyOp(op, args...))
}

func (o *optimizer) bound(e plan.Expr, err error) plan.Expr {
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

// choose is CASE WHEN cond THEN yes ELSE no END.
func choose(cond, yes, no plan.Expr) plan.Expr {
	return &plan.Case{When: []plan.Expr{cond}, Then: []plan.Expr{yes}, Else: no, Type: yes.DataType()}
}

// only is e where cond is true or nil, and NULL elsewhere.
func only(cond, e plan.Expr) plan.Expr {
	if cond == nil {
		return e
	}
	return choose(cond, e, null(e.DataType()))
}

// sameValues returns the conditions that two lists are equal, NULLs included.
func (o *optimizer) sameValues(left, right []*plan.Column) []plan.Expr {
	conds := make([]plan.Expr, len(left))
	for i := range left {
		conds[i] = o.call("<=>", left[i], right[i])
	}
	return conds
}

func at(n plan.Node) plan.At { return plan.At(n.Origin()) }

func copyOf[T any](pointer *T) *T {
	clone := *pointer
	return &clone
}

// withInput returns a node of one input over another.
func withInput(n, input plan.Node) plan.Node {
	return plan.MapInputs(n, func(plan.Node) plan.Node { return input })
}

func project(n plan.Node, items []plan.Item) *plan.Project {
	return &plan.Project{At: at(n), Child: n, Items: items}
}

// extend adds columns to those of n.
func extend(n plan.Node, items ...plan.Item) plan.Node {
	if len(items) == 0 {
		return n
	}
	return project(n, append(plan.Pass(n.Output()), items...))
}

func filter(n plan.Node, conds ...plan.Expr) plan.Node {
	if len(conds) == 0 {
		return n
	}
	return &plan.Filter{At: at(n), Child: n, Cond: plan.And(conds...)}
}

func join(joinType plan.JoinType, left, right plan.Node, conds ...plan.Expr) *plan.Join {
	return &plan.Join{At: at(left), Type: joinType, Left: left, Right: right, Cond: plan.And(conds...)}
}

func distinct(n plan.Node, columns []*plan.Column) plan.Node {
	return &plan.Aggregate{At: at(n), Child: n, Keys: plan.Pass(columns)}
}

func empty(n plan.Node) plan.Node {
	return &plan.Values{At: at(n), Columns: n.Output(), Rows: vector.NewBatch(nil, plan.TypesOf(n.Output()), 0)}
}

// numbered adds the number of each row within its partition, from 1.
func (o *optimizer) numbered(n plan.Node, partitionBy []plan.Expr, orderBy []plan.SortKey) (plan.Node, *plan.Column) {
	call := o.callOp(kernel.OpRowNumber).(*plan.WindowCall)
	call.Frame.End.Kind = plan.CurrentRow
	number := plan.Define("row_number", call)
	return &plan.Window{At: at(n), Child: n, PartitionBy: partitionBy, OrderBy: orderBy, Calls: []plan.Item{number}}, number.Column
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

type bindings = map[plan.ColumnID]plan.Expr

// bind pairs each column with the expression at its position.
func bind[E plan.Expr](columns []*plan.Column, values []E) bindings {
	with := make(bindings, len(columns))
	for i, col := range columns {
		with[col.ID] = values[i]
	}
	return with
}

func definitions(items []plan.Item) bindings {
	with := bindings{}
	for _, item := range items {
		if !item.Passes() {
			with[item.Column.ID] = item.Expr
		}
	}
	return with
}

func substituteAll(exprs []plan.Expr, with bindings) []plan.Expr {
	return lists.Map(exprs, func(e plan.Expr) plan.Expr { return plan.Substitute(e, with) })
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

// unique drops each expression that equals an earlier one.
func unique(exprs []plan.Expr) []plan.Expr {
	if len(exprs) < 2 {
		return exprs
	}
	seen := map[plan.Digest]bool{}
	first, _ := split(exprs, func(e plan.Expr) bool {
		digest := plan.DigestOf(e)
		defer func() { seen[digest] = true }()
		return !seen[digest] || plan.IsVolatile(e)
	})
	return first
}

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
