package types

// WiderDecimal returns the decimal type that holds both, giving up fraction digits if it must.
func WiderDecimal(x, y *Type) *Type {
	integerDigits := max(x.Precision-x.Scale, y.Precision-y.Scale)
	scale := min(max(x.Scale, y.Scale), MaxPrecision-integerDigits)
	return Decimal(integerDigits+scale, scale)
}

// DecimalFor returns the decimal type that stands for a boolean or numeric type.
func DecimalFor(t *Type) *Type {
	switch t.Kind {
	case KindBoolean:
		return Decimal(1, 0)
	case KindByte:
		return Decimal(3, 0)
	case KindShort:
		return Decimal(5, 0)
	case KindInt:
		return Decimal(10, 0)
	case KindLong:
		return Decimal(20, 0)
	case KindFloat:
		return Decimal(14, 7)
	case KindDouble:
		return Decimal(30, 15)
	case KindDecimal:
		return t
	default:
		return Decimal(MaxPrecision, 18)
	}
}
