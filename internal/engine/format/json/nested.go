package json

import (
	"maps"

	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// containerDecoder makes the decoder of any value from one that needs an array or an object to come next.
func containerDecoder(wanted json.Token, decodeMembers decoder) decoder {
	return func(s *scanner, out *vector.Vector) misfit {
		switch token, _ := s.Value(); token {
		case wanted:
			return decodeMembers(s, out)
		case json.Null:
			out.AppendNull()
			return fits
		default:
			s.skipMismatch(token)
			return mismatch
		}
	}
}

// truncate removes the rows from n on. What they had in a heap or in a list's children stays, unused.
func truncate(v *vector.Vector, n int) {
	if v.Nulls != nil {
		for row := n; row < v.Len; row++ {
			v.Nulls.Clear(row)
		}
		v.Nulls = v.Nulls[:(n+63)/64]
	}
	v.Len = n
	v.Data = v.Data[:n*v.Layout.Width()]
	if v.Layout == vector.Struct {
		for _, child := range v.Children {
			truncate(child, n)
		}
	}
}

// endRow ends a row of a struct, with NULL in each field that has no value yet.
func endRow(out *vector.Vector) {
	for _, child := range out.Children {
		if child.Len == out.Len {
			child.AppendNull()
		}
	}
	out.EndStruct()
}

func (c compiler) arrayDecoder(t *types.Type) decoder {
	decodeElement := c.decoder(t.Elem)
	return func(s *scanner, out *vector.Vector) (result misfit) {
		start := out.Children[0].Len
		for more := s.Enter(']'); more; more = s.Next(']') {
			result |= decodeElement(s, out.Children[0])
			if result.isAbandoned() {
				return abandoned
			}
		}
		if result.isAppended() {
			out.EndList(start)
		}
		return result
	}
}

func (c compiler) mapDecoder(t *types.Type) decoder {
	decodeValue := c.decoder(t.Elem)
	return func(s *scanner, out *vector.Vector) (result misfit) {
		keys, values := out.Children[0], out.Children[1]
		start := keys.Len
		for more := s.Enter('}'); more; more = s.Next('}') {
			keys.AppendString(s.Name())
			result |= decodeValue(s, values)
			if values.Len < keys.Len {
				values.AppendNull()
				if !c.partialResults {
					return abandoned
				}
			}
		}
		if result.isAppended() {
			out.EndList(start)
		}
		return result
	}
}

// nameCache resolves the names in objects, to a field or a shape. Most objects have the names of the one before, in
// the same order, so it first compares the text with what stood at that position the last time:
//
//	{"id":1, "name":"a"}   two look-ups; it remembers `"id":` and ` "name":`
//	{"id":2, "name":"b"}   two comparisons, and no name is scanned or hashed
//	{"name":"c"}           one look-up; it now remembers `"name":` at position 0
type nameCache[T any] struct {
	last []cachedName[T]
}

type cachedName[T any] struct {
	text     []byte // with its quotes and colon
	resolved T
}

// maxCachedNames bounds the cache when an object is used as a huge map.
const maxCachedNames = 4096

// next reads the name of the member at a position in an object.
func (c *nameCache[T]) next(s *scanner, position int, resolve func(name string) T) T {
	if position < len(c.last) && s.Accept(vector.ViewString(c.last[position].text)) {
		return c.last[position].resolved
	}
	start := s.Pos()
	resolved := resolve(s.Name())
	if !s.Failed() && position <= len(c.last) && position < maxCachedNames {
		if position == len(c.last) {
			c.last = append(c.last, cachedName[T]{})
		}
		cached := &c.last[position]
		cached.text = append(cached.text[:0], s.Since(start)...)
		cached.resolved = resolved
	}
	return resolved
}

// structDecoder decodes objects as structs.
type structDecoder struct {
	decoders     []decoder
	indexes      map[string]int
	names        nameCache[int]
	allOrNothing bool // a field that does not fit abandons the object
}

func (c compiler) structDecoder(t *types.Type) *structDecoder {
	d := &structDecoder{indexes: make(map[string]int, len(t.Fields))}
	for i, field := range t.Fields {
		d.decoders = append(d.decoders, c.decoder(field.Type))
		d.indexes[field.Name] = i
	}
	return d
}

// nested returns the decoder of the same fields for an object that is not a record by itself.
func (c compiler) nested(d *structDecoder) *structDecoder {
	return &structDecoder{decoders: d.decoders, indexes: d.indexes, allOrNothing: !c.partialResults}
}

// ignore keeps a field from being filled from any object.
func (d *structDecoder) ignore(field int) {
	maps.DeleteFunc(d.indexes, func(_ string, index int) bool { return index == field })
}

// indexOf returns the field with a name, or -1.
func (d *structDecoder) indexOf(name string) int {
	if index, ok := d.indexes[name]; ok {
		return index
	}
	return -1
}

func (d *structDecoder) decode(s *scanner, out *vector.Vector) (result misfit) {
	row := out.Len
	filled := 0
	indexOf := d.indexOf
	for position, more := 0, s.Enter('}'); more; position, more = position+1, s.Next('}') {
		field := d.names.next(s, position, indexOf)
		if field < 0 {
			s.Skip()
			continue
		}
		child := out.Children[field]
		if child.Len > row { // Of two members with one name, the last wins.
			truncate(child, row)
			filled--
		}
		switch ofField := d.decoders[field](s, child); {
		case ofField.isAppended():
			result |= ofField
			filled++
		case d.allOrNothing:
			truncate(out, row)
			return abandoned
		default:
			result = partial
		}
	}
	if filled < len(out.Children) {
		endRow(out)
	} else {
		out.EndStruct()
	}
	return result
}
