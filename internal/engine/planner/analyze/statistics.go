package analyze

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

func (a *analyzer) crosstab(r *ast.Crosstab) *relation {
	input := a.relation(r.Input)
	text := func(name string) plan.Expr {
		e := a.env.Cast(a.column(input, name).expr, types.String)
		if !e.IsNullable() {
			return e
		}
		return &plan.Case{When: []plan.Expr{a.apply("isnull", e)}, Then: []plan.Expr{function.TextLiteral("null")}, Else: e, Type: types.String}
	}
	key := value{expr: text(r.Left)}.as(r.Left + "_" + r.Right)
	column := value{expr: a.apply("replace", text(r.Right), function.TextLiteral("`"), function.TextLiteral(""))}.as(r.Right)
	count := value{expr: a.apply("count", function.IntLiteral(1))}.as("count")
	counts := a.spread(input, []value{key}, column, a.casesInData(input, column), []value{count})
	return a.changeColumns(counts, func(col *plan.Column) plan.Expr {
		if col.Type.Kind != types.KindLong {
			return nil
		}
		return a.apply("coalesce", col, longLiteral(0))
	})
}

func (a *analyzer) corr(r *ast.Corr) *relation {
	if r.Method != "" && !strings.EqualFold(r.Method, "pearson") {
		illegal("The only method of correlation is pearson, not %q.", r.Method)
	}
	return a.pairStatistic(a.relation(r.Input), "corr", r.Left, r.Right, math.NaN())
}

// pairStatistic computes an aggregate of two columns, in which NULL counts as 0.
func (a *analyzer) pairStatistic(input *relation, name, left, right string, undefined float64) *relation {
	number := func(column string) plan.Expr {
		return a.apply("coalesce", a.measured(input, column), doubleLiteral(0))
	}
	result := a.apply("coalesce", a.apply(name, number(left), number(right)), doubleLiteral(undefined))
	return a.grouped(input, nil, []value{value{expr: result}.as(name)})
}

// measured returns a numeric column as a double.
func (a *analyzer) measured(input *relation, name string) plan.Expr {
	v := a.column(input, name)
	if !v.dataType().IsNumeric() {
		illegal("This statistic needs numbers, and %s is %s.", quote(name), v.dataType().SQL())
	}
	return a.env.Cast(v.expr, types.Double)
}

func (a *analyzer) approxQuantile(r *ast.ApproxQuantile) *relation {
	if !(r.RelativeError >= 0) {
		illegal("The relative error is %v, and cannot be negative.", r.RelativeError)
	}
	input := a.relation(r.Input)
	accuracy := function.IntLiteral(int32(max(1, min(math.Ceil(1/r.RelativeError), math.MaxInt32))))
	fractions := fractionsLiteral(r.Probabilities)
	quantiles := lists.Map(r.Columns, func(name string) plan.Expr {
		numbers := a.nanAsNull(a.measured(input, name))
		return a.apply("coalesce", a.apply("percentile_approx", numbers, fractions, accuracy), fractionsLiteral(nil))
	})
	return a.grouped(input, nil, []value{value{expr: a.apply("array", quantiles...)}.as("approx_quantile")})
}

func fractionsLiteral(fractions []float64) *plan.Literal {
	return &plan.Literal{Type: types.Array(types.Double, false), Value: lists.Map(fractions, func(f float64) any {
		if !(f >= 0 && f <= 1) {
			illegal("A quantile's probability must be from 0 to 1, and is %v.", f)
		}
		return f
	})}
}

func (a *analyzer) freqItems(r *ast.FreqItems) *relation {
	if !(r.Support >= 1e-4 && r.Support <= 1) {
		illegal("The support must be from 0.0001 to 1, and is %v.", r.Support)
	}
	input := a.relation(r.Input)
	return a.grouped(input, nil, lists.Map(r.Columns, func(name string) value {
		items := a.apply("collect_frequent_items", a.column(input, name).expr, function.IntLiteral(int32(1/r.Support)))
		return value{expr: items}.as(name + "_freqItems")
	}))
}

// sampleBy draws once for every row, whatever its stratum, so that a seed keeps the rows that Spark keeps.
func (a *analyzer) sampleBy(r *ast.SampleBy) *relation {
	if slices.ContainsFunc(r.Fractions, func(f float64) bool { return !(f >= 0 && f <= 1) }) {
		illegal("The fractions of sampleBy must be from 0 to 1, and are %v.", r.Fractions)
	}
	seed := rand.Int64()
	if r.Seed != nil {
		seed = *r.Seed
	}
	input := a.relation(r.Input)
	b := a.binder("sampleBy", input)
	stratum := b.scalar(r.Column).expr
	fraction := &plan.Case{Else: doubleLiteral(0), Type: types.Double}
	for i, s := range r.Strata {
		if s.Value.Value == nil || alike(s.Value.Type, stratum.DataType()) {
			fraction.When = append(fraction.When, a.apply("<=>", stratum, s.Value))
			fraction.Then = append(fraction.Then, doubleLiteral(r.Fractions[i]))
		}
	}
	var keep plan.Expr = plan.False
	if fraction.When != nil {
		keep = a.apply("<", a.apply("rand", longLiteral(seed)), fraction)
	}
	return input.under(a.narrow(&plan.Filter{At: a.at, Child: b.input(), Cond: keep}, input.columns()))
}

func doubleLiteral(x float64) *plan.Literal { return &plan.Literal{Type: types.Double, Value: x} }
