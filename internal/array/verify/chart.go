package verify

import (
	"math"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/result"
)

const (
	stripCells = 256
	mapSide    = 64

	lowestDecade, highestDecade = -324, 308 // of a float64
)

// chart is where the mismatches lie and how large they are.
type chart struct {
	result.MismatchMap
	rowLength int64
	decades   [highestDecade - lowestDecade + 1]int64

	// Neighbouring mismatches mostly share a cell and a decade, so the last of each is kept.
	cell, decade           int
	cellEnd                int64
	decadeStart, decadeEnd float64
}

func newChart(shape dtype.Shape) *chart {
	c := &chart{rowLength: 1}
	if len(shape) > 0 {
		c.rowLength = shape[len(shape)-1]
	}
	rows, mostColumns := shape.Count()/c.rowLength, int64(mapSide)
	if rows == 1 {
		mostColumns = stripCells
	}
	c.RowsPerCell, c.ColumnsPerCell = divideUp(rows, mapSide), divideUp(c.rowLength, mostColumns)
	c.Rows, c.Columns = int(divideUp(rows, c.RowsPerCell)), int(divideUp(c.rowLength, c.ColumnsPerCell))
	c.Mismatches = make([]int64, c.Rows*c.Columns)
	return c
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }

// add counts a mismatch that follows those already added.
func (c *chart) add(index int64, distance float64) {
	if index >= c.cellEnd {
		row, column := index/c.rowLength, index%c.rowLength/c.ColumnsPerCell
		c.cell = int(row/c.RowsPerCell)*c.Columns + int(column)
		c.cellEnd = row*c.rowLength + min((column+1)*c.ColumnsPerCell, c.rowLength)
	}
	c.Mismatches[c.cell]++
	if distance == 0 {
		return
	}
	if distance < c.decadeStart || distance >= c.decadeEnd {
		c.decade = decadeOf(min(distance, math.MaxFloat64))
		c.decadeStart, c.decadeEnd = math.Pow10(c.decade), math.Pow10(c.decade+1)
	}
	c.decades[c.decade-lowestDecade]++
}

// decadeOf is the floor of log10, which math.Log10 misses by one at some powers of ten.
func decadeOf(v float64) int {
	_, exponent := math.Frexp(v)
	decade := int(math.Floor(float64(exponent-1) * (math.Ln2 / math.Ln10)))
	if v >= math.Pow10(decade+1) {
		decade++
	}
	return decade
}

func (c *chart) merge(other *chart) {
	for n, count := range other.Mismatches {
		c.Mismatches[n] += count
	}
	for n, count := range other.decades {
		c.decades[n] += count
	}
}

func (c *chart) errorDecades() []result.ErrorDecade {
	var decades []result.ErrorDecade
	for n, count := range c.decades {
		if count > 0 {
			decades = append(decades, result.ErrorDecade{Exponent: n + lowestDecade, Count: count})
		}
	}
	return decades
}
