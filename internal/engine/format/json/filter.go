package json

import (
	"slices"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/table"
)

// Pushes implements files.Format.
func (f *Format) Pushes(filter table.Filter) bool {
	return f.single == "" && f.CanPush(filter, pushesFilters, f.options.Conf)
}

// filteredOut reports whether Spark would leave a malformed record before it finds it so. It tests each
// filter as soon as it has read a value for all of that filter's columns.
func (p *parser) filteredOut(record []byte) bool {
	s := &scanner{dialect: p.dialect, data: record}
	if len(p.filters) == 0 || s.peek() != '{' {
		return false
	}
	values := map[string]any{}
	isUnread := func(name string) bool {
		_, read := values[name]
		return !read
	}
	for more := s.enter('}'); more; more = s.more('}') {
		col := p.fields.fieldOf(s.name())
		if col < 0 {
			s.skip()
			continue
		}
		field := p.schema.Fields[col]
		value := vector.New(nil, field.Type, 1)
		if p.fields.decoders[col](s, value) >= mismatch || s.broken {
			continue
		}
		values[field.Name] = value.Value(0)
		for _, filter := range p.filters {
			if !slices.ContainsFunc(textual.ColumnsOf(filter), isUnread) && textual.Fails(filter, values) {
				return true
			}
		}
	}
	return false
}
