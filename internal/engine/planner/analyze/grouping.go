package analyze

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/lists"
)

// grouping is an Aggregate node that is being built.
type grouping struct {
	input *relation
	keys  []plan.Item
	index exprIndex // of the keys
	calls []plan.Item
	// known finds a call by its digest.
	known map[plan.Digest]*plan.Column

	// substitutes stand in for the columns of the input that are not keys; see usage.substitutes.
	substitutes map[plan.ColumnID]*plan.Column

	session *plan.Column // the key that is a session window, if any

	sets [][]int      // of positions in keys; nil without grouping sets
	id   *plan.Column // with sets: a bit for each key that the row's set leaves out
	// copies is, with sets, the column in which the calls find each column of the input.
	copies map[plan.ColumnID]plan.Expr
}

func requireGroupable(v value) {
	if v.dataType().Contains(types.KindVariant) {
		fail("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE",
			"%q cannot be used as a grouping expression, because its type %s is not orderable.", v.sql(), v.dataType().SQL())
	}
}

func (a *analyzer) newGrouping(input *relation, keys []value, sets [][]int) *grouping {
	g := &grouping{input: input, known: map[plan.Digest]*plan.Column{}, sets: sets}
	for _, key := range keys {
		requireGroupable(key)
		if _, added := g.index.add(key.expr); !added {
			continue
		}
		col, passes := key.expr.(*plan.Column)
		if !passes || sets != nil || key.dataType().Contains(types.KindMap) {
			leftOut := slices.ContainsFunc(sets, func(set []int) bool { return !slices.Contains(set, len(g.keys)) })
			nullable := key.expr.IsNullable()
			if passes { // under grouping sets every column is bound as nullable
				if at := indexOf(input.fields, col.ID); at >= 0 {
					nullable = input.fields[at].Nullable
				}
			}
			col = plan.NewColumn(key.label(), key.dataType(), nullable || leftOut)
			col.Metadata = key.metadata
		}
		g.keys = append(g.keys, plan.Item{Column: col, Expr: key.expr})
	}
	if sets != nil {
		g.id = plan.NewColumn("spark_grouping_id", types.Long, false)
	}
	return g
}

// normalizedKey returns a key of a grouping or a partitioning in the form in which equal values are stored identically.
func (a *analyzer) normalizedKey(e plan.Expr) plan.Expr {
	if e.DataType().Contains(types.KindMap) {
		return a.apply("map_sort", e)
	}
	return e
}

// keyOf returns the position of the key that equals e, or -1.
func (g *grouping) keyOf(e plan.Expr) int { return g.index.find(e) }

// renamed returns the columns of the input that are keys under another id.
func (g *grouping) renamed() map[plan.ColumnID]plan.ColumnID {
	ids := map[plan.ColumnID]plan.ColumnID{}
	for _, key := range g.keys {
		if col, ok := key.Expr.(*plan.Column); ok {
			ids[col.ID] = key.Column.ID
		}
	}
	return ids
}

// regroup rewrites an expression over the rows of the input to one over the groups, and adds the
// aggregate calls that it needs. Columns from elsewhere than the input stay as they are.
func (a *analyzer) regroup(g *grouping, e plan.Expr) plan.Expr {
	if at := g.keyOf(e); at >= 0 {
		// A constant stays as it is, unless it is the very key that a grouping set may replace by NULL.
		if isSetKey := g.sets != nil && e == g.keys[at].Expr; !isLiteral(e) || isSetKey {
			return g.keys[at].Column
		}
	}
	switch e := e.(type) {
	case *plan.AggregateCall:
		return a.aggregateColumn(g, e)
	case *plan.Column:
		if substitute := g.substitutes[e.ID]; substitute != nil {
			return substitute
		}
		if g.input.offers(e.ID) {
			g.failNotGrouped(e)
		}
	case *plan.Subquery:
		return a.regroupSubquery(g, e)
	case *plan.Call:
		if isMarker[groupingMarker](e) {
			return a.groupingBits(g, e)
		}
	}

	becameNullable := false
	out := plan.MapExprs(e, func(operand plan.Expr) plan.Expr {
		grouped := a.regroup(g, operand)
		becameNullable = becameNullable || (grouped.IsNullable() && !operand.IsNullable())
		return grouped
	})
	if becameNullable {
		return allowNull(out)
	}
	return out
}

