package files

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// RowIndex is a column that a Numbering format gives when it is wanted: the number of each row in its file, from 0.
// It has a type of its own, so that no column of a table equals it.
var RowIndex = types.Field{Name: "_tmp_metadata_row_index", Type: &types.Type{Kind: types.KindLong}}

// Numbering is a Format that may be able to read RowIndex.
type Numbering interface {
	NumbersRows() bool
}

const (
	rowIndexName  = "row_index"
	metadataNotes = `{"__file_source_metadata_col":true,"__metadata_col":"` + table.MetadataName + `"}`
)

// fileFact is a field of the hidden column that is the same for all rows of a split.
type fileFact struct {
	name    string
	typ     *types.Type
	ofSplit bool // it is not known until the file is divided
	value   func(Split) any
}

var fileFacts = []fileFact{
	{"file_path", types.String, false, func(s Split) any { return EscapeURI(storage.Qualified(s.Path)) }},
	{"file_name", types.String, false, func(s Split) any { return EscapeURI(s.Name()) }},
	{"file_size", types.Long, false, func(s Split) any { return s.Size }},
	{"file_block_start", types.Long, true, func(s Split) any { return s.Start }},
	{"file_block_length", types.Long, true, func(s Split) any { return s.Length }},
	{"file_modification_time", types.Timestamp, false, func(s Split) any { return s.Modified.UnixMilli() * 1000 }},
}

func factNamed(name string) *fileFact {
	if i := slices.IndexFunc(fileFacts, func(fact fileFact) bool { return fact.name == name }); i >= 0 {
		return &fileFacts[i]
	}
	return nil
}

// metadataName returns the name of the hidden column, which as in Spark gives way to a column of the table.
func (t *Table) metadataName() string {
	name := table.MetadataName
	for slices.ContainsFunc(t.Columns.Fields, func(field types.Field) bool { return strings.EqualFold(field.Name, name) }) {
		name = "_" + name
	}
	return name
}

func (t *Table) metadataField() *types.Field {
	var fields []types.Field
	for _, fact := range fileFacts {
		fields = append(fields, types.Field{Name: fact.name, Type: fact.typ})
	}
	if format, ok := t.Codec.(Numbering); ok && format.NumbersRows() {
		fields = append(fields, types.Field{Name: rowIndexName, Type: types.Long})
	}
	return &types.Field{Name: t.metadataName(), Type: types.Struct(fields...), Metadata: metadataNotes}
}

func (t *Table) readsMetadata(filter table.Filter) bool {
	return slices.ContainsFunc(Tests(filter), func(test table.Filter) bool {
		return strings.HasSuffix(test.Path[0], table.MetadataName) && test.Path[0] == t.metadataName()
	})
}

// metadataMayMatch is false for a file whose name, size or time fails a filter.
func (t *Table) metadataMayMatch(file *File, filters []table.Filter) bool {
	return MayMatch(filters, func(test table.Filter) Bounds {
		if len(test.Path) != 2 || !t.readsMetadata(test) {
			return Bounds{}
		}
		if fact := factNamed(test.Path[1]); fact != nil && !fact.ofSplit {
			return Exactly(fact.value(Split{File: file}))
		}
		return Bounds{}
	})
}

// factsOf returns the wanted fields of the hidden column as constants, and nil for the row index.
func factsOf(split Split, wanted *types.Type) []*vector.Vector {
	facts := make([]*vector.Vector, len(wanted.Fields))
	for i, field := range wanted.Fields {
		if fact := factNamed(field.Name); fact != nil {
			facts[i] = vector.Const(fact.typ, fact.value(split), 1)
		}
	}
	return facts
}

// metadataColumn returns the hidden column at n rows of the current batch.
func (r *reader) metadataColumn(place place, rows []int32, n int) (_ *vector.Vector, err error) {
	children := make([]*vector.Vector, len(r.facts))
	for i, fact := range r.facts {
		if fact != nil {
			children[i] = fact.Repeat(nil, 0, n)
		} else if children[i], err = r.storedColumn(place.stored, rows); err != nil {
			return nil, err
		}
	}
	return vector.StructOf(r.metadata, n, children), nil
}
