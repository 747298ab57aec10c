package parquet

import "encoding/binary"

// thriftWriter appends values. Field number 0 stands for an element of a list or the outermost struct.
type thriftWriter struct {
	out  []byte
	last int // the number of the previous field of the current struct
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

// object writes a struct. body writes its fields, and may be nil.
func (t *thriftWriter) object(id int, body func()) {
	t.field(id, tStruct)
	outer := t.last
	t.last = 0
	if body != nil {
		body()
	}
	t.out = append(t.out, 0)
	t.last = outer
}

// list begins a list; its n elements follow.
func (t *thriftWriter) list(id int, kind byte, n int) {
	t.field(id, tList)
	t.out = append(t.out, byte(min(n, longList)<<4)|kind)
	if n >= longList {
		t.out = binary.AppendUvarint(t.out, uint64(n))
	}
}
