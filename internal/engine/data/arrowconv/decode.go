package arrowconv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// Decode reads an IPC stream into batches on the heap. If wanted is not nil, the schema takes from it
// what Arrow cannot express; a caller that needs exactly that schema compares the two, and casts.
func Decode(stream []byte, wanted *types.Type) (schema *types.Type, batches []*vector.Batch, err error) {
	// The reader trusts the lengths and offsets in the stream, and panics when they are wrong.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil && sparkerr.Condition(err) == "" {
			err = sparkerr.IllegalArgument.New("INVALID_ARROW_DATA", "The Arrow data is malformed: %w.", err)
		}
	}()

	allocator := boundedAllocator{Allocator: memory.NewGoAllocator(), limit: len(stream)}
	reader, err := ipc.NewReader(bytes.NewReader(stream), ipc.WithAllocator(allocator))
	if err != nil {
		return nil, nil, err
	}
	if schema, err = fromArrowFields(reader.Schema().Fields()); err != nil {
		return nil, nil, err
	}
	schema = relabel(schema, wanted)

	for reader.Next() {
		record := reader.RecordBatch()
		batch := &vector.Batch{Len: int(record.NumRows())}
		for i, column := range record.Columns() {
			batch.Cols = append(batch.Cols, decodeColumn(schema.Fields[i].Type, column, batch.Len))
		}
		batches = append(batches, batch)
	}
	return schema, batches, reader.Err()
}

// boundedAllocator refuses a buffer that is larger than the stream which claims to hold it.
type boundedAllocator struct {
	memory.Allocator
	limit int
}

func (a boundedAllocator) Allocate(size int) []byte {
	const padding = 64 // Arrow rounds a buffer up to a multiple of this
	if size > a.limit+padding {
		panic("a buffer is longer than the stream, or is compressed")
	}
	return a.Allocator.Allocate(size)
}

// Free does nothing: vectors share the reader's buffers.
func (boundedAllocator) Free([]byte) {}

var errShort = errors.New("a column is shorter than its parent says")

// decodeColumn converts the first n values of a column. A stream's arrays never have an offset.
func decodeColumn(t *types.Type, column arrow.Array, n int) *vector.Vector {
	if n < 0 || column.Len() < n {
		panic(errShort)
	}
	if t.Kind == types.KindNull {
		return vector.Const(t, nil, n)
	}
	nulls := decodeNulls(column, n)
	if dictionary, ok := column.(*array.Dictionary); ok {
		return decodeDictionary(t, dictionary, nulls, n)
	}
	v := vector.New(nil, t, 0)
	if n > 0 {
		v = decodeValues(t, column, n)
	}
	v.Nulls = nulls
	return v.Narrow(nil)
}

func decodeNulls(column arrow.Array, n int) vector.Bitmap {
	if column.NullN() <= 0 {
		return nil
	}
	nulls := vector.NewBitmap(nil, n)
	for row := range n {
		if column.IsNull(row) {
			nulls.Set(row)
		}
	}
	return nulls
}

func decodeDictionary(t *types.Type, column *array.Dictionary, nulls vector.Bitmap, n int) *vector.Vector {
	entries := decodeColumn(t, column.Dictionary(), column.Dictionary().Len())
	v := vector.New(nil, t, n)
	for row := range n {
		if nulls.Get(row) {
			v.AppendNull()
		} else {
			v.AppendRow(entries, column.GetValueIndex(row))
		}
	}
	return v
}

func decodeValues(t *types.Type, column arrow.Array, n int) *vector.Vector {
	switch column := column.(type) {
	case *array.Boolean:
		v, values := vector.Make[bool](nil, t, n)
		for row := range values {
			values[row] = column.Value(row)
		}
		return v
	case *array.Decimal128:
		return vector.Of(t, vector.Cast[decimal.Int128](valueBytes(column, 16*n)))
	case *array.MonthDayNanoInterval:
		values := vector.Cast[types.CalendarInterval](valueBytes(column, 16*n))
		for row := range values {
			values[row].Micros /= nanosPerMicro
		}
		return vector.Of(t, values)
	case *array.FixedSizeBinary:
		v := vector.New(nil, t, n)
		for row := range n {
			v.AppendBytes(column.Value(row))
		}
		return v
	case *array.Struct:
		fields := make([]*vector.Vector, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = decodeColumn(field.Type, column.Field(i), n)
		}
		return vector.StructOf(t, n, fields)
	case array.ListLike:
		return decodeLists(t, column, n)
	}
	layout := vector.LayoutOf(t)
	if layout == vector.Bytes {
		return decodeStrings(t, column, n)
	}
	v := &vector.Vector{Type: t, Len: n, Layout: layout, Data: valueBytes(column, layout.Width()*n)}
	if timed, ok := column.DataType().(arrow.TemporalWithUnit); ok {
		rescale(v, timed.TimeUnit())
	}
	return v
}

func valueBytes(column arrow.Array, size int) []byte {
	return slices.Clip(column.Data().Buffers()[1].Bytes())[:size:size]
}

// rescale converts times in unit to the unit of v's type.
func rescale(v *vector.Vector, unit arrow.TimeUnit) {
	have := int64(unit.Multiplier()) // nanoseconds in one unit
	want := int64(nanosPerMicro)
	if v.Type.Kind == types.KindTime {
		want = 1
	}
	values := vector.Values[int64](v)
	switch {
	case have > want:
		for row := range values {
			values[row] *= have / want
		}
	case have < want:
		for row, nanos := range values {
			values[row] = nanos/want + nanos%want>>63 // rounds down, also before 1970
		}
	}
}

func decodeStrings(t *types.Type, column arrow.Array, n int) *vector.Vector {
	v, spans := vector.Make[vector.Span](nil, t, n)
	if heap := column.Data().Buffers()[2]; heap != nil {
		v.Heap = slices.Clip(heap.Bytes())
	}
	if id := column.DataType().ID(); id == arrow.LARGE_STRING || id == arrow.LARGE_BINARY {
		fillSpans(spans, vector.Cast[int64](valueBytes(column, 8*(n+1))), len(v.Heap))
	} else {
		fillSpans(spans, vector.Cast[int32](valueBytes(column, 4*(n+1))), len(v.Heap))
	}
	return v
}

func fillSpans[T int32 | int64](spans []vector.Span, offsets []T, limit int) {
	for row := range spans {
		spans[row] = checkedSpan(int64(offsets[row]), int64(offsets[row+1]), limit)
	}
}

func checkedSpan(start, end int64, limit int) vector.Span {
	if start < 0 || end < start || end > int64(limit) {
		panic(errShort)
	}
	return vector.Span{Off: uint32(start), Len: uint32(end - start)}
}

func decodeLists(t *types.Type, column array.ListLike, n int) *vector.Vector {
	v, spans := vector.Make[vector.Span](nil, t, n)
	total := column.ListValues().Len()
	for row := range spans {
		start, end := column.ValueOffsets(row)
		spans[row] = checkedSpan(start, end, total)
	}
	if entries, ok := column.(*array.Map); ok {
		v.Children = []*vector.Vector{decodeColumn(t.Key, entries.Keys(), total), decodeColumn(t.Elem, entries.Items(), total)}
	} else {
		v.Children = []*vector.Vector{decodeColumn(t.Elem, column.ListValues(), total)}
	}
	return v
}
