package function

import (
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
)

// widening is a choice of the rules by which two types meet.
type widening struct {
	env                     *Env
	ansi, strings, decimals bool
}

func (w widening) all(all []*types.Type) (*types.Type, bool) {
	common := types.Null
	for _, t := range all {
		common = w.two(common, t)
		if common == nil {
			return nil, false
		}
	}
	return common, true
}

// two returns the type that x and y widen to, or nil.
func (w widening) two(x, y *types.Type) *types.Type {
	if x.Kind > y.Kind {
		x, y = y, x
	}
	switch {
	case x == y || x.Kind == types.KindNull:
		return y
	case x.IsNested() && x.Kind == y.Kind:
		return w.nested(x, y)
	case x.Equal(y):
		return x
	case x.IsNumeric() && y.IsNumeric():
		return w.numbers(x, y)
	case x.IsDatetime() && y.IsDatetime():
		if x.Kind == types.KindTimestamp {
			return x
		}
		return y
	case x.Kind == y.Kind && x.Kind == types.KindTime:
		return &types.Type{Kind: types.KindTime, Precision: max(x.Precision, y.Precision)}
	case x.Kind == y.Kind && x.IsANSIInterval():
		return types.IntervalOf(min(x.Start, y.Start), max(x.End, y.End))
	case x.Kind == types.KindString:
		return w.withString(y)
	case y.Kind == types.KindString:
		return w.withString(x)
	}
	return nil
}

// numbers takes x of no higher precedence than y.
func (w widening) numbers(x, y *types.Type) *types.Type {
	switch {
	case y.Kind == types.KindDecimal && x.IsIntegral() && holds(y, x):
		return y
	case !w.decimals && (x.Kind == types.KindDecimal || y.Kind == types.KindDecimal):
		return nil
	case y.Kind == types.KindDecimal:
		return types.WiderDecimal(types.DecimalFor(x), y)
	case x.Kind == types.KindDecimal, w.ansi && y.Kind == types.KindFloat:
		return types.Double
	}
	return y
}

func (w widening) withString(t *types.Type) *types.Type {
	switch {
	case !w.strings || !isAtomic(t):
		return nil
	case !w.ansi && (t.Kind == types.KindBinary || t.Kind == types.KindBoolean), w.ansi && t.IsANSIInterval():
		return nil
	case !w.ansi:
		return types.String
	case t.IsIntegral():
		return types.Long
	case t.IsNumeric():
		return types.Double
	}
	return t
}

func (w widening) nested(x, y *types.Type) *types.Type {
	// member widens one child, and says whether the cast can bring in a NULL.
	member := func(p, q *types.Type) (*types.Type, bool) {
		t := w.two(p, q)
		return t, t != nil && (ForcesNullable(p, t) || ForcesNullable(q, t))
	}
	if x.Kind != types.KindStruct {
		elem, forced := member(x.Elem, y.Elem)
		nullable := forced || x.ElemNullable || y.ElemNullable
		if elem == nil {
			return nil
		}
		if x.Kind == types.KindArray {
			return types.Array(elem, nullable)
		}
		if key, forced := member(x.Key, y.Key); key != nil && !forced {
			return types.Map(key, elem, nullable)
		}
		return nil
	}
	if len(x.Fields) != len(y.Fields) {
		return nil
	}
	fields := make([]types.Field, len(x.Fields))
	for i, p := range x.Fields {
		q := y.Fields[i]
		t, forced := member(p.Type, q.Type)
		if t == nil || (p.Name != q.Name && (conf.CaseSensitive.In(w.env.Conf) || !strings.EqualFold(p.Name, q.Name))) {
			return nil
		}
		fields[i] = types.Field{Name: p.Name, Type: t, Nullable: forced || p.Nullable || q.Nullable}
		if p.Metadata == q.Metadata {
			fields[i].Metadata = p.Metadata
		}
	}
	return types.Struct(fields...)
}

// holds reports whether the decimal type has room for every value of t.
func holds(decimal, t *types.Type) bool {
	if !t.IsIntegral() && t.Kind != types.KindDecimal && t.Kind != types.KindBoolean {
		return false
	}
	t = types.DecimalFor(t)
	return decimal.Scale >= t.Scale && decimal.Precision-decimal.Scale >= t.Precision-t.Scale
}

func isAtomic(t *types.Type) bool {
	return t.Kind != types.KindNull && t.Kind != types.KindInterval && !t.IsNested()
}
