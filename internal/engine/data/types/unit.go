package types

import "slices"

// Unit is a field of an interval type.
type Unit uint8

// The fields of year-month and of day-time intervals.
const (
	Year Unit = iota
	Month
	Day
	Hour
	Minute
	Second
)

// Units lists the fields from the largest to the smallest. Their order comes from here, and not from their values.
var Units = []Unit{Year, Month, Day, Hour, Minute, Second}

var unitNames = [...]string{Year: "year", Month: "month", Day: "day", Hour: "hour", Minute: "minute", Second: "second"}

func (u Unit) String() string { return unitNames[u] }

// IsYearMonth reports whether u is counted in months, and not in microseconds.
func (u Unit) IsYearMonth() bool { return u == Year || u == Month }

// IsLargerThan reports whether u is a longer time than other.
func (u Unit) IsLargerThan(other Unit) bool {
	return slices.Index(Units, u) < slices.Index(Units, other)
}

// IntervalOf returns the year-month or day-time interval type from start to end.
func IntervalOf(start, end Unit) *Type {
	if start.IsYearMonth() {
		return &Type{Kind: KindYearMonth, Start: start, End: end}
	}
	return &Type{Kind: KindDayTime, Start: start, End: end}
}

// Units returns the fields of a year-month or day-time interval type, largest first.
func (t *Type) Units() []Unit {
	return Units[slices.Index(Units, t.Start) : slices.Index(Units, t.End)+1]
}

// WiderInterval returns the type that has the fields of two interval types of one kind.
func WiderInterval(x, y *Type) *Type {
	wider := IntervalOf(x.Start, x.End)
	if y.Start.IsLargerThan(x.Start) {
		wider.Start = y.Start
	}
	if x.End.IsLargerThan(y.End) {
		wider.End = y.End
	}
	return wider
}
