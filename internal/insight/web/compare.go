package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"vonk/internal/insight/compare"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/history"
	"vonk/internal/insight/units"
	"vonk/internal/lists"
)

func (o Options) compare(keys []string) (*content, error) {
	entries, _ := o.Source.Entries()
	picked := slices.DeleteFunc(slices.Clone(entries), func(e history.Entry) bool {
		return !slices.Contains(keys, e.Key) || e.Error != ""
	})
	if len(picked) != 2 {
		return nil, statusError{http.StatusBadRequest, errors.New("pick two runs in the list to compare")}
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
	for i, role := range []string{"Before", "After"} {
		v := views[i]
		p := &page{View: v}
		timeline := p.timeline(max(views[0].Millis(), views[1].Millis()))
		timeline.Anchor = fmt.Sprint("timeline-", i)
		for j := range timeline.Stages {
			timeline.Stages[j].Href = appLink(entries[i]) + timeline.Stages[j].Href
		}
		sides = append(sides, map[string]any{
			"Role":     role,
			"Title":    titleOf(v.App),
			"Href":     appLink(entries[i]),
			"Facts":    p.facts(),
			"Timeline": timeline,
		})
	}
	causes := lists.Map(c.Findings, func(cause compare.Cause) finding {
		return finding{Finding: cause.Finding, Effect: cause.ChangeText()}
	})
	step := func(side int, s *compare.Step) cell {
		if s == nil {
			return cell{Class: "wide"}
		}
		return cell{
			Text:  s.Plan,
			Href:  fmt.Sprintf("%sstage?id=%d", appLink(entries[side]), s.Stages[0]),
			Class: "wide",
			Sub:   fmt.Sprintf("%s · %s · %s", units.Seconds(s.Seconds), units.Of(s.Tasks, "task"), units.Of(s.Rows, "row")),
		}
	}
	tone := "healthy"
	if c.IsWorse() {
		tone = string(doctor.Critical)
	}
	setting := func(name string, value func(compare.Setting) string) column[compare.Setting] {
		return textColumn(name, func(s compare.Setting) cell { return cell{Text: cmp.Or(value(s), "default"), Class: "code"} })
	}
	return draw("Compare", "compare", map[string]any{
		"Verdict": c.Verdict,
		"Tone":    tone,
		"Sides":   sides,
		"Causes":  causes,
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
