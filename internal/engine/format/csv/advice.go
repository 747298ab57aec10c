package csv

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
)

const sampleRecords = 100

// decimalComma matches a number whose comma cannot be one that groups thousands.
var decimalComma = regexp.MustCompile(`^[-+]?[\d.]*,(\d\d?|\d{4,})$`)

// sample is the first records of a file.
type sample [][]string

// sampleOf reads some lines under the format's options, as changed by change.
func (f *Format) sampleOf(head []byte, change func(*Format)) (records sample) {
	other := *f
	change(&other)
	for s := (splitter{Format: &other, in: other.InputOf(head)}); len(records) < sampleRecords; {
		_, values, _ := s.first() // The scan will report a failure.
		if values == nil {
			break
		}
		records = append(records, values)
	}
	return records
}

// width returns the most common number of values, and the share of the records that have it.
func (s sample) width() (usual int, share float64) {
	counts := map[int]int{}
	for _, record := range s {
		counts[len(record)]++
		if counts[len(record)] >= counts[usual] {
			usual = len(record)
		}
	}
	return usual, float64(counts[usual]) / float64(max(len(s), 1))
}

// column returns those values of a column that are not NULL.
func (f *Format) column(records sample, col int) (values []string) {
	for _, record := range records {
		if col < len(record) && record[col] != "" && record[col] != f.null {
			values = append(values, record[col])
		}
	}
	return values
}

// Advise says where the beginning of a file looks misread, and which option would mend that.
func (f *Format) Advise(ctx context.Context, file *files.File, stored *types.Type) []string {
	head, _, _ := f.Head(ctx, file) // The scan will report a failure.
	records := f.sampleOf(head, func(*Format) {})
	if len(records) == 0 {
		return nil
	}
	// One of these makes nonsense of all that comes after it.
	for _, advice := range []string{
		textual.AdviseEncoding(head), f.adviseLineEndings(head), f.adviseSeparator(head, records), f.adviseQuotes(head, records),
		f.adviseShape(records),
	} {
		if advice != "" {
			return []string{advice}
		}
	}
	return f.adviseValues(records, stored)
}

// adviseLineEndings looks for records that end in \r\n after a first line, or a quoted name, that ends in \n.
func (f *Format) adviseLineEndings(head []byte) string {
	if !f.DetectsLineSep || textual.FirstEnding(head, true) != textual.LF {
		return ""
	}
	for _, record := range f.sampleOf(head, func(f *Format) { f.LineSep = string(textual.LF) }) {
		if strings.HasSuffix(record[len(record)-1], "\r") {
			return `its first line ends in "\n" and others in "\r\n", so their last values keep the "\r"; ` +
				"set the option ignoreTrailingWhiteSpace"
		}
	}
	return ""
}

func (f *Format) adviseSeparator(head []byte, records sample) string {
	if bytes.HasPrefix(head, []byte("sep=")) {
		return `its first line is Excel's "sep="; remove that line, and set the option sep`
	}
	if bytes.HasPrefix(head, []byte(`{"`)) || bytes.HasPrefix(head, []byte(`[{"`)) {
		return "it looks like JSON; read it in that format"
	}
	width, share := records.width()
	if _, chosen := f.options.Get("sep", "delimiter"); chosen && !bytes.Contains(head, []byte(f.sep)) && len(f.sep) == 1 && f.sep[0] < '\t' {
		return "" // A separator that occurs nowhere is a way to read whole lines.
	}
	for _, sep := range []string{";", "\t", "|", ","} {
		others := f.sampleOf(head, func(f *Format) { f.sep = sep })
		if otherWidth, otherShare := others.width(); otherWidth > 1 && otherShare > 0.7 && len(others[0]) > len(records[0]) && (width == 1 || otherShare > share || otherWidth > width) {
			return fmt.Sprintf("its values look separated by %q and not by %q; set the option sep", sep, f.sep)
		}
	}
	return ""
}

