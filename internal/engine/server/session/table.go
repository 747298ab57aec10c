package session

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/table"
)

// openTable is a table with what the session knows about it. Every table that a session opens is wrapped in one.
type openTable struct {
	table.Table
	ref      table.Ref
	provider table.Provider
	// A table of the catalog has these.
	definition *catalog.Table
	catalog    *catalog.Catalog

	analyzedRows *int64 // as ANALYZE TABLE counted them
	openedAt     int64  // changes.count at that time
	// overwritten says that a query of this table has replaced its files. Refreshing it would apply that query twice.
	overwritten atomic.Bool
	// refreshed is what REFRESH TABLE opened last. As in Spark, a view shares it with the DataFrames that it was made from.
	refreshed *atomic.Pointer[openTable]
}

// Identity tells apart the tables of one folder, which may have registered different partitions.
func (t *openTable) Identity() string {
	if t.definition == nil || !t.definition.RegistersPartitions() {
		return t.Table.Identity()
	}
	return t.definition.String() + " " + t.Table.Identity()
}

func (t *openTable) Stats(ctx context.Context) table.Stats {
	stats := t.Table.Stats(ctx)
	if t.analyzedRows != nil {
		stats.Rows = *t.analyzedRows
	}
	return stats
}

func (t *openTable) inputFiles() []string {
	if lister, ok := t.Table.(table.FileLister); ok {
		return lister.InputFiles()
	}
	return nil
}

func (t *openTable) scan() *plan.Scan {
	return &plan.Scan{Table: t, Columns: plan.NewColumns(t.Schema())}
}

func (s *Session) open(ctx context.Context, ref table.Ref) (*openTable, error) {
	provider, err := s.Providers().Provider(ref.Format)
	if err != nil {
		return nil, err
	}
	t := &openTable{ref: ref, provider: provider, openedAt: s.changes.now(), refreshed: new(atomic.Pointer[openTable])}
	if t.Table, err = provider.Open(ctx, ref); err != nil {
		return nil, err
	}
	t.advise(ctx)
	return t, nil
}

func (t *openTable) advise(ctx context.Context) {
	if adviser, ok := t.Table.(table.Adviser); ok {
		adviser.Advise(ctx)
	}
}

// Tables returns the tables that a plan reads, in no particular order.
func Tables(n plan.Node) []table.Table {
	tables := map[table.Table]bool{}
	plan.Walk(n, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			tables[scan.Table] = true
		}
	})
	return slices.Collect(maps.Keys(tables))
}

// openTables is Tables without those that no session opened, such as checkpoints.
func openTables(n plan.Node) (opened []*openTable) {
	for _, t := range Tables(n) {
		if t, ok := t.(*openTable); ok {
			opened = append(opened, t)
		}
	}
	return opened
}

// InputFiles lists the files that a plan would read now.
func (s *Session) InputFiles(ctx context.Context, n plan.Node) ([]string, error) {
	n, err := s.upToDate(ctx, n)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, t := range openTables(n) {
		paths = append(paths, t.inputFiles()...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}
