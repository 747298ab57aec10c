// Package json reads and writes JSON as Spark does. A record is a line or, with the option multiLine, a file.
//
//	textual.Input ─▶ records ─▶ parser (modes, malformed records) ─▶ decoders (one for each type) ─▶ vectors
//
// A compiler makes the decoders from the schema, so values go straight into vectors, and those that no column wants are only
// checked. Inference keeps a shape, the widest type so far, for each place in the records. The scanner is that of data/json.
package json

import (
	"cmp"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/sparkerr"
)

var (
	omitsNulls = conf.Declare("spark.sql.jsonGenerator.ignoreNullFields", "true", conf.Bool,
		"Written JSON leaves out the fields that are NULL.")
	nullsWithDefault = conf.Declare("spark.sql.jsonGenerator.writeNullIfWithDefaultValue", "true", conf.Bool,
		"Written JSON keeps a NULL in a column that has a default.")
	partialResults = conf.Declare("spark.sql.json.enablePartialResults", "true", conf.Bool,
		"A nested JSON value with a field that does not fit keeps its other fields.")
	exactStrings = conf.Declare("spark.sql.json.enableExactStringParsing", "true", conf.Bool,
		"A JSON number, array or object that is read from a file as a string keeps its exact text.")
	pushesFilters = conf.Declare("spark.sql.json.filterPushdown.enabled", "true", conf.Bool,
		"A JSON record that a simple filter drops is not malformed.")
	emptyStrings = conf.Declare("spark.sql.legacy.json.allowEmptyString.enabled", "false", conf.Bool,
		"Reads an empty JSON string as NULL for most types, instead of calling the record malformed.")
	timeFallback = conf.Declare("spark.sql.legacy.json.enableDateTimeParsingFallback", "false", conf.Bool,
		"Tries a cast on a JSON date or timestamp that does not fit the pattern. Unset, only if there is no pattern, or under LEGACY.")
)

const (
	// maxNestingLimit bounds the option maxNestingDepth, and with it the stack of a task.
	maxNestingLimit = 20_000
	// Spark's defaults for the options maxNumLen and maxStringLen.
	sparkMaxNumberLength = 1000
	sparkMaxStringLength = 20_000_000
)

// Format is JSON under some options.
type Format struct {
	textual.Container
	textual.Leniency
	Options *option.Parser
	Times   *textual.Times

	// For reading.
	dialect        json.Dialect
	locale         textual.Locale
	partialResults bool
	variantColumn  string // unless empty, the column that takes each whole record as a variant
	hasEncoding    bool   // with the option encoding, even UTF-8, Spark parses characters instead of bytes

	// For inference.
	sampler            textual.Sampler
	primitivesAsString bool
	prefersDecimal     bool
	dropAllNull        bool
	inferTimestamp     bool

	// For writing.
	omitNulls bool
	pretty    bool
	asciiOnly bool
}

var (
	_ files.Format         = (*Format)(nil)
	_ files.Adviser        = (*Format)(nil)
	_ textual.StringReader = (*Format)(nil)
)

// New returns the format for a reader's or writer's options.
func New(options option.Map, c conf.Conf) (*Format, error) {
	o := option.NewParser(options, c)
	f := &Format{
		Container: textual.NewContainer(o, ".json"),
		Leniency:  textual.NewLeniency(o),
		Options:   o,
		Times:     textual.NewTimes(o),

		sampler:            textual.NewSampler(o),
		primitivesAsString: o.Bool("primitivesAsString", false),
		prefersDecimal:     o.Bool("prefersDecimal", false),
		dropAllNull:        o.Bool("dropFieldIfAllNull", false),
		inferTimestamp:     o.Bool("inferTimestamp", false),

		locale:         textual.NewLocale(o),
		dialect:        parseDialect(o),
		partialResults: partialResults.In(c),
		variantColumn:  o.Text("singleVariantColumn", ""),
		hasEncoding:    o.Has("encoding", "charset"),

		omitNulls: o.Bool("ignoreNullFields", omitsNulls.In(c)),
		pretty:    o.Bool("pretty", false),
		asciiOnly: o.Bool("writeNonAsciiCharacterAsCodePoint", false),
	}
	f.WholeFile = o.Bool("multiLine", false)
	f.ObeysBOM = f.WholeFile
	f.Times.ObeyFallback(o, timeFallback)
	refuseLowerLimit(o, "maxNumLen", sparkMaxNumberLength)
	refuseLowerLimit(o, "maxStringLen", sparkMaxStringLength)
	return f, o.Err()
}

