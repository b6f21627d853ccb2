package device

import "iter"

// Rows yields the slice and the row of each of a box's rows.
func (b Box) Rows() iter.Seq2[int64, int64] {
	return func(yield func(z, y int64) bool) {
		for z := range b.Depth {
			for y := range b.Height {
				if !yield(z, y) {
					return
				}
			}
		}
	}
}

// Row returns the start of a row of a box in linear memory.
func (p Place) Row(z, y int64) Pointer { return p.Start + Pointer((z*p.Rows+y)*p.Pitch) }

// Apply writes the pattern over some bytes.
func (f *Fill) Apply(row []byte) {
	for n := range f.Size {
		row[n] = byte(f.Pattern >> (8 * n))
	}
	for done := f.Size; done < len(row); done *= 2 {
		copy(row[done:], row[:done])
	}
}
