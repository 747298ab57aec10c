package parquet

import (
	"cmp"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
)

// Format is Parquet under some options and settings.
type Format struct {
	// Locate returns a wanted field as files know it, and whether to find it by its FieldID if it has one.
	Locate func(types.Field) (stored types.Field, byID bool)

	conf          conf.Conf
	caseSensitive bool // conf is too slow to ask for each column of each file
	mergesSchemas bool
	ignoreCorrupt bool
	verifies      bool // checksums
	readCalendars calendars
	footers       footerCache
	writing       writeOptions
}

var _ files.Format = (*Format)(nil)

// New returns the format for a reader's or writer's options.
func New(options option.Map, c conf.Conf) (*Format, error) {
	o := option.NewParser(options, c)
	settings := parquetSettings(options, c)
	byID := readFieldIDs.In(c)
	f := &Format{
		Locate:        func(wanted types.Field) (types.Field, bool) { return wanted, byID },
		conf:          c,
		caseSensitive: conf.CaseSensitive.In(c),
		mergesSchemas: o.Bool("mergeSchema", mergeSchema.In(c)),
		ignoreCorrupt: o.Bool("ignoreCorruptFiles", files.IgnoreCorrupt.In(c)),
		verifies:      settings.Bool(VerifyChecksums, true),
		readCalendars: calendars{dates: rebaseOf(readRebase, c), int96: rebaseOf(readRebase96, c)},
		writing:       writeOptionsOf(settings),
	}
	dates, int96 := &f.readCalendars.dates, &f.readCalendars.int96
	dates.mode = option.Parse(o, rebaseModes, dates.mode, "datetimeRebaseMode")
	int96.mode = option.Parse(o, rebaseModes, int96.mode, "int96RebaseMode")
	return f, cmp.Or(o.Err(), settings.Err())
}

// Name implements files.Format.
func (*Format) Name() string { return "parquet" }

// Splittable implements files.Format.
func (*Format) Splittable(*files.File) bool { return true }

// Check implements files.Format.
func (*Format) Check(schema *types.Type, writing bool) error {
	if writing && hasEmptyStruct(schema) {
		return sparkerr.Analysis.New("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE",
			"Parquet does not support writing an empty schema, or a struct without fields.")
	}
	return files.CheckTypes("Parquet", schema, types.KindInterval)
}

func hasEmptyStruct(t *types.Type) bool {
	return (t.Kind == types.KindStruct && len(t.Fields) == 0) || slices.ContainsFunc(t.Children(), hasEmptyStruct)
}
