package parquet

import (
	"context"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// sampledFiles is how many footers an estimate reads.
const sampledFiles = 16

// Stats implements files.Format. A file that cannot be read is left for the scan to report.
func (f *Format) Stats(ctx context.Context, all []*files.File, schema *types.Type) table.Stats {
	stats := table.Stats{Columns: map[string]table.ColumnStats{}}
	var sampled int64
	growth := map[string]float64{}
	sample := files.Sample(all, sampledFiles)
	opened := make([]*file, len(sample))
	_ = storage.Each(all[0].Store, len(sample), func(i int) error {
		opened[i], _ = f.open(ctx, sample[i], &lender{}, new(int64))
		return nil
	})
	for i, in := range opened {
		if in == nil {
			continue
		}
		b := binder{Format: f, file: in, calendars: f.calendarsOf(in.footer)}
		for _, field := range schema.Fields {
			if g := b.gaugeOf(schema, []string{field.Name}); g != nil && g.node != nil {
				column, seen := stats.Columns[field.Name]
				if !seen {
					column.Distinct, growth[field.Name] = g.distinct(in)
				}
				stats.Columns[field.Name] = g.extend(column, in.groups)
			}
		}
		for _, group := range in.groups {
			stats.Rows += group.rows
		}
		sampled += sample[i].Size
		_ = in.close() // Nothing was written.
	}
	if len(sample) < len(all) && sampled > 0 {
		scale := float64(files.TotalSize(all)) / float64(sampled)
		stats.Rows = int64(float64(stats.Rows) * scale)
		for name, column := range stats.Columns {
			column.Nulls = int64(float64(column.Nulls) * scale)
			stats.Columns[name] = column
		}
	}
	for name, column := range stats.Columns {
		column.Distinct = max(column.Distinct, int64(growth[name]*float64(stats.Rows)))
		stats.Columns[name] = column
	}
	return stats
}

func (g *gauge) extend(column table.ColumnStats, groups []rowGroup) table.ColumnStats {
	for _, group := range groups {
		s := &group.chunks[g.node.leaf].stats
		column.Nulls += max(s.nulls, 0)
		lo, hi := g.extremes(s)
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
// values often, and has the range of the last chunk, other chunks are taken to bring no new ones.
// Otherwise growth is the new values that each row brings.
func (g *gauge) distinct(in *file) (entries int64, growth float64) {
	if len(in.groups) == 0 {
		return 0, 0
	}
	first, last := &in.groups[0], &in.groups[len(in.groups)-1]
	chunk := &first.chunks[g.node.leaf]
	_, firstMax := g.extremes(&chunk.stats)
	lastMin, _ := g.extremes(&last.chunks[g.node.leaf].stats)
	clustered := firstMax != nil && lastMin != nil && files.Compare(firstMax, lastMin) < 0
	entries = chunk.stats.distinct
	if entries <= 0 && chunk.start < chunk.firstData {
		narrow := *in
		narrow.window = headerRoom
		c := column{file: &narrow, node: g.node}
		defer c.close()
		if c.begin(first) != nil {
			return 0, 0
		}
		// A writer gives up on a dictionary that has grown to about a mebibyte.
		if p, err := c.nextHeader(); err == nil && p.kind == dictionaryPage && p.plainSize < 900<<10 {
			entries = int64(p.values)
		}
	}
	entries = max(entries, 0)
	if clustered || entries*50 > first.rows {
		growth = float64(entries) / float64(max(first.rows, 1))
	}
	return entries, growth
}
