package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

const mib = 1 << 20

// run is an application with what the rules share.
type run struct {
	*app.App
	plans  *plan.Plans
	replay *simulate.Replay
	idle   simulate.Idle
	// ran has the stages in which a task succeeded.
	ran   []*app.Stage
	cores int
	vonk  bool
	// interactive says that the application waits for people or for data, so that idle time is no fault.
	interactive bool
	// working is the time that savings are measured against, in milliseconds.
	working  float64
	slowness float64
	failures []*failure
	caches   []*cache
	skews    []*skew
}

var interactiveName = regexp.MustCompile(`(?i)^(Spark shell|PySparkShell|SparkSQL::|Databricks Shell|Spark Connect server|vonk (serve|sql))|thrift|livy|zeppelin|jupyter|kyuubi`)

func newRun(a *app.App, ending Ending) *run {
	r := &run{App: a, plans: plan.Read(a), replay: simulate.New(a), idle: simulate.FindIdle(a), vonk: a.OnVonk()}
	for _, s := range a.Stages {
		if s.Succeeded > 0 {
			r.ran = append(r.ran, s)
			r.cores = max(r.cores, r.replay.Slots(s))
		}
	}
	for _, c := range a.Capacities() {
		r.cores = max(r.cores, c.Slots)
	}
	r.interactive = a.Streaming || r.onDatabricks() || interactiveName.MatchString(a.Name)
	r.working = float64(a.Millis())
	for _, gap := range r.idle {
		if r.interactive && gap.Millis() > 10e3 {
			r.working -= float64(gap.Millis())
		}
	}
	r.slowness = r.findSlowness()
	r.failures, r.caches, r.skews = r.findFailures(ending), r.findCaches(), r.findSkews()
	return r
}

func (r *run) onDatabricks() bool {
	return r.Env.Spark["spark.databricks.clusterUsageTags.sparkVersion"] != ""
}

// adaptive reports whether adaptive execution was on for a query.
func (r *run) adaptive(q *app.Query) bool {
	if q != nil && q.Replans > 0 {
		return true
	}
	return r.Enabled(q, "spark.sql.adaptive.enabled", r.vonk || r.AtLeast(3, 2) || (r.onDatabricks() && r.AtLeast(3, 0)))
}

// span is the summed duration of stages.
func (r *run) span(stages ...*app.Stage) (millis float64) {
	for _, s := range stages {
		millis += float64(r.StageMillis(s))
	}
	return millis
}

// took is "Stage 3 takes 12.0 s of the 15.1 s run".
func (r *run) took(stages ...*app.Stage) string {
	verb := "takes"
	if len(stages) > 1 {
		verb = "take"
	}
	if r.span(stages...) > float64(r.Millis()) {
		return fmt.Sprintf("%s %s %s of task time", stageNames(stages), verb, units.Millis(taskMillis(stages)))
	}
	return fmt.Sprintf("%s %s %s of the %s run", stageNames(stages), verb, units.Millis(r.span(stages...)), units.Millis(r.Millis()))
}

// stageNames is "Stage 3" or "Stages 3, 5 and 8".
func stageNames(stages []*app.Stage) string {
	var ids []string
	for _, s := range slices.SortedFunc(slices.Values(stages), func(x, y *app.Stage) int { return cmp.Compare(x.ID, y.ID) }) {
		ids = append(ids, fmt.Sprint(s.ID))
	}
	ids = slices.Compact(ids)
	if len(ids) == 1 {
		return "Stage " + ids[0]
	}
	return "Stages " + units.List(ids, 4)
}

func taskMillis(stages []*app.Stage) (millis float64) {
	for _, s := range stages {
		millis += float64(s.TaskMillis)
	}
	return millis
}

func total(stages []*app.Stage, m eventlog.Metric) (sum int64) {
	for _, s := range stages {
		sum += s.Sum[m]
	}
	return sum
}

// stagesOf lists the stages that operators ran in, each once.
func stagesOf(ops []*plan.Op) []*app.Stage {
	var stages []*app.Stage
	for _, op := range ops {
		stages = append(stages, op.Stages()...)
	}
	return distinct(stages)
}

func distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool {
		was := seen[item]
		seen[item] = true
		return was
	})
}

