package narrow

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// A call of a Python worker costs a fifth of a millisecond, however few its rows. Eight batches a call
// spare the ETL suite's light UDF a fifth of its time.
const (
	gatheredBatches = 8
	gatheredBytes   = 4 << 20
)

// ProjectInLargeBatches is Project for an expression that is dear to call, which so gets many rows at once.
// Their number doubles from call to call, so that a query that wants few waits for few.
func ProjectInLargeBatches(t *exec.Task, exprs []plan.Expr, columns []*plan.Column, in exec.Input, emit kernel.Emit) error {
	gathered := func(compute kernel.Emit) error {
		pending := vector.NewBatch(nil, plan.TypesOf(columns), 0)
		memory := t.Reserve()
		defer memory.Release()
		var file kernel.InputFile // of the pending rows
		wanted := 0
		flush := func() error {
			if pending.Len == 0 {
				return nil
			}
			current := t.File
			t.File, wanted = file, min(2*pending.Len, gatheredBatches*t.BatchSize)
			err := t.Scoped(func() error { return compute(pending) })
			t.File = current
			pending.Reset()
			return err
		}
		err := in(func(batch *vector.Batch) error {
			if t.File != file {
				if err := flush(); err != nil {
					return err
				}
			}
			file = t.File
			pending.Append(batch)
			if memory.Resize(pending.Size()) && pending.Len < wanted && pending.Bytes() < gatheredBytes {
				return nil
			}
			return flush()
		})
		if err != nil {
			return err
		}
		return flush()
	}
	return Project(t, exprs, columns, gathered, func(batch *vector.Batch) error { return t.EmitAll(batch, emit) })
}
