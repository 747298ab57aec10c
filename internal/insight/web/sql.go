package web

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

// PySpark gives many actions a line of the JVM's reflection as their call site.
var reflectedCall = regexp.MustCompile(`^(\w+) at (\w*Method\w*Accessor\w*\.java|<unknown>):\d+$`)

var callInFolder = regexp.MustCompile(`^(\w+ at )\S*/([^/\s]+:\d+)$`)

// withoutFolder shortens a call site to its file's name, and leaves any other text as it is.
func withoutFolder(site string) string { return callInFolder.ReplaceAllString(site, "$1$2") }

// queryTitle is a query's description or, where that says nothing, its action and its largest table.
func (p *page) queryTitle(q *app.Query) string {
	if call := reflectedCall.FindStringSubmatch(q.Description); call != nil && q.Plan != nil {
		if ops := plan.ReadTree(p.App, q, q.Plan).Ops; len(ops) > 0 && ops[0].Table() != "" {
			return call[1] + ": " + units.Clip(ops[0].Table(), 100)
		}
	}
	return cmp.Or(units.Clip(strings.Join(strings.Fields(units.Clip(withoutFolder(q.Description), 400)), " "), 140), "Query")
}

func isAbout(f doctor.Finding, q *app.Query) bool { return f.Query != nil && *f.Query == q.ID }

func (p *page) queries() (*content, error) {
	queries := tableOf("queries", p.params, "-Duration", p.Queries,
		textColumn("Query", func(q *app.Query) cell {
			return cell{Text: fmt.Sprint(q.ID), Href: p.queryLink(q, ""), Class: "number"}
		}).
			by(func(q *app.Query) int64 { return q.ID }),
		textColumn("Description", func(q *app.Query) cell {
			c := cell{Text: p.queryTitle(q), Href: p.queryLink(q, ""), Sub: firstLine(q.Error, 200), Class: "wide"}
			if c.Sub == "" && q.Root != q.ID {
				c.Sub = fmt.Sprint("part of query ", q.Root)
			}
			for _, f := range slices.Backward(p.Diagnosis().Findings) {
				if f.Severity != doctor.Note && isAbout(f, q) {
					c.Badge, c.Tone = f.Rule, string(f.Severity)
				}
			}
			return c
		}),
		textColumn("Status", func(q *app.Query) cell { return statusCell(q.Status) }),
		millisColumn("Duration", func(q *app.Query) int64 { return p.Span(q.Start, q.End) }).withBars(),
		countColumn("Jobs", func(q *app.Query) int64 { return int64(len(q.Jobs)) }),
		timeColumn("Submitted", func(q *app.Query) int64 { return q.Start }),
	)
	return draw("SQL", "listing", map[string]any{"Title": units.Of(len(p.Queries), "query"), "Table": queries}), nil
}

func (p *page) query() (*content, error) {
	id, ok := p.number("id")
	q := p.Query(int64(id))
	if !ok || q == nil {
		return nil, notFound("query")
	}
	return p.querySection(q), nil
}

func (p *page) querySection(q *app.Query) *content {
	title := fmt.Sprint("Query ", q.ID)
	initial := p.params.Get("plan") == "initial" && q.InitialPlan != nil
	data := map[string]any{
		"Anchor": queryAnchor(q), "Title": title, "Name": p.queryTitle(q), "Status": statusCell(q.Status), "Error": units.Clip(q.Error, 20_000),
		"Facts": []fact{
			{Name: "Duration", Text: units.Millis(p.Span(q.Start, q.End))}, {Name: "Jobs", Text: strconv.Itoa(len(q.Jobs))},
			{Name: "Submitted (UTC)", Text: clock(q.Start)},
		},
		"Initial": initial,
	}
	root, text := q.Plan, q.PlanText
	if initial {
		root, text = q.InitialPlan, q.InitialPlanText
	}
	const longestText = 1 << 20
	data["PlanText"] = units.Clip(text, longestText)
	if len(q.Description) > 140 {
		data["Statement"] = units.Clip(q.Description, longestText)
	}
	if root != nil {
		data["Graph"] = p.planGraph(q, root, !initial)
	}
	if p.sections == nil {
		var stages []*app.Stage
		for _, j := range q.Jobs {
			stages = append(stages, slices.DeleteFunc(p.StagesOf(j), func(s *app.Stage) bool { return s.Job != j })...)
		}
		data["Stages"] = p.stageTable(stages)
		data["Findings"] = p.findings(func(f doctor.Finding) bool { return isAbout(f, q) })
		if q.Replans > 0 {
			data["Final"] = p.queryLink(q, "")
		}
	}
	return draw(title, "query", data)
}

