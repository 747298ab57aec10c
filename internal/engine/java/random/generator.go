// Package random has the generators of Java, Spark and Commons Math, so that a seed gives the rows that it gives on Spark.
package random

import (
	"encoding/binary"
	"math"

	javamath "vonk/internal/engine/java/math"
	"vonk/internal/engine/java/murmur3"
)

// Generator draws as java.util.Random does, from its source of bits or from Spark's.
type Generator struct {
	state    uint64
	linear   bool // the source is Java's
	spare    float64
	hasSpare bool
}

const linearFactor = 0x5deece66d

// NewJava returns java.util.Random's generator.
func NewJava(seed int64) *Generator {
	return &Generator{state: uint64(seed) ^ linearFactor, linear: true}
}

// NewXORShift returns the generator behind Spark's rand, randn and sample, which seed it with the
// user's seed plus the number of the partition.
func NewXORShift(seed int64) *Generator {
	const scalaArraySeed = 0x3c074a61
	bytes := string(binary.BigEndian.AppendUint64(nil, uint64(seed)))
	low := murmur3.Bytes(bytes, scalaArraySeed)
	return &Generator{state: uint64(murmur3.Bytes(bytes, low))<<32 | uint64(uint32(low))}
}

func (r *Generator) next(bits int) uint64 {
	if r.linear {
		r.state = (r.state*linearFactor + 11) & (1<<48 - 1)
		return r.state >> (48 - bits)
	}
	r.state ^= r.state << 21
	r.state ^= r.state >> 35
	r.state ^= r.state << 4
	return r.state & (1<<bits - 1)
}

// Int32 draws any int32.
func (r *Generator) Int32() int32 { return int32(r.next(32)) }

// IntN draws from 0 up to n.
func (r *Generator) IntN(n int32) int32 { return intN(n, func() int32 { return int32(r.next(31)) }) }

// intN draws from 0 up to n as Java does, from a source of 31 bits. It rejects the draws that would favor small results.
func intN(n int32, next func() int32) int32 {
	if n&(n-1) == 0 {
		return int32(int64(n) * int64(next()) >> 31)
	}
	for {
		if x := next(); x-x%n+(n-1) >= 0 {
			return x % n
		}
	}
}

// Float64 draws from 0 up to 1.
func (r *Generator) Float64() float64 { return float64(r.next(26)<<27+r.next(27)) / (1 << 53) }

// Gaussian draws from the standard normal distribution, two at a time by the polar method.
func (r *Generator) Gaussian() float64 {
	r.hasSpare = !r.hasSpare
	if !r.hasSpare {
		return r.spare
	}
	for {
		x, y := 2*r.Float64()-1, 2*r.Float64()-1
		if s := float64(x*x) + float64(y*y); s < 1 && s != 0 {
			factor := math.Sqrt(-2 * javamath.Log(s) / s)
			r.spare = y * factor
			return x * factor
		}
	}
}
