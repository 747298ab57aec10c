package json

import (
	"cmp"
	"unsafe"

	"vonk/internal/engine/kernel"
	"vonk/internal/engine/source/textual"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
)

// FromStrings implements textual.StringReader.
func (f *Format) FromStrings(schema *types.Type, each textual.Strings) (*kernel.Generator, error) {
	if schema == nil && f.single != "" {
		schema = f.singleSchema()
	} else if schema == nil {
		var failure error
		found, sampler := f.newSurvey(), f.sampler
		err := each(func(text string) bool {
			if sampler.Picks() && !found.add([]byte(text), false) {
				failure = textual.Malformed(text)
			}
			return failure == nil
		})
		if err = cmp.Or(err, failure); err != nil {
			return nil, err
		}
		schema = found.schema()
	}
	return textual.Generator(f.options, "json", schema, func() textual.Generate {
		p, rows := compiler{Format: f, respell: true}.newParser(schema, true), vector.New(nil, schema, 0)
		return func(_ *kernel.Context, args []*vector.Vector, n int) (_ *vector.Batch, from []int32, _ error) {
			rows.Reset()
			for row := range n {
				if !args[0].IsNull(row) && !p.parse(bytesOf(args[0].Str(row)), false, rows) {
					return nil, nil, textual.Malformed(args[0].Str(row))
				}
				for len(from) < rows.Len {
					from = append(from, int32(row))
				}
			}
			return &vector.Batch{Len: rows.Len, Cols: rows.Children}, from, nil
		}
	}), f.Check(schema, false)
}

// bytesOf views a string as bytes, which must not be changed.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
