package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

func bindReplace(c *function.Call) (plan.Expr, error) {
	c.Defaults(2, function.TextLiteral(""))
	return c.Typed(types.String, function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		return appendReplaced(dst, args[0].Str(row), args[1].Str(row), args[2].Str(row))
	}), function.Total, types.String)
}

// maxUncheckedBytes is a result so small that counting the matches first, to check its length, is not worth a pass.
const maxUncheckedBytes = 1 << 20

func appendReplaced(dst []byte, s, old, with string) ([]byte, error) {
	if len(with) > len(old) && old != "" && len(s)*len(with) > maxUncheckedBytes {
		if err := function.CheckLength(len(dst) + strings.Count(s, old)*len(with)); err != nil {
			return nil, err
		}
	}
	for old != "" {
		before, after, found := strings.Cut(s, old)
		if !found {
			break
		}
		dst = append(append(dst, before...), with...)
		s = after
	}
	return append(dst, s...), nil
}

func appendQuoted(dst []byte, s string) ([]byte, error) {
	dst, err := appendReplaced(append(dst, '\''), s, "'", `\'`)
	return append(dst, '\''), err
}

// translation maps characters to others, or to dropped.
type translation struct {
	from, to string
	ascii    [utf8.RuneSelf]rune
	others   map[rune]rune
}

func newTranslation(from, to string) *translation {
	t := &translation{from: strings.Clone(from), to: strings.Clone(to), others: map[rune]rune{}}
	for r := range t.ascii {
		t.ascii[r] = rune(r)
	}
	targets := []rune(to)
	// Backwards, so that the first mention of a character wins.
	for i, r := range slices.Backward([]rune(from)) {
		target := dropped
		if i < len(targets) && targets[i] != 0 {
			target = targets[i]
		}
		if r < utf8.RuneSelf {
			t.ascii[r] = target
		} else {
			t.others[r] = target
		}
	}
	return t
}

const dropped rune = -1

func bindTranslate(c *function.Call) (plan.Expr, error) {
	if err := c.Expect(types.String); err != nil {
		return nil, err
	}
	return c.Stateful(types.String, func() function.Body {
		t := newTranslation("", "")
		return function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			if from, to := args[1].Str(row), args[2].Str(row); from != t.from || to != t.to {
				t = newTranslation(from, to)
			}
			for _, r := range args[0].Str(row) {
				if r < utf8.RuneSelf {
					r = t.ascii[r]
				} else if target, ok := t.others[r]; ok {
					r = target
				}
				if r != dropped {
					dst = utf8.AppendRune(dst, r)
				}
			}
			return dst, nil
		})
	}, function.Total), nil
}

func bindReverse(c *function.Call) (plan.Expr, error) {
	if isArray(c.Args[0]) {
		return c.Apply("array_reverse", c.Args...)
	}
	return c.Typed(types.String, function.Appender(func(dst []byte, s string) ([]byte, error) {
		dst = append(dst, s...)
		for end := len(dst); s != ""; {
			size := charWidth(s)
			end -= copy(dst[end-size:], s[:size])
			s = s[size:]
		}
		return dst, nil
	}), function.Total, types.String)
}

func bindMask(c *function.Call) (plan.Expr, error) {
	defaults := []*plan.Literal{function.TextLiteral("X"), function.TextLiteral("x"), function.TextLiteral("n"), {Type: types.String}}
	for arg := 1; arg < len(c.Args); arg++ {
		if c.Args[arg] == nil {
			c.SetArg(arg, defaults[arg-1])
		}
	}

	c.Defaults(1, defaults...)
	const upperCase, lowerCase, digits, others = 0, 1, 2, 3 // in the order of the arguments
	var masks [4]string
	if err := c.ExpectStrings(0); err != nil {
		return nil, err
	}

	for arg := 1; arg < len(c.Args); arg++ {
		literal, err := c.Constant(arg)
		if err != nil {
			return nil, err
		}
		if masks[arg-1], _ = literal.Value.(string); literal.Value != nil && countChars(masks[arg-1]) != 1 {
			return nil, c.Mismatch("INPUT_SIZE_NOT_ONE", "argument %d must be one character", arg+1)
		}
	}

	body := function.Appender(func(dst []byte, s string) ([]byte, error) {
		for _, r := range s {
			mask := masks[others]
			switch {
			case utf16.RuneLen(r) == 2: // Spark masks each half of a surrogate pair
				mask += mask
			case unicode.Is(unicode.Lu, r):
				mask = masks[upperCase]
			case unicode.Is(unicode.Ll, r):
				mask = masks[lowerCase]
			case unicode.IsDigit(r):
				mask = masks[digits]
			}
			dst = append(dst, mask...)
			if mask == "" {
				dst = utf8.AppendRune(dst, r)
			}
		}
		return dst, nil
	})
	return c.Typed(types.String, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		return body(ctx, result, args[:1], n)
	}, function.Total|function.Nullable|function.SeesNulls, types.String)
}
