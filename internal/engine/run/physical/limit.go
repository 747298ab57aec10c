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

// Up to this many rows, keeping the best so far beats sorting all. It shows in the plan, so tests cannot shrink it.
const maxTopRows = 100_000

// allRows is a count of rows that has no limit.
const allRows = -1

// rowsNeeded returns how many rows a limit takes from its input, those that it skips included, or allRows.
func rowsNeeded(n *plan.Limit) int64 {
	if n.Count < 0 {
		return allRows
	}
	return n.Offset + min(n.Count, math.MaxInt64-n.Offset)
}

// topSortOf returns the sort under a limit if the two can run as a KindTop, and otherwise nil.
func topSortOf(n *plan.Limit) *plan.Sort {
	sort, ok := n.Child.(*plan.Sort)
	if !ok || !sort.Global || n.Tail {
		return nil
	}
	if rows := rowsNeeded(n); rows <= 0 || rows > maxTopRows {
		return nil
	}
	return sort
}

// limitStrategy is one way to run a limit.
type limitStrategy struct {
	localKind, globalKind Kind
	input                 plan.Node
	order                 []plan.SortKey // of the result
	arguments             func() string  // for explain
	// keep drops the rows that cannot be in the result. It serves for each partition, and again for what they leave.
	keep operator
}

func limitStrategyOf(n *plan.Limit) limitStrategy {
	strategy := limitStrategy{
		localKind:  KindLocalLimit,
		globalKind: KindGlobalLimit,
		input:      n.Child,
		arguments:  func() string { return fmt.Sprint(" ", n.Count) },
		keep:       keepFirst(n),
	}
	if sort := topSortOf(n); sort != nil {
		strategy.localKind, strategy.globalKind = KindTop, KindTop
		strategy.input = sort.Child
		strategy.order = sort.Keys
		strategy.arguments = func() string {
			return fmt.Sprintf("(limit=%d, orderBy=%s, output=%s)", rowsNeeded(n), bracketed(sort.Keys), bracketed(n.Output()))
		}
		strategy.keep = func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
			return sorting.Top(t, sort.Keys, sort.Child.Output(), int(rowsNeeded(n)), in, emit)
		}
	} else if n.Tail {
		strategy.localKind, strategy.globalKind = KindCollectTail, KindCollectTail
		strategy.keep = func(t *exec.Task, in exec.Input, emit kernel.Emit) error { return narrow.Tail(t, n.Count, in, emit) }
	}
	return strategy
}

func keepFirst(n *plan.Limit) operator {
	return func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return narrow.Limit(t.Arena, 0, rowsNeeded(n), in, emit)
	}
}

// limit limits each partition, brings what is left together, and limits that.
func (p *planner) limit(n *plan.Limit) *Node {
	strategy := limitStrategyOf(n)
	text := func() string {
		text := kindNames[strategy.globalKind] + strategy.arguments()
		if n.Offset > 0 {
			text += fmt.Sprint(", offset=", n.Offset)
		}
		return text
	}
	node := newNode(strategy.globalKind, n, text, p.limitCandidates(n, strategy))
	node.distribution.single = true
	node.order = strategy.order

	return p.runsOperator(node, duration, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		kept := func(emit kernel.Emit) error { return strategy.keep(t, in, emit) }
		return narrow.Limit(t.Arena, n.Offset, allRows, kept, emit)
	})
}

// limitCandidates returns, in one partition, the rows that may be in the result of a limit.
func (p *planner) limitCandidates(n *plan.Limit, strategy limitStrategy) *Node {
	if r := p.finished[partialRowsOf(n)]; r != nil {
		return p.read(r)
	}
	child := p.plan(strategy.input, nil)
	if child.distribution.isSingle() {
		return child
	}
	local := newNode(strategy.localKind, n, func() string { return kindNames[strategy.localKind] + strategy.arguments() }, child)
	local.role = "local"
	return p.exchange(partialRowsOf(n), p.runsOperator(local, duration, strategy.keep), toOnePartition)
}

// PlanResult is Plan for rows that go to the client. A limit at the root then needs no exchange: if one is returned, the
// scheduler applies it to the partitions in order, and starts no more of them than it takes.
func (q *Query) PlanResult(logical plan.Node) (*Node, *plan.Limit) {
	projects, below := peelProjects(logical)
	n, ok := below.(*plan.Limit)
	if !ok || n.Tail || topSortOf(n) != nil {
		return q.Plan(logical), nil
	}
	if n.Offset > 0 && len(projects) > 0 { // They would be computed for the skipped rows too, and might fail on one.
		return q.Plan(logical), nil
	}

	p := q.newPlanner()
	node := newNode(KindCollectLimit, n, func() string { return fmt.Sprint("CollectLimit ", n.Count) }, p.plan(n.Child, nil))
	p.runsOperator(node, duration, keepFirst(n))
	for _, project := range slices.Backward(projects) {
		node = p.projectOver(project, node)
	}
	return node, n
}

// peelProjects returns the Projects at the top of a plan that have nothing volatile, outermost first, and the node below them.
func peelProjects(n plan.Node) (projects []*plan.Project, below plan.Node) {
	for {
		project, ok := n.(*plan.Project)
		if !ok || hasVolatile(plan.ExprsOf(project.Items)) {
			return projects, n
		}
		projects = append(projects, project)
		n = project.Child
	}
}
