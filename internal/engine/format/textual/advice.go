package textual

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"vonk/internal/engine/data/types"
)

// AdviceRecords is how many records from the start of a file are checked for advice.
const AdviceRecords = 100

// AdviseEncoding says why the first lines of a file do not look like text in its encoding, or returns "".
func AdviseEncoding(head []byte) string {
	begins := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	hasManyZeros := len(head) > 1 && bytes.Count(head, []byte{0}) > len(head)/4
	switch {
	case begins("\x1f\x8b"):
		return "it looks compressed with gzip; give it a name that ends in .gz"
	case begins("PK\x03\x04"):
		return "it looks like a ZIP archive or an Excel workbook; unpack it, or save the sheet as CSV"
	case begins("PAR1"):
		return "it looks like Parquet; read it in that format"
	case begins("\xff\xfe\x00\x00"), begins("\x00\x00\xfe\xff"):
		return `it looks like UTF-32; set the option encoding to "UTF-32"`
	case begins("\xff\xfe"), begins("\xfe\xff"):
		return `it looks like UTF-16; set the option encoding to "UTF-16"`
	case hasManyZeros && head[1] == 0:
		return `it looks like UTF-16; set the option encoding to "UTF-16LE"`
	case hasManyZeros && head[0] == 0:
		return `it looks like UTF-16; set the option encoding to "UTF-16BE"`
	case !utf8.Valid(head):
		return `it is not UTF-8, so some characters are lost; set the option encoding, perhaps to "windows-1252"`
	}
	return ""
}

// AdviseColumn says what to do about a column in which many values, such as example, do not parse.
func AdviseColumn(field types.Field, example string) string {
	var fix string
	switch field.Type.Kind {
	case types.KindDate:
		fix = "set the option dateFormat to their pattern"
	case types.KindTimestamp:
		fix = "set the option timestampFormat to their pattern"
	case types.KindTimestampNTZ:
		fix = "set the option timestampNTZFormat to their pattern"
	default:
		fix = "read it as a string and convert it"
	}
	return fmt.Sprintf("values of the column %q such as %.40q do not fit the type %s, so they are malformed; %s",
		field.Name, example, field.Type.SQL(), fix)
}
