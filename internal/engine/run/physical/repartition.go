package physical

import (
	"cmp"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/shuffle"
)

func (p *planner) repartition(n *plan.Repartition) *Node {
	child := p.plan(n.Child, nil)
	how := placement{
		Partitioning: shuffle.Partitioning{Keys: n.Keys, Count: cmp.Or(n.Partitions, p.shufflePartitions()), Murmur3: true},
		cause:        repartitionByColumn,
	}
	if n.Partitions > 0 {
		how.cause = repartitionByNumber
	}

	switch n.Distribution {
	case plan.Coalesced:
		return p.coalesce(n, child)
	case plan.RoundRobin:
		how.Scheme = shuffle.RoundRobin
	case plan.ByHash:
		how.Scheme = shuffle.ByHash
	case plan.ByRange:
		how.Scheme = shuffle.ByRange
	case plan.ByID:
		how.Scheme = shuffle.ByID
	case plan.Rebalance:
		how.Scheme = shuffle.ByHash
		how.cause = rebalanceByColumn
		if len(n.Keys) == 0 {
			how.Scheme = shuffle.RoundRobin
			how.cause = rebalanceEvenly
		}
	}
	if how.Count == 1 {
		how.Scheme = shuffle.Single
		how.Keys = nil
	}
	return p.splitIfRebalance(p.exchange(rowsOf(n), child, how))
}

// splitIfRebalance takes a node that reads an exchange. If that is a rebalance, it splits the large partitions, so rows with
// equal keys need not share one.
func (p *planner) splitIfRebalance(n *Node) *Node {
	r := n.reader()
	if r.cause != rebalanceByColumn && r.cause != rebalanceEvenly {
		return n
	}
	n.distribution = distribution{}
	if r.exchange.done && p.adaptive && skewRebalance.In(p.conf) {
		r.group.splitSkewed([]int64{advisorySize.In(p.conf)})
	}
	return n
}
