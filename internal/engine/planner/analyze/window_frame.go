package analyze

import (
	"cmp"
	"strconv"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
)

// ownFrame returns the frame of a window function, which for most is not the user's to choose.
func (b *binder) ownFrame(call *plan.WindowCall, given *ast.Frame, order []plan.SortKey) (plan.Frame, string) {
	required := &ast.Frame{Range: call.Op == kernel.OpCumeDist, Upper: ast.Bound{Kind: ast.CurrentRow}}
	switch call.Op {
	case kernel.OpNthValue:
		return b.frame(given, order)
	case kernel.OpLag, kernel.OpLead:
		offset := int(call.Args[1].(*plan.Literal).Value.(int32))
		if call.Op == kernel.OpLag {
			offset = -offset
		}
		required.Lower = ast.Bound{Kind: ast.Following, Offset: intLiteral(offset)}
		required.Upper = required.Lower
		if given != nil {
			has, _ := b.frame(given, order)
			if needs, _ := b.frame(required, order); has != needs {
				fail("_LEGACY_ERROR_TEMP_1035", "Cannot specify a window frame for the function %s.", quote(call.Name))
			}
		}
	default:
		if given != nil && *given != *required {
			_, sql := b.frame(required, order)
			fail("_LEGACY_ERROR_TEMP_1036", "The window frame of %s must be %s.", quote(call.Name), sql)
		}
	}
	return b.frame(required, order)
}

