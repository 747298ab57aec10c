package arrowconv

import (
	"bytes"
	"math"
	"math/bits"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// Encoder writes batches of one schema. One goroutine uses it at a time.
type Encoder struct {
	schema *arrow.Schema
	arena  vector.Arena
}

// NewEncoder returns an encoder for rows of the fields, whose timestamps are labelled with zone.
func NewEncoder(fields []types.Field, zone string) *Encoder {
	columns := make([]arrow.Field, len(fields))
	for i, field := range fields {
		columns[i] = toArrowField(field.Name, field.Type, field.Nullable, zone)
	}
	return &Encoder{schema: arrow.NewSchema(columns, nil)}
}

// Append appends to dst a whole IPC stream that holds b as its one record batch.
func (e *Encoder) Append(dst []byte, b *vector.Batch) (_ []byte, err error) {
	defer sparkerr.Recover(&err)
	defer e.arena.Release(e.arena.Mark())
	columns := make([]arrow.Array, len(b.Cols))
	for i, col := range b.Cols {
		columns[i] = array.MakeFromData(e.column(e.schema.Field(i).Type, col))
	}
	out := bytes.NewBuffer(dst)
	writer := ipc.NewWriter(out, ipc.WithSchema(e.schema))
	if err := writer.Write(array.NewRecordBatch(e.schema, columns, int64(b.Len))); err != nil {
		return nil, err
	}
	err = writer.Close()
	return out.Bytes(), err
}

func (e *Encoder) column(t arrow.DataType, v *vector.Vector) arrow.ArrayData {
	if t.ID() == arrow.NULL {
		return array.NewData(t, v.Len, []*memory.Buffer{nil}, nil, v.Len, 0)
	}
	v = v.Flat(&e.arena)
	validity, nulls := e.validity(v)
	buffers := []*memory.Buffer{validity}
	var children []arrow.ArrayData
	switch {
	case v.Type.Kind == types.KindDecimal:
		buffers = append(buffers, memory.NewBufferBytes(v.Wide(&e.arena).Data))
	case v.Layout == vector.Bool:
		buffers = append(buffers, e.packBools(vector.Values[bool](v)))
	case v.Layout == vector.Interval:
		buffers = append(buffers, e.intervals(v))
	case v.Layout == vector.Bytes:
		offsets, data := e.strings(v)
		buffers = append(buffers, bufferOf(offsets), memory.NewBufferBytes(data))
	case v.Layout == vector.List:
		var offsets []int32
		offsets, children = e.lists(t.(arrow.ListLikeType), v)
		buffers = append(buffers, bufferOf(offsets))
	case v.Layout == vector.Struct:
		for i, child := range v.Children {
			// What lies under a NULL struct is arbitrary, and Python would try to convert it.
			if nulls > 0 {
				child = child.WithNulls(&e.arena, v.Nulls)
			}
			children = append(children, e.column(t.(*arrow.StructType).Field(i).Type, child))
		}
	default:
		buffers = append(buffers, memory.NewBufferBytes(v.Data))
	}
	return array.NewData(t, v.Len, buffers, children, nulls, 0)
}

func bufferOf[T vector.Fixed](values []T) *memory.Buffer {
	return memory.NewBufferBytes(vector.BytesOf(values))
}

func (e *Encoder) validity(v *vector.Vector) (_ *memory.Buffer, nulls int) {
	valid := vector.Alloc[uint64](&e.arena, len(v.Nulls))
	for i, word := range v.Nulls {
		valid[i] = ^word
		nulls += bits.OnesCount64(word)
	}
	if nulls == 0 {
		return nil, 0
	}
	return bufferOf(valid), nulls
}

func (e *Encoder) packBools(values []bool) *memory.Buffer {
	packed := vector.NewBitmap(&e.arena, len(values))
	for row, value := range values {
		if value {
			packed.Set(row)
		}
	}
	return bufferOf(packed)
}

const nanosPerMicro = 1000

// intervals rewrites microseconds as Arrow's nanoseconds; the layouts are otherwise the same.
func (e *Encoder) intervals(v *vector.Vector) *memory.Buffer {
	values := vector.Alloc[types.CalendarInterval](&e.arena, v.Len)
	for row, value := range vector.Values[types.CalendarInterval](v) {
		overflows := value.Micros > math.MaxInt64/nanosPerMicro || value.Micros < math.MinInt64/nanosPerMicro
		if overflows && !v.Nulls.Get(row) {
			panic(sparkerr.Arithmetic.New("ARITHMETIC_OVERFLOW",
				"An interval of %d microseconds overflows Arrow's nanoseconds. Cast it to a string first.", value.Micros))
		}
		value.Micros *= nanosPerMicro
		values[row] = value
	}
	return bufferOf(values)
}

// offsets lays the spans of v end to end, with nothing under a NULL.
func (e *Encoder) offsets(v *vector.Vector) []int32 {
	offsets := vector.Alloc[int32](&e.arena, v.Len+1)
	offsets[0] = 0
	total := 0
	for row, span := range vector.Values[vector.Span](v) {
		if !v.Nulls.Get(row) {
			total += int(span.Len)
		}
		offsets[row+1] = int32(total)
	}
	if total > math.MaxInt32 {
		panic(sparkerr.Unsupported("more than 2 GiB in one column of one batch; lower spark.vonk.batchSize"))
	}
	return offsets
}

func (e *Encoder) strings(v *vector.Vector) ([]int32, []byte) {
	offsets := e.offsets(v)
	data := vector.Alloc[byte](&e.arena, int(offsets[v.Len]))
	for row, span := range vector.Values[vector.Span](v) {
		copy(data[offsets[row]:offsets[row+1]], span.In(v.Heap))
	}
	if v.Type.Kind == types.KindBinary || utf8.Valid(data) {
		return offsets, data
	}
	return offsets, repairUTF8(offsets, data)
}

// repairUTF8 returns data with a replacement character for each invalid byte, as classic Spark shows it, and updates
// the offsets. Arrow's strings must be UTF-8.
func repairUTF8(offsets []int32, data []byte) []byte {
	var repaired []byte
	start := int32(0)
	for i := 1; i < len(offsets); i++ {
		end := offsets[i]
		repaired = append(repaired, string([]rune(string(data[start:end])))...)
		offsets[i] = int32(len(repaired))
		start = end
	}
	return repaired
}

func (e *Encoder) lists(t arrow.ListLikeType, v *vector.Vector) ([]int32, []arrow.ArrayData) {
	offsets := e.offsets(v)
	rows := vector.Alloc[int32](&e.arena, int(offsets[v.Len]))
	for row, span := range vector.Values[vector.Span](v) {
		for i := offsets[row]; i < offsets[row+1]; i++ {
			rows[i] = int32(span.Off) + i - offsets[row]
		}
	}
	elements := v.Elements().Select(&e.arena, rows)
	if v.Type.Kind == types.KindMap {
		entry := types.Struct(types.Field{Type: v.Type.Key}, types.Field{Type: v.Type.Elem})
		elements = vector.StructOf(entry, len(rows), []*vector.Vector{v.Keys().Select(&e.arena, rows), elements})
	}
	return offsets, []arrow.ArrayData{e.column(t.Elem(), elements)}
}
