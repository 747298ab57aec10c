package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// likePattern is the segments between the % signs of a pattern. A segment matches a fixed number of
// characters, so taking the leftmost match of each is never wrong, and nothing backtracks.
// 'a_b%%c%' is three segments: {"a", _ "b"} at the start, {"c"} anywhere after it, and an empty one at the end.
type likePattern []segment

type segment []piece

// piece is some _ signs and the text after them.
type piece struct {
	any  int
	text string
}

func compileLike(pattern string, escape rune) (likePattern, error) {
	var p likePattern
	var current segment
	var text []byte
	wild := 0
	endPiece := func() {
		if wild > 0 || len(text) > 0 {
			current = append(current, piece{wild, string(text)})
			wild = 0
			text = text[:0]
		}
	}
	for at := 0; at < len(pattern); {
		r, size := utf8.DecodeRuneInString(pattern[at:])
		switch r {
		case escape:
			at += size
			if at == len(pattern) {
				return nil, sparkerr.Analysis.New("INVALID_FORMAT.ESC_AT_THE_END",
					"The LIKE pattern %q must not end with the escape character.", pattern)
			}
			if r, size = utf8.DecodeRuneInString(pattern[at:]); r != '_' && r != '%' && r != escape {
				return nil, sparkerr.Analysis.New("INVALID_FORMAT.ESC_IN_THE_MIDDLE",
					"The LIKE pattern %q escapes %q, but only _, %% and the escape character can be escaped.", pattern, r)
			}
			text = append(text, pattern[at:at+size]...)
		case '%':
			endPiece()
			if len(current) > 0 || len(p) == 0 {
				p = append(p, current)
				current = nil
			}
		case '_':
			if len(text) > 0 {
				endPiece()
			}
			wild++
		default:
			text = append(text, pattern[at:at+size]...)
		}
		at += size
	}
	endPiece()
	return append(p, current), nil
}

// literal returns the text of a segment that has no _.
func (g segment) literal() (string, bool) {
	if len(g) == 0 {
		return "", true
	}
	return g[0].text, len(g) == 1 && g[0].any == 0
}

func (g segment) cutPrefix(s string) (rest string, ok bool) {
	for _, p := range g {
		bytes, missing := advance(s, p.any)
		if s, ok = strings.CutPrefix(s[bytes:], p.text); !ok || missing > 0 {
			return "", false
		}
	}
	return s, true
}

func (g segment) cutSuffix(s string) (rest string, ok bool) {
	for _, p := range slices.Backward(g) {
		if s, ok = strings.CutSuffix(s, p.text); !ok {
			return "", false
		}
		for range p.any {
			if s == "" {
				return "", false
			}
			_, size := utf8.DecodeLastRuneInString(s)
			s = s[:len(s)-size]
		}
	}
	return s, true
}

// cutThrough returns what follows the first match.
func (g segment) cutThrough(s string) (rest string, ok bool) {
	if text, plain := g.literal(); plain {
		_, rest, ok = strings.Cut(s, text)
		return rest, ok
	}
	for ; s != ""; s = s[charWidth(s):] {
		if rest, ok = g.cutPrefix(s); ok {
			return rest, true
		}
	}
	return "", false
}

func (p likePattern) match(s string) bool {
	s, ok := p[0].cutPrefix(s)
	if !ok || len(p) == 1 {
		return ok && s == ""
	}
	s, ok = p[len(p)-1].cutSuffix(s)
	for i := 1; ok && i < len(p)-1; i++ {
		s, ok = p[i].cutThrough(s)
	}
	return ok
}

// asFunction returns the function that a pattern amounts to, if there is one, and its second argument.
func (p likePattern) asFunction() (op kernel.Op, text string) {
	switch last := len(p) - 1; {
	case last == 0:
		op = kernel.OpEqual
	case last == 1 && p[1] == nil:
		op = kernel.OpStartsWith
	case last == 1 && p[0] == nil:
		op = kernel.OpEndsWith
		p = p[1:]
	case last == 2 && p[0] == nil && p[2] == nil:
		op = kernel.OpContains
		p = p[1:]
	}
	text, plain := p[0].literal()
	if !plain {
		return kernel.OpNone, ""
	}
	return op, text
}

