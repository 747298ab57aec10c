package variant

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/data/decimal"
	jsonscan "vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/sparkerr"
)

// sizeLimit is Spark's, on each of a variant's two parts.
const sizeLimit = 128 << 20

// Builder encodes one variant after another. Its zero value is ready.
type Builder struct {
	// DuplicateKeys lets the last of an object's equal keys win, which is otherwise an error.
	DuplicateKeys bool

	data    []byte
	open    []member // of the containers that are being written
	scratch []byte
	failed  error

	keys  []*key // of this variant, by number
	known map[string]*key
	json  jsonscan.Scanner
}

type key struct {
	name string
	id   int // its number, if keys has it there
}

type member struct {
	key    *key // nil in an array
	offset int
}

// mark is where a container begins.
type mark struct{ data, open int }

func (b *Builder) begin() mark { return mark{len(b.data), len(b.open)} }
func (b *Builder) element()    { b.open = append(b.open, member{offset: len(b.data)}) }

func (b *Builder) field(name string) {
	k := b.known[name]
	if k == nil {
		if b.known == nil {
			b.known = map[string]*key{}
		}
		k = &key{name: strings.Clone(name)}
		b.known[k.name] = k
	}
	if k.id >= len(b.keys) || b.keys[k.id] != k {
		k.id, b.keys = len(b.keys), append(b.keys, k)
	}
	b.open = append(b.open, member{k, len(b.data)})
}

func sizeOf(x int) int { return max(1, (bits.Len(uint(x))+7)/8) }

func appendSized(dst []byte, x int64, size int) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(x))[:len(dst)+size]
}

// end puts a container's header before its values.
func (b *Builder) end(m mark, basic int) {
	all, size := b.open[m.open:], len(b.data)-m.data
	b.open = b.open[:m.open]
	offsetSize, keySize := sizeOf(size), 0
	if basic == basicObject {
		all, keySize = b.sortFields(all), 1
		for _, field := range all {
			keySize = max(keySize, sizeOf(field.key.id))
		}
	}
	large := min(len(all)>>8, 1)
	code := large<<2 | (offsetSize - 1)
	if basic == basicObject {
		code = large<<4 | (keySize-1)<<2 | (offsetSize - 1)
	}
	header := appendSized(append(b.scratch[:0], byte(code<<2|basic)), int64(len(all)), 1+3*large)
	if basic == basicObject {
		for _, field := range all {
			header = appendSized(header, int64(field.key.id), keySize)
		}
	}
	for _, each := range all {
		header = appendSized(header, int64(each.offset-m.data), offsetSize)
	}
	b.scratch = appendSized(header, int64(size), offsetSize)
	b.data = slices.Insert(b.data, m.data, b.scratch...)
}

func (b *Builder) sortFields(all []member) []member {
	slices.SortFunc(all, func(x, y member) int {
		if x.key == y.key {
			return y.offset - x.offset
		}
		return strings.Compare(x.key.name, y.key.name)
	})
	return slices.CompactFunc(all, func(x, y member) bool {
		if x.key == y.key && !b.DuplicateKeys {
			b.failed = sparkerr.Runtime.New("VARIANT_DUPLICATE_KEY", "An object has the key %q twice.", x.key.name)
		}
		return x.key == y.key
	})
}

// finish appends what was written to a variant vector, and starts anew.
func (b *Builder) finish(out *vector.Vector) error {
	names := 0
	for _, k := range b.keys {
		names += len(k.name)
	}
	if max(names, len(b.data)) > sizeLimit {
		b.failed = sparkerr.Runtime.New("VARIANT_SIZE_LIMIT", "A VARIANT would be larger than 128 MiB.")
	}
	if b.failed == nil {
		const version = 1
		size, offset := sizeOf(max(names, len(b.keys))), 0
		metadata := appendSized(append(b.scratch[:0], byte((size-1)<<6|version)), int64(len(b.keys)), size)
		for _, k := range b.keys {
			metadata = appendSized(metadata, int64(offset), size)
			offset += len(k.name)
		}
		metadata = appendSized(metadata, int64(offset), size)
		for _, k := range b.keys {
			metadata = append(metadata, k.name...)
		}
		out.Children[0].AppendBytes(b.data)
		out.Children[1].AppendBytes(metadata)
		out.EndStruct()
		b.scratch = metadata
	}
	const mostKnown = 1 << 12
	if len(b.known) > mostKnown {
		b.known = nil
	}
	err := b.failed
	b.data = b.data[:0]
	b.open = b.open[:0]
	b.keys = b.keys[:0]
	b.failed = nil
	return err
}

func (b *Builder) primitive(code int, x int64) {
	b.data = appendSized(append(b.data, byte(code<<2)), x, primitives[code].size)
}

func (b *Builder) integer(x int64) {
	b.primitive(codeInt8+bits.Len(uint(bits.Len64(uint64(x^x>>63))/8)), x)
}

