package aggregate

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// The aggregates here are others applied to an expression, or folds of one value.

func bindLogical(sign int) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if err := c.Expect(types.Boolean); err != nil {
			return nil, err
		}
		return bindExtreme(sign)(c)
	}
}

func expectNumbers(c *function.Call) error {
	if err := c.ExpectNumeric(0); err != nil {
		return err
	}
	if err := c.ExpectNumeric(1); err != nil {
		return err
	}
	skipIfNeverPaired(c)
	return nil
}

// skipIfNeverPaired drops the other argument of a regression if one is the constant NULL: no row then counts.
func skipIfNeverPaired(c *function.Call) {
	isNull := func(arg plan.Expr) bool {
		literal, _ := c.Fold(arg) // one that fails does so when a row reaches it
		return literal != nil && literal.Value == nil
	}
	if slices.ContainsFunc(c.Args, isNull) {
		for arg := range c.Args {
			c.SetArg(arg, &plan.Literal{Type: c.Type(arg)})
		}
	}
}

func bindPairedCount(c *function.Call) (plan.Expr, error) {
	if err := expectNumbers(c); err != nil {
		return nil, err
	}
	return c.Apply("count", c.Args...)
}

// bindPairedAverage averages one argument where the other is not NULL.
func bindPairedAverage(arg int) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if err := expectNumbers(c); err != nil {
			return nil, err
		}
		paired, err := c.Apply("nvl2", c.Args[1-arg], c.Args[arg], &plan.Literal{Type: c.Type(arg)})
		if err != nil {
			return nil, err
		}
		return c.Apply("avg", paired)
	}
}

func foldOf[T function.Number](c *function.Call, identity T, step func(states []T, groups []int32, values []T)) plan.Expr {
	t := c.Type(0)
	return call(c, kernel.Aggregate{
		Type:     t,
		Nullable: true,
		State:    []*types.Type{t},
		New:      func() kernel.Accumulator { return &fold[T]{result: t, identity: identity, step: step} },
	})
}

func bindProduct(c *function.Call) (plan.Expr, error) {
	if err := c.Expect(types.Double); err != nil {
		return nil, err
	}
	return foldOf(c, 1, func(products []float64, groups []int32, values []float64) {
		for row, group := range groups {
			products[group] *= values[row]
		}
	}), nil
}

// bitFold is bit_and, bit_or or bit_xor, by which bits it keeps: those in which two values differ, and those that both
// have. Each field is all ones or none. x|y is x^y^(x&y), so the two masks make one loop of all three.
type bitFold struct{ identity, differing, common int8 }

func (f bitFold) bind(c *function.Call) (plan.Expr, error) {
	switch c.Type(0).Kind {
	case types.KindByte:
		return foldBits[int8](c, f), nil
	case types.KindShort:
		return foldBits[int16](c, f), nil
	case types.KindInt, types.KindNull:
		c.SetArg(0, c.Cast(c.Args[0], types.Int))
		return foldBits[int32](c, f), nil
	case types.KindLong:
		return foldBits[int64](c, f), nil
	default:
		return nil, c.WrongType(0, "an integer")
	}
}

func foldBits[T function.Integer](c *function.Call, f bitFold) plan.Expr {
	differing, common := T(f.differing), T(f.common)
	return foldOf(c, T(f.identity), func(states []T, groups []int32, values []T) {
		for row, group := range groups {
			x, y := states[group], values[row]
			states[group] = (x^y)&differing | x&y&common
		}
	})
}
