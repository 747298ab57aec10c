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

// observation aggregates the rows that pass through an Observe: partially in each task, and finally in the driver.
type observation struct {
	node   *plan.Observe
	totals *plan.Aggregate

	mu     sync.Mutex
	states map[int][]*vector.Batch // by partition
}

func (p *planner) observe(n *plan.Observe) *Node {
	child := p.plan(n.Child, nil)
	return p.runsPipeline(newInPlaceNode(KindObserve, n, n.String, child), duration, func(s *Stage) (*pipeline, error) {
		o := &observation{node: n, totals: &plan.Aggregate{Child: n.Child, Calls: n.Calls}, states: map[int][]*vector.Batch{}}
		p.observations = append(p.observations, o)
		return perPartition(child, o.run)(s)
	})
}

func (o *observation) run(t *exec.Task, child *pipeline, partition int, emit kernel.Emit) error {
	var stopped error // The aggregate must not see it: when a limit stops the rows, those before still count.
	passRows := func(observe kernel.Emit) error {
		stopped = child.run(t, partition, func(batch *vector.Batch) error {
			if err := observe(batch); err != nil {
				return err
			}
			return emit(batch)
		})
		return nil
	}
	keepStates := func(states *vector.Batch) error {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.states[partition] = append(o.states[partition], states.Clone())
		return nil
	}
	err := aggregate.Partial(t, o.totals, passRows, keepStates)
	return cmp.Or(stopped, err)
}

// Observed reports the row of each Observe that has run.
func (q *Query) Observed(driver *exec.Task, report func(*plan.Observe, *vector.Batch)) error {
	for _, o := range q.observations {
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
