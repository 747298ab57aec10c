package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"vonk/internal/insight/history"
	"vonk/internal/insight/units"
	"vonk/internal/lists"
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

func pickCell(e history.Entry) cell {
	if e.Error != "" {
		return cell{}
	}
	return cell{Pick: e.Key}
}

func applicationCell(e history.Entry) cell {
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
}

func verdictCell(e history.Entry) cell {
	switch {
	case e.Error != "":
		return cell{Badge: "unreadable", Tone: "failed", Text: units.Clip(e.Error, 300), Class: "wide"}
	case e.Main != nil:
		summary := units.Clip(strings.ReplaceAll(e.Main.Summary, "`", ""), 130)
		return cell{Badge: e.Main.Rule, Tone: string(e.Main.Severity), Text: summary, Class: "wide"}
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
		"Location": o.Location,
		"Search":   params.Get("q"),
		"Name":     name,
		"Pending":  pending,
		"Count":    units.Of(len(entries), "run"),
		"Table": tableOf("runs", params, "-Started (UTC)", entries,
			textColumn("", pickCell),
			textColumn("Application", applicationCell),
			textColumn("Main finding", verdictCell),
			millisColumn("Duration", millis),
			millisColumn("To save", func(e entry) int64 { return int64(1000 * e.WastedSeconds) }),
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
		const maxBars = 120 // more would be too thin to click
		recent := entries[:min(maxBars, len(entries))]
		data["Trends"] = []*barChart{
			trend("Duration", recent, millis, units.Millis[int64]),
			trend("Input", recent, input, units.Bytes[int64]),
		}
	}
	return draw(cmp.Or(units.Clip(name, 80), "Applications"), "list", data)
}

// trend draws one figure of a job's runs, which come newest first.
func trend(title string, runs []history.Entry, value func(history.Entry) int64, format func(int64) string) *barChart {
	const maxLabels = 8 // with more bars, only the tallest has room for one
	chart := &barChart{Title: title}
	values := lists.Map(runs, value)
	top := max(0, slices.Max(values))
	for i, e := range slices.Backward(runs) {
		b := bar{Height: units.Ratio(value(e), top), Href: appLink(e), Title: formatTime(e.Start) + ": " + format(value(e))}
		if e.Main != nil {
			b.Class = string(e.Main.Severity)
			b.Title += ", " + e.Main.Rule
		}
		if len(runs) <= maxLabels || i == slices.Index(values, top) {
			b.Label = format(value(e))
		}
		chart.Bars = append(chart.Bars, b)
	}
	chart.Ticks = []tick{{0, formatTime(runs[len(runs)-1].Start), "start"}, {1, formatTime(runs[0].Start), "end"}}
	return chart.laidOut()
}
