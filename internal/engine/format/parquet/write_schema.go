package parquet

import (
	"encoding/binary"
	"math"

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
	switch t.Kind {
	case types.KindArray:
		entryName, elementName := "list", "element"
		if legacyFormat.In(w.conf) {
			entryName, elementName = "bag", "array"
		}
		n.logical = logList
		s.entry = n.add(&node{name: entryName, repetition: repeated, physical: groupType})
		s.children = []*shredder{w.declare(s.entry, types.Field{Name: elementName, Type: t.Elem}, optional)}
	case types.KindMap:
		n.logical = logMap
		s.entry = n.add(&node{name: "key_value", repetition: repeated, physical: groupType})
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

// physicalByLayout has the usual physical type of the values in a vector.
var physicalByLayout = map[vector.Layout]physical{
	vector.Bool:    boolean,
	vector.Int8:    int32Type,
	vector.Int16:   int32Type,
	vector.Int32:   int32Type,
	vector.Int64:   int64Type,
	vector.Float32: floatType,
	vector.Float64: doubleType,
	vector.Bytes:   byteArray,
}

// declareLeaf gives a node the physical and logical type for t, and returns how to store its values.
func (w *writer) declareLeaf(n *node, t *types.Type) storer {
	n.physical = physicalByLayout[vector.LayoutOf(t)]
	switch t.Kind {
	case types.KindNull:
		n.logical = logNull
		return asIs
	case types.KindByte:
		n.annotation = annotation{logical: logInteger, bits: 8}
		return asInt32[int8]
	case types.KindShort:
		n.annotation = annotation{logical: logInteger, bits: 16}
		return asInt32[int16]
	case types.KindString:
		n.logical = logString
		return asIs
	case types.KindDecimal:
		return declareDecimal(n, t, legacyFormat.In(w.conf))
	case types.KindDate:
		n.logical = logDate
		return afterRebase(rebaseOf(writeRebase, w.conf).days(forWriting), asIs)
	case types.KindTime:
		n.annotation = annotation{logical: logTime, unit: micros, local: true}
		return divideBy1000
	case types.KindTimestampNTZ:
		n.annotation = annotation{logical: logTimestamp, unit: micros, local: true}
		return asIs
	case types.KindTimestamp:
		return w.declareTimestamp(n)
	default:
		return asIs
	}
}

func (w *writer) declareTimestamp(n *node) storer {
	switch timestampType.In(w.conf) {
	case storeMicros:
		n.annotation = annotation{logical: logTimestamp, unit: micros}
		return afterRebase(rebaseOf(writeRebase, w.conf).timestamps(forWriting), asIs)
	case storeMillis:
		n.annotation = annotation{logical: logTimestamp, unit: millis}
		return afterRebase(rebaseOf(writeRebase, w.conf).timestamps(forWriting), divideBy1000)
	}
	n.physical = int96Type
	return afterRebase(rebaseOf(writeRebase96, w.conf).timestamps(forWriting), asInt96)
}

// maxInt32Precision is how many digits always fit an int32.
const maxInt32Precision = 9

func declareDecimal(n *node, t *types.Type, legacy bool) storer {
	n.logical = logDecimal
	n.precision = t.Precision
	n.scale = t.Scale
	if t.Precision <= maxInt32Precision && !legacy {
		n.physical = int32Type
		return func(a *vector.Arena, v *vector.Vector) (raw, error) { return asInt32[int64](a, v.Narrow(a)) }
	}
	if t.Precision <= decimal.MaxNarrowPrecision && !legacy {
		return func(a *vector.Arena, v *vector.Vector) (raw, error) { return asIs(a, v.Narrow(a)) }
	}

	bitsWithSign := float64(t.Precision)*math.Log2(10) + 1
	size := int(math.Ceil(bitsWithSign / 8))
	n.physical = fixedBytes
	n.length = size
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
	return raw{n: v.Len, data: v.Data[:v.Len*v.Layout.Width()], heap: v.Heap}, nil
}

func asInt32[T int8 | int16 | int64](a *vector.Arena, v *vector.Vector) (raw, error) {
	out := vector.Alloc[int32](a, v.Len)
	for i, x := range vector.Values[T](v)[:len(out)] {
		out[i] = int32(x)
	}
	return raw{n: v.Len, data: vector.BytesOf(out)}, nil
}

func divideBy1000(a *vector.Arena, v *vector.Vector) (raw, error) {
	out := vector.Alloc[int64](a, v.Len)
	for i, x := range vector.Values[int64](v)[:len(out)] {
		out[i] = calendar.FloorDiv(x, 1000)
	}
	return raw{n: v.Len, data: vector.BytesOf(out)}, nil
}

func asInt96(a *vector.Arena, v *vector.Vector) (raw, error) {
	out := vector.Alloc[byte](a, int96Size*v.Len)
	for i, instant := range vector.Values[int64](v)[:v.Len] {
		day, clock := calendar.Split(instant)
		binary.LittleEndian.PutUint64(out[int96Size*i:], uint64(clock*1000))
		binary.LittleEndian.PutUint32(out[int96Size*i+8:], uint32(day+julianEpoch))
	}
	return raw{n: v.Len, data: out}, nil
}
