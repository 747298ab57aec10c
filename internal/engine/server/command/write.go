package command

import (
	"strings"

	"vonk/internal/engine/connector/formats"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

var writeModes = map[ast.SaveMode]files.Mode{
	ast.ErrorIfExists: files.ErrorIfExists, ast.Ignore: files.Ignore, ast.Append: files.Append, ast.Overwrite: files.Overwrite,
}

// write is rows and where they go.
type write struct {
	files.WriteSpec
	rows   plan.Node
	sortBy []string
}

func (r runner) save(save *ast.Save) error {
	w, err := r.planSave(save)
	if err != nil {
		return err
	}
	return r.write(w)
}

func (r runner) planSave(save *ast.Save) (*write, error) {
	if save.Buckets != 0 || len(save.SortBy) > 0 {
		return nil, sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1312", "Only a table can remember bucketBy and sortBy: write with saveAsTable.")
	}
	query, err := r.Analyze(r.ctx, save.Query)
	if err != nil {
		return nil, err
	}
	w := &write{rows: query.Plan, WriteSpec: files.WriteSpec{
		Format: r.format(save.Format), Path: save.Path, Mode: writeModes[save.Mode], Options: save.Options, PartitionBy: save.PartitionBy,
	}}
	if w.Path == "" {
		w.Path, _ = w.Options.Get("path")
	}
	return w, nil
}

// format returns the short name of a format or, of none, the session's default.
func (r runner) format(name string) string {
	if strings.TrimSpace(name) == "" {
		name = session.DefaultFormat.In(r.Conf())
	}
	return formats.Name(name)
}

// planWrite checks a write, and touches no file.
func (r runner) planWrite(w *write) (plan.Node, error) {
	spec, rows, at := w.WriteSpec, w.rows, plan.At(w.rows.Origin())
	spec.Schema = plan.SchemaOf(rows.Output())
	spec.Conf = r.Conf()
	spec.Condition = r.condition
	spec.Report = func(key, value string) { _ = r.Set(key, value) } // A session may change any setting that a format reports.
	sink, err := formats.Sink(r.ctx, spec)
	if err != nil {
		return nil, err
	}
	var keys []plan.Expr
	for _, name := range w.sortBy {
		keys = append(keys, rows.Output()[files.FieldIndex(spec.Schema.Fields, name, spec.Conf)])
	}
	if keys != nil {
		rows = &plan.Sort{At: at, Child: rows, Keys: plan.Ascending(keys)}
	}
	return &plan.Write{At: at, Child: rows, Sink: sink}, nil
}

func (r runner) write(w *write) error {
	node, err := r.planWrite(w)
	if err != nil {
		return err
	}
	if _, err := r.Run(r.ctx, node, discard); err != nil || w.Path == "" {
		return err
	}
	return r.Refresh(r.ctx, w.Path)
}

func discard(*vector.Batch) error { return nil }
