package exec_test

import (
	"fmt"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/aggregate"
	"vonk/internal/engine/run/exec/join"
	"vonk/internal/engine/run/exec/narrow"
	"vonk/internal/engine/run/exec/sorting"
	"vonk/internal/engine/run/exec/window"
)

// runner runs a logical plan in one task, with one operator for each node.
type runner struct {
	task *exec.Task
	form *vectortest.Form // in which each operator gets its input; nil for the form in which it was emitted
}

// operator runs the top node of a plan. Where a node can run in several ways, each way is an operator.
type operator func(r *runner, root plan.Node, emit kernel.Emit) error

func (r *runner) input(node plan.Node) exec.Input {
	return r.reencoded(func(emit kernel.Emit) error { return r.run(node, emit) }, node.Output())
}

func (r *runner) run(node plan.Node, emit kernel.Emit) error {
	t := r.task
	switch node := node.(type) {
	case *plan.Values:
		return t.EmitAll(node.Rows, emit)
	case *plan.Project:
		return narrow.Project(t, plan.ExprsOf(node.Items), node.Child.Output(), r.input(node.Child), emit)
	case *plan.Filter:
		return narrow.Filter(t, node.Cond, node.Child.Output(), r.input(node.Child), emit)
	case *plan.Expand:
		if node.InOrder {
			return narrow.ExpandInOrder(t, node.Rows, node.Child.Output(), r.input(node.Child), emit)
		}
		return narrow.Expand(t, node.Rows, node.Child.Output(), r.input(node.Child), emit)
	case *plan.Generate:
		return narrow.Generate(t, node, r.input(node.Child), emit)
	case *plan.Sample:
		return narrow.Sample(t, node, r.input(node.Child), emit)
	case *plan.Limit:
		if node.Tail {
			return narrow.Tail(t, node.Count, r.input(node.Child), emit)
		}
		return narrow.Limit(t.Arena, node.Offset, node.Count, r.input(node.Child), emit)
	case *plan.Aggregate:
		return aggregate.Complete(t, node, []exec.Input{r.input(node.Child)}, emit)
	case *plan.Sort:
		sorted, err := r.sort(node.Child, node.Keys)
		if err != nil {
			return err
		}
		return sorted.Drain(emit)
	case *plan.Window:
		sorted := &plan.Sort{Child: node.Child, Keys: slices.Concat(plan.Ascending(node.PartitionBy), node.OrderBy)}
		return window.Run(t, node, r.input(sorted), emit)
	case *plan.GroupLimit:
		return window.Limit(t, node, r.input(node.Child), emit)
	case *plan.MapGroups:
		sorted, err := r.sort(node.Inputs[0], plan.Ascending(node.Keys[0]))
		if err != nil {
			return err
		}
		return narrow.MapGroups(t, node, []*sorting.Cursor{sorted}, emit)
	}
	return fmt.Errorf("the test cannot run a %T", node)
}

func (r *runner) sort(node plan.Node, keys []plan.SortKey) (*sorting.Cursor, error) {
	return sorting.Sort(r.task, keys, node.Output(), r.input(node))
}

func twoPhaseAggregate(r *runner, root plan.Node, emit kernel.Emit) error {
	node := root.(*plan.Aggregate)
	partial := func(emit kernel.Emit) error { return aggregate.Partial(r.task, node, r.input(node.Child), emit) }
	return aggregate.Final(r.task, node, []exec.Input{r.reencoded(partial, aggregate.StateColumns(node))}, emit)
}

func topK(r *runner, root plan.Node, emit kernel.Emit) error {
	limit := root.(*plan.Limit)
	sort := limit.Child.(*plan.Sort)
	return sorting.Top(r.task, sort.Keys, sort.Child.Output(), int(limit.Count), r.input(sort.Child), emit)
}

func projectInLargeBatches(r *runner, root plan.Node, emit kernel.Emit) error {
	node := root.(*plan.Project)
	return narrow.ProjectInLargeBatches(r.task, plan.ExprsOf(node.Items), node.Child.Output(), r.input(node.Child), emit)
}

// joinSpec takes the equalities of a join's condition as its keys.
func joinSpec(node *plan.Join, buildLeft bool) join.Spec {
	spec := join.Spec{Type: node.Type, NullAware: node.NullAware, BuildLeft: buildLeft}
	spec.Left.Columns = node.Left.Output()
	spec.Right.Columns = node.Right.Output()
	var residual []plan.Expr
	for _, cond := range plan.Conjuncts(node.Cond) {
		left, right, ok := estimate.Equality(cond, plan.SetOf(spec.Left.Columns), plan.SetOf(spec.Right.Columns))
		if !ok {
			residual = append(residual, cond)
			continue
		}
		spec.Left.Keys = append(spec.Left.Keys, left)
		spec.Right.Keys = append(spec.Right.Keys, right)
		spec.NullSafe = append(spec.NullSafe, plan.OpOf(cond) == kernel.OpNullSafeEqual)
	}
	spec.Residual = plan.And(residual...)
	return spec
}

func broadcastJoin(buildLeft bool) operator {
	return func(r *runner, root plan.Node, emit kernel.Emit) error {
		node := root.(*plan.Join)
		spec := joinSpec(node, buildLeft)
		build, probe := node.Right, node.Left
		if buildLeft {
			build, probe = probe, build
		}
		rows, err := collect(r.input(build), build.Output())
		if err != nil {
			return err
		}
		table, err := join.Build(r.task.Context, spec, rows)
		if err != nil {
			return err
		}
		matched, err := join.Probe(r.task, spec, table, r.input(probe), emit)
		if err != nil || !spec.HasTail() {
			return err
		}
		return join.Tail(r.task, spec, table, matched, 0, table.Len, emit)
	}
}

func shuffledHashJoin(buildLeft bool) operator {
	return func(r *runner, root plan.Node, emit kernel.Emit) error {
		node := root.(*plan.Join)
		return join.NewLocal(r.task, joinSpec(node, buildLeft)).Join(r.input(node.Left), r.input(node.Right), emit)
	}
}

func sortMergeJoin(r *runner, root plan.Node, emit kernel.Emit) error {
	node := root.(*plan.Join)
	spec := joinSpec(node, false)
	left, err := r.sort(node.Left, plan.Ascending(spec.Left.Keys))
	if err != nil {
		return err
	}
	right, err := r.sort(node.Right, plan.Ascending(spec.Right.Keys))
	if err != nil {
		return err
	}
	return join.NewLocal(r.task, spec).Merge(left, right, emit)
}

// collect copies all the rows of an input into one batch.
func collect(in exec.Input, columns []*plan.Column) (*vector.Batch, error) {
	rows := vector.NewBatch(nil, plan.TypesOf(columns), 0)
	err := in(func(batch *vector.Batch) error {
		rows.Append(batch)
		return nil
	})
	return rows, err
}
