// Package numeric holds the mathematical functions: powers, angles, rounding and other radixes.
// Arithmetic is in package operator.
package numeric

import (
	"math"
	"strings"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/cast"
	javamath "vonk/internal/engine/java/math"
	"vonk/internal/engine/plan"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	one := function.Exactly(1)
	oneOrTwo := function.Between(1, 2)
	return []function.Def{
		ofDouble("acos", javamath.Acos),
		ofDouble("acosh", acosh),
		ofDouble("asin", javamath.Asin),
		ofDouble("asinh", asinh),
		ofDouble("atan", javamath.Atan),
		ofDoubles("atan2", func(y, x float64) float64 { return javamath.Atan2(y+0, x+0) }),
		ofDouble("atanh", func(x float64) float64 { return 0.5 * (math.Log1p(x) - math.Log1p(-x)) }),
		function.Signature("bin", types.String, function.Appender(appendBinary), function.Total, types.Long),
		{Name: "bround", Args: oneOrTwo, Bind: rounder{rounding: decimal.HalfEven}.bindRound},
		ofDouble("cbrt", javamath.Cbrt),
		{Name: "ceil", Aliases: []string{"ceiling"}, Args: oneOrTwo, Bind: rounder{rounding: decimal.Ceiling}.bindFloorOrCeil},
		{Name: "conv", Args: function.Exactly(3), Bind: bindConv},
		ofDouble("cos", javamath.Cos),
		ofDouble("cosh", javamath.Cosh),
		ofDouble("cot", func(x float64) float64 { return 1 / javamath.Tan(x) }),
		ofDouble("csc", func(x float64) float64 { return 1 / javamath.Sin(x) }),
		ofDouble("degrees", func(x float64) float64 { return x * (180 / math.Pi) }),
		constant("e", math.E),
		ofDouble("exp", javamath.Exp),
		ofDouble("expm1", math.Expm1),
		function.Signature("factorial", types.Long, function.Unary(factorial), function.Total|function.Nullable, types.Int),
		{Name: "floor", Args: oneOrTwo, Bind: rounder{rounding: decimal.Floor}.bindFloorOrCeil},
		{Name: "hex", Args: one, Bind: bindHex},
		ofDoubles("hypot", javamath.Hypot),
		inLowerCase(logarithm("ln", 0, javamath.Log)),
		{Name: "log", Args: oneOrTwo, Bind: bindLog},
		logarithm("log10", 0, javamath.Log10),
		logarithm("log1p", -1, math.Log1p),
		logarithm("log2", 0, func(x float64) float64 { return javamath.Log(x) / math.Ln2 }),
		constant("pi", math.Pi),
		ofDoubles("power", javamath.Pow, "pow"),
		ofDouble("radians", func(x float64) float64 { return x * (math.Pi / 180) }),
		inLowerCase(ofDouble("rint", math.RoundToEven)),
		{Name: "round", Args: oneOrTwo, Bind: rounder{rounding: decimal.HalfUp}.bindRound},
		ofDouble("sec", func(x float64) float64 { return 1 / javamath.Cos(x) }),
		{Name: "signum", Aliases: []string{"sign"}, Args: one, Bind: bindSignum},
		ofDouble("sin", javamath.Sin),
		ofDouble("sinh", javamath.Sinh),
		ofDouble("sqrt", math.Sqrt),
		ofDouble("tan", javamath.Tan),
		ofDouble("tanh", javamath.Tanh),
		function.Signature("unhex", types.Binary, function.Appender(appendUnhex), function.Total|function.Nullable, types.String),
		{Name: "width_bucket", Args: function.Exactly(4), Bind: bindWidthBucket},
	}
}

// capitalize names the column as Spark does: in capitals, unless the call uses an alias.
func capitalize(c *function.Call) {
	if !c.IsAlias() {
		c.ShowAs(strings.ToUpper(c.Name))
	}
}

// inLowerCase undoes capitalize, for the functions that Spark shows as they are written.
func inLowerCase(def function.Def) function.Def {
	bind := def.Bind
	def.Bind = func(c *function.Call) (plan.Expr, error) {
		e, err := bind(c)
		c.Display = nil
		return e, err
	}
	return def
}

func constant(name string, value float64) function.Def {
	return function.Def{
		Name: name,
		Bind: func(c *function.Call) (plan.Expr, error) {
			capitalize(c)
			return &plan.Literal{Type: types.Double, Value: value}, nil
		},
	}
}

func onDoubles(name string, count int, body function.Body, traits function.Trait, aliases ...string) function.Def {
	return function.Def{
		Name:    name,
		Aliases: aliases,
		Args:    function.Exactly(count),
		Bind: func(c *function.Call) (plan.Expr, error) {
			capitalize(c)
			return c.Typed(types.Double, body, function.Total|traits, types.Double)
		},
	}
}

