package join

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/sparkerr"
)

// Probe joins an input to a table that other tasks probe too. If the join HasTail, it returns the
// table's rows that found a match.
func Probe(t *exec.Task, spec Spec, table *Table, in exec.Input, emit kernel.Emit) (vector.Bitmap, error) {
	p := newProber(t, spec)
	p.use(table, func(batch *vector.Batch) error {
		if spec.givesPairs() {
			table.gave(t.Arena, batch.Len)
		}
		return emit(batch)
	})
	if spec.NullAware {
		in = p.withoutUnknowns(in, table.Len > 0, table.hasNullKey)
	}
	return p.matched, in(p.probe)
}

// Tail emits what the table's rows from lo up to hi give on their own, once all matches are known.
func Tail(t *exec.Task, spec Spec, table *Table, matched vector.Bitmap, lo, hi int, emit kernel.Emit) error {
	return t.Chunks(hi-lo, func(from, to int) error {
		batch := table.rows.Load().Select(t.Arena, vector.Sequence(t.Arena, lo+from, lo+to))
		return emitAny(spec.alone(t.Arena, batch, setAmong(t.Arena, matched, lo+from, batch.Len), spec.BuildLeft), emit)
	})
}

// setAmong returns which of the n bits from first on are set.
func setAmong(a *vector.Arena, bitmap vector.Bitmap, first, n int) []int32 {
	rows := vector.Alloc[int32](a, n)[:0]
	for row := range n {
		if bitmap.Get(first + row) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func emitAny(batch *vector.Batch, emit kernel.Emit) error {
	if batch == nil {
		return nil
	}
	return emit(batch)
}

// prober probes one table after another for one task.
type prober struct {
	Spec
	task           *exec.Task
	keys, residual *eval.Program
	limits         *eval.Program // of a band, once a table has one

	table   *Table
	emit    kernel.Emit
	matched vector.Bitmap // rows of the table; nil unless the join HasTail

	// If the table is only a part of its side, a probing row without a match may yet find one. Then
	// onMatch is told of the matches, and nothing comes out for a probing row alone.
	onMatch func(rows []int32) error
}

func newProber(t *exec.Task, spec Spec) *prober {
	_, side := spec.Sides()
	p := &prober{Spec: spec, task: t, keys: eval.Compile(side.Keys, side.Columns)}
	if spec.Residual != nil {
		p.residual = eval.Compile([]plan.Expr{spec.Residual}, slices.Concat(spec.Left.Columns, spec.Right.Columns))
	}
	return p
}

func (p *prober) use(table *Table, emit kernel.Emit) {
	p.table = table
	p.emit = emit
	p.matched = nil
	if p.HasTail() {
		p.matched = vector.NewBitmap(nil, table.Len)
	}
}

func (p *prober) keysOf(batch *vector.Batch) (*vector.Batch, error) {
	cols, err := p.keys.Eval(p.task.Context, batch)
	return &vector.Batch{Len: batch.Len, Cols: cols}, err
}

// withoutUnknowns drops the rows for which NOT IN is NULL, after which it is a plain anti join.
func (p *prober) withoutUnknowns(in exec.Input, anyRow, anyNull bool) exec.Input {
	if !anyRow {
		return in
	}
	return func(emit kernel.Emit) error {
		return in(func(batch *vector.Batch) error {
			keys, err := p.keysOf(batch)
			if anyNull || err != nil {
				return err
			}
			if known := p.unmatchable(p.task.Arena, keys).Unset(p.task.Arena, batch.Len); len(known) > 0 {
				return emit(batch.Select(p.task.Arena, known))
			}
			return nil
		})
	}
}

func (p *prober) probe(batch *vector.Batch) error {
	a := p.task.Arena
	keys, err := p.keysOf(batch)
	switch {
	case err != nil:
		return err
	case p.givesPairs():
		return p.probeForPairs(batch, keys)
	case p.BuildLeft:
		return p.probeToMark(batch, keys)
	}
	var rows []int32
	if p.residual == nil {
		rows = p.table.holders(a, keys)
	} else if rows, err = p.rowsWithPairs(batch, keys); err != nil {
		return err
	}
	if p.onMatch != nil {
		return p.onMatch(rows)
	}
	return emitAny(p.alone(a, batch, rows, true), p.emit)
}

func (p *prober) rowsWithPairs(batch, keys *vector.Batch) ([]int32, error) {
	done := vector.NewBitmap(p.task.Arena, batch.Len)
	err := p.pairs(batch, keys, done, func(probing, _ []int32, _ bool) error {
		for _, row := range probing {
			done.Set(int(row))
		}
		return nil
	})
	return setAmong(p.task.Arena, done, 0, batch.Len), err
}

// probeToMark only notes the table's rows that have a match.
func (p *prober) probeToMark(batch, keys *vector.Batch) error {
	if p.residual != nil || p.table.starts == nil {
		return p.pairs(batch, keys, nil, func(_, _ []int32, _ bool) error { return nil })
	}
	// The rows of a key match together, so a key whose first row is marked is done.
	_, ids := p.table.find(p.task.Arena, keys)
	for _, id := range ids {
		for at := p.table.starts[id]; at < p.table.starts[id+1]; at++ {
			row := int(at)
			if p.table.order != nil {
				row = int(p.table.order[at])
			}
			if p.matched.Get(row) {
				break
			}
			p.matched.Set(row)
		}
	}
	return nil
}

var errSecondMatch = sparkerr.Spark.New("SCALAR_SUBQUERY_TOO_MANY_ROWS", "A subquery that is used as a value returned more than one row.")

func (p *prober) probeForPairs(batch, keys *vector.Batch) error {
	a := p.task.Arena
	var next int32 // the first probing row that has not come out yet
	return p.pairs(batch, keys, nil, func(probing, built []int32, last bool) (err error) {
		if p.onMatch != nil {
			err = p.onMatch(probing)
		} else if p.Pads() {
			end := 0
			if last {
				end = batch.Len
			}
			probing, built, err = p.pad(probing, built, &next, int32(end), batch.Len)
		}
		if len(probing) == 0 || err != nil {
			return err
		}
		out := p.combine(a, batch, probing, built)
		if out.Len > p.task.BatchSize {
			return p.task.EmitAll(out, p.emit)
		}
		return p.emit(out)
	})
}

// pad puts among some pairs the probing rows that they skip, and after them those up to end.
func (p *prober) pad(probing, built []int32, next *int32, end int32, rows int) (outProbing, outBuilt []int32, _ error) {
	a, null := p.task.Arena, int32(p.table.Len)
	outProbing = vector.Alloc[int32](a, len(probing)+rows)[:0]
	outBuilt = vector.Alloc[int32](a, len(probing)+rows)[:0]
	at := *next
	for i, row := range probing {
		if row < at && p.Type == plan.LeftSingle {
			return nil, nil, errSecondMatch
		}
		for ; at < row; at++ {
			outProbing, outBuilt = append(outProbing, at), append(outBuilt, null)
		}
		outProbing = append(outProbing, row)
		outBuilt = append(outBuilt, built[i])
		at = row + 1
	}
	for ; at < end; at++ {
		outProbing, outBuilt = append(outProbing, at), append(outBuilt, null)
	}
	*next = at
	return outProbing, outBuilt, nil
}

func (p *prober) combine(a *vector.Arena, batch *vector.Batch, probing, built []int32) *vector.Batch {
	if len(probing) != batch.Len || p.table.starts != nil {
		batch = batch.Select(a, probing)
	}
	if p.BuildLeft {
		return beside(p.table.rows.Load().Select(a, built), batch)
	}
	return beside(batch, p.table.rows.Load().Select(a, built))
}

// pairs calls f, at least once, with the matching pairs of a batch's rows and the table's, a batch's
// worth at a time. It skips the probing rows that are done.
func (p *prober) pairs(batch, keys *vector.Batch, done vector.Bitmap, f func(probing, built []int32, last bool) error) error {
	a, table := p.task.Arena, p.table
	test := func(probing, positions []int32, last bool) error {
		built := table.rowsAt(a, positions)
		if p.residual != nil && len(probing) > 0 {
			kept, err := p.residual.Select(p.task.Context, p.combine(a, batch, probing, built))
			if err != nil {
				return err
			}
			probing = vector.Gather(a, probing, kept)
			built = vector.Gather(a, built, kept)
		}
		if p.matched != nil {
			for _, row := range built {
				p.matched.Set(int(row))
			}
		}
		return f(probing, built, last)
	}
	rows, ids := table.find(a, keys)
	if table.starts == nil || len(rows) == 0 {
		return test(rows, ids, true)
	}
	from, to := p.candidates(batch, rows, ids)
	for len(rows) > 0 {
		err := p.task.Scoped(func() error {
			probing := vector.Alloc[int32](a, p.task.BatchSize)
			positions := vector.Alloc[int32](a, p.task.BatchSize)
			n := 0
			for ; len(rows) > 0; rows, from, to = rows[1:], from[1:], to[1:] {
				row := rows[0]
				at := from[0]
				end := to[0]
				if done.Get(int(row)) {
					continue
				}
				for ; at < end && n < len(probing); at, n = at+1, n+1 {
					probing[n], positions[n] = row, at
				}
				if at < end {
					from[0] = at
					break
				}
			}
			return test(probing[:n], positions[:n], len(rows) == 0)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
