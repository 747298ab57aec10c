package json

import (
	"cmp"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

// FromStrings implements textual.StringReader.
func (f *Format) FromStrings(schema *types.Type, forEach textual.Strings) (*kernel.Generator, error) {
	schema = cmp.Or(schema, f.FixedSchema())
	if schema == nil {
		var err error
		schema, err = f.infer(func(found *inference) error { return found.addStrings(forEach) })
		if err != nil {
			return nil, err
		}
	}
	return textual.Generator(f.Options.Map, "json", schema, func() textual.Generate {
		p := compiler{Format: f, reformats: true}.newRowParser(schema)
		rows := vector.New(nil, schema, 0)
		return func(_ *kernel.Context, args []*vector.Vector, n int) (_ *vector.Batch, inputRows []int32, _ error) {
			rows.Reset()
			for row := range n {
				if args[0].IsNull(row) {
					continue
				}
				if err := p.parseString(vector.ViewBytes(textual.ValidUTF8(args[0].Str(row))), rows); err != nil {
					return nil, nil, err
				}
				for len(inputRows) < rows.Len {
					inputRows = append(inputRows, int32(row))
				}
			}
			return &vector.Batch{Len: rows.Len, Cols: rows.Children}, inputRows, nil
		}
	}), f.Check(schema, false)
}

func (inf *inference) addStrings(forEach textual.Strings) error {
	var failure error
	sampler := inf.sampler
	err := forEach(func(text string) bool {
		if sampler.Picks() && !inf.add([]byte(textual.ValidUTF8(text)), true) {
			failure = textual.Malformed(text)
		}
		return failure == nil
	})
	return cmp.Or(err, failure)
}
