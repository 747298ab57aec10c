package textual

import (
	"context"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"vonk/internal/engine/warning"
)

// javaUTF32 obeys a byte order mark and writes none.
type javaUTF32 struct{ encoding.Encoding }

func (javaUTF32) NewEncoder() *encoding.Encoder {
	return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM).NewEncoder()
}

// ParseCharset looks up the name of an encoding. It returns nil for UTF-8.
func ParseCharset(name string) (encoding.Encoding, error) {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
	case "utf8":
		return nil, nil
	case "ascii":
		name = "US-ASCII" // htmlindex takes it for windows-1252.
	case "utf32":
		return javaUTF32{utf32.UTF32(utf32.BigEndian, utf32.UseBOM)}, nil
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), nil
	case "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), nil
	case "utf16":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), nil
	}
	if charset, _ := ianaindex.IANA.Encoding(name); charset != nil {
		return charset, nil
	}
	return htmlindex.Get(name)
}

// encoderOf returns what encodes text as Java does, with a question mark for a character that the charset lacks.
func encoderOf(ctx context.Context, charset encoding.Encoding) transform.Transformer {
	trial := charset.NewEncoder()
	written := map[rune]rune{} // what each character that was met is written as
	replace := func(r rune) rune {
		if r < utf8.RuneSelf {
			return r
		}
		if _, known := written[r]; known {
			return written[r]
		}
		written[r] = r
		if _, err := trial.String(string(r)); err != nil {
			written[r] = '?'
			if warning.IsFirst(ctx, "characters that an encoding lacks") {
				warning.Issue(ctx,
					`the encoding of the written files lacks characters such as %q, so as in Spark each is written as "?".`, r)
			}
		}
		return written[r]
	}
	return transform.Chain(runes.Map(replace), charset.NewEncoder())
}
