package dtype

// These convert adjacent f32s four at a time with SSE2, which every amd64 has. They stop at a NaN, and return how
// many they did. The bytes must be long enough for all the floats.

//go:noescape
func loadPacked32(to []float64, from []byte) (done int)

//go:noescape
func storePacked32(to []byte, from []float64) (done int)

// These do the same for integers, which become f32s or 32-bit integers. The first stops at one that is not an i32.

//go:noescape
func storeIntsAsFloats32(to []byte, from []int64) (done int)

//go:noescape
func storeInts32(to []byte, from []int64) (done int)
