package parquet

import (
	"encoding/binary"
	"errors"
)

// The types of Thrift's compact protocol, in which Parquet keeps its metadata.
const (
	tTrue = iota + 1
	tFalse
	tByte
	tI16
	tI32
	tI64
	tDouble
	tBinary
	tList
	tSet
	tMap
	tStruct
)

// maxThriftDepth is far above the seven levels that Parquet's own structures nest.
const maxThriftDepth = 32

var (
	errShortMetadata = errors.New("its metadata ends too soon")
	errBadMetadata   = errors.New("its metadata is damaged")
)

// thriftReader reads values in turn. After an error every read gives zero, so callers check once.
type thriftReader struct {
	data  []byte
	at    int
	kind  byte // of the value that comes next; 0 once it has been read
	depth int
	err   error
}

func (t *thriftReader) fail(err error) {
	if t.err == nil {
		t.err = err
	}
	t.at = len(t.data)
}

func (t *thriftReader) byte() byte {
	if t.at >= len(t.data) {
		t.fail(errShortMetadata)
		return 0
	}
	t.at++
	return t.data[t.at-1]
}

func (t *thriftReader) uvarint() uint64 {
	// Most numbers in a footer take one byte.
	if t.at < len(t.data) && t.data[t.at] < 0x80 {
		t.at++
		return uint64(t.data[t.at-1])
	}
	x, n := binary.Uvarint(t.data[t.at:])
	if n <= 0 {
		t.fail(errShortMetadata)
		return 0
	}
	t.at += n
	return x
}

func unzigzag(x uint64) int64 { return int64(x>>1) ^ -int64(x&1) }

func (t *thriftReader) take(n uint64) []byte {
	if n > uint64(len(t.data)-t.at) {
		t.fail(errShortMetadata)
		return nil
	}
	t.at += int(n)
	return t.data[t.at-int(n) : t.at : t.at]
}

// is starts on the next value if it has one of the types from lo to hi. A value of another type is
// skipped, as Thrift does: some writers have used a field's number for something of their own.
func (t *thriftReader) is(lo, hi byte) bool {
	if t.kind < lo || t.kind > hi {
		return false
	}
	t.kind = 0
	return true
}

func (t *thriftReader) int64() int64 {
	if t.is(tI16, tI64) {
		return unzigzag(t.uvarint())
	}
	if t.is(tByte, tByte) {
		return int64(int8(t.byte()))
	}
	return 0
}

func (t *thriftReader) int() int { return int(int32(t.int64())) }

func (t *thriftReader) bool() bool { return t.kind == tTrue }

func (t *thriftReader) bytes() []byte {
	if !t.is(tBinary, tBinary) {
		return nil
	}
	return t.take(t.uvarint())
}

// fields yields the number of each field of a struct, and skips those that the loop does not read.
func (t *thriftReader) fields(yield func(int) bool) {
	if !t.is(tStruct, tStruct) || !t.descend() {
		return
	}
	for id := 0; ; {
		head := t.byte()
		if head == 0 {
			break
		}
		id += int(head >> 4)
		if head>>4 == 0 {
			id = int(unzigzag(t.uvarint()))
		}
		t.kind = head & 15
		yield(id)
		t.skip()
	}
	t.depth--
}

// elements yields the length of a list once for each of its elements. Booleans come as bytes.
func (t *thriftReader) elements(yield func(int) bool) {
	if !t.is(tList, tSet) || !t.descend() {
		return
	}
	head := t.byte()
	n := uint64(head >> 4)
	if n == 15 {
		n = t.uvarint()
	}
	if n > uint64(len(t.data)-t.at) {
		t.fail(errShortMetadata)
	}
	for i := uint64(0); i < n && t.err == nil; i++ {
		t.kind = max(head&15, tByte)
		yield(int(n))
		t.skip()
	}
	t.depth--
}

// encodedList returns the bytes of a list, which listReader can read later.
func (t *thriftReader) encodedList() []byte {
	if t.kind != tList {
		return nil
	}
	start := t.at
	t.skip()
	return t.data[start:t.at]
}

func listReader(encoded []byte) thriftReader { return thriftReader{data: encoded, kind: tList} }

func (t *thriftReader) descend() bool {
	t.depth++
	if t.depth > maxThriftDepth {
		t.fail(errBadMetadata)
	}
	return t.err == nil
}

func (t *thriftReader) skip() {
	switch t.kind {
	case 0, tTrue, tFalse:
	case tByte, tI16, tI32, tI64:
		t.int64()
	case tDouble:
		t.take(8)
	case tBinary:
		t.bytes()
	case tList, tSet:
		t.elements(func(int) bool { return true })
	case tStruct:
		t.fields(func(int) bool { return true })
	default:
		t.fail(errBadMetadata)
	}
	t.kind = 0
}

// thriftWriter appends values. Field number 0 stands for an element of a list or the outermost struct.
type thriftWriter struct {
	out  []byte
	last int
}

func (t *thriftWriter) field(id int, kind byte) {
	switch delta := id - t.last; {
	case id == 0:
		return
	case delta > 0 && delta < 16:
		t.out = append(t.out, byte(delta<<4)|kind)
	default:
		t.out = binary.AppendVarint(append(t.out, kind), int64(id))
	}
	t.last = id
}

func (t *thriftWriter) int(id, x int) {
	t.field(id, tI32)
	t.out = binary.AppendVarint(t.out, int64(x))
}

func (t *thriftWriter) int64(id int, x int64) {
	t.field(id, tI64)
	t.out = binary.AppendVarint(t.out, x)
}

func (t *thriftWriter) byte(id int, x byte) {
	t.field(id, tByte)
	t.out = append(t.out, x)
}

func (t *thriftWriter) bool(id int, x bool) {
	kind := byte(tFalse)
	if x {
		kind = tTrue
	}
	t.field(id, kind)
	if id == 0 {
		t.out = append(t.out, kind)
	}
}

func (t *thriftWriter) bytes(id int, x []byte) {
	t.field(id, tBinary)
	t.out = append(binary.AppendUvarint(t.out, uint64(len(x))), x...)
}

func (t *thriftWriter) string(id int, x string) { t.bytes(id, []byte(x)) }

// object writes a struct whose fields body, unless nil, writes.
func (t *thriftWriter) object(id int, body func()) {
	t.field(id, tStruct)
	outer := t.last
	t.last = 0
	if body != nil {
		body()
	}
	t.out, t.last = append(t.out, 0), outer
}

// list begins a list; its n elements follow.
func (t *thriftWriter) list(id int, kind byte, n int) {
	t.field(id, tList)
	t.out = append(t.out, byte(min(n, 15)<<4)|kind)
	if n >= 15 {
		t.out = binary.AppendUvarint(t.out, uint64(n))
	}
}
