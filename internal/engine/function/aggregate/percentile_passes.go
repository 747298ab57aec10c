package aggregate

import (
	"math"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

func (p percentile) inPasses(result *types.Type) func(*kernel.Context, kernel.Replay) (*vector.Vector, error) {
	return func(_ *kernel.Context, states kernel.Replay) (*vector.Vector, error) {
		s := &radixSelect{states: states}
		out := vector.New(nil, result, 1)
		var count int64
		for _, n := range s.histogram(0, 0) {
			count += n
		}
		p.appendResult(out, count, s.at)
		return out, s.err
	}
}

const (
	digitBits = 16
	signBit   = 1 << 63
)

// radixSelect finds the value of a rank among more values than fit in memory. Each value is a word that
// orders as it does, and each pass over them settles one more digit of the word that is sought.
// With decimal digits, rank 3 (from 0) of 17, 42, 45, 48, 90:
//
//	pass 1  counts by first digit   1:1 4:3 9:1    rank 3 is rank 2 of those that begin with 4
//	pass 2  counts of the prefix 4  2:1 5:1 8:1    rank 2 is 8, so the value is 48
type radixSelect struct {
	states kernel.Replay
	err    error

	// The last pass for each digit, which neighbouring ranks share.
	passes [64 / digitBits]struct {
		prefix uint64
		counts []int64
	}
}

func (s *radixSelect) at(rank int64) float64 {
	var word uint64
	for place := range s.passes {
		counts := s.histogram(place, word)
		digit := 0
		for ; digit < len(counts)-1 && rank >= counts[digit]; digit++ {
			rank -= counts[digit]
		}
		word = word<<digitBits | uint64(digit)
	}
	return math.Float64frombits(word ^ (uint64(int64(^word)>>63) | signBit))
}

// histogram counts the values that begin with a prefix by their next digit, which is at place.
func (s *radixSelect) histogram(place int, prefix uint64) []int64 {
	pass := &s.passes[place]
	if s.err != nil || (pass.counts != nil && pass.prefix == prefix) {
		return pass.counts
	}
	pass.prefix = prefix
	pass.counts = make([]int64, 1<<digitBits)
	s.err = s.states(func(batch *vector.Batch) (err error) {
		for row := range batch.Len {
			values := batch.Cols[0].Elements()
			lo, hi := batch.Cols[0].Range(row)
			for i := lo; i < hi; i++ {
				word := vector.FloatBits(asDouble(values, i))
				word = (word ^ (uint64(int64(word)>>63) | signBit)) >> (64 - digitBits*(place+1))
				if word>>digitBits != prefix {
					continue
				}
				frequency := int64(1)
				if len(batch.Cols) > 1 {
					first, _ := batch.Cols[1].Range(row)
					if frequency, err = frequencyAt(batch.Cols[1].Elements(), first+i-lo); err != nil {
						return err
					}
				}
				pass.counts[uint16(word)] += frequency
			}
		}
		return nil
	})
	return pass.counts
}
