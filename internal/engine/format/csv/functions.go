package csv

import (
	"cmp"

	"vonk/internal/engine/data/kernel"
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
		{Name: "from_csv", Args: function.Between(2, 3), Bind: bindFrom},
		{Name: "schema_of_csv", Args: function.Between(1, 2), Bind: bindSchemaOf},
		{Name: "to_csv", Args: function.Between(1, 2), Bind: bindTo},
	}
}

// formatArg returns the format of a function, whose every text is one record whatever is in it.
func formatArg(c *function.Call, arg int) (*Format, error) {
	options, err := textual.CheckedOptionsArg(c, arg, "csv")
	if err != nil {
		return nil, err
	}
	f, err := newFormat(options, c.Conf)
	f.Whole = false
	f.header = false
	f.prunes = false
	return f, err
}

func bindFrom(c *function.Call) (plan.Expr, error) {
	schema, err := textual.SchemaArg(c, 1)
	if err != nil {
		return nil, err
	}
	if schema.Kind != types.KindStruct {
		return nil, sparkerr.Analysis.New("INVALID_SCHEMA.NON_STRUCT_TYPE", "The schema of from_csv is a struct, not %q.", schema.SQL())
	}
	f, err := formatArg(c, 2)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.ExpectOneOf(0, types.String), f.CheckFunction(c)); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkFunctionTypes(schema), f.CheckCorrupt(schema), f.times.CheckRead(schema)); err != nil {
		return nil, err
	}
	wanted := f.layoutOf(schema, schema)
	call := textual.Call(c, f.options, schema, func() function.Body {
		s := &splitter{Format: f}
		return func(ctx *kernel.Context, _ *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
			b := s.cutTexts(ctx.Arena, args[0], wanted.width)
			nulls := vector.NullsOf(ctx.Arena, n, args[0])
			out := vector.StructOf(schema, n, wanted.decode(b).Cols)
			out.Nulls = nulls
			if f.Mode == textual.FailFast && len(b.bad.Unset(ctx.Arena, n)) < n {
				return nil, textual.Malformed(b.firstBad())
			}
			return out, cmp.Or(s.err, b.err)
		}
	})
	call.Fn.Nullable = c.Args[0].IsNullable()
	return call, nil
}

// checkFunctionTypes refuses what from_csv cannot read. Unlike a file, it can have calendar intervals.
func checkFunctionTypes(schema *types.Type) error {
	for _, field := range schema.Fields {
		switch t := field.Type; {
		case t.Kind == types.KindVariant:
			return sparkerr.Unsupported("reading CSV as VARIANT")
		case t.Kind == types.KindNull || t.IsNested():
			return sparkerr.NotSupported.New(sparkerr.UnsupportedDatatype, "from_csv cannot read `%s`, of type %q.", field.Name, t.SQL())
		}
	}
	return nil
}

// cutTexts cuts each string of a vector as one record.
func (s *splitter) cutTexts(arena *vector.Arena, texts *vector.Vector, width int) *block {
	own := vector.New(arena, types.String, texts.Len)
	own.Append(texts)
	s.load(own.Heap)
	b := &block{
		Format: s.Format, arena: arena, validUTF8: s.validUTF8, width: width, records: vector.Values[vector.Span](own),
		cells: vector.Zeroed[vector.Span](arena, width*texts.Len), bad: vector.NewBitmap(arena, texts.Len),
	}
	for row, record := range b.records {
		start, end := record.Bounds()
		if !own.IsNull(row) && (start == end || s.split(&line{start, end, end}, b.cells[row*width:][:width]) != width) {
			b.bad.Set(row)
		}
	}
	b.heap = s.heap
	return b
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
	if t := c.Type(0); t.Kind != types.KindStruct || t.Contains(types.KindVariant) {
		return nil, c.Mismatch("UNSUPPORTED_INPUT_TYPE", "the value must be a struct without a variant, not %q", t.SQL())
	}
	w, err := f.newWriter(c.Type(0))
	if err != nil {
		return nil, err
	}
	return textual.Call(c, f.options, types.String, textual.Spelling(func(dst []byte, v *vector.Vector, row int) []byte {
		v, row = v.Locate(row)
		return w.row(dst, v.Children, row)
	})), nil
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
	f.LineSep = noLineEnd
	_, values, err := (&splitter{Format: f, in: f.InputOf([]byte(example))}).first()
	found := make([]*types.Type, len(values))
	for col, value := range values {
		found[col] = f.widen(nil, value)
	}
	return function.TextLiteral(f.schemaOf(values, found).SQL()), err
}
