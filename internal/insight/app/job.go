package app

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/eventlog"
)

// Job is the work of one action or, under adaptive execution, of one query stage.
type Job struct {
	ID                   int
	Submitted, Completed int64
	Status               Status
	Error                string
	// StageIDs has every stage that the job listed, skipped ones too.
	StageIDs []int
	// Skipped has those of them that had not been submitted when the job ended.
	Skipped []int
	// Name is the name of the job's last stage: "collect at job.py:42".
	Name string
	// Query is nil outside SQL.
	Query *Query
	// Properties has the job's properties that differ from the application's settings, such as
	// spark.job.description, spark.jobGroup.id and callSite.short.
	Properties map[string]string

	tasks int
}

// Cancelled reports whether the job was stopped on purpose, as adaptive execution does to stages it no longer needs.
func (j *Job) Cancelled() bool { return j.Status == Failed && cancellation.MatchString(j.Error) }

// FailedByError reports whether the job failed without being cancelled.
func (j *Job) FailedByError() bool { return j.Status == Failed && !j.Cancelled() }

var cancellation = regexp.MustCompile(`^(\[SPARK_JOB_CANCELLED\] )?Job \d+ cancelled`)

// Stage is one attempt at a stage.
type Stage struct {
	eventlog.StageInfo
	Status Status
	// Jobs are the jobs that listed the stage, and Job is the one that it ran for. A log that lost events may have neither.
	Jobs []*Job
	Job  *Job
	// Unannounced says that tasks ran although the log has no event that submits the stage.
	Unannounced bool
	// IsResult says that the tasks send their results to the driver, and write no shuffle.
	IsResult bool

	// Tasks has the tasks that ended, and Running, by task id, those that have not.
	Tasks   Tasks
	Running map[int64]eventlog.TaskInfo
	Totals
	// Done counts the distinct task indexes that succeeded.
	Done                    int
	FirstLaunch, LastFinish int64
	// Peaks are the highest executor metrics during the stage, and ExecutorPeaks the same by executor id.
	Peaks         eventlog.ExecutorMetrics
	ExecutorPeaks map[string]*eventlog.ExecutorMetrics
	// HeavyKeys describes the shuffle that the stage wrote. Only vonk's engine records it.
	HeavyKeys *eventlog.HeavyKeys

	indexes    indexSet
	partitions indexSet // shared by all attempts
}

// Query returns the SQL execution that the stage ran for, or nil.
func (s *Stage) Query() *Query {
	if s.Job == nil {
		return nil
	}
	return s.Job.Query
}

// Job returns the job with that id, or nil.
func (a *App) Job(id int) *Job { return a.jobs[id] }

// Attempts returns the attempts at a stage, oldest first.
func (a *App) Attempts(stage int) []*Stage { return a.attempts[stage] }

// Stage returns one attempt at a stage, or nil.
func (a *App) Stage(id, attempt int) *Stage {
	for _, s := range slices.Backward(a.attempts[id]) {
		if s.Attempt == attempt {
			return s
		}
	}
	return nil
}

// StageMillis is a stage's duration as Spark's stage list has it: from the first task's launch.
func (a *App) StageMillis(s *Stage) int64 {
	if s.Completed == 0 && len(s.Running) == 0 {
		return a.Span(s.FirstLaunch, s.LastFinish)
	}
	return a.Span(s.FirstLaunch, s.Completed)
}

func (a *App) stage(id, attempt int) *Stage {
	if s := a.Stage(id, attempt); s != nil {
		return s
	}
	s := &Stage{partitions: indexSet{}}
	if earlier := a.attempts[id]; len(earlier) > 0 {
		last := earlier[len(earlier)-1]
		s.Name = last.Name
		s.Parents = last.Parents
		s.Jobs = slices.Clip(last.Jobs)
		s.Job = last.Job
		s.partitions = last.partitions
	}
	s.ID = id
	s.Attempt = attempt
	s.Tasks.app = a
	a.attempts[id] = append(a.attempts[id], s)
	a.Stages = append(a.Stages, s)
	return s
}

func (a *App) startJob(e *eventlog.JobStart) {
	job := &Job{ID: e.ID, Submitted: a.observe(e.Time), Status: Running, StageIDs: e.StageIDs, Properties: map[string]string{}}
	for key, value := range e.Properties {
		if set, ok := a.Env.Spark[key]; !ok || set != value {
			job.Properties[key] = value
		}
	}
	if id, err := strconv.ParseInt(e.Properties["spark.sql.execution.id"], 10, 64); err == nil {
		job.Query = a.query(id)
		job.Query.Jobs = append(job.Query.Jobs, job)
	}
	a.jobs[e.ID] = job
	a.Jobs = append(a.Jobs, job)

	last := -1
	for _, info := range e.Stages {
		s := a.stage(info.ID, info.Attempt)
		if s.Status == Pending || s.Status == Skipped {
			s.StageInfo = info
		}
		if info.Completed == 0 {
			job.tasks += info.NumTasks
		}
		if info.ID > last {
			last, job.Name = info.ID, info.Name
		}
		if len(e.StageIDs) == 0 {
			job.StageIDs = append(job.StageIDs, info.ID)
		}
	}
	for _, id := range job.StageIDs {
		if len(a.attempts[id]) == 0 {
			a.stage(id, 0)
		}
		for _, s := range a.attempts[id] {
			s.Jobs = append(s.Jobs, job)
		}
	}
}

