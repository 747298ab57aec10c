package variant

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

const (
	// sizeLimit is Spark's, on each of a variant's two parts.
	sizeLimit = 128 << 20
	// maxInternedKeys bounds the keys that a builder remembers between variants, in case objects are used as maps.
	maxInternedKeys = 1 << 12

	// These are the encoding's.
	version        = 1
	maxShortString = 63
	maxSmallCount  = 255
)

// Builder encodes one variant after another. Its zero value is ready.
//
// The header of a container depends on its members, so they are written first, and the header is then inserted before them.
type Builder struct {
	// DuplicateKeys keeps the last of an object's duplicate keys, which are otherwise an error.
	DuplicateKeys bool

	data    []byte
	members []member // of the containers that are being written, outermost first
	scratch []byte
	err     error

	keys     []*key // of this variant, by number
	interned map[string]*key
	scanner  json.Scanner
}

type key struct {
	name string
	id   int // its number in this variant, if Builder.keys has it there
}

type member struct {
	key    *key // nil in an array
	offset int
}

// mark is where a container begins in a builder's data and members.
type mark struct{ data, members int }

func (b *Builder) begin() mark { return mark{data: len(b.data), members: len(b.members)} }

// element begins the next member of an array.
func (b *Builder) element() { b.members = append(b.members, member{offset: len(b.data)}) }

// field begins the next member of an object.
func (b *Builder) field(name string) {
	k := b.interned[name]
	if k == nil {
		if b.interned == nil {
			b.interned = map[string]*key{}
		}
		k = &key{name: strings.Clone(name)}
		b.interned[k.name] = k
	}
	if k.id >= len(b.keys) || b.keys[k.id] != k {
		k.id = len(b.keys)
		b.keys = append(b.keys, k)
	}
	b.members = append(b.members, member{key: k, offset: len(b.data)})
}

// sizeOf returns the bytes that an unsigned number needs.
func sizeOf(x int) int { return max(1, (bits.Len(uint(x))+7)/8) }

// appendSized appends the low bytes of a number.
func appendSized(dst []byte, x int64, size int) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(x))[:len(dst)+size]
}

// end puts a container's header before its members.
func (b *Builder) end(start mark, basicType int) {
	members := b.members[start.members:]
	b.members = b.members[:start.members]
	keySize := 1
	if basicType == basicObject {
		members = b.sortFields(members)
		for _, field := range members {
			keySize = max(keySize, sizeOf(field.key.id))
		}
	}

	size := len(b.data) - start.data
	offsetSize := sizeOf(size)
	countSize, largeBit := 1, 0
	if len(members) > maxSmallCount {
		countSize, largeBit = lengthSize, 1
	}
	code := largeBit<<2 | (offsetSize - 1)
	if basicType == basicObject {
		code = largeBit<<4 | (keySize-1)<<2 | (offsetSize - 1)
	}

	header := append(b.scratch[:0], byte(code<<2|basicType))
	header = appendSized(header, int64(len(members)), countSize)
	if basicType == basicObject {
		for _, field := range members {
			header = appendSized(header, int64(field.key.id), keySize)
		}
	}
	for _, m := range members {
		header = appendSized(header, int64(m.offset-start.data), offsetSize)
	}
	b.scratch = appendSized(header, int64(size), offsetSize)
	b.data = slices.Insert(b.data, start.data, b.scratch...)
}

// sortFields sorts by name, and keeps the last field of each.
func (b *Builder) sortFields(fields []member) []member {
	slices.SortFunc(fields, func(x, y member) int {
		if x.key == y.key {
			return y.offset - x.offset
		}
		return strings.Compare(x.key.name, y.key.name)
	})
	return slices.CompactFunc(fields, func(x, y member) bool {
		if x.key == y.key && !b.DuplicateKeys {
			b.err = sparkerr.Runtime.New("VARIANT_DUPLICATE_KEY", "An object has the duplicate key %q.", x.key.name)
		}
		return x.key == y.key
	})
}

// finish appends what was written to a variant vector, unless there was an error, and starts on the next variant.
func (b *Builder) finish(out *vector.Vector) error {
	keyBytes := 0
	for _, k := range b.keys {
		keyBytes += len(k.name)
	}
	err := b.err
	if max(keyBytes, len(b.data)) > sizeLimit {
		err = sparkerr.Runtime.New("VARIANT_SIZE_LIMIT", "A VARIANT cannot be larger than %d MiB.", sizeLimit>>20)
	}
	if err == nil {
		b.scratch = b.appendMetadata(b.scratch[:0], keyBytes)
		out.Children[0].AppendBytes(b.data)
		out.Children[1].AppendBytes(b.scratch)
		out.EndStruct()
	}

	if len(b.interned) > maxInternedKeys {
		b.interned = nil
	}
	b.data = b.data[:0]
	b.members = b.members[:0]
	b.keys = b.keys[:0]
	b.err = nil
	return err
}

