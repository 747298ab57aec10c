package physical

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/join"
)

// nestedLoopJoin plans a join that cannot be shuffled by its keys, and whose sides are both too large for a broadcast table.
// Each task joins its partition of one side to all of the other, and may spill.
func (p *planner) nestedLoopJoin(n *plan.Join, spec join.Spec, filters []keyFilter) *Node {
	sides := p.planSides(n, spec, filters)
	if spec.Type == plan.FullOuter || spec.NullAware {
		return p.singleTaskJoin(n, spec, sides)
	}

	kind := KindCartesianProduct
	if spec.Type != plan.Inner {
		// Every task sees the build side, so it must be the one whose unmatched rows are dropped.
		kind = KindBroadcastNestedLoopJoin
		spec.BuildLeft = spec.Type == plan.RightOuter
	}
	build, probe := 1, 0
	if spec.BuildLeft {
		build, probe = 0, 1
	}
	sides[build] = p.broadcast(plan.Inputs(n)[build], sides[build])

	return p.runsPipeline(newJoinNode(kind, n, spec, sides[0], sides[1]), duration, func(s *Stage) (*pipeline, error) {
		pipes, err := openAll(s, sides)
		if err != nil {
			return nil, err
		}
		pipes[build] = replicated(pipes[build], pipes[probe].partitions)
		return joinPartitions(spec, pipes[0], pipes[1]), nil
	})
}

// singleTaskJoin plans a join without keys to shuffle by, in which each side must meet all of the other.
func (p *planner) singleTaskJoin(n *plan.Join, spec join.Spec, sides []*Node) *Node {
	for i, logical := range plan.Inputs(n) {
		if !sides[i].distribution.single {
			sides[i] = p.exchange(rowsOf(logical), sides[i], toOnePartition)
		}
	}
	kind := KindBroadcastNestedLoopJoin
	if spec.NullAware {
		kind = KindShuffledHashJoin
	}

	return p.runsPipeline(newJoinNode(kind, n, spec, sides[0], sides[1]), duration, func(s *Stage) (*pipeline, error) {
		pipes, err := openAll(s, sides)
		if err != nil {
			return nil, err
		}
		return joinPartitions(spec, pipes[0], pipes[1]), nil
	})
}

// replicated returns a pipeline with so many partitions, each of which has all rows of another.
func replicated(rows *pipeline, partitions int) *pipeline {
	run := func(t *exec.Task, _ int, emit kernel.Emit) error {
		for partition := range rows.partitions {
			if err := rows.run(t, partition, emit); err != nil {
				return err
			}
		}
		return nil
	}
	return &pipeline{partitions: partitions, run: run}
}

// joinPartitions joins each partition of one side to the same partition of the other.
func joinPartitions(spec join.Spec, left, right *pipeline) *pipeline {
	run := func(t *exec.Task, partition int, emit kernel.Emit) error {
		return join.NewLocal(t, spec).Join(left.input(t, partition), right.input(t, partition), emit)
	}
	return &pipeline{partitions: left.partitions, run: run}
}
