// Package formats opens tables and sinks by the name of their format. It is all that the session
// and the catalog need of the packages beside it.
package formats

import (
	"context"
	stdjson "encoding/json"
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/connector/delta"
	"vonk/internal/engine/format/csv"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/json"
	"vonk/internal/engine/format/parquet"
	"vonk/internal/engine/format/text"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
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

// oldPackages are the names that some formats had before Spark took them in, and that it still knows.
var oldPackages = []string{"com.databricks.spark.avro", "com.databricks.spark.csv", "com.databricks.spark.xml"}

// Open lists the files of a table and finds its schema. The table has a method
// InputFiles() []string as well.
func Open(ctx context.Context, spec files.Spec) (table.Table, error) {
	spec.Format = Name(spec.Format)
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
	if spec.Conf, err = settingsFor(conf.Read, spec.Format, spec.Options, spec.Conf, spec.Paths...); err != nil {
		return nil, err
	}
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
func Sink(ctx context.Context, spec files.WriteSpec) (table.Sink, error) {
	spec.Format = Name(spec.Format)
	if spec.Format == "noop" {
		return noop{}, nil
	}
	if spec.Path == "" {
		spec.Path, _ = spec.Options.Get("path")
	}
	var err error
	if spec.Conf, err = settingsFor(conf.Write, spec.Format, spec.Options, spec.Conf, spec.Path); err != nil {
		return nil, err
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

// settingsFor returns the settings of one read or write, whose options may be Hadoop's settings, such as fs.s3a.endpoint.
// It refuses the options and settings that the read or write would have to ignore.
func settingsFor(action conf.Use, format string, options files.Options, c conf.Conf, paths ...string) (_ conf.Conf, err error) {
	uses := []conf.Use{action, conf.Use(format)}
	switch format {
	case "csv", "json":
		if action == conf.Read || !choosesCodec(options) {
			uses = append(uses, conf.Textual)
		}
	case "delta":
		uses = append(uses, "parquet")
	}
	if err := conf.CheckOptions(format, options, uses...); err != nil {
		return c, err
	}
	for _, key := range slices.Sorted(maps.Keys(options)) {
		isRefused := !strings.HasPrefix(key, "spark.") && conf.ClassOf(key) == conf.Refused
		if !isRefused && !files.IsStoreOption(key) {
			continue
		}
		if c, err = c.With(key, options[key]); err != nil {
			return c, err
		}
	}
	if slices.ContainsFunc(paths, conf.IsSchemeless) {
		uses = append(uses, conf.Schemeless)
	}
	for _, path := range paths {
		if err := c.CheckUse(path, uses...); err != nil {
			return c, err
		}
	}
	return c, nil
}

// choosesCodec reports whether a writer's options take the place of Hadoop's settings for compression.
func choosesCodec(options files.Options) bool {
	_, chosen := options.Get("compression")
	return chosen
}

// Name returns the short, lower-case name of a format, which may be given as Spark's class.
func Name(format string) string {
	name := strings.ToLower(format)
	if slices.Contains(oldPackages, name) {
		return name[strings.LastIndexByte(name, '.')+1:]
	}
	if rest, ok := strings.CutPrefix(name, "org.apache.spark.sql."); ok {
		name, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(rest, "execution.datasources."), "v2."), ".")
	}
	return name
}

// FileFormat returns the reader and writer of single files of a format, given its short name.
func FileFormat(name string, options files.Options, c conf.Conf) (files.Format, error) {
	if create, ok := fileFormats[name]; ok {
		if err := conf.CheckOptions(name, options); err != nil {
			return nil, err
		}
		return create(options, c)
	}
	if slices.Contains(lacking, name) {
		return nil, sparkerr.Unsupported("the format %s", name)
	}
	return nil, sparkerr.Spark.New(sparkerr.DataSourceNotFound, "There is no format named %q.", name)
}
