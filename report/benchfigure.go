package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/result"
)

// mostBenchRows bounds a matrix's table. The jobs' own entries have every timing.
const mostBenchRows = 100

// benchFigure is a table of timings. One over a matrix has a title, a list of jobs, bars and a plot too.
type benchFigure struct {
	Title, Model                    string
	JobList                         string
	Plot                            *plot
	Rows                            []benchRow
	LeftOut, Slower                 int
	HasBase, HasBandwidth, HasFlops bool
	BaseModel                       string // where it is not this run's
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

// benchFigures gives a figure for each benchmark over a matrix, and one table of all the others. Slowdowns come first.
func benchFigures(jobs []result.Job, base baseline) (matrices []benchFigure, singles benchFigure) {
	for _, table := range benchTables(jobs) {
		if len(table.cells) > 1 {
			matrices = append(matrices, newMatrixFigure(table, jobs, base))
			continue
		}
		cell := table.cells[0]
		label := jobs[cell.job].Name + ": " + cell.bench.Name + ", " + table.device
		singles.add(benchRow{Bench: cell.bench, Job: cell.job, Label: label}, &jobs[cell.job], base)
	}
	slices.SortStableFunc(matrices, func(a, b benchFigure) int { return cmp.Compare(min(b.Slower, 1), min(a.Slower, 1)) })
	singles.sortByInterest()
	return matrices, singles
}

func newMatrixFigure(table *benchTable, jobs []result.Job, base baseline) benchFigure {
	f := benchFigure{Title: table.title, Model: jobs[table.cells[0].job].Device.Name}
	var numbers []int
	longest := math.SmallestNonzeroFloat64
	for _, cell := range table.cells {
		numbers, longest = append(numbers, cell.job), max(longest, cell.bench.MedianSeconds)
	}
	for _, cell := range table.cells {
		job := &jobs[cell.job]
		f.add(benchRow{
			Bench: cell.bench, Job: cell.job, IsFastest: cell.bench == table.fastest,
			Label:   strings.TrimSuffix(strings.TrimPrefix(job.Name, job.Family+"["), "]"),
			Percent: math.Ceil(100 * (max(cell.bench.MedianSeconds, 0) / longest)),
		}, job, base)
	}
	f.JobList, f.Plot = jobList(numbers), newPlot(table, f.Rows)
	if len(f.Rows) > mostBenchRows {
		f.sortByInterest()
		f.Rows, f.LeftOut = f.Rows[:mostBenchRows], len(f.Rows)-mostBenchRows
	}
	return f
}

func (f *benchFigure) add(row benchRow, job *result.Job, base baseline) {
	if before, ok := base.timing(job, row.Name); ok && row.MedianSeconds > 0 {
		row.compare(before.Bench)
		f.HasBase = true
		if before.model != job.Device.Name {
			f.BaseModel = before.model
		}
	}
	if row.Verdict == slower {
		f.Slower++
	}
	f.HasBandwidth, f.HasFlops = f.HasBandwidth || row.Bandwidth > 0, f.HasFlops || row.Flops > 0
	f.Rows = append(f.Rows, row)
}

func (f *benchFigure) sortByInterest() {
	slices.SortStableFunc(f.Rows, func(a, b benchRow) int { return cmp.Compare(a.interest(), b.interest()) })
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
