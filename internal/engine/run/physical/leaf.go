package physical

import (
	"fmt"
	"math/big"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/narrow"
)

// leafPartitions returns the partitions of a range or of local rows, given how many the user asked for, or 0.
func (p *planner) leafPartitions(asked int) int {
	switch {
	case asked > 0:
		return asked
	case leafParallelism.IsSet(p.conf):
		return leafParallelism.In(p.conf)
	}
	return p.Cores
}

func (p *planner) leaf(n *Node, partitions int, run func(t *exec.Task, partition int, emit kernel.Emit) error) *Node {
	n.distribution.single = partitions == 1
	return p.runsPipeline(n, duration, func(*Stage) (*pipeline, error) { return &pipeline{partitions: partitions, run: run}, nil })
}

func (p *planner) values(n *plan.Values) *Node {
	rows := n.Rows.Len
	partitions := p.leafPartitions(n.Partitions)
	if n.Partitions == 0 {
		partitions = min(partitions, max(rows, 1))
	}

	// The rows are dealt out in runs, which are never divided.
	runLength := max(n.RunLength, 1)
	runs := (rows + runLength - 1) / runLength
	firstRow := func(partition int) int { return min(partition*runs/partitions*runLength, rows) }

	node := newNode(KindValues, n, func() string { return "LocalTableScan " + bracketed(n.Columns) })
	return p.leaf(node, partitions, func(t *exec.Task, partition int, emit kernel.Emit) error {
		first := firstRow(partition)
		return t.Chunks(firstRow(partition+1)-first, func(lo, hi int) error { return emit(n.Rows.Slice(t.Arena, first+lo, first+hi)) })
	})
}

// maxRangeRows keeps the rows of one partition of a range within an int64. No query lives to count that far.
const maxRangeRows = 1 << 62

func (p *planner) numberRange(n *plan.Range) *Node {
	partitions := p.leafPartitions(n.Partitions)
	total := rangeLength(n)
	rowsBefore := func(partition int) uint64 {
		rows := new(big.Int).Mul(total, big.NewInt(int64(partition)))
		return rows.Quo(rows, big.NewInt(int64(partitions))).Uint64()
	}

	text := func() string {
		return fmt.Sprintf("Range (%d, %d, step=%d, splits=%d)", n.Start, n.End, n.Step, partitions)
	}
	return p.leaf(newNode(KindRange, n, text), partitions, func(t *exec.Task, partition int, emit kernel.Emit) error {
		first := rowsBefore(partition)
		rows := min(rowsBefore(partition+1)-first, maxRangeRows)
		return narrow.Range(t, n, n.Start+int64(first)*n.Step, int64(rows), emit)
	})
}

// rangeLength returns the rows of a range, which need not fit in an int64.
func rangeLength(n *plan.Range) *big.Int {
	distance := new(big.Int).Sub(big.NewInt(n.End), big.NewInt(n.Start))
	step := big.NewInt(n.Step)
	if distance.Sign() != step.Sign() {
		return new(big.Int)
	}
	rows, remainder := new(big.Int).QuoRem(distance, step, new(big.Int))
	if remainder.Sign() != 0 {
		rows.Add(rows, big.NewInt(1))
	}
	return rows
}
