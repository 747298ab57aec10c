package physical

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/join"
)

func (p *planner) hashBy(keys []plan.Expr, rows float64) placement {
	// With few rows Spark's hash costs nothing, and gives them in the order that Spark shows.
	return placement{kind: hashed, keys: plan.Ascending(keys), count: p.shufflePartitions(), murmur3: rows <= 8*fewRows, cause: ensureRequirements}
}

// alike returns two sides in the same partitions by their keys, and shuffles as few as it can.
func (p *planner) alike(logical []plan.Node, sides []*Node, keys [][]plan.Expr) []*Node {
	if sides[0].layout.single && sides[1].layout.single {
		return sides
	}
	if len(keys[0]) == 0 {
		return []*Node{p.clustered(logical[0], sides[0], nil), p.clustered(logical[1], sides[1], nil)}
	}
	lead := slices.IndexFunc([]int{0, 1}, func(i int) bool { return sides[i].layout.positions(keys[i]) != nil })
	if lead < 0 {
		lead = 0
		rows := max(p.estimator.Of(logical[0]).Rows, p.estimator.Of(logical[1]).Rows)
		sides[0] = p.exchange(part{node: logical[0]}, sides[0], p.hashBy(keys[0], rows))
	}
	model, other := sides[lead].layout, 1-lead
	var wanted []plan.Expr
	for _, position := range model.positions(keys[lead]) {
		wanted = append(wanted, keys[other][position])
	}
	if has := sides[other].layout; has.murmur3 != model.murmur3 || has.count != model.count || !slices.EqualFunc(has.hashed, wanted, contains) {
		how := placement{kind: hashed, keys: plan.Ascending(wanted), count: model.count, murmur3: model.murmur3, cause: ensureRequirements}
		sides[other] = p.exchange(part{node: logical[other]}, sides[other], how)
	}
	model.group.unite(sides[other].layout.group)
	return sides
}

func (p *planner) shuffledJoin(n *plan.Join, spec join.Spec, merges bool, filters []keyFilter) *Node {
	logical := []plan.Node{n.Left, n.Right}
	keys := [][]plan.Expr{spec.Left.Keys, spec.Right.Keys}
	sides := p.alike(logical, []*Node{p.plan(n.Left, throughJoin(filters, spec, true)), p.plan(n.Right, throughJoin(filters, spec, false))}, keys)
	out := joinedLayout(spec, sides[0].layout, sides[1].layout)
	name := "ShuffledHashJoin"
	if p.splitSkew(spec, sides[0].reader, sides[1].reader) {
		out = layout{}
	}
	if merges {
		name = "SortMergeJoin"
		for i := range sides {
			sides[i] = p.sorted(logical[i], sides[i], plan.Ascending(keys[i]), false)
		}
	}
	node := p.joinNode(n, name, spec, sides[0], sides[1])
	node.layout = out
	return p.runs(node, duration, func(s *Stage) (*pipeline, error) {
		pipes, err := openAll(s, sides)
		if err != nil {
			return nil, err
		}
		left, right := pipes[0], pipes[1]
		if left.segments == nil || right.segments == nil {
			left.segments, right.segments = nil, nil
		}
		return &pipeline{partitions: left.partitions, run: func(t *exec.Task, partition int, emit kernel.Emit) error {
			joiner := join.NewLocal(t, spec)
			if merges {
				cursors, err := cursorsOf(t, pipes, partition)
				if err != nil {
					return err
				}
				return joiner.Merge(cursors[0], cursors[1], emit)
			}
			rights := right.inputs(t, partition)
			for i, in := range left.inputs(t, partition) {
				if err := joiner.Join(in, rights[i], emit); err != nil {
					return err
				}
			}
			return nil
		}}, nil
	})
}

// splitSkew splits the skewed partitions of a join of two shuffles, and reports whether it did. A side
// can be divided only if the other's rows never come out alone, since several tasks read those.
func (p *planner) splitSkew(spec join.Spec, left, right *reader) bool {
	if left == nil || right == nil || !p.adaptive || !skewJoin.In(p.conf) || left.kind != hashed || left.cause != ensureRequirements || right.cause != ensureRequirements {
		return false
	}
	g := left.group.find()
	g.readers = []*reader{left, right}
	divideLeft := spec.Type != plan.RightOuter && spec.Type != plan.FullOuter
	divideRight := spec.Type == plan.Inner || spec.Type == plan.RightOuter
	return g.isDone() && g.split(p.skewedForJoin, divideLeft, divideRight)
}

func joinedLayout(spec join.Spec, left, right layout) layout {
	switch spec.Type {
	case plan.FullOuter:
		return left.unkeyed()
	case plan.RightOuter:
		return right
	case plan.Inner:
		left.hashed = slices.Clone(left.hashed)
		for i := range min(len(left.hashed), len(right.hashed)) {
			left.hashed[i] = slices.Concat(left.hashed[i], right.hashed[i])
		}
	}
	return left
}
