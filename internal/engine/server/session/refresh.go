package session

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"vonk/internal/engine/connector/formats"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// listed is a table with what it takes to list its files again. A table's files are fixed, but as in
// Spark a DataFrame sees what the application writes later if it reads a table of the catalog, a Delta
// table, or files that are cached.
type listed struct {
	table.Table
	spec files.Spec
	// A table of the catalog has these.
	definition *catalog.Table
	catalog    *catalog.Catalog

	rows *int64 // as ANALYZE TABLE counted them
	age  int64  // changes.count when the files were listed
	// overwritten says that a query of these files has replaced them. Listed again, they would have it applied twice.
	overwritten atomic.Bool
	// refreshed is the listing that REFRESH TABLE made last. As in Spark, a view shares it with the DataFrames that it was made from.
	refreshed *atomic.Pointer[listed]
}

func (t *listed) InputFiles() []string {
	return t.Table.(interface{ InputFiles() []string }).InputFiles()
}

// Identity tells apart the tables of one folder, which may have registered different partitions.
func (t *listed) Identity() string {
	if t.definition == nil || !t.definition.RegistersPartitions() {
		return t.Table.Identity()
	}
	return t.definition.String() + " " + t.Table.Identity()
}

func (t *listed) Stats(ctx context.Context) table.Stats {
	stats := t.Table.Stats(ctx)
	if t.rows != nil {
		stats.Rows = *t.rows
	}
	return stats
}

// superseded reports whether any process has committed a later version of the table.
func (t *listed) superseded(ctx context.Context) bool {
	table, ok := t.Table.(*files.Table)
	return ok && table.Superseded != nil && table.Superseded(ctx)
}

// declareReads tells a write that detects conflicts which tables its rows come from.
func declareReads(n plan.Node) {
	if write, ok := n.(*plan.Write); ok {
		if sink, ok := write.Sink.(table.Transactional); ok {
			for _, table := range Tables(n) {
				sink.Reads(table)
			}
		}
	}
}

// changes remembers the paths that an application has written to or refreshed.
type changes struct {
	mu    sync.Mutex
	count int64
	last  map[string]int64 // count after each path's last change
	// cached has the identities of tables whose cached rows went stale. An old listing of one must not
	// fill the cache again.
	cached map[string]bool
}

func (c *changes) add(path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.count++
	if c.last == nil {
		c.last = map[string]int64{}
	}
	c.last[path] = c.count
}

func (c *changes) addCached(table table.Table) {
	for _, root := range table.Layout().Roots {
		c.add(root)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cached == nil {
		c.cached = map[string]bool{}
	}
	c.cached[table.Identity()] = true
}

func (c *changes) now() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.count
}

func (c *changes) outdate(t *listed) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed := slices.ContainsFunc(t.Layout().Roots, func(root string) bool { return c.last[root] > t.age })
	return changed && (t.spec.Catalog || formats.Name(t.spec.Format) == "delta" || c.cached[t.Identity()])
}

func (h *Host) open(ctx context.Context, spec files.Spec) (*listed, error) {
	age := h.changes.now()
	table, err := formats.Open(ctx, spec)
	h.advise(ctx, table)
	return &listed{Table: table, spec: spec, age: age, refreshed: new(atomic.Pointer[listed])}, err
}

// Refresh says that the files under a path have changed.
func (s *Session) Refresh(ctx context.Context, path string) error {
	_, path, err := files.Resolve(ctx, path, s.Conf())
	if err != nil {
		return err
	}
	path = storage.Qualified(path)
	s.changes.add(path)
	within := func(inner, outer string) bool {
		return strings.HasPrefix(inner+"/", strings.TrimSuffix(outer, "/")+"/")
	}
	s.Engine.Cache.Invalidate(func(table table.Table) bool {
		stale := slices.ContainsFunc(table.Layout().Roots, func(root string) bool { return within(root, path) || within(path, root) })
		if stale {
			s.changes.addCached(table)
		}
		return stale
	})
	return nil
}

// NoteOverwrite says that the rows of a plan have replaced the files of the table at a path.
func NoteOverwrite(n plan.Node, path string) {
	for _, table := range Tables(n) {
		if read, ok := table.(*listed); ok && read.spec.Catalog && slices.Contains(read.Layout().Roots, storage.Qualified(path)) {
			read.overwritten.Store(true)
		}
	}
}

// Relist has a temporary view of a DataFrame read the files that are there now.
func (s *Session) Relist(ctx context.Context, view *View, views *Views) error {
	bound, ok := view.Query.(*ast.Resolved)
	if !ok {
		return nil
	}
	fresh, err := s.relist(ctx, bound.Plan, func(*listed) bool { return true })
	if err != nil {
		return err
	}
	for _, table := range Tables(fresh) {
		if table, ok := table.(*listed); ok {
			table.refreshed.Store(table)
		}
	}
	again := *view
	again.Query = &ast.Resolved{Plan: fresh}
	views.Put(&again, true)
	return nil
}

