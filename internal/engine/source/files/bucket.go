package files

import (
	"vonk/internal/engine/function/hash"
	"vonk/internal/engine/vector"
)

// bucketsOf returns the bucket that Spark puts each row in.
func bucketsOf(a *vector.Arena, keys *vector.Batch, buckets int) []int32 {
	hashes := hash.Murmur3(a, keys.Cols, keys.Len)
	for row, h := range hashes {
		hashes[row] = (h%int32(buckets) + int32(buckets)) % int32(buckets)
	}
	return hashes
}
