package rest

import (
	"cmp"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/lists"
)

var jobStatus = map[app.Status]string{app.Running: "RUNNING", app.Succeeded: "SUCCEEDED", app.Failed: "FAILED"}

func (r *request) jobs() (any, error) {
	wanted := r.filter("status", "RUNNING", "SUCCEEDED", "FAILED", "UNKNOWN")
	jobs := []object{}
	for _, j := range slices.SortedFunc(slices.Values(r.Jobs), func(x, y *app.Job) int { return y.ID - x.ID }) {
		if wanted(jobStatus[j.Status]) {
			jobs = append(jobs, r.job(j))
		}
	}
	return jobs, nil
}

func (r *request) oneJob() (any, error) {
	if j := r.Job(r.ids[0]); j != nil {
		return r.job(j), nil
	}
	return nil, notFound("unknown job: %d", r.ids[0])
}

func (r *request) property(j *app.Job, key string) string {
	if j == nil {
		return ""
	}
	return cmp.Or(j.Properties[key], r.Env.Spark[key])
}

func (r *request) job(j *app.Job) object {
	p := r.Progress(j)
	tags := strings.FieldsFunc(r.property(j, "spark.job.tags"), func(c rune) bool { return c == ',' })
	slices.Sort(tags)
	o := object{
		"jobId":               j.ID,
		"name":                j.Name,
		"stageIds":            list(j.StageIDs),
		"jobTags":             tags,
		"status":              jobStatus[j.Status],
		"numTasks":            p.Tasks,
		"numActiveTasks":      p.Active,
		"numCompletedTasks":   p.Succeeded,
		"numSkippedTasks":     p.Skipped,
		"numFailedTasks":      p.Failed,
		"numKilledTasks":      p.Killed,
		"numCompletedIndices": p.Done,
		"numActiveStages":     p.ActiveStages,
		"numCompletedStages":  p.DoneStages,
		"numSkippedStages":    len(j.Skipped),
		"numFailedStages":     p.FailedStages,
		"killedTasksSummary":  killed(r.StagesOf(j)...),
	}
	setText(o, "description", r.property(j, "spark.job.description"))
	setText(o, "jobGroup", r.property(j, "spark.jobGroup.id"))
	setTime(o, "submissionTime", j.Submitted)
	setTime(o, "completionTime", j.Completed)
	return o
}

// killed counts the killed tasks by reason.
func killed(stages ...*app.Stage) map[string]int {
	counts := map[string]int{}
	for _, s := range stages {
		for row, reason := range s.Tasks.Reasons {
			if s.Tasks.Outcome(row) == app.TaskKilled {
				counts[cmp.Or(reason.Message, reason.Kind)]++
			}
		}
	}
	return counts
}

var stageStatus = map[app.Status]string{
	app.Pending:   "PENDING",
	app.Running:   "ACTIVE",
	app.Succeeded: "COMPLETE",
	app.Failed:    "FAILED",
	app.Skipped:   "SKIPPED",
}

func (r *request) stages() (any, error) {
	wanted := r.filter("status", "PENDING", "ACTIVE", "COMPLETE", "FAILED", "SKIPPED")
	stages := []object{}
	all := slices.SortedFunc(slices.Values(r.Stages), func(x, y *app.Stage) int { return cmp.Or(y.ID-x.ID, y.Attempt-x.Attempt) })
	if len(r.ids) > 0 {
		all = r.Attempts(r.ids[0])
		if len(all) == 0 {
			return nil, notFound("unknown stage: %d", r.ids[0])
		}
	}
	for _, s := range all {
		if wanted(stageStatus[s.Status]) {
			stages = append(stages, r.stage(s, r.flag("details", len(r.ids) > 0)))
		}
	}
	return stages, nil
}

// attempt is the stage attempt in the path.
func (r *request) attempt() (*app.Stage, error) {
	if s := r.Stage(r.ids[0], r.ids[1]); s != nil {
		return s, nil
	}
	return nil, notFound("unknown stage %d, or no attempt %d of it", r.ids[0], r.ids[1])
}

func (r *request) oneStage() (any, error) {
	s, err := r.attempt()
	if err != nil {
		return nil, err
	}
	return r.stage(s, r.flag("details", true)), nil
}

