package dtype

import (
	"math"
	"math/bits"
	"strconv"
)

// Number is a value as formulas hold it: Kind is I64, U64 or F64.
type Number struct {
	Kind Kind
	Bits uint64
}

// Int returns a signed integer.
func Int(v int64) Number { return Number{I64, uint64(v)} }

// Uint returns an unsigned integer.
func Uint(v uint64) Number { return Number{U64, v} }

// Float returns a floating-point number.
func Float(v float64) Number { return Number{F64, math.Float64bits(v)} }

// Float returns the nearest float64.
func (n Number) Float() float64 {
	switch n.Kind {
	case F64:
		return math.Float64frombits(n.Bits)
	case U64:
		return float64(n.Bits)
	}
	return float64(int64(n.Bits))
}

// Whole returns n as an int64 if it is exactly one; a float with a whole value is.
func (n Number) Whole() (int64, bool) {
	if n.Kind != F64 {
		return int64(n.Bits), n.Kind != U64 || n.Bits <= math.MaxInt64
	}
	v := n.Float()
	if v != math.Trunc(v) || v < -0x1p63 || v >= 0x1p63 {
		return 0, false
	}
	return int64(v), true
}

// IsTrue is C's truth: anything but zero.
func (n Number) IsTrue() bool { return n.Float() != 0 }

// String is the shortest text that reads back as n; "nan", "inf" and "-inf" for those.
func (n Number) String() string {
	switch n.Kind {
	case F64:
		return formatFloat(n.Float())
	case U64:
		return strconv.FormatUint(n.Bits, 10)
	}
	return strconv.FormatInt(int64(n.Bits), 10)
}

func formatFloat(v float64) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return "nan"
	case math.IsInf(v, 1):
		return "inf"
	case math.IsInf(v, -1):
		return "-inf"
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(v, 'e', -1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// roundable returns a float64 that every narrower float rounds as it would round n itself. An integer of more than
// 53 bits keeps a trace of those that it loses in its last one.
func (n Number) roundable() float64 {
	if n.Kind == F64 {
		return n.Float()
	}
	size, sign := n.Bits, 1.0
	if n.Kind == I64 && int64(size) < 0 {
		size, sign = -size, -1
	}
	lost := max(bits.Len64(size)-53, 0)
	if low := size & (1<<lost - 1); low != 0 {
		size = (size - low) | 1<<lost
	}
	return sign * float64(size)
}
