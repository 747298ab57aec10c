package aggregate

import (
	"math"
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// Spark's sizes, on which its answers depend.
const (
	pendingValues = 50000
	mostSamples   = 10000
)

// expectMeasurable takes what is kept as a number.
func expectMeasurable(c *function.Call) error {
	switch c.Type(0).Kind {
	case types.KindDate, types.KindTimestamp, types.KindTimestampNTZ:
		return nil
	}
	return expectSummable(c)
}

func bindQuantiles(c *function.Call) (plan.Expr, error) {
	c.Defaults(2, function.IntLiteral(10000))
	if err := expectMeasurable(c); err != nil {
		return nil, err
	}
	if !c.Type(2).IsIntegral() && c.Type(2).Kind != types.KindNull {
		return nil, c.WrongType(2, "an integer")
	}
	f, badFractions := fractionsAt(c, 1)
	accuracy, err := Setting[int64](c, 2, types.Long)
	if badFractions != nil && (err == nil || sparkerr.Condition(badFractions) == sparkerr.UnexpectedInputType) {
		return nil, badFractions
	} else if err != nil {
		return nil, err
	}
	if accuracy <= 0 || accuracy > math.MaxInt32 {
		return nil, c.Mismatch("VALUE_OUT_OF_RANGE", "the accuracy must be between 1 and %d", math.MaxInt32)
	}
	return Sketching(c, f.resultType(c.Type(0)), true, func() Sketch { return &quantiles{asked: &f, slack: 1 / float64(accuracy)} }, f, accuracy), nil
}

// quantiles is Greenwald and Khanna's summary: sorted samples, each of whose rank is known to
// within a fraction of the count.
type quantiles struct {
	asked   *fractions
	slack   float64 // the relative error in rank
	pending []float64
	samples []sample // replaced, and never changed in place
	count   int64    // of the values that the samples stand for
}

type sample struct {
	value float64
	gap   int64 // its least rank, less that of the sample before
	doubt int64 // its greatest rank, less its least
}

func (q *quantiles) Size() int            { return 80 + 8*cap(q.pending) + 24*cap(q.samples) }
func (q *quantiles) band(n int64) float64 { return 2 * q.slack * float64(n) }

func (q *quantiles) Add(v *vector.Vector, row int) error {
	q.pending = append(q.pending, asDouble(v, row))
	if len(q.pending) >= pendingValues {
		q.absorb()
		if len(q.samples) >= mostSamples {
			q.compress()
		}
	}
	return nil
}

func (q *quantiles) absorb() {
	slices.Sort(q.pending)
	nans := 0 // they sort first in Go and last in Spark
	for nans < len(q.pending) && math.IsNaN(q.pending[nans]) {
		nans++
	}
	zeros, _ := slices.BinarySearch(q.pending, 0)
	for next := zeros; next < len(q.pending) && q.pending[next] == 0; next++ {
		if math.Signbit(q.pending[next]) { // in Spark, -0.0 is the lesser
			q.pending[zeros], q.pending[next] = q.pending[next], q.pending[zeros]
			zeros++
		}
	}
	old := q.samples
	merged := make([]sample, 0, len(q.samples)+len(q.pending))
	for i := range q.pending {
		x := q.pending[(i+nans)%len(q.pending)]
		for len(old) > 0 && old[0].value <= x {
			merged, old = append(merged, old[0]), old[1:]
		}
		q.count++
		s := sample{value: x, gap: 1}
		if len(merged) > 0 && (len(old) > 0 || i < len(q.pending)-1) {
			s.doubt = int64(q.band(q.count))
		}
		merged = append(merged, s)
	}
	q.samples, q.pending = append(merged, old...), q.pending[:0]
}

// compress joins neighbours, from the top down, while their ranks stay certain enough.
func (q *quantiles) compress() {
	if len(q.samples) < 2 {
		return
	}
	kept, limit := []sample{q.samples[len(q.samples)-1]}, q.band(q.count)
	for _, s := range slices.Backward(q.samples[1 : len(q.samples)-1]) {
		if top := &kept[len(kept)-1]; float64(s.gap+top.gap+top.doubt) < limit {
			top.gap += s.gap
		} else {
			kept = append(kept, s)
		}
	}
	if q.samples[0].value <= kept[len(kept)-1].value {
		kept = append(kept, q.samples[0])
	}
	slices.Reverse(kept)
	q.samples = kept
}

// settled returns a copy with nothing pending.
func (q quantiles) settled() *quantiles {
	if len(q.pending) > 0 {
		q.absorb()
		q.compress()
		q.pending = nil
	}
	return &q
}

// AppendState gives the samples after one whose gap is the count.
func (q *quantiles) AppendState(dst []byte) ([]byte, error) {
	q = q.settled()
	return append(append(dst, rawBytes([]sample{{gap: q.count}})...), rawBytes(q.samples)...), nil
}

func (q *quantiles) Merge(state string) error {
	*q = *q.settled()
	all := fromRaw[sample](state)
	count := all[0].gap
	theirs := all[1:]
	ours := q.samples
	merged := make([]sample, 0, len(ours)+len(theirs))
	var ourDoubt, theirDoubt int64 // a sample may come after any that the other summary has dropped
	for len(ours) > 0 && len(theirs) > 0 {
		if s := ours[0]; s.value < theirs[0].value {
			s.doubt += ourDoubt
			merged = append(merged, s)
			ours = ours[1:]
			theirDoubt = int64(q.band(q.count))
		} else {
			s = theirs[0]
			s.doubt += theirDoubt
			merged = append(merged, s)
			theirs = theirs[1:]
			ourDoubt = int64(q.band(count))
		}
	}
	q.samples = append(append(merged, ours...), theirs...)
	q.count += count
	if q.count > count {
		q.compress()
	}
	return nil
}

func (q *quantiles) Finish(out *vector.Vector) error {
	q = q.settled()
	q.asked.appendEach(out, q.count == 0, q.query)
	return nil
}

func (q *quantiles) query(fraction float64) float64 {
	if fraction <= q.slack {
		return q.samples[0].value
	}
	var tolerance, lowest int64
	for _, s := range q.samples {
		tolerance = max(tolerance, (s.gap+s.doubt)/2)
	}
	rank := int64(math.Ceil(fraction * float64(q.count)))
	for _, s := range q.samples {
		lowest += s.gap
		if fraction < 1-q.slack && lowest+s.doubt-tolerance <= rank && rank <= lowest+tolerance {
			return s.value
		}
	}
	return q.samples[len(q.samples)-1].value
}
