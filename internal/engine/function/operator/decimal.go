package operator

import (
	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

var precisionLoss = conf.Declare("spark.sql.decimalOperations.allowPrecisionLoss", "true", conf.Bool,
	"A decimal result that needs more than 38 digits gives up some of its fraction.")

// minAdjustedScale is how many fraction digits a result keeps when it must give up some.
const minAdjustedScale = 6

// decimalFor returns the decimal type that an integral operand takes beside a decimal.
func decimalFor(e plan.Expr) *types.Type {
	if literal, ok := e.(*plan.Literal); ok && literal.Value != nil && literal.Type.Kind != types.KindByte {
		return types.Decimal(decimal.FromInt64(vector.FromValues(literal.Type, literal.Value).Int(0)).Digits(), 0)
	}
	return types.DecimalFor(e.DataType())
}

// decimalType returns Spark's result type, and whether it has all the digits that the result needs.
func (op operation) decimalType(x, y *types.Type, allowLoss bool) (*types.Type, bool) {
	const maxPrecision = types.MaxPrecision
	xDigits, yDigits := x.Precision-x.Scale, y.Precision-y.Scale
	var integerDigits int
	scale := max(x.Scale, y.Scale)
	switch op {
	case add, subtract:
		integerDigits = max(xDigits, yDigits) + 1
	case multiply:
		integerDigits, scale = xDigits+yDigits+1, x.Scale+y.Scale
	case divide:
		integerDigits = xDigits + y.Scale
		scale = max(minAdjustedScale, x.Scale+y.Precision+1)
	case quotient:
		return types.Decimal(min(max(xDigits+y.Scale, 1), maxPrecision), 0), false
	case remainder, modulus:
		integerDigits = min(xDigits, yDigits)
	}

	switch {
	case integerDigits+scale <= maxPrecision:
		return types.Decimal(integerDigits+scale, scale), true
	case allowLoss:
		scale = max(maxPrecision-integerDigits, min(scale, minAdjustedScale))
	case op == divide:
		integerDigits, scale = min(integerDigits, maxPrecision), min(scale, maxPrecision)
		if excess := integerDigits + scale - maxPrecision; excess > 0 {
			scale -= excess/2 + 1
		}
	}
	return types.Decimal(maxPrecision, min(scale, maxPrecision)), false
}

// decimals returns the kernel for two decimals, whose scales may differ.
func (k *arithmetic) decimals() function.Body {
	op, result := k.op, k.result
	scale := max(k.left.Scale, k.right.Scale)
	xUp, yUp := scale-k.left.Scale, scale-k.right.Scale
	if op == multiply {
		scale = k.left.Scale + k.right.Scale
		xUp = 0
		yUp = 0
	}
	drop := scale - result.Scale
	shift := result.Scale + k.right.Scale - k.left.Scale

	computeRow := func(x, y decimal.Int128) (z decimal.Int128, err error) {
		var ok bool
		switch {
		case op == add:
			z, ok = decimal.Sum(x, y, xUp, yUp, drop)
		case op == subtract:
			z, ok = decimal.Sum(x, y.Neg(), xUp, yUp, drop)
		case op == multiply:
			z, ok = decimal.Product(x, y, drop)
		case y.IsZero():
			return z, k.byZero()
		case op == divide:
			z, ok = decimal.Quotient(x, y, shift, decimal.HalfUp)
		case op == quotient:
			z, ok = decimal.Quotient(x, y, shift, decimal.Down)
		default:
			if z, ok = decimal.Remainder(x, y, xUp, yUp); op == modulus && z.Hi < 0 && y.Hi >= 0 {
				z, ok = decimal.Sum(z, y, 0, yUp, 0)
			}
		}
		if !ok || !z.Fits(result.Precision) {
			return z, k.fail("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION",
				"%s %s %s cannot be represented as %s.", x.Format(k.left.Scale), op, y.Format(k.right.Scale), result.SQL())
		}
		return z, nil
	}
	switch {
	case op == quotient:
		return function.Binary(func(x, y decimal.Int128) (int64, error) {
			z, err := computeRow(x, y)
			return int64(z.Lo), err
		})
	case op.divides() || drop > 0 || max(xUp, yUp) > decimal.MaxNarrowPrecision:
		return function.Binary(computeRow)
	}
	return withFastPath(k.narrow(int64(decimal.Pow10(xUp).Lo), int64(decimal.Pow10(yUp).Lo)), function.Binary(computeRow))
}

// narrow computes in int64 when the types, or else the values of the batch, cannot overflow it.
// The factors bring the operands to one scale.
func (k *arithmetic) narrow(xFactor, yFactor int64) fastPath {
	xExtra := function.Bits([]int64{xFactor - 1})
	yExtra := function.Bits([]int64{yFactor - 1})
	return func(a *vector.Arena, x, y *vector.Vector, n int) *vector.Vector {
		if x.Layout != vector.Int64 || y.Layout != vector.Int64 {
			return nil
		}
		xs, ys := storedValues[int64](x), storedValues[int64](y)
		if k.result.Precision > decimal.MaxNarrowPrecision && k.op.bits(function.Bits(xs)+xExtra, function.Bits(ys)+yExtra) >= 64 {
			return nil
		}
		return compute(a, k.op, k.result, scaleBy(a, xs, xFactor), scaleBy(a, ys, yFactor), n)
	}
}

func scaleBy(a *vector.Arena, values []int64, factor int64) []int64 {
	if factor == 1 {
		return values
	}
	out := vector.Alloc[int64](a, len(values))
	withConstant(multiply, out, values, factor)
	return out
}
