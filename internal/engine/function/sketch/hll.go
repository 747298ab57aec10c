package sketch

import (
	"math"

	"github.com/apache/datasketches-go/hll"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/aggregate"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var falseLiteral = &plan.Literal{Type: types.Boolean, Value: false}

func readHLL(data string) (hll.HllSketch, error) {
	return decodeSafely("HLL", func() (hll.HllSketch, error) { return hll.NewHllSketchFromSlice([]byte(data), true) })
}

func estimateHLL(data string) (int64, error) {
	sketch, err := readHLL(data)
	if err != nil {
		return 0, err
	}
	estimate, err := sketch.GetEstimate()
	return int64(math.Round(estimate)), err
}

func bindHLL(c *function.Call) (plan.Expr, error) {
	size, err := lgSize(c, 1, maxHLLLgSize, "HLL_INVALID_LG_K")
	if err != nil {
		return nil, err
	}
	if err := expectExactly(c, "INT, BIGINT, STRING or BINARY", types.Int, types.Long, types.String, types.Binary); err != nil {
		return nil, err
	}
	return aggregate.SketchCall(c, types.Binary, false, func() aggregate.Sketch { return &hllSketch{lgSize: size} }, size), nil
}

func bindHLLUnionAgg(c *function.Call) (plan.Expr, error) {
	c.Defaults(1, falseLiteral)
	if err := c.ExpectOneOf(0, types.Binary); err != nil {
		return nil, err
	}
	allowsDifferentSizes, err := aggregate.Parameter[bool](c, 1, types.Boolean)
	return aggregate.SketchCall(c, types.Binary, false, func() aggregate.Sketch {
		return &hllSketch{lgSize: defaultLgSize, ofSketches: true, allowsDifferentSizes: allowsDifferentSizes}
	}, allowsDifferentSizes), err
}

func bindHLLUnion(c *function.Call) (plan.Expr, error) {
	c.Defaults(2, falseLiteral)
	return c.Typed(types.Binary, function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
		union := &hllSketch{allowsDifferentSizes: vector.At[bool](args[2], row)}
		for _, arg := range args[:2] {
			if err := union.Merge(arg.Str(row)); err != nil {
				return err
			}
		}
		return union.Finish(out)
	}), 0, types.Binary, types.Binary, types.Boolean)
}

// hllSketch is an HLL sketch of values, or the union of sketches.
type hllSketch struct {
	sketch               hll.HllSketch // nil until it is needed
	lgSize               int
	ofSketches           bool
	allowsDifferentSizes bool
}

func (r *hllSketch) start() (err error) {
	if r.sketch == nil {
		r.sketch, err = hll.NewHllSketch(r.lgSize, hll.TgtHllTypeHll8)
	}
	return err
}

func (r *hllSketch) Size() int {
	if r.sketch == nil {
		return 0
	}
	return r.sketch.GetUpdatableSerializationBytes()
}

func (r *hllSketch) Add(v *vector.Vector, row int) error {
	if r.ofSketches {
		return r.Merge(v.Str(row))
	}
	if err := r.start(); err != nil {
		return err
	}
	if v.Layout == vector.Bytes {
		return r.sketch.UpdateSlice(function.BytesOf(v.Str(row)))
	}
	return r.sketch.UpdateInt64(v.Int(row))
}

func (r *hllSketch) Merge(state string) error {
	other, err := readHLL(state)
	switch {
	case err != nil:
		return err
	case r.sketch == nil:
		r.sketch, err = other.CopyAs(hll.TgtHllTypeHll8)
		return err
	case !r.allowsDifferentSizes && other.GetLgConfigK() != r.sketch.GetLgConfigK():
		return sparkerr.Runtime.New("HLL_UNION_DIFFERENT_LG_K",
			"The sketches have different sizes, %d and %d. Pass true as allowDifferentLgConfigK to merge them at the smaller size.",
			r.sketch.GetLgConfigK(), other.GetLgConfigK())
	}

	union, err := hll.NewUnion(min(r.sketch.GetLgConfigK(), other.GetLgConfigK()))
	for _, sketch := range []hll.HllSketch{r.sketch, other} {
		if err == nil {
			err = union.UpdateSketch(sketch)
		}
	}
	if err == nil {
		r.sketch, err = union.GetResult(hll.TgtHllTypeHll8)
	}
	return err
}

func (r *hllSketch) AppendState(dst []byte) ([]byte, error) {
	if err := r.start(); err != nil {
		return nil, err
	}
	data, err := r.sketch.ToUpdatableSlice()
	return append(dst, data...), err
}

func (r *hllSketch) Finish(out *vector.Vector) error { return finishAsState(r, out) }

func finishAsState(s aggregate.Sketch, out *vector.Vector) error {
	data, err := s.AppendState(nil)
	out.AppendBytes(data)
	return err
}
