package narrow

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// A call of a Python worker costs a fifth of a millisecond, however few its rows. With eight batches in each call, the
// light UDF of the ETL benchmark in bench/ takes a fifth less time. The limit in bytes bounds the memory for wide rows.
const (
	batchesPerCall = 8
	bytesPerCall   = 4 << 20
)

// ProjectInLargeBatches is Project for an expression that is expensive to call, and so should get many rows at once.
// Their number doubles from call to call, so that a query that wants few rows does not wait for many.
func ProjectInLargeBatches(t *exec.Task, exprs []plan.Expr, columns []*plan.Column, in exec.Input, emit kernel.Emit) error {
	large := func(compute kernel.Emit) error { return coalesceBatches(t, columns, in, compute) }
	return Project(t, exprs, columns, large, func(batch *vector.Batch) error { return t.EmitAll(batch, emit) })
}

// coalesceBatches joins consecutive batches that come from the same file, since input_file_name has one value for a batch.
func coalesceBatches(t *exec.Task, columns []*plan.Column, in exec.Input, emit kernel.Emit) error {
	memory := t.Reserve()
	defer memory.Release()
	pending := vector.NewBatch(nil, plan.TypesOf(columns), 0)
	var pendingFile kernel.InputFile
	wantedRows := 0

	flush := func() error {
		if pending.Len == 0 {
			return nil
		}
		wantedRows = min(2*pending.Len, batchesPerCall*t.BatchSize)
		currentFile := t.File
		t.File = pendingFile
		err := t.Scoped(func() error { return emit(pending) })
		t.File = currentFile
		pending.Reset()
		return err
	}
	err := in(func(batch *vector.Batch) error {
		if t.File != pendingFile {
			if err := flush(); err != nil {
				return err
			}
		}
		pendingFile = t.File
		pending.Append(batch)
		if memory.Resize(pending.Size()) && pending.Len < wantedRows && pending.Bytes() < bytesPerCall {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
