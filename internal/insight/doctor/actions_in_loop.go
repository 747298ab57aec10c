package doctor

import (
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var actionsInLoop = &Rule{
	ID:     "actions-in-loop",
	Sign:   "Eight or more alike queries come from one line, one after another. Each is planned and scheduled, and often reads the same input.",
	Remedy: "Compute all of them in one query, grouped by what the loop runs over.",
	check:  checkPlan,
	explains: []string{
		"cache-missing", "driver-idle", "no-filter-pushdown", "no-partition-pruning", "too-few-partitions", "too-many-partitions",
		"small-files-read", "missed-broadcast", "python-udf",
	},
	find: findActionsInLoop,
}

// action is a query that the user's code started or, outside SQL, a job.
type action struct {
	site       string
	start, end int64
	plan       *eventlog.PlanNode
	stages     []*app.Stage
}

// actions lists the actions that ran tasks, in order.
func (r *run) actions() []*action {
	var actions []*action
	byQuery, byJob := map[*app.Query]*action{}, map[*app.Job]*action{}
	for _, s := range r.ran {
		var a *action
		switch q := s.Query(); {
		case q != nil && q.Start > 0:
			root := q
			if outer := r.Query(q.Root); outer != nil && outer.Start > 0 {
				root = outer
			}
			a = byQuery[root]
			if a == nil {
				a = &action{site: root.Description, start: root.Start, end: root.Start + r.Span(root.Start, root.End), plan: q.InitialPlan}
				byQuery[root], actions = a, append(actions, a)
			}
		case s.Job != nil:
			a = byJob[s.Job]
			if a == nil {
				a = &action{site: s.Job.Name, start: s.Job.Submitted, end: s.Job.Submitted + r.Span(s.Job.Submitted, s.Job.Completed)}
				byJob[s.Job], actions = a, append(actions, a)
			}
		default:
			continue
		}
		a.stages = append(a.stages, s)
	}
	return actions
}

// shape is the same for plans that differ only in their columns and constants.
func shape(node *eventlog.PlanNode, into *strings.Builder) {
	if node != nil {
		into.WriteString(node.Name + "(")
		for _, child := range node.Children {
			shape(child, into)
		}
		into.WriteString(")")
	}
}

func findActionsInLoop(r *run) (found []*Finding) {
	if r.Streaming {
		return nil
	}
	actions := slices.DeleteFunc(r.actions(), func(a *action) bool {
		// Iterative algorithms of libraries must loop, and a reader runs a job to look at its files.
		return inLibrary(a.stages[0]) || (a.plan == nil && !strings.Contains(a.site, ".py:"))
	})
	for _, loop := range groupBy(actions, func(a *action) string {
		var key strings.Builder
		key.WriteString(a.site)
		shape(a.plan, &key)
		return key.String()
	}) {
		if len(loop) >= 8 && !iterates(loop, actions) {
			found = append(found, r.looping(loop))
		}
	}
	return found
}

// iterates reports whether a loop checkpoints as it goes: each round then builds on the last, and no one query can do them all.
func iterates(loop, all []*action) bool {
	return slices.ContainsFunc(all, func(a *action) bool {
		within := loop[0].start < a.start && a.start <= loop[len(loop)-1].start
		return within && (strings.HasPrefix(a.site, "checkpoint at ") || strings.HasPrefix(a.site, "localCheckpoint at "))
	})
}

func (r *run) looping(loop []*action) *Finding {
	const planning = 300 // the most of a gap between two rounds that is put down to building the next query
	var stages []*app.Stage
	var spent, idle int64
	inputs := map[string]bool{}
	for _, a := range loop {
		stages = append(stages, a.stages...)
		spent += a.end - a.start
		idle += r.idle.Within(max(a.start-planning, r.idle.Around(a.start).Start), a.end)
		var input string
		for _, s := range a.stages {
			for _, scan := range r.plans.In(s, plan.Scan) {
				input += scanIdentity(scan)
			}
		}
		inputs[input] = true
	}
	rounds := float64(len(loop))
	f := r.inStages(stages...)
	f.subject = loop[0].site
	site := strings.Join(strings.Fields(loop[0].site), " ")
	if call, place, _ := strings.Cut(site, " at "); foreignFile.MatchString(place) {
		site = call
	}
	f.say("%s run one after another, from %s.", units.Of(len(loop), "alike query"), code(site))
	f.note("They take %s of the %s run, %s each.", units.Millis(spent), units.Millis(r.Millis()), units.Millis(float64(spent)/rounds))
	if scans := r.plans.In(stages[0], plan.Scan); len(inputs) == 1 && len(scans) > 0 {
		f.note("Every one reads %s again.", named(scans[0], "the same input"))
	}
	// One query does the work of about three rounds, or most of that of all rounds when each has its own input.
	if len(inputs) == 1 || float64(spent)/rounds < 30e3 { // long rounds over their own inputs have no overhead to share
		f.keep(max(3, 0.7*float64(len(inputs)))/rounds, stages...)
	}
	f.driver = float64(idle) * (1 - 1/rounds)

	if key := r.loopVariable(loop); key != "" {
		f.fix("Compute all at once: `df.groupBy(%q).agg(...)`, or for files `df.write.partitionBy(%[1]q)`, in place of the filter on `%[1]s`.", key)
	} else {
		f.fix("Compute all at once: one `groupBy` on what the loop runs over, or one `agg` with an expression for each round.")
	}
	if len(inputs) == 1 {
		f.fix("If the loop must stay, cache its input before it.")
	}
	return f
}

// loopVariable is the column whose filter changes from the first round to the second, or "".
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
		if names := columnNames([]string{condition}); len(names) == 1 && !strings.Contains(second, plan.Clean(condition)+"\n") && strings.Contains(second, names[0]) {
			return names[0]
		}
	}
	return ""
}
