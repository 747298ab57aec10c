package text

import (
	"encoding/base64"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var base64InLines = conf.Declare("spark.sql.chunkBase64String.enabled", "true", conf.Bool, "base64 breaks lines after 76 characters.")

func bindBase64(c *function.Call) (plan.Expr, error) {
	encode := appendBase64
	if !function.Obey(c, base64InLines) {
		encode = func(dst []byte, s string) ([]byte, error) {
			return base64.StdEncoding.AppendEncode(dst, []byte(s)), nil
		}
	}
	return c.Typed(types.String, function.Appender(encode), function.Total, types.Binary)
}

// appendBase64 breaks lines after 76 characters, as MIME does.
func appendBase64(dst []byte, s string) ([]byte, error) {
	const line = 76 / 4 * 3 // bytes
	data := function.BytesOf(s)
	for ; len(data) > line; data = data[line:] {
		dst = append(base64.StdEncoding.AppendEncode(dst, data[:line]), "\r\n"...)
	}
	return base64.StdEncoding.AppendEncode(dst, data), nil
}

var base64Values = func() (values [256]int8) {
	for b := range values {
		values[b] = int8(strings.IndexByte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", byte(b)))
	}
	return values
}()

var errBase64 = sparkerr.IllegalArgument.New("", "The text is not valid Base64: its last group is incomplete or has the wrong padding.")

// appendUnbase64 skips what is not in the alphabet, and needs no padding, as Java's MIME decoder does.
func appendUnbase64(dst []byte, s string) ([]byte, error) {
	data, padding, padded := strings.Cut(s, "=")
	var pending uint
	digits, bits := 0, 0
	for _, b := range []byte(data) {
		if value := base64Values[b]; value >= 0 {
			pending = pending<<6 | uint(value)
			digits++
			bits += 6
			if bits >= 8 {
				bits -= 8
				dst = append(dst, byte(pending>>bits))
			}
		}
	}

	lastGroup := digits % 4
	hasWrongPadding := padded && (lastGroup == 0 || (lastGroup == 2 && !strings.HasPrefix(padding, "=")))
	if lastGroup == 1 || hasWrongPadding {
		return nil, errBase64
	}
	if strings.ContainsFunc(padding, func(r rune) bool { return r < 128 && base64Values[r] >= 0 }) {
		return nil, errBase64
	}
	return dst, nil
}

// appendStrictUnbase64 allows only white space beside the alphabet.
func appendStrictUnbase64(dst []byte, s string) ([]byte, bool) {
	digits, pads := 0, 0
	for _, b := range []byte(s) {
		switch {
		case base64Values[b] >= 0:
			digits++
		case b == '=':
			pads++
		case b != ' ' && (b < '\t' || b > '\r'):
			return nil, false
		}
	}
	dst, err := appendUnbase64(dst, s)
	return dst, err == nil && (pads == 0 || digits%4+pads == 4)
}

// AppendUnhex decodes hexadecimal digits, and reports whether s has nothing else. It reads an odd number of digits
// as if a 0 came first.
func AppendUnhex(dst []byte, s string) ([]byte, bool) {
	var pending byte
	for i, b := range []byte(s) {
		switch {
		case b-'0' < 10:
			pending = pending<<4 | (b - '0')
		case b|0x20-'a' < 6:
			pending = pending<<4 | (b | 0x20 - 'a' + 10)
		default:
			return nil, false
		}
		if (len(s)-i)%2 == 1 {
			dst = append(dst, pending)
		}
	}
	return dst, true
}

func bindToBinary(c *function.Call) (plan.Expr, error) {
	format := "hex"
	try := c.Def().Try
	if len(c.Args) == 2 {
		literal, err := c.Constant(1)
		if err != nil {
			return nil, err
		}
		format = strings.ToLower(literal.String())
		if literal.Value == nil {
			return &plan.Literal{Type: types.Binary}, c.Expect(types.String)
		}
		if !slices.Contains([]string{"hex", "utf-8", "utf8", "base64"}, format) && (!try || literal.Type.IsNested()) {
			return nil, c.Mismatch("INVALID_ARG_VALUE", "the format must be hex, utf-8 or base64, but it is %q", format)
		}
	}
	if err := c.Expect(types.String); err != nil {
		return nil, err
	}

	read := AppendUnhex
	traits := function.Nullable
	switch format {
	case "hex":
	case "utf-8", "utf8":
		read = func(dst []byte, s string) ([]byte, bool) { return append(dst, s...), true }
		if !try {
			return c.Apply("encode", c.Args[0], function.TextLiteral("UTF-8"))
		}
	case "base64":
		read = appendStrictUnbase64
		if !try {
			traits = 0
		}
	default:
		return &plan.Literal{Type: types.Binary}, nil
	}

	call := c.Scalar(types.Binary, function.Appender(func(dst []byte, s string) ([]byte, error) {
		if dst, ok := read(dst, s); ok {
			return dst, nil
		}
		if try {
			return nil, function.ErrNull
		}
		return nil, sparkerr.IllegalArgument.New("CONVERSION_INVALID_INPUT",
			"%q is not valid %s. Use `try_to_binary` to get NULL instead.", s, format)
	}), traits)
	call.Fn.FailureIsNull = try
	return call, nil
}
