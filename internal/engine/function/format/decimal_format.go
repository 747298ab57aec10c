package format

import (
	"math"
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// decimalFormat is a pattern of java.text.DecimalFormat, such as $#,##0.00;(#).
type decimalFormat struct {
	prefix, suffix                     [2]string // for a positive and a negative number
	minIntegerDigits, maxIntegerDigits int
	minFraction, maxFraction           int
	group, exponentDigits              int
	shift                              int // the power of ten that % or ‰ multiplies by
	alwaysPoint                        bool
}

// maxDoubleFractionDigits is where DecimalFormat stops printing a double.
const maxDoubleFractionDigits = 340

func bindFormatNumber(c *function.Call) (plan.Expr, error) {
	switch number, format := c.Type(0).Kind, c.Type(1).Kind; {
	case !c.Type(0).IsNumeric() && number != types.KindNull:
		return nil, c.WrongType(0, "a number")
	case format != types.KindInt && format != types.KindString && format != types.KindNull:
		return nil, c.WrongType(1, "INT or STRING")
	}

	return c.Stateful(types.String, func() function.Body {
		var d digits
		compile := function.Memo(parseDecimalFormat)
		return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
			return function.FillText(ctx, result, args, n, func(dst []byte, row int) ([]byte, error) {
				if args[1].Layout == vector.Bytes {
					f, err := compile(args[1].Str(row))
					if err != nil {
						return nil, err
					}
					return f.append(dst, &d, args[0], row), nil
				}
				f := plainFormat
				places := int(args[1].Int(row))
				if places < 0 {
					return nil, function.ErrNull
				}
				if args[0].Type.Kind != types.KindDecimal {
					places = min(places, maxDoubleFractionDigits)
				}
				f.minFraction, f.maxFraction = places, places
				return f.append(dst, &d, args[0], row), nil
			})
		}
	}, function.Nullable), nil
}

var plainFormat = decimalFormat{prefix: [2]string{"", "-"}, minIntegerDigits: 1, group: 3}

func parseDecimalFormat(pattern string) (*decimalFormat, error) {
	f := plainFormat
	if pattern == "" {
		return &f, nil
	}
	prefix, number, suffix, rest, ok := f.cutSubpattern(pattern)
	f.prefix = [2]string{prefix, "-" + prefix}
	f.suffix = [2]string{suffix, suffix}
	if rest != "" && ok {
		var negativePrefix, negativeSuffix string
		negativePrefix, _, negativeSuffix, rest, ok = new(decimalFormat).cutSubpattern(rest)
		if negativePrefix != prefix || negativeSuffix != suffix {
			f.prefix[1], f.suffix[1] = negativePrefix, negativeSuffix
		}
	}
	if !ok || rest != "" || !f.parseNumber(number) {
		return nil, sparkerr.IllegalArgument.New("", "Malformed pattern %q of `format_number`. Write it like '#,##0.00'.", pattern)
	}
	return &f, nil
}

// cutSubpattern takes apart what comes before the first semicolon. Like Java, it counts digits that
// stand in the suffix as part of the number.
func (f *decimalFormat) cutSubpattern(pattern string) (prefix, number, suffix, rest string, ok bool) {
	affix := &prefix
	quoted := false
	afterQuote := false
	for i, r := range pattern {
		switch {
		case r == '\'':
			quoted = !quoted
			if afterQuote {
				*affix += "'"
			}
		case quoted:
			*affix += string(r)
		case r == ';':
			return prefix, number, suffix, pattern[i+1:], number != ""
		case strings.ContainsRune("#0,.", r) || (r == 'E' && number != "" && suffix == ""):
			number += string(r)
			affix = &suffix
		case r == '¤':
			*affix += "$"
		case r == '%' || r == '‰':
			if f.shift != 0 {
				return "", "", "", "", false
			}
			f.shift = 2
			if r == '‰' {
				f.shift = 3
			}
			*affix += string(r)
		default:
			*affix += string(r)
		}
		afterQuote = r == '\'' && !afterQuote
	}
	return prefix, number, suffix, "", !quoted
}

