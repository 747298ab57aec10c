package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"vonk/internal/insight/compare"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/history"
	"vonk/internal/insight/units"
)

func appLink(e history.Entry) string { return "app/" + url.PathEscape(e.Key) + "/" }

func matches(e history.Entry, words []string) bool {
	if len(words) == 0 {
		return true
	}
	verdict := verdictCell(e)
	text := strings.ToLower(strings.Join([]string{e.App.Name, e.App.ID, e.User, e.Log, verdict.Badge, verdict.Text}, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func verdictCell(e history.Entry) cell {
	switch {
	case e.Error != "":
		return cell{Badge: "unreadable", Tone: "failed", Text: units.Clip(e.Error, 300), Class: "wide"}
	case e.Main != nil:
		return cell{Badge: e.Main.Rule, Tone: string(e.Main.Severity), Text: units.Clip(strings.ReplaceAll(e.Main.Summary, "`", ""), 130), Class: "wide"}
	}
	return cell{Badge: "healthy", Tone: "succeeded", Class: "wide"}
}

func (o Options) list(all []history.Entry, pending int, params url.Values) *content {
	if o.Location == "" {
		return draw("Starting", "problem", "The application has not started yet.")
	}
	name := params.Get("name")
	words := strings.Fields(strings.ToLower(params.Get("q")))
	runs := map[string]int{}
	var entries []history.Entry
	for _, e := range all {
		runs[e.App.Name]++
		if (name == "" || e.App.Name == name) && matches(e, words) {
			entries = append(entries, e)
		}
	}
	type entry = history.Entry
	millis := func(e entry) int64 { return int64(1000 * e.App.Seconds) }
	input := func(e entry) int64 { return e.InputBytes }
	data := map[string]any{
		"Location": o.Location, "Search": params.Get("q"), "Name": name, "Pending": pending, "Count": units.Of(len(entries), "run"),
		"Table": tableOf("runs", params, "-Started (UTC)", entries,
			textColumn("", func(e entry) cell {
				if e.Error != "" {
					return cell{}
				}
				return cell{Pick: e.Key}
			}),
			textColumn("Application", func(e entry) cell {
				if e.Error != "" {
					return cell{Text: e.Log, Class: "name"}
				}
				c := cell{Text: e.App.Title(), Href: appLink(e), Sub: units.Clip(e.App.ID, 50), Class: "name"}
				if e.Attempt != "" {
					c.Sub += ", attempt " + e.Attempt
				}
				if e.Running {
					c.Badge, c.Tone = "running", "running"
				}
				return c
			}),
			textColumn("Main finding", verdictCell),
			millisColumn("Duration", millis),
			millisColumn("To win", func(e entry) int64 { return int64(1000 * e.WastedSeconds) }),
			bytesColumn("Input", input),
			timeColumn("Started", func(e entry) int64 { return e.Start }),
			textColumn("Runs", func(e entry) cell {
				if e.App.Name == "" || runs[e.App.Name] < 2 {
					return cell{Class: "number"}
				}
				return cell{Text: units.Count(runs[e.App.Name]), Href: "?name=" + url.QueryEscape(e.App.Name), Class: "number"}
			}).by(func(e entry) int64 { return int64(runs[e.App.Name]) }),
		),
	}
	if name != "" && len(entries) > 0 {
		const most = 120
		recent := entries[:min(most, len(entries))]
		data["Trends"] = []*barChart{trend("Duration", recent, millis, units.Millis[int64]), trend("Input", recent, input, units.Bytes[int64])}
	}
	return draw(cmp.Or(units.Clip(name, 80), "Applications"), "list", data)
}

// trend draws one figure of a job's runs, which come newest first.
func trend(title string, runs []history.Entry, value func(history.Entry) int64, format func(int64) string) *barChart {
	chart, top := &barChart{Title: title}, int64(0)
	for _, e := range runs {
		top = max(top, value(e))
	}
	for i, e := range slices.Backward(runs) {
		b := bar{Height: units.Ratio(value(e), top), Href: appLink(e), Title: clock(e.Start) + ": " + format(value(e))}
		if e.Main != nil {
			b.Class, b.Title = string(e.Main.Severity), b.Title+", "+e.Main.Rule
		}
		if len(runs) <= 8 || (value(e) == top && !slices.ContainsFunc(runs[:i], func(other history.Entry) bool { return value(other) == top })) {
			b.Label = format(value(e))
		}
		chart.Bars = append(chart.Bars, b)
	}
	chart.Ticks = []tick{{0, clock(runs[len(runs)-1].Start), "start"}, {1, clock(runs[0].Start), "end"}}
	return chart.laidOut()
}

func (o Options) compare(keys []string) (*content, error) {
	entries, _ := o.Source.Entries()
	picked := slices.DeleteFunc(slices.Clone(entries), func(e history.Entry) bool { return !slices.Contains(keys, e.Key) || e.Error != "" })
	if len(picked) != 2 {
		return nil, problem{http.StatusBadRequest, errors.New("pick two runs in the list to compare")}
	}
	// The list's order is also that of the two locks, so that no two comparisons wait for each other.
	after, before := picked[0], picked[1]
	var c *content
	err := o.Source.View(before.Key, func(was *history.View) error {
		return o.Source.View(after.Key, func(is *history.View) error {
			c = comparison([2]history.Entry{before, after}, [2]*history.View{was, is})
			return nil
		})
	})
	return c, err
}

func comparison(entries [2]history.Entry, views [2]*history.View) *content {
	c := compare.Runs(views[0].App, views[1].App)
	var sides []map[string]any
	for i, v := range views {
		p := &page{View: v}
		timeline := p.timeline(max(views[0].Millis(), views[1].Millis()))
		timeline.Anchor = fmt.Sprint("timeline-", i)
		for j := range timeline.Stages {
			timeline.Stages[j].Href = appLink(entries[i]) + timeline.Stages[j].Href
		}
		sides = append(sides, map[string]any{
			"Role": [2]string{"Before", "After"}[i], "Title": titleOf(v.App), "Href": appLink(entries[i]), "Facts": p.facts(), "Timeline": timeline,
		})
	}
	var causes []finding
	for _, cause := range c.Findings {
		f := finding{Finding: cause.Finding, Price: units.Change(cause.DeltaSeconds)}
		if cause.Failure {
			f.Price = "fails"
		}
		causes = append(causes, f)
	}
	step := func(side int, s *compare.Step) cell {
		if s == nil {
			return cell{Class: "wide"}
		}
		return cell{
			Text: s.Plan, Href: fmt.Sprintf("%sstage?id=%d", appLink(entries[side]), s.Stages[0]), Class: "wide",
			Sub: fmt.Sprintf("%s · %s · %s", units.Seconds(s.Seconds), units.Of(s.Tasks, "task"), units.Of(s.Rows, "row")),
		}
	}
	tone := "healthy"
	if c.After.Failed || (c.Differs() && c.DeltaSeconds > 0) {
		tone = string(doctor.Critical)
	}
	setting := func(name string, value func(compare.Setting) string) column[compare.Setting] {
		return textColumn(name, func(s compare.Setting) cell { return cell{Text: cmp.Or(value(s), "default"), Class: "code"} })
	}
	return draw("Compare", "compare", map[string]any{
		"Verdict": c.Verdict, "Tone": tone, "Sides": sides, "Causes": causes,
		"Stages": tableOf("stages", nil, "", c.Stages,
			textColumn("Change", func(p compare.Pair) cell { return cell{Text: units.Change(p.DeltaSeconds), Class: "number"} }),
			textColumn("Before", func(p compare.Pair) cell { return step(0, p.Before) }),
			textColumn("After", func(p compare.Pair) cell { return step(1, p.After) }),
		),
		"Settings": tableOf("settings", nil, "", c.Settings,
			setting("Setting", func(s compare.Setting) string { return s.Key }),
			setting("Before", func(s compare.Setting) string { return s.Before }),
			setting("After", func(s compare.Setting) string { return s.After }),
		),
	})
}
