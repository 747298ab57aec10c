package join

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
)

// Probe joins an input to a table that other tasks probe too. If the join HasTail, it returns the
// table's rows that found a match.
func Probe(t *exec.Task, spec Spec, table *Table, in exec.Input, emit kernel.Emit) (vector.Bitmap, error) {
	p := newProber(t, spec)
	p.use(table, func(batch *vector.Batch) error {
		if spec.emitsPairs() {
			table.countEmitted(t.Arena, batch.Len)
		}
		return emit(batch)
	})
	if spec.NullAware {
		in = p.withoutUnknownRows(in, table.Len > 0, table.hasNullKey)
	}
	return p.matched, in(p.probe)
}

// Tail emits what the table's rows from lo up to hi give without a partner, once all matches are known.
func Tail(t *exec.Task, spec Spec, table *Table, matched vector.Bitmap, lo, hi int, emit kernel.Emit) error {
	return t.Chunks(hi-lo, func(from, to int) error {
		batch := table.rows.Load().Select(t.Arena, vector.Sequence(t.Arena, lo+from, lo+to))
		matchedRows := setBits(t.Arena, matched, lo+from, batch.Len)
		return emitIfAny(spec.unpaired(t.Arena, batch, matchedRows, spec.BuildLeft), emit)
	})
}

// setBits returns which of the n bits from first on are set, counting from first.
func setBits(a *vector.Arena, bitmap vector.Bitmap, first, n int) []int32 {
	rows := vector.Alloc[int32](a, n)[:0]
	for row := range n {
		if bitmap.Get(first + row) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func emitIfAny(batch *vector.Batch, emit kernel.Emit) error {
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
	rangeLimits    *eval.Program // compiled for the first table with a rangeIndex

	table   *Table
	emit    kernel.Emit
	matched vector.Bitmap // rows of the table; nil unless the join HasTail

	// If the table is only a part of its side, a probe row without a match may yet find one. Then
	// onMatch is told of the matches, and no probe row is emitted without a partner.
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

// withoutUnknownRows drops the rows for which NOT IN is NULL, after which it is a plain anti join.
func (p *prober) withoutUnknownRows(in exec.Input, hasBuildRows, hasNullKey bool) exec.Input {
	if !hasBuildRows {
		return in
	}
	return func(emit kernel.Emit) error {
		return in(func(batch *vector.Batch) error {
			keys, err := p.keysOf(batch)
			if hasNullKey || err != nil {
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
	case p.emitsPairs():
		return p.probeForPairs(batch, keys)
	case p.BuildLeft:
		return p.probeToMark(batch, keys)
	}

	var rows []int32
	if p.residual == nil {
		rows = p.table.rowsWithKnownKeys(a, keys)
	} else if rows, err = p.rowsWithPairs(batch, keys); err != nil {
		return err
	}
	if p.onMatch != nil {
		return p.onMatch(rows)
	}
	return emitIfAny(p.unpaired(a, batch, rows, true), p.emit)
}

// rowsWithPairs returns the probe rows that have a match. It stops looking for a row after its first.
func (p *prober) rowsWithPairs(batch, keys *vector.Batch) ([]int32, error) {
	done := vector.NewBitmap(p.task.Arena, batch.Len)
	err := p.findPairs(batch, keys, done, func(found pairs, _ bool) error {
		for _, row := range found.probe {
			done.Set(int(row))
		}
		return nil
	})
	return setBits(p.task.Arena, done, 0, batch.Len), err
}

// probeToMark only notes the table's rows that have a match.
func (p *prober) probeToMark(batch, keys *vector.Batch) error {
	if p.residual != nil || p.table.starts == nil {
		return p.findPairs(batch, keys, nil, func(pairs, bool) error { return nil })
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
