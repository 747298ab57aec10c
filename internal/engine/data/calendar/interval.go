package calendar

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
)

// LegacyIntervals is obeyed by the parser and by the operator minus.
var LegacyIntervals = conf.Declare("spark.sql.legacy.interval.enabled", "false", conf.Bool,
	"An interval literal, and the difference of two dates or timestamps, has Spark 2's type of months, days and microseconds.")

// UnitSize is the size of each interval field: in months for years and months, else in microseconds.
var UnitSize = [...]int64{types.Year: 12, types.Month: 1, types.Day: Day, types.Hour: Hour, types.Minute: Minute, types.Second: Second}

// separators is what comes before each field that is not an interval's first.
var separators = [...]byte{types.Month: '-', types.Hour: ' ', types.Minute: ':', types.Second: ':'}

// AppendInterval appends a value of a year-month or day-time type as a cast to a string formats it,
// such as INTERVAL '1 02:03' DAY TO MINUTE.
func AppendInterval(dst []byte, value int64, t *types.Type) []byte {
	dst = append(dst, "INTERVAL '"...)
	rest := uint64(value)
	if value < 0 {
		dst = append(dst, '-')
		rest = -rest
	}

	for i, unit := range t.Units() {
		if i > 0 {
			dst = append(dst, separators[unit])
		}
		width := 1
		size := uint64(UnitSize[unit])
		if types.Day.IsLargerThan(unit) {
			width = 2
		}
		dst = appendPadded(dst, int64(rest/size), width)
		rest %= size
	}

	if t.End == types.Second {
		dst = appendFraction(dst, int64(rest))
	}
	dst = append(append(dst, "' "...), unitNames[t.Start]...)
	if t.End != t.Start {
		dst = append(append(dst, " TO "...), unitNames[t.End]...)
	}
	return dst
}

var unitNames = [...]string{
	types.Year: "YEAR", types.Month: "MONTH", types.Day: "DAY", types.Hour: "HOUR", types.Minute: "MINUTE", types.Second: "SECOND",
}

// leadingDigits is how many digits each unit may have as the first of an interval.
var leadingDigits = [...]int{
	types.Year: math.MaxInt, types.Month: math.MaxInt, types.Day: 9, types.Hour: 10, types.Minute: 12, types.Second: 13,
}

// ParseInterval reads a value of a year-month or day-time type as a cast does: the type's fields,
// such as -1 02:03, alone or as AppendInterval formats them.
func ParseInterval(text string, t *types.Type) (int64, error) {
	s := scanner{rest: trim(text)}
	sign := 1
	if head, quoted, ok := strings.Cut(s.rest, "'"); ok {
		body, units, _ := strings.Cut(quoted, "'")
		outer := scanner{rest: trim(head[min(len(head), len("interval ")):])}
		sign = outer.sign()
		typeName := head[:min(len(head), len("interval"))] + " " + strings.Join(strings.Fields(units), " ")
		s = scanner{rest: body, bad: outer.rest != "" || !strings.EqualFold(typeName, t.String())}
	}

	sign *= s.sign()
	var total uint64
	fits := true
	units := t.Units()
	for i, unit := range units {
		size := uint64(UnitSize[unit])
		digits := leadingDigits[unit]
		if i > 0 {
			s.need(separators[unit])
			if unit != types.Month {
				digits = 2
			}
		}
		before := len(s.rest)
		count := uint64(s.number(1, digits))
		fits = fits && before-len(s.rest) <= 18
		hi, lo := bits.Mul64(count, size)
		fits = fits && hi == 0 && lo <= 1<<63 && (i == 0 || lo < uint64(UnitSize[units[i-1]]))
		total += lo
	}

	if t.End == types.Second && s.take('.') {
		before := len(s.rest)
		total += uint64(s.fraction())
		s.bad = s.bad || before == len(s.rest) || before-len(s.rest) > 9
	}
	limit := uint64(math.MaxInt64)
	unmatched := "UNMATCHED_FORMAT_STRING_WITH_NOTICE"
	if t.Kind == types.KindYearMonth {
		limit = math.MaxInt32
		unmatched = "UNMATCHED_FORMAT_STRING"
	}
	if sign < 0 {
		limit++
	}

	switch {
	case s.bad || s.rest != "":
		return 0, badInterval(unmatched, text, "it does not have the fields of "+t.SQL())
	case !fits || total > limit:
		return 0, badInterval("INTERVAL_PARSING", text, "a field is out of range")
	}
	return int64(sign) * int64(total), nil
}

