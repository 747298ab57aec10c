// Package regex has the functions that take a regular expression, in Java's dialect.
package regex

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	javaregex "vonk/internal/engine/java/regex"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	two := function.Exactly(2)
	twoOrThree := function.Between(2, 3)
	return []function.Def{
		{Name: "regexp_count", Args: two, Bind: bindCount},
		{Name: "regexp_extract", Args: twoOrThree, Bind: bindExtract},
		{Name: "regexp_extract_all", Args: twoOrThree, Bind: bindExtractAll},
		{Name: "regexp_instr", Args: twoOrThree, Bind: bindPosition},
		{Name: "regexp_replace", Args: function.Between(3, 4), Bind: bindReplace},
		{Name: "regexp_substr", Args: two, Bind: bindSubstring},
		{Name: "rlike", Aliases: []string{"regexp", "regexp_like"}, Args: two, Op: kernel.OpRegexLike, Bind: bindLike},
		{Name: "split", Args: twoOrThree, Bind: bindSplit},
	}
}

// MapDefs defines str_to_map.
func MapDefs() []function.Def {
	return []function.Def{{Name: "str_to_map", Args: function.Between(1, 3), Bind: bindToMap}}
}

// patterns gives one task its matchers.
type patterns struct {
	name    string // of the function
	ctx     *kernel.Context
	matcher func(string) (*javaregex.Matcher, error)
}

// matcherAt returns a matcher of a pattern at the start of a text.
func (p *patterns) matcherAt(ctx *kernel.Context, text, pattern string) (*javaregex.Matcher, error) {
	if p.ctx != ctx {
		p.ctx = ctx
		p.matcher = function.Memo(p.compile)
	}
	m, err := p.matcher(pattern)
	if err == nil {
		m.Reset(text)
	}
	return m, err
}

func (p *patterns) compile(pattern string) (*javaregex.Matcher, error) {
	re, err := javaregex.Compile(pattern)
	if syntax, ok := errors.AsType[*javaregex.SyntaxError](err); ok && syntax.Unsupported {
		return nil, sparkerr.Unsupported("%s in the regular expression %.200q", syntax.Problem, pattern)
	}
	if err != nil {
		return nil, sparkerr.Runtime.New("INVALID_PARAMETER_VALUE.PATTERN",
			"The regular expression %.200q of `%s` is invalid: %w.", pattern, p.name, err)
	}
	return re.Matcher(p.ctx), nil
}

// matchFunc returns a matcher of a row's second argument at the start of its first.
type matchFunc func(row int) (*javaregex.Matcher, error)

type matchBody func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, match matchFunc) (*vector.Vector, error)

// bind returns the call of a function of a text, a pattern and arguments of the types in rest.
func bind(c *function.Call, result *types.Type, traits function.Trait, f matchBody, rest ...*types.Type) (*plan.Call, error) {
	if err := c.Expect(append([]*types.Type{types.String, types.String}, rest...)...); err != nil {
		return nil, err
	}
	name := c.Name
	return c.Stateful(result, func() function.Body {
		known := &patterns{name: name}
		return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
			texts := args[0].Flat(ctx.Arena)
			spans := vector.Values[vector.Span](texts)
			args = append([]*vector.Vector{texts}, args[1:]...)
			var m *javaregex.Matcher
			out, err := f(ctx, result, args, n, func(row int) (_ *javaregex.Matcher, err error) {
				text := spans[row].In(texts.Heap)
				if m != nil && args[1].IsConst() {
					m.Reset(text)
				} else {
					m, err = known.matcherAt(ctx, text, args[1].Str(row))
				}
				return m, err
			})
			if err == nil {
				// A matcher that is cancelled finds nothing more.
				err = ctx.Err()
			}
			return out, err
		}
	}, traits), nil
}

// perRow adapts a function of a row's matcher.
func perRow[R function.Value](f func(m *javaregex.Matcher, text string) R) matchBody {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, match matchFunc) (*vector.Vector, error) {
		return function.Fill(ctx, result, args, n, func(row int) (value R, err error) {
			m, err := match(row)
			if err == nil {
				value = f(m, args[0].Str(row))
			}
			return value, err
		})
	}
}

// constantPattern returns a call's pattern if that is a constant that compiles.
func constantPattern(c *function.Call) *javaregex.Regexp {
	literal, ok := c.Args[1].(*plan.Literal)
	if !ok || literal.Type.Kind != types.KindString || literal.Value == nil {
		return nil
	}
	re, _ := javaregex.Compile(literal.String()) // The error is for the first row to raise.
	return re
}

func totalIfValid(c *function.Call) function.Trait {
	if constantPattern(c) != nil {
		return function.Total
	}
	return 0
}

