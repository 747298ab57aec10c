package physical

import (
	"fmt"
	"math/big"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/narrow"
	"vonk/internal/engine/sparkerr"
)

const duration = "duration"

// plan returns the operators of a logical node. They may drop the rows that fail any of the filters.
func (p *planner) plan(logical plan.Node, filters []keyFilter) *Node {
	if r := p.finished[part{node: logical}]; r != nil {
		return p.rebalanced(p.read(r))
	}
	switch n := logical.(type) {
	case *plan.Scan:
		return p.scan(n, nil, filters)
	case *plan.Values:
		return p.values(n)
	case *plan.Range:
		return p.numbers(n)
	case *plan.Project:
		return p.project(n, filters)
	case *plan.Filter:
		return p.filter(n, filters)
	case *plan.Join:
		return p.join(n, filters)
	case *plan.Aggregate:
		return p.aggregate(n, filters)
	case *plan.Window:
		return p.window(n, filters)
	case *plan.GroupLimit:
		return p.groupLimit(n, filters)
	case *plan.Sort:
		return p.sort(n, filters)
	case *plan.Limit:
		return p.limit(n)
	case *plan.Union:
		return p.union(n, filters)
	case *plan.Repartition:
		return p.repartition(n)
	case *plan.Observe:
		return p.observe(n)
	case *plan.MapGroups:
		return p.mapGroups(n)
	case *plan.Write:
		return p.write(n)
	case *plan.Expand:
		node := p.simple(n, "Expand", n.Child, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
			if n.InOrder {
				return narrow.ExpandInOrder(t, n.Rows, n.Child.Output(), in, emit)
			}
			return narrow.Expand(t, n.Rows, n.Child.Output(), in, emit)
		})
		node.layout = node.layout.unkeyed()
		node.order = nil
		node.segmentOrder = nil
		return node
	case *plan.Generate:
		return p.simple(n, "Generate", n.Child, func(t *exec.Task, in exec.Input, emit kernel.Emit) error { return narrow.Generate(t, n, in, emit) })
	case *plan.Sample:
		return p.simple(n, "Sample", n.Child, func(t *exec.Task, in exec.Input, emit kernel.Emit) error { return narrow.Sample(t, n, in, emit) })
	case *plan.MapPartitions:
		node := p.node(n, n.Fn.Node, n.String, p.plan(n.Child, nil))
		node.layout = node.Children[0].layout.unkeyed()
		return p.maps(node, "time in "+n.Fn.Name, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
			return narrow.MapPartitions(t, n, in, emit)
		})
	case *plan.Recursion:
		// The scheduler runs each round as a plan of its own, so these are only ever shown.
		return p.node(n, "UnionLoop", n.String, p.plan(n.Anchor, nil), p.plan(n.Step, nil))
	case *plan.Previous:
		return p.node(n, "UnionLoopRef", n.String)
	}
	panic(sparkerr.Internal("no operator runs %s", logical))
}

func (p *planner) simple(n plan.Node, name string, child plan.Node, op func(*exec.Task, exec.Input, kernel.Emit) error) *Node {
	return p.maps(inPlace(p.node(n, name, n.String, p.plan(child, nil))), duration, op)
}

func (p *planner) leafPartitions(asked int) int {
	if asked > 0 {
		return asked
	}
	if leafParallelism.IsSet(p.conf) {
		return leafParallelism.In(p.conf)
	}
	return p.Cores
}

func (p *planner) leaf(n *Node, partitions int, run func(*exec.Task, int, kernel.Emit) error) *Node {
	n.layout.single = partitions == 1
	return p.runs(n, duration, func(*Stage) (*pipeline, error) { return &pipeline{partitions: partitions, run: run}, nil })
}

func (p *planner) values(n *plan.Values) *Node {
	rows, count := n.Rows.Len, p.leafPartitions(n.Partitions)
	if n.Partitions == 0 {
		count = min(count, max(rows, 1))
	}
	run := max(n.RunLength, 1)
	runs := (rows + run - 1) / run
	start := func(partition int) int { return min(partition*runs/count*run, rows) }
	node := p.node(n, "LocalTableScan", func() string { return "LocalTableScan [" + plan.List(n.Columns) + "]" })
	return p.leaf(node, count, func(t *exec.Task, partition int, emit kernel.Emit) error {
		first := start(partition)
		return t.Chunks(start(partition+1)-first, func(lo, hi int) error { return emit(n.Rows.Slice(t.Arena, first+lo, first+hi)) })
	})
}

