package text

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var (
	replacesBadCharacters = conf.Declare("spark.sql.legacy.codingErrorAction", "false", conf.Bool,
		"encode and decode replace a character that the character set lacks, instead of failing.")

	errInvalidUTF8 = sparkerr.IllegalArgument.New("INVALID_UTF8_STRING",
		"The string is not valid UTF-8. Use `make_valid_utf8` to repair it, or `try_validate_utf8` to get NULL instead.")
)

func isValid(s string) (bool, error) { return utf8.ValidString(s), nil }

func validate(invalid error) function.Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		return function.FillParts(ctx, result, args, n, func(s string, _ int) (string, error) {
			if !utf8.ValidString(s) {
				return "", invalid
			}
			return s, nil
		})
	}
}

// nextUTF8 returns -1 for bytes that are not a character, of which it takes the longest run that could begin one.
func nextUTF8(s string) (r rune, size int) {
	if r, size = utf8.DecodeRuneInString(s); r != utf8.RuneError || size > 1 {
		return r, size
	}
	for size < len(s) && !utf8.FullRuneInString(s[:size+1]) {
		size++
	}
	return -1, size
}

// AppendValid appends s with U+FFFD for each invalid sequence, as Java decodes it.
func AppendValid(dst []byte, s string) ([]byte, error) {
	for s != "" {
		r, size := nextUTF8(s)
		dst = utf8.AppendRune(dst, r)
		s = s[size:]
	}
	return dst, nil
}

func toValidUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	repaired, _ := AppendValid(nil, s)
	return string(repaired)
}

// charset is one of the encodings that Spark knows.
type charset struct {
	name         string
	unit         int  // bytes; 0 for UTF-8
	limit        rune // the greatest character
	littleEndian bool
	// readsMark and writesMark say whether a byte order mark is obeyed when decoding, and added when encoding.
	readsMark, writesMark bool
	// other, if set, does all the work, for a character set that only allowsJavaCharsets admits.
	other encoding.Encoding
}

func charsetOf(name string) (charset, error) {
	for _, set := range [...]charset{
		{name: "UTF-8", limit: utf8.MaxRune},
		{name: "US-ASCII", unit: 1, limit: 0x7F},
		{name: "ISO-8859-1", unit: 1, limit: 0xFF},
		{name: "UTF-16", unit: 2, limit: utf8.MaxRune, readsMark: true, writesMark: true},
		{name: "UTF-16BE", unit: 2, limit: utf8.MaxRune},
		{name: "UTF-16LE", unit: 2, limit: utf8.MaxRune, littleEndian: true},
		{name: "UTF-32", unit: 4, limit: utf8.MaxRune, readsMark: true},
	} {
		if strings.EqualFold(name, set.name) {
			return set, nil
		}
	}
	return charset{}, sparkerr.IllegalArgument.New("INVALID_PARAMETER_VALUE.CHARSET",
		"%q is not a supported character set. Use US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32.", name)
}

func (set charset) malformed(verb string) error {
	return sparkerr.Runtime.New("MALFORMED_CHARACTER_CODING",
		"`%s` found a value that is not valid in the character set %s.", verb, set.name)
}

func (set charset) appendUnit(dst []byte, unit rune) []byte {
	switch {
	case set.unit == 1:
		return append(dst, byte(unit))
	case set.unit == 4:
		return binary.BigEndian.AppendUint32(dst, uint32(unit))
	case set.littleEndian:
		return binary.LittleEndian.AppendUint16(dst, uint16(unit))
	}
	return binary.BigEndian.AppendUint16(dst, uint16(unit))
}

const byteOrderMark = 0xFEFF

func (set charset) encode(dst []byte, s string, lenient bool) ([]byte, error) {
	if set.other != nil {
		return set.encodeOther(dst, s, lenient)
	}
	if set.unit == 0 {
		return append(dst, toValidUTF8(s)...), nil
	}
	if set.writesMark && s != "" {
		dst = set.appendUnit(dst, byteOrderMark)
	}

	for _, r := range toValidUTF8(s) {
		switch {
		case r > set.limit && !lenient:
			return nil, set.malformed("encode")
		case r > set.limit:
			r = '?'
		case r > 0xFFFF && set.unit == 2:
			var high rune
			high, r = utf16.EncodeRune(r)
			dst = set.appendUnit(dst, high)
		}
		dst = set.appendUnit(dst, r)
	}
	return dst, nil
}

// unitAt returns -1 where s is too short.
func (set charset) unitAt(s string) (unit rune) {
	if len(s) < set.unit {
		return -1
	}
	for i := range set.unit {
		if set.littleEndian {
			i = set.unit - 1 - i
		}
		unit = unit<<8 | rune(s[i])
	}
	return unit
}

func (set charset) next(s string) (r rune, size int) {
	if set.unit == 0 {
		return nextUTF8(s)
	}
	r = set.unitAt(s)
	size = min(set.unit, len(s))
	if set.unit == 2 && utf16.IsSurrogate(r) {
		if pair := utf16.DecodeRune(r, set.unitAt(s[2:])); pair != utf8.RuneError {
			return pair, 4
		}
	}
	return r, size
}

func (set charset) decode(dst []byte, s string, lenient bool) ([]byte, error) {
	if set.other != nil {
		return set.decodeOther(dst, s, lenient)
	}
	if set.unit == 0 && utf8.ValidString(s) {
		return append(dst, s...), nil
	}
	if set.readsMark {
		set.littleEndian = strings.HasPrefix(s, "\xFF\xFE")
		if set.unitAt(s) == byteOrderMark {
			s = s[set.unit:]
		}
	}

	for s != "" {
		r, size := set.next(s)
		if r > set.limit || !utf8.ValidRune(r) {
			r = utf8.RuneError
			if !lenient {
				return nil, set.malformed("decode")
			}
		}
		dst = utf8.AppendRune(dst, r)
		s = s[size:]
	}
	return dst, nil
}

func recode(c *function.Call, from, to *types.Type, convert func(charset, []byte, string, bool) ([]byte, error)) (plan.Expr, error) {
	lenient := function.Obey(c, replacesBadCharacters)
	anyCharset := function.Obey(c, allowsJavaCharsets)
	return c.Typed(to, function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		set, err := charsetOf(args[1].Str(row))
		if err != nil && anyCharset {
			set, err = javaCharset(args[1].Str(row))
		}
		if err != nil {
			return nil, err
		}
		return convert(set, dst, args[0].Str(row), lenient)
	}), function.Nullable, from, types.String)
}

func bindEncode(c *function.Call) (plan.Expr, error) {
	return recode(c, types.String, types.Binary, charset.encode)
}

// bindDecode also binds decode(value, search, result, ..., default), which is a CASE.
func bindDecode(c *function.Call) (plan.Expr, error) {
	if len(c.Args) == 2 {
		return recode(c, types.Binary, types.String, charset.decode)
	}
	var branches []plan.Expr
	rest := c.Args[1:]
	for ; len(rest) >= 2; rest = rest[2:] {
		same, err := c.Apply("<=>", c.Args[0], rest[0])
		if err != nil {
			return nil, err
		}
		branches = append(branches, same, rest[1])
	}
	if len(rest) == 0 {
		rest = []plan.Expr{&plan.Literal{Type: types.String}}
	}
	return c.Apply("when", append(branches, rest[0])...)
}
