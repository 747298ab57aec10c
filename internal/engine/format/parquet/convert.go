package parquet

import (
	"encoding/binary"
	"fmt"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

const (
	microsPerDay = 86_400_000_000
	// julianEpoch is the number of the Julian day 1970-01-01, from which INT96 counts.
	julianEpoch = 2_440_588
)

// converter makes a flat vector of a column's type from stored values, and may share their memory.
type converter func(*vector.Arena, raw) (*vector.Vector, error)

// converterOf returns nil if the leaf cannot be read as t. Like Spark, it allows only widening.
func converterOf(n *node, t *types.Type, cal calendars) converter {
	switch {
	case t.Kind == types.KindDecimal:
		return decimalConverter(n, t)
	case n.physical == int32Type:
		return int32Converter(n, t, cal)
	case n.physical == int64Type:
		return int64Converter(n, t, cal)
	case n.physical == int96Type && t.Kind == types.KindTimestampNTZ:
		return fromInt96(t)
	case n.physical == int96Type && t.Kind == types.KindTimestamp:
		return rebased(fromInt96(t), cal.int96.timestamps(false))
	case n.physical == floatType && t.Kind == types.KindDouble:
		return widen[float32, float64](t)
	case n.physical == fixedBytes && (t.Kind == types.KindBinary || (t.Kind == types.KindString && n.logical != logDecimal)):
		return func(a *vector.Arena, r raw) (*vector.Vector, error) {
			v, spans := vector.Make[vector.Span](a, t, r.n)
			for i := range spans {
				spans[i] = vector.Span{Off: uint32(i * n.length), Len: uint32(n.length)}
			}
			v.Heap = r.data
			return v, nil
		}
	case n.physical == boolean && t.Kind == types.KindBoolean, n.physical == floatType && t.Kind == types.KindFloat,
		n.physical == doubleType && t.Kind == types.KindDouble, n.physical == byteArray && vector.LayoutOf(t) == vector.Bytes:
		return asStored(t)
	}
	return nil
}

func int32Converter(n *node, t *types.Type, cal calendars) converter {
	if n.logical == logDecimal && n.scale != 0 {
		return nil
	}
	switch t.Kind {
	case types.KindByte:
		return widen[int32, int8](t)
	case types.KindShort:
		return widen[int32, int16](t)
	case types.KindInt, types.KindYearMonth:
		return asStored(t)
	case types.KindLong:
		if n.unsigned {
			return widen[uint32, int64](t)
		}
		return widen[int32, int64](t)
	case types.KindDouble:
		if n.unsigned {
			return widen[uint32, float64](t)
		}
		return widen[int32, float64](t)
	case types.KindDate:
		return rebased(asStored(t), cal.dates.days(false))
	case types.KindTimestampNTZ:
		if n.logical == logDate {
			return scaled[int32](rebased(asStored(types.Date), cal.dates.days(false)), t, microsPerDay)
		}
	}
	return nil
}

func int64Converter(n *node, t *types.Type, cal calendars) converter {
	switch {
	case n.logical == logDecimal && n.scale != 0:
	case t.Kind == types.KindLong, t.Kind == types.KindDayTime:
		return asStored(t)
	case t.Kind == types.KindTime && n.logical == logTime && n.unit == micros:
		return scaled[int64](asStored(t), t, 1000)
	case (t.Kind == types.KindTimestamp || t.Kind == types.KindTimestampNTZ) && n.logical == logTimestamp && n.unit != nanos:
		convert := asStored(t)
		if n.unit == millis {
			convert = scaled[int64](convert, t, 1000)
		}
		if t.Kind == types.KindTimestampNTZ {
			return convert
		}
		return rebased(convert, cal.dates.timestamps(false))
	}
	return nil
}

func asStored(t *types.Type) converter {
	layout := vector.LayoutOf(t)
	return func(_ *vector.Arena, r raw) (*vector.Vector, error) {
		return &vector.Vector{Type: t, Len: r.n, Layout: layout, Data: r.data, Heap: r.heap}, nil
	}
}

type number interface {
	int8 | int16 | int32 | uint32 | int64 | float32 | float64
}

func widen[From, To number](t *types.Type) converter {
	return func(a *vector.Arena, r raw) (*vector.Vector, error) {
		v, out := vector.Make[To](a, t, r.n)
		for i, x := range vector.Cast[From](r.data)[:len(out)] {
			out[i] = To(x)
		}
		return v, nil
	}
}

// scaled multiplies what convert gives, into a finer unit of time.
func scaled[T int32 | int64](convert converter, t *types.Type, factor int64) converter {
	return func(a *vector.Arena, r raw) (*vector.Vector, error) {
		coarse, err := convert(a, r)
		if err != nil {
			return nil, err
		}
		v, out := vector.Make[int64](a, t, r.n)
		for i, x := range vector.Values[T](coarse) {
			var ok bool
			if out[i], ok = calendar.Multiply(int64(x), factor); !ok {
				return nil, fmt.Errorf("the value %d is outside the range of %s", x, t.SQL())
			}
		}
		return v, nil
	}
}

func fromInt96(t *types.Type) converter {
	return func(a *vector.Arena, r raw) (*vector.Vector, error) {
		v, out := vector.Make[int64](a, t, r.n)
		for i := range out {
			value := r.data[12*i : 12*i+12]
			day := int64(int32(binary.LittleEndian.Uint32(value[8:])))
			out[i] = (day-julianEpoch)*microsPerDay + int64(binary.LittleEndian.Uint64(value))/1000
		}
		return v, nil
	}
}

func decimalConverter(n *node, t *types.Type) converter {
	precision, scale := n.precision, n.scale
	switch {
	case n.logical == logDecimal:
	case n.logical != noLogical && n.logical != logInteger:
		return nil
	case n.physical == int32Type:
		precision, scale = 10, 0
	case n.physical == int64Type:
		precision, scale = 20, 0
	default:
		return nil
	}
	if t.Scale < scale || t.Precision-t.Scale < precision-scale {
		return nil
	}
	var convert converter
	switch {
	case n.physical == int32Type && n.unsigned:
		convert = widen[uint32, int64](t)
	case n.physical == int32Type:
		convert = widen[int32, int64](t)
	case n.physical == int64Type && n.unsigned:
		convert = decimalsBy(t, func(r raw, i int) (decimal.Int128, bool) {
			return decimal.Int128{Lo: vector.Cast[uint64](r.data)[i]}, true
		})
	case n.physical == int64Type:
		convert = asStored(t)
	case n.physical == fixedBytes:
		convert = fromFixedDecimals(t, n.length)
	case n.physical == byteArray:
		convert = decimalsBy(t, func(r raw, i int) (decimal.Int128, bool) {
			lo, hi := vector.Cast[vector.Span](r.data)[i].Bounds()
			return bigEndian(r.heap[lo:hi])
		})
	}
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
		shift, excess := (64-8*size)&63, int64(0)
		for i := range out {
			switch value := r.data[i*size:]; {
			case size > 8:
				out[i] = int64(binary.BigEndian.Uint64(value[size-8:]))
				excess |= int64(binary.BigEndian.Uint64(value))>>shift ^ out[i]>>63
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
		if x.Hi>>55 != x.Hi>>63 {
			return x, false
		}
		x = decimal.Int128{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(next)}
	}
	return x, true
}
