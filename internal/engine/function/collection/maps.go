package collection

import (
	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var duplicateKeys = conf.Declare("spark.sql.mapKeyDedupPolicy", "EXCEPTION", conf.OneOf("EXCEPTION", "LAST_WIN"),
	"What a function that makes a map does with a repeated key.")

// makeMap returns the call of a kernel whose maps have keys that are yet to be checked.
func makeMap(c *function.Call, t *types.Type, body function.Body, traits ...function.Trait) (plan.Expr, error) {
	return CheckKeys(c, c.Scalar(t, body, traits...))
}

// CheckKeys makes a new call that gives maps obey the rules for keys.
func CheckKeys(c *function.Call, call *plan.Call) (plan.Expr, error) {
	check, err := keyChecker(c, call.Fn.Type)
	unchecked := call.Fn.New
	call.Fn.Variant += duplicateKeys.In(c.Conf)
	call.Fn.New = func() kernel.Func {
		compute := unchecked()
		return func(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Vector, error) {
			maps, err := compute(ctx, args, n)
			if err != nil {
				return nil, err
			}
			return check(ctx, maps)
		}
	}
	return call, err
}

// keyChecker returns a function that refuses NULL keys, and repeated ones unless the last is to win.
func keyChecker(c *function.Call, t *types.Type) (func(*kernel.Context, *vector.Vector) (*vector.Vector, error), error) {
	if t.Key.Contains(types.KindMap) || t.Key.Contains(types.KindVariant) {
		return nil, c.Mismatch("INVALID_MAP_KEY_TYPE", "the key of a map cannot be of type %s", t.Key.SQL())
	}
	lastWins := duplicateKeys.In(c.Conf) == "LAST_WIN"
	zone := c.Zone()
	return func(ctx *kernel.Context, maps *vector.Vector) (*vector.Vector, error) {
		keys := withoutNegativeZero(ctx.Arena, maps.Keys())
		seen := set{of: keys}
		values := vector.Alloc[int32](ctx.Arena, keys.Len)[:0]
		pickRow := func(picked []int32, row int) ([]int32, error) {
			lo, hi := maps.Range(row)
			seen.reset(hi - lo)
			for i := lo; i < hi; i++ {
				switch m, isNew := seen.add(i); {
				case keys.IsNull(i):
					return nil, sparkerr.Runtime.New("NULL_MAP_KEY",
						"Cannot use null as map key. Filter out the NULL keys, or replace them.")
				case isNew:
					m.tag = int32(len(picked))
					picked = append(picked, int32(i))
					values = append(values, int32(i))
				case lastWins:
					values[m.tag] = int32(i)
				default:
					return nil, sparkerr.Runtime.New("DUPLICATED_MAP_KEY",
						"Duplicate map key %s. Set spark.sql.mapKeyDedupPolicy to LAST_WIN to keep its last value.",
						text.NewFormatter(t.Key, zone, text.Plain)(nil, keys, i))
				}
			}
			return picked, nil
		}
		out, err := pick(ctx, t, []*vector.Vector{keys}, vector.NullsOf(ctx.Arena, maps.Len, maps), maps.Len, pickRow)
		if err == nil {
			out.Children = append(out.Children, maps.Elements().Select(ctx.Arena, values))
		}
		return out, err
	}, nil
}

func withoutNegativeZero(a *vector.Arena, v *vector.Vector) *vector.Vector {
	switch v.Layout {
	case vector.Float32:
		return plusZero[float32](a, v)
	case vector.Float64:
		return plusZero[float64](a, v)
	default:
		return v
	}
}

func plusZero[T function.Float](a *vector.Arena, v *vector.Vector) *vector.Vector {
	out := vector.New(a, v.Type, v.Len)
	out.Append(v)
	values := vector.Values[T](out)
	for row, x := range values {
		if x == 0 {
			values[row] = 0
		}
	}
	return out
}

func bindMapConcat(c *function.Call) (plan.Expr, error) {
	for arg := range c.Args {
		if c.Type(arg).Kind != types.KindMap {
			return nil, c.Mismatch("MAP_CONCAT_DIFF_TYPES", "argument %d must be a MAP, but it is %s", arg+1, c.Type(arg).SQL())
		}
	}
	t, err := c.Unify(0)
	if err != nil {
		return nil, err
	}
	if len(c.Args) == 0 {
		t = types.Map(types.String, types.String, true)
	}
	return makeMap(c, t, concat)
}

func bindContainsKey(c *function.Call) (plan.Expr, error) {
	if c.Type(1).Kind == types.KindNull {
		return nil, c.Mismatch("NULL_TYPE", "the key is an untyped NULL; cast it to the type of the map's keys")
	}
	if err := unifyKey(c, c.WiderElementType); err != nil {
		return nil, err
	}
	keys, err := c.Apply("map_keys", c.Args[0])
	if err != nil {
		return nil, err
	}
	return c.Apply("array_contains", keys, c.Args[1])
}

// bindMapSide returns the array of a map's keys, which are side 0, or of its values.
func bindMapSide(side int) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		t, err := expectKind(c, 0, types.KindMap)
		if err != nil {
			return nil, err
		}
		body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, _ int) (*vector.Vector, error) {
			return withChildren(ctx.Arena, result, args[0], args[0].Storage().Children[side]), nil
		}
		return c.Scalar(types.Array(t.Children()[side], true), body, function.Total), nil
	}
}

