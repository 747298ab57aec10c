package doctor

import (
	"fmt"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var actionsInLoop = &Rule{
	ID: "actions-in-loop",
	Sign: "Eight or more similar queries come from one line, one after another. " +
		"Each is planned and scheduled separately, and often reads the same input.",
	Fix:          "Compute all of them in one query, grouped by the loop's variable.",
	Picture:      RunPicture,
	DelaysDriver: true,
	check:        checkPlan,
	explains: []*Rule{
		cacheMissing, driverIdle, noFilterPushdown, noPartitionPruning, tooFewPartitions, tooManyPartitions,
		smallFilesRead, missedBroadcast, pythonUDF,
	},
	find: findActionsInLoop,
}

func findActionsInLoop(r *run) (found []*Finding) {
	const minIterations = 8 // fewer are easily written out by hand, for different purposes
	if r.Streaming {
		return nil
	}
	actions := slices.DeleteFunc(r.actions(), func(a *action) bool {
		// Iterative algorithms of libraries must loop, and a reader runs a job to look at its files.
		return startedByLibrary(a.stages[0]) || (a.plan == nil && !strings.Contains(a.site, ".py:"))
	})
	for _, loop := range groupBy(actions, loopKey) {
		if len(loop) >= minIterations && !hasCheckpoints(loop, actions) {
			found = append(found, r.describeLoop(loop))
		}
	}
	return found
}

// loopKey is the same for actions of one line whose plans differ only in their columns and constants.
func loopKey(a *action) string {
	var key strings.Builder
	key.WriteString(a.site)
	app.Walk(a.plan, func(node *eventlog.PlanNode) { fmt.Fprintf(&key, "(%s/%d)", node.Name, len(node.Children)) })
	return key.String()
}

// hasCheckpoints reports whether a loop checkpoints as it goes. Each iteration then builds on the last, and one query cannot do them all.
func hasCheckpoints(loop, all []*action) bool {
	return slices.ContainsFunc(all, func(a *action) bool {
		within := loop[0].start < a.start && a.start <= loop[len(loop)-1].start
		return within && (strings.HasPrefix(a.site, "checkpoint at ") || strings.HasPrefix(a.site, "localCheckpoint at "))
	})
}

func (r *run) describeLoop(loop []*action) *Finding {
	const (
		maxPlanningMillis = 300    // the most of a gap between two iterations that counts as building the next query
		longMillis        = 30_000 // longer iterations over their own inputs have no overhead to share
		// One query does the work of about three iterations, or most of that of all when each has its own input.
		combinedIterations, combinedShare = 3, 0.7
	)
	var stages []*app.Stage
	var spent, idle int64
	inputs := map[string]bool{}
	for _, a := range loop {
		stages = append(stages, a.stages...)
		spent += a.end - a.start
		idle += r.idle.Within(max(a.start-maxPlanningMillis, r.idle.Around(a.start).Start), a.end)
		inputs[r.inputOf(a)] = true
	}
	iterations := float64(len(loop))
	millisEach := float64(spent) / iterations
	sameInput := len(inputs) == 1

	f := r.newFinding(stages...)
	f.subject = loop[0].site
	site := strings.Join(strings.Fields(loop[0].site), " ")
	if call, place, _ := strings.Cut(site, " at "); foreignFile.MatchString(place) {
		site = call
	}
	f.summarize("%s run one after another, from %s.", units.Of(len(loop), "similar query"), quotePlan(site))
	f.addEvidence("They take %s of the %s run, %s each.", units.Millis(spent), units.Millis(r.Millis()), units.Millis(millisEach))
	if scans := r.plans.In(stages[0], plan.Scan); sameInput && len(scans) > 0 {
		f.addEvidence("Each of them reads %s again.", quoteTable(scans[0], "the same input"))
	}

	if sameInput || millisEach < longMillis {
		f.scaleTime(max(combinedIterations, combinedShare*float64(len(inputs)))/iterations, stages...)
	}
	f.driverMillis = float64(idle) * (1 - 1/iterations)

	if key := r.loopVariable(loop); key != "" {
		f.addFix("Compute them all at once: replace the filter on `%s` with `df.groupBy(%[1]q).agg(...)`, "+
			"or with `df.write.partitionBy(%[1]q)` for files.", key)
	} else {
		f.addFix("Compute them all at once: one `groupBy` on the loop's variable, or one `agg` with an expression for each iteration.")
	}
	if sameInput {
		f.addFix("If the loop must stay, cache its input before it.")
	}
	return f
}

// inputOf is the same for two actions that scan the same files.
func (r *run) inputOf(a *action) string {
	var input strings.Builder
	for _, s := range a.stages {
		for _, scan := range r.plans.In(s, plan.Scan) {
			input.WriteString(scanIdentity(scan))
		}
	}
	return input.String()
}

// loopVariable is the column whose filter changes from the first iteration to the second, or "".
func (r *run) loopVariable(loop []*action) string {
	conditions := func(a *action) (all []string) {
		for _, s := range a.stages {
			for _, filter := range r.plans.In(s, plan.Filter) {
				all = append(all, plan.Conditions(filter.Condition())...)
			}
		}
		return all
	}
	second := plan.Clean(strings.Join(conditions(loop[1]), "\n")) + "\n"
	for _, condition := range conditions(loop[0]) {
		changed := !strings.Contains(second, plan.Clean(condition)+"\n")
		if names := columnNames([]string{condition}); changed && len(names) == 1 && strings.Contains(second, names[0]) {
			return names[0]
		}
	}
	return ""
}
