package plan

import (
	"math"
	"testing"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

func double(x float64) *Literal { return &Literal{Type: types.Double, Value: x} }

// distinctExprs returns new copies of some expressions, no two of which are equal.
func distinctExprs(x, y *Column) []Expr {
	call := func(variant string, result *types.Type, args ...Expr) Expr {
		return &Call{Fn: &kernel.Scalar{Name: "f", Variant: variant, Type: result}, Args: args}
	}
	lambda := func(body func(p, q *Column) Expr) Expr {
		p, q := x.Fresh(), x.Fresh()
		return &Lambda{Params: []*Column{p, q}, Body: body(p, q)}
	}
	subquery := func(value float64) Expr {
		rows := &vector.Batch{Len: 1, Cols: []*vector.Vector{vector.FromValues(types.Double, value)}}
		return &Subquery{Plan: &Values{Columns: []*Column{x.Fresh()}, Rows: rows}}
	}
	minusZero, list := math.Copysign(0, -1), types.Array(types.Double, true)
	return []Expr{
		x.AsNullable(), y, double(0), double(minusZero), double(math.NaN()), &Literal{Type: types.Double}, &Literal{Type: types.Int},
		&Literal{Type: list, Value: []any{0.0}}, &Literal{Type: list, Value: []any{minusZero}}, &Literal{Type: list, Value: []any{nil}},
		call("", types.Int, x, y), call("", types.Int, y, x), call("", types.Int, x), call("", types.Long, x), call("other", types.Int, x),
		&Logical{Args: []Expr{x, y}}, &Logical{Or: true, Args: []Expr{x, y}}, &Coalesce{Args: []Expr{x, y}, Type: x.Type},
		lambda(func(p, _ *Column) Expr { return p }), lambda(func(_, q *Column) Expr { return q }),
		lambda(func(_, _ *Column) Expr { return x }),
		subquery(0), subquery(minusZero),
	}
}

func TestEqualAndDigestAgree(t *testing.T) {
	x := NewColumn("x", types.Double, false)
	y := NewColumn("x", types.Double, false)
	for i, left := range distinctExprs(x, y) {
		for j, right := range distinctExprs(x, y) {
			equal := Equal(left, right)
			sameDigest := DigestOf(left) == DigestOf(right)
			if equal != (i == j) || sameDigest != (i == j) {
				t.Errorf("%s and %s: equal is %v, and same digest is %v", left, right, equal, sameDigest)
			}
		}
	}
}

func TestVolatileCallsAreEqualOnlyAsWritten(t *testing.T) {
	drawn := func() *Filter {
		return &Filter{Child: &Range{Column: NewColumn("id", types.Long, false)},
			Cond: &Call{Fn: &kernel.Scalar{Name: "coin", Type: types.Boolean, Volatile: true}}}
	}
	first, second := drawn(), drawn()
	if Equal(first.Cond, second.Cond) || DigestOf(first) == DigestOf(second) {
		t.Error("two volatile calls are taken for one")
	}
	if DigestAsWritten(first) != DigestAsWritten(second) {
		t.Error("plans that are written the same way have different digests")
	}
}

func TestUserFunctionWithoutVariantIsAnError(t *testing.T) {
	digest := func() (err error) {
		defer sparkerr.Recover(&err)
		DigestAsWritten(&MapPartitions{Child: &Previous{}, Fn: &kernel.Transform{Name: "f"}})
		return nil
	}
	if err := digest(); sparkerr.Condition(err) != "INTERNAL_ERROR" {
		t.Errorf("got %v, want an internal error", err)
	}
}
