package parquet

import (
	"cmp"
	"slices"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
)

// Pushes implements files.Format.
func (f *Format) Pushes(filter table.Filter) bool {
	return pushFilters.In(f.conf) && !slices.ContainsFunc(files.Tests(filter), isBeyondBounds)
}

// isBeyondBounds reports whether a minimum and a maximum can hardly ever decide a test.
func isBeyondBounds(test table.Filter) bool {
	isSubstringTest := test.Op == table.StringEndsWith || test.Op == table.StringContains
	return isSubstringTest || (test.Type != nil && test.Type.IsContainer())
}

// pruner finds the rows of a file that may pass a scan's filters.
type pruner struct {
	file         *file
	filters      []table.Filter
	statsReaders map[string]*statsReader // by pathKey
}

func pathKey(f table.Filter) string { return SummaryKey(f.Path) }

func (b *binder) newPruner(read *files.Read) *pruner {
	p := &pruner{file: b.file, filters: read.Filters, statsReaders: map[string]*statsReader{}}
	for _, filter := range read.Filters {
		for _, test := range files.Tests(filter) {
			sr := b.statsReaderOf(read.Stored, test.Path)
			if sr == nil {
				continue
			}
			if sr.node == nil || test.Type == nil || test.Type.Equal(sr.typ) {
				p.statsReaders[pathKey(test)] = sr
			}
		}
	}
	return p
}

// boundsByPath is what is known of the tested columns in some rows.
type boundsByPath map[string]files.Bounds

func (p *pruner) mayMatch(known boundsByPath) bool {
	return files.MayMatch(p.filters, func(test table.Filter) files.Bounds { return known[pathKey(test)] })
}

// prune returns the parts of a range that may match, by the statistics of its row group and then of its pages.
func (p *pruner) prune(group *rowGroup, share rowRange) ([]rowRange, error) {
	known := make(boundsByPath, len(p.statsReaders))
	for key, sr := range p.statsReaders {
		known[key] = files.Exactly(nil)
		if sr.node != nil {
			known[key] = sr.bounds(&group.chunks[sr.node.leaf].stats, group.rows)
		}
	}
	if !p.mayMatch(known) {
		return nil, nil
	}

	ranges := []rowRange{share}
	if group.rows <= vector.BatchSize { // Reading the page index would cost more than it could save.
		return ranges, nil
	}
	for key, sr := range p.statsReaders {
		if sr.node == nil || sr.convert == nil || !p.pagesMayHelp(key, known[key]) {
			continue
		}
		pages, err := p.pageIndex(&group.chunks[sr.node.leaf], group.rows)
		if err != nil {
			return nil, err
		}
		ofChunk := known[key]
		for i, page := range pages {
			rows := rowRange{lo: page.firstRow, hi: group.rows}
			if i+1 < len(pages) {
				rows.hi = pages[i+1].firstRow
			}
			known[key] = sr.pageBounds(&page, rows.hi-rows.lo)
			if !p.mayMatch(known) {
				ranges = subtractRange(ranges, rows)
			}
		}
		known[key] = ofChunk
	}
	return ranges, nil
}

// pagesMayHelp reports whether the pages of a column could tell more than its chunk has.
func (p *pruner) pagesMayHelp(key string, ofChunk files.Bounds) bool {
	return slices.ContainsFunc(files.Tests(table.Filter{Operands: p.filters}), func(test table.Filter) bool {
		return pathKey(test) == key && (test.Op != table.IsNotNull || !ofChunk.NoNulls)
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

// subtractRange takes a gap out of ascending ranges.
func subtractRange(ranges []rowRange, gap rowRange) []rowRange {
	from, _ := slices.BinarySearchFunc(ranges, gap.lo+1, func(r rowRange, row int64) int { return cmp.Compare(r.hi, row) })
	to, _ := slices.BinarySearchFunc(ranges, gap.hi, func(r rowRange, row int64) int { return cmp.Compare(r.lo, row) })
	if from >= to {
		return ranges
	}
	ends := []rowRange{{ranges[from].lo, gap.lo}, {gap.hi, ranges[to-1].hi}}
	return slices.Replace(ranges, from, to, slices.DeleteFunc(ends, func(r rowRange) bool { return r.lo >= r.hi })...)
}
