package format

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// directive is a piece of a format of java.util.Formatter: some text, and then perhaps a conversion.
type directive struct {
	text, written    string
	verb             byte // in lower case, or 0 for none
	upper            bool
	flags            string
	arg              int
	width, precision int // -1 if not given
}

func (d *directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

func (d *directive) fail(problem string) error {
	return sparkerr.IllegalArgument.New("", "The format specifier '%s' %s.", d.written, problem)
}

func bindFormatString(c *function.Call) (plan.Expr, error) {
	if err := c.ExpectOneOf(0, types.String); err != nil {
		return nil, err
	}
	if literal, ok := c.Args[0].(*plan.Literal); ok && strings.Contains(literal.String(), "%0$") {
		return nil, sparkerr.Analysis.New("INVALID_PARAMETER_VALUE.ZERO_INDEX",
			"The arguments of `%s` are numbered from %%1$, so %%0$ is not valid.", c.Name)
	}

	call := c.Stateful(types.String, func() function.Body {
		var p printer
		compile := function.Memo(parseDirectives)
		return function.RowsWithNulls(func(out *vector.Vector, args []*vector.Vector, row int) error {
			if args[0].IsNull(row) {
				return function.ErrNull
			}
			directives, err := compile(args[0].Str(row))
			p.line = p.line[:0]
			for i := 0; err == nil && i < len(directives); i++ {
				err = p.print(&directives[i], args, row)
			}
			out.AppendBytes(p.line)
			return err
		})
	}, function.SeesNulls)
	call.Fn.Nullable = c.Args[0].IsNullable()
	return call, nil
}

var specifier = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^%(?:(\d+)\$)?([-#+ 0,(<]*)(\d+)?(?:\.(\d+))?([a-zA-Z%])`)
})

// allowedFlags has the supported conversions, with their flags; a dot says it takes a precision.
var allowedFlags = map[byte]string{
	's': "-.", 'b': "-.", 'c': "-", '%': "-", 'n': "",
	'd': "-+ 0,(", 'o': "-#0", 'x': "-#0", 'e': "-#+ 0(.", 'f': "-#+ 0,(.", 'g': "-+ 0,(.",
}

func parseDirectives(format string) ([]directive, error) {
	var all []directive
	ordinary, last := 0, 0
	for {
		at := strings.IndexByte(format, '%')
		if at < 0 {
			return append(all, directive{text: format}), nil
		}
		m := specifier().FindStringSubmatch(format[at:])
		if m == nil {
			return nil, (&directive{written: format[at:]}).fail("is incomplete; write %% for a percent sign")
		}
		d := directive{
			text:      format[:at],
			written:   m[0],
			flags:     m[2],
			verb:      m[5][0] | 0x20,
			upper:     m[5][0]&0x20 == 0,
			width:     optionalNumber(m[3]),
			precision: optionalNumber(m[4]),
		}
		if err := d.check(); err != nil {
			return nil, err
		}
		switch {
		case d.verb == '%' || d.verb == 'n':
		case d.has('<'):
			d.arg = last
		case m[1] != "":
			d.arg, last = optionalNumber(m[1]), optionalNumber(m[1])
		default:
			ordinary++
			d.arg, last = ordinary, ordinary
		}
		all = append(all, d)
		format = format[at+len(m[0]):]
	}
}

func optionalNumber(number string) int {
	if number == "" {
		return -1
	}
	n, _ := strconv.ParseInt(number, 10, 32) // too large a number gives the largest
	return int(n)
}

func (d *directive) check() error {
	allowed, known := allowedFlags[d.verb]
	switch {
	case strings.IndexByte("tha", d.verb) >= 0:
		return sparkerr.Unsupported("the conversion %s in format_string", d.written)
	case !known || (d.upper && strings.IndexByte("dofn", d.verb) >= 0):
		return d.fail("has an unknown conversion")
	case strings.Trim(d.flags, allowed+"<") != "" || (d.has('-') && d.has('0')) || (d.has('+') && d.has(' ')):
		return d.fail("has flags that are not valid for it, or that conflict")
	case d.precision >= 0 && !strings.Contains(allowed, "."):
		return d.fail("does not allow a precision")
	case d.width < 0 && (d.has('-') || d.has('0')):
		return d.fail("needs a width")
	}
	return function.CheckLength(2 * max(d.width, d.precision))
}

// printer builds one line after another.
type printer struct {
	line   []byte
	digits digits
}

func (p *printer) print(d *directive, args []*vector.Vector, row int) (err error) {
	p.line = append(p.line, d.text...)
	start := len(p.line)
	switch {
	case d.verb == 0:
	case d.verb == 'n':
		p.line = append(p.line, '\n')
	case d.verb == '%':
		p.line = append(p.line, '%')
	case d.arg < 1 || d.arg >= len(args):
		return d.fail("has no argument")
	case d.verb == 's' || d.verb == 'b' || args[d.arg].IsNull(row):
		err = p.general(d, args[d.arg], row)
		if d.precision >= 0 {
			kept, _ := firstUnits(p.line[start:], d.precision)
			p.line = p.line[:start+kept]
		}
	default:
		err = p.number(d, args[d.arg], row)
	}

	if d.upper {
		p.line = append(p.line[:start], bytes.ToUpper(p.line[start:])...)
	}
	if d.width > 0 {
		_, units := firstUnits(p.line[start:], d.width)
		if d.has('-') {
			start = len(p.line)
		}
		p.pad(start, ' ', d.width-units)
	}
	return err
}

func (p *printer) pad(at int, with byte, count int) {
	if count > 0 {
		p.line = appendRepeated(p.line, with, count)
		copy(p.line[at+count:], p.line[at:])
		appendRepeated(p.line[:at], with, count)
	}
}

// firstUnits returns the bytes, and the units of UTF-16, of up to the first limit units of a text.
func firstUnits(text []byte, limit int) (length, units int) {
	for i, r := range string(text) {
		if units >= limit {
			return i, units
		}
		units += utf16.RuneLen(r)
	}
	return len(text), units
}

// general prints a value as the JVM holds it, so that a date is its number of days.
func (p *printer) general(d *directive, v *vector.Vector, row int) error {
	switch kind := v.Type.Kind; {
	case d.verb == 'b' || (kind == types.KindBoolean && !v.IsNull(row)):
		p.line = strconv.AppendBool(p.line, !v.IsNull(row) && (kind != types.KindBoolean || vector.At[bool](v, row)))
	case v.IsNull(row):
		p.line = append(p.line, "null"...)
	case kind == types.KindString:
		p.line = append(p.line, v.Str(row)...)
	case kind == types.KindDecimal:
		p.line = decimal.AppendScientific(p.line, v.Decimal(row), v.Type.Scale)
	case kind == types.KindFloat:
		p.line = decimal.AppendFloat(p.line, vector.At[float32](v, row))
	case kind == types.KindDouble:
		p.line = decimal.AppendDouble(p.line, vector.At[float64](v, row))
	case v.Layout.IsInteger():
		p.line = strconv.AppendInt(p.line, v.Int(row), 10)
	default:
		// Spark prints whichever object it holds them in, often as an address.
		return sparkerr.Unsupported("a value of type %s in format_string; cast it to STRING", v.Type.SQL())
	}
	return nil
}

func (p *printer) number(d *directive, v *vector.Vector, row int) error {
	integral := v.Layout.IsInteger() && v.Type.Kind != types.KindDecimal
	floating := strings.IndexByte("efg", d.verb) >= 0
	hasRightType := (floating && v.Type.IsFloating()) || (!floating && integral)
	if !hasRightType || (d.verb == 'c' && (v.Layout == vector.Int64 || v.Int(row) < 0)) {
		return d.fail("cannot format a value of type " + v.Type.SQL())
	}

	start := len(p.line)
	negative := false
	switch {
	case d.verb == 'c':
		p.line = append(p.line, string(rune(v.Int(row)))...)
		return nil
	case floating && math.IsNaN(floatAt(v, row)):
		p.line = append(p.line, "NaN"...)
		return nil
	case floating:
		negative = math.Signbit(floatAt(v, row))
	case d.verb == 'd':
		negative = v.Int(row) < 0
	}

	opening, closing := d.signs(negative)
	p.line = append(p.line, opening...)
	body := len(p.line)
	zeros := d.has('0')
	switch {
	case floating && math.IsInf(floatAt(v, row), 0):
		p.line = append(p.line, "Infinity"...)
		zeros = false
	case floating:
		p.float(d, floatAt(v, row))
	case d.verb == 'd':
		p.digits.setDecimal(exactAt(v, row), 0)
		p.line = p.digits.appendInteger(p.line, max(p.digits.point, 1), d.group())
	case d.verb == 'o':
		p.line = strconv.AppendUint(p.line, unsigned(v, row), 8)
	default:
		p.line = strconv.AppendUint(p.line, unsigned(v, row), 16)
	}
	p.line = append(p.line, closing...)
	if zeros {
		p.pad(body, '0', d.width-(len(p.line)-start))
	}
	return nil
}

func unsigned(v *vector.Vector, row int) uint64 {
	return uint64(v.Int(row)) & (math.MaxUint64 >> (64 - 8*v.Layout.Width()))
}

func (d *directive) group() int {
	if d.has(',') {
		return 3
	}
	return 0
}

// signs returns what goes before and after a number's digits.
func (d *directive) signs(negative bool) (opening, closing string) {
	switch {
	case negative && d.has('('):
		return "(", ")"
	case negative:
		return "-", ""
	case d.has('+'):
		return "+", ""
	case d.has(' '):
		return " ", ""
	case d.has('#') && d.verb == 'o':
		return "0", ""
	case d.has('#') && d.verb == 'x':
		return "0x", ""
	}
	return "", ""
}

// float rounds the shortest digits of x half up, as Java does, where C would round its exact value.
func (p *printer) float(d *directive, x float64) {
	places := d.precision
	scientific := d.verb == 'e'
	if places < 0 {
		places = 6
	}
	p.digits.setFloat(x, 0)
	if d.verb == 'g' {
		places = max(places, 1)
		p.digits.round(places, true)
		scientific = p.digits.point < -3 || p.digits.point > places
		if scientific || x == 0 {
			places--
		} else {
			places -= p.digits.point
		}
	}

	exponent := 0
	if scientific && x != 0 {
		p.digits.round(places+1, true)
		exponent = p.digits.point - 1
		p.digits.point = 1
	}

	p.digits.round(p.digits.point+places, true)
	p.line = p.digits.appendInteger(p.line, max(p.digits.point, 1), d.group())
	if places > 0 || d.has('#') {
		p.line = p.digits.appendFraction(append(p.line, '.'), places)
	}
	if scientific && exponent < 0 {
		p.line = appendPadded(append(p.line, "e-"...), -exponent, 2)
	} else if scientific {
		p.line = appendPadded(append(p.line, "e+"...), exponent, 2)
	}
}
