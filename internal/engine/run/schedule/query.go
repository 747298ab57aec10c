package schedule

import (
	"context"
	"sync"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/optimize"
	"vonk/internal/engine/run/cache"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/physical"
	"vonk/internal/engine/run/spill"
	"vonk/internal/engine/sparkerr"
)

// Query is an analyzed plan, with what the log says of it.
type Query struct {
	Plan plan.Node
	Env  *function.Env

	Description string // the user's job description or SQL text; may be empty
	CallSite    string // such as "collect at job.py:42"
	Tags        []string
	Group       string
	// Properties are the script's local properties, for its Python functions. They are never logged.
	Properties map[string]string

	// Progress, if set, is told of the tasks that are done and known, from any goroutine.
	Progress func(done, total int)
	// Presence, if set, says whether the query's client is connected.
	Presence *Presence
	// Ran, if set, gets the first and last plan of an adaptive query, and has Explain show them.
	Ran *Ran
}

// Result is what a query reports besides its rows.
type Result struct {
	Observed []Observation
}

// Observation is the one row of a plan.Observe.
type Observation struct {
	Node *plan.Observe
	Row  *vector.Batch
}

// execution is a running query.
type execution struct {
	*Engine
	Query
	ctx     context.Context
	cancel  context.CancelCauseFunc
	id      int64
	log     *eventLog
	planned *physical.Query
	driver  *exec.Task // does the work between stages; what is deferred to it ends with the query

	values       map[plan.Digest]*plan.Literal // of the scalar subqueries that have run
	subqueries   []*physical.Node              // as they ran
	logged       int                           // the metrics that the log has heard of
	unloggedKeys sync.Map                      // the heavy keys of exchanges, by the id of the stage that wrote them

	mu          sync.Mutex
	done, total int // tasks
}

func (e *Engine) newExecution(ctx context.Context, q Query) *execution {
	x := &execution{Engine: e, Query: q, planned: physical.NewQuery(ctx, e.resources, q.Env.Conf), values: map[plan.Digest]*plan.Literal{}}
	x.log = e.log.under(q.Env.Conf)
	x.ctx, x.cancel = context.WithCancelCause(ctx)
	arena := e.arenas.Get().(*vector.Arena)
	x.driver = x.newTask(x.ctx, 0, arena)
	x.driver.Defer(func() {
		x.cancel(nil)
		arena.Release(vector.Mark{})
		e.arenas.Put(arena)
	})
	x.driver.Idle = func(wait func()) { wait() }
	x.driver.Defer(x.planned.Close)
	return x
}

func (x *execution) newTask(ctx context.Context, partition int, arena *vector.Arena) *exec.Task {
	t := &exec.Task{
		Context: &kernel.Context{Context: ctx, Arena: arena, Partition: partition}, Record: &exec.Record{},
		BatchSize: conf.BatchSize.In(x.Env.Conf), Cores: x.Cores, Pool: x.resources.Pool, Disk: x.resources.Disk,
	}
	t.Untimed = func() func() {
		timer := t.Charge(nil)
		return func() { t.Charge(timer) }
	}
	return t
}

func (x *execution) optimized(n plan.Node) (plan.Node, error) {
	n, err := optimize.Optimize(n, x.Env, eval.Compile)
	if err != nil {
		return nil, err
	}
	return physical.Prepare(n), nil
}

// execute runs a query as one SQL execution of the log. Its body gets the optimized plan, with caches
// filled and subqueries replaced by their values, and returns the operators that ran.
func (e *Engine) execute(ctx context.Context, q Query, body func(*execution, plan.Node) (*physical.Node, error)) (err error) {
	defer sparkerr.Recover(&err)
	x := e.newExecution(ctx, q)
	defer x.driver.Close()
	logical, err := x.optimized(e.Cache.Substitute(ctx, q.Plan))
	if err != nil {
		return err
	}
	x.id = e.executions.Add(1) - 1
	var initial *physical.Node
	if x.log.isOn() || q.Ran != nil {
		initial = x.initial(logical)
	}
	if x.log.isOn() {
		x.log.queryStart(x, initial)
		x.logged = x.planned.Metrics()
		defer func() { x.log.queryEnd(x, err) }()
	}
	defer sparkerr.Recover(&err)
	if write, ok := logical.(*plan.Write); ok {
		declareScans(write.Sink, logical)
		if x.planned.Write, err = write.Sink.Begin(ctx); x.planned.Write == nil || err != nil {
			return err
		}
		defer func() {
			if err != nil {
				x.planned.Write.Abort()
			}
		}()
		defer sparkerr.Recover(&err)
	}
	if logical, err = x.resolve(logical); err != nil {
		return err
	}
	root, err := body(x, logical)
	if err == nil && q.Ran != nil {
		q.Ran.keep(initial, root.Shown(x.subqueries...))
	}
	if err == nil && x.log.isOn() {
		x.log.queryUpdate(x, x.planned.Adaptive(root.Shown(x.subqueries...), true))
	}
	return err
}