func (a *App) endJob(e *eventlog.JobEnd) {
	a.observe(e.Time)
	job := a.jobs[e.ID]
	if job == nil {
		return
	}
	job.Completed = e.Time
	job.Status = Succeeded
	job.Error = e.Error
	if e.Failed {
		job.Status = Failed
	}
	for _, id := range job.StageIDs {
		ran := false
		for _, s := range a.attempts[id] {
			if s.Status == Pending {
				s.Status = Skipped
			}
			endedForJob := s.Status != Skipped && (s.Job == job || s.Completed > job.Submitted)
			ran = ran || s.Status == Running || endedForJob
		}
		if !ran {
			job.Skipped = append(job.Skipped, id)
		}
	}
}

// begin marks the stage as running, for the oldest job that still waits for it.
func (s *Stage) begin() {
	s.Status = Running
	if at := slices.IndexFunc(s.Jobs, func(j *Job) bool { return j.Status == Running }); at >= 0 {
		s.Job = s.Jobs[at]
	} else if len(s.Jobs) > 0 {
		s.Job = s.Jobs[len(s.Jobs)-1]
	}
}

func (a *App) submitStage(info *eventlog.StageInfo) {
	s := a.stage(info.ID, info.Attempt)
	s.StageInfo = *info
	s.Unannounced = false
	a.observe(info.Submitted)
	s.begin()
	a.noteCachedRDDs(s)
}

func (a *App) completeStage(info *eventlog.StageInfo) {
	s := a.stage(info.ID, info.Attempt)
	if s.Status == Pending {
		s.begin()
	}
	submitted := s.Submitted
	s.StageInfo = *info
	s.Status = Succeeded
	if s.Submitted == 0 {
		s.Submitted = submitted
	}
	if info.Failure != "" {
		s.Status = Failed
	}
	a.observe(info.Completed)
}

// Operation is the name of the operation that made an RDD, such as "map" or "Exchange", or else the RDD's own.
func Operation(rdd eventlog.RDDInfo) string {
	var scope struct{ Name string }
	_ = json.Unmarshal([]byte(rdd.Scope), &scope) // an RDD may have no scope
	return cmp.Or(strings.TrimSpace(scope.Name), rdd.Name)
}

// Operations names the steps of a stage in the order that rows flow through them.
func (s *Stage) Operations() []string {
	var names []string
	for _, rdd := range slices.SortedFunc(slices.Values(s.RDDs), func(x, y eventlog.RDDInfo) int { return cmp.Compare(x.ID, y.ID) }) {
		name, _, _ := strings.Cut(Operation(rdd), "\n")
		names = append(names, name)
	}
	return slices.Compact(names)
}

// Busy reports whether a job is running.
func (a *App) Busy() bool {
	return slices.ContainsFunc(a.Jobs, func(j *Job) bool { return j.Status == Running })
}

// Progress counts a job's stages and tasks as Spark's UI does.
type Progress struct {
	// Tasks counts those of all its stages, skipped ones too. Done counts distinct task indexes.
	Tasks, Done, Active, Skipped           int
	Succeeded, Failed, Killed              int
	ActiveStages, DoneStages, FailedStages int
}

// StagesOf lists the attempts that ran while a job needed them.
func (a *App) StagesOf(j *Job) (stages []*Stage) {
	for _, id := range j.StageIDs {
		for _, s := range a.attempts[id] {
			ran := s.Status != Pending && s.Status != Skipped
			overlaps := (s.Completed == 0 || s.Completed > j.Submitted) && (j.Completed == 0 || s.Submitted < j.Completed)
			if ran && (s.Job == j || overlaps) {
				stages = append(stages, s)
			}
		}
	}
	return stages
}

// Progress says how far a job is.
func (a *App) Progress(j *Job) Progress {
	p := Progress{Tasks: j.tasks}
	for _, id := range j.Skipped {
		if attempts := a.attempts[id]; len(attempts) > 0 {
			p.Skipped += attempts[0].NumTasks
		}
	}
	done := map[int]bool{}
	for _, s := range a.StagesOf(j) {
		p.Done += s.Done
		p.Active += len(s.Running)
		p.Succeeded += s.Succeeded
		p.Failed += s.Failed
		p.Killed += s.Killed
		switch s.Status {
		case Running:
			p.ActiveStages++
		case Succeeded:
			done[s.ID] = true
		default:
			p.FailedStages++
		}
	}
	p.DoneStages = len(done)
	return p
}
