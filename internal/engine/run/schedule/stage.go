package schedule

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/physical"
	"vonk/internal/engine/sparkerr"
)

// stage is a physical stage that has been submitted.
type stage struct {
	*physical.Stage
	x        *execution
	id       int
	taskType string
	fetched  fetched // guarded by the execution's lock
}

func (x *execution) newStage(opened *physical.Stage, taskType string) *stage {
	x.log.driverMetrics(x)
	x.progress(0, opened.Tasks)
	return &stage{Stage: opened, x: x, id: int(x.stages.Add(1) - 1), taskType: taskType}
}

func (x *execution) progress(done, known int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.done, x.total = x.done+done, x.total+known
	if x.Progress != nil {
		x.Progress(x.done, x.total)
	}
}

// errEnough stops the tasks whose rows a limit does not need.
var errEnough = errors.New("the limit has its rows")

// run runs a stage that emits nothing.
func (s *stage) run(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	return s.logged(func() error {
		s.launch(ctx, nil, func(t *exec.Task) error { return s.Run(t, nil) }, func(_ int, err error) {
			if err != nil {
				cancel(err)
			}
		})
		return context.Cause(ctx)
	})
}

func (s *stage) logged(run func() error) error {
	s.x.running.Store(s.id, s.x)
	defer s.x.running.Delete(s.id)
	info := s.x.log.stageStart(s)
	err := run()
	s.logKeysIfSkewed()
	s.x.log.stageEnd(info, err)
	return err
}

// launch starts the tasks in order, each when it has a core and, if there are permits, one of those.
// It returns when all that it started have ended.
func (s *stage) launch(ctx context.Context, permits <-chan struct{}, body func(*exec.Task) error, ended func(partition int, err error)) {
	var running sync.WaitGroup
	defer running.Wait()
	for partition := 0; partition < s.Tasks && ctx.Err() == nil; partition++ {
		if permits != nil {
			select {
			case <-permits:
			case <-ctx.Done():
				return
			}
		}
		giveBack := s.x.takeCore(ctx)
		if giveBack == nil {
			return
		}
		lendCore := func(wait func()) {
			giveBack()
			wait()
			giveBack = s.x.takeCore(context.WithoutCancel(ctx))
		}
		running.Go(func() {
			defer func() { giveBack() }()
			ended(partition, s.task(ctx, partition, lendCore, body))
			s.x.progress(1, 0)
		})
	}
}

// task runs one task on the core that it has been given.
func (s *stage) task(ctx context.Context, partition int, lendCore func(wait func()), body func(*exec.Task) error) (err error) {
	runtime.LockOSThread() // so that the thread's CPU time is the task's
	defer runtime.UnlockOSThread()
	arena := s.x.arenas.Get().(*vector.Arena)
	defer s.x.arenas.Put(arena)
	defer arena.Release(vector.Mark{})

	t := s.x.newTask(ctx, partition, arena)
	var idle time.Duration
	t.Idle = func(wait func()) {
		defer t.Charge(t.Charge(nil))
		start := time.Now()
		lendCore(wait)
		idle += time.Since(start)
	}
	info := s.x.log.taskStart(s, partition)
	start := time.Now()
	cpu := threadTime()
	t.Stage = s.id
	t.Attempt = info.ID
	t.Properties = s.x.Properties
	defer func() {
		var killed error
		if err != nil {
			killed = context.Cause(ctx)
		}
		s.x.log.taskEnd(s, info, t.Record, time.Since(start)-idle, threadTime()-cpu, err, killed)
	}()
	defer sparkerr.Recover(&err)
	defer t.Close()
	return body(t)
}

func threadTime() time.Duration {
	var spent unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &spent) // It fails only for a clock that does not exist.
	return time.Duration(spent.Nano())
}
