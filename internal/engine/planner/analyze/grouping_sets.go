package analyze

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

const (
	maxGroupingKeys = 64      // the bits of a grouping id
	maxGroupingSets = 1 << 16 // a CUBE of 16 keys; each set is a copy of every row
)

// groupingKeys binds a GROUP BY. With grouping sets, the keys are distinct and the sets are
// positions among them.
func (s *selection) groupingKeys(groupBy []ast.Expr, bind func(ast.Expr) []value) (keys []value, sets [][]int) {
	if !s.hasGroupingSets {
		for _, e := range groupBy {
			keys = append(keys, bind(e)...)
		}
		return keys, nil
	}

	var index exprIndex
	var product func(exprs []ast.Expr) [][]int
	alternatives := func(e ast.Expr) [][]int {
		if spec, ok := e.(*ast.GroupingSets); ok {
			product(spec.Keys) // They are keys even if no set has them.
			return expandSets(spec.Kind, lists.Map(spec.Sets, product))
		}
		return [][]int{lists.Map(bind(e), func(v value) int {
			at, added := index.add(v.expr)
			if added {
				keys = append(keys, v)
			}
			return at
		})}
	}
	product = func(exprs []ast.Expr) [][]int {
		sets := [][]int{{}}
		for _, e := range exprs {
			sets = crossSets(sets, alternatives(e))
		}
		return sets
	}
	sets = product(groupBy)
	if len(keys) > maxGroupingKeys {
		fail("GROUPING_SIZE_LIMIT_EXCEEDED", "Grouping sets can have at most %d keys, but these have %d.", maxGroupingKeys, len(keys))
	}
	return keys, sets
}

// expandSets lists the sets of a ROLLUP, CUBE or GROUPING SETS, from those of each of its elements.
func expandSets(kind ast.GroupingKind, elements [][][]int) [][]int {
	if kind == ast.Sets {
		return slices.Concat(elements...)
	}
	sets := [][]int{{}}
	for _, element := range slices.Backward(elements) {
		if kind == ast.Cube {
			sets = append(crossSets(element, sets), sets...)
		} else {
			sets = append(crossSets(element, sets), []int{})
		}
	}
	return sets
}

func crossSets(left, right [][]int) (sets [][]int) {
	if len(left)*len(right) > maxGroupingSets {
		refuse("more than %d grouping sets", maxGroupingSets)
	}
	for _, l := range left {
		for _, r := range right {
			sets = append(sets, slices.Concat(l, r))
		}
	}
	return sets
}

// overSets repeats each row for each set, with NULL for the keys outside it, and groups all the copies. The grouping id
// has a bit for each key that is left out. For ROLLUP(a, b), the row (a, b, x) becomes
//
//	input     keys        id
//	a, b, x   a     b     00
//	a, b, x   a     NULL  01
//	a, b, x   NULL  NULL  11
func (g *grouping) overSets(a *analyzer, node plan.Node) plan.Node {
	values := lists.Map(plan.ExprsOf(g.keys), a.normalizedKey)
	node = a.pinVolatile(node, values, nil)

	// All of the input's columns go through, since a sort above may add aggregates of any.
	input := node.Output()
	copies := lists.Map(input, (*plan.Column).Fresh)
	keys := append(plan.ColumnsOf(g.keys), g.id, plan.NewColumn("_gen_grouping_pos", types.Int, false))
	expand := &plan.Expand{At: a.at, Child: node}
	seen := map[int64]bool{}
	for position, set := range g.sets {
		row := plan.Refs(input)
		var id int64
		for at, value := range values {
			id <<= 1
			if !slices.Contains(set, at) {
				id |= 1
				value = nullOf(value.DataType())
			}
			row = append(row, value)
		}
		seen[id] = true
		expand.Rows = append(expand.Rows, append(row, longLiteral(id), function.IntLiteral(int32(position))))
	}
	if len(seen) == len(g.sets) {
		// The position only keeps equal sets apart.
		keys = keys[:len(keys)-1]
		expand.Rows = lists.Map(expand.Rows, func(row []plan.Expr) []plan.Expr { return row[:len(row)-1] })
	}
	expand.Columns = slices.Concat(copies, keys)
	g.copies = map[plan.ColumnID]plan.Expr{}
	for i, col := range input {
		g.copies[col.ID] = copies[i]
	}
	return &plan.Aggregate{At: a.at, Child: expand, Keys: plan.Pass(keys), Calls: lists.Map(g.calls, g.placed)}
}

// placed returns a call as the Aggregate node holds it.
func (g *grouping) placed(call plan.Item) plan.Item {
	return plan.Item{Column: call.Column, Expr: plan.Substitute(call.Expr, g.copies)}
}

// groupingMarker marks a call of grouping, or of grouping_id if it is for all keys.
type groupingMarker struct{ allKeys bool }

// groupingCall binds grouping or grouping_id to a marker, which regroup replaces.
func (b *binder) groupingCall(name string, marker groupingMarker, exprs []ast.Expr) value {
	args := b.list(exprs...)
	result := types.Long
	if !marker.allKeys {
		result = types.Byte
		if len(args) != 1 {
			fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "The function `grouping` requires 1 argument, but it was given %d.", len(args))
		}
	}
	b.calls.groupings++
	return value{
		expr: &plan.Call{Fn: &kernel.Scalar{Name: name, Marker: marker, Type: result, Volatile: true}, Args: exprsOf(args)},
		sql:  callSQL(name, args),
	}
}

func failWithoutGroupingSets() {
	fail("UNSUPPORTED_GROUPING_EXPRESSION", "grouping() and grouping_id() can only be used with GROUPING SETS, CUBE or ROLLUP.")
}

// groupingBits returns the bits of the grouping id that a call of grouping or grouping_id asks for.
func (a *analyzer) groupingBits(g *grouping, marker *plan.Call) plan.Expr {
	if g.sets == nil {
		failWithoutGroupingSets()
	}
	positions := lists.Map(marker.Args, func(arg plan.Expr) int {
		if at := slices.IndexFunc(g.keys, func(key plan.Item) bool { return plan.Equal(key.Column, arg) }); at >= 0 {
			return at
		}
		return g.keyOf(arg)
	})
	if marker.Fn.Marker.(groupingMarker).allKeys {
		for i, at := range positions {
			if at != i || len(positions) != len(g.keys) {
				fail("GROUPING_ID_COLUMN_MISMATCH", "The arguments of grouping_id must be exactly the keys of GROUP BY.")
			}
		}
		return g.id
	}
	if positions[0] < 0 {
		fail("GROUPING_COLUMN_MISMATCH", "The argument of grouping must be a key of GROUP BY.")
	}
	shifted := a.apply("shiftright", g.id, function.IntLiteral(int32(len(g.keys)-1-positions[0])))
	return a.env.Cast(a.apply("&", shifted, longLiteral(1)), types.Byte)
}
