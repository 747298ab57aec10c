package analyze

import (
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/types"
)

// distinct keeps one row for each value of the named columns, or of all.
func (a *analyzer) distinct(input *relation, names []string) *relation {
	keys := input.columns()
	if len(names) > 0 {
		keys = nil
		for _, name := range names {
			found := a.named(input, name)
			if len(found) == 0 {
				fail("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES", "There is no column named %s among %s.", quote(name), listFields(input.fields))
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
		return input.under(&plan.Limit{At: a.at, Child: input.node, Count: 1})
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
			fail("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", "The column %s is %s, and DISTINCT and set operations cannot compare maps.", quote(col.Name), col.Type.SQL())
		}
		if col.Type.Contains(types.KindVariant) {
			fail("UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE", "The column %s is %s, and DISTINCT and set operations cannot compare variants.", quote(col.Name), col.Type.SQL())
		}
	}
}

// amongDuplicates resolves a column that was left out before a dropDuplicates, and brings up its value in the row
// that is kept. Any clause may use the hidden columns, and a deep one also those that a projection dropped.
func (b *binder) amongDuplicates(find func([]field) (match, bool)) (match, bool) {
	if len(b.from) != 1 {
		return match{}, false
	}
	above := b.from[0]
	for above != nil && above.duplicates == nil {
		above = above.below
	}
	if above == nil {
		return match{}, false
	}
	m, ok := find(above.duplicates.hidden)
	for r := above.duplicates.below; b.deep && !ok && r != nil; r = r.below {
		m, ok = find(r.fields)
	}
	if !ok {
		return match{}, false
	}
	item := plan.Define(m.Name, b.apply("first", m.Column))
	node := widen(b.from[0].node, item)
	if node == nil || len(plan.Free(node)) > len(plan.Free(b.from[0].node)) {
		return match{}, false
	}
	b.conceal(node, item.Column)
	return match{field{Column: item.Column}, m.name, m.nested}, true
}
