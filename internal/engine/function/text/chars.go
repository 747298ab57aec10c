package text

import (
	"unicode/utf8"
	"unsafe"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

const highBits = 0x8080808080808080

// wordAt returns the 8 bytes of s from i on, which must be there.
func wordAt(s string, i int) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))
}

// charWidth returns the bytes of the character that s starts with. Like Spark it trusts the first byte.
func charWidth(s string) int {
	switch b := s[0]; {
	case b < 0xC2 || b > 0xF4:
		return 1
	case b < 0xE0:
		return min(2, len(s))
	case b < 0xF0:
		return min(3, len(s))
	}
	return min(4, len(s))
}

// advance returns the bytes in the first n characters of s, and how many of those s lacks.
func advance(s string, n int) (bytes, missing int) {
	for n > 0 && bytes < len(s) {
		if n >= 8 && bytes+8 <= len(s) && wordAt(s, bytes)&highBits == 0 {
			bytes, n = bytes+8, n-8
		} else {
			bytes, n = bytes+charWidth(s[bytes:]), n-1
		}
	}
	return bytes, n
}

// prefixBytes is advance for a caller that wants at most n characters.
func prefixBytes(s string, n int) int {
	if n >= len(s) {
		return len(s)
	}
	bytes, _ := advance(s, n)
	return bytes
}

func countChars(s string) int {
	_, missing := advance(s, len(s))
	return len(s) - missing
}

func isASCII(s string) bool {
	var all uint64
	i := 0
	for ; i+32 <= len(s); i += 32 {
		all |= wordAt(s, i) | wordAt(s, i+8) | wordAt(s, i+16) | wordAt(s, i+24)
	}
	for ; i+8 <= len(s); i += 8 {
		all |= wordAt(s, i)
	}
	for ; i < len(s); i++ {
		all |= uint64(s[i])
	}
	return all&highBits == 0
}

// heapRange returns the range of the heap that the spans lie in, and whether they fill enough of it
// for one pass over the range to cost less than one for each.
func heapRange(spans []vector.Span) (all vector.Span, dense bool) {
	lo := ^uint32(0)
	hi := uint32(0)
	used := 0
	for _, span := range spans {
		if span.Len > 0 {
			lo = min(lo, span.Off)
			hi = max(hi, span.Off+span.Len)
			used += int(span.Len)
		}
	}
	all = vector.Span{Off: min(lo, hi), Len: hi - min(lo, hi)}
	// The pass may read as many unused bytes as used ones, and a word for each call that it saves.
	return all, int(all.Len) <= 2*used+8*len(spans)
}

// isSingleByte reports whether a flat vector is cheaply known to have one byte for each character.
func isSingleByte(v *vector.Vector) bool {
	if v.Type.Kind == types.KindBinary {
		return true
	}
	all, dense := heapRange(vector.Values[vector.Span](v))
	return dense && isASCII(all.In(v.Heap))
}

func bindLength(c *function.Call) (plan.Expr, error) {
	if _, err := expectText(c); err != nil {
		return nil, err
	}
	return c.Scalar(types.Int, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		in := []*vector.Vector{args[0].Flat(ctx.Arena)}
		if isSingleByte(in[0]) {
			return byteLength(1)(ctx, result, in, n)
		}
		return measure(countChars)(ctx, result, in, n)
	}, function.Total), nil
}

func bindByteLength(unit int32) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if _, err := expectText(c); err != nil {
			return nil, err
		}
		return c.Scalar(types.Int, byteLength(unit), function.Total), nil
	}
}

func byteLength(unit int32) function.Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		in := args[0].Flat(ctx.Arena)
		out, values := vector.Make[int32](ctx.Arena, result, n)
		for row, span := range vector.Values[vector.Span](in) {
			values[row] = unit * int32(span.Len)
		}
		out.Nulls = in.Nulls
		return out, nil
	}
}

func firstCodePoint(s string) int {
	if s == "" {
		return 0
	}
	r, _ := utf8.DecodeRuneInString(s)
	return int(r)
}

func appendChar(dst []byte, code int64) ([]byte, error) {
	if code < 0 {
		return dst, nil
	}
	return utf8.AppendRune(dst, rune(code&0xFF)), nil
}
