package numeric

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"vonk/internal/engine/data/decimal"
)

// Most of the values are ties or their neighbours, where the fast way must give up.
func TestDoublesRoundAsTheyArePrinted(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		scale := r.IntN(9)
		endings := []string{"500", "499", "501", "123"}
		text := strconv.FormatInt(r.Int64N(1<<r.IntN(50)), 10) + endings[r.IntN(len(endings))] + "e" + strconv.Itoa(-scale-3)
		x, _ := strconv.ParseFloat(text, 64)
		printed, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
		want, _ := strconv.ParseFloat(printed.FloatString(scale), 64)
		if got := (rounder{scale: scale, rounding: decimal.HalfUp}).double(x, 64); got != want {
			t.Fatalf("round(%v, %d) is %v, and should be %v", x, scale, got, want)
		}
	}
}
