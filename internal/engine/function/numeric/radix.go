package numeric

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/text"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// digit returns the value of a digit, and more than any radix for any other byte.
func digit(c byte) uint64 {
	switch lower := c | 0x20; {
	case c >= '0' && c <= '9':
		return uint64(c - '0')
	case lower >= 'a' && lower <= 'z':
		return uint64(lower-'a') + 10
	}
	return math.MaxUint64
}

func appendDigits(dst []byte, x uint64, radix int) []byte {
	start := len(dst)
	dst = strconv.AppendUint(dst, x, radix)
	for i, c := range dst[start:] {
		dst[start+i] = digits[digit(c)]
	}
	return dst
}

func appendBinary(dst []byte, x int64) ([]byte, error) {
	return strconv.AppendUint(dst, uint64(x), 2), nil
}

func bindHex(c *function.Call) (plan.Expr, error) {
	if err := c.ExpectOneOf(0, types.Long, types.Binary, types.String); err != nil {
		return nil, err
	}
	if c.Type(0).Kind == types.KindLong {
		return c.Scalar(types.String, function.Appender(func(dst []byte, x int64) ([]byte, error) {
			return appendDigits(dst, uint64(x), 16), nil
		}), function.Total), nil
	}
	return c.Scalar(types.String, function.Appender(func(dst []byte, s string) ([]byte, error) {
		for i := range len(s) {
			dst = append(dst, digits[s[i]>>4], digits[s[i]&15])
		}
		return dst, nil
	}), function.Total), nil
}

func appendUnhex(dst []byte, s string) ([]byte, error) {
	if dst, ok := text.AppendUnhex(dst, s); ok {
		return dst, nil
	}
	return nil, function.ErrNull
}

func bindConv(c *function.Call) (plan.Expr, error) {
	checked := c.ANSI()
	return c.Typed(types.String, function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		return convert(dst, strings.Trim(args[0].Str(row), " "), args[1].Int(row), args[2].Int(row), checked)
	}), function.Nullable, types.String, types.Int)
}

// convert reads 64 bits up to the first character that is not a digit. The result is signed if its
// radix is negative.
func convert(dst []byte, text string, from, to int64, checked bool) ([]byte, error) {
	radix := max(to, -to)
	if text == "" || min(from, radix) < 2 || max(from, radix) > int64(len(digits)) {
		return nil, function.ErrNull
	}
	text, negative := strings.CutPrefix(text, "-")
	var x uint64
	for i := 0; i < len(text) && digit(text[i]) < uint64(from); i++ {
		overflow, product := bits.Mul64(x, uint64(from))
		x = product + digit(text[i])
		if overflow != 0 || x < product {
			if checked {
				return nil, sparkerr.Arithmetic.New("ARITHMETIC_OVERFLOW", "Arithmetic overflow in `conv`: %q does not fit 64 bits.", text)
			}
			x = math.MaxUint64
			break
		}
	}

	switch high := int64(x) < 0; {
	case to > 0 && negative && high:
		x = math.MaxUint64
	case to > 0 && negative:
		x = -x
	case to < 0 && high:
		x = -x
		dst = append(dst, '-')
	case to < 0 && negative:
		dst = append(dst, '-')
	}
	return appendDigits(dst, x, int(radix)), nil
}
