package dtype

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 //nolint:unused // the assembly reads it

// These convert adjacent 32-bit scalars eight at a time, where the processor has AVX2, and return how many they did.
// The bytes must be long enough for all the scalars.

// loadPacked32 stops at a NaN.
//
//go:noescape
func loadPacked32(to []float64, from []byte) (done int)

// storePacked32 stops at a NaN.
//
//go:noescape
func storePacked32(to []byte, from []float64) (done int)

// storeIntsAsFloats32 stops at an integer that is not an i32.
//
//go:noescape
func storeIntsAsFloats32(to []byte, from []int64) (done int)

//go:noescape
func storeInts32(to []byte, from []int64) (done int)
