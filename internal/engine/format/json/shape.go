package json

import (
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/textual"
)

// shape is the type of the values that inference has seen at one place in the records. At most one of scalar, elem and
// fields is set, and a shape only ever widens:
//
//	{"a":null}          a: empty
//	{"a":1,"b":[]}      a: bigint   b: array of empty
//	{"a":2.5,"b":[{}]}  a: double   b: array of struct
//	{"a":[1]}           a: string   b: array of struct
type shape struct {
	scalar *types.Type // also String where shapes conflict
	elem   *shape
	fields map[string]*shape
	names  nameCache[*shape]
}

func (sh *shape) isEmpty() bool { return sh.scalar == nil && sh.elem == nil && sh.fields == nil }

func (sh *shape) sortedNames() []string { return slices.Sorted(maps.Keys(sh.fields)) }

func (sh *shape) addScalar(t *types.Type) {
	old := sh.scalar
	switch {
	case t == old || t == nil:
	case sh.isEmpty():
		sh.scalar = t
	case old != nil && old.IsNumeric() && t.IsNumeric():
		sh.scalar = textual.WiderNumber(old, t)
	case old != nil && old.IsTimestamp() && t.IsTimestamp():
		sh.scalar = types.Timestamp
	default:
		*sh = shape{scalar: types.String}
	}
}

// addContainer widens the shape by an array or an object. It returns false if that makes it a string.
func (sh *shape) addContainer(token json.Token) bool {
	switch isEmpty := sh.isEmpty(); {
	case isEmpty && token == json.Array:
		sh.elem = &shape{}
	case isEmpty:
		sh.fields = map[string]*shape{}
	case token == json.Array && sh.elem == nil, token == json.Object && sh.fields == nil:
		*sh = shape{scalar: types.String}
	}
	return sh.scalar == nil
}

// field returns the shape of a field, which it adds if it is new.
func (sh *shape) field(name string) *shape {
	field := sh.fields[name]
	if field == nil {
		field = &shape{}
		sh.fields[strings.Clone(name)] = field
	}
	return field
}

// merge widens a shape by another. With ignoreCase, one that resembles it adds no new names.
func (sh *shape) merge(other *shape, ignoreCase bool) {
	switch {
	case other.elem != nil && sh.addContainer(json.Array):
		sh.elem.merge(other.elem, ignoreCase)
	case other.fields != nil && sh.addContainer(json.Object):
		names := other.sortedNames()
		ownNames := names
		if ignoreCase && sh.resembles(other) {
			ownNames = sh.sortedNames()
		}
		for i, name := range names {
			sh.field(ownNames[i]).merge(other.fields[name], ignoreCase)
		}
	default:
		sh.addScalar(other.scalar)
	}
}

// observe widens a shape by the next value.
func (f *Format) observe(s *scanner, sh *shape) {
	token, text := s.Value()
	switch {
	case token.IsScalar():
		if sh.scalar != types.String {
			sh.addScalar(f.typeOfScalar(token, text))
		}
	case !sh.addContainer(token):
		s.SkipRest(token)
	case token == json.Array:
		for more := s.Enter(']'); more; more = s.Next(']') {
			f.observe(s, sh.elem)
		}
	default:
		for position, more := 0, s.Enter('}'); more; position, more = position+1, s.Next('}') {
			f.observe(s, sh.names.next(s, position, sh.field))
		}
	}
}

// typeOfScalar returns nil for a value that says nothing about its type.
func (f *Format) typeOfScalar(token json.Token, text string) *types.Type {
	switch {
	case token == json.Null || text == "":
		return nil
	case token == json.String:
		return f.typeOfString(text)
	case f.primitivesAsString:
		return types.String
	case token == json.Boolean:
		return types.Boolean
	case token == json.Integer:
		if _, ok := textual.ParseLong(text); ok {
			return types.Long
		}
	}
	if token == json.Integer || f.prefersDecimal {
		if t := textual.DecimalType(text); t != nil {
			return t
		}
	}
	return types.Double
}

func (f *Format) typeOfString(text string) *types.Type {
	if f.prefersDecimal {
		if t := textual.DecimalType(f.locale.Normalize(text)); t != nil {
			return t
		}
	}
	if !f.inferTimestamp {
		return types.String
	}
	if t := f.Times.InferTimestamp(text); t != nil {
		return t
	}
	// Under the LEGACY policy Spark also takes a local time that does not fit the pattern.
	if stamp, ok := calendar.ParseStamp(text); ok && f.Times.Legacy && stamp.Zone == nil && !stamp.TimeOnly {
		return types.Timestamp
	}
	return types.String
}

// typeOfShape returns nil for a shape that makes no column.
func (f *Format) typeOfShape(sh *shape) *types.Type {
	switch {
	case sh.elem != nil:
		if elem := f.typeOfShape(sh.elem); elem != nil {
			return types.Array(elem, true)
		}
	case sh.fields != nil:
		var fields []types.Field
		for _, name := range sh.sortedNames() {
			if t := f.typeOfShape(sh.fields[name]); t != nil && name != "" {
				fields = append(fields, types.Field{Name: name, Type: t, Nullable: true})
			}
		}
		if fields != nil {
			return types.Struct(fields...)
		}
	case sh.scalar == nil && !f.dropAllNull:
		return types.String
	}
	return sh.scalar
}
