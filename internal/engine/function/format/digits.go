package format

import (
	"bytes"
	"math"
	"strconv"

	"vonk/internal/engine/data/decimal"
)

// digits is the magnitude of a number in decimal: 0.text times ten to the power of point. The text
// neither begins nor ends with 0. One value is reused from row to row.
type digits struct {
	text  []byte
	point int
}

func (d *digits) setDecimal(x decimal.Int128, scale int) {
	d.text = x.Abs().Append(d.text[:0], 0)
	d.point = len(d.text) - scale
	d.trim()
}

// setFloat takes so many significant digits of a finite x, or for 0 those that Java prints.
func (d *digits) setFloat(x float64, significant int) {
	if significant == 0 {
		unscaled, scale := decimal.Printed(x, 64)
		d.setDecimal(decimal.FromInt64(unscaled), scale)
		return
	}
	text := strconv.AppendFloat(d.text[:0], math.Abs(x), 'e', significant-1, 64)
	mark := bytes.IndexByte(text, 'e')
	exponent, _ := strconv.Atoi(string(text[mark+1:])) // AppendFloat wrote it
	d.text = append(text[:1], text[min(2, mark):mark]...)
	d.point = exponent + 1
	d.trim()
}

func (d *digits) trim() {
	d.text = bytes.TrimRight(d.text, "0")
	if len(d.text) == 0 {
		d.point = 0
	}
}

// at returns a digit by its position in text, which is 0 outside it.
func (d *digits) at(i int) byte {
	if i < 0 || i >= len(d.text) {
		return '0'
	}
	return d.text[i]
}

// isTie reports whether what follows the first keep digits is exactly a half.
func (d *digits) isTie(keep int) bool { return len(d.text) == keep+1 && d.at(keep) == '5' }

// round keeps the first digits. Only a tie depends on tieUp.
func (d *digits) round(keep int, tieUp bool) {
	if keep >= len(d.text) {
		return
	}
	up := d.at(keep) >= '5' && (tieUp || !d.isTie(keep))
	d.text = d.text[:max(keep, 0)]
	if !up {
		d.trim()
	} else if d.text = bytes.TrimRight(d.text, "9"); len(d.text) == 0 {
		d.text = append(d.text, '1')
		d.point++
	} else {
		d.text[len(d.text)-1]++
	}
}

// appendInteger appends the last count digits before the point, with a comma between groups of a size.
func (d *digits) appendInteger(dst []byte, count, group int) []byte {
	for left := count; left > 0; left-- {
		dst = append(dst, d.at(d.point-left))
		if group > 0 && left > 1 && (left-1)%group == 0 {
			dst = append(dst, ',')
		}
	}
	return dst
}

// appendFraction appends the first count digits after the point.
func (d *digits) appendFraction(dst []byte, count int) []byte {
	for i := range count {
		dst = append(dst, d.at(d.point+i))
	}
	return dst
}

// appendPadded appends a number of at least width digits.
func appendPadded(dst []byte, x, width int) []byte {
	for rest := max(x, 1); rest > 0; rest /= 10 {
		width--
	}
	return strconv.AppendInt(appendRepeated(dst, '0', width), int64(x), 10)
}

func appendRepeated(dst []byte, b byte, times int) []byte {
	for range times {
		dst = append(dst, b)
	}
	return dst
}
