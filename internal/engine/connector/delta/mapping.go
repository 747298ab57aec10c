package delta

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/parquet"
)

// With column mapping, files know a column by a name or number that stays when it is renamed.
const (
	noteName = "delta.columnMapping.physicalName"
	noteID   = "delta.columnMapping.id"
)

// The column mapping modes.
const (
	noMapping = ""
	mapByID   = "id"
)

// mapping returns the column mapping mode: name, id or noMapping.
func (s *snapshot) mapping() string {
	mode := strings.ToLower(s.property("delta.columnMapping.mode"))
	if mode == "none" || mode == noMapping {
		return noMapping
	}
	// The property counts only if the protocol has the feature.
	if s.protocol.Reader != mappingReader && !slices.Contains(s.protocol.ReaderFeatures, "columnMapping") {
		return noMapping
	}
	return mode
}

func notesOf(f types.Field) (notes map[string]json.RawMessage) {
	if f.Metadata != "" {
		_ = json.Unmarshal([]byte(f.Metadata), &notes) // What is no object has no notes.
	}
	return notes
}

func (s *snapshot) storedName(f types.Field) string {
	name := f.Name
	if s.mapping() != noMapping {
		_ = json.Unmarshal(notesOf(f)[noteName], &name) // Without the note, the name stands.
	}
	return name
}

// withFieldID gives a field the number that Parquet knows it by.
func withFieldID(f types.Field) types.Field {
	if id, ok := notesOf(f)[noteID]; ok {
		f.Metadata = fmt.Sprintf(`{%q:%s}`, parquet.FieldID, id)
	}
	return f
}

// asStored returns a type of the table with the names and numbers that it has in files.
func (s *snapshot) asStored(t *types.Type) *types.Type {
	if s.mapping() == noMapping {
		return t
	}
	return mapFields(t, func(f types.Field) types.Field {
		f.Name = s.storedName(f)
		return withFieldID(f)
	})
}

// public takes Delta's own notes off a type, so that they do not travel to other tables.
func public(t *types.Type) *types.Type {
	return mapFields(t, func(f types.Field) types.Field {
		if strings.Contains(f.Metadata, `"delta.`) {
			notes := notesOf(f)
			maps.DeleteFunc(notes, func(key string, _ json.RawMessage) bool { return strings.HasPrefix(key, "delta.") })
			f.Metadata = ""
			if len(notes) > 0 {
				text, _ := json.Marshal(notes) // They were JSON.
				f.Metadata = string(text)
			}
		}
		return f
	})
}

// mapFields returns t with f applied to the fields at every depth.
func mapFields(t *types.Type, f func(types.Field) types.Field) *types.Type {
	out := *t
	switch t.Kind {
	case types.KindMap:
		out.Key = mapFields(t.Key, f)
		fallthrough
	case types.KindArray:
		out.Elem = mapFields(t.Elem, f)
	case types.KindStruct:
		out.Fields = make([]types.Field, len(t.Fields))
		for i, field := range t.Fields {
			field.Type = mapFields(field.Type, f)
			out.Fields[i] = f(field)
		}
	default:
		return t
	}
	return &out
}

func fieldNamed(t *types.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f types.Field) bool { return strings.EqualFold(f.Name, name) })
}

// withMetadataOf gives the fields of a part of the table's type the notes that they have in the whole.
func withMetadataOf(part, whole *types.Type) *types.Type {
	out := *part
	switch part.Kind {
	case types.KindMap:
		out.Key = withMetadataOf(part.Key, whole.Key)
		fallthrough
	case types.KindArray:
		out.Elem = withMetadataOf(part.Elem, whole.Elem)
	case types.KindStruct:
		out.Fields = slices.Clone(part.Fields)
		for i, field := range out.Fields {
			if at := fieldNamed(whole, field.Name); at >= 0 {
				out.Fields[i].Type = withMetadataOf(field.Type, whole.Fields[at].Type)
				out.Fields[i].Metadata = whole.Fields[at].Metadata
			}
		}
	default:
		return part
	}
	return &out
}
