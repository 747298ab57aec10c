package schedule_test

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/schedule"
	"vonk/internal/engine/run/spill"
	"vonk/internal/engine/server/application"
	"vonk/internal/engine/server/command"
	"vonk/internal/engine/server/session"
	"vonk/internal/eventlog"
)

const (
	ample = 1 << 30
	tight = 3 << 20
)

// rig is an engine whose disk and event log a test can watch.
type rig struct {
	*session.Session
	t    *testing.T
	host *session.Host
	disk *disk

	mu  sync.Mutex
	log [][]byte
}

func newRig(t *testing.T, memory int64, settings ...string) *rig {
	t.Helper()
	r := &rig{t: t, disk: &disk{open: spill.In(t.TempDir())}}
	c, err := conf.Conf{}.With("spark.sql.warehouse.dir", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	engine := schedule.NewEngine(schedule.Options{Cores: 2, MemoryBytes: memory, Disk: r.disk.create, Log: r})
	t.Cleanup(engine.Close)
	r.host = session.NewHost(&application.Application{Engine: engine, Settings: c})
	r.Session = r.host.NewSession()
	for _, setting := range settings {
		r.must("SET " + setting)
	}
	return r
}

func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.log = append(r.log, bytes.Clone(line))
	return len(line), nil
}

// answer is a result's number of rows, and a hash of them that ignores their order and one that does not.
type answer struct{ rows, set, sequence uint64 }

func (a answer) hasRowsOf(other answer) bool { return a.rows == other.rows && a.set == other.set }

func ask(ctx context.Context, s *session.Session, sql string) (a answer, _ error) {
	result, err := command.SQL(ctx, s, sql)
	if err != nil {
		return a, err
	}
	_, err = s.Run(ctx, result.Plan, func(batch *vector.Batch) error {
		for _, h := range vector.HashRows(nil, batch.Cols, batch.Len) {
			a = answer{a.rows + 1, a.set + h, vector.Mix(a.sequence, h)}
		}
		return nil
	})
	return a, err
}

func (r *rig) must(sql string) answer {
	r.t.Helper()
	a, err := ask(r.t.Context(), r.Session, sql)
	if err != nil {
		r.t.Fatalf("%s: %v", sql, err)
	}
	return a
}

// events runs a statement and returns what it logged.
func (r *rig) events(sql string) (events []eventlog.Event) {
	r.t.Helper()
	r.log = nil
	r.must(sql)
	for _, line := range r.log {
		event, err := new(eventlog.Decoder).Decode(bytes.TrimSpace(line))
		if err != nil {
			r.t.Fatalf("%s: %v", line, err)
		}
		events = append(events, event)
	}
	return events
}

func eventsOf[E eventlog.Event](events []eventlog.Event) (found []E) {
	for _, event := range events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// finalPlan runs a query and returns the lines of the plan that ran.
func (r *rig) finalPlan(sql string) string {
	r.t.Helper()
	updates := eventsOf[*eventlog.SQLUpdate](r.events(sql))
	return drawLoggedPlan(updates[len(updates)-1].Plan)
}

func drawLoggedPlan(root *eventlog.PlanNode) string {
	line := func(n *eventlog.PlanNode) string { return n.Text }
	return plan.DrawTree(root, line, func(n *eventlog.PlanNode) []*eventlog.PlanNode { return n.Children })
}

func (r *rig) checkNothingLeft() {
	r.t.Helper()
	if reserved, files := r.host.Engine.Reserved(), r.disk.files.Load(); reserved != 0 || files != 0 {
		r.t.Errorf("%d bytes are still reserved, and %d files open", reserved, files)
	}
}

var errDiskFull = errors.New("no space left on device")

// disk counts its files and its calls, and fails every call from the failAt-th on.
type disk struct {
	open                 spill.Disk
	files, calls, failAt atomic.Int64
}

func (d *disk) call() error {
	if n, at := d.calls.Add(1), d.failAt.Load(); at > 0 && n >= at {
		return errDiskFull
	}
	return nil
}

func (d *disk) create() (spill.Handle, error) {
	if err := d.call(); err != nil {
		return nil, err
	}
	handle, err := d.open()
	d.files.Add(1)
	return &file{Handle: handle, disk: d}, err
}

type file struct {
	spill.Handle
	disk   *disk
	closed sync.Once
}

func (f *file) ReadAt(p []byte, at int64) (int, error) {
	if err := f.disk.call(); err != nil {
		return 0, err
	}
	return f.Handle.ReadAt(p, at)
}

func (f *file) WriteAt(p []byte, at int64) (int, error) {
	if err := f.disk.call(); err != nil {
		return 0, err
	}
	return f.Handle.WriteAt(p, at)
}

func (f *file) Close() error {
	f.closed.Do(func() { f.disk.files.Add(-1) })
	return f.Handle.Close()
}
