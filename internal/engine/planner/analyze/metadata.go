package analyze

import (
	"slices"
	"strings"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
)

const metadataName = table.MetadataName

// fileMetadata resolves the hidden column that describes the file from which a row was read. A scan reads that
// column only once a query names it, so this adds it to the scan, and to the nodes between that and the clause.
func (b *binder) fileMetadata(parts []string) (value, bool) {
	return b.fileMetadataOf(&ast.Column{Parts: parts})
}

// meansFileMetadata reports whether a reference is df.metadataColumn(...), or df._metadata where no column has that name.
func (b *binder) meansFileMetadata(ref *ast.Column) bool {
	if ref.Metadata {
		return true
	}
	return ref.HasPlanID && ref.Parts[0] == metadataName && len(b.withName(b.fields(), metadataName)) == 0
}

// fileMetadataOf is fileMetadata for a reference that may name its DataFrame.
func (b *binder) fileMetadataOf(ref *ast.Column) (value, bool) {
	if len(b.from) != 1 {
		return value{}, false
	}
	input := b.from[0]
	parts := ref.Parts
	isHidden := func(part string) bool { return strings.HasSuffix(strings.ToLower(part), metadataName) }
	at := slices.IndexFunc(parts, isHidden)
	if at < 0 {
		return value{}, false
	}
	qualifier, name, nested := parts[:at], parts[at], parts[at+1:]

	scans := scansUnder(input.node)
	duplicates := input.nearestDeduplicated()
	deduplicated := len(scans) == 0 && duplicates != nil
	if deduplicated {
		scans = scansUnder(duplicates.node)
	}
	scans = slices.DeleteFunc(scans, func(scan *plan.Scan) bool {
		hidden := scan.Table.Layout().Metadata
		// DataFrame.metadataColumn asks for it by its usual name, even if a column of the table has that.
		return hidden == nil || (!b.sameName(name, hidden.Name) && !b.sameName(name, metadataName))
	})
	if len(qualifier) > 0 {
		scans = b.scansQualified(scans, qualifier)
	}
	if ref.HasPlanID && len(scans) > 1 {
		scans = scansWithAny(scans, columnsOfDataFrame(input, ref.PlanID))
	}
	if len(scans) == 0 {
		return value{}, false
	}
	if len(scans) > 1 {
		fail(sparkerr.AmbiguousReference,
			"Reference %s is ambiguous: several tables have that column. Qualify it, or select it before the join.", quote(name))
	}

	node, col := withMetadata(input.node, scans[0])
	if deduplicated {
		col = b.keptValue(node, col)
		if col == nil {
			return value{}, false
		}
		return b.valueOf(match{field{Column: col}, col.Name, nested}), true
	}
	node = widen(node, plan.PassOne(col))
	columns := node.Output()
	col = columns[plan.IndexOf(columns, col)] // An outer join makes it nullable.
	b.from = []*relation{input.withNode(b.narrow(node, input.columns()))}
	b.need(col)
	return b.valueOf(match{field{Column: col}, col.Name, nested}), true
}

// scansQualified returns the scans that have a column with a qualifier in the clause's input.
func (b *binder) scansQualified(scans []*plan.Scan, qualifier []string) []*plan.Scan {
	qualified := slices.DeleteFunc(slices.Clone(b.from[0].fields), func(f field) bool { return !b.qualifies(qualifier, f) })
	if len(scans) == 1 && len(qualified) == len(b.from[0].fields) {
		return scans // All its columns may have been computed.
	}
	return scansWithAny(scans, qualified)
}

func scansWithAny(scans []*plan.Scan, fields []field) []*plan.Scan {
	return slices.DeleteFunc(scans, func(scan *plan.Scan) bool {
		return !slices.ContainsFunc(scan.Columns, func(col *plan.Column) bool { return indexOf(fields, col.ID) >= 0 })
	})
}

// columnsOfDataFrame returns the columns of a DataFrame, under the ids that they have in a relation made from it.
func columnsOfDataFrame(r *relation, id int64) (fields []field) {
	for at := 0; ; at++ {
		found, _ := trace(r, id, nthColumn(at))
		if len(found) == 0 {
			return fields
		}
		for _, m := range found {
			fields = append(fields, m.field)
		}
	}
}

func scansUnder(node plan.Node) (scans []*plan.Scan) {
	if scan, ok := node.(*plan.Scan); ok {
		return []*plan.Scan{scan}
	}
	for _, input := range passingInputs(node) {
		scans = append(scans, scansUnder(input)...)
	}
	return scans
}

// withMetadata returns a plan in which one of the scans under it reads the hidden column, and that column.
func withMetadata(root plan.Node, scan *plan.Scan) (plan.Node, *plan.Column) {
	hidden := scan.Table.Layout().Metadata
	if at := slices.IndexFunc(scan.Columns, func(col *plan.Column) bool { return col.Name == hidden.Name }); at >= 0 {
		return root, scan.Columns[at]
	}
	col := plan.NewColumn(hidden.Name, hidden.Type, false)
	col.Metadata = hidden.Metadata
	var replace func(plan.Node) plan.Node
	replace = func(node plan.Node) plan.Node {
		if node == plan.Node(scan) {
			return &plan.Scan{At: scan.At, Table: scan.Table, Columns: append(slices.Clip(scan.Columns), col)}
		}
		if _, groups := node.(*plan.Aggregate); !groups && passingInputs(node) == nil {
			return node
		}
		return plan.MapInputs(node, replace)
	}
	return replace(root), col
}
