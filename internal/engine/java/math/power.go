// Package math computes elementary functions to the last bit as the JVM does, which Go's
// package math does not: a result that is shown, rounded or compared must be Spark's.
//
// Java specifies most of them as the results of fdlibm's algorithms, so those are used here with
// their published coefficients. Sine, cosine and tangent are the processor vendor's in the JVM: the
// first two follow its method, and the tangent is correctly rounded, as its nearly always is. A product
// that is converted to float64 is converted to keep the compiler from fusing it with a sum.
//
// This package is frozen. It copies last bits that Spark does not promise, and that differ between JVMs and processors.
// It stays because results that agree today should go on agreeing; add no function to it, and chase no further bit.
package math

import "math"

const (
	ln2High = 6.93147180369123816490e-01 // so short that its product with an exponent is exact
	ln2Low  = 1.90821492927058770002e-10
)

// highWord returns the exponent and the first 20 bits of the fraction, on which fdlibm picks its ranges.
func highWord(x float64) uint32 { return uint32(math.Float64bits(x)>>32) & 0x7fffffff }

// head returns x without its last 32 bits, so that a product of two heads is exact.
func head(x float64) float64 { return math.Float64frombits(math.Float64bits(x) &^ 0xffffffff) }

// series returns x*(c[0] + x*(c[1] + ...)).
func series(x float64, c ...float64) (sum float64) {
	for i := len(c) - 1; i >= 0; i-- {
		sum = float64(x * (c[i] + sum))
	}
	return sum
}

// expRest is the c of exp(r) = 1 + r + r*c/(2-c).
func expRest(r float64) float64 {
	return r - series(r*r, 1.66666666666666019037e-01, -2.77777777770155933842e-03, 6.61375632143793436117e-05,
		-1.65339022054652515390e-06, 4.13813679705723846039e-08)
}

// Exp returns e to the power x.
func Exp(x float64) float64 {
	switch {
	case !(math.Abs(x) < 746):
		return math.Exp(x)
	case highWord(x) < 0x3e300000:
		return 1 + x
	}
	var k float64
	if highWord(x) > 0x3fd62e42 {
		k = math.Trunc(float64(math.Log2E*x) + math.Copysign(0.5, x))
	}
	hi, lo := x-k*ln2High, float64(k*ln2Low)
	r := hi - lo
	c := expRest(r)
	return math.Ldexp(1-((lo-r*c/(2-c))-hi), int(k))
}

// Log returns the natural logarithm.
func Log(x float64) float64 {
	if !(x > 0) || x > math.MaxFloat64 {
		return math.Log(x)
	}
	m, exponent := math.Frexp(x)
	fraction := highWord(m) & 0xfffff
	if fraction < 0x6a09c { // brings m between the root of a half and that of 2
		m, exponent = 2*m, exponent-1
	}
	f, k := m-1, float64(exponent)
	low := float64(k * ln2Low)
	if (fraction+2)&0xfffff < 3 {
		return k*ln2High - ((float64(f*f*(0.5-float64(0.33333333333333333*f))) - low) - f)
	}
	s := f / (2 + f)
	z := s * s
	w := z * z
	odd := 6.666666666666735130e-01 + series(w, 2.857142874366239149e-01, 1.818357216161805012e-01, 1.479819860511658591e-01)
	even := series(w, 3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01)
	r := float64(z*odd) + even
	if fraction >= 0x6147a && fraction <= 0x6b851 {
		half := float64(0.5 * f * f)
		return k*ln2High - ((half - (float64(s*(half+r)) + low)) - f)
	}
	return k*ln2High - ((float64(s*(f-r)) - low) - f)
}

// Log10 returns the decimal logarithm.
func Log10(x float64) float64 {
	if !(x > 0) || x > math.MaxFloat64 {
		return math.Log(x)
	}
	m, exponent := math.Frexp(x)
	if exponent > 0 {
		m, exponent = 2*m, exponent-1
	}
	k := float64(exponent)
	return float64(k*3.69423907715893078616e-13) + float64(4.34294481903251816668e-01*Log(m)) + k*3.01029995663611771306e-01
}

// Pow returns x to the power y.
func Pow(x, y float64) float64 {
	size := math.Abs(x)
	switch {
	case y == 2:
		return x * x
	case y != y, size == 1 && math.IsInf(y, 0):
		return math.NaN()
	case y == 0, y == 1, y == -1, y == 0.5, size == 0, size == 1:
		return math.Pow(x, y)
	case !(size <= math.MaxFloat64), math.Abs(y) > 0x1p64, x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	}
	logHigh, logLow := log2Parts(size)
	if math.Abs(y) > 0x1.00000ffffffffp31 && math.Abs(size-1) <= 0x1p-20 {
		t := size - 1
		u := float64(1.44269502162933349609e+00 * t)
		v := float64(t*1.92596299112661746887e-08) - float64(t*t*(0.5-float64(t*(1.0/3-t*0.25)))*math.Log2E)
		logHigh = head(u + v)
		logLow = v - (logHigh - u)
	}
	result := exp2(head(y)*logHigh, float64((y-head(y))*logHigh)+float64(y*logLow))
	if x < 0 && math.Mod(y, 2) != 0 {
		return -result
	}
	return result
}

