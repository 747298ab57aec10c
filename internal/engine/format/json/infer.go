package json

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/table"
)

// shape is the type of the values that were seen at one place. It only ever widens.
type shape struct {
	scalar *types.Type // String also where shapes conflict
	elem   *shape
	fields map[string]*shape
	names  members[*shape]
}

func (sh *shape) isEmpty() bool { return sh.scalar == nil && sh.elem == nil && sh.fields == nil }

func (sh *shape) addScalar(t *types.Type) {
	old := sh.scalar
	switch {
	case t == old || t == nil:
	case sh.isEmpty():
		sh.scalar = t
	case old != nil && old.IsNumeric() && t.IsNumeric():
		sh.scalar = textual.WiderNumber(old, t)
	case old != nil && old.Kind >= types.KindTimestamp && t.Kind >= types.KindTimestamp:
		sh.scalar = types.Timestamp
	default:
		*sh = shape{scalar: types.String}
	}
}

// become reports whether the shape can be that of an array or object, and makes it so.
func (sh *shape) become(kind token) bool {
	switch empty := sh.isEmpty(); {
	case empty && kind == array:
		sh.elem = &shape{}
	case empty:
		sh.fields = map[string]*shape{}
	case (kind == array && sh.elem == nil) || (kind == object && sh.fields == nil):
		*sh = shape{scalar: types.String}
	}
	return sh.scalar == nil
}

func (sh *shape) field(name string) *shape {
	field := sh.fields[name]
	if field == nil {
		field = &shape{}
		sh.fields[strings.Clone(name)] = field
	}
	return field
}

// merge widens a shape by another. With ignoreCase, one that resembles it gives it no new names.
func (sh *shape) merge(other *shape, ignoreCase bool) {
	switch {
	case other.elem != nil && sh.become(array):
		sh.elem.merge(other.elem, ignoreCase)
	case other.fields != nil && sh.become(object):
		names := other.sortedNames()
		into := names
		if ignoreCase && sh.resembles(other) {
			into = sh.sortedNames()
		}
		for i, name := range names {
			sh.field(into[i]).merge(other.fields[name], ignoreCase)
		}
	default:
		sh.addScalar(other.scalar)
	}
}

// observe widens a shape by the next value.
func (f *Format) observe(s *scanner, sh *shape) {
	kind, word := s.value()
	switch {
	case kind < array:
		if sh.scalar != types.String {
			sh.addScalar(f.typeOf(kind, word))
		}
	case !sh.become(kind):
		s.skipRest(kind)
	case kind == array:
		for more := s.enter(']'); more; more = s.more(']') {
			f.observe(s, sh.elem)
		}
	default:
		for place, more := 0, s.enter('}'); more; place, more = place+1, s.more('}') {
			f.observe(s, sh.names.next(s, place, sh.field))
		}
	}
}

// typeOf returns nil for a value that says nothing of its type.
func (f *Format) typeOf(kind token, word string) *types.Type {
	switch {
	case kind == null || word == "":
		return nil
	case kind != quoted && f.primitivesAsString:
		return types.String
	case kind == boolean:
		return types.Boolean
	case kind == integer:
		if _, ok := textual.Long(word); ok {
			return types.Long
		}
	}
	if kind == integer || f.prefersDecimal {
		digits := word
		if kind == quoted {
			digits = f.locale.Plain(word)
		}
		if t := textual.DecimalType(digits); t != nil {
			return t
		}
	}
	if kind != quoted {
		return types.Double
	}
	if f.inferTimestamp {
		if t := f.times.InferTimestamp(word); t != nil {
			return t
		}
		if stamp, ok := calendar.ParseStamp(word); ok && f.times.Legacy && stamp.Zone == nil && !stamp.TimeOnly {
			return types.Timestamp // Under that policy Spark takes a local time too, though not the pattern's.
		}
	}
	return types.String
}

