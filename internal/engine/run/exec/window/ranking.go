package window

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// ranking computes the functions of a row's place in its partition.
func ranking(c *chunk, call call) function {
	if call.Op == kernel.OpPercentRank || call.Op == kernel.OpCumeDist {
		return relativeRank(c, call)
	}
	var denseRank int32
	return func(b *block) (*vector.Vector, error) {
		out, values := vector.Make[int32](c.task.Arena, call.Type, b.Len)
		switch call.Op {
		case kernel.OpRowNumber:
			for row, start := range b.partition.lo {
				values[row] = int32(b.first-start) + int32(row) + 1
			}
		case kernel.OpRank:
			for row, start := range b.partition.lo {
				values[row] = int32(b.peers.lo[row]-start) + 1
			}
		case kernel.OpDenseRank:
			for row, start := range b.partition.lo {
				if pos := b.first + int64(row); pos == start {
					denseRank = 1
				} else if pos == b.peers.lo[row] {
					denseRank++
				}
				values[row] = denseRank
			}
		case kernel.OpNtile:
			buckets := call.intArgument(0)
			for row, start := range b.partition.lo {
				values[row] = tile(b.first+int64(row)-start, b.partition.hi[row]-start, buckets)
			}
		default:
			return nil, sparkerr.Internal("%s is not a window function", call.Name)
		}
		return out, nil
	}
}

// tile returns the bucket of a row, from 1. The first rows%buckets buckets hold one row more.
func tile(row, rows, buckets int64) int32 {
	size := rows / buckets
	larger := rows % buckets
	if row < larger*(size+1) {
		return int32(row/(size+1)) + 1
	}
	return int32((row-larger)/size) + 1
}

func relativeRank(c *chunk, call call) function {
	cumulative := call.Op == kernel.OpCumeDist
	return func(b *block) (*vector.Vector, error) {
		out, values := vector.Make[float64](c.task.Arena, call.Type, b.Len)
		for row, start := range b.partition.lo {
			rows := b.partition.hi[row] - start
			if cumulative {
				values[row] = float64(b.peers.hi[row]-start) / float64(rows)
			} else {
				values[row] = float64(b.peers.lo[row]-start) / float64(max(rows-1, 1))
			}
		}
		return out, nil
	}
}
