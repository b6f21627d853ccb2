package verify

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
)

// sort replaces the trial's sides with their selected elements in sorted order.
func (t *trial) sort() error {
	before, err := t.selection.census(t.shape.Count())
	if err != nil {
		return err
	}
	c, count := t.comparison, before[len(before)-1]
	// Both sides are held, and each needs as much again, or an index, to be sorted.
	if err := contents.CheckRoom(2 * count * int64(3*c.size+wideSize)); err != nil {
		return err
	}
	actual, err := t.gather(t.actual, before)
	if err != nil {
		return err
	}
	expected, err := t.gather(t.expected, before)
	if err != nil {
		return err
	}
	var sorting sync.WaitGroup
	sorting.Go(func() { c.sort(actual) })
	c.sort(expected)
	sorting.Wait()
	if len(c.leaves) > 1 && c.tolerance != (tolerance{}) {
		c.pairUp(actual, expected)
	}
	t.shape, t.selection, t.sorted = dtype.Shape{count}, selection{}, true
	element := &dtype.Type{Size: c.size}
	t.actual = plainSide(contents.Held(element, t.shape, actual).Source)
	t.expected = plainSide(contents.Held(element, t.shape, expected).Source)
	return nil
}

// gather packs a side's selected elements. before is the selection's census.
func (t *trial) gather(from side, before []int64) ([]byte, error) {
	size := t.comparison.size
	packed := make([]byte, before[len(before)-1]*int64(size))
	return packed, contents.Parallel(t.shape.Count(), func(span contents.Span) error {
		selector, reader := t.selection.open(span), from(span)
		defer selector.close()
		defer reader.Close()
		to := packed[before[span.First/contents.Block]*int64(size):]
		for first, n := range span.Blocks() {
			wanted, _, err := selector.wanted(first, n)
			if err != nil {
				return err
			}
			elements, err := reader.ReadWanted(first, n, wanted)
			if err != nil {
				return err
			}
			if wanted == nil {
				to = to[copy(to, elements):]
			}
			for k, selected := range wanted {
				if selected {
					to = to[copy(to, elements[k*size:][:size]):]
				}
			}
		}
		return nil
	})
}

func (c *comparison) sort(elements []byte) {
	switch kind := c.leaves[0].Kind; {
	case kind.Size() != c.size:
		c.sortStructs(elements)
	case c.size <= 4:
		sortScalars[uint32](elements, kind)
	default:
		sortScalars[uint64](elements, kind)
	}
}

// order maps a kind's bit patterns, one to one, to unsigned keys that sort as their values do.
type order struct {
	sign, all uint64
	float     bool
}

func orderOf(kind dtype.Kind) order {
	o := order{all: math.MaxUint64 >> (64 - 8*kind.Size()), float: kind.IsFloat() && kind.SignBit() != 0}
	if o.float || kind.IsSigned() {
		o.sign = o.all/2 + 1
	}
	return o
}

func (o order) key(code uint64) uint64 {
	if o.float && code&o.sign != 0 {
		return ^code & o.all
	}
	return (code ^ o.sign) & o.all
}

func (o order) code(key uint64) uint64 {
	if o.float && key&o.sign == 0 {
		return ^key & o.all
	}
	return key ^ o.sign
}

// sortScalars puts NaNs last, whatever their sign, so that they meet those of the other side.
func sortScalars[Key uint32 | uint64](elements []byte, kind dtype.Kind) {
	size, o := kind.Size(), orderOf(kind)
	keys := make([]Key, len(elements)/size)
	numbers, nans := 0, len(keys)
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	for part := range slices.Chunk(elements, size*contents.Block) {
		codes, floats := b.actualCodes[:len(part)/size], b.actualFloats[:len(part)/size]
		kind.LoadInts(codes, part, size)
		if o.float {
			kind.LoadFloats(floats, part, size)
		}
		for k, code := range codes {
			if o.float && math.IsNaN(floats[k]) {
				nans--
				keys[nans] = Key(o.key(uint64(code)))
			} else {
				keys[numbers] = Key(o.key(uint64(code)))
				numbers++
			}
		}
	}
	radixSort(keys[:numbers], size)
	radixSort(keys[numbers:], size)
	for part := range slices.Chunk(keys, contents.Block) {
		for k, key := range part {
			b.actualCodes[k] = int64(o.code(uint64(key)))
		}
		kind.Unsigned().StoreInts(elements, b.actualCodes[:len(part)], size)
		elements = elements[len(part)*size:]
	}
}

