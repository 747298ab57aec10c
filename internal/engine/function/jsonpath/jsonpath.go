// Package jsonpath holds the functions that pick values out of JSON text without a schema.
package jsonpath

import (
	"slices"
	"strconv"

	jsonscan "vonk/internal/engine/data/json"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// hive is the dialect of the functions that Spark has from Hive.
const hive = jsonscan.SingleQuotes | jsonscan.RawControls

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
func inspect(opener byte, result *types.Type, read func(*vector.Vector, *jsonscan.Scanner) error) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if err := expectStrings(c); err != nil {
			return nil, err
		}
		return c.Stateful(result, func() function.Body {
			s := &jsonscan.Scanner{Dialect: hive}
			return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
				s.Reset(args[0].Str(row))
				if s.Peek() != opener {
					return function.ErrNull
				}
				return read(out, s)
			})
		}, function.Total, function.Nullable), nil
	}
}

func appendLength(out *vector.Vector, s *jsonscan.Scanner) error {
	var length int32
	for more := s.Enter(); more; more = s.Next(']') {
		s.Skip()
		length++
	}
	if !s.OK() {
		return function.ErrNull
	}
	vector.Push(out, length)
	return nil
}

func appendKeys(out *vector.Vector, s *jsonscan.Scanner) error {
	start := out.Children[0].Len
	for more := s.Enter(); more; more = s.Next('}') {
		out.Children[0].AppendString(s.Key())
		s.Skip()
	}
	if !s.OK() {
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
	return &plan.GeneratorCall{Args: c.Args, Fn: &kernel.Generator{Name: c.Name, Fields: fields,
		New: func() func(*kernel.Context, []*vector.Vector, int) (*vector.Batch, []int32, error) { return tuples }}}, nil
}

// tuples makes a row of each row: the members that the other arguments name. The last of a name wins.
func tuples(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Batch, []int32, error) {
	names, s := args[1:], &jsonscan.Scanner{Dialect: hive}
	out := vector.NewBatch(ctx.Arena, slices.Repeat([]*types.Type{types.String}, len(names)), n)
	var heap []byte
	var wanted []int
	found, has := make([]vector.Span, len(names)), make([]bool, len(names))
	for row := range n {
		clear(has)
		s.Reset(args[0].Str(row))
		heap = heap[:0]
		for more := !args[0].IsNull(row) && s.Peek() == '{' && s.Enter(); more; more = s.Next('}') {
			key := s.Key()
			wanted = wanted[:0]
			for col, name := range names {
				if name.Str(row) == key && !name.IsNull(row) {
					wanted = append(wanted, col)
				}
			}
			start := len(heap)
			switch first := s.Peek(); {
			case len(wanted) == 0, first == 'n':
				s.Skip()
				continue
			case first == '"':
				heap = append(heap, s.Text()...)
			default:
				heap = s.Copy(heap, true)
			}
			for _, col := range wanted {
				found[col] = vector.Span{Off: uint32(start), Len: uint32(len(heap) - start)}
				has[col] = true
			}
		}
		for col, column := range out.Cols {
			if has[col] && s.OK() {
				column.AppendString(found[col].In(heap))
			} else {
				column.AppendNull()
			}
		}
	}
	out.Len = n
	return out, vector.Sequence(ctx.Arena, 0, n), nil
}
