package analyze

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
)

// distinct keeps one row for each value of the named columns, or of all.
func (a *analyzer) distinct(input *relation, names []string) *relation {
	keys := input.columns()
	if len(names) > 0 {
		keys = nil
		for _, name := range names {
			found := a.fieldsNamed(input, name)
			if len(found) == 0 {
				fail("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES",
					"Cannot resolve column name %s among %s.", quote(name), listFields(input.fields))
			}
			for _, f := range found {
				if !slices.Contains(keys, f.Column) {
					keys = append(keys, f.Column)
				}
			}
		}
	}
	requireComparable(keys)
	if len(keys) == 0 {
		return input.withNode(&plan.Limit{At: a.at, Child: input.node, Count: 1})
	}

	node := &plan.Aggregate{At: a.at, Child: input.node, Keys: plan.Pass(keys)}
	out := &relation{fields: slices.Clone(input.fields), inputs: []*relation{input}}
	isKey := plan.SetOf(keys)
	for i, f := range out.fields {
		if !isKey[f.ID] {
			out.fields[i].Column = f.Fresh()
			node.Calls = append(node.Calls, plan.Item{Column: out.fields[i].Column, Expr: a.apply("first", f.Column)})
		}
	}
	out.node = a.narrow(node, out.columns())
	return out.renaming(input.columns(), out.columns())
}

// requireComparable fails for columns that DISTINCT and the set operations cannot compare.
func requireComparable(columns []*plan.Column) {
	for _, col := range columns {
		if col.Type.Contains(types.KindMap) {
			fail("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE",
				"DISTINCT and set operations cannot compare MAP values, but the column %s is %s.", quote(col.Name), col.Type.SQL())
		}
		if col.Type.Contains(types.KindVariant) {
			fail("UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE",
				"DISTINCT and set operations cannot compare VARIANT values, but the column %s is %s.", quote(col.Name), col.Type.SQL())
		}
	}
}

// findBelowDeduplication resolves a column that was left out before a dropDuplicates, and brings up its value in the row
// that is kept. Any clause may use the hidden columns, and some also those that a projection dropped.
func (b *binder) findBelowDeduplication(find func([]field) (match, bool)) (match, bool) {
	if len(b.from) != 1 {
		return match{}, false
	}
	input := b.from[0].nearestDeduplicated()
	if input == nil {
		return match{}, false
	}
	m, ok := find(input.hidden)
	for r := input.below; b.seesDropped && !ok && r != nil; r = r.below {
		m, ok = find(r.fields)
	}
	if !ok {
		return match{}, false
	}
	kept := b.keptValue(b.from[0].node, m.Column)
	return match{field{Column: kept}, m.name, m.nested}, kept != nil
}

// nearestDeduplicated returns the input of the dropDuplicates that r is a projection of, or nil.
func (r *relation) nearestDeduplicated() *relation {
	for ; r != nil; r = r.below {
		if r.duplicates != nil {
			return r.duplicates
		}
	}
	return nil
}

// keptValue gives the clause's input, whose plan is node, a hidden column with the value that a column from below
// its dropDuplicates has in the row that is kept. It returns nil if there is no way up.
func (b *binder) keptValue(node plan.Node, col *plan.Column) *plan.Column {
	item := plan.Define(col.Name, b.apply("first", col))
	wider := widen(node, item)
	if wider == nil || len(plan.Free(wider)) > len(plan.Free(node)) {
		return nil
	}
	b.addHidden(wider, item.Column)
	return item.Column
}
