package dtype

import "math"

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
func (n Number) Float() float64 { panic("contract") }

// Whole returns n as an int64 if it is exactly one; a float with a whole value is.
func (n Number) Whole() (int64, bool) { panic("contract") }

// IsTrue is C's truth: anything but zero.
func (n Number) IsTrue() bool { panic("contract") }

// String is the shortest text that reads back as n; "nan", "inf" and "-inf" for those.
func (n Number) String() string { panic("contract") }

// Load reads one little-endian scalar.
func (k Kind) Load(from []byte) Number { panic("contract") }

// Store writes n as a cast to k would: floats round once, integers wrap, a float to an integer truncates and saturates.
func (k Kind) Store(to []byte, n Number) { panic("contract") }

// Holds reports whether n lies in k's range: for an integer or bool, a whole value that Store keeps;
// for a float, anything that does not overflow.
func (k Kind) Holds(n Number) bool { panic("contract") }

// Format is the shortest text that reads back as the scalar in from.
func (k Kind) Format(from []byte) string { panic("contract") }
