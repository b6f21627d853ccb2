package dtype

import "math"

const (
	fractionBits64 = 52
	bias64         = 1023
	sign64         = 1 << 63
	infinity64     = 0x7FF << fractionBits64
	quietNaN64     = 0x7FF8 << 48
)

// floatFormat describes a float that is narrower than f64.
type floatFormat struct {
	width, fractionBits, bias uint64
	largest                   uint64 // the greatest finite value; an infinity, where there is one, comes next
	hasInfinity               bool
	unsignedZero              bool   // fnuz: the pattern of -0 is the only NaN
	onlyExponent              bool   // no sign, no zero and no subnormals
	saturates                 bool   // it has no NaN, so what is too large becomes the largest
	padding                   uint64 // the unused bits below the pattern
	nan, poison               uint64
}

var floatFormats = [...]floatFormat{
	F16:        {width: 16, fractionBits: 10, bias: 15, largest: 0x7BFF, hasInfinity: true, nan: 0x7E00, poison: 0x7FF5},
	BF16:       {width: 16, fractionBits: 7, bias: 127, largest: 0x7F7F, hasInfinity: true, nan: 0x7FC0, poison: 0x7FF5},
	F32:        {width: 32, fractionBits: 23, bias: 127, largest: 0x7F7FFFFF, hasInfinity: true, nan: 0x7FC00000, poison: 0x7FF57FF5},
	F8E4M3:     {width: 8, fractionBits: 3, bias: 7, largest: 0x7E, nan: 0x7F, poison: 0xFF},
	F8E4M3FNUZ: {width: 8, fractionBits: 3, bias: 8, largest: 0x7F, unsignedZero: true, nan: 0x80, poison: 0x80},
	F8E5M2:     {width: 8, fractionBits: 2, bias: 15, largest: 0x7B, hasInfinity: true, nan: 0x7E, poison: 0xFD},
	F8E5M2FNUZ: {width: 8, fractionBits: 2, bias: 16, largest: 0x7F, unsignedZero: true, nan: 0x80, poison: 0x80},
	F8E8M0:     {width: 8, bias: 127, largest: 0xFE, onlyExponent: true, nan: 0xFF, poison: 0xFF},
	F4E2M1:     {width: 4, fractionBits: 1, bias: 1, largest: 7, saturates: true, nan: 7},
	TF32:       {width: 19, fractionBits: 10, bias: 127, largest: 0x3FBFF, hasInfinity: true, padding: 13, nan: 0x3FE00},
}

// encode rounds v to the nearest value, ties to even.
func (f *floatFormat) encode(v float64) uint64 {
	if f.onlyExponent {
		return f.encodeExponent(v)
	}
	size := math.Float64bits(v) &^ sign64
	sign := math.Float64bits(v) >> 63 << (f.width - 1)
	dropped := fractionBits64 - f.fractionBits
	var code uint64
	switch rebias := bias64 - f.bias; {
	case size > infinity64:
		return f.encodeNaN(sign, size)
	case size>>fractionBits64 > rebias:
		code = (size+1<<(dropped-1)-1+size>>dropped&1)>>dropped - rebias<<f.fractionBits
	default:
		// The last place of this power of two is the least subnormal, so the addition does the rounding.
		power := (rebias + 1 + dropped) << fractionBits64
		code = math.Float64bits(math.Float64frombits(size)+math.Float64frombits(power)) - power
	}
	switch {
	case code > f.largest && f.hasInfinity:
		return sign | (f.largest + 1)
	case code > f.largest && f.saturates:
		return sign | f.largest
	case code > f.largest:
		return f.nan
	case code == 0 && f.unsignedZero:
		return 0
	}
	return sign | code
}

// encodeExponent rounds ties up, since in units of the lower neighbour the upper one is even.
func (f *floatFormat) encodeExponent(v float64) uint64 {
	if !(v > 0) {
		return f.nan
	}
	exponent, rebias := (math.Float64bits(v)+1<<(fractionBits64-1))>>fractionBits64, bias64-f.bias
	return min(max(exponent, rebias)-rebias, f.nan)
}

// encodeNaN keeps the sign and payload, so that a copy is exact, unless they spell poison.
func (f *floatFormat) encodeNaN(sign, size uint64) uint64 {
	payload := (size - infinity64) >> (fractionBits64 - f.fractionBits)
	code := sign | (f.largest + 1) | payload
	if !f.hasInfinity || payload == 0 || code == f.poison {
		return f.nan
	}
	return code
}

func (f *floatFormat) decode(code uint64) float64 {
	if f.onlyExponent {
		if code == f.nan {
			return math.Float64frombits(quietNaN64)
		}
		return math.Float64frombits((code + bias64 - f.bias) << fractionBits64)
	}
	sign := code >> (f.width - 1) << 63
	size := code & (1<<(f.width-1) - 1)
	widened := size << (fractionBits64 - f.fractionBits)
	switch rebias := bias64 - f.bias; {
	case size > f.largest && f.hasInfinity:
		return math.Float64frombits(sign | infinity64 | widened)
	case size > f.largest || f.unsignedZero && code == f.nan:
		return math.Float64frombits(quietNaN64)
	case size>>f.fractionBits != 0:
		return math.Float64frombits(sign | (widened + rebias<<fractionBits64))
	default:
		return float64(size) * math.Float64frombits(sign|(rebias+1-f.fractionBits)<<fractionBits64)
	}
}

// SignBit is the bit of a float's pattern that holds its sign, or 0 if it has none.
func (k Kind) SignBit() uint64 {
	switch {
	case k == F64:
		return sign64
	case floatFormats[k].onlyExponent:
		return 0
	}
	return 1 << (floatFormats[k].width + floatFormats[k].padding - 1)
}

// LeastNormal is the least positive value of a float that has all of its precision.
func (k Kind) LeastNormal() float64 {
	switch {
	case k == F64:
		return 0x1p-1022
	case floatFormats[k].onlyExponent:
		return floatFormats[k].decode(0)
	}
	return floatFormats[k].decode(1 << floatFormats[k].fractionBits)
}

// Next is C's nextafter for x, a value of the float k. Past the end of the range it gives what a cast would.
func (k Kind) Next(x, towards float64) float64 {
	switch {
	case x == towards:
		return towards
	case k == F64 || math.IsNaN(x) || math.IsNaN(towards):
		return math.Nextafter(x, towards)
	case x == 0:
		return math.Copysign(floatFormats[k].decode(1), towards)
	}
	f := &floatFormats[k]
	code := f.encode(math.Abs(x))
	switch outwards := (towards > x) == (x > 0); {
	case outwards && code == f.largest:
		return f.decode(f.encode(2 * x))
	case outwards:
		code++
	case code > 0:
		code--
	}
	return f.decode(f.encode(math.Copysign(f.decode(code), x)))
}
