package calendar

import (
	"strings"
	"time"

	"vonk/internal/engine/sparkerr"
)

// Under spark.sql.legacy.timeParserPolicy=LEGACY a pattern means what it does to Java's SimpleDateFormat. A letter may
// repeat any number of times, brackets are plain text, S counts milliseconds, and the calendar is that of julian.go.

const (
	legacyLetters = "GyYMLwWDdFEuaHkKhmsSzZX"
	legacyNumbers = "yYwWDdFuHkKhmsS" // and M and L, up to twice
	legacyWeeks   = "YwWF"
)

// CompileLegacy compiles a pattern for reading text as Spark 2 did. The letters of weeks are refused.
func CompileLegacy(pattern string) (*Pattern, error) {
	p, err := CompileLegacyFormat(pattern)
	if err == nil && p.Uses(legacyWeeks) {
		return nil, sparkerr.Unsupported("reading weeks (Y, w, W or F) by the pattern %q; write y for the year", pattern)
	}
	return p, err
}

// CompileLegacyFormat compiles a pattern for formatting as Spark 2 did.
func CompileLegacyFormat(pattern string) (*Pattern, error) {
	invalid := func(why string) error {
		return sparkerr.Runtime.New("INVALID_DATETIME_PATTERN.WITH_SUGGESTION",
			"%q is not a valid legacy datetime pattern: %s.", pattern, why)
	}
	p := &Pattern{legacy: true}
	for rest := pattern; rest != ""; {
		s := step{count: 1, text: rest[:1]}
		switch letter := rest[0]; {
		case letter == '\'':
			if s.text, s.count = quotedText(rest); s.count == 0 {
				return nil, invalid("a quote is not closed")
			}
		case isLetter(letter):
			s = step{letter: letter, count: len(rest) - len(strings.TrimLeft(rest, rest[:1]))}
			if strings.IndexByte(legacyLetters, letter) < 0 {
				return nil, invalid("the letter " + rest[:1] + " is not a pattern letter; put it in quotes")
			}
			if letter == 'X' && s.count > 3 {
				return nil, invalid("the letter X is repeated too often")
			}
		}
		p.steps = append(p.steps, s)
		rest = rest[s.count:]
	}

	// A number may have any width, unless another follows at once.
	const digitsOfInt = 10
	for i := len(p.steps) - 1; i >= 0; i-- {
		s := &p.steps[i]
		isMonthNumber := (s.letter == 'M' || s.letter == 'L') && s.count <= 2
		if strings.IndexByte(legacyNumbers, s.letter) < 0 && !isMonthNumber {
			continue
		}
		s.minDigits, s.maxDigits = 1, digitsOfInt
		s.adjoinsNumber = i+1 < len(p.steps) && p.steps[i+1].minDigits > 0
		if s.adjoinsNumber {
			s.maxDigits = s.count
		}
	}
	return p, nil
}

func (p *Pattern) formatLegacy(dst []byte, date int32, clock, instant int64, zone *Zone) []byte {
	day := ToJulian(date)
	year, month, dayOfMonth := Civil(FromJulian(day))
	instant = zone.legacyInstant(instant)
	for i := range p.steps {
		switch s := &p.steps[i]; s.letter {
		case 'y':
			dst = s.appendLegacyYear(dst, max(year, 1-year))
		case 'Y':
			weekYear, _ := legacyWeek(day, year)
			dst = s.appendLegacyYear(dst, max(weekYear, 1-weekYear))
		case 'w':
			_, week := legacyWeek(day, year)
			dst = appendPadded(dst, int64(week), s.count)
		case 'W':
			first := ToJulian(int32(Days(year, month, 1)))
			dst = appendPadded(dst, int64(day-sundayOf(first))/7+1, s.count)
		case 'F':
			first := ToJulian(int32(Days(year, month, 1)))
			dst = appendPadded(dst, int64(day-first)/7+1, s.count)
		case 'D':
			dst = appendPadded(dst, int64(day-julianNewYear(year))+1, s.count)
		case 'd':
			dst = appendPadded(dst, int64(dayOfMonth), s.count)
		case 'u':
			dst = appendPadded(dst, int64(Weekday(day))+1, s.count)
		case 'E':
			dst = append(dst, s.name(WeekdayNames[Weekday(day)])...)
		case 'G':
			dst = append(dst, eraNames[max(0, min(year, 1))]...)
		case 'S':
			dst = appendPadded(dst, clock%Second/Millisecond, s.count)
		case 'z':
			dst = s.appendLegacyZoneName(dst, instant, zone)
		case 'Z':
			dst = rfcOffset.append(dst, zone.Offset(instant))
		case 'X':
			dst = s.appendLegacyOffset(dst, zone.Offset(instant))
		default: // The other letters have kept their meaning.
			same := Pattern{steps: p.steps[i : i+1]}
			dst = same.format(dst, date, clock, instant, zone)
		}
	}
	return dst
}

func (s *step) appendLegacyYear(dst []byte, year int) []byte {
	if s.count == 2 {
		year %= 100
	}
	return appendPadded(dst, int64(year), s.count)
}

func (s *step) appendLegacyOffset(dst []byte, offset int64) []byte {
	style := s.offsetStyle()
	if s.count == 1 && offset != 0 { // It drops the minutes.
		style.zero = ""
		offset -= offset % Hour
	}
	return style.append(dst, offset)
}

func (s *step) appendLegacyZoneName(dst []byte, instant int64, zone *Zone) []byte {
	if name := zone.Location.String(); zone.IsFixed() && strings.ContainsAny(name, "+-") && !strings.Contains(name, "/") {
		if zone.Offset(instant) == 0 {
			return append(dst, "UTC"...)
		}
		return offsetStyle{prefix: "GMT", hourWidth: 2, colon: true, required: 2, allowed: 2}.append(dst, zone.Offset(instant))
	}
	return s.appendZoneName(dst, instant, zone)
}

func sundayOf(day int32) int32 { return day - int32(Weekday(day)+1)%7 }

// legacyWeek numbers weeks as the United States do: they begin on Sunday, and the first of a year has its 1 January.
func legacyWeek(day int32, year int) (weekYear, week int) {
	if day >= sundayOf(julianNewYear(year+1)) {
		return year + 1, 1
	}
	return year, int(day-sundayOf(julianNewYear(year)))/7 + 1
}

// legacyInstant returns an instant at which the zone has the offset and the name that Spark 2 gives it at another.
// Java's old zones know nothing before 1900, and keep today's standard time there.
func (z *Zone) legacyInstant(instant int64) int64 {
	if instant >= Days(1900, 1, 1)*Day {
		return instant
	}
	year := time.Now().Year()
	january, july := Days(year, 1, 1)*Day, Days(year, 7, 1)*Day
	if z.Offset(july) < z.Offset(january) {
		return july
	}
	return january
}
