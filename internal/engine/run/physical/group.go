package physical

import (
	"slices"

	"vonk/internal/engine/run/shuffle"
)

// shuffleGroup is the shuffles whose partitions meet in one stage, and must therefore be merged in the same way. Each reader
// and each bucketed scan starts in a group of its own, and a join unites the groups of its sides.
type shuffleGroup struct {
	query      *Query
	readers    []*reader
	fixedCount bool // its partitions may not be merged
	// hashingIsNeeded says that an operator depends on equal keys sharing a partition, so a bucketed scan must read by bucket.
	hashingIsNeeded bool
	// parent is the group that this one has become part of. Only the fields of a root count.
	parent *shuffleGroup
}

func (g *shuffleGroup) root() *shuffleGroup {
	for g.parent != nil {
		g = g.parent
	}
	return g
}

// unite makes one group of two whose partitions an operator pairs by their keys.
func (g *shuffleGroup) unite(other *shuffleGroup) {
	g, other = g.root(), other.root()
	g.hashingIsNeeded = true
	if g != other {
		g.readers = append(g.readers, other.readers...)
		g.fixedCount = g.fixedCount || other.fixedCount
		other.parent = g
	}
}

func (g *shuffleGroup) isDone() bool {
	return !slices.ContainsFunc(g.readers, func(r *reader) bool { return !r.exchange.done })
}

func (g *shuffleGroup) mergesToOne() bool {
	return len(g.readers) > 0 && g.isDone() && len(g.ranges()) == 1
}

// partitionBytes returns the size of each partition, over all shuffles.
func (g *shuffleGroup) partitionBytes() []int64 {
	sizes := make([]int64, len(g.readers[0].exchange.partitionBytes))
	for _, r := range g.readers {
		for partition, size := range r.exchange.partitionBytes {
			sizes[partition] += size
		}
	}
	return sizes
}

// ranges returns the partitions that each task reads.
func (g *shuffleGroup) ranges() []shuffle.Range {
	sizes := g.partitionBytes()
	return g.rangesWithin(sizes, span{hi: len(sizes)}, g.query.targetBytes(sizes))
}

// rangesWithin divides some of the partitions among tasks.
func (g *shuffleGroup) rangesWithin(sizes []int64, partitions span, target int64) (ranges []shuffle.Range) {
	if !g.fixedCount && g.query.mergesPartitions() {
		return mergeNeighbors(sizes, partitions, target, min(minPartitionSize.In(g.query.conf), target))
	}
	for partition := partitions.lo; partition < partitions.hi; partition++ {
		ranges = append(ranges, shuffle.Range{Lo: partition, Hi: partition + 1})
	}
	return ranges
}

// mergesPartitions reports whether the settings let adaptive execution merge small partitions.
func (q *Query) mergesPartitions() bool { return q.adaptive && coalescePartitions.In(q.conf) }

// targetBytes returns the size to which partitions of the given sizes are merged.
func (q *Query) targetBytes(sizes []int64) int64 {
	advised := advisorySize.In(q.conf)
	if !parallelismFirst.In(q.conf) {
		return advised
	}
	var total int64
	for _, size := range sizes {
		total += size
	}
	perCore := total/int64(q.Cores) + 1
	return max(min(advised, perCore), minPartitionSize.In(q.conf))
}

// mergeNeighbors merges partitions up to the target size, and beyond it rather than leave a range below the minimum.
// With a target of 10 and a minimum of 4, the sizes 5 4 3 9 8 1 become [5 4] [3 9] [8 1].
func mergeNeighbors(sizes []int64, partitions span, target, minimum int64) (ranges []shuffle.Range) {
	var held int64 // by the last range
	for partition := partitions.lo; partition < partitions.hi; partition++ {
		size := sizes[partition]
		overflows := size > 0 && held+size > target
		isLargeEnough := held > 0 && held >= minimum
		if len(ranges) == 0 || (overflows && isLargeEnough) {
			ranges = append(ranges, shuffle.Range{Lo: partition})
			held = 0
		}
		ranges[len(ranges)-1].Hi = partition + 1
		held += size
	}

	if last := len(ranges) - 1; last > 0 && held < minimum {
		ranges[last-1].Hi = partitions.hi
		ranges = ranges[:last]
	}
	return ranges
}
