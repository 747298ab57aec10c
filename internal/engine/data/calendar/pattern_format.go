package calendar

import "strings"

// Append formats an instant in a zone. For a local time pass UTC.
func (p *Pattern) Append(dst []byte, instant int64, zone *Zone) []byte {
	date, clock := splitAt(instant, zone.Offset(instant))
	return p.format(dst, date, clock, instant, zone)
}

// AppendDate formats a date.
func (p *Pattern) AppendDate(dst []byte, date int32) []byte { return p.format(dst, date, 0, 0, UTC) }

func (p *Pattern) format(dst []byte, date int32, clock, instant int64, zone *Zone) []byte {
	if p.legacy {
		return p.formatLegacy(dst, date, clock, instant, zone)
	}
	year, month, day := Civil(date)
	hour := clock / Hour
	for i := range p.steps {
		switch s := &p.steps[i]; s.letter {
		case 0:
			dst = append(dst, s.text...)
		case 'y':
			shown := int64(year)
			if p.era && year < 1 {
				shown = 1 - shown
			}
			if s.count == 2 {
				shown = max(shown, -shown) % 100
			}
			dst = appendYear(dst, shown, s.count)
		case 'M', 'L':
			if s.count > 2 {
				dst = append(dst, s.name(MonthNames[month-1])...)
			} else {
				dst = appendPadded(dst, int64(month), s.count)
			}
		case 'd':
			dst = appendPadded(dst, int64(day), s.count)
		case 'D':
			dst = appendPadded(dst, int64(DayOfYear(date)), s.count)
		case 'F':
			dst = append(dst, byte('1'+(day-1)%7))
		case 'E':
			dst = append(dst, s.name(WeekdayNames[Weekday(date)])...)
		case 'G':
			dst = append(dst, s.eras()[max(0, min(year, 1))]...)
		case 'Q', 'q':
			dst = appendQuarter(dst, (month-1)/3, s.count)
		case 'a':
			dst = append(dst, halfDayNames[hour/12]...)
		case 'H':
			dst = appendPadded(dst, hour, s.count)
		case 'k':
			dst = appendPadded(dst, (hour+23)%24+1, s.count)
		case 'K':
			dst = appendPadded(dst, hour%12, s.count)
		case 'h':
			dst = appendPadded(dst, (hour+11)%12+1, s.count)
		case 'm':
			dst = appendPadded(dst, clock/Minute%60, s.count)
		case 's':
			dst = appendPadded(dst, clock/Second%60, s.count)
		case 'S':
			dst = appendPadded(dst, clock%Second*1000/powersOfTen[9-s.count], s.count)
		case 'V':
			dst = zone.AppendID(dst)
		case 'z', 'v':
			dst = s.appendZoneName(dst, instant, zone)
		case 'O', 'X', 'x', 'Z':
			dst = s.offsetStyle().append(dst, zone.Offset(instant))
		}
	}
	return dst
}

func (s *step) eras() []string {
	if s.count == 4 {
		return longEraNames
	}
	return eraNames
}

func appendQuarter(dst []byte, quarter, count int) []byte {
	switch count {
	case 3:
		return append(dst, 'Q', byte('1'+quarter))
	case 4:
		return append(dst, quarterNames[quarter]...)
	}
	return appendPadded(dst, int64(quarter+1), count)
}

// offsetStyle is a way to format an offset from UTC.
type offsetStyle struct {
	prefix    string
	zero      string // stands for an offset of 0, if not empty
	hourWidth int
	colon     bool
	// Hours, minutes and seconds are parts 1 to 3. Those after the required ones show unless 0.
	required, allowed int
}

var (
	isoOffset = offsetStyle{zero: "Z", hourWidth: 2, colon: true, required: 2, allowed: 3}
	rfcOffset = offsetStyle{hourWidth: 2, required: 2, allowed: 2}
)

func (s *step) offsetStyle() offsetStyle {
	switch {
	case s.letter == 'O' && s.count == 1:
		return offsetStyle{prefix: "GMT", zero: "GMT", hourWidth: 1, colon: true, required: 1, allowed: 3}
	case (s.letter == 'O' || s.letter == 'Z') && s.count == 4:
		return offsetStyle{prefix: "GMT", zero: "GMT", hourWidth: 2, colon: true, required: 2, allowed: 3}
	case s.letter == 'Z' && s.count == 5:
		return isoOffset
	case s.letter == 'Z':
		return rfcOffset
	}
	style := offsetStyle{hourWidth: 2, colon: s.count == 3 || s.count == 5, required: min(s.count, 2), allowed: 2 + s.count/4}
	if s.letter == 'X' {
		style.zero = "Z"
	}
	return style
}

func (style offsetStyle) append(dst []byte, offset int64) []byte {
	seconds := max(offset, -offset) / Second
	if style.allowed < 3 {
		seconds -= seconds % 60
	}
	if seconds == 0 && style.zero != "" {
		return append(dst, style.zero...)
	}

	sign := byte('+')
	if offset < 0 && seconds > 0 {
		sign = '-'
	}
	dst = appendPadded(append(append(dst, style.prefix...), sign), seconds/3600, style.hourWidth)
	for part, size := 2, int64(60); part <= 3 && (part <= style.required || seconds%(size*60) != 0); part, size = part+1, 1 {
		if style.colon {
			dst = append(dst, ':')
		}
		dst = appendPadded(dst, seconds/size%60, 2)
	}
	return dst
}

// AppendID appends the zone's name as Java normalizes it.
func (z *Zone) AppendID(dst []byte) []byte {
	name := z.Location.String()
	sign := strings.IndexAny(name, "+-")
	if sign < 0 || strings.Contains(name, "/") || !z.IsFixed() {
		return append(dst, name...)
	}
	if sign > 0 && z.offsets[0] == 0 {
		return append(dst, name[:sign]...)
	}
	return isoOffset.append(append(dst, name[:sign]...), z.offsets[0])
}
