package analyze

import (
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

var strategies = map[string]plan.Strategy{
	"BROADCAST": plan.Broadcast, "BROADCASTJOIN": plan.Broadcast, "MAPJOIN": plan.Broadcast,
	"MERGE": plan.SortMerge, "MERGEJOIN": plan.SortMerge, "SHUFFLE_MERGE": plan.SortMerge,
	"SHUFFLE_HASH": plan.ShuffleHash, "SHUFFLE_REPLICATE_NL": plan.ReplicateNestedLoop,
}

// partitioningHints has the distribution that each hint asks for, if it has keys.
var partitioningHints = map[string]plan.Distribution{
	"COALESCE":             plan.Coalesced,
	"REPARTITION":          plan.ByHash,
	"REPARTITION_BY_RANGE": plan.ByRange,
	"REBALANCE":            plan.Rebalance,
}

var disablesHints = conf.Declare("spark.sql.optimizer.disableHints", "false", conf.Bool,
	"Ignores the hints of joins and of partitioning.")

// hint applies a hint. As in Spark, one with an unknown name does nothing.
func (a *analyzer) hint(input *relation, r *ast.Hint) *relation {
	if disablesHints.In(a.env.Conf) {
		return input
	}
	name := strings.ToUpper(r.Name)
	if strategy, ok := strategies[name]; ok {
		return a.joinHint(input, strategy, r.Args)
	}
	if distribution, ok := partitioningHints[name]; ok {
		return a.partitioningHint(input, name, distribution, r.Args)
	}
	return input
}

func (a *analyzer) partitioningHint(input *relation, name string, distribution plan.Distribution, args []ast.Expr) *relation {
	spec := &ast.Repartition{Coalesce: distribution == plan.Coalesced}
	for i, arg := range args {
		if literal, ok := arg.(*ast.Literal); ok && i == 0 && literal.Value.Type.IsIntegral() {
			count, _ := strconv.Atoi(literal.Value.String())
			spec.Partitions = &count
			continue
		}
		column, ok := hintName(arg)
		if !ok || spec.Coalesce {
			fail("_LEGACY_ERROR_TEMP_1047",
				"The hint %s takes a number of partitions, followed by column names unless it is COALESCE.", name)
		}
		if distribution == plan.ByRange {
			spec.By = append(spec.By, &ast.Order{Child: column, NullsFirst: true})
		} else {
			spec.By = append(spec.By, column)
		}
	}
	if spec.Coalesce && spec.Partitions == nil {
		fail("_LEGACY_ERROR_TEMP_1048", "The hint COALESCE needs a number of partitions.")
	}

	out := a.repartition(input, spec)
	if node, ok := out.node.(*plan.Repartition); ok && distribution == plan.Rebalance {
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
		return input.withNode(&plan.Hint{At: a.at, Child: input.node, Strategy: strategy})
	}
	names := lists.Map(args, func(arg ast.Expr) []string {
		column, ok := hintName(arg)
		if !ok {
			fail("_LEGACY_ERROR_TEMP_1046", "The arguments of a join hint must be names of tables or aliases.")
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
	return input.withNode(mark(input.node))
}
