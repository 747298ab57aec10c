package physical

import (
	"fmt"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/join"
)

func specOf(n *plan.Join) join.Spec {
	spec := join.Spec{Type: n.Type, NullAware: n.NullAware, Left: join.Side{Columns: n.Left.Output()}, Right: join.Side{Columns: n.Right.Output()}}
	left := plan.SetOf(spec.Left.Columns)
	right := plan.SetOf(spec.Right.Columns)
	nested := n.Type == plan.Inner && (n.LeftHint == plan.ReplicateNestedLoop || n.RightHint == plan.ReplicateNestedLoop)
	var rest []plan.Expr
	for _, cond := range plan.Conjuncts(n.Cond) {
		l, r, ok := estimate.Equality(cond, left, right)
		if !ok && n.NullAware { // One side is a constant.
			args := cond.(*plan.Call).Args
			l, r, ok = args[0], args[1], true
			if !left.Covers(l) || !right.Covers(r) {
				l, r = r, l
			}
		}
		if !ok || nested || (plan.IsVolatile(cond) && !n.NullAware) {
			rest = append(rest, cond)
			continue
		}
		spec.Left.Keys = append(spec.Left.Keys, l)
		spec.Right.Keys = append(spec.Right.Keys, r)
		spec.NullSafe = append(spec.NullSafe, cond.(*plan.Call).Fn.Op == kernel.OpNullSafeEqual)
	}
	spec.Residual = plan.And(rest...)
	return spec
}

// side is what is known or expected of one side of a join.
type side struct {
	estimate.Size
	hint     plan.Strategy
	measured bool    // Size is the true one, and may steer the plan
	table    float64 // the bytes that it takes when built
	ready    bool    // it has been collected for a broadcast
}

func (p *planner) sideOf(n plan.Node, hint plan.Strategy) side {
	s := side{Size: p.estimator.Of(n), hint: hint}
	held := s.Size
	if r := p.finished[part{node: n}]; r != nil {
		held = estimate.Size{Rows: float64(r.exchange.rows), Bytes: float64(r.exchange.bytes)}
		s.ready = r.kind == broadcast
		s.measured = p.adaptive
		if s.measured {
			s.Size = held
		}
	}
	s.table = held.Bytes + float64(join.Overhead(1))*held.Rows
	return s
}

// fits reports whether a side can be built whole, beside the tables of a few more joins.
func (p *planner) fits(s side) bool {
	share := p.Pool.Limit() / 6
	if s.ready || s.hint == plan.Broadcast {
		share = p.Pool.Limit() / 4
	}
	return s.table <= float64(min(share, exec.MaxBuffer))
}

func (p *planner) mayBroadcast(s side) bool {
	limit := conf.BroadcastLimit
	if s.measured && adaptiveBroadcast.IsSet(p.conf) {
		limit = adaptiveBroadcast
	}
	return p.fits(s) && (s.hint == plan.Broadcast || !limit.IsSet(p.conf) || (limit.In(p.conf) >= 0 && s.Bytes <= float64(limit.In(p.conf))))
}

// Up to this many rows, speed is not at stake, and a plan like Spark's gives rows in Spark's order.
const fewRows = 2048

func buildsLeft(spec join.Spec, left, right side) bool {
	switch {
	case !spec.MayBuildLeft():
		return false
	case left.hint != right.hint && (left.hint == plan.Broadcast || right.hint == plan.Broadcast):
		return left.hint == plan.Broadcast
	case left.hint != right.hint && (left.hint == plan.ShuffleHash || right.hint == plan.ShuffleHash):
		return left.hint == plan.ShuffleHash
	case spec.Type != plan.Inner && spec.Type != plan.FullOuter && max(left.Rows, right.Rows) <= fewRows:
		return spec.Type == plan.RightOuter
	}
	cost := func(s side, isLeft bool) float64 {
		cost := s.Bytes + 16*s.Rows
		spec.BuildLeft = isLeft
		if spec.HasTail() {
			cost *= 1.5
		}
		if s.ready {
			cost /= 4
		}
		return cost
	}
	return cost(left, true) < cost(right, false)
}

