// Package conditional holds the functions that choose among their arguments.
package conditional

import (
	"math"
	"slices"
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	return []function.Def{
		{Name: "coalesce", Args: function.AtLeast(1), Bind: bindCoalesce},
		{Name: "greatest", Args: function.AtLeast(2), Bind: extreme(1)},
		{Name: "if", Args: function.Exactly(3), Bind: bindIf},
		{Name: "isnan", Args: function.Exactly(1), Bind: bindIsNaN},
		{Name: "least", Args: function.AtLeast(2), Bind: extreme(-1)},
		{Name: "nanvl", Args: function.Exactly(2), Bind: bindNaNvl},
		{Name: "nullif", Args: function.Exactly(2), Bind: bindNullIf},
		{Name: "nullifzero", Args: function.Exactly(1), Bind: withZero("nullif")},
		{Name: "nvl", Aliases: []string{"ifnull"}, Args: function.Exactly(2), Bind: bindCoalesce},
		{Name: "nvl2", Args: function.Exactly(3), Bind: bindNvl2},
		{Name: "when", Args: function.AtLeast(2), Bind: bindWhen},
		{Name: "zeroifnull", Args: function.Exactly(1), Bind: withZero("nvl")},
	}
}

func bindWhen(c *function.Call) (plan.Expr, error) {
	c.Display = showCase
	out, err := newCase(c)
	if err != nil {
		return nil, err
	}
	// Nothing after WHEN true is reached, so it does not make the result nullable.
	if last := slices.IndexFunc(out.When, isTrue); last >= 0 && !plan.AnyNullable(out.Then[:last+1]) {
		out.Else = out.Then[last]
		out.When, out.Then = out.When[:last+1], out.Then[:last+1]
	}
	return out, nil
}

func isTrue(e plan.Expr) bool {
	literal, ok := e.(*plan.Literal)
	return ok && literal.Value == true
}

func newCase(c *function.Call) (*plan.Case, error) {
	var conditions, values []plan.Expr
	for arg, e := range c.Args {
		if arg%2 == 1 || arg == len(c.Args)-1 {
			values = append(values, e)
			continue
		}
		if c.Type(arg).Kind != types.KindBoolean {
			return nil, c.WrongType(arg, "BOOLEAN")
		}
		conditions = append(conditions, e)
	}

	if len(values) == len(conditions) {
		values = append(values, &plan.Literal{Type: types.Null})
	}
	c.Args = values
	t, err := c.Unify(0)
	if err != nil {
		return nil, err
	}
	last := len(conditions)
	return &plan.Case{When: conditions, Then: c.Args[:last:last], Else: c.Args[last], Type: t}, nil
}

func showCase(args []string) string {
	var text strings.Builder
	text.WriteString("CASE")
	for ; len(args) > 1; args = args[2:] {
		text.WriteString(" WHEN " + args[0] + " THEN " + args[1])
	}
	if len(args) == 1 {
		text.WriteString(" ELSE " + args[0])
	}
	return text.String() + " END"
}

func bindIf(c *function.Call) (plan.Expr, error) {
	c.Display = func(args []string) string { return "(IF(" + strings.Join(args, ", ") + "))" }
	if _, agree := c.CommonType(c.Type(1), c.Type(2)); agree && c.Type(0).Kind == types.KindNull {
		c.SetArg(0, c.Cast(c.Args[0], types.Boolean))
	}
	out, err := newCase(c)
	if err != nil {
		return nil, err
	}
	return out, nil
}

func bindNvl2(c *function.Call) (plan.Expr, error) {
	known, err := c.Apply("isnotnull", c.Args[0])
	if err != nil {
		return nil, err
	}
	return c.Apply("if", known, c.Args[1], c.Args[2])
}

func bindCoalesce(c *function.Call) (plan.Expr, error) {
	t, err := c.Unify(0)
	if err != nil {
		return nil, err
	}
	return &plan.Coalesce{Args: c.Args, Type: t}, nil
}

func withZero(name string) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		return c.Apply(name, c.Args[0], &plan.Literal{Type: types.Int, Value: int32(0)})
	}
}

func bindNullIf(c *function.Call) (plan.Expr, error) {
	equal, err := c.Apply("=", c.Args...)
	if err != nil {
		return nil, err
	}
	const traits = function.Total | function.Nullable | function.SeesNulls
	// Comparing inside the kernel names the value once, so a chain of calls does not double with each link.
	if call, ok := equal.(*plan.Call); ok && call.Fn.Op == kernel.OpEqual && call.Args[0] == c.Args[0] {
		c.SetArg(1, call.Args[1])
		direct := c.Stateful(c.Type(0), func() function.Body {
			compare := call.Fn.New()
			return func(ctx *kernel.Context, _ *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
				same, err := compare(ctx, args, n)
				if err != nil {
					return nil, err
				}
				return nullWhere(ctx, args[0], same), nil
			}
		}, traits)
		direct.Fn.Variant += " comparing"
		return direct, nil
	}
	c.SetArg(1, equal)
	return c.Scalar(c.Type(0), func(ctx *kernel.Context, _ *types.Type, args []*vector.Vector, _ int) (*vector.Vector, error) {
		return nullWhere(ctx, args[0], args[1]), nil
	}, traits), nil
}

func nullWhere(ctx *kernel.Context, v, condition *vector.Vector) *vector.Vector {
	rows := condition.TrueRows(ctx.Arena)
	if len(rows) == 0 {
		return v
	}
	nulls := vector.NewBitmap(ctx.Arena, v.Len)
	for _, row := range rows {
		nulls.Set(int(row))
	}
	return v.WithNulls(ctx.Arena, nulls)
}

func bindIsNaN(c *function.Call) (plan.Expr, error) {
	if err := c.Expect(types.Double); err != nil {
		return nil, err
	}
	return c.Scalar(types.Boolean, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		v := args[0].Flat(ctx.Arena)
		out, values := vector.Make[bool](ctx.Arena, result, n)
		for row, x := range vector.Values[float64](v) {
			values[row] = math.IsNaN(x) && !v.Nulls.Get(row)
		}
		return out, nil
	}, function.Total, function.NeverNull), nil
}

func bindNaNvl(c *function.Call) (plan.Expr, error) {
	t := types.Double
	if second := c.Type(1).Kind; c.Type(0).Kind == types.KindFloat && (second == types.KindFloat || second == types.KindNull) {
		t = types.Float
	}
	if err := c.Expect(t); err != nil {
		return nil, err
	}
	isNaN, err := c.Apply("isnan", c.Args[0])
	if err != nil {
		return nil, err
	}
	return c.Apply("if", isNaN, c.Args[1], c.Args[0])
}
