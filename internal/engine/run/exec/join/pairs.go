package join

import (
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// pairs matches row probe[i] of a batch with row build[i] of the table. The probe rows ascend.
type pairs struct{ probe, build []int32 }

// probeForPairs emits the pairs of a batch, and in an outer join its unmatched rows between them.
func (p *prober) probeForPairs(batch, keys *vector.Batch) error {
	var nextRow int32 // the first probe row that has not been emitted yet
	return p.findPairs(batch, keys, nil, func(found pairs, isLast bool) (err error) {
		if p.onMatch != nil {
			err = p.onMatch(found.probe)
		} else if p.Pads() {
			found, nextRow, err = p.pad(found, nextRow, batch.Len, isLast)
		}
		if len(found.probe) == 0 || err != nil {
			return err
		}
		out := p.combine(batch, found)
		if out.Len > p.task.BatchSize {
			return p.task.EmitAll(out, p.emit)
		}
		return p.emit(out)
	})
}

// ErrTooManySubqueryRows is the error of a scalar subquery that gives a second row.
var ErrTooManySubqueryRows = sparkerr.Spark.New("SCALAR_SUBQUERY_TOO_MANY_ROWS",
	"More than one row returned by a subquery that is used as a value. Aggregate its rows, or add LIMIT 1.")

// pad adds the probe rows from next on that some pairs skip, each with the table's row of NULLs. After the last pairs of
// a batch it adds the remaining rows too. It also returns the first probe row that is still to come.
//
//	found    (1, a) (1, b) (3, c)                                  the last pairs of a batch of 5 rows
//	padded   (0, NULL) (1, a) (1, b) (2, NULL) (3, c) (4, NULL)
func (p *prober) pad(found pairs, next int32, batchRows int, isLast bool) (pairs, int32, error) {
	nullRow := int32(p.table.Len)
	probe := vector.Alloc[int32](p.task.Arena, len(found.probe)+batchRows)[:0]
	build := vector.Alloc[int32](p.task.Arena, len(found.probe)+batchRows)[:0]
	for i, row := range found.probe {
		if row < next && p.Type == plan.LeftSingle {
			return pairs{}, 0, ErrTooManySubqueryRows
		}
		for ; next < row; next++ {
			probe = append(probe, next)
			build = append(build, nullRow)
		}
		probe = append(probe, row)
		build = append(build, found.build[i])
		next = row + 1
	}
	for ; isLast && int(next) < batchRows; next++ {
		probe = append(probe, next)
		build = append(build, nullRow)
	}
	return pairs{probe, build}, next, nil
}

// combine returns the columns of both sides for some pairs, without copying values.
func (p *prober) combine(batch *vector.Batch, found pairs) *vector.Batch {
	a := p.task.Arena
	hasEachRowOnce := len(found.probe) == batch.Len && p.table.starts == nil
	if !hasEachRowOnce {
		batch = batch.Select(a, found.probe)
	}
	buildRows := p.table.rows.Load().Select(a, found.build)
	if p.BuildLeft {
		return sideBySide(buildRows, batch)
	}
	return sideBySide(batch, buildRows)
}

// findPairs calls receive, at least once, with the pairs that meet the whole condition, at most a batch's worth at a
// time. It skips the probe rows that are set in done, which receive may add to.
func (p *prober) findPairs(batch, keys *vector.Batch, done vector.Bitmap, receive func(found pairs, isLast bool) error) error {
	a := p.task.Arena
	rows, ids := p.table.find(a, keys)
	if p.table.starts == nil || len(rows) == 0 {
		found, err := p.matching(batch, rows, ids) // With one row for each key, a key's number is its position.
		if err != nil {
			return err
		}
		return receive(found, true)
	}

	remaining := candidates{rows: rows, from: vector.Gather(a, p.table.starts, ids), to: vector.Gather(a, p.table.starts[1:], ids)}
	if p.table.ranges != nil {
		p.narrowByRange(batch, remaining)
	}
	for len(remaining.rows) > 0 {
		err := p.task.Scoped(func() error {
			probeRows, positions := remaining.take(a, p.task.BatchSize, done)
			found, err := p.matching(batch, probeRows, positions)
			if err != nil {
				return err
			}
			return receive(found, len(remaining.rows) == 0)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// matching returns those pairs of a probe row and a position in the table's order that pass the residual, and marks
// their build rows as matched.
func (p *prober) matching(batch *vector.Batch, probeRows, positions []int32) (pairs, error) {
	a := p.task.Arena
	found := pairs{probe: probeRows, build: p.table.rowsAt(a, positions)}
	if p.residual != nil && len(probeRows) > 0 {
		kept, err := p.residual.Select(p.task.Context, p.combine(batch, found))
		if err != nil {
			return pairs{}, err
		}
		found = pairs{probe: vector.Gather(a, found.probe, kept), build: vector.Gather(a, found.build, kept)}
	}
	if p.matched != nil {
		for _, row := range found.build {
			p.matched.Set(int(row))
		}
	}
	return found, nil
}

// candidates says that probe row rows[i] may match the positions from[i] up to to[i] of the table's order.
type candidates struct{ rows, from, to []int32 }

// take removes up to limit pairs of a probe row and a position. It drops the probe rows that are set in done.
func (c *candidates) take(a *vector.Arena, limit int, done vector.Bitmap) (probeRows, positions []int32) {
	probeRows = vector.Alloc[int32](a, limit)
	positions = vector.Alloc[int32](a, limit)
	rows, from, to := c.rows, c.from[:len(c.rows)], c.to[:len(c.rows)]
	n := 0
	finished := len(rows)
	for i, row := range rows {
		if done.Get(int(row)) {
			continue
		}
		at, end := from[i], to[i]
		for ; at < end && n < len(probeRows); at++ {
			probeRows[n] = row
			positions[n] = at
			n++
		}
		if at < end {
			from[i] = at
			finished = i
			break
		}
	}
	*c = candidates{rows: rows[finished:], from: from[finished:], to: to[finished:]}
	return probeRows[:n], positions[:n]
}
