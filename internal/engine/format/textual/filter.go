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
	isTooComplex := func(test table.Filter) bool {
		comparesNested := len(test.Values) > 0 && len(test.Type.Children()) > 0
		return len(test.Path) > 1 || test.Path[0] == l.CorruptColumn || comparesNested
	}
	return enabled.In(c) && !filter.FromJoin && !slices.ContainsFunc(files.Tests(filter), isTooComplex)
}

// FailsFilter reports whether a record fails a filter, given its values by column name.
func FailsFilter(filter table.Filter, values map[string]any) bool {
	return !files.MayMatch([]table.Filter{filter}, func(test table.Filter) files.Bounds {
		return files.Exactly(values[test.Path[0]])
	})
}

// FilterColumns returns the names of the columns that a filter reads.
func FilterColumns(filter table.Filter) (names []string) {
	for _, test := range files.Tests(filter) {
		names = append(names, test.Path[0])
	}
	return names
}
