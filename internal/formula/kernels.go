package formula

import "math"

// view is the type as which a kernel reads its lanes.
type view interface{ lane | uint64 }

// each and zip are small enough to be inlined together with f, so every kernel is a plain loop.
func each[T, R lane](out []R, a []T, f func(T) R) {
	a = a[:len(out)]
	for n := range out {
		out[n] = f(a[n])
	}
}

func zip[T, R lane](out []R, a, b []T, f func(T, T) R) {
	a, b = a[:len(out)], b[:len(out)]
	for n := range out {
		out[n] = f(a[n], b[n])
	}
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

// packed does what it can with fast, and the rest with plain.
func packed[T lane](fast func(out, a, b []T) int, plain func(out, a, b []T), out, a, b []T) {
	n := fast(out, a[:len(out)], b[:len(out)])
	plain(out[n:], a[n:], b[n:])
}

func addInts(out, a, b []int64) { packed(packedAddInts, add, out, a, b) }

func addFloats(out, a, b []float64) { packed(packedAdd, add, out, a, b) }

func subtractFloats(out, a, b []float64) { packed(packedSubtract, subtract, out, a, b) }

func multiplyFloats(out, a, b []float64) { packed(packedMultiply, multiply, out, a, b) }

func divideFloats(out, a, b []float64) { packed(packedDivide, divide[float64], out, a, b) }

func squareInts(out, a []int64) { multiply(out, a, a) }

func squareFloats(out, a []float64) { multiplyFloats(out, a, a) }

func add[T lane](out, a, b []T) { zip(out, a, b, func(x, y T) T { return x + y }) }

func multiply[T lane](out, a, b []T) { zip(out, a, b, func(x, y T) T { return x * y }) }

func subtract[T lane](out, a, b []T) { zip(out, a, b, func(x, y T) T { return x - y }) }

func divide[V view, T lane](out, a, b []T) { zip(out, a, b, func(x, y T) T { return T(V(x) / V(y)) }) }

func remainder[V int64 | uint64](out, a, b []int64) {
	zip(out, a, b, func(x, y int64) int64 { return int64(V(x) % V(y)) })
}

func divideUp[V int64 | uint64](out, a, b []int64) {
	zip(out, a, b, func(x, y int64) int64 {
		rest := V(x) % V(y)
		return int64(V(x)/V(y)) + oneIf(rest != 0 && (rest < 0) == (V(y) < 0))
	})
}

func minimum[V view, T lane](out, a, b []T) {
	zip(out, a, b, func(x, y T) T { return T(min(V(x), V(y))) })
}

func maximum[V view, T lane](out, a, b []T) {
	zip(out, a, b, func(x, y T) T { return T(max(V(x), V(y))) })
}

func and(out, a, b []int64) { zip(out, a, b, func(x, y int64) int64 { return x & y }) }

func or(out, a, b []int64) { zip(out, a, b, func(x, y int64) int64 { return x | y }) }

func xor(out, a, b []int64) { zip(out, a, b, func(x, y int64) int64 { return x ^ y }) }

func shiftLeft(out, a, b []int64) { zip(out, a, b, func(x, y int64) int64 { return x << (y & 63) }) }

func shiftRight[V int64 | uint64](out, a, b []int64) {
	zip(out, a, b, func(x, y int64) int64 { return int64(V(x) >> (y & 63)) })
}

func equal[T lane](out []int64, a, b []T) {
	zip(out, a, b, func(x, y T) int64 { return oneIf(x == y) })
}

func unequal[T lane](out []int64, a, b []T) {
	zip(out, a, b, func(x, y T) int64 { return oneIf(x != y) })
}

func less[V view, T lane](out []int64, a, b []T) {
	zip(out, a, b, func(x, y T) int64 { return oneIf(V(x) < V(y)) })
}

func atMost[V view, T lane](out []int64, a, b []T) {
	zip(out, a, b, func(x, y T) int64 { return oneIf(V(x) <= V(y)) })
}

func greater[V view, T lane](out []int64, a, b []T) { less[V](out, b, a) }

func atLeast[V view, T lane](out []int64, a, b []T) { atMost[V](out, b, a) }

func negate[T lane](out, a []T) { each(out, a, func(x T) T { return -x }) }

func complement(out, a []int64) { each(out, a, func(x int64) int64 { return ^x }) }

func isZero[T lane](out []int64, a []T) { each(out, a, func(x T) int64 { return oneIf(x == 0) }) }

func isNonZero[T lane](out []int64, a []T) { each(out, a, func(x T) int64 { return oneIf(x != 0) }) }

func absInts(out, a []int64) { each(out, a, func(x int64) int64 { return max(x, -x) }) }

func absFloats(out, a []float64) { each(out, a, math.Abs) }

func toFloats[V int64 | uint64](out []float64, a []int64) {
	each(out, a, func(x int64) float64 { return float64(V(x)) })
}

func roundToF32(out, a []float64) {
	each(out, a, func(x float64) float64 { return float64(float32(x)) })
}
