package text

import (
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/sparkerr"
)

var allowsJavaCharsets = conf.Declare("spark.sql.legacy.javaCharsets", "false", conf.Bool,
	"encode and decode take every character set that CSV and JSON files may have, such as windows-1252.")

func javaCharset(name string) (charset, error) {
	other, err := textual.ParseCharset(name)
	if err != nil {
		return charset{}, sparkerr.IllegalArgument.New("INVALID_PARAMETER_VALUE.CHARSET", "%q is not a supported character set.", name)
	}
	return charset{name: name, limit: utf8.MaxRune, other: other}, nil
}

func (set charset) encodeOther(dst []byte, s string, lenient bool) ([]byte, error) {
	encoder := set.other.NewEncoder()
	s = toValidUTF8(s)
	if lenient {
		s = strings.Map(func(r rune) rune {
			if _, err := encoder.String(string(r)); err != nil {
				return '?'
			}
			return r
		}, s)
	}
	encoded, err := encoder.String(s)
	if err != nil {
		return nil, set.malformed("encode")
	}
	return append(dst, encoded...), nil
}

func (set charset) decodeOther(dst []byte, s string, lenient bool) ([]byte, error) {
	// A decoder gives U+FFFD for bytes that are not a character.
	decoded, err := set.other.NewDecoder().String(s)
	if err != nil || (!lenient && strings.ContainsRune(decoded, utf8.RuneError)) {
		return nil, set.malformed("decode")
	}
	return append(dst, decoded...), nil
}
