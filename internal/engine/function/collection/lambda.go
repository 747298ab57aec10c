package collection

import (
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

func misplacedLambda(c *function.Call) error {
	return sparkerr.Analysis.New("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
		"`%s` was given a lambda where it requires a value.", c.Name)
}

// bindLambda resolves an argument as a lambda of the params, of which the last optional ones may be
// left out. An argument that is not a lambda is the body of one that ignores its parameters.
func bindLambda(c *function.Call, arg, optional int, params ...types.Field) (*plan.Lambda, error) {
	written, ok := c.Lambdas[arg]
	if !ok {
		lambda := &plan.Lambda{Params: columnsOf(params[:len(params)-optional]), Body: c.Args[arg]}
		c.SetArg(arg, lambda)
		return lambda, nil
	}
	if written.Params > len(params) || written.Params < len(params)-optional {
		return nil, sparkerr.Analysis.New("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
			"The lambda of `%s` must take %s, but it takes %d.",
			c.Name, function.Between(len(params)-optional, len(params)), written.Params)
	}
	lambda, err := written.Bind(params[:written.Params]...)
	if err == nil {
		c.SetArg(arg, lambda)
	}
	return lambda, err
}

func columnsOf(params []types.Field) []*plan.Column {
	columns := make([]*plan.Column, len(params))
	for i, param := range params {
		columns[i] = plan.NewColumn(param.Name, param.Type, param.Nullable)
	}
	return columns
}

// expectResult checks the type of the lambda in an argument. Spark casts only a bare NULL there.
func expectResult(c *function.Call, arg int, t *types.Type) error {
	lambda, _ := c.Args[arg].(*plan.Lambda)
	if lambda.DataType().Kind == types.KindNull {
		c.SetArg(arg, &plan.Lambda{Params: lambda.Params, Body: c.Cast(lambda.Body, t)})
	} else if !lambda.DataType().SameShape(t) {
		return c.WrongType(arg, t.SQL())
	}
	return nil
}

// higherOrder returns the call of a kernel with lambdas, which is NULL where one of its first lists
// arguments is.
func higherOrder(c *function.Call, t *types.Type, lists int, f kernel.HigherOrderFunc) *plan.Call {
	call := c.Scalar(t, nil, function.SeesNulls)
	call.Fn.New = nil
	call.Fn.HigherOrder = f
	call.Fn.Nullable = plan.AnyNullable(c.Args[:lists])
	return call
}

// bindElementLambda resolves a call on an array or a map whose lambda takes an element, and perhaps its
// position, or a key and a value.
func bindElementLambda(c *function.Call, kind types.Kind, position bool) (*types.Type, *plan.Lambda, error) {
	t, err := expectKind(c, 0, kind)
	if err != nil {
		return nil, nil, err
	}
	params := []types.Field{{Name: "element", Type: t.Elem, Nullable: t.ElemNullable}}
	optional := 0
	if kind == types.KindMap {
		params = EntryFields(t)
	} else if position {
		params = append(params, types.Field{Name: "position", Type: types.Int})
		optional = 1
	}
	lambda, err := bindLambda(c, 1, optional, params...)
	return t, lambda, err
}

// elementFinisher makes a result from a batch's elements and from the value of the lambda for each.
type elementFinisher func(ctx *kernel.Context, u *Unnested, values *vector.Vector) (*vector.Vector, error)

// withElementLambda returns the kernel that applies a lambda to every element, and then calls finish.
func withElementLambda(lambda *plan.Lambda, finish elementFinisher) kernel.HigherOrderFunc {
	params := len(lambda.Params)
	return func(ctx *kernel.Context, args []*vector.Vector, lambdas []kernel.Lambda, _ int) (*vector.Vector, error) {
		u, err := Unnest(ctx.Arena, args[0])
		if err != nil {
			return nil, err
		}
		inputs := u.Children
		if params > len(inputs) {
			inputs = []*vector.Vector{u.Children[0], u.Positions(ctx.Arena)}
		}
		values, err := lambdas[0](ctx, inputs, u.Owners)
		if err != nil {
			return nil, err
		}
		return finish(ctx, u, values)
	}
}

func bindTransform(kind types.Kind) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		from, lambda, err := bindElementLambda(c, kind, true)
		if err != nil {
			return nil, err
		}
		t := &types.Type{Kind: kind, Key: from.Key, Elem: lambda.DataType(), ElemNullable: lambda.IsNullable()}
		finish := func(_ *kernel.Context, u *Unnested, values *vector.Vector) (*vector.Vector, error) {
			u.Children[len(u.Children)-1] = values
			return u.list(t, u.Children...), nil
		}
		return higherOrder(c, t, 1, withElementLambda(lambda, finish)), nil
	}
}

