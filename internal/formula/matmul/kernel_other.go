//go:build !amd64

package matmul

func vectorKernels() []*Kernel { return nil }
