package jsonpath

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	jsonscan "vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// step is a member's name, or an index.
type step struct {
	name  string
	index int
}

// The indexes that are none.
const (
	byName = -1
	every  = -2
)

var stepSyntax = regexp.MustCompile(`^(?:\.\s*([^.\[]+)|\s*\['\s*([^'?]+)'\]|\[(?:\s*(\d+)|\*)\])`)

// parsePath gives function.ErrNull for a path that matches nothing.
func parsePath(text string) (path []step, _ error) {
	text, ok := strings.CutPrefix(text, "$")
	for ok && strings.TrimSpace(text) != "" {
		match := stepSyntax.FindStringSubmatch(text)
		if match == nil {
			return nil, function.ErrNull
		}
		next := step{name: match[1] + match[2], index: byName}
		switch {
		case match[3] != "":
			next.index, _ = strconv.Atoi(match[3]) // out of range, it is the greatest int
		case next.name == "":
			next.index = every
		}
		path = append(path, next)
		text = text[len(match[0]):]
		ok = next.name != "*"
	}
	if !ok {
		return nil, function.ErrNull
	}
	return path, nil
}

func bindGet(c *function.Call) (plan.Expr, error) {
	if err := expectStrings(c); err != nil {
		return nil, err
	}
	return c.Stateful(types.String, func() function.Body {
		paths := function.Memo(parsePath)
		g := &getter{Scanner: jsonscan.Scanner{Dialect: hive}}
		return function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			path, err := paths(args[1].Str(row))
			if err != nil {
				return nil, err
			}
			g.Reset(args[0].Str(row))
			g.out, g.start = dst, len(dst)
			if !g.get(path, bare) || !g.OK() {
				return nil, function.ErrNull
			}
			return g.out, nil
		})
	}, function.Total, function.Nullable), nil
}

// style is how a match is written.
type style uint8

const (
	bare   style = iota // a string has no quotes, and a wildcard's only match no brackets
	quoted              // as JSON
	flat                // an array gives its elements
)

// getter writes what a path matches.
type getter struct {
	jsonscan.Scanner
	out       []byte
	start     int // of this row's text
	wildcards int // how many, of those that drop their brackets, it is within
}

func (g *getter) separate() {
	if len(g.out) > g.start && g.out[len(g.out)-1] != '[' {
		g.out = append(g.out, ',')
	}
}

// get reads a value, and reports whether anything in it matched.
func (g *getter) get(path []step, as style) (matched bool) {
	switch first := g.Peek(); {
	case len(path) == 0 && first == '"' && as == bare:
		g.out = append(g.out, g.Text()...)
		return true
	case len(path) == 0 && first == '[' && as == flat:
		return g.each(nil, flat) > 0
	case len(path) == 0:
		g.separate()
		g.out = g.Copy(g.out, g.wildcards == 0)
		return true
	case first == '{' && path[0].index == byName:
		for more := g.Enter(); more; more = g.Next('}') {
			if g.Key() == path[0].name && !matched && g.Peek() != 'n' {
				matched = g.get(path[1:], as)
			} else {
				g.Skip()
			}
		}
	case first == '[' && path[0].index == every:
		return g.wildcard(path[1:], as)
	case first == '[' && path[0].index >= 0:
		if len(path) > 1 && path[1].index == every {
			as = quoted
		}
		for at, more := 0, g.Enter(); more; at, more = at+1, g.Next(']') {
			if at == path[0].index {
				matched = g.get(path[1:], as)
			} else {
				g.Skip()
			}
		}
	default:
		g.Skip()
	}
	return matched
}

// each counts the elements of an array that match.
func (g *getter) each(path []step, as style) (matches int) {
	for more := g.Enter(); more; more = g.Next(']') {
		if g.get(path, as) {
			matches++
		}
	}
	return matches
}

func (g *getter) wildcard(rest []step, as style) bool {
	before := len(g.out)
	g.separate()
	opener, keep := len(g.out), as == quoted
	if len(rest) > 0 && rest[0].index == every {
		rest = rest[1:]
		as = flat
		keep = true
	}
	g.out = append(g.out, '[')
	if !keep {
		g.wildcards++
		defer func() { g.wildcards-- }()
	}
	switch matches := g.each(rest, max(as, quoted)); {
	case keep, matches > 1:
		g.out = append(g.out, ']')
		return matches > 0
	case matches == 1:
		g.out = slices.Delete(g.out, opener, opener+1)
		return true
	}
	g.out = g.out[:before]
	return false
}
