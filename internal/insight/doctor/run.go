package doctor

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/simulate"
	"vonk/internal/lists"
)

// run is an application with what the rules share.
type run struct {
	*app.App
	engine *app.Engine
	plans  *plan.Plans
	replay *simulate.Replay
	idle   simulate.Idle
	// stagesRun has the stages in which a task succeeded.
	stagesRun []*app.Stage
	cores     int
	// interactive says that the application waits for people or for data, so that idle time is not a fault.
	interactive bool
	// workingMillis is the time that savings are measured against.
	workingMillis float64
	// hostSlowdown multiplies the costs that the rules state for an idle host.
	hostSlowdown float64

	failures []*failure
	caches   []*cache
	skews    []*skew
}

var interactiveName = regexp.MustCompile(
	`(?i)^(Spark shell|PySparkShell|SparkSQL::|Databricks Shell|Spark Connect server|vonk (serve|sql))|thrift|livy|zeppelin|jupyter|kyuubi`)

func newRun(a *app.App, ending Ending) *run {
	r := &run{App: a, engine: a.Engine(), plans: plan.Read(a), replay: simulate.New(a), idle: simulate.FindIdle(a)}
	r.stagesRun = keepIf(a.Stages, func(s *app.Stage) bool { return s.Succeeded > 0 })
	for _, s := range r.stagesRun {
		r.cores = max(r.cores, r.replay.Slots(s))
	}
	for _, c := range a.Capacities() {
		r.cores = max(r.cores, c.Slots)
	}

	const waitMillis = 10_000 // in a longer gap, a session is waiting for its user or for data
	r.interactive = a.Streaming || r.onDatabricks() || interactiveName.MatchString(a.Name)
	r.workingMillis = float64(a.Millis())
	for _, gap := range r.idle {
		if r.interactive && gap.Millis() > waitMillis {
			r.workingMillis -= float64(gap.Millis())
		}
	}

	r.hostSlowdown = r.measureSlowdown()
	r.failures = r.findFailures(ending)
	r.caches = r.findCaches()
	r.skews = r.findSkews()
	return r
}

// duration sums the durations of stages.
func (r *run) duration(stages ...*app.Stage) (millis float64) {
	for _, s := range stages {
		millis += float64(r.StageMillis(s))
	}
	return millis
}

// parents lists every attempt at the stages that a stage reads from.
func (r *run) parents(s *app.Stage) []*app.Stage {
	var parents []*app.Stage
	for _, id := range s.Parents {
		parents = append(parents, r.Attempts(id)...)
	}
	return parents
}

func (r *run) runsPython(s *app.Stage) bool {
	return len(r.plans.In(s, plan.PythonUDF, plan.GroupedPython)) > 0 || hasRDD(s, "PythonRDD")
}

func hasRDD(s *app.Stage, name string) bool {
	return slices.ContainsFunc(s.RDDs, func(rdd eventlog.RDDInfo) bool { return rdd.Name == name })
}

// startedByLibrary reports whether one of MLlib's algorithms started a stage, so that the user cannot rewrite it.
func startedByLibrary(s *app.Stage) bool { return strings.Contains(s.Details, "org.apache.spark.ml") }

func isRetry(s *app.Stage) bool { return s.Attempt > 0 }

func taskMillis(stages []*app.Stage) (millis float64) {
	for _, s := range stages {
		millis += float64(s.TaskMillis)
	}
	return millis
}

func sumMetric(stages []*app.Stage, m eventlog.Metric) (sum int64) {
	for _, s := range stages {
		sum += s.Sum[m]
	}
	return sum
}

// stageIDs lists the ids of stages in order, each once.
func stageIDs(stages []*app.Stage) []int {
	ids := lists.Map(stages, func(s *app.Stage) int { return s.ID })
	slices.Sort(ids)
	return slices.Compact(ids)
}

// stagesOf lists the stages that operators ran in, each once.
func stagesOf(ops []*plan.Op) []*app.Stage {
	var stages []*app.Stage
	for _, op := range ops {
		stages = append(stages, op.Stages()...)
	}
	return distinct(stages)
}

// rowsRead is the number of rows that a task read.
func rowsRead(t *app.Tasks, row int) int64 {
	return t.Metric(row, eventlog.InputRecords) + t.Metric(row, eventlog.ShuffleReadRecords)
}

// consumerOf returns the first operator after an exchange that works key by key, or nil.
func consumerOf(exchange *plan.Op) *plan.Op {
	for op := exchange.Parent; op != nil && op.Fragment == exchange.Fragment; op = op.Parent {
		if op.Is(plan.ShuffledJoin, plan.Aggregate, plan.Window, plan.GroupedPython) {
			return op
		}
	}
	return nil
}

func largestExchange(exchanges []*plan.Op) *plan.Op {
	return slices.MaxFunc(exchanges, func(x, y *plan.Op) int { return cmp.Compare(x.Bytes(), y.Bytes()) })
}

// isRequiredExchange reports whether an operator is a shuffle that the user did not ask for.
func isRequiredExchange(op *plan.Op) bool { return op.Kind == plan.Exchange && !op.Requested() }

func isTextFormat(format string) bool {
	return format == "csv" || format == "json" || format == "text" || format == "xml"
}
