package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// likelyCause names a cause only where the evidence fits it, and would hardly do so by chance.
func (r *run) likelyCause(t *trial, sum *tally) string {
	if sum.verdicts[unwritten] == sum.mismatches() {
		return r.unwrittenCause(t, sum)
	}
	var cause, wrongBits string
	if t.comparison != nil {
		cause, wrongBits = r.valueCause(t, sum)
	}
	if place := r.place(t, sum); cause == "" && place != "" {
		cause = "every mismatch is " + place
	}
	return strings.TrimSpace(wrongBits + "\n" + cause)
}

func (r *run) unwrittenCause(t *trial, sum *tally) string {
	first, count := sum.lowest[0].Index, r.over.Shape.Count()
	if kind := r.over.Type.Kind; kind.IsFloat() && kind.Size() == 1 && sum.lowest[0].Expected == "nan" {
		return fmt.Sprintf("a NaN in %s can look just like an element that was never written: to expect one, give the array an `init`", kind)
	}
	switch {
	case sum.lastPassed < 0 && sum.lowest[0].Field != "":
		return fmt.Sprintf("the field %s was never written", sum.lowest[0].Field)
	case sum.lastPassed < 0:
		if r.mayHaveAdded() {
			return "nothing that was checked was ever written, unless by adding to its poison: if the kernel reads this output, as += does, " +
				"give it an `init`. If not, does the kernel get this array, and does it reach its store?"
		}
		return "nothing that was checked was ever written: does the kernel get this array, and does it reach its store?"
	case t.sorted:
		return ""
	case sum.lastPassed < first:
		question := "does the grid cover the buffer?"
		if threads := r.in.GridThreads; threads > 0 && threads < count && first%threads == 0 {
			question = fmt.Sprintf("the grid has %d threads for %d elements", threads, count)
		} else if threads >= count {
			question = "the grid is large enough, so is the kernel's bound right?"
		}
		return fmt.Sprintf("every mismatch is in the last %s, from index %d on, and was never written: %s",
			elements(count-first), first, question)
	}
	if place := r.place(t, sum); place != "" {
		return "every mismatch is " + place + ", and was never written"
	}
	return ""
}

// mayHaveAdded is for floats, whose poison is a NaN that arithmetic passes on unchanged.
func (r *run) mayHaveAdded() bool { return r.over.Type.Kind.IsFloat() }

func elements(count int64) string {
	if count == 1 {
		return "element"
	}
	return fmt.Sprintf("%d elements", count)
}

// group is a set of elements that one part of a kernel may be to blame for.
type group struct {
	size int64
	name string
}

// upperHalves names the last 32 of every 64 threads, by the warp's size.
var upperHalves = map[int64]string{
	32: "in every second warp, which a kernel that assumes 64 lanes gets wrong",
	64: "in lanes 32 to 63 of a warp, which a kernel that assumes 32 lanes, or has a 32-bit mask, gets wrong",
}

// place names the smallest lane, block, row or column that holds every mismatch. Element i is taken to be thread i's.
func (r *run) place(t *trial, sum *tally) string {
	if t.sorted || sum.mismatches() < 2 {
		return ""
	}
	first, count := sum.lowest[0].Index, t.shape.Count()
	var groups []group
	every := func(period int64, format string) {
		if period > 1 && sum.stride%period == 0 {
			groups = append(groups, group{divideUp(count-first%period, period), fmt.Sprintf(format, first%period)})
		}
	}
	within := func(length int64, format string) {
		if length > 1 && first/length == sum.lastMismatch/length {
			groups = append(groups, group{min(length, count-first/length*length), fmt.Sprintf(format, first/length)})
		}
	}
	if axes := len(t.shape); axes > 1 {
		every(t.shape[axes-1], "in column %d")
		within(t.shape[axes-1], "in row %d")
	}
	if threads, lanes := r.in.BlockThreads, int64(r.in.WarpSize); threads > 0 {
		if lanes > 0 && threads%lanes == 0 {
			every(lanes, "at lane %d of a warp, if thread i writes element i")
		}
		if name := upperHalves[lanes]; name != "" && threads%64 == 0 && !sum.inLowerLanes && (first/64 != sum.lastMismatch/64 || count == 64) {
			groups = append(groups, group{count / 2, name})
		}
		every(threads, "at thread %d of a block, if thread i writes element i")
		if r.in.GridThreads == 0 || r.in.GridThreads >= count {
			within(threads, "in block %d, if thread i writes element i")
		}
	}
	groups = slices.DeleteFunc(groups, func(g group) bool { return couldBeChance(sum.mismatches(), g.size, sum.checked) })
	if len(groups) == 0 {
		return ""
	}
	return slices.MinFunc(groups, func(a, b group) int { return cmp.Compare(a.size, b.size) }).name
}

// couldBeChance reports whether mismatches scattered over the checked elements might well all fall into one group.
func couldBeChance(mismatches, size, checked int64) bool {
	const (
		rare            = 1e-5
		rareForWholeOne = 1e-2 // a small array can give no stronger evidence
	)
	if size >= checked {
		return true
	}
	limit := rare
	if mismatches == size && size > 2 {
		limit = rareForWholeOne
	}
	chance := 1.0
	for n := int64(1); n < mismatches && chance > limit; n++ {
		chance *= float64(size-n) / float64(checked-n)
	}
	return chance > limit
}