// frame binds a window's frame, and returns its SQL too. It casts the sort key to the type of the frame's edges.
func (b *binder) frame(f *ast.Frame, order []plan.SortKey) (plan.Frame, string) {
	switch {
	case f == nil && len(order) == 0:
		f = &ast.Frame{Upper: ast.Bound{Kind: ast.UnboundedFollowing}}
	case f == nil:
		f = &ast.Frame{Range: true, Upper: ast.Bound{Kind: ast.CurrentRow}}
	}
	isUnbounded := f.Lower.Kind == ast.UnboundedPreceding && f.Upper.Kind == ast.UnboundedFollowing
	if f.Range && !isUnbounded && len(order) == 0 {
		failFrame("RANGE_FRAME_WITHOUT_ORDER", "a RANGE frame requires an ORDER BY in its window")
	}

	start := b.bound(f.Lower, f.Range, order)
	end := b.bound(f.Upper, f.Range, order)
	sql := "ROWS"
	if f.Range {
		sql = "RANGE"
	}
	sql += " BETWEEN " + start.sql + " AND " + end.sql

	if f.Lower.Kind == ast.UnboundedFollowing || f.Upper.Kind == ast.UnboundedPreceding {
		failFrame("SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "%s ends before it begins", sql)
	}
	if start.offset != nil && end.offset != nil && b.evaluate(b.apply(">", start.offset, end.offset)).Value == true {
		failFrame("SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "%s ends before it begins", sql)
	}
	if edge := cmp.Or(start.Edge, end.Edge); edge != nil {
		order[0].Expr = b.env.Cast(order[0].Expr, edge.DataType())
	}
	return plan.Frame{Range: f.Range, Start: start.Bound, End: end.Bound}, sql
}

func failFrame(subCondition, format string, args ...any) {
	failMismatch("DATATYPE_MISMATCH."+subCondition, "the window frame", format, args...)
}

type frameBound struct {
	plan.Bound
	sql    string
	offset *plan.Literal // negative for rows before the current one
}

func (b *binder) bound(bound ast.Bound, isRange bool, order []plan.SortKey) frameBound {
	switch bound.Kind {
	case ast.UnboundedPreceding:
		return frameBound{Bound: plan.Bound{Kind: plan.UnboundedPreceding}, sql: "UNBOUNDED PRECEDING"}
	case ast.CurrentRow:
		return frameBound{Bound: plan.Bound{Kind: plan.CurrentRow}, sql: "CURRENT ROW"}
	case ast.UnboundedFollowing:
		return frameBound{Bound: plan.Bound{Kind: plan.UnboundedFollowing}, sql: "UNBOUNDED FOLLOWING"}
	default:
		return b.offsetBound(bound, isRange, order)
	}
}

// offsetBound binds n PRECEDING or n FOLLOWING.
func (b *binder) offsetBound(bound ast.Bound, isRange bool, order []plan.SortKey) frameBound {
	v := b.scalar(bound.Offset)
	out := frameBound{Bound: plan.Bound{Kind: plan.Following}, sql: v.sql() + " FOLLOWING"}
	if isRange {
		v.expr = b.rangeOffset(v.expr, order)
	} else if !v.dataType().IsIntegral() {
		failFrame("SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "the bound %s of a ROWS frame must be an integer", v.sql())
	}
	if bound.Kind == ast.Preceding {
		v.expr = b.apply("negative", v.expr)
		out.sql = v.sql() + " PRECEDING"
	}
	// An offset that the key's type cannot hold is NULL with ANSI mode off, and so is every edge.
	out.offset = must(b.env.Fold(v.expr))
	if out.offset == nil || (out.offset.Value == nil && !isRange) {
		failFrame("SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE", "the bound %s must be a constant that is not NULL", v.sql())
	}
	if isNegative(out.offset) {
		out.Kind = plan.Preceding
	}
	if !isRange {
		rows, _ := strconv.ParseInt(out.offset.String(), 10, 64)
		out.Rows = max(rows, -rows)
		return out
	}

	out.Edge = b.rangeEdge(order[0], out.offset)
	if out.offset.Type.Kind == types.KindInterval || out.offset.Value == nil {
		out.offset = nil // these have no order
	}
	return out
}

// rangeEdge returns a row's sort key, moved by an offset in the direction of the sort.
func (b *binder) rangeEdge(key plan.SortKey, offset plan.Expr) plan.Expr {
	operator := "+"
	if key.Descending {
		operator = "-"
	}
	t := key.Expr.DataType()
	if t.Kind == types.KindDecimal {
		t = types.Decimal(min(t.Precision+1, types.MaxPrecision), t.Scale) // An edge may lie outside the key's type.
	}
	return b.env.Cast(b.apply(operator, key.Expr, offset), t)
}

// rangeOffset returns the offset of a RANGE frame in a type that can be added to the sort key.
func (b *binder) rangeOffset(offset plan.Expr, order []plan.SortKey) plan.Expr {
	if len(order) > 1 {
		failFrame("RANGE_FRAME_MULTI_ORDER", "a RANGE frame with an offset requires exactly one sort key, but there are %d", len(order))
	}
	key, t := order[0].Expr.DataType(), offset.DataType()
	switch {
	case key.IsNumeric() && (t.IsNumeric() || t.Kind == types.KindString):
		return b.env.Cast(offset, key)
	case key.Kind == types.KindDate && t.IsIntegral():
		return b.env.Cast(offset, types.Int)
	case canAddInterval(key, t):
		return offset
	case key.Kind == types.KindString:
		failFrame("SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "a RANGE frame with an offset cannot be ordered by a STRING")
	}
	failFrame("RANGE_FRAME_INVALID_TYPE", "the offset is %s, which cannot be added to a sort key of type %s", t.SQL(), key.SQL())
	return nil
}

// canAddInterval reports whether the offset is an interval, and a key plus the offset has the key's type.
func canAddInterval(key, offset *types.Type) bool {
	switch offset.Kind {
	case types.KindYearMonth:
		return key.IsDatetime() || key.Kind == offset.Kind
	case types.KindDayTime:
		isWholeDays := key.Kind == types.KindDate && offset.End == types.Day
		return key.IsTimestamp() || key.Kind == offset.Kind || isWholeDays
	case types.KindInterval:
		return key.IsTimestamp()
	default:
		return false
	}
}
