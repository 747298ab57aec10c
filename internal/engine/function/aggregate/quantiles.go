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
	pendingValues   = 50000
	maxSamples      = 10000
	defaultAccuracy = 10000
)

// expectMeasurable accepts every type that is stored as a number.
func expectMeasurable(c *function.Call) error {
	if c.Type(0).IsDatetime() {
		return nil
	}
	return expectSummable(c)
}

func bindQuantiles(c *function.Call) (plan.Expr, error) {
	c.Defaults(2, function.IntLiteral(defaultAccuracy))
	if err := expectMeasurable(c); err != nil {
		return nil, err
	}
	if !c.Type(2).IsIntegral() && c.Type(2).Kind != types.KindNull {
		return nil, c.WrongType(2, "an integer")
	}

	f, badFractions := fractionsAt(c, 1)
	accuracy, err := Parameter[int64](c, 2, types.Long)
	if badFractions != nil && (err == nil || sparkerr.Condition(badFractions) == sparkerr.UnexpectedInputType) {
		return nil, badFractions
	} else if err != nil {
		return nil, err
	}
	if accuracy <= 0 || accuracy > math.MaxInt32 {
		return nil, c.Mismatch("VALUE_OUT_OF_RANGE", "the accuracy must be between 1 and %d", math.MaxInt32)
	}
	newQuantiles := func() Sketch { return &quantiles{fractions: &f, relativeError: 1 / float64(accuracy)} }
	return SketchCall(c, f.resultType(c.Type(0)), true, newQuantiles, f, accuracy), nil
}

// quantiles is Greenwald and Khanna's summary: sorted samples, each of whose rank is known to
// within a fraction of the count. The ranks add up from the left:
//
//	value      3   8     20
//	gap        1   4     5
//	rankRange  0   2     0
//	rank       1   5..7  10
type quantiles struct {
	fractions     *fractions
	relativeError float64 // in rank
	pending       []float64
	samples       []sample // replaced, and never changed in place
	count         int64    // of the values that the samples stand for
}

type sample struct {
	value     float64
	gap       int64 // its least rank, less that of the sample before
	rankRange int64 // its greatest rank, less its least
}

func (q *quantiles) Size() int            { return 80 + 8*cap(q.pending) + 24*cap(q.samples) }
func (q *quantiles) band(n int64) float64 { return 2 * q.relativeError * float64(n) }

func (q *quantiles) Add(v *vector.Vector, row int) error {
	q.pending = append(q.pending, asDouble(v, row))
	if len(q.pending) >= pendingValues {
		q.insertPending()
		if len(q.samples) >= maxSamples {
			q.compress()
		}
	}
	return nil
}

func (q *quantiles) insertPending() {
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
			merged = append(merged, old[0])
			old = old[1:]
		}
		q.count++
		s := sample{value: x, gap: 1}
		if len(merged) > 0 && (len(old) > 0 || i < len(q.pending)-1) {
			s.rankRange = int64(q.band(q.count))
		}
		merged = append(merged, s)
	}
	q.samples = append(merged, old...)
	q.pending = q.pending[:0]
}

// compress joins neighbours, from the top down, while their ranks stay certain enough.
func (q *quantiles) compress() {
	if len(q.samples) < 2 {
		return
	}
	kept := []sample{q.samples[len(q.samples)-1]}
	limit := q.band(q.count)
	for _, s := range slices.Backward(q.samples[1 : len(q.samples)-1]) {
		if top := &kept[len(kept)-1]; float64(s.gap+top.gap+top.rankRange) < limit {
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

// withoutPending returns a copy with nothing pending.
func (q quantiles) withoutPending() *quantiles {
	if len(q.pending) > 0 {
		q.insertPending()
		q.compress()
		q.pending = nil
	}
	return &q
}

// AppendState gives the samples after one whose gap is the count.
func (q *quantiles) AppendState(dst []byte) ([]byte, error) {
	q = q.withoutPending()
	return append(append(dst, rawBytes([]sample{{gap: q.count}})...), rawBytes(q.samples)...), nil
}

func (q *quantiles) Merge(state string) error {
	*q = *q.withoutPending()
	all := fromRaw[sample](state)
	count := all[0].gap
	theirs := all[1:]
	ours := q.samples
	merged := make([]sample, 0, len(ours)+len(theirs))
	var ourRange, theirRange int64 // a sample may come after any that the other summary has dropped
	for len(ours) > 0 && len(theirs) > 0 {
		if s := ours[0]; s.value < theirs[0].value {
			s.rankRange += ourRange
			merged = append(merged, s)
			ours = ours[1:]
			theirRange = int64(q.band(q.count))
		} else {
			s = theirs[0]
			s.rankRange += theirRange
			merged = append(merged, s)
			theirs = theirs[1:]
			ourRange = int64(q.band(count))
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
	q = q.withoutPending()
	q.fractions.appendEach(out, q.count == 0, q.query)
	return nil
}

func (q *quantiles) query(fraction float64) float64 {
	if fraction <= q.relativeError {
		return q.samples[0].value
	}
	var tolerance, lowest int64
	for _, s := range q.samples {
		tolerance = max(tolerance, (s.gap+s.rankRange)/2)
	}
	rank := int64(math.Ceil(fraction * float64(q.count)))
	for _, s := range q.samples {
		lowest += s.gap
		if fraction < 1-q.relativeError && lowest+s.rankRange-tolerance <= rank && rank <= lowest+tolerance {
			return s.value
		}
	}
	return q.samples[len(q.samples)-1].value
}
