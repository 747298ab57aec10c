package operator

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
)

// compute adds, subtracts, multiplies or divides without any check. One of xs and ys may be a
// single value, which stands for every row.
func compute[T function.Number](a *vector.Arena, op operation, t *types.Type, xs, ys []T, n int) *vector.Vector {
	out, values := vector.Make[T](a, t, n)
	switch {
	case len(ys) < n:
		withConstant(op, values, xs, ys[0])
	case len(xs) == n:
		pairwise(op, values, xs, ys)
	case op == subtract:
		x := xs[0]
		for i, y := range ys[:len(values)] {
			values[i] = x - y
		}
	case op == divide:
		x := xs[0]
		for i, y := range ys[:len(values)] {
			values[i] = x / y
		}
	default:
		withConstant(op, values, ys, xs[0])
	}
	return out
}

func withConstant[T function.Number](op operation, out, xs []T, y T) {
	out = out[:len(xs)]
	switch op {
	case add:
		for i, x := range xs {
			out[i] = x + y
		}
	case subtract:
		for i, x := range xs {
			out[i] = x - y
		}
	case multiply:
		for i, x := range xs {
			out[i] = x * y
		}
	default:
		for i, x := range xs {
			out[i] = x / y
		}
	}
}

func pairwise[T function.Number](op operation, out, xs, ys []T) {
	out, ys = out[:len(xs)], ys[:len(xs)]
	switch op {
	case add:
		for i, x := range xs {
			out[i] = x + ys[i]
		}
	case subtract:
		for i, x := range xs {
			out[i] = x - ys[i]
		}
	case multiply:
		for i, x := range xs {
			out[i] = x * ys[i]
		}
	default:
		for i, x := range xs {
			out[i] = x / ys[i]
		}
	}
}

// divideBy gives the quotients or the remainders by a positive constant.
func divideBy[T function.Integer](out, xs []T, y T, remainders bool) {
	out = out[:len(xs)]
	if !remainders {
		withConstant(divide, out, xs, y)
		return
	}
	for i, x := range xs {
		out[i] = x % y
	}
}

// The loops below keep the rows that pass a test, or with invert 1 those that fail it. Each stores
// every row and advances by 0 or 1, which leaves no branch to mispredict. They return the count.

// keepRange tests lo <= x <= hi with one comparison, on a flat or dictionary vector.
func keepRange[T function.Integer](rows []int32, v *vector.Vector, lo, hi int64, invert int) (count int) {
	values := storedValues[T](v)
	span := uint64(hi - lo)
	if v.IsFlat() {
		for row, x := range values {
			rows[count] = int32(row)
			count += function.OneIf(uint64(int64(x)-lo) <= span) ^ invert
		}
		return count
	}
	for row, at := range v.Index {
		rows[count] = int32(row)
		count += function.OneIf(uint64(int64(values[at])-lo) <= span) ^ invert
	}
	return count
}

func keepFloatRange[T function.Float](rows []int32, values []T, lo, hi float64, invert int) (count int) {
	for row, x := range values {
		rows[count] = int32(row)
		count += function.OneIf(float64(x) >= lo)&function.OneIf(float64(x) <= hi) ^ invert
	}
	return count
}

// keepPairs tests x == y, or else x < y. NaN equals itself and is above all else; for integers the
// compiler drops those terms.
func keepPairs[T function.Number](rows []int32, x, y *vector.Vector, equality bool, invert int) (count int) {
	xs := vector.Values[T](x)
	ys := vector.Values[T](y)[:len(xs)]
	if equality {
		for row, p := range xs {
			rows[count] = int32(row)
			count += (function.OneIf(p == ys[row]) | function.OneIf(isNaN(p))&function.OneIf(isNaN(ys[row]))) ^ invert
		}
		return count
	}
	for row, p := range xs {
		rows[count] = int32(row)
		count += (function.OneIf(p < ys[row]) | function.OneIf(!isNaN(p))&function.OneIf(isNaN(ys[row]))) ^ invert
	}
	return count
}

func isNaN[T function.Number](x T) bool {
	itself := x
	return x != itself
}

func keepStrings(rows []int32, x, y *vector.Vector, equality bool, invert int) (count int) {
	xs := storedValues[vector.Span](x)
	xHeap := x.Storage().Heap
	xMask := function.OneIf(x.IsConst()) - 1
	ys := storedValues[vector.Span](y)
	yHeap := y.Storage().Heap
	yMask := function.OneIf(y.IsConst()) - 1
	for row := range rows {
		rows[count] = int32(row)
		p, q := xs[row&xMask], ys[row&yMask]
		if equality {
			count += function.OneIf(p.Len == q.Len && p.In(xHeap) == q.In(yHeap)) ^ invert
		} else {
			count += function.OneIf(p.In(xHeap) < q.In(yHeap)) ^ invert
		}
	}
	return count
}

// keepMarked keeps the rows whose position has a mark of 1.
func keepMarked(rows, index []int32, marks []uint8) (count int) {
	for row, at := range index {
		rows[count] = int32(row)
		count += int(marks[at])
	}
	return count
}

// dropNulls removes the rows that are in nulls.
func dropNulls(rows []int32, nulls vector.Bitmap) []int32 {
	if nulls == nil {
		return rows
	}
	count := 0
	for _, row := range rows {
		rows[count] = row
		count += int(^nulls[row>>6] >> (row & 63) & 1)
	}
	return rows[:count]
}

// markRows returns a byte for each of n rows, which is 1 for the given ones.
func markRows(a *vector.Arena, rows []int32, n int) []uint8 {
	marks := vector.Zeroed[uint8](a, n)
	for _, row := range rows {
		marks[row] = 1
	}
	return marks
}
