package keytable

import (
	"math/bits"

	"vonk/internal/engine/data/vector"
)

// intTable numbers integers. It begins as an array over their range, and turns into a hash table
// for good when that would be mostly holes. Both store a key's number plus one, so zero is empty.
type intTable struct {
	count int32
	null  int32 // the number of NULL, or -1

	direct []int32
	base   int64 // the key of direct[0]

	slots []intSlot
	shift uint
}

type intSlot struct {
	key int64
	id  int32
}

// An array may have this many entries for each key, and this many whatever it holds.
const (
	directPerKey = 16
	directAlways = 1 << 18
)

func (t *intTable) reset() {
	t.count = 0
	t.null = -1
	t.direct = t.direct[:0]
	clear(t.slots)
}

// insert returns the number of each row, and the rows that had a new key, in order of their numbers.
func (t *intTable) insert(a *vector.Arena, col *vector.Vector) (ids, fresh []int32) {
	nulls := vector.NullsOf(a, col.Len, col)
	if nulls == nil {
		return t.insertValues(a, Integers(a, col))
	}
	present := nulls.Unset(a, col.Len)
	var found []int32
	if len(present) > 0 {
		found, fresh = t.insertValues(a, Integers(a, col.Select(a, present)))
		fresh = vector.Gather(a, present, fresh)
	}
	if t.null < 0 {
		t.null = t.count
		t.count++
		fresh = append(fresh, vector.Complement(a, present, col.Len)[0])
	}
	ids = vector.Alloc[int32](a, col.Len)
	for row := range ids {
		ids[row] = t.null
	}
	for i, row := range present {
		ids[row] = found[i]
	}
	return ids, fresh
}

func (t *intTable) insertValues(a *vector.Arena, keys []int64) (ids, fresh []int32) {
	ids = vector.Alloc[int32](a, len(keys))[:len(keys)]
	fresh = vector.Alloc[int32](a, len(keys))[:0]
	count := t.count
	if t.slots == nil && t.cover(keys) {
		direct, base := t.direct, t.base
		for row, key := range keys {
			id := direct[key-base]
			if id == 0 {
				count++
				id = count
				direct[key-base] = count
				fresh = append(fresh, int32(row))
			}
			ids[row] = id - 1
		}
		t.count = count
		return ids, fresh
	}
	t.makeRoom(len(keys))
	slots, mask := t.slots, uint32(len(t.slots)-1)
	for row, pos := range t.homes(a, keys) {
		key := keys[row]
		for slots[pos].id != 0 && slots[pos].key != key {
			pos = (pos + 1) & mask
		}
		if slots[pos].id == 0 {
			count++
			slots[pos], fresh = intSlot{key, count}, append(fresh, int32(row))
		}
		ids[row] = slots[pos].id - 1
	}
	t.count = count
	return ids, fresh
}

// cover stretches the array over the keys, unless that is too wasteful.
func (t *intTable) cover(keys []int64) bool {
	lo, hi := Bounds(keys)
	if len(t.direct) > 0 {
		last := t.base + int64(len(t.direct)-1)
		if lo >= t.base && hi <= last {
			return true
		}
		lo, hi = min(lo, t.base), max(hi, last)
	}
	span := uint64(hi - lo)
	if span > directAlways+directPerKey*uint64(t.count) || lo < -1<<62 || hi > 1<<62 {
		return false
	}
	// Keys often ascend or descend, so the side that grew gets room to grow again.
	size := int64(span + 1)
	if len(t.direct) == 0 {
		t.base = lo
	} else if size += size / 2; lo < t.base {
		lo = hi - size + 1
	}
	if lo == t.base && int(size) <= cap(t.direct) {
		clear(t.direct[len(t.direct):size])
		t.direct = t.direct[:size]
		return true
	}
	direct := make([]int32, size)
	copy(direct[t.base-lo:], t.direct)
	t.direct, t.base = direct, lo
	return true
}

func (t *intTable) makeRoom(rows int) {
	need := 3 * (int(t.count) + rows) / 2
	if need < len(t.slots) {
		return
	}
	old, size := t.slots, bits.Len(uint(need))
	t.slots, t.shift = make([]intSlot, 1<<size), uint(64-size)
	place := func(slot intSlot) {
		if slot.id == 0 {
			return
		}
		pos := vector.Mix(0, uint64(slot.key)) >> t.shift
		for t.slots[pos].id != 0 {
			pos = (pos + 1) & uint64(len(t.slots)-1)
		}
		t.slots[pos] = slot
	}
	for _, slot := range old {
		place(slot)
	}
	for i, id := range t.direct {
		place(intSlot{t.base + int64(i), id})
	}
	t.direct = nil
}

// homes returns the first slot to try for each key.
func (t *intTable) homes(a *vector.Arena, keys []int64) []uint32 {
	homes := vector.Alloc[uint32](a, len(keys))[:len(keys)]
	var touched int32
	for row, key := range keys {
		homes[row] = uint32(vector.Mix(0, uint64(key)) >> (t.shift & 63))
		touched |= t.slots[homes[row]].id
	}
	keep(uint64(touched))
	return homes
}

// keep stops the compiler from dropping loads that only warm the cache. A loop without branches
// has many misses in flight at once, and the loop that probes then has none.
//
//go:noinline
func keep(uint64) {}

func (t *intTable) find(a *vector.Arena, col *vector.Vector) []int32 {
	keys := Integers(a, col)
	ids := vector.Alloc[int32](a, len(keys))[:len(keys)]
	if t.slots == nil {
		for row, key := range keys {
			ids[row] = -1
			if at := uint64(key - t.base); at < uint64(len(t.direct)) {
				ids[row] = t.direct[at] - 1
			}
		}
	} else {
		slots, mask := t.slots, uint32(len(t.slots)-1)
		for row, pos := range t.homes(a, keys) {
			for slots[pos].id != 0 && slots[pos].key != keys[row] {
				pos = (pos + 1) & mask
			}
			ids[row] = slots[pos].id - 1
		}
	}
	if nulls := vector.NullsOf(a, col.Len, col); nulls != nil {
		for row := range ids {
			if nulls.Get(row) {
				ids[row] = t.null
			}
		}
	}
	return ids
}