func badInterval(kind, text, why string) error {
	return sparkerr.IllegalArgument.New("INVALID_INTERVAL_FORMAT."+kind, "%q is not a valid interval: %s.", text, why)
}

// AppendCalendarInterval appends a legacy interval, such as 1 years 2 days 3.5 seconds.
func AppendCalendarInterval(dst []byte, value types.CalendarInterval) []byte {
	start := len(dst)
	counts := [...]int64{
		int64(value.Months / 12), int64(value.Months % 12), int64(value.Days), value.Micros / Hour, value.Micros % Hour / Minute,
	}
	for i, count := range counts {
		if count != 0 {
			dst = append(strconv.AppendInt(dst, count, 10), ' ')
			dst = append(append(dst, types.Units[i].String()...), "s "...)
		}
	}

	micros := value.Micros % Minute
	if micros == 0 && len(dst) > start {
		return dst[:len(dst)-1]
	}
	if micros < 0 {
		dst = append(dst, '-')
		micros = -micros
	}
	return append(appendFraction(strconv.AppendInt(dst, micros/Second, 10), micros%Second), " seconds"...)
}

// wordUnits gives the months, days and microseconds in each unit of a legacy interval.
var wordUnits = map[string][3]int64{
	"year": {12, 0, 0}, "month": {1, 0, 0}, "week": {0, 7, 0}, "day": {0, 1, 0}, "hour": {0, 0, Hour},
	"minute": {0, 0, Minute}, "second": {0, 0, Second}, "millisecond": {0, 0, Millisecond}, "microsecond": {0, 0, 1},
}

// ParseCalendarInterval reads numbers and units, such as "interval 1 week -2.5 seconds".
func ParseCalendarInterval(text string) (types.CalendarInterval, error) {
	fail := func(kind, why string) (types.CalendarInterval, error) {
		return types.CalendarInterval{}, badInterval(kind, text, why)
	}
	words := strings.Fields(strings.ToLower(text))
	if len(words) > 0 && words[0] == "interval" {
		words = words[1:]
	}
	if len(words) == 0 {
		return fail("INPUT_IS_EMPTY", "it is empty")
	}

	var total [3]int64
	for ; len(words) > 0; words = words[2:] {
		s := scanner{rest: words[0]}
		sign := int64(s.sign())
		if s.rest == "" && len(words) > 1 {
			s.rest = words[1]
			words = words[1:]
		}
		if s.rest == "" || (!isDigit(s.rest[0]) && s.rest[0] != '.') {
			return fail("UNRECOGNIZED_NUMBER", "a number must come before each unit")
		}
		integerPart, decimals, _ := strings.Cut(s.rest, ".")
		fraction := scanner{rest: decimals}
		micros := fraction.fraction()
		count, err := strconv.ParseInt("0"+integerPart, 10, 64)
		switch {
		case err != nil || fraction.rest != "" || s.rest == ".":
			return fail("INVALID_VALUE", s.rest+" is not a number")
		case len(decimals) > 9:
			return fail("INVALID_PRECISION", "seconds have at most 9 decimals")
		case len(words) == 1:
			return fail("MISSING_UNIT", "a unit must come after each number")
		}
		sizes, known := wordUnits[strings.TrimSuffix(words[1], "s")]
		switch {
		case !known:
			return fail("INVALID_UNIT", words[1]+" is not a unit")
		case micros != 0 && sizes[2] != Second:
			return fail("INVALID_FRACTION", "only seconds may have a fraction")
		}
		for part, size := range sizes {
			if size == 0 {
				continue
			}
			amount, fits := Multiply(sign*count, size)
			sum, sumFits := Add(total[part], amount+sign*micros)
			total[part] = sum
			if !fits || !sumFits || (part < 2 && sum != int64(int32(sum))) {
				return fail("ARITHMETIC_EXCEPTION", "it overflows")
			}
		}
	}
	return types.CalendarInterval{Months: int32(total[0]), Days: int32(total[1]), Micros: total[2]}, nil
}
