package delta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// rowWriter brings a task's rows into the table's schema, and enforces the table's rules on them.
type rowWriter struct {
	table.Writer
	task       *table.Task
	from, into *types.Type
	stored     *types.Type // into, without the void columns that files leave out
	rule       *rule
	checks     []check
	selectors  []table.RowSelector // this task's, one for each check
}

func (w rowWriter) Write(b *vector.Batch) error {
	defer w.task.Arena.Release(w.task.Arena.Mark())
	rows, err := conform(w.task.Context, vector.StructOf(w.from, b.Len, b.Cols), w.from, w.into)
	if err != nil {
		return err
	}
	if err := w.rule.enforce(w.task.Arena, rows); err != nil {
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

// withoutVoid returns the columns that files hold. The protocol has no place for a void in an array or a map,
// nor for a struct of nothing else.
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
			"A Delta table cannot hold %s, which has nothing but VOID. Cast one of its fields.", t.SQL())
	}
	return kept, nil
}

func joinPath(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// rule is what the table's schema demands of a column, or of a part of one. A nil rule demands nothing.
type rule struct {
	path     string
	notNull  bool
	sized    string // such as varchar(10), if a string has a greatest length
	length   int
	isStruct bool
	children []*rule // as types.Type.Children
}

// noteSized has a column's type with the lengths of its strings, such as array<varchar(10)>.
const noteSized = "__CHAR_VARCHAR_TYPE_STRING"

// ruleOf returns the rule for the values of a field, whose type with the lengths of its strings is sized if that is not empty.
func ruleOf(field types.Field, above, sized string) *rule {
	_ = json.Unmarshal(notesOf(field)[noteSized], &sized) // Only a whole column has the note.
	t := field.Type
	r := &rule{path: joinPath(above, field.Name), notNull: !field.Nullable, isStruct: t.Kind == types.KindStruct}
	if _, err := fmt.Sscanf(strings.TrimPrefix(sized, "var"), "char(%d)", &r.length); err == nil && t.Kind == types.KindString {
		r.sized = sized
	}
	var children []types.Field
	switch t.Kind {
	case types.KindStruct:
		children = t.Fields
	case types.KindArray:
		children = []types.Field{{Name: "element", Type: t.Elem, Nullable: t.ElemNullable}}
	case types.KindMap:
		children = []types.Field{{Name: "key", Type: t.Key, Nullable: true}, {Name: "value", Type: t.Elem, Nullable: t.ElemNullable}}
	}
	// A struct may have gained fields since the note was made.
	inner := append(innerTypes(sized), make([]string, len(children))...)
	for i, child := range children {
		r.children = append(r.children, ruleOf(child, r.path, strings.TrimPrefix(inner[i], child.Name+":")))
	}
	if !r.notNull && r.sized == "" && cmp.Or(r.children...) == nil {
		return nil
	}
	return r
}

// innerTypes returns what the commas separate between the outer angle brackets of a type.
func innerTypes(text string) (parts []string) {
	depth, start := 0, 0
	for at, c := range text {
		if depth == 1 && (c == ',' || c == '>') {
			parts = append(parts, text[start:at])
			start = at + 1
		}
		switch c {
		case '<', '(':
			depth++
			if depth == 1 {
				start = at + 1
			}
		case '>', ')':
			depth--
		}
	}
	return parts
}

func (r *rule) enforce(a *vector.Arena, v *vector.Vector) error {
	if r == nil || v.Len == 0 {
		return nil
	}
	if nulls := vector.NullsOf(a, v.Len, v); nulls != nil {
		if r.notNull {
			return violatesNotNull(r.path)
		}
		v = v.Select(a, nulls.Unset(a, v.Len))
	}
	if r.sized != "" {
		return r.enforceLength(v)
	}
	var entries []int32
	if !r.isStruct && len(r.children) > 0 {
		for row := range v.Len {
			lo, hi := v.Range(row)
			entries = append(entries, vector.Sequence(a, lo, hi)...)
		}
	}
	for i, child := range r.children {
		var err error
		switch {
		case child == nil:
		case r.isStruct:
			err = child.enforce(a, v.Field(a, i))
		case len(entries) > 0:
			err = child.enforce(a, v.Storage().Children[i].Select(a, entries))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func violatesNotNull(column string) error {
	return sparkerr.Runtime.New("DELTA_NOT_NULL_CONSTRAINT_VIOLATED", "The column `%s` is NOT NULL, and a row has no value for it.", column)
}

// enforceLength neither pads a string nor cuts its spaces, as Delta does not.
func (r *rule) enforceLength(v *vector.Vector) error {
	for row := range v.Len {
		text := v.Str(row)
		if len(text) > r.length && utf8.RuneCountInString(text) > r.length {
			return sparkerr.Runtime.New("DELTA_EXCEED_CHAR_VARCHAR_LIMIT",
				"The column `%s` is %s, and a row has a string of %d characters for it.", r.path, r.sized, utf8.RuneCountInString(text))
		}
	}
	return nil
}

func forbidsNulls(t *types.Type) bool {
	if t.Elem != nil {
		return !t.ElemNullable || forbidsNulls(t.Elem)
	}
	forbids := func(f types.Field) bool { return !f.Nullable || forbidsNulls(f.Type) }
	return t.Kind == types.KindStruct && slices.ContainsFunc(t.Fields, forbids)
}
