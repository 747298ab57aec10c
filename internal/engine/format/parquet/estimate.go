package parquet

import (
	"context"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

const (
	// sampledFiles is how many footers an estimate reads.
	sampledFiles = 16
	// Writers give up on a dictionary at about a mebibyte, so one near that size may lack values.
	fullDictionarySize = 900 << 10
	// A chunk with this many rows for each distinct value is assumed to have all the values of its column.
	saturatedRepeats = 50
)

// Stats implements files.Format. A file that cannot be read is left for the scan to report.
func (f *Format) Stats(ctx context.Context, all []*files.File, schema *types.Type) table.Stats {
	sample := files.Sample(all, sampledFiles)
	opened := make([]*file, len(sample))
	_ = storage.Each(all[0].Store, len(sample), func(i int) error {
		opened[i], _ = f.open(ctx, sample[i], &allocator{}, new(int64))
		return nil
	})

	stats := table.Stats{Columns: map[string]table.ColumnStats{}}
	growth := map[string]float64{}
	var sampledBytes int64
	for i, in := range opened {
		if in == nil {
			continue
		}
		b := f.newBinder(in)
		for _, field := range schema.Fields {
			sr := b.statsReaderOf(schema, []string{field.Name})
			if sr == nil || sr.node == nil {
				continue
			}
			column, seen := stats.Columns[field.Name]
			if !seen {
				column.Distinct, growth[field.Name] = sr.distinct(in)
			}
			stats.Columns[field.Name] = sr.extend(column, in.groups)
		}
		stats.Rows += in.countRows()
		sampledBytes += sample[i].Size
		_ = in.close() // Nothing was written.
	}

	scale := 1.0
	if len(sample) < len(all) && sampledBytes > 0 {
		scale = float64(files.TotalSize(all)) / float64(sampledBytes)
	}
	stats.Rows = int64(float64(stats.Rows) * scale)
	for name, column := range stats.Columns {
		column.Nulls = int64(float64(column.Nulls) * scale)
		column.Distinct = max(column.Distinct, int64(growth[name]*float64(stats.Rows)))
		stats.Columns[name] = column
	}
	return stats
}

// extend adds the NULLs and the bounds of some row groups to a column's statistics.
func (sr *statsReader) extend(column table.ColumnStats, groups []rowGroup) table.ColumnStats {
	for _, group := range groups {
		s := &group.chunks[sr.node.leaf].stats
		column.Nulls += max(s.nulls, 0)
		lo, hi := sr.extremes(s)
		if lo != nil && (column.Min == nil || files.Compare(lo, column.Min) < 0) {
			column.Min = lo
		}
		if hi != nil && (column.Max == nil || files.Compare(hi, column.Max) > 0) {
			column.Max = hi
		}
	}
	return column
}

// distinct returns the size of the dictionary of a column's first chunk, or 0. If the chunk repeats its
// values often, and has the range of the last chunk, other chunks are assumed to bring no new ones.
// Otherwise growth is the new values that each row brings.
func (sr *statsReader) distinct(in *file) (entries int64, growth float64) {
	if len(in.groups) == 0 {
		return 0, 0
	}
	first, last := &in.groups[0], &in.groups[len(in.groups)-1]
	chunk := &first.chunks[sr.node.leaf]
	_, firstMax := sr.extremes(&chunk.stats)
	lastMin, _ := sr.extremes(&last.chunks[sr.node.leaf].stats)
	clustered := firstMax != nil && lastMin != nil && files.Compare(firstMax, lastMin) < 0

	entries = chunk.stats.distinct
	if entries <= 0 {
		entries = dictionaryEntries(in, sr.node)
	}
	if clustered || entries*saturatedRepeats > first.rows {
		growth = float64(entries) / float64(max(first.rows, 1))
	}
	return entries, growth
}

// dictionaryEntries reads the header of a leaf's first dictionary. It returns 0 unless that probably has all the chunk's values.
func dictionaryEntries(in *file, leaf *node) int64 {
	c := column{file: in, node: leaf, readAhead: usualHeaderSize}
	defer c.close()
	if c.begin(&in.groups[0]) != nil || c.chunk.start >= c.chunk.firstData {
		return 0
	}
	p, err := c.nextHeader()
	if err != nil || p.kind != dictionaryPage || p.plainSize >= fullDictionarySize {
		return 0
	}
	return int64(p.values)
}
