package parquet

import (
	"cmp"
	"math"
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
)

// Pushes implements files.Format.
func (f *Format) Pushes(filter table.Filter) bool {
	return pushFilters.In(f.conf) && !slices.ContainsFunc(files.Tests(filter), func(test table.Filter) bool {
		if test.Op == table.StringEndsWith || test.Op == table.StringContains {
			return true // Bounds next to never decide these.
		}
		return test.Type != nil && (test.Type.IsNested() || test.Type.Kind == types.KindVariant)
	})
}

// gauge reads a leaf's statistics as values of a wanted type.
type gauge struct {
	node    *node // nil if the file lacks the column
	typ     *types.Type
	convert converter // nil if the order of the stored values is not that of the type
	ordered bool      // the writer has declared the order of min_value and max_value
}

// gaugeOf returns nil if nothing can be known of the field at a path.
func (b *binder) gaugeOf(schema *types.Type, path []string) *gauge {
	g := &gauge{node: b.file.root, typ: schema}
	for _, name := range path {
		i := slices.IndexFunc(g.typ.Fields, func(f types.Field) bool { return f.Name == name })
		if i < 0 || g.node.physical != groupType || g.node.logical != noLogical {
			return nil
		}
		var err error
		if g.node, err = b.find(g.node, g.typ.Fields[i]); err != nil {
			return nil
		}
		g.typ = g.typ.Fields[i].Type
		if g.node == nil {
			return g
		}
	}
	n := g.node
	if n.physical == groupType || n.rep > 0 {
		return nil
	}
	g.convert = converterOf(n, g.typ, b.calendars)
	if g.convert == nil {
		return nil
	}
	// Read as a type that is too narrow for them, integers wrap round.
	bits := cmp.Or(n.bits, 8*n.width())
	if n.unsigned {
		bits++
	}
	wraps := (n.physical == int32Type || n.physical == int64Type) && g.typ.Kind != types.KindDecimal && 8*g.typ.Width() < bits
	g.ordered = len(b.file.orders) == len(b.file.leaves)
	unknownOrder := g.ordered && !n.isOrderedBy(b.file.orders[n.leaf])
	if wraps || unknownOrder || n.physical == int96Type || (n.logical == logDecimal && vector.LayoutOf(g.typ) == vector.Bytes) {
		g.convert = nil
	}
	return g
}

func (n *node) isFloating() bool { return n.physical == floatType || n.physical == doubleType }

// isOrderedBy reports whether bounds that follow an order enclose the leaf's values as Spark compares them, NaN aside.
func (n *node) isOrderedBy(order int) bool {
	return order == typeOrder || (order == totalOrder && n.isFloating())
}

// extremes returns the least and greatest value that the statistics state, or nil.
func (g *gauge) extremes(s *statistics) (lo, hi any) {
	signedOrder := g.node.physical < byteArray && !g.node.unsigned
	if g.convert == nil || ((s.signed || !g.ordered) && !signedOrder) {
		return nil, nil
	}
	return g.value(s.min), g.value(s.max)
}

func (g *gauge) value(stored []byte) any {
	r := raw{n: 1, data: stored}
	if g.node.physical == byteArray {
		r.data = vector.BytesOf([]vector.Span{{Len: uint32(len(stored))}})
		r.heap = stored
	}
	if stored == nil || len(r.data) != g.node.width() {
		return nil
	}
	v, err := g.convert(nil, r)
	if err != nil {
		return nil
	}
	return v.Value(0)
}

