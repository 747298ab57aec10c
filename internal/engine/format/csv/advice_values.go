package csv

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

var (
	// likeDate matches dates, with or without a time, in the formats that need a pattern.
	likeDate = regexp.MustCompile(`^(\d{1,4}[-/. ](\d{1,2}|\pL{3,9})[-/. ]\d{2,4}|\pL{3,9}\.? \d{1,2},? \d{4})(,? ?T?\d{1,2}:\d\d.*)?$`)
	// likeNumber matches numbers as people write them: grouped, or with a decimal comma, a unit or brackets.
	likeNumber = regexp.MustCompile(`^[\s(]*[-+−]?\p{Sc}?\s?[-+−]?\d[\d.,'’\p{Zs}]*(\p{Sc}|%|-|\))?\s*$`)
	// decimalComma matches a number whose comma cannot be one that groups thousands.
	decimalComma = regexp.MustCompile(`^[-+]?[\d.]*,(\d\d?|\d{4,})$`)
)

func (f *Format) isText(value string) bool { return f.typeOf(value, types.KindInt) == types.String }

// looksLikeHeader reports whether the first record is all text, above a column that has none.
func (f *Format) looksLikeHeader(records sample) bool {
	found := false
	for col, name := range records[0] {
		if !f.isText(name) {
			return false
		}
		values := f.valuesOf(records[1:], col)
		if name != "" && len(values) > 1 && !slices.ContainsFunc(values, f.isText) {
			found = true
		}
	}
	return found
}

func (f *Format) adviseValues(records sample, stored *types.Type) (advice []string) {
	if !f.Options.Has("header") && f.looksLikeHeader(records) {
		advice = append(advice, "its first line looks like the names of the columns, and is read as data; set the option header to true")
	}
	first, rest := records[0], records[1:]
	for col, field := range f.dataFields(stored) {
		isFieldName := func(name string) bool { return strings.EqualFold(name, field.Name) }
		inHeader := slices.IndexFunc(first, isFieldName)
		if f.header && inHeader >= 0 && col < len(first) && !isFieldName(first[col]) {
			return append(advice, fmt.Sprintf("%q is column %d of the schema but column %d of the file; "+
				"a schema goes by position, so put it in the file's order", field.Name, col+1, inHeader+1))
		}
		if text := f.adviseColumn(field, f.valuesOf(rest, col)); text != "" {
			advice = append(advice, text)
		}
	}
	return advice
}

func (f *Format) adviseColumn(field types.Field, values []string) string {
	if len(values) == 0 {
		return ""
	}
	if field.Type.Kind == types.KindString {
		return f.adviseStrings(field.Name, values)
	}

	b := f.blockOf(values)
	b.column(0, field.Type, nil)
	if 2*b.countMalformed() > len(values) {
		return textual.AdviseColumn(field, b.firstMalformed())
	}
	dropsCommas := field.Type.Kind == types.KindDecimal && !f.Options.Has("locale")
	if at := slices.IndexFunc(values, decimalComma.MatchString); at >= 0 && dropsCommas {
		return fmt.Sprintf(`the column %q has numbers such as %.40q, whose comma is dropped; `+
			`if it is a decimal comma, set the option locale, perhaps to "de-DE"`, field.Name, values[at])
	}
	return f.adviseCodes(field, values)
}

// adviseStrings says why inference found no better type for a column.
func (f *Format) adviseStrings(name string, values []string) string {
	texts := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !f.isText(value) })
	allTexts := func(test func(string) bool) bool {
		return !slices.ContainsFunc(texts, func(value string) bool { return !test(value) })
	}
	switch {
	case !f.inferTypes || len(texts) == 0:
		return ""
	case allTexts(likeDate.MatchString):
		return fmt.Sprintf("the column %q has dates such as %.40q, and is read as strings; "+
			"set the option dateFormat or timestampFormat to their pattern", name, texts[0])
	case allTexts(likeNumber.MatchString):
		return fmt.Sprintf("the column %q has numbers such as %.40q, and is read as strings; "+
			"give it a DECIMAL type and set the option locale, or convert them with replace and a cast", name, texts[0])
	case len(texts) < len(values) && allTexts(func(value string) bool { return value == texts[0] }):
		return fmt.Sprintf("the column %q is read as strings only because of %.40q; "+
			"if that means no value, set the option nullValue to it", name, texts[0])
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
	return &block{
		Format:    f,
		heap:      texts.Heap,
		validUTF8: true,
		width:     1,
		cells:     spans,
		records:   spans,
		malformed: vector.NewBitmap(nil, len(values)),
	}
}
