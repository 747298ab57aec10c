package json

import (
	"bytes"
	"unicode/utf8"

	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

// replaceUndecodable returns what Spark's parser makes of a record that is not UTF-8, such as one in Latin-1.
//
// That parser stops at the first invalid byte. It has then taken the byte after the start of a character
// for part of it, so if that was the string's closing quote it can go on, and only that value is lost:
//
//	{"k":1,"v":"Zo\xeb"}   is k = 1, v = NULL
//	{"k":1,"v":"Zo\xebl"}  is all NULL
func (f *Format) replaceUndecodable(record []byte) []byte {
	if f.hasEncoding && f.WholeFile {
		return []byte(textual.ValidUTF8(vector.ViewString(record)))
	}
	var out []byte
	stringStart := -1 // in out; -1 outside a string
	for len(record) > 0 {
		r, size := utf8.DecodeRune(record)
		switch {
		case r == utf8.RuneError && size == 1:
			rest, endsString := cutUnfinishedCharacter(record)
			if stringStart < 0 || !endsString || f.hasEncoding {
				return append(out, 0) // This byte is never valid JSON.
			}
			out = append(out[:stringStart], json.UndecodableWord...)
			record = rest
			stringStart = -1
			continue
		case r == '\\' && len(record) > 1 && record[1] < utf8.RuneSelf:
			size = 2
		case r == '"' && stringStart < 0:
			stringStart = len(out)
		case r == '"':
			stringStart = -1
		}
		out = append(out, record[:size]...)
		record = record[size:]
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
