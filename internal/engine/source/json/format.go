// Package json reads and writes JSON as Spark does: a record a line or, with multiLine, a file. Values
// are decoded straight into vectors, and those that no column wants are only checked.
package json

import (
	"errors"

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

	primitivesAsString, prefersDecimal, dropAllNull, inferTimestamp bool
	omitNulls, pretty                                               bool
}

// New returns the format for a reader's or writer's options.
func New(options files.Options, c conf.Conf) (files.Format, error) { return newFormat(options, c) }

func newFormat(options files.Options, c conf.Conf) (*Format, error) {
	o := &textual.Options{Options: options, Conf: c}
	f := &Format{
		Container: textual.NewContainer(o, ".json"), Leniency: textual.NewLeniency(o),
		options: o, times: textual.NewTimes(o), sampler: textual.NewSampler(o),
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
	if o.Flag("writeNonAsciiCharacterAsCodePoint", false) {
		o.Fail(sparkerr.Unsupported("the option writeNonAsciiCharacterAsCodePoint"))
	}
	if _, ok := o.Get("singleVariantColumn"); ok {
		o.Fail(sparkerr.Unsupported("the option singleVariantColumn; read the lines as text, and use parse_json"))
	}
	return f, o.Err
}

// Name implements files.Format.
func (*Format) Name() string { return "json" }

// Check implements files.Format.
func (f *Format) Check(schema *types.Type, writing bool) error {
	if err := files.CheckTypes("JSON", schema, types.KindInterval); err != nil || writing {
		return err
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
