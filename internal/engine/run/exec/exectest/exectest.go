// Package exectest gives tests of operators and expressions a task, and plans that are written as SQL.
package exectest

import (
	"context"
	"fmt"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	_ "vonk/internal/engine/function/builtin"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/analyze"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/spill"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
)

// NewTask returns a task on one core with batches of the usual size and ample memory. The caller closes it.
func NewTask(tb testing.TB) *exec.Task {
	return &exec.Task{
		Context:   &kernel.Context{Context: tb.Context(), Arena: new(vector.Arena)},
		BatchSize: vector.BatchSize,
		Cores:     1,
		Pool:      memory.NewPool(8 << 30),
		Disk:      func() (spill.Handle, error) { return spill.In(tb.TempDir())() },
		Record:    &exec.Record{},
	}
}

// Table is rows that a query can read.
type Table struct {
	Schema *types.Type
	Rows   *vector.Batch
}

// Schema parses a list of columns, such as "id INT, name STRING".
func Schema(tb testing.TB, columns string) *types.Type {
	tb.Helper()
	schema, err := sqlparse.Schema(columns, conf.Conf{})
	if err != nil {
		tb.Fatal(err)
	}
	return schema
}

// Bind returns the plan of a query as it is written, without optimizing it. Each table becomes a plan.Values.
func Bind(tb testing.TB, query string, tables map[string]Table) plan.Node {
	tb.Helper()
	statement, err := sqlparse.Statement(query, conf.Conf{}, sqlparse.Params{})
	if err != nil {
		tb.Fatal(err)
	}
	s := session{env: &function.Env{Context: tb.Context(), Fold: eval.Fold}, tables: tables}
	resolved, err := analyze.Analyze(tb.Context(), s, statement.(*ast.Query).Relation)
	if err != nil {
		tb.Fatal(err)
	}
	return resolved.Plan
}

// Find returns a node of type N in a plan, which must have one.
func Find[N plan.Node](tb testing.TB, root plan.Node) N {
	tb.Helper()
	var found []N
	plan.Walk(root, func(node plan.Node) {
		if match, ok := node.(N); ok {
			found = append(found, match)
		}
	})
	if len(found) == 0 {
		tb.Fatalf("the plan has no %T:\n%s", *new(N), plan.Format(root))
	}
	return found[0]
}

// session is as much of a session as binding a query over some tables takes.
type session struct {
	analyze.Session
	env    *function.Env
	tables map[string]Table
}

func (s session) Env() *function.Env                { return s.env }
func (session) Variable(string) *plan.Literal       { return nil }
func (session) Function(string) *ast.PythonFunction { return nil }

func (session) SQLFunction(string) (*ast.SQLFunction, analyze.Session, error) { return nil, nil, nil }

func (s session) Table(_ context.Context, name []string, _ map[string]string) (ast.Relation, error) {
	table, ok := s.tables[name[0]]
	if !ok {
		return nil, fmt.Errorf("the test has no table %s", name[0])
	}
	return &ast.Resolved{Plan: &plan.Values{Columns: plan.NewColumns(table.Schema), Rows: table.Rows}}, nil
}
