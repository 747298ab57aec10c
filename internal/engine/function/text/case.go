package text

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var (
	lower = changeCase('A', cases.Lower)
	upper = changeCase('a', cases.Upper)
)

// appendFlipped appends ASCII text with the case of the 26 letters from a on changed.
func appendFlipped(dst []byte, s string, a byte) []byte {
	const ones = 0x0101010101010101
	fromA, pastZ := ones*uint64(0x80-a), ones*uint64(0x80-a-26)
	i := 0
	for ; i+8 <= len(s); i += 8 {
		word := wordAt(s, i)
		dst = binary.NativeEndian.AppendUint64(dst, word^(word+fromA)&^(word+pastZ)&highBits>>2)
	}
	for _, b := range []byte(s[i:]) {
		if b-a < 26 {
			b ^= 0x20
		}
		dst = append(dst, b)
	}
	return dst
}

func changeCase(a byte, newCaser func(language.Tag, ...cases.Option) cases.Caser) function.Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		in := args[0].Flat(ctx.Arena)
		if all, dense := heapRange(vector.Values[vector.Span](in)); dense && isASCII(all.In(in.Heap)) {
			out, spans := vector.Make[vector.Span](ctx.Arena, result, n)
			out.Nulls = in.Nulls
			out.Heap = appendFlipped(vector.Alloc[byte](ctx.Arena, int(all.Len))[:0], all.In(in.Heap), a)
			for row, span := range vector.Values[vector.Span](in) {
				spans[row] = vector.Span{Off: min(span.Off-all.Off, all.Len), Len: span.Len}
			}
			return out, nil
		}

		caser := newCaser(language.Und)
		return function.Appender(func(dst []byte, s string) ([]byte, error) {
			if isASCII(s) {
				return appendFlipped(dst, s, a), nil
			}
			return append(dst, caser.String(toValidUTF8(s))...), nil
		})(ctx, result, []*vector.Vector{in}, n)
	}
}

func initcap(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
	toLower := cases.Lower(language.Und)
	toTitle := cases.Title(language.Und)
	return function.Appender(func(dst []byte, s string) ([]byte, error) {
		for word := range strings.SplitAfterSeq(s, " ") {
			switch {
			case word == "":
			case isASCII(word):
				dst = appendFlipped(appendFlipped(dst, word[:1], 'a'), word[1:], 'A')
			default:
				// The whole word is lowered, since a sigma's form depends on what precedes it.
				word = toValidUTF8(word)
				_, size := utf8.DecodeRuneInString(word)
				dst = append(dst, toTitle.String(word[:size])...)
				dst = append(dst, toLower.String(word)[len(toLower.String(word[:size])):]...)
			}
		}
		return dst, nil
	})(ctx, result, args, n)
}

func bindCollate(c *function.Call) (plan.Expr, error) {
	name, err := c.Constant(1)
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(name.String(), "UTF8_BINARY") {
		return nil, sparkerr.Unsupported("the collation %s; strings compare by their bytes, as under UTF8_BINARY", name)
	}
	if err := c.Expect(types.String); err != nil {
		return nil, err
	}
	return c.Args[0], nil
}

func bindCollation(c *function.Call) (plan.Expr, error) {
	if c.Type(0).Kind != types.KindString && c.Type(0).Kind != types.KindNull {
		return nil, c.WrongType(0, "a STRING")
	}
	return function.TextLiteral("SYSTEM.BUILTIN.UTF8_BINARY"), nil
}
