package physical

import (
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
	"vonk/internal/engine/run/exec/join"
)

// join chooses how a join runs. The first case that holds wins, so hints come before sizes.
func (p *planner) join(n *plan.Join, filters []keyFilter) *Node {
	spec := specOf(n)
	left := p.joinSideOf(n.Left, n.LeftHint)
	right := p.joinSideOf(n.Right, n.RightHint)
	spec.BuildLeft = buildsLeft(spec, left, right)
	build := right
	if spec.BuildLeft {
		build = left
	}
	if spec.Residual != nil && plan.IsVolatile(spec.Residual) {
		filters = nil
	}

	canShuffle := len(spec.Left.Keys) > 0 && !spec.NullAware
	switch {
	case build.hint == plan.Broadcast && p.fitsInMemory(build):
		return p.broadcastJoin(n, spec, filters)
	case canShuffle && hasHint(n, plan.SortMerge):
		return p.shuffledJoin(n, spec, KindSortMergeJoin, filters)
	case canShuffle && hasHint(n, plan.ShuffleHash):
		return p.shuffledJoin(n, spec, KindShuffledHashJoin, filters)
	case canShuffle && spec.Type == plan.FullOuter && haveFewRows(left, right):
		return p.shuffledJoin(n, spec, KindSortMergeJoin, filters)
	case p.mayBroadcast(build) && !asksForCartesianProduct(n):
		return p.broadcastJoin(n, spec, filters)
	case !canShuffle:
		return p.nestedLoopJoin(n, spec, filters)
	case preferSortMerge.IsSet(p.conf) && preferSortMerge.In(p.conf):
		return p.shuffledJoin(n, spec, KindSortMergeJoin, filters)
	}
	return p.shuffledJoin(n, spec, KindShuffledHashJoin, filters)
}

func hasHint(n *plan.Join, hint plan.Strategy) bool { return n.LeftHint == hint || n.RightHint == hint }

func asksForCartesianProduct(n *plan.Join) bool {
	return n.Type == plan.Inner && hasHint(n, plan.ReplicateNestedLoop)
}

// specOf divides the condition of a join into pairs of keys and the rest.
func specOf(n *plan.Join) join.Spec {
	spec := join.Spec{
		Type:      n.Type,
		NullAware: n.NullAware,
		Left:      join.Side{Columns: n.Left.Output()},
		Right:     join.Side{Columns: n.Right.Output()},
	}
	left, right := plan.SetOf(spec.Left.Columns), plan.SetOf(spec.Right.Columns)
	var rest []plan.Expr
	for _, cond := range plan.Conjuncts(n.Cond) {
		leftKey, rightKey, isKey := keysOf(n, cond, left, right)
		if !isKey || asksForCartesianProduct(n) {
			rest = append(rest, cond)
			continue
		}
		spec.Left.Keys = append(spec.Left.Keys, leftKey)
		spec.Right.Keys = append(spec.Right.Keys, rightKey)
		spec.NullSafe = append(spec.NullSafe, cond.(*plan.Call).Fn.Op == kernel.OpNullSafeEqual)
	}
	spec.Residual = plan.And(rest...)
	return spec
}

// keysOf returns the keys that one condition of a join equates, given the columns of its sides.
func keysOf(n *plan.Join, cond plan.Expr, left, right plan.ColumnSet) (leftKey, rightKey plan.Expr, ok bool) {
	leftKey, rightKey, ok = estimate.Equality(cond, left, right)
	switch {
	case !n.NullAware:
		return leftKey, rightKey, ok && !plan.IsVolatile(cond)
	case ok:
		return leftKey, rightKey, true
	}
	// The condition of NOT IN is always a key, even if one side of it is a constant.
	args := cond.(*plan.Call).Args
	if left.Covers(args[0]) && right.Covers(args[1]) {
		return args[0], args[1], true
	}
	return args[1], args[0], true
}

// planSides plans the left and the right side of a join, each with the filters that apply to it.
func (p *planner) planSides(n *plan.Join, spec join.Spec, filters []keyFilter) []*Node {
	left := p.plan(n.Left, throughJoin(filters, spec, true))
	right := p.plan(n.Right, throughJoin(filters, spec, false))
	return []*Node{left, right}
}

// joinDetails is what every kind of join has.
type joinDetails struct{ spec join.Spec }

func newJoinNode(kind Kind, n *plan.Join, spec join.Spec, left, right *Node) *Node {
	node := newNode(kind, n, func() string { return joinText(kind, spec, left) }, left, right)
	node.details = &joinDetails{spec: spec}
	return node
}

func joinText(kind Kind, spec join.Spec, left *Node) string {
	name := kindNames[kind]
	if r := left.reader(); r != nil && r.splitRanges != nil {
		name += "(skew=true)"
	}
	buildSide := "BuildRight"
	if spec.BuildLeft {
		buildSide = "BuildLeft"
	}

	keys := bracketed(spec.Left.Keys) + ", " + bracketed(spec.Right.Keys)
	var text string
	switch {
	case kind == KindCartesianProduct:
		text = name
	case len(spec.Left.Keys) == 0:
		text = fmt.Sprintf("%s %s, %s,", name, buildSide, spec.Type)
	case kind == KindSortMergeJoin:
		text = fmt.Sprintf("%s %s, %s,", name, keys, spec.Type)
	default:
		text = fmt.Sprintf("%s %s, %s, %s,", name, keys, spec.Type, buildSide)
	}
	if spec.Residual == nil {
		return strings.TrimSuffix(text, ",")
	}
	return text + " " + spec.Residual.String()
}

// metadata tells the doctor when the rows with NULL keys affect the result, so that it does not advise dropping them.
func (d *joinDetails) metadata() map[string]string {
	if d.spec.NullAware || slices.Contains(d.spec.NullSafe, true) {
		return map[string]string{"nullKeys": "matter"}
	}
	return nil
}
