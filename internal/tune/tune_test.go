package tune

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"vonk/internal/insight/doctor"
)

// model is a job of 100 s on which each setting has a factor, 0 for a failure. The doctor sees "late" only after "fast".
func model(factors map[string]float64, noise func() float64, runs *int) func(context.Context, Settings) (Run, error) {
	return func(_ context.Context, settings Settings) (run Run, err error) {
		*runs++
		seconds := 100 * noise()
		for _, key := range []string{"useless", "fatal", "fast", "late"} {
			factor, offered := factors[key]
			switch {
			case settings[key] != "" && factor == 0:
				run.Failure = errors.New("failed")
			case settings[key] != "":
				seconds *= factor
			case offered && (key != "late" || settings["fast"] != ""):
				run.Findings = append(run.Findings, doctor.Finding{Rule: key, Settings: Settings{key: "on"}})
			}
		}
		run.Time = time.Duration(seconds * float64(time.Second))
		return run, nil
	}
}

func steady() float64 { return 1 }

func TestSearch(t *testing.T) {
	for name, c := range map[string]struct {
		factors map[string]float64
		budget  time.Duration
		kept    string
		runs    int
	}{
		"a healthy job runs once":     {nil, time.Hour, "", 1},
		"a loser runs once":           {map[string]float64{"useless": 1.1, "fatal": 0}, time.Hour, "", 3},
		"a tiny gain is not worth it": {map[string]float64{"fast": 0.97}, time.Hour, "", 6},
		"a win uncovers the next": {map[string]float64{"useless": 1, "fatal": 0, "fast": 0.5, "late": 0.5},
			time.Hour, "fast=on late=on", 11},
		"half a trial proves nothing":  {map[string]float64{"fast": 0.5}, 320 * time.Second, "", 4},
		"the first run is always made": {map[string]float64{"fast": 0.5}, time.Second, "", 1},
	} {
		runs := 0
		result, err := Search{Run: model(c.factors, steady, &runs), Budget: c.budget, Repeats: 3}.Do(t.Context())
		if err != nil || result.Kept.String() != c.kept || runs != c.runs {
			t.Errorf("%s: got %v, %v in %d runs; want %q in %d", name, result, err, runs, c.kept, c.runs)
		}
	}
}

func TestTheSettingsOfASymptomAreTriedToo(t *testing.T) {
	plain := model(map[string]float64{"useless": 1, "fast": 0.5}, steady, new(int))
	folding := func(ctx context.Context, settings Settings) (Run, error) {
		run, err := plain(ctx, settings)
		if len(run.Findings) == 2 {
			run.Findings[0].Symptoms = []doctor.Finding{run.Findings[1]}
			run.Findings = run.Findings[:1]
		}
		return run, err
	}
	result, err := Search{Run: folding, Budget: time.Hour, Repeats: 3}.Do(t.Context())
	if err != nil || result.Kept.String() != "fast=on" {
		t.Errorf("got %v, %v; want fast=on", result, err)
	}
}

func TestNoiseIsSeldomTakenForAGain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func() float64 { return 1 + 0.05*random.NormFloat64() }
	wins := func(factor float64) (kept int) {
		for range 1000 {
			result, err := Search{
				Run:     model(map[string]float64{"fast": factor}, noise, new(int)),
				Budget:  time.Hour,
				Repeats: 3,
			}.Do(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			kept += len(result.Kept)
		}
		return kept
	}
	if falsely, truly := wins(1), wins(0.6); falsely > 30 || truly < 980 {
		t.Errorf("of 1000, kept %d settings that do nothing and %d that win 40%%", falsely, truly)
	}
}