// relist returns a plan whose stale tables are listed again. They keep their columns.
func (h *Host) relist(ctx context.Context, n plan.Node, stale func(*listed) bool) (_ plan.Node, err error) {
	fresh := map[table.Table]table.Table{}
	for _, table := range Tables(n) {
		bound, ok := table.(*listed)
		if !ok {
			continue
		}
		latest := cmp.Or(bound.refreshed.Load(), bound)
		if bound.overwritten.Load() {
			return nil, sparkerr.Spark.New("FAILED_READ_FILE.FILE_NOT_EXIST",
				"The files of %s that this DataFrame reads were overwritten by a query of it. Read the table again.", bound.Layout().Roots[0])
		}
		if stale(latest) {
			if latest, err = h.listAgain(ctx, latest); err != nil {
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

func (h *Host) listAgain(ctx context.Context, old *listed) (*listed, error) {
	spec := old.spec
	if formats.Name(spec.Format) != "delta" { // Its log has the schema.
		spec.Schema = old.Schema()
		if plain, ok := old.Table.(*files.Table); ok {
			spec.Stored = plain.Stored
		}
	}
	definition := old.definition
	for {
		again, err := h.open(ctx, spec)
		if err != nil {
			return nil, err
		}
		again.refreshed, again.definition, again.catalog = old.refreshed, definition, old.catalog
		if definition == nil {
			return again, checkColumns(old, again)
		}
		now, err := old.catalog.PeekTable(ctx, definition.ID)
		if err != nil {
			return nil, err
		}
		if definition.Is(now) && now.Moves != definition.Moves {
			definition = now
			continue
		}
		return again, cmp.Or(checkNotReplaced(old, again, now), checkColumns(old, again))
	}
}

// checkNotReplaced refuses the new listing of a table whose rows went when it was dropped or replaced. A DataFrame
// would otherwise give no rows, or those of another table, where on Spark it fails.
func checkNotReplaced(old, again *listed, now *catalog.Table) error {
	t := old.definition
	if t.Is(now) || (t.RegistersPartitions() && hasSameLayout(t, now)) { // Spark looks partitions up by the table's name.
		return nil
	}
	if t.Kind == catalog.External && (t.HasLog() || hasAllFiles(again, old)) {
		return nil
	}
	return sparkerr.Spark.New("FAILED_READ_FILE.FILE_NOT_EXIST",
		"The table %s has been dropped, renamed or replaced since this DataFrame was made, and its files are gone. Read it again.", t.ID)
}

func hasSameLayout(a, b *catalog.Table) bool {
	return b != nil && a.Format == b.Format && a.Location == b.Location &&
		a.Schema.Equal(b.Schema.Type) && slices.Equal(a.PartitionBy, b.PartitionBy)
}

func hasAllFiles(t, of *listed) bool {
	has := slices.Sorted(slices.Values(t.InputFiles()))
	return !slices.ContainsFunc(of.InputFiles(), func(path string) bool {
		_, found := slices.BinarySearch(has, path)
		return !found
	})
}

// checkColumns refuses a table that no longer has the columns which a plan was bound to.
func checkColumns(old, now table.Table) error {
	for _, field := range old.Schema().Fields {
		if !slices.ContainsFunc(now.Schema().Fields, func(other types.Field) bool { return other.Name == field.Name && other.Type.Equal(field.Type) }) {
			return sparkerr.Analysis.New("DELTA_SCHEMA_CHANGE_SINCE_ANALYSIS", "The column `%s` has changed since the DataFrame was made. Read the table again.", field.Name)
		}
	}
	return nil
}

func replaceTables(n plan.Node, with map[table.Table]table.Table) plan.Node {
	inSubquery := func(e plan.Expr) plan.Expr {
		if subquery, ok := e.(*plan.Subquery); ok {
			again := *subquery
			again.Plan = replaceTables(subquery.Plan, with)
			return &again
		}
		return e
	}
	return plan.Transform(n, func(n plan.Node) plan.Node {
		if scan, ok := n.(*plan.Scan); ok && with[scan.Table] != nil {
			return &plan.Scan{At: scan.At, Table: with[scan.Table], Columns: scan.Columns}
		}
		return plan.MapExprs(n, func(e plan.Expr) plan.Expr { return plan.TransformExpr(e, inSubquery) })
	})
}

// SpecOf returns how the files were asked for, if a plan is nothing but a scan of some.
func SpecOf(n plan.Node) (files.Spec, table.Table) {
	if scan, ok := n.(*plan.Scan); ok {
		if table, ok := scan.Table.(*listed); ok {
			return table.spec, table
		}
	}
	return files.Spec{}, nil
}

// Tables returns the tables that a plan reads, in no order.
func Tables(n plan.Node) []table.Table {
	tables := map[table.Table]bool{}
	plan.Walk(n, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			tables[scan.Table] = true
		}
	})
	return slices.Collect(maps.Keys(tables))
}
