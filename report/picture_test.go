package report

import (
	"slices"
	"testing"

	"github.com/gpujob/gpujob/internal/play/bench"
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
	for slowdown, want := range map[float64]bench.Verdict{1.2: bench.Slower, 1.01: bench.Same, 0.8: bench.Faster} {
		before := sweep(1)[1:]
		for n := range before {
			before[n].File = "another/checkout/saxpy.yaml"
		}
		figures, _ := benchFigures(&result.Report{Jobs: sweep(slowdown)}, newBaseline(concluded(before...), concluded(sweep(slowdown)...)))
		figure := figures[0]
		verdicts := make([]bench.Verdict, len(figure.Rows))
		for _, row := range figure.Rows {
			verdicts[row.Job] = row.Change.Verdict
		}
		if !slices.Equal(verdicts, []bench.Verdict{bench.New, bench.Same, bench.Same, want, want, want}) || !figure.Rows[0].IsFastest {
			t.Errorf("at %g times the time, the verdicts are %q", slowdown, verdicts)
		}
		doubles := figure.Plot.Series[1]
		if isAbove := doubles.Points[2].Y < doubles.Before[2].Y; slowdown != 1.01 && isAbove != (want == bench.Slower) {
			t.Errorf("at %g times the time, the plot has %v against %v", slowdown, doubles.Points, doubles.Before)
		}
	}
}

func TestUnequalTwinsAreNoSlowerThanThemselves(t *testing.T) {
	jobs := []result.Job{timed(passing("a", gpu(0)), 1e-3), timed(passing("a", gpu(1)), 2e-3)}
	if _, singles := benchFigures(&result.Report{Jobs: jobs}, newBaseline(concluded(jobs...), concluded(jobs...))); len(singles.Rows) != 2 || singles.Slower != 0 {
		t.Errorf("against itself, a run has the rows %+v", singles.Rows)
	}
}

func TestPassNote(t *testing.T) {
	other := gpu(0)
	other.Name = "another"
	for n, c := range []struct {
		earlier []result.Job
		want    string
	}{
		{[]result.Job{passing("a", gpu(1))}, "passed in the baseline"},
		{[]result.Job{passing("a", gpu(0)), failing("a", gpu(1))}, "passed in the baseline"},
		{[]result.Job{passing("a", other)}, "passed in the baseline, on another model"},
		{[]result.Job{failing("a", gpu(0)), passing("a", gpu(1))}, ""},
		{[]result.Job{passing("a", gpu(0)), failing("a", gpu(0))}, ""},
		{[]result.Job{skipped("a", gpu(0))}, ""},
		{[]result.Job{passing("b", gpu(0))}, ""},
	} {
		now := concluded(failing("a", gpu(0)))
		if got := newBaseline(concluded(c.earlier...), now).passNote(&now.Jobs[0]); got != c.want {
			t.Errorf("case %d: got %q, want %q", n, got, c.want)
		}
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
