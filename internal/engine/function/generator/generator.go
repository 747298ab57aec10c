// Package generator has the functions that turn a row into any number of rows.
package generator

import (
	"fmt"
	"slices"
	"strconv"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/collection"
	"vonk/internal/engine/plan"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	const kind = function.GeneratorKind
	one := function.Exactly(1)
	list := []string{"collection"}
	input := []string{"input"}
	return []function.Def{
		{Name: "explode", Kind: kind, Args: one, Params: list, Bind: explode{}.bind},
		{Name: "explode_outer", Kind: kind, Args: one, Params: list, Bind: outer("explode")},
		{Name: "inline", Kind: kind, Args: one, Params: input, Bind: bindInline},
		{Name: "inline_outer", Kind: kind, Args: one, Params: input, Bind: outer("inline")},
		{Name: "posexplode", Kind: kind, Args: one, Params: list, Bind: explode{positions: true}.bind},
		{Name: "posexplode_outer", Kind: kind, Args: one, Params: list, Bind: outer("posexplode")},
		{Name: "stack", Kind: kind, Args: function.AtLeast(2), Bind: bindStack},
	}
}

type generate = func(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Batch, []int32, error)

func call(c *function.Call, fields []types.Field, f generate) *plan.GeneratorCall {
	return &plan.GeneratorCall{
		Args: c.Args,
		Fn: &kernel.Generator{
			Name:    c.Name,
			Variant: fmt.Sprint(len(fields)),
			Fields:  slices.Clone(fields),
			New:     func() generate { return f },
		},
	}
}

// outer binds the _outer form of a generator, which gives a row of NULLs where that one gives no row.
func outer(name string) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		e, err := c.Apply(name, c.Args...)
		if err != nil {
			return nil, err
		}
		call := e.(*plan.GeneratorCall)
		call.Outer = true
		for i := range call.Fn.Fields {
			call.Fn.Fields[i].Nullable = true
		}
		return call, nil
	}
}

// unnest adapts a function that makes columns of the elements of the first argument.
func unnest(columns func(*vector.Arena, *collection.Unnested) []*vector.Vector) generate {
	return func(ctx *kernel.Context, args []*vector.Vector, _ int) (*vector.Batch, []int32, error) {
		u, err := collection.Unnest(ctx.Arena, args[0])
		if err != nil {
			return nil, nil, err
		}
		return &vector.Batch{Len: len(u.Owners), Cols: columns(ctx.Arena, u)}, u.Owners, nil
	}
}

// explode makes a row of each element of an array or entry of a map.
type explode struct {
	positions bool // the first column is the element's position
}

func (e explode) bind(c *function.Call) (plan.Expr, error) {
	var fields []types.Field
	if e.positions {
		fields = append(fields, types.Field{Name: "pos", Type: types.Int})
	}
	switch t := c.Type(0); t.Kind {
	case types.KindArray:
		fields = append(fields, types.Field{Name: "col", Type: t.Elem, Nullable: t.ElemNullable})
	case types.KindMap:
		fields = append(fields, collection.EntryFields(t)...)
	default:
		return nil, c.WrongType(0, "an ARRAY or a MAP")
	}
	return call(c, fields, unnest(func(a *vector.Arena, u *collection.Unnested) []*vector.Vector {
		if e.positions {
			return slices.Insert(u.Children, 0, u.Positions(a))
		}
		return u.Children
	})), nil
}

func bindInline(c *function.Call) (plan.Expr, error) {
	t := c.Type(0)
	if t.Kind != types.KindArray || t.Elem.Kind != types.KindStruct {
		return nil, c.WrongType(0, "an ARRAY of STRUCT")
	}
	row := t.Elem
	if t.ElemNullable {
		row = row.AsNullable()
	}
	return call(c, row.Fields, unnest(func(a *vector.Arena, u *collection.Unnested) []*vector.Vector {
		return collection.Fields(a, u.Children[0])
	})), nil
}

func bindStack(c *function.Call) (plan.Expr, error) {
	if c.Type(0).Kind != types.KindInt {
		return nil, c.WrongType(0, "INT")
	}
	count, err := c.Constant(0)
	if err != nil {
		return nil, err
	}

	written, _ := count.Value.(int32)
	if written < 1 {
		return nil, c.Mismatch("VALUE_OUT_OF_RANGE", "the number of rows must be positive, but it is %s", count)
	}
	height := int(written)
	fields := make([]types.Field, (len(c.Args)-2)/height+1)
	for col := range fields {
		t := types.Null
		for arg := 1 + col; arg < len(c.Args); arg += len(fields) {
			if t.Kind == types.KindNull {
				t = c.Type(arg)
			} else if c.Type(arg).Kind != types.KindNull && !c.Type(arg).Equal(t) {
				return nil, c.Mismatch("STACK_COLUMN_DIFF_TYPES",
					"column %d is %s, but argument %d is %s", col, t.SQL(), arg+1, c.Type(arg).SQL())
			}
		}
		fields[col] = types.Field{Name: "col" + strconv.Itoa(col), Type: t.AsNullable(), Nullable: true}
	}

	for arg := 1; arg < len(c.Args); arg++ {
		c.SetArg(arg, c.Cast(c.Args[arg], fields[(arg-1)%len(fields)].Type))
	}
	return call(c, fields, func(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Batch, []int32, error) {
		if err := collection.CheckSize(int64(n * height)); err != nil {
			return nil, nil, err
		}
		out := &vector.Batch{Len: n * height}
		from := vector.Alloc[int32](ctx.Arena, n*height)
		for i := range from {
			from[i] = int32(i / height)
		}
		for col, field := range fields {
			parts := slices.Repeat([]*vector.Vector{vector.Const(field.Type, nil, n)}, height)
			for row, arg := 0, 1+col; arg < len(args); row, arg = row+1, arg+len(fields) {
				parts[row] = args[arg]
			}
			out.Cols = append(out.Cols, collection.Alternate(ctx.Arena, field.Type, parts, n))
		}
		return out, from, nil
	}), nil
}