func (b *Builder) appendMetadata(dst []byte, keyBytes int) []byte {
	size := sizeOf(max(keyBytes, len(b.keys)))
	dst = append(dst, byte((size-1)<<6|version))
	dst = appendSized(dst, int64(len(b.keys)), size)
	offset := 0
	for _, k := range b.keys {
		dst = appendSized(dst, int64(offset), size)
		offset += len(k.name)
	}
	dst = appendSized(dst, int64(offset), size)
	for _, k := range b.keys {
		dst = append(dst, k.name...)
	}
	return dst
}

func (b *Builder) primitive(code int, x int64) {
	b.data = appendSized(append(b.data, byte(code<<2)), x, primitives[code].size)
}

func (b *Builder) boolean(x bool) {
	if x {
		b.primitive(codeTrue, 0)
	} else {
		b.primitive(codeFalse, 0)
	}
}

func (b *Builder) integer(x int64) {
	switch x {
	case int64(int8(x)):
		b.primitive(codeInt8, x)
	case int64(int16(x)):
		b.primitive(codeInt16, x)
	case int64(int32(x)):
		b.primitive(codeInt32, x)
	default:
		b.primitive(codeInt64, x)
	}
}

func (b *Builder) double(x float64) { b.primitive(codeDouble, int64(math.Float64bits(x))) }

func (b *Builder) text(code int, s string) {
	if code == codeString && len(s) <= maxShortString {
		b.data = append(b.data, byte(len(s)<<2|basicShortString))
	} else {
		b.primitive(code, int64(len(s)))
	}
	b.data = append(b.data, s...)
}

func (b *Builder) decimal(x decimal.Int128, scale int) {
	const digitsIn4Bytes, digitsIn8Bytes = 9, 18
	switch digits := max(x.Digits(), scale); {
	case digits <= digitsIn4Bytes:
		b.data = appendSized(append(b.data, codeDecimal4<<2, byte(scale)), int64(x.Lo), 4)
	case digits <= digitsIn8Bytes:
		b.data = appendSized(append(b.data, codeDecimal8<<2, byte(scale)), int64(x.Lo), 8)
	default:
		b.data = appendSized(append(b.data, codeDecimal16<<2, byte(scale)), int64(x.Lo), 8)
		b.data = appendSized(b.data, x.Hi, 8)
	}
}

// AppendCopy appends a value to a variant vector. It gets metadata of its own, so that a part of a large variant is small.
func (b *Builder) AppendCopy(out *vector.Vector, v Value) error {
	b.copy(v)
	return b.finish(out)
}

func (b *Builder) copy(v Value) {
	if !v.IsContainer() {
		b.data = append(b.data, v.scalarBytes()...)
		return
	}
	start := b.begin()
	members := v.Members()
	// Members of a corrupt variant may share their bytes, so that a small one would copy to any size.
	for i := 0; i < members.Len && len(b.data) <= sizeLimit; i++ {
		if v.IsObject() {
			b.field(members.Key(i))
		} else {
			b.element()
		}
		b.copy(members.At(i))
	}
	b.end(start, v.basicType())
}

// AppendRow appends to a variant vector a row of any type that a variant can hold.
func (b *Builder) AppendRow(out, from *vector.Vector, row int) error {
	b.encode(from, row)
	return b.finish(out)
}

func (b *Builder) encode(v *vector.Vector, row int) {
	v, row = v.Locate(row)
	if v.Nulls.Get(row) {
		b.primitive(codeNull, 0)
		return
	}
	start := b.begin()
	switch v.Type.Kind {
	case types.KindVariant:
		b.copy(At(v, row))
	case types.KindStruct:
		for i, field := range v.Type.Fields {
			b.field(field.Name)
			b.encode(v.Children[i], row)
		}
		b.end(start, basicObject)
	case types.KindMap:
		for at, end := v.Range(row); at < end; at++ {
			b.field(v.Keys().Str(at))
			b.encode(v.Elements(), at)
		}
		b.end(start, basicObject)
	case types.KindArray:
		for at, end := v.Range(row); at < end; at++ {
			b.element()
			b.encode(v.Elements(), at)
		}
		b.end(start, basicArray)
	case types.KindBoolean:
		b.boolean(vector.At[bool](v, row))
	case types.KindDecimal:
		b.decimal(v.Decimal(row), v.Type.Scale)
	case types.KindFloat:
		b.primitive(codeFloat, int64(math.Float32bits(vector.At[float32](v, row))))
	case types.KindDouble:
		b.double(vector.At[float64](v, row))
	case types.KindString:
		b.text(codeString, v.Str(row))
	case types.KindBinary:
		b.text(codeBinary, v.Str(row))
	case types.KindDate:
		b.primitive(codeDate, v.Int(row))
	case types.KindTimestamp:
		b.primitive(codeTimestamp, v.Int(row))
	case types.KindTimestampNTZ:
		b.primitive(codeTimestampNTZ, v.Int(row))
	default:
		b.integer(v.Int(row))
	}
}
