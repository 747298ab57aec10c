package delta

import (
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
)

const (
	// exactDigits is what survives in writers that put a decimal's bounds through a double.
	exactDigits = 15
	// wholeMinutesFrom is the start of 1973, in microseconds. Until 1972 some time zones had offsets with seconds.
	wholeMinutesFrom = 94_694_400_000_000
)

// fileStats is the statistics of a file. The maps nest as the columns do.
type fileStats struct {
	Rows  *int64         `json:"numRecords"`
	Min   map[string]any `json:"minValues,omitempty"`
	Max   map[string]any `json:"maxValues,omitempty"`
	Nulls map[string]any `json:"nullCount,omitempty"`
}

// decodeStats decodes a file's statistics, with their numbers as json.Number.
func (f *dataFile) decodeStats(into any) error {
	decoder := json.NewDecoder(strings.NewReader(f.Stats))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// rows returns how many rows the file has, deleted ones included, if its statistics say.
func (f *dataFile) rows() (count int64, known bool) {
	var stats struct {
		Rows *int64 `json:"numRecords"`
	}
	err := f.decodeStats(&stats)
	return orZero(stats.Rows), err == nil && stats.Rows != nil
}

var utc = calendar.ZoneOf(time.UTC)

// mayMatch is false if a file's statistics show that none of its rows passes the filters.
func (s *snapshot) mayMatch(file *dataFile, filters []table.Filter) bool {
	var stats fileStats
	if len(filters) == 0 || file.decodeStats(&stats) != nil {
		return true
	}
	return files.MayMatch(filters, func(test table.Filter) files.Bounds { return s.bounds(&stats, test) })
}

func (s *snapshot) bounds(stats *fileStats, test table.Filter) (b files.Bounds) {
	t, found := s.schema, [3]any{stats.Min, stats.Max, stats.Nulls}
	for _, name := range test.Path {
		at := fieldNamed(t, name)
		if at < 0 {
			return b
		}
		for i := range found {
			found[i] = member(found[i], s.storedName(t.Fields[at]))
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
	if t.Kind == types.KindTimestamp {
		b.Min, b.Max = shiftIfOld(b.Min, -time.Minute), shiftIfOld(b.Max, time.Minute)
	}
	return b
}

// shiftIfOld widens a bound that delta-spark may have spelled in local time, with the seconds of its offset left out.
func shiftIfOld(bound any, by time.Duration) any {
	if micros, ok := bound.(int64); ok && micros < wholeMinutesFrom {
		return micros + by.Microseconds()
	}
	return bound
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

func spellBound(value any, t *types.Type) any {
	inCommonEra := func(at time.Time, layout string) any {
		at = at.UTC()
		if at.Year() < 1 || at.Year() > 9999 {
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
