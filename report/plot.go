package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/play/bench"
)

// The frame of a plot within its SVG, in pixels.
const (
	plotLeft, plotRight = 72, 620
	plotTop, plotBottom = 12, 200
	plotInset           = 24 // before the first column and after the last
)

const (
	mostPlotColumns = 200
	mostColumnTicks = 8
	longestTick     = 10 // characters
	logAbove        = 20 // the ratio of the longest time to the shortest
)

// seriesColours stay apart for colour-blind readers, on a light page and on a dark one.
var seriesColours = [...]string{"#3b82d6", "#e08a00", "#00a07a", "#c76aa5", "#56b4e9", "#d5500a", "#8a70e0", "#8a8f98"}

// plot shows the median over a matrix's last param, with a line for each combination of the others.
type plot struct {
	XName, SeriesName string
	IsLog             bool
	XTicks, YTicks    []tick
	Series            []series
	LeftOut           int // series
}

type tick struct {
	At    float64
	Label string
}

type series struct {
	Name, Colour   string
	Points, Before []point // Before is the baseline
}

type point struct {
	X, Y  float64
	Label string
}

// Line is the series as an SVG polyline's points.
func (s series) Line() string { return polyline(s.Points) }

// LineBefore is Line for the baseline.
func (s series) LineBefore() string { return polyline(s.Before) }

func polyline(points []point) string {
	var text strings.Builder
	for _, p := range points {
		fmt.Fprintf(&text, "%g,%g ", p.X, p.Y)
	}
	return text.String()
}

// isPlottable leaves out times that no device gives, which would take the scale with them.
func isPlottable(seconds float64) bool { return seconds >= 1e-12 && seconds <= 1e9 }

// newPlot takes a row for each of the table's cells. It returns nil where there is no line to draw.
func newPlot(table *benchTable, rows []benchRow) *plot {
	columns := table.columns.values
	if len(columns) < 2 || len(columns) > mostPlotColumns {
		return nil
	}
	p := &plot{XName: table.columnParam, SeriesName: table.rowParams, LeftOut: max(len(table.rows.values)-len(seriesColours), 0)}
	x := func(column int) float64 {
		return math.Round(plotLeft + plotInset + float64(column)*(plotRight-plotLeft-2*plotInset)/float64(len(columns)-1))
	}
	var times []float64
	add := func(points *[]point, column int, label string, seconds float64) {
		if isPlottable(seconds) {
			*points, times = append(*points, point{x(column), seconds, label + ": " + bench.WithUnit(seconds, "s")}), append(times, seconds)
		}
	}
	for row, name := range table.rows.values[:len(table.rows.values)-p.LeftOut] {
		s := series{Name: name, Colour: seriesColours[row]}
		for column := range columns {
			if n, ok := table.cellAt[[2]int{row, column}]; ok {
				add(&s.Points, column, rows[n].Label, rows[n].MedianSeconds)
				if change := rows[n].Change; change != nil && change.Base != nil {
					add(&s.Before, column, rows[n].Label+" in the baseline", change.Base.Median)
				}
			}
		}
		p.Series = append(p.Series, s)
	}
	if times == nil {
		return nil
	}
	y := p.scale(slices.Min(times), slices.Max(times))
	for _, s := range p.Series {
		for _, points := range [][]point{s.Points, s.Before} {
			for n := range points {
				points[n].Y = y(points[n].Y)
			}
		}
	}
	for column := 0; column < len(columns); column += (len(columns)-1)/mostColumnTicks + 1 {
		p.XTicks = append(p.XTicks, tick{x(column), shorten(columns[column], longestTick)})
	}
	return p
}

// scale sets the ticks of the time axis, and returns the height of a time on it.
func (p *plot) scale(least, most float64) func(seconds float64) float64 {
	p.IsLog = most > logAbove*least
	along, back := func(v float64) float64 { return v }, func(v float64) float64 { return v }
	low, step := 0.0, roundStep(most/4)
	if p.IsLog {
		along, back = math.Log10, func(v float64) float64 { return math.Pow10(int(v)) }
		low = math.Floor(along(least))
		step = math.Ceil((along(most) - low) / 6)
	}
	steps := math.Ceil((along(most) - low) / step)
	height := func(v float64) float64 { return math.Round(plotBottom - (v-low)/(steps*step)*(plotBottom-plotTop)) }
	for n := range int(steps) + 1 {
		v := low + float64(n)*step
		p.YTicks = append(p.YTicks, tick{height(v), bench.WithUnit(back(v), "s")})
	}
	return func(seconds float64) float64 { return height(along(seconds)) }
}

// roundStep is the least of 1, 2 and 5 times a power of ten that is not below v.
func roundStep(v float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(v))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= v {
			return factor * power
		}
	}
	return 10 * power
}