// log2Parts returns the binary logarithm as a head and the rest.
func log2Parts(x float64) (high, low float64) {
	m, exponent := math.Frexp(x)
	centre := 1.0
	centreHigh := 0.0
	centreLow := 0.0
	switch fraction := highWord(m) & 0xfffff; {
	case fraction <= 0x3988e:
		m, exponent = 2*m, exponent-1
	case fraction < 0xbb67a:
		m, exponent = 2*m, exponent-1
		centre = 1.5
		centreHigh = 5.84962487220764160156e-01
		centreLow = 1.35003920212974897128e-08
	}
	u, v := m-centre, 1/(m+centre)
	s := float64(u * v)
	sHigh := head(s)
	tHigh := math.Float64frombits(uint64(highWord(m)>>1|0x20000000+0x80000+uint32((centre-1)*0x80000)) << 32)
	sLow := float64(v * ((u - sHigh*tHigh) - float64(sHigh*(m-(tHigh-centre)))))
	z := s * s
	r := float64(z * z * (5.99999999999994648725e-01 + series(z, 4.28571428578550184252e-01, 3.33333329818377432918e-01,
		2.72728123808534006489e-01, 2.30660745775561754067e-01, 2.06975017800338417784e-01)))
	r += float64(sLow * (sHigh + s))
	z = sHigh * sHigh
	tHigh = head(3 + z + r)
	u, v = sHigh*tHigh, float64(sLow*tHigh)+float64((r-((tHigh-3)-z))*s)
	pHigh := head(u + v)
	zHigh := 9.61796700954437255859e-01 * pHigh
	zLow := float64(-7.02846165095275826516e-09*pHigh) + float64((v-(pHigh-u))*9.61796693925975554329e-01) + centreLow
	k := float64(exponent)
	high = head(zHigh + zLow + centreHigh + k)
	return high, zLow - (high - k - centreHigh - zHigh)
}

// exp2 returns 2 to the power high + low.
func exp2(high, low float64) float64 {
	var k float64
	switch sum := high + low; {
	case math.Abs(sum) > 1080:
		return math.Exp2(sum)
	case highWord(sum) > 0x3fe00000:
		k = math.Round(sum)
		high -= k
	}
	t := head(low + high)
	u := t * 6.93147182464599609375e-01
	v := float64((low-(t-high))*math.Ln2) + float64(t*-1.90465429995776804525e-09)
	z := u + v
	w, c := v-(z-u), expRest(z)
	return math.Ldexp(1-((z*c/(c-2)-(w+float64(z*w)))-z), int(k))
}

// Cbrt returns the cube root.
func Cbrt(x float64) float64 {
	size := math.Abs(x)
	if isZeroOrNotFinite(x) {
		return x
	}
	guess := highWord(size)/3 + 715094163
	if size < 0x1p-1022 {
		guess = highWord(size*0x1p54)/3 + 696219795
	}
	t := math.Float64frombits(uint64(guess) << 32)
	s := 19.0/35 + float64(t*t/size*t)
	t *= 5.0/14 + 45.0/28/(s+99.0/70+-864.0/1225/s)
	t = math.Float64frombits(uint64(highWord(t)+1) << 32)
	r := size / (t * t)
	return math.Copysign(t+float64(t*((r-t)/(t+t+r))), x)
}

// Hypot returns the root of the sum of two squares.
func Hypot(x, y float64) float64 {
	a, b := max(math.Abs(x), math.Abs(y)), min(math.Abs(x), math.Abs(y))
	if !(a <= math.MaxFloat64) || b == 0 || a > b*0x1p61 {
		return math.Hypot(x, y)
	}
	_, scale := math.Frexp(a)
	a, b = math.Ldexp(a, -scale), math.Ldexp(b, -scale)
	w := a - b
	if w > b {
		return math.Ldexp(math.Sqrt(head(a)*head(a)+(float64(b*b)+float64((a-head(a))*(a+head(a))))), scale)
	}
	a += a
	return math.Ldexp(math.Sqrt(head(a)*head(b)+(float64(w*w)+(float64(head(a)*(b-head(b)))+float64((a-head(a))*b)))), scale)
}

// Sinh returns the hyperbolic sine.
func Sinh(x float64) float64 {
	half, size := math.Copysign(0.5, x), math.Abs(x)
	switch t := math.Expm1(size); {
	case size < 0x1p-28:
		return x
	case size < 1:
		return half * (2*t - t*t/(t+1))
	case size < 22:
		return half * (t + t/(t+1))
	}
	return math.Copysign(halfExp(size), x)
}

// Cosh returns the hyperbolic cosine.
func Cosh(x float64) float64 {
	switch size := math.Abs(x); {
	case highWord(x) < 0x3fd62e43:
		t := math.Expm1(size)
		return 1 + t*t/(2*(1+t))
	case size < 22:
		t := Exp(size)
		return 0.5*t + 0.5/t
	default:
		return halfExp(size)
	}
}

func halfExp(x float64) float64 {
	if highWord(x) < 0x40862e42 {
		return 0.5 * Exp(x)
	}
	root := Exp(0.5 * x)
	return 0.5 * root * root
}

// Tanh returns the hyperbolic tangent.
func Tanh(x float64) float64 {
	switch size := math.Abs(x); {
	case size >= 22:
		return math.Copysign(1, x)
	case size >= 1:
		return math.Copysign(1-2/(math.Expm1(2*size)+2), x)
	case size >= 0x1p-55:
		t := math.Expm1(-2 * size)
		return math.Copysign(t/(t+2), x)
	}
	return x
}