// matchAll returns whether each string of a vector matches.
func (p likePattern) matchAll(a *vector.Arena, v *vector.Vector) *vector.Vector {
	v = v.Flat(a)
	out, matches := vector.Make[bool](a, types.Boolean, v.Len)
	out.Nulls = v.Nulls
	spans := vector.Values[vector.Span](v)
	heap := v.Heap
	switch op, text := p.asFunction(); {
	case op == kernel.OpStartsWith && text != "":
		for row, span := range spans {
			matches[row] = int(span.Len) >= len(text) && heap[span.Off] == text[0] && strings.HasPrefix(span.In(heap), text)
		}
	case op == kernel.OpEndsWith && text != "":
		for row, span := range spans {
			matches[row] = int(span.Len) >= len(text) && heap[span.Off+span.Len-1] == text[len(text)-1] &&
				strings.HasSuffix(span.In(heap), text)
		}
	default:
		searched := searchHeap(matches, spans, heap, p.longestInner())
		for row, span := range spans {
			if !searched || (matches[row] && op != kernel.OpContains) {
				matches[row] = p.match(span.In(heap))
			}
		}
	}
	return out
}

// longestInner returns the longest text that a pattern with a free start would have to search for.
func (p likePattern) longestInner() (longest string) {
	for i := 1; i < len(p)-1 && p[0] == nil; i++ {
		for _, piece := range p[i] {
			if len(piece.text) > len(longest) {
				longest = piece.text
			}
		}
	}
	return longest
}

// searchHeap sets which spans contain part, by searching their heap once and not each of them. It does
// nothing and returns false unless the spans are in order and close together.
func searchHeap(contains []bool, spans []vector.Span, heap []byte, part string) bool {
	if part == "" {
		return false
	}
	all, dense := heapRange(spans)
	if !dense {
		return false
	}

	text := vector.Span{Len: all.Off + all.Len}.In(heap)
	previous, next := 0, -1 // next is the first place of part from previous on
	for row, span := range spans {
		lo, hi := span.Bounds()
		if hi-lo < len(part) {
			contains[row] = false
			continue
		}
		if lo < previous {
			return false
		}
		previous = lo
		if next < lo {
			next = lo + index(text[lo:], part)
			if next < lo {
				next = len(text)
			}
		}
		contains[row] = next+len(part) <= hi
	}
	return true
}

// likeArguments leaves a call its string and its pattern, and returns its escape character.
func likeArguments(c *function.Call) (escape rune, _ error) {
	escape = '\\'
	if len(c.Args) == 3 {
		literal, err := c.Constant(2)
		if err != nil {
			return 0, err
		}
		text, _ := literal.Value.(string)
		if utf8.RuneCountInString(text) != 1 {
			return 0, sparkerr.Analysis.New("INVALID_ESCAPE_CHAR", "The escape of LIKE must be one character, but it is %s.", literal)
		}
		escape = rune(firstCodePoint(text))
		c.Args = c.Args[:2]
	}
	return escape, c.Expect(types.String)
}

func bindILike(c *function.Call) (plan.Expr, error) {
	escape, err := likeArguments(c)
	if err != nil {
		return nil, err
	}
	c.ShowFirst(c.Name, 2)
	for arg, e := range c.Args {
		lowered, err := c.Apply("lower", e)
		if err != nil {
			return nil, err
		}
		c.SetArg(arg, lowered)
	}
	return c.ApplyOp(kernel.OpLike, c.Args[0], c.Args[1], function.TextLiteral(string(escape)))
}

func bindLike(c *function.Call) (plan.Expr, error) {
	escape, err := likeArguments(c)
	if err != nil {
		return nil, err
	}
	c.Display = func(args []string) string {
		if escape != '\\' {
			return args[0] + " LIKE " + args[1] + " ESCAPE '" + string(escape) + "'"
		}
		return args[0] + " LIKE " + args[1]
	}

	var traits function.Trait
	if literal, ok := c.Args[1].(*plan.Literal); ok && literal.Value != nil {
		if p, err := compileLike(literal.Value.(string), escape); err == nil {
			if op, text := p.asFunction(); op != kernel.OpNone {
				return c.ApplyOp(op, c.Args[0], function.TextLiteral(text))
			}
			traits = function.Total
		}
	}
	call := c.Stateful(types.Boolean, func() function.Body { return like(escape) }, traits)
	call.Fn.Variant += string(escape)
	return call, nil
}

func like(escape rune) function.Body {
	compile := function.Memo(func(pattern string) (likePattern, error) { return compileLike(pattern, escape) })
	general := function.Binary(func(s, pattern string) (bool, error) {
		p, err := compile(pattern)
		return err == nil && p.match(s), err
	})
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		if pattern, ok := constant(args[1]); ok {
			if p, err := compile(pattern); err == nil {
				return p.matchAll(ctx.Arena, args[0]), nil
			}
		}
		return general(ctx, result, args, n)
	}
}
