package math

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The last bits are checked against Spark in the SQL tests. This covers the whole range, loosely.
func TestAgreesWithPackageMath(t *testing.T) {
	unary := func(f func(float64) float64) func(x, _ float64) float64 {
		return func(x, _ float64) float64 { return f(x) }
	}
	functions := map[string][2]func(x, y float64) float64{
		"asin": {unary(Asin), unary(math.Asin)}, "acos": {unary(Acos), unary(math.Acos)}, "atan": {unary(Atan), unary(math.Atan)},
		"sin": {unary(Sin), unary(math.Sin)}, "cos": {unary(Cos), unary(math.Cos)}, "tan": {unary(Tan), unary(math.Tan)},
		"sinh": {unary(Sinh), unary(math.Sinh)}, "cosh": {unary(Cosh), unary(math.Cosh)}, "tanh": {unary(Tanh), unary(math.Tanh)},
		"exp": {unary(Exp), unary(math.Exp)}, "log": {unary(Log), unary(math.Log)}, "log10": {unary(Log10), unary(math.Log10)},
		"cbrt": {unary(Cbrt), unary(math.Cbrt)}, "hypot": {Hypot, math.Hypot}, "atan2": {Atan2, math.Atan2}, "pow": {Pow, math.Pow},
	}
	r := rand.New(rand.NewPCG(1, 2))
	draw := func() float64 {
		return math.Ldexp(r.NormFloat64(), []int{0, r.IntN(12) - 6, r.IntN(1000) - 500}[r.IntN(3)])
	}
	for range 5000 {
		x, y := draw(), draw()
		for name, f := range functions {
			got, want := f[0](x, y), f[1](x, y)
			if got != want && !(math.IsNaN(got) && math.IsNaN(want)) && !(math.Abs(got-want) <= 1e-9*math.Abs(want)) {
				t.Fatalf("%s(%v, %v) is %v, and about %v", name, x, y, got, want)
			}
		}
	}
}
