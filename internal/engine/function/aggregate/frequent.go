package aggregate

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// bindFrequentItems serves stat.freqItems: among at most n values, it gives every value that occurs in more than
// one row in n. NULL is a value like any other.
func bindFrequentItems(c *function.Call) (plan.Expr, error) {
	limit, err := Parameter[int32](c, 1, types.Int)
	if err != nil {
		return nil, err
	}
	result := types.Array(c.Type(0), c.Args[0].IsNullable())
	return call(c, kernel.Aggregate{
		Type:  result,
		State: []*types.Type{result, types.Array(types.Long, false)},
		New:   func() kernel.Accumulator { return &frequentItems{result: result, limit: int(limit)} },
	}, limit), nil
}

// bytesPerCandidate estimates a count, a hash and an entry of the map.
const bytesPerCandidate = 48

type frequentItems struct {
	result *types.Type
	limit  int
	groups []candidates
}

// candidates is the summary of Karp, Shenker and Papadimitriou: when a new value finds it full,
// every count goes down, and the values whose count runs out leave.
type candidates struct {
	values *vector.Vector
	counts []int64
	hashes []uint64
	byHash map[uint64]int // values that collide take the next free hash
}

func (f *frequentItems) Grow(groups int) {
	for len(f.groups) < groups {
		f.groups = append(f.groups, candidates{values: vector.New(nil, f.result.Elem, 0), byHash: map[uint64]int{}})
	}
}

func (f *frequentItems) Size() (size int64) {
	for _, c := range f.groups {
		size += c.values.Size() + int64(bytesPerCandidate*cap(c.counts))
	}
	return size
}

func (f *frequentItems) Update(ctx *kernel.Context, groups []int32, args []*vector.Vector) error {
	for row, hash := range vector.HashRows(ctx.Arena, args[:1], len(groups)) {
		f.groups[groups[row]].add(args[0], row, hash, 1, f.limit)
	}
	return nil
}

func (f *frequentItems) Merge(ctx *kernel.Context, groups []int32, states []*vector.Vector) error {
	values, counts := states[0].Elements(), states[1].Elements()
	hashes := vector.HashRows(ctx.Arena, []*vector.Vector{values}, values.Len)
	for row, group := range groups {
		count, _ := states[1].Range(row)
		for at, end := states[0].Range(row); at < end; at, count = at+1, count+1 {
			f.groups[group].add(values, at, hashes[at], counts.Int(count), f.limit)
		}
	}
	return nil
}

func (c *candidates) add(v *vector.Vector, row int, hash uint64, count int64, limit int) {
	for probe := hash; ; probe++ {
		at, taken := c.byHash[probe]
		if !taken {
			break
		}
		if vector.Compare(c.values, at, v, row) == 0 {
			c.counts[at] += count
			return
		}
	}

	c.keep(v, row, hash, count)
	if len(c.counts) <= limit {
		return
	}
	old := *c
	least := slices.Min(c.counts)
	clear(c.byHash)
	c.values = vector.New(nil, old.values.Type, 0)
	c.counts = c.counts[:0]
	c.hashes = c.hashes[:0]
	for at, count := range old.counts {
		if count > least {
			c.keep(old.values, at, old.hashes[at], count-least)
		}
	}
}

func (c *candidates) keep(v *vector.Vector, row int, hash uint64, count int64) {
	probe := hash
	for _, taken := c.byHash[probe]; taken; _, taken = c.byHash[probe] {
		probe++
	}
	c.byHash[probe] = len(c.counts)
	c.values.AppendRow(v, row)
	c.counts, c.hashes = append(c.counts, count), append(c.hashes, hash)
}

func (f *frequentItems) State(_ *kernel.Context, lo, hi int) ([]*vector.Vector, error) {
	values := vector.New(nil, f.result, hi-lo)
	counts := vector.New(nil, types.Array(types.Long, false), hi-lo)
	for _, c := range f.groups[lo:hi] {
		var items, times []any
		for _, at := range c.inScalaOrder() {
			items = append(items, c.values.Value(int(at)))
			times = append(times, c.counts[at])
		}
		values.AppendValue(items)
		counts.AppendValue(times)
	}
	return []*vector.Vector{values, counts}, nil
}

func (f *frequentItems) Result(ctx *kernel.Context, lo, hi int) (*vector.Vector, error) {
	states, err := f.State(ctx, lo, hi)
	return states[0], err
}

// inScalaOrder returns the candidates as Scala's mutable map lists them, which is Spark's order.
func (c *candidates) inScalaOrder() []int32 {
	order := vector.Sequence(nil, 0, len(c.counts))
	sortAsScalaSet(nil, c.values, order)
	return order
}
