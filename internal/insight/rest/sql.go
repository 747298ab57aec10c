package rest

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
	"vonk/internal/lists"
)

var queryStatus = map[app.Status]string{app.Running: "RUNNING", app.Succeeded: "COMPLETED", app.Failed: "FAILED"}

func (r *request) queries() (any, error) {
	all := slices.SortedFunc(slices.Values(r.Queries), func(x, y *app.Query) int { return cmp.Compare(x.ID, y.ID) })
	all = slices.DeleteFunc(all, func(q *app.Query) bool { return q.Start == 0 }) // known only from its jobs
	return lists.Map(window(r, all), r.query), nil
}

func (r *request) oneQuery() (any, error) {
	if q := r.Query(int64(r.ids[0])); q != nil {
		return r.query(q), nil
	}
	return nil, notFound("unknown query execution id: %d", r.ids[0])
}

func (r *request) query(q *app.Query) object {
	jobs := map[app.Status][]int{}
	for _, j := range q.Jobs {
		jobs[j.Status] = append(jobs[j.Status], j.ID)
	}
	g := &graph{request: r, execution: q, nodes: []object{}, edges: []object{}, shared: map[string]int{}}
	if q.Plan != nil && r.flag("details", true) {
		g.add(q.Plan, -1, "")
		slices.Reverse(g.nodes)
	}
	o := object{
		"id":              q.ID,
		"status":          queryStatus[q.Status],
		"description":     q.Description,
		"planDescription": "",
		"submissionTime":  date(q.Start),
		"duration":        r.Span(q.Start, q.End),
		"runningJobIds":   list(jobs[app.Running]),
		"successJobIds":   list(jobs[app.Succeeded]),
		"failedJobIds":    list(jobs[app.Failed]),
		"nodes":           g.nodes,
		"edges":           g.edges,
	}
	if r.flag("planDescription", true) {
		o["planDescription"] = q.PlanText
	}
	return o
}

// graph numbers a plan's nodes as Spark's UI does: wrappers vanish, and what is reused has one node.
type graph struct {
	*request
	execution    *app.Query
	nodes, edges []object
	shared       map[string]int
}

var wrappers = []string{
	"InputAdapter", "BroadcastQueryStage", "ShuffleQueryStage", "TableCacheQueryStage", "ResultQueryStage", "ReusedSubquery",
}

// identity is the same for two subtrees of the same text.
func identity(n *eventlog.PlanNode) string {
	hash := fnv.New128a()
	app.Walk(n, func(below *eventlog.PlanNode) { _, _ = io.WriteString(hash, below.Text) }) // a hash never fails
	return string(hash.Sum(nil))
}

// add adds a subtree under a parent, which is -1 at the top, within the code generation group of that name.
func (g *graph) add(n *eventlog.PlanNode, parent int, group string) {
	var reused string
	if n.Name == "Subquery" {
		reused = identity(n)
	} else if len(n.Children) == 1 && slices.Contains([]string{"BroadcastQueryStage", "ShuffleQueryStage", "ReusedExchange"}, n.Name) {
		reused = identity(n.Children[0])
	}
	if id, ok := g.shared[reused]; ok {
		g.edges = append(g.edges, object{"fromId": id, "toId": parent})
		return
	}
	isWrapper := slices.Contains(wrappers, n.Name)
	if (isWrapper && n.Name != "ReusedSubquery") || n.Name == "Subquery" {
		group = ""
	}
	if !isWrapper {
		id := len(g.nodes)
		node := object{"nodeId": id, "nodeName": strings.TrimSpace(n.Name), "metrics": g.metrics(n)}
		g.nodes = append(g.nodes, node)
		if strings.HasPrefix(n.Name, "WholeStageCodegen") {
			group = n.Name
		} else {
			var number int
			if _, err := fmt.Sscanf(group, "WholeStageCodegen (%d)", &number); err == nil {
				node["wholeStageCodegenId"] = number
			}
			if parent >= 0 {
				g.edges = append(g.edges, object{"fromId": id, "toId": parent})
			}
			parent = id
			if n.Name == "Subquery" || strings.Contains(n.Name, "Exchange") {
				g.shared[identity(n)] = id
			}
		}
	}
	for _, child := range n.Children {
		g.add(child, parent, group)
	}
}

func (g *graph) metrics(n *eventlog.PlanNode) []object {
	metrics := []object{}
	for _, m := range n.Metrics {
		// The plan of a cache shows its values only in the query that filled it.
		if acc := g.Accumulator(m.ID); acc != nil && acc.ReportedFor(g.execution) {
			metrics = append(metrics, object{"name": m.Name, "value": metricText(m.Type, acc)})
		}
	}
	return metrics
}

// metricFormats has the types of metric that are more than a count.
var metricFormats = map[string]func(int64) string{
	"size":     size,
	"timing":   duration,
	"nsTiming": func(nanos int64) string { return duration(nanos / 1e6) },
	"average":  tenths,
}

// metricText formats an accumulator as Spark does.
func metricText(kind string, acc *app.Accumulator) string {
	const maxTasks = 1 << 22 // bounds the memory for a log with absurd numbers
	format := metricFormats[kind]
	if format == nil {
		return units.Count(acc.Sum)
	}
	values := acc.Values.Values()
	if kind == "average" {
		values = slices.DeleteFunc(values, func(value int64) bool { return value == 0 })
	} else if len(acc.Shares) > 0 { // a task that reports nothing counts as 0
		tasks := -acc.Unset
		for _, share := range acc.Shares {
			if share.Stage.Attempt == 0 {
				tasks += min(share.Stage.NumTasks, maxTasks)
			}
		}
		values = append(values, make([]int64, max(0, tasks-len(values)))...)
	}
	slices.Sort(values)
	if len(values) < 2 {
		return format(acc.Sum)
	}
	where := "driver"
	if s := acc.MaxStage; s != nil {
		where = fmt.Sprintf("stage %d.%d: task %d", s.ID, s.Attempt, acc.MaxTask)
	}
	spread := fmt.Sprintf("(%s, %s, %s (%s))", format(values[0]), format(values[len(values)/2]), format(acc.Max), where)
	if kind == "average" {
		return "(min, med, max (stageId: taskId)):\n" + spread
	}
	return "total (min, med, max (stageId: taskId))\n" + format(acc.Sum) + " " + spread
}

// quotient divides, and rounds halves up as Java does.
func quotient(value, unit int64, digits int) string {
	scale := math.Pow10(digits)
	return fmt.Sprintf("%.*f", digits, math.Round(float64(value)*scale/float64(unit))/scale)
}

func tenths(value int64) string {
	if value%10 == 0 {
		return units.Count(value / 10)
	}
	return fmt.Sprintf("%s.%d", units.Count(value/10), value%10)
}

func size(bytes int64) string {
	for power := 5; power > 0; power-- {
		if unit := int64(1) << (10 * power); bytes >= 2*unit {
			return quotient(bytes, unit, 1) + " " + "KMGTP"[power-1:power] + "iB"
		}
	}
	return quotient(bytes, 1, 1) + " B"
}

func duration(millis int64) string {
	switch {
	case millis < 1000:
		return fmt.Sprint(millis, " ms")
	case millis < 60_000:
		return quotient(millis, 1000, 1) + " s"
	case millis < 3_600_000:
		return quotient(millis, 60_000, 1) + " m"
	}
	return quotient(millis, 3_600_000, 2) + " h"
}
