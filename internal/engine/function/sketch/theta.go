package sketch

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/twmb/murmur3"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/aggregate"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// The constants of a compact Theta sketch's header.
const (
	thetaSeed     = 9001
	thetaSeedHash = 0x93cc
	thetaFamily   = 3
	flagsCompact  = 0x1a // read-only, compact and ordered
	flagEmpty     = 0x04
	flagSingle    = 0x20
	maxTheta      = math.MaxInt64 // the theta of a sketch that has dropped nothing
)

// sample is a Theta sketch: the hashes of a set that are below theta, ascending. With room for three, and hashes up to 100,
// the hashes 7, 61, 12, 40 and 25 leave theta 40 and 7, 12, 25. Those are 40% of the set, whose size is estimated as 7.5.
//
// The Theta sketch of datasketches-go v0.2.0 cannot stand in for this one: it refuses the size 4, which Spark allows,
// and it writes other header bytes than Spark for an empty sketch and for one of a single value.
type sample struct {
	theta  uint64
	hashes []uint64
}

func (s sample) empty() bool { return len(s.hashes) == 0 && s.theta == maxTheta }

func (s sample) filter(other sample, shared bool) sample {
	theta := min(s.theta, other.theta)
	return sample{theta, slices.DeleteFunc(slices.Clone(s.hashes), func(hash uint64) bool {
		_, found := slices.BinarySearch(other.hashes, hash)
		return hash >= theta || found != shared
	})}
}

func intersection(x, y sample) sample {
	if x.empty() || y.empty() {
		return sample{theta: maxTheta}
	}
	return x.filter(y, true)
}

func difference(x, y sample) sample {
	if x.empty() {
		return x
	}
	return x.filter(y, false)
}

// append writes version 4, in which the gaps between hashes are packed, or 3 for the smallest.
func (s sample) append(dst []byte) []byte {
	le := binary.LittleEndian
	header := func(longs, version, width, countSize, flags byte) []byte {
		return le.AppendUint16(append(dst, longs, version, thetaFamily, width, countSize, flagsCompact|flags), thetaSeedHash)
	}
	switch {
	case s.empty():
		return append(dst, 1, 3, thetaFamily, 0, 0, flagsCompact|flagEmpty, 0, 0)
	case len(s.hashes) == 0:
		return le.AppendUint64(le.AppendUint64(header(3, 3, 0, 0, 0), 0), s.theta)
	case len(s.hashes) == 1 && s.theta == maxTheta:
		return le.AppendUint64(header(1, 3, 0, 0, flagSingle), s.hashes[0])
	}

	gaps := slices.Clone(s.hashes)
	all := s.hashes[0]
	for i := 1; i < len(gaps); i++ {
		gaps[i] -= s.hashes[i-1]
		all |= gaps[i]
	}

	width := bits.Len64(all)
	countSize := (bits.Len(uint(len(gaps))) + 7) / 8
	if s.theta == maxTheta {
		dst = header(1, 4, byte(width), byte(countSize), 0)
	} else {
		dst = le.AppendUint64(header(2, 4, byte(width), byte(countSize), 0), s.theta)
	}

	dst = le.AppendUint32(dst, uint32(len(gaps)))[:len(dst)+countSize]
	packed := make([]byte, (width*len(gaps)+7)/8)
	for bit := range width * len(gaps) {
		packed[bit/8] |= byte(gaps[bit/width]>>(width-1-bit%width)&1) << (7 - bit%8)
	}
	return append(dst, packed...)
}

func readTheta(text string) (sample, error) {
	return decodeSafely("THETA", func() (sample, error) {
		le := binary.LittleEndian
		data := slices.Clip(function.BytesOf(text))
		s := sample{theta: maxTheta}
		longs := int(data[0] & 0x3f)
		version := data[1]
		switch {
		case data[2] != thetaFamily || (version != 3 && version != 4):
			return s, errDamaged
		case data[5]&flagEmpty != 0:
			return s, nil
		case le.Uint16(data[6:]) != thetaSeedHash:
			return s, errDamaged
		case longs == 3, longs == 2 && version == 4:
			s.theta = le.Uint64(data[8*(longs-1):])
		}
		rest := data[8*longs:]
		count := 1
		if version == 4 {
			var size [4]byte
			copy(size[:], rest[:data[4]])
			s.hashes = unpack(rest[data[4]:], int(le.Uint32(size[:])), max(int(data[3]), 1))
			return s, nil
		}
		if longs > 1 {
			count = int(le.Uint32(data[8:]))
		}
		for i := range count {
			s.hashes = append(s.hashes, le.Uint64(rest[8*i:]))
		}
		slices.Sort(s.hashes)
		return s, nil
	})
}

func unpack(packed []byte, count, width int) (hashes []uint64) {
	var hash uint64
	for i := range count {
		var gap uint64
		for bit := i * width; bit < (i+1)*width; bit++ {
			gap = gap<<1 | uint64(packed[bit/8]>>(7-bit%8)&1)
		}
		hash += gap
		hashes = append(hashes, hash)
	}
	return hashes
}

func estimateTheta(data string) (int64, error) {
	s, err := readTheta(data)
	return int64(math.Round(float64(len(s.hashes)) * (maxTheta / float64(s.theta)))), err
}

// thetaUnion keeps the least hashes of values or of sketches. They are in order only once trimmed.
type thetaUnion struct {
	sample
	limit      int
	ofSketches bool
}

