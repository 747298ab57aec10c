package physical_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/exectest"
	"vonk/internal/engine/run/physical"
	"vonk/internal/engine/run/shuffle"
	"vonk/internal/engine/run/spill"
)

// outerJoin has 5 partitions that probe, and 2 for its tail.
const outerJoin = "SELECT a.id, b.id AS x FROM range(5000) a LEFT JOIN range(0, 60000, 12, 5) b ON a.id = b.id"

// rig is a scheduler with one core, which can start tasks in any order.
type rig struct {
	t       *testing.T
	query   *physical.Query
	logical plan.Node
	driver  *exec.Task
}

func newRig(t *testing.T, sql string) *rig {
	var lastID atomic.Int64
	resources := physical.Resources{
		Cores:        2,
		Pool:         memory.NewPool(1 << 30),
		Disk:         spill.In(t.TempDir()),
		Space:        &shuffle.Space{},
		NextMetricID: func() int64 { return lastID.Add(1) },
	}
	r := &rig{t: t, query: physical.NewQuery(t.Context(), resources, conf.Conf{}), driver: exectest.NewTask(t)}
	r.logical = plan.Transform(exectest.Bind(t, sql, nil), func(n plan.Node) plan.Node {
		join, ok := n.(*plan.Join)
		if !ok {
			return n
		}
		hinted := *join
		hinted.LeftHint = plan.Broadcast
		return &hinted
	})
	t.Cleanup(r.query.Close)
	t.Cleanup(r.driver.Close)
	return r
}

// lastStage runs every exchange, and returns the stage that is left.
func (r *rig) lastStage() *physical.Stage {
	for {
		root := r.query.Plan(r.logical)
		ready := physical.Ready(root)
		if len(ready) == 0 {
			return physical.ResultStage(root)
		}
		r.run(r.query.ExchangeStage(ready[0]), inOrder)
		r.query.Finish(ready[0])
	}
}

func inOrder([]int) {}

// run takes a stage through its phases, and returns its rows by partition. It starts the tasks in the order that arrange leaves.
func (r *rig) run(s *physical.Stage, arrange func([]int)) []string {
	r.t.Helper()
	for _, step := range s.Before {
		if err := step(r.driver); err != nil {
			r.t.Fatal(err)
		}
	}
	if err := s.Open(r.driver); err != nil {
		r.t.Fatal(err)
	}
	order := make([]int, s.Tasks)
	for task := range order {
		order[task] = task
	}
	arrange(order)

	var core sync.Mutex
	lend := func(wait func()) {
		core.Unlock()
		defer core.Lock()
		wait()
	}
	rows := make([][]string, s.Tasks)
	var running sync.WaitGroup
	for _, task := range order {
		core.Lock()
		running.Go(func() {
			defer core.Unlock()
			defer s.TaskEnded(task)
			if s.IsHeldBack(task) {
				lend(func() { s.AwaitRelease(r.t.Context(), task) })
			}
			t := exectest.NewTask(r.t)
			defer t.Close()
			t.Partition = task
			t.Idle = lend
			err := s.Run(t, func(batch *vector.Batch) error {
				rows[task] = append(rows[task], vectortest.Rows(batch)...)
				return nil
			})
			if err != nil {
				r.t.Error(err)
			}
		})
	}
	running.Wait()
	return slices.Concat(rows...)
}

func TestTasksMayStartInAnyOrder(t *testing.T) {
	union := outerJoin + " UNION ALL SELECT id, id FROM range(7) UNION ALL " + outerJoin
	queries := map[string]int{
		outerJoin: 5000,
		union:     10007,
		"SELECT c.id, x FROM range(6000) c LEFT JOIN (" + outerJoin + ") j ON c.id = j.id": 6000,
	}
	for sql, rowCount := range queries {
		plain := newRig(t, sql)
		want := plain.run(plain.lastStage(), inOrder)
		if len(want) != rowCount {
			t.Fatalf("%s: got %d rows, want %d", sql, len(want), rowCount)
		}

		for _, partitions := range []int{1, 2, 3, 4, 6, 100} {
			random := vectortest.Rand(partitions)
			shuffled := func(order []int) {
				random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			}
			for _, arrange := range []func([]int){slices.Reverse[[]int], shuffled} {
				r := newRig(t, fmt.Sprintf("SELECT /*+ COALESCE(%d) */ * FROM (%s)", partitions, sql))
				if err := vectortest.Diff(r.run(r.lastStage(), arrange), want); err != nil {
					t.Errorf("%s in %d partitions: %v", sql, partitions, err)
				}
			}
		}
	}
}

func TestATaskThatAlsoProbesIsNotHeldBack(t *testing.T) {
	for partitions, want := range map[int][]int{7: {5, 6}, 4: {3}, 2: nil} {
		r := newRig(t, fmt.Sprintf("SELECT /*+ COALESCE(%d) */ * FROM (%s)", partitions, outerJoin))
		s := r.lastStage()
		var heldBack []int
		r.run(s, func(tasks []int) {
			heldBack = slices.DeleteFunc(slices.Clone(tasks), func(task int) bool { return !s.IsHeldBack(task) })
		})
		if !slices.Equal(heldBack, want) {
			t.Errorf("of %d tasks, %v are held back, want %v", partitions, heldBack, want)
		}
	}
}

func TestPhasesCanBeCancelled(t *testing.T) {
	r := newRig(t, outerJoin)
	s := r.lastStage()
	if len(s.Before) != 1 {
		t.Fatalf("%d steps come before the tasks, want one build", len(s.Before))
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	cancelled := exectest.NewTask(t)
	defer cancelled.Close()
	cancelled.Context.Context = ctx
	if err := s.Before[0](cancelled); !errors.Is(err, context.Canceled) {
		t.Errorf("the build gave %v", err)
	}

	r.run(s, func(tasks []int) { s.AwaitRelease(ctx, len(tasks)-1) }) // It returns, though no task has run.
}
