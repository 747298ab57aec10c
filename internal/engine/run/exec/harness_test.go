package exec_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/exectest"
	"vonk/internal/engine/run/spill"
)

var seed = flag.Int("seed", 1, "the seed of the operators' input")

// randomTable returns rows with NULLs and many repeated values.
func randomTable(t *testing.T, r *rand.Rand, columns string, rows int) exectest.Table {
	schema := exectest.Schema(t, columns)
	return exectest.Table{Schema: schema, Rows: vectortest.RandomBatch(r, schema.Children(), rows)}
}

// resources is what a task is given. None of it may change a result.
type resources struct {
	name      string
	batchSize int
	isScarce  bool
}

var allResources = []resources{
	{name: "large batches", batchSize: vector.BatchSize},
	{name: "small batches", batchSize: 7},
	{name: "scarce memory", batchSize: 16, isScarce: true},
}

// With these an operator may hold 4 KiB before it spills, and the pool still has room for what cannot spill.
const (
	scarcePool  = 1 << 20
	scarceCores = 128
)

// check is one operator over one plan, and the rows that it must give.
type check struct {
	root      plan.Node
	operator  operator
	want      []string
	anyOrder  bool
	mustSpill bool // when memory is scarce
	// If takesTurns, each form is tried with only one of allResources, which turn chooses. That saves time where
	// many checks run the same code.
	takesTurns bool
	turn       int
}

// run gives every operator of the plan its input in each form, with each of allResources.
func (c check) run(t *testing.T) {
	t.Helper()
	want := slices.Clone(c.want)
	if c.anyOrder {
		slices.Sort(want)
	}
	disk := spill.In(t.TempDir())
	arena := new(vector.Arena)
	for i, given := range allResources {
		for j, form := range vectortest.Forms {
			if c.takesTurns && (j+c.turn)%len(allResources) != i {
				continue
			}
			task := exectest.NewTask(t)
			task.Arena = arena
			task.BatchSize = given.batchSize
			task.Disk = disk
			if given.isScarce {
				task.Pool = memory.NewPool(scarcePool)
				task.Cores = scarceCores
			}
			if err := c.compare(task, form, want); err != nil {
				t.Fatalf("-seed %d, %s, %s: %v", *seed, form, given.name, err)
			}
			if spilled := task.SpilledBytes > 0; (spilled && !given.isScarce) || (!spilled && given.isScarce && c.mustSpill) {
				t.Fatalf("-seed %d, %s, %s: spilled %d bytes", *seed, form, given.name, task.SpilledBytes)
			}
		}
	}
}

func (c check) compare(task *exec.Task, form vectortest.Form, want []string) error {
	defer task.Arena.Release(task.Arena.Mark())
	r := &runner{task: task, form: &form}
	got, err := rowsOf(r, c.operator, c.root)
	task.Close()
	if err != nil {
		return err
	}
	if leaked := task.Pool.Used(); leaked != 0 {
		return fmt.Errorf("%d bytes are still reserved after the task", leaked)
	}
	if c.anyOrder {
		slices.Sort(got)
	}
	return vectortest.Diff(got, want)
}

func rowsOf(r *runner, op operator, root plan.Node) ([]string, error) {
	rows, err := collectChecked(r.task, func(emit kernel.Emit) error { return op(r, root, emit) }, root.Output())
	return vectortest.Rows(rows), err
}

// plainRows runs a plan in the plainest way: flat rows in one batch, with ample memory.
func plainRows(t *testing.T, root plan.Node) []string {
	t.Helper()
	task := exectest.NewTask(t)
	defer task.Close()
	rows, err := rowsOf(&runner{task: task}, (*runner).run, root)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// collectChecked is collect that fails on a batch that is invalid, empty or too long.
func collectChecked(task *exec.Task, in exec.Input, columns []*plan.Column) (*vector.Batch, error) {
	checked := func(emit kernel.Emit) error {
		return in(exec.Validating("the operator", columns, func(batch *vector.Batch) error {
			if batch.Len > task.BatchSize {
				return fmt.Errorf("a batch has %d rows, but the batch size is %d", batch.Len, task.BatchSize)
			}
			return emit(batch)
		}))
	}
	return collect(checked, columns)
}

// reencoded passes rows on in the runner's form. It destroys each batch afterwards, so an operator must have copied what
// it keeps.
func (r *runner) reencoded(in exec.Input, columns []*plan.Column) exec.Input {
	if r.form == nil {
		return in
	}
	return func(emit kernel.Emit) error {
		rows, err := collectChecked(r.task, in, columns)
		if err != nil {
			return err
		}
		for _, batch := range r.form.Encode(vectortest.Rand(*seed), rows) {
			if err := r.task.EmitAll(batch, emit); err != nil {
				return err
			}
			destroy(batch.Cols)
		}
		return nil
	}
}

func destroy(vectors []*vector.Vector) {
	for _, v := range vectors {
		if v == nil || v.Stable {
			continue
		}
		clear(v.Index)
		clear(v.Nulls)
		clear(v.Data)
		clear(v.Heap)
		destroy(v.Children)
		destroy([]*vector.Vector{v.Base})
	}
}
