package verify

import (
	"sync"

	"github.com/gpujob/gpujob/internal/array/contents"
)

// verdict is what became of one element. A struct gets the greatest of its leaves'.
type verdict uint8

const (
	passed    verdict = iota
	missed            // outside the tolerance, which `outliers` may forgive
	wrong             // a NaN, an infinity or a bad bool, which nothing forgives
	unwritten         // still poison
	verdictCount
)

// block is one goroutine's working memory, and its findings on the elements in hand.
type block struct {
	first  int64
	n      int
	wanted []bool // the selected elements; nil for all
	marked bool   // some verdict is not passed

	unrounded []byte    // the expected elements, under `round: false`
	atols     []float64 // if `atol` varies

	verdicts  [contents.Block]verdict
	blamed    [contents.Block]*leaf
	distances [contents.Block]float64 // of a marked element; 0 where there is none

	actualCodes, expectedCodes   [contents.Block]int64
	actualFloats, expectedFloats [contents.Block]float64
	ownAtols                     [contents.Block]float64
	narrowed                     [contents.Block]bool
}

var blocks = sync.Pool{New: func() any { return new(block) }}

func (b *block) reset(first int64, n int, wanted []bool) {
	if b.marked {
		clear(b.verdicts[:b.n])
	}
	b.first, b.n, b.wanted, b.marked, b.unrounded, b.atols = first, n, wanted, false, nil, nil
}

func (b *block) mark(k int, v verdict, l *leaf, distance float64) {
	if v > b.verdicts[k] {
		b.verdicts[k], b.blamed[k], b.distances[k], b.marked = v, l, distance, true
	}
}

func (b *block) wants(k int) bool { return b.wanted == nil || b.wanted[k] }

// naming returns the wanted elements in which the rule names a leaf.
func (b *block) naming(l *leaf) []bool {
	if l.named == nil {
		return b.wanted
	}
	for k := range b.n {
		b.narrowed[k] = b.wants(k) && l.named[b.first+int64(k)]
	}
	return b.narrowed[:b.n]
}

// unmarked returns the wanted elements that have not failed yet.
func (b *block) unmarked() []bool {
	if !b.marked {
		return b.wanted
	}
	for k := range b.n {
		b.narrowed[k] = b.wants(k) && b.verdicts[k] == passed
	}
	return b.narrowed[:b.n]
}