// regroupSubquery makes the outer references of a subquery read the keys and aggregates of the groups.
func (a *analyzer) regroupSubquery(g *grouping, sub *plan.Subquery) plan.Expr {
	grouped := map[plan.ColumnID]plan.Expr{}
	for _, col := range plan.Free(sub.Plan) {
		if at := g.keyOf(col); at >= 0 {
			grouped[col.ID] = g.keys[at].Column
		} else if call := a.outerAggregates[col.ID]; call != nil && g.input.offers(plan.Free(call)[0].ID) {
			grouped[col.ID] = a.regroup(g, call)
		} else if g.input.offers(col.ID) {
			fail("SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION",
				"A correlated subquery uses %s, which is neither in the GROUP BY clause nor inside an aggregate function.", quote(col.Name))
		}
	}
	values := lists.Map(sub.Values, func(operand plan.Expr) plan.Expr { return a.regroup(g, operand) })
	return &plan.Subquery{Kind: sub.Kind, Plan: plan.Substitute(sub.Plan, grouped), Values: values}
}

// allowNull returns an expression whose operand has become nullable since it was bound.
func allowNull(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Call:
		fn := *e.Fn
		fn.Nullable = true
		return &plan.Call{Fn: &fn, Args: e.Args}
	case *plan.Cast:
		cast := *e
		cast.Nullable = true
		return &cast
	}
	return e
}

func (g *grouping) failNotGrouped(col *plan.Column) {
	if len(g.keys) == 0 {
		fail(sparkerr.MissingGroupBy,
			"The column %s is used next to an aggregate, but the query does not include a GROUP BY clause. Group by it, or use OVER.",
			quote(col.Name))
	}
	fail(sparkerr.MissingAggregation,
		"The column %s is neither in the GROUP BY clause nor inside an aggregate function. Group by it, or use any_value(%s).",
		quote(col.Name), col.Name)
}

func (a *analyzer) aggregateColumn(g *grouping, call *plan.AggregateCall) *plan.Column {
	digest := plan.DigestOf(call)
	if g.known[digest] == nil {
		if plan.IsVolatile(call) && !plan.Any(call, plan.IsPythonCall) {
			fail("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION",
				"The aggregate function %s has a non-deterministic argument. Compute it in a column first.", quote(call.Fn.Name))
		}
		name := call.Fn.Name + "(" + columnNames(call.Args) + ")"
		g.known[digest] = define(&g.calls, name, call)
	}
	return g.known[digest]
}

// planOver returns the plan that groups the rows of node.
func (g *grouping) planOver(a *analyzer, node plan.Node) plan.Node {
	python := slices.ContainsFunc(plan.ExprsOf(g.calls), isPythonAggregate)
	if python && slices.ContainsFunc(g.calls, func(call plan.Item) bool { return !isPythonAggregate(call.Expr) }) {
		fail("INVALID_PANDAS_UDF_PLACEMENT",
			"Python aggregate functions cannot be used together with built-in ones. Compute them separately, and join the results.")
	}
	if g.sets != nil {
		if g.session != nil {
			refuse("a session window in grouping sets")
		}
		return g.overSets(a, node)
	}

	keys := slices.Clone(g.keys)
	exprs := lists.Map(plan.ExprsOf(g.keys), a.normalizedKey)
	node = a.pinVolatile(node, exprs, nil)
	if g.session != nil {
		node = a.mergeSessions(node, exprs, g.keyOf(g.session))
	}
	for i, e := range exprs {
		keys[i].Expr = e
	}
	if python && len(keys) == 0 {
		// For no rows Spark gives no row, and does not call the function. A constant key makes no group of them.
		define(&keys, "all", longLiteral(1))
	}
	return &plan.Aggregate{At: a.at, Child: node, Keys: keys, Calls: slices.Clip(g.calls)}
}

// columnNames lists the columns that the expressions read, to name a column of a plan.
func columnNames(exprs []plan.Expr) string {
	if len(exprs) == 1 && isLiteral(exprs[0]) {
		return exprs[0].String()
	}
	return joinNames(plan.Free(exprs...))
}

func joinNames(columns []*plan.Column) string {
	return strings.Join(lists.Map(columns, func(col *plan.Column) string { return col.Name }), ", ")
}
