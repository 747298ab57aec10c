package parquet

import (
	"encoding/binary"
	"fmt"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

const (
	microsPerDay = 86_400_000_000
	// julianEpoch is the number of the Julian day 1970-01-01, from which INT96 counts.
	julianEpoch = 2_440_588
	// int96Size is eight bytes for the nanoseconds since midnight, and four for the Julian day.
	int96Size = 12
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
		return rebased(fromInt96(t), cal.int96.timestamps(forReading))
	case n.physical == floatType && t.Kind == types.KindDouble:
		return widen[float32, float64](t)
	case n.physical == fixedBytes && t.Kind == types.KindBinary,
		n.physical == fixedBytes && t.Kind == types.KindString && n.logical != logDecimal:
		return fromFixedBytes(t, n.length)
	case n.physical == boolean && t.Kind == types.KindBoolean,
		n.physical == floatType && t.Kind == types.KindFloat,
		n.physical == doubleType && t.Kind == types.KindDouble,
		n.physical == byteArray && t.IsStringOrBinary():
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
		return rebased(asStored(t), cal.dates.days(forReading))
	case types.KindTimestampNTZ:
		if n.logical != logDate {
			return nil
		}
		return scaled[int32](rebased(asStored(types.Date), cal.dates.days(forReading)), t, microsPerDay)
	default:
		return nil
	}
}

func int64Converter(n *node, t *types.Type, cal calendars) converter {
	switch {
	case n.logical == logDecimal && n.scale != 0:
	case t.Kind == types.KindLong, t.Kind == types.KindDayTime:
		return asStored(t)
	case t.Kind == types.KindTime && n.logical == logTime && n.unit == micros:
		return scaled[int64](asStored(t), t, 1000)
	case t.IsTimestamp() && n.logical == logTimestamp && n.unit != nanos:
		convert := asStored(t)
		if n.unit == millis {
			convert = scaled[int64](convert, t, 1000)
		}
		if t.Kind == types.KindTimestampNTZ {
			return convert
		}
		return rebased(convert, cal.dates.timestamps(forReading))
	}
	return nil
}

func asStored(t *types.Type) converter {
	layout := vector.LayoutOf(t)
	return func(_ *vector.Arena, r raw) (*vector.Vector, error) {
		return &vector.Vector{Type: t, Len: r.n, Layout: layout, Data: r.data, Heap: r.heap}, nil
	}
}

func fromFixedBytes(t *types.Type, length int) converter {
	return func(a *vector.Arena, r raw) (*vector.Vector, error) {
		v, spans := vector.Make[vector.Span](a, t, r.n)
		for i := range spans {
			spans[i] = vector.Span{Off: uint32(i * length), Len: uint32(length)}
		}
		v.Heap = r.data
		return v, nil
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

// scaled multiplies the results of convert, to get a finer unit of time.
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
			value := r.data[int96Size*i : int96Size*(i+1)]
			day := int64(int32(binary.LittleEndian.Uint32(value[8:])))
			out[i] = (day-julianEpoch)*microsPerDay + int64(binary.LittleEndian.Uint64(value))/1000
		}
		return v, nil
	}
}
