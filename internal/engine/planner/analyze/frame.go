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
				fail("_LEGACY_ERROR_TEMP_1035", "The window of %s cannot have a frame.", quote(call.Name))
			}
		}
	default:
		if given != nil && *given != *required {
			_, sql := b.frame(required, order)
			fail("_LEGACY_ERROR_TEMP_1036", "The frame of %s can only be %s.", quote(call.Name), sql)
		}
	}
	return b.frame(required, order)
}

// frame binds a window's frame, and spells it. It casts the sort key to the type of the frame's edges.
func (b *binder) frame(f *ast.Frame, order []plan.SortKey) (plan.Frame, string) {
	switch {
	case f == nil && len(order) == 0:
		f = &ast.Frame{Upper: ast.Bound{Kind: ast.UnboundedFollowing}}
	case f == nil:
		f = &ast.Frame{Range: true, Upper: ast.Bound{Kind: ast.CurrentRow}}
	}
	whole := f.Lower.Kind == ast.UnboundedPreceding && f.Upper.Kind == ast.UnboundedFollowing
	if f.Range && !whole && len(order) == 0 {
		fail("DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER", "A RANGE frame needs an ORDER BY in its window.")
	}
	start := b.bound(f.Lower, f.Range, order)
	end := b.bound(f.Upper, f.Range, order)
	sql := "ROWS"
	if f.Range {
		sql = "RANGE"
	}
	sql += " BETWEEN " + start.sql + " AND " + end.sql
	if f.Lower.Kind == ast.UnboundedFollowing || f.Upper.Kind == ast.UnboundedPreceding {
		fail("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "The frame %s ends before it begins.", sql)
	}
	if start.offset != nil && end.offset != nil && b.evaluate(b.apply(">", start.offset, end.offset)).Value == true {
		fail("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "The frame %s ends before it begins.", sql)
	}
	if edge := cmp.Or(start.Edge, end.Edge); edge != nil {
		order[0].Expr = b.env.Cast(order[0].Expr, edge.DataType())
	}
	return plan.Frame{Range: f.Range, Start: start.Bound, End: end.Bound}, sql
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
	}
	v := b.scalar(bound.Offset)
	out := frameBound{Bound: plan.Bound{Kind: plan.Following}, sql: v.sql() + " FOLLOWING"}
	if isRange {
		v.expr = b.rangeOffset(v.expr, order)
	} else if !v.dataType().IsIntegral() {
		fail("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "The bound %s of a ROWS frame must be an integer.", v.sql())
	}
	if bound.Kind == ast.Preceding {
		v.expr, out.sql = b.apply("negative", v.expr), v.sql()+" PRECEDING"
	}
	// An offset that the key's type cannot hold is NULL with ANSI mode off, and so is every edge.
	out.offset = must(b.env.Fold(v.expr))
	if out.offset == nil || (out.offset.Value == nil && !isRange) {
		fail("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE", "The bound %s of a frame must be a constant that is not NULL.", v.sql())
	}
	if out.offset.String()[0] == '-' {
		out.Kind = plan.Preceding
	}
	if !isRange {
		rows, _ := strconv.ParseInt(out.offset.String(), 10, 64)
		out.Rows = max(rows, -rows)
		return out
	}
	key, operator := order[0], "+"
	if key.Descending {
		operator = "-"
	}
	t := key.Expr.DataType()
	if t.Kind == types.KindDecimal {
		t = types.Decimal(min(t.Precision+1, types.MaxPrecision), t.Scale) // an edge may lie outside the key's type
	}
	out.Edge = b.env.Cast(b.apply(operator, key.Expr, out.offset), t)
	if out.offset.Type.Kind == types.KindInterval || out.offset.Value == nil {
		out.offset = nil // these have no order
	}
	return out
}

// rangeOffset returns the offset of a RANGE frame in a type that can be added to the sort key.
func (b *binder) rangeOffset(offset plan.Expr, order []plan.SortKey) plan.Expr {
	if len(order) > 1 {
		fail("DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER", "A RANGE frame with an offset needs exactly one sort key, and has %d.", len(order))
	}
	key, t := order[0].Expr.DataType(), offset.DataType()
	isTimestamp := key.Kind == types.KindTimestamp || key.Kind == types.KindTimestampNTZ
	switch {
	case key.IsNumeric() && (t.IsNumeric() || t.Kind == types.KindString):
		return b.env.Cast(offset, key)
	case key.Kind == types.KindDate && t.IsIntegral():
		return b.env.Cast(offset, types.Int)
	case t.Kind == types.KindYearMonth && (isTimestamp || key.Kind == types.KindDate || key.Kind == t.Kind),
		t.Kind == types.KindDayTime && (isTimestamp || key.Kind == t.Kind || (key.Kind == types.KindDate && t.End == types.Day)),
		t.Kind == types.KindInterval && isTimestamp:
		return offset
	case key.Kind == types.KindString:
		fail("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "A RANGE frame with an offset cannot be ordered by a STRING.")
	}
	fail("DATATYPE_MISMATCH.RANGE_FRAME_INVALID_TYPE", "The offset of a RANGE frame is %s, which does not suit the sort key's %s.", t.SQL(), key.SQL())
	return nil
}
