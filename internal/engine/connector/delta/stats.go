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
	// exactDigits is how many digits stay exact in writers that convert a decimal's bounds to a double.
	exactDigits = 15
	// lastYear is the last that has four digits, which other readers of a date's text need.
	lastYear = 9999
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

// bounds returns what a file's statistics say about the column of a filter.
func (s *snapshot) bounds(stats *fileStats, test table.Filter) (b files.Bounds) {
	t := s.schema
	var least, greatest, nullCount any = stats.Min, stats.Max, stats.Nulls
	for _, name := range test.Path {
		at := fieldNamed(t, name)
		if at < 0 {
			return b
		}
		stored := s.storedName(t.Fields[at])
		least = member(least, stored)
		greatest = member(greatest, stored)
		nullCount = member(nullCount, stored)
		t = t.Fields[at].Type
	}
	if test.Type != nil && !test.Type.Equal(t) {
		return b
	}

	count, _ := nullCount.(json.Number)
	if nulls, err := count.Int64(); err == nil {
		b.NoNulls = nulls == 0
		b.AllNulls = stats.Rows != nil && nulls == *stats.Rows
	}

	b.Min, b.Max = parseBound(least, t), parseBound(greatest, t)
	// Writers truncate strings, and round timestamps down to milliseconds.
	if prefix, ok := b.Max.(string); ok {
		b.Max = prefix + "\xff"
	} else if micros, ok := b.Max.(int64); ok && t.IsTimestamp() {
		b.Max = micros + microsPerMilli
	}
	if t.Kind == types.KindTimestamp {
		b.Min, b.Max = shiftIfOld(b.Min, -time.Minute), shiftIfOld(b.Max, time.Minute)
	}
	return b
}

// parseBound returns nil for a bound that cannot be trusted. Those of floats, for example, leave out NaN.
func parseBound(stated any, t *types.Type) any {
	text, isText := stated.(string)
	if number, ok := stated.(json.Number); ok {
		text = string(number)
	}
	isExactDecimal := t.Kind == types.KindDecimal && t.Precision <= exactDigits
	switch {
	case t.Kind == types.KindString && isText && !strings.ContainsRune(text, utf8.RuneError):
		return text
	case t.IsIntegral(), isExactDecimal, t.IsDatetime():
		value, _ := files.ParsePartitionValue(text, types.Field{Type: t}, utc)
		return value
	}
	return nil
}

// shiftIfOld widens a bound that delta-spark may have written in local time, with the seconds of its offset left out.
func shiftIfOld(bound any, by time.Duration) any {
	if micros, ok := bound.(int64); ok && micros < wholeMinutesFrom {
		return micros + by.Microseconds()
	}
	return bound
}

// formatBound returns a bound as the JSON of statistics has it, or nil if that cannot hold it.
func formatBound(value any, t *types.Type) any {
	formatTime := func(at time.Time, layout string) any {
		at = at.UTC()
		if at.Year() < 1 || at.Year() > lastYear {
			return nil
		}
		return at.Format(layout)
	}
	switch {
	case value == nil:
	case t.IsIntegral(), t.Kind == types.KindString && utf8.ValidString(value.(string)):
		return value
	case t.IsFloating():
		if _, err := json.Marshal(value); err == nil { // It is neither infinite nor NaN.
			return value
		}
	case t.Kind == types.KindDecimal:
		return json.Number(value.(decimal.Int128).Format(t.Scale))
	case t.Kind == types.KindDate:
		return formatTime(time.Unix(int64(value.(int32))*int64(day/time.Second), 0), time.DateOnly)
	case t.Kind == types.KindTimestamp:
		return formatTime(time.UnixMicro(value.(int64)), "2006-01-02T15:04:05.000Z")
	case t.Kind == types.KindTimestampNTZ:
		return formatTime(time.UnixMicro(value.(int64)), "2006-01-02T15:04:05.000")
	}
	return nil
}
