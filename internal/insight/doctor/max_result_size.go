package doctor

import "vonk/internal/insight/units"

var maxResultSize = &Rule{
	ID:     "max-result-size",
	Sign:   "A job is stopped because its results pass `spark.driver.maxResultSize`, the limit that protects the driver's heap.",
	Remedy: "As for `large-collect`. Raise the limit last, and the driver's memory with it.",
	check:  checkShuffle, explains: []string{"large-collect", "driver-idle"},
	find: reportFailures("max-result-size", func(r *run, cause *failure, f *Finding) {
		const key = "spark.driver.maxResultSize"
		limit := r.Size(nil, key, 1, 1<<30)
		f.say("%s fails because it sends the driver more than the %s allowed.", cause.where(), units.Bytes(limit))
		f.note("%s", headline(cause.text))
		r.collectLess(f, nil)
		f.fix("If the driver has the memory, raise the limit: `--conf %s=%s`", key, megabytes(4*limit))
	}),
}
