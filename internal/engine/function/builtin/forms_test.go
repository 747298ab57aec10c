package builtin_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/function"
	_ "vonk/internal/engine/function/builtin"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/sparkerr"
)

// groupCount is how many groups share the rows of an aggregate.
const groupCount = 5

// oneQuery gives every call the same current_timestamp().
var oneQuery = kernel.Started(context.Background())

// givesNoValue lists the functions that only give NULL or fail.
var givesNoValue = []string{"assert_true", "raise_error"}

// SQL cannot choose whether a kernel gets a flat vector, a constant or a dictionary, or what lies under its NULLs. This test
// gives each function the same rows in every form of package vectortest, with ANSI mode on and off, and demands equal results.
// Window functions have no kernels: the window operator computes them.
func TestEveryFunctionAgreesAcrossForms(t *testing.T) {
	// With its tiny heap this test would spend most of its time starting the collector.
	usualPercent := debug.SetGCPercent(2000)
	t.Cleanup(func() { debug.SetGCPercent(usualPercent) })

	calls := readCalls(t)
	for _, name := range function.Names() {
		def := function.Lookup(name)
		if name != def.Name || def.Kind == function.WindowKind {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			gaveValue := false
			for _, arguments := range calls.arguments[def] {
				gaveValue = checkCall(t, calls, "`"+name+"`"+arguments) || gaveValue
			}
			if calls.arguments[def] == nil || (!gaveValue && !slices.Contains(givesNoValue, name)) {
				t.Errorf("testdata/calls.txt has no call of %s that gives a value; add one", name)
			}
		})
	}
}

// checkCall tries a call with each of its types, and reports whether any row of a result was not NULL.
func checkCall(t *testing.T, calls *callList, sql string) (gaveValue bool) {
	for variant := range calls.variants(sql) {
		for seed, ansi := range []bool{true, false} {
			settings, err := conf.Conf{}.With(conf.ANSI.Key, strconv.FormatBool(ansi))
			if err != nil {
				t.Fatal(err)
			}
			r := vectortest.Rand(2*variant + seed)
			call, err := calls.bind(r, settings, sql, variant)
			if err != nil {
				t.Fatalf("%s: %v", sql, err)
			}
			results, err := call.check(r)
			if err != nil {
				t.Errorf("%s of %v, with ANSI mode %t: %v", sql, plan.TypesOf(call.columns), ansi, err)
			}
			gaveValue = gaveValue || slices.ContainsFunc(results, hasValue)
		}
	}
	return gaveValue
}

func hasValue(batch *vector.Batch) bool {
	for _, column := range batch.Cols {
		for row := range batch.Len {
			if !column.IsNull(row) {
				return true
			}
		}
	}
	return false
}

// check compares the forms on all the rows, where an error must come in every form, and then on the rows that raise none.
// It returns the results of those.
func (c *boundCall) check(r *rand.Rand) ([]*vector.Batch, error) {
	results, err := c.compareForms(r)
	if err != nil || results != nil {
		return results, err
	}

	var passing []int32
	for row := range c.input.Len {
		if _, err := c.run([]*vector.Batch{c.input.Slice(nil, row, row+1)}); err == nil {
			passing = append(passing, int32(row))
		}
	}
	if len(passing) == 0 {
		return nil, nil
	}
	c.input = c.input.Select(nil, passing).Clone()
	return c.compareForms(r)
}

// compareForms returns the results, or nil if the call raises a user's error in every form.
func (c *boundCall) compareForms(r *rand.Rand) ([]*vector.Batch, error) {
	want, wantErr := c.run([]*vector.Batch{c.input})
	if _, isUserError := errors.AsType[*sparkerr.Error](wantErr); wantErr != nil && !isUserError {
		return nil, wantErr
	}
	for _, form := range vectortest.Forms {
		batches := form.Encode(r, c.input)
		got, err := c.run(batches)
		if (err == nil) != (wantErr == nil) {
			return nil, fmt.Errorf("%s gives the error %q, want %q", form, fmt.Sprint(err), fmt.Sprint(wantErr))
		}
		if wantErr != nil {
			continue
		}
		if err := vectortest.Diff(vectortest.Rows(got...), vectortest.Rows(want...)); err != nil {
			return nil, fmt.Errorf("%s: %w", form, err)
		}
		if err := vectortest.Diff(vectortest.Rows(batches...), vectortest.Rows(c.input)); err != nil {
			return nil, fmt.Errorf("%s was changed: %w", form, err)
		}
	}
	if wantErr != nil {
		return nil, nil
	}
	return want, c.checkKernels(r, c.expr)
}

