package schedule_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/schedule"
	"vonk/internal/engine/server/command"
	"vonk/internal/eventlog"
	"vonk/internal/lists"
)

var rewrite = flag.Bool("rewrite", false, "fill in the plans in testdata")

// TestPlans replays testdata/plans.txt, in which each line that begins with "> " is a statement. What follows an EXPLAIN is its
// text, and what follows a query is its final plan and its stages in the event log. Users' scripts and the doctor read both.
func TestPlans(t *testing.T) {
	const path = "testdata/plans.txt"
	script, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, ample)
	tmp := t.TempDir()

	var rewritten strings.Builder
	for _, step := range strings.Split("\n"+string(script), "\n> ")[1:] {
		statement, want, _ := strings.Cut(step, "\n")
		got := r.describe(strings.ReplaceAll(statement, "${tmp}", tmp))
		got = strings.TrimSpace(strings.ReplaceAll(got, tmp, "${tmp}"))
		got = renumber(renumber(got, columnID), stageID)
		if got != strings.TrimSpace(want) && !*rewrite {
			t.Errorf("%s\nwant:\n%s\ngot:\n%s", statement, strings.TrimSpace(want), got)
		}
		fmt.Fprintf(&rewritten, "> %s\n", statement)
		if got != "" {
			fmt.Fprintf(&rewritten, "%s\n\n", got)
		}
	}
	if *rewrite {
		if err := os.WriteFile(path, []byte(rewritten.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func (r *rig) describe(statement string) string {
	r.t.Helper()
	switch verb, _, _ := strings.Cut(statement, " "); verb {
	case "EXPLAIN":
		return r.firstValue(statement)
	case "SELECT", "WITH", "INSERT":
		return describeRun(r.events(statement))
	}
	r.must(statement)
	return ""
}

func (r *rig) firstValue(sql string) (text string) {
	r.t.Helper()
	result, err := command.SQL(r.t.Context(), r.Session, sql)
	if err == nil {
		_, err = r.Run(r.t.Context(), result.Plan, func(batch *vector.Batch) error {
			text = fmt.Sprint(batch.Cols[0].Value(0))
			return nil
		})
	}
	if err != nil {
		r.t.Fatalf("%s: %v", sql, err)
	}
	return text
}

// describeRun returns the last plan of the first query among some events, and the stages of all.
func describeRun(events []eventlog.Event) string {
	var text strings.Builder
	var final *eventlog.PlanNode
	for _, update := range eventsOf[*eventlog.SQLUpdate](events) {
		if update.ID == eventsOf[*eventlog.SQLStart](events)[0].ID {
			final = update.Plan
		}
	}
	text.WriteString(drawLoggedPlan(final))

	jobs := eventsOf[*eventlog.JobStart](events)
	slices.SortFunc(jobs, func(x, y *eventlog.JobStart) int { return x.ID - y.ID })
	for _, job := range jobs {
		stage := job.Stages[0]
		operators := lists.Map(stage.RDDs, func(rdd eventlog.RDDInfo) string { return rdd.Name })
		fmt.Fprintf(&text, "stage %d, %d tasks: %s", stage.ID, stage.NumTasks, strings.Join(operators, ", "))
		for _, parent := range stage.Parents {
			fmt.Fprintf(&text, "; reads stage %d", parent)
		}
		text.WriteString("\n")
	}
	return text.String()
}

var (
	columnID = regexp.MustCompile(`(#)(\d+)`)
	stageID  = regexp.MustCompile(`([sS]tage )(\d+)`)
)

// renumber numbers some ids from 1, since they depend on what has run before. The pattern matches a prefix and then the id.
func renumber(text string, pattern *regexp.Regexp) string {
	numbers := map[string]int{}
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		parts := pattern.FindStringSubmatch(match)
		prefix, id := parts[1], parts[2]
		if numbers[id] == 0 {
			numbers[id] = len(numbers) + 1
		}
		return fmt.Sprint(prefix, numbers[id])
	})
}

func TestExplainAfterARun(t *testing.T) {
	r := newRig(t, ample)
	result, err := command.SQL(t.Context(), r.Session, "SELECT id % 3, count(*) FROM range(10) GROUP BY 1")
	if err != nil {
		t.Fatal(err)
	}
	query := r.Query(t.Context(), result.Plan)
	query.LastRun = &schedule.LastRun{}
	if _, err := r.host.Engine.Run(t.Context(), query, func(*vector.Batch) error { return nil }); err != nil {
		t.Fatal(err)
	}

	for mode, parts := range map[string][]string{
		"simple":  {"isFinalPlan=true", "== Final Plan ==", "AQEShuffleRead coalesced", "== Initial Plan =="},
		"codegen": {"Found 2 fused pipelines", "HashAggregate", "kernel count("},
	} {
		text, err := r.host.Engine.Explain(t.Context(), query, mode)
		for _, part := range parts {
			if err != nil || !strings.Contains(text, part) {
				t.Errorf("the %s mode lacks %q: %v\n%s", mode, part, err, text)
			}
		}
	}
}
