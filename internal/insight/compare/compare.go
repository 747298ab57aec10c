// Package compare says what changed between two runs of a job, and accounts for the difference in their durations.
//
// Stages are matched by plan. Each pair's change in time is split into factors, and each factor is attributed to a cause:
//
//	time = rows × task time a row ÷ busy cores
//
// The causes' seconds add up to the whole difference.
package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
)

// Comparison is the output of `vonk compare --json`.
type Comparison struct {
	Before doctor.Overview `json:"before"`
	After  doctor.Overview `json:"after"`
	// DeltaSeconds is positive when the second run is slower, here and below.
	DeltaSeconds float64 `json:"deltaSeconds"`
	Verdict      string  `json:"verdict"`
	// Findings has a new failure first, then what explains the difference, then what works against it.
	Findings []Cause `json:"findings"`
	// OtherSeconds is the sum of the causes too small to list.
	OtherSeconds float64   `json:"otherSeconds"`
	Settings     []Setting `json:"settings"`
	// Stages has the largest change first.
	Stages []Pair `json:"stages"`
}

// Cause is one reason for the difference. Its rule is one of the doctor's, or one of this package's.
// One that made the second run faster is a note.
type Cause struct {
	doctor.Finding
	DeltaSeconds float64 `json:"deltaSeconds"`
}

// ChangeText is "+12.5 s", or "fails".
func (c Cause) ChangeText() string {
	if c.Failure {
		return "fails"
	}
	return units.Change(c.DeltaSeconds)
}

// Setting is a setting that differs. An empty value is the default.
type Setting struct {
	Key    string `json:"key"`
	Before string `json:"before"`
	After  string `json:"after"`
}

func (s Setting) String() string {
	show := func(value string) string { return units.Clip(cmp.Or(value, "its default"), 80) }
	return fmt.Sprintf("`%s` changed from %s to %s", s.Key, show(s.Before), show(s.After))
}

// Runs compares two applications.
func Runs(before, after *app.App) *Comparison {
	was, is := doctor.Diagnose(before), doctor.Diagnose(after)
	c := &Comparison{
		Before:       was.App,
		After:        is.App,
		DeltaSeconds: rounded(is.App.Seconds - was.App.Seconds),
		Settings:     changedSettings(before, after),
		Stages:       match(steps(before), steps(after)),
	}
	slices.SortStableFunc(c.Stages, func(x, y Pair) int { return cmp.Compare(math.Abs(y.DeltaSeconds), math.Abs(x.DeltaSeconds)) })
	c.Findings = c.rank(newLedger(c, was, is).causes())
	if c.After.Failed {
		c.Findings = slices.Insert(c.Findings, 0, Cause{Finding: is.Findings[0]})
	}
	c.Verdict = c.verdict()
	for i, p := range c.Stages {
		c.Stages[i].DeltaSeconds = rounded(p.DeltaSeconds)
		for _, step := range []*Step{p.Before, p.After} {
			if step != nil {
				step.Seconds, step.TaskSeconds = rounded(step.Seconds), rounded(step.TaskSeconds)
			}
		}
	}
	return c
}

// rounded keeps milliseconds. Adding 0 turns -0 into 0.
func rounded(seconds float64) float64 { return math.Round(seconds*1000)/1000 + 0 }

// Differs reports whether the durations are further apart than two runs of one job usually are.
func (c *Comparison) Differs() bool {
	const noiseSeconds, noiseShare = 0.5, 0.1
	return math.Abs(c.DeltaSeconds) >= max(noiseSeconds, noiseShare*min(c.Before.Seconds, c.After.Seconds))
}

// IsWorse reports whether the second run failed or is clearly slower.
func (c *Comparison) IsWorse() bool { return c.After.Failed || c.isSlower() }

func (c *Comparison) isSlower() bool { return c.Differs() && c.DeltaSeconds > 0 }

// severity grades a cause of a slower run by its share of that run, as the doctor grades a saving.
func (c *Comparison) severity(seconds float64) doctor.Severity {
	const criticalShare, criticalSeconds, warningShare = 0.4, 5, 0.1
	switch share := units.Ratio(seconds, c.After.Seconds); {
	case c.isSlower() && share >= criticalShare && seconds >= criticalSeconds:
		return doctor.Critical
	case c.isSlower() && share >= warningShare:
		return doctor.Warning
	}
	return doctor.Note
}

func (c *Comparison) rank(causes []Cause) []Cause {
	const minSeconds, minShare = 0.2, 0.04 // a smaller cause cannot be told from noise
	kept := []Cause{}
	other := c.DeltaSeconds
	for _, cause := range causes {
		if math.Abs(cause.DeltaSeconds) < max(minSeconds, minShare*max(c.Before.Seconds, c.After.Seconds)) {
			continue
		}
		cause.DeltaSeconds = rounded(cause.DeltaSeconds)
		cause.SavesSeconds = max(0, cause.DeltaSeconds)
		cause.Severity = c.severity(cause.DeltaSeconds)
		if cause.DeltaSeconds < 0 {
			cause.Fixes = []string{}
			cause.Settings = nil
		}
		kept = append(kept, cause)
		other -= cause.DeltaSeconds
	}
	direction := math.Copysign(1, c.DeltaSeconds)
	slices.SortStableFunc(kept, func(x, y Cause) int { return cmp.Compare(direction*y.DeltaSeconds, direction*x.DeltaSeconds) })
	c.OtherSeconds = rounded(other)
	return kept
}

func (c *Comparison) verdict() string {
	before, after := units.Seconds(c.Before.Seconds), units.Seconds(c.After.Seconds)
	times := fmt.Sprintf("from %s to %s", before, after)
	switch {
	case c.After.Failed && c.Before.Failed:
		return "Both runs fail."
	case c.After.Failed:
		return fmt.Sprintf("The second run fails after %s; the first took %s.", after, before)
	case c.Before.Failed:
		return fmt.Sprintf("The first run failed; the second takes %s.", after)
	case !c.Differs():
		return "About the same: " + times + "."
	case c.DeltaSeconds > 0:
		return fmt.Sprintf("%s as long: %s.", units.Times(1000*c.After.Seconds, 1000*c.Before.Seconds), times)
	}
	return fmt.Sprintf("%s as fast: %s.", units.Times(1000*c.Before.Seconds, 1000*c.After.Seconds), times)
}

func changedSettings(before, after *app.App) []Setting {
	was, is := before.Settings(), after.Settings()
	keys := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
	slices.Sort(keys)
	changed := []Setting{}
	for _, key := range slices.Compact(keys) {
		if was[key] != is[key] && !app.Incidental(key) {
			changed = append(changed, Setting{key, was[key], is[key]})
		}
	}
	return changed
}
