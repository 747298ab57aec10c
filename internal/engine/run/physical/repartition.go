package physical

import (
	"cmp"
	"fmt"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

const (
	rebalanceByColumn = "REBALANCE_PARTITIONS_BY_COL"
	rebalanceEvenly   = "REBALANCE_PARTITIONS_BY_NONE"
)

func (p *planner) repartition(n *plan.Repartition) *Node {
	child := p.plan(n.Child, nil)
	how := placement{keys: n.Keys, count: cmp.Or(n.Partitions, p.shufflePartitions()), murmur3: true, cause: "REPARTITION_BY_COL"}
	how.fixed = n.Partitions > 0
	if how.fixed {
		how.cause = "REPARTITION_BY_NUM"
	}
	switch n.Distribution {
	case plan.Coalesced:
		return p.coalesce(n, child)
	case plan.RoundRobin:
		how.kind = roundRobin
	case plan.ByHash:
		how.kind = hashed
	case plan.ByRange:
		how.kind = ranged
	case plan.ByID:
		how.kind = byID
	case plan.Rebalance:
		how.kind = hashed
		how.cause = rebalanceByColumn
		how.fixed = false
		if len(n.Keys) == 0 {
			how.kind, how.cause = roundRobin, rebalanceEvenly
		}
	}
	if how.count == 1 {
		how.kind, how.keys = single, nil
	}
	return p.rebalanced(p.exchange(part{node: n}, child, how))
}

// rebalanced splits the large partitions of a node that reads a rebalance, whose keys promise nothing.
func (p *planner) rebalanced(n *Node) *Node {
	if r := n.reader; r.cause == rebalanceByColumn || r.cause == rebalanceEvenly {
		n.layout = (layout{})
		if r.exchange.done && p.adaptive && skewRebalance.In(p.conf) {
			r.group.split(p.skewedForRebalance, true)
		}
	}
	return n
}

func (p *planner) coalesce(n *plan.Repartition, child *Node) *Node {
	node := p.node(n, "Coalesce", func() string { return fmt.Sprint("Coalesce ", n.Partitions) }, child)
	node.layout.single = n.Partitions == 1
	return p.runs(node, duration, func(s *Stage) (*pipeline, error) {
		pipe, err := child.open(s)
		if err != nil {
			return nil, err
		}
		count := max(min(n.Partitions, pipe.partitions), 1)
		return &pipeline{partitions: count, run: func(t *exec.Task, partition int, emit kernel.Emit) (stopped error) {
			for i := partition * pipe.partitions / count; i < (partition+1)*pipe.partitions/count && t.Err() == nil; i++ {
				if stopped == nil {
					stopped = runAs(t, pipe, i, emit)
				} else if count > 1 {
					// A limit above has enough, but another task may wait to hear of this partition; see probes.
					_ = runAs(t, pipe, i, func(*vector.Batch) error { return stopped })
				}
			}
			return cmp.Or(stopped, t.Err())
		}}, nil
	})
}

// runAs runs a partition that has another number than the task. Its kernels see its own.
func runAs(t *exec.Task, pipe *pipeline, partition int, emit kernel.Emit) error {
	outer := t.Partition
	t.Partition = partition
	defer func() { t.Partition = outer }()
	return pipe.run(t, partition, func(batch *vector.Batch) error {
		t.Partition = outer
		defer func() { t.Partition = partition }()
		return emit(batch)
	})
}
