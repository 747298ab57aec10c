package pyudf

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/analyze"
	"vonk/internal/engine/sparkerr"
)

// inputRequirements is what a table function's analyze method asks of its TABLE argument.
type inputRequirements struct {
	Single      bool
	PartitionBy []string
	OrderBy     []struct {
		Name                   string
		Descending, NullsFirst bool
	}
	Select []struct{ Name, Alias string }
}

// analyze asks a table function for its schema and for the table's columns that it wants, and puts the
// partitioning and order that it asks for in call.
func (f *function) analyze(parent context.Context, call *analyze.TableCall) (schema *types.Type, row []*plan.Column, err error) {
	ctx := &kernel.Context{Context: parent}
	defer ctx.Close()
	f.inputs = []*types.Type{argumentSchema(call.Args, call.Input.Output())}
	constants := f.constantArguments(call.Args)
	in, err := f.defineAlone(ctx)
	if err != nil {
		return nil, nil, err
	}
	parts, err := in.encode(constants)
	if err != nil {
		return nil, nil, err
	}

	var required inputRequirements
	receive := func(parts [][]byte) (err error) {
		if schema, err = types.ParseJSON(string(parts[0])); err != nil {
			return err
		}
		f.analysis = parts[2]
		return json.Unmarshal(parts[1], &required)
	}
	if err := in.worker.request(receive, tagAnalyze, in.number, parts...); err != nil {
		return nil, nil, sparkerr.Analysis.New("TABLE_VALUED_FUNCTION_FAILED_TO_ANALYZE_IN_PYTHON",
			"Failed to analyze the Python table function %s: %w", f.Name, err)
	}
	if what := schema.Unsupported(); what != "" {
		return nil, nil, sparkerr.Unsupported("%s", what)
	}
	row, err = f.applyRequirements(required, call)
	return schema, row, err
}

// constantArguments returns one row with the value of each literal argument and NULL for the others, and notes in the
// header which is which.
func (f *function) constantArguments(args []plan.Expr) *vector.Batch {
	row := &vector.Batch{Len: 1}
	for i, arg := range args {
		var value any
		literal, isConstant := arg.(*plan.Literal)
		if isConstant {
			value = literal.Value
		}
		f.header.Constant = append(f.header.Constant, isConstant)
		row.Cols = append(row.Cols, vector.Const(f.inputs[0].Fields[i].Type, value, 1))
	}
	return row
}

// applyRequirements adds the required partitioning and order to call, and returns the columns that the function gets.
func (f *function) applyRequirements(required inputRequirements, call *analyze.TableCall) (row []*plan.Column, err error) {
	find := func(name string) *plan.Column {
		for _, column := range call.Input.Output() {
			if strings.EqualFold(column.Name, strings.Trim(name, "`")) {
				return column
			}
		}
		err = sparkerr.Unsupported("%q from the analyze method of %s: it may name only columns of the table", name, f.Name)
		return &plan.Column{}
	}

	call.SinglePartition = call.SinglePartition || required.Single
	for _, name := range required.PartitionBy {
		call.PartitionBy = append(call.PartitionBy, find(name))
	}
	for _, key := range required.OrderBy {
		call.OrderBy = append(call.OrderBy, plan.SortKey{Expr: find(key.Name), Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	if len(required.Select) == 0 {
		return call.Input.Output(), err
	}
	for _, selected := range required.Select {
		column := *find(selected.Name)
		column.Name = cmp.Or(selected.Alias, column.Name)
		row = append(row, &column)
	}
	return row, err
}
