package physical

import (
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/explain"
	"vonk/internal/engine/table"
	"vonk/internal/lists"
)

// ComputedTable is a table whose rows the engine has computed and keeps, such as a cached plan. Its scan is shown as no more
// than the Operator of its description and the columns.
type ComputedTable interface {
	table.Table
	// Lineage returns the picture of what computes the rows, which is drawn under the scan, or nil.
	Lineage() *explain.Node
}

func (d *scanDetails) name() string {
	description := d.logical.Table.Describe()
	if _, ok := d.logical.Table.(ComputedTable); ok {
		return description.Operator
	}
	return "Scan " + description.Format
}

// draw completes the picture of a scan.
func (d *scanDetails) draw(picture *explain.Node) {
	description := d.logical.Table.Describe()
	columns := bracketed(d.logical.Columns)
	if computed, ok := d.logical.Table.(ComputedTable); ok {
		picture.Text = description.Operator + " " + columns
		if lineage := computed.Lineage(); lineage != nil {
			picture.Children = append(picture.Children, lineage)
		}
		return
	}
	picture.Metadata = d.metadata(description)
	entries := strings.Join(explain.Entries(picture.Metadata), ", ")
	picture.Text = fmt.Sprintf("%s %s %s %s", description.Operator, description.Format, columns, entries)
}

func (d *scanDetails) metadata(description table.Description) map[string]string {
	layout := d.logical.Table.Layout()
	isPartitionColumn := func(col *plan.Column) bool { return slices.Contains(layout.PartitionBy, col.Name) }
	dataColumns := slices.DeleteFunc(slices.Clone(d.logical.Columns), isPartitionColumn)
	partitionFilters := lists.Map(d.pushed.Partition, plan.Expr.String)
	for _, f := range d.keyFilters {
		if d.pushed.Prunes(f.key) {
			partitionFilters = append(partitionFilters, "dynamicpruningexpression("+f.String()+")")
		}
	}

	metadata := map[string]string{
		"Batched":          "true",
		"Format":           capitalized(description.Format),
		"ReadSchema":       plan.SchemaOf(dataColumns).String(),
		"DataFilters":      bracketed(d.pushed.Data),
		"PartitionFilters": "[" + strings.Join(partitionFilters, ", ") + "]",
		"PushedFilters":    "[" + strings.Join(lists.Map(d.pushed.Filters, pushedFilterText), ", ") + "]",
	}
	if description.Location != "" {
		metadata["Location"] = description.Location
	}
	if layout.Buckets > 0 {
		metadata["Bucketed"] = fmt.Sprint(d.readsByBucket())
	}
	return metadata
}

func capitalized(word string) string {
	if word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// pushedFilterText formats a filter as Spark does: GreaterThan(a.b,1), In(a, [1,2]) or Or(IsNull(a),EqualTo(a,1)).
func pushedFilterText(f table.Filter) string {
	values := lists.Map(f.Values, func(value any) string { return (&plan.Literal{Type: f.Type, Value: value}).String() })
	arguments := strings.Join(f.Path, ".") + strings.Join(lists.Map(f.Operands, pushedFilterText), ",")
	if f.Op == table.In {
		arguments += ", [" + strings.Join(values, ",") + "]"
	} else if len(values) > 0 {
		arguments += "," + values[0]
	}
	return string(f.Op) + "(" + arguments + ")"
}

// filterText returns the line of the Filter node above the scan.
func (d *scanDetails) filterText() string {
	var conditions []string
	if len(d.pushed.Data) > 0 {
		conditions = append(conditions, plan.And(d.pushed.Data...).String())
	}
	conditions = append(conditions, lists.Map(d.keyFilters, keyFilter.String)...)
	return "Filter " + strings.Join(conditions, " AND ")
}
