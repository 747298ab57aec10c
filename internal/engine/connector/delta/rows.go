package delta

import (
	"cmp"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// rowWriter brings a task's rows into the table's schema, and enforces the table's constraints on them.
type rowWriter struct {
	table.Writer
	task       *table.Task
	from, into *types.Type
	stored     *types.Type // into, without the void columns that files leave out
	constraint *constraint
	checks     []check
	selectors  []table.RowSelector // this task's, one for each check
}

func (w rowWriter) Write(b *vector.Batch) error {
	defer w.task.Arena.Release(w.task.Arena.Mark())
	rows, err := conform(w.task.Context, vector.StructOf(w.from, b.Len, b.Cols), w.from, w.into)
	if err != nil {
		return err
	}
	if err := w.constraint.enforce(w.task.Arena, rows); err != nil {
		return err
	}
	for i, c := range w.checks {
		passing, err := w.selectors[i].Select(w.task.Context, &vector.Batch{Len: b.Len, Cols: rows.Children})
		if err != nil || len(passing) < b.Len {
			return cmp.Or(err, c.violation)
		}
	}
	if rows, err = conform(w.task.Context, rows, w.into, w.stored); err != nil {
		return err
	}
	return w.Writer.Write(&vector.Batch{Len: b.Len, Cols: rows.Children})
}

// withoutVoid returns the columns that files hold. The protocol does not allow VOID in an array or a map,
// nor a struct that has only VOID fields.
func withoutVoid(t *types.Type, path string) (*types.Type, error) {
	if !t.Contains(types.KindNull) {
		return t, nil
	}
	if t.Kind != types.KindStruct {
		return nil, sparkerr.Analysis.New("DELTA_COMPLEX_TYPE_COLUMN_CONTAINS_NULL_TYPE",
			"The column `%s` is %s, and a Delta table cannot hold VOID in an array or a map. Cast it.", path, t.SQL())
	}
	kept := types.Struct()
	for _, field := range t.Fields {
		if field.Type.Kind == types.KindNull {
			continue
		}
		var err error
		if field.Type, err = withoutVoid(field.Type, joinPath(path, field.Name)); err != nil {
			return nil, err
		}
		kept.Fields = append(kept.Fields, field)
	}
	if len(kept.Fields) == 0 {
		return nil, sparkerr.Analysis.New("DELTA_CANNOT_WRITE_EMPTY_SCHEMA",
			"A Delta table cannot hold %s, which has only VOID fields. Cast one of them.", t.SQL())
	}
	return kept, nil
}

func joinPath(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
