package json

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
)

const sampleRecords = 100

// Advise says where the beginning of a file looks misread, and which option would mend that.
func (f *Format) Advise(ctx context.Context, file *files.File, stored *types.Type) []string {
	head, whole, _ := f.Head(ctx, file) // The scan will report a failure.
	for _, advice := range []string{textual.AdviseEncoding(head), f.adviseLayout(bytes.TrimSpace(head), whole)} {
		if advice != "" {
			return []string{advice}
		}
	}
	return f.adviseValues(head, stored)
}

func (f *Format) adviseLayout(head []byte, whole bool) string {
	// first returns a scanner that has passed the first value of a text.
	first := func(text []byte, d dialect) *scanner {
		s := &scanner{dialect: d, data: text}
		s.skip()
		return s
	}
	line, _, spans := bytes.Cut(head, []byte("\n"))
	all := first(head, f.dialect)
	if !f.Whole {
		s := first(line, f.dialect)
		if f.LineSep == "" && bytes.HasPrefix(bytes.TrimLeft(line[s.pos:], ", \t"), []byte("{")) {
			return "a line has several records, and only the first is read; put each on a line of its own"
		}
		if !s.broken || len(head) == 0 {
			return ""
		}
		if spans && (!all.broken || (!whole && (head[0] == '{' || head[0] == '['))) {
			return "its records span lines; set the option multiLine to true"
		}
	} else if !all.broken && all.peek() != 0 {
		return "it has several records, and with the option multiLine only the first is read; leave that option out, or put the records in an array"
	} else if !all.broken || !whole || len(head) == 0 {
		return ""
	}
	lenient := f.dialect
	lenient.comments = true
	if !first(head, lenient).broken {
		return "it has comments; set the option allowComments to true"
	}
	lenient.bareNames = true
	if !first(head, lenient).broken {
		return "its names have no quotes; set the option allowUnquotedFieldNames to true"
	}
	before := head[:min(all.brokeAt, len(head))]
	number := 1 + bytes.Count(before, []byte("\n"))
	if bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")) && bytes.IndexAny(head[len(before):], "]}") == 0 {
		return fmt.Sprintf("a comma comes before the closing bracket in line %d, which makes the record malformed; remove it", number)
	}
	return fmt.Sprintf("its first record is not valid JSON from line %d on, and so is malformed", number)
}

// adviseValues looks for columns that are NULL although the records have something for them.
func (f *Format) adviseValues(head []byte, stored *types.Type) (advice []string) {
	c, s := compiler{Format: f}, &scanner{dialect: f.dialect}
	decoders := c.fieldsOf(stored)
	good := make([]int, len(stored.Fields))
	bad := make([][]string, len(stored.Fields))
	unused := map[string]string{}
	lines := records{Input: f.InputOf(head), whole: f.Whole}
	visit := func() {
		for more := s.peek() == '{' && s.enter('}'); more; more = s.more('}') {
			name := s.name()
			col := decoders.fieldOf(name)
			if col < 0 {
				name = strings.Clone(name)
				unused[strings.ToLower(name)] = name
				s.skip()
			} else if start := s.pos; decoders.decoders[col](s, vector.New(nil, stored.Fields[col].Type, 1)) < mismatch {
				good[col]++
			} else if !s.broken {
				bad[col] = append(bad[col], strings.Trim(string(s.data[start:s.pos]), `" `))
			}
		}
	}
	for n := range sampleRecords {
		record, _ := lines.next() // Memory does not fail.
		s.reset(record)
		if s.peek() != '[' {
			visit()
		} else {
			for more := s.enter(']'); more; more = s.more(']') {
				visit()
			}
		}
		if s.broken && !f.Whole && advice == nil && f.Mode == textual.Permissive {
			advice = append(advice, fmt.Sprintf("line %d is not valid JSON, and is read as a row of NULLs", n+1))
		}
	}
	for col, field := range stored.Fields {
		if name, ok := unused[strings.ToLower(field.Name)]; ok && good[col] == 0 {
			advice = append(advice, fmt.Sprintf("the schema has %q and the records have %q; letter case matters, so the column is NULL", field.Name, name))
		} else if len(bad[col]) > good[col] {
			advice = append(advice, textual.AdviseColumn(field, bad[col][0]))
		}
	}
	return advice
}
