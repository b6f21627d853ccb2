package report

import (
	"slices"
	"testing"

	"github.com/gpujob/gpujob/result"
)

func TestMismatchPicture(t *testing.T) {
	// 3 by 7 elements in cells of 2 by 2, so that the last row and column of cells are only half full.
	picture := newMismatchPicture(&result.Check{Shape: []int64{3, 7}, Map: &result.MismatchMap{
		Rows: 2, Columns: 4, RowsPerCell: 2, ColumnsPerCell: 2, Mismatches: []int64{1, 0, 4, 2, 0, 1, 0, 1},
	}})
	want := []layer{{shades[0], "M0 0h1v1H0z"}, {shades[1], "M1 1h1v1H1z"}, {1, "M2 0h2v1H2zM3 1h1v1H3z"}}
	if !slices.Equal(picture.Layers, want) || picture.LastRow != "2" || picture.LastColumn != "6" {
		t.Errorf("the picture is %+v, want the layers %v", picture, want)
	}
}

func TestErrorBars(t *testing.T) {
	got := errorBars(&result.Check{Mismatches: 1003, Errors: []result.ErrorDecade{{Exponent: -3, Count: 1}, {Exponent: -1, Count: 1000}}})
	want := []errorBar{{"1e-3 to 0.01", 1, 1}, {"0.01 to 0.1", 0, 0}, {"0.1 to 1", 1000, 100}, {"NaN, unwritten or other", 2, 1}}
	if !slices.Equal(got, want) {
		t.Errorf("the bars are %v, want %v", got, want)
	}
	wide := errorBars(&result.Check{Mismatches: 2, Errors: []result.ErrorDecade{{Exponent: -45, Count: 1}, {Exponent: 38, Count: 1}}})
	if len(wide) > mostErrorBars || wide[0].Count != 1 || wide[len(wide)-1].Count != 1 {
		t.Errorf("over a float's whole range the bars are %v", wide)
	}
}

func TestBenchFigureAgainstABaseline(t *testing.T) {
	for slowdown, want := range map[float64]string{1.2: slower, 1.01: same, 0.8: faster} {
		before := sweep(1)[1:]
		for n := range before {
			before[n].File = "another/checkout/saxpy.yaml"
		}
		figures, _ := benchFigures(sweep(slowdown), indexBaseline(concluded(before...)))
		figure := figures[0]
		var verdicts []string
		for _, row := range figure.Rows {
			verdicts = append(verdicts, row.Verdict)
		}
		if !slices.Equal(verdicts, []string{"", same, same, want, want, want}) || !figure.Rows[0].IsFastest {
			t.Errorf("at %g times the time, the verdicts are %q", slowdown, verdicts)
		}
		doubles := figure.Plot.Series[1]
		if isAbove := doubles.Points[2].Y < doubles.Before[2].Y; slowdown != 1.01 && isAbove != (want == slower) {
			t.Errorf("at %g times the time, the plot has %v against %v", slowdown, doubles.Points, doubles.Before)
		}
	}
}

func TestBaselinePairsEachDeviceWithItself(t *testing.T) {
	jobs := []result.Job{timed(passing("a", gpu(0)), 1e-3), timed(passing("a", gpu(1)), 2e-3)}
	if _, singles := benchFigures(jobs, indexBaseline(concluded(jobs...))); len(singles.Rows) != 2 || singles.Slower != 0 {
		t.Errorf("against itself, a run has the rows %+v", singles.Rows)
	}
}

func TestNoiseIsNoSlowdown(t *testing.T) {
	before := &result.Bench{MedianSeconds: 5, Samples: []float64{1, 2, 3, 4, 5, 5, 5, 6, 7, 8, 9}}
	after := &result.Bench{MedianSeconds: 5.5, Samples: []float64{1, 2, 3, 4, 5, 5.5, 6, 6, 7, 8, 9}}
	if isSlower(before, after) {
		t.Error("samples that overlap are called slower")
	}
}

func TestPlotScale(t *testing.T) {
	for _, c := range []struct {
		least, most float64
		ticks       []string
	}{
		{1e-5, 7e-5, []string{"0 s", "20 µs", "40 µs", "60 µs", "80 µs"}},
		{2e-6, 3e-3, []string{"1 µs", "10 µs", "100 µs", "1 ms", "10 ms"}},
	} {
		var p plot
		y := p.scale(c.least, c.most)
		var labels []string
		for _, tick := range p.YTicks {
			labels = append(labels, tick.Label)
		}
		if !slices.Equal(labels, c.ticks) || y(c.most) < plotTop || y(c.most) >= y(c.least) || y(c.least) > plotBottom {
			t.Errorf("from %g to %g the ticks are %q, and the heights %g and %g", c.least, c.most, labels, y(c.least), y(c.most))
		}
	}
}
