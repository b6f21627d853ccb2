package contents

import (
	"bytes"
	"cmp"
	"sync"
)

// Difference tells of the elements whose bytes differ between two arrays.
type Difference struct {
	Count int64
	First int64 // the lowest index, if there is any
}

// Differences compares two arrays of one type and size.
func Differences(a, b *Array) (Difference, error) {
	total, size := Difference{First: a.Shape.Count()}, a.Type.Size
	var merging sync.Mutex
	err := Parallel(a.Shape.Count(), func(span Span) error {
		left, right := a.Source.Open(span), b.Source.Open(span)
		defer left.Close()
		defer right.Close()
		for first, n := range span.Blocks() {
			x, errX := left.Read(first, n)
			y, errY := right.Read(first, n)
			if err := cmp.Or(errX, errY); err != nil {
				return err
			}
			if bytes.Equal(x, y) {
				continue
			}
			merging.Lock()
			for k := range n {
				if !bytes.Equal(x[k*size:][:size], y[k*size:][:size]) {
					total = Difference{total.Count + 1, min(total.First, first+int64(k))}
				}
			}
			merging.Unlock()
		}
		return nil
	})
	return total, err
}
