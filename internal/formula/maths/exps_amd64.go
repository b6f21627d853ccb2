package maths

import (
	"math"

	"golang.org/x/sys/cpu"
)

// expConstants are in the order that the assembly takes them.
var expConstants = [...]float64{700, expSteps / math.Ln2, 0x1.8p52, -ln2Short / expSteps, -ln2Rest / expSteps, 1. / 120, 1. / 24, 1. / 6, 0.5}

// packedExp does the steps of exp four lanes at a time, until it meets one that is 700 or more in size.
func packedExp(out, x []float64) (done int) {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	powersOfTwoOnce.Do(fillPowersOfTwo)
	return expAVX2(out, x[:len(out)], &powersOfTwo, &expConstants)
}

//go:noescape
func expAVX2(out, x []float64, powers *[expSteps]wide, constants *[9]float64) (done int)
