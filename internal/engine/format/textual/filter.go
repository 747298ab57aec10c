package textual

import (
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
)

// Lines have no statistics, so a filter skips no data. But Spark tests its filters while it parses a record,
// and a record that fails one is not malformed, whatever else is in it: FAILFAST does not fail on it.

// CanPush reports whether Spark would test a filter while it parses.
func (l Leniency) CanPush(filter table.Filter, enabled conf.Setting[bool], c conf.Conf) bool {
	return enabled.In(c) && !filter.FromJoin && !slices.ContainsFunc(files.Tests(filter), func(test table.Filter) bool {
		comparesNested := len(test.Values) > 0 && len(test.Type.Children()) > 0
		return len(test.Path) > 1 || test.Path[0] == l.Corrupt || comparesNested
	})
}

// Fails reports whether a record with some values, by the names of their columns, fails a filter.
func Fails(filter table.Filter, values map[string]any) bool {
	return !files.MayMatch([]table.Filter{filter}, func(test table.Filter) files.Bounds {
		return files.Exactly(values[test.Path[0]])
	})
}

// ColumnsOf returns the names of the columns that a filter reads.
func ColumnsOf(filter table.Filter) (names []string) {
	for _, test := range files.Tests(filter) {
		names = append(names, test.Path[0])
	}
	return names
}
