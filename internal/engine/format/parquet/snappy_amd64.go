package parquet

import "encoding/binary"

// Snappy has a decoder of our own because it is a large part of a scan, and pages of numbers compress into very short
// elements, which these kernels take with fewer branches than the library. BenchmarkSnappyQuery compares the two on whole
// queries; ours is worth its assembly only while that shows more than 10%. FuzzSnappy checks that they agree.
//
// A block is its decoded length and then elements. The low two bits of an element's first byte, its tag, give its kind.
// The kernels decode only the common elements, far from the ends of both buffers, and leave the rest to snappyElement.
const (
	snappyLiteral = 0
	snappyCopy1   = 1 // with an offset of one byte, and three more bits in the tag
	snappyCopy2   = 2
	snappyCopy4   = 3

	// maxShortLiteral is the longest literal whose size is in its tag. The values above it say how many bytes hold the size.
	maxShortLiteral = 60
)

// snappyTags has, for each tag, the element's size, the mask of the offset that follows, and what to add to that.
// A literal gets an offset that passes the kernel's tests, and a rare element gets 0, which fails them.
var snappyTags = func() (tags [256][4]uint16) {
	for tag := range uint16(256) {
		switch kind, size := tag&3, tag>>2+1; {
		case kind == snappyLiteral && size <= maxShortLiteral:
			tags[tag] = [4]uint16{size, 0, size}
		case kind == snappyCopy1:
			tags[tag] = [4]uint16{(tag>>2)&7 + 4, 0xff, (tag >> 5) << 8}
		case kind == snappyCopy2:
			tags[tag] = [4]uint16{size, 0xffff}
		default:
			tags[tag] = [4]uint16{1}
		}
	}
	return tags
}()

// There are two kernels. One takes a short literal and a copy in one step, which is fastest on small integers but costs
// a mispredicted branch at any other element. The other has no such branch. BenchmarkSnappy checks these numbers.
const (
	// snappyMargin is more than a kernel reads or writes in one step.
	snappyMargin = 72
	// The kernel for pairs runs for pairsTrial bytes at a time. If it misses more than once in bytesPerMiss, beyond
	// a few times, the other kernel takes the next pairsPause bytes.
	pairsTrial   = 2 << 10
	pairsPause   = 8 * pairsTrial
	bytesPerMiss = 32
	freeMisses   = 8
)

// decodeSnappy fills dst from a block that states dst's length, and reports whether the block is valid.
func decodeSnappy(dst, src []byte) bool {
	if !usesSnappyKernels {
		return decodeSnappyPortable(dst, src)
	}
	_, read := binary.Uvarint(src)
	written := 0
	dstLimit := len(dst) - snappyMargin
	srcLimit := len(src) - snappyMargin
	pauseEnd := 0
	for read < len(src) {
		switch start := written; {
		case written >= dstLimit || read >= srcLimit:
		case written < pauseEnd:
			written, read, _ = snappyAVX2(&dst[0], &src[0], written, read, min(dstLimit, pauseEnd), srcLimit, &snappyTags)
		default:
			var misses int
			trialEnd := min(dstLimit, written+pairsTrial)
			written, read, misses = snappyPairsAVX2(&dst[0], &src[0], written, read, trialEnd, srcLimit, &snappyTags)
			if bytesPerMiss*(misses-freeMisses) > written-start {
				pauseEnd = written + pairsPause
			}
		}
		if written, read = snappyElement(dst, src, written, read); read < 0 {
			return false
		}
	}
	return written == len(dst)
}

// usesSnappyKernels is changed only by the benchmark that compares the decoders.
var usesSnappyKernels = hasAVX2

// snappyElement decodes any one element, and returns the positions after it. read is negative if it is not valid.
func snappyElement(dst, src []byte, written, read int) (int, int) {
	tag := int(src[read])
	kind := tag & 3
	size := tag>>2 + 1
	operandSize := kind
	switch kind {
	case snappyLiteral:
		operandSize = max(size-maxShortLiteral, 0)
	case snappyCopy4:
		operandSize = 4
	}
	read += 1 + operandSize
	if read > len(src) {
		return 0, -1
	}
	operand := int(bitsAt(src, 8*(read-operandSize), 8*operandSize))

	if kind == snappyLiteral {
		if operandSize > 0 {
			size = operand + 1
		}
		if size > len(dst)-written || size > len(src)-read {
			return 0, -1
		}
		copy(dst[written:written+size], src[read:])
		return written + size, read + size
	}

	offset := operand
	if kind == snappyCopy1 {
		size = (tag>>2)&7 + 4
		offset |= (tag >> 5) << 8
	}
	end := written + size
	if end > len(dst) || offset == 0 || offset > written {
		return 0, -1
	}
	// A copy that overlaps itself repeats a pattern, and each step doubles what there is of that.
	for from := written - offset; written < end; {
		written += copy(dst[written:end], dst[from:written])
	}
	return end, read
}
