package schedule

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/narrow"
	"vonk/internal/engine/run/physical"
	"vonk/internal/engine/sparkerr"
)

// collect runs a plan and emits its rows in the order of their partitions.
func (x *execution) collect(logical plan.Node, main bool, emit kernel.Emit) (*physical.Node, error) {
	var limit *plan.Limit
	last, err := x.lastStage(func() (root *physical.Node) {
		root, limit = x.planned.PlanResult(logical)
		return root
	}, main)
	if err != nil {
		return nil, err
	}
	s := x.newStage(last, "ResultTask")
	if _, writes := logical.(*plan.Write); writes {
		return last.Root, s.run(x.ctx)
	}
	return last.Root, s.logged(func() error {
		if limit == nil {
			return s.stream(false, emit)
		}
		return narrow.Limit(nil, limit.Offset, limit.Count, func(emit kernel.Emit) error { return s.stream(true, emit) }, emit)
	})
}

// A task runs this far ahead of the client, and then waits without its core.
const (
	aheadBytes   = 4 << 20
	aheadBatches = 256
)

// outbox is the rows of one task on their way to the client.
type outbox struct {
	batches chan *vector.Batch
	bytes   atomic.Int64
	taken   chan struct{} // signals that a batch has left
	err     error         // set before batches is closed
}

func (o *outbox) put(t *exec.Task, batch *vector.Batch) error {
	for (o.bytes.Load() > aheadBytes || len(o.batches) == aheadBatches) && t.Err() == nil {
		t.Idle(func() {
			select {
			case <-o.taken:
			case <-t.Done():
			}
		})
	}
	if err := t.Err(); err != nil {
		return err
	}
	batch = batch.Clone()
	t.ResultBytes += batch.Bytes()
	o.bytes.Add(batch.Bytes())
	o.batches <- batch
	return nil
}

// stream emits a stage's rows in order. If only the first are wanted it starts one task, and then more
// and more, and a failure counts only when the rows before it were not enough.
func (s *stage) stream(onlyFirst bool, emit kernel.Emit) (err error) {
	ctx, cancel := context.WithCancelCause(s.x.ctx)
	var launcher sync.WaitGroup
	defer launcher.Wait()
	defer cancel(errEnough)
	defer sparkerr.Recover(&err)

	outboxes := make([]func() *outbox, s.Tasks)
	for i := range outboxes {
		outboxes[i] = sync.OnceValue(func() *outbox {
			return &outbox{batches: make(chan *vector.Batch, aheadBatches), taken: make(chan struct{}, 1)}
		})
	}
	window, ahead := 2*s.x.Cores+1, 0
	permits := make(chan struct{}, window)
	widen := func(to int) {
		for ; ahead < min(to, window); ahead++ {
			permits <- struct{}{}
		}
	}
	launcher.Go(func() {
		s.launch(ctx, permits, func(t *exec.Task) error {
			o := outboxes[t.Partition]()
			return s.Run(t, func(batch *vector.Batch) error { return o.put(t, batch) })
		}, func(partition int, err error) {
			o := outboxes[partition]()
			o.err = err
			if err != nil && !onlyFirst {
				cancel(err)
			}
			close(o.batches)
		})
	})
	for partition := range s.Tasks {
		widen(1 + 2*partition)
		if !onlyFirst {
			widen(window)
		}
		if err := outboxes[partition]().drain(ctx, emit); err != nil {
			return err
		}
		outboxes[partition], ahead = nil, ahead-1
	}
	return nil
}

func (o *outbox) drain(ctx context.Context, emit kernel.Emit) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case batch, more := <-o.batches:
			if !more {
				if errors.Is(o.err, context.Canceled) {
					return cmp.Or(context.Cause(ctx), o.err)
				}
				return o.err
			}
			o.bytes.Add(-batch.Bytes())
			select {
			case o.taken <- struct{}{}:
			default:
			}
			if err := emit(batch); err != nil {
				return err
			}
		}
	}
}
