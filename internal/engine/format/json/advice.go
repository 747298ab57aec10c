package json

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
)

// Advise says where the beginning of a file looks misread, and which option would fix that.
func (f *Format) Advise(ctx context.Context, file *files.File, stored *types.Type) []string {
	head, isComplete, _ := f.Head(ctx, file) // The scan will report a failure.
	for _, advice := range []string{textual.AdviseEncoding(head), f.adviseSyntax(bytes.TrimSpace(head), isComplete)} {
		if advice != "" {
			return []string{advice}
		}
	}
	return f.adviseValues(head, stored)
}

// scanFirstValue returns a scanner that has passed the first value of a text.
func scanFirstValue(text []byte, dialect json.Dialect) *json.Scanner {
	s := &json.Scanner{Dialect: dialect}
	s.Reset(text)
	s.Skip()
	return s
}

// adviseSyntax looks at the first record. isComplete says that head is all of the file.
func (f *Format) adviseSyntax(head []byte, isComplete bool) string {
	if len(head) == 0 {
		return ""
	}
	asOneRecord := scanFirstValue(head, f.dialect)
	if f.WholeFile {
		switch {
		case !asOneRecord.Failed() && asOneRecord.Peek() != 0:
			return "it has several records, but with the option multiLine only the first is read; " +
				"remove that option, or put the records in an array"
		case !asOneRecord.Failed() || !isComplete:
			return ""
		}
		return f.adviseDialect(head, asOneRecord.FailedAt())
	}

	line, _, hasMoreLines := bytes.Cut(head, []byte("\n"))
	asLine := scanFirstValue(line, f.dialect)
	afterValue := bytes.TrimLeft(line[asLine.Pos():], ", \t")
	mayBeCutOff := !isComplete && (head[0] == '{' || head[0] == '[')
	switch {
	case f.LineSep == "" && bytes.HasPrefix(afterValue, []byte("{")):
		return "a line has several records, but only the first is read; put each on a line of its own"
	case !asLine.Failed():
		return ""
	case hasMoreLines && (!asOneRecord.Failed() || mayBeCutOff):
		return "its records span lines; set the option multiLine to true"
	}
	return f.adviseDialect(head, asOneRecord.FailedAt())
}

// adviseDialect explains a syntax error in the first record.
func (f *Format) adviseDialect(head []byte, failedAt int) string {
	lenient := f.dialect
	lenient.Comments = true
	if !scanFirstValue(head, lenient).Failed() {
		return "it has comments; set the option allowComments to true"
	}
	lenient.UnquotedNames = true
	if !scanFirstValue(head, lenient).Failed() {
		return "its field names have no quotes; set the option allowUnquotedFieldNames to true"
	}

	before := head[:min(failedAt, len(head))]
	line := 1 + bytes.Count(before, []byte("\n"))
	if bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")) && bytes.IndexAny(head[len(before):], "]}") == 0 {
		return fmt.Sprintf("a comma comes before the closing bracket in line %d, which makes the record malformed; remove it", line)
	}
	return fmt.Sprintf("its first record is not valid JSON from line %d on, so it is malformed", line)
}

// valueSample counts how the members of some records fit a schema.
type valueSample struct {
	schema  *types.Type
	decoder *structDecoder
	fitting []int             // by column
	misfits [][]string        // by column
	unused  map[string]string // the names that no column has, by their lower case
}

// adviseValues looks for columns that are NULL although the records have values for them.
func (f *Format) adviseValues(head []byte, stored *types.Type) (advice []string) {
	sample := valueSample{
		schema:  stored,
		decoder: compiler{Format: f}.structDecoder(stored),
		fitting: make([]int, len(stored.Fields)),
		misfits: make([][]string, len(stored.Fields)),
		unused:  map[string]string{},
	}
	lines := records{Input: f.InputOf(head), wholeFile: f.WholeFile}
	for line := range textual.AdviceRecords {
		record, _ := lines.next() // Reading from memory does not fail.
		s := f.newScanner(record)
		sample.addRecord(s)
		if s.Failed() && !f.WholeFile && advice == nil && f.Mode == textual.Permissive {
			advice = append(advice, fmt.Sprintf("line %d is not valid JSON, and is read as a row of NULLs", line+1))
		}
	}

	for col, field := range stored.Fields {
		if name, ok := sample.unused[strings.ToLower(field.Name)]; ok && sample.fitting[col] == 0 {
			advice = append(advice,
				fmt.Sprintf("the schema has %q but the records have %q; letter case matters, so the column is NULL", field.Name, name))
		} else if len(sample.misfits[col]) > sample.fitting[col] {
			advice = append(advice, textual.AdviseColumn(field, sample.misfits[col][0]))
		}
	}
	return advice
}

func (v *valueSample) addRecord(s *scanner) {
	if s.Peek() != '[' {
		v.addObject(s)
		return
	}
	for more := s.Enter(']'); more; more = s.Next(']') {
		v.addObject(s)
	}
}

func (v *valueSample) addObject(s *scanner) {
	for more := s.Peek() == '{' && s.Enter('}'); more; more = s.Next('}') {
		name := s.Name()
		col := v.decoder.indexOf(name)
		if col < 0 {
			name = strings.Clone(name)
			v.unused[strings.ToLower(name)] = name
			s.Skip()
			continue
		}
		start := s.Pos()
		if v.decoder.decoders[col](s, vector.New(nil, v.schema.Fields[col].Type, 1)).isAppended() {
			v.fitting[col]++
		} else if !s.Failed() {
			v.misfits[col] = append(v.misfits[col], strings.Clone(strings.Trim(s.Since(start), `" `)))
		}
	}
}
