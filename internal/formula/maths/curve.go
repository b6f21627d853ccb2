package maths

import "sync"

// curveSteps is the number of a curve's rows for each unit of x.
const curveSteps = 64

// curve is a smooth function from 0 to end, as a table of its Taylor polynomials. They come from its differential
// equation, which is followed from one end to the other in wide arithmetic.
type curve struct {
	end       int
	backwards bool
	start     wide // the value at 0, or if backwards at end
	// derivative gives coefficient n of the derivative's series at x, from the function's own c[0] to c[n].
	derivative func(x float64, c []wide, n int) wide

	once sync.Once
	rows []curveRow
}

type curveRow struct {
	value, slope wide
	higher       [7]float64
}

func (f *curve) fill() {
	f.rows = make([]curveRow, f.end*curveSteps+1)
	index, direction := 0, 1
	if f.backwards {
		index, direction = len(f.rows)-1, -1
	}
	for c := [15]wide{f.start}; 0 <= index && index < len(f.rows); index += direction {
		for n := range len(c) - 1 {
			c[n+1] = f.derivative(float64(index)/curveSteps, c[:], n).over(widen(float64(n + 1)))
		}
		row := &f.rows[index]
		row.value, row.slope = c[0], c[1]
		for n := range row.higher {
			row.higher[n] = c[n+2].high
		}
		for n := len(c) - 2; n >= 0; n-- {
			c[n] = c[n].plus(c[n+1].by(float64(direction) / curveSteps))
		}
	}
}

// at has 59 bits or more. The result is not normalised.
func (f *curve) at(x float64) wide {
	f.once.Do(f.fill)
	k, index := nearest(x, curveSteps)
	row, h := &f.rows[index], mulAdd(k, -1./curveSteps, x)
	c, square, y := &row.higher, h*h, line(row.value.high, row.slope.high, h)
	late := mulAdd(square, c[6], mulAdd(h, c[5], c[4]))
	curvature := mulAdd(square, mulAdd(square, late, mulAdd(h, c[3], c[2])), mulAdd(h, c[1], c[0]))
	return wide{y.high, mulAdd(square, curvature, y.low+mulAdd(h, row.slope.low, row.value.low))}
}
