package doctor

import (
	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
)

// action is a query that the user's code started or, outside SQL, a job.
type action struct {
	site       string
	start, end int64
	plan       *eventlog.PlanNode
	stages     []*app.Stage
}

// actions lists the actions that ran tasks, in order.
func (r *run) actions() []*action {
	var actions []*action
	for _, stages := range groupBy(r.stagesRun, r.originOf) {
		a := &action{stages: stages}
		switch origin := r.originOf(stages[0]); {
		case origin.query != nil:
			a.site = origin.query.Description
			a.start = origin.query.Start
			a.end = a.start + r.Span(a.start, origin.query.End)
			a.plan = stages[0].Query().InitialPlan
		case origin.job != nil:
			a.site = origin.job.Name
			a.start = origin.job.Submitted
			a.end = a.start + r.Span(a.start, origin.job.Completed)
		default:
			continue
		}
		actions = append(actions, a)
	}
	return actions
}

// origin is what a stage ran for: its outermost query, or else its job. A log that lost events may have neither.
type origin struct {
	query *app.Query
	job   *app.Job
}

func (r *run) originOf(s *app.Stage) origin {
	q := s.Query()
	if q == nil || q.Start <= 0 {
		return origin{job: s.Job}
	}
	if outer := r.Query(q.Root); outer != nil && outer.Start > 0 {
		return origin{query: outer}
	}
	return origin{query: q}
}
