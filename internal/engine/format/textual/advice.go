package textual

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"unicode/utf8"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
)

// Adviser is a format that can tell when a file is read with the wrong options.
type Adviser interface {
	Advise(ctx context.Context, file *files.File, stored *types.Type) []string
}

// AdviseEncoding says why the first lines of a file look like no text in its encoding, or returns "".
func AdviseEncoding(head []byte) string {
	begins := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	switch {
	case begins("\x1f\x8b"):
		return "it looks compressed with gzip, which only a name that ends in .gz can say"
	case begins("PK\x03\x04"):
		return "it looks like a ZIP archive or an Excel workbook; unpack it, or save the sheet as CSV"
	case begins("PAR1"):
		return "it looks like Parquet; read it in that format"
	case begins("\xff\xfe\x00\x00"), begins("\x00\x00\xfe\xff"):
		return `it looks like UTF-32; set the option encoding to "UTF-32"`
	case begins("\xff\xfe"), begins("\xfe\xff"):
		return `it looks like UTF-16; set the option encoding to "UTF-16"`
	case len(head) > 1 && head[1] == 0 && bytes.Count(head, []byte{0}) > len(head)/4:
		return `it looks like UTF-16; set the option encoding to "UTF-16LE"`
	case len(head) > 1 && head[0] == 0 && bytes.Count(head, []byte{0}) > len(head)/4:
		return `it looks like UTF-16; set the option encoding to "UTF-16BE"`
	case !utf8.Valid(head):
		return `it is not UTF-8, so some characters are lost; set the option encoding, perhaps to "windows-1252"`
	}
	return ""
}

var (
	// LikeDate matches the spellings of dates, with or without a time, that need a pattern.
	LikeDate = regexp.MustCompile(`^(\d{1,4}[-/. ](\d{1,2}|\pL{3,9})[-/. ]\d{2,4}|\pL{3,9}\.? \d{1,2},? \d{4})(,? ?T?\d{1,2}:\d\d.*)?$`)
	// LikeNumber matches numbers as people write them: grouped, with a decimal comma, a unit or brackets.
	LikeNumber = regexp.MustCompile(`^[\s(]*[-+−]?\p{Sc}?\s?[-+−]?\d[\d.,'’\p{Zs}]*(\p{Sc}|%|-|\))?\s*$`)
)

// AdviseColumn says what to do about a column many of whose values, such as example, do not parse.
func AdviseColumn(field types.Field, example string) string {
	remedy := "read it as a string and convert it"
	switch field.Type.Kind {
	case types.KindDate:
		remedy = "set the option dateFormat to their pattern"
	case types.KindTimestamp:
		remedy = "set the option timestampFormat to their pattern"
	case types.KindTimestampNTZ:
		remedy = "set the option timestampNTZFormat to their pattern"
	}
	return fmt.Sprintf("values of the column %q such as %.40q do not fit the type %s, and so are malformed; %s",
		field.Name, example, field.Type.SQL(), remedy)
}
