// Package calendar computes on dates and times as Spark does, in the proleptic Gregorian calendar,
// and converts them to and from text. Nothing here allocates for a value that is valid.
//
// A date is days since 1970. An instant is microseconds since 1970 UTC, and a local time is
// microseconds since 1970 on some wall clock: a Zone converts between the two.
package calendar

import "math"

// Lengths of time in microseconds.
const (
	Millisecond = 1000
	Second      = 1000 * Millisecond
	Minute      = 60 * Second
	Hour        = 60 * Minute
	Day         = 24 * Hour
)

const (
	daysPerEra = 146097 // the calendar repeats every 400 years
	// Counting from the March of a year long ago keeps the arithmetic unsigned, with leap days last.
	shiftEras = 1 << 23
	shiftDays = shiftEras*daysPerEra + 719468
)

// FloorDiv divides by a positive y, rounding down.
func FloorDiv(x, y int64) int64 { return x/y + (x%y)>>63 }

// FloorMod is the remainder of FloorDiv.
func FloorMod(x, y int64) int64 { return x%y + (x%y)>>63&y }

// Days returns the date of a year, a month from 1 to 12, and a day, which may overrun the month.
func Days(year, month, day int) int64 {
	y, m := uint64(year+400*shiftEras), uint64(month)
	if m <= 2 {
		y, m = y-1, m+12
	}
	return int64(y*365+y/4-y/100+y/400+(153*m-457)/5) + int64(day) - 1 - shiftDays
}

// Civil returns the year, month and day of a date, by the method of Neri and Schneider.
func Civil(date int32) (year, month, day int) {
	n := 4*uint64(int64(date)+shiftDays) + 3
	century, rest := n/daysPerEra, n%daysPerEra|3
	dayOfYear := rest % 1461 / 4
	packed := 2141*dayOfYear + 197913
	year = int(100*century+rest/1461) - 400*shiftEras
	month = int(packed >> 16)
	day = int(packed&0xffff/2141) + 1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// Year returns the year of a date.
func Year(date int32) int {
	year, _, _ := Civil(date)
	return year
}

// MonthLength returns the days of a month.
func MonthLength(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month>>3)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// MakeDate returns a date, if there is one of that year, month and day.
func MakeDate(year, month, day int) (int32, bool) {
	if month < 1 || month > 12 || day < 1 || day > MonthLength(year, month) || year != int(int32(year)) {
		return 0, false
	}
	days := Days(year, month, day)
	return int32(days), days == int64(int32(days))
}

// Weekday is 0 for a Monday and 6 for a Sunday.
func Weekday(date int32) int { return int(FloorMod(int64(date)+3, 7)) }

// DayOfYear counts from 1.
func DayOfYear(date int32) int { return int(int64(date)-Days(Year(date), 1, 1)) + 1 }

// ISOWeek returns the week of a date, and the year that the week belongs to.
func ISOWeek(date int32) (year, week int) {
	thursday := date + int32(3-Weekday(date))
	return Year(thursday), (DayOfYear(thursday)-1)/7 + 1
}

// AddMonths moves a date by months, keeping its day unless the new month is too short.
func AddMonths(date int32, months int64) int64 {
	year, month, day := Civil(date)
	total := int64(year)*12 + int64(month-1) + months
	year = int(FloorDiv(total, 12))
	month = int(FloorMod(total, 12)) + 1
	return Days(year, month, min(day, MonthLength(year, month)))
}

// Split returns the date of a local time, and the microseconds since its midnight.
func Split(local int64) (date int32, clock int64) {
	return int32(FloorDiv(local, Day)), FloorMod(local, Day)
}

// Join is the inverse of Split. It reports whether the local time is in range.
func Join(date, clock int64) (int64, bool) {
	if date < 0 {
		date, clock = date+1, clock-Day
	}
	if date > math.MaxInt64/Day || date < math.MinInt64/Day {
		return 0, false
	}
	return Add(date*Day, clock)
}

// Add returns x + y and whether it fits.
func Add(x, y int64) (int64, bool) { return x + y, x+y > x == (y > 0) }

// Multiply returns x * y and whether it fits. y must be positive.
func Multiply(x, y int64) (int64, bool) { return x * y, x <= math.MaxInt64/y && x >= math.MinInt64/y }
