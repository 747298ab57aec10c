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
	// rule is the id of the rule that reports it.
	rule string
	// text is the error of the first cause.
	text string
	// fatal says that a job or the script failed; otherwise retries got past it.
	fatal bool
	// caught says that the script went on after its job had failed.
	caught bool
	// stages has the one where it began first. It is empty for a failure in the driver.
	stages []*app.Stage
	// executor is the one that it began on, if that is known.
	executor *app.Executor
	// inScript says that it comes from the script's traceback.
	inScript bool
	// killed says that something outside the script stopped it.
	killed bool
}

// The first pattern that matches an error decides its rule.
var errorKinds = []struct {
	rule    string
	pattern *regexp.Regexp
}{
	{"max-result-size", regexp.MustCompile(`maxResultSize`)},
	{"driver-oom", regexp.MustCompile(`Not enough memory to build and broadcast`)},
	{"missing-module", regexp.MustCompile(`ModuleNotFoundError|ImportError: No module named`)},
	{"not-serializable", regexp.MustCompile(`NotSerializableException|Task not serializable|PicklingError|cannot pickle|can't pickle`)},
	{"executor-oom", regexp.MustCompile(`OutOfMemory|MemoryError|OUT_OF_MEMORY|UNABLE_TO_ACQUIRE_MEMORY|(?i:code:? 52\b|status:? 52\b)|` + containerKill)},
	{"executor-lost", regexp.MustCompile(`ExecutorLostFailure|FetchFailed|^Resubmitted`)},
}

const containerKill = `OOMKilled|exceeding (physical |virtual )?memory limits|beyond (the )?'?(?i:physical|virtual)'? memory`

func classify(text string) string {
	for _, kind := range errorKinds {
		if kind.pattern.MatchString(units.Clip(text, 20_000)) {
			return kind.rule
		}
	}
	return "task-failure"
}

// taskFailures lists the distinct ways in which the tasks of some stages failed, earliest first.
func (r *run) taskFailures(stages []*app.Stage) []*failure {
	type ended struct {
		stage *app.Stage
		row   int
	}
	var tasks []ended
	for _, s := range stages {
		for row := 0; s.Failed > 0 && row < s.Tasks.Len(); row++ {
			if s.Tasks.Outcome(row) == app.TaskFailed {
				tasks = append(tasks, ended{s, row})
			}
		}
	}
	slices.SortStableFunc(tasks, func(x, y ended) int {
		return cmp.Compare(x.stage.Tasks.Finish.At(x.row), y.stage.Tasks.Finish.At(y.row))
	})

	var failures []*failure
	rules := map[string]string{}
	for _, task := range tasks {
		reason := task.stage.Tasks.Reasons[task.row]
		executor := task.stage.Tasks.Executor(task.row)
		text := strings.TrimPrefix(reason.Class+": "+reason.Message, ": ")
		switch reason.Kind {
		case "ExecutorLostFailure", "FetchFailed", app.Resubmitted:
			// These only echo the loss of an executor, whose removal says why.
			executor = cmp.Or(r.Executor(reason.Executor), executor)
			text = reason.Kind + ": " + cmp.Or(executor.RemovedReason, reason.Message)
		default:
			if _, cause, ok := strings.Cut(reason.Trace, "\nCaused by: "); ok {
				text += "\nCaused by: " + cause
			}
		}
		if rules[text] == "" {
			rules[text] = classify(text)
		}
		at := slices.IndexFunc(failures, func(f *failure) bool { return f.rule == rules[text] })
		if at < 0 {
			failures = append(failures, &failure{rule: rules[text], text: cmp.Or(text, reason.Kind), executor: executor, stages: []*app.Stage{task.stage}})
		} else if f := failures[at]; f.stages[len(f.stages)-1] != task.stage && !slices.Contains(f.stages, task.stage) {
			f.stages = append(f.stages, task.stage)
		}
	}
	return failures
}

