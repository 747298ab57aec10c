package parquet

import (
	"encoding/binary"
	"math"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// storer turns a flat vector without NULLs into stored values, and may share its memory.
type storer func(*vector.Arena, *vector.Vector) (raw, error)

// declare adds a field to the file's schema, in the form that Spark gives it.
func (w *writer) declare(parent *node, f types.Field, repetition int) *shredder {
	n := parent.add(&node{name: f.Name, repetition: repetition, physical: groupType})
	if writeFieldIDs.In(w.conf) {
		n.id, n.hasID = idOf(f)
	}
	s := &shredder{node: n}
	t := f.Type
	legacy := legacyFormat.In(w.conf)
	switch t.Kind {
	case types.KindArray:
		names := [2]string{"list", "element"}
		if legacy {
			names = [2]string{"bag", "array"}
		}
		n.logical, s.entry = logList, n.add(&node{name: names[0], repetition: repeated, physical: groupType})
		s.children = []*shredder{w.declare(s.entry, types.Field{Name: names[1], Type: t.Elem}, optional)}
	case types.KindMap:
		n.logical, s.entry = logMap, n.add(&node{name: "key_value", repetition: repeated, physical: groupType})
		s.children = []*shredder{
			w.declare(s.entry, types.Field{Name: "key", Type: t.Key}, required),
			w.declare(s.entry, types.Field{Name: "value", Type: t.Elem}, optional),
		}
	case types.KindVariant:
		n.logical = logVariant
		s.children = []*shredder{w.declare(n, t.Fields[0], required), w.declare(n, t.Fields[1], required)}
	case types.KindStruct:
		for _, field := range t.Fields {
			s.children = append(s.children, w.declare(n, field, optional))
		}
	default:
		s.chunk = &chunkWriter{writer: w, node: n, store: w.declareLeaf(n, t)}
		s.chunk.reset()
		n.leaf = len(w.leaves)
		w.leaves = append(w.leaves, n)
		w.chunks = append(w.chunks, s.chunk)
	}
	return s
}

func (w *writer) declareLeaf(n *node, t *types.Type) storer {
	n.physical = map[vector.Layout]physical{
		vector.Bool: boolean, vector.Int8: int32Type, vector.Int16: int32Type, vector.Int32: int32Type,
		vector.Int64: int64Type, vector.Float32: floatType, vector.Float64: doubleType, vector.Bytes: byteArray,
	}[vector.LayoutOf(t)]
	dates := rebase{writeRebase.In(w.conf), writeRebase.Key, conf.TimeZone.In(w.conf)}
	switch t.Kind {
	case types.KindNull:
		n.logical = logNull
	case types.KindByte:
		n.annotation = annotation{logical: logInteger, bits: 8}
		return asInt32[int8]
	case types.KindShort:
		n.annotation = annotation{logical: logInteger, bits: 16}
		return asInt32[int16]
	case types.KindString:
		n.logical = logString
	case types.KindDecimal:
		return declareDecimal(n, t, legacyFormat.In(w.conf))
	case types.KindDate:
		n.logical = logDate
		return afterRebase(dates.days(true), asIs)
	case types.KindTime:
		n.annotation = annotation{logical: logTime, unit: micros, local: true}
		return inThousands
	case types.KindTimestampNTZ:
		n.annotation = annotation{logical: logTimestamp, unit: micros, local: true}
	case types.KindTimestamp:
		switch timestampType.In(w.conf) {
		case "TIMESTAMP_MICROS":
			n.annotation = annotation{logical: logTimestamp, unit: micros}
			return afterRebase(dates.timestamps(true), asIs)
		case "TIMESTAMP_MILLIS":
			n.annotation = annotation{logical: logTimestamp, unit: millis}
			return afterRebase(dates.timestamps(true), inThousands)
		}
		n.physical = int96Type
		return afterRebase(rebase{writeRebase96.In(w.conf), writeRebase96.Key, dates.zone}.timestamps(true), asInt96)
	}
	return asIs
}

func declareDecimal(n *node, t *types.Type, legacy bool) storer {
	n.logical = logDecimal
	n.precision = t.Precision
	n.scale = t.Scale
	if t.Precision <= 9 && !legacy {
		n.physical = int32Type
		return func(a *vector.Arena, v *vector.Vector) (raw, error) { return asInt32[int64](a, v.Narrow(a)) }
	}
	if t.Precision <= decimal.MaxNarrowPrecision && !legacy {
		return func(a *vector.Arena, v *vector.Vector) (raw, error) { return asIs(a, v.Narrow(a)) }
	}
	size := int(math.Ceil((float64(t.Precision)*math.Log2(10) + 1) / 8))
	n.physical, n.length = fixedBytes, size
	return func(a *vector.Arena, v *vector.Vector) (raw, error) {
		// From the last value back, so that the bytes which a value does not need are overwritten.
		out := vector.Alloc[byte](a, v.Len*size+16)
		values := vector.Values[decimal.Int128](v.Wide(a))
		for i := len(values) - 1; i >= 0; i-- {
			binary.BigEndian.PutUint64(out[(i+1)*size:], uint64(values[i].Hi))
			binary.BigEndian.PutUint64(out[(i+1)*size+8:], values[i].Lo)
		}
		return raw{n: v.Len, data: out[16:]}, nil
	}
}

func afterRebase(rebase rebaser, store storer) storer {
	if rebase == nil {
		return store
	}
	return func(a *vector.Arena, v *vector.Vector) (raw, error) {
		v, err := rebase(a, v)
		if err != nil {
			return raw{}, err
		}
		return store(a, v)
	}
}

func asIs(_ *vector.Arena, v *vector.Vector) (raw, error) {
	return raw{v.Len, v.Data[:v.Len*v.Layout.Width()], v.Heap}, nil
}

func asInt32[T int8 | int16 | int64](a *vector.Arena, v *vector.Vector) (raw, error) {
	out := vector.Alloc[int32](a, v.Len)
	for i, x := range vector.Values[T](v)[:len(out)] {
		out[i] = int32(x)
	}
	return raw{n: v.Len, data: vector.BytesOf(out)}, nil
}

func inThousands(a *vector.Arena, v *vector.Vector) (raw, error) {
	out := vector.Alloc[int64](a, v.Len)
	for i, x := range vector.Values[int64](v)[:len(out)] {
		out[i] = calendar.FloorDiv(x, 1000)
	}
	return raw{n: v.Len, data: vector.BytesOf(out)}, nil
}

func asInt96(a *vector.Arena, v *vector.Vector) (raw, error) {
	out := vector.Alloc[byte](a, 12*v.Len)
	for i, instant := range vector.Values[int64](v)[:v.Len] {
		day, clock := calendar.Split(instant)
		binary.LittleEndian.PutUint64(out[12*i:], uint64(clock*1000))
		binary.LittleEndian.PutUint32(out[12*i+8:], uint32(day+julianEpoch))
	}
	return raw{n: v.Len, data: out}, nil
}
