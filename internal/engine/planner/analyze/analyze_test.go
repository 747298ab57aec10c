package analyze_test

import (
	"fmt"
	"slices"
	"testing"

	"vonk/internal/engine/function"
	_ "vonk/internal/engine/function/builtin"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/application"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/invariants"
)

// The SQL side of analysis is tested in package sqltest. These tests cover what SQL cannot say.

func bind(t testing.TB, query ast.Relation) (*ast.Resolved, error) {
	return session.NewHost(&application.Application{}).NewSession().Analyze(t.Context(), query)
}

func mustBind(t testing.TB, query ast.Relation) *ast.Resolved {
	t.Helper()
	bound, err := bind(t, query)
	if err != nil {
		t.Fatal(err)
	}
	return bound
}

func frame(id int64) ast.Rel { return ast.Rel{PlanID: id, HasPlanID: true} }

func columnOf(id int64, name string) *ast.Column {
	return &ast.Column{Parts: []string{name}, PlanID: id, HasPlanID: true}
}

func numbers(id int64) ast.Relation { return &ast.Range{Rel: frame(id), End: 3, Step: 1} }

func plusOne(input ast.Relation, name, from string) *ast.WithColumns {
	sum := ast.NewCall("+", ast.NewColumn(from), &ast.Literal{Value: function.IntLiteral(1)})
	return &ast.WithColumns{Input: input, Columns: []*ast.Alias{{Names: []string{name}, Child: sum}}}
}

func TestSelfJoinOfABoundFrameKeepsItsSidesApart(t *testing.T) {
	base := mustBind(t, numbers(1))
	derived := plusOne(base, "next", "id")
	derived.Rel = frame(2)
	for name, right := range map[string]ast.Relation{"bound": mustBind(t, derived), "unbound": derived} {
		t.Run(name, func(t *testing.T) {
			query := &ast.Join{Left: base, Right: right, Condition: ast.NewCall("=", columnOf(1, "id"), columnOf(2, "id"))}
			join := mustBind(t, query).Plan.(*plan.Join)
			left, right := join.Left.Output()[0], join.Right.Output()[0]
			operands := plan.Free(join.Cond)
			if len(operands) != 2 || operands[0].ID != left.ID || operands[1].ID != right.ID {
				t.Errorf("the condition is %s, over %s and %s", join.Cond, left, right)
			}
		})
	}
}

// Classic Spark joins a.id with b.id under each of these names, even when it does not check self-joins.
func TestEqualityInAnUncheckedSelfJoinReadsBothSides(t *testing.T) {
	unchecked := session.NewHost(&application.Application{}).NewSession()
	if err := unchecked.Set("spark.sql.analyzer.failAmbiguousSelfJoin", "false"); err != nil {
		t.Fatal(err)
	}
	left := mustBind(t, numbers(1))
	right := mustBind(t, &ast.Filter{Rel: frame(2), Input: left, Condition: ast.NewCall("isnotnull", ast.NewColumn("id"))})
	idOf := func(df *ast.Resolved) *ast.Column {
		col := columnOf(df.PlanID, "id")
		col.Frame = func(int64) *ast.Resolved { return df }
		return col
	}

	for _, name := range []string{"==", "<=>", "equal_null"} {
		query := &ast.Join{Left: left, Right: right, Condition: ast.NewCall(name, idOf(left), idOf(right))}
		bound, err := unchecked.Analyze(t.Context(), query)
		if err != nil {
			t.Fatal(name, err)
		}
		if cond := bound.Plan.(*plan.Join).Cond; len(plan.Free(cond)) != 2 {
			t.Errorf("%s gives the condition %s", name, cond)
		}
	}
}

func TestColumnsOfOtherFrames(t *testing.T) {
	isNull := ast.NewCall("isnull", columnOf(1, "id"))
	for condition, query := range map[string]ast.Relation{
		"CANNOT_RESOLVE_DATAFRAME_COLUMN":   &ast.Project{Input: numbers(1), Exprs: []ast.Expr{columnOf(2, "id")}},
		"AMBIGUOUS_COLUMN_REFERENCE":        &ast.Join{Left: numbers(1), Right: numbers(1), Condition: isNull},
		"UNRESOLVED_COLUMN.WITH_SUGGESTION": &ast.Project{Input: numbers(1), Exprs: []ast.Expr{columnOf(1, "idd")}},
	} {
		if _, err := bind(t, query); sparkerr.Condition(err) != condition {
			t.Errorf("got %v, want %s", err, condition)
		}
	}
}

func TestFilterReachesADroppedColumn(t *testing.T) {
	dropped := mustBind(t, &ast.Drop{Input: plusOne(numbers(1), "next", "id"), Names: []string{"id"}})
	bound := mustBind(t, &ast.Filter{Input: dropped, Condition: ast.NewCall("isnull", columnOf(1, "id"))})
	if free := plan.Free(bound.Plan); len(free) > 0 || !slices.Equal(bound.Plan.Output(), dropped.Plan.Output()) {
		t.Errorf("the plan gives %s and lacks %s", bound.Plan.Output(), free)
	}
}

func chain(length int) ast.Relation {
	query := numbers(1)
	last := "id"
	for i := range length {
		name := fmt.Sprint("c", i)
		query = plusOne(query, name, last)
		last = name
	}
	return query
}

func TestBranchesOfAChainKeepTheirOwnColumns(t *testing.T) {
	for length := range 8 { // Some of these leave spare capacity, for which the branches compete.
		trunk := mustBind(t, chain(length))
		first := mustBind(t, plusOne(trunk, "first", "id"))
		second := mustBind(t, plusOne(trunk, "second", "id"))
		mustBind(t, plusOne(first, "next", "first"))
		mustBind(t, plusOne(second, "next", "second"))
	}
}

func TestAChainAllocatesInProportionToItsLength(t *testing.T) {
	if invariants.Enabled {
		t.Skip("checking the plan visits every column of every link")
	}
	allocations := func(length int) float64 {
		query := chain(length)
		return testing.AllocsPerRun(1, func() { mustBind(t, query) })
	}
	if short, long := allocations(250), allocations(1000); long > 5*short {
		t.Errorf("250 columns take %.0f allocations, and 1,000 take %.0f", short, long)
	}
}

func TestNestingPastTheLimitIsRefused(t *testing.T) {
	var e ast.Expr = ast.NewColumn("id")
	for range 100_000 {
		e = ast.NewCall("abs", e)
	}
	_, err := bind(t, &ast.Project{Input: numbers(1), Exprs: []ast.Expr{e}})
	if sparkerr.Condition(err) != "FAILED_TO_PARSE_TOO_COMPLEX" {
		t.Errorf("got %v", err)
	}
}

func BenchmarkChain(b *testing.B) {
	for _, length := range []int{250, 1000} {
		query := chain(length)
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustBind(b, query)
			}
		})
	}
}
