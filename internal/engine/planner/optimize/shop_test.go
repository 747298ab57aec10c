package optimize_test

import (
	"context"
	"fmt"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	_ "vonk/internal/engine/function/builtin"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/analyze"
	"vonk/internal/engine/planner/optimize"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
	"vonk/internal/engine/table"
)

// shopTables have statistics and no rows. Each integer column runs from 1 to the number given for it.
var shopTables = map[string]struct {
	schema string
	rows   int64
	ranges map[string]int32
}{
	"sales": {
		"s_id INT, s_customer INT, s_item INT, s_store INT, qty INT, price DECIMAL(7, 2)", 10_000_000,
		map[string]int32{"s_id": 10_000_000, "s_customer": 100_000, "s_item": 20_000, "s_store": 50, "qty": 100},
	},
	"customers": {
		"c_id INT, name STRING, age INT, address STRUCT<street: STRING, city: STRING>", 100_000,
		map[string]int32{"c_id": 100_000, "age": 100},
	},
	"items":  {"i_id INT, brand INT, title STRING", 20_000, map[string]int32{"i_id": 20_000, "brand": 1000}},
	"stores": {"st_id INT, region INT, town STRING", 50, map[string]int32{"st_id": 50, "region": 5}},
}

// shop is as much of a session as binding queries over shopTables takes.
type shop struct {
	analyze.Session
	env *function.Env
}

func newShop(t testing.TB, excludedRules string) shop {
	settings, err := conf.Conf{}.With(optimize.ExcludedRules.Key, excludedRules)
	if err != nil {
		t.Fatal(err)
	}
	return shop{env: &function.Env{Conf: settings, Context: context.Background(), Fold: eval.Fold}}
}

func (s shop) Env() *function.Env          { return s.env }
func (shop) Variable(string) *plan.Literal { return nil }
func (shop) SQLFunction(string) (*ast.SQLFunction, analyze.Session, error) {
	return nil, nil, nil
}
func (shop) Function(string) *ast.PythonFunction { return nil }

func (s shop) Table(_ context.Context, name []string, _ map[string]string) (ast.Relation, error) {
	def, ok := shopTables[name[0]]
	if !ok {
		return nil, fmt.Errorf("no table %s", name)
	}
	schema, err := sqlparse.Schema(def.schema, s.env.Conf)
	if err != nil {
		return nil, err
	}
	stats := table.Stats{Rows: def.rows, Columns: map[string]table.ColumnStats{}}
	for column, greatest := range def.ranges {
		stats.Columns[column] = table.ColumnStats{Min: int32(1), Max: greatest}
	}
	source := &shopTable{name: name[0], schema: schema, stats: stats}
	return &ast.Resolved{Plan: &plan.Scan{Table: source, Columns: plan.NewColumns(schema)}}, nil
}

type shopTable struct {
	table.Table
	name   string
	schema *types.Type
	stats  table.Stats
}

func (t *shopTable) Describe() table.Description       { return table.Description{Format: t.name} }
func (t *shopTable) Identity() string                  { return t.name }
func (t *shopTable) Schema() *types.Type               { return t.schema }
func (t *shopTable) Stats(context.Context) table.Stats { return t.stats }
func (t *shopTable) Layout() table.Layout              { return table.Layout{} }
