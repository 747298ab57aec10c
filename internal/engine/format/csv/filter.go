package csv

import (
	"slices"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/table"
)

// Pushes implements files.Format.
func (f *Format) Pushes(filter table.Filter) bool {
	return f.CanPush(filter, pushesFilters, f.Options.Conf)
}

// firstFailure returns the first malformed record of the batch that Spark would not have filtered out.
func (r *reader) firstFailure() (row int, found bool) {
	b := &r.block
	for row := range b.records {
		if b.malformed.Get(row) && !r.isFilteredOut(row) {
			return row, true
		}
	}
	return 0, false
}

// isFilteredOut tests each filter at the last of its columns, provided that the record has a value there
// which fits. Other values that do not fit count as NULL.
func (r *reader) isFilteredOut(row int) bool {
	values := map[string]any{}
	for col, field := range r.wanted.Fields {
		values[field.Name] = r.decoded.Cols[col].Value(row)
	}
	return slices.ContainsFunc(r.filters, func(filter table.Filter) bool {
		names := textual.FilterColumns(filter)
		last := -1
		for col, field := range r.wanted.Fields {
			if slices.Contains(names, field.Name) && (last < 0 || r.positions[col] > r.positions[last]) {
				last = col
			}
		}
		return last >= 0 && r.fits(row, last) && textual.FailsFilter(filter, values)
	})
}

// fits reports whether a record has a value for a column, which converts to its type.
func (r *reader) fits(row, col int) bool {
	if length, isShort := r.shortLengths[row]; isShort && r.positions[col] >= length {
		return false
	}
	trial := r.block
	trial.malformed = vector.NewBitmap(trial.arena, len(trial.records))
	trial.column(r.positions[col], r.wanted.Fields[col].Type, []int32{int32(row)})
	return !trial.malformed.Get(row)
}
