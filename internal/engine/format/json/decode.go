package json

import (
	"cmp"
	"encoding/base64"
	"math"
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/function/variant"
)

// fit is how well a value suits its type.
type fit uint8

const (
	fits     fit = iota
	partly       // it was appended, with NULL for a field that does not fit
	mismatch     // nothing was appended
	// abandoned is a mismatch inside a nested object, without partial results. Spark then goes on from
	// that place as if it were in the record itself, and so does the scanner.
	abandoned
)

// decoder reads one value, and appends it unless it is a mismatch.
type decoder func(s *scanner, out *vector.Vector) fit

// compiler makes the decoders of one task.
type compiler struct {
	*Format
	// respell says that a value that is read as a string is written anew, as from_json does, and is
	// not the text of the file.
	respell bool
}

// scalar makes a decoder from what appends a token, or returns false.
func scalar(put func(out *vector.Vector, kind token, word string) bool) decoder {
	return func(s *scanner, out *vector.Vector) fit {
		kind, word := s.value()
		switch {
		case kind >= array:
			s.skipMismatch(kind)
		case kind == null:
			out.AppendNull()
			return fits
		case put(out, kind, word):
			return fits
		}
		return mismatch
	}
}

// push appends an integer in the layout of a vector, if it is in range.
func push(out *vector.Vector, x int64) bool {
	switch {
	case out.Layout == vector.Int64:
		vector.Push(out, x)
	case out.Layout == vector.Int32 && int64(int32(x)) == x:
		vector.Push(out, int32(x))
	case out.Layout == vector.Int16 && int64(int16(x)) == x:
		vector.Push(out, int16(x))
	case out.Layout == vector.Int8 && x >= math.MinInt8 && x <= math.MaxUint8: // Spark lets a byte be unsigned.
		vector.Push(out, int8(x))
	default:
		return false
	}
	return true
}

// skipMismatch passes the rest of a value that was wanted and does not fit.
func (s *scanner) skipMismatch(kind token) {
	if kind != undecodable {
		s.skipRest(kind)
	}
}

func (c compiler) decoder(t *types.Type) decoder {
	decode := c.plainDecoder(t)
	if !emptyStrings.In(c.options.Conf) || !emptyMeansNull(t) {
		return decode
	}
	return func(s *scanner, out *vector.Vector) fit {
		if quote := s.peek(); !s.isQuote(quote) || s.pos+1 == len(s.data) || s.data[s.pos+1] != quote {
			return decode(s, out)
		}
		s.skip()
		out.AppendNull()
		return fits
	}
}

// emptyMeansNull reports whether Spark 2 read an empty string as a NULL of the type.
func emptyMeansNull(t *types.Type) bool {
	switch t.Kind {
	case types.KindString, types.KindBinary, types.KindVariant,
		types.KindFloat, types.KindDouble, types.KindDate, types.KindTimestamp, types.KindYearMonth, types.KindDayTime:
		return false
	}
	return true
}

func (c compiler) plainDecoder(t *types.Type) decoder {
	switch t.Kind {
	case types.KindNull:
		return func(s *scanner, out *vector.Vector) fit {
			s.skip()
			out.AppendNull()
			return fits
		}
	case types.KindInterval:
		return scalar(func(out *vector.Vector, kind token, word string) bool {
			if kind == quoted {
				textual.AppendInterval(out, word)
			}
			return kind == quoted
		})
	case types.KindBoolean:
		return scalar(func(out *vector.Vector, kind token, word string) bool {
			if kind == boolean {
				vector.Push(out, word == "true")
			}
			return kind == boolean
		})
	case types.KindByte, types.KindShort, types.KindInt, types.KindLong:
		return scalar(func(out *vector.Vector, kind token, word string) bool {
			x, ok := textual.Long(word)
			return kind == integer && ok && push(out, x)
		})
	case types.KindFloat, types.KindDouble:
		return scalar(c.putFloat)
	case types.KindDecimal:
		return scalar(func(out *vector.Vector, kind token, word string) bool {
			if kind == quoted {
				word = c.locale.Plain(word)
			}
			x, ok := textual.Decimal(word, t)
			if ok {
				out.AppendDecimal(x)
			}
			return ok
		})
	case types.KindString:
		return c.decodeString
	case types.KindBinary:
		return scalar(func(out *vector.Vector, kind token, word string) bool {
			data, err := base64.StdEncoding.DecodeString(word)
			ok := kind == quoted && err == nil
			if ok {
				out.AppendBytes(data)
			}
			return ok
		})
	case types.KindArray:
		return container(array, c.elements(t))
	case types.KindMap:
		return container(object, c.entries(t))
	case types.KindStruct:
		return container(object, c.nestedFieldsOf(t).decode)
	case types.KindVariant:
		return c.variant()
	}
	return c.timeDecoder(t)
}

