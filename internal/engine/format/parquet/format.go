// Package parquet reads Parquet files straight into vectors, and writes them.
//
// A file is row groups; a row group has a chunk for each leaf of the schema; a chunk is pages. A
// Reader prunes row groups and pages by their statistics, and then works only on demand:
//
//	Reader.Column ─▶ field (lists and structs, from levels) ─▶ column (one leaf) ─▶ page ─▶ file
//
// A page is not fetched or decompressed unless a wanted row lies in it. PLAIN values are handed on
// where they lie, and dictionary indexes as dictionary vectors, so most values are never copied.
//
// The writer goes the other way: shred turns vectors into levels and values, a chunkWriter a leaf
// turns those into pages, and the writer puts chunks and the footer in the file.
package parquet

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

// Format is Parquet under some options and settings.
type Format struct {
	// Locate returns a wanted field as files know it, and whether to go by its FieldID if it has one.
	Locate func(types.Field) (stored types.Field, byID bool)

	conf                 conf.Conf
	caseSensitive        bool // conf is too slow to ask for each column of each file
	merging, skipCorrupt bool
	readCalendars        calendars
	footers              footerCache
	verifies             bool // checksums
	writing              writeOptions
}

var _ files.Format = (*Format)(nil)

// New returns the format, which is a *Format.
func New(options option.Map, c conf.Conf) (files.Format, error) {
	byID := readFieldIDs.In(c)
	f := &Format{conf: c, caseSensitive: conf.CaseSensitive.In(c)}
	f.Locate = func(wanted types.Field) (types.Field, bool) { return wanted, byID }
	zone := conf.TimeZone.In(c)
	f.readCalendars = calendars{rebase{setting: readRebase.Key, zone: zone}, rebase{setting: readRebase96.Key, zone: zone}}

	o := option.NewParser(options, c)
	f.merging = o.Bool("mergeSchema", mergeSchema.In(c))
	f.skipCorrupt = o.Bool("ignoreCorruptFiles", files.IgnoreCorrupt.In(c))
	f.readCalendars.dates.mode = option.Parse(o, rebaseModes, readRebase.In(c), "datetimeRebaseMode")
	f.readCalendars.int96.mode = option.Parse(o, rebaseModes, readRebase96.In(c), "int96RebaseMode")

	settings := parquetSettings(options, c)
	f.writing = writeOptionsOf(settings)
	f.verifies = settings.Bool(VerifyChecksums, true)
	return f, cmp.Or(o.Err(), settings.Err())
}

// Name implements files.Format.
func (*Format) Name() string { return "parquet" }

// Splittable implements files.Format.
func (*Format) Splittable(*files.File) bool { return true }

// Check implements files.Format.
func (*Format) Check(schema *types.Type, writing bool) error {
	if writing && hasEmptyStruct(schema) {
		return sparkerr.Analysis.New("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "Parquet cannot hold a schema, or a struct, without fields.")
	}
	return files.CheckTypes("Parquet", schema, types.KindInterval)
}

func hasEmptyStruct(t *types.Type) bool {
	return (t.Kind == types.KindStruct && len(t.Fields) == 0) || slices.ContainsFunc(t.Children(), hasEmptyStruct)
}

// Infer implements files.Format. As in Spark, the first file by path speaks for all unless schemas are merged.
func (f *Format) Infer(ctx context.Context, all []*files.File) (merged *types.Type, err error) {
	all = slices.SortedFunc(slices.Values(all), func(a, b *files.File) int { return strings.Compare(a.Path, b.Path) })
	if len(all) > 1 {
		all = slices.DeleteFunc(all, func(from *files.File) bool { return from.Size == 0 })
	}
	var footers []*footer
	var errs []error
	for i, from := range all {
		if len(footers) == 0 {
			n := 1
			if f.merging {
				n = min(len(all)-i, footersAtOnce)
			}
			footers, errs = f.readFooters(ctx, all[i:i+n])
		}
		var schema *types.Type
		if err = errs[0]; err == nil {
			schema, err = f.schemaOf(footers[0])
		}
		switch footers, errs = footers[1:], errs[1:]; {
		case err != nil && f.skipCorrupt && files.IsCorrupt(err):
		case err != nil || !f.merging:
			return schema, err
		case merged == nil:
			merged = schema
		default:
			if merged, err = f.merge(merged, schema, ""); err != nil {
				return nil, sparkerr.Spark.New("CANNOT_MERGE_SCHEMAS", "The schema of %s cannot be merged: %w.", files.URI(from.Path), err)
			}
		}
	}
	if merged == nil {
		return nil, files.NoSchema("Parquet")
	}
	return merged, nil
}

// footersAtOnce keeps a store far away busy, and bounds the footers in memory.
const footersAtOnce = 64

// readFooters returns the footer of each file, or why it has none.
func (f *Format) readFooters(ctx context.Context, all []*files.File) ([]*footer, []error) {
	footers, errs := make([]*footer, len(all)), make([]error, len(all))
	_ = storage.Each(all[0].Store, len(all), func(i int) error {
		in, err := f.open(ctx, all[i], &lender{}, new(int64))
		if err == nil {
			footers[i], err = in.footer, in.close()
		}
		errs[i] = files.ReadError(all[i], err)
		return nil
	})
	return footers, errs
}

// footerCache keeps the last few footers of a table's large files, which several tasks each read a part of.
type footerCache struct {
	mu      sync.Mutex
	entries [8]struct {
		storage.Entry
		*footer
	}
	next int
}

func (c *footerCache) get(of storage.Entry) *footer {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if e.Path == of.Path && e.Size == of.Size && e.Modified.Equal(of.Modified) {
			return e.footer
		}
	}
	return nil
}

func (c *footerCache) put(of storage.Entry, f *footer) {
	if of.Size <= tailSize {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e := &c.entries[c.next%len(c.entries)]
	e.Entry, e.footer = of, f
	c.next++
}
