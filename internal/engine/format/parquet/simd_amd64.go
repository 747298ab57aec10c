package parquet

//go:generate go run -C asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg parquet

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// unpackPlans has, for each width whose values lie within four bytes, those bytes of eight values
// and then their shifts. The last four values are loaded from the byte that the fifth begins in.
var unpackPlans = func() (plans [26][16]uint32) {
	for width := range plans {
		for i := range 8 {
			bit := i*width - i/4*(width/2)*8
			plans[width][i] = uint32(bit/8)*0x01010101 + 0x03020100
			plans[width][8+i] = uint32(bit % 8)
		}
	}
	return plans
}()

// unpackGroups unpacks some of the first values of src, and returns how many and the greatest.
func unpackGroups(dst []int32, src []byte, width int) (n int, greatest uint32) {
	if !hasAVX2 || width >= len(unpackPlans) {
		return unpackGroupsPortable(dst, src, width)
	}
	groups := len(dst) / 8
	if groups*width+16 > len(src) {
		groups = (len(src) - 16) / width
	}
	if groups <= 0 {
		return 0, 0
	}
	return groups * 8, unpackAVX2(&dst[0], &src[0], groups, width, &unpackPlans[width])
}

// snappyTags has, for each tag, the element's size, the mask of the offset that follows and what to
// add to that. A literal gets an offset that passes the kernel's tests, and a rare element one of 0.
var snappyTags = func() (tags [256][4]uint16) {
	for tag := range uint16(256) {
		switch size := tag>>2 + 1; {
		case tag&3 == 0 && size <= 60:
			tags[tag] = [4]uint16{size, 0, size}
		case tag&3 == 1:
			tags[tag] = [4]uint16{tag>>2&7 + 4, 0xff, tag >> 5 << 8}
		case tag&3 == 2:
			tags[tag] = [4]uint16{size, 0xffff}
		default:
			tags[tag] = [4]uint16{1}
		}
	}
	return tags
}()

const (
	// snappyMargin is more than a kernel reads or writes in one step.
	snappyMargin = 72
	// snappyTrial is the bytes after which the kernel for pairs has to have paid off.
	snappyTrial = 2 << 10
)

// decodeSnappy fills dst from a block that states dst's length, and reports whether the block is valid.
func decodeSnappy(dst, src []byte) bool {
	if !hasAVX2 {
		return decodeSnappyPortable(dst, src)
	}
	_, read := binary.Uvarint(src)
	written := 0
	dstLimit := len(dst) - snappyMargin
	srcLimit := len(src) - snappyMargin
	for tryPairs := 0; read < len(src); {
		switch start := written; {
		case written >= dstLimit || read >= srcLimit:
		case written < tryPairs:
			written, read, _ = snappyAVX2(&dst[0], &src[0], written, read, min(dstLimit, tryPairs), srcLimit, &snappyTags)
		default:
			var misses int
			written, read, misses = snappyPairsAVX2(&dst[0], &src[0], written, read, min(dstLimit, written+snappyTrial), srcLimit, &snappyTags)
			// A miss is a mispredicted branch. With one in four words, the kernel without branches is as fast.
			if 32*misses > written-start+256 {
				tryPairs = written + 8*snappyTrial
			}
		}
		if written, read = snappyElement(dst, src, written, read); read < 0 {
			return false
		}
	}
	return written == len(dst)
}

// snappyElement decodes any one element. It returns a negative read if that is not valid.
func snappyElement(dst, src []byte, written, read int) (int, int) {
	tag := int(src[read])
	size, extra := tag>>2+1, [4]int{max(tag>>2-59, 0), 1, 2, 4}[tag&3]
	read += 1 + extra
	if read > len(src) {
		return 0, -1
	}
	operand := int(bitsAt(src, 8*(read-extra), 8*extra))
	switch {
	case tag&3 == 0 && extra > 0:
		size = operand + 1
	case tag&3 == 1:
		size, operand = tag>>2&7+4, tag>>5<<8|operand
	}
	end := written + size
	switch {
	case end > len(dst):
	case tag&3 == 0 && size <= len(src)-read:
		return end, read + copy(dst[written:end], src[read:])
	case tag&3 != 0 && operand > 0 && operand <= written:
		// A copy that overlaps itself repeats a pattern, of which each step doubles what there is.
		for from := written - operand; written < end; {
			written += copy(dst[written:end], dst[from:written])
		}
		return end, read
	}
	return 0, -1
}
