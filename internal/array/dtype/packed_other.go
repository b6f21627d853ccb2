//go:build !amd64

package dtype

// Here the callers' own loops do everything.

func loadPacked32([]float64, []byte) (done int) { return 0 }

func storePacked32([]byte, []float64) (done int) { return 0 }

func storeIntsAsFloats32([]byte, []int64) (done int) { return 0 }

func storeInts32([]byte, []int64) (done int) { return 0 }
