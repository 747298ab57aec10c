// Package files makes tables and sinks of folders of files, whatever their format. It finds the
// files, reads Hive-style partitions from their paths, prunes them and packs them into tasks; and it
// spreads written rows over files, which it stages and then commits. A Format does the rest.
package files

import (
	"context"
	"fmt"
	"io"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// Format reads and writes single files. One is made for each table or sink, from its options and
// settings, and is used by many tasks at once. It never sees partition columns.
type Format interface {
	// Name is the format's name in explain, such as parquet.
	Name() string
	// Infer finds the schema of files, of which there is at least one.
	Infer(ctx context.Context, files []*File) (*types.Type, error)
	// Check refuses a schema that the format cannot read or, if writing, write.
	Check(schema *types.Type, writing bool) error
	// Stats estimates files from a bounded sample of them. It may leave Bytes, and any column, out.
	Stats(ctx context.Context, files []*File, schema *types.Type) table.Stats
	// Pushes reports whether Open would use a filter to skip data.
	Pushes(table.Filter) bool
	// Splittable reports whether a part of the file can be read on its own.
	Splittable(*File) bool
	// Open reads the records that belong to a split; the splits of a file together give each once.
	// An error with no Spark condition, from here or the reader, is reported as a failure to read the
	// file. The reader adds to task.Bytes.
	Open(task *table.Task, split Split, read *Read) (table.Reader, error)

	// Extension ends the names of written files, such as .snappy.parquet.
	Extension() string
	// Create starts a file. It does not close w, and the caller counts the bytes.
	Create(task *table.Task, w io.Writer, schema *types.Type) (Encoder, error)
}

// Encoder writes one file.
type Encoder interface {
	Write(*vector.Batch) error
	// Buffered returns the bytes of memory held, which the caller reserves.
	Buffered() int64
	// Flush writes out what it can, to hold less.
	Flush() error
	Close() error
}

// Positional is a Format whose files tell columns apart by their position, so that several may have one name.
type Positional interface {
	WritesByPosition()
}

// File is one file of a table.
type File struct {
	storage.Entry
	Store storage.Store
	// Partition is the row of the table's partition values that holds for the file.
	Partition int
	// NoChecksums says that the listing of its folder had no .crc file for it, which spares looking for one.
	NoChecksums bool

	nested   bool // it was found in a folder below the path that was given
	excluded bool // pathGlobFilter, modifiedAfter or modifiedBefore leaves it out, but its folder is still a partition
}

// Split is a range of a file's bytes.
type Split struct {
	*File
	Start, Length int64
	// Grain, if not 0, is the same for all splits of a file, and asks that they be even: a block of
	// records with more bytes than this is better shared between the splits that it lies in.
	Grain int64
}

// Read is a scan's request as a format sees it. All of the scan's splits share one.
type Read struct {
	Stored  *types.Type // every column that the files hold
	Schema  *types.Type // the wanted ones, in the order of Reader.Column; possibly none
	Filters []table.Filter
	Conf    conf.Conf
}

// Options is option.Map.
type Options = option.Map

// IsStoreOption reports whether an option is one of Hadoop's settings that say how to reach a store.
func IsStoreOption(key string) bool {
	return strings.HasPrefix(key, "fs.") || strings.HasPrefix(key, "google.cloud.")
}

// Option parses an option, with one of package conf's parsers for instance, or returns the fallback.
func Option[T any](o Options, name string, parse func(string) (T, error), fallback T) (T, error) {
	text, ok := o.Get(name)
	if !ok {
		return fallback, nil
	}
	value, err := parse(text)
	if err != nil {
		return fallback, sparkerr.IllegalArgument.New("INVALID_OPTIONS", "The option %s cannot be %q: %w.", name, text, err)
	}
	return value, nil
}

// CheckTypes refuses the first column that holds one of the kinds.
func CheckTypes(format string, schema *types.Type, refused ...types.Kind) error {
	for _, field := range schema.Fields {
		for _, kind := range refused {
			if field.Type.Contains(kind) {
				return sparkerr.Analysis.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "%s files cannot hold the column `%s`, of type %q.", format, field.Name, field.Type.SQL())
			}
		}
	}
	return nil
}

// FieldIndex returns the position of the named field under the session's rule of letter case, or -1.
func FieldIndex(fields []types.Field, name string, c conf.Conf) int {
	exact := conf.CaseSensitive.In(c)
	for i, field := range fields {
		if field.Name == name || (!exact && strings.EqualFold(field.Name, name)) {
			return i
		}
	}
	return -1
}

func checkDistinctNames(fields []types.Field, c conf.Conf) error {
	seen := make(map[string]bool, len(fields))
	for _, field := range fields {
		name := field.Name
		if !conf.CaseSensitive.In(c) {
			name = strings.ToLower(name)
		}
		if seen[name] {
			return sparkerr.Analysis.New("COLUMN_ALREADY_EXISTS", "There are two columns named `%s`. Rename one.", name)
		}
		seen[name] = true
	}
	return nil
}

// Resolve returns the store and the canonical form of a path that a user gave.
func Resolve(ctx context.Context, path string, c conf.Conf) (storage.Store, string, error) {
	if err := c.CheckUse(path); err != nil {
		return nil, "", err
	}
	store, canonical, err := storage.Resolve(ctx, path, c.Values())
	if err != nil {
		return nil, "", sparkerr.IllegalArgument.New("INVALID_PATH", "The path cannot be used: %w.", err)
	}
	return store, canonical, nil
}

// URI spells a canonical path as input_file_name does.
func URI(path string) string {
	if strings.HasPrefix(path, "/") {
		path = "file://" + path
	}
	return EscapeURI(path)
}

// EscapeURI escapes what cannot stand in the path of a URI.
func EscapeURI(path string) string {
	return escape(path, func(c byte) bool { return c <= ' ' || c == 0x7f || strings.IndexByte("\"#%<>?[\\]^`{|}", c) >= 0 })
}

func escape(text string, special func(byte) bool) string {
	var out strings.Builder
	for i := range len(text) {
		if special(text[i]) {
			fmt.Fprintf(&out, "%%%02X", text[i])
		} else {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}
