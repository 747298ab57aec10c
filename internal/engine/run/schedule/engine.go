// Package schedule runs queries: it takes each stage that the planner finds ready, runs its tasks on the
// engine's cores, and asks for the plan again. All that it does goes into the event log, in which every
// stage is a job, as under Spark's adaptive execution.
package schedule

import (
	"cmp"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/run/cache"
	"vonk/internal/engine/run/physical"
	"vonk/internal/engine/run/shuffle"
	"vonk/internal/engine/run/spill"
	"vonk/internal/engine/sparkerr"
)

// Options sizes an engine. The zero value uses every core and most of the machine's memory.
type Options struct {
	Cores       int
	MemoryBytes int64 // the bound on the whole process
	SpillDir    string
	Disk        spill.Disk // instead of SpillDir

	// Log, if set, takes the event log, an event a Write. The caller closes it after the engine.
	Log            io.Writer
	AppID, AppName string
	Version        string    // of vonk, for the event log
	Conf           conf.Conf // the application's settings, for the log
}

// Engine runs the queries of all sessions on one set of cores and one pool of memory.
type Engine struct {
	Cores int
	Cache *cache.Cache

	resources physical.Resources
	cores     chan struct{} // holds a token for each that is busy
	arenas    sync.Pool
	log       *eventLog
	running   sync.Map // the execution of each job, by its id

	lastMetric, lastRDD, executions, stages, tasks atomic.Int64
}

// Of the process's memory the pool has this share. The rest is for the program, for buffers of a fixed
// size, and for what the collector has not yet found.
const poolShare = 0.55

// NewEngine starts an application.
func NewEngine(options Options) *Engine {
	cores := cmp.Or(options.Cores, runtime.GOMAXPROCS(0))
	e := &Engine{Cores: cores, cores: make(chan struct{}, cores), log: (&logOutput{out: options.Log}).under(options.Conf)}
	e.arenas.New = func() any { return new(vector.Arena) }
	if options.Disk == nil {
		options.Disk = spill.In(cmp.Or(options.SpillDir, os.TempDir()))
	}
	pool := memory.NewPool(int64(poolShare * float64(cmp.Or(options.MemoryBytes, memory.Default()))))
	e.resources = physical.Resources{Cores: cores, Pool: pool, Disk: options.Disk, Space: &shuffle.Space{}, NextID: func() int64 { return e.lastMetric.Add(1) }}
	e.Cache = &cache.Cache{NextID: e.nextRDD, Changed: e.log.blocks}
	pool.OnPressure(e.Cache.Reclaim)
	pool.OnPressure(e.resources.Space.Reclaim)
	e.log.start(options, cores, pool.Limit())
	return e
}

func (e *Engine) nextRDD() int { return int(e.lastRDD.Add(1)) }

// Reserved returns the bytes of the pool that are in use.
func (e *Engine) Reserved() int64 { return e.resources.Pool.Used() }

// CancelJob cancels the query of a job, given its id in the event log. It reports whether that was running.
func (e *Engine) CancelJob(id int) bool {
	x, running := e.running.Load(id)
	if running {
		x.(*execution).cancel(sparkerr.Spark.New("SPARK_JOB_CANCELLED", "Job %d cancelled from the web UI.", id))
	}
	return running
}

// ScriptFailed puts into the log how the application's script ended. The text is its error, and may be empty.
func (e *Engine) ScriptFailed(exitCode int, text string) { e.log.scriptFailed(exitCode, text) }

// Close ends the application.
func (e *Engine) Close() {
	e.Cache.Close()
	e.log.end()
}
