package decimal

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func anyDecimal(r *rand.Rand) Int128 {
	_, x := quoRem(Int128{r.Uint64(), r.Int64()}, powers[1+r.IntN(MaxPrecision)])
	return x.negateIf(r.IntN(2) == 0)
}

func TestArithmeticAgreesWithBigIntegers(t *testing.T) {
	r, one := rand.New(rand.NewPCG(1, 2)), big.NewInt(1)
	for range 20000 {
		x := anyDecimal(r)
		y := anyDecimal(r)
		shift := r.IntN(30)
		rounding := Rounding(r.IntN(5))
		check := func(op string) func(Int128, bool) func(Int128, bool) {
			return func(got Int128, gotFits bool) func(Int128, bool) {
				return func(want Int128, fits bool) {
					if gotFits != fits || (fits && got != want) {
						t.Fatalf("%s of %s and %s, shift %d: got %s, want %s", op, x.Big(), y.Big(), shift, got.Big(), want.Big())
					}
				}
			}
		}
		check("product")(Product(x, y, shift))(divBig(new(big.Int).Mul(x.Big(), y.Big()), one, -shift, HalfUp))
		check("sum")(Sum(x, y, shift, 0, 1))(divBig(new(big.Int).Add(x.bigShifted(shift), y.Big()), one, -1, HalfUp))
		check("text")(parseWide(x.Format(shift), shift))(x, true)
		if !y.IsZero() {
			check("quotient")(Quotient(x, y, shift-5, rounding))(divBig(x.Big(), y.Big(), shift-5, rounding))
			check("remainder")(Remainder(x, y, shift, 0))(FromBig(new(big.Int).Rem(x.bigShifted(shift), y.Big())))
		}
		if want, _ := new(big.Rat).SetFrac(x.Big(), bigPow10(shift)).Float64(); x.Float64(shift) != want {
			t.Fatalf("%s as a double: got %v, want %v", x.Format(shift), x.Float64(shift), want)
		}
		f := float64(r.IntN(2e6)-1e6) / 1000
		check("double")(FromFloat(f, 2, HalfUp))(parseWide(strconv.FormatFloat(f, 'e', -1, 64), 2))
	}
}

func parseWide(text string, scale int) (Int128, bool) {
	x, err := Parse(text, MaxPrecision, scale)
	return x, err == nil
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"1.005": "1.01", "-.005": "-0.01", "0.0004": "0.00", "+12e1": "120.00", "999.995": ErrOverflow.Error(), "1.": "1.00",
		"1e39": ErrTooLong.Error(), ".": ErrSyntax.Error(), "1e": ErrSyntax.Error(), "00012345E-2": "123.45",
	} {
		x, err := Parse(text, 5, 2)
		got := x.Format(2)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
