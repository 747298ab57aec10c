// Package json reads and writes JSON as Spark does: a record a line or, with multiLine, a file. Values
// are decoded straight into vectors, and those that no column wants are only checked.
package json

import (
	"errors"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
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
		"A JSON number, array or object that is read from a file as a string keeps its spelling.")
	pushesFilters = conf.Declare("spark.sql.json.filterPushdown.enabled", "true", conf.Bool,
		"A JSON record that a simple filter drops is not malformed.")
	emptyStrings = conf.Declare("spark.sql.legacy.json.allowEmptyString.enabled", "false", conf.Bool,
		"Reads an empty JSON string as NULL for most types, instead of calling the record malformed.")
	timeFallback = conf.Declare("spark.sql.legacy.json.enableDateTimeParsingFallback", "false", conf.Bool,
		"Tries a cast on a JSON date or timestamp that does not fit the pattern. Unset, only if there is no pattern, or under LEGACY.")
)

// Format is JSON under some options.
type Format struct {
	textual.Container
	textual.Leniency
	dialect
	options *option.Parser
	times   *textual.Times
	sampler textual.Sampler
	locale  textual.Locale
	// single, unless empty, names the column that takes each record whole, as a variant.
	single string
	// With the option encoding, even UTF-8, Spark parses characters and not bytes.
	encodingGiven bool

	primitivesAsString, prefersDecimal, dropAllNull, inferTimestamp bool
	omitNulls, pretty, asciiOnly                                    bool
}

// New returns the format for a reader's or writer's options.
func New(options option.Map, c conf.Conf) (files.Format, error) { return newFormat(options, c) }

func newFormat(options option.Map, c conf.Conf) (*Format, error) {
	o := option.NewParser(options, c)
	f := &Format{
		Container: textual.NewContainer(o, ".json"), Leniency: textual.NewLeniency(o),
		options: o, times: textual.NewTimes(o), sampler: textual.NewSampler(o), locale: textual.NewLocale(o),
		single: o.Text("singleVariantColumn", ""), asciiOnly: o.Bool("writeNonAsciiCharacterAsCodePoint", false),
		dialect: dialect{
			comments: o.Bool("allowComments", false), bareNames: o.Bool("allowUnquotedFieldNames", false),
			singleQuotes: o.Bool("allowSingleQuotes", true), leadingZeros: o.Bool("allowNumericLeadingZeros", false),
			nonNumbers: o.Bool("allowNonNumericNumbers", true), anyEscape: o.Bool("allowBackslashEscapingAnyCharacter", false),
			controls: o.Bool("allowUnquotedControlChars", false),
		},
		primitivesAsString: o.Bool("primitivesAsString", false), prefersDecimal: o.Bool("prefersDecimal", false),
		dropAllNull: o.Bool("dropFieldIfAllNull", false), inferTimestamp: o.Bool("inferTimestamp", false),
		omitNulls: o.Bool("ignoreNullFields", omitsNulls.In(c)), pretty: o.Bool("pretty", false),
	}
	f.Whole = o.Bool("multiLine", false)
	f.times.ObeyFallback(o, timeFallback)
	f.ObeysBOM = f.Whole
	_, f.encodingGiven = o.Get("encoding", "charset")
	f.extraDepth = option.Parse(o, conf.Between(maxDepth, deepestAllowed), maxDepth, "maxNestingDepth") - maxDepth
	refuseLowerLimit(o, "maxNumLen", 1000)
	refuseLowerLimit(o, "maxStringLen", 20_000_000)
	return f, o.Err()
}

// refuseLowerLimit takes an option by which Spark calls long values malformed. Here their length has no limit,
// which is what a job that raises Spark's wants.
func refuseLowerLimit(o *option.Parser, name string, sparks int) {
	if option.Parse(o, conf.Int, sparks, name) < sparks {
		o.Fail(sparkerr.Unsupported("a value below %d for the option %s of JSON; leave it out, and filter by length", sparks, name))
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
		return f.times.CheckPatterns()
	}
	if f.single != "" && (f.singleIndex(schema) < 0 || len(schema.Fields) != 1+min(f.CorruptIndex(schema)+1, 1)) {
		return sparkerr.Analysis.New("INVALID_SINGLE_VARIANT_COLUMN", "With the option singleVariantColumn, the schema is `%s` VARIANT, and perhaps `%s`.", f.single, f.Corrupt)
	}
	return errors.Join(f.CheckCorrupt(schema), checkMapKeys(schema), f.times.CheckRead(schema))
}

func checkMapKeys(t *types.Type) error {
	if t.Kind == types.KindMap && t.Key.Kind != types.KindString {
		return sparkerr.Analysis.New("INVALID_JSON_SCHEMA_MAP_TYPE", "The keys of a map that is read from JSON are strings, unlike those of %q.", t.SQL())
	}
	for _, child := range t.Children() {
		if err := checkMapKeys(child); err != nil {
			return err
		}
	}
	return nil
}

// singleIndex returns the position of the column that takes whole records, or -1.
func (f *Format) singleIndex(schema *types.Type) int {
	return slices.IndexFunc(schema.Fields, func(field types.Field) bool {
		return f.single != "" && field.Name == f.single && field.Type.Kind == types.KindVariant
	})
}

// FixedSchema implements files.Fixed.
func (f *Format) FixedSchema() *types.Type {
	if f.single == "" {
		return nil
	}
	return types.Struct(types.Field{Name: f.single, Type: types.Variant, Nullable: true})
}