// groupBy groups items in the order that their keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		at, ok := index[k]
		if !ok {
			at, index[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

func median(sorted []int64) int64 { return app.Quantile(sorted, 0.5) }

// rowsIn is the number of rows that a task read.
func rowsIn(t *app.Tasks, row int) int64 {
	return t.Metric(row, eventlog.InputRecords) + t.Metric(row, eventlog.ShuffleReadRecords)
}

// findSlowness is how many times longer than its CPU time even the least hindered stage ran. It is above 1 on hosts
// that are throttled or oversubscribed, where everything costs more than it was measured to.
func (r *run) findSlowness() float64 {
	const most = 20
	least, all := float64(most+1), total(r.ran, eventlog.RunTime)
	for _, s := range r.ran {
		working := s.Sum[eventlog.RunTime] - s.Sum[eventlog.GCTime] - s.Sum[eventlog.FetchWaitTime]
		if cpu := s.Sum[eventlog.CPUTime]; cpu > 0 && working > max(300, all/50) && !r.inPython(s) {
			least = min(least, most, units.Ratio(1e6*float64(working), cpu))
		}
	}
	if least > most { // no stage can tell
		return 1
	}
	return max(1, least)
}

func (r *run) inPython(s *app.Stage) bool {
	return len(r.plans.In(s, plan.PythonUDF, plan.GroupedPython)) > 0 ||
		slices.ContainsFunc(s.RDDs, func(rdd eventlog.RDDInfo) bool { return rdd.Name == "PythonRDD" })
}

// engineCost scales a cost that was measured on the JVM of an idle host. vonk's engine keeps rows in vectors and
// serializes nothing.
func (r *run) engineCost(millis float64) float64 {
	if r.vonk {
		millis /= 20
	}
	return millis * r.slowness
}

// shuffleMillis is the task time that writing, reading and sorting an exchange costs. The rates are those of
// Spark 4.1 on local disks, fitted to jobs that ran with and without an exchange.
func (r *run) shuffleMillis(exchange *plan.Op) float64 {
	const perRow, perByte = 1e-3, 12e-6
	return r.engineCost(float64(max(0, exchange.Rows()))*perRow + float64(exchange.Bytes())*perByte)
}

// dropShuffle has the cure take a share of an exchange's cost off the stages on its two ends.
func (r *run) dropShuffle(f *Finding, exchange *plan.Op, share float64) {
	const most = 0.6 // a stage also reads its input and does its own work
	cost := share * r.shuffleMillis(exchange) / 2
	f.trim(cost, most*share, exchange.Writers()...)
	f.trim(cost, most*share, exchange.Stages()...)
	f.stages = append(f.stages, exchange.Writers()...)
}

// partitionsFor is a partition count that gives every core work and no task much over 128 MiB.
func partitionsFor(bytes int64, slots int) int {
	waves := (bytes/(128*mib))/int64(slots) + 1
	return int(max(2, waves)) * slots
}

var callSite = regexp.MustCompile(` at (\S+\.(?:py|scala|java|kt|R|ipynb)|<\w[^>]*>|command-\d+):([1-9]\d*)$`)

// Frames of the JVM and of Spark's own helper threads stand in as the call site when the user's is not known.
var foreignFile = regexp.MustCompile(`^(CompletableFuture|FutureTask|ThreadPoolExecutor|Thread|\w*MethodAccessor\w*|DirectMethodHandle\w*|SparkConnect\w*|Execute\w+Runner)\.`)

// sourceOf reads "job.py:42" out of "collect at job.py:42".
func sourceOf(site string) string {
	match := callSite.FindStringSubmatch(site)
	if match == nil || foreignFile.MatchString(match[1]) {
		return ""
	}
	return match[1] + ":" + match[2]
}

// StageSource is the line of the user's code that a stage ran for, or empty if the log does not have it.
func StageSource(plans *plan.Plans, s *app.Stage) string {
	source := sourceOf(s.Name)
	if s.Job != nil {
		source = cmp.Or(sourceOf(s.Job.Properties["callSite.short"]), source)
	}
	if q := s.Query(); q != nil {
		source = cmp.Or(source, sourceOf(q.Description))
	}
	for _, op := range plans.In(s) {
		source = cmp.Or(source, op.Metadata["source"])
	}
	return source
}

// code is plan text to quote in a finding.
func code(text string) string { return "`" + units.Clip(plan.Clean(units.Clip(text, 1000)), 120) + "`" }

// named is the operator's table in backticks, or other words if it has none.
func named(op *plan.Op, otherwise string) string {
	if table := op.Table(); table != "" {
		return "`" + table + "`"
	}
	return otherwise
}

var identifier = regexp.MustCompile(`^[A-Za-z]\w*$`)

// variable is a plausible Python name for the DataFrame of an operator.
func variable(op *plan.Op, otherwise string) string {
	table := op.Table()
	if name := table[strings.LastIndex(table, ".")+1:]; identifier.MatchString(name) && !strings.Contains(op.Location(), "."+name) {
		return name
	}
	return otherwise
}

// columnNames gives keys without their ids, leaving out those that are not plain columns of the user's.
func columnNames(keys []string) []string {
	var names []string
	for _, key := range keys {
		if references := plan.References(key); len(references) == 1 && identifier.MatchString(plan.Clean(references[0])) {
			names = append(names, plan.Clean(references[0]))
		}
	}
	return distinct(names)
}

// arguments is `"a", "b"`, to paste into a call.
func arguments(names []string) string {
	if len(names) == 0 {
		return "key"
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%q", name)
	}
	return strings.Join(quoted, ", ")
}

// moreMemory is the fix of last resort.
func (r *run) moreMemory(f *Finding) {
	const why = "Give it more memory"
	twice := fmt.Sprintf("%dg", (2*r.Heap()+1<<30-1)>>30)
	switch {
	case r.vonk:
		f.fix("%s: raise `--memory`", why)
	case r.Local():
		f.fix("%s, %s now: `--driver-memory %s`", why, units.Bytes(r.Heap()), twice)
		f.try("spark.driver.memory", twice)
	default:
		f.set(why+", "+units.Bytes(r.Heap())+" now", "spark.executor.memory", twice)
	}
}

// inLibrary reports whether one of MLlib's algorithms started a stage, so that the user cannot rewrite it.
func inLibrary(s *app.Stage) bool { return strings.Contains(s.Details, "org.apache.spark.ml") }
