package eval_test

import (
	"slices"
	"strings"
	"testing"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec/exectest"
	"vonk/internal/engine/sparkerr"
)

// bind returns an expression over some columns, and those columns.
func bind(t *testing.T, expression, columns string) (plan.Expr, []*plan.Column) {
	tables := map[string]exectest.Table{"t": {Schema: exectest.Schema(t, columns), Rows: &vector.Batch{}}}
	project := exectest.Bind(t, "SELECT "+expression+" FROM t", tables).(*plan.Project)
	return project.Items[0].Expr, project.Child.Output()
}

func contextWith(t *testing.T, a *vector.Arena) *kernel.Context {
	return &kernel.Context{Context: t.Context(), Arena: a}
}

// The constant form has about a row a batch, so this also compares whole batches with single rows.
func TestEveryFormGivesTheSameValues(t *testing.T) {
	const columns = "b BOOLEAN, c BOOLEAN, i INT, j INT, s STRING, w DECIMAL(30, 4), a ARRAY<INT>, r STRUCT<x: INT, y: STRING>"
	for seed, expression := range []string{
		"b AND (c OR i > j) AND NOT s <=> 'a'",
		"j = 0 OR i / j > 1",
		"j <> 0 AND i / j > 1 AND b",
		"s LIKE '%a%' OR length(s) = 0",
		"CASE WHEN j = 0 THEN 0 WHEN b THEN i DIV j WHEN c THEN i % j END",
		"CASE WHEN b THEN r WHEN i > 3 THEN named_struct('x', j, 'y', s) END",
		"coalesce(w, i, CASE WHEN c THEN j END, 1)",
		"(i + j) * (i + j) + if(b, i + j, r.x)",
		"if(s RLIKE '^[0-9]+$', CAST(s AS INT), length(upper(s)))",
		"transform(a, (x, k) -> if(x > j, x + i, k))",
		"exists(a, x -> exists(a, y -> x + y = i))",
	} {
		e, input := bind(t, expression, columns)
		r := vectortest.Rand(seed)
		rows := vectortest.RandomBatch(r, plan.TypesOf(input), 150)
		program := eval.Compile([]plan.Expr{e}, input)
		err := vectortest.CheckForms(r, rows, e.DataType(), func(a *vector.Arena, batch *vector.Batch) (*vector.Vector, error) {
			values, err := program.Eval(contextWith(t, a), batch)
			if err != nil {
				t.Fatalf("%s: %v", expression, err)
			}
			if e.DataType().Kind == types.KindBoolean {
				if got, err := program.Select(contextWith(t, a), batch); err != nil || !slices.Equal(got, values[0].TrueRows(a)) {
					t.Errorf("%s: Select gives %v and %v, but Eval is true for %v", expression, got, err, values[0].TrueRows(a))
				}
			}
			return values[0], nil
		})
		if err != nil {
			t.Errorf("%s: %v", expression, err)
		}
	}
}

func TestThreeValuedLogic(t *testing.T) {
	pairs := vectortest.BatchOf(
		vector.FromValues(types.Boolean, true, true, true, false, false, false, nil, nil, nil),
		vector.FromValues(types.Boolean, true, false, nil, true, false, nil, true, false, nil),
	)
	for expression, want := range map[string]string{
		"x AND y": "[true] [false] [NULL] [false] [false] [false] [NULL] [false] [NULL]",
		"x OR y":  "[true] [true] [true] [true] [false] [NULL] [true] [NULL] [NULL]",
	} {
		if got, err := evaluate(t, expression, "x BOOLEAN, y BOOLEAN", pairs); got != want {
			t.Errorf("%s gives %s and %v, want %s", expression, got, err, want)
		}
	}
}

func evaluate(t *testing.T, expression, columns string, rows *vector.Batch) (string, error) {
	e, input := bind(t, expression, columns)
	values, err := eval.Compile([]plan.Expr{e}, input).Eval(contextWith(t, nil), rows)
	if err != nil {
		return "", err
	}
	return strings.Join(vectortest.Rows(vectortest.BatchOf(values...)), " "), nil
}

func TestOnlyTheFirstFailingRowThatIsReadFails(t *testing.T) {
	rows := vectortest.BatchOf(
		vector.FromValues(types.Int, int32(1), nil, int32(0), int32(2)),
		vector.FromValues(types.String, "5", "x", "6", "y"),
	)
	if got, err := evaluate(t, "n + CAST(s AS INT)", "n INT, s STRING", rows.Slice(nil, 0, 3)); got != "[6] [NULL] [6]" {
		t.Errorf("got %s and %v; a row whose n is NULL must not be cast", got, err)
	}
	// The cast is computed first and fails in the last row, but the division fails in an earlier one.
	if _, err := evaluate(t, "n + CAST(s AS INT) + 1 / n", "n INT, s STRING", rows); sparkerr.Condition(err) != "DIVIDE_BY_ZERO" {
		t.Errorf("got %v, want the error of the earliest row", err)
	}
}

// counting returns a call of a function that gives its argument, and adds the rows that it sees to *rows.
func counting(arg plan.Expr, volatile bool, rows *int) plan.Expr {
	identity := func(_ *kernel.Context, args []*vector.Vector, n int) (*vector.Vector, error) {
		*rows += n
		return args[0], nil
	}
	fn := &kernel.Scalar{Name: "counting", Type: arg.DataType(), Volatile: volatile, New: func() kernel.Func { return identity }}
	return &plan.Call{Fn: fn, Args: []plan.Expr{arg}}
}

func TestPureFunctionsAreNotComputedAgain(t *testing.T) {
	const batches, batchRows = 5, 100
	flat := vectortest.Random(vectortest.Rand(1), types.Int, batchRows)
	dictionary := vectortest.Dictionary(vectortest.Rand(1), flat)
	tests := []struct {
		name     string
		input    *vector.Vector
		volatile bool
		want     int
	}{
		{"two equal calls", flat, false, batches * batchRows},
		{"a constant", vector.Const(types.Int, int32(1), batchRows), false, batches},
		{"a dictionary", dictionary, false, dictionary.Base.Len},
		{"two volatile calls", dictionary, true, 2 * batches * batchRows},
	}
	for _, test := range tests {
		var computed int
		column := plan.NewColumn("x", types.Int, true)
		calls := []plan.Expr{counting(column, test.volatile, &computed), counting(column, test.volatile, &computed)}
		program := eval.Compile(calls, []*plan.Column{column})
		for range batches {
			if _, err := program.Eval(contextWith(t, nil), vectortest.BatchOf(test.input)); err != nil {
				t.Fatal(err)
			}
		}
		if computed != test.want {
			t.Errorf("%s: %d rows were computed, want %d", test.name, computed, test.want)
		}
	}
}

func TestFold(t *testing.T) {
	for expression, want := range map[string]any{"1 + 2 * 3": int32(7), "x + 1": nil, "rand(1) + 1": nil} {
		e, _ := bind(t, expression, "x INT")
		literal, err := eval.Fold(e)
		if err != nil || (literal == nil) != (want == nil) || (literal != nil && literal.Value != want) {
			t.Errorf("%s folds to %v and %v, want %v", expression, literal, err, want)
		}
	}
}
