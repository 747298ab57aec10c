package estimate

import (
	"math"
	"slices"

	"vonk/internal/engine/plan"
)

// KeyPair is the two sides of an equality.
type KeyPair struct{ Left, Right Column }

// aligned lowers a count that is only an upper bound to the other side's, where both span the same
// range: that is how a foreign key looks when the key it refers to is sparse.
func (k KeyPair) aligned() KeyPair {
	span := k.Left.max - k.Left.min
	if !k.Left.ranged || !k.Right.ranged || math.Abs(k.Left.min-k.Right.min)+math.Abs(k.Left.max-k.Right.max) > span/20 {
		return k
	}
	lower := func(c *Column, domain float64) {
		if c.guessed && c.Domain > domain && c.Domain < 10*domain {
			c.Distinct, c.Domain = min(c.Distinct, domain), domain
		}
	}
	lower(&k.Left, k.Right.Domain)
	lower(&k.Right, k.Left.Domain)
	return k
}

// values is how many values the two sides draw from: the smaller domain is taken to lie in the larger.
// Sides that were filtered are taken to be independent samples of it, unless they come from the same
// stored column: a table is joined with itself to find related rows.
func (k KeyPair) values() float64 {
	if k.Left.stored != "" && k.Left.stored == k.Right.stored {
		return max(k.Left.Distinct, k.Right.Distinct)
	}
	k = k.aligned()
	return max(k.Left.Distinct, k.Right.Distinct, min(k.Left.Domain, k.Right.Domain))
}

// KeySelectivity returns the share of all pairs of rows in which every key is equal.
func KeySelectivity(keys []KeyPair) float64 {
	var factors []float64
	counted := make([]bool, len(keys))
	for i, key := range keys {
		if counted[i] {
			continue
		}
		// Several keys between the same two tables are one composite key, of the smaller table.
		product, largest := 1.0, 1.0
		for j := i; j < len(keys); j++ {
			if keys[j].Left.origin == key.Left.origin && keys[j].Right.origin == key.Right.origin {
				values := keys[j].values()
				counted[j] = true
				product = product * values
				largest = max(largest, values)
			}
		}
		for _, table := range []*origin{key.Left.origin, key.Right.origin} {
			if table != nil {
				product = min(product, table.rows)
			}
		}
		factors = append(factors, max(product, largest))
	}
	// Keys between different tables are seldom independent, so each counts half as much as the one before.
	slices.Sort(factors)
	total := 1.0
	for _, factor := range factors {
		total = math.Sqrt(total) * factor
	}
	return 1 / min(total, maxRows)
}

// Equality returns the sides of a condition that equates an expression of the left columns with one
// of the right columns.
func Equality(cond plan.Expr, left, right plan.ColumnSet) (l, r plan.Expr, ok bool) {
	call, ok := cond.(*plan.Call)
	if !ok || !call.Fn.Op.IsEquality() {
		return nil, nil, false
	}
	within := func(e plan.Expr, side plan.ColumnSet) bool { return len(plan.Free(e)) > 0 && side.Covers(e) }
	l, r = call.Args[0], call.Args[1]
	if !within(l, left) {
		l, r = r, l
	}
	return l, r, within(l, left) && within(r, right)
}

// The least shares of rows that an anti join is taken to keep, and a residual condition to match.
const (
	antiShare     = 0.4
	residualShare = 0.5
)

func joinProfile(n *plan.Join, left, right *Profile) *Profile {
	leftSet := plan.SetOf(n.Left.Output())
	rightSet := plan.SetOf(n.Right.Output())
	var keys []KeyPair
	var keyExprs [][2]plan.Expr
	var residual []plan.Expr
	for _, cond := range plan.Conjuncts(n.Cond) {
		if l, r, ok := Equality(cond, leftSet, rightSet); ok {
			keys = append(keys, KeyPair{left.Column(l), right.Column(r)})
			keyExprs = append(keyExprs, [2]plan.Expr{l, r})
		} else {
			residual = append(residual, cond)
		}
	}
	onKeys := KeySelectivity(keys)
	onRest := Combine(left, right).Selectivity(plan.And(residual...))
	rows := left.Rows * right.Rows * onKeys * onRest
	// matched is the share of one side's rows that find a partner on the other.
	matched := func(other *Profile, side int) float64 {
		exprs := make([]plan.Expr, len(keyExprs))
		for i := range exprs {
			exprs[i] = keyExprs[i][side]
		}
		return min(other.Groups(exprs)*onKeys, 1) * max(onRest, residualShare)
	}

	var out *Profile
	switch n.Type {
	case plan.Existence:
		return left
	case plan.LeftAnti:
		return left.resized(left.Rows * max(1-matched(right, 1), antiShare))
	case plan.LeftSemi:
		out = left.resized(left.Rows * matched(right, 1))
	case plan.Inner:
		out = Combine(left.resized(min(rows, left.Rows*matched(right, 1))), right.resized(min(rows, right.Rows*matched(left, 0))))
		out.Rows = min(max(rows, 1), maxRows)
	default:
		out = Combine(left, right)
		out.Rows = min(map[plan.JoinType]float64{
			plan.LeftSingle: left.Rows, plan.LeftOuter: max(rows, left.Rows),
			plan.RightOuter: max(rows, right.Rows), plan.FullOuter: max(rows, left.Rows, right.Rows),
		}[n.Type], maxRows)
		return out
	}
	for i, key := range keys {
		key = key.aligned()
		for _, e := range keyExprs[i] {
			if bare, ok := e.(*plan.Column); ok {
				if col, ok := out.columns[bare.ID]; ok {
					col.Distinct = min(col.Distinct, key.Left.Distinct, key.Right.Distinct)
					col.Domain, col.nulls = min(key.Left.Domain, key.Right.Domain), 0
					out.columns[bare.ID] = col
				}
			}
		}
	}
	return out
}
