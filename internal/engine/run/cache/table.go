package cache

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
	"vonk/internal/engine/run/physical"
	"vonk/internal/engine/run/shuffle"
	"vonk/internal/engine/run/spill"
	"vonk/internal/engine/table"
)

// Table reads the rows of a persisted plan or a checkpoint.
type Table struct {
	// Disk, if set, is where its rows must be kept.
	Disk spill.Disk

	entry    *entry
	node     string
	final    bool // its rows never change, so its plan can go once they are there
	level    Level
	schema   *types.Type
	guess    table.Stats
	expected *physical.Node
	plan     atomic.Pointer[plan.Node]
	rows     atomic.Pointer[rows]
}

var _ physical.Stored = (*Table)(nil)

func newTable(ctx context.Context, e *entry, n plan.Node, node string) *Table {
	size := estimate.New(ctx).Of(n)
	t := &Table{entry: e, node: node, level: e.level, schema: uniquelyNamed(n.Output()), guess: table.Stats{Rows: int64(min(size.Rows, 1e18)), Bytes: int64(min(size.Bytes, 1e18))}}
	t.plan.Store(&n)
	t.rows.Store(e.rows)
	return t
}

// Over returns the scan of a store that is the caller's to close, with the ids of some columns.
func Over(store *shuffle.Store, columns []*plan.Column) *plan.Scan {
	t := &Table{node: "UnionLoopRef", schema: uniquelyNamed(columns)}
	t.rows.Store(&rows{store: store})
	return t.scan(columns)
}

// uniquelyNamed returns the schema of columns, since a scan finds its fields by name.
func uniquelyNamed(columns []*plan.Column) *types.Type {
	schema, taken := plan.SchemaOf(columns), map[string]bool{}
	for i := range schema.Fields {
		for name := &schema.Fields[i].Name; taken[*name]; {
			*name += fmt.Sprint("_", i)
		}
		taken[schema.Fields[i].Name] = true
	}
	return schema
}

func (t *Table) scan(columns []*plan.Column) *plan.Scan {
	scan := &plan.Scan{Table: t}
	for i, col := range columns {
		named := *col
		named.Name = t.schema.Fields[i].Name
		scan.Columns = append(scan.Columns, &named)
	}
	return scan
}

func (t *Table) hold(r *rows) {
	t.rows.Store(r)
	if t.final {
		t.plan.Store(nil)
	}
}

// Plan returns what computes the rows, or nil if nothing ever will again.
func (t *Table) Plan() plan.Node {
	if n := t.plan.Load(); n != nil {
		return *n
	}
	return nil
}

// RDD returns what the event log says of the table, and false if it is none of the cache's.
func (t *Table) RDD() (id int, name string, level Level, ok bool) {
	if t.entry == nil {
		return 0, "", Level{}, false
	}
	return t.entry.id, t.entry.name, t.level, true
}

// Describe implements table.Table.
func (t *Table) Describe() table.Description {
	return table.Description{Format: "memory", Operator: t.node}
}

// Identity implements table.Table.
func (t *Table) Identity() string {
	if t.entry == nil {
		return fmt.Sprintf("%p", t)
	}
	return fmt.Sprint("rdd_", t.entry.id)
}

// Schema implements table.Table.
func (t *Table) Schema() *types.Type { return t.schema }

// Layout implements table.Table.
func (t *Table) Layout() table.Layout { return table.Layout{} }

// Pushes implements table.Table.
func (t *Table) Pushes(table.Filter) bool { return false }

// Stats implements table.Table.
func (t *Table) Stats(context.Context) table.Stats {
	if r := t.rows.Load(); r != nil {
		return table.Stats{Rows: r.store.Rows, Bytes: r.store.Bytes}
	}
	return t.guess
}

// Shown implements physical.Stored.
func (t *Table) Shown() (name string, below *physical.Node) {
	if t.final || t.entry == nil {
		return t.node, nil
	}
	var where []string
	for word, set := range map[string]bool{"disk": t.level.Disk, "memory": t.level.Memory, "offheap": t.level.OffHeap} {
		if set {
			where = append(where, word)
		}
	}
	slices.Sort(where)
	if t.level.Deserialized {
		where = append(where, "deserialized")
	}
	below = physical.Label("InMemoryRelation", fmt.Sprintf("InMemoryRelation [%s], StorageLevel(%s, %d replicas)", plan.List(t.Plan().Output()), strings.Join(where, ", "), t.level.Replication))
	if r := t.rows.Load(); r != nil {
		below.Children = []*physical.Node{r.shown}
	} else if t.expected != nil {
		below.Children = []*physical.Node{t.expected}
	}
	return t.node, below
}

// Expect has a table without rows show the operators that would fill it.
func (t *Table) Expect(show func(plan.Node) *physical.Node) {
	if !t.final && t.rows.Load() == nil && t.expected == nil {
		t.expected = show(t.Plan())
	}
}

// Partitions returns how many the table has, or 0 if it has no rows yet.
func (t *Table) Partitions() int {
	if r := t.rows.Load(); r != nil {
		return r.store.Maps()
	}
	return 0
}

// Scan implements table.Table. The table must have been acquired.
func (t *Table) Scan(_ context.Context, request table.Request) (*table.Scan, error) {
	store := t.rows.Load().store
	var positions []int
	for _, wanted := range request.Schema.Fields {
		positions = append(positions, fieldNamed(t.schema, wanted.Name))
	}
	return &table.Scan{Partitions: store.Maps(), Open: func(task *table.Task, partition int) (table.Reader, error) {
		next := store.Reader(partition)
		block := &vector.Batch{}
		at := 0
		return table.Eager(task, func() (_ *vector.Batch, err error) {
			if at == block.Len {
				if block, err = next(); block == nil {
					return nil, err
				}
				at, task.Bytes = 0, task.Bytes+block.Bytes()
			}
			batch := &vector.Batch{Len: min(task.BatchSize, block.Len-at)}
			for i, position := range positions {
				col := block.Cols[position].Slice(task.Arena, at, at+batch.Len)
				batch.Cols = append(batch.Cols, narrowed(col, request.Schema.Fields[i].Type))
			}
			at += batch.Len
			return batch, nil
		}, nil), nil
	}}, nil
}

func fieldNamed(t *types.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(field types.Field) bool { return field.Name == name })
}

// narrowed returns a flat vector without the struct fields that a type leaves out.
func narrowed(v *vector.Vector, t *types.Type) *vector.Vector {
	if !t.Contains(types.KindStruct) {
		return v
	}
	out := *v
	out.Type, out.Children = t, nil
	for i, child := range t.Children() {
		if t.Kind == types.KindStruct && len(t.Fields) != len(v.Type.Fields) {
			i = fieldNamed(v.Type, t.Fields[i].Name)
		}
		out.Children = append(out.Children, narrowed(v.Children[i], child))
	}
	return &out
}