func (p *planner) join(n *plan.Join, filters []keyFilter) *Node {
	spec := specOf(n)
	left := p.sideOf(n.Left, n.LeftHint)
	right := p.sideOf(n.Right, n.RightHint)
	build := right
	spec.BuildLeft = buildsLeft(spec, left, right)
	if spec.BuildLeft {
		build = left
	}
	if spec.Residual != nil && plan.IsVolatile(spec.Residual) {
		filters = nil
	}
	hinted := func(s plan.Strategy) bool { return n.LeftHint == s || n.RightHint == s }
	keyed := len(spec.Left.Keys) > 0 && !spec.NullAware
	orderable := !slices.ContainsFunc(spec.Left.Keys, func(key plan.Expr) bool { return !key.DataType().IsOrderable() })
	merges := hinted(plan.SortMerge) || (!hinted(plan.ShuffleHash) && preferSortMerge.IsSet(p.conf) && preferSortMerge.In(p.conf))
	switch {
	case build.hint == plan.Broadcast && p.fits(build):
		return p.broadcastJoin(n, spec, filters)
	case keyed && (hinted(plan.SortMerge) || hinted(plan.ShuffleHash)):
	case keyed && spec.Type == plan.FullOuter && max(left.Rows, right.Rows) <= fewRows:
		merges = true
	case p.mayBroadcast(build) && (spec.Type != plan.Inner || !hinted(plan.ReplicateNestedLoop)):
		return p.broadcastJoin(n, spec, filters)
	case !keyed:
		return p.nestedLoopJoin(n, spec, filters)
	}
	return p.shuffledJoin(n, spec, merges && orderable, filters)
}

func (p *planner) joinNode(n *plan.Join, name string, spec join.Spec, left, right *Node) *Node {
	node := p.node(n, name, nil, left, right)
	if spec.NullAware || slices.Contains(spec.NullSafe, true) {
		node.Metadata = func() map[string]string { return map[string]string{"nullKeys": "matter"} } // The doctor reads it.
	}
	node.buildOf = right
	if spec.BuildLeft {
		node.buildOf = left
	}
	node.Text = func() string {
		text := name
		if left.reader != nil && left.reader.own != nil {
			text += "(skew=true)"
		}
		built := map[bool]string{true: "BuildLeft", false: "BuildRight"}[spec.BuildLeft]
		switch {
		case name == "CartesianProduct":
		case len(spec.Left.Keys) == 0:
			text += fmt.Sprintf(" %s, %s,", built, spec.Type)
		case name == "SortMergeJoin":
			text += fmt.Sprintf(" [%s], [%s], %s,", plan.List(spec.Left.Keys), plan.List(spec.Right.Keys), spec.Type)
		default:
			text += fmt.Sprintf(" [%s], [%s], %s, %s,", plan.List(spec.Left.Keys), plan.List(spec.Right.Keys), spec.Type, built)
		}
		if spec.Residual != nil {
			return text + " " + spec.Residual.String()
		}
		return trimComma(text)
	}
	return node
}

// nestedLoopJoin joins, without hashing apart, sides of which neither can be broadcast.
func (p *planner) nestedLoopJoin(n *plan.Join, spec join.Spec, filters []keyFilter) *Node {
	sides := []*Node{p.plan(n.Left, throughJoin(filters, spec, true)), p.plan(n.Right, throughJoin(filters, spec, false))}
	logical, name := []plan.Node{n.Left, n.Right}, "BroadcastNestedLoopJoin"
	if spec.Type == plan.Inner {
		name = "CartesianProduct"
	}
	whole := -1 // the side that every task reads whole
	if spec.Type == plan.FullOuter || spec.NullAware {
		for i, side := range sides {
			if !side.layout.single {
				sides[i] = p.exchange(part{node: logical[i]}, side, toOne)
			}
		}
	} else {
		if spec.Type != plan.Inner {
			spec.BuildLeft = spec.Type == plan.RightOuter
		}
		whole = 1
		if spec.BuildLeft {
			whole = 0
		}
		sides[whole] = p.shared(logical[whole], sides[whole])
	}
	if spec.NullAware {
		name = "ShuffledHashJoin"
	}
	return p.runs(p.joinNode(n, name, spec, sides[0], sides[1]), duration, func(s *Stage) (*pipeline, error) {
		pipes, err := openAll(s, sides)
		if err != nil {
			return nil, err
		}
		if whole >= 0 {
			parts := pipes[whole]
			pipes[whole] = &pipeline{partitions: pipes[1-whole].partitions, run: func(t *exec.Task, _ int, emit kernel.Emit) (err error) {
				for i := 0; i < parts.partitions && err == nil; i++ {
					err = parts.run(t, i, emit)
				}
				return err
			}}
		}
		return &pipeline{partitions: pipes[0].partitions, run: func(t *exec.Task, partition int, emit kernel.Emit) error {
			return join.NewLocal(t, spec).Join(pipes[0].input(t, partition), pipes[1].input(t, partition), emit)
		}}, nil
	})
}
