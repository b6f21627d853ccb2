package matmul

import "golang.org/x/sys/cpu"

func vectorKernels() (kernels []*Kernel) {
	if cpu.X86.HasAVX512F {
		kernels = append(kernels, &Kernel{"AVX-512", 32, fusedAVX512, unfusedAVX512})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		kernels = append(kernels, &Kernel{"AVX2", 8, fusedAVX2, unfusedAVX2})
	}
	return kernels
}

//go:noescape
func fusedAVX512(c []float64, cStride int, a []float64, aStride int, b []float64)

//go:noescape
func unfusedAVX512(c []float64, cStride int, a []float64, aStride int, b []float64)

//go:noescape
func fusedAVX2(c []float64, cStride int, a []float64, aStride int, b []float64)

//go:noescape
func unfusedAVX2(c []float64, cStride int, a []float64, aStride int, b []float64)
