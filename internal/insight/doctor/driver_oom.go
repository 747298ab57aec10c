package doctor

import (
	"strings"

	"vonk/internal/insight/units"
)

var driverOOM = &Rule{
	ID: "driver-oom",
	Sign: "The driver runs out of memory. No event records that, so the sign is a query's error or the script's traceback, " +
		"or a log that stops dead just after results worth a quarter of the driver's heap.",
	Remedy: "As for `large-collect`, or drop a large broadcast. Raise the driver's memory last.",
	check:  checkShuffle, explains: []string{"large-collect", "large-broadcast", "driver-idle", "gc-pressure"},
	find: func(r *run) []*Finding { return append(reportedDriverOOM(r), inferredDriverOOM(r)...) },
}

var reportedDriverOOM = reportFailures("driver-oom", func(r *run, cause *failure, f *Finding) {
	f.say("%s runs out of memory in the driver.", cause.where())
	f.note("%s", headline(cause.text))
	if strings.Contains(cause.text, "broadcast") {
		f.fix("Drop the `F.broadcast` hint, or lower `%s`.", broadcastThreshold)
	} else {
		r.collectLess(f, nil)
	}
	r.moreDriverMemory(f)
})

func inferredDriverOOM(r *run) []*Finding {
	if r.Complete() || len(r.ran) == 0 || r.vonk || r.onDatabricks() {
		return nil
	}
	last := r.ran[len(r.ran)-1]
	sent := r.collected(last)
	if sent < r.DriverHeap()/4 {
		return nil
	}
	f := r.inStages(last)
	f.Failure = true
	f.say("The log stops dead after stage %d sent %s to a driver with a heap of %s: it probably ran out of memory.", last.ID, units.Bytes(sent), units.Bytes(r.DriverHeap()))
	f.note("Results are compressed, and grow several times when unpacked. If the application is still running, it is at risk.")
	r.collectLess(f, last)
	r.moreDriverMemory(f)
	return []*Finding{f}
}

func (r *run) moreDriverMemory(f *Finding) {
	if !r.vonk {
		f.fix("Give the driver more than its %s: `--driver-memory %s`", units.Bytes(r.DriverHeap()), megabytes(4*r.DriverHeap()))
	}
}
