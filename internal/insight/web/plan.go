package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

// planDrawer turns operators into nodes.
type planDrawer struct {
	*page
	// measured is false for a plan that did not run as it stands.
	measured bool
	drawn    map[*plan.Op]*node
	// within is the one fragment to draw, or nil for all.
	within *plan.Fragment
}

func (p *page) planGraph(q *app.Query, root *eventlog.PlanNode, measured bool) *graph {
	d := &planDrawer{page: p, measured: measured, drawn: map[*plan.Op]*node{}}
	ops := plan.ReadTree(p.App, q, root).Ops
	var roots []*node
	for _, op := range ops {
		if op.Parent == nil { // the plan's own top, and those of its subqueries
			roots = append(roots, d.node(op))
		}
	}
	if measured && len(ops) > 0 {
		for _, op := range costliestPath(ops) {
			if n := d.drawn[op]; n != nil {
				n.Class = strings.TrimSpace("costly " + n.Class)
			}
		}
	}
	g := layOut(queryAnchor(q)+"-graph", roots)
	if len(d.drawn) >= maxNodes {
		g.Note = fmt.Sprintf("Only the first %s of %s are drawn.", units.Count(maxNodes), units.Of(len(ops), "operator"))
	}
	return g
}

// costliestPath is the way from the top of a plan to a source through the stages with the most task time.
// Between inputs that cost the same, it follows the most rows.
func costliestPath(ops []*plan.Op) (path []*plan.Op) {
	costs := map[*plan.Op]int64{}
	next := map[*plan.Op]*plan.Op{}
	for _, op := range slices.Backward(ops) {
		for _, input := range op.Inputs {
			cost := costs[input]
			if input.Fragment != op.Fragment {
				for _, s := range input.Stages() {
					cost += s.TaskMillis
				}
			}
			best := next[op]
			isCostlier := best == nil || cost > costs[op] || (cost == costs[op] && input.Rows() > best.Rows())
			if input.Parent == op && isCostlier {
				costs[op] = cost
				next[op] = input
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
	d := &planDrawer{page: p, measured: true, drawn: map[*plan.Op]*node{}}
	for _, op := range p.Plans().In(s) {
		isTop := op.Parent == nil || op.Parent.Fragment != op.Fragment
		if d.drawn[op] != nil || !isTop || !slices.Contains(op.Stages(), s) {
			continue
		}
		d.within = op.Fragment
		top := d.node(op)
		if out := op.Fragment.Output; out != nil && out.Kind != plan.CacheScan {
			inputs := []*node{top}
			top = d.node(out)
			top.inputs = inputs
		}
		roots = append(roots, top)
	}
	return roots
}

func (d *planDrawer) node(op *plan.Op) *node {
	n := newNode(strings.TrimPrefix(strings.TrimSpace(op.Name), "Execute "))
	if d.drawn[op] != nil {
		n = newNode("Reused " + op.Name)
		n.Class = "faint"
		n.weight = op.Rows()
		n.line("detail", op.Table())
		return n
	}
	d.drawn[op] = n
	n.Text = units.Clip(op.Text, longestDetail)
	switch {
	case op.Is(plan.Scan, plan.Write):
		n.line("detail", op.Table())
	case op.Kind == plan.Filter && len(plan.Conditions(op.Condition())) > 0: // without the NULL checks that the optimizer puts first
		n.line("detail", plan.Clean(units.Clip(strings.Join(plan.Conditions(op.Condition()), " AND "), 200)))
	default:
		n.line("detail", strings.TrimSpace(plan.Clean(units.Clip(strings.TrimPrefix(op.Text, op.Name), 200))))
	}
	if d.measured {
		d.addMeasurements(n, op)
	}
	for _, input := range op.Inputs {
		if len(d.drawn) < maxNodes && (d.within == nil || input.Fragment == d.within) {
			n.inputs = append(n.inputs, d.node(input))
		}
	}
	return n
}

func (d *planDrawer) addMeasurements(n *node, op *plan.Op) {
	millis, spilled := d.addMetrics(n, op)
	n.weight = op.Rows()
	var figures []string
	if n.weight >= 0 && len(op.Metrics) > 0 {
		figures = append(figures, units.Of(n.weight, "row"))
	}
	if millis > 0 {
		figures = append(figures, units.Millis(millis))
	}
	n.line("figure", strings.Join(figures, " · "))
	n.line("figure", dataMoved(op, spilled))
	d.addStage(n, op)

	for _, f := range d.Diagnosis().Findings {
		if f.At(op.PlanNode) && n.Class == "" {
			n.Class = "faulty"
			n.line("rule", f.Rule)
		}
	}
}

// addMetrics lists an operator's metrics in its node, and returns its time and its spill.
func (d *planDrawer) addMetrics(n *node, op *plan.Op) (millis, spilled int64) {
	metrics := op.Metrics
	if op.Reader != nil {
		metrics = slices.Concat(metrics, op.Reader.Metrics)
	}
	for _, m := range metrics {
		acc := d.Accumulator(m.ID)
		if acc == nil || acc.Sum == 0 {
			continue
		}
		n.Metrics = append(n.Metrics, fact{Name: m.Name, Text: metricText(m.Type, acc)})
		switch {
		case m.Type == "timing": // some of a node's times include others
			millis = max(millis, acc.Sum)
		case m.Type == "nsTiming":
			millis = max(millis, acc.Sum/nanosPerMilli)
		case m.Type == "size" && strings.Contains(m.Name, "spill"):
			spilled = max(spilled, acc.Sum)
		}
	}
	return millis, spilled
}

// dataMoved is "reads 1.2 GiB · spills 80 MiB".
func dataMoved(op *plan.Op, spilled int64) string {
	var amounts []string
	add := func(verb string, bytes int64) {
		if bytes > 0 {
			amounts = append(amounts, verb+" "+units.Bytes(bytes))
		}
	}
	add("reads", op.Metric(plan.BytesRead))
	add("shuffles", op.Metric(plan.ShuffleBytesWritten))
	add("spills", spilled)
	if op.Reader != nil {
		amounts = append(amounts, strings.TrimSpace(strings.TrimPrefix(op.Reader.Text, op.Reader.Name)))
	}
	return strings.Join(amounts, " · ")
}

// addStage links a node to the stage that it ran in, and names its line of code.
func (d *planDrawer) addStage(n *node, op *plan.Op) {
	stages := op.Stages()
	if op.Is(plan.Exchange, plan.Broadcast) {
		stages = op.Writers()
	}
	if len(stages) == 0 {
		return
	}
	s := stages[len(stages)-1]
	n.Href = d.stageLink(s, "")
	place := []string{"stage " + stageName(s), units.Millis(d.StageMillis(s))}
	if source := cmp.Or(op.Metadata["source"], doctor.StageSource(d.Plans(), s)); source != "" {
		place = append(place, source[strings.LastIndex(source, "/")+1:])
	}
	n.line("place", strings.Join(place, " · "))
}

const nanosPerMilli = 1e6

func metricText(kind string, acc *app.Accumulator) string {
	var format func(int64) string
	switch kind {
	case "size":
		format = units.Bytes[int64]
	case "timing":
		format = units.Millis[int64]
	case "nsTiming":
		format = func(nanos int64) string { return units.Millis(nanos / nanosPerMilli) }
	case "average": // which is stored times ten
		return fmt.Sprintf("%.1f", units.Ratio(acc.Sum, 10*acc.Values.Len()))
	default:
		return units.Count(acc.Sum)
	}
	if acc.Values.Len() > 1 {
		return format(acc.Sum) + ", at most " + format(acc.Max)
	}
	return format(acc.Sum)
}
