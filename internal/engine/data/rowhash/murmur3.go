package rowhash

import (
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/java/murmur3"
)

// Murmur3 returns Spark's hash() of each of the n rows of the columns. Spark puts a row in the
// partition or bucket pmod(hash, count).
func Murmur3(a *vector.Arena, cols []*vector.Vector, n int) []int32 {
	hashes := seeds[int32](a, n)
	for _, col := range cols {
		plain := !col.MayHaveNulls() && (col.Type.Kind != types.KindDecimal || col.Type.Precision <= decimal.MaxNarrowPrecision)
		switch {
		case plain && col.Layout == vector.Int32:
			for row, x := range vector.Values[int32](col.Flat(a)) {
				hashes[row] = murmur3.Int(x, hashes[row])
			}
		case plain && col.Layout == vector.Int64:
			for row, x := range vector.Values[int64](col.Flat(a)) {
				hashes[row] = murmur3.Long(x, hashes[row])
			}
		default:
			for row := range hashes {
				hashes[row] = chain(murmur{}, col, row, hashes[row])
			}
		}
	}
	return hashes
}

type murmur struct{}

func (murmur) ofInt(x, seed int32) int32          { return murmur3.Int(x, seed) }
func (murmur) ofLong(x int64, seed int32) int32   { return murmur3.Long(x, seed) }
func (murmur) ofBytes(x string, seed int32) int32 { return murmur3.Bytes(x, seed) }
