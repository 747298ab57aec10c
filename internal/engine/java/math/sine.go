package math

import (
	"math"
	"sync"
)

// The JVM on x86-64 takes sine and cosine from a table of 64 angles a turn and a short series, which
// is now and then one bit off the nearest double. To be off where it is, these take the same steps.

// A step of the table is pi/32, in parts of which the first two can be multiplied without rounding.
const (
	stepHigh       = 0x1.921fb544p-4
	stepMiddle     = 0x1.0b4611a6p-38
	stepLow        = 0x1.3198a2e037073p-73
	maxDirectAngle = 90112 // below which the parts of a step suffice to reduce an angle
)

// angle is an entry of the table. Its cosine is power, of two, plus rest.
type angle struct {
	sin         pair
	power, rest float64
}

var angles = sync.OnceValue(func() []angle {
	table := make([]angle, 64)
	for step := range 16 {
		sin, cos := sincosOf(pair{halfPi, halfPiLow}.mul(pair{hi: float64(step) / 16}))
		for quarter := range 4 {
			fraction, exponent := math.Frexp(cos.hi)
			power := math.Ldexp(math.Round(2*fraction), exponent-1)
			table[16*quarter+step] = angle{sin, power, cos.add(pair{hi: -power}).hi}
			sin, cos = cos, sin.neg()
		}
	}
	return table
})

// sineAhead returns the sine of x plus some steps.
func sineAhead(x float64, ahead int) float64 {
	reduced := pair{hi: x}
	if math.Abs(x) >= maxDirectAngle {
		turned, rest := reduce(math.Abs(x))
		if x < 0 {
			turned, rest = 4-turned, rest.neg()
		}
		eighths := math.Round(rest.hi * (4 / math.Pi))
		reduced = rest.add(pair{halfPi, halfPiLow}.mul(pair{hi: -eighths / 2}))
		ahead = ahead + 16*int(turned) + 8*int(eighths)
	}
	steps := math.Trunc(float64(reduced.hi*(32/math.Pi)) + math.Copysign(0.5, reduced.hi))
	a := &angles()[(int(steps)+ahead)&63]

	rough, middle := reduced.hi-steps*stepHigh, steps*stepMiddle
	r := rough - middle
	lost := float64(steps*stepLow) - (rough - r - middle) - reduced.lo
	r2, cos := float64(r*r), a.power+a.rest
	terms := func(c1, c2, c3, c4 float64) float64 {
		return float64(c2*r2) + c1 + float64((float64(c4*rough*r)+c3)*(r2*r2))
	}
	odd := float64(terms(-1.0/6, 1.0/120, -1.0/5040, 1.0/362880) * (cos * r * r2))
	even := float64(terms(-1.0/2, 1.0/24, -1.0/720, 1.0/40320) * (a.sin.hi * r2))

	exact, rounded := a.power*r, float64(a.rest*r)
	first := a.sin.hi + exact
	second := first + rounded
	small := float64(lost*(float64(a.sin.hi*r)-cos)) + a.sin.lo
	return second + (small + (a.sin.hi - first + exact) + (first - second + rounded) + odd + even)
}

// Sin returns the sine.
func Sin(x float64) float64 {
	if isZeroOrNotFinite(x) {
		return math.Sin(x)
	}
	return sineAhead(x, 0)
}

// Cos returns the cosine.
func Cos(x float64) float64 {
	if isZeroOrNotFinite(x) {
		return math.Cos(x)
	}
	return sineAhead(x, 16)
}
