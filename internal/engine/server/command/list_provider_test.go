package command

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
	"vonk/internal/lists"
)

// listProvider is a whole provider, written against package table alone. It has one table, whose rows it keeps in a list.
// It answers EqualTo filters itself, and builds only the wanted columns.
type listProvider struct {
	mu   sync.Mutex
	rows [][]any
	// served has a line for each scan: its columns, and how many rows passed its filters.
	served []string
}

var listSchema = types.Struct(
	types.Field{Name: "id", Type: types.Int, Nullable: true},
	types.Field{Name: "city", Type: types.String, Nullable: true},
	types.Field{Name: "amount", Type: types.Long, Nullable: true},
)

func listColumn(name string) int {
	return slices.IndexFunc(listSchema.Fields, func(field types.Field) bool { return field.Name == name })
}

func (p *listProvider) Open(context.Context, table.Ref) (table.Table, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return &listTable{provider: p, rows: slices.Clip(p.rows)}, nil
}

func (p *listProvider) Sink(_ context.Context, spec table.WriteSpec) (table.Sink, error) {
	if spec.Mode != table.Append || !spec.Schema.Equal(listSchema) {
		return nil, sparkerr.Unsupported("anything but an append of %s to a list", listSchema)
	}
	return &listWrite{provider: p, spec: spec}, nil
}

type listTable struct {
	provider *listProvider
	rows     [][]any
}

func (t *listTable) Describe() table.Description {
	return table.Description{Format: "list", Operator: "BatchScan"}
}

func (t *listTable) Identity() string                  { return fmt.Sprintf("%p %d", t.provider, len(t.rows)) }
func (t *listTable) Schema() *types.Type               { return listSchema }
func (t *listTable) Layout() table.Layout              { return table.Layout{} }
func (t *listTable) Stats(context.Context) table.Stats { return table.Stats{Rows: int64(len(t.rows))} }
func (t *listTable) Pushes(f table.Filter) bool        { return f.Op == table.EqualTo }

func (t *listTable) Scan(_ context.Context, request table.Request) (*table.Scan, error) {
	rows := slices.Clone(t.rows)
	for _, f := range request.Filters {
		if t.Pushes(f) {
			rows = slices.DeleteFunc(rows, func(row []any) bool { return row[listColumn(f.Path[0])] != f.Values[0] })
		}
	}
	t.provider.mu.Lock()
	defer t.provider.mu.Unlock()
	t.provider.served = append(t.provider.served, fmt.Sprintf("%d rows of %s", len(rows), request.Schema))

	open := func(task *table.Task, _ int) (table.Reader, error) {
		unread := rows
		next := func() (*vector.Batch, error) {
			if len(unread) == 0 {
				return nil, nil
			}
			batch := &vector.Batch{Len: min(len(unread), task.BatchSize)}
			for _, field := range request.Schema.Fields {
				values := lists.Map(unread[:batch.Len], func(row []any) any { return row[listColumn(field.Name)] })
				batch.Cols = append(batch.Cols, vector.FromValues(field.Type, values...))
			}
			unread = unread[batch.Len:]
			return batch, nil
		}
		return table.Eager(task, next, nil), nil
	}
	return &table.Scan{Partitions: 1, Open: open}, nil
}

// listWrite is a sink, its one write, and the writer that all tasks share.
type listWrite struct {
	provider *listProvider
	spec     table.WriteSpec
	pending  [][]any // guarded by provider.mu
}

func (w *listWrite) Describe() table.SinkDescription {
	return table.SinkDescription{Command: "AppendData", Arguments: "list"}
}

func (w *listWrite) Begin(context.Context) (table.Write, error) { return w, nil }
func (w *listWrite) Open(*table.Task) (table.Writer, error)     { return w, nil }
func (w *listWrite) Close() error                               { return nil }
func (w *listWrite) Abort()                                     {}

func (w *listWrite) Write(batch *vector.Batch) error {
	kept := batch.Clone() // A batch is valid only during the call.
	w.provider.mu.Lock()
	defer w.provider.mu.Unlock()
	for row := range kept.Len {
		w.pending = append(w.pending, kept.Row(row))
	}
	return nil
}

func (w *listWrite) Commit(ctx context.Context) error {
	return w.spec.Commit(ctx, table.Folders{}, func(table.Terms) error {
		w.provider.mu.Lock()
		defer w.provider.mu.Unlock()
		w.provider.rows = append(w.provider.rows, w.pending...)
		return nil
	})
}
