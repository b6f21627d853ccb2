package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/gpujob/gpujob/result"
)

// The sizes of a mismatch picture, in pixels.
const (
	stripWidth, stripHeight = 512, 40
	mapSide, narrowestMap   = 256, 48
)

// shades are the opacities of cells in which up to a third, up to two thirds, nearly all and all elements are wrong.
// The lightest is strong enough for one mismatch in a million to show.
var shades = [...]float64{0.55, 0.7, 0.85, 1}

// mismatchPicture shows where in an array the mismatches lie.
type mismatchPicture struct {
	*result.MismatchMap
	Width, Height       int
	LastRow, LastColumn string
	Layers              []layer
	Caption             string
}

// layer is all the cells of one shade, as an SVG path in units of cells.
type layer struct {
	Opacity float64
	Path    string
}

// newMismatchPicture returns nil for a check that has no map, or one whose sizes do not agree.
func newMismatchPicture(check *result.Check) *mismatchPicture {
	m := check.Map
	if m == nil || m.Rows < 1 || m.Columns < 1 || m.RowsPerCell < 1 || m.ColumnsPerCell < 1 ||
		len(m.Mismatches)%m.Rows != 0 || len(m.Mismatches)/m.Rows != m.Columns {
		return nil
	}
	rows, columns := 1.0, 1.0 // floats cannot overflow into nonsense
	for _, extent := range check.Shape {
		rows, columns = rows*columns, float64(extent)
	}
	p := &mismatchPicture{MismatchMap: m, Width: stripWidth, Height: stripHeight, LastColumn: fmt.Sprintf("%.0f", columns-1)}
	p.Caption = "Where they lie, by index"
	if m.Rows > 1 {
		longer := max(m.Rows, m.Columns)
		p.Width, p.Height = max(mapSide*m.Columns/longer, narrowestMap), max(mapSide*m.Rows/longer, narrowestMap)
		p.LastRow, p.Caption = fmt.Sprintf("%.0f", rows-1), "Where they lie, by row and column"
		if len(check.Shape) > 2 {
			p.Caption += ", with the leading axes stacked"
		}
		if m.RowsPerCell > 1 || m.ColumnsPerCell > 1 {
			p.Caption += fmt.Sprintf("; a cell is %d×%d elements", m.RowsPerCell, m.ColumnsPerCell)
		}
	} else if m.ColumnsPerCell > 1 {
		p.Caption += fmt.Sprintf("; a cell is %d elements", m.ColumnsPerCell)
	}
	if check.Sampled {
		p.Caption += "; only a sample was checked"
	}
	p.Layers = layers(m, rows, columns)
	return p
}

func layers(m *result.MismatchMap, rows, columns float64) []layer {
	// The cells of the last row and column may hold fewer elements than the rest.
	span := func(cell int, perCell int64, extent float64) float64 {
		return max(min(float64(perCell), extent-float64(cell)*float64(perCell)), 1)
	}
	shade := func(row, column int) int {
		wrong := float64(m.Mismatches[row*m.Columns+column])
		if wrong <= 0 {
			return -1
		}
		fraction := wrong / (span(row, m.RowsPerCell, rows) * span(column, m.ColumnsPerCell, columns))
		return max(int(min(fraction, 1)*float64(len(shades)-1)), 0)
	}
	var paths [len(shades)]strings.Builder
	for row := range m.Rows {
		for start, end := 0, 1; start < m.Columns; start, end = end, end+1 {
			level := shade(row, start)
			for end < m.Columns && shade(row, end) == level {
				end++
			}
			if level >= 0 {
				fmt.Fprintf(&paths[level], "M%d %dh%dv1H%dz", start, row, end-start, start)
			}
		}
	}
	var all []layer
	for level := range paths {
		if paths[level].Len() > 0 {
			all = append(all, layer{shades[level], paths[level].String()})
		}
	}
	return all
}

// errorBar counts the mismatches whose absolute error is in one range.
type errorBar struct {
	Range   string
	Count   int64
	Percent float64 // of the longest bar
}

const (
	mostErrorBars               = 10
	lowestDecade, highestDecade = -324, 308 // of a float64
)

// errorBars is a histogram over powers of ten, several to a bar where they are many.
func errorBars(check *result.Check) []errorBar {
	if len(check.Errors) == 0 {
		return nil
	}
	exponent := func(d result.ErrorDecade) int { return min(max(d.Exponent, lowestDecade), highestDecade) }
	low, high := highestDecade, lowestDecade
	for _, decade := range check.Errors {
		low, high = min(low, exponent(decade)), max(high, exponent(decade))
	}
	width := (high-low)/mostErrorBars + 1
	bars := make([]errorBar, (high-low)/width+1)
	for n := range bars {
		bars[n].Range = powerOfTen(low+n*width) + " to " + powerOfTen(low+(n+1)*width)
	}
	rest := check.Mismatches
	for _, decade := range check.Errors {
		bars[(exponent(decade)-low)/width].Count += decade.Count
		rest -= decade.Count
	}
	if rest > 0 {
		bars = append(bars, errorBar{Range: "NaN, unwritten or other", Count: rest})
	}
	var longest int64 = 1
	for _, bar := range bars {
		longest = max(longest, bar.Count)
	}
	for n, bar := range bars {
		if bar.Count > 0 {
			bars[n].Percent = math.Ceil(100 * float64(bar.Count) / float64(longest))
		}
	}
	return bars
}

func powerOfTen(exponent int) string {
	if exponent >= -2 && exponent <= 3 {
		return fmt.Sprint(math.Pow10(exponent))
	}
	return fmt.Sprintf("1e%d", exponent)
}
