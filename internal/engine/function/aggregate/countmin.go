package aggregate

import (
	"encoding/binary"
	"math"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/java/murmur3"
	javarandom "vonk/internal/engine/java/random"
	"vonk/internal/engine/plan"
)

// maxCounters bounds a sketch at 1 GiB.
const maxCounters = 1 << 27

func bindCountMin(c *function.Call) (plan.Expr, error) {
	if t := c.Type(0); !t.IsIntegral() && !t.IsStringOrBinary() {
		return nil, c.WrongType(0, "an integer, a STRING or a BINARY")
	}
	epsilon, err := Parameter[float64](c, 1, types.Double)
	if err != nil {
		return nil, err
	}

	confidence, err := Parameter[float64](c, 2, types.Double)
	if err != nil {
		return nil, err
	}
	seed, err := Parameter[int64](c, 3, types.Long)
	if err != nil {
		return nil, err
	}

	width := math.Ceil(2 / epsilon)
	depth := math.Ceil(-math.Log1p(-confidence) / math.Ln2)
	if !(width >= 1 && depth >= 1 && width*depth <= maxCounters) {
		return nil, c.Mismatch("VALUE_OUT_OF_RANGE",
			"epsilon must be positive and the confidence between 0 and 1, and together they must need at most %d counters", maxCounters)
	}

	factors := make([]int64, int(depth))
	r := javarandom.NewJava(int64(int32(seed)))
	for i := range factors {
		factors[i] = int64(r.IntN(math.MaxInt32))
	}
	return SketchCall(c, types.Binary, false, func() Sketch {
		return &countMin{factors: factors, width: int32(width), counts: make([]int64, 1+int(width*depth))}
	}, epsilon, confidence, seed), nil
}

// countMin is Cormode and Muthukrishnan's sketch, hashed and laid out as Spark's CountMinSketch reads it.
type countMin struct {
	factors []int64 // of the hash of each row of counters
	width   int32
	counts  []int64 // the total, and then the rows
}

func (s *countMin) Size() int { return 8 * len(s.counts) }

func (s *countMin) Add(v *vector.Vector, row int) error {
	var first, second int32
	if v.Layout == vector.Bytes {
		first = murmur3.Bytes(v.Str(row), 0)
		second = murmur3.Bytes(v.Str(row), first)
	}
	s.counts[0]++
	for i, factor := range s.factors {
		h := first + int32(i)*second
		if v.Layout != vector.Bytes {
			product := factor * v.Int(row)
			h = int32((product + product>>32) & math.MaxInt32)
		}
		h %= s.width
		s.counts[1+i*int(s.width)+int(max(h, -h))]++
	}
	return nil
}

func (s *countMin) AppendState(dst []byte) ([]byte, error) {
	return append(dst, rawBytes(s.counts)...), nil
}

func (s *countMin) Merge(state string) error {
	for i, count := range fromRaw[int64](state) {
		s.counts[i] += count
	}
	return nil
}

func (s *countMin) Finish(out *vector.Vector) (err error) {
	const version int32 = 1
	var data []byte
	for _, part := range []any{version, s.counts[0], int32(len(s.factors)), s.width, s.factors, s.counts[1:]} {
		if data, err = binary.Append(data, binary.BigEndian, part); err != nil {
			return err
		}
	}
	out.AppendBytes(data)
	return nil
}
