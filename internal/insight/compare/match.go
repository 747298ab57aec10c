package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

// Step is the stages of one run that have the same plan: one, or those of a loop or of retries.
type Step struct {
	Stages []int  `json:"stages"`
	Plan   string `json:"plan"`
	Source string `json:"source"`
	// Seconds is its part of the run's duration. Stages that overlap share the time.
	Seconds     float64 `json:"seconds"`
	TaskSeconds float64 `json:"taskSeconds"`
	Tasks       int     `json:"tasks"`
	Cores       int     `json:"cores"`
	// Rows and Bytes are what it read, from storage and from shuffles.
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`

	keys     stepKeys
	table    string
	scanRows int64
}

// stepKeys identify a step more and more loosely: by its plan, by the tables that it reads, by its operators.
type stepKeys [3]string

// Pair is one step in both runs. A side is nil where that run has no such step.
type Pair struct {
	Before       *Step   `json:"before"`
	After        *Step   `json:"after"`
	SamePlan     bool    `json:"samePlan"`
	DeltaSeconds float64 `json:"deltaSeconds"`
}

// Constants and counts differ from day to day in a plan that is the same.
var number = regexp.MustCompile(`\d+`)

func signature(plans *plan.Plans, s *app.Stage) (keys stepKeys, table string) {
	var details, tables, names []string
	ops := plans.In(s)
	if out := plans.Output(s); out != nil {
		ops = append(ops, out)
	}
	for _, op := range ops {
		switch op.Kind {
		case plan.Project:
			continue
		case plan.Scan:
			table = op.Table()
			tables = append(tables, op.Name+table)
			details = append(details, op.PartitionFilters()...)
		case plan.Filter:
			details = append(details, units.Clip(op.Condition(), 500))
		case plan.Exchange, plan.Aggregate, plan.ShuffledJoin, plan.BroadcastJoin, plan.Sort:
			details = append(details, op.Keys()...)
		default: // its name is enough
		}
		names = append(names, strings.TrimSuffix(op.Name, "(skew=true)")) // splitting a partition is not a change of plan
	}
	if len(ops) == 0 {
		names, details = s.Operations(), []string{s.Name}
	}
	for i, parts := range [][]string{slices.Concat(names, tables, details), tables, names} {
		keys[i] = number.ReplaceAllString(plan.Clean(strings.Join(parts, "|")), "0")
	}
	return keys, table
}

// wallShares divides the time in which tasks ran among the stages, in milliseconds. Stages that run at once share
// each moment by the number of cores that they keep busy:
//
//	stage A, 3 cores, from 0 to 8 s    gets 4 s alone and 3 s of the shared 4 s
//	stage B, 1 core, from 4 to 8 s     gets 1 s
func wallShares(a *app.App) map[*app.Stage]float64 {
	const minWeight = 0.01 // a stage that only waited still gets the time in which nothing else ran
	type edge struct {
		time   int64
		stage  *app.Stage
		weight float64 // negative at the end
	}
	var edges []edge
	for _, s := range a.Stages {
		if millis := s.LastFinish - s.FirstLaunch; s.FirstLaunch > 0 && millis > 0 {
			weight := max(minWeight, units.Ratio(s.TaskMillis, millis))
			edges = append(edges, edge{s.FirstLaunch, s, weight}, edge{s.LastFinish, s, -weight})
		}
	}
	slices.SortStableFunc(edges, func(x, y edge) int { return cmp.Compare(x.time, y.time) })
	shares := map[*app.Stage]float64{}
	var active, perWeight float64 // perWeight is the time so far that a stage of weight 1 would have been given
	for i, e := range edges {
		if active > minWeight/2 { // not 0, which rounding may miss
			perWeight += float64(e.time-edges[i-1].time) / active
		}
		shares[e.stage] -= e.weight * perWeight
		active += e.weight
	}
	return shares
}

func steps(a *app.App) []*Step {
	plans := plan.Read(a)
	replay := simulate.New(a)
	shares := wallShares(a)
	var all []*Step
	byPlan := map[string]*Step{}
	for _, s := range a.Stages {
		if s.Tasks.Len() == 0 {
			continue
		}
		keys, table := signature(plans, s)
		step := byPlan[keys[0]]
		if step == nil {
			step = &Step{Plan: doctor.Pipeline(plans, s), Source: doctor.StageSource(plans, s), keys: keys, table: table}
			byPlan[keys[0]] = step
			all = append(all, step)
		}
		if s.Attempt == 0 {
			step.Stages = append(step.Stages, s.ID)
			step.scanRows += s.Sum[eventlog.InputRecords]
			step.Rows += s.Sum[eventlog.InputRecords] + s.Sum[eventlog.ShuffleReadRecords]
			step.Bytes += doctor.InputBytes(plans, s) + s.ShuffleRead()
		} else if len(step.Stages) == 0 {
			step.Stages = []int{s.ID}
		}
		step.Seconds += shares[s] / 1000
		step.TaskSeconds += float64(s.TaskMillis) / 1000
		step.Tasks += s.Tasks.Len()
		step.Cores = max(step.Cores, replay.Slots(s))
	}
	return all
}

// match pairs steps by the strictest key that they share, the longest first.
func match(before, after []*Step) []Pair {
	longestFirst := func(x, y *Step) int { return cmp.Compare(y.Seconds, x.Seconds) }
	slices.SortStableFunc(before, longestFirst)
	slices.SortStableFunc(after, longestFirst)
	pairs := []Pair{}
	taken := map[*Step]bool{}
	for level := range len(stepKeys{}) {
		waiting := map[string][]*Step{}
		for _, step := range before {
			if key := step.keys[level]; !taken[step] && (key != "" || level == 0) {
				waiting[key] = append(waiting[key], step)
			}
		}
		for _, step := range after {
			if queue := waiting[step.keys[level]]; !taken[step] && len(queue) > 0 {
				change := step.Seconds - queue[0].Seconds
				pairs = append(pairs, Pair{Before: queue[0], After: step, SamePlan: level == 0, DeltaSeconds: change})
				taken[step] = true
				taken[queue[0]] = true
				waiting[step.keys[level]] = queue[1:]
			}
		}
	}
	for _, step := range before {
		if !taken[step] {
			pairs = append(pairs, Pair{Before: step, DeltaSeconds: -step.Seconds})
		}
	}
	for _, step := range after {
		if !taken[step] {
			pairs = append(pairs, Pair{After: step, DeltaSeconds: step.Seconds})
		}
	}
	return pairs
}
