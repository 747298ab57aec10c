package doctor

import (
	"slices"

	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var cacheOverflow = &Rule{
	ID: "cache-overflow",
	Sign: "A cache does not fit in memory: its plan runs again for later queries, or its blocks are on disk or evicted. " +
		"Blocks show only with `spark.eventLog.logBlockUpdates.enabled`.",
	Remedy: "Cache only the columns and rows that are used. Use a level that overflows to disk. Or write Parquet and read it back.",
	check:  checkInput, explains: []string{"gc-pressure", "python-udf", "too-few-partitions"},
	find: findCacheOverflow,
}

func findCacheOverflow(r *run) (found []*Finding) {
	seen := map[*app.RDD]bool{}
	for _, c := range r.caches {
		seen[c.rdd] = true
		if f := r.overflowingFrame(c); f != nil {
			found = append(found, f)
		}
	}
	for _, rdd := range r.Cached {
		if missing := outOfMemory(rdd); !seen[rdd] && len(rdd.Stages) > 1 && missing > 0.1 {
			f := r.inStages(rdd.Stages...)
			f.subject = rdd.CallSite
			f.say("The cached RDD %d does not fit in memory.", rdd.ID)
			describeStorage(f, rdd)
			f.keep(1-missing/2, rdd.Stages[1:]...)
			r.roomForCache(f, rdd)
			found = append(found, f)
		}
	}
	return found
}

// outOfMemory is the share of an RDD's partitions that block updates show not to be in memory, though they should be.
func outOfMemory(rdd *app.RDD) float64 {
	if rdd == nil || !rdd.Level.Memory || len(rdd.Blocks)+rdd.Evictions == 0 {
		return 0
	}
	storage := rdd.Storage()
	return min(1, units.Ratio(max(storage.OnDisk, rdd.Evictions), rdd.Partitions))
}

// recomputed is how many partitions of a cache were computed again, and how many it has.
func (c *cache) recomputed() (again, partitions int) {
	stages := c.root.Stages()
	if len(stages) < 2 || slices.ContainsFunc(stages, func(s *app.Stage) bool { return s.Attempt > 0 }) {
		return 0, 0
	}
	if c.rdd != nil {
		partitions = c.rdd.Partitions
	} else {
		for _, s := range stages {
			partitions = max(partitions, s.NumTasks)
		}
	}
	// Only the tasks that ran the cached plan report its row counts. Those of a sampled input count twice, so the least is right.
	computed := 0
	for _, op := range c.root.Fragment.Ops {
		if rows := op.Accumulator(plan.OutputRows); rows != nil && op.Kind != plan.Broadcast {
			computed = max(computed, rows.Values.Len())
		}
	}
	return max(0, computed-partitions), partitions
}

func (r *run) overflowingFrame(c *cache) *Finding {
	again, partitions := c.recomputed()
	missing := outOfMemory(c.rdd)
	if 10*again <= partitions && missing <= 0.1 {
		return nil
	}
	fill := c.root.Stages()
	f := r.inStages(distinct(slices.Concat(fill, stagesOf(c.readers)))...).at(c.scans[0])
	f.subject = c.root.Table()
	if 10*again > partitions {
		f.say("The cache of %s does not fit in memory, so later queries compute parts of it again.", named(c.root, "a DataFrame"))
		f.note("Its %s are computed %s times in all. %s.", units.Of(partitions, "partition"), units.Count(partitions+again), r.took(fill...))
		f.trim(taskMillis(fill[:1])*2*units.Ratio(again, partitions), 0.85, fill[1:]...)
	} else {
		f.say("The cache of %s does not fit in memory, and %s of it is read from disk.", named(c.root, "a DataFrame"), units.Percent(missing, 1))
		f.keep(1-0.6*missing, slices.DeleteFunc(stagesOf(c.readers), func(s *app.Stage) bool { return s == fill[0] })...)
	}
	if c.rdd != nil && r.HasBlockUpdates {
		describeStorage(f, c.rdd)
	}
	f.keep(max(0.55, c.usedShare()), fill[0])
	if used, cached := c.columns(); len(used) < cached && len(used) > 0 {
		f.fix("Cache only the %d of %s that are read: `.select(%s).cache()`", len(used), units.Of(cached, "column"), arguments(used))
	}
	r.roomForCache(f, c.rdd)
	return f
}

func describeStorage(f *Finding, rdd *app.RDD) {
	s := rdd.Storage()
	f.note("Of %s, %d end in memory (%s) and %d on disk (%s), after %s.", units.Of(rdd.Partitions, "partition"), s.InMemory,
		units.Bytes(s.MemorySize), s.OnDisk, units.Bytes(s.DiskSize), units.Of(rdd.Evictions, "eviction"))
}

func (r *run) roomForCache(f *Finding, rdd *app.RDD) {
	if rdd != nil && !rdd.Level.Disk {
		f.fix("Keep what does not fit on disk: `persist(StorageLevel.MEMORY_AND_DISK)`")
	}
	f.fix("Write it as Parquet and read that back, so that each query reads only its own columns.")
	if key := "spark.memory.fraction"; !r.vonk && r.Number(nil, key, 0.6) < 0.6 {
		f.set("Give the cache its default share of the heap", key, 0.6)
	}
	r.moreMemory(f)
}