func (r *run) findFailures(ending Ending) []*failure {
	var failures []*failure
	var survived []*app.Stage
	traceback := strings.TrimSpace(ending.Traceback)
	for _, stages := range groupBy(r.Stages, func(s *app.Stage) *app.Job { return s.Job }) {
		if f := r.fatalFailure(stages[0].Job, stages); f != nil {
			f.caught = ending.Succeeded
			failures = append(failures, f)
		} else {
			survived = append(survived, stages...)
		}
	}
	explained := len(failures) > 0 && r.endsInFailedJob()
	last := len(r.Queries) - 1
	mayHaveRaised := !ending.Succeeded && ending.ExitCode <= signalBase && !r.interactive
	switch {
	case explained:
	case traceback != "":
		f := inDriver(traceback)
		f.inScript = true
		failures, explained = append(failures, f), true
	// A query that fails before or after its jobs ends the script only if nothing follows it.
	case last >= 0 && r.Queries[last].Error != "" && len(failures) == 0 && mayHaveRaised:
		failures = append(failures, inDriver(r.Queries[last].Error))
		explained = true
	}
	if f := r.unexplainedExit(ending.ExitCode, explained); f != nil {
		failures = append(failures, f)
	}
	return append(failures, r.taskFailures(survived)...)
}

// wentOn reports whether the application outlived its failed jobs: it ran another after them, with success, and did not die later.
func (r *run) wentOn() bool {
	if len(r.Jobs) == 0 || r.ExitCode != 0 || r.Jobs[len(r.Jobs)-1].Status != app.Succeeded || r.endsInFailedJob() {
		return false
	}
	last := r.Jobs[len(r.Jobs)-1]
	before := func(f *failure) bool {
		return f.fatal && len(f.stages) > 0 && f.stages[0].Job != nil && f.stages[0].Job.Completed > 0 && f.stages[0].Job.Completed <= last.Submitted
	}
	return slices.ContainsFunc(r.failures, before) && !slices.ContainsFunc(r.failures, func(f *failure) bool { return f.fatal && !before(f) })
}

func (r *run) endsInFailedJob() bool {
	if len(r.Jobs) == 0 {
		return false
	}
	last := r.Jobs[len(r.Jobs)-1]
	failed := func(j *app.Job) bool { return j.Status == app.Failed && !j.Cancelled() }
	return failed(last) || (last.Query != nil && slices.ContainsFunc(last.Query.Jobs, failed))
}

func inDriver(text string) *failure {
	f := &failure{rule: classify(text), text: text, fatal: true}
	if f.rule == "executor-oom" {
		f.rule = "driver-oom"
	}
	return f
}

var shutDown = regexp.MustCompile(`SparkContext was shut down|SparkContext has been shutdown`)

// fatalFailure returns why a job failed, or nil if it did not.
func (r *run) fatalFailure(job *app.Job, stages []*app.Stage) *failure {
	if job == nil || job.Status == app.Succeeded {
		return nil
	}
	causes := r.taskFailures(stages)
	memory := slices.IndexFunc(causes, func(f *failure) bool { return f.rule == "executor-oom" })
	if job.Status == app.Running || job.Cancelled() {
		// In local mode a task that runs out of memory takes the driver, and so the log, with it.
		if memory < 0 || !r.Local() || (job.Cancelled() && !shutDown.MatchString(job.Error)) {
			return nil
		}
		causes[memory].fatal = true
		return causes[memory]
	}

	rule := classify(job.Error)
	cause := slices.IndexFunc(causes, func(f *failure) bool { return f.rule == rule })
	if memory >= 0 && (rule == "executor-lost" || rule == "task-failure") {
		cause = memory
	} else if cause < 0 && rule == "task-failure" && len(causes) > 0 {
		cause = 0
	}
	if cause >= 0 {
		causes[cause].fatal = true
		return causes[cause]
	}
	failed := slices.DeleteFunc(slices.Clone(stages), func(s *app.Stage) bool { return s.Status != app.Failed })
	return &failure{rule: rule, text: job.Error, fatal: true, stages: failed}
}

