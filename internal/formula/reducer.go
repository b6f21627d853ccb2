package formula

import (
	"math"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
)

// reducer combines terms in an order that never changes: from left to right within each run of contents.Block terms,
// and then those runs' results from left to right.
type reducer[T lane] struct {
	identity  T
	needsTerm bool                       // the identity is no answer for an empty range
	fold      func(first T, terms []T) T // along a vector
	combine   func(out, a, b []T)        // lane by lane
}

func reducerFor[T lane](name string, kind dtype.Kind) reducer[T] {
	if kind == dtype.F64 {
		return any(newReducer[float64](name, math.Inf(-1), math.Inf(1), addFloats)).(reducer[T])
	}
	return any(intReducer(name, kind)).(reducer[T])
}

// intReducer takes only 0 and 1 for any and all.
func intReducer(name string, kind dtype.Kind) reducer[int64] {
	switch {
	case name == "any":
		return reducer[int64]{identity: 0, fold: foldMax[int64, int64], combine: or}
	case name == "all":
		return reducer[int64]{identity: 1, fold: foldMin[int64, int64], combine: and}
	case kind == dtype.U64:
		return newReducer[uint64, int64](name, 0, -1, addInts)
	}
	return newReducer[int64, int64](name, math.MinInt64, math.MaxInt64, addInts)
}

func newReducer[V view, T lane](name string, least, greatest T, add func(out, a, b []T)) reducer[T] {
	switch name {
	case "min":
		return reducer[T]{greatest, true, foldMin[V, T], minimum[V, T]}
	case "max":
		return reducer[T]{least, true, foldMax[V, T], maximum[V, T]}
	}
	return reducer[T]{0, false, foldSum[T], add}
}

func foldSum[T lane](total T, terms []T) T {
	for _, term := range terms {
		total += term
	}
	return total
}

func foldMin[V view, T lane](least T, terms []T) T {
	for _, term := range terms {
		least = T(min(V(least), V(term)))
	}
	return least
}

func foldMax[V view, T lane](greatest T, terms []T) T {
	for _, term := range terms {
		greatest = T(max(V(greatest), V(term)))
	}
	return greatest
}

// inParallel reduces count terms on all cores. They depend on nothing but their number, which is the worker's element.
func (r reducer[T]) inParallel(m *machine, count int64, terms func(worker *machine, dst []T) []T) T {
	const runsPerRound = 1 << 16 // bounds the results that wait to be combined
	total := r.identity
	results := make([]T, min(count/contents.Block+1, runsPerRound))
	for done := int64(0); done < count && m.err == nil; {
		length := min(count-done, runsPerRound*contents.Block)
		m.failed(contents.Parallel(length, func(span contents.Span) error {
			worker := startMachine(m.bound, contents.Span{First: done + span.First, End: done + span.End})
			defer worker.stop()
			for first, n := range span.Blocks() {
				worker.beginBlock(done+first, n)
				dst := take[T](worker, n)
				results[first/contents.Block] = r.fold(r.identity, spread(terms(worker, dst), dst))
				if worker.err != nil {
					break
				}
			}
			return worker.err
		}))
		total = r.fold(total, results[:(length+contents.Block-1)/contents.Block])
		done += length
	}
	return total
}