func parseDialect(o *option.Parser) json.Dialect {
	depth := option.Parse(o, conf.Between(json.MaxDepth, maxNestingLimit), json.MaxDepth, "maxNestingDepth")
	return json.Dialect{
		Comments:      o.Bool("allowComments", false),
		UnquotedNames: o.Bool("allowUnquotedFieldNames", false),
		SingleQuotes:  o.Bool("allowSingleQuotes", true),
		LeadingZeros:  o.Bool("allowNumericLeadingZeros", false),
		NonFinite:     o.Bool("allowNonNumericNumbers", true),
		AnyEscape:     o.Bool("allowBackslashEscapingAnyCharacter", false),
		ControlChars:  o.Bool("allowUnquotedControlChars", false),
		ExtraDepth:    depth - json.MaxDepth,
	}
}

// refuseLowerLimit checks an option by which Spark calls long values malformed. Here their length has no limit,
// which is what a job that raises Spark's limit wants.
func refuseLowerLimit(o *option.Parser, name string, sparkDefault int) {
	if option.Parse(o, conf.Int, sparkDefault, name) < sparkDefault {
		o.Fail(sparkerr.Unsupported("a value below %d for the option %s of JSON; leave it out, and filter by length", sparkDefault, name))
	}
}

// Name implements files.Format.
func (*Format) Name() string { return "json" }

// Check implements files.Format.
func (f *Format) Check(schema *types.Type, writing bool) error {
	if err := files.CheckTypes("JSON", schema, types.KindInterval); err != nil {
		return err
	}
	if writing {
		return f.Times.CheckWrite()
	}
	return cmp.Or(f.checkVariantColumn(schema), f.CheckCorrupt(schema), CheckMapKeys(schema), f.Times.CheckRead(schema))
}

func (f *Format) checkVariantColumn(schema *types.Type) error {
	columns := 1
	if f.CorruptIndex(schema) >= 0 {
		columns++
	}
	if f.variantColumn == "" || (f.variantColumnIndex(schema) >= 0 && len(schema.Fields) == columns) {
		return nil
	}
	return sparkerr.Analysis.New("INVALID_SINGLE_VARIANT_COLUMN",
		"With the option singleVariantColumn, the schema must be `%s` VARIANT, and optionally `%s` STRING.",
		f.variantColumn, f.CorruptColumn)
}

// CheckMapKeys refuses a type with a map whose keys are not strings.
func CheckMapKeys(t *types.Type) error {
	if t.Kind == types.KindMap && t.Key.Kind != types.KindString {
		return sparkerr.Analysis.New("INVALID_JSON_SCHEMA_MAP_TYPE",
			"The keys of a map that is read from JSON must be strings, but the schema has %q.", t.SQL())
	}
	for _, child := range t.Children() {
		if err := CheckMapKeys(child); err != nil {
			return err
		}
	}
	return nil
}

// variantColumnIndex returns the position of the column that takes whole records, or -1.
func (f *Format) variantColumnIndex(schema *types.Type) int {
	return slices.IndexFunc(schema.Fields, func(field types.Field) bool {
		return f.variantColumn != "" && field.Name == f.variantColumn && field.Type.Kind == types.KindVariant
	})
}

// FixedSchema implements files.Fixed.
func (f *Format) FixedSchema() *types.Type {
	if f.variantColumn == "" {
		return nil
	}
	return types.Struct(types.Field{Name: f.variantColumn, Type: types.Variant, Nullable: true})
}
