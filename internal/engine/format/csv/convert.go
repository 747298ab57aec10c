package csv

import (
	"cmp"
	"math"
	"math/bits"
	"strings"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

// block is some records, cut into cells.
type block struct {
	*Format
	arena     *vector.Arena
	heap      []byte
	validUTF8 bool
	width     int
	cells     []vector.Span // width for each record
	records   []vector.Span
	malformed vector.Bitmap // as far as is known from the columns that were converted
	err       error         // of a value that the settings forbid to call malformed
}

// column converts the cells of a column, at some rows or, if rows is nil, at all.
func (b *block) column(col int, t *types.Type, rows []int32) *vector.Vector {
	if rows == nil {
		rows = vector.Sequence(b.arena, 0, len(b.records))
	}
	switch t.Kind {
	case types.KindString, types.KindBinary:
		return b.strings(col, t, rows)
	case types.KindBoolean:
		return convert(b, col, t, rows, parseBool)
	case types.KindByte:
		return convert(b, col, t, rows, inRangeOf[int8](textual.ParseLong))
	case types.KindShort:
		return convert(b, col, t, rows, inRangeOf[int16](textual.ParseLong))
	case types.KindInt:
		return convert(b, col, t, rows, parseInt)
	case types.KindLong:
		return convert(b, col, t, rows, textual.ParseLong)
	case types.KindFloat:
		return convert(b, col, t, rows, func(text string) (float32, bool) {
			x, ok := b.parseFloat(text, 32)
			return float32(x), ok
		})
	case types.KindDouble:
		return convert(b, col, t, rows, func(text string) (float64, bool) { return b.parseFloat(text, 64) })
	case types.KindDecimal:
		return b.decimals(col, t, rows)
	case types.KindDate:
		return convert(b, col, t, rows, b.Times.Date)
	case types.KindInterval:
		return b.intervals(col, rows)
	case types.KindYearMonth:
		return convert(b, col, t, rows, inRangeOf[int32](b.Times.Parser(t)))
	default:
		return convert(b, col, t, rows, b.Times.Parser(t))
	}
}

func convert[T vector.Fixed](b *block, col int, t *types.Type, rows []int32, parse func(string) (T, bool)) *vector.Vector {
	out, values := vector.Make[T](b.arena, t, len(rows))
	cells := b.cells[col:]
	heap := b.heap
	width := b.width
	null := b.null
	for i, row := range rows {
		cell := cells[int(row)*width]
		text := cell.In(heap)
		var ok bool
		if cell == (vector.Span{}) || text == null {
			values[i] = *new(T)
			out.SetNull(i)
		} else if values[i], ok = parse(text); !ok {
			values[i] = *new(T)
			out.SetNull(i)
			b.malformed.Set(int(row))
			b.err = cmp.Or(b.err, b.Times.CheckMalformed(t, text))
		}
	}
	return out
}

func (b *block) decimals(col int, t *types.Type, rows []int32) *vector.Vector {
	if t.Precision > decimal.MaxNarrowPrecision {
		parse := func(text string) (decimal.Int128, bool) { return textual.ParseDecimal(b.locale.Normalize(text), t) }
		return convert(b, col, t, rows, parse).Narrow(b.arena)
	}
	return convert(b, col, t, rows, func(text string) (int64, bool) {
		x, ok := textual.ParseDecimal(b.locale.Normalize(text), t)
		return int64(x.Lo), ok
	})
}

// intervals gives NULL for what is not a calendar interval, and as in Spark does not call that malformed.
func (b *block) intervals(col int, rows []int32) *vector.Vector {
	texts := b.strings(col, types.String, rows)
	out := vector.New(b.arena, types.Interval, len(rows))
	for row := range rows {
		if texts.IsNull(row) {
			out.AppendNull()
		} else {
			textual.AppendInterval(out, texts.Str(row))
		}
	}
	return out
}

func (b *block) strings(col int, t *types.Type, rows []int32) *vector.Vector {
	out, spans := vector.Make[vector.Span](b.arena, t, len(rows))
	out.Heap = b.heap
	for i, row := range rows {
		cell := b.cells[int(row)*b.width+col]
		spans[i] = cell
		if cell == (vector.Span{}) || cell.In(b.heap) == b.null {
			out.SetNull(i)
		}
	}
	return b.repairUTF8(out)
}

// repairUTF8 replaces bytes that are not UTF-8, as decoding them in Java does.
func (b *block) repairUTF8(v *vector.Vector) *vector.Vector {
	if b.validUTF8 {
		return v
	}
	out := vector.New(b.arena, v.Type, v.Len)
	for row := range v.Len {
		out.AppendString(textual.ValidUTF8(v.Str(row)))
	}
	out.Nulls = v.Nulls
	return out
}

// corruptColumn returns the text of the malformed records, once every other column has been converted.
func (b *block) corruptColumn() *vector.Vector {
	out := vector.Of(types.String, b.records)
	out.Heap = b.heap
	out.Nulls = vector.NewBitmap(b.arena, out.Len)
	for row := range out.Len {
		if !b.malformed.Get(row) {
			out.Nulls.Set(row)
		}
	}
	return b.repairUTF8(out)
}

func parseBool(text string) (value, ok bool) {
	value = strings.EqualFold(text, "true")
	return value, value || strings.EqualFold(text, "false")
}

// parseInt is inRangeOf[int32](textual.ParseLong) without a second indirect call for each value.
func parseInt(text string) (int32, bool) {
	x, ok := textual.ParseLong(text)
	return int32(x), ok && int64(int32(x)) == x
}

func inRangeOf[T int8 | int16 | int32](parse func(string) (int64, bool)) func(string) (T, bool) {
	return func(text string) (T, bool) {
		x, ok := parse(text)
		return T(x), ok && int64(T(x)) == x
	}
}

func (f *Format) parseFloat(text string, bits int) (float64, bool) {
	switch text {
	case f.nan:
		return math.NaN(), true
	case f.inf:
		return math.Inf(1), true
	case f.negativeInf:
		return math.Inf(-1), true
	}
	return textual.ParseFloat(text, bits)
}

func (b *block) countMalformed() (count int) {
	for _, word := range b.malformed {
		count += bits.OnesCount64(word)
	}
	return count
}

// firstMalformed returns the first malformed record, or "".
func (b *block) firstMalformed() string {
	for row, record := range b.records {
		if b.malformed.Get(row) {
			return record.In(b.heap)
		}
	}
	return ""
}
