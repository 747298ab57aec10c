package operator

import (
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// connective is AND or OR.
type connective struct{ isOr bool }

func (k connective) bind(c *function.Call) (plan.Expr, error) {
	showInfix(c, strings.ToUpper(c.Name))
	promoteString(c)
	typeNulls(c, types.Boolean)
	if _, err := unify(c, "booleans", types.Boolean.Equal); err != nil {
		return nil, err
	}
	out := &plan.Logical{Or: k.isOr}
	for _, arg := range c.Args {
		if inner, ok := arg.(*plan.Logical); ok && inner.Or == out.Or {
			out.Args = append(out.Args, inner.Args...)
		} else {
			out.Args = append(out.Args, arg)
		}
	}
	return out, nil
}

func bindNot(c *function.Call) (plan.Expr, error) {
	c.Display = func(args []string) string { return "(NOT " + args[0] + ")" }
	if err := c.Expect(types.Boolean); err != nil {
		return nil, err
	}
	call := c.Scalar(types.Boolean, not, function.Total)
	call.Fn.Variant = ""
	return call, nil
}

func not(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
	v := args[0].Flat(ctx.Arena)
	out, values := vector.Make[uint8](ctx.Arena, result, n)
	for row, x := range v.Data[:len(values)] {
		values[row] = ^x & 1
	}
	out.Nulls = v.Nulls
	return out, nil
}

func bindUnequal(c *function.Call) (plan.Expr, error) {
	c.Display = func(args []string) string { return "(NOT (" + args[0] + " = " + args[1] + "))" }
	equality, err := c.Apply("=", c.Args...)
	if err != nil {
		return nil, err
	}
	return c.Apply("not", equality)
}

// nullTest is IS NULL or IS NOT NULL.
type nullTest struct{ negated bool }

func (k nullTest) bind(c *function.Call) (plan.Expr, error) {
	words := " IS NULL)"
	invert := uint64(0)
	if k.negated {
		words, invert = " IS NOT NULL)", 1
	}
	c.Display = func(args []string) string { return "(" + args[0] + words }
	return predicate(c, func(a *vector.Arena, args []*vector.Vector, n int) []int32 {
		nulls := vector.NullsOf(a, n, args...)
		if nulls == nil {
			return vector.Sequence(a, 0, n*int(invert))
		}
		rows := vector.Alloc[int32](a, n)
		count := 0
		for row := range rows {
			rows[count] = int32(row)
			count += int(nulls[row>>6]>>(row&63)&1 ^ invert)
		}
		return rows[:count]
	}, nil, function.NeverNull), nil
}

func bindBetween(c *function.Call) (plan.Expr, error) {
	c.SetArg(0, c.NotLiteral(c.Args[0])) // Spark does not fit a constant to the bounds.
	above, err := c.Apply(">=", c.Args[0], c.Args[1])
	if err != nil {
		return nil, err
	}
	below, err := c.Apply("<=", c.Args[0], c.Args[2])
	if err != nil {
		return nil, err
	}
	if !plan.IsVolatile(c.Args[0]) {
		return plan.And(above, below), nil
	}

	// Two copies of a seeded generator agree only if both see every row, which AND does not promise.
	c.Args = []plan.Expr{above, below}
	return c.Scalar(types.Boolean, function.RowsWithNulls(func(out *vector.Vector, args []*vector.Vector, row int) error {
		var err error
		for _, arg := range args {
			if arg.IsNull(row) {
				err = function.ErrNull
			} else if !vector.At[bool](arg, row) {
				vector.Push(out, false)
				return nil
			}
		}
		if err == nil {
			vector.Push(out, true)
		}
		return err
	}), function.Total, function.SeesNulls), nil
}
