package parquet

import (
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// shredder takes the values of a field apart into the entries of its leaves.
type shredder struct {
	node     *node
	entry    *node // the repeated node of a list or map
	children []*shredder
	chunk    *chunkWriter // of a leaf
}

// entries is a batch on its way down to a leaf. An entry stands for a row of the vector at hand, or
// has row -1 if it ended further up, in a NULL or an empty list. For the rows [1, NULL], NULL and []:
//
//	at the list       rows 0 -1  2       defs 1 0 1
//	expanded          rows 0  1 -1 -1    defs 2 2 0 1    reps 0 1 0 0
//	at the element    rows 0 -1 -1 -1    defs 3 2 0 1    reps 0 1 0 0
type entries struct{ rows, defs, reps []int32 }

// write writes a top-level column.
func (s *shredder) write(a *vector.Arena, v *vector.Vector) error {
	if s.chunk != nil && !v.MayHaveNulls() {
		return s.chunk.write(a, v, entries{}, v.Len)
	}
	return s.shred(a, v, entries{rows: vector.Sequence(a, 0, v.Len), defs: vector.Zeroed[int32](a, v.Len)}, v.Len)
}

func (s *shredder) shred(a *vector.Arena, v *vector.Vector, outer entries, rows int) error {
	n := len(outer.rows)
	e := entries{rows: vector.Alloc[int32](a, n), defs: vector.Alloc[int32](a, n), reps: outer.reps}
	nulls := vector.NullsOf(a, v.Len, v)
	for i, row := range outer.rows {
		switch {
		case row >= 0 && !nulls.Get(int(row)):
			e.rows[i] = row
			e.defs[i] = s.node.def
		case row >= 0 && s.node.repetition == required:
			return sparkerr.Internal("the required Parquet field `%s` has a NULL", s.node.dottedPath())
		default:
			e.rows[i] = -1
			e.defs[i] = outer.defs[i]
		}
	}

	if s.chunk != nil {
		stored := 0
		for _, row := range e.rows {
			e.rows[stored] = row
			stored += int(^uint32(row) >> 31) // 1 unless row is negative, without a branch
		}
		return s.chunk.write(a, v.Select(a, e.rows[:stored]), e, rows)
	}
	if s.entry != nil {
		e = s.expand(a, vector.Values[vector.Span](v.Flat(a)), e)
	}
	for i, child := range s.children {
		values := v.Storage().Children[i]
		if s.entry == nil {
			values = v.Field(a, i)
		}
		if err := child.shred(a, values, e, rows); err != nil {
			return err
		}
	}
	return nil
}

// expand replaces each list that has elements with an entry for each of them.
func (s *shredder) expand(a *vector.Arena, lists []vector.Span, e entries) entries {
	n := 0
	for _, row := range e.rows {
		n++
		if row >= 0 {
			n += max(int(lists[row].Len), 1) - 1
		}
	}
	out := entries{rows: vector.Alloc[int32](a, n)[:0], defs: vector.Alloc[int32](a, n)[:0], reps: vector.Alloc[int32](a, n)[:0]}
	add := func(row, def, rep int32) {
		out.rows = append(out.rows, row)
		out.defs = append(out.defs, def)
		out.reps = append(out.reps, rep)
	}
	for i, row := range e.rows {
		var rep int32
		if e.reps != nil {
			rep = e.reps[i]
		}
		if row < 0 || lists[row].Len == 0 {
			add(-1, e.defs[i], rep)
			continue
		}
		for k := range lists[row].Len {
			add(int32(lists[row].Off+k), s.entry.def, rep)
			rep = s.entry.rep
		}
	}
	return out
}
