package tune

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"vonk/internal/insight/doctor"
	"vonk/internal/insight/report"
)

func (t Times) String() string {
	if len(t) == 1 {
		return fmt.Sprintf("%.2f s (1 run)", t[0].Seconds())
	}
	fastest, slowest := slices.Min(t), slices.Max(t)
	return fmt.Sprintf("%.2f s (median of %d runs, %.2f to %.2f)", t.Median().Seconds(), len(t), fastest.Seconds(), slowest.Seconds())
}

// String tells what was tried, what was kept, and what is left for the user to do.
func (r *Result) String() string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(report.Text(fmt.Sprintf(format, args...)) + "\n") }
	for _, trial := range r.Trials {
		line("%s: %s", trial.Rule, trial.Settings)
		if len(trial.With) > 0 {
			line("  %.2f s without, %.2f s with: %s", trial.Without.Median().Seconds(), trial.With.Median().Seconds(), trial.Verdict)
		} else {
			line("  %s", trial.Verdict)
		}
	}
	switch {
	case len(r.Trials) == 0:
		line("The doctor has no setting to try, so nothing is changed. The job takes %s.", r.Before)
	case len(r.Kept) == 0:
		line("No setting was shown to be faster, so nothing is changed. The job takes %s.", r.Before)
	default:
		line("Before: %s", r.Before)
		line("After:  %s, %.1f times as fast", r.After, r.Before.Median().Seconds()/r.After.Median().Seconds())
	}
	if slices.ContainsFunc(r.Trials, func(t Trial) bool { return t.Verdict == OutOfTime }) {
		line("A larger --budget would measure the rest.")
	}
	for _, key := range slices.Sorted(maps.Keys(r.Overridden)) {
		line("%s sets %s itself, which overrides any file. To save the time, remove that line or set it to %s.",
			r.Overridden[key], key, r.Kept[key])
	}
	for _, f := range r.Remaining {
		if f.Severity != doctor.Note && len(f.Settings) == 0 {
			line("Needs a change to the code or data (%s): %s", f.Rule, f.Summary)
		}
	}
	return out.String()
}
