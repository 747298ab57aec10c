package json

import (
	"cmp"
	"unsafe"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

// FromStrings implements textual.StringReader.
func (f *Format) FromStrings(schema *types.Type, each textual.Strings) (*kernel.Generator, error) {
	schema = cmp.Or(schema, f.FixedSchema())
	if schema == nil {
		var err error
		schema, err = f.infer(func(found *survey) error { return found.addStrings(each) })
		if err != nil {
			return nil, err
		}
	}
	return textual.Generator(f.options, "json", schema, func() textual.Generate {
		p := compiler{Format: f, respell: true}.newParser(schema, true)
		rows := vector.New(nil, schema, 0)
		return func(_ *kernel.Context, args []*vector.Vector, n int) (_ *vector.Batch, from []int32, _ error) {
			rows.Reset()
			for row := range n {
				if args[0].IsNull(row) {
					continue
				}
				if err := p.parseText(bytesOf(textual.ValidUTF8(args[0].Str(row))), rows); err != nil {
					return nil, nil, err
				}
				for len(from) < rows.Len {
					from = append(from, int32(row))
				}
			}
			return &vector.Batch{Len: rows.Len, Cols: rows.Children}, from, nil
		}
	}), f.Check(schema, false)
}

func (v *survey) addStrings(each textual.Strings) error {
	var failure error
	sampler := v.sampler
	err := each(func(text string) bool {
		if sampler.Picks() && !v.add([]byte(textual.ValidUTF8(text)), true) {
			failure = textual.Malformed(text)
		}
		return failure == nil
	})
	return cmp.Or(err, failure)
}

// bytesOf views a string as bytes, which must not be changed.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
