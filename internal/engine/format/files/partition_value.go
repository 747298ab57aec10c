package files

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// nullPartition stands for NULL, and for the empty string, in a folder's name.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// escapePath escapes everything that could turn a folder's name into a path. With name= before it, a value cannot be .. either.
func escapePath(text string) string { return escape(text, "\"#%'*/:=?\\{[]^") }

// PartitionFolder returns the name of the folder for one partition column's value.
func PartitionFolder(key, text string) string {
	if text == "" {
		text = nullPartition
	}
	return PartitionPrefix(key) + escapePath(text)
}

// PartitionPrefix returns how the names of a partition column's folders begin.
func PartitionPrefix(key string) string { return escapePath(key) + "=" }

// NormalizeFolder returns the name that a write would give a partition folder which another program made, such as
// day=a%3Ab for DAY=a:b. It leaves the name of another column's folder as it is.
func NormalizeFolder(key, name string) string {
	column, value, found := strings.Cut(name, "=")
	if !found || !strings.EqualFold(unescapePath(column), key) {
		return name
	}
	return PartitionFolder(key, unescapePath(value))
}

// unescapePath takes each %XX for one character, as Spark does, and not for a byte of UTF-8.
func unescapePath(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				out = utf8.AppendRune(out, rune(code))
				i += 2
				continue
			}
		}
		out = append(out, text[i])
	}
	return string(out)
}

var (
	numberShape    = regexp.MustCompile(`^[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[dDfF]?)$`)
	decimalShape   = regexp.MustCompile(`^[+-]?(\d+)(?:\.(\d*))?(?:[eE]([+-]?\d{1,2}))?$`)
	dateShape      = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	timeShape      = regexp.MustCompile(`^\d\d:\d\d:\d\d(\.\d{1,6})?$`)
	timestampShape = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d)?$`)
)

// inferPartitionType returns the narrowest type that holds all of a column's values without loss.
func inferPartitionType(texts []string, c conf.Conf) *types.Type {
	common := types.Null
	for _, text := range texts {
		common = widerPartitionType(common, typeOfPartitionValue(text, c))
		if common.Kind == types.KindString {
			break
		}
	}
	return common
}

func widerPartitionType(a, b *types.Type) *types.Type {
	isExact := func(t *types.Type) bool { return t.IsIntegral() || t.Kind == types.KindDecimal }
	switch {
	case a.Equal(b), widensWithoutLoss(a, b):
		return b
	case widensWithoutLoss(b, a):
		return a
	case isExact(a) && isExact(b):
		return types.WiderDecimal(types.DecimalFor(a), types.DecimalFor(b))
	}
	return types.String
}

func widensWithoutLoss(from, to *types.Type) bool {
	switch from.Kind {
	case types.KindInt:
		return to.Kind == types.KindLong || to.Kind == types.KindDouble
	case types.KindDate:
		return to.IsTimestamp()
	default:
		return from.Kind == types.KindNull
	}
}

// typeOfPartitionValue takes escaped text. Like Spark, it unescapes only what could be a time.
func typeOfPartitionValue(text string, c conf.Conf) *types.Type {
	if text == nullPartition {
		return types.Null
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		if n == int64(int32(n)) {
			return types.Int
		}
		return types.Long
	}
	if match := decimalShape.FindStringSubmatch(text); match != nil {
		exponent, _ := strconv.Atoi(match[3])
		if x, err := decimal.Parse(text, types.MaxPrecision, 0); err == nil && exponent >= len(match[2]) {
			return types.Decimal(x.Digits(), 0)
		}
	}
	unescaped := unescapePath(text)
	_, valid := calendar.ParseTimestampNTZ(unescaped)
	_, validTime := calendar.ParseTime(unescaped)
	switch {
	case numberShape.MatchString(strings.TrimSpace(text)): // Java allows space around a double, and no other number.
		return types.Double
	case validTime && timeShape.MatchString(unescaped):
		return types.Time
	case valid && dateShape.MatchString(text):
		return types.Date
	case !valid || !timestampShape.MatchString(unescaped):
		return types.String
	case conf.TimestampType.In(c) == "TIMESTAMP_NTZ":
		return types.TimestampNTZ
	}
	return types.Timestamp
}

// ParsePartitionValue reads the text of a partition's value, once unescaped.
func ParsePartitionValue(s string, key types.Field, zone *calendar.Zone) (any, error) {
	if s == nullPartition || s == "" {
		return nil, nil
	}
	var value any
	var err error
	ok := true
	switch t := key.Type; t.Kind {
	case types.KindNull:
	case types.KindString, types.KindBinary:
		value = s
	case types.KindBoolean:
		value, ok = text.ParseBool(s)
	case types.KindByte:
		value, err = parseInteger[int8](s, 8)
	case types.KindShort:
		value, err = parseInteger[int16](s, 16)
	case types.KindInt:
		value, err = parseInteger[int32](s, 32)
	case types.KindLong:
		value, err = parseInteger[int64](s, 64)
	case types.KindFloat:
		value, ok = parseFloat[float32](s, 32)
	case types.KindDouble:
		value, ok = parseFloat[float64](s, 64)
	case types.KindDecimal:
		value, err = decimal.Parse(s, t.Precision, t.Scale)
	case types.KindDate:
		value, ok = calendar.ParseDate(s)
	case types.KindTimestamp:
		value, ok = calendar.ParseTimestamp(s, zone)
	case types.KindTimestampNTZ:
		value, ok = calendar.ParseTimestampNTZ(s)
	case types.KindTime:
		value, ok = calendar.ParseTime(s)
	case types.KindDayTime:
		value, err = calendar.ParseInterval(s, t)
	case types.KindYearMonth:
		var months int64
		months, err = calendar.ParseInterval(s, t)
		value = int32(months)
	default:
		ok = false
	}
	if !ok || err != nil {
		return nil, sparkerr.Runtime.New("INVALID_PARTITION_VALUE",
			"The partition column `%s` has the value %q, which cannot be cast to %s.", key.Name, s, key.Type.SQL())
	}
	return value, nil
}

func parseInteger[T int8 | int16 | int32 | int64](text string, bits int) (T, error) {
	n, err := strconv.ParseInt(text, 10, bits)
	return T(n), err
}

func parseFloat[T float32 | float64](s string, bits int) (T, bool) {
	x, ok := text.ParseFloat(s, bits)
	return T(x), ok
}

// FormatPartitionValue formats a value as a cast to a string does, and NULL as the empty string.
func FormatPartitionValue(value any, t *types.Type, zone *calendar.Zone) string {
	if value == nil {
		return ""
	}
	return string(text.NewFormatter(t, zone.Location, text.Plain)(nil, vector.FromValues(t, value), 0))
}
