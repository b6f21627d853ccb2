// Package dtype describes element types and shapes, and converts between numbers and their bytes.
package dtype

// Kind is a scalar element type, or Struct. The zero Kind is none.
type Kind uint8

// The kinds.
const (
	None Kind = iota
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F16
	BF16
	F32
	F64
	F8E4M3
	F8E4M3FNUZ
	F8E5M2
	F8E5M2FNUZ
	F8E8M0
	Bool
	Ptr
	Struct

	// No array has these: they are for casts.
	F4E2M1
	TF32
)

var kinds = [...]struct {
	name string
	size int
}{
	None: {"none", 0},
	I8:   {"i8", 1}, I16: {"i16", 2}, I32: {"i32", 4}, I64: {"i64", 8},
	U8: {"u8", 1}, U16: {"u16", 2}, U32: {"u32", 4}, U64: {"u64", 8},
	F16: {"f16", 2}, BF16: {"bf16", 2}, F32: {"f32", 4}, F64: {"f64", 8},
	F8E4M3: {"f8e4m3", 1}, F8E4M3FNUZ: {"f8e4m3fnuz", 1}, F8E5M2: {"f8e5m2", 1}, F8E5M2FNUZ: {"f8e5m2fnuz", 1},
	F8E8M0: {"f8e8m0", 1}, F4E2M1: {"f4e2m1", 1}, TF32: {"tf32", 4},
	Bool: {"bool", 1}, Ptr: {"ptr", 8}, Struct: {"struct", 0},
}

func (k Kind) String() string { return kinds[k].name }

// Size is a scalar's width in bytes.
func (k Kind) Size() int { return kinds[k].size }

// IsInteger reports whether k is one of i8 to u64.
func (k Kind) IsInteger() bool { return I8 <= k && k <= U64 }

// IsSigned reports whether k is one of i8 to i64.
func (k Kind) IsSigned() bool { return I8 <= k && k <= I64 }

// IsFloat reports whether k is a floating-point type of any width.
func (k Kind) IsFloat() bool { return F16 <= k && k <= F8E8M0 || k >= F4E2M1 }

// Type returns the element type of a scalar kind.
func (k Kind) Type() *Type { return &Type{Name: k.String(), Kind: k, Size: k.Size(), Align: k.Size()} }
