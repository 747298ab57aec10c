package json

import (
	"bytes"
	"cmp"

	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/sparkerr"
)

// This file serves the functions, for which each string is one value.

// ValueParser returns what appends the value of a JSON text, or NULL, as from_json does. It is for one task.
func (f *Format) ValueParser(t *types.Type) func(record string, out *vector.Vector) error {
	c := compiler{Format: f, reformats: true}
	var parse func(record []byte, out *vector.Vector) error
	if t.Kind == types.KindStruct {
		parse = c.newParser(t).parseString
	} else {
		parse = c.containerParser(t)
	}
	return func(record string, out *vector.Vector) error {
		start := out.Len
		if err := parse(vector.ViewBytes(textual.ValidUTF8(record)), out); err != nil {
			return err
		}
		if out.Len == start {
			out.AppendNull()
		}
		return nil
	}
}

// parseString is parse for a string of a column, which is valid UTF-8.
func (p *parser) parseString(record []byte, out *vector.Vector) error {
	if p.parse(record, true, out) {
		return nil
	}
	if p.element == nil && bytes.HasPrefix(bytes.TrimSpace(record), []byte("[")) {
		return sparkerr.Runtime.New("MALFORMED_RECORD_IN_PARSING.CANNOT_PARSE_JSON_ARRAYS_AS_STRUCTS",
			"The mode is FAILFAST, and the JSON array %.200q cannot be parsed as a struct. Give an array of structs as the schema.", record)
	}
	return cmp.Or(p.scanner.err, textual.Malformed(vector.ViewString(record)))
}

// containerParser parses arrays, maps or variants. It appends nothing for a blank or malformed text.
func (c compiler) containerParser(t *types.Type) func(record []byte, out *vector.Vector) error {
	s := c.newScanner(nil)
	decode := c.decoder(t)
	var decodeOnlyElement decoder // One object also makes an array of structs.
	if t.Kind == types.KindArray && t.Elem.Kind == types.KindStruct {
		decodeOnlyElement = c.decoder(t.Elem)
	}

	return func(record []byte, out *vector.Vector) error {
		s.Reset(record)
		start := out.Len
		result := fits
		switch first := s.Peek(); {
		case first == '{' && decodeOnlyElement != nil:
			if result = decodeOnlyElement(s, out.Children[0]); result.isAppended() {
				out.EndList(out.Children[0].Len - 1)
			}
		case first != 0:
			result = decode(s, out)
		}
		if s.Failed() {
			truncate(out, start)
		}

		isMalformed := result != fits || s.Failed()
		if s.err == nil && isMalformed && c.Mode == textual.FailFast {
			return textual.Malformed(vector.ViewString(record))
		}
		return s.err
	}
}

// ValueFormatter returns the formatter of values that are not NULL, as to_json prints them.
func (f *Format) ValueFormatter(t *types.Type) text.Formatter {
	return f.escapingNonASCII(f.formatter(t, 0))
}

// InferValue returns the type of a JSON text, as schema_of_json does.
func (f *Format) InferValue(example string) (*types.Type, error) {
	s := f.newScanner(vector.ViewBytes(example))
	found := &shape{}
	if s.Peek() != 0 {
		f.observe(s, found)
	}
	if f.needsOrder(found) {
		found = &shape{}
		s.ResetString(example)
		f.observeInOrder(s, found)
	}

	t := f.typeOfShape(found)
	// Only white space may follow a number.
	numberRunsOn := t != nil && t.IsNumeric() && s.Pos() < len(example) && example[s.Pos()] > ' '
	switch {
	case s.Failed(), numberRunsOn:
		return nil, textual.Malformed(example)
	case t != nil:
		return t, nil
	case found.fields != nil:
		return types.Struct(), nil
	case found.elem != nil:
		return types.Array(types.Struct(), true), nil
	}
	return types.String, nil
}
