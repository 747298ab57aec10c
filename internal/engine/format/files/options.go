package files

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/table"
)

// IsStoreOption reports whether an option is one of Hadoop's settings that say how to reach a store.
func IsStoreOption(key string) bool {
	return strings.HasPrefix(key, "fs.") || strings.HasPrefix(key, "google.cloud.")
}

// PrepareRead returns a Ref with the paths that its options name, and with the settings of this one read.
// It refuses the options and settings that a read with these uses would have to ignore.
func PrepareRead(ref table.Ref, uses ...conf.Use) (_ table.Ref, err error) {
	if path, ok := ref.Options.Get("path"); ok && !slices.Contains(ref.Paths, path) {
		ref.Paths = append(slices.Clip(ref.Paths), path)
	}
	options := option.NewParser(ref.Options, ref.Conf)
	ref.Paths = append(slices.Clip(ref.Paths), option.Parse(options, parsePaths, nil, "paths")...)
	if err := options.Err(); err != nil {
		return ref, err
	}

	uses = append([]conf.Use{conf.Read}, uses...)
	ref.Conf, err = settingsFor(ref.Format, ref.Options, ref.Conf, ref.Paths, uses)
	return ref, err
}

func parsePaths(list string) (paths []string, err error) {
	err = json.Unmarshal([]byte(list), &paths)
	return paths, err
}

// PrepareWrite is PrepareRead for a write.
func PrepareWrite(spec table.WriteSpec, uses ...conf.Use) (_ table.WriteSpec, err error) {
	uses = append([]conf.Use{conf.Write}, uses...)
	spec.Conf, err = settingsFor(spec.Format, spec.Options, spec.Conf, []string{spec.Path}, uses)
	return spec, err
}

// settingsFor returns the settings of one read or write, whose options may be Hadoop's settings, such as fs.s3a.endpoint.
func settingsFor(format string, options option.Map, c conf.Conf, paths []string, uses []conf.Use) (_ conf.Conf, err error) {
	uses = append(uses, conf.Use(format))
	if err := conf.CheckOptions(format, options, uses...); err != nil {
		return c, err
	}

	for _, key := range slices.Sorted(maps.Keys(options)) {
		isRefused := !strings.HasPrefix(key, "spark.") && conf.ClassOf(key) == conf.Refused
		if !isRefused && !IsStoreOption(key) {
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
