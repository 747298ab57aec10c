package aggregate

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// fractions is the argument that asks for one percentile, or for an array of them.
type fractions struct {
	values []float64
	array  bool
}

func fractionsAt(c *function.Call, arg int) (f fractions, err error) {
	f.array = c.Type(arg).Kind == types.KindArray
	if !f.array {
		f.values = make([]float64, 1)
		f.values[0], err = Parameter[float64](c, arg, types.Double)
	} else {
		var list []any
		list, err = Parameter[[]any](c, arg, types.Array(types.Double, true))
		for _, value := range list {
			x, _ := value.(float64) // Spark reads a NULL as 0
			f.values = append(f.values, x)
		}
	}
	if err == nil && slices.ContainsFunc(f.values, func(x float64) bool { return !(x >= 0 && x <= 1) }) {
		err = c.Mismatch("VALUE_OUT_OF_RANGE", "a percentage must be between 0 and 1")
	}
	return f, err
}

func (f fractions) resultType(t *types.Type) *types.Type {
	if f.array {
		return types.Array(t, false)
	}
	return t
}

func (f fractions) appendEach(out *vector.Vector, empty bool, value func(fraction float64) float64) {
	switch {
	case empty, len(f.values) == 0:
		out.AppendNull()
	case f.array:
		start := out.Children[0].Len
		for _, fraction := range f.values {
			appendFromDouble(out.Children[0], value(fraction))
		}
		out.EndList(start)
	default:
		appendFromDouble(out, value(f.values[0]))
	}
}

// asDouble returns a number, or the number in which a time or an interval is kept.
func asDouble(v *vector.Vector, row int) float64 {
	switch v.Type.Kind {
	case types.KindDouble:
		return vector.At[float64](v, row)
	case types.KindFloat:
		return float64(vector.At[float32](v, row))
	case types.KindDecimal:
		return v.Decimal(row).Float64(v.Type.Scale)
	default:
		return float64(v.Int(row))
	}
}

func appendFromDouble(out *vector.Vector, x float64) {
	switch {
	case out.Type.Kind == types.KindDecimal:
		if exact, ok := decimal.FromFloat(x, out.Type.Scale, decimal.HalfUp); ok && exact.Fits(out.Type.Precision) {
			out.AppendDecimal(exact)
		} else {
			out.AppendNull()
		}
	case out.Layout == vector.Float64:
		vector.Push(out, x)
	case out.Layout == vector.Float32:
		vector.Push(out, float32(x))
	case out.Layout == vector.Int8:
		vector.Push(out, int8(x))
	case out.Layout == vector.Int16:
		vector.Push(out, int16(x))
	case out.Layout == vector.Int32:
		vector.Push(out, int32(x))
	default:
		vector.Push(out, cast.Saturate(x))
	}
}

// percentile finds exact percentiles among all the values.
type percentile struct {
	fractions
	descending, discrete bool
	roundsDown           bool // see legacyDiscrete
}

func bindMedian(c *function.Call) (plan.Expr, error) {
	return percentile{fractions: fractions{values: []float64{0.5}}}.bind(c)
}

func bindPercentile(c *function.Call) (plan.Expr, error) {
	if c.Type(0).IsNested() {
		return nil, c.WrongType(0, "a number or an interval")
	}
	if len(c.Args) == 2 {
		c.ShowAs(c.Name, "1")
	} else if c.Type(2).Kind == types.KindNull {
		c.SetArg(2, &plan.Literal{Type: types.Long})
	} else if !c.Type(2).IsIntegral() {
		return nil, c.WrongType(2, "an integer")
	}

	f, err := fractionsAt(c, 1)
	if err != nil {
		return nil, err
	}
	c.Args = slices.Delete(slices.Clone(c.Args), 1, 2)
	if frequency, ok := c.Args[len(c.Args)-1].(*plan.Literal); ok && len(c.Args) == 2 && frequency.Value == int32(1) {
		c.Args = c.Args[:1]
	}
	return percentile{fractions: f}.bind(c)
}

var legacyDiscrete = conf.Declare("spark.sql.legacy.percentileDiscCalculation", "false", conf.Bool,
	"percentile_disc rounds its position down, as early releases of Spark did.")

// bindWithin binds percentile_cont and percentile_disc, whose values come from WITHIN GROUP.
func (p percentile) bindWithin(c *function.Call) (plan.Expr, error) {
	key, err := soleKey(c)
	if err != nil {
		return nil, err
	}
	f, err := fractionsAt(c, 0)
	if err != nil {
		return nil, err
	}
	c.Display = func(args []string) string {
		return withinGroup(c.Name+"("+args[0]+")", briefKey(args[1], key.Descending))
	}
	c.Args = []plan.Expr{key.Expr}
	p.fractions = f
	p.descending = key.Descending
	p.roundsDown = p.discrete && legacyDiscrete.In(c.Conf)
	return p.bind(c)
}

