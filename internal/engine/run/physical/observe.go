package physical

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/aggregate"
	"vonk/internal/engine/run/exec/narrow"
)

// observation is the states that the tasks of an Observe have left.
type observation struct {
	node   *plan.Observe
	totals *plan.Aggregate

	mu     sync.Mutex
	states map[int][]*vector.Batch // by partition
}

func (p *planner) observe(n *plan.Observe) *Node {
	child := p.plan(n.Child, nil)
	return p.runs(inPlace(p.node(n, "CollectMetrics", n.String, child)), duration, func(s *Stage) (*pipeline, error) {
		o := &observation{node: n, totals: &plan.Aggregate{Child: n.Child, Calls: n.Calls}, states: map[int][]*vector.Batch{}}
		p.observed = append(p.observed, o)
		return over(child, o.run)(s)
	})
}

func (o *observation) run(t *exec.Task, child *pipeline, partition int, emit kernel.Emit) error {
	var stopped error // When a limit stops the rows, those before still count.
	err := aggregate.Partial(t, o.totals, func(add kernel.Emit) error {
		stopped = child.run(t, partition, func(batch *vector.Batch) error {
			if err := add(batch); err != nil {
				return err
			}
			return emit(batch)
		})
		return nil
	}, func(states *vector.Batch) error {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.states[partition] = append(o.states[partition], states.Clone())
		return nil
	})
	return cmp.Or(stopped, err)
}

// Observed reports the row of each Observe that has run.
func (q *Query) Observed(driver *exec.Task, report func(*plan.Observe, *vector.Batch)) error {
	for _, o := range q.observed {
		var states []*vector.Batch
		for _, partition := range slices.Sorted(maps.Keys(o.states)) {
			states = append(states, o.states[partition]...)
		}
		totals := func(emit kernel.Emit) error {
			return aggregate.Final(driver, o.totals, []exec.Input{driver.InputOf(states)}, emit)
		}
		err := narrow.Project(driver, plan.ExprsOf(o.node.Metrics), o.totals.Output(), totals, func(row *vector.Batch) error {
			report(o.node, row.Clone())
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
