package parquet

import (
	"encoding/binary"
	"fmt"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// The precisions that Spark gives to integers when it takes them for decimals.
const (
	int32Digits = 10
	int64Digits = 20
)

func decimalConverter(n *node, t *types.Type) converter {
	precision, scale := n.precision, n.scale
	switch {
	case n.logical == logDecimal:
	case n.logical != noLogical && n.logical != logInteger:
		return nil
	case n.physical == int32Type:
		precision, scale = int32Digits, 0
	case n.physical == int64Type:
		precision, scale = int64Digits, 0
	default:
		return nil
	}
	if scale < 0 || t.Scale < scale || t.Precision-t.Scale < precision-scale {
		return nil
	}

	convert := unscaledConverter(n, t)
	if convert == nil || t.Scale == scale {
		return convert
	}
	return func(a *vector.Arena, r raw) (*vector.Vector, error) {
		stored, err := convert(a, r)
		if err != nil {
			return nil, err
		}
		return decimalsBy(t, func(_ raw, i int) (decimal.Int128, bool) {
			return stored.Decimal(i).Mul(decimal.Pow10(t.Scale - scale))
		})(a, r)
	}
}

// unscaledConverter reads the digits of decimals, whatever their scale.
func unscaledConverter(n *node, t *types.Type) converter {
	switch {
	case n.physical == int32Type && n.unsigned:
		return widen[uint32, int64](t)
	case n.physical == int32Type:
		return widen[int32, int64](t)
	case n.physical == int64Type && n.unsigned:
		return decimalsBy(t, func(r raw, i int) (decimal.Int128, bool) {
			return decimal.Int128{Lo: vector.Cast[uint64](r.data)[i]}, true
		})
	case n.physical == int64Type:
		return asStored(t)
	case n.physical == fixedBytes:
		return fromFixedDecimals(t, n.length)
	case n.physical == byteArray:
		return decimalsBy(t, func(r raw, i int) (decimal.Int128, bool) {
			lo, hi := vector.Cast[vector.Span](r.data)[i].Bounds()
			return bigEndian(r.heap[lo:hi])
		})
	}
	return nil
}

// decimalsBy is the general way to convert decimals, one at a time.
func decimalsBy(t *types.Type, at func(raw, int) (decimal.Int128, bool)) converter {
	return func(a *vector.Arena, r raw) (*vector.Vector, error) {
		v, out := vector.Make[decimal.Int128](a, t, r.n)
		for i := range out {
			var ok bool
			if out[i], ok = at(r, i); !ok || !out[i].Fits(t.Precision) {
				return nil, fmt.Errorf("a value has more digits than %s holds", t.SQL())
			}
		}
		return v.Narrow(a), nil
	}
}

// fromFixedDecimals reads values in one word while they fit, as nearly all do.
func fromFixedDecimals(t *types.Type, size int) converter {
	general := decimalsBy(t, func(r raw, i int) (decimal.Int128, bool) { return bigEndian(r.data[i*size : (i+1)*size]) })
	if size > 16 {
		return general
	}
	return func(a *vector.Arena, r raw) (*vector.Vector, error) {
		v, out := vector.Make[int64](a, t, r.n)
		shift := (64 - 8*size) & 63
		var excess int64 // has a bit set if the high bytes of any value are more than its sign
		for i := range out {
			switch value := r.data[i*size:]; {
			case size > 8:
				out[i] = int64(binary.BigEndian.Uint64(value[size-8:]))
				excess |= (int64(binary.BigEndian.Uint64(value)) >> shift) ^ (out[i] >> 63)
			case len(value) >= 8:
				out[i] = int64(binary.BigEndian.Uint64(value)) >> shift
			default:
				x, _ := bigEndian(value[:size])
				out[i] = int64(x.Lo)
			}
		}
		if excess != 0 {
			return general(a, r)
		}
		return v, nil
	}
}

// bigEndian reads two's complement of any length, and reports whether it fits.
func bigEndian(b []byte) (x decimal.Int128, ok bool) {
	if len(b) > 0 {
		x = decimal.FromInt64(int64(int8(b[0])) >> 7)
	}
	for _, next := range b {
		if x.Hi>>55 != x.Hi>>63 { // The top byte, and the sign after it, would be shifted out.
			return x, false
		}
		x = decimal.Int128{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(next)}
	}
	return x, true
}
