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
	most, err := Setting[int32](c, 1, types.Int)
	if err != nil {
		return nil, err
	}
	if most < 2 {
		return nil, c.Mismatch("VALUE_OUT_OF_RANGE", "there must be 2 or more bins")
	}
	result := types.Struct(types.Field{Name: "x", Type: c.Type(0), Nullable: true}, types.Field{Name: "y", Type: types.Double, Nullable: true})
	return Sketching(c, types.Array(result, true), true, func() Sketch { return &histogram{most: int(most), ties: javarandom.NewJava(tieSeed)} }, most), nil
}

// histogram is Ben-Haim and Tom-Tov's: when there are too many bins, the nearest two become one.
type histogram struct {
	most int
	bins []bin
	ties *javarandom.Generator
}

type bin struct{ centre, height float64 }

func byCentre(x, y bin) int { return totalOrder(x.centre, y.centre) }

// find searches as Spark does, whose comparisons make it stop at a NaN and never equal one.
func (h *histogram) find(x float64) (at int, found bool) {
	for lo, hi := 0, len(h.bins); lo < hi; {
		switch at = (lo + hi) / 2; {
		case h.bins[at].centre > x:
			hi = at
		case h.bins[at].centre < x:
			at++
			lo = at
		default:
			return at, h.bins[at].centre == x
		}
	}
	return at, false
}

func (h *histogram) Size() int { return 64 + 16*cap(h.bins) }

func (h *histogram) Add(v *vector.Vector, row int) error {
	b := bin{asDouble(v, row), 1}
	if at, found := h.find(b.centre); found {
		h.bins[at].height++
	} else {
		h.bins = slices.Insert(h.bins, at, b)
		h.trim()
	}
	return nil
}

func (h *histogram) trim() {
	for len(h.bins) > h.most {
		at := 0
		nearest := h.bins[1].centre - h.bins[0].centre
		tied := 1.0
		for i := 1; i < len(h.bins)-1; i++ {
			switch distance := h.bins[i+1].centre - h.bins[i].centre; {
			case distance < nearest:
				at, nearest, tied = i, distance, 1
			case distance == nearest:
				tied++
				if h.ties.Float64() <= 1/tied {
					at = i
				}
			}
		}
		x, y := h.bins[at], h.bins[at+1]
		height := x.height + y.height
		h.bins[at] = bin{x.centre*(x.height/height) + y.centre/height*y.height, height}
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
		slices.SortStableFunc(h.bins, byCentre)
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
		appendFromDouble(bins.Children[0], b.centre)
		vector.Push(bins.Children[1], b.height)
		bins.EndStruct()
	}
	out.EndList(start)
	return nil
}
