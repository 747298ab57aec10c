package files

import (
	"cmp"
	"slices"
	"strings"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/table"
)

// Bounds is what is known of a column in some rows. The zero value knows nothing.
type Bounds struct {
	// Min and Max, unless nil, enclose every value in Spark's order, in which NaN is greatest. They
	// need not occur themselves.
	Min, Max          any
	NoNulls, AllNulls bool
}

// Exactly returns the bounds of rows that all have one value, which may be nil.
func Exactly(value any) Bounds {
	return Bounds{Min: value, Max: value, NoNulls: value != nil, AllNulls: value == nil}
}

// MayMatch is false only if no row within the bounds passes all the filters.
func MayMatch(filters []table.Filter, boundsOf func(table.Filter) Bounds) bool {
	for _, filter := range filters {
		if !mayMatch(filter, boundsOf) {
			return false
		}
	}
	return true
}

func mayMatch(f table.Filter, boundsOf func(table.Filter) Bounds) bool {
	switch f.Op {
	case table.And:
		return MayMatch(f.Operands, boundsOf)
	case table.Or:
		return slices.ContainsFunc(f.Operands, func(operand table.Filter) bool { return mayMatch(operand, boundsOf) })
	case table.Not:
		// Only if all values are equal does a match of the operand rule out a match of its negation.
		b := boundsOf(f.Operands[0])
		return !b.AllNulls && (!b.isSingleValue() || !mayMatch(f.Operands[0], boundsOf))
	case table.IsNull:
		return !boundsOf(f).NoNulls
	default:
		b := boundsOf(f)
		return !b.AllNulls && b.valuesMayMatch(f)
	}
}

// valuesMayMatch is mayMatch for the values that are not NULL.
func (b Bounds) valuesMayMatch(f table.Filter) bool {
	switch f.Op {
	case table.EqualTo, table.In:
		return slices.ContainsFunc(f.Values, b.encloses)
	case table.LessThan:
		return b.Min == nil || Compare(b.Min, f.Values[0]) < 0
	case table.LessThanOrEqual:
		return b.Min == nil || Compare(b.Min, f.Values[0]) <= 0
	case table.GreaterThan:
		return b.Max == nil || Compare(b.Max, f.Values[0]) > 0
	case table.GreaterThanOrEqual:
		return b.Max == nil || Compare(b.Max, f.Values[0]) >= 0
	case table.StringStartsWith:
		prefix := f.Values[0].(string)
		low, _ := b.Min.(string)
		return low[:min(len(low), len(prefix))] <= prefix && (b.Max == nil || b.Max.(string) >= prefix)
	case table.StringEndsWith:
		return !b.isSingleValue() || strings.HasSuffix(b.Min.(string), f.Values[0].(string))
	case table.StringContains:
		return !b.isSingleValue() || strings.Contains(b.Min.(string), f.Values[0].(string))
	default:
		return true
	}
}

// isSingleValue reports whether all values that are not NULL are equal.
func (b Bounds) isSingleValue() bool {
	return b.Min != nil && b.Max != nil && Compare(b.Min, b.Max) == 0
}

func (b Bounds) encloses(value any) bool {
	return (b.Min == nil || Compare(b.Min, value) <= 0) && (b.Max == nil || Compare(b.Max, value) >= 0)
}

// Compare orders two literals of one type that is not nested.
func Compare(x, y any) int {
	switch x := x.(type) {
	case bool:
		switch {
		case x == y.(bool):
			return 0
		case x:
			return 1
		}
		return -1
	case int8:
		return cmp.Compare(x, y.(int8))
	case int16:
		return cmp.Compare(x, y.(int16))
	case int32:
		return cmp.Compare(x, y.(int32))
	case int64:
		return cmp.Compare(x, y.(int64))
	case float32:
		return vector.CompareFloats(x, y.(float32))
	case float64:
		return vector.CompareFloats(x, y.(float64))
	case decimal.Int128:
		return x.Cmp(y.(decimal.Int128))
	}
	return strings.Compare(x.(string), y.(string))
}

// Tests returns the filters on single columns that a filter is made of.
func Tests(f table.Filter) []table.Filter {
	if len(f.Operands) == 0 {
		return []table.Filter{f}
	}
	var tests []table.Filter
	for _, operand := range f.Operands {
		tests = append(tests, Tests(operand)...)
	}
	return tests
}