// radixSort sorts keys of size bytes, in time that grows no faster than their number.
func radixSort[Key uint32 | uint64](keys []Key, size int) {
	from, to := keys, make([]Key, len(keys))
	for shift := 0; shift < 8*size; shift += 8 {
		var starts [256]int
		for _, key := range from {
			starts[byte(key>>shift)]++
		}
		next := 0
		for digit, count := range starts {
			starts[digit], next = next, next+count
		}
		for _, key := range from {
			to[starts[byte(key>>shift)]] = key
			starts[byte(key>>shift)]++
		}
		from, to = to, from
	}
	copy(keys, from)
}

// sortStructs sorts by the named leaves: integers first, since rounding cannot disturb their order.
func (c *comparison) sortStructs(elements []byte) {
	integers := slices.DeleteFunc(slices.Clone(c.leaves), func(l leaf) bool { return l.Kind.IsFloat() })
	floats := slices.DeleteFunc(slices.Clone(c.leaves), func(l leaf) bool { return !l.Kind.IsFloat() })
	leaves, unsorted := append(integers, floats...), slices.Clone(elements)
	offsets := make([]int, len(elements)/c.size)
	for n := range offsets {
		offsets[n] = n * c.size
	}
	slices.SortFunc(offsets, func(a, b int) int {
		for n := range leaves {
			l := &leaves[n]
			if sign := cmp.Compare(c.leafKey(l, unsorted[a:]), c.leafKey(l, unsorted[b:])); sign != 0 {
				return sign
			}
		}
		return cmp.Compare(a, b)
	})
	for n, offset := range offsets {
		copy(elements[n*c.size:], unsorted[offset:][:c.size])
	}
}

// leafKey is the same for values that match exactly, so that a later leaf decides between them.
func (c *comparison) leafKey(l *leaf, element []byte) uint64 {
	code := codeAt(l.Kind, element[l.Offset:])
	if l.Kind.IsFloat() && !c.bits {
		switch value := l.Kind.FromBits(code).Float(); {
		case math.IsNaN(value):
			return math.MaxUint64
		case value == 0:
			code = 0
		}
	}
	return orderOf(l.Kind).key(code)
}

// pairUp mends what rounding does to sorted structs: two whose first fields are nearly equal may have changed
// places. It gives up once many elements have no partner nearby, which keeps a failure quick.
func (c *comparison) pairUp(actual, expected []byte) {
	const reach, mostAlone = 4096, 64
	at := func(elements []byte, n int) []byte { return elements[n*c.size:][:c.size] }
	var unpaired []int
	for n := range len(actual) / c.size {
		if !c.matches(int64(n), at(actual, n), at(expected, n)) {
			unpaired = append(unpaired, n)
		}
	}
	spare, alone := make([]byte, c.size), 0
	for ; len(unpaired) > 0 && alone < mostAlone; unpaired = unpaired[1:] {
		n, nearby := unpaired[0], unpaired[:min(reach, len(unpaired))]
		found := slices.IndexFunc(nearby, func(m int) bool { return c.matches(int64(n), at(actual, m), at(expected, n)) })
		if found < 0 {
			alone++
			continue
		}
		copy(spare, at(actual, n))
		copy(at(actual, n), at(actual, nearby[found]))
		copy(at(actual, nearby[found]), spare)
	}
}
