package json

import (
	"bytes"
	"cmp"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	return []function.Def{
		{Name: "from_json", Args: function.Between(2, 3), Bind: bindFrom},
		{Name: "schema_of_json", Args: function.Between(1, 2), Bind: bindSchemaOf},
		{Name: "to_json", Args: function.Between(1, 2), Bind: bindTo},
	}
}

func formatArg(c *function.Call, arg int) (*Format, error) {
	options, err := textual.CheckedOptionsArg(c, arg, "json")
	if err != nil {
		return nil, err
	}
	return newFormat(options, c.Conf)
}

func isContainer(t *types.Type) bool { return t.Kind >= types.KindArray }

func bindFrom(c *function.Call) (plan.Expr, error) {
	schema, err := textual.SchemaArg(c, 1)
	if err != nil {
		return nil, err
	}
	f, err := formatArg(c, 2)
	switch {
	case err != nil:
		return nil, err
	case !isContainer(schema):
		return nil, c.Mismatch("INVALID_JSON_SCHEMA", "the schema must be a struct, an array or a map, not %q", schema.SQL())
	case checkMapKeys(schema) != nil:
		return nil, c.Mismatch("INVALID_JSON_MAP_KEY_TYPE", "the keys of the maps in %q must be strings", schema.SQL())
	case schema.Kind == types.KindMap:
		c.Display = func([]string) string { return "entries" }
	}
	if err := cmp.Or(c.ExpectOneOf(0, types.String), f.CheckFunction(c), f.CheckCorrupt(schema), f.times.CheckRead(schema)); err != nil {
		return nil, err
	}
	return textual.Call(c, f.options, schema, func() function.Body {
		parse := compiler{Format: f, respell: true}.parserOf(schema)
		return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
			text, start := textual.ValidUTF8(args[0].Str(row)), out.Len
			if err := parse(bytesOf(text), out); err != nil {
				return err
			}
			if out.Len == start {
				out.AppendNull()
			}
			return nil
		})
	}), nil
}

// parserOf returns what appends the value of a text, unless that is NULL.
func (c compiler) parserOf(t *types.Type) func(text []byte, out *vector.Vector) error {
	if t.Kind == types.KindStruct {
		p := c.newParser(t, false)
		return func(text []byte, out *vector.Vector) error { return p.parseText(text, out) }
	}
	s, decode := &scanner{dialect: c.dialect}, c.decoder(t)
	var single decoder // One object also makes an array of structs.
	if t.Kind == types.KindArray && t.Elem.Kind == types.KindStruct {
		single = c.decoder(t.Elem)
	}
	return func(text []byte, out *vector.Vector) error {
		start, result := out.Len, fits
		switch s.reset(text); {
		case s.peek() == '{' && single != nil:
			result = single(s, out.Children[0])
			if result != abandoned {
				out.EndList(out.Children[0].Len - 1)
			}
		case s.peek() != 0:
			result = decode(s, out)
		}
		if s.broken {
			truncate(out, start)
		}
		if s.err == nil && (result != fits || s.broken) && c.Mode == textual.FailFast {
			return textual.Malformed(textual.View(text))
		}
		return s.err
	}
}

// parseText is parse for a string of a column, which is valid UTF-8.
func (p *parser) parseText(text []byte, out *vector.Vector) error {
	if p.parse(text, true, out) {
		return nil
	}
	if p.elements == nil && bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		return sparkerr.Runtime.New("MALFORMED_RECORD_IN_PARSING.CANNOT_PARSE_JSON_ARRAYS_AS_STRUCTS",
			"The mode is FAILFAST, and this record is an array where the schema is a struct: %.200q.", text)
	}
	return cmp.Or(p.scanner.err, textual.Malformed(textual.View(text)))
}

func bindTo(c *function.Call) (plan.Expr, error) {
	f, err := formatArg(c, 1)
	if err != nil {
		return nil, err
	}
	if err := f.times.CheckPatterns(); err != nil {
		return nil, err
	}
	if c.Type(0).Kind == types.KindNull {
		return textual.NullText(c), nil
	}
	if !isContainer(c.Type(0)) {
		return nil, c.Mismatch("INVALID_JSON_SCHEMA", "the value must be a struct, an array, a map or a variant, not %q", c.Type(0).SQL())
	}
	return textual.Call(c, f.options, types.String, textual.Spelling(f.escaping(f.valueFormatter(c.Type(0), 0)))), nil
}

func bindSchemaOf(c *function.Call) (plan.Expr, error) {
	f, err := formatArg(c, 1)
	if err != nil {
		return nil, err
	}
	if err := f.times.CheckInference(); err != nil {
		return nil, err
	}
	example, err := textual.ExampleArg(c)
	if err != nil {
		return nil, err
	}
	s := &scanner{dialect: f.dialect, data: []byte(example)}
	found := &shape{}
	if s.peek() != 0 {
		f.observe(s, found)
	}
	if f.needsOrder(found) {
		found = &shape{}
		s.reset([]byte(example))
		f.observeInOrder(s, found)
	}
	t := f.settle(found)
	switch {
	case s.broken, t != nil && t.IsNumeric() && s.pos < len(example) && example[s.pos] > ' ': // only space may end a number
		return nil, textual.Malformed(example)
	case t != nil:
	case found.fields != nil:
		t = types.Struct()
	case found.elem != nil:
		t = types.Array(types.Struct(), true)
	default:
		t = types.String
	}
	return function.TextLiteral(t.SQL()), nil
}
