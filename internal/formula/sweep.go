package formula

import (
	"runtime"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
)

// box is a part of an array: an interval on each axis.
type box []interval

type interval struct{ first, count int64 }

func wholeBox(shape dtype.Shape) box {
	b := make(box, len(shape))
	for axis, extent := range shape {
		b[axis].count = extent
	}
	return b
}

// on returns the box's intervals on some of its axes.
func (b box) on(axes []int) box {
	part := make(box, len(axes))
	for n, axis := range axes {
		part[n] = b[axis]
	}
	return part
}

func (b box) count() int64 {
	count := int64(1)
	for _, side := range b {
		count *= side.count
	}
	return count
}

// flat returns where the box's element n lies in an array of this shape.
func (b box) flat(shape dtype.Shape, n int64) (index int64) {
	stride := int64(1)
	for axis := len(b) - 1; axis >= 0; axis-- {
		index += (b[axis].first + n%b[axis].count) * stride
		n, stride = n/b[axis].count, stride*shape[axis]
	}
	return index
}

// sweep evaluates a formula over a box on all cores, and hands on its values a row at a time, or for long rows a run
// of contents.Block at a time. A row is what the box's last axes hold, and has no gaps.
type sweep[T lane] struct {
	bound  *Bound
	box    box
	length int64 // of a row
	visit  func(row, column int64, values []T)
	// inspect, if it is not nil, sees all values too, in pieces that are not cut at the end of a row.
	inspect func(values []T)
	// instead, if it is not nil, stands in for the values at and near those that cannot be evaluated.
	instead *T
}

func (s sweep[T]) run() bool {
	shape, count := s.bound.program.over, s.box.count()
	rows, runsPerRow, rowsPerTask := count/s.length, (s.length+contents.Block-1)/contents.Block, int64(1)
	if runsPerRow == 1 && s.box.flat(shape, count-1)-s.box.flat(shape, 0) == count-1 {
		rowsPerTask = max(min(contents.Block/s.length, rows/int64(4*runtime.GOMAXPROCS(0))), 1)
	}
	task := func(n int64) (row, column, first, lanes int64) {
		row, column = n/runsPerRow*rowsPerTask, n%runsPerRow*contents.Block
		return row, column, s.box.flat(shape, row*s.length) + column, min(min(rows-row, rowsPerTask)*s.length-column, contents.Block)
	}
	return contents.Tasks((rows+rowsPerTask-1)/rowsPerTask*runsPerRow, func(tasks contents.Span) error {
		_, _, start, _ := task(tasks.First)
		_, _, last, lanes := task(tasks.End - 1)
		m := startMachine(s.bound, contents.Span{First: start, End: last + lanes})
		defer m.stop()
		m.sweeps = true
		for n := tasks.First; n < tasks.End; n++ {
			row, column, first, lanes := task(n)
			values, err := s.evaluate(m, first, int(lanes))
			if err != nil {
				return err
			}
			if s.inspect != nil {
				s.inspect(values)
			}
			for ; len(values) > 0; row++ {
				part := values[:min(int64(len(values)), s.length)]
				s.visit(row, column, part)
				values = values[len(part):]
			}
		}
		return nil
	}) == nil
}

func (s sweep[T]) evaluate(m *machine, first int64, n int) ([]T, error) {
	const fewest = 16 // lanes that are worth telling apart
	m.beginBlock(first, n)
	values := evaluateRoot[T](m, s.bound.program.root, nil)
	if _, isFault := m.err.(*fault); !isFault || s.instead == nil { //nolint:errorlint // a fault is never wrapped
		return values, m.err
	}
	values = fill(make([]T, n), *s.instead)
	for done := 0; done < n && n > fewest; done += (n + 1) / 2 {
		half, err := s.evaluate(m, first+int64(done), min((n+1)/2, n-done))
		if err != nil {
			return nil, err
		}
		copy(values[done:], half)
	}
	return values, nil
}

// tabulate returns a formula's values over a box that has no gaps.
func tabulate[T lane](b *Bound, over box) ([]T, bool) {
	const longRow = 64 * contents.Block
	values := contents.Make[T](over.count())
	length := int64(1) // few values may each be costly, and are then worth sharing out one by one
	if len(values) > longRow {
		length = over.count()
	}
	return values, sweep[T]{bound: b, box: over, length: length, visit: func(row, column int64, part []T) {
		copy(values[row*length+column:], part)
	}}.run()
}
