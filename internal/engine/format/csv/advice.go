package csv

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
)

// sample is the first records of a file.
type sample [][]string

// sampleOf reads some lines with the format's options, after change has adjusted a copy of them.
func (f *Format) sampleOf(head []byte, change func(*Format)) (records sample) {
	other := *f
	change(&other)
	s := splitter{Format: &other, in: other.InputOf(head)}
	for len(records) < textual.AdviceRecords {
		_, values, _ := s.readRecord() // The scan will report a failure.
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

// valuesOf returns those values of a column that are not NULL.
func (f *Format) valuesOf(records sample, col int) (values []string) {
	for _, record := range records {
		if col < len(record) && record[col] != "" && record[col] != f.null {
			values = append(values, record[col])
		}
	}
	return values
}

// Advise says where the beginning of a file looks misread, and which option would fix that.
func (f *Format) Advise(ctx context.Context, file *files.File, stored *types.Type) []string {
	head, _, _ := f.Head(ctx, file) // The scan will report a failure.
	records := f.sampleOf(head, func(*Format) {})
	if len(records) == 0 {
		return nil
	}
	// Each of these problems would make the later checks meaningless.
	for _, advice := range []string{
		textual.AdviseEncoding(head),
		f.adviseLineEndings(head),
		f.adviseSeparator(head, records),
		f.adviseQuotes(head, records),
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
	isControlChar := len(f.sep) == 1 && f.sep[0] < '\t'
	if isControlChar && !bytes.Contains(head, []byte(f.sep)) {
		return "" // A separator that occurs nowhere is a way to read whole lines.
	}

	// A real separator gives most records the same number of values. The rest is left for titles and quoted line breaks.
	const minRegularShare = 0.7
	width, share := records.width()
	for _, sep := range []string{";", "\t", "|", ","} {
		others := f.sampleOf(head, func(f *Format) { f.sep = sep })
		otherWidth, otherShare := others.width()
		isPlausible := otherWidth > 1 && otherShare > minRegularShare && len(others[0]) > len(records[0])
		isBetter := width == 1 || otherShare > share || otherWidth > width
		if isPlausible && isBetter {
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
	if !f.Options.Has("escape") {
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
	joined := f.sampleOf(head, func(f *Format) { f.WholeFile = true })
	spansLines := func(record []string) bool { return strings.ContainsAny(strings.Join(record, ""), "\r\n") }
	if _, joinedShare := joined.width(); !f.WholeFile && joinedShare >= share && slices.ContainsFunc(joined, spansLines) {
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

func countFilled(record []string) (n int) {
	for _, value := range record {
		if strings.TrimSpace(value) != "" {
			n++
		}
	}
	return n
}

func looksLikeTotal(record []string) bool {
	return strings.HasPrefix(strings.ToLower(record[0]), "total")
}

// adviseShape looks for lines that are not records of the table, and for space around values.
func (f *Format) adviseShape(records sample) string {
	width, _ := records.width()
	first, middle, last := records[0], records[len(records)/2], records[len(records)-1]
	hasBody := len(records) > 2     // so that the first line can be outvoted
	hasLongBody := len(records) > 3 // so that two lines can
	isMostlyEmptyHeader := f.header && countFilled(first) <= 1 && countFilled(middle) > 2
	lacksLeadingSpace := func(value string) bool { return !strings.HasPrefix(value, " ") }
	hasTrailingSpace := func(value string) bool { return strings.HasSuffix(value, " ") }

	switch {
	case strings.HasPrefix(first[0], "#") && f.comment == none && len(first) != width:
		return `it begins with a comment; set the option comment to "#"`
	case hasBody && (2*len(first) <= width || isMostlyEmptyHeader):
		return fmt.Sprintf("its first line, %.40q, looks like a title and not like the columns; "+
			"remove what is above the header, or set the option comment to its first character", first[0])
	case hasBody && len(first) < width && countFilled(last) > len(first):
		return fmt.Sprintf("its first line has %d values but most others have %d; give the schema yourself", len(first), width)
	case hasLongBody && looksLikeTotal(last) && !looksLikeTotal(records[1]):
		return "its last line looks like a total, and is read as data; filter it out"
	case hasLongBody && f.header && countFilled(first) < width && f.looksLikeHeader(records[1:]):
		return "its header seems to have two lines, and the second is read as data; keep one"
	case width > 1 && countFilled(last) == 0:
		return `lines with nothing but separators are read as rows of NULLs; drop them with dropna(how="all")`
	case !f.trimLeft && len(first) > 1 && !slices.ContainsFunc(first[1:], lacksLeadingSpace):
		return "a space follows each separator; set the option ignoreLeadingWhiteSpace to true"
	case !f.trimRight && f.header && slices.ContainsFunc(first, hasTrailingSpace):
		return "names in its header end in spaces; set the option ignoreTrailingWhiteSpace to true"
	}
	return ""
}
