package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/lists"
)

// Rule is one cause that the doctor knows.
type Rule struct {
	ID string
	// Sign says what the log shows, and why that costs time.
	Sign string
	// Fix gives the fixes in order.
	Fix string
	// Picture says where the UI shows the sign best.
	Picture Picture
	// DelaysDriver says that the cause costs time in which no task runs.
	DelaysDriver bool

	// check is the one of the six checks that the rule's findings fail.
	check check
	// explains lists the rules whose findings, in the same stages, are symptoms of this one's.
	explains []*Rule
	// find looks for the cause in a run.
	find func(*run) []*Finding

	// errorPattern, in a rule of errorRules, matches the errors that the rule reports.
	errorPattern *regexp.Regexp
	// describeFailure fills in the finding for a failure that was traced to the rule.
	describeFailure func(*run, *failure, *Finding)
}

// Picture is a kind of view in the UI.
type Picture int

// The pictures.
const (
	StagePicture     Picture = iota // the stage as a whole
	HistogramPicture                // its tasks by duration
	TasksPicture                    // its tasks by executor and time
	PlanPicture
	StoragePicture
	ExecutorsPicture
	RunPicture // the timeline of the whole run
)

// Rules lists every rule.
var Rules = []*Rule{
	skewJoin, skewNullKey, skewAggregate, straggler, gcPressure,
	tooManyPartitions, tooFewPartitions, singlePartition, smallFilesRead, smallFilesWrite,
	missedBroadcast, largeBroadcast, nestedLoopJoin, joinKeyMismatch, rowExplosion,
	redundantShuffle, lateFilter, noPartitionPruning, noFilterPushdown, pythonUDF,
	cacheUnused, cacheMissing, cacheOverflow,
	largeCollect, actionsInLoop, longLineage, driverIdle,
	aqeOff, executorShape, InputGrowth,
	maxResultSize, driverOOM, executorOOM, executorLost, missingModule, notSerializable, taskFailure, scriptExit,
}

// errorRules are the rules that have an errorPattern. The first that matches an error reports it.
var errorRules = []*Rule{maxResultSize, driverOOM, missingModule, notSerializable, executorOOM, executorLost}

// Explain returns the rule with that id, or nil.
func Explain(id string) *Rule {
	if at := slices.IndexFunc(Rules, func(r *Rule) bool { return r.ID == id }); at >= 0 {
		return Rules[at]
	}
	return nil
}

// RulesPage is the Markdown of docs/rules.md.
func RulesPage() string {
	var page strings.Builder
	page.WriteString("# The doctor's rules\n\n" +
		"<!-- Generated from the rules: go test ./internal/insight/doctor -run RulesPage -rewrite -->\n\n" +
		"`vonk doctor --explain RULE` prints one entry. [The doctor](doctor.md) says how savings are estimated and ranked.\n")
	for _, rule := range Rules {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n**Fix.** %s\n", rule.ID, rule.Sign, rule.Fix)
		if len(rule.explains) > 0 {
			symptoms := lists.Map(rule.explains, func(symptom *Rule) string { return "`" + symptom.ID + "`" })
			fmt.Fprintf(&page, "\nReported instead of these when it causes them: %s.\n", strings.Join(symptoms, ", "))
		}
	}
	return page.String()
}
