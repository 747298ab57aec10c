// Package csv reads and writes CSV as Spark does, including its quirks of quoting.
//
//	textual.Input ─▶ splitter ─▶ block (records and cells) ─▶ column, on demand ─▶ vector
//
// A splitter cuts the records of a window into cells, which are spans of the window. A block converts a column only when
// the scan asks for it, and only at the rows that earlier filters kept. Strings are not copied.
package csv

import (
	"cmp"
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

// defaultMaxColumns is Spark's.
const defaultMaxColumns = 20480

// Format is CSV under some options.
type Format struct {
	textual.Container
	textual.Leniency
	Options *option.Parser
	Times   *textual.Times

	// How records are split. Each character may be none.
	sep                                  string
	quote, escape, escapeEscape, comment int
	unescapedQuotes                      string // what to do about a quote inside a quoted value
	trimLeft, trimRight                  bool
	maxColumns, maxChars                 int
	limitsColumns                        bool // the user has set maxColumns, so every record is counted to its end

	// The texts of special values.
	null, empty, nan, inf, negativeInf string
	locale                             textual.Locale

	header        bool
	enforceSchema bool
	prunesColumns bool

	// For inference.
	sampler    textual.Sampler
	inferTypes bool
	preferDate bool
}

var (
	_ files.Format         = (*Format)(nil)
	_ files.Adviser        = (*Format)(nil)
	_ textual.StringReader = (*Format)(nil)
)

// New returns the format for a reader's or writer's options.
func New(options option.Map, c conf.Conf) (*Format, error) {
	o := option.NewParser(options, c)
	extension := o.Text("extension", "csv")
	f := &Format{
		Container: textual.NewContainer(o, "."+extension, "codec"),
		Leniency:  textual.NewLeniency(o),
		Options:   o,
		Times:     textual.NewTimes(o),
		sampler:   textual.NewSampler(o),
		locale:    textual.NewLocale(o),

		sep:             option.Parse(o, parseSeparator, ",", "sep", "delimiter"),
		quote:           option.Parse(o, parseChar, '"', "quote"),
		escape:          option.Parse(o, parseChar, '\\', "escape"),
		comment:         option.Parse(o, parseChar, none, "comment"),
		unescapedQuotes: option.Parse(o, parseQuoteHandling, stopAtDelimiter, "unescapedQuoteHandling"),
		trimLeft:        o.Bool("ignoreLeadingWhiteSpace", false),
		trimRight:       o.Bool("ignoreTrailingWhiteSpace", false),
		maxColumns:      option.Parse(o, conf.Int, defaultMaxColumns, "maxColumns"),
		maxChars:        option.Parse(o, conf.Int, -1, "maxCharsPerColumn"),
		limitsColumns:   o.Has("maxColumns"),

		null:        o.Text("nullValue", ""),
		empty:       o.Text("emptyValue", ""),
		nan:         o.Text("nanValue", "NaN"),
		inf:         o.Text("positiveInf", "Inf"),
		negativeInf: o.Text("negativeInf", "-Inf"),

		header:        o.Bool("header", false),
		enforceSchema: o.Bool("enforceSchema", true),
		inferTypes:    o.Bool("inferSchema", false),
	}
	f.escapeEscape = option.Parse(o, parseChar, f.escape, "charToEscapeQuoteEscaping")
	f.WholeFile = o.Bool("multiLine", false)
	f.DetectsLineSep = f.WholeFile && f.LineSep == ""
	f.prunesColumns = o.Bool("columnPruning", prunesColumns.In(c) && !f.WholeFile)

	f.Times.ObeyFallback(o, timeFallback)
	f.preferDate = o.Bool("preferDate", true) && !f.Times.Legacy // Spark 2's parser would take any timestamp for a date.
	if f.preferDate {
		f.Times.RequireISODates()
	}

	if strings.ContainsAny(extension, `/\.`) {
		o.Fail(sparkerr.IllegalArgument.New("INVALID_PARAMETER_VALUE.EXTENSION",
			"The option extension must be a few letters, such as tsv, but it is %q.", extension))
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
			return "", errors.New(`a backslash must begin an escape such as \t or \\`)
		}
		sep.WriteRune(r)
		text = rest
	}
	if sep.Len() == 0 {
		return "", errors.New("it must not be empty")
	}
	return sep.String(), nil
}

func parseChar(text string) (int, error) {
	switch {
	case text == "" || text == "\x00":
		return none, nil
	case len(text) > 1:
		return none, errors.New("it must be one ASCII character")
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
		return f.Times.CheckWrite()
	}
	return cmp.Or(f.CheckCorrupt(schema), f.Times.CheckRead(schema))
}

// WritesByPosition implements files.Positional.
func (*Format) WritesByPosition() {}