func (s *thetaUnion) Size() int { return 48 + 8*cap(s.hashes) }

func (s *thetaUnion) trim() {
	slices.Sort(s.hashes)
	below, _ := slices.BinarySearch(s.hashes, s.theta)
	s.hashes = slices.Compact(s.hashes[:below])
	if len(s.hashes) > s.limit {
		s.theta = s.hashes[s.limit]
		s.hashes = s.hashes[:s.limit]
	}
}

func (s *thetaUnion) Add(v *vector.Vector, row int) error {
	if s.ofSketches {
		return s.Merge(v.Str(row))
	}
	var buffer [64]byte
	data := buffer[:0]
	switch v.Layout {
	case vector.Bytes:
		data = function.BytesOf(v.Str(row))
	case vector.List:
		for at, end := v.Range(row); at < end; at++ {
			data = binary.LittleEndian.AppendUint64(data, uint64(v.Elements().Int(at)))[:len(data)+v.Elements().Layout.Width()]
		}
	case vector.Float64:
		data = binary.LittleEndian.AppendUint64(data, vector.FloatBits(vector.At[float64](v, row)))
	default:
		data = binary.LittleEndian.AppendUint64(data, uint64(v.Int(row)))
	}

	if hash, _ := murmur3.SeedSum128(thetaSeed, thetaSeed, data); len(data) > 0 && hash>>1 < s.theta {
		s.hashes = append(s.hashes, hash>>1)
		if len(s.hashes) > 2*s.limit {
			s.trim()
		}
	}
	return nil
}

func (s *thetaUnion) Merge(state string) error {
	other, err := readTheta(state)
	s.join(other)
	return err
}

func (s *thetaUnion) join(other sample) {
	s.theta = min(s.theta, other.theta)
	s.hashes = append(s.hashes, other.hashes...)
	if len(s.hashes) > 2*s.limit {
		s.trim()
	}
}

func (s *thetaUnion) AppendState(dst []byte) ([]byte, error) {
	s.trim()
	return s.append(dst), nil
}

func (s *thetaUnion) Finish(out *vector.Vector) error { return finishAsState(s, out) }

func thetaSize(c *function.Call, arg int) (int, error) {
	size, err := lgSize(c, arg, maxThetaLgSize, "THETA_INVALID_LG_NOM_ENTRIES")
	return 1 << max(size, 0), err
}

func bindThetaAgg(c *function.Call) (plan.Expr, error) {
	limit, err := thetaSize(c, 1)
	if err != nil {
		return nil, err
	}
	if c.Type(0).IsFloating() {
		err = c.ExpectOneOf(0, types.Double)
	} else {
		err = expectExactly(c, "INT, BIGINT, an array of either, FLOAT, DOUBLE, STRING or BINARY",
			types.Int, types.Long, types.Array(types.Int, true), types.Array(types.Long, true), types.String, types.Binary)
	}
	return thetaUnion{limit: limit}.call(c), err
}

func bindThetaUnionAgg(c *function.Call) (plan.Expr, error) {
	limit, err := thetaSize(c, 1)
	if err != nil {
		return nil, err
	}
	if err := c.ExpectOneOf(0, types.Binary); err != nil {
		return nil, err
	}
	return thetaUnion{limit: limit, ofSketches: true}.call(c), nil
}

// call returns the aggregate in which each group starts with a copy of s.
func (s thetaUnion) call(c *function.Call) plan.Expr {
	s.theta = maxTheta
	return aggregate.SketchCall(c, types.Binary, false, func() aggregate.Sketch { return new(s) }, s.limit)
}

func bindThetaPair(combine func(x, y sample) sample) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		return c.Typed(types.Binary, function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			x, err := readTheta(args[0].Str(row))
			if err != nil {
				return nil, err
			}
			y, err := readTheta(args[1].Str(row))
			return combine(x, y).append(dst), err
		}), 0, types.Binary, types.Binary, nil)
	}
}

func bindThetaUnion(c *function.Call) (plan.Expr, error) {
	limit, err := thetaSize(c, 2)
	if err != nil {
		return nil, err
	}
	return bindThetaPair(func(x, y sample) sample {
		union := &thetaUnion{sample: x, limit: limit}
		union.join(y)
		union.trim()
		return union.sample
	})(c)
}

func bindThetaIntersectionAgg(c *function.Call) (plan.Expr, error) {
	err := c.Expect(types.Binary)
	return aggregate.SketchCall(c, types.Binary, false, func() aggregate.Sketch { return &thetaIntersection{} }), err
}

// thetaIntersection is the intersection of sketches. Its theta is 0 before the first.
type thetaIntersection struct{ sample }

func (s *thetaIntersection) Size() int                           { return 32 + 8*cap(s.hashes) }
func (s *thetaIntersection) Add(v *vector.Vector, row int) error { return s.Merge(v.Str(row)) }
func (s *thetaIntersection) Finish(out *vector.Vector) error     { return finishAsState(s, out) }

func (s *thetaIntersection) Merge(state string) error {
	other, err := readTheta(state)
	if s.theta != 0 {
		other = intersection(s.sample, other)
	}
	s.sample = other
	return err
}

func (s *thetaIntersection) AppendState(dst []byte) ([]byte, error) {
	if s.theta == 0 {
		return nil, sparkerr.Runtime.New("THETA_INVALID_INPUT_SKETCH_BUFFER",
			"`theta_intersection_agg` requires at least one sketch that is not NULL.")
	}
	return s.append(dst), nil
}
