package narrow

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// ProjectStreamed is Project for a list whose last expression calls a function that has a Stream. The values of the
// other expressions wait in a queue until the function's results for their rows arrive.
func ProjectStreamed(t *exec.Task, exprs []plan.Expr, columns []*plan.Column, in exec.Input, emit kernel.Emit) error {
	others := len(exprs) - 1
	call := exprs[others].(*plan.Call)
	queue := &rowQueue{task: t, emit: emit}
	memory := t.Reserve()
	defer memory.Release()
	stream, err := call.Fn.Stream(t.Context, queue.emitWith)
	if err != nil {
		return err
	}
	err = Project(t, slices.Concat(exprs[:others], call.Args), columns, in, func(batch *vector.Batch) error {
		queue.add(&vector.Batch{Len: batch.Len, Cols: batch.Cols[:others]})
		if err := stream.Push(&vector.Batch{Len: batch.Len, Cols: batch.Cols[others:]}); err != nil {
			return err
		}
		if memory.Resize(queue.bytes) {
			return nil
		}
		if err := stream.Flush(); err != nil {
			return err
		}
		queue.dropSpare()
		return memory.Require(queue.bytes, "Holding the rows that "+call.Fn.Name+" has read ahead")
	})
	if err != nil {
		return err
	}
	return stream.Finish()
}

// rowQueue holds the rows that wait for their results.
type rowQueue struct {
	task    *exec.Task
	emit    kernel.Emit
	waiting []waitingRows
	done    int             // rows of waiting[0] that were emitted
	spare   []*vector.Batch // emptied, to be filled again
	bytes   int64           // of waiting and spare
}

type waitingRows struct {
	*vector.Batch
	file kernel.InputFile
}

func (q *rowQueue) add(rows *vector.Batch) {
	if rows.Len == 0 {
		return
	}
	var copied *vector.Batch
	if last := len(q.spare) - 1; last >= 0 {
		copied = q.spare[last]
		q.spare = q.spare[:last]
		q.bytes -= copied.Size()
		copied.Append(rows)
	} else {
		copied = rows.Clone()
	}
	q.bytes += copied.Size()
	q.waiting = append(q.waiting, waitingRows{copied, q.task.File})
}

func (q *rowQueue) dropSpare() {
	for _, batch := range q.spare {
		q.bytes -= batch.Size()
	}
	q.spare = nil
}

// emitWith emits the oldest rows, each with the next of the results.
func (q *rowQueue) emitWith(results *vector.Batch) error {
	t := q.task
	defer func(current kernel.InputFile) { t.File = current }(t.File)
	for used := 0; used < results.Len; {
		oldest := q.waiting[0]
		count := min(oldest.Len-q.done, results.Len-used)
		t.File = oldest.file
		err := t.Scoped(func() error {
			rows := oldest.Slice(t.Arena, q.done, q.done+count)
			rows.Cols = append(rows.Cols, results.Cols[0].Slice(t.Arena, used, used+count))
			return q.emit(rows)
		})
		if err != nil {
			return err
		}
		used += count
		q.done += count
		if q.done == oldest.Len {
			q.recycleOldest()
		}
	}
	return nil
}

// recycleOldest empties the oldest batch, all of whose rows were emitted, and keeps it as a spare.
func (q *rowQueue) recycleOldest() {
	oldest := q.waiting[0].Batch
	q.waiting[0] = waitingRows{}
	q.waiting = q.waiting[1:]
	q.done = 0

	q.bytes -= oldest.Size()
	oldest.Reset()
	q.bytes += oldest.Size()
	q.spare = append(q.spare, oldest)
}
