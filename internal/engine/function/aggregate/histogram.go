package aggregate

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	javarandom "vonk/internal/engine/java/random"
	"vonk/internal/engine/plan"
)

// tieSeed is Spark's, so that equally near bins are joined as they are there.
const tieSeed = 31183

func bindHistogram(c *function.Call) (plan.Expr, error) {
	if err := expectMeasurable(c); err != nil {
		return nil, err
	}
	limit, err := Parameter[int32](c, 1, types.Int)
	if err != nil {
		return nil, err
	}
	if limit < 2 {
		return nil, c.Mismatch("VALUE_OUT_OF_RANGE", "the number of bins must be at least 2")
	}
	binType := types.Struct(
		types.Field{Name: "x", Type: c.Type(0), Nullable: true},
		types.Field{Name: "y", Type: types.Double, Nullable: true},
	)
	newHistogram := func() Sketch { return &histogram{limit: int(limit), ties: javarandom.NewJava(tieSeed)} }
	return SketchCall(c, types.Array(binType, true), true, newHistogram, limit), nil
}

// histogram is Ben-Haim and Tom-Tov's: when there are too many bins, the nearest two become one.
type histogram struct {
	limit int
	bins  []bin
	ties  *javarandom.Generator
}

type bin struct{ center, height float64 }

func byCenter(x, y bin) int { return totalOrder(x.center, y.center) }

// find searches as Spark does, whose comparisons make it stop at a NaN and never equal one.
func (h *histogram) find(x float64) (at int, found bool) {
	for lo, hi := 0, len(h.bins); lo < hi; {
		switch at = (lo + hi) / 2; {
		case h.bins[at].center > x:
			hi = at
		case h.bins[at].center < x:
			at++
			lo = at
		default:
			return at, h.bins[at].center == x
		}
	}
	return at, false
}

func (h *histogram) Size() int { return 64 + 16*cap(h.bins) }

func (h *histogram) Add(v *vector.Vector, row int) error {
	b := bin{asDouble(v, row), 1}
	if at, found := h.find(b.center); found {
		h.bins[at].height++
	} else {
		h.bins = slices.Insert(h.bins, at, b)
		h.trim()
	}
	return nil
}

func (h *histogram) trim() {
	for len(h.bins) > h.limit {
		at := 0
		nearest := h.bins[1].center - h.bins[0].center
		tied := 1.0
		for i := 1; i < len(h.bins)-1; i++ {
			switch distance := h.bins[i+1].center - h.bins[i].center; {
			case distance < nearest:
				at = i
				nearest = distance
				tied = 1
			case distance == nearest:
				tied++
				if h.ties.Float64() <= 1/tied {
					at = i
				}
			}
		}
		x, y := h.bins[at], h.bins[at+1]
		height := x.height + y.height
		h.bins[at] = bin{x.center*(x.height/height) + y.center/height*y.height, height}
		h.bins = slices.Delete(h.bins, at+1, at+2)
	}
}

func (h *histogram) AppendState(dst []byte) ([]byte, error) {
	return append(dst, rawBytes(h.bins)...), nil
}

func (h *histogram) Merge(state string) error {
	first := len(h.bins) == 0
	h.bins = append(h.bins, fromRaw[bin](state)...)
	if !first {
		slices.SortStableFunc(h.bins, byCenter)
		h.trim()
	}
	return nil
}

func (h *histogram) Finish(out *vector.Vector) error {
	if len(h.bins) == 0 {
		out.AppendNull()
		return nil
	}
	bins := out.Children[0]
	start := bins.Len
	for _, b := range h.bins {
		appendFromDouble(bins.Children[0], b.center)
		vector.Push(bins.Children[1], b.height)
		bins.EndStruct()
	}
	out.EndList(start)
	return nil
}
