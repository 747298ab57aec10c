package analyze

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// overMarker marks the call in which a window call travels until it is lifted into a Window node. The
// arguments are the window call, the partition keys and the sort keys, so that every rewrite sees the keys too.
type overMarker struct {
	partitionKeys int
	order         []plan.SortKey // only their directions count
}

func (b *binder) over(e *ast.Over) value {
	spec := b.windowSpec(e.Spec)
	defer func(before bool) { b.inWindow = before }(b.inWindow)
	b.inWindow = true
	call, ok := e.Function.(*ast.Call)
	if !ok {
		failOver(b.expr(e.Function))
	}
	fn := b.call(call, true)
	partitions := b.list(spec.PartitionBy...)
	for _, v := range partitions {
		requireGroupable(v)
		if v.dataType().Contains(types.KindMap) {
			fail("EXPRESSION_TYPE_IS_NOT_ORDERABLE", "A window cannot be partitioned by %q, which is %s.", v.sql(), v.dataType().SQL())
		}
	}
	order, orderValues := b.sortKeys(spec.OrderBy)

	mark := func(call *plan.WindowCall) plan.Expr {
		return marked(call, exprsOf(partitions), order)
	}
	var frame plan.Frame
	var frameSQL string
	v := value{}
	name := b.functionName(call)
	def := function.Lookup(name)
	if b.userFunction(name, call.Python) != nil {
		def = nil // The user's function hides the built-in one.
	}
	windowCall, isWindowFunction := fn.expr.(*plan.WindowCall)
	if isWindowFunction {
		windowCall := *windowCall
		if len(order) == 0 {
			fail("_LEGACY_ERROR_TEMP_1037", "The window function %s needs an ORDER BY in its window.", quote(name))
		}
		frame, frameSQL = b.ownFrame(&windowCall, spec.Frame, order)
		windowCall.Frame = frame
		v.expr = mark(&windowCall)
	} else {
		if call.Distinct {
			fail("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "%q is DISTINCT, which a window does not support.", fn.sql())
		}
		if call.Filter != nil {
			fail("_LEGACY_ERROR_TEMP_1030", "%q has a FILTER, which a window does not support. Aggregate a CASE instead.", fn.sql())
		}
		frame, frameSQL = b.frame(spec.Frame, order)
		whole := len(order) == 0 && frame.Start.Kind == plan.UnboundedPreceding && frame.End.Kind == plan.UnboundedFollowing
		if !whole && def != nil && def.WholePartition {
			fail("INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC", "The window of %s cannot have an ORDER BY or a frame.", quote(name))
		}
		v.expr = replaceAggregates(fn.expr, func(call *plan.AggregateCall) plan.Expr {
			return mark(&plan.WindowCall{Aggregate: call, Frame: frame, Type: call.DataType(), Nullable: call.IsNullable()})
		})
		if v.expr == fn.expr || (def != nil && def.Kind != function.AggregateKind) {
			failOver(fn)
		}
	}
	b.found.windows++
	v.sql = func() string {
		var parts []string
		if len(partitions) > 0 {
			parts = append(parts, "PARTITION BY "+strings.Join(sqlOf(partitions), ", "))
		}
		if len(order) > 0 {
			parts = append(parts, "ORDER BY "+strings.Join(sqlOf(orderValues), ", "))
		}
		return fn.sql() + " OVER (" + strings.Join(append(parts, frameSQL), " ") + ")"
	}
	return v
}

func failOver(v value) {
	if plan.Any(v.expr, isAggregate) {
		fail(sparkerr.MissingGroupBy, "OVER must follow the aggregate itself, and follows all of %q.", v.sql())
	}
	fail("UNSUPPORTED_EXPR_FOR_WINDOW", "Only an aggregate or a window function can be used with OVER, and %q is neither.", v.sql())
}

func (b *binder) windowSpec(spec *ast.WindowSpec) *ast.WindowSpec {
	for range len(b.windows) + 1 {
		if spec.Name == "" {
			return spec
		}
		at := slices.IndexFunc(b.windows, func(w ast.NamedWindow) bool { return b.same(w.Name, spec.Name) })
		if at < 0 {
			break
		}
		spec = b.windows[at].Spec
	}
	fail("MISSING_WINDOW_SPECIFICATION", "The WINDOW clause does not define %s.", quote(spec.Name))
	return nil
}

// marked wraps a window call with its keys.
func marked(call *plan.WindowCall, partitions []plan.Expr, order []plan.SortKey) plan.Expr {
	marker := &overMarker{partitionKeys: len(partitions), order: order}
	return &plan.Call{
		// Volatile keeps the folder away from it.
		Fn:   &kernel.Scalar{Name: "over", Marker: marker, Type: call.Type, Nullable: call.Nullable, Volatile: true},
		Args: slices.Concat([]plan.Expr{call}, partitions, plan.KeyExprs(order)),
	}
}

// unmarked is the inverse of marked.
func unmarked(wrapped *plan.Call) (call plan.Expr, partitions []plan.Expr, order []plan.SortKey) {
	marker, keys := wrapped.Fn.Marker.(*overMarker), wrapped.Args[1:]
	order = slices.Clone(marker.order)
	for i := range order {
		order[i].Expr = keys[marker.partitionKeys+i]
	}
	return wrapped.Args[0], slices.Clone(keys[:marker.partitionKeys]), order
}

// isMarker reports whether e is a stand-in whose marker is an M.
func isMarker[M any](e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	if ok {
		_, ok = call.Fn.Marker.(M)
	}
	return ok
}

// liftWindows computes the window calls of the expressions in nodes above a plan, and changes the
// expressions to read their results. Calls with the same keys share a node.
func (a *analyzer) liftWindows(node plan.Node, exprs []plan.Expr) plan.Node {
	type lifted struct {
		*plan.Window
		level int // above that of every window whose result it reads
	}
	var windows []lifted
	levels := map[plan.ColumnID]int{}
	lift := func(e plan.Expr) plan.Expr {
		if !isMarker[*overMarker](e) {
			return e
		}
		level := 1
		for _, col := range plan.Free(e) {
			level = max(level, levels[col.ID]+1)
		}
		call, partitions, order := unmarked(e.(*plan.Call))
		at := slices.IndexFunc(windows, func(w lifted) bool {
			return w.level == level && slices.EqualFunc(w.PartitionBy, partitions, plan.Equal) && slices.EqualFunc(w.OrderBy, order, sameKey)
		})
		if at < 0 {
			at, windows = len(windows), append(windows, lifted{&plan.Window{At: a.at, PartitionBy: partitions, OrderBy: order}, level})
		}
		col := define(&windows[at].Calls, "_we", call)
		levels[col.ID] = level
		return col
	}
	for i, e := range exprs {
		exprs[i] = plan.TransformExpr(e, lift)
	}
	slices.SortStableFunc(windows, func(x, y lifted) int { return x.level - y.level })
	for _, w := range windows {
		node = a.pinVolatile(node, w.PartitionBy, w.OrderBy)
		w.Child, node = node, w.Window
	}
	return node
}

// pinVolatile computes keys such as rand() once, below a node that would evaluate them many times.
func (a *analyzer) pinVolatile(node plan.Node, exprs []plan.Expr, keys []plan.SortKey) plan.Node {
	var items []plan.Item
	pin := func(e *plan.Expr) {
		if plan.IsVolatile(*e) {
			*e = define(&items, "_nondeterministic", *e)
		}
	}
	for i := range exprs {
		pin(&exprs[i])
	}
	for i := range keys {
		pin(&keys[i].Expr)
	}
	return a.extend(node, items...)
}

func sameKey(x, y plan.SortKey) bool {
	return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && plan.Equal(x.Expr, y.Expr)
}

// define adds an item that computes e, and returns its column.
func define(items *[]plan.Item, name string, e plan.Expr) *plan.Column {
	item := plan.Define(name, e)
	*items = append(*items, item)
	return item.Column
}

func requireOrderable(t *types.Type, use string) {
	if !t.IsOrderable() {
		fail("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "Values of type %s have no order, which %s needs.", t.SQL(), use)
	}
}
