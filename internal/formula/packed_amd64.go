package formula

// Nearly every formula spends its time in these operations, which Go does not vectorise. They do four lanes at a time
// with SSE2, which every amd64 has, and return how many they did. The operands must be as long as out.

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
