package formula

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 //nolint:unused // the assembly reads it

// Nearly every formula spends its time in these operations, which Go does not vectorise. They do eight lanes at a time
// where the processor has AVX2, and return how many they did. The operands must be as long as out.

//go:noescape
func packedAddInts(out, a, b []int64) (done int)

//go:noescape
func packedAdd(out, a, b []float64) (done int)

//go:noescape
func packedSubtract(out, a, b []float64) (done int)

//go:noescape
func packedMultiply(out, a, b []float64) (done int)

//go:noescape
func packedDivide(out, a, b []float64) (done int)

// These make each lane of out stride more than the one eight places before it.

//go:noescape
func packedCountInts(out []int64, before *[8]int64, stride int64) (done int)

//go:noescape
func packedCount(out []float64, before *[8]float64, stride float64) (done int)
