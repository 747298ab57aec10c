package cast

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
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

// speller makes formatters.
type speller struct {
	style  Style
	legacy plan.Spelling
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
		return spelling(AppendFloat)
	case types.KindDouble:
		return spelling(AppendDouble)
	case types.KindDecimal:
		if s.style == Legacy {
			return func(dst []byte, v *vector.Vector, row int) []byte { return AppendDecimal(dst, v.Decimal(row), t.Scale) }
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
			return Variant.AppendJSON(dst, v, row, calendar.UTC)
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

func (c caster) toString() converter {
	style := Plain
	if c.mode == plan.CastLegacy {
		style = Legacy
	}
	format := speller{style, c.cast.Spelling}.formatter(c.from, c.zone)
	body := function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		return format(dst, args[0], row), nil
	})
	if c.from.IsIntegral() { // the commonest, as in keys that are put together
		digits := function.Appender(func(dst []byte, x int64) ([]byte, error) { return strconv.AppendInt(dst, x, 10), nil })
		body = func(ctx *kernel.Context, to *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
			return digits(ctx, to, []*vector.Vector{resize(ctx.Arena, args[0], types.Long)}, n)
		}
	}
	return func(ctx *kernel.Context, v *vector.Vector) (*vector.Vector, error) {
		return body(ctx, c.to, []*vector.Vector{v}, v.Len)
	}
}

// AppendDecimal appends a decimal as Java's BigDecimal.toString does: 0.01, but 1E-8.
func AppendDecimal(dst []byte, x decimal.Int128, scale int) []byte {
	if scale <= 6 {
		return x.Append(dst, scale)
	}
	point := x.Digits() - 1
	if point-scale >= -6 {
		return x.Append(dst, scale)
	}
	return strconv.AppendInt(append(x.Append(dst, point), 'E'), int64(point-scale), 10)
}

// FormatDouble spells a double as Java does: 0.001, 1.0E7, NaN, -Infinity.
func FormatDouble(x float64) string { return string(AppendDouble(nil, x)) }

// AppendDouble appends what FormatDouble returns.
func AppendDouble(dst []byte, x float64) []byte { return appendJava(dst, x, 64) }

// AppendFloat is AppendDouble for a float.
func AppendFloat(dst []byte, x float32) []byte { return appendJava(dst, float64(x), 32) }

func appendJava(dst []byte, x float64, size int) []byte {
	start := len(dst)
	switch abs := math.Abs(x); {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case abs == 0 || abs >= 1e-3 && abs < 1e7:
		if dst = strconv.AppendFloat(dst, x, 'f', -1, size); bytes.IndexByte(dst[start:], '.') < 0 {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	unscaled, scale := decimal.Printed(x, size)
	digits := decimal.FromInt64(unscaled)
	point := digits.Digits() - 1
	if dst = digits.Append(dst, point); point == 0 {
		dst = append(dst, ".0"...)
	}
	return strconv.AppendInt(append(dst, 'E'), int64(point-scale), 10)
}
