package json

import (
	"context"
	"errors"
	"unicode/utf8"

	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
)

// inference finds the shape of records.
type inference struct {
	*Format
	scanner *scanner
	root    shape
	inOrder bool // see observeInOrder
}

func (f *Format) newInference(inOrder bool) *inference {
	return &inference{Format: f, scanner: f.newScanner(nil), root: shape{fields: map[string]*shape{}}, inOrder: inOrder}
}

// add observes a record, and returns false if the mode says to fail. It checks the record first, since a malformed one
// must leave no trace in the shape.
func (inf *inference) add(record []byte, validUTF8 bool) bool {
	s := inf.scanner
	if !validUTF8 && !utf8.Valid(record) {
		record = inf.replaceUndecodable(record)
	}
	for _, visit := range [...]func(){s.Skip, inf.observeRecord} {
		s.Reset(record)
		if s.Peek() != 0 {
			inf.visitObjects(visit)
		}
		if s.Failed() {
			if inf.Mode == textual.Permissive {
				inf.root.field(inf.CorruptColumn).addScalar(types.String)
			}
			return inf.Mode != textual.FailFast
		}
	}
	return true
}

// visitObjects visits the objects of a record, which may lie in arrays at any one depth. As in Spark, null and "" say
// nothing of the schema, and any other value is malformed.
func (inf *inference) visitObjects(visit func()) {
	s := inf.scanner
	if s.Peek() == '{' {
		visit()
		return
	}
	switch token, text := s.Value(); {
	case token == json.Array:
		var hasObject, hasArray bool
		for more := s.Enter(']'); more; more = s.Next(']') {
			hasObject = hasObject || s.Peek() == '{'
			hasArray = hasArray || s.Peek() == '['
			inf.visitObjects(visit)
		}
		if hasObject && hasArray {
			s.Fail()
		}
	case token == json.Null, token == json.String && text == "":
	default:
		s.Fail()
	}
}

func (inf *inference) observeRecord() {
	if inf.inOrder {
		inf.observeInOrder(inf.scanner, &inf.root)
	} else {
		inf.observe(inf.scanner, &inf.root)
	}
}

func (inf *inference) schema() *types.Type {
	if schema := inf.typeOfShape(&inf.root); schema != nil {
		return schema
	}
	return types.Struct()
}

// infer returns the schema of the records that addAll gives an inference. It may ask for them twice.
func (f *Format) infer(addAll func(*inference) error) (*types.Type, error) {
	found := f.newInference(false)
	err := addAll(found)
	if err == nil && f.needsOrder(&found.root) {
		found = f.newInference(true)
		err = addAll(found)
	}
	return found.schema(), err
}

// Infer implements files.Format.
func (f *Format) Infer(ctx context.Context, all []*files.File) (*types.Type, error) {
	if schema := f.FixedSchema(); schema != nil {
		return schema, nil
	}
	schema, err := f.infer(func(found *inference) error { return found.addFiles(ctx, all) })
	return schema, errors.Join(err, f.Times.CheckInference())
}

func (inf *inference) addFiles(ctx context.Context, all []*files.File) error {
	parts, err := textual.ReadSplits(ctx, inf.Container, all, func(in *textual.Input) (*inference, error) {
		part := inf.newInference(inf.inOrder)
		lines := records{Input: in, wholeFile: inf.WholeFile}
		sampler := inf.sampler
		for {
			record, err := lines.next()
			if record == nil {
				return part, err
			}
			if sampler.Picks() && !part.add(record, lines.validUTF8) {
				return nil, textual.Malformed(vector.ViewString(record))
			}
		}
	})
	for _, part := range parts {
		if part != nil {
			inf.root.merge(&part.root, inf.inOrder)
		}
	}
	return err
}
