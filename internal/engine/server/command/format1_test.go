package command

import (
	"os"
	"path/filepath"
	"testing"

	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// testdata/format1 is a warehouse as the release 1987d1b left it. That was killed while it committed to the tables
// appended, overwritten and replaced, and before it committed the table unborn.
func openFormat1(t *testing.T) (f fixture, folder string) {
	folder = t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	return fixtureIn(t, folder), folder
}

func TestFormat1OpensWhole(t *testing.T) {
	f, _ := openFormat1(t)
	for range 2 { // The first read migrates a table.
		f.wantRows(f.sql("TABLE sales.orders"), "[1 mon]", "[2 tue 10:00%]", "[3 wed]", "[4 thu]")
		f.wantRows(f.sql("SHOW PARTITIONS sales.orders"), "[day=mon]", "[day=thu]", "[day=tue 10%3A00%25]", "[day=wed]")
		f.wantRows(f.sql("TABLE outside"), "[2 2]")
		f.wantRows(f.sql("TABLE totals"), "[10]")
		f.wantRows(f.sql("TABLE logged"), "[1]")
		f.wantRows(f.sql("TABLE appended"), "[1 1]", "[2 2]", "[3 3]", "[4 4]")
		f.wantRows(f.sql("TABLE overwritten"), "[2 2]", "[8 3]", "[9 1]")
		f.wantRows(f.sql("SELECT new, n FROM replaced"), "[x 2]")
		if _, err := f.s.Analyze(t.Context(), &ast.Table{Name: []string{"unborn"}}); sparkerr.Condition(err) != "TABLE_OR_VIEW_NOT_FOUND" {
			t.Errorf("the table that was never committed gives %v", err)
		}
	}
}

func TestFormat1KeepsFilesBesideFoldersNamedLikePartitions(t *testing.T) {
	f, folder := openFormat1(t)
	f.sql("INSERT OVERWRITE DIRECTORY '" + filepath.Join(folder, "warehouse/replaced/p=1") + "' USING csv SELECT 'y', 3")
	f.wantRows(f.sql("SELECT new, n FROM replaced"), "[x 2]")
	f.sql("INSERT INTO replaced (new, n) VALUES ('z', 4)")
	f.wantRows(f.sql("SELECT new, n FROM replaced"), "[x 2]", "[z 4]")
}

func TestFormat1TakesChanges(t *testing.T) {
	f, folder := openFormat1(t)
	f.sql("INSERT INTO logged VALUES (2)") // The catalog has the txnVersion of its first write.
	f.wantRows(f.sql("TABLE logged"), "[1]", "[2]")
	f.sql("CREATE TABLE unborn AS SELECT 5")
	f.wantRows(f.sql("TABLE unborn"), "[5]")
	f.sql("INSERT INTO outside VALUES (3, 3)")
	f.sql("INSERT OVERWRITE DIRECTORY '" + filepath.Join(folder, "warehouse/outside/p=4") + "' USING csv SELECT 4")
	f.wantRows(f.sql("TABLE outside"), "[2 2]", "[3 3]")
	f.sql("MSCK REPAIR TABLE outside")
	f.wantRows(f.sql("TABLE outside"), "[1 1]", "[2 2]", "[3 3]", "[4 4]")
	if info, err := os.Stat(filepath.Join(folder, "warehouse.catalog")); err != nil || info.Mode()&0o007 != 0 {
		t.Errorf("others can still read the catalog: %v, %v", info.Mode(), err)
	}
}
