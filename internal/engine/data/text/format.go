// Package text prints and parses single values as Spark's casts do. The casts, show and the text formats share it.
package text

import (
	"fmt"
	"strconv"
	"time"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/variant"
	"vonk/internal/engine/data/vector"
)

// Formatter appends the text of a row of a vector. Tasks may share one.
type Formatter func(dst []byte, v *vector.Vector, row int) []byte

// Style is a way to spell values.
type Style uint8

// The styles.
const (
	Plain  Style = iota // as a cast to a string in ANSI mode
	Legacy              // as that cast otherwise: a tiny decimal has an exponent
	Show                // as DataFrame.show: NULL is in capitals, and binary is [0A FF]
)

// NewFormatter returns the formatter of a type, which also spells NULL.
func NewFormatter(t *types.Type, zone *time.Location, style Style) Formatter {
	return speller{style: style}.nullable(t, calendar.ZoneOf(zone))
}

// Spark2 says in which ways a cast to a string writes values as Spark 2 did.
type Spark2 struct {
	Brackets bool // structs and maps are in square brackets, and a NULL inside a value is left out
	Dates    bool // a year has no sign, and the calendar lacks ten days of October 1582
}

// NewCastFormatter returns the formatter of a cast to a string, which is not called for a NULL.
func NewCastFormatter(t *types.Type, zone *calendar.Zone, style Style, legacy Spark2) Formatter {
	return speller{style: style, legacy: legacy}.formatter(t, zone)
}

// speller makes formatters.
type speller struct {
	style  Style
	legacy Spark2
}

func (s speller) nullable(t *types.Type, zone *calendar.Zone) Formatter {
	format, null := s.formatter(t, zone), "null"
	switch {
	case s.style == Show:
		null = "NULL"
	case s.legacy.Brackets:
		null = ""
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		if v.IsNull(row) {
			return append(dst, null...)
		}
		return format(dst, v, row)
	}
}

var legacyDate, _ = calendar.CompileLegacyFormat("yyyy-MM-dd")

func spelling[T vector.Fixed](appendValue func([]byte, T) []byte) Formatter {
	return func(dst []byte, v *vector.Vector, row int) []byte { return appendValue(dst, vector.At[T](v, row)) }
}

func (s speller) formatter(t *types.Type, zone *calendar.Zone) Formatter {
	switch t.Kind {
	case types.KindNull, types.KindBoolean:
		return spelling(strconv.AppendBool)
	case types.KindFloat:
		return spelling(decimal.AppendFloat)
	case types.KindDouble:
		return spelling(decimal.AppendDouble)
	case types.KindDecimal:
		if s.style == Legacy {
			return func(dst []byte, v *vector.Vector, row int) []byte {
				return decimal.AppendScientific(dst, v.Decimal(row), t.Scale)
			}
		}
		return func(dst []byte, v *vector.Vector, row int) []byte { return v.Decimal(row).Append(dst, t.Scale) }
	case types.KindString, types.KindBinary:
		if s.style == Show && t.Kind == types.KindBinary {
			return func(dst []byte, v *vector.Vector, row int) []byte { return fmt.Appendf(dst, "[% X]", v.Str(row)) }
		}
		return func(dst []byte, v *vector.Vector, row int) []byte { return append(dst, v.Str(row)...) }
	case types.KindDate:
		if s.legacy.Dates {
			return spelling(legacyDate.AppendDate)
		}
		return spelling(calendar.AppendDate)
	case types.KindTimestamp:
		return spelling(func(dst []byte, x int64) []byte { return calendar.AppendTimestamp(dst, x, zone) })
	case types.KindTimestampNTZ:
		return s.formatter(types.Timestamp, calendar.UTC)
	case types.KindTime:
		return spelling(calendar.AppendTime)
	case types.KindYearMonth, types.KindDayTime:
		return func(dst []byte, v *vector.Vector, row int) []byte { return calendar.AppendInterval(dst, v.Int(row), t) }
	case types.KindInterval:
		return spelling(calendar.AppendCalendarInterval)
	case types.KindArray, types.KindMap, types.KindStruct:
		return s.nested(t, zone)
	case types.KindVariant:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return variant.At(v, row).AppendJSON(dst, calendar.UTC)
		}
	}
	return func(dst []byte, v *vector.Vector, row int) []byte { return strconv.AppendInt(dst, v.Int(row), 10) }
}

func (s speller) nested(t *types.Type, zone *calendar.Zone) Formatter {
	var members []Formatter
	for _, child := range t.Children() {
		members = append(members, s.nullable(child, zone))
	}
	brackets, between := "{}", ", "
	if t.Kind == types.KindArray || s.legacy.Brackets {
		brackets = "[]"
	}
	if t.Kind == types.KindMap {
		between = " -> "
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		v, lo := v.Locate(row)
		hi := lo + 1
		if t.Kind != types.KindStruct {
			lo, hi = v.Range(lo)
		}
		dst = append(dst, brackets[0])
		for at := lo; at < hi; at++ {
			if at > lo {
				dst = append(dst, ", "...)
			}
			for i, format := range members {
				if i > 0 {
					dst = append(dst, between...)
				}
				if s.legacy.Brackets && (at > lo || i > 0) && v.Children[i].IsNull(at) {
					dst = dst[:len(dst)-1] // The space before it goes too.
				}
				dst = format(dst, v.Children[i], at)
			}
		}
		return append(dst, brackets[1])
	}
}