// planner turns operators into nodes.
type planner struct {
	*page
	// measured is false for a plan that did not run as it stands.
	measured bool
	drawn    map[*plan.Op]*node
	// within is the one fragment to draw, or nil for all.
	within *plan.Fragment
}

func (p *page) planGraph(q *app.Query, root *eventlog.PlanNode, measured bool) *graph {
	b := &planner{page: p, measured: measured, drawn: map[*plan.Op]*node{}}
	ops := plan.ReadTree(p.App, q, root).Ops
	var roots []*node
	for _, op := range ops {
		if op.Parent == nil { // the plan's own top, and those of its subqueries
			roots = append(roots, b.node(op))
		}
	}
	if measured && len(ops) > 0 {
		for _, op := range costliestPath(ops) {
			if n := b.drawn[op]; n != nil {
				n.Class = strings.TrimSpace("costly " + n.Class)
			}
		}
	}
	g := layOut(queryAnchor(q)+"-graph", roots)
	if len(b.drawn) >= mostNodes {
		g.Note = fmt.Sprintf("Only the first %s of %s are drawn.", units.Count(mostNodes), units.Of(len(ops), "operator"))
	}
	return g
}

// costliestPath is the way from the top of a plan to a source through the stages with the most task time.
// Between inputs that cost the same, it follows the most rows.
func costliestPath(ops []*plan.Op) (path []*plan.Op) {
	costs, next := map[*plan.Op]int64{}, map[*plan.Op]*plan.Op{}
	for _, op := range slices.Backward(ops) {
		for _, input := range op.Inputs {
			cost := costs[input]
			if input.Fragment != op.Fragment {
				for _, s := range input.Stages() {
					cost += s.TaskMillis
				}
			}
			if best := next[op]; input.Parent == op && (best == nil || cost > costs[op] || (cost == costs[op] && input.Rows() > best.Rows())) {
				costs[op], next[op] = cost, input
			}
		}
	}
	for op := ops[0]; op != nil; op = next[op] {
		path = append(path, op)
	}
	return path
}

// fragmentNodes is what a stage runs, from the exchanges that it reads to the one that it writes.
func (p *page) fragmentNodes(s *app.Stage) (roots []*node) {
	b := &planner{page: p, measured: true, drawn: map[*plan.Op]*node{}}
	for _, op := range p.Plans().In(s) {
		if b.drawn[op] != nil || (op.Parent != nil && op.Parent.Fragment == op.Fragment) || !slices.Contains(op.Stages(), s) {
			continue
		}
		b.within = op.Fragment
		top := b.node(op)
		if out := op.Fragment.Output; out != nil && out.Kind != plan.CacheScan {
			inputs := []*node{top}
			top = b.node(out)
			top.inputs = inputs
		}
		roots = append(roots, top)
	}
	return roots
}

