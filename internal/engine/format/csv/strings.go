package csv

import (
	"cmp"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

// FromStrings implements textual.StringReader. Every string that equals the header is left out.
func (f *Format) FromStrings(schema *types.Type, each textual.Strings) (_ *kernel.Generator, err error) {
	f.Whole = false
	f.prunes = false
	f.LineSep = noLineEnd
	var header string
	var first []string
	if schema == nil || f.header {
		if header, first, err = f.firstString(each); err != nil {
			return nil, err
		}
	}
	keeps := func(s *splitter, text string) bool { return !s.skips([]byte(text)) && (!f.header || text != header) }
	if schema == nil {
		s, found := &splitter{Format: f}, make([]*types.Type, len(first))
		if f.inferTypes {
			err = each(func(text string) bool {
				for col, cell := range s.cutTexts(nil, vector.Const(types.String, text, 1), len(first)).cells {
					if keeps(s, text) {
						found[col] = f.widen(found[col], cell.In(s.heap))
					}
				}
				return true
			})
		}
		schema = f.schemaOf(first, found)
	}
	wanted := f.layoutOf(schema, schema)
	return textual.Generator(f.options, "csv", schema, func() textual.Generate {
		s := &splitter{Format: f}
		return func(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Batch, []int32, error) {
			b := s.cutTexts(ctx.Arena, args[0], wanted.width)
			batch, kept := wanted.decode(b), vector.Alloc[int32](ctx.Arena, n)[:0]
			for row := range n {
				switch bad := b.bad.Get(row); {
				case args[0].IsNull(row) || !keeps(s, args[0].Str(row)) || (bad && f.Mode == textual.DropMalformed):
				case bad && f.Mode == textual.FailFast:
					return nil, nil, textual.Malformed(args[0].Str(row))
				default:
					kept = append(kept, int32(row))
				}
			}
			return batch.Select(ctx.Arena, kept), kept, cmp.Or(s.err, b.err)
		}
	}), cmp.Or(err, f.Check(schema, false))
}

func (f *Format) firstString(each textual.Strings) (header string, values []string, err error) {
	var failure error
	err = each(func(text string) bool {
		header, values, failure = (&splitter{Format: f, in: f.InputOf([]byte(text))}).first()
		return values == nil && failure == nil
	})
	return header, values, cmp.Or(err, failure)
}