func bindTransformKeys(c *function.Call) (plan.Expr, error) {
	from, lambda, err := bindElementLambda(c, types.KindMap, false)
	if err != nil {
		return nil, err
	}
	t := types.Map(lambda.DataType(), from.Elem, from.ElemNullable)
	check, err := keyChecker(c, t)
	finish := func(ctx *kernel.Context, u *Unnested, keys *vector.Vector) (*vector.Vector, error) {
		return check(ctx, u.list(t, keys, u.Children[1]))
	}
	return higherOrder(c, t, 1, withElementLambda(lambda, finish)), err
}

func bindFilter(kind types.Kind) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		t, lambda, err := bindElementLambda(c, kind, true)
		if err != nil {
			return nil, err
		}
		if err := expectResult(c, 1, types.Boolean); err != nil {
			return nil, err
		}

		finish := func(ctx *kernel.Context, u *Unnested, keep *vector.Vector) (*vector.Vector, error) {
			kept := keep.TrueRows(ctx.Arena)
			spans := vector.Zeroed[vector.Span](ctx.Arena, len(u.Spans))
			for i, element := range slices.Backward(kept) {
				span := &spans[u.Owners[element]]
				span.Off = uint32(i)
				span.Len++
			}
			for i, child := range u.Children {
				u.Children[i] = child.Select(ctx.Arena, kept)
			}
			return listOf(t, spans, u.Nulls, u.Children...), nil
		}
		return higherOrder(c, t, 1, withElementLambda(lambda, finish)), nil
	}
}

var existsMayBeNull = conf.Declare("spark.sql.legacy.followThreeValuedLogicInArrayExists", "true", conf.Bool,
	"exists is NULL, and not false, if no element passes and one gives NULL.")

// bindQuantifier makes exists, which one true element decides, and forall, which one false one does.
func bindQuantifier(decisive bool) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		_, lambda, err := bindElementLambda(c, types.KindArray, false)
		if err != nil {
			return nil, err
		}
		if err := expectResult(c, 1, types.Boolean); err != nil {
			return nil, err
		}

		undecided := function.ErrNull // what a row comes to if an element gives NULL and none decides
		if decisive && !function.Obey(c, existsMayBeNull) {
			undecided = nil
		}
		quantify := withElementLambda(lambda, func(ctx *kernel.Context, u *Unnested, tests *vector.Vector) (*vector.Vector, error) {
			tests = tests.Flat(ctx.Arena)
			return function.Fill(ctx, types.Boolean, []*vector.Vector{u.list(tests.Type)}, len(u.Spans), func(row int) (_ bool, err error) {
				for i, end := u.Spans[row].Bounds(); i < end; i++ {
					if tests.Nulls.Get(i) {
						err = undecided
					} else if vector.Values[bool](tests)[i] == decisive {
						return decisive, nil
					}
				}
				return !decisive, err
			})
		})
		compute := func(ctx *kernel.Context, args []*vector.Vector, lambdas []kernel.Lambda, n int) (*vector.Vector, error) {
			if out, err := quantify(ctx, args, lambdas, n); err == nil {
				return out, nil
			}
			// The element that failed may come after the one that decides, where Spark never looks.
			return quantifyInOrder(ctx, args[0], lambdas[0], decisive, undecided)
		}
		call := higherOrder(c, types.Boolean, 1, compute)
		call.Fn.Nullable = c.Args[0].IsNullable() || (undecided != nil && c.Args[1].IsNullable())
		return call, nil
	}
}

func quantifyInOrder(ctx *kernel.Context, arrays *vector.Vector, test kernel.Lambda, decisive bool, onNull error) (*vector.Vector, error) {
	defer onHeap(ctx)()
	return function.Fill(ctx, types.Boolean, []*vector.Vector{arrays}, arrays.Len, func(row int) (_ bool, undecided error) {
		for i, end := arrays.Range(row); i < end; i++ {
			element := arrays.Elements().Select(nil, []int32{int32(i)})
			switch passed, err := test(ctx, []*vector.Vector{element}, []int32{int32(row)}); {
			case err != nil:
				return false, err
			case passed.IsNull(0):
				undecided = onNull
			case vector.At[bool](passed, 0) == decisive:
				return decisive, nil
			}
		}
		return !decisive, undecided
	})
}

