// Package csv reads and writes CSV as Spark does, quirks of quoting included.
//
// A window of a file is first cut into cells, which are spans of the window. A column is converted
// only when the scan asks for it, and only at the rows that earlier filters kept; strings are not copied.
package csv

import (
	"errors"
	"strconv"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/sparkerr"
)

var (
	prunesColumns = conf.Declare("spark.sql.csv.parser.columnPruning.enabled", "true", conf.Bool,
		"Only the columns that a query reads can make a CSV record malformed.")
	pushesFilters = conf.Declare("spark.sql.csv.filterPushdown.enabled", "true", conf.Bool,
		"A CSV record that a simple filter drops does not fail the mode FAILFAST.")
	timeFallback = conf.Declare("spark.sql.legacy.csv.enableDateTimeParsingFallback", "false", conf.Bool,
		"Tries a cast on a CSV date or timestamp that does not fit the pattern. Unset, only if there is no pattern, or under LEGACY.")
	quotesNulls = conf.Declare("spark.sql.legacy.nullValueWrittenAsQuotedEmptyStringCsv", "false", conf.Bool,
		"Writes NULL to CSV as an empty string is written, unless the option nullValue is set.")
)

// none stands for a character that an option has turned off. No byte equals it.
const none = -1

// noLineEnd is the separator of lines in a text that is one record whatever is in it.
const noLineEnd = "\uffff"

// Format is CSV under some options.
type Format struct {
	textual.Container
	textual.Leniency
	options *option.Parser
	times   *textual.Times
	sampler textual.Sampler
	locale  textual.Locale

	sep                                  string
	quote, escape, escapeEscape, comment int
	stray                                string // what to do about a quote inside a quoted value
	null, empty, nan, inf, negativeInf   string
	maxColumns, maxChars                 int
	limitsColumns                        bool // the user has set maxColumns, so that every record is counted to its end

	header, enforceSchema, prunes bool
	inferTypes, preferDate        bool
	trimLeft, trimRight           bool
}

// New returns the format for a reader's or writer's options.
func New(options option.Map, c conf.Conf) (files.Format, error) { return newFormat(options, c) }

func newFormat(options option.Map, c conf.Conf) (*Format, error) {
	o := option.NewParser(options, c)
	f := &Format{
		Container: textual.NewContainer(o, "."+o.Text("extension", "csv"), "codec"), Leniency: textual.NewLeniency(o),
		options: o, times: textual.NewTimes(o), sampler: textual.NewSampler(o), locale: textual.NewLocale(o),

		sep:     option.Parse(o, parseSeparator, ",", "sep", "delimiter"),
		quote:   option.Parse(o, parseChar, '"', "quote"),
		escape:  option.Parse(o, parseChar, '\\', "escape"),
		comment: option.Parse(o, parseChar, none, "comment"),
		stray:   option.Parse(o, conf.OneOf(stopAtDelimiter, stopAtClosingQuote, skipValue, raiseError), stopAtDelimiter, "unescapedQuoteHandling"),

		null: o.Text("nullValue", ""), empty: o.Text("emptyValue", ""),
		nan: o.Text("nanValue", "NaN"), inf: o.Text("positiveInf", "Inf"), negativeInf: o.Text("negativeInf", "-Inf"),
		maxColumns: option.Parse(o, conf.Int, 20480, "maxColumns"), maxChars: option.Parse(o, conf.Int, -1, "maxCharsPerColumn"),

		header: o.Bool("header", false), enforceSchema: o.Bool("enforceSchema", true),
		inferTypes: o.Bool("inferSchema", false), preferDate: o.Bool("preferDate", true),
		trimLeft: o.Bool("ignoreLeadingWhiteSpace", false), trimRight: o.Bool("ignoreTrailingWhiteSpace", false),
	}
	f.Whole = o.Bool("multiLine", false)
	f.DetectsLineSep = f.Whole && f.LineSep == ""
	f.times.ObeyFallback(o, timeFallback)
	f.preferDate = f.preferDate && !f.times.Legacy // Spark 2's parser would take any timestamp for a date.
	if f.preferDate {
		f.times.RequireISODates()
	}
	_, f.limitsColumns = o.Get("maxColumns")
	f.prunes = o.Bool("columnPruning", prunesColumns.In(c) && !f.Whole)
	f.escapeEscape = option.Parse(o, parseChar, f.escape, "charToEscapeQuoteEscaping")
	if strings.ContainsAny(o.Text("extension", ""), "/\\.") {
		o.Fail(sparkerr.IllegalArgument.New("INVALID_PARAMETER_VALUE.EXTENSION", "The option extension is a few letters, such as tsv."))
	}
	return f, o.Err()
}

// parseSeparator takes escapes such as \t, since a tab is hard to type.
func parseSeparator(text string) (string, error) {
	var sep strings.Builder
	for text != "" {
		if text[0] != '\\' {
			sep.WriteByte(text[0])
			text = text[1:]
			continue
		}
		r, _, rest, err := strconv.UnquoteChar(text, '"')
		if err != nil {
			return "", errors.New(`a backslash begins an escape such as \t or \\`)
		}
		sep.WriteRune(r)
		text = rest
	}
	if sep.Len() == 0 {
		return "", errors.New("it is empty")
	}
	return sep.String(), nil
}

func parseChar(text string) (int, error) {
	switch {
	case text == "" || text == "\x00":
		return none, nil
	case len(text) > 1:
		return none, errors.New("it is one ASCII character")
	}
	return int(text[0]), nil
}

// Name implements files.Format.
func (*Format) Name() string { return "csv" }

// Check implements files.Format.
func (f *Format) Check(schema *types.Type, writing bool) error {
	refused := []types.Kind{types.KindNull, types.KindInterval, types.KindArray, types.KindMap, types.KindStruct, types.KindVariant}
	if err := files.CheckTypes("CSV", schema, refused...); err != nil {
		return err
	}
	if writing {
		return f.times.CheckPatterns()
	}
	return errors.Join(f.CheckCorrupt(schema), f.times.CheckRead(schema))
}

// WritesByPosition implements files.Positional.
func (*Format) WritesByPosition() {}
