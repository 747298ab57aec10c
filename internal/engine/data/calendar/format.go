package calendar

import "strconv"

// appendPadded appends a number that is not negative, with zeros before it up to width.
func appendPadded(dst []byte, value int64, width int) []byte {
	if width == 2 && value < 100 {
		return append(dst, byte('0'+value/10), byte('0'+value%10))
	}
	for rest := value / 10; width > 1; width, rest = width-1, rest/10 {
		if rest == 0 {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, value, 10)
}

// appendYear appends a year. From a width of four on, one that overruns it gets a plus sign.
func appendYear(dst []byte, year int64, width int) []byte {
	switch {
	case width == 4 && year >= 0 && year <= 9999:
		return appendPadded(appendPadded(dst, year/100, 2), year%100, 2)
	case year < 0:
		dst = append(dst, '-')
		year = -year
	case width >= 4 && year >= powersOfTen[width]:
		dst = append(dst, '+')
	}
	return appendPadded(dst, year, width)
}

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// appendFraction appends microseconds after a point, without trailing zeros, unless there are none.
func appendFraction(dst []byte, micros int64) []byte {
	if micros == 0 {
		return dst
	}
	dst = appendPadded(append(dst, '.'), micros, 6)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// AppendDate appends a date as a cast to a string formats it.
func AppendDate(dst []byte, date int32) []byte {
	year, month, day := Civil(date)
	dst = appendYear(dst, int64(year), 4)
	return append(dst, '-', byte('0'+month/10), byte('0'+month%10), '-', byte('0'+day/10), byte('0'+day%10))
}

// AppendTime appends nanoseconds since midnight as a cast to a string formats them.
func AppendTime(dst []byte, nanos int64) []byte {
	clock := nanos / 1000
	dst = append(appendPadded(dst, clock/Hour, 2), ':')
	dst = append(appendPadded(dst, clock/Minute%60, 2), ':')
	return appendFraction(appendPadded(dst, clock/Second%60, 2), clock%Second)
}

// AppendTimestamp appends an instant as a cast to a string formats it. For a local time pass UTC.
func AppendTimestamp(dst []byte, instant int64, zone *Zone) []byte {
	date, clock := splitAt(instant, zone.Offset(instant))
	return AppendTime(append(AppendDate(dst, date), ' '), clock*1000)
}

// splitAt is Split of instant + offset, which may itself be out of range.
func splitAt(instant, offset int64) (date int32, clock int64) {
	date, clock = Split(instant)
	carry, clock := Split(clock + offset)
	return date + carry, clock
}