// checkKernels calls each scalar kernel in e directly. The evaluator computes a constant or a dictionary entry only once, and
// so hides from a kernel some forms that the kernel's contract allows.
func (c *boundCall) checkKernels(r *rand.Rand, e plan.Expr) error {
	if _, isLambda := e.(*plan.Lambda); isLambda {
		return nil
	}
	for _, child := range plan.Exprs(e) {
		if err := c.checkKernels(r, child); err != nil {
			return err
		}
	}
	call, ok := e.(*plan.Call)
	if !ok || call.Fn.New == nil || call.Fn.Volatile {
		return nil
	}
	values, err := eval.Compile(call.Args, c.columns).Eval(taskContext(nil), c.input)
	if err != nil {
		return nil // The evaluator does not reach this call with all the rows.
	}
	args := (&vector.Batch{Len: c.input.Len, Cols: values}).Clone()

	computes := []kernel.Func{call.Fn.New()}
	if call.Fn.Select != nil {
		computes = append(computes, selectionAsBooleans(call.Fn.Select))
	}
	for _, compute := range computes {
		err := vectortest.CheckForms(r, args, call.Fn.Type, func(a *vector.Arena, args *vector.Batch) (*vector.Vector, error) {
			return compute(taskContext(a), args.Cols, args.Len)
		})
		if err != nil {
			return fmt.Errorf("the kernel of %s: %w", call, err)
		}
	}
	return nil
}

func selectionAsBooleans(selectRows kernel.SelectFunc) kernel.Func {
	return func(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Vector, error) {
		rows, err := selectRows(ctx, args, n)
		selected := make([]bool, n)
		for _, row := range rows {
			selected[row] = true
		}
		return vector.Of(types.Boolean, selected), err
	}
}

func taskContext(a *vector.Arena) *kernel.Context {
	return &kernel.Context{Context: oneQuery, Arena: a}
}

// run computes the call over some batches, as one task.
func (c *boundCall) run(batches []*vector.Batch) ([]*vector.Batch, error) {
	switch call := c.expr.(type) {
	case *plan.AggregateCall:
		return c.aggregate(call, batches)
	case *plan.GeneratorCall:
		return c.generate(call, batches)
	}
	var results []*vector.Batch
	err := c.evaluate([]plan.Expr{c.expr}, batches, func(_ *kernel.Context, values *vector.Batch, _ int) error {
		results = append(results, values.Clone())
		return nil
	})
	return results, err
}

// evaluate passes the values of some expressions for each batch to use, with the number of rows before that batch.
func (c *boundCall) evaluate(exprs []plan.Expr, batches []*vector.Batch, use func(*kernel.Context, *vector.Batch, int) error) error {
	ctx := taskContext(&c.arena)
	defer c.arena.Release(c.arena.Mark())
	program := eval.Compile(exprs, c.columns)
	rowsBefore := 0
	for _, batch := range batches {
		mark := ctx.Arena.Mark()
		values, err := program.Eval(ctx, batch)
		if err != nil {
			return err
		}
		if err := use(ctx, &vector.Batch{Len: batch.Len, Cols: values}, rowsBefore); err != nil {
			return err
		}
		ctx.Arena.Release(mark)
		rowsBefore += batch.Len
	}
	return nil
}

// generate returns the generated rows, each followed by the number of the row that it came from.
func (c *boundCall) generate(call *plan.GeneratorCall, batches []*vector.Batch) ([]*vector.Batch, error) {
	generate := call.Fn.New()
	var results []*vector.Batch
	err := c.evaluate(call.Args, batches, func(ctx *kernel.Context, args *vector.Batch, rowsBefore int) error {
		rows, from, err := generate(ctx, args.Cols, args.Len)
		if err != nil || len(from) == 0 {
			return err
		}
		origins := make([]int32, len(from))
		for i, row := range from {
			origins[i] = int32(rowsBefore) + row
		}
		result := rows.Clone()
		result.Cols = append(result.Cols, vector.Of(types.Int, origins))
		results = append(results, result)
		return nil
	})
	return results, err
}

// aggregate returns a row for each group, by way of a partial state, as across an exchange.
func (c *boundCall) aggregate(call *plan.AggregateCall, batches []*vector.Batch) ([]*vector.Batch, error) {
	partial := call.Fn.New()
	partial.Grow(groupCount)
	err := c.evaluate(call.Args, batches, func(ctx *kernel.Context, args *vector.Batch, rowsBefore int) error {
		groups := make([]int32, args.Len)
		for row := range groups {
			groups[row] = int32((rowsBefore + row) % groupCount)
		}
		return partial.Update(ctx, groups, args.Cols)
	})
	if err != nil {
		return nil, err
	}

	ctx := taskContext(nil)
	states, err := partial.State(ctx, 0, groupCount)
	if err != nil {
		return nil, err
	}
	final := call.Fn.New()
	final.Grow(groupCount)
	if err := final.Merge(ctx, vector.Sequence(nil, 0, groupCount), states); err != nil {
		return nil, err
	}
	result, err := final.Result(ctx, 0, groupCount)
	if err != nil {
		return nil, err
	}
	return []*vector.Batch{vectortest.BatchOf(result.Clone())}, nil
}