func (b *planner) node(op *plan.Op) *node {
	n := newNode(strings.TrimPrefix(strings.TrimSpace(op.Name), "Execute "))
	if b.drawn[op] != nil {
		n = newNode("Reused " + op.Name)
		n.Class, n.weight = "faint", op.Rows()
		n.line("detail", op.Table())
		return n
	}
	b.drawn[op], n.Text = n, units.Clip(op.Text, 4000)
	switch {
	case op.Kind == plan.Scan || op.Kind == plan.Write:
		n.line("detail", op.Table())
	case op.Kind == plan.Filter && len(plan.Conditions(op.Condition())) > 0: // without the NULL checks that the optimizer puts first
		n.line("detail", plan.Clean(units.Clip(strings.Join(plan.Conditions(op.Condition()), " AND "), 200)))
	default:
		n.line("detail", strings.TrimSpace(plan.Clean(units.Clip(strings.TrimPrefix(op.Text, op.Name), 200))))
	}
	if b.measured {
		b.measure(n, op)
	}
	for _, input := range op.Inputs {
		if len(b.drawn) < mostNodes && (b.within == nil || input.Fragment == b.within) {
			n.inputs = append(n.inputs, b.node(input))
		}
	}
	return n
}

func (b *planner) measure(n *node, op *plan.Op) {
	var millis, spilled int64
	metrics := op.Metrics
	if op.Reader != nil {
		metrics = slices.Concat(metrics, op.Reader.Metrics)
	}
	for _, m := range metrics {
		acc := b.Accumulator(m.ID)
		if acc == nil || acc.Sum == 0 {
			continue
		}
		n.Metrics = append(n.Metrics, fact{Name: m.Name, Text: metricText(m.Type, acc)})
		switch {
		case m.Type == "timing": // some of a node's times include others
			millis = max(millis, acc.Sum)
		case m.Type == "nsTiming":
			millis = max(millis, acc.Sum/1e6)
		case m.Type == "size" && strings.Contains(m.Name, "spill"):
			spilled = max(spilled, acc.Sum)
		}
	}
	var figures, amounts, place []string
	n.weight = op.Rows()
	if n.weight >= 0 && len(op.Metrics) > 0 {
		figures = append(figures, units.Of(n.weight, "row"))
	}
	if millis > 0 {
		figures = append(figures, units.Millis(millis))
	}
	for _, amount := range []struct {
		name  string
		bytes int64
	}{{"reads ", op.Metric(plan.BytesRead)}, {"shuffles ", op.Metric("shuffle bytes written")}, {"spills ", spilled}} {
		if amount.bytes > 0 {
			amounts = append(amounts, amount.name+units.Bytes(amount.bytes))
		}
	}
	if op.Reader != nil {
		amounts = append(amounts, strings.TrimSpace(strings.TrimPrefix(op.Reader.Text, op.Reader.Name)))
	}
	stages := op.Stages()
	if op.Kind == plan.Exchange || op.Kind == plan.Broadcast {
		stages = op.Writers()
	}
	if len(stages) > 0 {
		s := stages[len(stages)-1]
		n.Href = b.stageLink(s, "")
		place = append(place, "stage "+stageName(s), units.Millis(b.StageMillis(s)))
		if source := cmp.Or(op.Metadata["source"], doctor.StageSource(b.Plans(), s)); source != "" {
			place = append(place, source[strings.LastIndex(source, "/")+1:])
		}
	}
	n.line("figure", strings.Join(figures, " · "))
	n.line("figure", strings.Join(amounts, " · "))
	n.line("place", strings.Join(place, " · "))
	for _, f := range b.Diagnosis().Findings {
		if f.At(op.PlanNode) && n.Class == "" {
			n.Class = "faulty"
			n.line("rule", f.Rule)
		}
	}
}

func metricText(kind string, acc *app.Accumulator) string {
	format := map[string]func(int64) string{
		"size": units.Bytes[int64], "timing": units.Millis[int64], "nsTiming": func(ns int64) string { return units.Millis(ns / 1e6) },
	}[kind]
	switch {
	case kind == "average": // which is stored times ten
		return fmt.Sprintf("%.1f", units.Ratio(acc.Sum, 10*acc.Values.Len()))
	case format == nil:
		return units.Count(acc.Sum)
	case acc.Values.Len() > 1:
		return format(acc.Sum) + ", at most " + format(acc.Max)
	}
	return format(acc.Sum)
}
