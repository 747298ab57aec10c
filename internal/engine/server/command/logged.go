package command

import (
	"strings"

	"vonk/internal/engine/connector/formats"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
)

// followLog gives a table the columns and properties that its log has now, which any writer may have changed.
func (r runner) followLog(t *catalog.Table) error {
	table, err := formats.Open(r.ctx, t.Spec(r.Conf()))
	if err != nil {
		return err
	}
	t.PartitionBy = table.Layout().PartitionBy
	t.Properties = table.Layout().Properties
	if t.Schema.Type == nil || !t.Schema.Equal(table.Schema()) {
		t.Schema = catalog.Schema{Type: table.Schema()}
	}
	return nil
}

func isMissingLog(err error) bool {
	return sparkerr.Condition(err) == sparkerr.PathNotFound || sparkerr.Condition(err) == "DELTA_MISSING_DELTA_TABLE"
}

// isLogPath reports whether a name is such as delta.`/data/sales`.
func isLogPath(name []string) bool {
	return len(name) == 2 && strings.EqualFold(name[0], "delta") && strings.Contains(name[1], "/")
}

// target is table, but also takes a temporary view of files, and a name such as delta.`/data/sales`.
func (r runner) target(name []string) (*catalog.Table, error) {
	if view, _ := r.FindView(name); view != nil {
		if t := view.Table(); t != nil {
			return r.table([]string{t.Database, t.Name})
		}
		return viewedFiles(view)
	}
	if !isLogPath(name) {
		return r.table(name)
	}
	t := &catalog.Table{ID: catalog.ID{Database: "delta", Name: name[1]}, Kind: catalog.External, Format: "delta", Location: name[1]}
	return t, r.followLog(t)
}

// condition is a write's files.WriteSpec.Condition.
func (r runner) condition(text string, schema *types.Type) (files.Condition, error) {
	parsed, err := sqlparse.Expr(text, r.Conf())
	if err != nil {
		return nil, err
	}
	input := session.Rows(schema)
	bound, err := r.bind(&ast.Filter{Input: input, Condition: parsed})
	if err != nil {
		return nil, err
	}
	filter, ok := bound.(*plan.Filter)
	if !ok || plan.Any(filter.Cond, isSubquery) {
		return nil, sparkerr.Unsupported("a subquery in a condition on written rows, as in %s", text)
	}
	return func(ctx *kernel.Context, b *vector.Batch) ([]int32, error) {
		return eval.Compile([]plan.Expr{filter.Cond}, filter.Child.Output()).Select(ctx, b)
	}, nil
}

func isSubquery(e plan.Expr) bool {
	_, ok := e.(*plan.Subquery)
	return ok
}
