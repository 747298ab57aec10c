// Package join joins two inputs by hashing.
//
// One side is built into a Table, and the other probes it. Either side of any join may be the built
// one, so the smaller always can be. A probe finds pairs of rows with equal keys, which a join without
// keys makes all pairs, and then tests the rest of the condition. What comes out is some of:
//
//	the pairs                      as they are found, in the order of the probing rows
//	probing rows, matched or not   in that same order
//	built rows, matched or not     after the last probe
package join

import (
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

// Sides returns the built side and the probing one.
func (s Spec) Sides() (build, probe Side) {
	if s.BuildLeft {
		return s.Left, s.Right
	}
	return s.Right, s.Left
}

// MayBuildLeft reports whether the left side can be the built one.
func (s Spec) MayBuildLeft() bool { return s.Type != plan.LeftSingle && !s.NullAware }

// HasTail reports whether built rows come out on their own, which is only after the last probe.
func (s Spec) HasTail() bool { return s.givesAlone(s.BuildLeft) }

// DropsUnmatched reports whether a row of a side that matches nothing leaves no trace in the result.
func (s Spec) DropsUnmatched(left bool) bool {
	return !s.NullAware && (!s.givesAlone(left) || s.Type == plan.LeftSemi)
}

// Pads reports whether the table needs a row of NULLs, to pair with probing rows that have no match.
func (s Spec) Pads() bool { return s.givesPairs() && s.givesAlone(!s.BuildLeft) }

func (s Spec) givesPairs() bool {
	return s.Type != plan.LeftSemi && s.Type != plan.LeftAnti && s.Type != plan.Existence
}

// givesAlone reports whether rows of a side come out without a row of the other.
func (s Spec) givesAlone(left bool) bool {
	return s.Type == plan.FullOuter || (s.Type != plan.Inner && left != (s.Type == plan.RightOuter))
}

// alone returns what the rows of one side give on their own, or nil, given which have a match.
func (s Spec) alone(a *vector.Arena, batch *vector.Batch, matched []int32, left bool) *vector.Batch {
	if s.Type == plan.Existence {
		marks := vector.Zeroed[bool](a, batch.Len)
		for _, row := range matched {
			marks[row] = true
		}
		return beside(batch, &vector.Batch{Cols: []*vector.Vector{vector.Of(plan.True.Type, marks)}})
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
	case !s.givesPairs():
		return batch
	case left:
		return beside(batch, nulls(s.Right.Columns, batch.Len))
	}
	return beside(nulls(s.Left.Columns, batch.Len), batch)
}

func beside(left, right *vector.Batch) *vector.Batch {
	cols := make([]*vector.Vector, 0, len(left.Cols)+len(right.Cols))
	return &vector.Batch{Len: left.Len, Cols: append(append(cols, left.Cols...), right.Cols...)}
}

func nulls(columns []*plan.Column, n int) *vector.Batch {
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
