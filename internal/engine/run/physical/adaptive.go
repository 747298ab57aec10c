package physical

import (
	"slices"

	"vonk/internal/engine/run/shuffle"
)

// group is the shuffles whose partitions meet in one stage, and must therefore be merged alike.
type group struct {
	query   *Query
	readers []*reader
	fixed   bool // its partitions may not be merged
	relied  bool // an operator relies on its keys, so a bucketed scan must read by bucket
	into    *group
}

func (g *group) find() *group {
	for g.into != nil {
		g = g.into
	}
	return g
}

func (g *group) unite(other *group) {
	g, other = g.find(), other.find()
	if g != other {
		g.readers, g.fixed, other.into = append(g.readers, other.readers...), g.fixed || other.fixed, g
	}
	g.relied = true
}

func (g *group) isDone() bool {
	return !slices.ContainsFunc(g.readers, func(r *reader) bool { return !r.exchange.done })
}

func (g *group) mergesToOne() bool { return len(g.readers) > 0 && g.isDone() && len(g.ranges()) == 1 }

// sizes returns the bytes of each partition, over all shuffles.
func (g *group) sizes() []int64 {
	sizes := make([]int64, len(g.readers[0].exchange.sizes))
	for _, r := range g.readers {
		for partition, size := range r.exchange.sizes {
			sizes[partition] += size
		}
	}
	return sizes
}

// target returns the size to which partitions of these sizes are merged.
func (q *Query) target(sizes []int64) int64 {
	target := advisorySize.In(q.conf)
	if parallelismFirst.In(q.conf) {
		target = max(min(target, sum(sizes)/int64(q.Cores)+1), minPartitionSize.In(q.conf))
	}
	return target
}

func sum(sizes []int64) (total int64) {
	for _, size := range sizes {
		total += size
	}
	return total
}

// ranges returns the partitions of the shuffles that each task reads.
func (g *group) ranges() []shuffle.Range {
	sizes := g.sizes()
	return g.merged(sizes, 0, len(sizes), g.query.target(sizes))
}

func (g *group) merged(sizes []int64, lo, hi int, target int64) (ranges []shuffle.Range) {
	if q := g.query; !g.fixed && q.adaptive && coalescePartitions.In(q.conf) {
		return merge(sizes, lo, hi, target, min(minPartitionSize.In(q.conf), target))
	}
	for partition := lo; partition < hi; partition++ {
		ranges = append(ranges, shuffle.Range{Lo: partition, Hi: partition + 1})
	}
	return ranges
}

// merge joins neighbours up to the target size, and beyond it rather than leave one below the least.
func merge(sizes []int64, lo, hi int, target, least int64) (ranges []shuffle.Range) {
	var held int64
	for partition := lo; partition < hi; partition++ {
		if size := sizes[partition]; partition == lo || (size > 0 && held > 0 && held+size > target && held >= least) {
			ranges, held = append(ranges, shuffle.Range{Lo: partition}), 0
		}
		ranges[len(ranges)-1].Hi, held = partition+1, held+sizes[partition]
	}
	if last := len(ranges) - 1; last > 0 && held < least {
		ranges[last-1].Hi, ranges = hi, ranges[:last]
	}
	return ranges
}

// split gives each of the group's shuffles its own ranges, in which a skewed partition of one that is
// divisible is shared among several tasks, which all read that partition of the other whole.
// It reports whether any was skewed.
func (g *group) split(isSkewed func(sizes []int64, target int64) func(size int64) bool, divisible ...bool) bool {
	sizes := g.sizes()
	target := g.query.target(sizes)
	skewed := make([]func(int64) bool, len(g.readers))
	for i, r := range g.readers {
		skewed[i] = isSkewed(r.exchange.sizes, target)
	}
	own := make([][]shuffle.Range, len(g.readers))
	mergeUpTo := func(lo, hi int) {
		for i := range own {
			own[i] = append(own[i], g.merged(sizes, lo, hi, target)...)
		}
	}
	next := 0
	for partition := range sizes {
		shares, tasks := make([]int, len(g.readers)), 1
		for i, r := range g.readers {
			if size := r.exchange.sizes[partition]; divisible[i] && skewed[i](size) {
				shares[i] = int(min(size/max(min(target, advisorySize.In(g.query.conf)), 1)+1, r.exchange.store.PartitionRows[partition], 1<<10))
			}
			shares[i] = max(shares[i], 1)
			tasks *= shares[i]
		}
		if tasks == 1 {
			continue
		}
		mergeUpTo(next, partition)
		for task := range tasks {
			for i, of := range shares {
				own[i] = append(own[i], shuffle.Range{Lo: partition, Hi: partition + 1, Part: task % of, Of: of})
				task = task / of
			}
		}
		next = partition + 1
	}
	if next == 0 {
		return false
	}
	mergeUpTo(next, len(sizes))
	for i, r := range g.readers {
		r.own = own[i]
	}
	return true
}

func (q *Query) skewedForJoin(sizes []int64, target int64) func(int64) bool {
	sorted := slices.Sorted(slices.Values(sizes))
	if skewThreshold.IsSet(q.conf) {
		target = skewThreshold.In(q.conf)
	}
	least := max(target, int64(skewFactor.In(q.conf)*float64(sorted[(len(sorted)-1)/2])))
	return func(size int64) bool { return size > least }
}

func (q *Query) skewedForRebalance([]int64, int64) func(int64) bool {
	least := advisorySize.In(q.conf)
	return func(size int64) bool { return size > least }
}
