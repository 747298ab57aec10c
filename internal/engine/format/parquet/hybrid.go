package parquet

import (
	"encoding/binary"
	"errors"
)

var errShortPage = errors.New("a page has fewer values than its header states")

// hybrid decodes the encoding of levels and dictionary indexes: runs that are either one value
// repeated or values packed in a fixed number of bits. The lowest bit of a run's header says which. With a width of 2:
//
//	0a 03      repeated (0a = 5<<1):                  3 3 3 3 3
//	03 e4 1b   packed (03 = 1<<1|1), one group of 8:  0 1 2 3 3 2 1 0
type hybrid struct {
	data  []byte // from the next run on
	width int

	left   int // in the current run
	value  int32
	packed []byte // nil in a repeated run; it goes on to the end of data, for wide loads
	at     int    // values of packed that have been read
}

// nextRun makes sure that the current run has a value left.
func (h *hybrid) nextRun() error {
	for h.left == 0 {
		header, n := binary.Uvarint(h.data)
		if n <= 0 || header > 1<<32 {
			return errShortPage
		}
		count := int(header >> 1)
		isPacked := header&1 == 1
		rest := h.data[n:]
		if isPacked && h.width > 0 {
			// Some writers leave out the padding of the last run.
			size := min(count*h.width, len(rest))
			h.left = count * 8
			h.packed = rest
			h.at = 0
			h.data = rest[size:]
			if size < count*h.width {
				h.left = size * 8 / h.width
			}
			continue
		}

		size := (h.width + 7) / 8
		if size > len(rest) {
			return errShortPage
		}
		h.left = count
		if isPacked { // Groups of values without bits are all zeros.
			h.left *= 8
		}
		h.packed = nil
		h.value = 0
		h.data = rest[size:]
		for i, b := range rest[:size] {
			h.value |= int32(b) << (8 * i)
		}
	}
	return nil
}

// read fills dst, and returns the greatest value.
func (h *hybrid) read(dst []int32) (greatest uint32, err error) {
	for len(dst) > 0 {
		if err := h.nextRun(); err != nil {
			return 0, err
		}
		n := min(h.left, len(dst))
		if h.packed == nil {
			fill(dst[:n], h.value)
			greatest = max(greatest, uint32(h.value))
		} else {
			greatest = max(greatest, unpack(dst[:n], h.packed, h.at, h.width))
		}
		h.left -= n
		h.at += n
		dst = dst[n:]
	}
	return greatest, nil
}

// pick skips n values and keeps those at the ascending positions, without decoding the others.
func (h *hybrid) pick(dst, positions []int32, n int) (greatest uint32, err error) {
	next := 0
	for done := 0; done < n; {
		if err := h.nextRun(); err != nil {
			return 0, err
		}
		step := min(h.left, n-done)
		for ; next < len(positions) && int(positions[next]) < done+step; next++ {
			value := uint32(h.value)
			if h.packed != nil {
				value = uint32(bitsAt(h.packed, (h.at+int(positions[next])-done)*h.width, h.width))
			}
			dst[next] = int32(value)
			greatest = max(greatest, value)
		}
		h.left -= step
		h.at += step
		done += step
	}
	return greatest, nil
}

// skipRepeated skips the next n values if they lie in one repeated run of value.
func (h *hybrid) skipRepeated(value int32, n int) bool {
	if h.nextRun() != nil || h.packed != nil || h.value != value || h.left < n {
		return false
	}
	h.left -= n
	return true
}

// fill sets a few values in a loop, and then doubles them with copy, which moves many at a time.
func fill[T any](dst []T, value T) {
	const seedValues = 32
	done := min(len(dst), seedValues)
	for i := range dst[:done] {
		dst[i] = value
	}
	for done < len(dst) {
		done += copy(dst[done:], dst[:done])
	}
}

// maxBitsAt is what is left of a word that is loaded from the byte in which a value begins.
const maxBitsAt = 56

// bitsAt returns up to maxBitsAt bits of src, in which the lowest bit of a byte comes first.
func bitsAt(src []byte, bit, width int) uint64 {
	var word uint64
	if at := bit >> 3; at+8 <= len(src) {
		word = binary.LittleEndian.Uint64(src[at:])
	} else {
		for i, b := range src[at:] {
			word |= uint64(b) << (8 * i & 63)
		}
	}
	return (word >> (bit & 7)) & (1<<(width&63) - 1)
}

// unpack fills dst with the packed values from number first on, and returns the greatest.
func unpack(dst []int32, src []byte, first, width int) (greatest uint32) {
	for i := 0; i < len(dst); i++ {
		// Every eighth value begins on a byte.
		if (first+i)%8 == 0 && i < 8 {
			n, greatestInGroups := unpackGroups(dst[i:], src[(first+i)/8*width:], width)
			i += n
			greatest = max(greatest, greatestInGroups)
			if i == len(dst) {
				break
			}
		}
		value := uint32(bitsAt(src, (first+i)*width, width))
		dst[i] = int32(value)
		greatest = max(greatest, value)
	}
	return greatest
}

// unpackGroupsPortable takes four values from each word that it loads, or two, or one.
func unpackGroupsPortable(dst []int32, src []byte, width int) (n int, greatest uint32) {
	mask := uint32(1)<<width - 1
	w := uint(width) & 63 // The mask saves the compiler a check at each shift.
	load := func(bit uint) uint64 { return binary.LittleEndian.Uint64(src[bit>>3:]) >> (bit & 7) }
	for bit := uint(0); n+4 <= len(dst) && int(bit+3*w)>>3+8 <= len(src); n, bit = n+4, bit+4*w {
		var x1, x2, x3 uint64
		x0 := load(bit)
		switch {
		case w <= maxBitsAt/4:
			x1 = x0 >> w
			x2 = x0 >> (2 * w & 63)
			x3 = x0 >> (3 * w & 63)
		case w <= maxBitsAt/2:
			x2 = load(bit + 2*w)
			x1, x3 = x0>>w, x2>>w
		default:
			x1 = load(bit + w)
			x2 = load(bit + 2*w)
			x3 = load(bit + 3*w)
		}
		v0, v1, v2, v3 := uint32(x0)&mask, uint32(x1)&mask, uint32(x2)&mask, uint32(x3)&mask
		out := (*[4]int32)(dst[n:])
		out[0], out[1], out[2], out[3] = int32(v0), int32(v1), int32(v2), int32(v3)
		greatest = max(greatest, max(v0, v1), max(v2, v3))
	}
	return n, greatest
}
