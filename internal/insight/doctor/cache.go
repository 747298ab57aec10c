package doctor

import (
	"regexp"
	"slices"
	"strconv"

	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

// cache is a cached DataFrame.
type cache struct {
	// root is the top of the plan that fills it.
	root *plan.Op
	// scans are all that ran over it, and readers those that took columns: count() and CACHE TABLE only fill it.
	scans, readers []*plan.Op
	// rdd is nil if no stage shows it.
	rdd *app.RDD
}

func (r *run) findCaches() []*cache {
	newest := map[*app.Stage]*app.RDD{} // a cache built on another has both in its stage
	for _, rdd := range r.Cached {
		if len(rdd.Stages) == 0 {
			continue
		}
		if other := newest[rdd.Stages[0]]; other == nil || rdd.ID > other.ID {
			newest[rdd.Stages[0]] = rdd
		}
	}

	var caches []*cache
	scans := keepIf(slices.Collect(r.plans.Of(plan.CacheScan)), func(scan *plan.Op) bool { return len(scan.Writers()) > 0 })
	for _, group := range groupBy(scans, func(scan *plan.Op) *plan.Op { return scan.Inputs[0] }) {
		root := group[0].Inputs[0]
		readers := keepIf(group, func(scan *plan.Op) bool { return len(scan.Columns()) > 0 })
		caches = append(caches, &cache{root: root, scans: group, readers: readers, rdd: newest[root.Stages()[0]]})
	}
	return caches
}

// CacheReads says how many times each cached RDD was read: by scans of a DataFrame, or else by stages.
func CacheReads(a *app.App, plans *plan.Plans) map[*app.RDD]int {
	reads := map[*app.RDD]int{}
	for _, rdd := range a.Cached {
		reads[rdd] = len(rdd.Stages)
	}
	for _, c := range (&run{App: a, plans: plans}).findCaches() {
		reads[c.rdd] = len(c.readers)
	}
	return reads
}

var moreFields = regexp.MustCompile(`^\.\.\. (\d+) more fields`)

// columns returns the columns that anything reads, and the number that are cached.
func (c *cache) columns() (used []string, cached int) {
	for _, reader := range c.readers {
		used = append(used, columnNames(reader.Columns())...)
	}
	used = distinct(used)
	if op := c.root.Skip(plan.Filter, plan.Sort, plan.Exchange, plan.Coalesce); op.Is(plan.Project, plan.Scan) {
		for _, column := range op.Columns() {
			cached++
			if match := moreFields.FindStringSubmatch(column); match != nil {
				more, _ := strconv.Atoi(match[1]) // the pattern allows only digits
				cached += more - 1
			}
		}
	}
	return used, max(cached, len(used), 1)
}

// usedShare is the share of the cached columns that anything reads.
func (c *cache) usedShare() float64 {
	used, cached := c.columns()
	return units.Ratio(len(used), cached)
}
