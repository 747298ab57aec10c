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

// longList, in place of a list's length in its first byte, says that the length follows.
const longList = 15

// maxThriftDepth is far above the seven levels that Parquet's own structures nest.
const maxThriftDepth = 32

var (
	errShortMetadata = errors.New("its metadata ends too soon")
	errBadMetadata   = errors.New("its metadata is corrupt")
)

// thriftReader reads values in turn. After an error every read gives zero, so callers check once.
// A struct is read so, and what the loop leaves unread is skipped:
//
//	for id := range t.fields {
//		if id == 3 {
//			rows = t.int64()
//		}
//	}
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

// accept starts on the next value if it has a type. A value of another type than expected is skipped, as Thrift does:
// some writers have used a field's number for something of their own.
func (t *thriftReader) accept(kind byte) bool {
	if t.kind != kind {
		return false
	}
	t.kind = 0
	return true
}

func (t *thriftReader) int64() int64 {
	switch t.kind {
	case tI16, tI32, tI64:
		t.kind = 0
		return unzigzag(t.uvarint())
	case tByte:
		t.kind = 0
		return int64(int8(t.byte()))
	}
	return 0
}

func (t *thriftReader) int() int { return int(int32(t.int64())) }

func (t *thriftReader) bool() bool { return t.kind == tTrue }

func (t *thriftReader) bytes() []byte {
	if !t.accept(tBinary) {
		return nil
	}
	return t.take(t.uvarint())
}

// fields yields the number of each field of a struct, and skips those that the loop does not read.
func (t *thriftReader) fields(yield func(int) bool) {
	if !t.accept(tStruct) || !t.descend() {
		return
	}
	for id := 0; ; {
		head := t.byte()
		if head == 0 {
			break
		}
		// The high four bits are the distance from the previous field, or 0 if the number follows.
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
	isList := t.accept(tList) || t.accept(tSet)
	if !isList || !t.descend() {
		return
	}
	head := t.byte()
	n := uint64(head >> 4)
	if n == longList {
		n = t.uvarint()
	}
	if n > uint64(len(t.data)-t.at) {
		t.fail(errShortMetadata)
	}
	kind := head & 15
	if kind == 0 || kind == tTrue || kind == tFalse {
		kind = tByte
	}
	for i := uint64(0); i < n && t.err == nil; i++ {
		t.kind = kind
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
