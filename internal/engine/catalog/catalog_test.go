package catalog

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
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
	return Open(t.Context(), settings)
}

func mustOpen(t *testing.T, dir string) *Catalog {
	c, err := open(t, dir)
	check(t, err)
	return c
}

func newTable(c *Catalog, comment string) *Table {
	return &Table{ID: orders, Kind: Managed, Created: time.Now(), Comment: comment, Schema: Schema{types.Struct()}, Location: c.warehouse + "/orders"}
}

// wantComment checks which definition holds; "" is none.
func wantComment(t *testing.T, c *Catalog, want string) {
	t.Helper()
	table, err := c.FindTable(t.Context(), orders)
	check(t, err)
	if (table == nil) != (want == "") || table != nil && table.Comment != want {
		t.Fatalf("got %+v, want the definition %q", table, want)
	}
}

func TestTheDataDecidesWhichDefinitionHolds(t *testing.T) {
	c := mustOpen(t, t.TempDir())
	change := func(f func(Editor) error) { check(t, c.Change(t.Context(), f)) }
	first, second := newTable(c, "first"), newTable(c, "second")
	file := first.Location + "/part-0"

	change(func(e Editor) error { return e.Announce(t.Context(), nil, first, "") })
	wantComment(t, c, "")
	check(t, os.MkdirAll(file, 0o700))
	wantComment(t, c, "first")

	change(func(e Editor) error { return e.Announce(t.Context(), first, second, file) })
	wantComment(t, c, "first")
	check(t, os.Remove(file))
	wantComment(t, c, "second")
	change(func(e Editor) error { return e.Withdraw(t.Context(), second) })
	wantComment(t, c, "first")
}

func TestConcurrentChangesAreAllKept(t *testing.T) {
	const writers = 8
	dir := t.TempDir()
	c := mustOpen(t, dir)
	check(t, c.Change(t.Context(), func(e Editor) error { return e.PutTable(t.Context(), newTable(c, "0")) }))
	var group sync.WaitGroup
	for range writers {
		own := mustOpen(t, dir)
		group.Go(func() {
			err := own.Change(t.Context(), func(e Editor) error {
				table, err := e.Table(t.Context(), orders)
				if err != nil {
					return err
				}
				n, _ := strconv.Atoi(table.Comment)
				table.Comment = strconv.Itoa(n + 1)
				return e.PutTable(t.Context(), table)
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
	before, after := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	c := mustOpen(t, before)
	check(t, c.Change(t.Context(), func(e Editor) error { return e.PutTable(t.Context(), newTable(c, "")) }))
	check(t, os.Rename(before, after))
	table, err := mustOpen(t, after).Table(t.Context(), orders)
	if check(t, err); table.Location != after+"/warehouse/orders" {
		t.Errorf("the table is at %s", table.Location)
	}
}

func TestUnknownAndDamagedFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{`{"version": 2}`: "UNSUPPORTED_OPERATION", `{"vers`: "CORRUPTED_CATALOG"} {
		dir := t.TempDir()
		check(t, os.Mkdir(dir+"/warehouse.catalog", 0o700))
		check(t, os.WriteFile(dir+"/warehouse.catalog/format.json", []byte(text), 0o600))
		if _, err := open(t, dir); sparkerr.Condition(err) != want {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
