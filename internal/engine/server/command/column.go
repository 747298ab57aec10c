package command

import (
	"cmp"
	"encoding/json"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
)

// The keys under which Spark keeps the rest of a column's definition in its metadata.
const (
	commentNote = "comment"
	defaultNote = "CURRENT_DEFAULT"
	sizedNote   = "__CHAR_VARCHAR_TYPE_STRING"
)

func notesOf(field types.Field) map[string]json.RawMessage {
	notes := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(field.Metadata), &notes) // It is an object or empty.
	return notes
}

// note returns a text from a field's metadata, or "".
func note(field types.Field, key string) (text string) {
	_ = json.Unmarshal(notesOf(field)[key], &text) // What is no text counts as none.
	return text
}

// withNote returns a field with a text set in its metadata or, if the text is empty, removed.
func withNote(field types.Field, key, text string) types.Field {
	notes := notesOf(field)
	delete(notes, key)
	if text != "" {
		notes[key], _ = json.Marshal(text)
	}
	field.Metadata = ""
	if len(notes) > 0 {
		metadata, _ := json.Marshal(notes)
		field.Metadata = string(metadata)
	}
	return field
}

// typeName spells the type of a column as it was declared.
func typeName(field types.Field) string { return cmp.Or(note(field, sizedNote), field.Type.String()) }

// fieldIndex returns the position of a field, or -1.
func (r runner) fieldIndex(fields []types.Field, name string) int {
	return files.FieldIndex(fields, name, r.Conf())
}
