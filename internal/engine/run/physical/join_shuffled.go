package physical

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/join"
	"vonk/internal/engine/run/shuffle"
	"vonk/internal/lists"
)

// shuffledJoin plans a KindShuffledHashJoin or a KindSortMergeJoin. Keys that cannot be sorted are always hashed.
func (p *planner) shuffledJoin(n *plan.Join, spec join.Spec, kind Kind, filters []keyFilter) *Node {
	if slices.ContainsFunc(spec.Left.Keys, func(key plan.Expr) bool { return !key.DataType().IsOrderable() }) {
		kind = KindShuffledHashJoin
	}
	logical := plan.Inputs(n)
	keys := [][]plan.Expr{spec.Left.Keys, spec.Right.Keys}
	sides := p.coPartitioned(logical, p.planSides(n, spec, filters), keys)

	joined := joinedDistribution(spec.Type, sides[0].distribution, sides[1].distribution)
	if p.splitSkewedJoin(spec.Type, sides[0].reader(), sides[1].reader()) {
		joined = distribution{}
	}
	if kind == KindSortMergeJoin {
		for i := range sides {
			sides[i] = p.sortedLocally(logical[i], sides[i], plan.Ascending(keys[i]))
		}
	}

	node := newJoinNode(kind, n, spec, sides[0], sides[1])
	node.distribution = joined
	return p.runsPipeline(node, duration, func(s *Stage) (*pipeline, error) {
		pipes, err := openAll(s, sides)
		if err != nil {
			return nil, err
		}
		left, right := pipes[0], pipes[1]
		switch {
		case kind == KindSortMergeJoin:
			return mergePartitions(spec, left, right), nil
		case left.segments != nil && right.segments != nil:
			return joinSegments(spec, left, right), nil
		}
		return joinPartitions(spec, left, right), nil
	})
}

// joinSegments joins each segment of one side to the same segment of the other.
func joinSegments(spec join.Spec, left, right *pipeline) *pipeline {
	run := func(t *exec.Task, partition int, emit kernel.Emit) error {
		joiner := join.NewLocal(t, spec)
		rightSegments := right.segments(t, partition)
		for i, leftSegment := range left.segments(t, partition) {
			if err := joiner.Join(leftSegment, rightSegments[i], emit); err != nil {
				return err
			}
		}
		return nil
	}
	return &pipeline{partitions: left.partitions, run: run}
}

// mergePartitions joins the partitions of two sorts.
func mergePartitions(spec join.Spec, left, right *pipeline) *pipeline {
	run := func(t *exec.Task, partition int, emit kernel.Emit) error {
		joiner := join.NewLocal(t, spec)
		cursors, err := cursorsOf(t, []*pipeline{left, right}, partition)
		if err != nil {
			return err
		}
		return joiner.Merge(cursors[0], cursors[1], emit)
	}
	return &pipeline{partitions: left.partitions, run: run}
}

// coPartitioned puts the rows of two sides that have equal keys in the same partition, and shuffles as few sides as it can.
// A side that is hashed by some of its keys already is the model for the other.
func (p *planner) coPartitioned(logical []plan.Node, sides []*Node, keys [][]plan.Expr) []*Node {
	if sides[0].distribution.single && sides[1].distribution.single {
		return sides
	}
	if len(keys[0]) == 0 {
		return []*Node{p.clustered(logical[0], sides[0], nil), p.clustered(logical[1], sides[1], nil)}
	}

	leader, follower := 0, 1
	switch {
	case sides[0].distribution.isHashedBy(keys[0]):
	case sides[1].distribution.isHashedBy(keys[1]):
		leader, follower = 1, 0
	default:
		rows := max(p.estimator.Of(logical[0]).Rows, p.estimator.Of(logical[1]).Rows)
		sides[leader] = p.exchange(rowsOf(logical[leader]), sides[leader], p.hashedBy(keys[leader], rows))
	}

	model := sides[leader].distribution
	followerKeys := lists.Map(model.hashKeyPositions(keys[leader]), func(position int) plan.Expr { return keys[follower][position] })
	current := sides[follower].distribution
	hasSameHash := current.murmur3 == model.murmur3 && current.partitions == model.partitions
	if !hasSameHash || !slices.EqualFunc(current.hashKeys, followerKeys, containsExpr) {
		sides[follower] = p.exchange(rowsOf(logical[follower]), sides[follower], required(shuffle.Partitioning{
			Scheme:  shuffle.ByHash,
			Keys:    plan.Ascending(followerKeys),
			Count:   model.partitions,
			Murmur3: model.murmur3,
		}))
	}
	model.group.unite(sides[follower].distribution.group)
	return sides
}

// joinedDistribution returns the distribution of a join of co-partitioned sides. The keys of a side that may be padded with
// NULLs say nothing of it.
func joinedDistribution(joinType plan.JoinType, left, right distribution) distribution {
	switch joinType {
	case plan.FullOuter:
		return left.withoutKeys()
	case plan.RightOuter:
		return right
	case plan.Inner:
		left.hashKeys = slices.Clone(left.hashKeys)
		for i := range min(len(left.hashKeys), len(right.hashKeys)) {
			left.hashKeys[i] = slices.Concat(left.hashKeys[i], right.hashKeys[i])
		}
		return left
	default:
		return left
	}
}
