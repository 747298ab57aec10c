package aggregate

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
)

// growTo returns s with n values, of which the new ones are zero.
func growTo[T any](s []T, n int) []T {
	if n > cap(s) {
		// Doubling copies less than append's own growth does.
		s = slices.Grow(s, max(n, 2*len(s))-len(s))
	}
	return s[:max(n, len(s))]
}

// dropNullRows drops the rows in which any of args is NULL, and makes the rest flat.
func dropNullRows(ctx *kernel.Context, groups []int32, args ...*vector.Vector) ([]int32, []*vector.Vector) {
	a := ctx.Arena
	flat := slices.Clone(args)
	if nulls := vector.NullsOf(a, len(groups), args...); nulls != nil {
		rows := nulls.Unset(a, len(groups))
		groups = vector.Gather(a, groups, rows)
		for i, arg := range args {
			flat[i] = arg.Select(a, rows)
		}
	}
	for i, arg := range flat {
		flat[i] = arg.Flat(a)
	}
	return groups, flat
}

// seenGroups records which groups have had a value.
type seenGroups struct {
	groups  []bool
	missing int
}

func (s *seenGroups) grow(n int) {
	s.missing += max(n-len(s.groups), 0)
	s.groups = growTo(s.groups, n)
}

// mark costs nothing once every group has a value, which with few groups is after the first batch.
func (s *seenGroups) mark(groups []int32) {
	if s.missing == 0 {
		return
	}
	flags := s.groups
	marked := 0
	for _, group := range groups {
		marked += function.OneIf(!flags[group])
		flags[group] = true
	}
	s.missing -= marked
}

// mask makes NULL the rows of v, which stand for the groups from lo on, that have had no value.
func (s *seenGroups) mask(v *vector.Vector, lo int) *vector.Vector {
	if s.missing > 0 {
		for row, has := range s.groups[lo : lo+v.Len] {
			if !has {
				v.SetNull(row)
			}
		}
	}
	return v
}

// singleState is the state of an aggregate whose partial result is a single column.
func singleState(v *vector.Vector, err error) ([]*vector.Vector, error) {
	return []*vector.Vector{v}, err
}

// minStaleValues keeps the store of a few groups from being copied after every change.
const minStaleValues = 64

// cells holds one value of any type for each group. A new value is appended to a store, which is
// copied once it is mostly values that were replaced. After group 0 gets "a", group 2 gets "b" and group 0 gets "c":
//
//	store  NULL "a" "b" "c"
//	at     3 0 2
//	stale  1
type cells struct {
	store *vector.Vector // its first row is NULL
	at    []int32        // 0 for a group that has no value
	stale int
}

func newCells(t *types.Type) *cells { return &cells{store: vector.FromValues(t, nil)} }

func (c *cells) grow(n int)           { c.at = growTo(c.at, n) }
func (c *cells) has(group int32) bool { return c.at[group] != 0 }
func (c *cells) size() int64          { return c.store.Size() + 4*int64(cap(c.at)) }

func (c *cells) set(group int32, v *vector.Vector, row int) {
	c.stale += function.OneIf(c.has(group))
	c.at[group] = int32(c.store.Len)
	c.store.AppendRow(v, row)
}

func (c *cells) compact() {
	if c.stale <= len(c.at)+minStaleValues {
		return
	}
	old := c.store
	c.store = vector.FromValues(old.Type, nil)
	c.stale = 0
	for group, at := range c.at {
		if at != 0 {
			c.at[group] = int32(c.store.Len)
			c.store.AppendRow(old, int(at))
		}
	}
}

func (c *cells) values(ctx *kernel.Context, lo, hi int) *vector.Vector {
	return c.store.Select(ctx.Arena, c.at[lo:hi]).Flat(ctx.Arena)
}
