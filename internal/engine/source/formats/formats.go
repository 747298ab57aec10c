// Package formats opens tables and sinks by the name of their format. It is all that the session
// and the catalog need of the packages beside it.
package formats

import (
	"context"
	stdjson "encoding/json"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/source"
	"vonk/internal/engine/source/csv"
	"vonk/internal/engine/source/delta"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/source/json"
	"vonk/internal/engine/source/parquet"
	"vonk/internal/engine/source/text"
	"vonk/internal/engine/sparkerr"
)

// fileFormats makes each format of plain folders from a reader's or writer's options.
var fileFormats = map[string]func(files.Options, conf.Conf) (files.Format, error){
	"csv":     csv.New,
	"json":    json.New,
	"parquet": parquet.New,
	"text":    text.New,
}

// lacking are the formats that Spark knows, with or without a package, and vonk does not.
var lacking = []string{"avro", "binaryfile", "hive", "hudi", "iceberg", "image", "jdbc", "kafka", "libsvm", "orc", "xml"}

// Open lists the files of a table and finds its schema. The table has a method
// InputFiles() []string as well.
func Open(ctx context.Context, spec files.Spec) (source.Table, error) {
	spec.Format, spec.Conf = Name(spec.Format), withStoreOptions(spec.Conf, spec.Options)
	if path, ok := spec.Options.Get("path"); ok && !slices.Contains(spec.Paths, path) {
		spec.Paths = append(slices.Clip(spec.Paths), path)
	}
	more, err := files.Option(spec.Options, "paths", func(list string) (paths []string, err error) {
		err = stdjson.Unmarshal([]byte(list), &paths)
		return paths, err
	}, nil)
	if err != nil {
		return nil, err
	}
	spec.Paths = append(slices.Clip(spec.Paths), more...)
	if spec.Format == "delta" {
		return delta.Open(ctx, spec)
	}
	format, err := FileFormat(spec.Format, spec.Options, spec.Conf)
	if err != nil {
		return nil, err
	}
	table, err := files.Open(ctx, spec, format)
	if err != nil {
		return nil, err
	}
	return table, nil
}

// Sink checks a write and returns where it goes. It touches no file until the write begins.
func Sink(ctx context.Context, spec files.WriteSpec) (source.Sink, error) {
	if spec.Format = Name(spec.Format); spec.Format == "noop" {
		return noop{}, nil
	}
	if spec.Conf = withStoreOptions(spec.Conf, spec.Options); spec.Path == "" {
		spec.Path, _ = spec.Options.Get("path")
	}
	if spec.Format == "delta" {
		return delta.NewSink(ctx, spec)
	}
	format, err := FileFormat(spec.Format, spec.Options, spec.Conf)
	if err != nil {
		return nil, err
	}
	return files.NewSink(ctx, spec, format)
}

// withStoreOptions lets one read or write have Hadoop's settings of its own, such as fs.s3a.endpoint.
func withStoreOptions(c conf.Conf, options files.Options) conf.Conf {
	for key, value := range options {
		if strings.HasPrefix(key, "fs.") {
			c, _ = c.With(key, value) // Only a declared setting can be refused.
		}
	}
	return c
}

// Name returns the short, lower-case name of a format, which may be given as Spark's class.
func Name(format string) string {
	name := strings.ToLower(format)
	if rest, ok := strings.CutPrefix(name, "org.apache.spark.sql."); ok {
		name, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(rest, "execution.datasources."), "v2."), ".")
	}
	return name
}

// FileFormat returns the reader and writer of single files of a format, given its short name.
func FileFormat(name string, options files.Options, c conf.Conf) (files.Format, error) {
	if create, ok := fileFormats[name]; ok {
		return create(options, c)
	}
	if slices.Contains(lacking, name) {
		return nil, sparkerr.Unsupported("the format %s", name)
	}
	return nil, sparkerr.Spark.New("DATA_SOURCE_NOT_FOUND", "There is no format named %q.", name)
}
