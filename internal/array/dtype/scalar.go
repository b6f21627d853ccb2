package dtype

import (
	"encoding/binary"
	"math"
	"strconv"
)

const poison64 = 0x7FF57FF57FF57FF5

var little = binary.LittleEndian

// Wide is the kind of Number that holds k's values: F64, U64 for u64 and ptr, and otherwise I64.
func (k Kind) Wide() Kind {
	switch {
	case k.IsFloat():
		return F64
	case k == U64 || k == Ptr:
		return U64
	}
	return I64
}

// Unsigned is the unsigned integer of k's size, which holds its bit patterns.
func (k Kind) Unsigned() Kind { return [...]Kind{1: U8, 2: U16, 4: U32, 8: U64}[k.Size()] }

// FromBits returns the value of the bit pattern in code's low bytes.
func (k Kind) FromBits(code uint64) Number {
	unused := 64 - 8*k.Size()
	switch {
	case k.IsSigned():
		return Int(int64(code) << unused >> unused)
	case k.IsFloat() && k != F64:
		return Float(floatFormats[k].decode(code << unused >> unused >> floatFormats[k].padding))
	}
	return Number{k.Wide(), code << unused >> unused}
}

// ToBits returns the bit pattern that Store writes.
func (k Kind) ToBits(n Number) uint64 {
	switch {
	case k == F64:
		return encode64(n.Float())
	case k.IsFloat():
		return floatFormats[k].encode(n.roundable()) << floatFormats[k].padding
	case k == Bool && n.IsTrue():
		return 1
	case k == Bool:
		return 0
	case n.Kind == F64:
		n.Bits = k.saturate(n.Float())
	}
	return n.Bits & (math.MaxUint64 >> (64 - 8*k.Size()))
}

// Cast returns n as an element of kind k holds it.
func (k Kind) Cast(n Number) Number { return k.FromBits(k.ToBits(n)) }

func encode64(v float64) uint64 {
	if code := math.Float64bits(v); code != poison64 {
		return code
	}
	return quietNaN64
}

// Range returns the least and the greatest finite value.
func (k Kind) Range() (least, greatest Number) {
	switch unused := 64 - 8*k.Size(); {
	case k == F64:
		return Float(-math.MaxFloat64), Float(math.MaxFloat64)
	case k == F8E8M0:
		return k.FromBits(0), k.FromBits(floatFormats[k].largest)
	case k.IsFloat():
		greatest = Float(floatFormats[k].decode(floatFormats[k].largest))
		return Float(-greatest.Float()), greatest
	case k == Bool:
		return Int(0), Int(1)
	case k.IsSigned():
		return Int(int64(math.MinInt64) >> unused), Int(int64(math.MaxInt64) >> unused)
	}
	return k.FromBits(0), k.FromBits(math.MaxUint64)
}

func (k Kind) saturate(v float64) uint64 {
	switch least, greatest := k.Range(); {
	case math.IsNaN(v):
		return 0
	case v <= least.Float():
		return least.Bits
	case v >= greatest.Float():
		return greatest.Bits
	case v < 0:
		return uint64(int64(v))
	}
	return uint64(v)
}

// Load reads one little-endian scalar.
func (k Kind) Load(from []byte) Number {
	var code [8]byte
	copy(code[:], from[:k.Size()])
	return k.FromBits(little.Uint64(code[:]))
}

// Store writes n as a cast to k would: floats round once, integers wrap, a float to an integer truncates and saturates.
func (k Kind) Store(to []byte, n Number) {
	var code [8]byte
	little.PutUint64(code[:], k.ToBits(n))
	copy(to[:k.Size()], code[:])
}

// Holds reports whether n lies in k's range: for an integer or bool, a whole value that Store keeps;
// for a float, anything that does not overflow.
func (k Kind) Holds(n Number) bool {
	v, kept := n.Float(), k.Cast(n)
	switch {
	case k.IsFloat():
		return math.IsNaN(v) || kept.Float() == v || math.Abs(kept.Float()) <= math.MaxFloat64
	case n.Kind == F64:
		_, greatest := k.Range()
		return kept.Float() == v && v < greatest.Float()+1 // the greatest 64-bit integers round up, out of range
	}
	return kept.Bits == n.Bits && kept.Float() == v
}

// Format is the shortest text that reads back as the scalar in from.
func (k Kind) Format(from []byte) string {
	n := k.Load(from)
	v := n.Float()
	isCount := v == math.Trunc(v) && math.Abs(v) < 1e16 // 65504 is no longer than 65500
	if !k.IsFloat() || k == F64 || k == F8E8M0 || isCount || math.IsNaN(v) {
		return n.String()
	}
	for digits := 0; ; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits, 64), 64) // FormatFloat's text always parses
		if k.Cast(Float(short)) == n {
			return formatFloat(short)
		}
	}
}
