package keytable

import (
	"math/bits"

	"vonk/internal/engine/data/vector"
	"vonk/internal/invariants"
)

// intTable numbers integers. It begins as an array over their range, and turns into a hash table
// permanently when that would be mostly holes. Both store a key's number plus one, so zero is empty.
//
//	insert 12 10 12   numbers 0 1 0   base 10, direct 2 0 1
//	insert 1<<40 10   numbers 2 1     slots {12 1} {10 2} {1<<40 3}, each at or after its hash
type intTable struct {
	count  int32
	nullID int32 // the number of NULL, or -1

	direct []int32
	base   int64 // the key of direct[0]

	slots []intSlot
	shift uint // leaves the bits of a hash that choose a slot
}

type intSlot struct {
	key int64
	id  int32
}

// directAlways is the range that the array may always cover: 1 MiB, which stays near the cache.
// BenchmarkKeyTable/direct and /integers in run/exec show what the array saves.
var directAlways = uint64(invariants.Threshold(1<<18, 32))

const (
	// directPerKey is the range that each key adds to that. It takes 64 bytes, about twice what a key takes when hashed.
	directPerKey = 16
	// maxDirectKey bounds the keys of the array, so that arithmetic on its range cannot overflow.
	maxDirectKey = 1 << 62
)

func (t *intTable) reset() {
	t.count = 0
	t.nullID = -1
	t.direct = t.direct[:0]
	clear(t.slots)
}

// insert returns the number of each row, and the rows that had a new key, in order of their numbers.
func (t *intTable) insert(a *vector.Arena, col *vector.Vector) (ids, added []int32) {
	nulls := vector.NullsOf(a, col.Len, col)
	if nulls == nil {
		return t.insertValues(a, Integers(a, col))
	}

	present := nulls.Unset(a, col.Len)
	var found []int32
	if len(present) > 0 {
		found, added = t.insertValues(a, Integers(a, col.Select(a, present)))
		added = vector.Gather(a, present, added)
	}
	if t.nullID < 0 {
		t.nullID = t.count
		t.count++
		added = append(added, vector.Complement(a, present, col.Len)[0])
	}

	ids = vector.Alloc[int32](a, col.Len)
	for row := range ids {
		ids[row] = t.nullID
	}
	for i, row := range present {
		ids[row] = found[i]
	}
	return ids, added
}

func (t *intTable) insertValues(a *vector.Arena, keys []int64) (ids, added []int32) {
	ids = vector.Alloc[int32](a, len(keys))[:len(keys)]
	added = vector.Alloc[int32](a, len(keys))[:0]
	count := t.count
	if t.slots == nil && t.extendDirect(keys) {
		direct, base := t.direct, t.base
		for row, key := range keys {
			id := direct[key-base]
			if id == 0 {
				count++
				id = count
				direct[key-base] = count
				added = append(added, int32(row))
			}
			ids[row] = id - 1
		}
		t.count = count
		return ids, added
	}

	t.makeRoom(len(keys))
	slots := t.slots
	mask := uint32(len(slots) - 1)
	for row, pos := range t.firstSlots(a, keys) {
		key := keys[row]
		for slots[pos].id != 0 && slots[pos].key != key {
			pos = (pos + 1) & mask
		}
		if slots[pos].id == 0 {
			count++
			slots[pos] = intSlot{key, count}
			added = append(added, int32(row))
		}
		ids[row] = slots[pos].id - 1
	}
	t.count = count
	return ids, added
}

// extendDirect makes the array cover the keys. It returns false if that would waste too much memory.
func (t *intTable) extendDirect(keys []int64) bool {
	lo, hi := Bounds(keys)
	if len(t.direct) > 0 {
		last := t.base + int64(len(t.direct)-1)
		if lo >= t.base && hi <= last {
			return true
		}
		lo, hi = min(lo, t.base), max(hi, last)
	}
	span := uint64(hi - lo)
	if span > directAlways+directPerKey*uint64(t.count) || lo < -maxDirectKey || hi > maxDirectKey {
		return false
	}

	size := int64(span + 1)
	if len(t.direct) == 0 {
		t.base = lo
	} else {
		// Keys often ascend or descend, so the side that grew gets room to grow again.
		size += size / 2
		if lo < t.base {
			lo = hi - size + 1
		}
	}

	if lo == t.base && int(size) <= cap(t.direct) {
		clear(t.direct[len(t.direct):size])
		t.direct = t.direct[:size]
		return true
	}
	direct := make([]int32, size)
	copy(direct[t.base-lo:], t.direct)
	t.direct = direct
	t.base = lo
	return true
}

// makeRoom keeps the hash table under two thirds full even if all the rows have new keys, and moves the array's keys to it.
func (t *intTable) makeRoom(rows int) {
	need := 3 * (int(t.count) + rows) / 2
	if need < len(t.slots) {
		return
	}
	old := t.slots
	sizeBits := bits.Len(uint(need))
	t.slots = make([]intSlot, 1<<sizeBits)
	t.shift = uint(64 - sizeBits)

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

// firstSlots returns the first slot to try for each key.
func (t *intTable) firstSlots(a *vector.Arena, keys []int64) []uint32 {
	positions := vector.Alloc[uint32](a, len(keys))[:len(keys)]
	var touched int32
	for row, key := range keys {
		positions[row] = uint32(vector.Mix(0, uint64(key)) >> (t.shift & 63))
		touched |= t.slots[positions[row]].id
	}
	keepLoads(uint64(touched))
	return positions
}

// keepLoads stops the compiler from dropping loads that only prefetch. A loop without branches
// has many cache misses in flight at once, and the loop that probes then has none.
//
//go:noinline
func keepLoads(uint64) {}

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
		slots := t.slots
		mask := uint32(len(slots) - 1)
		for row, pos := range t.firstSlots(a, keys) {
			for slots[pos].id != 0 && slots[pos].key != keys[row] {
				pos = (pos + 1) & mask
			}
			ids[row] = slots[pos].id - 1
		}
	}

	if nulls := vector.NullsOf(a, col.Len, col); nulls != nil {
		for row := range ids {
			if nulls.Get(row) {
				ids[row] = t.nullID
			}
		}
	}
	return ids
}
