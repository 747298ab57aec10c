package format

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// numberFormat is a format of to_char and to_number, such as S$9,999.00.
type numberFormat struct {
	written              string
	before, after        string   // the sign, as S or M, and the currency; < and > stand for PR
	groups               []string // the digits before the point
	point                bool
	integerDigits, scale int
}

func parseNumberFormat(written string) (*numberFormat, error) {
	text := strings.NewReplacer("MI", "M", "PR", ">", "G", ",", "D", ".", "M", "?", ">", "?").Replace(strings.ToUpper(written))
	integerPart, fraction, point := strings.Cut(text, ".")
	firstDigit := strings.IndexAny(text, "09,")
	currency := strings.IndexByte(text, '$')
	matches := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(text) }
	invalid := func(kind, problem string) (*numberFormat, error) {
		return nil, sparkerr.Analysis.New("INVALID_FORMAT."+kind, "The number format %q is invalid: %s.", written, problem)
	}
	switch {
	case text == "":
		return invalid("EMPTY", "it is empty")
	case firstDigit < 0:
		return invalid("WRONG_NUM_DIGIT", "it has no 0 or 9")
	case currency > firstDigit:
		return invalid("CUR_MUST_BEFORE_DIGIT", "$ must come before the digits")
	case point && currency > len(integerPart):
		return invalid("CUR_MUST_BEFORE_DEC", "$ must come before the decimal point")
	case regexp.MustCompile(`(^|[^09]),|,([^09]|$)`).MatchString(integerPart):
		return invalid("CONT_THOUSANDS_SEPS", "a thousands separator must have digits on both sides")
	case strings.Contains(fraction, ","):
		return invalid("THOUSANDS_SEPS_MUST_BEFORE_DEC", "a thousands separator must come before the decimal point")
	case matches(`\..*\.|S.*S|M.*M|\$.*\$|>.*>`):
		return invalid("WRONG_NUM_TOKEN", "a sign, $ or decimal point is repeated")
	case !matches(`^[SM]?\$?[09,]*\.?[09]*[SM>]?$`):
		return invalid("UNEXPECTED_TOKEN", "it must have the form [MI|S] [$] [0|9|G|,]* [.|D] [0|9]* [PR|MI|S]")
	}

	p := &numberFormat{
		written: written,
		point:   point,
		before:  text[:strings.IndexAny(text, "09.")],
		after:   text[strings.LastIndexAny(text, "09.")+1:],
	}
	if p.after == ">" {
		p.before = "<" + p.before
	}
	integerPart = strings.Trim(integerPart, "SM$>")
	if integerPart != "" {
		p.groups = strings.Split(integerPart, ",")
	}
	p.integerDigits = len(strings.Join(p.groups, ""))
	p.scale = len(strings.Trim(fraction, "SM>"))
	return p, nil
}

// numberFormatOf returns the format in a call's second argument, or nil if that is NULL.
func numberFormatOf(c *function.Call) (*numberFormat, error) {
	literal, err := c.Constant(1)
	if err != nil || literal.Value == nil {
		return nil, err
	}
	return parseNumberFormat(literal.String())
}

func bindToChar(c *function.Call) (plan.Expr, error) {
	if err := c.ExpectOneOf(1, types.String); err != nil {
		return nil, err
	}
	switch t := c.Type(0); {
	case t.IsDatetime(), t.Kind == types.KindTime:
		c.ShowAs("date_format")
		return c.Apply("date_format", c.Args...)
	case t.Kind == types.KindBinary:
		return bindBinaryToChar(c)
	case t.IsNumeric():
		c.SetArg(0, c.Cast(c.Args[0], types.DecimalFor(t)))
	default:
		if err := c.ExpectOneOf(0, types.Decimal(types.MaxPrecision, 18)); err != nil {
			return nil, err
		}
	}

	c.ShowAs("to_char")
	p, err := numberFormatOf(c)
	return c.Stateful(types.String, func() function.Body {
		var d digits
		return function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			x := args[0].Decimal(row)
			d.setDecimal(x, args[0].Type.Scale)
			return append(dst, p.write(dst[len(dst):], &d, x.Hi < 0)...), nil
		})
	}, function.Total), err
}

func bindBinaryToChar(c *function.Call) (plan.Expr, error) {
	literal, err := c.Fold(c.Args[1])
	if err != nil {
		return nil, err
	}
	if literal == nil {
		return nil, sparkerr.Analysis.New("NON_FOLDABLE_ARGUMENT", "The format of `%s` must be a constant.", c.Name)
	}

	switch name := strings.ToLower(strings.TrimSpace(literal.String())); name {
	case "hex", "base64":
		c.ShowFirst(name, 1)
		if c.IsAlias() {
			c.ShowFirst(c.Name, 1)
		}
		return c.Apply(name, c.Args[0])
	case "utf-8":
		if !c.IsAlias() {
			c.ShowAs("decode")
		}
		return c.Apply("decode", c.Args[0], function.TextLiteral(name))
	}
	return nil, sparkerr.Analysis.New("INVALID_PARAMETER_VALUE.BINARY_FORMAT",
		"The format of a binary must be 'base64', 'hex' or 'utf-8', but it is %s.", literal)
}

