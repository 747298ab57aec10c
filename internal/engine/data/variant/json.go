package variant

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// maxJSONSize stops a corrupt variant whose members share their bytes. No string of a vector can be longer.
const maxJSONSize = 1 << 31

var errNotJSON = errors.New("it is not valid JSON")

// AppendParsed appends to a variant vector the first value of a JSON text. After an error it has appended nothing.
func (b *Builder) AppendParsed(out *vector.Vector, text string) error {
	b.scanner.ResetString(text)
	b.parse(&b.scanner)
	if b.scanner.Failed() {
		b.err = errNotJSON
	}
	return b.finish(out)
}

func (b *Builder) parse(s *json.Scanner) {
	start := b.begin()
	token, text := s.Value()
	s.CheckRootEnd(token)
	switch token {
	case json.Object:
		for more := s.Enter('}'); more; more = s.Next('}') {
			b.field(s.Name())
			b.parse(s)
		}
		b.end(start, basicObject)
	case json.Array:
		for more := s.Enter(']'); more; more = s.Next(']') {
			b.element()
			b.parse(s)
		}
		b.end(start, basicArray)
	case json.String:
		b.text(codeString, text)
	case json.Null:
		b.primitive(codeNull, 0)
	case json.Boolean:
		b.boolean(text == "true")
	case json.Integer, json.Float:
		b.number(text)
	default:
		s.Fail()
	}
}

// number writes an integer or a decimal if one holds the number exactly, and otherwise a double.
func (b *Builder) number(text string) {
	_, fraction, _ := strings.Cut(text, ".")
	if !strings.ContainsAny(text, "eE") && len(fraction) <= types.MaxPrecision {
		switch x, err := decimal.Parse(text, types.MaxPrecision, len(fraction)); {
		case err == nil && fraction == "" && x.IsInt64():
			b.integer(int64(x.Lo))
			return
		case err == nil:
			b.decimal(x, len(fraction))
			return
		}
	}
	x, _ := strconv.ParseFloat(text, 64) // Out of range, it is an infinity.
	b.double(x)
}

// AppendJSON appends the value as JSON, with its timestamps in a time zone.
func (v Value) AppendJSON(dst []byte, zone *calendar.Zone) []byte {
	require(len(dst) <= maxJSONSize)
	switch v.Kind() {
	case types.KindStruct:
		return append(v.appendMembers(append(dst, '{'), zone), '}')
	case types.KindArray:
		return append(v.appendMembers(append(dst, '['), zone), ']')
	case types.KindNull:
		return append(dst, "null"...)
	case types.KindBoolean:
		return strconv.AppendBool(dst, v.Bool())
	case types.KindLong:
		return strconv.AppendInt(dst, v.Int(), 10)
	case types.KindDecimal:
		x, scale := v.Decimal()
		return x.Append(dst, scale)
	case types.KindFloat:
		return json.AppendFloat(dst, v.Float(), 32)
	case types.KindDouble:
		return json.AppendFloat(dst, v.Float(), 64)
	case types.KindString:
		return json.AppendString(dst, v.Text(), json.Minimal)
	default:
		return append(v.appendText(append(dst, '"'), zone), '"')
	}
}

func (v Value) appendMembers(dst []byte, zone *calendar.Zone) []byte {
	members := v.Members()
	for i := range members.Len {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.IsObject() {
			dst = append(json.AppendString(dst, members.Key(i), json.Minimal), ':')
		}
		dst = members.At(i).AppendJSON(dst, zone)
	}
	return dst
}

// appendText appends a value for which JSON has no type.
func (v Value) appendText(dst []byte, zone *calendar.Zone) []byte {
	switch v.code() {
	case codeBinary:
		return base64.StdEncoding.AppendEncode(dst, vector.ViewBytes(v.Text()))
	case codeDate:
		return calendar.AppendDate(dst, int32(v.Int()))
	case codeTimestampNTZ:
		return calendar.AppendTimestamp(dst, v.Int(), calendar.UTC)
	}
	instant := v.Int()
	offsetMinutes := (zone.Local(instant) - instant) / (60 * calendar.Second)
	sign := '+'
	if offsetMinutes < 0 {
		sign = '-'
		offsetMinutes = -offsetMinutes
	}
	dst = calendar.AppendTimestamp(dst, instant, zone)
	return fmt.Appendf(dst, "%c%02d:%02d", sign, offsetMinutes/60, offsetMinutes%60)
}
