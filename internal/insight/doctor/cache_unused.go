package doctor

import (
	"slices"

	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

var cacheUnused = &Rule{
	ID: "cache-unused",
	Sign: "A DataFrame is cached and read once, or never. Filling a cache computes and stores every column, " +
		"where the query alone would have read only what it needs.",
	Remedy: "Remove the `cache()`.",
	check:  checkPlan, explains: []string{"cache-overflow", "gc-pressure", "too-few-partitions"},
	find: findCacheUnused,
}

func findCacheUnused(r *run) (found []*Finding) {
	for _, c := range r.caches {
		mayBeReadYet := !r.Complete() && (c.rdd == nil || c.rdd.Unpersisted == 0)
		outsideSQL := c.rdd != nil && slices.ContainsFunc(c.rdd.Stages, func(s *app.Stage) bool { return s.Query() == nil })
		if len(c.readers) > 1 || len(c.scans) > 2 || mayBeReadYet || outsideSQL {
			continue
		}
		fill := c.root.Stages()
		used, cached := c.columns()
		rows := max(c.root.Rows(), c.scans[0].Rows())
		f := r.inStages(fill...).at(c.scans[0])
		f.subject = c.root.Table()
		if len(c.readers) == 0 {
			f.say("%s is cached, counted, and never read again.", named(c.root, "A DataFrame"))
		} else {
			f.say("%s is cached, and only one query reads it.", named(c.root, "A DataFrame"))
		}
		f.note("%s, to fill the cache with %s.", r.took(fill...), units.Of(rows, "row"))
		if len(used) < cached {
			f.note("It stores %s, and the query uses %d.", units.Of(cached, "column"), len(used))
		}
		const mostPerValue = 1e-3 // to decode it, turn it into a row and encode it again
		// A column that nobody reads may also have been costly to compute, on any engine.
		unused := float64(rows) * float64(cached-len(used)) * mostPerValue
		f.trim(max(unused, r.engineCost(float64(rows)*float64(cached)*mostPerValue)), 1-max(0.1, c.usedShare()/2), fill...)
		f.fix("Remove the `cache()`, `persist()` or `CACHE TABLE`, and any `count()` that is there to fill it.")
		found = append(found, f)
	}
	return found
}