// write fills an empty out with a number, or with # in place of each digit if it does not fit.
func (p *numberFormat) write(out []byte, d *digits, negative bool) []byte {
	overflows := d.point > p.integerDigits || len(d.text)-d.point > p.scale
	out = appendMarks(out, p.before, negative)
	position := d.point - p.integerDigits
	for i, group := range p.groups {
		if i > 0 && out[len(out)-1]-'0' < 10 {
			out = append(out, ',')
		} else if i > 0 {
			out = appendBlank(out)
		}
		for range len(group) {
			switch {
			case overflows:
				out = append(out, '#')
			case position < 0 && group[0] == '9':
				out = appendBlank(out)
			default:
				out = append(out, d.at(position))
			}
			position++
		}
	}

	if p.point && bytes.HasSuffix(out, []byte(" ")) {
		out[len(out)-1] = '0'
	}
	switch {
	case p.scale > 0 && overflows:
		out = appendRepeated(append(out, '.'), '#', p.scale)
	case p.scale > 0:
		out = d.appendFraction(append(out, '.'), p.scale)
	case p.point:
		out = append(out, ' ')
	}
	return appendMarks(out, p.after, negative)
}

// appendBlank appends a space, and keeps a leading sign next to the digits.
func appendBlank(out []byte) []byte {
	return slices.Insert(out, len(bytes.TrimRight(out, "+-<")), ' ')
}

func appendMarks(out []byte, marks string, negative bool) []byte {
	for _, mark := range []byte(marks) {
		switch {
		case mark == '$':
			out = append(out, mark)
			continue
		case negative && (mark == 'S' || mark == 'M'):
			mark = '-'
		case negative:
		case mark == 'S':
			mark = '+'
		case mark == '<':
			continue
		case mark == '>':
			out = append(out, ' ')
			mark = ' '
		default:
			mark = ' '
		}
		out = slices.Insert(out, len(bytes.TrimRight(out, " ")), mark)
	}
	return out
}

func bindToNumber(c *function.Call) (plan.Expr, error) {
	if err := c.Expect(types.String); err != nil {
		return nil, err
	}
	p, err := numberFormatOf(c)
	if p == nil {
		return &plan.Literal{Type: types.Decimal(10, 0)}, err
	}
	if p.integerDigits+p.scale > types.MaxPrecision {
		return nil, sparkerr.Arithmetic.New("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
			"The number format %q has more than %d digits.", p.written, types.MaxPrecision)
	}

	try := c.Def().Try
	var traits function.Trait
	if try {
		traits = function.Total | function.Nullable
	}
	return c.Scalar(types.Decimal(p.integerDigits+p.scale, p.scale), function.Unary(func(text string) (decimal.Int128, error) {
		x, ok := p.read(text)
		switch {
		case ok:
			return x, nil
		case try:
			return x, function.ErrNull
		}
		return x, sparkerr.IllegalArgument.New("INVALID_FORMAT.MISMATCH_INPUT",
			"%q does not match the number format %q. Use `try_to_number` to get NULL instead.", text, p.written)
	}), traits), nil
}

// numberReader is the state of reading one text by a numberFormat.
type numberReader struct {
	rest           string
	value          decimal.Int128
	digits         int
	negative, open bool
}

func (r *numberReader) take(b byte) bool {
	if r.rest == "" || r.rest[0] != b {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *numberReader) marks(marks string) bool {
	for _, mark := range []byte(marks) {
		switch {
		case mark == '<':
			r.open = r.take(mark)
		case mark == '$' || (mark == '>' && r.open):
			r.negative = r.negative != (mark == '>')
			if !r.take(mark) {
				return false
			}
		case mark == '>':
		case r.take('-'):
			r.negative = !r.negative
		case mark == 'S':
			r.take('+')
		}
	}
	return true
}

// run reads digits, among which there may be blanks, and returns their number.
func (r *numberReader) run() (count int) {
	for ; r.rest != "" && (r.rest[0]-'0' < 10 || r.rest[0] == ' ' || r.rest[0]-'\t' < 5); r.rest = r.rest[1:] {
		if digit := r.rest[0] - '0'; digit < 10 {
			r.value, _ = r.value.Mul(decimal.Pow10(1)) // more digits than fit never match
			r.value = r.value.Add(decimal.FromInt64(int64(digit)))
			count++
		}
	}
	r.digits += count
	return count
}

func (p *numberFormat) read(input string) (decimal.Int128, bool) {
	r := numberReader{rest: text.ASCIIDigits(input)}
	ok := r.marks(p.before)
	if len(p.groups) > 0 {
		sizes := append(make([]int, 0, 16), r.run())
		for r.take(',') {
			sizes = append(sizes, r.run())
		}
		missing := len(p.groups) - len(sizes)
		ok = ok && missing >= 0
		for i, group := range p.groups {
			size := 0
			if i >= missing {
				size = sizes[i-missing]
			}
			ok = ok && (size == len(group) || (size < len(group) && group[0] == '9'))
		}
	}

	places := 0
	if p.point && r.take('.') && p.scale > 0 {
		places = r.run()
	}
	if !ok || places > p.scale || !r.marks(p.after) || r.digits == 0 || r.rest != "" {
		return decimal.Int128{}, false
	}
	if r.negative {
		r.value = r.value.Neg()
	}
	return r.value.Mul(decimal.Pow10(p.scale - places))
}
