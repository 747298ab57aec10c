package aggregate

import (
	"math/bits"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// bitmapBits is how many numbers share a bucket, whose bitmap says which of them were seen.
const bitmapBits = 32768

// BitmapDefs defines the scalar functions of bitmaps.
func BitmapDefs() []function.Def {
	return []function.Def{
		function.Signature("bitmap_bit_position", types.Long, function.Unary(bitPosition), function.Total, types.Long),
		function.Signature("bitmap_bucket_number", types.Long, function.Unary(bucketNumber), function.Total, types.Long),
		{Name: "bitmap_count", Args: function.Exactly(1), Bind: bindBitmapCount},
	}
}

func bitPosition(x int64) (int64, error) {
	if x > 0 {
		return (x - 1) % bitmapBits, nil
	}
	return -x % bitmapBits, nil
}

func bucketNumber(x int64) (int64, error) {
	if x > 0 {
		return (x-1)/bitmapBits + 1, nil
	}
	return x / bitmapBits, nil
}

func bindBitmapCount(c *function.Call) (plan.Expr, error) {
	if c.Type(0).Kind != types.KindBinary {
		return nil, c.WrongType(0, "BINARY")
	}
	return c.Scalar(types.Long, function.Unary(func(s string) (count int64, _ error) {
		for i := range len(s) {
			count += int64(bits.OnesCount8(s[i]))
		}
		return count, nil
	}), function.Total), nil
}

func bindBitmapConstruct(c *function.Call) (plan.Expr, error) {
	if err := c.Expect(types.Long); err != nil {
		return nil, err
	}
	return SketchCall(c, types.Binary, false, func() Sketch { return &bitmap{} }), nil
}

// bitmapMerge is the union or the intersection of bitmaps.
type bitmapMerge struct{ intersect bool }

func (m bitmapMerge) bind(c *function.Call) (plan.Expr, error) {
	if c.Type(0).Kind != types.KindBinary {
		return nil, c.WrongType(0, "BINARY")
	}
	identity := bitmap{intersect: m.intersect}
	if m.intersect {
		for i := range identity.bits {
			identity.bits[i] = 0xff
		}
	}
	return SketchCall(c, types.Binary, false, func() Sketch { return new(identity) }), nil
}

type bitmap struct {
	bits      [bitmapBits / 8]byte
	intersect bool
}

func (b *bitmap) Size() int                              { return len(b.bits) }
func (b *bitmap) AppendState(dst []byte) ([]byte, error) { return append(dst, b.bits[:]...), nil }

func (b *bitmap) Add(v *vector.Vector, row int) error {
	if v.Layout == vector.Bytes {
		return b.Merge(v.Str(row))
	}
	position := v.Int(row)
	if position < 0 || position >= bitmapBits {
		return sparkerr.ArrayIndex.New("INVALID_BITMAP_POSITION",
			"A bitmap position must be from 0 to %d, but it is %d.", bitmapBits-1, position)
	}
	b.bits[position/8] |= 1 << (position % 8)
	return nil
}

func (b *bitmap) Merge(other string) error {
	shared := min(len(other), len(b.bits))
	for i := range shared {
		if b.intersect {
			b.bits[i] &= other[i]
		} else {
			b.bits[i] |= other[i]
		}
	}
	if b.intersect {
		clear(b.bits[shared:])
	}
	return nil
}

func (b *bitmap) Finish(out *vector.Vector) error {
	out.AppendBytes(b.bits[:])
	return nil
}
