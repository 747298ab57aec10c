package doctor

import (
	"fmt"
	"slices"
	"strings"
)

// Rule is one cause that the doctor knows.
type Rule struct {
	ID string
	// Sign says what the log shows, and why that costs time.
	Sign string
	// Remedy gives the fixes in order.
	Remedy string

	// check is the one of the six checks that the rule's findings fail.
	check check
	// explains lists the rules whose findings, in the same stages, are symptoms of this one's.
	explains []string
	find     func(*run) []*Finding
}

// Rules lists every rule.
var Rules = []*Rule{
	skewJoin, skewNullKey, skewAggregate, straggler, gcPressure,
	tooManyPartitions, tooFewPartitions, singlePartition, smallFilesRead, smallFilesWrite,
	missedBroadcast, largeBroadcast, nestedLoopJoin, joinKeyMismatch, rowExplosion,
	redundantShuffle, lateFilter, noPartitionPruning, noFilterPushdown, pythonUDF,
	cacheUnused, cacheMissing, cacheOverflow,
	largeCollect, actionsInLoop, longLineage, driverIdle,
	aqeOff, executorShape, inputGrowth,
	maxResultSize, driverOOM, executorOOM, executorLost, missingModule, notSerializable, taskFailure, scriptExit,
}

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
		"`vonk doctor --explain RULE` prints one entry. [The doctor](doctor.md) says how findings are priced and ranked.\n")
	for _, rule := range Rules {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n**Fix.** %s\n", rule.ID, rule.Sign, rule.Remedy)
		if len(rule.explains) > 0 {
			fmt.Fprintf(&page, "\nReported in place of these, when it causes them: `%s`.\n", strings.Join(rule.explains, "`, `"))
		}
	}
	return page.String()
}
