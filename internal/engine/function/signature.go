package function

import (
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// Signature defines a function with one list of argument types and a kernel without state. names is
// its name and then any aliases, with spaces between.
func Signature(names string, result *types.Type, body Body, traits Trait, args ...*types.Type) Def {
	all := strings.Fields(names)
	return Def{
		Name:    all[0],
		Aliases: all[1:],
		Args:    Exactly(len(args)),
		Bind: func(c *Call) (plan.Expr, error) {
			return c.Typed(result, body, traits, args...)
		},
	}
}

// Typed is Expect and then Scalar.
func (c *Call) Typed(result *types.Type, body Body, traits Trait, args ...*types.Type) (plan.Expr, error) {
	if err := c.Expect(args...); err != nil {
		return nil, err
	}
	return c.Scalar(result, body, traits), nil
}

// ExpectStrings checks the arguments from a position on, for a function that converts no other type.
func (c *Call) ExpectStrings(from int) error {
	for arg := from; arg < len(c.Args); arg++ {
		if kind := c.Type(arg).Kind; kind != types.KindString && kind != types.KindNull {
			return c.WrongType(arg, "STRING")
		}
	}
	return nil
}

// ExpectExactly is Expect for a function that converts nothing but a NULL without a type.
func (c *Call) ExpectExactly(wanted ...*types.Type) error {
	for arg := range c.Args {
		if t, kind := wanted[min(arg, len(wanted)-1)], c.Type(arg).Kind; kind != t.Kind && kind != types.KindNull {
			return c.WrongType(arg, t.SQL())
		}
	}
	return c.Expect(wanted...)
}

// WrongCount returns the error for a number of arguments that is not what is wanted.
func (c *Call) WrongCount(wanted string) error {
	return sparkerr.Analysis.New("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`%s` requires %s, but it was given %d.", c.Name, wanted, len(c.Args))
}

// TextLiteral returns a string constant.
func TextLiteral(s string) *plan.Literal { return &plan.Literal{Type: types.String, Value: s} }

// IntLiteral returns an int constant.
func IntLiteral(x int32) *plan.Literal { return &plan.Literal{Type: types.Int, Value: x} }
