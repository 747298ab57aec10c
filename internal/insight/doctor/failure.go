package doctor

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/insight/app"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

// failure is one thing that went wrong, traced to its first cause.
type failure struct {
	// rule is the one that reports it.
	rule *Rule
	// text is the error of the first cause.
	text string
	// fatal says that a job or the script failed; otherwise retries got past it.
	fatal bool
	// caught says that the script continued after its job had failed.
	caught bool
	// stages starts with the one where it began. It is empty for a failure in the driver.
	stages []*app.Stage
	// executor is the one that it began on, if that is known.
	executor *app.Executor
	// inScript says that it comes from the script's traceback.
	inScript bool
	// killed says that something outside the script stopped it.
	killed bool
}

// place is "Stage 3", "The script" or "A query".
func (f *failure) place() string {
	switch {
	case len(f.stages) > 0:
		return stageNames(f.stages[:1])
	case f.inScript:
		return "The script"
	}
	return "A query"
}

// ruleForError returns the rule that reports an error.
func ruleForError(text string) *Rule {
	const longestSearched = 20_000 // an error may quote megabytes of data
	text = units.Clip(text, longestSearched)
	for _, rule := range errorRules {
		if rule.errorPattern.MatchString(text) {
			return rule
		}
	}
	return taskFailure
}

func (r *run) findFailures(ending Ending) []*failure {
	var failures []*failure
	var survived []*app.Stage
	for _, stages := range groupBy(r.Stages, func(s *app.Stage) *app.Job { return s.Job }) {
		if f := r.jobFailure(stages[0].Job, stages); f != nil {
			f.caught = ending.Succeeded
			failures = append(failures, f)
		} else {
			survived = append(survived, stages...)
		}
	}

	exitExplained := len(failures) > 0 && r.endsInFailedJob()
	if !exitExplained {
		if f := r.driverFailure(ending, len(failures) > 0); f != nil {
			failures = append(failures, f)
			exitExplained = true
		}
	}
	if f := r.unexplainedExit(ending.ExitCode, exitExplained); f != nil {
		failures = append(failures, f)
	}
	return append(failures, r.taskFailures(survived)...)
}

// driverFailure returns the error outside any job that ended the script, or nil.
func (r *run) driverFailure(ending Ending, hasFailedJobs bool) *failure {
	f := &failure{text: strings.TrimSpace(ending.Traceback), fatal: true}
	f.inScript = f.text != ""

	// A query that fails before or after its jobs ends the script only if nothing follows it.
	mayHaveRaised := !ending.Succeeded && ending.ExitCode <= signalBase && !r.interactive
	if !f.inScript && mayHaveRaised && !hasFailedJobs && len(r.Queries) > 0 {
		f.text = r.Queries[len(r.Queries)-1].Error
	}
	if f.text == "" {
		return nil
	}

	f.rule = ruleForError(f.text)
	if f.rule == executorOOM {
		f.rule = driverOOM
	}
	return f
}

var shutDown = regexp.MustCompile(`SparkContext was shut down|SparkContext has been shutdown`)

// jobFailure returns why a job failed, or nil if it did not.
func (r *run) jobFailure(job *app.Job, stages []*app.Stage) *failure {
	if job == nil || job.Status == app.Succeeded {
		return nil
	}
	causes := r.taskFailures(stages)
	outOfMemory := failureOf(causes, executorOOM)
	if job.Status == app.Running || job.Cancelled() {
		// In local mode, a task that runs out of memory kills the driver, and so ends the log.
		cancelledOnPurpose := job.Cancelled() && !shutDown.MatchString(job.Error)
		if outOfMemory == nil || !r.Local() || cancelledOnPurpose {
			return nil
		}
		outOfMemory.fatal = true
		return outOfMemory
	}

	rule := ruleForError(job.Error)
	cause := failureOf(causes, rule)
	switch {
	case outOfMemory != nil && (rule == executorLost || rule == taskFailure):
		cause = outOfMemory
	case cause == nil && rule == taskFailure && len(causes) > 0:
		cause = causes[0]
	case cause == nil:
		failed := keepIf(stages, func(s *app.Stage) bool { return s.Status == app.Failed })
		cause = &failure{rule: rule, text: job.Error, stages: failed}
	}
	cause.fatal = true
	return cause
}

// failureOf returns the first failure that a rule reports, or nil.
func failureOf(failures []*failure, rule *Rule) *failure {
	if at := slices.IndexFunc(failures, func(f *failure) bool { return f.rule == rule }); at >= 0 {
		return failures[at]
	}
	return nil
}

type failedTask struct {
	stage *app.Stage
	row   int
}

// failedTasks lists those of some stages, earliest first.
func failedTasks(stages []*app.Stage) []failedTask {
	var tasks []failedTask
	for _, s := range stages {
		for row := 0; s.Failed > 0 && row < s.Tasks.Len(); row++ {
			if s.Tasks.Outcome(row) == app.TaskFailed {
				tasks = append(tasks, failedTask{s, row})
			}
		}
	}
	slices.SortStableFunc(tasks, func(x, y failedTask) int {
		return cmp.Compare(x.stage.Tasks.Finish.At(x.row), y.stage.Tasks.Finish.At(y.row))
	})
	return tasks
}

