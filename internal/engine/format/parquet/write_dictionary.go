package parquet

import (
	"vonk/internal/engine/data/vector"
)

// interner numbers the distinct values of a chunk, in a table that is probed linearly.
type interner struct {
	node   *node
	slots  []int32  // an entry's number plus one
	hashes []uint64 // of the entries; for values of up to 8 bytes, one to one
	data   []byte
	heap   []byte

	// known has the number, or -1, of each entry of the dictionary that the last batch came with.
	source *vector.Vector
	known  []int32
}

func (d *interner) reset(n *node) {
	*d = interner{node: n, slots: d.slots[:0], hashes: d.hashes[:0], data: d.data[:0], heap: d.heap[:0], known: d.known}
}

func (d *interner) entries() raw { return raw{len(d.hashes), d.data, d.heap} }

// size returns the bytes of the entries in PLAIN.
func (d *interner) size() int {
	if d.node.physical == byteArray {
		return 4*len(d.hashes) + len(d.heap)
	}
	return len(d.data)
}

func (d *interner) held() int {
	return 4*(cap(d.slots)+cap(d.known)) + 8*cap(d.hashes) + cap(d.data) + cap(d.heap)
}

// appendIndexes appends the number of each of v's values.
func (d *interner) appendIndexes(a *vector.Arena, dst []int32, v *vector.Vector, store storer) ([]int32, error) {
	dst = doubled(dst, v.Len)[:len(dst)+v.Len]
	out := dst[len(dst)-v.Len:]
	if v.Index == nil || !v.Base.Stable || v.Base.Len > stableEntries+1 {
		values, err := store(a, v.Flat(a))
		if err == nil {
			d.intern(a, out, values)
		}
		return dst, err
	}
	if d.source != v.Base {
		d.source, d.known = v.Base, padded(d.known[:0], v.Base.Len, -1)
	}
	fresh := vector.Alloc[int32](a, v.Len)[:0]
	for _, pos := range v.Index {
		if d.known[pos] < 0 {
			d.known[pos], fresh = 0, append(fresh, pos)
		}
	}
	if len(fresh) > 0 {
		values, err := store(a, v.Base.Select(a, fresh).Flat(a))
		if err != nil {
			return nil, err
		}
		d.intern(a, out[:len(fresh)], values)
		for i, pos := range fresh {
			d.known[pos] = out[i]
		}
	}
	gather(out, d.known, v.Index)
	return dst, nil
}

// spread64 is a multiplier that is odd, so that no two words have the same product.
const spread64 = 0x9e3779b97f4a7c15

func (d *interner) intern(a *vector.Arena, out []int32, values raw) {
	d.reserve(len(d.hashes) + values.n)
	hashes, width := vector.Alloc[uint64](a, values.n), d.node.width()
	exact := d.node.physical != byteArray && (width == 4 || width == 8)
	switch {
	case !exact:
		for i := range hashes {
			hashes[i] = vector.HashString(values.at(d.node, i))
		}
	case width == 4:
		for i, x := range vector.Cast[uint32](values.data) {
			hashes[i] = uint64(x) * spread64
		}
	default:
		for i, x := range vector.Cast[uint64](values.data) {
			hashes[i] = x * spread64
		}
	}
	slots := d.slots
	for i, hash := range hashes {
		for slot := home(hash, len(slots)); ; slot = (slot + 1) & (len(slots) - 1) {
			if slots[slot] == 0 {
				slots[slot] = d.add(values.at(d.node, i), hash) + 1
			} else if entry := int(slots[slot] - 1); d.hashes[entry] != hash || (!exact && d.entries().at(d.node, entry) != values.at(d.node, i)) {
				continue
			}
			out[i] = slots[slot] - 1
			break
		}
	}
}

func home(hash uint64, slots int) int { return int(hash >> 32 * uint64(slots) >> 32) }

func (d *interner) add(value string, hash uint64) int32 {
	d.data, d.hashes = doubled(d.data, d.node.width()), doubled(d.hashes, 1)
	if d.node.physical == byteArray {
		d.data = append(d.data, vector.BytesOf([]vector.Span{{Off: uint32(len(d.heap)), Len: uint32(len(value))}})...)
		d.heap = append(doubled(d.heap, len(value)), value...)
	} else {
		d.data = append(d.data, value...)
	}
	d.hashes = append(d.hashes, hash)
	return int32(len(d.hashes) - 1)
}

// reserve keeps the table at most half full with n entries.
func (d *interner) reserve(n int) {
	size := max(len(d.slots), 64)
	for size < 2*n {
		size *= 2
	}
	if size == len(d.slots) {
		return
	}
	d.slots = padded(d.slots[:0], size, 0)
	for entry, hash := range d.hashes {
		slot := home(hash, size)
		for d.slots[slot] != 0 {
			slot = (slot + 1) & (size - 1)
		}
		d.slots[slot] = int32(entry + 1)
	}
}

// at returns the bytes of a value, without copying them.
func (r raw) at(n *node, i int) string {
	if n.physical == byteArray {
		return vector.Cast[vector.Span](r.data)[i].In(r.heap)
	}
	width := n.width()
	return vector.Span{Len: uint32(width)}.In(r.data[i*width:])
}
