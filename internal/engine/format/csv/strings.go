package csv

import (
	"cmp"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

// stringSource reads records that come from a column of strings.
type stringSource struct {
	*Format
	forEach     textual.Strings
	firstText   string
	firstValues []string
}

// FromStrings implements textual.StringReader. Every string that equals the header is left out.
func (f *Format) FromStrings(schema *types.Type, forEach textual.Strings) (_ *kernel.Generator, err error) {
	f.WholeFile = false
	f.prunesColumns = false
	source := &stringSource{Format: f, forEach: forEach}
	if schema == nil || f.header {
		if err := source.findFirstRecord(); err != nil {
			return nil, err
		}
	}
	if schema == nil {
		if schema, err = source.infer(); err != nil {
			return nil, err
		}
	}
	newKernel := func() textual.Generate { return source.newKernel(schema) }
	return textual.Generator(f.Options.Map, "csv", schema, newKernel), f.Check(schema, false)
}

func (src *stringSource) findFirstRecord() error {
	var failure error
	err := src.forEach(func(text string) bool {
		src.firstText, src.firstValues, failure = src.splitString(text)
		return src.firstValues == nil && failure == nil
	})
	return cmp.Or(err, failure)
}

func (src *stringSource) isData(text string) bool {
	isHeader := src.header && text == src.firstText
	return !isHeader && !src.skipsLine(vector.ViewBytes(text))
}

func (src *stringSource) infer() (_ *types.Type, err error) {
	found := make([]*types.Type, len(src.firstValues))
	if src.inferTypes {
		s := &splitter{Format: src.Format}
		err = src.forEach(func(text string) bool {
			if src.isData(text) {
				b := s.splitStrings(nil, vector.Const(types.String, text, 1), len(found))
				for col, cell := range b.cells {
					found[col] = src.widen(found[col], cell.In(b.heap))
				}
			}
			return true
		})
	}
	return src.schemaOf(src.firstValues, found), err
}

func (src *stringSource) newKernel(schema *types.Type) textual.Generate {
	columns := src.project(schema, schema)
	s := &splitter{Format: src.Format}
	return func(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Batch, []int32, error) {
		texts := args[0]
		b := s.splitStrings(ctx.Arena, texts, columns.width)
		batch := columns.decode(b)

		kept := vector.Alloc[int32](ctx.Arena, n)[:0]
		for row := range n {
			switch {
			case texts.IsNull(row) || !src.isData(texts.Str(row)):
			case !b.malformed.Get(row) || src.Mode == textual.Permissive:
				kept = append(kept, int32(row))
			case src.Mode == textual.FailFast:
				return nil, nil, textual.Malformed(texts.Str(row))
			}
		}
		return batch.Select(ctx.Arena, kept), kept, cmp.Or(s.err, b.err)
	}
}
