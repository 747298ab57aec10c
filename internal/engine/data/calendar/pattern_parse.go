package calendar

import "strings"

// The fields that a pattern reads.
const (
	fieldYear = iota
	fieldMonth
	fieldDay
	fieldDayOfYear
	fieldWeekday
	fieldEra
	fieldHalfDay
	fieldHour
	fieldHourOfHalfDay
	fieldMinute
	fieldSecond
	fieldMicros
	fieldOffset
	fieldCount
)

// numberFields gives each numeric letter's field and range. An hour at the top of a range from 1 is 0.
var numberFields = [128]struct {
	field  int
	lo, hi int64
}{
	'y': {fieldYear, -999999999, 999999999}, 'M': {fieldMonth, 1, 12}, 'L': {fieldMonth, 1, 12}, 'd': {fieldDay, 1, 31},
	'D': {fieldDayOfYear, 1, 366}, 'H': {fieldHour, 0, 23}, 'k': {fieldHour, 1, 24}, 'K': {fieldHourOfHalfDay, 0, 11},
	'h': {fieldHourOfHalfDay, 1, 12}, 'm': {fieldMinute, 0, 59}, 's': {fieldSecond, 0, 59}, 'S': {fieldMicros, 0, Second - 1},
}

// parseState is the state of one parse.
type parseState struct {
	rest   string
	values [fieldCount]int64
	seen   uint16
	zone   *Zone
}

// newParseState starts with the fields of 1970-01-01 00:00:00.
func newParseState(text string) parseState {
	return parseState{rest: text, values: [fieldCount]int64{fieldYear: 1970, fieldMonth: 1, fieldDay: 1}}
}

func (r *parseState) has(field int) bool { return r.seen>>field&1 != 0 }

// set records a field, and reports whether that agrees with what was read before.
func (r *parseState) set(field int, value int64) bool {
	agrees := !r.has(field) || r.values[field] == value
	r.values[field] = value
	r.seen |= 1 << field
	return agrees
}

func (r *parseState) take(text string) bool {
	if len(r.rest) < len(text) || (r.rest[:len(text)] != text && !strings.EqualFold(r.rest[:len(text)], text)) {
		return false
	}
	r.rest = r.rest[len(text):]
	return true
}

// Parse reads the whole of text. Fields that the pattern lacks are those of 1970-01-01 00:00:00.
func (p *Pattern) Parse(text string) (Stamp, bool) {
	if p.legacy {
		return p.parseLegacy(text)
	}
	r := newParseState(text)
	if !p.read(&r, 0, len(p.steps)) || r.rest != "" {
		return Stamp{}, false
	}
	date, dateOK := r.date(p.era)
	clock, clockOK := r.clock()
	if r.has(fieldOffset) {
		r.zone = offsetZone(r.values[fieldOffset])
	}
	return Stamp{Date: date, Clock: clock, Zone: r.zone}, dateOK && clockOK
}

func offsetZone(offset int64) *Zone {
	var buffer [16]byte
	return NamedZone(string(isoOffset.append(buffer[:0], offset)))
}

func (p *Pattern) read(r *parseState, from, to int) bool {
	for i := from; i < to; i++ {
		ok := true
		switch s := &p.steps[i]; {
		case s.letter == 0:
			ok = r.take(s.text)
		case s.minDigits > 0:
			ok = r.number(s)
		case s.letter == '[':
			before := *r
			if !p.read(r, i+1, s.end) {
				*r = before
			}
			i = s.end
		case s.letter == 'M' || s.letter == 'L':
			month := r.name(s, MonthNames)
			ok = month >= 0 && r.set(fieldMonth, int64(month+1))
		case s.letter == 'a':
			ok = r.oneOfTwo(fieldHalfDay, halfDayNames)
		case s.letter == 'G':
			ok = r.oneOfTwo(fieldEra, s.eras())
		case s.letter == 'V' || s.letter == 'z' || s.letter == 'v':
			ok = r.zoneName(s)
		default:
			ok = r.offset(s.offsetStyle())
		}
		if !ok {
			return false
		}
	}
	return true
}

// name returns the position of the name that comes next, or -1.
func (r *parseState) name(s *step, names []string) int {
	for i, full := range names {
		if r.take(s.name(full)) {
			return i
		}
	}
	return -1
}

func (r *parseState) oneOfTwo(field int, names []string) bool {
	return (r.take(names[0]) && r.set(field, 0)) || (r.take(names[1]) && r.set(field, 1))
}

