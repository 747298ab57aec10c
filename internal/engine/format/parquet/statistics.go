package parquet

import (
	"cmp"
	"math"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
)

// statsReader reads a leaf's statistics as values of a wanted type.
type statsReader struct {
	node    *node // nil if the file lacks the column
	typ     *types.Type
	convert converter // nil if the order of the stored values is not that of the type
	ordered bool      // the writer has declared the order of min_value and max_value
}

// statsReaderOf returns nil if nothing can be known of the field at a path.
func (b *binder) statsReaderOf(schema *types.Type, path []string) *statsReader {
	sr := &statsReader{node: b.file.root, typ: schema}
	for _, name := range path {
		i := sr.typ.FieldIndex(name)
		if i < 0 || sr.node.physical != groupType || sr.node.logical != noLogical {
			return nil
		}
		var err error
		if sr.node, err = b.find(sr.node, sr.typ.Fields[i]); err != nil {
			return nil
		}
		sr.typ = sr.typ.Fields[i].Type
		if sr.node == nil {
			return sr
		}
	}

	n := sr.node
	if n.physical == groupType || n.rep > 0 {
		return nil
	}
	sr.convert = converterOf(n, sr.typ, b.calendars)
	if sr.convert == nil {
		return nil
	}
	sr.ordered = len(b.file.orders) == len(b.file.leaves)
	hasUnknownOrder := sr.ordered && !n.isOrderedBy(b.file.orders[n.leaf])
	if hasUnknownOrder || !keepsOrder(n, sr.typ) {
		sr.convert = nil
	}
	return sr
}

// keepsOrder reports whether a leaf's values, read as a type, sort as its statistics do.
func keepsOrder(n *node, t *types.Type) bool {
	if n.isInteger() && t.Kind != types.KindDecimal {
		// Integers wrap around in a type that is too narrow for them.
		bits := cmp.Or(n.bits, 8*n.width())
		if n.unsigned {
			bits++
		}
		return 8*t.Width() >= bits
	}
	isDecimalAsBytes := n.logical == logDecimal && t.IsStringOrBinary()
	return n.physical != int96Type && !isDecimalAsBytes
}

// isOrderedBy reports whether bounds that follow an order enclose the leaf's values as Spark compares them, NaN aside.
func (n *node) isOrderedBy(order int) bool {
	return order == typeOrder || (order == totalOrder && n.isFloating())
}

// extremes returns the least and greatest value that the statistics state, or nil.
func (sr *statsReader) extremes(s *statistics) (lo, hi any) {
	// Old writers compared everything as signed numbers or signed bytes.
	mayBeSigned := s.signed || !sr.ordered
	needsUnsigned := sr.node.isBytes() || sr.node.unsigned
	if sr.convert == nil || (mayBeSigned && needsUnsigned) {
		return nil, nil
	}
	return sr.value(s.min), sr.value(s.max)
}

func (sr *statsReader) value(stored []byte) any {
	r := raw{n: 1, data: stored}
	if sr.node.physical == byteArray {
		r.data = vector.BytesOf([]vector.Span{{Len: uint32(len(stored))}})
		r.heap = stored
	}
	if stored == nil || len(r.data) != sr.node.width() {
		return nil
	}
	v, err := sr.convert(nil, r)
	if err != nil {
		return nil
	}
	return v.Value(0)
}

func (sr *statsReader) bounds(s *statistics, rows int64) files.Bounds {
	b := files.Bounds{NoNulls: s.nulls == 0 || sr.node.def == 0, AllNulls: s.nulls == rows && sr.node.def > 0}
	b.Min, b.Max = sr.extremes(s)
	if sr.typ.IsFloating() {
		// Writers leave NaN, Spark's greatest value, out of the maximum, or let it replace both ends.
		if isNaN(b.Min) || isNaN(b.Max) {
			b.Min = nil
		}
		if !s.hasNaNCount || s.nans != 0 || isNaN(b.Max) {
			b.Max = nil
		}
	}
	if b.Min != nil && b.Max != nil && files.Compare(b.Min, b.Max) > 0 {
		b.Min, b.Max = nil, nil
	}
	return b
}

func (sr *statsReader) pageBounds(page *pageEntry, rows int64) files.Bounds {
	bounds := sr.bounds(&page.stats, rows)
	if page.allNull {
		// Some writers also mark as NULL a page for which they have no statistics.
		return files.Bounds{AllNulls: bounds.AllNulls}
	}
	return bounds
}

func isNaN(value any) bool {
	single, _ := value.(float32)
	double, _ := value.(float64)
	return math.IsNaN(float64(single) + double)
}
