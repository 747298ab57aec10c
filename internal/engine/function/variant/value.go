package variant

import (
	"encoding/binary"
	"math"

	"vonk/internal/engine/data/decimal"
	jsonscan "vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// The lowest two bits of a value's first byte.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray
)

// The other six, of a primitive.
const (
	codeNull = iota
	codeTrue
	codeFalse
	codeInt8
	codeInt16
	codeInt32
	codeInt64
	codeDouble
	codeDecimal4
	codeDecimal8
	codeDecimal16
	codeDate
	codeTimestamp
	codeTimestampNTZ
	codeFloat
	codeBinary
	codeString
)

// primitives has the type of each code, and the size of what follows the first byte.
var primitives = [...]struct {
	t    *types.Type
	size int
}{
	codeNull: {types.Null, 0}, codeTrue: {types.Boolean, 0}, codeFalse: {types.Boolean, 0},
	codeInt8: {types.Long, 1}, codeInt16: {types.Long, 2}, codeInt32: {types.Long, 4}, codeInt64: {types.Long, 8},
	codeDouble: {types.Double, 8}, codeFloat: {types.Float, 4},
	codeDecimal4: {anyDecimal, 5}, codeDecimal8: {anyDecimal, 9}, codeDecimal16: {anyDecimal, 17},
	codeDate: {types.Date, 4}, codeTimestamp: {types.Timestamp, 8}, codeTimestampNTZ: {types.TimestampNTZ, 8},
	codeBinary: {types.Binary, 4}, codeString: {types.String, 4},
}

var anyDecimal = types.Decimal(types.MaxPrecision, 0)

// value is a view of a variant, or of a part of one. The zero value is SQL's NULL.
//
// Its bytes may come from a file. Reading past their end panics with the error for the user, which
// the task recovers: that keeps a check from every step of every reader.
type value struct {
	data, metadata string
	depth          int
}

func valueAt(v *vector.Vector, row int) value {
	if v, row = v.Locate(row); v.Nulls.Get(row) {
		return value{}
	}
	data := v.Children[0].Str(row)
	require(data != "")
	return value{data: data, metadata: v.Children[1].Str(row)}
}

func require(wellFormed bool) {
	if !wellFormed {
		panic(sparkerr.Runtime.New("MALFORMED_VARIANT", "The bytes of a VARIANT are damaged, or nest more than %d deep.", jsonscan.MaxDepth))
	}
}

func part(s string, at, size int) string {
	require(size >= 0 && at+size <= len(s))
	return s[at : at+size]
}

func unsigned(s string, at, size int) int {
	var word [8]byte
	copy(word[:], part(s, at, size))
	return int(binary.LittleEndian.Uint64(word[:]))
}

func signed(s string, at, size int) int64 {
	return int64(unsigned(s, at, size)) << (64 - 8*size) >> (64 - 8*size)
}

func (v value) missing() bool { return v.data == "" }
func (v value) isNull() bool  { return v.missing() || v.data[0] == codeNull }
func (v value) code() int     { return int(v.data[0] >> 2) }

// kind is KindStruct for an object.
func (v value) kind() types.Kind {
	switch v.data[0] & 3 {
	case basicObject:
		return types.KindStruct
	case basicArray:
		return types.KindArray
	}
	return v.atomType().Kind
}

// atomType is that of a value that is neither object nor array; a decimal's has no scale.
func (v value) atomType() *types.Type {
	if v.data[0]&3 == basicShortString {
		return types.String
	}
	if v.code() >= len(primitives) {
		panic(sparkerr.Runtime.New("UNKNOWN_PRIMITIVE_TYPE_IN_VARIANT", "A VARIANT holds a value of type number %d, which vonk does not read.", v.code()))
	}
	return primitives[v.code()].t
}

// atom returns the bytes of a value that is neither object nor array.
func (v value) atom() string {
	switch {
	case v.data[0]&3 == basicShortString:
		return part(v.data, 0, 1+v.code())
	case vector.LayoutOf(v.atomType()) == vector.Bytes:
		return part(v.data, 0, 5+unsigned(v.data, 1, 4))
	}
	return part(v.data, 0, 1+primitives[v.code()].size)
}

func (v value) text() string {
	if v.data[0]&3 == basicShortString {
		return v.atom()[1:]
	}
	return v.atom()[5:]
}

func (v value) integer() int64 { return signed(v.data, 1, primitives[v.code()].size) }

func (v value) float() float64 {
	if v.code() == codeFloat {
		return float64(math.Float32frombits(uint32(v.integer())))
	}
	return math.Float64frombits(uint64(v.integer()))
}

// decimal has no zeros at the end of its fraction.
func (v value) decimal() (x decimal.Int128, scale int) {
	scale = unsigned(v.data, 1, 1)
	if v.code() == codeDecimal16 {
		x = decimal.Int128{Lo: uint64(signed(v.data, 2, 8)), Hi: signed(v.data, 10, 8)}
	} else {
		x = decimal.FromInt64(signed(v.data, 2, primitives[v.code()].size-1))
	}
	require(scale <= types.MaxPrecision && x.Fits(types.MaxPrecision))
	for ; scale > 0; scale-- {
		shorter, _ := x.Shift(-1, decimal.Down)
		if back, _ := shorter.Shift(1, decimal.Down); back != x {
			break
		}
		x = shorter
	}
	return x, scale
}

// members reads an object or an array: a count, the numbers of any keys, offsets, and values.
type members struct {
	value
	count, keySize, offsetSize, keys int
}

func (v value) members() members {
	require(v.depth < jsonscan.MaxDepth)
	m, large := members{value: v, offsetSize: v.code()&3 + 1}, v.code()>>2&1
	if v.data[0]&3 == basicObject {
		m.keySize, large = v.code()>>2&3+1, v.code()>>4&1
	}
	m.count, m.keys = unsigned(v.data, 1, 1+3*large), 2+3*large
	require(m.keys+m.count*(m.keySize+m.offsetSize) <= len(v.data))
	return m
}

func (m members) at(i int) value {
	offsets := m.keys + m.count*m.keySize
	start := offsets + (m.count+1)*m.offsetSize + unsigned(m.data, offsets+i*m.offsetSize, m.offsetSize)
	require(start < len(m.data))
	return value{m.data[start:], m.metadata, m.depth + 1}
}

func (m members) key(i int) string {
	id := unsigned(m.data, m.keys+i*m.keySize, m.keySize)
	size := unsigned(m.metadata, 0, 1)>>6 + 1
	count := unsigned(m.metadata, 1, size)
	require(id < count)
	lo := unsigned(m.metadata, 1+(id+1)*size, size)
	hi := unsigned(m.metadata, 1+(id+2)*size, size)
	return part(m.metadata, 1+(count+2)*size+lo, hi-lo)
}

// field does not bisect: writers disagree on the order of keys that are not ASCII.
func (m members) field(name string) value {
	for i := range m.count {
		if m.key(i) == name {
			return m.at(i)
		}
	}
	return value{}
}
