// Package json reads and writes JSON as Spark does: a record a line or, with multiLine, a file. Values
// are decoded straight into vectors, and those that no column wants are only checked.
package json

import (
	"errors"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/source/textual"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
)

var omitsNulls = conf.Declare("spark.sql.jsonGenerator.ignoreNullFields", "true", conf.Bool, "Written JSON leaves out the fields that are NULL.")

// Format is JSON under some options.
type Format struct {
	textual.Container
	textual.Leniency
	dialect
	options *textual.Options
	times   *textual.Times
	sampler textual.Sampler
	locale  textual.Locale
	// single, unless empty, names the column that takes each record whole, as a variant.
	single string

	primitivesAsString, prefersDecimal, dropAllNull, inferTimestamp bool
	omitNulls, pretty, asciiOnly                                    bool
}

// New returns the format for a reader's or writer's options.
func New(options files.Options, c conf.Conf) (files.Format, error) { return newFormat(options, c) }

func newFormat(options files.Options, c conf.Conf) (*Format, error) {
	o := &textual.Options{Options: options, Conf: c}
	f := &Format{
		Container: textual.NewContainer(o, ".json"), Leniency: textual.NewLeniency(o),
		options: o, times: textual.NewTimes(o), sampler: textual.NewSampler(o), locale: textual.NewLocale(o),
		single: o.Text("singleVariantColumn", ""), asciiOnly: o.Flag("writeNonAsciiCharacterAsCodePoint", false),
		dialect: dialect{
			comments: o.Flag("allowComments", false), bareNames: o.Flag("allowUnquotedFieldNames", false),
			singleQuotes: o.Flag("allowSingleQuotes", true), leadingZeros: o.Flag("allowNumericLeadingZeros", false),
			nonNumbers: o.Flag("allowNonNumericNumbers", true), anyEscape: o.Flag("allowBackslashEscapingAnyCharacter", false),
			controls: o.Flag("allowUnquotedControlChars", false),
		},
		primitivesAsString: o.Flag("primitivesAsString", false), prefersDecimal: o.Flag("prefersDecimal", false),
		dropAllNull: o.Flag("dropFieldIfAllNull", false), inferTimestamp: o.Flag("inferTimestamp", false),
		omitNulls: o.Flag("ignoreNullFields", omitsNulls.In(c)), pretty: o.Flag("pretty", false),
	}
	f.Whole = o.Flag("multiLine", false)
	f.ObeysBOM = f.Whole
	return f, o.Err
}

// Name implements files.Format.
func (*Format) Name() string { return "json" }

// Check implements files.Format.
func (f *Format) Check(schema *types.Type, writing bool) error {
	if err := files.CheckTypes("JSON", schema, types.KindInterval); err != nil || writing {
		return err
	}
	if f.single != "" && (f.singleIndex(schema) < 0 || len(schema.Fields) != 1+min(f.CorruptIndex(schema)+1, 1)) {
		return sparkerr.Analysis.New("INVALID_SINGLE_VARIANT_COLUMN", "With the option singleVariantColumn, the schema is `%s` VARIANT, and perhaps `%s`.", f.single, f.Corrupt)
	}
	return errors.Join(f.CheckCorrupt(schema), f.checkDecodable(schema))
}

func (f *Format) checkDecodable(t *types.Type) error {
	if t.Kind == types.KindMap && t.Key.Kind != types.KindString {
		return sparkerr.Analysis.New("INVALID_JSON_SCHEMA_MAP_TYPE", "The keys of a map that is read from JSON are strings, unlike those of %q.", t.SQL())
	}
	for _, child := range t.Children() {
		if err := f.checkDecodable(child); err != nil {
			return err
		}
	}
	return f.times.CheckRead()
}

// singleIndex returns the position of the column that takes whole records, or -1.
func (f *Format) singleIndex(schema *types.Type) int {
	return slices.IndexFunc(schema.Fields, func(field types.Field) bool {
		return f.single != "" && field.Name == f.single && field.Type.Kind == types.KindVariant
	})
}

func (f *Format) singleSchema() *types.Type {
	return types.Struct(types.Field{Name: f.single, Type: types.Variant, Nullable: true})
}
