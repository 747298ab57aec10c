package calendar

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// legacyParseState is the state of one parse by a pattern of Spark 2.
type legacyParseState struct {
	parseState
	twoDigitYear bool
	byDayOfYear  bool // D came after any d, and so decides
	abbreviation string
}

// parseLegacy reads the start of a text, and ignores the rest. A field that comes twice has its second value.
func (p *Pattern) parseLegacy(text string) (Stamp, bool) {
	r := legacyParseState{parseState: newParseState(text)}
	r.values[fieldEra] = 1
	for i := range p.steps {
		if !r.step(&p.steps[i]) {
			return Stamp{}, false
		}
	}
	date, dateOK := r.date()
	clock, clockOK := r.clock()
	return Stamp{Date: date, Clock: clock, Zone: r.zone, legacy: true, abbreviation: r.abbreviation}, dateOK && clockOK
}

func (r *legacyParseState) step(s *step) (ok bool) {
	if s.letter == 0 {
		r.rest, ok = strings.CutPrefix(r.rest, s.text)
		return ok
	}
	if s.minDigits > 0 {
		return r.number(s)
	}

	switch s.letter {
	case 'M', 'L':
		return r.named(fieldMonth, MonthNames, 1)
	case 'E':
		return r.named(fieldWeekday, WeekdayNames, 0)
	case 'a':
		return r.named(fieldHalfDay, halfDayNames, 0)
	case 'G':
		return r.named(fieldEra, eraNames, 0)
	}

	r.rest = strings.TrimLeft(r.rest, " \t") // Blanks may come before a number or a zone, but not before a name.
	if s.letter != 'X' {
		return r.zoneName()
	}
	if r.rest, ok = strings.CutPrefix(r.rest, "Z"); ok {
		r.zone = UTC
		return true
	}
	return r.offset(offsetStyle{hourWidth: 2, colon: s.count == 3, required: min(s.count, 2), allowed: min(s.count, 2)})
}

// named reads one of some names, in full or by its first three letters.
func (r *legacyParseState) named(field int, names []string, first int64) bool {
	for i, name := range names {
		if r.take(name) || r.take(name[:min(len(name), 3)]) {
			r.set(field, first+int64(i))
			return true
		}
	}
	return false
}

func (r *legacyParseState) number(s *step) bool {
	end := len(r.rest)
	if s.adjoinsNumber {
		end = s.count
		if end > len(r.rest) {
			return false
		}
	}

	start := end - len(strings.TrimLeft(r.rest[:end], " \t"))
	end -= len(strings.TrimLeft(strings.TrimPrefix(r.rest[start:end], "-"), "0123456789"))
	value, err := strconv.ParseInt(r.rest[start:end], 10, 32)
	if err != nil {
		return false
	}
	if s.letter == 'y' {
		r.twoDigitYear = s.count <= 2 && end-start == 2 && value >= 0
	}

	r.rest = r.rest[end:]
	number := numberFields[s.letter]
	switch s.letter {
	case 'D', 'd':
		r.byDayOfYear = s.letter == 'D'
	case 'u':
		number.field = fieldWeekday
		number.lo = 0
		number.hi = 6
		value--
	case 'S':
		value *= Millisecond
	}

	if value < number.lo || value > number.hi {
		return false
	}
	if s.letter == 'k' || s.letter == 'h' {
		value %= number.hi
	}
	r.set(number.field, value)
	return true
}

func (r *legacyParseState) offset(style offsetStyle) bool {
	r.seen &^= 1 << fieldOffset
	if !r.parseState.offset(style) {
		return false
	}
	r.zone = offsetZone(r.values[fieldOffset])
	return -13*Hour <= r.values[fieldOffset] && r.values[fieldOffset] <= 14*Hour // as Java's calendar has it
}

// zoneName serves both z and Z.
func (r *legacyParseState) zoneName() bool {
	signed := func() bool { return r.rest != "" && (r.rest[0] == '+' || r.rest[0] == '-') }
	switch {
	case signed():
		return r.offset(rfcOffset)
	case r.take("GMT"):
		r.zone = UTC
		return !signed() || r.offset(offsetStyle{hourWidth: 1, colon: true, required: 2, allowed: 2})
	}

	if name := r.longZoneName(); name != nil {
		r.zone = offsetZone(name.offset)
		return true
	}
	r.abbreviation = abbreviationAt(r.rest)
	r.rest = r.rest[len(r.abbreviation):]
	known, ok := abbreviations()[r.abbreviation]
	if ok {
		r.zone = NamedZone(known.region)
	}
	return ok && known.season != anySeason
}

