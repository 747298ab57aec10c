package decimal

import (
	"math/big"
	"math/bits"
)

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = 38

var powers = func() (table [MaxPrecision + 1]Int128) {
	table[0] = FromInt64(1)
	for i := 1; i < len(table); i++ {
		table[i], _ = table[i-1].Mul(FromInt64(10))
	}
	return table
}()

// Pow10 returns 10 to the power n, for n up to MaxPrecision.
func Pow10(n int) Int128 { return powers[n] }

func bigPow10(n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// Rounding is what to do with digits that are dropped.
type Rounding uint8

// The ways to round.
const (
	HalfUp Rounding = iota // ties away from zero
	HalfEven
	Down // towards zero
	Floor
	Ceiling
)

// roundsAway reports whether an inexact quotient's magnitude goes up. half compares the rest with a half.
func (r Rounding) roundsAway(half int, negative, odd bool) bool {
	switch r {
	case HalfUp:
		return half >= 0
	case HalfEven:
		return half > 0 || (half == 0 && odd)
	case Floor:
		return negative
	case Ceiling:
		return !negative
	default:
		return false
	}
}

// IsZero reports whether x is 0.
func (x Int128) IsZero() bool { return x == Int128{} }

// Sub returns x - y, wrapping around.
func (x Int128) Sub(y Int128) Int128 {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	return Int128{lo, x.Hi - y.Hi - int64(borrow)}
}

// Abs returns the magnitude of x.
func (x Int128) Abs() Int128 { return x.negateIf(x.Hi < 0) }

func (x Int128) negateIf(negate bool) Int128 {
	if negate {
		return Int128{}.Sub(x)
	}
	return x
}

// Fits reports whether x has at most precision digits.
func (x Int128) Fits(precision int) bool {
	x = x.Abs()
	limit := powers[precision]
	return uint64(x.Hi) < uint64(limit.Hi) || (x.Hi == limit.Hi && x.Lo < limit.Lo)
}

// Digits returns how many digits x has; 0 has one.
func (x Int128) Digits() int {
	digits := 1
	for digits <= MaxPrecision && !x.Fits(digits) {
		digits++
	}
	return digits
}

// AddChecked returns x + y, and whether that is within 128 bits.
func (x Int128) AddChecked(y Int128) (Int128, bool) {
	sum := x.Add(y)
	return sum, (x.Hi^sum.Hi)&(y.Hi^sum.Hi) >= 0
}

// Mul returns x * y, and whether that is within 128 bits.
func (x Int128) Mul(y Int128) (Int128, bool) {
	negative := x.Hi^y.Hi < 0
	x, y = x.Abs(), y.Abs()
	if y.Hi != 0 {
		x, y = y, x
	}
	hi, lo := bits.Mul64(x.Lo, y.Lo)
	overflow, cross := bits.Mul64(uint64(x.Hi), y.Lo)
	hi, carry := bits.Add64(hi, cross, 0)
	return Int128{lo, int64(hi)}.negateIf(negative), y.Hi == 0 && overflow|carry == 0 && int64(hi) >= 0
}

// quoRem divides magnitudes.
func quoRem(x, y Int128) (quo, rem Int128) {
	if y.Hi == 0 {
		if x.Hi == 0 {
			return Int128{Lo: x.Lo / y.Lo}, Int128{Lo: x.Lo % y.Lo}
		}
		lo, rest := bits.Div64(uint64(x.Hi)%y.Lo, x.Lo, y.Lo)
		return Int128{lo, int64(uint64(x.Hi) / y.Lo)}, Int128{Lo: rest}
	}

	// Dividing by the divisor's top 64 bits gives a quotient that is right or one too large.
	shift := bits.LeadingZeros64(uint64(y.Hi))
	top := uint64(y.Hi)<<shift | y.Lo>>(64-shift)
	guess, _ := bits.Div64(uint64(x.Hi)>>1, x.Lo>>1|uint64(x.Hi)<<63, top)
	quo.Lo = max(guess>>(63-shift), 1) - 1
	product, _ := y.Mul(quo)
	rem = x.Sub(product)
	if rem.Cmp(y) >= 0 {
		quo.Lo++
		rem = rem.Sub(y)
	}
	return quo, rem
}

// Div returns x / y, rounded. y is not zero.
func (x Int128) Div(y Int128, rounding Rounding) Int128 {
	negative := x.Hi^y.Hi < 0
	y = y.Abs()
	quo, rem := quoRem(x.Abs(), y)
	if !rem.IsZero() && rounding.roundsAway(rem.Cmp(y.Sub(rem)), negative, quo.Lo&1 == 1) {
		quo = quo.Add(Int128{Lo: 1})
	}
	return quo.negateIf(negative)
}

// Shift returns x times 10 to the power by, rounded, and whether that is within 128 bits.
func (x Int128) Shift(by int, rounding Rounding) (Int128, bool) {
	switch {
	case by == 0 || x.IsZero():
		return x, true
	case by > MaxPrecision:
		return x, false
	case by > 0:
		return x.Mul(powers[by])
	case by >= -MaxPrecision:
		return x.Div(powers[-by], rounding), true
	case rounding.roundsAway(-1, x.Hi < 0, false):
		return FromInt64(1).negateIf(x.Hi < 0), true
	}
	return Int128{}, true
}

// FromBig returns b, and whether it is within 128 bits.
func FromBig(b *big.Int) (Int128, bool) {
	if b.BitLen() > 127 {
		return Int128{}, false
	}
	var x Int128
	for i, word := range new(big.Int).Abs(b).FillBytes(make([]byte, 16)) {
		if i < 8 {
			x.Hi = x.Hi<<8 | int64(word)
		} else {
			x.Lo = x.Lo<<8 | uint64(word)
		}
	}
	return x.negateIf(b.Sign() < 0), true
}

// divBig returns x * 10^shift / y, rounded.
func divBig(x, y *big.Int, shift int, rounding Rounding) (Int128, bool) {
	if shift >= 0 {
		x = new(big.Int).Mul(x, bigPow10(shift))
	} else {
		y = new(big.Int).Mul(y, bigPow10(-shift))
	}
	sign := x.Sign() * y.Sign()
	quo, rem := new(big.Int).QuoRem(x, y, new(big.Int))
	if rem.Sign() != 0 && rounding.roundsAway(rem.Lsh(rem, 1).CmpAbs(y), sign < 0, quo.Bit(0) == 1) {
		quo.Add(quo, big.NewInt(int64(sign)))
	}
	return FromBig(quo)
}

func (x Int128) bigShifted(by int) *big.Int {
	b := x.Big()
	return b.Mul(b, bigPow10(by))
}

// The functions below are exact before their one rounding, and report whether the result is within
// 128 bits. They turn to math/big only when a step on the way is not.

// Sum returns x * 10^xUp + y * 10^yUp, with its last drop digits rounded off.
func Sum(x, y Int128, xUp, yUp, drop int) (Int128, bool) {
	p, pFits := x.Shift(xUp, HalfUp)
	q, qFits := y.Shift(yUp, HalfUp)
	if sum, fits := p.AddChecked(q); fits && pFits && qFits {
		return sum.Shift(-drop, HalfUp)
	}
	sum := x.bigShifted(xUp)
	return divBig(sum.Add(sum, y.bigShifted(yUp)), big.NewInt(1), -drop, HalfUp)
}

// Product returns x * y, with its last drop digits rounded off.
func Product(x, y Int128, drop int) (Int128, bool) {
	if product, fits := x.Mul(y); fits && drop <= MaxPrecision {
		return product.Shift(-drop, HalfUp)
	}
	product := x.Big()
	return divBig(product.Mul(product, y.Big()), big.NewInt(1), -drop, HalfUp)
}

// Quotient returns x * 10^shift / y. y is not zero.
func Quotient(x, y Int128, shift int, rounding Rounding) (Int128, bool) {
	p, pFits := x.Shift(max(shift, 0), HalfUp)
	q, qFits := y.Shift(max(-shift, 0), HalfUp)
	if pFits && qFits {
		return p.Div(q, rounding), true
	}
	return divBig(x.Big(), y.Big(), shift, rounding)
}

// Remainder returns what is left of x * 10^xUp by y * 10^yUp, with the sign of x. y is not zero.
func Remainder(x, y Int128, xUp, yUp int) (Int128, bool) {
	p, pFits := x.Shift(xUp, HalfUp)
	q, qFits := y.Shift(yUp, HalfUp)
	if pFits && qFits {
		_, rem := quoRem(p.Abs(), q.Abs())
		return rem.negateIf(x.Hi < 0), true
	}
	rem := x.bigShifted(xUp)
	return FromBig(rem.Rem(rem, y.bigShifted(yUp)))
}