func (p percentile) bind(c *function.Call) (plan.Expr, error) {
	if c.Type(0).Kind == types.KindTimestamp {
		return nil, c.WrongType(0, "a number or an interval")
	}
	if err := expectSummable(c); err != nil {
		return nil, err
	}
	t := c.Type(0)
	switch t.Kind { // What lies between two intervals may need all the fields.
	case types.KindYearMonth:
		t = types.YearMonth
	case types.KindDayTime:
		t = types.DayTime
	default:
		t = types.Double
	}
	result := p.resultType(t)
	return bagOf(c, everyRow, kernel.Aggregate{Type: result, Nullable: true, InPasses: p.inPasses(result)}, p.finish, p), nil
}

func (p percentile) finish(ctx *kernel.Context, out *vector.Vector, b *bag, entries []int32) error {
	count, at, err := ranked(ctx.Arena, b, entries)
	if err != nil {
		return err
	}
	p.appendResult(out, count, at)
	return nil
}

// appendResult takes how many values a group has, and a way to find the one of a rank.
func (p percentile) appendResult(out *vector.Vector, count int64, at func(rank int64) float64) {
	value := func(rank float64) float64 {
		if p.descending {
			return at(count - 1 - int64(rank))
		}
		return at(int64(rank))
	}
	p.appendEach(out, count == 0, func(fraction float64) float64 {
		if p.roundsDown {
			return value(math.Floor(float64(count-1) * fraction))
		}
		if p.discrete {
			return value(max(math.Ceil(float64(count)*fraction)-1, 0))
		}
		position := float64(count-1) * fraction
		below := math.Floor(position)
		above := math.Ceil(position)
		low, high := value(below), value(above)
		if low == high {
			return low
		}
		return float64((above-position)*low) + float64((position-below)*high)
	})
}

// ranked returns how many values a group has, and a way to find the one of a rank.
func ranked(a *vector.Arena, b *bag, entries []int32) (count int64, at func(rank int64) float64, _ error) {
	column := b.columns[0]
	if len(b.columns) == 1 {
		values := vector.Alloc[float64](a, len(entries))[:0]
		for _, entry := range entries {
			if x := asDouble(column, int(entry)); !math.IsNaN(x) {
				values = append(values, x)
			}
		}
		return int64(len(entries)), func(rank int64) float64 {
			if rank >= int64(len(values)) {
				return math.NaN()
			}
			return nth(values, int(rank))
		}, nil
	}

	slices.SortFunc(entries, func(x, y int32) int { return vector.Compare(column, int(x), column, int(y)) })
	totals := vector.Alloc[int64](a, len(entries))
	for i, entry := range entries {
		frequency, err := frequencyAt(b.columns[1], int(entry))
		if err != nil {
			return 0, nil, err
		}
		count += frequency
		totals[i] = count
	}
	return count, func(rank int64) float64 {
		return asDouble(column, int(entries[sort.Search(len(totals)-1, func(i int) bool { return totals[i] > rank })]))
	}, nil
}

func frequencyAt(frequencies *vector.Vector, row int) (int64, error) {
	if frequencies.IsNull(row) {
		return 0, nil
	}
	frequency := frequencies.Int(row)
	if frequency < 0 {
		return 0, sparkerr.IllegalArgument.New("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION",
			"The frequency of `percentile` must not be negative, but it is %d.", frequency)
	}
	return frequency, nil
}

// nth returns the value of a rank by quickselect, and sorts if that makes too little progress.
func nth[T cmp.Ordered](values []T, rank int) T {
	const (
		maxRounds = 64 // about twice what halving needs for any slice, so only unlucky pivots use them up
		maxSorted = 12 // so few values are sorted by insertion
	)
	for tries := maxRounds; len(values) > maxSorted && tries > 0; tries-- {
		x := values[len(values)/4]
		y := values[len(values)/2]
		z := values[3*len(values)/4]
		pivot := max(min(x, y), min(max(x, y), z))
		lo := 0
		hi := len(values) - 1
		for lo <= hi {
			for values[lo] < pivot {
				lo++
			}
			for values[hi] > pivot {
				hi--
			}
			if lo <= hi {
				values[lo], values[hi] = values[hi], values[lo]
				lo, hi = lo+1, hi-1
			}
		}
		switch {
		case rank <= hi:
			values = values[:hi+1]
		case rank >= lo:
			values = values[lo:]
			rank -= lo
		default:
			return values[rank]
		}
	}
	slices.Sort(values)
	return values[rank]
}
