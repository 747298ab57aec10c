package analyze

import (
	"cmp"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

var (
	recursionLimit = conf.Declare("spark.sql.cteRecursionLevelLimit", "100", conf.Int,
		"The most rounds of a recursive CTE; -1 for no limit.")
	ctePrecedence = conf.Declare("spark.sql.legacy.ctePrecedencePolicy", "CORRECTED", conf.OneOf("CORRECTED", "EXCEPTION", "LEGACY"),
		"Which of two nested CTEs with the same name wins: the inner with CORRECTED, the outer with LEGACY. EXCEPTION fails.")
)

// cte is a common table expression in scope, and a link to those defined before it.
type cte struct {
	name  string
	bound *relation // nil while the anchor of a recursive one is being bound
	uses  int
	level int // see surroundings
	next  *cte
}

func (c *cte) use() *relation {
	if c.bound == nil {
		fail("INVALID_RECURSIVE_CTE", "The recursive CTE %s must be a UNION whose first side does not refer to it.", quote(c.name))
	}
	c.uses++
	if c.uses > 1 {
		return c.bound.copied()
	}
	return c.bound
}

// findCTE returns the CTE that a name stands for, or nil.
func (a *analyzer) findCTE(name string) (found *cte) {
	legacy := a.ctes != nil && ctePrecedence.In(a.env.Conf) == "LEGACY"
	for c := a.ctes; c != nil; c = c.next {
		switch {
		case !a.sameName(c.name, name):
		case !legacy:
			return c
		// Spark 2 binds one level after another, from the outside in. Each reaches into the bodies of the
		// WITH clauses on the levels below it, and not into their definitions.
		case c.level >= a.definingLevel && (found == nil || c.level < found.level):
			found = c
		}
	}
	return found
}

// checkShadowing fails, if the setting says so, for a CTE or a subquery that begins by defining a name that is in scope.
func (a *analyzer) checkShadowing(query ast.Relation) {
	with, ok := query.(*ast.With)
	if !ok || ctePrecedence.In(a.env.Conf) != "EXCEPTION" {
		return
	}
	for _, def := range with.CTEs {
		if a.findCTE(def.Name) != nil {
			fail("AMBIGUOUS_ALIAS_IN_NESTED_CTE",
				"The name %s is ambiguous in nested CTEs. Rename one, or set %s to CORRECTED to use the inner one.",
				quote(def.Name), ctePrecedence.Key)
		}
	}
}

func (a *analyzer) with(r *ast.With) *relation {
	if r.Recursive && ctePrecedence.In(a.env.Conf) == "LEGACY" {
		fail("RECURSIVE_CTE_IN_LEGACY_MODE", "A CTE cannot be recursive when %s is LEGACY.", ctePrecedence.Key)
	}

	level := a.level
	definingLevel := a.definingLevel
	a.definingLevel = level
	a.level++
	for i, def := range r.CTEs {
		if slices.ContainsFunc(r.CTEs[:i], func(other ast.CTE) bool { return a.sameName(other.Name, def.Name) }) {
			fail("DUPLICATED_CTE_NAMES", "CTEs cannot have duplicate names, but WITH defines %s more than once.", quote(def.Name))
		}
		a.checkShadowing(def.Query)
		c := &cte{name: def.Name, level: level, next: a.ctes}
		if r.Recursive {
			a.ctes = c
			c.bound = a.recursion(c, def)
			c.uses = 0
		} else {
			c.bound = a.cteColumns(def, a.relation(def.Query))
		}
		a.ctes = c
	}
	a.level = level
	a.definingLevel = definingLevel
	return a.relation(r.Body)
}

func (a *analyzer) cteColumns(def ast.CTE, r *relation) *relation {
	return a.alias(r, &ast.SubqueryAlias{Name: def.Name, Columns: def.Columns})
}

// recursion binds the query of a CTE that may use itself.
func (a *analyzer) recursion(c *cte, def ast.CTE) *relation {
	query := a.distributeWith(def.Query)
	union, ok := query.(*ast.SetOp)
	if !ok || union.Kind != ast.Union {
		return a.cteColumns(def, a.relation(query))
	}

	anchor := a.cteColumns(def, a.relation(union.Left))
	nullableCopy := func(col *plan.Column) *plan.Column { return plan.NewColumn(col.Name, col.Type.AsNullable(), true) }
	previous := &plan.Previous{At: a.at, Columns: lists.Map(anchor.columns(), nullableCopy)}
	previous.ID = int64(previous.Columns[0].ID)
	c.bound = newRelation(previous)
	step := a.relation(union.Right)
	switch {
	case c.uses == 0 && union.All:
		return a.union(anchor, step)
	case c.uses == 0:
		return a.distinct(a.union(anchor, step), nil)
	case !union.All:
		fail("UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE", "The recursive CTE %s must use UNION ALL.", quote(c.name))
	}

	checkRecursionPlace(c.name, step.node, previous.ID)
	anchorTypes := plan.TypesOf(anchor.columns())
	for i, common := range a.commonTypes("UNION", anchor, step) {
		if !common.Equal(anchorTypes[i]) {
			fail("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
				"Column %d of the recursive CTE %s is %s in the anchor, but %s in the recursive step. Cast one to the other.",
				i+1, quote(c.name), anchorTypes[i].SQL(), step.fields[i].Type.SQL())
		}
	}
	return newRelation(&plan.Recursion{
		At:        a.at,
		ID:        previous.ID,
		Anchor:    anchor.node,
		Step:      a.castColumns(step, anchorTypes),
		Columns:   lists.Map(anchor.columns(), nullableCopy),
		MaxLevels: cmp.Or(def.MaxDepth, recursionLimit.In(a.env.Conf)),
	})
}

// distributeWith turns WITH c AS (...) (l UNION r) into l UNION (WITH c AS (...) r), since c may use the recursive CTE
// around it. The left side gets the WITH too only if it needs it. Any other query is returned as it is.
func (a *analyzer) distributeWith(query ast.Relation) ast.Relation {
	with, ok := query.(*ast.With)
	if !ok {
		return query
	}
	body, ok := with.Body.(*ast.SetOp)
	if !ok {
		return query
	}
	union := *body
	union.Right = &ast.With{CTEs: with.CTEs, Recursive: with.Recursive, Body: union.Right}
	if a.attempt(func() { a.relation(union.Left) }) != nil {
		union.Left = &ast.With{CTEs: with.CTEs, Recursive: with.Recursive, Body: union.Left}
	}
	return &union
}

// checkRecursionPlace fails if a step aggregates the last round's rows, or depends on their absence.
func checkRecursionPlace(name string, step plan.Node, id int64) {
	forbid := func(node plan.Node) {
		plan.Walk(node, func(node plan.Node) {
			if previous, ok := node.(*plan.Previous); ok && previous.ID == id {
				fail("INVALID_RECURSIVE_REFERENCE.PLACE",
					"The recursive CTE %s cannot refer to itself under an aggregate, on the right side of a semi or anti join, "+
						"or on the nullable side of an outer join.", quote(name))
			}
		})
	}
	plan.Walk(step, func(node plan.Node) {
		switch n := node.(type) {
		case *plan.Aggregate:
			if len(n.Calls) > 0 {
				forbid(n.Child)
			}
		case *plan.Join:
			padsLeft, padsRight := n.Type.PadsWithNulls()
			if padsLeft {
				forbid(n.Left)
			}
			if padsRight || !n.Type.HasRightColumns() {
				forbid(n.Right)
			}
		}
	})
}
