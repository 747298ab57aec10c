package analyze

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
)

// overMarker marks the call in which a window call travels until it is lifted into a Window node. The
// arguments are the window call, the partition keys and the sort keys, so that every rewrite sees the keys too.
type overMarker struct {
	partitionKeys int
	order         []plan.SortKey // only their directions count
}

// marked wraps a window call with its keys.
func marked(call *plan.WindowCall, partitions []plan.Expr, order []plan.SortKey) plan.Expr {
	marker := &overMarker{partitionKeys: len(partitions), order: order}
	return &plan.Call{
		// Volatile keeps it from being folded into a constant.
		Fn:   &kernel.Scalar{Name: "over", Marker: marker, Type: call.Type, Nullable: call.Nullable, Volatile: true},
		Args: slices.Concat([]plan.Expr{call}, partitions, plan.KeyExprs(order)),
	}
}

// unmarked is the inverse of marked.
func unmarked(wrapped *plan.Call) (call plan.Expr, partitions []plan.Expr, order []plan.SortKey) {
	marker := wrapped.Fn.Marker.(*overMarker)
	keys := wrapped.Args[1:]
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
			return w.level == level && hasKeys(w.Window, partitions, order)
		})
		if at < 0 {
			at = len(windows)
			windows = append(windows, lifted{&plan.Window{At: a.at, PartitionBy: partitions, OrderBy: order}, level})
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
		w.Child = a.pinVolatile(node, w.PartitionBy, w.OrderBy)
		node = w.Window
	}
	return node
}

func hasKeys(w *plan.Window, partitions []plan.Expr, order []plan.SortKey) bool {
	return slices.EqualFunc(w.PartitionBy, partitions, plan.Equal) && slices.EqualFunc(w.OrderBy, order, sameKey)
}

func sameKey(x, y plan.SortKey) bool {
	return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && plan.Equal(x.Expr, y.Expr)
}
