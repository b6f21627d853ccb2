package formula

import (
	"math"
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/diag"
)

// rangeReduction reduces a term over a range, in whichever of two ways is less work. Both give the same bits.
//
// Across keeps the lanes as they are and steps the variable, which suits a matrix product. Along takes one lane at a
// time and gives the lanes to the variable, which suits a long range, few lanes, or many that agree (a row's sum).
type rangeReduction[T lane] struct {
	reducer[T]
	name             string
	site             site
	level, slot      int
	start, end, step operand[int64]
	term             operand[T]
	termSize         int
	readsAlong       bool             // the term's arrays lie in the order of the variable, and not of the elements
	inputs           []operand[int64] // all that the result varies with
}

// ranges holds each lane's range.
type ranges struct {
	starts, steps []int64
	lengths       []int64 // 0 in the lanes that do not matter
	isNew         []bool  // the lane matters, and its inputs are not those of the last one that did; nil for all

	shortest, longest int64
	newLanes          int
	newTerms          float64
}

// passCost is what it costs to start an operation, in lanes.
const passCost = 32

func (r *rangeReduction[T]) evaluate(m *machine, mask []bool, dst []T) []T {
	defer m.release(m.mark())
	inputs := make([][]int64, 0, 4)
	for _, input := range r.inputs {
		inputs = append(inputs, input(m, nil, m.ints.take(len(dst))))
	}
	if !slices.ContainsFunc(inputs, func(input []int64) bool { return len(input) > 1 }) {
		mask = onlyFirst(m, mask, len(dst))
	}
	all := r.ranges(m, mask, len(dst), inputs)
	if m.bound == nil {
		m.budget -= (all.newTerms + passCost*float64(all.newLanes)) * float64(r.termSize)
		if m.budget < 0 {
			m.failed(errNotConstant)
		}
	}
	across := float64(all.longest) * float64(len(dst)+passCost)
	along := all.newTerms + passCost*float64(all.newLanes)
	if r.readsAlong { // whichever strides through memory takes twice as long
		across *= 2
	} else {
		along *= 2
	}
	switch {
	case m.err != nil:
		return single(dst, 0)
	case across < along && all.newLanes > 1:
		return r.across(m, &all, dst)
	}
	return r.along(m, &all, inputs, dst)
}

// onlyFirst returns a mask of the first lane that matters.
func onlyFirst(m *machine, mask []bool, lanes int) []bool {
	first := m.masks.take(lanes)
	clear(first)
	first[max(slices.Index(mask, true), 0)] = true
	return first
}

func (r *rangeReduction[T]) ranges(m *machine, mask []bool, lanes int, inputs [][]int64) ranges {
	starts, ends := r.start(m, mask, m.ints.take(lanes)), r.end(m, mask, m.ints.take(lanes))
	all := ranges{
		starts: starts, steps: r.step(m, mask, m.ints.take(lanes)),
		lengths: m.ints.take(lanes), isNew: m.masks.take(lanes), shortest: math.MaxInt64,
	}
	if isUniform := len(starts)+len(ends)+len(all.steps) == 3 && mask == nil; isUniform && m.err == nil && lanes > 2 && differ(inputs, 0, 1) && differ(inputs, 1, 2) {
		// Taking every lane for new is always right, and here it is nearly always exact.
		if length := rangeLength(starts[0], ends[0], all.steps[0]); length > 0 {
			all.lengths, all.isNew, all.shortest, all.longest = fill(all.lengths, length), nil, length, length
			all.newLanes, all.newTerms = lanes, float64(lanes)*float64(length)
			return all
		}
	}
	last := -1
	for lane := range lanes {
		var length int64
		all.isNew[lane] = false
		if active(mask, lane) && m.err == nil {
			length = rangeLength(at(starts, lane), at(ends, lane), at(all.steps, lane))
			if length == 0 && r.needsTerm {
				r.site.fail(m, mask, lane, func() *diag.Error { return diag.New(diag.Job, "%s has no value: its range is empty", r.name) })
			}
			if last < 0 || differ(inputs, last, lane) {
				all.isNew[lane], all.newLanes, all.newTerms = true, all.newLanes+1, all.newTerms+float64(length)
			}
			last = lane
		}
		all.lengths[lane], all.shortest, all.longest = length, min(all.shortest, length), max(all.longest, length)
	}
	return all
}

func differ(inputs [][]int64, a, b int) bool {
	for _, input := range inputs {
		if at(input, a) != at(input, b) {
			return true
		}
	}
	return false
}

