package parquet

import (
	"bytes"
	"cmp"
	"math"
	"unicode/utf8"

	"vonk/internal/engine/data/vector"
)

// maxBoundSize is how much of a long string its statistics keep.
const maxBoundSize = 64

// bounds is the least and greatest of some values, in PLAIN but without a byte array's length.
type bounds struct {
	min, max []byte
	unknown  bool // the type has no order, or there is a NaN, which readers order differently
	nans     int64
}

func (b *bounds) include(n *node, values raw) {
	if values.n == 0 {
		return
	}
	var more bounds
	switch n.physical {
	case boolean:
		more = extremes(values.data)
	case int32Type:
		more = extremes(vector.Cast[int32](values.data))
	case int64Type:
		more = extremes(vector.Cast[int64](values.data))
	case floatType:
		more = floatExtremes(vector.Cast[float32](values.data))
	case doubleType:
		more = floatExtremes(vector.Cast[float64](values.data))
	case int96Type:
		more.unknown = true
	default:
		more = extremeBytes(n, values)
	}
	b.merge(n, more)
}

func extremes[T byte | int32 | int64 | float32 | float64](values []T) bounds {
	lo, hi := values[0], values[0]
	for _, x := range values {
		lo, hi = min(lo, x), max(hi, x)
	}
	// The format wants a bound of zero to enclose both of a float's zeros.
	if hi == 0 {
		hi = 0 // It may have been -0.
	}
	if lo == 0 {
		lo = T(math.Copysign(0, -1))
	}
	return bounds{min: vector.BytesOf([]T{lo}), max: vector.BytesOf([]T{hi}), unknown: math.IsNaN(float64(hi))}
}

// floatExtremes also counts NaNs, once it is known that there are any.
func floatExtremes[T float32 | float64](values []T) bounds {
	b := extremes(values)
	if !b.unknown {
		return b
	}
	for _, x := range values {
		if math.IsNaN(float64(x)) {
			b.nans++
		}
	}
	return b
}

func extremeBytes(n *node, values raw) bounds {
	// Nearly every value is settled by its first byte, which in a decimal has the sign.
	var flip byte
	if n.physical == fixedBytes {
		flip = 0x80
	}
	less := func(x, y string) bool {
		if x != "" && y != "" && x[0] != y[0] {
			return x[0]^flip < y[0]^flip
		}
		return x < y
	}
	lo, hi := values.at(n, 0), values.at(n, 0)
	for i := range values.n {
		if x := values.at(n, i); less(x, lo) {
			lo = x
		} else if less(hi, x) {
			hi = x
		}
	}
	// One byte more than the statistics keep shows that a value is longer. An empty bound must not be nil.
	shortened := func(value string) []byte { return append([]byte{}, value[:min(len(value), maxBoundSize+1)]...) }
	return bounds{min: shortened(lo), max: shortened(hi)}
}

func (b *bounds) merge(n *node, more bounds) {
	b.nans += more.nans
	b.unknown = b.unknown || more.unknown
	if b.unknown || more.min == nil {
		return
	}
	if b.min == nil || compareStored(n, more.min, b.min) < 0 {
		b.min = more.min
	}
	if b.max == nil || compareStored(n, more.max, b.max) > 0 {
		b.max = more.max
	}
}

func compareStored(n *node, x, y []byte) int {
	switch n.physical {
	case int32Type:
		return compareAs[int32](x, y)
	case int64Type:
		return compareAs[int64](x, y)
	case floatType:
		return compareAs[float32](x, y)
	case doubleType:
		return compareAs[float64](x, y)
	case fixedBytes:
		return cmp.Or(compareAs[int8](x, y), bytes.Compare(x, y))
	default:
		return bytes.Compare(x, y)
	}
}

func compareAs[T number](x, y []byte) int {
	return cmp.Compare(vector.Cast[T](x)[0], vector.Cast[T](y)[0])
}

// statistics shortens long bounds, so that they still enclose the values.
func (b *bounds) statistics(n *node, nulls int64) statistics {
	lo, hi := b.min, b.max
	if len(lo) > maxBoundSize {
		end := maxBoundSize
		for n.logical == logString && end > 0 && !utf8.RuneStart(lo[end]) {
			end--
		}
		lo = lo[:end]
	}
	if len(hi) > maxBoundSize {
		hi = upperBound(hi[:maxBoundSize], n.logical == logString)
	}
	if b.unknown || hi == nil {
		lo, hi = nil, nil
	}
	return statistics{min: lo, max: hi, nulls: nulls, nans: b.nans, hasNaNCount: n.isFloating()}
}

// upperBound returns something greater than every value that begins with prefix, or nil. Text stays UTF-8.
func upperBound(prefix []byte, isText bool) []byte {
	for end := len(prefix) - 1; end >= 0; end-- {
		head := prefix[:end:end]
		if !isText && prefix[end] < 0xff {
			return append(head, prefix[end]+1)
		}
		if r, _ := utf8.DecodeRune(prefix[end:]); isText && r != utf8.RuneError && utf8.ValidRune(r+1) {
			return utf8.AppendRune(head, r+1)
		}
	}
	return nil
}
