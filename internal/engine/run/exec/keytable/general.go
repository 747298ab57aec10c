package keytable

import (
	"math/bits"

	"vonk/internal/engine/data/vector"
)

// generalTable numbers keys of any types. A slot holds the upper half of a key's hash, which also
// says where the slot belongs, and the key's number plus one. A batch is first matched by those
// halves alone, and then checked a column at a time; the rare row that fails is looked up again.
type generalTable struct {
	keys  *vector.Batch
	slots []uint64
	shift uint

	witnesses []witness // by column
}

const upperHalf = 0xffffffff << 32

func (t *generalTable) hash(a *vector.Arena, keys *vector.Batch) []uint64 {
	hashes := vector.HashRows(a, keys.Cols, keys.Len)
	var touched uint64
	for _, h := range hashes {
		touched |= t.slots[h>>(t.shift&63)]
	}
	keep(touched)
	return hashes
}

// candidate returns the first slot from pos on that is empty or has the hash's upper half.
func (t *generalTable) candidate(h, pos uint64) uint64 {
	for mask := uint64(len(t.slots) - 1); ; pos++ {
		if slot := t.slots[pos&mask]; slot == 0 || (slot^h)&upperHalf == 0 {
			return pos & mask
		}
	}
}

// exact returns the slot that has a row's key, or the empty one where it belongs.
func (t *generalTable) exact(h uint64, keys *vector.Batch, row int) uint64 {
	for pos := h >> t.shift; ; pos++ {
		pos = t.candidate(h, pos)
		equal := true
		for i, col := range keys.Cols {
			equal = equal && (t.slots[pos] == 0 || vector.Compare(col, row, t.keys.Cols[i], int(int32(t.slots[pos])-1)) == 0)
		}
		if equal {
			return pos
		}
	}
}

func (t *generalTable) insert(a *vector.Arena, keys *vector.Batch) []int32 {
	t.makeRoom(keys.Len)
	hashes := t.hash(a, keys)
	ids := vector.Alloc[int32](a, keys.Len)
	fresh := vector.Alloc[int32](a, keys.Len)[:0]
	known := vector.Alloc[int32](a, keys.Len)[:0]
	for row, h := range hashes {
		pos := t.candidate(h, h>>(t.shift&63))
		if t.slots[pos] == 0 {
			fresh = append(fresh, int32(row))
			t.slots[pos] = h&upperHalf | uint64(t.keys.Len+len(fresh))
		} else {
			known = append(known, int32(row))
		}
		ids[row] = int32(t.slots[pos]) - 1
	}
	t.keys.Append(keys.Select(a, fresh))
	for _, row := range t.verify(a, keys, fresh, known, ids) {
		pos := t.exact(hashes[row], keys, int(row))
		if t.slots[pos] == 0 {
			t.keys.Append(keys.Select(a, []int32{row}))
			t.slots[pos] = hashes[row]&upperHalf | uint64(t.keys.Len)
		}
		ids[row] = int32(t.slots[pos]) - 1
	}
	return ids
}

func (t *generalTable) find(a *vector.Arena, keys *vector.Batch) []int32 {
	hashes := t.hash(a, keys)
	ids := vector.Alloc[int32](a, keys.Len)
	known := vector.Alloc[int32](a, keys.Len)[:0]
	for row, h := range hashes {
		ids[row] = int32(t.slots[t.candidate(h, h>>(t.shift&63))]) - 1
		if ids[row] >= 0 {
			known = append(known, int32(row))
		}
	}
	var wrong []int32
	for i, col := range keys.Cols {
		wrong = mismatches(a, wrong, col, t.keys.Cols[i], known, ids)
	}
	for _, row := range wrong {
		ids[row] = int32(t.slots[t.exact(hashes[row], keys, int(row))]) - 1
	}
	return ids
}

func (t *generalTable) makeRoom(rows int) {
	need := 2 * (t.keys.Len + rows)
	if need < len(t.slots) {
		return
	}
	old, size := t.slots, bits.Len(uint(need))
	t.slots, t.shift = make([]uint64, 1<<size), uint(64-size)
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
