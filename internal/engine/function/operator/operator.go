// Package operator holds arithmetic, comparisons, logic and bitwise operators. They are the hottest
// kernels, so each picks a plain loop once for a batch, and leaves overflow, division by zero and
// wide decimals to a slower path that goes row by row.
//
// A predicate is computed as a selector, which gives the numbers of the rows that pass. A filter uses those as they are;
// only a predicate whose value is wanted turns them into booleans.
package operator

import (
	"unicode"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// ArithmeticDefs defines the arithmetic operators.
func ArithmeticDefs() []function.Def {
	one := function.Exactly(1)
	two := function.Exactly(2)
	return []function.Def{
		{Name: "+", Args: two, Op: kernel.OpAdd, Properties: kernel.Cheap | kernel.Commutative, Bind: add.bind},
		{Name: "-", Args: two, Op: kernel.OpSubtract, Properties: kernel.Cheap, Bind: subtract.bind},
		{Name: "*", Args: two, Op: kernel.OpMultiply, Properties: kernel.Cheap | kernel.Commutative, Bind: multiply.bind},
		{Name: "/", Args: two, Properties: kernel.Cheap, Bind: divide.bind},
		{Name: "%", Aliases: []string{"mod"}, Args: two, Bind: remainder.bind},
		{Name: "abs", Args: one, Bind: bindAbs},
		{Name: "div", Args: two, Bind: quotient.bind},
		{Name: "negative", Args: one, Op: kernel.OpNegative, Bind: bindNegative},
		{Name: "pmod", Args: two, Bind: modulus.bind},
		{Name: "positive", Args: one, Bind: bindPositive},
		{Name: "try_add", Args: two, Bind: add.bindTry},
		{Name: "try_divide", Args: two, Bind: divide.bindTry},
		{Name: "try_mod", Args: two, Bind: remainder.bindTry},
		{Name: "try_multiply", Args: two, Bind: multiply.bindTry},
		{Name: "try_subtract", Args: two, Bind: subtract.bindTry},
	}
}

// PredicateDefs defines the comparisons and logical operators.
func PredicateDefs() []function.Def {
	one := function.Exactly(1)
	two := function.Exactly(2)
	return []function.Def{
		{Name: "<", Args: two, Op: kernel.OpLess, Properties: kernel.Cheap, Compares: true, Bind: less.bind},
		{Name: "<=", Args: two, Op: kernel.OpLessOrEqual, Properties: kernel.Cheap, Compares: true, Bind: atMost.bind},
		{Name: "<=>", Aliases: []string{"equal_null"}, Args: two,
			Op: kernel.OpNullSafeEqual, Properties: kernel.Cheap | kernel.Commutative, Compares: true, Bind: nullSafeEqual.bind},
		{Name: "=", Aliases: []string{"=="}, Args: two,
			Op: kernel.OpEqual, Properties: kernel.Cheap | kernel.Commutative, Compares: true, Bind: equal.bind},
		{Name: "!=", Aliases: []string{"<>"}, Args: two, Compares: true, Bind: bindUnequal},
		{Name: ">", Args: two, Op: kernel.OpGreater, Properties: kernel.Cheap, Compares: true, Bind: greater.bind},
		{Name: ">=", Args: two, Op: kernel.OpGreaterOrEqual, Properties: kernel.Cheap, Compares: true, Bind: atLeast.bind},
		{Name: "and", Args: two, Bind: connective{}.bind},
		{Name: "between", Args: function.Exactly(3), Compares: true, Bind: bindBetween},
		{Name: "in", Args: function.AtLeast(1), Op: kernel.OpIn, Compares: true, Bind: bindIn},
		{Name: "isnotnull", Args: one, Op: kernel.OpIsNotNull, Properties: kernel.Cheap, Bind: nullTest{negated: true}.bind},
		{Name: "isnull", Args: one, Op: kernel.OpIsNull, Properties: kernel.Cheap, Bind: nullTest{}.bind},
		{Name: "not", Aliases: []string{"!"}, Args: one, Op: kernel.OpNot, Properties: kernel.Cheap, Bind: bindNot},
		{Name: "or", Args: two, Bind: connective{isOr: true}.bind},
	}
}

// BitwiseDefs defines the bitwise operators.
func BitwiseDefs() []function.Def {
	one := function.Exactly(1)
	two := function.Exactly(2)
	return []function.Def{
		{Name: "&", Args: two, Bind: bitwise{common: -1}.bind},
		{Name: "^", Args: two, Bind: bitwise{differing: -1}.bind},
		{Name: "|", Args: two, Bind: bitwise{differing: -1, common: -1}.bind},
		{Name: "~", Args: one, Bind: bindComplement},
		{Name: "bit_count", Args: one, Bind: bindBitCount},
		{Name: "bit_get", Aliases: []string{"getbit"}, Args: two, Bind: bindBitGet},
		{Name: "shiftleft", Aliases: []string{"<<"}, Args: two, Bind: shift(shiftLeft)},
		{Name: "shiftright", Aliases: []string{">>"}, Args: two, Bind: shift(shiftRight)},
		{Name: "shiftrightunsigned", Aliases: []string{">>>"}, Args: two, Bind: shift(shiftRightUnsigned)},
	}
}

func showInfix(c *function.Call, symbol string) {
	c.Display = func(args []string) string { return "(" + args[0] + " " + symbol + " " + args[1] + ")" }
}

// isWrittenAsSymbol reports whether the call is written as a % b, and not as mod(a, b). The name of its column follows that.
func isWrittenAsSymbol(c *function.Call) bool { return !unicode.IsLetter(rune(c.Name[0])) }

func castBoth(c *function.Call, to *types.Type) {
	c.Args = []plan.Expr{c.Cast(c.Args[0], to), c.Cast(c.Args[1], to)}
}

func hasOperand(c *function.Call, kind types.Kind) bool {
	return c.Type(0).Kind == kind || c.Type(1).Kind == kind
}

// promoteString casts a string operand as ANSI mode does: to suit the other operand.
func promoteString(c *function.Call) {
	if c.ANSI() && hasOperand(c, types.KindString) {
		if common, ok := c.CommonType(c.Type(0), c.Type(1)); ok {
			castBoth(c, common)
		}
	}
}

// promoteToDecimal makes an integer beside a decimal a decimal too, of just its own digits if it
// is a literal. It makes both doubles if the other is a float.
func promoteToDecimal(c *function.Call) {
	if !hasOperand(c, types.KindDecimal) {
		return
	}
	for arg, e := range c.Args {
		switch t := e.DataType(); {
		case t.IsFloating():
			castBoth(c, types.Double)
			return
		case t.IsIntegral():
			c.SetArg(arg, c.Cast(e, decimalFor(e)))
		}
	}
}

// unify casts both operands to their tightest common type, which must be accepted.
func unify(c *function.Call, wanted string, accepts func(*types.Type) bool) (*types.Type, error) {
	common, ok := c.TightestType(c.Type(0), c.Type(1))
	switch {
	case ok && accepts(common):
		castBoth(c, common)
		return common, nil
	case c.Type(0).Equal(c.Type(1)):
		return nil, c.Mismatch("BINARY_OP_WRONG_TYPE", "the operands must be %s, but they are %s", wanted, c.Type(0).SQL())
	}
	return nil, c.Mismatch("BINARY_OP_DIFF_TYPES", "the operands have incompatible types, %s and %s", c.Type(0).SQL(), c.Type(1).SQL())
}

// typeNulls gives two untyped NULLs a type.
func typeNulls(c *function.Call, t *types.Type) {
	if c.Type(0).Kind == types.KindNull && c.Type(1).Kind == types.KindNull {
		castBoth(c, t)
	}
}