func (r *legacyParseState) date() (int32, bool) {
	year := int(r.values[fieldYear])
	month := int(r.values[fieldMonth])
	dayOfMonth := int(r.values[fieldDay])
	if r.twoDigitYear { // It lies in the hundred years that began 80 years ago.
		first := time.Now().AddDate(-80, 0, 0)
		year = first.Year() + int(FloorMod(int64(year-first.Year()), 100))
		if Days(year, month, dayOfMonth) <= Days(first.Year(), int(first.Month()), first.Day()) {
			year += 100
		}
	}

	const lastYear = 294_000 // of a timestamp, nearly
	if year < 1 || year > lastYear {
		return 0, false
	}
	if r.values[fieldEra] == 0 {
		year = 1 - year
	}

	day, ok := julianDay(year, month, dayOfMonth)
	switch {
	case r.byDayOfYear:
		byMonth := day
		day = julianNewYear(year) + int32(r.values[fieldDayOfYear]) - 1
		_, m, d := Civil(FromJulian(day))
		agrees := (ok && day == byMonth) || (r.set(fieldMonth, int64(m)) && r.set(fieldDay, int64(d)))
		ok = day < julianNewYear(year+1) && agrees
	case r.has(fieldDayOfYear):
		ok = ok && r.set(fieldDayOfYear, int64(day-julianNewYear(year))+1)
	case r.has(fieldWeekday) && !r.has(fieldDay): // the first such day of the month
		day += int32(FloorMod(r.values[fieldWeekday]-int64(Weekday(day)), 7))
	}
	return FromJulian(day), ok && r.set(fieldWeekday, int64(Weekday(day)))
}

// julianDay returns the day of a date of Spark 2's calendar, if it has one.
func julianDay(year, month, day int) (int32, bool) {
	if month == 2 && day == 29 && year%4 == 0 && year < 1582 {
		return ToJulian(int32(Days(year, 2, 28))) + 1, true
	}
	date, ok := MakeDate(year, month, day)
	return ToJulian(date), ok && FromJulian(ToJulian(date)) == date
}

// legacyRegions are where the old formatter takes an abbreviation for that of another region than the new one does.
var legacyRegions = map[string]string{"IST": "Asia/Jerusalem", "AMT": "Asia/Yerevan", "GST": "Asia/Dubai"}

// legacyInstant is Instant for a stamp that Spark 2's formatter read. A local time that the clocks skip is invalid, and
// one that they show twice is the later. An abbreviation says whether it is summer time, whatever the date.
func (s Stamp) legacyInstant(session *Zone) (int64, bool) {
	local, ok := s.Local()
	if !ok {
		return 0, false
	}
	zone := cmp.Or(s.Zone, session)
	if s.abbreviation != "" {
		if own, _ := time.UnixMicro(session.Instant(local)).In(session.Location).Zone(); own == s.abbreviation {
			zone = session
		} else if region, differs := legacyRegions[s.abbreviation]; differs {
			zone = NamedZone(region)
		}
		season := abbreviations()[s.abbreviation].season
		return local - zone.seasonOffset(zone.legacyInstant(zone.Instant(local)), season), true
	}
	instant := zone.InstantLike(local, zone.Offset(zone.Instant(local)+Day/2))
	return instant, zone.Local(instant) == local
}

// seasonOffset returns the zone's standard offset at an instant. For summer time it adds what the zone saves in today's summers.
func (z *Zone) seasonOffset(instant int64, of season) int64 {
	offset := z.Offset(instant)
	year := time.Now().Year()
	january := z.Offset(Days(year, 1, 1) * Day)
	july := z.Offset(Days(year, 7, 1) * Day)
	saving := max(january, july) - min(january, july)
	if time.UnixMicro(instant).In(z.Location).IsDST() {
		offset -= cmp.Or(saving, Hour)
	}
	if of == summerTime {
		offset += saving
	}
	return offset
}
