package math

import (
	"math"
	"math/big"
	"sync"
)

// pair is the number hi + lo, of about 106 bits.
type pair struct{ hi, lo float64 }

func exactSum(x, y float64) pair {
	sum := x + y
	part := sum - x
	return pair{sum, (x - (sum - part)) + (y - part)}
}

func (x pair) neg() pair { return pair{-x.hi, -x.lo} }

func (x pair) add(y pair) pair {
	sum := exactSum(x.hi, y.hi)
	return exactSum(sum.hi, sum.lo+x.lo+y.lo)
}

func (x pair) mul(y pair) pair {
	product := float64(x.hi * y.hi)
	return pair{product, math.FMA(x.hi, y.hi, -product) + x.hi*y.lo + x.lo*y.hi}
}

func (x pair) div(y pair) pair {
	quotient := x.hi / y.hi
	return exactSum(quotient, x.add(y.mul(pair{hi: -quotient})).hi/y.hi)
}

const steps = 64 // of the table, in a radian

// knownAngles holds the sine and cosine of each step up to an eighth of a turn.
var knownAngles = func() (table [52][2]pair) {
	for step := range table {
		table[step][0], table[step][1] = sincosOf(pair{hi: float64(step) / steps})
	}
	return table
}()

const wideBits = 1280 // enough to reduce the largest double

// wideHalfPi is by Machin's formula: pi/4 = 4 atan(1/5) - atan(1/239).
var wideHalfPi = sync.OnceValue(func() *big.Int {
	sum := new(big.Int)
	for _, arc := range [][2]int64{{8, 5}, {-2, 239}} {
		power := new(big.Int).Lsh(big.NewInt(arc[0]*arc[1]), wideBits)
		for k := int64(1); power.Sign() != 0; k += 2 {
			power.Quo(power, big.NewInt(arc[1]*arc[1]))
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(k)))
			power.Neg(power)
		}
	}
	return sum
})

// reduce returns the nearest number of quarter turns to x >= 0, modulo 4, and what is left.
func reduce(x float64) (quarters uint, rest pair) {
	if x < 0x1p40 {
		k := math.Round(x * (2 / math.Pi))
		rest = pair{hi: math.FMA(-k, halfPi, x)}.add(pair{halfPiLow, -1.4973849048591698e-33}.mul(pair{hi: -k}))
		return uint(k) & 3, rest
	}
	wide, _ := new(big.Float).SetMantExp(big.NewFloat(x), wideBits).Int(nil)
	eighth := new(big.Int).Rsh(wideHalfPi(), 1)
	k, left := new(big.Int).QuoRem(wide.Add(wide, eighth), wideHalfPi(), new(big.Int))
	exact := new(big.Float).SetInt(left.Sub(left, eighth))
	rest.hi, _ = exact.SetMantExp(exact, -wideBits).Float64()
	rest.lo, _ = exact.Sub(exact, big.NewFloat(rest.hi)).Float64()
	return k.Bit(1)<<1 | k.Bit(0), rest
}

// sincosOf sums the series of an angle of less than a quarter turn.
func sincosOf(x pair) (sin, cos pair) {
	term, sums := pair{hi: 1}, [2]pair{}
	for power := range 36 {
		signed := term
		if power&2 != 0 {
			signed = term.neg()
		}
		sums[power%2] = sums[power%2].add(signed)
		term = term.mul(x).div(pair{hi: float64(power + 1)})
	}
	return sums[1], sums[0]
}

func sincos(x float64) (sin, cos pair) {
	quarters, r := reduce(math.Abs(x))
	step := math.Round(r.hi * steps)
	knownSin := knownAngles[int(math.Abs(step))][0]
	knownCos := knownAngles[int(math.Abs(step))][1]
	if step < 0 {
		knownSin = knownSin.neg()
	}
	r = exactSum(r.hi-step/steps, r.lo)
	z := r.hi * r.hi
	s := exactSum(r.hi, r.lo+r.hi*series(z, -1.0/6, 1.0/120, -1.0/5040))
	c := exactSum(1, series(z, -1.0/2, 1.0/24, -1.0/720)-r.hi*r.lo)
	sin = knownSin.mul(c).add(knownCos.mul(s))
	cos = knownCos.mul(c).add(knownSin.mul(s).neg())
	for range quarters {
		sin, cos = cos, sin.neg()
	}
	if x < 0 {
		sin = sin.neg()
	}
	return sin, cos
}

func isZeroOrNotFinite(x float64) bool { return x == 0 || !(math.Abs(x) <= math.MaxFloat64) }

// Tan returns the tangent.
func Tan(x float64) float64 {
	if isZeroOrNotFinite(x) {
		return math.Tan(x)
	}
	sin, cos := sincos(x)
	return sin.div(cos).hi
}
