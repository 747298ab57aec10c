// Package schedule runs queries.
package schedule

import (
	"context"
	"io"

	"vonk/internal/engine/cache"
	"vonk/internal/engine/conf"
	"vonk/internal/engine/function"
	"vonk/internal/engine/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/vector"
)

// Options sizes an engine. The zero value uses every core and most of the machine's memory.
type Options struct {
	Cores       int
	MemoryBytes int64 // the bound on the whole process
	SpillDir    string

	// Log, if set, takes the event log, an event a Write. The caller closes it after the engine.
	Log            io.Writer
	AppID, AppName string
	Conf           conf.Conf // the application's settings, for the log
}

// Engine runs the queries of all sessions on one set of cores and one pool of memory.
type Engine struct {
	Cores int
	Cache *cache.Cache
}

// NewEngine starts an application.
func NewEngine(options Options) *Engine { return &Engine{} }

// Close ends the application.
func (e *Engine) Close() {}

// Query is an analyzed plan, with what the log says of it.
type Query struct {
	Plan plan.Node
	Env  *function.Env

	Description string // the user's job description or SQL text; may be empty
	CallSite    string // such as "collect at job.py:42"
	Tags        []string
	Group       string

	// Progress, if set, is told of the tasks that are done and known, from any goroutine.
	Progress func(done, total int)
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

// Run optimizes and runs a query, and emits its rows in order, on one goroutine at a time.
func (e *Engine) Run(ctx context.Context, q Query, emit kernel.Emit) (*Result, error) {
	return nil, sparkerr.Unsupported("running queries")
}

// Explain returns the text of explain in a mode: simple, extended, formatted, cost or codegen.
func (e *Engine) Explain(ctx context.Context, q Query, mode string) (string, error) {
	return "", sparkerr.Unsupported("explain")
}

// NumPartitions returns the number of partitions of a query's result.
func (e *Engine) NumPartitions(ctx context.Context, q Query) (int, error) {
	return 0, sparkerr.Unsupported("counting partitions")
}

// Checkpoint returns a plan without lineage that has the query's rows and columns. With a dir the
// rows are kept on disk there. Unless eager, they are computed at first use.
func (e *Engine) Checkpoint(ctx context.Context, q Query, dir string, eager bool) (plan.Node, error) {
	return nil, sparkerr.Unsupported("checkpoint")
}
