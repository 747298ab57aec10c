package app

import (
	"slices"

	"vonk/internal/eventlog"
)

// Query is one SQL execution.
type Query struct {
	// Root is the id of the execution that this one is nested in, or its own.
	ID, Root             int64
	Description, Details string
	Start, End           int64
	Status               Status
	Error                string
	// Conf has the settings that the session had changed.
	Conf map[string]string
	// Plan is the plan that ran, and InitialPlan the one before adaptive execution. They are the same tree when
	// nothing was planned again, and nil when the log lost the execution's start.
	Plan, InitialPlan         *eventlog.PlanNode
	PlanText, InitialPlanText string
	// Replans counts the plans that adaptive execution announced.
	Replans int
	Jobs    []*Job
}

// Accumulator is the value of one metric of a plan node.
type Accumulator struct {
	// Sum adds up Values.
	Sum int64
	// Values has what each task reported, counting a partition once, or else what the driver did.
	// Negative values, which mean "unset", are only counted, in Unset.
	Values Column
	Unset  int
	// Max is the highest value. MaxStage, which is nil for the driver, and MaxTask say who reported it.
	Max      int64
	MaxStage *Stage
	MaxTask  int64
	// Shares splits Sum over the stages whose tasks reported it.
	Shares []Share

	execution int64 // for which the driver reported it
}

// ReportedFor reports whether the driver or a task gave it a value while running a query.
func (acc *Accumulator) ReportedFor(q *Query) bool {
	if len(acc.Shares) == 0 {
		return acc.execution == q.ID
	}
	return slices.ContainsFunc(acc.Shares, func(s Share) bool { return s.Stage.Query() == q })
}

// Share is one stage's part of an accumulator.
type Share struct {
	Stage *Stage
	Sum   int64
}

// Query returns the SQL execution with that id, or nil.
func (a *App) Query(id int64) *Query { return a.queries[id] }

// Accumulator returns the values of a plan metric, or nil if nothing has reported it.
func (a *App) Accumulator(id int64) *Accumulator { return a.accumulators[id] }

// NodeMetric returns the total of a node's metric, and whether anything has reported it.
func (a *App) NodeMetric(node *eventlog.PlanNode, name string) (int64, bool) {
	for _, m := range node.Metrics {
		if acc := a.accumulators[m.ID]; acc != nil && m.Name == name {
			return acc.Sum, true
		}
	}
	return 0, false
}

func (a *App) query(id int64) *Query {
	q := a.queries[id]
	if q == nil {
		q = &Query{ID: id, Root: id, Status: Running}
		a.queries[id] = q
		a.Queries = append(a.Queries, q)
	}
	return q
}

func (a *App) accumulator(id int64) *Accumulator {
	acc := a.accumulators[id]
	if acc == nil {
		acc = &Accumulator{}
		a.accumulators[id] = acc
	}
	return acc
}

func (acc *Accumulator) add(s *Stage, task, value int64) {
	if value < 0 {
		acc.Unset++
		return
	}
	if value > acc.Max || acc.Values.Len() == 0 {
		acc.Max = value
		acc.MaxStage = s
		acc.MaxTask = task
	}
	acc.Sum += value
	acc.Values.add(value)
}

func (acc *Accumulator) addTask(s *Stage, task, value int64) {
	acc.add(s, task, value)
	for i := len(acc.Shares) - 1; i >= 0; i-- {
		if acc.Shares[i].Stage == s {
			acc.Shares[i].Sum += max(0, value)
			return
		}
	}
	acc.Shares = append(acc.Shares, Share{s, max(0, value)})
}

func (a *App) applyToQuery(event eventlog.Event) {
	switch e := event.(type) {
	case *eventlog.SQLStart:
		q := a.query(e.ID)
		q.Root = e.Root
		q.Description = e.Description
		q.Details = e.Details
		q.Start = a.observe(e.Time)
		q.Conf = e.Conf
		q.Plan = e.Plan
		q.InitialPlan = e.Plan
		q.PlanText = e.PlanText
		q.InitialPlanText = e.PlanText
	case *eventlog.SQLUpdate:
		q := a.query(e.ID)
		q.Plan, q.PlanText = e.Plan, e.PlanText
		q.Replans++
	case *eventlog.SQLEnd:
		q := a.query(e.ID)
		q.End = a.observe(e.Time)
		q.Error = e.Error
		q.Status = Succeeded
		if e.Error != "" || slices.ContainsFunc(q.Jobs, (*Job).FailedByError) {
			q.Status = Failed
		}
	case *eventlog.DriverUpdates:
		// The driver posts totals, and may post them again. One event may hold many values for an id.
		for _, update := range e.Updates {
			if acc := a.accumulator(update.ID); len(acc.Shares) == 0 {
				*acc = Accumulator{execution: e.Execution}
			}
		}
		for _, update := range e.Updates {
			a.accumulator(update.ID).add(nil, 0, update.Value)
		}
	case *eventlog.HeavyKeys:
		if attempts := a.attempts[e.Stage]; len(attempts) > 0 {
			attempts[len(attempts)-1].HeavyKeys = e
		}
	}
}

// Walk visits a plan's nodes, parents first. The plan may be nil.
func Walk(node *eventlog.PlanNode, visit func(*eventlog.PlanNode)) {
	if node != nil {
		visit(node)
		for _, child := range node.Children {
			Walk(child, visit)
		}
	}
}
