package json

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

// container makes the decoder of any value from that of an array or object.
func container(wanted token, members decoder) decoder {
	return func(s *scanner, out *vector.Vector) fit {
		switch kind, _ := s.value(); kind {
		case wanted:
			return members(s, out)
		case null:
			out.AppendNull()
			return fits
		default:
			s.skipMismatch(kind)
			return mismatch
		}
	}
}

// truncate takes back the rows from n on. What they had in a heap or a list's children stays, unused.
func truncate(v *vector.Vector, n int) {
	for row := n; row < v.Len && v.Nulls != nil; row++ {
		v.Nulls.Clear(row)
	}
	v.Len, v.Data = n, v.Data[:n*v.Layout.Width()]
	if v.Nulls != nil {
		v.Nulls = v.Nulls[:(n+63)/64]
	}
	if v.Layout == vector.Struct {
		for _, child := range v.Children {
			truncate(child, n)
		}
	}
}

func (c compiler) elements(t *types.Type) decoder {
	element := c.decoder(t.Elem)
	return func(s *scanner, out *vector.Vector) (worst fit) {
		start := out.Children[0].Len
		for more := s.enter(']'); more; more = s.more(']') {
			worst = max(worst, element(s, out.Children[0]))
			if worst == abandoned {
				return abandoned
			}
		}
		if worst != mismatch {
			out.EndList(start)
		}
		return worst
	}
}

func (c compiler) entries(t *types.Type) decoder {
	value, partial := c.decoder(t.Elem), partialResults.In(c.options.Conf)
	return func(s *scanner, out *vector.Vector) (worst fit) {
		keys, values := out.Children[0], out.Children[1]
		start := keys.Len
		for more := s.enter('}'); more; more = s.more('}') {
			keys.AppendString(s.name())
			worst = max(worst, value(s, values))
			if values.Len < keys.Len {
				values.AppendNull()
				if !partial {
					return abandoned
				}
			}
		}
		if worst != mismatch {
			out.EndList(start)
		}
		return worst
	}
}

// members finds the meaning of the names of objects. Most objects have the names of the one before,
// in the same order, so it first compares the text with what was at that place the last time.
type members[T any] struct {
	last []member[T]
}

type member[T any] struct {
	spelling string // with its quotes and colon
	meaning  T
}

// maxRemembered keeps an object that serves as a huge map from being remembered whole.
const maxRemembered = 4096

// next reads the name of the member at a place in an object.
func (m *members[T]) next(s *scanner, place int, meaningOf func(name string) T) T {
	start := s.pos
	if place < len(m.last) {
		if last := &m.last[place]; len(s.data)-start >= len(last.spelling) && textual.View(s.data[start:start+len(last.spelling)]) == last.spelling {
			s.pos += len(last.spelling)
			return last.meaning
		}
	}
	meaning := meaningOf(s.name())
	if !s.broken && place <= len(m.last) && place < maxRemembered {
		if place == len(m.last) {
			m.last = append(m.last, member[T]{})
		}
		m.last[place] = member[T]{string(s.data[start:s.pos]), meaning}
	}
	return meaning
}

// fields decodes objects as structs.
type fields struct {
	decoders     []decoder
	names        members[int]
	fieldOf      func(name string) int // -1 for none
	allOrNothing bool                  // a field that does not fit abandons the object
}

func (c compiler) fieldsOf(t *types.Type) *fields {
	f, positions := &fields{}, map[string]int{}
	for i, field := range t.Fields {
		f.decoders = append(f.decoders, c.decoder(field.Type))
		positions[field.Name] = i + 1
	}
	f.fieldOf = func(name string) int { return positions[name] - 1 }
	return f
}

// nestedFieldsOf is fieldsOf for an object that is not a record by itself.
func (c compiler) nestedFieldsOf(t *types.Type) *fields {
	f := c.fieldsOf(t)
	f.allOrNothing = !partialResults.In(c.options.Conf)
	return f
}

func (f *fields) decode(s *scanner, out *vector.Vector) (worst fit) {
	row, filled := out.Len, 0
	for place, more := 0, s.enter('}'); more; place, more = place+1, s.more('}') {
		field := f.names.next(s, place, f.fieldOf)
		if field < 0 {
			s.skip()
			continue
		}
		child := out.Children[field]
		if child.Len > row { // Of two members with one name, the last counts.
			truncate(child, row)
			filled--
		}
		switch result := f.decoders[field](s, child); {
		case result < mismatch:
			worst, filled = max(worst, result), filled+1
		case f.allOrNothing:
			truncate(out, row)
			return abandoned
		default:
			worst = partly
		}
	}
	if filled < len(out.Children) {
		for _, child := range out.Children {
			if child.Len == row {
				child.AppendNull()
			}
		}
	}
	out.EndStruct()
	return worst
}
