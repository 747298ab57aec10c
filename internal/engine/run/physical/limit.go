package physical

import (
	"fmt"
	"math"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/narrow"
	"vonk/internal/engine/run/exec/sorting"
)

// Up to this many rows, keeping the best so far beats sorting all.
const maxTop = 100_000

// reach returns how many rows a limit looks at, or -1 for all.
func reach(n *plan.Limit) int64 {
	if n.Count < 0 {
		return -1
	}
	return n.Offset + min(n.Count, math.MaxInt64-n.Offset)
}

func topOf(n *plan.Limit) *plan.Sort {
	if sort, ok := n.Child.(*plan.Sort); ok && sort.Global && !n.Tail && reach(n) > 0 && reach(n) <= maxTop {
		return sort
	}
	return nil
}

type operator = func(*exec.Task, exec.Input, kernel.Emit) error

// limit limits each partition, brings what is left together, and limits that.
func (p *planner) limit(n *plan.Limit) *Node {
	input, names := n.Child, [2]string{"LocalLimit", "GlobalLimit"}
	detail := fmt.Sprintf(" %d", n.Count)
	local := limiter(n)
	var order []plan.SortKey
	if sort := topOf(n); sort != nil {
		input = sort.Child
		order = sort.Keys
		names = [2]string{"TakeOrderedAndProject", "TakeOrderedAndProject"}
		detail = fmt.Sprintf("(limit=%d, orderBy=[%s], output=[%s])", reach(n), plan.List(sort.Keys), plan.List(n.Output()))
		local = func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
			return sorting.Top(t, sort.Keys, input.Output(), int(reach(n)), in, emit)
		}
	} else if n.Tail {
		names = [2]string{"CollectTail", "CollectTail"}
		local = func(t *exec.Task, in exec.Input, emit kernel.Emit) error { return narrow.Tail(t, n.Count, in, emit) }
	}
	var child *Node
	if p.finished[part{n, true}] == nil {
		child = p.plan(input, nil)
	}
	if child == nil || !child.layout.isSingle() {
		child = p.through(part{n, true}, toOne, func() *Node {
			each := p.node(n, names[0], func() string { return names[0] + detail }, child)
			each.role = "local"
			return p.maps(each, duration, local)
		})
	}
	node := p.node(n, names[1], func() string {
		if n.Offset > 0 {
			return fmt.Sprintf("%s%s, offset=%d", names[1], detail, n.Offset)
		}
		return names[1] + detail
	}, child)
	node.layout.single, node.order = true, order
	return p.maps(node, duration, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return narrow.Limit(t.Arena, n.Offset, -1, func(emit kernel.Emit) error { return local(t, in, emit) }, emit)
	})
}

// PlanResult is Plan for rows that go to the client. A limit at the root needs no exchange then: if one
// is returned, the scheduler applies it to the partitions in order, and starts no more than it takes.
func (q *Query) PlanResult(logical plan.Node) (*Node, *plan.Limit) {
	var above []*plan.Project
	below := logical
	for project, ok := below.(*plan.Project); ok && !slices.ContainsFunc(plan.ExprsOf(project.Items), plan.IsVolatile); project, ok = below.(*plan.Project) {
		above, below = append(above, project), project.Child
	}
	n, ok := below.(*plan.Limit)
	if !ok || n.Tail || topOf(n) != nil || (n.Offset > 0 && len(above) > 0) {
		return q.Plan(logical), nil
	}
	p := q.planner()
	node := p.maps(p.node(n, "CollectLimit", func() string { return fmt.Sprint("CollectLimit ", n.Count) }, p.plan(n.Child, nil)), duration, limiter(n))
	for _, project := range slices.Backward(above) {
		node = p.projectOver(project, node)
	}
	return node, n
}

func limiter(n *plan.Limit) operator {
	return func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return narrow.Limit(t.Arena, 0, reach(n), in, emit)
	}
}