func bindLike(c *function.Call) (plan.Expr, error) {
	c.ShowAs(strings.ToUpper(c.Name))
	return bind(c, types.Boolean, totalIfValid(c), perRow(func(m *javaregex.Matcher, _ string) bool { return m.Find() }))
}

func bindCount(c *function.Call) (plan.Expr, error) {
	return bind(c, types.Int, totalIfValid(c), perRow(func(m *javaregex.Matcher, _ string) (count int32) {
		for m.Find() {
			count++
		}
		return count
	}))
}

// bindPosition counts in UTF-16 and ignores its third argument, as Spark does.
func bindPosition(c *function.Call) (plan.Expr, error) {
	c.Defaults(2, function.IntLiteral(0))
	return bind(c, types.Int, totalIfValid(c), perRow(func(m *javaregex.Matcher, text string) (position int32) {
		if !m.Find() {
			return 0
		}
		lo, _ := m.Bounds()
		for _, r := range text[:lo] {
			position += int32(utf16.RuneLen(r))
		}
		return position + 1
	}), types.Int)
}

func bindSubstring(c *function.Call) (plan.Expr, error) {
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, match matchFunc) (*vector.Vector, error) {
		return function.FillParts(ctx, result, args, n, func(_ string, row int) (string, error) {
			m, err := match(row)
			if err != nil {
				return "", err
			}
			if !m.Find() || m.Group(0) == "" {
				return "", function.ErrNull
			}
			return m.Group(0), nil
		})
	}
	return bind(c, types.String, totalIfValid(c)|function.Nullable, body)
}

// group returns a group of the last match. Spark checks its number only when there is a match.
func group(m *javaregex.Matcher, number int32) (string, error) {
	if number < 0 || int(number) > m.Groups() {
		return "", sparkerr.Runtime.New("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
			"The regex group index must be from 0 to %d, but it is %d.", m.Groups(), number)
	}
	return m.Group(int(number)), nil
}

func bindExtract(c *function.Call) (plan.Expr, error) {
	c.Defaults(2, function.IntLiteral(1))
	if shared, err := extractShared(c); shared != nil || err != nil {
		return shared, err
	}
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, match matchFunc) (*vector.Vector, error) {
		numbers := function.Read[int32](ctx.Arena, args[2])
		return function.FillParts(ctx, result, args, n, func(_ string, row int) (string, error) {
			m, err := match(row)
			if err != nil || !m.Find() {
				return "", err
			}
			return group(m, numbers.At(row))
		})
	}
	return bind(c, types.String, 0, body, types.Int)
}

// maxSharedGroups bounds the groups that a match stores when perhaps only one of them is read.
const maxSharedGroups = 32

// extractShared binds the extraction of a constant group as a field of a struct of all groups. Jobs
// take a line apart with one call for each group, and this way those calls share one match.
func extractShared(c *function.Call) (plan.Expr, error) {
	re := constantPattern(c)
	literal, constant := c.Args[2].(*plan.Literal)
	if re == nil || !constant || re.Groups() < 2 || re.Groups() > maxSharedGroups {
		return nil, nil
	}
	number, ok := literal.Value.(int32)
	if !ok || number < 0 || int(number) > re.Groups() {
		return nil, nil
	}
	fields := make([]types.Field, re.Groups()+1)
	for i := range fields {
		fields[i] = types.Field{Name: strconv.Itoa(i), Type: types.String}
	}
	c.Args = c.Args[:2]
	all, err := bind(c, types.Struct(fields...), function.Total, allGroups)
	return &plan.Field{Child: all, Ordinal: int(number)}, err
}

func allGroups(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, match matchFunc) (*vector.Vector, error) {
	out := vector.StructOf(result, n, nil)
	spans := make([][]vector.Span, len(result.Fields))
	out.Nulls = vector.NullsOf(ctx.Arena, n, args[0])
	for i := range spans {
		spans[i] = vector.Zeroed[vector.Span](ctx.Arena, n)
		out.Children = append(out.Children, (&parts{heap: args[0].Heap, spans: spans[i]}).vector())
	}

	for _, row := range out.Nulls.Unset(ctx.Arena, n) {
		m, err := match(int(row))
		if err != nil {
			return nil, err
		}
		if m.Find() {
			for i := range spans {
				spans[i][row] = function.SpanOf(args[0].Heap, m.Group(i))
			}
		}
	}
	return out, nil
}

func bindExtractAll(c *function.Call) (plan.Expr, error) {
	c.Defaults(2, function.IntLiteral(1))
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, match matchFunc) (*vector.Vector, error) {
		return fillLists(ctx, result, args, n, func(parts *parts, row int) error {
			m, err := match(row)
			for err == nil && m.Find() {
				var part string
				part, err = group(m, vector.At[int32](args[2], row))
				parts.add(part)
			}
			return err
		})
	}
	return bind(c, types.Array(types.String, true), 0, body, types.Int)
}
