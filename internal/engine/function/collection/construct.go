package collection

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/function"
	"vonk/internal/engine/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
)

func bindArray(c *function.Call) (plan.Expr, error) {
	elem, err := c.Unify(0)
	if err != nil {
		return nil, err
	}
	return c.Scalar(types.Array(elem, plan.AnyNullable(c.Args)), func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		return listOf(result, evenSpans(ctx.Arena, n, len(args)), nil, Weave(ctx.Arena, elem, args, n)), nil
	}, function.Total|function.NeverNull), nil
}

// Weave returns the first row of each of the parts, then the second of each, and so on.
func Weave(a *vector.Arena, t *types.Type, parts []*vector.Vector, n int) *vector.Vector {
	all, rows := vector.New(a, t, n*len(parts)), vector.Alloc[int32](a, n*len(parts))
	for i, part := range parts {
		start, mask := all.Len, -1
		if part.IsConst() {
			part, mask = part.Base, 0
		}
		for row := range n {
			rows[row*len(parts)+i] = int32(start + row&mask)
		}
		all.Append(part)
	}
	return all.Select(a, rows)
}

func evenSpans(a *vector.Arena, n, size int) []vector.Span {
	spans := vector.Alloc[vector.Span](a, n)
	for row := range spans {
		spans[row] = vector.Span{Off: uint32(row * size), Len: uint32(size)}
	}
	return spans
}

func bindMap(c *function.Call) (plan.Expr, error) {
	if len(c.Args)%2 != 0 {
		return nil, c.WrongCount("a value for each key")
	}
	var sides [2][]plan.Expr
	var common [2]*types.Type
	for arg, e := range c.Args {
		sides[arg%2] = append(sides[arg%2], e)
	}
	for side, what := range []string{"KEY", "VALUE"} {
		var ok bool
		if common[side], ok = c.CommonType(plan.TypesOf(sides[side])...); !ok {
			return nil, c.Mismatch("CREATE_MAP_"+what+"_DIFF_TYPES", "each %s must have the same type", strings.ToLower(what))
		}
	}
	for arg, e := range c.Args {
		c.SetArg(arg, c.Cast(e, common[arg%2]))
	}
	nullable := false
	for arg := 1; arg < len(c.Args); arg += 2 {
		nullable = nullable || c.Args[arg].IsNullable()
	}
	return makeMap(c, types.Map(common[0], common[1], nullable), func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		var parts [2][]*vector.Vector
		for i, arg := range args {
			parts[i%2] = append(parts[i%2], arg)
		}
		return listOf(result, evenSpans(ctx.Arena, n, len(args)/2), nil, Weave(ctx.Arena, result.Key, parts[0], n), Weave(ctx.Arena, result.Elem, parts[1], n)), nil
	}, function.NeverNull)
}

func bindStruct(c *function.Call) (plan.Expr, error) {
	names := make([]string, len(c.Args))
	for arg := range names {
		if names[arg] = argName(c, arg); names[arg] == "" {
			names[arg] = "col" + strconv.Itoa(arg+1)
		}
	}
	return structOf(names, c.Args), nil
}

func argName(c *function.Call, arg int) string {
	if arg < len(c.ArgNames) {
		return c.ArgNames[arg]
	}
	return ""
}

func bindNamedStruct(c *function.Call) (plan.Expr, error) {
	if len(c.Args)%2 != 0 {
		return nil, c.WrongCount("a value for each name")
	}
	var names []string
	var values []plan.Expr
	for arg := 0; arg < len(c.Args); arg += 2 {
		name, err := c.Fold(c.Args[arg])
		switch {
		case err != nil:
			return nil, err
		case name == nil || name.Type.Kind != types.KindString:
			return nil, c.Mismatch("CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING", "argument %d must be a constant string", arg+1)
		case name.Value == nil:
			return nil, c.Mismatch("UNEXPECTED_NULL", "the name of a field cannot be NULL")
		}
		names, values = append(names, name.String()), append(values, c.Args[arg+1])
	}
	return structOf(names, values), nil
}

// structOf returns the call that the optimizer knows as "struct", whose arguments are its fields.
func structOf(names []string, values []plan.Expr) *plan.Call {
	fields := make([]types.Field, len(values))
	for i, value := range values {
		fields[i] = types.Field{Name: names[i], Type: value.DataType(), Nullable: value.IsNullable()}
		if column, ok := value.(*plan.Column); ok {
			fields[i].Metadata = column.Metadata
		}
	}
	t := types.Struct(fields...)
	return &plan.Call{Args: values, Fn: &kernel.Scalar{Name: "struct", Variant: fmt.Sprintf("%q", names), Type: t, Total: true, New: func() kernel.Func {
		return func(_ *kernel.Context, args []*vector.Vector, n int) (*vector.Vector, error) {
			return vector.StructOf(t, n, slices.Clone(args)), nil
		}
	}}}
}

// UpdateField returns a struct with the field at path set to value, or dropped if value is nil.
func UpdateField(env *function.Env, of plan.Expr, path []string, value plan.Expr) (plan.Expr, error) {
	c, t := &function.Call{Env: env, Name: "update_fields", Args: []plan.Expr{of}}, of.DataType()
	if t.Kind != types.KindStruct {
		return nil, c.WrongType(0, "a STRUCT")
	}
	if len(path) > 1 {
		inner, err := Extract(env, of, function.TextLiteral(path[0]))
		if err == nil {
			value, err = UpdateField(env, inner, path[1:], value)
		}
		if err != nil {
			return nil, err
		}
	}
	var fields []types.Field
	var sources []int // a field of the struct, or absent for the value
	for i, field := range t.Fields {
		if !sameName(env, field.Name, path[0]) {
			fields, sources = append(fields, field), append(sources, i)
		} else if value != nil {
			fields, sources = append(fields, types.Field{Name: path[0], Type: value.DataType(), Nullable: value.IsNullable()}), append(sources, absent)
		}
	}
	if value != nil && !slices.Contains(sources, absent) {
		fields, sources = append(fields, types.Field{Name: path[0], Type: value.DataType(), Nullable: value.IsNullable()}), append(sources, absent)
	}
	if len(fields) == 0 {
		return nil, sparkerr.Analysis.New("DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS", "Dropping `%s` would leave a struct without fields.", path[0])
	}
	return rebuildStruct(env, of, value, fields, sources)
}

// rebuildStruct makes a struct of fields of another and a value. It is written with plain field
// reads, so that a scan can still skip the fields that nothing uses.
func rebuildStruct(env *function.Env, of, value plan.Expr, fields []types.Field, sources []int) (plan.Expr, error) {
	names, values := make([]string, len(fields)), make([]plan.Expr, len(fields))
	for i, source := range sources {
		if names[i], values[i] = fields[i].Name, value; source != absent {
			values[i] = &plan.Field{Child: of, Ordinal: source}
		}
	}
	rebuilt := structOf(names, values)
	copy(rebuilt.Fn.Type.Fields, fields)
	if !of.IsNullable() {
		return rebuilt, nil
	}
	present, err := env.Apply("isnotnull", of)
	if err != nil {
		return nil, err
	}
	t := rebuilt.Fn.Type
	return &plan.Case{When: []plan.Expr{present}, Then: []plan.Expr{rebuilt}, Else: &plan.Literal{Type: t}, Type: t}, nil
}