func (r *request) stage(s *app.Stage, details bool) object {
	rdds := lists.Map(s.RDDs, func(rdd eventlog.RDDInfo) int { return rdd.ID })
	o := object{
		"status":               stageStatus[s.Status],
		"stageId":              s.ID,
		"attemptId":            s.Attempt,
		"numTasks":             s.NumTasks,
		"numActiveTasks":       len(s.Running),
		"numCompleteTasks":     s.Succeeded,
		"numFailedTasks":       s.Failed,
		"numKilledTasks":       s.Killed,
		"numCompletedIndices":  s.Done,
		"shuffleReadBytes":     s.ShuffleRead(),
		"name":                 s.Name,
		"details":              s.Details,
		"rddIds":               rdds,
		"schedulingPool":       cmp.Or(r.property(s.Job, "spark.scheduler.pool"), "default"),
		"accumulatorUpdates":   accumulables(s.Accumulables),
		"killedTasksSummary":   killed(s),
		"resourceProfileId":    s.Profile,
		"isShufflePushEnabled": false,
		"shuffleMergersCount":  0,
	}
	for m, names := range metricNames {
		setPath(o, names.stage, s.Sum[m])
	}
	setTime(o, "submissionTime", s.Submitted)
	setTime(o, "firstTaskLaunchedTime", s.FirstLaunch)
	setTime(o, "completionTime", s.Completed)
	setText(o, "failureReason", s.Failure)
	setText(o, "description", r.property(s.Job, "spark.job.description"))
	if s.Tasks.Len() > 0 {
		o["peakExecutorMetrics"] = peaks(&s.Peaks)
	}
	addSpeculation(o, s)
	if details {
		o["tasks"] = r.tasksByID(s)
		o["executorSummary"] = executorSummary(s)
	}
	if r.flag("withSummaries", false) && s.Succeeded > 0 {
		o["taskMetricsDistributions"] = r.distributions(s)
	}
	return o
}

func addSpeculation(stage object, s *app.Stage) {
	counts := map[app.Outcome]int{}
	var active, ended int
	for row := range s.Tasks.Len() {
		if s.Tasks.Speculative(row) {
			counts[s.Tasks.Outcome(row)]++
			ended++
		}
	}
	for _, task := range s.Running {
		if task.Speculative {
			active++
		}
	}
	if ended+active > 0 {
		stage["speculationSummary"] = object{
			"numTasks":          ended + active,
			"numActiveTasks":    active,
			"numCompletedTasks": counts[app.TaskSucceeded],
			"numFailedTasks":    counts[app.TaskFailed],
			"numKilledTasks":    counts[app.TaskKilled],
		}
	}
}

func accumulables(all []eventlog.Accumulable) []object {
	shown := []object{}
	for _, a := range all {
		o := object{"id": a.ID, "name": a.Name, "value": a.Value}
		setText(o, "update", a.Update)
		shown = append(shown, o)
	}
	return shown
}

func peaks(metrics *eventlog.ExecutorMetrics) object {
	o := object{}
	for m, value := range metrics {
		o[eventlog.ExecutorMetric(m).String()] = value
	}
	return o
}

func executorSummary(s *app.Stage) object {
	summary := object{}
	for x, t := range s.TotalsByExecutor() {
		excluded := slices.Contains(x.ExcludedInStages, s.ID)
		summary[x.ID] = object{
			"taskTime":              t.TaskMillis,
			"failedTasks":           t.Failed,
			"succeededTasks":        t.Succeeded,
			"killedTasks":           t.Killed,
			"inputBytes":            t.Sum[eventlog.InputBytes],
			"inputRecords":          t.Sum[eventlog.InputRecords],
			"outputBytes":           t.Sum[eventlog.OutputBytes],
			"outputRecords":         t.Sum[eventlog.OutputRecords],
			"shuffleRead":           t.ShuffleRead(),
			"shuffleReadRecords":    t.Sum[eventlog.ShuffleReadRecords],
			"shuffleWrite":          t.Sum[eventlog.ShuffleWriteBytes],
			"shuffleWriteRecords":   t.Sum[eventlog.ShuffleWriteRecords],
			"memoryBytesSpilled":    t.Sum[eventlog.MemorySpilled],
			"diskBytesSpilled":      t.Sum[eventlog.DiskSpilled],
			"isBlacklistedForStage": excluded,
			"isExcludedForStage":    excluded,
			"peakMemoryMetrics":     peaks(cmp.Or(s.ExecutorPeaks[x.ID], &eventlog.ExecutorMetrics{})),
		}
	}
	return summary
}
