package session

import (
	"cmp"
	"context"
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// Refresh says that the files under a path have changed.
func (s *Session) Refresh(ctx context.Context, path string) error {
	_, path, err := files.Resolve(ctx, path, s.Conf())
	if err != nil {
		return err
	}
	path = storage.Qualified(path)
	s.changes.add(path)

	overlaps := func(root string) bool { return files.IsWithin(root, path) || files.IsWithin(path, root) }
	s.Engine.Cache.Invalidate(func(t table.Table) bool {
		stale := slices.ContainsFunc(t.Layout().Roots, overlaps)
		if stale {
			s.changes.addCached(t)
		}
		return stale
	})
	return nil
}

// NoteOverwrite says that the rows of a plan have replaced the files of the table at a path.
func NoteOverwrite(n plan.Node, path string) {
	for _, t := range openTables(n) {
		if t.definition != nil && slices.Contains(t.Layout().Roots, storage.Qualified(path)) {
			t.overwritten.Store(true)
		}
	}
}

// RefreshView makes a temporary view of a DataFrame read the data that is there now.
func (s *Session) RefreshView(ctx context.Context, view *View, views *Views) error {
	bound, ok := view.Query.(*ast.Resolved)
	if !ok {
		return nil
	}
	fresh, err := s.refreshTables(ctx, bound.Plan, func(*openTable) bool { return true })
	if err != nil {
		return err
	}
	for _, t := range openTables(fresh) {
		t.refreshed.Store(t)
	}
	refreshed := *view
	refreshed.Query = &ast.Resolved{Plan: fresh}
	views.Put(&refreshed, true)
	return nil
}

// upToDate returns a plan that sees the writes to its tables since it was bound.
func (h *Host) upToDate(ctx context.Context, n plan.Node) (plan.Node, error) {
	return h.refreshTables(ctx, n, func(t *openTable) bool {
		versioned, hasVersions := t.Table.(table.Versioned)
		return h.changes.outdates(t) || (hasVersions && versioned.IsSuperseded(ctx))
	})
}

// refreshTables returns a plan whose stale tables have been opened again. They keep their columns.
func (h *Host) refreshTables(ctx context.Context, n plan.Node, isStale func(*openTable) bool) (_ plan.Node, err error) {
	fresh := map[table.Table]table.Table{}
	for _, bound := range openTables(n) {
		if bound.overwritten.Load() {
			return nil, sparkerr.Spark.New(sparkerr.FileNotExist,
				"This DataFrame reads files of %s that one of its own queries has overwritten. Read the table again.",
				bound.Layout().Roots[0])
		}
		latest := cmp.Or(bound.refreshed.Load(), bound)
		if isStale(latest) {
			if latest, err = h.reopen(ctx, latest); err != nil {
				return nil, err
			}
		}
		if latest != bound {
			fresh[bound] = latest
		}
	}
	if len(fresh) == 0 {
		return n, nil
	}
	return replaceTables(n, fresh), nil
}

// reopen returns a table as it is now, or the table itself if it cannot be refreshed.
func (h *Host) reopen(ctx context.Context, old *openTable) (_ *openTable, err error) {
	refreshable, ok := old.Table.(table.Refreshable)
	if !ok {
		return old, nil
	}
	fresh := &openTable{ref: old.ref, provider: old.provider, definition: old.definition, catalog: old.catalog, refreshed: old.refreshed}
	for {
		fresh.openedAt = h.changes.now()
		if fresh.Table, err = refreshable.Refresh(ctx); err != nil {
			return nil, err
		}
		fresh.advise(ctx)
		if fresh.definition == nil {
			return fresh, checkColumns(old, fresh)
		}

		current, err := old.catalog.PeekTable(ctx, fresh.definition.ID)
		if err != nil {
			return nil, err
		}
		// If the table was renamed and renamed back, its folder may have been away while it was listed.
		hasMoved := fresh.definition.Is(current) && current.Moves != fresh.definition.Moves
		if !hasMoved {
			return fresh, cmp.Or(checkNotReplaced(old, fresh, current), checkColumns(old, fresh))
		}
		fresh.definition = current
	}
}

// checkNotReplaced refuses the refreshed form of a table whose rows were deleted when it was dropped or replaced. A DataFrame
// would otherwise give no rows, or those of another table, where on Spark it fails.
func checkNotReplaced(old, fresh *openTable, current *catalog.Table) error {
	t := old.definition
	if t.Is(current) || (t.RegistersPartitions() && hasSameLayout(t, current)) { // Spark looks partitions up by the table's name.
		return nil
	}
	if t.Kind == catalog.External && (t.OwnsDefinition() || hasAllFiles(fresh, old)) {
		return nil
	}
	return sparkerr.Spark.New(sparkerr.FileNotExist,
		"The table %s has been dropped, renamed or replaced since this DataFrame was made, and its files are gone. Read it again.", t.ID)
}

func hasSameLayout(a, b *catalog.Table) bool {
	if b == nil || a.Format != b.Format || a.Location != b.Location {
		return false
	}
	return a.Schema.Equal(b.Schema.Type) && slices.Equal(a.PartitionBy, b.PartitionBy)
}

// hasAllFiles reports whether a refreshed table still has every file of the old one.
func hasAllFiles(fresh, old *openTable) bool {
	present := slices.Sorted(slices.Values(fresh.inputFiles()))
	for _, path := range old.inputFiles() {
		if _, found := slices.BinarySearch(present, path); !found {
			return false
		}
	}
	return true
}

// checkColumns refuses a table that no longer has the columns which a plan was bound to.
func checkColumns(old, fresh *openTable) error {
	provider, ok := old.provider.(table.SelfDescribing)
	if !ok {
		return nil // Any other table keeps its columns.
	}
	for _, field := range old.Schema().Fields {
		isSame := func(other types.Field) bool { return other.Name == field.Name && other.Type.Equal(field.Type) }
		if !slices.ContainsFunc(fresh.Schema().Fields, isSame) {
			return sparkerr.Analysis.New(provider.ErrorCondition(table.SchemaChanged),
				"The column `%s` has changed since the DataFrame was made. Read the table again.", field.Name)
		}
	}
	return nil
}

func replaceTables(n plan.Node, replacements map[table.Table]table.Table) plan.Node {
	inSubquery := func(e plan.Expr) plan.Expr {
		if subquery, ok := e.(*plan.Subquery); ok {
			replaced := *subquery
			replaced.Plan = replaceTables(subquery.Plan, replacements)
			return &replaced
		}
		return e
	}
	return plan.Transform(n, func(n plan.Node) plan.Node {
		if scan, ok := n.(*plan.Scan); ok && replacements[scan.Table] != nil {
			return &plan.Scan{At: scan.At, Table: replacements[scan.Table], Columns: scan.Columns}
		}
		return plan.MapExprs(n, func(e plan.Expr) plan.Expr { return plan.TransformExpr(e, inSubquery) })
	})
}
