package delta

import (
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"vonk/internal/engine/calendar"
	"vonk/internal/engine/decimal"
	"vonk/internal/engine/source"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/source/parquet"
	"vonk/internal/engine/types"
)

const (
	// indexedColumns is how many columns get statistics, as in Delta's own writer.
	indexedColumns = 32
	// exactDigits is what survives in writers that put a decimal's bounds through a double.
	exactDigits = 15
)

// fileStats is the statistics of a file. The maps nest as the columns do.
type fileStats struct {
	Rows  *int64         `json:"numRecords"`
	Min   map[string]any `json:"minValues"`
	Max   map[string]any `json:"maxValues"`
	Nulls map[string]any `json:"nullCount"`
}

var utc = calendar.ZoneOf(time.UTC)

// keep is false if a file's statistics show that none of its rows passes the filters.
func (c *codec) keep(file *files.File, filters []source.Filter) bool {
	if len(filters) == 0 {
		return true
	}
	var stats fileStats
	decoder := json.NewDecoder(strings.NewReader(c.added[file].Stats))
	decoder.UseNumber()
	return decoder.Decode(&stats) != nil || files.MayMatch(filters, func(test source.Filter) files.Bounds { return c.snapshot.bounds(&stats, test) })
}

func (s *snapshot) bounds(stats *fileStats, test source.Filter) (b files.Bounds) {
	t, found := s.schema, [3]any{stats.Min, stats.Max, stats.Nulls}
	for _, name := range test.Path {
		at := fieldNamed(t, name)
		if at < 0 {
			return b
		}
		for i := range found {
			object, _ := found[i].(map[string]any)
			found[i] = object[s.storedName(t.Fields[at])]
		}
		t = t.Fields[at].Type
	}
	if test.Type != nil && !test.Type.Equal(t) {
		return b
	}
	if count, ok := found[2].(json.Number); ok {
		nulls, err := count.Int64()
		b.NoNulls, b.AllNulls = err == nil && nulls == 0, err == nil && stats.Rows != nil && nulls == *stats.Rows
	}
	b.Min, b.Max = boundOf(found[0], t), boundOf(found[1], t)
	// Writers cut strings short, and timestamps to milliseconds.
	switch greatest := b.Max.(type) {
	case string:
		b.Max = greatest + "\xff"
	case int64:
		if t.Kind != types.KindLong {
			b.Max = greatest + 1000
		}
	}
	return b
}

// boundOf returns nil for a bound that cannot be trusted: those of floats leave out NaN, for one.
func boundOf(stated any, t *types.Type) any {
	text, isText := stated.(string)
	if number, ok := stated.(json.Number); ok {
		text = string(number)
	}
	switch {
	case t.Kind == types.KindString && isText && !strings.ContainsRune(text, utf8.RuneError):
		return text
	case t.IsIntegral(), t.Kind == types.KindDecimal && t.Precision <= exactDigits, t.Kind == types.KindDate, t.Kind == types.KindTimestamp, t.Kind == types.KindTimestampNTZ:
		value, _ := files.ParsePartitionValue(text, types.Field{Type: t}, utc)
		return value
	}
	return nil
}

// statsOf spells the statistics of a written file.
func statsOf(file *files.Written, stored *types.Type) (string, error) {
	stats := fileStats{Rows: &file.Rows, Min: map[string]any{}, Max: map[string]any{}, Nulls: map[string]any{}}
	for _, field := range stored.Fields[:min(len(stored.Fields), indexedColumns)] {
		column, ok := file.Summary.(parquet.Summary)[field.Name]
		if !ok {
			continue
		}
		stats.Nulls[field.Name] = column.Nulls
		if lo, hi := spellBound(column.Min, field.Type), spellBound(column.Max, field.Type); lo != nil && hi != nil {
			stats.Min[field.Name], stats.Max[field.Name] = lo, hi
		}
	}
	text, err := json.Marshal(stats)
	return string(text), err
}

func spellBound(value any, t *types.Type) any {
	inCommonEra := func(at time.Time, layout string) any {
		if at = at.UTC(); at.Year() < 1 || at.Year() > 9999 {
			return nil
		}
		return at.Format(layout)
	}
	switch {
	case value == nil:
	case t.IsIntegral(), t.Kind == types.KindString && utf8.ValidString(value.(string)):
		return value
	case t.IsFloating():
		if _, infinite := json.Marshal(value); infinite == nil {
			return value
		}
	case t.Kind == types.KindDecimal:
		return json.Number(value.(decimal.Int128).Format(t.Scale))
	case t.Kind == types.KindDate:
		return inCommonEra(time.Unix(int64(value.(int32))*86400, 0), time.DateOnly)
	case t.Kind == types.KindTimestamp:
		return inCommonEra(time.UnixMicro(value.(int64)), "2006-01-02T15:04:05.000Z")
	case t.Kind == types.KindTimestampNTZ:
		return inCommonEra(time.UnixMicro(value.(int64)), "2006-01-02T15:04:05.000")
	}
	return nil
}