// EntryFields returns the key and the value of a map type as fields.
func EntryFields(t *types.Type) []types.Field {
	return []types.Field{{Name: "key", Type: t.Key}, {Name: "value", Type: t.Elem, Nullable: t.ElemNullable}}
}

func bindEntries(c *function.Call) (plan.Expr, error) {
	t, err := expectKind(c, 0, types.KindMap)
	if err != nil {
		return nil, err
	}
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, _ int) (*vector.Vector, error) {
		entries := vector.StructOf(result.Elem, args[0].Keys().Len, args[0].Storage().Children)
		return withChildren(ctx.Arena, result, args[0], entries), nil
	}
	return c.Scalar(types.Array(types.Struct(EntryFields(t)...), false), body, function.Total), nil
}

func bindFromArrays(c *function.Call) (plan.Expr, error) {
	for arg := range c.Args {
		if _, err := expectArray(c, arg); err != nil {
			return nil, err
		}
	}
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		u, err := zip(ctx.Arena, args, n)
		if err != nil {
			return nil, err
		}
		for row := range n {
			keys := vector.At[vector.Span](args[0], row).Len
			values := vector.At[vector.Span](args[1], row).Len
			if keys != values && !u.Nulls.Get(row) {
				return nil, sparkerr.Runtime.New("_LEGACY_ERROR_TEMP_2128",
					"`map_from_arrays` requires a value for each key, but it was given %d keys and %d values.", keys, values)
			}
		}
		return u.list(result, u.Children...), nil
	}
	return makeMap(c, types.Map(c.Type(0).Elem, c.Type(1).Elem, c.Type(1).ElemNullable), body)
}

func bindFromEntries(c *function.Call) (plan.Expr, error) {
	t := c.Type(0)
	if t.Kind != types.KindArray || t.Elem.Kind != types.KindStruct || len(t.Elem.Fields) != 2 {
		return nil, c.WrongType(0, "an ARRAY of STRUCT of two fields")
	}
	key, value := t.Elem.Fields[0], t.Elem.Fields[1]
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, _ int) (*vector.Vector, error) {
		u, err := Unnest(ctx.Arena, args[0])
		if err != nil {
			return nil, err
		}
		out := u.list(result, Fields(ctx.Arena, u.Children[0])...)
		out.Nulls = vector.NullsOf(ctx.Arena, out.Len, out)
		for i, row := range u.Owners {
			if u.Children[0].IsNull(i) {
				out.SetNull(int(row))
			}
		}
		return out, nil
	}
	return makeMap(c, types.Map(key.Type, value.Type, value.Nullable), body, nullableIf(t.ElemNullable))
}
