package csv

import (
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
)

// corruptPosition is the position of the column for malformed records, which is in no file.
const corruptPosition = -1

// projection says where the wanted columns are in a record. To read c and a from records of a, b, c and d,
// positions is [2 0] and width is 3.
type projection struct {
	wanted       *types.Type
	positions    []int
	width        int  // how many values of each record to split off
	checksLength bool // a record with another number of values is malformed
}

// dataFields returns the fields of a schema that records have values for.
func (f *Format) dataFields(schema *types.Type) []types.Field {
	return slices.DeleteFunc(slices.Clone(schema.Fields), func(field types.Field) bool { return field.Name == f.CorruptColumn })
}

func (f *Format) project(stored, wanted *types.Type) projection {
	fields := f.dataFields(stored)
	p := projection{wanted: wanted}
	dataColumns := 0
	for _, field := range wanted.Fields {
		position := slices.IndexFunc(fields, func(other types.Field) bool { return other.Name == field.Name })
		p.positions = append(p.positions, position)
		p.width = max(p.width, position+1)
		if position != corruptPosition {
			dataColumns++
		}
	}
	p.checksLength = !f.prunesColumns || dataColumns == len(fields)
	if p.checksLength {
		p.width = len(fields)
	}
	return p
}

// decode converts all wanted columns.
func (p projection) decode(b *block) *vector.Batch {
	batch := &vector.Batch{Len: len(b.records), Cols: make([]*vector.Vector, len(p.positions))}
	for col, position := range p.positions {
		if position != corruptPosition {
			batch.Cols[col] = b.column(position, p.wanted.Fields[col].Type, nil)
		}
	}
	if col := slices.Index(p.positions, corruptPosition); col >= 0 {
		batch.Cols[col] = b.corruptColumn()
	}
	return batch
}

// checkHeader is what the option enforceSchema asks for when it is false.
func (p projection) checkHeader(names []string, c conf.Conf) error {
	if p.checksLength && len(names) != p.width {
		return fmt.Errorf("its header has %d names but the schema has %d, and the option enforceSchema is false", len(names), p.width)
	}
	for col, position := range p.positions {
		if position == corruptPosition {
			continue
		}
		if position >= len(names) || files.FieldIndex(p.wanted.Fields[col:col+1], names[position], c) < 0 {
			return fmt.Errorf("its header is %q but the schema has `%s` as column %d, and the option enforceSchema is false",
				strings.Join(names, ", "), p.wanted.Fields[col].Name, position+1)
		}
	}
	return nil
}
