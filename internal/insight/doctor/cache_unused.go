package doctor

import (
	"slices"

	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

var cacheUnused = &Rule{
	ID: "cache-unused",
	Sign: "A DataFrame is cached and read once, or never. Filling a cache computes and stores every column, " +
		"while the query alone would have read only what it needs.",
	Fix:      "Remove the `cache()`.",
	Picture:  StoragePicture,
	check:    checkPlan,
	explains: []*Rule{cacheOverflow, gcPressure, tooFewPartitions},
	find:     findCacheUnused,
}

func findCacheUnused(r *run) (found []*Finding) {
	const maxScans = 2 // a count() that fills it, and one query
	for _, c := range r.caches {
		reused := len(c.readers) > 1 || len(c.scans) > maxScans
		mayStillBeRead := !r.Complete() && (c.rdd == nil || c.rdd.Unpersisted == 0)
		readOutsideSQL := c.rdd != nil && slices.ContainsFunc(c.rdd.Stages, func(s *app.Stage) bool { return s.Query() == nil })
		if !reused && !mayStillBeRead && !readOutsideSQL {
			found = append(found, r.describeUnusedCache(c))
		}
	}
	return found
}

func (r *run) describeUnusedCache(c *cache) *Finding {
	const (
		millisPerValue = 1e-3 // at most, to decode it, turn it into a row and encode it again
		minRemaining   = 0.1  // the query alone still runs a stage
	)
	fill := c.root.Stages()
	used, cached := c.columns()
	rows := max(c.root.Rows(), c.scans[0].Rows())

	f := r.newFinding(fill...)
	f.pointAt(c.scans[0])
	f.subject = c.root.Table()
	if len(c.readers) == 0 {
		f.summarize("%s is cached, counted, and never read again.", quoteTable(c.root, "A DataFrame"))
	} else {
		f.summarize("%s is cached, but only one query reads it.", quoteTable(c.root, "A DataFrame"))
	}
	f.addEvidence("%s, to fill the cache with %s.", r.describeTime(fill...), units.Of(rows, "row"))
	if len(used) < cached {
		f.addEvidence("It stores %s, but the query uses %d.", units.Of(cached, "column"), len(used))
	}

	// A column that nobody reads may also have been costly to compute, on any engine.
	computing := float64(rows) * float64(cached-len(used)) * millisPerValue
	storing := r.engineCost(float64(rows) * float64(cached) * millisPerValue)
	f.cutTime(max(computing, storing), 1-max(minRemaining, c.usedShare()/2), fill...)
	f.addFix("Remove the `cache()`, `persist()` or `CACHE TABLE`, and any `count()` that is there to fill it.")
	return f
}
