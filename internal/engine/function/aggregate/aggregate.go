// Package aggregate holds the aggregate functions. Each keeps the states of all groups in typed
// arrays, and takes a whole batch in a call; see kernel.Accumulator.
package aggregate

import (
	"fmt"

	"vonk/internal/engine/function"
	"vonk/internal/engine/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/types"
)

func init() {
	one, two := function.Exactly(1), function.Exactly(2)
	defs := []function.Def{
		{Name: "any_value", Args: function.Between(1, 2), Bind: bindPick(false)},
		{Name: "avg", Aliases: []string{"mean"}, Args: one, Bind: bindAverage},
		{Name: "count", Args: function.AtLeast(1), Bind: bindCount},
		{Name: "first", Aliases: []string{"first_value"}, Args: function.Between(1, 2), Bind: bindPick(false)},
		{Name: "last", Aliases: []string{"last_value"}, Args: function.Between(1, 2), Bind: bindPick(true)},
		{Name: "max", Args: one, Bind: bindExtreme(greatest)},
		{Name: "max_by", Args: two, Bind: bindExtremeBy(greatest)},
		{Name: "min", Args: one, Bind: bindExtreme(least)},
		{Name: "min_by", Args: two, Bind: bindExtremeBy(least)},
		{Name: "sum", Args: one, Bind: bindSum},
		{Name: "try_avg", Args: one, Bind: bindAverage},
		{Name: "try_sum", Args: one, Bind: bindSum},
	}
	for i := range defs {
		defs[i].Kind = function.AggregateKind
	}
	function.Register("aggregate", defs)
}

// call returns the call of fn on the call's arguments. The settings are what else fn depends on.
func call(c *function.Call, fn kernel.Aggregate, settings ...any) *plan.AggregateCall {
	fn.Name, fn.Variant = function.Lookup(c.Name).Name, fmt.Sprint(c.Variant(), settings)
	return &plan.AggregateCall{Fn: &fn, Args: c.Args}
}

// setting returns an argument that must be a constant of the type, and not NULL.
func setting[T any](c *function.Call, arg int, t *types.Type) (value T, err error) {
	if err := c.ExpectOneOf(arg, t); err != nil {
		return value, err
	}
	literal, err := c.Constant(arg)
	if err != nil {
		return value, err
	}
	if literal.Value == nil {
		return value, c.Mismatch("UNEXPECTED_NULL", "argument %d must not be NULL", arg+1)
	}
	return literal.Value.(T), nil
}