func (f *Format) adviseQuotes(head []byte, records sample) string {
	if f.quote == none {
		return ""
	}
	quote := string(rune(f.quote))
	if _, chosen := f.options.Get("escape"); !chosen {
		doubled := f.sampleOf(head, func(f *Format) { f.escape, f.escapeEscape = f.quote, f.quote })
		if backslashEndsValues(records, doubled, quote) {
			return fmt.Sprintf("a quoted value ends in a backslash, which escapes its closing quote; set the option escape to '%s'", quote)
		}
		agree := func(a, b []string) bool { return slices.Equal(a, b) || !strings.Contains(strings.Join(b, ""), quote) }
		if !bytes.Contains(head, []byte(`\`+quote)) && !slices.EqualFunc(records, doubled, agree) {
			return fmt.Sprintf("quotes inside its values are doubled, as spreadsheets write them; set the option escape to '%s'", quote)
		}
	}
	_, share := records.width()
	joined := f.sampleOf(head, func(f *Format) { f.Whole = true })
	spans := func(record []string) bool { return strings.ContainsAny(strings.Join(record, ""), "\r\n") }
	if _, joinedShare := joined.width(); !f.Whole && joinedShare >= share && slices.ContainsFunc(joined, spans) {
		return "some of its quoted values span lines; set the option multiLine to true"
	}
	return ""
}

// backslashEndsValues compares some records with the same lines as read when a backslash escapes nothing.
func backslashEndsValues(records, unescaped sample, quote string) bool {
	_, share := records.width()
	_, unescapedShare := unescaped.width()
	for row, record := range unescaped {
		changed := row >= len(records) || !slices.Equal(record, records[row])
		endsInBackslash := slices.ContainsFunc(record, func(value string) bool { return strings.HasSuffix(value, `\`) })
		if changed && endsInBackslash && !strings.Contains(strings.Join(record, ""), quote) {
			return unescapedShare >= share
		}
	}
	return false
}

func (f *Format) adviseShape(records sample) string {
	filled := func(record []string) (n int) {
		for _, value := range record {
			if strings.TrimSpace(value) != "" {
				n++
			}
		}
		return n
	}
	width, _ := records.width()
	first, last := records[0], records[len(records)-1]
	switch {
	case len(first[0]) > 0 && first[0][0] == '#' && f.comment == none && len(first) != width:
		return `it begins with a comment; set the option comment to "#"`
	case len(records) > 2 && (2*len(first) <= width || (f.header && filled(first) <= 1 && filled(records[len(records)/2]) > 2)):
		return fmt.Sprintf("its first line, %.40q, looks like a title and not like the columns; remove what is above the header, or set the option comment to its first character", first[0])
	case len(records) > 2 && len(first) < width && filled(last) > len(first):
		return fmt.Sprintf("its first line has %d values and most others have %d; give the schema yourself", len(first), width)
	case len(records) > 3 && strings.HasPrefix(strings.ToLower(last[0]), "total") && !strings.HasPrefix(strings.ToLower(records[1][0]), "total"):
		return "its last line looks like a total, and is read as data; filter it out"
	case len(records) > 3 && f.header && filled(first) < width && f.looksLikeHeader(records[1:]):
		return "its header seems to have two lines, and the second is read as data; keep one"
	case width > 1 && filled(last) == 0:
		return `lines with nothing but separators are read as rows of NULLs; drop them with dropna(how="all")`
	case !f.trimLeft && len(first) > 1 && !slices.ContainsFunc(first[1:], func(value string) bool { return !strings.HasPrefix(value, " ") }):
		return "a space follows each separator; set the option ignoreLeadingWhiteSpace to true"
	case !f.trimRight && f.header && slices.ContainsFunc(first, func(name string) bool { return strings.HasSuffix(name, " ") }):
		return "names in its header end in spaces; set the option ignoreTrailingWhiteSpace to true"
	}
	return ""
}

func (f *Format) isText(value string) bool { return f.typeOf(value, types.KindInt) == types.String }

// looksLikeHeader reports whether the first record is all text, above a column that has none.
func (f *Format) looksLikeHeader(records sample) bool {
	found := false
	for col, name := range records[0] {
		if !f.isText(name) {
			return false
		}
		values := f.column(records[1:], col)
		found = found || (name != "" && len(values) > 1 && !slices.ContainsFunc(values, f.isText))
	}
	return found
}

func (f *Format) adviseValues(records sample, stored *types.Type) (advice []string) {
	fields := slices.DeleteFunc(slices.Clone(stored.Fields), func(field types.Field) bool { return field.Name == f.Corrupt })
	first, rest := records[0], records[1:]
	if _, chosen := f.options.Get("header"); !chosen && f.looksLikeHeader(records) {
		advice = append(advice, "its first line looks like the names of the columns, and is read as data; set the option header to true")
	}
	for col, field := range fields {
		if at := slices.IndexFunc(first, func(name string) bool { return strings.EqualFold(name, field.Name) }); f.header && at >= 0 && col < len(first) && !strings.EqualFold(first[col], field.Name) {
			return append(advice, fmt.Sprintf("%q is column %d of the schema and column %d of the file; a schema goes by position, so put it in the file's order", field.Name, col+1, at+1))
		}
		if text := f.adviseColumn(field, f.column(rest, col)); text != "" {
			advice = append(advice, text)
		}
	}
	return advice
}

func (f *Format) adviseColumn(field types.Field, values []string) string {
	if len(values) == 0 {
		return ""
	}
	if field.Type.Kind != types.KindString {
		b := f.blockOf(values)
		b.column(0, field.Type, nil)
		if 2*len(b.bad.Unset(nil, len(values))) < len(values) {
			return textual.AdviseColumn(field, b.firstBad())
		}
		_, localized := f.options.Get("locale")
		if at := slices.IndexFunc(values, decimalComma.MatchString); at >= 0 && field.Type.Kind == types.KindDecimal && !localized {
			return fmt.Sprintf(`the column %q has numbers such as %.40q, whose comma is dropped; if it is a decimal comma, set the option locale, perhaps to "de-DE"`, field.Name, values[at])
		}
		return f.adviseCodes(field, values)
	}
	odd := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !f.isText(value) })
	all := func(test func(string) bool) bool {
		return !slices.ContainsFunc(odd, func(value string) bool { return !test(value) })
	}
	switch {
	case !f.inferTypes || len(odd) == 0:
		return ""
	case all(textual.LikeDate.MatchString):
		return fmt.Sprintf("the column %q has dates such as %.40q, and is read as strings; set the option dateFormat or timestampFormat to their pattern", field.Name, odd[0])
	case all(textual.LikeNumber.MatchString):
		return fmt.Sprintf("the column %q has numbers such as %.40q, and is read as strings; give it a DECIMAL type and set the option locale, or convert them with replace and a cast", field.Name, odd[0])
	case len(odd) < len(values) && all(func(value string) bool { return value == odd[0] }):
		return fmt.Sprintf("the column %q is read as strings only because of %.40q; if that means no value, set the option nullValue to it", field.Name, odd[0])
	}
	return ""
}

// blockOf returns values as records of one cell.
func (f *Format) blockOf(values []string) *block {
	texts := vector.New(nil, types.String, len(values))
	for _, value := range values {
		texts.AppendString(value)
	}
	spans := vector.Values[vector.Span](texts)
	return &block{Format: f, heap: texts.Heap, validUTF8: true, width: 1, cells: spans, records: spans, bad: vector.NewBitmap(nil, len(values))}
}
