package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/result"
)

// mostBenchRows bounds one figure's table. The jobs' own entries have every timing.
const mostBenchRows = 100

// benchFigure shows a benchTable: a plot over the matrix, and a row for each combination.
type benchFigure struct {
	Title, Model                    string
	JobList                         string
	Plot                            *plot
	Rows                            []benchRow
	LeftOut, Slower                 int
	HasBase, HasBandwidth, HasFlops bool
	BaseModel                       string // where it is not Model
}

type benchRow struct {
	*result.Bench
	Label             string
	Job               int
	IsFastest         bool
	Percent           float64       // of the figure's longest time
	Base              *result.Bench // nil if the baseline has none
	Change, Verdict   string
	ChangeX, ChangeBy float64 // a bar from the middle of 100 pixels, which stand for half and twice the time
}

// SpreadText is the spread as a percentage.
func (r benchRow) SpreadText() string { return fmt.Sprintf("%.1f%%", 100*r.Spread) }

// PeakText is the share of the device's peak bandwidth.
func (r benchRow) PeakText() string { return fmt.Sprintf("%.0f%% of peak", 100*r.PeakShare) }

// benchFigures puts those with a slowdown first.
func benchFigures(jobs []result.Job, base baseline) []benchFigure {
	var figures []benchFigure
	for _, table := range benchTables(jobs) {
		figures = append(figures, newBenchFigure(table, jobs, base))
	}
	slices.SortStableFunc(figures, func(a, b benchFigure) int { return cmp.Compare(min(b.Slower, 1), min(a.Slower, 1)) })
	return figures
}

func newBenchFigure(table *benchTable, jobs []result.Job, base baseline) benchFigure {
	f := benchFigure{Title: table.title, Model: jobs[table.cells[0].job].Device.Name}
	var numbers []int
	longest := math.SmallestNonzeroFloat64
	for _, cell := range table.cells {
		job := &jobs[cell.job]
		row := benchRow{
			Bench: cell.bench, Job: cell.job, IsFastest: cell.bench == table.fastest && len(table.cells) > 1, Label: job.Name,
		}
		if combination, ok := strings.CutPrefix(job.Name, job.Family+"["); ok {
			row.Label = strings.TrimSuffix(combination, "]")
		}
		if before, ok := base.timing(job, cell.bench.Name); ok && cell.bench.MedianSeconds > 0 {
			row.compare(before.Bench)
			if f.HasBase = true; before.model != f.Model {
				f.BaseModel = before.model
			}
		}
		if row.Verdict == slower {
			f.Slower++
		}
		f.HasBandwidth, f.HasFlops = f.HasBandwidth || row.Bandwidth > 0, f.HasFlops || row.Flops > 0
		f.Rows, numbers, longest = append(f.Rows, row), append(numbers, cell.job), max(longest, row.MedianSeconds)
	}
	for n := range f.Rows {
		f.Rows[n].Percent = math.Ceil(100 * (max(f.Rows[n].MedianSeconds, 0) / longest))
	}
	f.JobList, f.Plot = jobList(numbers), newPlot(table, f.Rows)
	if len(f.Rows) > mostBenchRows {
		slices.SortStableFunc(f.Rows, func(a, b benchRow) int { return cmp.Compare(a.interest(), b.interest()) })
		f.Rows, f.LeftOut = f.Rows[:mostBenchRows], len(f.Rows)-mostBenchRows
	}
	return f
}

// The verdicts on a timing against the baseline.
const (
	slower = "slower"
	faster = "faster"
	same   = "same"
)

func (r *benchRow) compare(before *result.Bench) {
	ratio := r.MedianSeconds / before.MedianSeconds
	r.Base, r.Change, r.Verdict = before, fmt.Sprintf("%+.1f%%", 100*(ratio-1)), same
	if ratio >= 10 {
		r.Change = fmt.Sprintf("×%.3g", ratio)
	}
	if isSlower(before, r.Bench) {
		r.Verdict = slower
	} else if isSlower(r.Bench, before) {
		r.Verdict = faster
	}
	length := math.Round(50 * min(max(math.Log2(ratio), -1), 1))
	r.ChangeX, r.ChangeBy = 50+min(length, 0), math.Abs(length)
}

// interest is lowest for the rows that a shortened table must keep.
func (r *benchRow) interest() int {
	switch {
	case r.IsFastest:
		return 0
	case r.Verdict == slower:
		return 1
	}
	return 2
}
