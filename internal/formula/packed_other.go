//go:build !amd64

package formula

// Here the callers' own loops do everything.

func packedAddInts(_, _, _ []int64) (done int) { return 0 }

func packedAdd(_, _, _ []float64) (done int) { return 0 }

func packedSubtract(_, _, _ []float64) (done int) { return 0 }

func packedMultiply(_, _, _ []float64) (done int) { return 0 }

func packedDivide(_, _, _ []float64) (done int) { return 0 }

func packedCountInts([]int64, *[8]int64, int64) (done int) { return 0 }

func packedCount([]float64, *[8]float64, float64) (done int) { return 0 }