func (c compiler) timeDecoder(t *types.Type) decoder {
	decode := scalar(c.putTime(t))
	if !c.times.RefusesLegacy {
		return decode
	}
	return func(s *scanner, out *vector.Vector) fit {
		again := scanner{dialect: s.dialect, data: s.data, pos: s.pos}
		result := decode(s, out)
		if result != mismatch {
			return result
		}
		if kind, word := again.value(); kind == quoted {
			s.err = cmp.Or(s.err, c.times.CheckMalformed(t, word))
		}
		return result
	}
}

func (c compiler) putFloat(out *vector.Vector, kind token, word string) bool {
	if kind == quoted && c.nonNumbers {
		switch word {
		case "NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF":
			kind, word = nonNumber, strings.Replace(word, "INF", "Infinity", 1)
		}
	}
	if kind == integer && word == "-0" {
		word = "0"
	}
	if kind < integer || kind > nonNumber {
		return false
	}
	x, _ := textual.Float(word, 8*out.Layout.Width())
	if out.Layout == vector.Float32 {
		vector.Push(out, float32(x))
	} else {
		vector.Push(out, x)
	}
	return true
}

// putTime also takes seconds for a timestamp, and days in quotes for a date, as early Sparks wrote them.
func (c compiler) putTime(t *types.Type) func(*vector.Vector, token, string) bool {
	parse := c.times.Parser(t)
	return func(out *vector.Vector, kind token, word string) bool {
		var x int64
		var ok bool
		if kind == quoted {
			if x, ok = parse(word); !ok && t.Kind == types.KindDate && c.times.DatesFallBack() {
				x, ok = textual.Long(word)
			}
		} else if kind == integer && t.Kind == types.KindTimestamp {
			x, ok = textual.Long(word)
			x *= calendar.Second
		}
		return ok && push(out, x)
	}
}

func (c compiler) decodeString(s *scanner, out *vector.Vector) fit {
	s.peek()
	start := s.pos
	switch kind, word := s.value(); {
	case kind == null:
		out.AppendNull()
	case kind == quoted:
		out.AppendString(word)
	case kind == undecodable:
		return mismatch
	case c.respell:
		out.AppendBytes(s.respell(nil, kind, word))
	default:
		s.skipRest(kind)
		out.AppendBytes(s.data[start:s.pos])
	}
	return fits
}

// respell appends a value without spaces, and with its numbers as Java spells them.
func (s *scanner) respell(dst []byte, kind token, word string) []byte {
	switch kind {
	case quoted, nonNumber:
		return appendString(dst, word)
	case undecodable:
		s.fail()
	case integer:
		if word == "-0" {
			word = "0"
		}
	case float:
		x, _ := textual.Float(word, 64)
		return decimal.AppendDouble(dst, x)
	case array, object:
		brackets := map[token]string{array: "[]", object: "{}"}[kind]
		before := brackets[:1]
		for more := s.enter(brackets[1]); more; more, before = s.more(brackets[1]), "," {
			dst = append(dst, before...)
			if kind == object {
				dst = append(appendString(dst, s.name()), ':')
			}
			kind, word := s.value()
			dst = s.respell(dst, kind, word)
		}
		if before != "," {
			dst = append(dst, before...)
		}
		return append(dst, brackets[1])
	}
	return append(dst, word...)
}

func (c compiler) variant() decoder {
	var builder variant.Builder
	return func(s *scanner, out *vector.Vector) fit {
		s.peek()
		start := s.pos
		s.skip()
		if s.broken || builder.AppendParsed(out, textual.View(s.data[start:s.pos])) != nil {
			return mismatch
		}
		return fits
	}
}
