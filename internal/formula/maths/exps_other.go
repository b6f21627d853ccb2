//go:build !amd64

package maths

func packedExp(_, _ []float64) (done int) { return 0 }
