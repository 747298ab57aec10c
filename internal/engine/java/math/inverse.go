package math

import "math"

const (
	halfPi    = float64(math.Pi / 2)
	halfPiLow = 6.12323399573676603587e-17
)

// arcRest is the r of asin(x) = x + x*r, for t = x*x.
func arcRest(t float64) float64 {
	numerator := series(t, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
		-4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05)
	denominator := 1 + series(t, -2.40339491173441421878e+00, 2.02094576023350569471e+00, -6.88283971605453293030e-01,
		7.70381505559019352791e-02)
	return numerator / denominator
}

// Asin returns the inverse sine.
func Asin(x float64) float64 {
	switch size := math.Abs(x); {
	case size < 0x1p-27:
		return x
	case size < 0.5:
		return x + float64(x*arcRest(x*x))
	case !(size < 1):
		return math.Asin(x)
	}
	t := (1 - math.Abs(x)) * 0.5
	s, r := math.Sqrt(t), arcRest(t)
	if highWord(x) >= 0x3fef3333 {
		return math.Copysign(halfPi-(2*(s+float64(s*r))-halfPiLow), x)
	}
	w := head(s)
	p := float64(2*s*r) - (halfPiLow - 2*((t-w*w)/(s+w)))
	return math.Copysign(halfPi/2-(p-(halfPi/2-2*w)), x)
}

// Acos returns the inverse cosine.
func Acos(x float64) float64 {
	switch size := math.Abs(x); {
	case size < 0.5:
		return halfPi - (x - (halfPiLow - float64(x*arcRest(x*x))))
	case !(size < 1):
		return math.Acos(x)
	}
	t := (1 - math.Abs(x)) * 0.5
	s := math.Sqrt(t)
	r, w := float64(arcRest(t)*s), head(s)
	if x < 0 {
		return math.Pi - 2*(s+(r-halfPiLow))
	}
	return 2 * (w + (r + (t-w*w)/(s+w)))
}

// Atan returns the inverse tangent.
func Atan(x float64) float64 {
	// r is the tangent of what is left after the nearest of a few known angles, high + low.
	var high, low float64
	r := math.Abs(x)
	switch {
	case r < 0x1p-29:
		return x
	case r < 0.4375:
	case r < 0.6875:
		high = 4.63647609000806093515e-01
		low = 2.26987774529616870924e-17
		r = (2*r - 1) / (2 + r)
	case r < 1.1875:
		high = halfPi / 2
		low = halfPiLow / 2
		r = (r - 1) / (r + 1)
	case r < 2.4375:
		high = 9.82793723247329054082e-01
		low = 1.39033110312309984516e-17
		r = (r - 1.5) / (1 + float64(1.5*r))
	default:
		high = halfPi
		low = halfPiLow
		r = -1 / r
	}
	z := r * r
	w := z * z
	odd := float64(z * (3.33333333333329318027e-01 + series(w, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
		6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02)))
	even := series(w, -1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02,
		-5.83357013379057348645e-02, -3.65315727442169155270e-02)
	return math.Copysign(high-((float64(r*(odd+even))-low)-r), x)
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	if !(math.Abs(x)+math.Abs(y) <= math.MaxFloat64) || x == 0 || y == 0 {
		return math.Atan2(y, x)
	}
	angle := Atan(math.Abs(y / x))
	if x < 0 {
		angle = math.Pi - (angle - 2*halfPiLow)
	}
	return math.Copysign(angle, y)
}
