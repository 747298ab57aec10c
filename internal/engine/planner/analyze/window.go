package analyze

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// over binds a function with OVER.
func (b *binder) over(e *ast.Over) value {
	spec := b.windowSpec(e.Spec)
	defer func(before bool) { b.inWindow = before }(b.inWindow)
	b.inWindow = true
	call, ok := e.Function.(*ast.Call)
	if !ok {
		failOver(b.expr(e.Function))
	}
	fn := b.call(call, true)
	partitions := b.partitionKeys(spec.PartitionBy)
	order, orderValues := b.sortKeys(spec.OrderBy)

	w := window{partitions: exprsOf(partitions), order: order, frame: spec.Frame}
	var expr plan.Expr
	var frameSQL string
	if windowCall, ok := fn.expr.(*plan.WindowCall); ok {
		expr, frameSQL = b.windowFunctionOver(w, call, *windowCall)
	} else {
		expr, frameSQL = b.aggregateOver(w, call, fn)
	}
	b.calls.windows++

	return value{
		expr: expr,
		sql: func() string {
			var parts []string
			if len(partitions) > 0 {
				parts = append(parts, "PARTITION BY "+strings.Join(sqlOf(partitions), ", "))
			}
			if len(order) > 0 {
				parts = append(parts, "ORDER BY "+strings.Join(sqlOf(orderValues), ", "))
			}
			return fn.sql() + " OVER (" + strings.Join(append(parts, frameSQL), " ") + ")"
		},
	}
}

// window is what follows OVER, with its keys bound.
type window struct {
	partitions []plan.Expr
	order      []plan.SortKey
	frame      *ast.Frame // nil for the default
}

func (b *binder) partitionKeys(exprs []ast.Expr) []value {
	keys := b.list(exprs...)
	for _, v := range keys {
		requireGroupable(v)
		if v.dataType().Contains(types.KindMap) {
			fail("EXPRESSION_TYPE_IS_NOT_ORDERABLE",
				"A window cannot be partitioned by %q, because its type %s is not orderable.", v.sql(), v.dataType().SQL())
		}
	}
	return keys
}

// windowFunctionOver applies a function such as rank to a window.
func (b *binder) windowFunctionOver(w window, e *ast.Call, call plan.WindowCall) (_ plan.Expr, frameSQL string) {
	if len(w.order) == 0 {
		fail("_LEGACY_ERROR_TEMP_1037",
			"The window function %s requires window to be ordered. Add an ORDER BY clause to its window.", quote(b.functionName(e)))
	}
	call.Frame, frameSQL = b.ownFrame(&call, w.frame, w.order)
	return marked(&call, w.partitions, w.order), frameSQL
}

// aggregateOver applies to a window each aggregate call that a function was bound to.
func (b *binder) aggregateOver(w window, e *ast.Call, fn value) (_ plan.Expr, frameSQL string) {
	if e.Distinct {
		fail("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "Distinct window functions are not supported, but %q is one.", fn.sql())
	}
	if e.Filter != nil {
		fail("_LEGACY_ERROR_TEMP_1030", "%q has a FILTER, which is not supported over a window. Aggregate a CASE instead.", fn.sql())
	}
	name := b.functionName(e)
	def := function.Lookup(name)
	if b.userFunction(name, e.Python) != nil {
		def = nil // The user's function hides the built-in one.
	}

	frame, frameSQL := b.frame(w.frame, w.order)
	isUnbounded := frame.Start.Kind == plan.UnboundedPreceding && frame.End.Kind == plan.UnboundedFollowing
	if def != nil && def.WholePartition && (len(w.order) > 0 || !isUnbounded) {
		fail("INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC", "The window of %s cannot have an ORDER BY or a frame.", quote(name))
	}
	expr := replaceAggregates(fn.expr, func(call *plan.AggregateCall) plan.Expr {
		windowCall := &plan.WindowCall{Aggregate: call, Frame: frame, Type: call.DataType(), Nullable: call.IsNullable()}
		return marked(windowCall, w.partitions, w.order)
	})
	if expr == fn.expr || (def != nil && def.Kind != function.AggregateKind) {
		failOver(fn)
	}
	return expr, frameSQL
}

func failOver(v value) {
	if plan.Any(v.expr, isAggregate) {
		fail(sparkerr.MissingGroupBy, "OVER must directly follow the aggregate function, but it follows all of %q.", v.sql())
	}
	fail("UNSUPPORTED_EXPR_FOR_WINDOW", "Only an aggregate or a window function can be used with OVER, and %q is neither.", v.sql())
}

// windowSpec follows the names of the WINDOW clause to a specification. The bound on the steps ends a cycle.
func (b *binder) windowSpec(spec *ast.WindowSpec) *ast.WindowSpec {
	for range len(b.windows) + 1 {
		if spec.Name == "" {
			return spec
		}
		at := slices.IndexFunc(b.windows, func(w ast.NamedWindow) bool { return b.sameName(w.Name, spec.Name) })
		if at < 0 {
			break
		}
		spec = b.windows[at].Spec
	}
	fail("MISSING_WINDOW_SPECIFICATION", "The window %s is not defined in the WINDOW clause.", quote(spec.Name))
	return nil
}

func requireOrderable(t *types.Type, use string) {
	if !t.IsOrderable() {
		failMismatch("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", use, "the type %s does not support ordering", t.SQL())
	}
}
