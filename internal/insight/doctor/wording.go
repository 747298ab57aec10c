package doctor

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
	"vonk/internal/lists"
)

// Title is what to call the application.
func (o Overview) Title() string { return units.Clip(cmp.Or(o.Name, o.ID, "The application"), 80) }

// Share formats some seconds as a part of the run.
func (o Overview) Share(seconds float64) string {
	if o.WorkingSeconds < o.Seconds {
		return units.Percent(min(seconds, o.WorkingSeconds), o.WorkingSeconds) + " of the working time"
	}
	return units.Percent(seconds, o.Seconds)
}

// Verdict is the word for a run that has an alarm.
func (d *Diagnosis) Verdict() string {
	switch {
	case d.App.Failed:
		return "Failed"
	case d.Findings[0].Failure:
		return "A job failed"
	}
	return "Slow"
}

// SavingText is "saves about 12.3 s". It is empty for a failure, and for a finding that saves no time.
func (f *Finding) SavingText() string {
	if f.Failure || f.SavesSeconds <= 0 {
		return ""
	}
	return "saves about " + units.Seconds(f.SavesSeconds)
}

// WhatIfText describes the replays on other numbers of cores, and is empty if there are none.
func (d *Diagnosis) WhatIfText() string {
	const noiseSeconds, noiseShare = 0.05, 0.02 // the replay cannot tell a smaller change from none
	if len(d.WhatIf) == 0 || d.App.Failed {
		return ""
	}
	outcomes := lists.Map(d.WhatIf, func(replay WhatIf) string {
		cores := units.Of(int(float64(d.App.Cores)*replay.CoresFactor), "core")
		change := replay.Seconds - d.App.Seconds
		switch {
		case math.Abs(change) < max(noiseSeconds, noiseShare*d.App.WorkingSeconds):
			return "about as long on " + cores
		case d.App.WorkingSeconds >= d.App.Seconds:
			return units.Seconds(replay.Seconds) + " on " + cores
		case change > 0: // a session's whole duration is mostly its waits, so only the change says anything
			return units.Seconds(change) + " more on " + cores
		}
		return units.Seconds(-change) + " less on " + cores
	})
	return "The same tasks would take " + units.List(outcomes, 2) + "."
}

// describeTime is "Stage 3 takes 12.0 s of the 15.1 s run".
func (r *run) describeTime(stages ...*app.Stage) string {
	verb := "takes"
	if len(stages) > 1 {
		verb = "take"
	}
	millis := r.duration(stages...)
	if millis > float64(r.Millis()) { // they overlapped
		return fmt.Sprintf("%s %s %s of task time", stageNames(stages), verb, units.Millis(taskMillis(stages)))
	}
	return fmt.Sprintf("%s %s %s of the %s run", stageNames(stages), verb, units.Millis(millis), units.Millis(r.Millis()))
}

// stageNames is "Stage 3" or "Stages 3, 5 and 8".
func stageNames(stages []*app.Stage) string {
	ids := lists.Map(stageIDs(stages), strconv.Itoa)
	if len(ids) == 1 {
		return "Stage " + ids[0]
	}
	return "Stages " + units.List(ids, 4)
}

// quotePlan is plan text to quote in a finding. It is cut twice, since removing the ids from megabytes would be slow.
func quotePlan(text string) string {
	return "`" + units.Clip(plan.Clean(units.Clip(text, 1000)), 120) + "`"
}

// quoteTable is the operator's table in backticks, or the fallback if it has none.
func quoteTable(op *plan.Op, fallback string) string {
	if table := op.Table(); table != "" {
		return "`" + table + "`"
	}
	return fallback
}

var identifier = regexp.MustCompile(`^[A-Za-z]\w*$`)

// frameName is a plausible Python name for the DataFrame of an operator.
func frameName(op *plan.Op, fallback string) string {
	table := op.Table()
	name := table[strings.LastIndex(table, ".")+1:]
	isFileExtension := strings.Contains(op.Location(), "."+name)
	if identifier.MatchString(name) && !isFileExtension {
		return name
	}
	return fallback
}

// columnNames gives keys without their ids, leaving out those that do not come from one column of the user's.
func columnNames(keys []string) []string {
	var names []string
	for _, key := range keys {
		if references := plan.References(key); len(references) == 1 && identifier.MatchString(plan.Clean(references[0])) {
			names = append(names, plan.Clean(references[0]))
		}
	}
	return distinct(names)
}

// arguments is `"a", "b"`, to paste into a call.
func arguments(names []string) string {
	if len(names) == 0 {
		return "key"
	}
	return strings.Join(lists.Map(names, strconv.Quote), ", ")
}

// megabytes formats a size as the value of a setting.
func megabytes(bytes int64) string { return fmt.Sprintf("%dm", max(1, bytes/mib)) }
