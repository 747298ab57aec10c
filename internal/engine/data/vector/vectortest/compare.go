package vectortest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/lists"
)

// Rows returns each row of the batches as text. Two rows of one type have the same text only if they have the same values:
// NaN equals NaN, and -0 differs from 0.
func Rows(batches ...*vector.Batch) []string {
	var rows []string
	for _, batch := range batches {
		for row := range batch.Len {
			rows = append(rows, format(batch.Row(row)))
		}
	}
	return rows
}

func format(value any) string {
	switch x := value.(type) {
	case nil:
		return "NULL"
	case string:
		return strconv.Quote(x)
	case decimal.Int128:
		return x.Format(0)
	case []any:
		return "[" + strings.Join(lists.Map(x, format), ", ") + "]"
	case [][2]any:
		return "{" + strings.Join(lists.Map(x, func(entry [2]any) string { return format(entry[0]) + ": " + format(entry[1]) }), ", ") + "}"
	}
	return fmt.Sprint(value)
}

// Diff describes the first difference between two lists of rows, or returns nil if they are equal.
func Diff(got, want []string) error {
	for row := range min(len(got), len(want)) {
		if got[row] != want[row] {
			return fmt.Errorf("row %d is %s, want %s", row, got[row], want[row])
		}
	}
	if len(got) != len(want) {
		return fmt.Errorf("got %d rows, want %d", len(got), len(want))
	}
	return nil
}

// Compute gives a value for each row of a batch of arguments. Its memory may come from the arena.
type Compute func(a *vector.Arena, args *vector.Batch) (*vector.Vector, error)

// CheckForms calls compute with the arguments in each form. It returns an error unless every result is a valid vector of
// the result type, the results agree, and the arguments are left unchanged. If compute fails for the flat form, it must
// fail for the others too.
func CheckForms(r *rand.Rand, args *vector.Batch, result *types.Type, compute Compute) error {
	var want outcome
	for i, form := range Forms {
		got, err := computeAll(form.Encode(r, args), result, compute)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", form, err)
		case i == 0:
			want = got
		case (got.failure == nil) != (want.failure == nil):
			return fmt.Errorf("%s gives the error %q, but %s gives %q", form, fmt.Sprint(got.failure), Forms[0], fmt.Sprint(want.failure))
		}
		if err := Diff(got.rows, want.rows); err != nil {
			return fmt.Errorf("%s: %w, from the arguments %s", form, err, firstDifferingArguments(args, got.rows, want.rows))
		}
	}
	return nil
}

// outcome is the rows that a Compute gave, or its error.
type outcome struct {
	rows    []string
	failure error
}

func computeAll(batches []*vector.Batch, result *types.Type, compute Compute) (outcome, error) {
	var rows []string
	arena := new(vector.Arena)
	for _, args := range batches {
		before := Rows(args)
		mark := arena.Mark()
		values, failure := compute(arena, &vector.Batch{Len: args.Len, Cols: slices.Clone(args.Cols)})
		if failure != nil {
			return outcome{failure: failure}, nil
		}
		if err := values.Validate(result, args.Len); err != nil {
			return outcome{}, fmt.Errorf("the result is not valid: %w", err)
		}
		rows = append(rows, Rows(BatchOf(values))...)
		arena.Release(mark)
		if err := Diff(Rows(args), before); err != nil {
			return outcome{}, fmt.Errorf("the arguments were changed: %w", err)
		}
	}
	return outcome{rows: rows}, nil
}

func firstDifferingArguments(args *vector.Batch, got, want []string) string {
	row := 0
	for got[row] == want[row] {
		row++
	}
	return format(args.Row(row))
}
