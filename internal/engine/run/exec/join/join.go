// Package join joins two inputs by hashing.
//
// The build side becomes a Table, and the probe side looks its keys up there. Either side of a join may be the
// build side, so the smaller one can be chosen. A probe finds the pairs of rows with equal keys (all pairs, in a
// join without keys), and then tests the residual: the rest of the condition. Depending on its type, a join emits:
//
//	the pairs                     as they are found, in the order of the probe rows
//	probe rows, matched or not    in that same order
//	build rows, matched or not    after the last probe; these are the tail
//
// Build, Probe and Tail serve a broadcast join, whose tasks share one table. Local serves a shuffled join.
package join

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
)

// Side is one input of a join.
type Side struct {
	Columns []*plan.Column
	Keys    []plan.Expr
}

// Spec is a join as all of its tasks see it.
type Spec struct {
	Type        plan.JoinType
	Left, Right Side
	NullSafe    []bool    // for each key, whether NULL equals NULL
	Residual    plan.Expr // the rest of the condition; may be nil
	NullAware   bool      // as in plan.Join
	BuildLeft   bool
}

// Sides returns the build side and the probe side.
func (s Spec) Sides() (build, probe Side) {
	if s.BuildLeft {
		return s.Left, s.Right
	}
	return s.Right, s.Left
}

// MayBuildLeft reports whether the left side can be the build side.
func (s Spec) MayBuildLeft() bool { return s.Type != plan.LeftSingle && !s.NullAware }

// HasTail reports whether build rows are emitted without a partner, which is possible only after the last probe.
func (s Spec) HasTail() bool { return s.emitsUnpaired(s.BuildLeft) }

// DropsUnmatched reports whether a row of a side that matches nothing leaves no trace in the result.
func (s Spec) DropsUnmatched(left bool) bool {
	return !s.NullAware && (!s.emitsUnpaired(left) || s.Type == plan.LeftSemi)
}

// Pads reports whether the table needs a row of NULLs, to pair with probe rows that have no match.
func (s Spec) Pads() bool { return s.emitsPairs() && s.emitsUnpaired(!s.BuildLeft) }

func (s Spec) emitsPairs() bool {
	return s.Type != plan.LeftSemi && s.Type != plan.LeftAnti && s.Type != plan.Existence
}

// emitsUnpaired reports whether rows of a side are emitted without a row of the other.
func (s Spec) emitsUnpaired(left bool) bool {
	switch s.Type {
	case plan.Inner:
		return false
	case plan.FullOuter:
		return true
	case plan.RightOuter:
		return !left
	default:
		return left
	}
}

// unpaired returns what some rows of one side give without a row of the other, or nil. Matched lists those with a match.
func (s Spec) unpaired(a *vector.Arena, batch *vector.Batch, matched []int32, left bool) *vector.Batch {
	if s.Type == plan.Existence {
		marks := vector.Zeroed[bool](a, batch.Len)
		for _, row := range matched {
			marks[row] = true
		}
		return sideBySide(batch, &vector.Batch{Cols: []*vector.Vector{vector.Of(types.Boolean, marks)}})
	}

	rows := matched
	if s.Type != plan.LeftSemi {
		rows = vector.Complement(a, matched, batch.Len)
	}
	if len(rows) == 0 {
		return nil
	}
	if len(rows) < batch.Len {
		batch = batch.Select(a, rows)
	}

	switch {
	case !s.emitsPairs():
		return batch
	case left:
		return sideBySide(batch, nullRows(s.Right.Columns, batch.Len))
	}
	return sideBySide(nullRows(s.Left.Columns, batch.Len), batch)
}

func sideBySide(left, right *vector.Batch) *vector.Batch {
	cols := make([]*vector.Vector, 0, len(left.Cols)+len(right.Cols))
	return &vector.Batch{Len: left.Len, Cols: append(append(cols, left.Cols...), right.Cols...)}
}

func nullRows(columns []*plan.Column, n int) *vector.Batch {
	batch := &vector.Batch{Len: n}
	for _, col := range columns {
		batch.Cols = append(batch.Cols, vector.Const(col.Type, nil, n))
	}
	return batch
}

// unmatchable returns the rows that have a NULL in a key for which NULL equals nothing.
func (s Spec) unmatchable(a *vector.Arena, keys *vector.Batch) vector.Bitmap {
	var strict []*vector.Vector
	for i, key := range keys.Cols {
		if !s.NullSafe[i] {
			strict = append(strict, key)
		}
	}
	return vector.NullsOf(a, keys.Len, strict...)
}
