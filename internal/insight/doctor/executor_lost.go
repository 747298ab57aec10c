package doctor

import (
	"regexp"

	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

var executorLost = &Rule{
	ID: "executor-lost",
	Sign: "An executor dies or is preempted, and its tasks and shuffle output have to be computed again. " +
		"An executor that the driver releases, or that is idle when it is lost, is not reported.",
	Fix:             "Check the host. Turn on decommissioning where nodes are reclaimed. Keep shuffle output in a shuffle service.",
	Picture:         ExecutorsPicture,
	check:           checkTasks,
	explains:        []*Rule{straggler},
	errorPattern:    regexp.MustCompile(`ExecutorLostFailure|FetchFailed|^Resubmitted`),
	describeFailure: describeExecutorLost,
}

var sigkill = regexp.MustCompile(`\b137\b`)

func describeExecutorLost(r *run, cause *failure, f *Finding) {
	const decommissionKey, serviceKey = "spark.decommission.enabled", "spark.shuffle.service.enabled"
	f.subject = ""
	if x := cause.executor; x != nil && x.Removed > 0 {
		f.summarize("Executor %s on `%s` was lost, and its work had to be done again.", x.ID, x.Host)
		f.addFix("Check the logs of `%s` for why it was lost.", x.Host)
		r.restoreCores(f, x)
	} else {
		f.summarize("%s could not fetch shuffle output from another executor.", cause.place())
		f.addFix("Check that executor's log and the network: a long GC pause looks the same as a crash.")
	}
	f.addEvidence("%s", headline(cause.text))

	if sigkill.MatchString(headline(cause.text)) {
		f.addFix("Exit code 137 is a SIGKILL, which often comes from the kernel when a host is out of memory. " +
			"If so, raise `spark.executor.memoryOverhead`.")
	}
	if r.AtLeast(3, 1) && !r.Enabled(nil, decommissionKey, false) {
		f.addFix("On spot or preemptible nodes, migrate blocks before shutdown: "+
			"`--conf %s=true --conf spark.storage.decommission.enabled=true`", decommissionKey)
	}
	onKubernetes := r.Env.Spark["spark.kubernetes.namespace"] != ""
	if !onKubernetes && !r.Enabled(nil, serviceKey, false) {
		f.addFix("Keep shuffle output when an executor dies: `--conf %s=true`, with the service running on each host.", serviceKey)
	}
}

// restoreCores says that the fix gives a lost executor's cores back to the stages that could have used them.
func (r *run) restoreCores(f *Finding, lost *app.Executor) {
	var slotsBefore int
	for _, c := range r.Capacities() {
		if c.Time < lost.Removed {
			slotsBefore = c.Slots
		}
	}
	var slowed []*app.Stage
	for _, s := range r.stagesRun {
		slots := r.replay.Slots(s)
		usable := min(slotsBefore, slots+r.Slots(lost), s.NumTasks)
		if s.LastFinish > lost.Removed && slots < usable {
			f.scaleTime(units.Ratio(slots, usable), s)
			slowed = append(slowed, s)
		}
	}
	if len(slowed) > 0 {
		f.addEvidence("%s, with fewer than the %s that the run had before.", r.describeTime(slowed...), units.Of(slotsBefore, "core"))
	}
}
