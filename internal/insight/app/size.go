package app

import (
	"maps"
	"slices"

	"vonk/internal/eventlog"
)

// Trim forgets the oldest finished jobs, stages and queries beyond Spark's spark.ui.retained* limits, so that the
// model of a server that runs for months stays bounded. Like Spark, it drops a tenth more than it must.
func (a *App) Trim() {
	jobs := dropOldest(a, &a.Jobs, "spark.ui.retainedJobs", func(j *Job) bool { return j.Status != Running })
	stages := dropOldest(a, &a.Stages, "spark.ui.retainedStages", func(s *Stage) bool { return s.Status != Running && s.Status != Pending })
	queries := dropOldest(a, &a.Queries, "spark.sql.ui.retainedExecutions", func(q *Query) bool { return q.Status != Running })
	if len(jobs)+len(stages)+len(queries) == 0 {
		return
	}
	goneJob := func(j *Job) bool { return jobs[j] }
	goneStage := func(s *Stage) bool { return stages[s] }
	maps.DeleteFunc(a.jobs, func(_ int, j *Job) bool { return jobs[j] })
	maps.DeleteFunc(a.queries, func(_ int64, q *Query) bool { return queries[q] })
	for s := range stages {
		a.attempts[s.ID] = slices.DeleteFunc(a.attempts[s.ID], goneStage)
		if len(a.attempts[s.ID]) == 0 {
			delete(a.attempts, s.ID)
		}
	}
	for _, s := range a.Stages {
		s.Jobs = slices.DeleteFunc(slices.Clone(s.Jobs), goneJob)
	}
	used := map[int64]bool{}
	for _, q := range a.Queries {
		for _, root := range []*eventlog.PlanNode{q.Plan, q.InitialPlan} {
			Walk(root, func(node *eventlog.PlanNode) {
				for _, m := range node.Metrics {
					used[m.ID] = true
				}
			})
		}
	}
	maps.DeleteFunc(a.accumulators, func(id int64, _ *Accumulator) bool { return !used[id] })
	for _, acc := range a.accumulators {
		acc.Shares = slices.DeleteFunc(acc.Shares, func(s Share) bool { return stages[s.Stage] })
	}
	a.Cached = slices.DeleteFunc(a.Cached, func(r *RDD) bool {
		r.Stages = slices.DeleteFunc(r.Stages, goneStage)
		gone := r.Unpersisted > 0 && len(r.Stages) == 0
		if gone {
			delete(a.rdds, r.ID)
		}
		return gone
	})
}

// dropOldest takes the oldest finished items off a list that is longer than a setting allows, and returns them.
func dropOldest[T comparable](a *App, list *[]T, setting string, finished func(T) bool) map[T]bool {
	const defaultLimit = 1000
	limit := int(max(1, a.Number(nil, setting, defaultLimit)))
	gone := map[T]bool{}
	if excess := len(*list) - limit; excess > 0 {
		*list = slices.DeleteFunc(*list, func(item T) bool {
			if len(gone) < excess+limit/10 && finished(item) {
				gone[item] = true
			}
			return gone[item]
		})
	}
	a.Forgotten += len(gone)
	return gone
}

// Footprint estimates the model's memory in bytes.
func (a *App) Footprint() int64 {
	// These are rough sizes of the structures with their maps and strings. The estimate only steers a cache.
	const base, perTask, perStage, perEntry, perNode = 256 << 10, 120, 4 << 10, 200, 600
	size := base + a.TaskEnds*perTask + len(a.Stages)*perStage + len(a.accumulators)*perEntry
	for _, s := range a.Stages {
		size += (len(s.RDDs) + len(s.ExecutorPeaks) + len(s.Tasks.Reasons)) * perEntry
	}
	for _, j := range a.Jobs {
		size += (1 + len(j.Properties)) * perEntry
	}
	for _, acc := range a.accumulators {
		size += cap(acc.Values.data)
	}
	for _, q := range a.Queries {
		size += len(q.PlanText) + len(q.InitialPlanText)
		for _, root := range []*eventlog.PlanNode{q.Plan, q.InitialPlan} {
			Walk(root, func(node *eventlog.PlanNode) { size += perNode + len(node.Text) })
		}
	}
	return int64(size)
}