func (f *decimalFormat) parseNumber(number string) bool {
	number, exponent, scientific := strings.Cut(number, "E")
	integerPart, fraction, hasPoint := strings.Cut(number, ".")
	comma := strings.LastIndexByte(integerPart, ',')
	f.group = 0
	if comma >= 0 {
		f.group = len(integerPart) - comma - 1
	}

	integerPart = strings.ReplaceAll(integerPart, ",", "")
	fraction = strings.ReplaceAll(fraction, ",", "")
	f.maxIntegerDigits = len(integerPart)
	f.minIntegerDigits = strings.Count(integerPart, "0")
	f.maxFraction = len(fraction)
	f.minFraction = strings.Count(fraction, "0")
	if hasPoint && f.minIntegerDigits+f.minFraction == 0 {
		// #.## is 0.##, and .## is .0#.
		f.minIntegerDigits = min(len(integerPart), 1)
		f.minFraction = min(len(fraction), 1-f.minIntegerDigits)
	}

	f.exponentDigits = len(exponent)
	f.alwaysPoint = hasPoint && (integerPart == "" || fraction == "")
	digitsAreInOrder := !strings.Contains(integerPart, "0#") && !strings.Contains(fraction, "#0")
	separatorsAreValid := !strings.Contains(fraction, ".") && (comma < 0 || f.group > 0)
	exponentIsValid := strings.Trim(exponent, "0") == "" && scientific == (exponent != "")
	return digitsAreInOrder && separatorsAreValid && exponentIsValid
}

func (f *decimalFormat) append(dst []byte, d *digits, v *vector.Vector, row int) []byte {
	var x float64
	var sign int
	if v.Type.IsFloating() {
		x = floatAt(v, row) * math.Pow10(f.shift)
		sign = int(math.Float64bits(x) >> 63)
		if math.IsNaN(x) {
			return append(dst, "NaN"...)
		}
		if math.IsInf(x, 0) {
			return append(dst, f.prefix[sign]+"∞"+f.suffix[sign]...)
		}
		d.setFloat(x, 0)
	} else {
		exact := exactAt(v, row)
		sign = int(uint64(exact.Hi) >> 63)
		d.setDecimal(exact, v.Type.Scale-f.shift)
	}

	keep := d.point + f.maxFraction
	if f.exponentDigits > 0 {
		keep = f.maxIntegerDigits + f.maxFraction
	}
	d.round(keep, d.isTie(keep) && tieGoesUp(d, keep, x))
	dst = append(dst, f.prefix[sign]...)
	if f.exponentDigits > 0 {
		return append(f.appendScientific(dst, d), f.suffix[sign]...)
	}

	places := max(f.minFraction, len(d.text)-d.point)
	integerDigits := max(f.minIntegerDigits, d.point)
	if integerDigits == 0 && places == 0 {
		integerDigits = 1
	}
	dst = d.appendInteger(dst, integerDigits, f.group)
	if places > 0 || f.alwaysPoint {
		dst = d.appendFraction(append(dst, '.'), places)
	}
	return append(dst, f.suffix[sign]...)
}

// tieGoesUp rounds to even, unless the digits are those of a double x that only looks like a tie.
func tieGoesUp(d *digits, keep int, x float64) bool {
	if x != 0 {
		var exact digits
		const enoughDigits = 40 // far more than the 17 that tell two doubles apart
		exact.setFloat(x, enoughDigits)
		if !exact.isTie(keep) {
			return exact.at(keep) >= '5'
		}
	}
	return d.at(keep-1)&1 == 1
}

func (f *decimalFormat) appendScientific(dst []byte, d *digits) []byte {
	exponent := d.point - f.minIntegerDigits
	integerDigits := f.minIntegerDigits
	if f.maxIntegerDigits > 1 && f.maxIntegerDigits > f.minIntegerDigits {
		// Engineering notation: the exponent is a multiple of maxWhole.
		exponent = int(calendar.FloorDiv(int64(d.point-1), int64(f.maxIntegerDigits))) * f.maxIntegerDigits
		integerDigits = d.point - exponent
	}
	if len(d.text) == 0 {
		exponent = 0
		integerDigits = min(integerDigits, max(f.minIntegerDigits, 1))
	}

	d.point = integerDigits
	places := max(len(d.text), f.minIntegerDigits+f.minFraction) - integerDigits
	dst = d.appendInteger(dst, integerDigits, 0)
	if places > 0 || f.alwaysPoint {
		dst = d.appendFraction(append(dst, '.'), places)
	}

	dst = append(dst, 'E')
	if exponent < 0 {
		dst = append(dst, '-')
		exponent = -exponent
	}
	return appendPadded(dst, exponent, f.exponentDigits)
}

func floatAt(v *vector.Vector, row int) float64 {
	if v.Layout == vector.Float32 {
		return float64(vector.At[float32](v, row))
	}
	return vector.At[float64](v, row)
}

// exactAt returns an integer, or a decimal without its scale.
func exactAt(v *vector.Vector, row int) decimal.Int128 {
	if v.Layout == vector.Int128 {
		return v.Decimal(row)
	}
	return decimal.FromInt64(v.Int(row))
}
