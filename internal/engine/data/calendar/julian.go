package calendar

// Spark 2 counts in a calendar that is Julian before 15 October 1582. A date keeps its year, month and day from one
// calendar to the other, and so becomes another number of days since 1970.
const (
	// FirstGregorianDay is 15 October 1582, from which on the two calendars agree.
	FirstGregorianDay = -141427
	// julianMarch is 1 March of the Julian year 0. Years counted from March end with their leap day.
	julianMarch = -719470
	// daysPerFourYears is the length of the Julian cycle.
	daysPerFourYears = 4*365 + 1
)

// ToJulian returns the day that has a date's year, month and day in Spark 2's calendar.
// The ten days that were left out in October 1582 become the day after them.
func ToJulian(date int32) int32 {
	if date >= FirstGregorianDay {
		return date
	}
	year, month, _ := Civil(date)
	if month < 3 {
		year--
	}
	sinceMarch := int64(date) - Days(year, 3, 1)
	return int32(min(julianMarch+FloorDiv(daysPerFourYears*int64(year), 4)+sinceMarch, FirstGregorianDay))
}

// FromJulian is the inverse of ToJulian. A leap day that the Gregorian year lacks becomes 1 March.
func FromJulian(day int32) int32 {
	if day >= FirstGregorianDay {
		return day
	}
	sinceYearZero := int64(day) - julianMarch
	year := FloorDiv(4*sinceYearZero+3, daysPerFourYears)
	return int32(Days(int(year), 3, 1) + sinceYearZero - FloorDiv(daysPerFourYears*year, 4))
}

// julianNewYear returns the day on which a year of Spark 2's calendar begins.
func julianNewYear(year int) int32 { return ToJulian(int32(Days(year, 1, 1))) }
