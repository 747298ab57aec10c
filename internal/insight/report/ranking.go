package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
)

// Ranked is one application of many: its diagnosis, or why it has none.
type Ranked struct {
	Log           string  `json:"log"`
	WastedSeconds float64 `json:"wastedSeconds"`
	Error         string  `json:"error,omitempty"`
	*doctor.Diagnosis
}

// Rank orders applications by time wasted. A failed run wasted all of its time; unreadable logs come last.
func Rank(apps []Ranked) {
	for i, a := range apps {
		if a.Diagnosis == nil {
			continue
		}
		apps[i].WastedSeconds = a.Diagnosis.WastedSeconds()
		if a.App.Failed {
			apps[i].WastedSeconds = a.App.Seconds
		}
	}
	slices.SortStableFunc(apps, func(x, y Ranked) int {
		return cmp.Or(cmp.Compare(y.WastedSeconds, x.WastedSeconds), cmp.Compare(x.Error, y.Error))
	})
}

// Ranking writes ranked applications, a line each.
func Ranking(w io.Writer, apps []Ranked) error {
	p := newPage(w)
	p.line(p.paint(bold, units.Of(len(apps), "application")+", by time wasted"))
	table := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	rows := "WASTED\tTOOK\tCAUSE\tAPPLICATION\tLOG\n"
	for _, a := range apps {
		if a.Diagnosis == nil {
			continue
		}
		wasted, cause := "-", "healthy"
		if alarms := a.Alarms(); len(alarms) > 0 {
			wasted, cause = units.Seconds(a.WastedSeconds), alarms[0].Rule
		}
		title := Text(units.Clip(a.App.Title(), 36))
		rows += fmt.Sprintf("%s\t%s\t%s\t%s\t%s\n", wasted, units.Seconds(a.App.Seconds), cause, title, Text(a.Log))
	}
	if _, err := io.WriteString(table, rows); err != nil {
		return err
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, a := range apps {
		if a.Diagnosis == nil {
			p.prose(yellow, "Unreadable: ", a.Log+": "+a.Error)
		}
	}
	return p.flush(w)
}
