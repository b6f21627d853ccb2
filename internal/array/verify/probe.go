package verify

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

const (
	spreadProbes = 200 // bounds what a failure costs with a costly formula, or an array on a device
	longestShift = 16

	// A pattern must explain this many mismatches, with this many different values, to be believed.
	leastExplained, leastDistinct = 4, 3
)

// probe is one element, read again to test ideas about the wrong values.
type probe struct {
	index            int64
	actual, expected []byte
	mismatch         bool
}

// inquiry tests such ideas on the lowest and the last mismatch, and on elements from all over the array.
type inquiry struct {
	*run
	trial  *trial
	sum    *tally
	probes []probe
	leaf   *leaf // of the lowest mismatch
}

// valueCause also says which bits are wrong, where those are few.
func (r *run) valueCause(t *trial, sum *tally) (cause, wrongBits string) {
	q := &inquiry{run: r, trial: t, sum: sum, leaf: &t.comparison.leaves[0]}
	if n := slices.IndexFunc(t.comparison.leaves, func(l leaf) bool { return l.Path() == sum.lowest[0].Field }); n >= 0 {
		q.leaf = &t.comparison.leaves[n]
	}
	if !q.takeProbes() {
		return "", ""
	}
	ideas := []func() string{q.unchanged, q.unsetLocal, q.addedToPoison, q.transposed, q.shifted, q.rounding, q.scaled, q.longSum}
	if t.sorted {
		ideas = []func() string{q.rounding, q.scaled}
	}
	for _, idea := range ideas {
		if cause = idea(); cause != "" {
			break
		}
	}
	if t.sorted || cause != "" && !q.isSparse() {
		return cause, ""
	}
	return cause, q.flippedBits()
}

func (q *inquiry) takeProbes() bool {
	t, indices := q.trial, []int64{q.sum.lastMismatch}
	for _, m := range q.sum.lowest {
		indices = append(indices, m.Index)
	}
	if count := t.shape.Count(); count > 1 {
		indices = append(indices, choose(count, min(count, spreadProbes), 0)...)
	}
	slices.Sort(indices)
	for _, index := range slices.Compact(indices) {
		if !t.selection.includes(index) {
			continue
		}
		actual, actualErr := t.actual.element(index)
		expected, expectedErr := t.expected.element(index)
		if actualErr != nil || expectedErr != nil {
			return false // the verdict stands without an explanation
		}
		matches := t.comparison.matches(index, actual, expected)
		if t.atol != nil || q.unrounded != nil {
			matches, _ = t.passes(index) // the trial has read this element without an error
		}
		q.probes = append(q.probes, probe{index, actual, expected, !matches})
	}
	return len(q.probes) > 0
}

func (q *inquiry) value(element []byte) float64 {
	return q.leaf.Kind.Load(element[q.leaf.Offset:]).Float()
}

func (q *inquiry) unchanged() string {
	if q.in.Before == nil || q.of != nil || q.sum.verdicts[unwritten] > 0 {
		return ""
	}
	for _, p := range q.probes {
		if !p.mismatch {
			continue
		}
		if before, err := plainSide(q.in.Before.Source).element(p.index); err != nil || !bytes.Equal(before, p.actual) {
			return ""
		}
	}
	const unchanged = "unchanged from when the step began"
	switch first, place := q.sum.lowest[0].Index, q.place(q.trial, q.sum); {
	case q.sum.lastPassed >= 0 && q.sum.lastPassed < first:
		return fmt.Sprintf("from index %d on, the elements are %s: does the grid cover the buffer?", first, unchanged)
	case place != "":
		return fmt.Sprintf("every mismatch is %s, and is %s", place, unchanged)
	}
	return "the wrong elements are " + unchanged + ": does the kernel store to them?"
}

// unsetLocal recognises the bytes that GCC and Clang fill unset variables with. A float's swallows what is added to it.
func (q *inquiry) unsetLocal() string {
	kind, offset := q.leaf.Kind, q.leaf.Offset
	if !q.in.MarksLocals || q.of != nil || kind.Size() < 4 {
		return ""
	}
	clang := uint64(0xAAAAAAAAAAAAAAAA)
	if kind.IsFloat() {
		clang = math.MaxUint64
	}
	for _, pattern := range []uint64{0xFEFEFEFEFEFEFEFE, clang} {
		isPattern := func(code uint64) bool { return (code-pattern)<<(64-8*kind.Size()) == 0 }
		if slices.ContainsFunc(q.probes, func(p probe) bool {
			actual := codeAt(kind, p.actual[offset:])
			return p.mismatch && (isPattern(actual) || !kind.IsFloat() && isPattern(actual-codeAt(kind, p.expected[offset:])))
		}) {
			return "a wrong value comes from the pattern that cpu gives a local variable that was never set"
		}
	}
	return ""
}

