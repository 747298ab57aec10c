package regex

import (
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/collection"
	javaregex "vonk/internal/engine/java/regex"
	"vonk/internal/engine/plan"
)

// parts collects parts of the strings of a vector, whose bytes they share.
type parts struct {
	arena *vector.Arena
	heap  []byte
	spans []vector.Span
}

// initialParts spares the first few doublings.
const initialParts = 256

func (p *parts) add(part string) {
	if len(p.spans) == cap(p.spans) {
		p.spans = append(vector.Alloc[vector.Span](p.arena, 2*len(p.spans)+initialParts)[:0], p.spans...)
	}
	p.spans = append(p.spans, function.SpanOf(p.heap, part))
}

func (p *parts) vector() *vector.Vector {
	v := vector.Of(types.String, p.spans)
	v.Heap = p.heap
	return v
}

// fillLists returns for each row the array of the parts of its first argument that f adds.
func fillLists(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, f func(*parts, int) error) (*vector.Vector, error) {
	out, spans := vector.Make[vector.Span](ctx.Arena, result, n)
	out.Nulls = vector.NullsOf(ctx.Arena, n, args...)
	all := &parts{arena: ctx.Arena, heap: args[0].Storage().Heap}
	for row := range spans {
		start := len(all.spans)
		if !out.Nulls.Get(row) {
			if err := f(all, row); err != nil {
				return nil, err
			}
		}
		spans[row] = vector.Span{Off: uint32(start), Len: uint32(len(all.spans) - start)}
	}
	out.Children = []*vector.Vector{all.vector()}
	return out, nil
}

// split adds the parts of a text between the matches of m, which is at its start: at most limit of
// them if that is positive.
func (p *parts) split(m *javaregex.Matcher, text, pattern string, limit int) {
	from := 0
	switch separator, plain := m.Literal(); {
	case pattern == "":
		// Unlike Java, Spark leaves no empty string after the last character.
		for _, size := utf8.DecodeRuneInString(text); limit != 1 && size < len(text); _, size = utf8.DecodeRuneInString(text) {
			p.add(text[:size])
			text = text[size:]
			limit--
		}
	case plain:
		for ; limit != 1; limit-- {
			length := strings.Index(text, separator)
			if length < 0 {
				break
			}
			p.add(text[:length])
			text = text[length+len(separator):]
		}
	default:
		for limit != 1 && m.Find() {
			if lo, hi := m.Bounds(); hi > 0 {
				p.add(text[from:lo])
				from = hi
				limit--
			}
		}
	}
	p.add(text[from:])
}

func bindSplit(c *function.Call) (plan.Expr, error) {
	c.Defaults(2, function.IntLiteral(-1))
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, match matchFunc) (*vector.Vector, error) {
		limits := function.Read[int32](ctx.Arena, args[2])
		return fillLists(ctx, result, args, n, func(parts *parts, row int) error {
			m, err := match(row)
			if err == nil {
				parts.split(m, args[0].Str(row), args[1].Str(row), int(limits.At(row)))
			}
			return err
		})
	}
	return bind(c, types.Array(types.String, false), totalIfValid(c), body, types.Int)
}

func bindToMap(c *function.Call) (plan.Expr, error) {
	c.Defaults(1, function.TextLiteral(","), function.TextLiteral(":"))
	if err := c.ExpectStrings(0); err != nil {
		return nil, err
	}
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, match matchFunc) (*vector.Vector, error) {
		heap := args[0].Heap
		inner := &patterns{name: "str_to_map"}
		entries := &parts{arena: ctx.Arena, heap: heap}
		halves := &parts{arena: ctx.Arena, heap: heap}
		values := []int32(nil)
		out, err := fillLists(ctx, result, args, n, func(keys *parts, row int) error {
			m, err := match(row)
			if err != nil {
				return err
			}
			entries.spans = entries.spans[:0]
			entries.split(m, args[0].Str(row), args[1].Str(row), -1)
			for _, entry := range entries.spans {
				if m, err = inner.matcherAt(ctx, entry.In(heap), args[2].Str(row)); err != nil {
					return err
				}
				key := len(halves.spans)
				halves.split(m, entry.In(heap), args[2].Str(row), 2)
				keys.add(halves.spans[key].In(heap))
				values = append(values, -1)
				if len(halves.spans) == key+2 {
					values[len(values)-1] = int32(key + 1)
				}
			}
			return nil
		})
		if err == nil {
			out.Children = append(out.Children, collection.Gather(ctx.Arena, halves.vector(), values))
		}
		return out, err
	}
	pairs, err := bind(c, types.Map(types.String, types.String, true), 0, body)
	if err != nil {
		return nil, err
	}
	return collection.CheckKeys(c, pairs)
}