// rangeLength is that of Python's range, up to a length that could never be gone through.
func rangeLength(start, end, step int64) int64 {
	if step < 0 {
		start, end, step = end, start, -step
	}
	if start >= end {
		return 0
	}
	last := uint64(end-start) - 1
	if step != 1 {
		last /= uint64(step)
	}
	return int64(min(last, math.MaxInt64/2)) + 1
}

func (r *rangeReduction[T]) across(m *machine, all *ranges, dst []T) []T {
	lanes := len(dst)
	run, room, live := fill(take[T](m, lanes), r.identity), take[T](m, lanes), m.masks.take(lanes)
	variable := m.ints.take(max(len(all.starts), len(all.steps)))
	fill(dst, r.identity)
	for n := int64(0); n < all.longest && m.err == nil; n++ {
		for lane := range variable {
			variable[lane] = at(all.starts, lane) + n*at(all.steps, lane)
		}
		m.setVariable(r.level, variable)
		if n < all.shortest {
			r.combine(run, run, spread(r.term(m, nil, room), room))
		} else {
			r.combine(run, run, r.someTerms(m, all.lengths, n, live, room))
		}
		if (n+1)%contents.Block == 0 || n+1 == all.longest {
			r.combine(dst, dst, run)
			fill(run, r.identity)
		}
	}
	return dst
}

// someTerms returns term n of the ranges that have one, and the identity for the rest.
func (r *rangeReduction[T]) someTerms(m *machine, lengths []int64, n int64, live []bool, room []T) []T {
	for lane, length := range lengths {
		live[lane] = n < length
	}
	for lane, term := range spread(r.term(m, live, room), room) {
		if !live[lane] {
			term = r.identity
		}
		room[lane] = term
	}
	return room
}

func (r *rangeReduction[T]) along(m *machine, all *ranges, inputs [][]int64, dst []T) []T {
	outer := m.frame
	defer func() { m.frame = outer }()
	// The last result is remembered with its inputs, since a long row spans several blocks.
	last := bankOf[T](m).keep(r.slot)
	last.key, last.room = resized(last.key, len(inputs)), resized(last.room, 1)
	for lane := range dst {
		if active(all.isNew, lane) && m.err == nil && (rekey(last.key, inputs, lane) || last.version != m.started) {
			m.pin(&outer, r.level, lane, r.site.uses)
			last.room[0] = r.overRange(m, at(all.starts, lane), at(all.steps, lane), all.lengths[lane])
			last.version = m.started
			if m.err != nil {
				last.version = 0
			}
		}
		dst[lane] = last.room[0]
	}
	if all.newLanes == 1 {
		return single(dst, last.room[0])
	}
	return dst
}

// rekey sets key to a lane's inputs, and reports whether that changed it.
func rekey(key []int64, inputs [][]int64, lane int) (changed bool) {
	for n, input := range inputs {
		if v := at(input, lane); v != key[n] {
			key[n], changed = v, true
		}
	}
	return changed
}

// pin fixes the levels below level at what they are in one of outer's lanes.
func (m *machine) pin(outer *frame, level, lane int, uses varying) {
	if outer.laneLevel == 0 {
		m.pinned = lane
	}
	m.laneLevel, m.versions[0] = level, m.tick()
	for below := 1; below < level; below++ {
		if uses&variableAt(below) != 0 {
			values := outer.variables[below]
			m.setVariable(below, values[min(lane, len(values)-1):][:1])
		}
	}
}

func (r *rangeReduction[T]) overRange(m *machine, start, step, length int64) T {
	if r.site.uses == 0 && length > contents.Block && m.bound != nil {
		return r.inParallel(m, length, func(worker *machine, dst []T) []T {
			worker.laneLevel = r.level
			return r.terms(worker, start+worker.first*step, step, dst)
		})
	}
	total := r.identity
	for done := int64(0); done < length && m.err == nil; done += contents.Block {
		before := m.mark()
		room := take[T](m, int(min(length-done, contents.Block)))
		room[0] = r.fold(r.identity, spread(r.terms(m, start+done*step, step, room), room))
		total = r.fold(total, room[:1])
		m.release(before)
	}
	return total
}

// terms evaluates the term for consecutive values of the variable, one in each lane.
func (r *rangeReduction[T]) terms(m *machine, first, step int64, dst []T) []T {
	m.setVariable(r.level, sequence(m.ints.take(len(dst)), first, step))
	return r.term(m, nil, dst)
}
