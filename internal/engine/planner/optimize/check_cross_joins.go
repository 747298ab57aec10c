package optimize

import (
	"maps"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var crossJoins = conf.Declare("spark.sql.crossJoin.enabled", "true", conf.Bool,
	"A join may pair every row with every other without the word CROSS.")

// checkCrossJoins fails, if the setting says so, for an implicit join whose sides no condition connects. It changes no plan.
//
//	FROM a, b WHERE a.x > 0    fails
//	FROM a, b WHERE a.x = b.x  passes, and so does a CROSS JOIN b
//
// Filters must have been pushed into the joins, and the joins not yet reordered.
func (o *optimizer) checkCrossJoins(n plan.Node) plan.Node {
	if crossJoins.In(o.env.Conf) {
		return n
	}
	j, ok := n.(*plan.Join)
	if !ok {
		return plan.MapInputs(n, o.checkCrossJoins)
	}
	if len(o.connectedParts(j)) > 1 {
		o.fail(sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1211",
			"This join is an implicit cartesian product, because no condition connects its sides. "+
				"Add a join condition, write CROSS JOIN, or set %s to true.", crossJoins.Key))
	}
	return n
}

// connectedParts returns the columns of each group of a join's tables that conditions connect. Inner joins may be done in any
// order, so a condition above one may still connect its parts.
func (o *optimizer) connectedParts(j *plan.Join) []plan.ColumnSet {
	partsOf := func(side plan.Node) []plan.ColumnSet {
		if inner, ok := side.(*plan.Join); ok && inner.Type == plan.Inner && j.Type == plan.Inner {
			return o.connectedParts(inner)
		}
		return []plan.ColumnSet{outputSet(o.checkCrossJoins(side))}
	}
	left, right := partsOf(j.Left), partsOf(j.Right)
	matchesNothing := isLiteral(j.Cond, false) || isNullLiteral(j.Cond)
	if !j.Implicit || matchesNothing {
		maps.Copy(left[0], right[0])
		right = right[1:]
	}

	parts := slices.Concat(left, right)
	for _, cond := range plan.Conjuncts(j.Cond) {
		read, others := split(parts, func(part plan.ColumnSet) bool { return reads(cond, part) })
		if len(read) > 1 {
			for _, part := range read[1:] {
				maps.Copy(read[0], part)
			}
			parts = append(others, read[0])
		}
	}
	return parts
}
