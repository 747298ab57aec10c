package keytable

import (
	"math/bits"

	"vonk/internal/engine/data/vector"
)

// generalTable numbers keys of any types. A slot holds the upper half of a key's hash, which also
// says where the slot belongs, and the key's number plus one. A batch is first matched by those
// halves alone, and then checked a column at a time; the rare row that fails is looked up again.
//
//	row   upper half   candidate     verified            number
//	x     9c41         empty slot    (stored as key 0)   0
//	x     9c41         9c41 | 1      equals key 0        0
//	y     9c41         9c41 | 1      differs from key 0  1, from exactSlot, which goes on to the next slot
type generalTable struct {
	keys  *vector.Batch
	slots []uint64
	shift uint // leaves the bits of a hash that choose a slot

	verified []verifiedEntries // by column
}

const upperHalf = 0xffffffff << 32

// idIn returns the number of a slot's key, or -1 for an empty slot.
func idIn(slot uint64) int32 { return int32(slot) - 1 }

// hash returns the hash of each row, and prefetches its first slot.
func (t *generalTable) hash(a *vector.Arena, keys *vector.Batch) []uint64 {
	hashes := vector.HashRows(a, keys.Cols, keys.Len)
	var touched uint64
	for _, h := range hashes {
		touched |= t.slots[h>>(t.shift&63)]
	}
	keepLoads(touched)
	return hashes
}

// candidateSlot returns the first slot from pos on that is empty or has the hash's upper half.
func (t *generalTable) candidateSlot(h, pos uint64) uint64 {
	mask := uint64(len(t.slots) - 1)
	for ; ; pos++ {
		if slot := t.slots[pos&mask]; slot == 0 || (slot^h)&upperHalf == 0 {
			return pos & mask
		}
	}
}

// exactSlot returns the slot that has a row's key, or the empty one where it belongs.
func (t *generalTable) exactSlot(h uint64, keys *vector.Batch, row int) uint64 {
	for pos := h >> t.shift; ; pos++ {
		pos = t.candidateSlot(h, pos)
		if id := idIn(t.slots[pos]); id < 0 || t.hasKey(int(id), keys, row) {
			return pos
		}
	}
}

// hasKey reports whether the key with a number is that of a row.
func (t *generalTable) hasKey(id int, keys *vector.Batch, row int) bool {
	for i, col := range keys.Cols {
		if vector.Compare(col, row, t.keys.Cols[i], id) != 0 {
			return false
		}
	}
	return true
}

func (t *generalTable) insert(a *vector.Arena, keys *vector.Batch) []int32 {
	t.makeRoom(keys.Len)
	hashes := t.hash(a, keys)
	ids := vector.Alloc[int32](a, keys.Len)
	added := vector.Alloc[int32](a, keys.Len)[:0]
	known := vector.Alloc[int32](a, keys.Len)[:0]
	for row, h := range hashes {
		pos := t.candidateSlot(h, h>>(t.shift&63))
		if t.slots[pos] == 0 {
			added = append(added, int32(row))
			t.slots[pos] = h&upperHalf | uint64(t.keys.Len+len(added))
		} else {
			known = append(known, int32(row))
		}
		ids[row] = idIn(t.slots[pos])
	}
	t.keys.Append(keys.Select(a, added))

	for _, row := range t.verify(a, keys, added, known, ids) {
		pos := t.exactSlot(hashes[row], keys, int(row))
		if t.slots[pos] == 0 {
			t.keys.Append(keys.Select(a, []int32{row}))
			t.slots[pos] = hashes[row]&upperHalf | uint64(t.keys.Len)
		}
		ids[row] = idIn(t.slots[pos])
	}
	return ids
}

func (t *generalTable) find(a *vector.Arena, keys *vector.Batch) []int32 {
	hashes := t.hash(a, keys)
	ids := vector.Alloc[int32](a, keys.Len)
	known := vector.Alloc[int32](a, keys.Len)[:0]
	for row, h := range hashes {
		ids[row] = idIn(t.slots[t.candidateSlot(h, h>>(t.shift&63))])
		if ids[row] >= 0 {
			known = append(known, int32(row))
		}
	}

	var wrong []int32
	for i, col := range keys.Cols {
		wrong = appendMismatches(a, wrong, col, t.keys.Cols[i], known, ids)
	}
	for _, row := range wrong {
		ids[row] = idIn(t.slots[t.exactSlot(hashes[row], keys, int(row))])
	}
	return ids
}

// makeRoom keeps the table under half full even if all the rows have new keys.
func (t *generalTable) makeRoom(rows int) {
	need := 2 * (t.keys.Len + rows)
	if need < len(t.slots) {
		return
	}
	old := t.slots
	sizeBits := bits.Len(uint(need))
	t.slots = make([]uint64, 1<<sizeBits)
	t.shift = uint(64 - sizeBits)

	for _, slot := range old {
		if slot == 0 {
			continue
		}
		pos := slot >> t.shift
		for t.slots[pos] != 0 {
			pos = (pos + 1) & uint64(len(t.slots)-1)
		}
		t.slots[pos] = slot
	}
}
