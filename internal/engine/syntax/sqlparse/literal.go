package sqlparse

import (
	"cmp"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

func literal(t *types.Type, value any) *ast.Literal {
	return &ast.Literal{Value: &plan.Literal{Type: t, Value: value}}
}

func stringLiteral(text string) *ast.Literal { return literal(types.String, text) }

// integer reads an integer without a sign.
func (p *parser) integer() int {
	n, err := strconv.ParseInt(p.source(p.peek(0)), 10, 32)
	if p.kind() != tokNumber || err != nil {
		panic(p.unexpected("an integer"))
	}
	p.next()
	return int(n)
}

// number reads a number, with the minus that is part of it: -128Y fits, though 128Y does not.
func (p *parser) number() *ast.Literal {
	start := p.pos
	text := ""
	if p.accept("-") {
		text = "-"
	}
	if p.kind() != tokNumber {
		panic(p.unexpected("a number"))
	}
	text += strings.ToUpper(p.source(p.next()))
	digits := strings.TrimRight(text, "YSLFDB")

	outOfRange := func(t *types.Type, err error) {
		if err != nil {
			panic(p.errorAt(start, "INVALID_NUMERIC_LITERAL_RANGE",
				"The numeric literal %s is outside the valid range for %s", clip(digits), t))
		}
	}
	integer := func(t *types.Type, bits int) int64 {
		n, err := strconv.ParseInt(digits, 10, bits)
		outOfRange(t, err)
		return n
	}
	floating := func(t *types.Type, bits int) float64 {
		x, err := strconv.ParseFloat(digits, bits)
		outOfRange(t, err)
		return x
	}

	switch suffix := text[len(digits):]; {
	case suffix == "Y":
		return literal(types.Byte, int8(integer(types.Byte, 8)))
	case suffix == "S":
		return literal(types.Short, int16(integer(types.Short, 16)))
	case suffix == "L":
		return literal(types.Long, integer(types.Long, 64))
	case suffix == "F":
		return literal(types.Float, float32(floating(types.Float, 32)))
	case suffix == "D", suffix == "" && strings.Contains(digits, "E") && !exponentIsDecimal.In(p.conf):
		return literal(types.Double, floating(types.Double, 64))
	case suffix == "":
		if n, err := strconv.ParseInt(digits, 10, 64); err == nil && n == int64(int32(n)) {
			return literal(types.Int, int32(n))
		} else if err == nil {
			return literal(types.Long, n)
		}
	}
	return decimalLiteral(digits)
}

func decimalLiteral(text string) *ast.Literal {
	mantissa, exponent, _ := strings.Cut(strings.TrimPrefix(text, "-"), "E")
	integer, fraction, _ := strings.Cut(mantissa, ".")
	shift, _ := strconv.ParseInt(exponent, 10, 32) // A missing one is 0, and one that is too large is refused below.
	digits := strings.TrimLeft(integer+fraction, "0")
	scale := len(fraction) - int(shift)
	t := decimalOf(max(len(digits)+max(0, -scale), scale, 1), max(0, scale))
	value, err := decimal.Parse(text, t.Precision, t.Scale)
	if err != nil {
		panic(err)
	}
	return literal(t, value)
}

func (p *parser) atString() bool { return p.kind() == tokString || p.atParameter() }

// str reads a string: literals side by side, or a parameter that stands for one.
func (p *parser) str() string {
	start := p.pos
	if p.atParameter() {
		text, ok := constantString(p.parameter())
		if !ok {
			panic(p.syntaxError(start, "this parameter must be given a string"))
		}
		return text
	}
	if p.kind() != tokString {
		panic(p.unexpected("a string"))
	}
	var text strings.Builder
	for p.kind() == tokString {
		switch quoted := p.source(p.next()); {
		case !isQuote(quoted[0]):
			text.WriteString(quoted[2 : len(quoted)-1])
		case keepEscapes.In(p.conf):
			text.WriteString(strings.ReplaceAll(quoted[1:len(quoted)-1], quoted[:1]+quoted[:1], quoted[:1]))
		default:
			unescape(&text, quoted[1:len(quoted)-1], quoted[0])
		}
	}
	return text.String()
}

var (
	codeEscape = regexp.MustCompile(`^(?:(?:\\u[[:xdigit:]]{4})+|\\U[[:xdigit:]]{8}|\\[01][0-7]{2})`)
	// The backslash before % and _ stays, for LIKE to read.
	charEscapes = map[byte]string{'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a", '%': `\%`, '_': `\_`}
)

// unescape writes the value of what stands between the quotes of a string literal.
func unescape(out *strings.Builder, s string, quote byte) {
	for i := 0; i < len(s); i++ {
		if s[i] != '\\' {
			out.WriteByte(s[i])
			if s[i] == quote {
				i++
			}
		} else if code := codeEscape.FindString(s[i:]); code != "" {
			out.WriteString(decodeEscape(code))
			i += len(code) - 1
		} else {
			i++
			out.WriteString(cmp.Or(charEscapes[s[i]], s[i:i+1]))
		}
	}
}

// decodeEscape decodes what codeEscape matched, so every number in it parses.
func decodeEscape(code string) string {
	switch code[1] {
	case 'u':
		var units []uint16
		for digits := range strings.SplitSeq(code[2:], `\u`) {
			unit, _ := strconv.ParseUint(digits, 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	case 'U':
		r, _ := strconv.ParseUint(code[2:], 16, 32)
		return string(rune(r))
	}
	r, _ := strconv.ParseUint(code[1:], 8, 8)
	return string(rune(r))
}

// typedLiteral reads a word and a string, such as DATE '2020-01-31'.
func (p *parser) typedLiteral() ast.Expr {
	start := p.pos
	word := p.next().key
	text := p.str()
	var value *ast.Literal
	switch word {
	case "X":
		if bytes, err := hex.DecodeString(strings.Repeat("0", len(text)%2) + text); err == nil {
			value = literal(types.Binary, string(bytes))
		}
	case "DATE", "TIME", "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ":
		value = p.datetimeLiteral(word, text)
	default:
		panic(p.errorAt(start, "UNSUPPORTED_TYPED_LITERAL",
			"Literals of the type %s are not supported. Check for a missing operator or comma", p.source(p.tokens[start])))
	}
	if value == nil {
		panic(p.errorAt(start, "INVALID_TYPED_LITERAL", "%q is not a valid %s literal", clip(text), word))
	}
	return value
}

func (p *parser) atParameter() bool { return p.at("?") || (p.at(":") && isName(p.peek(1))) }

// parameter reads a marker and returns its value. One without a value is left to the analyzer.
func (p *parser) parameter() ast.Expr {
	marker := &ast.Parameter{Position: p.positional}
	var value ast.Expr
	if p.next().key == ":" {
		marker.Name = p.identifier()
		p.named = true
		value = p.params.Named[marker.Name]
		if p.params.Unnamed {
			panic(sparkerr.Analysis.New("ALL_PARAMETERS_MUST_BE_NAMED",
				"The statement has the parameter :%s, so each value needs a name.", marker.Name))
		}
	} else {
		p.positional++
		if marker.Position < len(p.params.Positional) {
			value = p.params.Positional[marker.Position]
		}
	}
	if p.named && p.positional > 0 {
		panic(sparkerr.Analysis.New("INVALID_QUERY_MIXED_QUERY_PARAMETERS",
			"A statement cannot have both named parameters and question marks."))
	}
	if value == nil {
		return marker
	}
	return value
}

func isLiteral(expr ast.Expr) bool {
	_, ok := expr.(*ast.Literal)
	return ok
}