// taskError returns why a task failed, and the executor that the error began on.
func (r *run) taskError(task failedTask) (string, *app.Executor) {
	reason := task.stage.Tasks.Reasons[task.row]
	executor := task.stage.Tasks.Executor(task.row)
	switch reason.Kind {
	case "ExecutorLostFailure", "FetchFailed", app.Resubmitted:
		// These only follow from the loss of an executor, whose removal says why.
		executor = cmp.Or(r.Executor(reason.Executor), executor)
		return reason.Kind + ": " + cmp.Or(executor.RemovedReason, reason.Message), executor
	}
	text := strings.TrimPrefix(reason.Class+": "+reason.Message, ": ")
	if _, cause, ok := strings.Cut(reason.Trace, "\nCaused by: "); ok {
		text += "\nCaused by: " + cause
	}
	return cmp.Or(text, reason.Kind), executor
}

// taskFailures lists the distinct ways in which the tasks of some stages failed, earliest first.
func (r *run) taskFailures(stages []*app.Stage) []*failure {
	var failures []*failure
	rules := map[string]*Rule{} // thousands of tasks may have one error
	for _, task := range failedTasks(stages) {
		text, executor := r.taskError(task)
		if rules[text] == nil {
			rules[text] = ruleForError(text)
		}
		f := failureOf(failures, rules[text])
		if f == nil {
			failures = append(failures, &failure{rule: rules[text], text: text, executor: executor, stages: []*app.Stage{task.stage}})
		} else if f.stages[len(f.stages)-1] != task.stage && !slices.Contains(f.stages, task.stage) {
			f.stages = append(f.stages, task.stage)
		}
	}
	return failures
}

// outlivedFailures reports whether the application ran a job with success after all that failed, and did not die later.
func (r *run) outlivedFailures() bool {
	if len(r.Jobs) == 0 || r.ExitCode != 0 || r.endsInFailedJob() {
		return false
	}
	last := r.Jobs[len(r.Jobs)-1]
	fatal := keepIf(r.failures, func(f *failure) bool { return f.fatal })
	for _, f := range fatal {
		if len(f.stages) == 0 {
			return false
		}
		if job := f.stages[0].Job; job == nil || job.Completed <= 0 || job.Completed > last.Submitted {
			return false
		}
	}
	return last.Status == app.Succeeded && len(fatal) > 0
}

func (r *run) endsInFailedJob() bool {
	if len(r.Jobs) == 0 {
		return false
	}
	last := r.Jobs[len(r.Jobs)-1]
	return last.FailedByError() || (last.Query != nil && slices.ContainsFunc(last.Query.Jobs, (*app.Job).FailedByError))
}

// failureFindings reports the failures that were traced to a rule.
func (r *run) failureFindings(rule *Rule) (found []*Finding) {
	const comparedLength = 60 // errors that begin the same way, but for their numbers, are one finding
	for _, cause := range r.failures {
		if cause.rule != rule {
			continue
		}
		f := r.newFinding(cause.stages...)
		f.Failure = cause.fatal && !cause.caught
		f.minSeverity = Note
		f.Source = cmp.Or(userFrame(cause.text), f.Source)
		f.subject = withoutNumbers(units.Clip(headline(cause.text), comparedLength))
		rule.describeFailure(r, cause, f)
		r.addLostWork(f, cause)
		found = append(found, f)
	}
	return found
}

// addLostWork says what the failed tasks cost, and that the fix removes them and the repeated stages.
func (r *run) addLostWork(f *Finding, cause *failure) {
	var failed int
	var lostMillis int64
	for _, s := range cause.stages {
		failed += s.Failed
		for row := range s.Tasks.Reasons {
			if s.Tasks.Outcome(row) == app.TaskFailed && !s.Tasks.IsResubmission(row) {
				lostMillis += s.Tasks.Millis(row)
			}
		}
		hasFailed := func(t simulate.Task) bool { return t.Row >= 0 && s.Tasks.Outcome(int(t.Row)) == app.TaskFailed }
		f.afterFix.Add(simulate.Remove(hasFailed), s)
		f.scaleTime(0, keepIf(r.parents(s), isRetry)...)
	}

	tasks, lost := units.Of(failed, "task"), units.Millis(lostMillis)
	switch {
	case cause.caught:
		f.addEvidence("The job failed, and the script caught the error.")
	case failed > 0 && cause.fatal:
		f.addEvidence("%s failed after %s of work, and the job was aborted.", tasks, lost)
		if r.outlivedFailures() {
			f.addEvidence("The application continued, and its last job succeeded.")
		}
	case failed > 0:
		f.addEvidence("%s had to run again, which lost %s of work. The job continued.", tasks, lost)
	}
}
