package files

import (
	"context"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/table"
)

// Stats implements table.Table.
func (t *Table) Stats(ctx context.Context) table.Stats {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stats != nil {
		return *t.stats
	}
	stats := t.readStats(ctx)
	if ctx.Err() == nil { // What a cancelled query saw is incomplete, and must not guide the next one.
		t.stats = &stats
	}
	return stats
}

func (t *Table) readStats(ctx context.Context) (stats table.Stats) {
	files := t.Index.All()
	if len(files) > 0 {
		stats = t.Format.Stats(ctx, files, t.Stored)
	}
	stats.Bytes = TotalSize(files)
	if stats.Columns == nil {
		stats.Columns = map[string]table.ColumnStats{}
	}
	for col, key := range t.Keys {
		stats.Columns[key.Name] = keyStats(t.Partitions.Cols[col], stats.Rows)
	}
	return stats
}

// keyStats describes a partition column, assuming that all partitions have the same number of rows.
func keyStats(values *vector.Vector, rows int64) table.ColumnStats {
	var stats table.ColumnStats
	distinct := map[any]bool{}
	for row := range values.Len {
		value := values.Value(row)
		if value == nil {
			stats.Nulls += rows / int64(values.Len)
			continue
		}
		distinct[value] = true
		if stats.Min == nil || Compare(value, stats.Min) < 0 {
			stats.Min = value
		}
		if stats.Max == nil || Compare(value, stats.Max) > 0 {
			stats.Max = value
		}
	}
	stats.Distinct = int64(len(distinct))
	return stats
}

// TotalSize returns the bytes of the files.
func TotalSize(files []*File) int64 {
	var size int64
	for _, file := range files {
		size += file.Size
	}
	return size
}

// Sample returns at most n files, spread evenly from the first to the last.
func Sample(files []*File, n int) []*File {
	if len(files) <= n {
		return files
	}
	sample := make([]*File, n)
	for i := range sample {
		sample[i] = files[i*(len(files)-1)/max(n-1, 1)]
	}
	return sample
}
