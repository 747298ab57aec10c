package command

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/run/schedule"
	"vonk/internal/engine/server/application"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// The statements of SQL are tested by the scripts of package sqltest. Here is what only DataFrames do.

type fixture struct {
	*testing.T
	s *session.Session
}

func newFixture(t *testing.T) fixture { return fixtureIn(t, t.TempDir()) }

// fixtureIn starts an application whose warehouse is in a folder.
func fixtureIn(t *testing.T, folder string) fixture {
	settings, err := conf.Conf{}.With(catalog.Warehouse.Key, filepath.Join(folder, "warehouse"))
	if err != nil {
		t.Fatal(err)
	}
	engine := schedule.NewEngine(schedule.Options{Cores: 2, SpillDir: t.TempDir()})
	t.Cleanup(engine.Close)
	return fixture{t, session.NewHost(&application.Application{Engine: engine, Settings: settings}).NewSession()}
}

func (f fixture) sql(text string) *ast.Resolved {
	f.Helper()
	result, err := SQL(f.Context(), f.s, text)
	if err != nil {
		f.Fatal(err)
	}
	return result
}

func (f fixture) wantRows(query ast.Relation, want ...string) {
	f.Helper()
	bound, err := f.s.Analyze(f.Context(), query)
	if err != nil {
		f.Fatal(err)
	}
	rows, err := f.s.Collect(f.Context(), bound.Plan)
	var got []string
	for row := range rows.Len {
		got = append(got, fmt.Sprint(rows.Row(row)))
	}
	slices.Sort(got)
	if err != nil || !slices.Equal(got, want) {
		f.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestSaveAsTable(t *testing.T) {
	f := newFixture(t)
	for _, step := range []struct {
		mode           ast.SaveMode
		query, failure string
		want           []string
	}{
		{ast.Append, "SELECT 1 AS a, 'x' AS b", "", []string{"[1 x]"}},
		{ast.ErrorIfExists, "SELECT 2 AS a", "TABLE_OR_VIEW_ALREADY_EXISTS", []string{"[1 x]"}},
		{ast.Ignore, "SELECT 2 AS a", "", []string{"[1 x]"}},
		{ast.Append, "SELECT 'y' AS B, 2 AS a", "", []string{"[1 x]", "[2 y]"}},
		{ast.Overwrite, "SELECT 1 / (a - 1) AS c FROM t", "DIVIDE_BY_ZERO", []string{"[1 x]", "[2 y]"}},
		{ast.Overwrite, "SELECT max(b) AS c FROM t", "", []string{"[y]"}},
	} {
		_, err := Run(t.Context(), f.s, &ast.CreateTable{Name: []string{"t"}, Mode: step.mode, SaveAsTable: true, Query: f.sql(step.query)})
		if sparkerr.Condition(err) != step.failure {
			t.Errorf("%s: got %v, want %q", step.query, err, step.failure)
		}
		f.wantRows(&ast.Table{Name: []string{"t"}}, step.want...)
	}
}

func TestADataFrameOfATableSeesLaterInserts(t *testing.T) {
	f := newFixture(t)
	f.sql("CREATE TABLE t AS SELECT 1 AS a")
	earlier := f.sql("SELECT a, (SELECT max(a) FROM t) FROM t")
	f.sql("INSERT INTO t VALUES (2)")
	f.wantRows(earlier, "[1 2]", "[2 2]")
}

func TestRecordsFromAColumn(t *testing.T) {
	f := newFixture(t)
	f.wantRows(&ast.Parse{
		Format: "json",
		Input:  f.sql(`VALUES ('{"a":1}'), (NULL), ('[{"a":2.5},{"b":"x"}]')`),
	}, "[1 <nil>]", "[2.5 <nil>]", "[<nil> x]")
	options := map[string]string{"header": "true", "inferSchema": "true"}
	f.wantRows(&ast.Parse{
		Format:  "csv",
		Options: options,
		Input:   f.sql(`VALUES (''), ('a,b'), ('01,x'), ('a,b'), ('2')`),
	}, "[1 x]", "[2 <nil>]")
}

func TestAnotherCatalogIsRefusedByName(t *testing.T) {
	f := newFixture(t)
	f.sql("SET spark.sql.catalog.lake = org.apache.iceberg.spark.SparkCatalog")
	for _, text := range []string{
		"CREATE DATABASE lake", "USE lake", "SET CATALOG lake", "SHOW TABLES IN lake", "TABLE lake.db.t", "DROP TABLE IF EXISTS lake.t",
		"CREATE TABLE lake.db.t AS SELECT 1 AS a",
	} {
		if _, err := SQL(t.Context(), f.s, text); err == nil || !strings.Contains(err.Error(), "spark.sql.catalog.lake") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestATableAtAGlobTakesNoRows(t *testing.T) {
	f, folder := newFixture(t), t.TempDir()
	f.sql(fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s/a' USING parquet SELECT 1 AS a", folder))
	f.sql(fmt.Sprintf("CREATE TABLE t USING parquet LOCATION '%s/*'", folder))
	if _, err := SQL(t.Context(), f.s, "INSERT INTO t VALUES (2)"); sparkerr.Condition(err) != "UNSUPPORTED_OPERATION" {
		t.Errorf("got %v", err)
	}
	f.wantRows(&ast.Table{Name: []string{"t"}}, "[1]")
}
