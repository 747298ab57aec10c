package textual

import (
	"errors"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
)

// Mode says what happens to a record that does not fit the schema.
type Mode uint8

// Spark's modes.
const (
	Permissive Mode = iota
	DropMalformed
	FailFast
)

var corruptColumn = conf.Declare("spark.sql.columnNameOfCorruptRecord", "_corrupt_record", conf.Text,
	"The column that gets the text of a malformed CSV or JSON record.")

// Leniency is how a reader treats malformed records.
type Leniency struct {
	Mode          Mode
	CorruptColumn string // the column that gets their text
}

// NewLeniency reads the options mode and columnNameOfCorruptRecord. As in Spark, an unknown mode is PERMISSIVE.
func NewLeniency(o *option.Parser) Leniency {
	l := Leniency{Mode: Permissive, CorruptColumn: o.Text("columnNameOfCorruptRecord", corruptColumn.In(o.Conf))}
	switch strings.ToUpper(o.Text("mode", "")) {
	case "DROPMALFORMED":
		l.Mode = DropMalformed
	case "FAILFAST":
		l.Mode = FailFast
	}
	return l
}

// CorruptIndex returns the position of the column for malformed records, or -1.
func (l Leniency) CorruptIndex(schema *types.Type) int {
	return schema.FieldIndex(l.CorruptColumn)
}

// CheckCorrupt refuses a column for malformed records that cannot hold them.
func (l Leniency) CheckCorrupt(schema *types.Type) error {
	if col := l.CorruptIndex(schema); col >= 0 && schema.Fields[col].Type.Kind != types.KindString {
		return sparkerr.Analysis.New("INVALID_CORRUPT_RECORD_TYPE",
			"The column `%s` gets the text of malformed records, so it must be a STRING.", l.CorruptColumn)
	}
	return nil
}

// CheckRead refuses a scan of that column alone: only the columns that are read make a record malformed.
func (l Leniency) CheckRead(schema *types.Type) error {
	if len(schema.Fields) == 1 && l.CorruptIndex(schema) == 0 {
		return sparkerr.Analysis.New("UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN",
			"A query cannot read only the corrupt record column `%s` from files. Cache the DataFrame first. "+
				"If that is its only column, no record could be parsed: "+
				"the JSON is not valid, or its records span lines and need the option multiLine.", l.CorruptColumn)
	}
	return nil
}

// Malformed is the error of mode FAILFAST in a function.
func Malformed(record string) error {
	return sparkerr.Spark.New("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
		"Malformed record %.200q: it does not fit the schema, and the mode is FAILFAST.", record)
}

// MalformedInFile is the error of mode FAILFAST in a file, whose name the scan adds.
func MalformedInFile(record string) error {
	return errors.New(strings.TrimSuffix(Malformed(record).Error(), "."))
}
