package cache

import (
	"fmt"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/shuffle"
	"vonk/internal/engine/table"
	"vonk/internal/lists"
)

// storedTable is the part of table.Table that is the same for every table whose rows are in a shuffle.Store. The output of
// each map task is a partition.
type storedTable struct{ schema *types.Type }

// newStoredTable gives the columns distinct names, since a scan finds its fields by name: a, a becomes a, a_1.
func newStoredTable(columns []*plan.Column) storedTable {
	schema := plan.SchemaOf(columns)
	taken := map[string]bool{}
	for i := range schema.Fields {
		field := &schema.Fields[i]
		for taken[field.Name] {
			field.Name += fmt.Sprint("_", i)
		}
		taken[field.Name] = true
	}
	return storedTable{schema: schema}
}

// Schema implements table.Table.
func (t storedTable) Schema() *types.Type { return t.schema }

// Layout implements table.Table.
func (storedTable) Layout() table.Layout { return table.Layout{} }

// Pushes implements table.Table.
func (storedTable) Pushes(table.Filter) bool { return false }

func describeAs(operator string) table.Description {
	return table.Description{Format: "memory", Operator: operator}
}

func statsOf(store *shuffle.Store) table.Stats {
	return table.Stats{Rows: store.Rows, Bytes: store.Bytes}
}

// scanOf returns the scan of all of a table's columns, with the ids of the given ones.
func scanOf(t table.Table, columns []*plan.Column) *plan.Scan {
	scan := &plan.Scan{Table: t}
	for i, col := range columns {
		named := *col
		named.Name = t.Schema().Fields[i].Name
		scan.Columns = append(scan.Columns, &named)
	}
	return scan
}

func (t storedTable) scan(store *shuffle.Store, request table.Request) *table.Scan {
	wanted := request.Schema.Fields
	positions := lists.Map(wanted, func(field types.Field) int { return t.schema.FieldIndex(field.Name) })

	open := func(task *table.Task, partition int) (table.Reader, error) {
		nextBlock := store.Reader(partition)
		block := &vector.Batch{}
		row := 0
		nextBatch := func() (_ *vector.Batch, err error) {
			if row == block.Len {
				if block, err = nextBlock(); block == nil {
					return nil, err
				}
				row = 0
				task.Bytes += block.Bytes()
			}
			batch := &vector.Batch{Len: min(task.BatchSize, block.Len-row)}
			for i, position := range positions {
				col := block.Cols[position].Slice(task.Arena, row, row+batch.Len)
				batch.Cols = append(batch.Cols, pruneFields(col, wanted[i].Type))
			}
			row += batch.Len
			return batch, nil
		}
		return table.Eager(task, nextBatch, nil), nil
	}
	return &table.Scan{Partitions: store.MapTasks(), Open: open}
}

// pruneFields returns a flat vector without the struct fields that a type leaves out.
func pruneFields(v *vector.Vector, wanted *types.Type) *vector.Vector {
	if !wanted.Contains(types.KindStruct) {
		return v
	}
	pruned := *v
	pruned.Type = wanted
	pruned.Children = nil
	lacksFields := wanted.Kind == types.KindStruct && len(wanted.Fields) != len(v.Type.Fields)
	for i, child := range wanted.Children() {
		position := i
		if lacksFields {
			position = v.Type.FieldIndex(wanted.Fields[i].Name)
		}
		pruned.Children = append(pruned.Children, pruneFields(v.Children[position], child))
	}
	return &pruned
}
