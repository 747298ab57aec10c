package types

// IsIntegral reports whether t is tinyint, smallint, int or bigint.
func (t *Type) IsIntegral() bool { return t.FitsInt() || t.Kind == KindLong }

// FitsInt reports whether t is tinyint, smallint or int.
func (t *Type) FitsInt() bool { return t.Kind == KindByte || t.Kind == KindShort || t.Kind == KindInt }

// IsFloating reports whether t is float or double.
func (t *Type) IsFloating() bool { return t.Kind == KindFloat || t.Kind == KindDouble }

// IsNumeric reports whether t is integral, floating or decimal.
func (t *Type) IsNumeric() bool { return t.IsIntegral() || t.IsFloating() || t.Kind == KindDecimal }

// IsStringOrBinary reports whether t is string or binary.
func (t *Type) IsStringOrBinary() bool { return t.Kind == KindString || t.Kind == KindBinary }

// IsTimestamp reports whether t is a timestamp, with or without a time zone.
func (t *Type) IsTimestamp() bool { return t.Kind == KindTimestamp || t.Kind == KindTimestampNTZ }

// IsDatetime reports whether t is a date or a timestamp. A time of day is neither.
func (t *Type) IsDatetime() bool { return t.Kind == KindDate || t.IsTimestamp() }

// IsANSIInterval reports whether t is a year-month or a day-time interval.
func (t *Type) IsANSIInterval() bool { return t.Kind == KindYearMonth || t.Kind == KindDayTime }

// IsInterval reports whether t is an ANSI interval or the legacy calendar interval.
func (t *Type) IsInterval() bool { return t.IsANSIInterval() || t.Kind == KindInterval }

// IsTemporal reports whether t is a date, a timestamp, a time of day or any interval.
func (t *Type) IsTemporal() bool { return t.IsDatetime() || t.Kind == KindTime || t.IsInterval() }

// IsNested reports whether t is an array, a map or a struct.
func (t *Type) IsNested() bool {
	return t.Kind == KindArray || t.Kind == KindMap || t.Kind == KindStruct
}

// IsContainer reports whether a value of t can hold other values: t is nested, or a variant.
func (t *Type) IsContainer() bool { return t.IsNested() || t.Kind == KindVariant }

// IsOrderable reports whether values of t can be sorted and compared.
func (t *Type) IsOrderable() bool {
	return !t.Contains(KindMap) && !t.Contains(KindVariant) && !t.Contains(KindInterval)
}

// NumericRank returns the place of t in Spark's order of numeric precedence, in which each type widens to the later ones:
// tinyint (1), smallint, int, bigint, decimal, float, double (7). It is 0 for a type that is not numeric.
func (t *Type) NumericRank() int {
	switch t.Kind {
	case KindByte:
		return 1
	case KindShort:
		return 2
	case KindInt:
		return 3
	case KindLong:
		return 4
	case KindDecimal:
		return 5
	case KindFloat:
		return 6
	case KindDouble:
		return 7
	default:
		return 0
	}
}

// IsNarrowerThan reports whether both types are numeric and t has the lower rank. Precision and scale do not count.
func (t *Type) IsNarrowerThan(other *Type) bool {
	return t.IsNumeric() && t.NumericRank() < other.NumericRank()
}

// Wider returns the numeric type of the higher rank, or a if their ranks are equal.
func Wider(a, b *Type) *Type {
	if a.IsNarrowerThan(b) {
		return b
	}
	return a
}
