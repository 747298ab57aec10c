package physical

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/join"
)

// broadcastJoinDetails is what a join has whose tasks all probe one table.
type broadcastJoinDetails struct {
	joinDetails
	table *broadcastTable
}

// broadcast returns a node for the rows of n, which serves a logical node, that every task may read in full.
func (p *planner) broadcast(logical plan.Node, n *Node) *Node {
	if r := n.reader(); r == nil || !r.isBroadcast() {
		n = p.exchange(rowsOf(logical), n, toAllTasks)
	}
	n.reader().readByAll = true
	return n
}

func (p *planner) broadcastJoin(n *plan.Join, spec join.Spec, filters []keyFilter) *Node {
	buildSide, probeSide := n.Right, n.Left
	if spec.BuildLeft {
		buildSide, probeSide = probeSide, buildSide
	}
	build := p.broadcast(buildSide, p.plan(buildSide, throughJoin(filters, spec, spec.BuildLeft)))
	table := p.broadcastTableOf(buildSide, spec, build.reader().exchange)
	probe := p.plan(probeSide, append(throughJoin(filters, spec, !spec.BuildLeft), probeFilters(spec, table)...))

	kind := KindBroadcastHashJoin
	if len(spec.Left.Keys) == 0 {
		kind = KindBroadcastNestedLoopJoin
	}
	left, right := probe, build
	if spec.BuildLeft {
		left, right = build, probe
	}
	node := newJoinNode(kind, n, spec, left, right)
	node.details = &broadcastJoinDetails{joinDetails: joinDetails{spec: spec}, table: table}
	if !spec.HasTail() {
		node.distribution = probe.distribution
		node.order = probe.order
	}

	return p.runsPipeline(node, duration, func(s *Stage) (*pipeline, error) {
		s.Parents = append(s.Parents, table.exchange)
		probes, err := probe.open(s)
		if err != nil {
			return nil, err
		}
		if spec.HasTail() {
			return p.probesAndTail(s, spec, table.built, probes), nil
		}
		run := func(t *exec.Task, partition int, emit kernel.Emit) error {
			_, err := join.Probe(t, spec, table.built, probes.input(t, partition), emit)
			return err
		}
		return &pipeline{partitions: probes.partitions, run: run}, nil
	})
}

// probeFilters returns the key filters that a join's own table puts on its probe side.
func probeFilters(spec join.Spec, table *broadcastTable) (filters []keyFilter) {
	if !spec.DropsUnmatched(!spec.BuildLeft) {
		return nil
	}
	_, probe := spec.Sides()
	for position, key := range probe.Keys {
		if !spec.NullSafe[position] && columnOf(key) != nil {
			filters = append(filters, keyFilter{key: key, table: table, position: position})
		}
	}
	return filters
}
