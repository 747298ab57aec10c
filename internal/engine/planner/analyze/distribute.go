package analyze

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

func (a *analyzer) repartition(input *relation, r *ast.Repartition) *relation {
	node := &plan.Repartition{At: a.at, Distribution: plan.ByHash}
	if r.Partitions != nil {
		node.Partitions = *r.Partitions
		if node.Partitions <= 0 {
			failArgument("Number of partitions (%d) must be positive.", node.Partitions)
		}
	}

	b := a.binder("repartition", input)
	b.seesDropped = true
	for _, e := range r.By {
		key := plan.SortKey{NullsFirst: true}
		switch by := e.(type) {
		case *ast.Order:
			node.Distribution = plan.ByRange
			key = plan.SortKey{Descending: by.Descending, NullsFirst: by.NullsFirst}
			e = by.Child
		case *ast.PartitionID:
			node.Distribution = plan.ByID
			e = by.Child
		}
		key.Expr = a.normalizedKey(b.scalar(e).expr)
		switch t := key.Expr.DataType(); {
		case node.Distribution == plan.ByRange:
			requireOrderable(t, "a key of range partitioning")
		case node.Distribution == plan.ByID && !t.IsIntegral() && t.Kind != types.KindNull:
			failMismatch(sparkerr.UnexpectedInputType, "repartitionById", "the partition id must be an INT, but it is %s", t.SQL())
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
	return b.relationOf(node)
}
