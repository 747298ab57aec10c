package json

import (
	"slices"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/table"
)

// Pushes implements files.Format.
func (f *Format) Pushes(filter table.Filter) bool {
	return f.variantColumn == "" && f.CanPush(filter, pushesFilters, f.Options.Conf)
}

// isFilteredOut reports whether Spark would drop a record before it finds that it is malformed. It tests each
// filter as soon as it has read a value for all of that filter's columns.
func (p *parser) isFilteredOut(record []byte) bool {
	s := p.newScanner(record)
	if len(p.filters) == 0 || s.Peek() != '{' {
		return false
	}
	values := map[string]any{}
	isUnread := func(name string) bool {
		_, read := values[name]
		return !read
	}
	for more := s.Enter('}'); more; more = s.Next('}') {
		col := p.object.indexOf(s.Name())
		if col < 0 {
			s.Skip()
			continue
		}
		field := p.schema.Fields[col]
		value := vector.New(nil, field.Type, 1)
		if !p.object.decoders[col](s, value).isAppended() || s.Failed() {
			continue
		}
		values[field.Name] = value.Value(0)
		for _, filter := range p.filters {
			if !slices.ContainsFunc(textual.FilterColumns(filter), isUnread) && textual.FailsFilter(filter, values) {
				return true
			}
		}
	}
	return false
}
