package analyze

import (
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

func (a *analyzer) repartition(input *relation, r *ast.Repartition) *relation {
	node := &plan.Repartition{At: a.at, Distribution: plan.ByHash}
	if r.Partitions != nil {
		node.Partitions = *r.Partitions
		if node.Partitions <= 0 {
			check(sparkerr.IllegalArgument.New("", "The number of partitions must be positive, and is %d.", node.Partitions))
		}
	}
	b := a.binder("repartition", input)
	b.deep = true
	for _, e := range r.By {
		key := plan.SortKey{NullsFirst: true}
		switch by := e.(type) {
		case *ast.Order:
			node.Distribution, e = plan.ByRange, by.Child
			key.Descending, key.NullsFirst = by.Descending, by.NullsFirst
		case *ast.PartitionID:
			node.Distribution, e = plan.ByID, by.Child
		}
		key.Expr = a.normalizedKey(b.scalar(e).expr)
		switch t := key.Expr.DataType(); {
		case node.Distribution == plan.ByRange:
			requireOrderable(t, "partitioning by range")
		case node.Distribution == plan.ByID && !t.IsIntegral() && t.Kind != types.KindNull:
			fail(sparkerr.UnexpectedInputType, "The id of a partition must be an INT, and is %s.", t.SQL())
		case node.Distribution == plan.ByID:
			key.Expr = a.env.Cast(key.Expr, types.Int)
		}
		node.Keys = append(node.Keys, key)
	}
	switch {
	case r.Coalesce:
		node.Distribution = plan.Coalesced
	case len(r.By) == 0:
		node.Distribution = plan.RoundRobin
	}
	node.Child = a.pinVolatile(b.input(), nil, node.Keys)
	return b.above(node)
}

var strategies = map[string]plan.Strategy{
	"BROADCAST": plan.Broadcast, "BROADCASTJOIN": plan.Broadcast, "MAPJOIN": plan.Broadcast,
	"MERGE": plan.SortMerge, "MERGEJOIN": plan.SortMerge, "SHUFFLE_MERGE": plan.SortMerge,
	"SHUFFLE_HASH": plan.ShuffleHash, "SHUFFLE_REPLICATE_NL": plan.ReplicateNestedLoop,
}

// hint applies a hint. As in Spark, one of an unknown name does nothing.
var disablesHints = conf.Declare("spark.sql.optimizer.disableHints", "false", conf.Bool,
	"Ignores the hints of joins and of partitioning.")

func (a *analyzer) hint(input *relation, r *ast.Hint) *relation {
	if disablesHints.In(a.env.Conf) {
		return input
	}
	name := strings.ToUpper(r.Name)
	if strategy, ok := strategies[name]; ok {
		return a.joinHint(input, strategy, r.Args)
	}
	if !slices.Contains([]string{"COALESCE", "REPARTITION", "REPARTITION_BY_RANGE", "REBALANCE"}, name) {
		return input
	}
	spec := &ast.Repartition{Coalesce: name == "COALESCE"}
	for i, arg := range r.Args {
		if literal, ok := arg.(*ast.Literal); ok && i == 0 && literal.Value.Type.IsIntegral() {
			count, _ := strconv.Atoi(literal.Value.String())
			spec.Partitions = &count
			continue
		}
		column, ok := hintName(arg)
		if !ok || spec.Coalesce {
			fail("_LEGACY_ERROR_TEMP_1047", "The hint %s takes a number of partitions and then, except for COALESCE, names of columns.", name)
		}
		if name == "REPARTITION_BY_RANGE" {
			spec.By = append(spec.By, &ast.Order{Child: column, NullsFirst: true})
		} else {
			spec.By = append(spec.By, column)
		}
	}
	if spec.Coalesce && spec.Partitions == nil {
		fail("_LEGACY_ERROR_TEMP_1048", "The hint COALESCE needs a number of partitions.")
	}
	out := a.repartition(input, spec)
	if node, ok := out.node.(*plan.Repartition); ok && name == "REBALANCE" {
		node.Distribution = plan.Rebalance
	}
	return out
}

func hintName(arg ast.Expr) (*ast.Column, bool) {
	if literal, ok := arg.(*ast.Literal); ok && literal.Value.Type.Kind == types.KindString && literal.Value.Value != nil {
		return ast.NewColumn(must(ast.SplitName(literal.Value.Value.(string)))...), true
	}
	column, ok := arg.(*ast.Column)
	return column, ok
}

// joinHint marks the relations that the arguments name, or the whole input if there are none.
func (a *analyzer) joinHint(input *relation, strategy plan.Strategy, args []ast.Expr) *relation {
	if len(args) == 0 {
		return input.under(&plan.Hint{At: a.at, Child: input.node, Strategy: strategy})
	}
	names := lists.Map(args, func(arg ast.Expr) []string {
		column, ok := hintName(arg)
		if !ok {
			fail("_LEGACY_ERROR_TEMP_1046", "The arguments of a join hint must be names of relations.")
		}
		return column.Parts
	})
	named := map[plan.Node]bool{}
	var find func(r *relation)
	find = func(r *relation) {
		if r.name == nil {
			for _, inner := range r.inputs {
				find(inner)
			}
		} else if slices.ContainsFunc(names, func(name []string) bool { return a.qualifies(name, field{qualifier: r.name}) }) {
			named[r.node] = true
		}
	}
	find(input)
	var mark func(node plan.Node) plan.Node
	mark = func(node plan.Node) plan.Node {
		if named[node] {
			return &plan.Hint{At: a.at, Child: node, Strategy: strategy}
		}
		return plan.MapInputs(node, mark)
	}
	return input.under(mark(input.node))
}