func ofDouble(name string, f func(float64) float64) function.Def {
	return onDoubles(name, 1, function.MapValues(f), function.Nullable)
}

func ofDoubles(name string, f func(x, y float64) float64, aliases ...string) function.Def {
	return onDoubles(name, 2, function.Binary(func(x, y float64) (float64, error) { return f(x, y), nil }), 0, aliases...)
}

// logarithm is NULL up to its pole.
func logarithm(name string, pole float64, f func(float64) float64) function.Def {
	return onDoubles(name, 1, function.Unary(func(x float64) (float64, error) {
		if x <= pole {
			return 0, function.ErrNull
		}
		return f(x), nil
	}), function.Nullable)
}

func bindLog(c *function.Call) (plan.Expr, error) {
	if len(c.Args) == 1 {
		c.ShowLike("LOG(E(), %s)")
		return c.Apply("ln", c.Args...)
	}
	capitalize(c)
	return c.Typed(types.Double, function.Binary(func(base, x float64) (float64, error) {
		if base <= 0 || x <= 0 {
			return 0, function.ErrNull
		}
		return javamath.Log(x) / javamath.Log(base), nil
	}), function.Total|function.Nullable, types.Double)
}

// squareOverflows is where the hyperbolic inverses stop squaring their argument.
var squareOverflows = math.Sqrt(math.MaxFloat64)

func acosh(x float64) float64 {
	switch {
	case x < 1:
		return math.NaN()
	case x >= squareOverflows:
		return javamath.Log(x) + math.Ln2
	}
	return javamath.Log(x + math.Sqrt(float64(x*x)-1))
}

func asinh(x float64) float64 {
	if math.Abs(x) >= squareOverflows {
		return math.Copysign(javamath.Log(math.Abs(x))+math.Ln2, x)
	}
	return javamath.Log(x + math.Sqrt(float64(x*x)+1))
}

func bindSignum(c *function.Call) (plan.Expr, error) {
	capitalize(c)
	if c.Type(0).IsANSIInterval() {
		c.SetArg(0, intervalAsLong(c, 0))
	}
	return c.Typed(types.Double, function.MapValues(func(x float64) float64 {
		if x == 0 || math.IsNaN(x) {
			return x
		}
		return math.Copysign(1, x)
	}), function.Total|function.Nullable, types.Double)
}

// intervalAsLong returns the months or microseconds of an argument that is an interval.
func intervalAsLong(c *function.Call, arg int) plan.Expr {
	inner := &function.Call{Env: c.Env, Name: c.Name, Args: c.Args[arg : arg+1]}
	return inner.Scalar(types.Long, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		return function.Fill(ctx, result, args, n, func(row int) (int64, error) { return args[0].Int(row), nil })
	}, function.Total)
}

func factorial(n int32) (int64, error) {
	const maxArgument = 20 // the last whose factorial fits a BIGINT
	if n < 0 || n > maxArgument {
		return 0, function.ErrNull
	}
	product := int64(1)
	for factor := range int64(n) {
		product *= factor + 1
	}
	return product, nil
}

func bindWidthBucket(c *function.Call) (plan.Expr, error) {
	kind := c.Type(0).Kind
	if c.Type(0).IsANSIInterval() {
		for arg := range 3 {
			switch other := c.Type(arg); {
			case other.Kind == kind:
			case other.Kind == types.KindString, other.IsANSIInterval(), other.IsNumeric():
				return nil, c.DifferentTypes(plan.TypesOf(c.Args[:3]))
			default:
				return nil, c.WrongType(arg, c.Type(0).SQL())
			}
		}
		c.Args = []plan.Expr{intervalAsLong(c, 0), intervalAsLong(c, 1), intervalAsLong(c, 2), c.Args[3]}
	}

	return c.Typed(types.Long, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		a := ctx.Arena
		x := function.Read[float64](a, args[0])
		from := function.Read[float64](a, args[1])
		to := function.Read[float64](a, args[2])
		count := function.Read[int64](a, args[3])
		return function.Fill(ctx, result, args, n, func(row int) (int64, error) {
			return bucket(x.At(row), from.At(row), to.At(row), count.At(row))
		})
	}, function.Total|function.Nullable, types.Double, types.Double, types.Double, types.Long)
}

func bucket(x, from, to float64, count int64) (int64, error) {
	if from > to {
		x, from, to = -x, -from, -to
	}
	switch {
	case count <= 0, count == math.MaxInt64, math.IsNaN(x), !(from < to), math.IsInf(from, 0), math.IsInf(to, 0):
		return 0, function.ErrNull
	case x < from:
		return 0, nil
	case x >= to:
		return count + 1, nil
	}
	return cast.Saturate(float64(count)*(x-from)/(to-from)) + 1, nil
}
