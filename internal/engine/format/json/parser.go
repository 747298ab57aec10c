package json

import (
	"unicode/utf8"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/table"
)

// parser turns records into rows of a struct, and treats malformed ones as the mode says.
type parser struct {
	*Format
	scanner *scanner
	schema  *types.Type
	object  *structDecoder
	element *structDecoder // for a record that is an array of objects, which gives a row each; nil if that is malformed

	corruptIndex int // of the column for malformed records, or -1
	variantIndex int // of the column that takes the whole record, or -1

	filters   []table.Filter
	malformed int64 // records
}

// newParser returns a parser for which an array is malformed.
func (c compiler) newParser(schema *types.Type) *parser {
	p := &parser{
		Format:       c.Format,
		scanner:      c.newScanner(nil),
		schema:       schema,
		object:       c.structDecoder(schema),
		corruptIndex: c.CorruptIndex(schema),
		variantIndex: c.variantColumnIndex(schema),
	}
	p.object.ignore(p.corruptIndex)
	return p
}

// newRowParser returns a parser that also takes arrays of objects.
func (c compiler) newRowParser(schema *types.Type) *parser {
	p := c.newParser(schema)
	p.element = c.nested(p.object)
	return p
}

// parse appends the rows of a record, which are none if it is blank. It returns false if the mode says to fail, or if
// the scanner has an error. As in Spark, whatever follows the first value is ignored.
func (p *parser) parse(record []byte, validUTF8 bool, out *vector.Vector) bool {
	text := record
	if !validUTF8 && !utf8.Valid(record) {
		text = p.replaceUndecodable(record)
	}
	s := p.scanner
	s.Reset(text)

	start := out.Len
	result := fits
	switch first := s.Peek(); {
	case first == 0:
	case p.variantColumn != "":
		result = p.decodeAsVariant(out)
	case first == '{':
		result = p.object.decode(s, out)
	case first == '[' && p.element != nil:
		result = p.decodeElements(out)
	default:
		s.Fail()
	}
	if result == fits && !s.Failed() {
		return true
	}

	p.malformed++
	// A partial row keeps the values that were read, and the scan's own filter tests those. The others need the test here.
	losesValues := s.Failed() || p.Mode == textual.FailFast
	switch {
	case s.err != nil:
		return false
	case p.Mode == textual.DropMalformed, losesValues && p.isFilteredOut(text):
		truncate(out, start)
		return true
	case p.Mode == textual.FailFast:
		return false
	}
	p.keepMalformed(record, out, start)
	return true
}

func (p *parser) decodeElements(out *vector.Vector) (result misfit) {
	s := p.scanner
	for more := s.Enter(']'); more; more = s.Next(']') {
		if s.Peek() != '{' {
			s.Fail()
			break
		}
		result |= p.element.decode(s, out)
		if result.isAbandoned() {
			s.Fail()
		}
	}
	return result
}

// decodeAsVariant appends one row for a record, whatever kind of value it is.
func (p *parser) decodeAsVariant(out *vector.Vector) (result misfit) {
	if p.variantIndex < 0 {
		p.scanner.Skip()
	} else if !p.object.decoders[p.variantIndex](p.scanner, out.Children[p.variantIndex]).isAppended() {
		result = partial
	}
	endRow(out)
	return result
}

// keepMalformed completes the rows of a malformed record, which begin at start.
func (p *parser) keepMalformed(record []byte, out *vector.Vector, start int) {
	if p.scanner.Failed() {
		truncate(out, start)
		endRow(out)
	}
	if p.corruptIndex < 0 {
		return
	}
	// The rows share one copy of the record, which may be a whole file.
	column := out.Children[p.corruptIndex]
	truncate(column, start)
	column.AppendString(textual.ValidUTF8(vector.ViewString(record)))
	span := vector.At[vector.Span](column, start)
	for column.Len < out.Len {
		vector.Push(column, span)
	}
}
