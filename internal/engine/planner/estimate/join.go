package estimate

import (
	"math"
	"slices"

	"vonk/internal/engine/plan"
)

// KeyPair is the two sides of an equality.
type KeyPair struct{ Left, Right Column }

// Two columns look like a foreign key and its key if their ranges differ by at most one part in rangeParts, and the count
// of one is less than maxSparseness times that of the other.
const (
	rangeParts    = 20
	maxSparseness = 10
)

// aligned lowers a count that is only an upper bound to the other side's, where both span the same
// range: that is how a foreign key looks when the key it refers to is sparse.
func (k KeyPair) aligned() KeyPair {
	span := k.Left.max - k.Left.min
	difference := math.Abs(k.Left.min-k.Right.min) + math.Abs(k.Left.max-k.Right.max)
	if !k.Left.ranged || !k.Right.ranged || difference > span/rangeParts {
		return k
	}
	lower := func(c *Column, domain float64) {
		if c.guessed && c.Domain > domain && c.Domain < maxSparseness*domain {
			c.Distinct, c.Domain = min(c.Distinct, domain), domain
		}
	}
	lower(&k.Left, k.Right.Domain)
	lower(&k.Right, k.Left.Domain)
	return k
}

// values is how many values the two sides draw from: the smaller domain is assumed to lie in the larger.
// Sides that were filtered are assumed to be independent samples of it, unless they come from the same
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
				product *= values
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

// The least shares of rows that an anti join is assumed to keep, and a residual condition to match.
const (
	antiShare     = 0.4
	residualShare = 0.5
)

func joinProfile(n *plan.Join, left, right *Profile) *Profile {
	leftSet := plan.SetOf(n.Left.Output())
	rightSet := plan.SetOf(n.Right.Output())
	var keys []KeyPair
	var leftKeys, rightKeys, residual []plan.Expr
	for _, cond := range plan.Conjuncts(n.Cond) {
		if l, r, ok := Equality(cond, leftSet, rightSet); ok {
			keys = append(keys, KeyPair{left.Column(l), right.Column(r)})
			leftKeys = append(leftKeys, l)
			rightKeys = append(rightKeys, r)
		} else {
			residual = append(residual, cond)
		}
	}

	onKeys := KeySelectivity(keys)
	onRest := Combine(left, right).Selectivity(plan.And(residual...))
	pairs := left.Rows * right.Rows * onKeys * onRest
	// matchedBy is the share of one side's rows that have a match on the other.
	matchedBy := func(other *Profile, otherKeys []plan.Expr) float64 {
		return min(other.Groups(otherKeys)*onKeys, 1) * max(onRest, residualShare)
	}

	var out *Profile
	switch n.Type {
	case plan.Existence:
		return left
	case plan.LeftAnti:
		return left.resized(left.Rows * max(1-matchedBy(right, rightKeys), antiShare))
	case plan.LeftSemi:
		out = left.resized(left.Rows * matchedBy(right, rightKeys))
	case plan.Inner:
		matchedLeft := left.resized(min(pairs, left.Rows*matchedBy(right, rightKeys)))
		matchedRight := right.resized(min(pairs, right.Rows*matchedBy(left, leftKeys)))
		out = Combine(matchedLeft, matchedRight)
		out.Rows = min(max(pairs, 1), maxRows)
	default:
		out = Combine(left, right)
		out.Rows = min(outerJoinRows(n.Type, pairs, left.Rows, right.Rows), maxRows)
		return out
	}
	for i, key := range keys {
		key = key.aligned()
		out.keepMatching(leftKeys[i], key)
		out.keepMatching(rightKeys[i], key)
	}
	return out
}

// outerJoinRows returns the rows of an outer join: the pairs that match, but at least all rows of a side that it keeps.
func outerJoinRows(t plan.JoinType, pairs, left, right float64) float64 {
	switch t {
	case plan.LeftSingle:
		return left
	case plan.LeftOuter:
		return max(pairs, left)
	case plan.RightOuter:
		return max(pairs, right)
	default:
		return max(pairs, left, right)
	}
}

// keepMatching narrows one side of a key, if it is a bare column of p, to the values that both sides have.
func (p *Profile) keepMatching(side plan.Expr, key KeyPair) {
	bare, ok := side.(*plan.Column)
	if !ok {
		return
	}
	if col, ok := p.columns[bare.ID]; ok {
		col.Distinct = min(col.Distinct, key.Left.Distinct, key.Right.Distinct)
		col.Domain = min(key.Left.Domain, key.Right.Domain)
		col.nulls = 0
		p.columns[bare.ID] = col
	}
}
