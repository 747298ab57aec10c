package web

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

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
	return cmp.Or(oneLine(units.Clip(withoutFolder(q.Description), 400), longestTitle), "Query")
}

func isAbout(f doctor.Finding, q *app.Query) bool { return f.Query != nil && *f.Query == q.ID }

func (p *page) queries() (*content, error) {
	queries := tableOf("queries", p.params, "-Duration", p.Queries,
		idColumn("Query", func(q *app.Query) int64 { return q.ID }, func(q *app.Query) string { return p.queryLink(q, "") }),
		textColumn("Description", func(q *app.Query) cell {
			c := cell{Text: p.queryTitle(q), Href: p.queryLink(q, ""), Sub: firstLine(q.Error, 200), Class: "wide"}
			if c.Sub == "" && q.Root != q.ID {
				c.Sub = fmt.Sprint("part of query ", q.Root)
			}
			p.markAlarm(&c, func(f doctor.Finding) bool { return isAbout(f, q) })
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
		"Anchor": queryAnchor(q),
		"Title":  title,
		"Name":   p.queryTitle(q),
		"Status": statusCell(q.Status),
		"Error":  units.Clip(q.Error, longestError),
		"Facts": []fact{
			{Name: "Duration", Text: units.Millis(p.Span(q.Start, q.End))},
			{Name: "Jobs", Text: strconv.Itoa(len(q.Jobs))},
			{Name: "Submitted (UTC)", Text: formatTime(q.Start)},
		},
		"Initial": initial,
	}
	root, text := q.Plan, q.PlanText
	if initial {
		root, text = q.InitialPlan, q.InitialPlanText
	}
	data["PlanText"] = units.Clip(text, longestPlan)
	if len(q.Description) > longestTitle {
		data["Statement"] = units.Clip(q.Description, longestPlan)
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
