package vector

import (
	"cmp"
	"strings"

	"vonk/internal/engine/data/types"
)

// CompareFloats orders as Spark does: NaN equals itself and is above all else, and -0 equals 0.
func CompareFloats[T float32 | float64](x, y T) int {
	// cmp.Compare puts NaN first, so compare the negations the other way round.
	return cmp.Compare(-y, -x)
}

// Compare orders row i of x against row j of y, which have one type. NULL equals NULL and comes
// first, at every level. Maps compare entry by entry as they are stored.
func Compare(x *Vector, i int, y *Vector, j int) int {
	x, i = x.Locate(i)
	y, j = y.Locate(j)
	if xNull, yNull := x.Nulls.Get(i), y.Nulls.Get(j); xNull || yNull {
		return compareBools(yNull, xNull)
	}
	layout := x.Layout
	if y.Layout == Int128 { // One decimal may be narrow and the other wide.
		layout = Int128
	}
	switch layout {
	case Bool:
		return compareBools(At[bool](x, i), At[bool](y, j))
	case Float32:
		return CompareFloats(At[float32](x, i), At[float32](y, j))
	case Float64:
		return CompareFloats(At[float64](x, i), At[float64](y, j))
	case Int128:
		return x.Decimal(i).Cmp(y.Decimal(j))
	case Interval:
		p := At[types.CalendarInterval](x, i)
		q := At[types.CalendarInterval](y, j)
		return cmp.Or(cmp.Compare(p.Months, q.Months), cmp.Compare(p.Days, q.Days), cmp.Compare(p.Micros, q.Micros))
	case Bytes:
		return strings.Compare(x.Str(i), y.Str(j))
	case List:
		xLo, xHi := x.Range(i)
		yLo, yHi := y.Range(j)
		for k := range min(xHi-xLo, yHi-yLo) {
			if order := compareChildren(x, xLo+k, y, yLo+k); order != 0 {
				return order
			}
		}
		return cmp.Compare(xHi-xLo, yHi-yLo)
	case Struct:
		return compareChildren(x, i, y, j)
	default:
		return cmp.Compare(x.Int(i), y.Int(j))
	}
}

// Comparer returns a faster Compare for two rows of one flat vector, neither of which is NULL.
func Comparer(v *Vector) func(i, j int) int {
	switch v.Layout {
	case Int32:
		values := Values[int32](v)
		return func(i, j int) int { return cmp.Compare(values[i], values[j]) }
	case Int64:
		values := Values[int64](v)
		return func(i, j int) int { return cmp.Compare(values[i], values[j]) }
	case Float64:
		values := Values[float64](v)
		return func(i, j int) int { return CompareFloats(values[i], values[j]) }
	case Bytes:
		spans := Values[Span](v)
		return func(i, j int) int { return strings.Compare(spans[i].In(v.Heap), spans[j].In(v.Heap)) }
	default:
		return func(i, j int) int { return Compare(v, i, v, j) }
	}
}

func compareChildren(x *Vector, i int, y *Vector, j int) int {
	for c, child := range x.Children {
		if order := Compare(child, i, y.Children[c], j); order != 0 {
			return order
		}
	}
	return 0
}

func compareBools(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return 1
	}
	return -1
}
