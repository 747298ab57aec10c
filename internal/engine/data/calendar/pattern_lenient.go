package calendar

import (
	"regexp"
	"strings"
	"time"
)

// Lenient is a pattern as Spark 2 read CSV and JSON by it, with Apache Commons' FastDateFormat. No field has
// a range, so that the 13th month is January of the next year; and text after the last field is ignored.
type Lenient struct{ steps []step }

// ownLetters finds quoted text, and the letters that mean something else to that parser than to Java's.
var ownLetters = regexp.MustCompile(`'[^']*'|Y|Z+`)

func toJavaLetters(part string) string {
	switch part {
	case "Y":
		return "y"
	case "ZZ":
		return "XXX"
	}
	return part
}

// CompileLenient compiles a pattern.
func CompileLenient(pattern string) (*Lenient, error) {
	p, err := CompileLegacy(ownLetters.ReplaceAllStringFunc(pattern, toJavaLetters))
	if err != nil {
		return nil, err
	}
	return &Lenient{p.steps}, nil
}

// Parse reads the beginning of text. Fields that the pattern lacks are those of 1970-01-01 00:00:00.
func (p *Lenient) Parse(text string) (Stamp, bool) {
	r := legacyParseState{parseState: newParseState(text)}
	for i := range p.steps {
		s := &p.steps[i]
		if (s.minDigits > 0 && !r.lenientNumber(s)) || (s.minDigits == 0 && !r.step(s)) {
			return Stamp{}, false
		}
	}

	hour := r.values[fieldHalfDay]*12 + r.values[fieldHourOfHalfDay]
	if r.has(fieldHour) {
		hour = r.values[fieldHour]
	}
	clock := hour*Hour + r.values[fieldMinute]*Minute + r.values[fieldSecond]*Second + r.values[fieldMicros]
	date := r.lenientDate() + clock/Day
	if date >= FirstGregorianDay-skippedDays && date < FirstGregorianDay {
		date += skippedDays
	}
	stamp := Stamp{Date: int32(date), Clock: clock % Day, Zone: r.zone, abbreviation: r.abbreviation}
	return stamp, date == int64(int32(date))
}

// Java's calendar goes from 4 to 15 October 1582.
const skippedDays = 10

func (r *parseState) lenientDate() int64 {
	year := r.values[fieldYear]
	if r.has(fieldEra) && r.values[fieldEra] == 0 {
		year = 1 - year
	}
	if r.has(fieldDayOfYear) {
		return Days(int(year), 1, 1) + r.values[fieldDayOfYear] - 1
	}
	months := year*12 + r.values[fieldMonth] - 1
	return Days(int(FloorDiv(months, 12)), int(FloorMod(months, 12))+1, 1) + r.values[fieldDay] - 1
}

func (r *parseState) lenientNumber(s *step) bool {
	if !s.adjoinsNumber {
		r.rest = strings.TrimLeft(r.rest, " \t")
	}
	var value int64
	n := 0
	for ; n < len(r.rest) && n < s.maxDigits && isDigit(r.rest[n]); n++ {
		value = value*10 + int64(r.rest[n]-'0')
	}

	r.rest = r.rest[n:]
	switch {
	case s.letter == 'u': // The day of the month decides.
		return n > 0
	case s.letter == 'y' && s.count <= 2 && value < 100:
		first := int64(time.Now().Year() - 80)
		value = first + FloorMod(value-first, 100)
	case s.letter == 'S': // The pattern says what a digit is worth, however many the text has.
		value = value * Second / powersOfTen[min(s.count, len(powersOfTen)-1)]
	case s.letter == 'h' && value == 12, s.letter == 'k' && value == 24:
		value = 0
	}

	field := numberFields[s.letter].field
	r.set(field, value)
	if field == fieldDay { // Of two ways to give the day, the later counts.
		r.seen &^= 1 << fieldDayOfYear
	}
	return n > 0
}

// Instant reads a timestamp. A local time that the clocks show twice is the later one.
func (p *Lenient) Instant(text string, zone *Zone) (int64, bool) {
	stamp, ok := p.Parse(text)
	if !ok {
		return 0, false
	}
	_, inRange := stamp.Local()
	instant, exists := stamp.legacyInstant(zone)
	if !exists && inRange { // The clocks skip it.
		return stamp.Instant(zone)
	}
	return instant, exists
}
