package doctor

import (
	"regexp"

	"vonk/internal/insight/units"
)

var maxResultSize = &Rule{
	ID:              "max-result-size",
	Sign:            "A job is aborted because its results exceed `spark.driver.maxResultSize`, the limit that protects the driver's heap.",
	Fix:             "Collect less, as for `large-collect`. As a last resort, raise the limit and the driver's memory with it.",
	Picture:         StagePicture,
	check:           checkShuffle,
	explains:        []*Rule{largeCollect, driverIdle},
	errorPattern:    regexp.MustCompile(`maxResultSize`),
	describeFailure: describeMaxResultSize,
}

func describeMaxResultSize(r *run, cause *failure, f *Finding) {
	const (
		limitKey = "spark.driver.maxResultSize"
		increase = 4 // the job stopped at the limit, so the whole result may be far larger
	)
	limit := r.Size(nil, limitKey, 1, gib)
	f.summarize("%s fails because it sends the driver more than the %s allowed.", cause.place(), units.Bytes(limit))
	f.addEvidence("%s", headline(cause.text))
	addCollectFixes(f)
	f.addFix("If the driver has the memory, raise the limit: `--conf %s=%s`", limitKey, megabytes(increase*limit))
}
