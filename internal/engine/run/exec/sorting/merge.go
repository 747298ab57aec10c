package sorting

import (
	"slices"
	"sort"

	"vonk/internal/engine/data/vector"
)

// mergeRun is a run on disk, and the part of its current batch that is not yet merged.
type mergeRun struct {
	next  func() (*vector.Batch, error)
	batch *vector.Batch
	keys  []*vector.Vector
	from  int
}

func (r *mergeRun) lastRow() int { return r.batch.Len - 1 }

// refill merges a batch at a time. Its bound is the least of the last rows of the runs' current batches. No row still
// on disk comes before that, so all rows up to it can be sorted together and given.
//
//	run 0   1 4 9 | ...   gives 1 4
//	run 1   2 3 5 | ...   gives 2 3 5; the bound is 5
//	run 2   4 5 8 | ...   gives 4; its 5 waits, since the next batch of run 1 may begin with another
func (c *Cursor) refill() error {
	if err := c.readRuns(); err != nil || len(c.runs) == 0 {
		return err
	}
	bound := slices.MinFunc(c.runs, func(x, y *mergeRun) int { return c.order.Compare(x.keys, x.lastRow(), y.keys, y.lastRow()) })

	c.rows.Reset()
	takesTies := true // up to the bound's own run, which keeps the sort stable
	for _, run := range c.runs {
		end := run.from + sort.Search(run.batch.Len-run.from, func(i int) bool {
			order := c.order.Compare(run.keys, run.from+i, bound.keys, bound.lastRow())
			return order > 0 || (order == 0 && !takesTies)
		})
		c.rows.Append(run.batch.Slice(nil, run.from, end))
		run.from = end
		if run == bound {
			takesTies = false
		}
	}
	c.pending = c.permutation(1)
	return nil
}

// readRuns reads the next batch of each run that has used up its current one, and drops the runs that have ended.
func (c *Cursor) readRuns() (err error) {
	for _, run := range c.runs {
		if run.batch != nil && run.from < run.batch.Len {
			continue
		}
		if run.batch, err = run.next(); err != nil {
			return err
		}
		run.from = 0
		if run.batch != nil {
			run.keys = c.keys(run.batch)
		}
	}
	c.runs = slices.DeleteFunc(c.runs, func(run *mergeRun) bool { return run.batch == nil })
	return nil
}
