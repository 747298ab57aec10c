// Package variant reads and writes the bytes of a VARIANT, which are those of Parquet's Variant Binary Encoding.
//
// A variant has two parts. Its value is a tree of scalars, objects and arrays, and its metadata is a dictionary of the
// keys of those objects. Each value begins with a header byte: the low two bits are its basic type, and the high six
// are a primitive's code, a short string's length, or the sizes of the numbers in a container. {"b":7,"a":"x"} is
//
//	metadata  01 02 00 01 02 'b' 'a'       version 1, two keys, their offsets, their bytes
//	value     02 02 01 00 02 00 04         an object of two fields, sorted by name: key numbers 1 and 0, offsets 2 and 0, size 4
//	          0c 07                        the int8 7
//	          05 'x'                       a short string of one byte
//
// A Value is a view of such bytes, and a Builder writes them.
package variant

import (
	"encoding/binary"
	"math"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// The basic types.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray
)

// The codes of the primitives.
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

// lengthSize is the bytes that hold the length of a binary or a long string, and the count of a large container.
const lengthSize = 4

// primitives has the type of each code, and the size of what follows the header.
var primitives = [...]struct {
	t    *types.Type
	size int
}{
	codeNull:         {types.Null, 0},
	codeTrue:         {types.Boolean, 0},
	codeFalse:        {types.Boolean, 0},
	codeInt8:         {types.Long, 1},
	codeInt16:        {types.Long, 2},
	codeInt32:        {types.Long, 4},
	codeInt64:        {types.Long, 8},
	codeDouble:       {types.Double, 8},
	codeDecimal4:     {anyDecimal, 1 + 4},
	codeDecimal8:     {anyDecimal, 1 + 8},
	codeDecimal16:    {anyDecimal, 1 + 16},
	codeDate:         {types.Date, 4},
	codeTimestamp:    {types.Timestamp, 8},
	codeTimestampNTZ: {types.TimestampNTZ, 8},
	codeFloat:        {types.Float, 4},
	codeBinary:       {types.Binary, lengthSize},
	codeString:       {types.String, lengthSize},
}

var anyDecimal = types.Decimal(types.MaxPrecision, 0)

// Value is a view of a variant, or of a part of one. The zero value is SQL's NULL.
//
// Its bytes may come from a file. Reading past their end panics with the error for the user, which
// the task recovers: that saves a check at every step of every reader.
type Value struct {
	data, metadata string
	depth          int
}

// At returns a row of a variant vector.
func At(v *vector.Vector, row int) Value {
	v, row = v.Locate(row)
	if v.Nulls.Get(row) {
		return Value{}
	}
	data := v.Children[0].Str(row)
	require(data != "")
	return Value{data: data, metadata: v.Children[1].Str(row)}
}

func require(wellFormed bool) {
	if !wellFormed {
		panic(sparkerr.Runtime.New("MALFORMED_VARIANT",
			"A VARIANT is malformed: its bytes are corrupt, or it nests more than %d levels deep.", json.MaxDepth))
	}
}

func bytesAt(s string, at, size int) string {
	require(size >= 0 && at+size <= len(s))
	return s[at : at+size]
}

func unsignedAt(s string, at, size int) int {
	var word [8]byte
	copy(word[:], bytesAt(s, at, size))
	return int(binary.LittleEndian.Uint64(word[:]))
}

func signedAt(s string, at, size int) int64 {
	unusedBits := 64 - 8*size
	return int64(unsignedAt(s, at, size)) << unusedBits >> unusedBits
}

func (v Value) basicType() int { return int(v.data[0] & 3) }
func (v Value) code() int      { return int(v.data[0] >> 2) }

// IsMissing reports whether the value is SQL's NULL. Only the other methods that begin with Is may be called on that.
func (v Value) IsMissing() bool { return v.data == "" }

// IsNull reports whether the value is SQL's NULL or the variant null.
func (v Value) IsNull() bool { return v.IsMissing() || v.data[0] == codeNull }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return !v.IsMissing() && v.basicType() == basicObject }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return !v.IsMissing() && v.basicType() == basicArray }

// IsContainer reports whether the value is an object or an array.
func (v Value) IsContainer() bool { return v.IsObject() || v.IsArray() }

// Kind returns the kind of the value, which is KindStruct for an object.
func (v Value) Kind() types.Kind {
	switch v.basicType() {
	case basicObject:
		return types.KindStruct
	case basicArray:
		return types.KindArray
	}
	return v.ScalarType().Kind
}

