package command

import (
	"strings"

	"vonk/internal/engine/ast"
	"vonk/internal/engine/catalog"
	"vonk/internal/engine/eval"
	"vonk/internal/engine/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/session"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/source/formats"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/sqlparse"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
)

// hasLog reports whether a table's files are those that its log lists, and not those in its folder.
func hasLog(t *catalog.Table) bool { return t.Format == "delta" }

// followLog gives a table the columns that its log has now, which any writer may have changed.
func (r runner) followLog(t *catalog.Table) error {
	table, err := formats.Open(r.ctx, t.Spec(r.Conf()))
	if err != nil {
		return err
	}
	if t.PartitionBy = table.Layout().PartitionBy; t.Schema.Type == nil || !t.Schema.Equal(table.Schema()) {
		t.Schema = catalog.Schema{Type: table.Schema()}
	}
	return nil
}

// target is table, but also takes a temporary view of files, and a name such as delta.`/data/sales`.
func (r runner) target(name []string) (*catalog.Table, error) {
	if view, _ := r.FindView(name); view != nil {
		return viewedFiles(view)
	}
	if len(name) != 2 || !strings.EqualFold(name[0], "delta") || !strings.Contains(name[1], "/") {
		return r.table(name)
	}
	t := &catalog.Table{ID: catalog.ID{Database: "delta", Name: name[1]}, Kind: catalog.External, Format: "delta", Location: name[1]}
	return t, r.followLog(t)
}

// declareInLog has the first write of a table record what its definition says. The columns are
// replaced along with the rows.
func declareInLog(w *write, create *ast.CreateTable) {
	w.Options = session.MergeOptions(w.Options, files.Options{"overwriteSchema": "true"})
	w.Definition = &files.Definition{Properties: create.Properties, Comment: create.Comment, Replace: true}
	for key, value := range create.Properties {
		if strings.HasPrefix(strings.ToLower(key), "delta.") {
			w.Options[key] = value
		}
	}
	for _, column := range create.Columns {
		if column.NotNull {
			w.Definition.NotNull = append(w.Definition.NotNull, column.Name)
		}
	}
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