func (b *Builder) text(code int, s string) {
	if code == codeString && len(s) < 64 {
		b.data = append(b.data, byte(len(s)<<2|basicShortString))
	} else {
		b.primitive(code, int64(len(s)))
	}
	b.data = append(b.data, s...)
}

func (b *Builder) decimal(x decimal.Int128, scale int) {
	switch digits := max(x.Digits(), scale); {
	case digits <= 9:
		b.data = appendSized(append(b.data, codeDecimal4<<2, byte(scale)), int64(x.Lo), 4)
	case digits <= 18:
		b.data = appendSized(append(b.data, codeDecimal8<<2, byte(scale)), int64(x.Lo), 8)
	default:
		b.data = appendSized(appendSized(append(b.data, codeDecimal16<<2, byte(scale)), int64(x.Lo), 8), x.Hi, 8)
	}
}

// AppendParsed appends to a variant vector the first value of a JSON text, or else nothing.
func (b *Builder) AppendParsed(out *vector.Vector, text string) error {
	b.json.Reset(text)
	b.parse(&b.json)
	if !b.json.OK() {
		b.failed = errNotJSON
	}
	return b.finish(out)
}

func (b *Builder) parse(s *jsonscan.Scanner) {
	switch m := b.begin(); s.Peek() {
	case '{':
		for more := s.Enter(); more; more = s.Next('}') {
			b.field(s.Key())
			b.parse(s)
		}
		b.end(m, basicObject)
	case '[':
		for more := s.Enter(); more; more = s.Next(']') {
			b.element()
			b.parse(s)
		}
		b.end(m, basicArray)
	case '"':
		b.text(codeString, s.Text())
	default:
		b.parseAtom(s.Atom())
	}
}

// parseAtom makes a number the first that holds it exactly of an integer and a decimal, or else a double.
func (b *Builder) parseAtom(atom string) {
	if code := strings.IndexByte("ntf", atom[0]); code >= 0 {
		b.primitive(code, 0)
		return
	}
	if _, fraction, _ := strings.Cut(atom, "."); !strings.ContainsAny(atom, "eE") && len(fraction) <= types.MaxPrecision {
		switch x, err := decimal.Parse(atom, types.MaxPrecision, len(fraction)); {
		case err == nil && fraction == "" && x.IsInt64():
			b.integer(int64(x.Lo))
			return
		case err == nil:
			b.decimal(x, len(fraction))
			return
		}
	}
	x, _ := strconv.ParseFloat(atom, 64) // out of range, it is an infinity
	b.primitive(codeDouble, int64(math.Float64bits(x)))
}

// copy writes a value with keys of its own, so that a part is no larger than it need be.
func (b *Builder) copy(v value) {
	basic, start := int(v.data[0]&3), b.begin()
	if basic < basicObject {
		b.data = append(b.data, v.atom()...)
		return
	}
	for m, i := v.members(), 0; i < m.count && len(b.data) <= sizeLimit; i++ {
		if basic == basicObject {
			b.field(m.key(i))
		} else {
			b.element()
		}
		b.copy(m.at(i))
	}
	b.end(start, basic)
}

// encode writes a row of any type that a variant can hold.
func (b *Builder) encode(v *vector.Vector, row int) {
	v, row = v.Locate(row)
	if v.Nulls.Get(row) {
		b.primitive(codeNull, 0)
		return
	}
	switch m := b.begin(); v.Type.Kind {
	case types.KindVariant:
		b.copy(valueAt(v, row))
	case types.KindStruct:
		for i, field := range v.Type.Fields {
			b.field(field.Name)
			b.encode(v.Children[i], row)
		}
		b.end(m, basicObject)
	case types.KindMap:
		for at, end := v.Range(row); at < end; at++ {
			b.field(v.Keys().Str(at))
			b.encode(v.Elements(), at)
		}
		b.end(m, basicObject)
	case types.KindArray:
		for at, end := v.Range(row); at < end; at++ {
			b.element()
			b.encode(v.Elements(), at)
		}
		b.end(m, basicArray)
	case types.KindBoolean:
		b.primitive(codeFalse-int(v.Data[row]), 0)
	case types.KindDecimal:
		b.decimal(v.Decimal(row), v.Type.Scale)
	case types.KindFloat:
		b.primitive(codeFloat, int64(math.Float32bits(vector.At[float32](v, row))))
	case types.KindDouble:
		b.primitive(codeDouble, int64(math.Float64bits(vector.At[float64](v, row))))
	case types.KindString:
		b.text(codeString, v.Str(row))
	case types.KindBinary:
		b.text(codeBinary, v.Str(row))
	case types.KindDate, types.KindTimestamp, types.KindTimestampNTZ:
		b.primitive(codeDate+int(v.Type.Kind-types.KindDate), v.Int(row))
	default:
		b.integer(v.Int(row))
	}
}

func encoding() function.Body {
	b := &Builder{}
	return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
		b.encode(args[0], row)
		return b.finish(out)
	})
}
