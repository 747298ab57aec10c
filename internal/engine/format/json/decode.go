package json

import (
	"cmp"
	"encoding/base64"
	"math"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/variant"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

// scanner is the state of decoding a record.
type scanner struct {
	json.Scanner
	err error // of a value that the settings forbid to call malformed
}

func (f *Format) newScanner(text []byte) *scanner {
	s := &scanner{Scanner: json.Scanner{Dialect: f.dialect}}
	s.Reset(text)
	return s
}

// skipMismatch passes the rest of a value that was wanted and does not fit its type.
func (s *scanner) skipMismatch(token json.Token) {
	if token != json.Undecodable {
		s.SkipRest(token)
	}
}

// misfit is the set of ways in which a value does not fit its type.
type misfit uint8

const (
	fits misfit = 0
	// partial says that the value was appended, with NULL for a field that does not fit.
	partial misfit = 1 << 0
	// mismatch says that nothing was appended.
	mismatch misfit = 1 << 1
	// abandoned is a mismatch inside a nested object, with partial results turned off. Spark then goes on from
	// that place as if it were in the record itself, and so does the scanner.
	abandoned misfit = 1 << 2
)

func (m misfit) isAppended() bool  { return m&(mismatch|abandoned) == 0 }
func (m misfit) isAbandoned() bool { return m&abandoned != 0 }

// decoder reads one value and appends it, if it can.
type decoder func(s *scanner, out *vector.Vector) misfit

// compiler makes the decoders of one task.
type compiler struct {
	*Format
	// reformats says that a number, array or object that is read as a string is written again, as from_json does,
	// instead of being the exact text of the file.
	reformats bool
}

// putter appends a scalar that is not null, or returns false if it does not fit.
type putter func(out *vector.Vector, token json.Token, text string) bool

func scalarDecoder(put putter) decoder {
	return func(s *scanner, out *vector.Vector) misfit {
		token, text := s.Value()
		switch {
		case !token.IsScalar():
			s.skipMismatch(token)
		case token == json.Null:
			out.AppendNull()
			return fits
		case put(out, token, text):
			return fits
		}
		return mismatch
	}
}

func (c compiler) decoder(t *types.Type) decoder {
	decode := c.typeDecoder(t)
	if !emptyStrings.In(c.Options.Conf) || !emptyMeansNull(t) {
		return decode
	}
	return func(s *scanner, out *vector.Vector) misfit {
		s.Peek()
		if s.Accept(`""`) || (s.SingleQuotes && s.Accept(`''`)) {
			out.AppendNull()
			return fits
		}
		return decode(s, out)
	}
}

// emptyMeansNull reports whether Spark 2 read an empty string as a NULL of the type.
func emptyMeansNull(t *types.Type) bool {
	switch t.Kind {
	case types.KindString, types.KindBinary, types.KindVariant,
		types.KindFloat, types.KindDouble, types.KindDate, types.KindTimestamp, types.KindYearMonth, types.KindDayTime:
		return false
	default:
		return true
	}
}

func (c compiler) typeDecoder(t *types.Type) decoder {
	switch t.Kind {
	case types.KindNull:
		return decodeNull
	case types.KindBoolean:
		return scalarDecoder(putBoolean)
	case types.KindByte, types.KindShort, types.KindInt, types.KindLong:
		return scalarDecoder(putInteger)
	case types.KindFloat, types.KindDouble:
		return scalarDecoder(c.putFloat)
	case types.KindDecimal:
		return scalarDecoder(c.decimalPutter(t))
	case types.KindString:
		return c.decodeString
	case types.KindBinary:
		return scalarDecoder(putBinary)
	case types.KindInterval:
		return scalarDecoder(putInterval)
	case types.KindArray:
		return containerDecoder(json.Array, c.arrayDecoder(t))
	case types.KindMap:
		return containerDecoder(json.Object, c.mapDecoder(t))
	case types.KindStruct:
		return containerDecoder(json.Object, c.nested(c.structDecoder(t)).decode)
	case types.KindVariant:
		return variantDecoder()
	default:
		return c.timeDecoder(t)
	}
}

func decodeNull(s *scanner, out *vector.Vector) misfit {
	s.Skip()
	out.AppendNull()
	return fits
}

func putBoolean(out *vector.Vector, token json.Token, text string) bool {
	if token != json.Boolean {
		return false
	}
	vector.Push(out, text == "true")
	return true
}

func putInteger(out *vector.Vector, token json.Token, text string) bool {
	x, ok := textual.ParseLong(text)
	return token == json.Integer && ok && pushInteger(out, x)
}

// pushInteger appends an integer in the layout of a vector, if it is in range.
func pushInteger(out *vector.Vector, x int64) bool {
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

func (c compiler) putFloat(out *vector.Vector, token json.Token, text string) bool {
	if token == json.String && c.dialect.NonFinite {
		if name, ok := json.NonFiniteName(text); ok {
			token, text = json.NonFinite, name
		}
	}
	if !token.IsNumber() {
		return false
	}
	if token == json.Integer && text == "-0" {
		text = "0"
	}
	x, _ := textual.ParseFloat(text, 8*out.Layout.Width())
	if out.Layout == vector.Float32 {
		vector.Push(out, float32(x))
	} else {
		vector.Push(out, x)
	}
	return true
}

func (c compiler) decimalPutter(t *types.Type) putter {
	return func(out *vector.Vector, token json.Token, text string) bool {
		if token == json.String {
			text = c.locale.Normalize(text)
		}
		x, ok := textual.ParseDecimal(text, t)
		if ok {
			out.AppendDecimal(x)
		}
		return ok
	}
}

func putBinary(out *vector.Vector, token json.Token, text string) bool {
	data, err := base64.StdEncoding.DecodeString(text)
	if token != json.String || err != nil {
		return false
	}
	out.AppendBytes(data)
	return true
}

func putInterval(out *vector.Vector, token json.Token, text string) bool {
	if token != json.String {
		return false
	}
	textual.AppendInterval(out, text)
	return true
}

// timeDecoder decodes dates, times and ANSI intervals.
func (c compiler) timeDecoder(t *types.Type) decoder {
	decode := scalarDecoder(c.timePutter(t))
	if !c.Times.RefusesLegacy {
		return decode
	}
	return func(s *scanner, out *vector.Vector) misfit {
		start := s.Pos()
		result := decode(s, out)
		if result != mismatch {
			return result
		}
		if token, text := c.newScanner(vector.ViewBytes(s.Since(start))).Value(); token == json.String {
			s.err = cmp.Or(s.err, c.Times.CheckMalformed(t, text))
		}
		return result
	}
}

// timePutter also takes seconds for a timestamp, and days in quotes for a date, as early releases of Spark wrote them.
func (c compiler) timePutter(t *types.Type) putter {
	parse := c.Times.Parser(t)
	takesDays := t.Kind == types.KindDate && c.Times.DatesFallBack()
	return func(out *vector.Vector, token json.Token, text string) bool {
		var x int64
		var ok bool
		switch {
		case token == json.String:
			if x, ok = parse(text); !ok && takesDays {
				x, ok = textual.ParseLong(text)
			}
		case token == json.Integer && t.Kind == types.KindTimestamp:
			x, ok = textual.ParseLong(text)
			x *= calendar.Second
		}
		return ok && pushInteger(out, x)
	}
}

func (c compiler) decodeString(s *scanner, out *vector.Vector) misfit {
	s.Peek()
	start := s.Pos()
	switch token, text := s.Value(); {
	case token == json.Null:
		out.AppendNull()
	case token == json.String:
		out.AppendString(text)
	case token == json.Undecodable:
		return mismatch
	case c.reformats:
		out.AppendBytes(s.CopyRest(nil, token, text, json.SurrogatePairs))
	default:
		s.SkipRest(token)
		out.AppendString(s.Since(start))
	}
	return fits
}

func variantDecoder() decoder {
	var builder variant.Builder
	return func(s *scanner, out *vector.Vector) misfit {
		s.Peek()
		start := s.Pos()
		s.Skip()
		if s.Failed() || builder.AppendParsed(out, s.Since(start)) != nil {
			return mismatch
		}
		return fits
	}
}
