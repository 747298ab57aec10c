package physical

import (
	"math"
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/shuffle"
)

// maxShares bounds the tasks that one side of a skewed partition is split among, since each reads the other side's whole.
const maxShares = 1 << 10

// neverSkewed is the threshold of a shuffle whose partitions may not be split.
const neverSkewed = math.MaxInt64

// splitSkewedJoin splits the skewed partitions of a join of two shuffles, and reports whether there were any. A side can be
// split only if the join never emits an unmatched row of the other, since several tasks read each of those.
func (p *planner) splitSkewedJoin(joinType plan.JoinType, left, right *reader) bool {
	if left == nil || right == nil || !p.adaptive || !skewJoin.In(p.conf) {
		return false
	}
	shuffledForJoin := left.Scheme == shuffle.ByHash && left.cause == ensureRequirements && right.cause == ensureRequirements
	if !shuffledForJoin {
		return false
	}
	group := left.group.root()
	group.readers = []*reader{left, right} // the same two, in the order of the thresholds
	if !group.isDone() {
		return false
	}

	target := p.targetBytes(group.partitionBytes())
	thresholds := []int64{neverSkewed, neverSkewed}
	if joinType != plan.RightOuter && joinType != plan.FullOuter {
		thresholds[0] = p.joinSkewThreshold(left.exchange, target)
	}
	if joinType == plan.Inner || joinType == plan.RightOuter {
		thresholds[1] = p.joinSkewThreshold(right.exchange, target)
	}
	return group.splitSkewed(thresholds)
}

// joinSkewThreshold returns the size above which a partition of one side of a join is skewed.
func (q *Query) joinSkewThreshold(ex *Exchange, target int64) int64 {
	threshold := target
	if skewThreshold.IsSet(q.conf) {
		threshold = skewThreshold.In(q.conf)
	}
	sorted := slices.Sorted(slices.Values(ex.partitionBytes))
	median := sorted[(len(sorted)-1)/2]
	return max(threshold, int64(skewFactor.In(q.conf)*float64(median)))
}

// splitSkewed splits the partitions that are larger than their reader's threshold, and reports whether there were any. Each
// reader then has its own ranges, and there is a task for each combination of shares. If partition 2 of 4 is split in three on
// the left, and the others are small:
//
//	task    0      1        2        3        4
//	left    0, 1   ⅓ of 2   ⅓ of 2   ⅓ of 2   3
//	right   0, 1   2        2        2        3
func (g *shuffleGroup) splitSkewed(thresholds []int64) bool {
	sizes := g.partitionBytes()
	target := g.query.targetBytes(sizes)
	ranges := make([][]shuffle.Range, len(g.readers))
	addUnsplit := func(partitions span) {
		for i := range ranges {
			ranges[i] = append(ranges[i], g.rangesWithin(sizes, partitions, target)...)
		}
	}

	next := 0 // the first partition that has no task yet
	for partition := range sizes {
		shares, tasks := g.sharesOf(partition, thresholds, target)
		if tasks == 1 {
			continue
		}
		addUnsplit(span{lo: next, hi: partition})
		for task := range tasks {
			digits := task // in a mixed radix, with a digit for each reader
			for i, count := range shares {
				ranges[i] = append(ranges[i], shuffle.Range{Lo: partition, Hi: partition + 1, Share: digits % count, Shares: count})
				digits /= count
			}
		}
		next = partition + 1
	}
	if next == 0 {
		return false
	}

	addUnsplit(span{lo: next, hi: len(sizes)})
	for i, r := range g.readers {
		r.splitRanges = ranges[i]
	}
	return true
}

// sharesOf returns into how many shares each reader splits a partition, and the number of their combinations.
func (g *shuffleGroup) sharesOf(partition int, thresholds []int64, target int64) (shares []int, tasks int) {
	tasks = 1
	for i, r := range g.readers {
		count := int64(1)
		if size := r.exchange.partitionBytes[partition]; size > thresholds[i] {
			shareBytes := max(min(target, advisorySize.In(g.query.conf)), 1)
			rows := r.exchange.store.PartitionRows[partition]
			count = max(min(size/shareBytes+1, rows, maxShares), 1)
		}
		shares = append(shares, int(count))
		tasks *= int(count)
	}
	return shares, tasks
}
