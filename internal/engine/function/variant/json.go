package variant

import (
	"encoding/base64"
	"fmt"
	"strconv"

	"vonk/internal/engine/data/calendar"
	jsonscan "vonk/internal/engine/data/json"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
)

func (v value) appendJSON(dst []byte, zone *calendar.Zone) []byte {
	require(len(dst) <= 1<<31)
	switch kind := v.kind(); kind {
	case types.KindStruct, types.KindArray:
		brackets := "[]"
		if kind == types.KindStruct {
			brackets = "{}"
		}
		dst = append(dst, brackets[0])
		for m, i := v.members(), 0; i < m.count; i++ {
			if i > 0 {
				dst = append(dst, ',')
			}
			if kind == types.KindStruct {
				dst = append(jsonscan.AppendString(dst, m.key(i), false), ':')
			}
			dst = m.at(i).appendJSON(dst, zone)
		}
		return append(dst, brackets[1])
	case types.KindNull:
		return append(dst, "null"...)
	case types.KindBoolean:
		return strconv.AppendBool(dst, v.code() == codeTrue)
	case types.KindLong:
		return strconv.AppendInt(dst, v.integer(), 10)
	case types.KindDecimal:
		x, scale := v.decimal()
		return x.Append(dst, scale)
	case types.KindFloat, types.KindDouble:
		return jsonscan.AppendFloat(dst, v.float(), 8*primitives[v.code()].size)
	case types.KindString:
		return jsonscan.AppendString(dst, v.text(), false)
	}
	return append(v.appendSpelling(append(dst, '"'), zone), '"')
}

// appendSpelling appends a value that JSON has no type for.
func (v value) appendSpelling(dst []byte, zone *calendar.Zone) []byte {
	switch v.code() {
	case codeBinary:
		return base64.StdEncoding.AppendEncode(dst, function.BytesOf(v.text()))
	case codeDate:
		return calendar.AppendDate(dst, int32(v.integer()))
	case codeTimestampNTZ:
		return calendar.AppendTimestamp(dst, v.integer(), calendar.UTC)
	}
	sign, minutes := '+', (zone.Local(v.integer())-v.integer())/60e6
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	return fmt.Appendf(calendar.AppendTimestamp(dst, v.integer(), zone), "%c%02d:%02d", sign, minutes/60, minutes%60)
}
