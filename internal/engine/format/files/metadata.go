package files

import (
	"slices"
	"strings"
	"time"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/table"
	"vonk/internal/lists"
	"vonk/internal/storage"
)

// RowIndex is a column that a Numbering format gives when it is wanted: the number of each row in its file, from 0.
// It has a type of its own, so that no column of a table equals it.
var RowIndex = types.Field{Name: "_tmp_metadata_row_index", Type: &types.Type{Kind: types.KindLong}}

// Numbering is a ReadFormat that may be able to read RowIndex.
type Numbering interface {
	NumbersRows() bool
}

const (
	rowIndexName  = "row_index"
	metadataNotes = `{"__file_source_metadata_col":true,"__metadata_col":"` + table.MetadataName + `"}`
)

// splitField is a field of the hidden column that has one value for all rows of a split.
type splitField struct {
	name  string
	typ   *types.Type
	value func(Split) any
	// needsSplit says that the value is not known until the file has been cut into splits.
	needsSplit bool
}

var splitFields = []splitField{
	{name: "file_path", typ: types.String, value: func(s Split) any { return EscapeURI(storage.Qualified(s.Path)) }},
	{name: "file_name", typ: types.String, value: func(s Split) any { return EscapeURI(s.Name()) }},
	{name: "file_size", typ: types.Long, value: func(s Split) any { return s.Size }},
	{name: "file_block_start", typ: types.Long, value: func(s Split) any { return s.Start }, needsSplit: true},
	{name: "file_block_length", typ: types.Long, value: func(s Split) any { return s.Length }, needsSplit: true},
	{name: "file_modification_time", typ: types.Timestamp, value: modificationTime},
}

// modificationTime is in microseconds, but only as exact as Hadoop's, which is in milliseconds.
func modificationTime(s Split) any { return time.UnixMilli(s.Modified.UnixMilli()).UnixMicro() }

func splitFieldNamed(name string) *splitField {
	if i := slices.IndexFunc(splitFields, func(field splitField) bool { return field.name == name }); i >= 0 {
		return &splitFields[i]
	}
	return nil
}

// metadataName returns the name of the hidden column, which as in Spark gains underscores if the table has a column of that name.
func (t *Table) metadataName() string {
	name := table.MetadataName
	for slices.ContainsFunc(t.Columns.Fields, func(field types.Field) bool { return strings.EqualFold(field.Name, name) }) {
		name = "_" + name
	}
	return name
}

func (t *Table) metadataField() *types.Field {
	fields := lists.Map(splitFields, func(field splitField) types.Field { return types.Field{Name: field.name, Type: field.typ} })
	if format, ok := t.Format.(Numbering); ok && format.NumbersRows() {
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
		if field := splitFieldNamed(test.Path[1]); field != nil && !field.needsSplit {
			return Exactly(field.value(Split{File: file}))
		}
		return Bounds{}
	})
}

// metadataOf returns the wanted fields of the hidden column as constants, and nil for the row index.
func metadataOf(split Split, wanted *types.Type) []*vector.Vector {
	values := make([]*vector.Vector, len(wanted.Fields))
	for i := range values {
		if field := splitFieldNamed(wanted.Fields[i].Name); field != nil {
			values[i] = vector.Const(field.typ, field.value(split), 1)
		}
	}
	return values
}

// metadataColumn returns the hidden column at n rows of the current batch.
func (r *reader) metadataColumn(source columnSource, rows []int32, n int) (_ *vector.Vector, err error) {
	children := make([]*vector.Vector, len(r.metadataValues))
	for i, value := range r.metadataValues {
		if value != nil {
			children[i] = value.Repeat(nil, 0, n)
		} else if children[i], err = r.storedColumn(source.stored, rows); err != nil {
			return nil, err
		}
	}
	return vector.StructOf(r.metadata, n, children), nil
}
