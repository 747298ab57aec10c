// Package tune tries the doctor's settings on a job, and keeps those that measure faster.
//
// The search is greedy. Each finding's settings are one candidate, which is run in turns with the best
// settings so far, so that a machine that slows down or warms up favours neither. A candidate that is
// kept is diagnosed, since its log may show the next cause.
package tune

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"vonk/internal/insight/doctor"
)

// leastGain is the share of the time that a setting must save to be worth having, however steady the runs.
const leastGain = 0.05

// Settings are Spark settings.
type Settings map[string]string

func (s Settings) String() string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(s)) {
		pairs = append(pairs, key+"="+s[key])
	}
	return strings.Join(pairs, " ")
}

func (s Settings) with(more Settings) Settings {
	all := Settings{}
	maps.Copy(all, s)
	maps.Copy(all, more)
	return all
}

// Run is one run of the job.
type Run struct {
	Time     time.Duration
	Failure  error // set if the script failed
	Findings []doctor.Finding
	// Overridden has the file:line at which the script tried to change a setting under trial.
	Overridden map[string]string
}

// Verdict is what became of a candidate.
type Verdict string

// The verdicts.
const (
	Kept      Verdict = "kept"
	NoGain    Verdict = "no gain beyond the noise"
	Failed    Verdict = "the job failed with it"
	OutOfTime Verdict = "not measured: the budget ran out"
)

// Trial is the measurement of one candidate.
type Trial struct {
	Rule          string
	Settings      Settings
	Without, With Times
	Verdict       Verdict
}

// Result is what a search found.
type Result struct {
	Before, After Times
	Kept          Settings
	Trials        []Trial
	Overridden    map[string]string
	// Remaining are the best run's findings.
	Remaining []doctor.Finding
}

// Search looks for better settings.
type Search struct {
	// Run runs the job with some settings over its own. An error ends the search.
	Run func(context.Context, Settings) (Run, error)
	// Budget bounds the time of all runs: one that is not expected to fit is not started.
	Budget  time.Duration
	Repeats int
}

// variant is the job under some settings.
type variant struct {
	settings Settings
	times    Times
	last     Run
}

var errOutOfTime = errors.New("out of time")

// Do runs the search. It fails if the job does with no change.
func (s Search) Do(ctx context.Context) (*Result, error) {
	original := &variant{settings: Settings{}}
	if err := s.measure(ctx, original, 0); err != nil || original.last.Failure != nil {
		return nil, errors.Join(err, original.last.Failure)
	}
	result := &Result{}
	best := original
	for {
		findings := withSymptoms(best.last.Findings)
		next := slices.IndexFunc(findings, func(f doctor.Finding) bool { return result.isNew(f.Settings) })
		if next < 0 {
			break
		}
		finding := findings[next]
		candidate := &variant{settings: best.settings.with(finding.Settings)}
		verdict, err := s.compare(ctx, best, candidate)
		if errors.Is(err, errOutOfTime) {
			verdict = OutOfTime
		} else if err != nil {
			return nil, err
		}
		result.Trials = append(result.Trials, Trial{finding.Rule, finding.Settings, best.times, candidate.times, verdict})
		if verdict == Kept {
			best = candidate
		}
	}
	result.Before = original.times
	result.After = best.times
	result.Kept = best.settings
	result.Overridden = best.last.Overridden
	result.Remaining = best.last.Findings
	return result, nil
}

// withSymptoms lists what the doctor folded into other findings too, since a rerun is the better judge of
// which is the cause. Those that promise most come first.
func withSymptoms(findings []doctor.Finding) (all []doctor.Finding) {
	for _, f := range findings {
		all = append(append(all, f), withSymptoms(f.Symptoms)...)
	}
	slices.SortStableFunc(all, func(a, b doctor.Finding) int { return cmp.Compare(b.SavesSeconds, a.SavesSeconds) })
	return all
}

func (r *Result) isNew(settings Settings) bool {
	return len(settings) > 0 && !slices.ContainsFunc(r.Trials, func(t Trial) bool { return maps.Equal(t.Settings, settings) })
}

func (s *Search) measure(ctx context.Context, v *variant, expected time.Duration) (err error) {
	if expected > s.Budget {
		return errOutOfTime
	}
	if v.last, err = s.Run(ctx, v.settings); err == nil && v.last.Failure == nil {
		v.times = append(v.times, v.last.Time)
	}
	s.Budget -= v.last.Time
	return err
}

// compare stops at the first run of the candidate that shows it cannot win.
func (s *Search) compare(ctx context.Context, best, candidate *variant) (Verdict, error) {
	for len(candidate.times) < s.Repeats {
		expected := best.times.Median()
		if len(candidate.times) > 0 {
			expected = candidate.times.Median()
		}
		if err := s.measure(ctx, candidate, expected); err != nil || candidate.last.Failure != nil {
			return Failed, err
		}
		if slices.Max(candidate.times) >= slices.Min(best.times) {
			return NoGain, nil
		}
		if len(best.times) < s.Repeats {
			if err := s.measure(ctx, best, best.times.Median()); err != nil || best.last.Failure != nil {
				return Failed, errors.Join(err, best.last.Failure)
			}
		}
	}
	if candidate.times.beats(best.times) {
		return Kept, nil
	}
	return NoGain, nil
}

// Times are the durations of repeated runs.
type Times []time.Duration

// Median returns the middle time, or the lower of two.
func (t Times) Median() time.Duration { return slices.Sorted(slices.Values(t))[(len(t)-1)/2] }

// noise looks below the median only, because a first run on cold caches says nothing of the rest.
func (t Times) noise() time.Duration { return 2 * (t.Median() - slices.Min(t)) }

func (t Times) beats(other Times) bool {
	gain := other.Median() - t.Median()
	isAlwaysFaster := slices.Max(t) < slices.Min(other)
	isAboveNoise := gain > max(t.noise(), other.noise())
	isWorthwhile := gain.Seconds() > leastGain*other.Median().Seconds()
	return isAlwaysFaster && isAboveNoise && isWorthwhile
}
