package decimal

import (
	"bytes"
	"math"
	"strconv"
)

// AppendScientific appends a decimal as Java's BigDecimal.toString does: 0.01, but 1E-8.
func AppendScientific(dst []byte, x Int128, scale int) []byte {
	if scale <= 6 {
		return x.Append(dst, scale)
	}
	point := x.Digits() - 1
	if point-scale >= -6 {
		return x.Append(dst, scale)
	}
	return strconv.AppendInt(append(x.Append(dst, point), 'E'), int64(point-scale), 10)
}

// FormatDouble formats a double as Java does: 0.001, 1.0E7, NaN, -Infinity.
func FormatDouble(x float64) string { return string(AppendDouble(nil, x)) }

// AppendDouble appends what FormatDouble returns.
func AppendDouble(dst []byte, x float64) []byte { return appendJava(dst, x, 64) }

// AppendFloat is AppendDouble for a float.
func AppendFloat(dst []byte, x float32) []byte { return appendJava(dst, float64(x), 32) }

func appendJava(dst []byte, x float64, size int) []byte {
	start := len(dst)
	switch abs := math.Abs(x); {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case abs == 0 || (abs >= 1e-3 && abs < 1e7):
		dst = strconv.AppendFloat(dst, x, 'f', -1, size)
		if bytes.IndexByte(dst[start:], '.') < 0 {
			dst = append(dst, ".0"...)
		}
		return dst
	}

	unscaled, scale := Printed(x, size)
	digits := FromInt64(unscaled)
	point := digits.Digits() - 1
	dst = digits.Append(dst, point)
	if point == 0 {
		dst = append(dst, ".0"...)
	}
	return strconv.AppendInt(append(dst, 'E'), int64(point-scale), 10)
}
