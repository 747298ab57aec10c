package regex

import (
	"strings"
	"unicode/utf16"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	javaregex "vonk/internal/engine/java/regex"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

func bindReplace(c *function.Call) (plan.Expr, error) {
	c.Defaults(3, function.IntLiteral(1))
	if err := c.Expect(types.String, types.String, types.String, types.Int); err != nil {
		return nil, err
	}
	literal, err := c.Constant(3)
	if err != nil {
		return nil, err
	}

	position, known := literal.Value.(int32)
	if known && position < 1 {
		return nil, c.Mismatch("VALUE_OUT_OF_RANGE", "the position must be 1 or more, but it is %d", position)
	}
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, match matchFunc) (*vector.Vector, error) {
		replacements := function.Read[string](ctx.Arena, args[2])
		return function.FillText(ctx, result, args, n, func(dst []byte, row int) ([]byte, error) {
			m, err := match(row)
			if err != nil {
				return nil, err
			}
			text := args[0].Str(row)
			if position > 1 {
				skip := offsetOf(text, int(position-1))
				dst = append(dst, text[:skip]...)
				text = text[skip:]
				if text == "" {
					return dst, nil
				}
				m.Reset(text)
			}
			return replaceAll(dst, m, text, replacements.At(row))
		})
	}
	return bind(c, types.String, 0, body, types.String, types.Int)
}

// offsetOf returns the bytes that the first units of UTF-16 take.
func offsetOf(text string, units int) int {
	for offset, r := range text {
		if units <= 0 {
			return offset
		}
		units -= utf16.RuneLen(r)
	}
	return len(text)
}

func replaceAll(dst []byte, m *javaregex.Matcher, text, replacement string) (_ []byte, err error) {
	from := 0
	for m.Find() {
		lo, hi := m.Bounds()
		if dst, err = expand(append(dst, text[from:lo]...), m, replacement); err != nil {
			return nil, err
		}
		if err := function.CheckLength(len(dst)); err != nil {
			return nil, err
		}
		from = hi
	}
	return append(dst, text[from:]...), nil
}

// expand appends a replacement, in which $1 and ${name} are groups and a backslash escapes.
func expand(dst []byte, m *javaregex.Matcher, replacement string) ([]byte, error) {
	for i := 0; i < len(replacement); i++ {
		b := replacement[i]
		rest := replacement[i+1:]
		switch {
		case b != '\\' && b != '$':
			dst = append(dst, b)
		case b == '\\' && rest != "":
			dst = append(dst, rest[0])
			i++
		default:
			number, length := groupReference(m, rest)
			if length == 0 || number > m.Groups() {
				return nil, sparkerr.Runtime.New("INVALID_REGEXP_REPLACE",
					`The replacement %q has a %c that is not followed by a group of the pattern. Escape it with \ to mean the character.`,
					replacement, b)
			}
			dst = append(dst, m.Group(number)...)
			i += length
		}
	}
	return dst, nil
}

// groupReference reads what follows a $. More digits count only while there is such a group.
func groupReference(m *javaregex.Matcher, s string) (number, length int) {
	if name, ok := strings.CutPrefix(s, "{"); ok {
		if name, _, ok = strings.Cut(name, "}"); ok && m.GroupNamed(name) > 0 {
			return m.GroupNamed(name), len(name) + 2
		}
		return 0, 0
	}
	for ; length < len(s) && s[length]-'0' < 10; length++ {
		longer := 10*number + int(s[length]-'0')
		if length > 0 && longer > m.Groups() {
			break
		}
		number = longer
	}
	return number, length
}