func (g *gauge) bounds(s *statistics, rows int64) files.Bounds {
	b := files.Bounds{NoNulls: s.nulls == 0 || g.node.def == 0, AllNulls: s.nulls == rows && g.node.def > 0}
	b.Min, b.Max = g.extremes(s)
	if g.typ.IsFloating() {
		// Writers leave NaN, Spark's greatest value, out of the maximum, or let it spoil both ends.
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

func isNaN(value any) bool {
	single, _ := value.(float32)
	double, _ := value.(float64)
	return math.IsNaN(float64(single) + double)
}

// pruner finds the rows of a file that may pass a scan's filters.
type pruner struct {
	file    *file
	filters []table.Filter
	gauges  map[string]*gauge
}

func pathKey(f table.Filter) string { return SummaryKey(f.Path) }

func (b *binder) newPruner(read *files.Read) *pruner {
	p := &pruner{file: b.file, filters: read.Filters, gauges: map[string]*gauge{}}
	for _, filter := range read.Filters {
		for _, test := range files.Tests(filter) {
			if g := b.gaugeOf(read.Stored, test.Path); g != nil && (g.node == nil || test.Type == nil || test.Type.Equal(g.typ)) {
				p.gauges[pathKey(test)] = g
			}
		}
	}
	return p
}

// prune returns the parts of a range that the statistics of its row group, and then of its pages, leave.
func (p *pruner) prune(group *rowGroup, share rowRange) ([]rowRange, error) {
	known := make(map[string]files.Bounds, len(p.gauges))
	for key, g := range p.gauges {
		known[key] = files.Exactly(nil)
		if g.node != nil {
			known[key] = g.bounds(&group.chunks[g.node.leaf].stats, group.rows)
		}
	}
	boundsOf := func(test table.Filter) files.Bounds { return known[pathKey(test)] }
	if !files.MayMatch(p.filters, boundsOf) {
		return nil, nil
	}
	ranges := []rowRange{share}
	for key, g := range p.gauges {
		if g.node == nil || g.convert == nil || group.rows <= vector.BatchSize || !p.narrows(key, known[key]) {
			continue
		}
		pages, err := p.pageIndex(&group.chunks[g.node.leaf], group.rows)
		if err != nil {
			return nil, err
		}
		whole := known[key]
		for i, page := range pages {
			end := group.rows
			if i+1 < len(pages) {
				end = pages[i+1].firstRow
			}
			known[key] = g.bounds(&page.stats, end-page.firstRow)
			if page.allNull {
				// Some writers also mark as NULL a page for which they have no statistics.
				known[key] = files.Bounds{AllNulls: known[key].AllNulls}
			}
			if !files.MayMatch(p.filters, boundsOf) {
				ranges = without(ranges, rowRange{page.firstRow, end})
			}
		}
		known[key] = whole
	}
	return ranges, nil
}

// narrows reports whether the pages of a column could tell more than its chunk has.
func (p *pruner) narrows(key string, whole files.Bounds) bool {
	return slices.ContainsFunc(files.Tests(table.Filter{Operands: p.filters}), func(test table.Filter) bool {
		return pathKey(test) == key && (test.Op != table.IsNotNull || !whole.NoNulls)
	})
}

// pageIndex returns nil if the chunk has no index that can be used.
func (p *pruner) pageIndex(c *chunk, rows int64) ([]pageEntry, error) {
	if c.offsetIndex.size <= 0 || c.columnIndex.size <= 0 {
		return nil, nil
	}
	offsets, bounds, err := p.file.fetchPageIndex(c)
	if err != nil {
		return nil, err
	}
	return readPageIndex(offsets, bounds, rows), nil
}

// without takes a gap out of ascending ranges.
func without(ranges []rowRange, gap rowRange) []rowRange {
	from, _ := slices.BinarySearchFunc(ranges, gap.lo+1, func(r rowRange, row int64) int { return cmp.Compare(r.hi, row) })
	to, _ := slices.BinarySearchFunc(ranges, gap.hi, func(r rowRange, row int64) int { return cmp.Compare(r.lo, row) })
	if from >= to {
		return ranges
	}
	ends := []rowRange{{ranges[from].lo, gap.lo}, {gap.hi, ranges[to-1].hi}}
	return slices.Replace(ranges, from, to, slices.DeleteFunc(ends, func(r rowRange) bool { return r.lo >= r.hi })...)
}
