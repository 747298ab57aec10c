package jsonpath

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

type stepKind uint8

const (
	byName   stepKind = iota // .name or ['name']
	byIndex                  // [0]
	wildcard                 // [*]
)

// step is a part of a path.
type step struct {
	kind  stepKind
	name  string
	index int
}

// stepSyntax has a group for .name, for ['name'] and for [0]. [*] has none.
var stepSyntax = regexp.MustCompile(`^(?:\.\s*([^.\[]+)|\s*\['\s*([^'?]+)'\]|\[(?:\s*(\d+)|\*)\])`)

// parsePath gives function.ErrNull for a path that matches nothing.
func parsePath(text string) (path []step, _ error) {
	rest, ok := strings.CutPrefix(text, "$")
	if !ok {
		return nil, function.ErrNull
	}
	for strings.TrimSpace(rest) != "" {
		match := stepSyntax.FindStringSubmatch(rest)
		if match == nil {
			return nil, function.ErrNull
		}
		switch name := match[1] + match[2]; {
		case name == "*":
			return nil, function.ErrNull
		case name != "":
			path = append(path, step{kind: byName, name: name})
		case match[3] != "":
			index, _ := strconv.Atoi(match[3]) // Out of range, it is the greatest int.
			path = append(path, step{kind: byIndex, index: index})
		default:
			path = append(path, step{kind: wildcard})
		}
		rest = rest[len(match[0]):]
	}
	return path, nil
}

func bindGet(c *function.Call) (plan.Expr, error) {
	if err := expectStrings(c); err != nil {
		return nil, err
	}
	return c.Stateful(types.String, func() function.Body {
		paths := function.Memo(parsePath)
		g := &getter{Scanner: json.Scanner{Dialect: hive}}
		return function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			path, err := paths(args[1].Str(row))
			if err != nil {
				return nil, err
			}
			g.ResetString(args[0].Str(row))
			g.out = dst
			g.start = len(dst)
			if !g.get(path, bare) || g.Failed() {
				return nil, function.ErrNull
			}
			return g.out, nil
		})
	}, function.Total, function.Nullable), nil
}

// style is how a match is written.
type style uint8

const (
	bare      style = iota // a string has no quotes, and a wildcard's only match has no brackets
	quoted                 // as JSON
	flattened              // as JSON, but an array gives its elements
)

// getter writes what a path matches. In {"a":[{"b":"x"},{"b":[1]},{"c":2}]}:
//
//	$.a[0].b   x
//	$.a[*].b   ["x",[1]]
//	$.a[*].c   2
type getter struct {
	json.Scanner
	out   []byte
	start int // of this row's text in out
	// bufferedDepth counts the wildcards around this point that may drop their brackets. Spark writes their matches
	// to a buffer of characters first, and so does not escape surrogate pairs there.
	bufferedDepth int
}

// separate puts a comma after the previous match, if there is one in the same array.
func (g *getter) separate() {
	if len(g.out) > g.start && g.out[len(g.out)-1] != '[' {
		g.out = append(g.out, ',')
	}
}

// get reads a value, and reports whether anything in it matched.
func (g *getter) get(path []step, as style) bool {
	first := g.Peek()
	switch {
	case len(path) == 0:
		return g.write(first, as)
	case first == '{' && path[0].kind == byName:
		return g.getMember(path[0].name, path[1:], as)
	case first == '[' && path[0].kind == byIndex:
		return g.getElement(path[0].index, path[1:], as)
	case first == '[' && path[0].kind == wildcard:
		return g.getEvery(path[1:], as)
	}
	g.Skip()
	return false
}

// write writes the value at the end of a path, which begins with the byte first.
func (g *getter) write(first byte, as style) bool {
	switch {
	case as == bare && g.IsQuote(first):
		g.out = append(g.out, g.Text()...)
	case as == flattened && first == '[':
		return g.countMatches(nil, flattened) > 0
	case g.bufferedDepth > 0:
		g.separate()
		g.out = g.Copy(g.out, json.Minimal)
	default:
		g.separate()
		g.out = g.Copy(g.out, json.SurrogatePairs)
	}
	return true
}

func (g *getter) getMember(name string, rest []step, as style) (matched bool) {
	for more := g.Enter('}'); more; more = g.Next('}') {
		if g.Name() == name && !matched && g.Peek() != startOfNull {
			matched = g.get(rest, as)
		} else {
			g.Skip()
		}
	}
	return matched
}

func (g *getter) getElement(index int, rest []step, as style) (matched bool) {
	if len(rest) > 0 && rest[0].kind == wildcard {
		as = quoted
	}
	for at, more := 0, g.Enter(']'); more; at, more = at+1, g.Next(']') {
		if at == index {
			matched = g.get(rest, as)
		} else {
			g.Skip()
		}
	}
	return matched
}

// countMatches is get for each element of an array.
func (g *getter) countMatches(path []step, as style) (matches int) {
	for more := g.Enter(']'); more; more = g.Next(']') {
		if g.get(path, as) {
			matches++
		}
	}
	return matches
}

func (g *getter) getEvery(rest []step, as style) bool {
	keepsBrackets := as == quoted
	if as == bare {
		as = quoted
	}
	if len(rest) > 0 && rest[0].kind == wildcard { // [*][*] flattens the arrays at the end of the path.
		rest = rest[1:]
		as = flattened
		keepsBrackets = true
	}
	if !keepsBrackets {
		g.bufferedDepth++
		defer func() { g.bufferedDepth-- }()
	}

	before := len(g.out)
	g.separate()
	opener := len(g.out)
	g.out = append(g.out, '[')
	matches := g.countMatches(rest, as)
	switch {
	case keepsBrackets, matches > 1:
		g.out = append(g.out, ']')
	case matches == 1:
		g.out = slices.Delete(g.out, opener, opener+1)
	default:
		g.out = g.out[:before]
	}
	return matches > 0
}
