package verify

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/formula"
)

// selection says which elements a trial looks at. The zero one takes all.
type selection struct {
	condition *formula.Bound
	isFloat   bool    // the condition's values are
	sample    []int64 // ascending, and chosen among those that meet the condition
}

// selector is a selection for one goroutine. The nil one takes all.
type selector struct {
	condition *formula.Evaluator
	isFloat   bool
	sample    []int64
	mask      [contents.Block]bool
}

func (s selection) open(span contents.Span) *selector {
	switch {
	case s.sample != nil:
		return &selector{sample: s.sample}
	case s.condition != nil:
		return &selector{condition: s.condition.Open(span), isFloat: s.isFloat}
	}
	return nil
}

func (s *selector) close() {
	if s != nil && s.condition != nil {
		s.condition.Close()
	}
}

// wanted returns the selected among n elements, nil if that is all, and how many they are.
func (s *selector) wanted(first int64, n int) (mask []bool, count int, err error) {
	if s == nil {
		return nil, n, nil
	}
	mask = s.mask[:n]
	clear(mask)
	if s.sample != nil {
		start, _ := slices.BinarySearch(s.sample, first)
		for ; start+count < len(s.sample) && s.sample[start+count] < first+int64(n); count++ {
			mask[s.sample[start+count]-first] = true
		}
		return mask, count, nil
	}
	values, err := s.condition.Eval(first, n, nil)
	if err != nil {
		return nil, 0, err
	}
	if s.isFloat {
		count = markTrue(mask, values.Floats)
	} else {
		count = markTrue(mask, values.Ints)
	}
	if count == n {
		return nil, n, nil
	}
	return mask, count, nil
}

func markTrue[T int64 | float64](mask []bool, values []T) (count int) {
	for k, value := range values[:len(mask)] {
		if value != 0 {
			mask[k] = true
			count++
		}
	}
	return count
}

// includes reports whether an element meets the condition, sampled or not.
func (s selection) includes(index int64) bool {
	s.sample = nil
	one := s.open(contents.Span{First: index, End: index + 1})
	defer one.close()
	_, count, _ := one.wanted(index, 1) // an error selects nothing
	return count == 1
}

// eachBlock calls visit on all cores, for each block of count elements.
func (s selection) eachBlock(count int64, visit func(first int64, wanted []bool, selected int)) error {
	return contents.Parallel(count, func(span contents.Span) error {
		selector := s.open(span)
		defer selector.close()
		for first, n := range span.Blocks() {
			wanted, selected, err := selector.wanted(first, n)
			if err != nil {
				return err
			}
			visit(first, wanted, selected)
		}
		return nil
	})
}

// census returns how many selected elements come before each block, and last how many there are in all.
func (s selection) census(count int64) ([]int64, error) {
	before := make([]int64, (count+contents.Block-1)/contents.Block+1)
	err := s.eachBlock(count, func(first int64, _ []bool, selected int) { before[first/contents.Block+1] = int64(selected) })
	for n := 1; n < len(before); n++ {
		before[n] += before[n-1]
	}
	return before, err
}

// sampled narrows a selection to size of its elements, unless size is 0 or it has no more than that.
func (s selection) sampled(count, size int64, seed uint64) (selection, error) {
	if size == 0 || max(size, 2) >= count {
		return s, nil
	}
	if err := contents.CheckRoom(2 * wideSize * size); err != nil {
		return s, err
	}
	if s.condition == nil {
		s.sample = choose(count, size, seed)
		return s, nil
	}
	before, err := s.census(count)
	total := before[len(before)-1]
	if err != nil || max(size, 2) >= total {
		return s, err
	}
	ranks := choose(total, size, seed)
	indices := make([]int64, len(ranks))
	err = s.eachBlock(count, func(first int64, wanted []bool, selected int) {
		rank := before[first/contents.Block]
		next, _ := slices.BinarySearch(ranks, rank)
		for k, end := 0, rank+int64(selected); next < len(ranks) && ranks[next] < end; k++ {
			if wanted != nil && !wanted[k] {
				continue
			}
			if rank == ranks[next] {
				indices[next] = first + int64(k)
				next++
			}
			rank++
		}
	})
	s.sample = indices
	return s, err
}

// choose picks size of count numbers in ascending order: the first, the last, and one from each of equal stretches
// between them, so that no large part of an array goes unseen. count is at least 2 and at least size.
func choose(count, size int64, seed uint64) []int64 {
	inner, stretches := uint64(count-2), uint64(max(size-2, 0))
	boundary := func(n uint64) uint64 {
		high, low := bits.Mul64(n, inner)
		quotient, _ := bits.Div64(high, low, stretches)
		return 1 + quotient
	}
	random := rand.NewPCG(seed, uint64(count)) // PCG's output is fixed for good, unlike that of Rand's methods
	chosen := make([]int64, 1, stretches+2)
	for n := range stretches {
		start := boundary(n)
		chosen = append(chosen, int64(start+random.Uint64()%(boundary(n+1)-start)))
	}
	return append(chosen, count-1)
}
