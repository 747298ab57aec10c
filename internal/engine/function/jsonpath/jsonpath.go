// Package jsonpath holds the functions that pick values out of JSON text without a schema.
package jsonpath

import (
	"slices"
	"strconv"

	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// hive is the dialect of the functions that Spark took from Hive.
var hive = json.Dialect{SingleQuotes: true, ControlChars: true}

// startOfNull begins no other valid value.
const startOfNull = 'n'

// Defs defines the package's functions.
func Defs() []function.Def {
	return []function.Def{
		{Name: "get_json_object", Args: function.Exactly(2), Bind: bindGet},
		{Name: "json_array_length", Args: function.Exactly(1), Bind: inspect('[', types.Int, appendLength)},
		{Name: "json_object_keys", Args: function.Exactly(1), Bind: inspect('{', types.Array(types.String, true), appendKeys)},
		{Name: "json_tuple", Kind: function.GeneratorKind, Args: function.AtLeast(2), Bind: bindTuple},
	}
}

func expectStrings(c *function.Call) error {
	for arg := range c.Args {
		if kind := c.Type(arg).Kind; kind != types.KindString && kind != types.KindNull {
			return c.WrongType(arg, "STRING")
		}
	}
	return c.Expect(types.String)
}

// inspect binds a function that is NULL unless the text begins with opener and is well formed.
func inspect(opener byte, result *types.Type, read func(*vector.Vector, *json.Scanner) error) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if err := expectStrings(c); err != nil {
			return nil, err
		}
		return c.Stateful(result, func() function.Body {
			s := &json.Scanner{Dialect: hive}
			return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
				s.ResetString(args[0].Str(row))
				if s.Peek() != opener {
					return function.ErrNull
				}
				return read(out, s)
			})
		}, function.Total, function.Nullable), nil
	}
}

func appendLength(out *vector.Vector, s *json.Scanner) error {
	var length int32
	for more := s.Enter(']'); more; more = s.Next(']') {
		s.Skip()
		length++
	}
	if s.Failed() {
		return function.ErrNull
	}
	vector.Push(out, length)
	return nil
}

func appendKeys(out *vector.Vector, s *json.Scanner) error {
	start := out.Children[0].Len
	for more := s.Enter('}'); more; more = s.Next('}') {
		out.Children[0].AppendString(s.Name())
		s.Skip()
	}
	if s.Failed() {
		return function.ErrNull
	}
	out.EndList(start)
	return nil
}

func bindTuple(c *function.Call) (plan.Expr, error) {
	if slices.ContainsFunc(plan.TypesOf(c.Args), func(t *types.Type) bool { return t.Kind != types.KindString }) {
		return nil, c.Mismatch("NON_STRING_TYPE", "every argument must be a STRING")
	}
	fields := make([]types.Field, len(c.Args)-1)
	for i := range fields {
		fields[i] = types.Field{Name: "c" + strconv.Itoa(i), Type: types.String, Nullable: true}
	}
	return &plan.GeneratorCall{Args: c.Args, Fn: &kernel.Generator{
		Name:   c.Name,
		Fields: fields,
		New:    func() func(*kernel.Context, []*vector.Vector, int) (*vector.Batch, []int32, error) { return tuples },
	}}, nil
}

// tuples makes one row for each input row, of the members that the other arguments name.
func tuples(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Batch, []int32, error) {
	texts, names := args[0], args[1:]
	out := vector.NewBatch(ctx.Arena, slices.Repeat([]*types.Type{types.String}, len(names)), n)
	t := &tuple{
		scanner: json.Scanner{Dialect: hive},
		values:  make([]vector.Span, len(names)),
		found:   make([]bool, len(names)),
	}
	for row := range n {
		clear(t.found)
		if !texts.IsNull(row) {
			t.read(texts.Str(row), names, row)
		}
		for col, column := range out.Cols {
			if t.found[col] {
				column.AppendString(t.values[col].In(t.heap))
			} else {
				column.AppendNull()
			}
		}
	}
	out.Len = n
	return out, vector.Sequence(ctx.Arena, 0, n), nil
}

// tuple holds the values of one row of json_tuple.
type tuple struct {
	scanner json.Scanner
	heap    []byte
	values  []vector.Span // in heap
	found   []bool
	columns []int // those that want the current member
}

// read finds the members with the names in a row. Of several with one name, the last that is not null wins.
func (t *tuple) read(text string, names []*vector.Vector, row int) {
	s := &t.scanner
	s.ResetString(text)
	t.heap = t.heap[:0]
	for more := s.Peek() == '{' && s.Enter('}'); more; more = s.Next('}') {
		member := s.Name()
		t.columns = t.columns[:0]
		for col, name := range names {
			if name.Str(row) == member && !name.IsNull(row) {
				t.columns = append(t.columns, col)
			}
		}

		start := len(t.heap)
		switch first := s.Peek(); {
		case len(t.columns) == 0, first == startOfNull:
			s.Skip()
			continue
		case s.IsQuote(first):
			t.heap = append(t.heap, s.Text()...)
		default:
			t.heap = s.Copy(t.heap, json.SurrogatePairs)
		}
		for _, col := range t.columns {
			t.values[col] = vector.Span{Off: uint32(start), Len: uint32(len(t.heap) - start)}
			t.found[col] = true
		}
	}
	if s.Failed() {
		clear(t.found)
	}
}
