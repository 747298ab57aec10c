package command

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// newListFixture returns a session that has the format list, with three rows.
func newListFixture(t *testing.T) (fixture, *listProvider) {
	f := newFixture(t)
	provider := &listProvider{}
	f.s.RegisterProvider("list", provider)
	rows := f.sql("VALUES (1, 'Oslo', 10L), (2, 'Lima', 20L), (3, 'Oslo', 30L) AS t(id, city, amount)")
	if _, err := Run(t.Context(), f.s, &ast.Save{Query: rows, Layout: ast.Layout{Format: "list"}, Mode: ast.Append}); err != nil {
		t.Fatal(err)
	}
	return f, provider
}

func TestProviderGetsFiltersAndColumns(t *testing.T) {
	f, provider := newListFixture(t)
	f.sql("CREATE TEMPORARY VIEW by_view USING list")
	f.sql("CREATE TABLE by_name (id INT, city STRING, amount BIGINT) USING list")

	f.wantRows(&ast.Read{Format: "LIST"}, "[1 Oslo 10]", "[2 Lima 20]", "[3 Oslo 30]")
	for _, name := range []string{"list.`anywhere`", "by_view", "by_name"} {
		provider.served = nil
		// The provider applies the first condition, and the engine the second.
		f.wantRows(f.sql("SELECT id FROM "+name+" WHERE city = 'Oslo' AND id > 1"), "[3]")
		if want := []string{"2 rows of struct<id:int,city:string>"}; !slices.Equal(provider.served, want) {
			t.Errorf("%s: the provider served %q, want %q", name, provider.served, want)
		}
	}

	f.sql("INSERT INTO by_name VALUES (4, 'Lima', 40)")
	f.wantRows(f.sql("SELECT sum(amount) FROM by_name WHERE city = 'Lima'"), "[60]")
}

func TestProviderDescribesItsScan(t *testing.T) {
	f, _ := newListFixture(t)
	rows, err := f.s.Collect(t.Context(), f.sql("EXPLAIN SELECT id FROM list.`anywhere` WHERE city = 'Oslo'").Plan)
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprint(rows.Row(0))
	for _, want := range []string{"BatchScan list [", "PushedFilters: [EqualTo(city,Oslo)]", "ReadSchema: struct<id:int,city:string>"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
	if strings.Contains(text, "FileScan") || strings.Contains(text, "FileIndex") {
		t.Errorf("a table without files is shown with some: %s", text)
	}
}

func TestProviderBelongsToItsSession(t *testing.T) {
	f, _ := newListFixture(t)
	if _, err := f.s.Clone().Analyze(t.Context(), &ast.Read{Format: "list"}); err != nil {
		t.Errorf("in a clone: %v", err)
	}
	_, err := f.s.NewSession().Analyze(t.Context(), &ast.Read{Format: "list"})
	if sparkerr.Condition(err) != sparkerr.DataSourceNotFound {
		t.Errorf("in another session: got %v", err)
	}
}
