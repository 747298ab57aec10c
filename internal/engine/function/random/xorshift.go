package random

import (
	"encoding/binary"
	"math"

	"vonk/internal/engine/function/hash"
)

// XORShift is the generator behind Spark's rand, randn and sample, which seed it with the user's
// seed plus the number of the partition. Its methods draw as those of java.util.Random do.
type XORShift struct {
	state    uint64
	spare    float64
	hasSpare bool
}

// NewXORShift returns the generator of a seed.
func NewXORShift(seed int64) *XORShift {
	const scalaArraySeed = 0x3c074a61
	bytes := string(binary.BigEndian.AppendUint64(nil, uint64(seed)))
	low := hash.Murmur3Bytes(bytes, scalaArraySeed)
	return &XORShift{state: uint64(hash.Murmur3Bytes(bytes, low))<<32 | uint64(uint32(low))}
}

func (r *XORShift) next(bits int) uint64 {
	r.state ^= r.state << 21
	r.state ^= r.state >> 35
	r.state ^= r.state << 4
	return r.state & (1<<bits - 1)
}

// Int32 draws any int32.
func (r *XORShift) Int32() int32 { return int32(r.next(32)) }

// IntN draws from 0 up to n.
func (r *XORShift) IntN(n int32) int32 {
	if n&(n-1) == 0 {
		return int32(uint64(n) * r.next(31) >> 31)
	}
	for {
		if x := int32(r.next(31)); x-x%n+(n-1) >= 0 {
			return x % n
		}
	}
}

// Float64 draws from 0 up to 1.
func (r *XORShift) Float64() float64 { return float64(r.next(26)<<27+r.next(27)) / (1 << 53) }

// Gaussian draws from the standard normal distribution, two at a time by the polar method.
func (r *XORShift) Gaussian() float64 {
	if r.hasSpare = !r.hasSpare; !r.hasSpare {
		return r.spare
	}
	for {
		x, y := 2*r.Float64()-1, 2*r.Float64()-1
		if s := float64(x*x) + float64(y*y); s < 1 && s != 0 {
			factor := math.Sqrt(-2 * math.Log(s) / s)
			r.spare = y * factor
			return x * factor
		}
	}
}
