package calendar

import (
	"strings"
	"time"
)

// trim drops white space and control characters from both ends.
func trim(s string) string {
	for s != "" && (s[0] <= ' ' || s[0] == 0x7f) {
		s = s[1:]
	}
	for s != "" && (s[len(s)-1] <= ' ' || s[len(s)-1] == 0x7f) {
		s = s[:len(s)-1]
	}
	return s
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// scanner reads text from the left. Once bad is set, it stays set.
type scanner struct {
	rest string
	bad  bool
}

func (s *scanner) take(b byte) bool {
	if s.rest == "" || s.rest[0] != b {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) need(b byte) { s.bad = !s.take(b) || s.bad }

func (s *scanner) sign() int {
	if s.take('-') {
		return -1
	}
	s.take('+')
	return 1
}

// number reads a run of digits, which must number from lo to hi.
func (s *scanner) number(lo, hi int) int {
	value, n := 0, 0
	for ; n < len(s.rest) && isDigit(s.rest[n]); n++ {
		value = value*10 + int(s.rest[n]-'0')
	}
	s.rest = s.rest[n:]
	s.bad = s.bad || n < lo || n > hi
	return value
}

// fraction reads any digits as a fraction of a second, and cuts it to microseconds.
func (s *scanner) fraction() (micros int64) {
	for unit := int64(Second / 10); s.rest != "" && isDigit(s.rest[0]); unit /= 10 {
		micros += int64(s.rest[0]-'0') * unit
		s.rest = s.rest[1:]
	}
	return micros
}

// date reads y, y-m or y-m-d. Only the last form may have text after it.
func (s *scanner) date(yearDigits int) int32 {
	year := s.sign() * s.number(4, yearDigits)
	month := 1
	day := 1
	if s.rest != "" {
		s.need('-')
		month = s.number(1, 2)
	}
	if s.rest != "" {
		s.need('-')
		day = s.number(1, 2)
	}
	date, ok := MakeDate(year, month, day)
	s.bad = s.bad || !ok
	return date
}

// clock reads h, h:m or h:m:s.f. Only the last form may have text after it.
func (s *scanner) clock() int64 {
	hour := s.number(1, 2)
	minute := 0
	second := 0
	micros := int64(0)
	if s.rest != "" {
		s.need(':')
		minute = s.number(1, 2)
	}
	if s.rest != "" {
		s.need(':')
		second = s.number(1, 2)
		if s.take('.') {
			micros = s.fraction()
		}
	}
	s.bad = s.bad || hour > 23 || minute > 59 || second > 59
	return int64(hour*3600+minute*60+second)*Second + micros
}

// isoDate reads the yyyy-mm-dd that s begins with.
func isoDate(s string) (int32, bool) {
	if len(s) < 10 || s[4] != '-' || s[7] != '-' {
		return 0, false
	}
	y0 := s[0] - '0'
	y1 := s[1] - '0'
	y2 := s[2] - '0'
	y3 := s[3] - '0'
	m0 := s[5] - '0'
	m1 := s[6] - '0'
	d0 := s[8] - '0'
	d1 := s[9] - '0'
	if max(y0, y1, y2, y3, m0, m1, d0, d1) > 9 {
		return 0, false
	}
	return MakeDate(int(y0*10+y1)*100+int(y2*10+y3), int(m0*10+m1), int(d0*10+d1))
}

// ParseDate reads a date as a cast does: y, y-m, or y-m-d and then anything after a space or a T.
func ParseDate(text string) (int32, bool) {
	if date, ok := isoDate(text); ok && len(text) == 10 {
		return date, true
	}
	s := scanner{rest: trim(text)}
	date := s.date(7)
	return date, !s.bad && (s.rest == "" || s.take(' ') || s.take('T'))
}

// Stamp is a timestamp as it was written.
type Stamp struct {
	Date     int32
	Clock    int64 // microseconds since midnight
	Zone     *Zone // nil if none was written
	TimeOnly bool  // no date was written

	legacy       bool   // a pattern of Spark 2 read it
	abbreviation string // by which such a pattern read its zone
}

// ParseStamp reads a timestamp as a cast does: a date, a time or both, and after seconds a zone.
func ParseStamp(text string) (stamp Stamp, ok bool) {
	s := scanner{rest: trim(text)}
	if stamp.Date, ok = isoDate(s.rest); ok && len(s.rest) > 10 && !isDigit(s.rest[10]) {
		s.rest = s.rest[10:]
	} else if len(s.rest) > 1 && (text[0] == 'T' || startsWithHour(s.rest)) {
		stamp.TimeOnly = true
		s.take('T')
	} else {
		stamp.Date = s.date(6)
	}
	if stamp.TimeOnly || s.take(' ') || s.take('T') {
		stamp.Clock = s.clock()
		if s.rest != "" && !s.bad {
			stamp.Zone = NamedZone(trim(s.rest))
			return stamp, stamp.Zone != nil
		}
	}
	return stamp, !s.bad && s.rest == ""
}

// startsWithHour reports whether a colon follows the first one or two bytes of s, which has at least two.
func startsWithHour(s string) bool { return s[1] == ':' || (len(s) > 2 && s[2] == ':') }

// Local returns the stamp's local time, whatever its zone, and whether it has one in range.
func (s Stamp) Local() (int64, bool) {
	local, ok := Join(int64(s.Date), s.Clock)
	return local, ok && !s.TimeOnly
}

// Instant returns the stamp's instant, in zone unless it names its own. A time alone is today's.
func (s Stamp) Instant(zone *Zone) (int64, bool) {
	if s.legacy {
		return s.legacyInstant(zone)
	}
	if s.Zone != nil {
		zone = s.Zone
	}
	if s.TimeOnly {
		s.Date = zone.Date(time.Now().UnixMicro())
	}
	local, ok := Join(int64(s.Date), s.Clock)
	instant, fits := Add(local, zone.Instant(local)-local)
	return instant, ok && fits
}

// ParseTimestamp reads an instant as a cast does.
func ParseTimestamp(text string, zone *Zone) (int64, bool) {
	if stamp, ok := ParseStamp(text); ok {
		return stamp.Instant(zone)
	}
	return 0, false
}

// ParseTimestampNTZ reads a local time as a cast does, which ignores a zone.
func ParseTimestampNTZ(text string) (int64, bool) {
	if stamp, ok := ParseStamp(text); ok {
		return stamp.Local()
	}
	return 0, false
}

// ParseTime reads a time of day, which may end in AM or PM, as nanoseconds since midnight.
func ParseTime(text string) (int64, bool) {
	text = strings.TrimRight(text, " ")
	suffix := text[max(0, len(text)-2):]
	am := strings.EqualFold(suffix, "AM")
	pm := strings.EqualFold(suffix, "PM")
	if am || pm {
		text = text[:len(text)-2]
	}
	stamp, ok := ParseStamp(text)
	if am || pm {
		ok = ok && stamp.Clock >= Hour && stamp.Clock < 13*Hour
		stamp.Clock %= 12 * Hour
		if pm {
			stamp.Clock += 12 * Hour
		}
	}
	return stamp.Clock * 1000, ok && stamp.TimeOnly && stamp.Zone == nil
}

// ParseSpecial reads epoch, now, today, yesterday or tomorrow, which Spark takes only in literals
// and in casts of constants. It returns the local time in zone.
func ParseSpecial(text string, now time.Time, zone *Zone) (_ Special, ok bool) {
	word, zoneName, _ := strings.Cut(trim(text), " ")
	local := zone.Local(now.UnixMicro())
	today := local - FloorMod(local, Day)
	knownZone := func() bool { return zoneName == "" || NamedZone(trim(zoneName)) != nil }
	switch strings.ToLower(word) {
	case "now":
		return Special{local, now.UnixMicro()}, zoneName == ""
	case "epoch":
		return Special{}, knownZone()
	case "today":
		local = today
	case "yesterday":
		local = today - Day
	case "tomorrow":
		local = today + Day
	default:
		return Special{}, false
	}
	return Special{local, zone.Instant(local)}, knownZone()
}

// Special is what a word such as "today" means as a local time, and as an instant. For "epoch" those are not one moment.
type Special struct{ Local, Instant int64 }
