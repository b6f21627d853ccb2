package verify

import (
	"encoding/binary"
	"fmt"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

// leaf is a scalar of an element that a rule looks at. Its codes are what Kind.LoadInts gives: an integer's value, or
// a float's bit pattern.
type leaf struct {
	dtype.Leaf
	given   int     // its offset in the type that the expected values are given in
	poison  int64   // the code of an unwritten one; that of a one-byte integer depends on its place
	pattern *[]byte // what an unwritten array repeats
	named   []bool  // for each element, where a list of structs names this leaf in only some
}

// noPoison is the code of no one-byte float.
const noPoison = -1

func leavesOf(t *dtype.Type) []leaf {
	pattern := t.Poison()
	leaves := make([]leaf, 0, t.LeafCount())
	for _, l := range t.Leaves() {
		leaves = append(leaves, leaf{Leaf: l, given: l.Offset, poison: int64(codeAt(l.Kind, pattern[l.Offset:])), pattern: &pattern})
	}
	return leaves
}

func codeAt(kind dtype.Kind, from []byte) uint64 { return kind.Unsigned().Load(from).Bits }

// floatPoison is the code that fails a float.
func (l *leaf) floatPoison(initialised bool) int64 {
	if initialised && l.Kind.Size() == 1 {
		return noPoison
	}
	return l.poison
}

// looksUnwritten reports whether the wrong integer or bool at b's place k is poison, as far as that can be told.
// One byte says too little, so a one-byte integer needs poison beside it as well.
func (l *leaf) looksUnwritten(b *block, elements []byte, k int, code int64, initialised bool) bool {
	switch size := l.Kind.Size(); {
	case size >= 4:
		return code == l.poison
	case initialised:
		return false
	case size == 2:
		return code == l.poison
	}
	stride, pattern := len(elements)/b.n, *l.pattern
	isPoison := func(at int) bool {
		return at >= 0 && at < len(elements) && elements[at] == pattern[(int(b.first&1)*stride+at)%len(pattern)]
	}
	at := k*stride + l.Offset
	return isPoison(at) && (l.Kind == dtype.Bool || isPoison(at-1) || isPoison(at+1))
}

// isPlain reports whether packed scalars of this leaf's kind are free of poison, and of bools other than 0 and 1.
// It may say no when unsure.
func (l *leaf) isPlain(packed []byte) bool {
	const bytesAtOnce = 32
	width := uint(8 * l.Kind.Size())
	lows := ^uint64(0) / (^uint64(0) >> (64 - width)) // the lowest bit of each scalar in a word
	poison := uint64(l.poison) * lows
	found, little := uint64(0), binary.LittleEndian
	if l.Kind == dtype.Bool {
		for ; len(packed) >= 8; packed = packed[8:] {
			found |= little.Uint64(packed)
		}
		for _, last := range packed {
			found |= uint64(last)
		}
		return found&^lows == 0
	}
	// Subtracting 1 from each scalar of word^poison sets the top bit of one that was 0.
	for ; len(packed) >= bytesAtOnce; packed = packed[bytesAtOnce:] {
		a, b := little.Uint64(packed)^poison, little.Uint64(packed[8:])^poison
		c, d := little.Uint64(packed[16:])^poison, little.Uint64(packed[24:])^poison
		found |= (a-lows)&^a | (b-lows)&^b | (c-lows)&^c | (d-lows)&^d
	}
	for ; len(packed) > 0; packed = packed[width/8:] {
		if codeAt(l.Kind, packed) == uint64(l.poison) {
			return false
		}
	}
	return found&(lows<<(width-1)) == 0
}

// format gives the leaf's value in an element, and its bits if it is a float.
func (l *leaf) format(element []byte) (value, bits string) {
	from := element[l.Offset:]
	switch {
	case l.Kind.IsFloat():
		return l.Kind.Format(from), fmt.Sprintf("0x%0*x", 2*l.Kind.Size(), codeAt(l.Kind, from))
	case l.Kind == dtype.Ptr:
		return fmt.Sprintf("%#x", codeAt(l.Kind, from)), ""
	}
	return l.Kind.Format(from), ""
}