// addedToPoison recognises += on an output: a float becomes some NaN, and an integer is off by the poison.
func (q *inquiry) addedToPoison() string {
	if q.in.Initialised || q.of != nil || q.sum.lastPassed >= 0 {
		return ""
	}
	kind, offset := q.leaf.Kind, q.leaf.Offset
	for _, p := range q.probes {
		fits := math.IsNaN(q.value(p.actual))
		if !kind.IsFloat() {
			difference := codeAt(kind, p.actual[offset:]) - codeAt(kind, p.expected[offset:]) - uint64(q.leaf.poison)
			fits = kind.Size() > 1 && difference<<(64-8*kind.Size()) == 0
		}
		if !fits {
			return ""
		}
	}
	if kind.IsFloat() {
		return "every value is NaN, as this output's poison was: if the kernel reads it, as += does, give it an `init`"
	}
	return "the right values were added to this output's poison: the kernel reads it, so give it an `init`"
}

// explains reports whether an idea fits every probe that it has something to say about, and enough mismatches.
func (q *inquiry) explains(idea func(p probe) (applies, fits bool)) bool {
	if q.sum.mismatches() < leastExplained {
		return false
	}
	explained, unexplained, distinct := 0, 0, map[float64]bool{}
	for _, p := range q.probes {
		switch applies, fits := idea(p); {
		case applies && !fits:
			return false
		case p.mismatch && applies:
			explained++
			if value := q.value(p.actual); !math.IsNaN(value) {
				distinct[value] = true
			}
		case p.mismatch:
			unexplained++
		}
	}
	return explained >= max(leastExplained, unexplained) && len(distinct) >= leastDistinct
}

// moved reports whether each element holds the value that was expected at source(its index).
func (q *inquiry) moved(source func(index int64) int64) bool {
	t := q.trial
	return q.explains(func(p probe) (applies, fits bool) {
		from := source(p.index)
		if from < 0 || from >= t.shape.Count() || !t.selection.includes(from) {
			return false, false
		}
		expected, err := t.expected.element(from)
		return true, err == nil && t.comparison.matches(from, p.actual, expected)
	})
}

func (q *inquiry) transposed() string {
	shape := q.trial.shape
	if side := int64(math.Sqrt(float64(shape.Count()))); len(shape) == 1 && side*side == shape.Count() {
		shape = dtype.Shape{side, side}
	}
	if len(shape) < 2 {
		return ""
	}
	rows, columns := shape[len(shape)-2], shape[len(shape)-1]
	for _, width := range []int64{columns, rows} {
		height := rows * columns / width
		if q.moved(func(index int64) int64 {
			inner := index % (rows * columns)
			return index - inner + inner%width*height + inner/width
		}) {
			return fmt.Sprintf("these are the expected values transposed, as %d by %d: are row and column exchanged in an index?", rows, columns)
		}
	}
	return ""
}

func (q *inquiry) shifted() string {
	var shifts []int64
	for shift := range int64(longestShift) {
		shifts = append(shifts, shift+1)
	}
	shifts = append(shifts, int64(q.in.WarpSize), q.in.BlockThreads)
	if shape := q.trial.shape; len(shape) > 1 {
		shifts = append(shifts, shape[len(shape)-1])
	}
	for _, shift := range shifts {
		for _, signed := range []int64{shift, -shift} {
			if shift != 0 && q.moved(func(index int64) int64 { return index + signed }) {
				return fmt.Sprintf("these are the expected values shifted by %d: element i holds what was expected at i%+d", shift, signed)
			}
		}
	}
	return ""
}

func (q *inquiry) scaled() string {
	largest := slices.MaxFunc(q.probes, func(a, b probe) int {
		return cmp.Compare(math.Abs(q.value(a.expected)), math.Abs(q.value(b.expected)))
	})
	factor := q.value(largest.actual) / q.value(largest.expected)
	slack := max(4*epsilon(q.precision()), q.settings.rtol)
	if !isFinite(factor) || factor == 0 || math.Abs(factor-1) <= 4*slack {
		return ""
	}
	if !q.explains(func(p probe) (applies, fits bool) {
		scaled := factor * q.value(p.expected)
		return true, math.Abs(q.value(p.actual)-scaled) <= slack*math.Abs(scaled)
	}) {
		return ""
	}
	return fmt.Sprintf("these are the expected values scaled by %.6g", factor)
}