func (r *parseState) number(s *step) bool {
	padded := s.letter == 'y' && s.count >= 4
	negative := s.letter == 'y' && s.count != 2 && r.take("-")
	plus := padded && !negative && r.take("+")
	n := 0
	for n < len(r.rest) && n < s.maxDigits+s.reserved && isDigit(r.rest[n]) {
		n++
	}

	if n < s.minDigits {
		return false
	}
	n = max(s.minDigits, n-s.reserved)
	var value int64
	for i := range n {
		value = value*10 + int64(r.rest[i]-'0')
	}

	r.rest = r.rest[n:]
	switch {
	case negative && value == 0, padded && !negative && plus != (n > s.count):
		return false
	case negative:
		value = -value
	case s.letter == 'y' && s.count == 2:
		value += 2000
	case s.letter == 'S':
		value = value * powersOfTen[9-n] / 1000
	}

	number := &numberFields[s.letter]
	if value < number.lo || value > number.hi {
		return false
	}
	if s.letter == 'k' || s.letter == 'h' {
		value %= number.hi
	}
	return r.set(number.field, value)
}

func (r *parseState) offset(style offsetStyle) bool {
	if !r.take(style.prefix) {
		return false
	}
	sign := int64(1)
	if r.take("-") {
		sign = -1
	} else if !r.take("+") {
		return (style.prefix != "" || (style.zero != "" && r.take(style.zero))) && r.set(fieldOffset, 0)
	}

	var offset int64
	for part, size := 1, int64(Hour); part <= style.allowed; part, size = part+1, size/60 {
		s := scanner{rest: r.rest}
		if part > 1 && style.colon {
			s.need(':')
		}
		digits := scanner{rest: s.rest[:min(2, len(s.rest))], bad: s.bad}
		width := len(digits.rest)
		value := digits.number(min(2, style.hourWidth+part-1), 2)
		if digits.bad || value > 59 {
			if part <= style.required {
				return false
			}
			break
		}
		offset += int64(value) * size
		r.rest = s.rest[width-len(digits.rest):]
	}
	return offset <= 18*Hour && r.set(fieldOffset, sign*offset)
}

func (r *parseState) zoneName(s *step) bool {
	for _, prefix := range [...]string{"", "UTC", "GMT", "UT"} {
		before := *r
		if r.take(prefix) && r.rest != "" && (r.rest[0] == '+' || r.rest[0] == '-') && r.offset(isoOffset) {
			return true
		}
		*r = before
	}

	if s.letter != 'V' && s.count == 4 {
		if name := r.longZoneName(); name != nil {
			r.zone = NamedZone(name.region)
			return true
		}
	}

	end := strings.IndexFunc(r.rest+" ", func(c rune) bool { return c <= ' ' || c > 'z' || strings.ContainsRune("[](),;'\"", c) })
	var short string
	if s.letter != 'V' && s.count < 4 {
		short = abbreviationAt(r.rest)
	}
	if len(short) < end {
		r.zone = NamedZone(r.rest[:end])
	}
	if short != "" && (len(short) == end || r.zone == nil) {
		r.zone = NamedZone(abbreviations()[short].region)
		end = len(short)
	}
	r.rest = r.rest[end:]
	return r.zone != nil
}

func (r *parseState) date(hasEra bool) (int32, bool) {
	year := int(r.values[fieldYear])
	month := int(r.values[fieldMonth])
	day := int(r.values[fieldDay])
	if hasEra && year < 1 {
		return 0, false
	}
	if r.has(fieldEra) && r.has(fieldYear) && r.values[fieldEra] == 0 {
		year = 1 - year
	}
	if !r.has(fieldDayOfYear) {
		return MakeDate(year, month, day)
	}
	date := int32(Days(year, 1, int(r.values[fieldDayOfYear])))
	y, m, d := Civil(date)
	return date, y == year && (m == month || !r.has(fieldMonth)) && (d == day || !r.has(fieldDay))
}

func (r *parseState) clock() (int64, bool) {
	hour := r.values[fieldHalfDay]*12 + r.values[fieldHourOfHalfDay]
	ok := true
	if r.has(fieldHour) {
		hour = r.values[fieldHour]
		ok = r.set(fieldHalfDay, hour/12) && r.set(fieldHourOfHalfDay, hour%12)
	}
	return hour*Hour + r.values[fieldMinute]*Minute + r.values[fieldSecond]*Second + r.values[fieldMicros], ok
}