// settle returns the type of a shape, or nil for one that makes no column.
func (f *Format) settle(sh *shape) *types.Type {
	switch {
	case sh.elem != nil:
		if elem := f.settle(sh.elem); elem != nil {
			return types.Array(elem, true)
		}
	case sh.fields != nil:
		var fields []types.Field
		for _, name := range sh.sortedNames() {
			if t := f.settle(sh.fields[name]); t != nil && name != "" {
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

// survey finds the shape of records.
type survey struct {
	*Format
	scanner scanner
	root    shape
	inOrder bool // see observeInOrder
}

func (f *Format) newSurvey(inOrder bool) *survey {
	return &survey{Format: f, scanner: scanner{dialect: f.dialect}, root: shape{fields: map[string]*shape{}}, inOrder: inOrder}
}

// add returns false if the mode says to fail. A record is checked first, since a malformed one must
// leave no trace.
func (v *survey) add(record []byte, validUTF8 bool) bool {
	s := &v.scanner
	if !validUTF8 && !utf8.Valid(record) {
		record = v.decodable(record)
	}
	for _, visit := range [...]func(){s.skip, v.observeRecord} {
		s.reset(record)
		if s.peek() != 0 {
			v.visitObjects(visit)
		}
		if s.broken {
			if v.Mode == textual.Permissive {
				v.root.field(v.Corrupt).addScalar(types.String)
			}
			return v.Mode != textual.FailFast
		}
	}
	return true
}

// visitObjects visits the objects of a record, which may lie in arrays at any one depth. As in Spark, null and "" say
// nothing of the schema, and any other value is malformed.
func (v *survey) visitObjects(visit func()) {
	s := &v.scanner
	if s.peek() == '{' {
		visit()
		return
	}
	switch kind, word := s.value(); {
	case kind == array:
		var hasObject, hasArray bool
		for more := s.enter(']'); more; more = s.more(']') {
			hasObject = hasObject || s.peek() == '{'
			hasArray = hasArray || s.peek() == '['
			v.visitObjects(visit)
		}
		if hasObject && hasArray {
			s.fail()
		}
	case kind != null && (kind != quoted || word != ""):
		s.fail()
	}
}

func (v *survey) observeRecord() {
	if v.inOrder {
		v.observeInOrder(&v.scanner, &v.root)
	} else {
		v.observe(&v.scanner, &v.root)
	}
}

func (v *survey) schema() *types.Type {
	if schema := v.settle(&v.root); schema != nil {
		return schema
	}
	return types.Struct()
}

// infer returns the schema of the records that addAll gives a survey. It may ask for them twice.
func (f *Format) infer(addAll func(*survey) error) (*types.Type, error) {
	found := f.newSurvey(false)
	err := addAll(found)
	if err == nil && f.needsOrder(&found.root) {
		found = f.newSurvey(true)
		err = addAll(found)
	}
	return found.schema(), err
}

// Infer implements files.Format.
func (f *Format) Infer(ctx context.Context, all []*files.File) (*types.Type, error) {
	if schema := f.FixedSchema(); schema != nil {
		return schema, nil
	}
	schema, err := f.infer(func(found *survey) error { return found.addFiles(ctx, all) })
	return schema, errors.Join(err, f.times.CheckInference())
}

func (v *survey) addFiles(ctx context.Context, all []*files.File) error {
	parts, err := textual.Survey(ctx, v.Container, all, func(_ *table.Task, in *textual.Input) (*survey, error) {
		part := v.newSurvey(v.inOrder)
		lines := records{Input: in, whole: v.Whole}
		sampler := v.sampler
		for {
			record, err := lines.next()
			if record == nil {
				return part, err
			}
			if sampler.Picks() && !part.add(record, lines.validUTF8) {
				return nil, textual.Malformed(textual.View(record))
			}
		}
	})
	for _, part := range parts {
		if part != nil {
			v.root.merge(&part.root, v.inOrder)
		}
	}
	return err
}
