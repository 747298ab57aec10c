package estimate

import (
	"maps"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
)

// The shares of rows that pass a test of which nothing better is known.
const (
	booleanShare    = 0.5  // a boolean that is not a call, such as a column
	unknownShare    = 0.25 // a call of any other function
	equalShare      = 0.05 // = with a constant, and the least for a NOT
	maxInListShare  = 0.5  // IN, however long its list
	patternShare    = 0.1  // LIKE and its relatives
	inequalityShare = 1.0 / 3
	nullShare       = 0.05 // the least for IS NULL
	smallestShare   = 1e-9 // keeps a product of shares above zero
)

// alternativesShare is the least that an OR is assumed to keep. Its branches are made of many tests,
// which are chosen to go together, and parts of it have often been applied below already.
const alternativesShare = 0.02

// Filter returns the profile of the rows for which cond is true.
func (p *Profile) Filter(cond plan.Expr) *Profile {
	share, narrowed := p.narrow(cond)
	out := p.resized(p.Rows * share)
	for id, col := range narrowed {
		col.Distinct = max(min(col.Distinct, out.Column(&plan.Column{ID: id}).Distinct), 1)
		out.columns[id] = col
	}
	return out
}

// Selectivity returns the share of rows for which cond is true.
func (p *Profile) Selectivity(cond plan.Expr) float64 {
	share, _ := p.narrow(cond)
	return share
}

type columns = map[plan.ColumnID]Column

// narrow is Selectivity that also returns what becomes of the columns that cond tests. Each conjunct sees the effect of
// those before it, so that two bounds on a column make one range.
func (p *Profile) narrow(cond plan.Expr) (float64, columns) {
	share := 1.0
	narrowed := columns{}
	for _, part := range plan.Conjuncts(cond) {
		share *= p.test(part, narrowed)
	}
	return min(max(share, smallestShare), 1), narrowed
}

// test returns the share of rows that pass one condition, and records in narrowed what that leaves of its column.
func (p *Profile) test(cond plan.Expr, narrowed columns) float64 {
	switch cond := cond.(type) {
	case *plan.Literal:
		if cond.Value == true {
			return 1
		}
		return 0
	case *plan.Logical:
		if !cond.Or {
			share := 1.0
			inner := maps.Clone(narrowed)
			for _, arg := range cond.Args {
				share *= p.test(arg, inner)
			}
			return share
		}
		fails := 1.0
		for _, arg := range cond.Args {
			fails *= 1 - p.test(arg, maps.Clone(narrowed))
		}
		return max(1-fails, alternativesShare)
	case *plan.Call:
		return p.testCall(cond, narrowed)
	}
	return booleanShare
}

func (p *Profile) testCall(call *plan.Call, narrowed columns) float64 {
	switch call.Fn.Op {
	case kernel.OpNot:
		return max(1-p.test(call.Args[0], maps.Clone(narrowed)), equalShare)
	case kernel.OpLike, kernel.OpStartsWith, kernel.OpEndsWith, kernel.OpContains, kernel.OpRegexLike:
		return patternShare
	case kernel.OpIsNull, kernel.OpIsNotNull, kernel.OpIn,
		kernel.OpEqual, kernel.OpNullSafeEqual, kernel.OpLess, kernel.OpLessOrEqual, kernel.OpGreater, kernel.OpGreaterOrEqual:
		return p.testComparison(call, narrowed)
	default:
		return unknownShare
	}
}

// testComparison estimates a call that compares its first argument with the others, or with NULL.
func (p *Profile) testComparison(call *plan.Call, narrowed columns) float64 {
	op := call.Fn.Op
	subject, others := call.Args[0], call.Args[1:]
	if _, ok := subject.(*plan.Literal); ok && op.IsComparison() {
		subject = others[0]
		others = call.Args[:1]
		op = op.Mirrored()
	}

	col := p.Column(subject)
	if bare, ok := subject.(*plan.Column); ok {
		if seen, ok := narrowed[bare.ID]; ok {
			col = seen
		}
		defer func() { narrowed[bare.ID] = col }()
	}

	present := 1 - col.nulls
	switch op {
	case kernel.OpIsNull:
		return max(col.nulls, nullShare)
	case kernel.OpIsNotNull:
		col.nulls = 0
		return present
	case kernel.OpIn, kernel.OpEqual, kernel.OpNullSafeEqual:
		if other := p.Column(others[0]); other.Domain > 1 && len(others) == 1 {
			return KeySelectivity([]KeyPair{{col, other}})
		}
		return present * col.keepValues(float64(len(others)))
	default:
		bound := p.Column(others[0])
		if !col.ranged || !bound.ranged || bound.min != bound.max {
			return inequalityShare
		}
		return present * col.keepRange(op, bound.min, step(subject.DataType()))
	}
}

// keepValues narrows c to a number of its values, and returns the share of rows that have them.
func (c *Column) keepValues(count float64) float64 {
	share := count / c.Domain
	if c.guessed && !c.ranged {
		share = max(share, min(count*equalShare, maxInListShare))
	}
	c.Distinct, c.Domain = min(c.Distinct, count), min(c.Domain, count)
	c.nulls = 0
	c.guessed = false
	return min(share, 1)
}

// keepRange narrows c to the values for which "value op bound" holds, and returns their share.
func (c *Column) keepRange(op kernel.Op, bound, step float64) float64 {
	lo, hi := c.min, c.max
	switch op {
	case kernel.OpLess:
		hi = min(hi, bound-step)
	case kernel.OpLessOrEqual:
		hi = min(hi, bound)
	case kernel.OpGreater:
		lo = max(lo, bound+step)
	default:
		lo = max(lo, bound)
	}
	if lo > hi {
		return 0
	}
	share := 1.0
	if c.max > c.min {
		share = max((hi-lo+step)/(c.max-c.min+step), 1/c.Domain)
	}
	c.min, c.max = lo, hi
	c.nulls = 0
	c.Distinct, c.Domain = max(c.Distinct*share, 1), max(c.Domain*share, 1)
	return share
}
