package parquet

import (
	"math/bits"

	"vonk/internal/engine/data/vector"
)

// dictionaryBuilder numbers the distinct values of a chunk, in a table that is probed linearly.
type dictionaryBuilder struct {
	node   *node
	slots  []int32  // an entry's number plus one
	hashes []uint64 // of the entries; equal only for equal values if those have 4 or 8 bytes
	data   []byte
	heap   []byte

	// If the last batch was a dictionary vector, source is its base, and known has our number for each of its entries, or -1.
	source *vector.Vector
	known  []int32
}

func (d *dictionaryBuilder) reset(n *node) {
	*d = dictionaryBuilder{node: n, slots: d.slots[:0], hashes: d.hashes[:0], data: d.data[:0], heap: d.heap[:0], known: d.known}
}

func (d *dictionaryBuilder) entries() raw { return raw{n: len(d.hashes), data: d.data, heap: d.heap} }

// size returns the bytes of the entries in PLAIN.
func (d *dictionaryBuilder) size() int {
	if d.node.physical == byteArray {
		return 4*len(d.hashes) + len(d.heap)
	}
	return len(d.data)
}

// indexWidth returns the bits of an index.
func (d *dictionaryBuilder) indexWidth() int { return bits.Len(uint(max(len(d.hashes)-1, 1))) }

// savesSpace reports whether the entries and some indexes are smaller than that many values in PLAIN.
func (d *dictionaryBuilder) savesSpace(values int) bool {
	return d.size()+values*d.indexWidth()/8 < d.size()*values/len(d.hashes)
}

func (d *dictionaryBuilder) memory() int {
	return 4*(cap(d.slots)+cap(d.known)) + 8*cap(d.hashes) + cap(d.data) + cap(d.heap)
}

// appendIndexes appends the number of each of v's values.
func (d *dictionaryBuilder) appendIndexes(a *vector.Arena, dst []int32, v *vector.Vector, store storer) ([]int32, error) {
	dst = growDoubling(dst, v.Len)[:len(dst)+v.Len]
	out := dst[len(dst)-v.Len:]
	if v.Index == nil || !v.Base.Stable || v.Base.Len > stableEntries+1 {
		values, err := store(a, v.Flat(a))
		if err == nil {
			d.intern(a, out, values)
		}
		return dst, err
	}

	if d.source != v.Base {
		d.source = v.Base
		d.known = padTo(d.known[:0], v.Base.Len, -1)
	}
	fresh := vector.Alloc[int32](a, v.Len)[:0]
	for _, pos := range v.Index {
		if d.known[pos] < 0 {
			d.known[pos] = 0 // so that it is listed once
			fresh = append(fresh, pos)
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

// hashMultiplier is odd, so that no two words have the same product.
const hashMultiplier = 0x9e3779b97f4a7c15

// intern sets the number of each value in out, and adds the new ones.
func (d *dictionaryBuilder) intern(a *vector.Arena, out []int32, values raw) {
	d.reserve(len(d.hashes) + values.n)
	hashes := vector.Alloc[uint64](a, values.n)
	width := d.node.width()
	hashIsExact := d.node.physical != byteArray && (width == 4 || width == 8)
	switch {
	case !hashIsExact:
		for i := range hashes {
			hashes[i] = vector.HashString(values.at(d.node, i))
		}
	case width == 4:
		for i, x := range vector.Cast[uint32](values.data) {
			hashes[i] = uint64(x) * hashMultiplier
		}
	default:
		for i, x := range vector.Cast[uint64](values.data) {
			hashes[i] = x * hashMultiplier
		}
	}

	slots := d.slots
	for i, hash := range hashes {
		for slot := firstSlot(hash, len(slots)); ; slot = (slot + 1) & (len(slots) - 1) {
			entry := slots[slot] - 1
			switch {
			case entry < 0:
				entry = d.add(values.at(d.node, i), hash)
				slots[slot] = entry + 1
			case d.hashes[entry] != hash:
				continue
			case !hashIsExact && d.entries().at(d.node, int(entry)) != values.at(d.node, i):
				continue
			}
			out[i] = entry
			break
		}
	}
}

// firstSlot scales the high half of a hash, which is the well mixed one, to the size of the table.
func firstSlot(hash uint64, slots int) int { return int((hash >> 32) * uint64(slots) >> 32) }

func (d *dictionaryBuilder) add(value string, hash uint64) int32 {
	d.data = growDoubling(d.data, d.node.width())
	d.hashes = growDoubling(d.hashes, 1)
	if d.node.physical == byteArray {
		d.data = append(d.data, vector.BytesOf([]vector.Span{{Off: uint32(len(d.heap)), Len: uint32(len(value))}})...)
		d.heap = append(growDoubling(d.heap, len(value)), value...)
	} else {
		d.data = append(d.data, value...)
	}
	d.hashes = append(d.hashes, hash)
	return int32(len(d.hashes) - 1)
}

// reserve keeps the table at most half full with n entries.
func (d *dictionaryBuilder) reserve(n int) {
	const minSlots = 64
	size := max(len(d.slots), minSlots)
	for size < 2*n {
		size *= 2
	}
	if size == len(d.slots) {
		return
	}
	d.slots = padTo(d.slots[:0], size, 0)
	for entry, hash := range d.hashes {
		slot := firstSlot(hash, size)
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
