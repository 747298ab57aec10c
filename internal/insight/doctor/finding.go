package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

// draft is what a rule tells the pipeline about a finding, besides its texts.
type draft struct {
	rule   *Rule
	node   *eventlog.PlanNode
	stages []*app.Stage
	// afterFix is how the tasks would have run without the cause.
	afterFix simulate.Scenario
	// driverMillis is the time that the fix saves outside the replayed tasks.
	driverMillis float64
	// subject keeps findings of one rule from being merged, when it differs.
	subject string
	// idlesCores fails the "tasks" check. The rule's own check then fails only if it is the "plan" check.
	idlesCores bool
	// minSeverity and maxSeverity bound the severity that the saving would give. Without a minimum, a small finding is dropped.
	minSeverity, maxSeverity Severity
}

// newFinding starts a finding about some stages. The first of them is the one to look at.
func (r *run) newFinding(stages ...*app.Stage) *Finding {
	f := &Finding{Evidence: []string{}, Fixes: []string{}}
	f.stages = slices.Clone(stages)
	f.afterFix = simulate.Scenario{}
	if len(stages) > 0 {
		f.Source = StageSource(r.plans, stages[0])
		if q := stages[0].Query(); q != nil {
			f.Query = new(q.ID)
		}
	}
	return f
}

// newFindingAt starts a finding about an operator and the stages that it ran in.
func (r *run) newFindingAt(op *plan.Op) *Finding {
	f := r.newFinding(op.Stages()...)
	f.pointAt(op)
	return f
}

// pointAt makes an operator the place of the cause.
func (f *Finding) pointAt(op *plan.Op) {
	f.Query = new(op.Query.ID)
	f.Node = op.Name
	f.Source = cmp.Or(op.Metadata["source"], f.Source)
	f.node = op.PlanNode
}

// At reports whether the cause is in a plan node.
func (f *Finding) At(node *eventlog.PlanNode) bool { return f.node == node }

func (f *Finding) summarize(format string, args ...any) { f.Summary = fmt.Sprintf(format, args...) }

func (f *Finding) addEvidence(format string, args ...any) {
	f.Evidence = append(f.Evidence, fmt.Sprintf(format, args...))
}

func (f *Finding) addFix(format string, args ...any) {
	f.Fixes = append(f.Fixes, fmt.Sprintf(format, args...))
}

// addSetting adds a fix that is a setting.
func (f *Finding) addSetting(advice, key string, value any) {
	f.addFix("%s: `--conf %s=%v`", advice, key, value)
	f.recordSetting(key, value)
}

// recordSetting records a setting that a fix has named, for `vonk tune` to try.
func (f *Finding) recordSetting(key string, value any) {
	if f.Settings == nil {
		f.Settings = map[string]string{}
	}
	f.Settings[key] = fmt.Sprint(value)
}

// scaleTime says that the fix multiplies the stages' task time by a factor.
func (f *Finding) scaleTime(factor float64, stages ...*app.Stage) {
	f.afterFix.Add(simulate.Scale(max(0, factor)), stages...)
}

// cutTime says that the fix takes task time off the stages, but no more than a share of what they have.
func (f *Finding) cutTime(millis, maxShare float64, stages ...*app.Stage) {
	share := min(maxShare, units.Ratio(millis, taskMillis(stages)))
	f.scaleTime(1-max(0, share), stages...)
}

// addMemoryFix adds the fix of last resort.
func (r *run) addMemoryFix(f *Finding) {
	doubled := fmt.Sprintf("%dg", (2*r.Heap()+gib-1)/gib)
	advice := "Give it more memory than its " + units.Bytes(r.Heap())
	switch {
	case r.engine.MemoryFlag != "":
		f.addFix("Give it more memory: raise `%s`", r.engine.MemoryFlag)
	case r.Local():
		f.addFix("%s: `--driver-memory %s`", advice, doubled)
		f.recordSetting("spark.driver.memory", doubled)
	default:
		f.addSetting(advice, "spark.executor.memory", doubled)
	}
}
