package catalog

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/connector"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
)

var orders = ID{DefaultDatabase, "orders"}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) (*Catalog, error) {
	settings, err := conf.Conf{}.With(Warehouse.Key, filepath.Join(dir, "warehouse"))
	check(t, err)
	return Open(t.Context(), settings, connector.Registry{}, "")
}

func mustOpen(t *testing.T, dir string) *Catalog {
	c, err := open(t, dir)
	check(t, err)
	return c
}

func newTable(c *Catalog, comment string) *Table {
	return &Table{
		ID:       orders,
		Kind:     Managed,
		Created:  time.Now(),
		Comment:  comment,
		Schema:   Schema{types.Struct()},
		Location: c.warehouse + "/orders",
	}
}

func put(t *testing.T, c *Catalog, table *Table) {
	check(t, c.Edit(t.Context(), table.ID, func(e *Editor) error { return e.Put(t.Context(), table) }))
}

// wantComment checks which definition holds; "" is none.
func wantComment(t *testing.T, c *Catalog, want string) {
	t.Helper()
	table, err := c.FindTable(t.Context(), orders)
	check(t, err)
	if (table == nil) != (want == "") || (table != nil && table.Comment != want) {
		t.Fatalf("got %+v, want the definition %q", table, want)
	}
}

func TestConcurrentChangesAreAllKept(t *testing.T) {
	const writers = 8
	dir := t.TempDir()
	c := mustOpen(t, dir)
	put(t, c, newTable(c, "0"))
	var group sync.WaitGroup
	for range writers {
		own := mustOpen(t, dir)
		group.Go(func() {
			err := own.Edit(t.Context(), orders, func(e *Editor) error {
				table := e.Table
				n, _ := strconv.Atoi(table.Comment)
				table.Comment = strconv.Itoa(n + 1)
				return e.Put(t.Context(), table)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	wantComment(t, c, strconv.Itoa(writers))
}

func TestAMovedWarehouseTakesItsTablesAlong(t *testing.T) {
	before := filepath.Join(t.TempDir(), "a")
	after := filepath.Join(t.TempDir(), "b")
	c := mustOpen(t, before)
	put(t, c, newTable(c, ""))
	check(t, os.Rename(before, after))
	table, err := mustOpen(t, after).Table(t.Context(), orders)
	check(t, err)
	if table.Location != after+"/warehouse/orders" {
		t.Errorf("the table is at %s", table.Location)
	}
}

func TestACatalogIsItsOwnersUnlessItIsShared(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o002))
	dir := filepath.Join(t.TempDir(), "new")
	wantModes := func(want map[string]os.FileMode) {
		t.Helper()
		c := mustOpen(t, dir)
		put(t, c, newTable(c, ""))
		for path, mode := range want {
			info, err := os.Stat(filepath.Join(dir, path))
			check(t, err)
			if info.Mode().Perm() != mode {
				t.Errorf("%s has the mode %o, not %o", path, info.Mode().Perm(), mode)
			}
		}
	}
	wantModes(map[string]os.FileMode{".": 0o775, "warehouse.catalog": 0o700, "warehouse.catalog/default/orders.json": 0o600})
	check(t, os.Chmod(filepath.Join(dir, "warehouse.catalog"), 0o770))
	wantModes(map[string]os.FileMode{"warehouse.catalog": 0o770, "warehouse.catalog/default/orders.json": 0o664})
}

func TestUnknownAndDamagedFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{`{"version": 3}`: "UNSUPPORTED_OPERATION", `{"vers`: "CORRUPTED_CATALOG"} {
		dir := t.TempDir()
		check(t, os.Mkdir(dir+"/warehouse.catalog", 0o700))
		check(t, os.WriteFile(dir+"/warehouse.catalog/format.json", []byte(text), 0o600))
		if _, err := open(t, dir); sparkerr.Condition(err) != want {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
