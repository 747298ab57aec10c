// Package plan reads the physical plans of an application for analysis.
//
// It drops the nodes that only wrap others, gives vendors' operators the kinds of Spark's, counts a reused or cached
// subtree once, and says in which stages each operator ran. A fragment is the operators that run in one task: a plan
// is cut into fragments below each exchange and each cache:
//
//	AdaptiveSparkPlan             dropped
//	+- HashAggregate              fragment A, stage 1
//	   +- ShuffleQueryStage       dropped
//	      +- Exchange             fragment A, which reads it; the Output of B
//	         +- Scan parquet      fragment B, stage 0
package plan

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
)

// Kind is what an operator does.
type Kind uint8

// The kinds. Exchange is a shuffle.
const (
	Other Kind = iota
	Scan
	CacheScan
	Filter
	Project
	Sort
	Exchange
	Broadcast
	ShuffledJoin
	BroadcastJoin
	NestedLoopJoin
	Aggregate
	Window
	GroupedPython
	PythonUDF
	Coalesce
	Write
	Subquery
	wrapper
)

var kinds = []struct {
	kind Kind
	name *regexp.Regexp
}{
	{wrapper, regexp.MustCompile(`^(InputAdapter|AdaptiveSparkPlan|Reused|WriteFiles|InMemoryRelation)|WholeStageCodegen|` +
		`(Query|Map|Result)Stage|ColumnarToRow|RowTo\w*Columnar|ShuffleRead|ExchangeSource|ShuffleCoalesce|CoalesceBatches|InputIterator`)},
	{Subquery, regexp.MustCompile(`Subquery`)},
	{CacheScan, regexp.MustCompile(`InMemoryTableScan|^Scan In-memory`)},
	{Broadcast, regexp.MustCompile(`BroadcastExchange`)},
	{Exchange, regexp.MustCompile(`Exchange`)},
	{NestedLoopJoin, regexp.MustCompile(`NestedLoopJoin|CartesianProduct`)},
	{BroadcastJoin, regexp.MustCompile(`BroadcastHashJoin`)},
	{ShuffledJoin, regexp.MustCompile(`SortMergeJoin|HashJoin`)},
	{GroupedPython, regexp.MustCompile(`FlatMap(Co)?Groups|AggregateInPandas|ArrowAggregatePython|MapGroups`)},
	{Aggregate, regexp.MustCompile(`Aggregate|^Photon\w*Agg$`)},
	{Window, regexp.MustCompile(`Window($|InPandas|Python|Exec)`)},
	{PythonUDF, regexp.MustCompile(`EvalPython$`)},
	{Write, regexp.MustCompile(`^Execute \w*(Insert|AsSelect)`)},
	{Scan, regexp.MustCompile(`^\w*Scan( |$)`)},
	{Filter, regexp.MustCompile(`^\w*Filter`)},
	{Project, regexp.MustCompile(`^\w*Project`)},
	{Sort, regexp.MustCompile(`^\w*Sort(Exec\w*)?$`)},
	{Coalesce, regexp.MustCompile(`^\w*Coalesce$`)},
}

// Op is one operator that did work.
type Op struct {
	*eventlog.PlanNode
	// Text is the node's, up to a length that patterns can search: a generated IN list may run to many megabytes.
	Text  string
	Kind  Kind
	Query *app.Query
	// Inputs leaves out subqueries. A reused exchange or a cached plan is the input of several operators;
	// its Parent is the first of them.
	Inputs []*Op
	Parent *Op
	// Fragment is where the operator ran. For an exchange, that is where it was read.
	Fragment *Fragment
	// Reader is the node with which adaptive execution merged or split an exchange's partitions, or nil.
	Reader *eventlog.PlanNode

	app *app.App
}

// Fragment is the operators that run together in a task.
type Fragment struct {
	// Ops has parents before their inputs, and ends at the exchanges and caches that it reads.
	Ops []*Op
	// Stages is usually one. It has more after a retry, a sort's sampling, or when a cache was computed again.
	Stages []*app.Stage
	// Output is the exchange or cache scan that takes its rows, and nil at the top of a plan.
	Output *Op
}

// Plans holds the operators of all of an application's queries.
type Plans struct {
	// Ops has each operator once, by query, parents before their inputs.
	Ops []*Op

	app       *app.App
	kinds     map[string]Kind
	exchanges map[int64]*Op // by the id of their first metric
	caches    map[int64]*Op // the plans that fill them, likewise
	fragments map[*app.Stage][]*Fragment
}

// Read reads the plans that ran.
func Read(a *app.App) *Plans {
	p := newPlans(a)
	for _, q := range a.Queries {
		if q.Plan != nil {
			p.build(q, q.Plan, nil, &Fragment{})
		}
	}
	return p
}

// ReadTree reads one plan of a query by itself, so that it has all of what it shares with other queries.
func ReadTree(a *app.App, q *app.Query, root *eventlog.PlanNode) *Plans {
	p := newPlans(a)
	p.build(q, root, nil, &Fragment{})
	return p
}

func newPlans(a *app.App) *Plans {
	return &Plans{
		app:       a,
		kinds:     map[string]Kind{},
		exchanges: map[int64]*Op{},
		caches:    map[int64]*Op{},
		fragments: map[*app.Stage][]*Fragment{},
	}
}

// Of yields the operators of some kinds that ran.
func (p *Plans) Of(kinds ...Kind) iter.Seq[*Op] {
	return func(yield func(*Op) bool) {
		for _, op := range p.Ops {
			if op.Is(kinds...) && len(op.Stages()) > 0 && !yield(op) {
				return
			}
		}
	}
}