// onHeap takes the arena away until its result is called. A kernel that calls a lambda many times
// would pile temporaries up there, and cannot release them since the evaluator keeps some.
func onHeap(ctx *kernel.Context) (restore func()) {
	arena := ctx.Arena
	ctx.Arena = nil
	return func() { ctx.Arena = arena }
}

func bindZipWith(c *function.Call) (plan.Expr, error) {
	params := make([]types.Field, 2)
	for arg := range params {
		t, err := expectArray(c, arg)
		if err != nil {
			return nil, err
		}
		params[arg] = types.Field{Type: t.Elem, Nullable: true}
	}

	lambda, err := bindLambda(c, 2, 0, params...)
	if err != nil {
		return nil, err
	}
	t := types.Array(lambda.DataType(), lambda.IsNullable())
	return higherOrder(c, t, 2, func(ctx *kernel.Context, args []*vector.Vector, lambdas []kernel.Lambda, n int) (*vector.Vector, error) {
		u, err := zip(ctx.Arena, args, n)
		if err != nil {
			return nil, err
		}
		values, err := lambdas[0](ctx, u.Children, u.Owners)
		return u.list(t, values), err
	}), nil
}

func bindMapZipWith(c *function.Call) (plan.Expr, error) {
	for arg := range 2 {
		if _, err := expectKind(c, arg, types.KindMap); err != nil {
			return nil, err
		}
	}
	x, y := c.Type(0), c.Type(1)
	key, ok := c.CommonType(x.Key, y.Key)
	if !ok || function.ForcesNullable(x.Key, key) || function.ForcesNullable(y.Key, key) {
		return nil, c.Mismatch("MAP_ZIP_WITH_DIFF_TYPES",
			"the keys must have the same type, but they are %s and %s", x.Key.SQL(), y.Key.SQL())
	}

	for arg, t := range []*types.Type{x, y} {
		c.SetArg(arg, c.Cast(c.Args[arg], types.Map(key, t.Elem, t.ElemNullable)))
	}
	params := []types.Field{{Type: key}, {Type: x.Elem, Nullable: true}, {Type: y.Elem, Nullable: true}}
	lambda, err := bindLambda(c, 2, 0, params...)
	if err != nil {
		return nil, err
	}

	t := types.Map(key, lambda.DataType(), lambda.IsNullable())
	return higherOrder(c, t, 2, func(ctx *kernel.Context, args []*vector.Vector, lambdas []kernel.Lambda, n int) (*vector.Vector, error) {
		u, err := zipMaps(ctx, types.Array(key, false), args, n)
		if err != nil {
			return nil, err
		}
		values, err := lambdas[0](ctx, u.Children, u.Owners)
		return u.list(t, u.Children[0], values), err
	}), nil
}

// zipMaps lines up the keys of two maps with the value that each has for them.
func zipMaps(ctx *kernel.Context, keyArray *types.Type, maps []*vector.Vector, n int) (*Unnested, error) {
	a := ctx.Arena
	leftKeys := withChildren(a, keyArray, maps[0], maps[0].Keys())
	rightKeys := withChildren(a, keyArray, maps[1], maps[1].Keys())
	all, sides := concatVectors(a, keyArray, leftKeys, rightKeys)
	var owners []int32
	var values [2][]int32
	seen := set{of: all.Elements()}
	keys, err := pick(ctx, keyArray, all.Children, vector.NullsOf(a, n, maps...), n, func(picked []int32, row int) ([]int32, error) {
		seen.reset(int(vector.At[vector.Span](maps[0], row).Len + vector.At[vector.Span](maps[1], row).Len))
		for side := range sides {
			entry, _ := maps[side].Range(row)
			for i, end := sides[side].Range(row); i < end; i, entry = i+1, entry+1 {
				m, isNew := seen.add(i)
				if isNew {
					m.tag = int32(len(picked))
					picked = append(picked, int32(i))
					owners = append(owners, int32(row))
					values[0], values[1] = append(values[0], absent), append(values[1], absent)
				}
				values[side][m.tag] = int32(entry)
			}
		}
		return picked, nil
	})
	if err != nil {
		return nil, err
	}
	children := []*vector.Vector{keys.Elements(), Gather(a, maps[0].Elements(), values[0]), Gather(a, maps[1].Elements(), values[1])}
	return &Unnested{Spans: vector.Values[vector.Span](keys), Nulls: keys.Nulls, Owners: owners, Children: children}, nil
}
