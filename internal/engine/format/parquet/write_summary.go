package parquet

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/table"
)

// Summary has the statistics of a written file's columns and fields of structs that are not nested themselves,
// by SummaryKey. A field is also NULL where a struct around it is. The minimum and maximum of a string
// enclose its values and need not be among them.
type Summary map[string]table.ColumnStats

// SummaryKey returns the key of a column, which is its name, or of a field in it.
func SummaryKey(path []string) string { return strings.Join(path, "\x00") }

func (w *writer) Summary() any {
	summary := Summary{}
	b := w.newBinder(&file{footer: &w.footer})
	w.summarize(summary, &b, w.schema, nil)
	return summary
}

func (w *writer) summarize(summary Summary, b *binder, t *types.Type, path []string) {
	if t.Kind == types.KindStruct {
		for _, field := range t.Fields {
			w.summarize(summary, b, field.Type, append(slices.Clip(path), field.Name))
		}
		return
	}
	sr := b.statsReaderOf(w.schema, path)
	if sr == nil || sr.node == nil {
		return
	}
	stats := sr.extend(table.ColumnStats{}, w.groups)
	for _, group := range w.groups {
		// One chunk with values but without bounds leaves the file without them.
		if s := group.chunks[sr.node.leaf].stats; s.max == nil && s.nulls < group.rows {
			stats.Min, stats.Max = nil, nil
		}
	}
	summary[SummaryKey(path)] = stats
}
