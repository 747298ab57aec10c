package simulation

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
)

var (
	histories = flag.Uint64("histories", 500, "how many histories to run")
	first     = flag.Uint64("first", 1, "the seed of the first history")
	oneSeed   = flag.Uint64("seed", 0, "replay the history of this seed, and print its trace")
)

// play runs a seed's history, after change has modified it. If change returns false, the history is skipped.
func play(t *testing.T, seed uint64, change func(*history) bool) (problems, trace []string) {
	synctest.Test(t, func(t *testing.T) {
		cryptotest.SetGlobalRandom(t, seed) // for the names of files
		h := newHistory(seed)
		if change == nil || change(h) {
			problems = h.play()
			trace = h.trace
		}
	})
	return problems, trace
}

func TestCommits(t *testing.T) {
	if *oneSeed != 0 {
		*first, *histories = *oneSeed, 1
	}
	const maxFailures = 20
	failures := 0
	for seed := *first; seed < *first+*histories && failures < maxFailures; seed++ {
		problems, trace := play(t, seed, nil)
		if *oneSeed != 0 {
			t.Log("\n" + strings.Join(trace, "\n"))
		}
		if len(problems) > 0 {
			failures++
			t.Errorf("-seed %d: %s", seed, problems[0])
		}
	}
}

func TestASeedAlwaysGivesTheSameHistory(t *testing.T) {
	for seed := range uint64(30) {
		_, trace := play(t, seed, nil)
		if _, again := play(t, seed, nil); !slices.Equal(trace, again) {
			t.Errorf("-seed %d gave two histories", seed)
		}
	}
}

// On an object store each call costs a round trip, and the listing of a folder already shows whether it has such a log.
func TestReadsDoNotLookForAStreamLog(t *testing.T) {
	for seed := range uint64(10) {
		_, trace := play(t, seed, nil)
		if i := slices.IndexFunc(trace, func(call string) bool { return strings.Contains(call, "_spark_metadata") }); i >= 0 {
			t.Errorf("-seed %d: %s", seed, trace[i])
		}
	}
}

// Each of these takes away something that the commits rely on. The simulation is only worth its time if it notices.
func TestTheSimulationFindsFaults(t *testing.T) {
	for name, takeAway := range map[string]func(*history) bool{
		"nothing is synced": func(h *history) bool {
			if h.disk != nil {
				h.disk.ignoresSync = true
			}
			return h.disk != nil
		},
		"nothing stops a writer that stalled": func(h *history) bool {
			if h.bucket != nil {
				h.bucket.ignoresConditions = func(key string) bool { return strings.HasSuffix(key, "change.json") }
				h.faults = faults{rate: 0.04, pauses: true, longPause: 3 * lease}
			}
			return h.bucket != nil && h.workload.format != "delta"
		},
		"creations of a table do not wait for each other": func(h *history) bool {
			if h.disk != nil {
				h.disk.ignoresLock = func(folder string) bool { return strings.Contains(folder, ".catalog/") }
			}
			return h.disk != nil && h.workload.named
		},
	} {
		const maxSeeds = 3000
		seed := uint64(1)
		for ; seed < maxSeeds; seed++ {
			if problems, _ := play(t, seed, takeAway); slices.ContainsFunc(problems, isWrongResult) {
				break
			}
		}
		t.Logf("%s: found with the seed %d", name, seed)
		if seed == maxSeeds {
			t.Errorf("%s, and the simulation does not notice", name)
		}
	}
}

func isWrongResult(problem string) bool { return strings.HasPrefix(problem, "no order") }