// ScalarType returns the type of a value that is not a container. That of a decimal has no scale.
func (v Value) ScalarType() *types.Type {
	if v.basicType() == basicShortString {
		return types.String
	}
	if v.code() >= len(primitives) {
		panic(sparkerr.Runtime.New("UNKNOWN_PRIMITIVE_TYPE_IN_VARIANT",
			"A VARIANT holds a value with the type id %d, which vonk cannot read.", v.code()))
	}
	return primitives[v.code()].t
}

// scalarBytes returns the bytes of a value that is not a container, with its header.
func (v Value) scalarBytes() string {
	switch {
	case v.basicType() == basicShortString:
		return bytesAt(v.data, 0, 1+v.code())
	case v.ScalarType().IsStringOrBinary():
		return bytesAt(v.data, 0, 1+lengthSize+unsignedAt(v.data, 1, lengthSize))
	}
	return bytesAt(v.data, 0, 1+primitives[v.code()].size)
}

// Text returns a string or a binary.
func (v Value) Text() string {
	if v.basicType() == basicShortString {
		return v.scalarBytes()[1:]
	}
	return v.scalarBytes()[1+lengthSize:]
}

// Bool returns a boolean.
func (v Value) Bool() bool { return v.code() == codeTrue }

// Int returns an integer, a date or a timestamp.
func (v Value) Int() int64 { return signedAt(v.data, 1, primitives[v.code()].size) }

// Float returns a float or a double.
func (v Value) Float() float64 {
	if v.code() == codeFloat {
		return float64(math.Float32frombits(uint32(v.Int())))
	}
	return math.Float64frombits(uint64(v.Int()))
}

// Decimal returns a decimal, without trailing zeros in its fraction.
func (v Value) Decimal() (x decimal.Int128, scale int) {
	scale = unsignedAt(v.data, 1, 1)
	if v.code() == codeDecimal16 {
		x = decimal.Int128{Lo: uint64(signedAt(v.data, 2, 8)), Hi: signedAt(v.data, 10, 8)}
	} else {
		x = decimal.FromInt64(signedAt(v.data, 2, primitives[v.code()].size-1))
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

// Members reads an object or an array. The zero value has none.
type Members struct {
	Len int

	container           Value
	keysAt              int // the position of the key numbers; the offsets follow them, and then the values
	keySize, offsetSize int
}

// Members returns the members of a container.
func (v Value) Members() Members {
	require(v.depth < json.MaxDepth)
	code := v.code()
	m := Members{container: v, offsetSize: code&3 + 1}
	isLarge := code>>2&1 == 1
	if v.basicType() == basicObject {
		m.keySize = code>>2&3 + 1
		isLarge = code>>4&1 == 1
	}

	countSize := 1
	if isLarge {
		countSize = lengthSize
	}
	m.Len = unsignedAt(v.data, 1, countSize)
	m.keysAt = 1 + countSize
	require(m.keysAt+m.Len*(m.keySize+m.offsetSize) <= len(v.data))
	return m
}

// At returns the value of a member.
func (m Members) At(i int) Value {
	v := m.container
	offsetsAt := m.keysAt + m.Len*m.keySize
	valuesAt := offsetsAt + (m.Len+1)*m.offsetSize
	start := valuesAt + unsignedAt(v.data, offsetsAt+i*m.offsetSize, m.offsetSize)
	require(start < len(v.data))
	return Value{data: v.data[start:], metadata: v.metadata, depth: v.depth + 1}
}

// Key returns the name of an object's member.
func (m Members) Key(i int) string {
	id := unsignedAt(m.container.data, m.keysAt+i*m.keySize, m.keySize)
	metadata := m.container.metadata
	size := unsignedAt(metadata, 0, 1)>>6 + 1
	count := unsignedAt(metadata, 1, size)
	require(id < count)

	offsetsAt := 1 + size
	namesAt := offsetsAt + (count+1)*size
	start := unsignedAt(metadata, offsetsAt+id*size, size)
	end := unsignedAt(metadata, offsetsAt+(id+1)*size, size)
	return bytesAt(metadata, namesAt+start, end-start)
}

// Field returns an object's member by its name, or the missing value. It does not use a binary search, because
// writers disagree on the order of keys that are not ASCII.
func (m Members) Field(name string) Value {
	for i := range m.Len {
		if m.Key(i) == name {
			return m.At(i)
		}
	}
	return Value{}
}
