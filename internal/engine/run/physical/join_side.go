package physical

import (
	"vonk/internal/engine/conf"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/join"
)

// joinSide is what is known or expected of one side of a join.
type joinSide struct {
	estimate.Size
	hint        plan.Strategy
	isMeasured  bool    // Size is the true one, and may steer the plan
	isCollected bool    // a broadcast exchange has its rows already
	tableBytes  float64 // that it takes as a hash table
}

func (p *planner) joinSideOf(n plan.Node, hint plan.Strategy) joinSide {
	side := joinSide{Size: p.estimator.Of(n), hint: hint}
	size := side.Size
	// Without adaptive execution, the true size still decides whether the side fits in memory.
	if r := p.finished[rowsOf(n)]; r != nil {
		size = estimate.Size{Rows: float64(r.exchange.rows), Bytes: float64(r.exchange.bytes)}
		side.isCollected = r.isBroadcast()
		side.isMeasured = p.adaptive
	}
	if side.isMeasured {
		side.Size = size
	}
	side.tableBytes = size.Bytes + float64(join.Overhead(1))*size.Rows
	return side
}

// A broadcast table may take one part in this many of the pool, which leaves room for the tables of a few more joins and for
// the tasks. It may take more if the user asked for it, or if its rows are collected and changing the plan would waste that.
const (
	tablesPerPool          = 6
	committedTablesPerPool = 4
)

// fitsInMemory reports whether all of a side can be one table.
func (p *planner) fitsInMemory(side joinSide) bool {
	share := p.Pool.Limit() / tablesPerPool
	if side.isCollected || side.hint == plan.Broadcast {
		share = p.Pool.Limit() / committedTablesPerPool
	}
	return side.tableBytes <= float64(min(share, exec.MaxBuffer))
}

// mayBroadcast reports whether a side fits in memory and is within the user's threshold, if there is one.
func (p *planner) mayBroadcast(side joinSide) bool {
	threshold := conf.BroadcastLimit
	if side.isMeasured && adaptiveBroadcast.IsSet(p.conf) {
		threshold = adaptiveBroadcast
	}
	switch {
	case !p.fitsInMemory(side):
		return false
	case side.hint == plan.Broadcast || !threshold.IsSet(p.conf):
		return true
	}
	limit := threshold.In(p.conf)
	return limit >= 0 && side.Bytes <= float64(limit)
}

// Up to this many rows, speed is not at stake, and a plan like Spark's gives rows in Spark's order.
const fewRows = 2048

func haveFewRows(left, right joinSide) bool { return max(left.Rows, right.Rows) <= fewRows }

// buildsLeft chooses the build side.
func buildsLeft(spec join.Spec, left, right joinSide) bool {
	if !spec.MayBuildLeft() {
		return false
	}
	for _, hint := range []plan.Strategy{plan.Broadcast, plan.ShuffleHash} {
		if (left.hint == hint) != (right.hint == hint) {
			return left.hint == hint
		}
	}
	sparkHasNoChoice := spec.Type != plan.Inner && spec.Type != plan.FullOuter
	if sparkHasNoChoice && haveFewRows(left, right) {
		return spec.Type == plan.RightOuter
	}
	return buildCost(spec, left, true) < buildCost(spec, right, false)
}

// The cost of building a side is in bytes. These weights are judgments, not measurements.
const (
	indexCostPerRow   = 16   // for hashing a row and entering it in the index
	tailCostFactor    = 1.5  // for marking the matched rows, and going through the table again for the others
	collectedDiscount = 0.25 // since reading and collecting the side is paid for
)

func buildCost(spec join.Spec, side joinSide, isLeft bool) float64 {
	cost := side.Bytes + indexCostPerRow*side.Rows
	spec.BuildLeft = isLeft
	if spec.HasTail() {
		cost *= tailCostFactor
	}
	if side.isCollected {
		cost *= collectedDiscount
	}
	return cost
}