// In returns the operators that ran in a stage, parents first; those of the given kinds only, if any are given.
func (p *Plans) In(s *app.Stage, kinds ...Kind) []*Op {
	var ops []*Op
	for _, f := range p.fragments[s] {
		for _, op := range f.Ops {
			if len(kinds) == 0 || op.Is(kinds...) {
				ops = append(ops, op)
			}
		}
	}
	return ops
}

// Output returns the exchange or cache that a stage filled, or nil.
func (p *Plans) Output(s *app.Stage) *Op {
	if fragments := p.fragments[s]; len(fragments) > 0 {
		return fragments[0].Output
	}
	return nil
}

func (p *Plans) kindOf(name string) Kind {
	kind, ok := p.kinds[name]
	if !ok {
		for _, k := range kinds {
			if k.name.MatchString(name) {
				kind = k.kind
				break
			}
		}
		p.kinds[name] = kind
	}
	return kind
}

// build returns the operators that a node stands for: itself or, for a wrapper, those of its children.
func (p *Plans) build(q *app.Query, node *eventlog.PlanNode, parent *Op, f *Fragment) []*Op {
	kind := p.kindOf(node.Name)
	if kind == wrapper {
		return p.unwrap(q, node, parent, f)
	}
	if kind == Subquery { // it has tasks of its own, and is not an input
		p.buildChildren(q, node, nil, &Fragment{})
		return nil
	}

	isExchange := kind == Exchange || kind == Broadcast
	if isExchange && len(node.Metrics) > 0 && p.exchanges[node.Metrics[0].ID] != nil {
		op := p.exchanges[node.Metrics[0].ID]
		f.Ops = append(f.Ops, op)
		return []*Op{op}
	}

	const longestText = 256 << 10
	text := node.Text[:min(len(node.Text), longestText)]
	op := &Op{PlanNode: node, Text: text, Kind: kind, Query: q, Parent: parent, Fragment: f, app: p.app}
	p.Ops = append(p.Ops, op)
	f.Ops = append(f.Ops, op)
	switch {
	case isExchange:
		if len(node.Metrics) > 0 {
			p.exchanges[node.Metrics[0].ID] = op
		}
		if kind == Exchange && !p.hasSeveralReaders(node) {
			p.place(f, node, isReadMetric)
		}
		f = &Fragment{Output: op}
		p.place(f, node, isWriteMetric)
	case kind == CacheScan:
		p.place(f, node, anyMetric)
		p.buildCached(op)
		return []*Op{op}
	default:
		p.place(f, node, anyMetric)
	}
	op.Inputs = p.buildChildren(q, node, op, f)
	return []*Op{op}
}

func (p *Plans) buildChildren(q *app.Query, node *eventlog.PlanNode, parent *Op, f *Fragment) (ops []*Op) {
	for _, child := range node.Children {
		ops = append(ops, p.build(q, child, parent, f)...)
	}
	return ops
}

func (p *Plans) unwrap(q *app.Query, node *eventlog.PlanNode, parent *Op, f *Fragment) []*Op {
	if !strings.HasPrefix(node.Name, "Reused") && !strings.Contains(node.Name, "Shuffle") {
		p.place(f, node, anyMetric)
	}
	ops := p.buildChildren(q, node, parent, f)
	if len(ops) == 1 && strings.Contains(node.Name, "ShuffleRead") {
		ops[0].Reader = node
	}
	return ops
}

// buildCached gives a cache scan the plan that fills the cache, which is known by its accumulators.
func (p *Plans) buildCached(scan *Op) {
	for _, child := range scan.Children {
		id, known := firstMetric(child)
		if root := p.caches[id]; known && root != nil {
			scan.Inputs = append(scan.Inputs, root)
			continue
		}
		roots := p.build(scan.Query, child, scan, &Fragment{Output: scan})
		if known && len(roots) > 0 {
			p.caches[id] = roots[0]
		}
		scan.Inputs = append(scan.Inputs, roots...)
	}
}

func firstMetric(node *eventlog.PlanNode) (int64, bool) {
	if len(node.Metrics) > 0 {
		return node.Metrics[0].ID, true
	}
	for _, child := range node.Children {
		if id, ok := firstMetric(child); ok {
			return id, true
		}
	}
	return 0, false
}

// hasSeveralReaders reports whether several stages read an exchange, so that its metrics cannot place any one reader.
func (p *Plans) hasSeveralReaders(node *eventlog.PlanNode) bool {
	for _, m := range node.Metrics {
		if acc := p.app.Accumulator(m.ID); acc != nil && isReadMetric(m.Name) {
			if slices.ContainsFunc(acc.Shares, func(s app.Share) bool { return s.Stage.ID != acc.Shares[0].Stage.ID }) {
				return true
			}
		}
	}
	return false
}

func anyMetric(string) bool { return true }

func isReadMetric(name string) bool { return strings.HasSuffix(name, " read") }

func isWriteMetric(name string) bool { return strings.HasSuffix(name, " written") }

// place adds the stages that reported some of a node's metrics to a fragment.
func (p *Plans) place(f *Fragment, node *eventlog.PlanNode, counts func(metric string) bool) {
	for _, m := range node.Metrics {
		acc := p.app.Accumulator(m.ID)
		if acc == nil || !counts(m.Name) {
			continue
		}
		for _, share := range acc.Shares {
			if !slices.Contains(p.fragments[share.Stage], f) {
				f.Stages = append(f.Stages, share.Stage)
				p.fragments[share.Stage] = append(p.fragments[share.Stage], f)
			}
		}
	}
}
