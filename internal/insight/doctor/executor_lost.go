package doctor

import (
	"regexp"

	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

var executorLost = &Rule{
	ID: "executor-lost",
	Sign: "An executor dies or is preempted, and its tasks and shuffle output have to be made again. " +
		"One that the driver releases, or that is idle when it goes, is not reported.",
	Remedy: "Look at the host. Turn on decommissioning where nodes are reclaimed. Keep shuffle output in a shuffle service.",
	check:  checkTasks, explains: []string{"straggler"},
	find: reportFailures("executor-lost", describeExecutorLost),
}

var sigkill = regexp.MustCompile(`\b137\b`)

func describeExecutorLost(r *run, cause *failure, f *Finding) {
	f.subject = ""
	if x := cause.executor; x != nil && x.Removed > 0 {
		f.say("Executor %s on `%s` was lost, and its work had to be done again.", x.ID, x.Host)
		f.fix("Look at the logs of `%s` for why it went.", x.Host)
		r.missCores(f, x)
	} else {
		f.say("%s could not fetch shuffle output from another executor.", cause.where())
		f.fix("Look at that executor's log and at the network: a long GC pause looks the same as a death.")
	}
	f.note("%s", headline(cause.text))
	if sigkill.MatchString(headline(cause.text)) {
		f.fix("Exit code 137 is a SIGKILL, which often comes from the kernel when a host is out of memory. If so, raise `spark.executor.memoryOverhead`.")
	}
	if key := "spark.decommission.enabled"; r.AtLeast(3, 1) && !r.Enabled(nil, key, false) {
		f.fix("On spot or preemptible nodes, move blocks away in time: `--conf %s=true --conf spark.storage.decommission.enabled=true`", key)
	}
	if key := "spark.shuffle.service.enabled"; !r.Enabled(nil, key, false) && r.Env.Spark["spark.kubernetes.namespace"] == "" {
		f.fix("Keep shuffle output when an executor dies: `--conf %s=true`, with the service running on each host.", key)
	}
}

// missCores has the cure give the stages that ran short of a lost executor's cores those cores back.
func (r *run) missCores(f *Finding, x *app.Executor) {
	var before int
	for _, c := range r.Capacities() {
		if c.Time < x.Removed {
			before = c.Slots
		}
	}
	var short []*app.Stage
	for _, s := range r.ran {
		had := r.replay.Slots(s)
		if could := min(before, had+r.Slots(x), s.NumTasks); s.LastFinish > x.Removed && had < could {
			f.keep(units.Ratio(had, could), s)
			short = append(short, s)
		}
	}
	if len(short) > 0 {
		f.note("%s, with fewer than the %s that there had been.", r.took(short...), units.Of(before, "core"))
	}
}