// reportFailures makes a rule's find function out of what is particular to it.
func reportFailures(rule string, describe func(*run, *failure, *Finding)) func(*run) []*Finding {
	return func(r *run) (found []*Finding) {
		for _, cause := range r.failures {
			if cause.rule != rule {
				continue
			}
			f := r.inStages(cause.stages...)
			f.Failure, f.floor = cause.fatal && !cause.caught, Note
			f.Source = cmp.Or(userFrame(cause.text), f.Source)
			f.subject = digits.ReplaceAllString(units.Clip(headline(cause.text), 60), "")
			describe(r, cause, f)
			r.countLosses(cause, f)
			found = append(found, f)
		}
		return found
	}
}

// countLosses says what the failed tasks cost, and has the cure take them and the repeated stages out.
func (r *run) countLosses(cause *failure, f *Finding) {
	var failed int
	var lost int64
	for _, s := range cause.stages {
		failed += s.Failed
		for row, reason := range s.Tasks.Reasons {
			if s.Tasks.Outcome(row) == app.TaskFailed && reason.Kind != app.Resubmitted {
				lost += s.Tasks.Millis(row)
			}
		}
		f.cure.Add(func(tasks []simulate.Task) []simulate.Task {
			return slices.DeleteFunc(tasks, func(t simulate.Task) bool { return t.Row >= 0 && s.Tasks.Outcome(int(t.Row)) == app.TaskFailed })
		}, s)
		for _, parent := range r.parents(s) {
			if parent.Attempt > 0 {
				f.keep(0, parent)
			}
		}
	}
	switch {
	case cause.caught:
		f.note("The job failed, and the script caught the error.")
	case failed > 0 && cause.fatal:
		f.note("%s failed, after %s of work, and the job gave up.", units.Of(failed, "task"), units.Millis(lost))
		if r.wentOn() {
			f.note("The application went on, and its last job succeeded.")
		}
	case failed > 0:
		f.note("%s had to run again, which lost %s of work. The job went on.", units.Of(failed, "task"), units.Millis(lost))
	}
}

// where is "Stage 3" or "The driver".
func (f *failure) where() string {
	switch {
	case len(f.stages) > 0:
		return stageNames(f.stages[:1])
	case f.inScript:
		return "The script"
	}
	return "A query"
}

var (
	digits        = regexp.MustCompile(`\d+`)
	pythonFrame   = regexp.MustCompile(`File "([^"]+)", line (\d+)|was called from\s+(\S+):(\d+)`)
	libraryFile   = regexp.MustCompile(`site-packages|dist-packages|pyspark[./]|py4j|/lib/python\d|^<frozen|/vonk/(shim|worker)`)
	pythonError   = regexp.MustCompile(`(?m)^[\w.]*(Error|Exception|Exit|Interrupt)\b.*`)
	abortPreamble = regexp.MustCompile(`^Job aborted due to stage failure: (Task \d+ in stage .*?most recent failure: Lost task .*?\): )?`)
	javaPackage   = regexp.MustCompile(`^([a-z_][a-z_0-9]*\.)+([A-Z])`)
	javaCause     = regexp.MustCompile(`(?m)^Caused by: (.*)`)
)

// userFrame is the innermost line of the user's own code in an error, or "".
func userFrame(text string) string {
	for _, match := range slices.Backward(pythonFrame.FindAllStringSubmatch(text, 500)) {
		if file := match[1] + match[3]; !libraryFile.MatchString(file) {
			return file + ":" + match[2] + match[4]
		}
	}
	return ""
}

// headline is the one line of an error that says what happened.
func headline(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(abortPreamble.ReplaceAllString(text, "")), "\n")
	if at := strings.LastIndex(text, "Traceback (most recent call last)"); at >= 0 {
		line = cmp.Or(pythonError.FindString(text[at:]), line)
	} else if causes := javaCause.FindAllStringSubmatch(text, 20); len(causes) > 0 {
		line = causes[len(causes)-1][1]
	}
	line, _, _ = strings.Cut(line, " SQLSTATE: ")
	return units.Clip(javaPackage.ReplaceAllString(strings.TrimSpace(line), "$2"), 300)
}