func (p *planner) numbers(n *plan.Range) *Node {
	count := p.leafPartitions(n.Partitions)
	// The span of a range need not fit in 64 bits.
	total, rest := new(big.Int).QuoRem(new(big.Int).Sub(big.NewInt(n.End), big.NewInt(n.Start)), big.NewInt(n.Step), new(big.Int))
	if n.End == n.Start || n.End > n.Start != (n.Step > 0) {
		total.SetInt64(0)
	} else if rest.Sign() != 0 {
		total.Add(total, big.NewInt(1))
	}
	before := func(partition int) uint64 {
		rows := new(big.Int).Mul(total, big.NewInt(int64(partition)))
		return rows.Quo(rows, big.NewInt(int64(count))).Uint64()
	}
	node := p.node(n, "Range", func() string { return fmt.Sprintf("Range (%d, %d, step=%d, splits=%d)", n.Start, n.End, n.Step, count) })
	return p.leaf(node, count, func(t *exec.Task, partition int, emit kernel.Emit) error {
		first := before(partition)
		return narrow.Range(t, n, n.Start+int64(first)*n.Step, int64(min(before(partition+1)-first, 1<<62)), emit)
	})
}

func (p *planner) project(n *plan.Project, filters []keyFilter) *Node {
	if slices.ContainsFunc(plan.ExprsOf(n.Items), plan.IsVolatile) {
		filters = nil
	}
	return p.projectOver(n, p.plan(n.Child, throughItems(filters, n.Items)))
}

func (p *planner) projectOver(n *plan.Project, child *Node) *Node {
	exprs, input := plan.ExprsOf(n.Items), child.Columns
	node := inPlace(p.node(n, "Project", n.String, child))
	timer := duration
	project := narrow.Project
	node.layout = node.layout.renamed(n.Items)
	if last := len(exprs) - 1; last >= 0 && isPython(exprs[last]) {
		fn := exprs[last].(*plan.Call).Fn
		node.Name = fn.Python
		timer = "time in " + fn.Name
		project = narrow.ProjectInLargeBatches
		if fn.Stream != nil {
			project = narrow.ProjectStreamed
		}
		node.Text = func() string { return fmt.Sprintf("%s [%s], [%s]", fn.Python, exprs[last], n.Items[last].Column) }
	}
	return p.maps(node, timer, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return project(t, exprs, input, in, emit)
	})
}

func (p *planner) filter(n *plan.Filter, filters []keyFilter) *Node {
	if plan.IsVolatile(n.Cond) {
		filters = nil
	} else if scan, ok := n.Child.(*plan.Scan); ok {
		return p.scan(scan, n, filters)
	}
	input := n.Child.Output()
	return p.maps(inPlace(p.node(n, "Filter", n.String, p.plan(n.Child, filters))), duration, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return narrow.Filter(t, n.Cond, input, in, emit)
	})
}

func (p *planner) union(n *plan.Union, filters []keyFilter) *Node {
	node := p.node(n, "Union", func() string { return "Union" })
	for _, input := range n.Inputs {
		items := plan.Pass(n.Columns)
		for i, col := range input.Output() {
			items[i].Expr = col
		}
		node.Children = append(node.Children, p.plan(input, throughItems(filters, items)))
	}
	return p.runs(node, duration, func(s *Stage) (*pipeline, error) {
		pipes, err := openAll(s, node.Children)
		all := &pipeline{run: func(t *exec.Task, partition int, emit kernel.Emit) error {
			i := 0
			for ; partition >= pipes[i].partitions; i++ {
				partition -= pipes[i].partitions
			}
			return runAs(t, pipes[i], partition, emit)
		}}
		for _, pipe := range pipes {
			all.partitions += pipe.partitions
		}
		return all, err
	})
}