// Run optimizes and runs a query, and emits its rows in order, on one goroutine at a time.
func (e *Engine) Run(ctx context.Context, q Query, emit kernel.Emit) (*Result, error) {
	result := &Result{}
	return result, e.execute(ctx, q, func(x *execution, logical plan.Node) (*physical.Node, error) {
		root, err := x.collect(logical, true, emit)
		if err != nil {
			return nil, err
		}
		if x.planned.Write != nil {
			if err := x.planned.Commit(x.driver, root); err != nil {
				return nil, err
			}
		}
		return root, x.planned.Observed(x.driver, func(node *plan.Observe, row *vector.Batch) {
			result.Observed = append(result.Observed, Observation{node, row})
		})
	})
}

// NumPartitions returns the number of partitions of a query's result. As on Spark, that takes running
// all stages but the last.
func (e *Engine) NumPartitions(ctx context.Context, q Query) (count int, _ error) {
	err := e.execute(ctx, q, func(x *execution, logical plan.Node) (*physical.Node, error) {
		stage, err := x.lastStage(func() *physical.Node { return x.planned.Plan(logical) }, true)
		if err != nil {
			return nil, err
		}
		count = stage.Tasks
		return stage.Root, nil
	})
	return count, err
}

// Checkpoint returns a plan without lineage that has the query's rows and columns. With a dir the
// rows are kept on disk there. Unless eager, they are computed at first use.
func (e *Engine) Checkpoint(ctx context.Context, q Query, dir string, eager bool) (plan.Node, error) {
	var disk spill.Disk
	if dir != "" {
		disk = spill.In(dir)
	}
	scan, table := e.Cache.Checkpoint(ctx, q.Plan, disk)
	columns, renamed := q.Plan.Output(), &plan.Project{Child: scan}
	for i, col := range scan.Columns {
		renamed.Items = append(renamed.Items, plan.Item{Column: columns[i], Expr: col})
	}
	if !eager {
		return renamed, nil
	}
	q.Plan = scan
	return renamed, e.execute(ctx, q, func(x *execution, logical plan.Node) (*physical.Node, error) {
		return x.planned.Plan(logical), x.acquire(table)
	})
}

// lastStage runs every stage of a plan but the last, which it returns. Only the main plan of a query
// frees exchanges as it goes, since it may have use for those of its subqueries.
func (x *execution) lastStage(replan func() *physical.Node, main bool) (*physical.Stage, error) {
	for {
		root := replan()
		if main {
			x.planned.Trim(root)
		}
		if metrics := x.planned.Metrics(); metrics > x.logged && x.log.isOn() {
			x.logged = metrics
			x.log.queryUpdate(x, x.planned.Adaptive(root.Shown(x.subqueries...), false))
		}
		ready := physical.Ready(root)
		if len(ready) == 0 {
			return physical.Open(x.driver, root)
		}
		if err := x.exchange(ready); err != nil {
			return nil, err
		}
	}
}

// exchange runs the next stage of each of some exchanges, all at once.
func (x *execution) exchange(ready []*physical.Exchange) error {
	stages := make([]*stage, len(ready))
	for i, ex := range ready {
		opened, err := x.planned.Open(x.driver, ex)
		if err != nil {
			return err
		}
		stages[i] = x.newStage(opened, "ShuffleMapTask")
		ex.StageID = stages[i].id
	}
	ctx, cancel := context.WithCancelCause(x.ctx)
	defer cancel(nil)
	var running sync.WaitGroup
	for _, s := range stages {
		running.Go(func() {
			if err := s.run(ctx); err != nil {
				cancel(err)
			}
		})
	}
	running.Wait()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	for _, ex := range ready {
		x.planned.Finish(ex)
		if ex.HasStageLeft() {
			return x.exchange([]*physical.Exchange{ex})
		}
		x.sampleKeys(ex)
	}
	return nil
}

// acquire makes a table of the cache readable for the rest of the query.
func (x *execution) acquire(table *cache.Table) error {
	release, err := x.Cache.Acquire(x.ctx, table, x.fill)
	if err == nil {
		x.driver.Defer(release)
	}
	return err
}

func now() int64 { return time.Now().UnixMilli() }
