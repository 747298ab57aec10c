package doctor

import (
	"regexp"
	"strings"

	"vonk/internal/insight/units"
)

var driverOOM = &Rule{
	ID: "driver-oom",
	Sign: "The driver runs out of memory. No event records that, so the sign is a query's error, the script's traceback, " +
		"or a log that ends abruptly just after results as large as a quarter of the driver's heap.",
	Fix:             "Collect less, as for `large-collect`, or remove a large broadcast. Raise the driver's memory as a last resort.",
	Picture:         StagePicture,
	check:           checkShuffle,
	explains:        []*Rule{largeCollect, largeBroadcast, driverIdle, gcPressure},
	find:            inferDriverOOM,
	errorPattern:    regexp.MustCompile(`Not enough memory to build and broadcast`),
	describeFailure: describeDriverOOM,
}

// resultExpansion is how many times larger a task's compressed result is in the driver's heap.
const resultExpansion = 4

func describeDriverOOM(r *run, cause *failure, f *Finding) {
	f.summarize("%s runs out of memory in the driver.", cause.place())
	f.addEvidence("%s", headline(cause.text))
	if strings.Contains(cause.text, "broadcast") {
		f.addFix("Remove the `F.broadcast` hint, or lower `%s`.", broadcastThresholdKey)
	} else {
		addCollectFixes(f)
	}
	r.addDriverMemoryFix(f)
}

// inferDriverOOM finds a driver that died without an error.
func inferDriverOOM(r *run) []*Finding {
	if r.Complete() || len(r.stagesRun) == 0 || !r.engine.HasJVM || r.onDatabricks() {
		return nil
	}
	last := r.stagesRun[len(r.stagesRun)-1]
	sent := r.collectedBytes(last)
	if sent < r.DriverHeap()/resultExpansion {
		return nil
	}

	f := r.newFinding(last)
	f.Failure = true
	f.summarize("The log ends abruptly after stage %d sent %s to a driver with a heap of %s: it probably ran out of memory.",
		last.ID, units.Bytes(sent), units.Bytes(r.DriverHeap()))
	f.addEvidence("Results are compressed, and take several times that size in memory. If the application is still running, it is at risk.")
	addCollectFixes(f)
	r.addArrowFix(f, last)
	r.addDriverMemoryFix(f)
	return []*Finding{f}
}

func (r *run) addDriverMemoryFix(f *Finding) {
	heap := r.DriverHeap()
	if r.engine.HasJVM {
		f.addFix("Give the driver more than its %s: `--driver-memory %s`", units.Bytes(heap), megabytes(resultExpansion*heap))
	}
}
