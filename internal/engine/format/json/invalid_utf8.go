package json

import (
	"bytes"
	"unicode/utf8"

	"vonk/internal/engine/format/textual"
)

// undecodableWord stands for a string that is not UTF-8. It cannot occur in a record that is.
const undecodableWord = "\xff"

// decodable returns what Spark's parser makes of a record that is not UTF-8, such as one in Latin-1.
//
// That parser stops at the first wrong byte. It has then taken the byte after the start of a character
// for part of it, so if that was the string's closing quote it can go on, and only that value is lost:
//
//	{"k":1,"v":"Zo\xeb"}   is k = 1, v = NULL
//	{"k":1,"v":"Zo\xebl"}  is all NULL
func (f *Format) decodable(record []byte) []byte {
	if f.encodingGiven && f.Whole {
		return []byte(textual.ValidUTF8(textual.View(record)))
	}
	var out []byte
	opened := -1 // where in out the current string begins
	for len(record) > 0 {
		r, size := utf8.DecodeRune(record)
		switch {
		case r == utf8.RuneError && size == 1:
			rest, endsString := cutUnfinishedCharacter(record)
			if opened < 0 || !endsString || f.encodingGiven {
				return append(out, 0) // No JSON has this byte.
			}
			out = append(out[:opened], undecodableWord...)
			record = rest
			opened = -1
			continue
		case r == '\\' && len(record) > 1 && record[1] < utf8.RuneSelf:
			size = 2
		case r == '"' && opened < 0:
			opened = len(out)
		case r == '"':
			opened = -1
		}
		out, record = append(out, record[:size]...), record[size:]
	}
	return out
}

// cutUnfinishedCharacter passes the start of a character of several bytes, and a quote that comes before its end.
func cutUnfinishedCharacter(text []byte) (rest []byte, found bool) {
	const firstLead, lastLead = 0xc0, 0xf7
	if text[0] < firstLead || text[0] > lastLead {
		return nil, false
	}
	rest = text[1:]
	for len(rest) > 0 && !utf8.RuneStart(rest[0]) {
		rest = rest[1:]
	}
	return bytes.CutPrefix(rest, []byte(`"`))
}
