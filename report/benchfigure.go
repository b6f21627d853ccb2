package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/play/bench"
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
}

type benchRow struct {
	*result.Bench
	Label     string
	Job       int
	IsFastest bool
	Percent   float64 // of the figure's longest time
	Change    *change // nil without a baseline
}

// SpreadText is the spread as a percentage.
func (r benchRow) SpreadText() string { return fmt.Sprintf("%.1f%%", 100*r.Spread) }

// PeakText is the share of the device's peak bandwidth.
func (r benchRow) PeakText() string { return fmt.Sprintf("%.0f%% of peak", 100*r.PeakShare) }

// benchFigures gives a figure for each benchmark over a matrix, and one table of all the others. Slowdowns come first.
func benchFigures(r *result.Report, base *baseline) (matrices []benchFigure, singles benchFigure) {
	jobs := r.Jobs
	namesakes := findNamesakes(jobs)
	for _, table := range untunedTables(r) {
		cell := table.cells[0]
		job := &jobs[cell.job]
		if len(table.cells) > 1 {
			matrices = append(matrices, newMatrixFigure(table, jobs, base))
			matrices[len(matrices)-1].Title += namesakes.inFile(job)
			continue
		}
		label := job.Name + ": " + cell.bench.Name + ", " + table.device + namesakes.inFile(job)
		singles.add(benchRow{Bench: cell.bench, Job: cell.job, Label: label}, job, base)
	}
	slices.SortStableFunc(matrices, func(a, b benchFigure) int { return cmp.Compare(min(b.Slower, 1), min(a.Slower, 1)) })
	singles.sortByInterest()
	return matrices, singles
}

func newMatrixFigure(table *benchTable, jobs []result.Job, base *baseline) benchFigure {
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
	if f.Slower > 0 || len(f.Rows) > mostBenchRows {
		f.sortByInterest()
	}
	f.LeftOut = max(len(f.Rows)-mostBenchRows, 0)
	f.Rows = f.Rows[:len(f.Rows)-f.LeftOut]
	return f
}

func (f *benchFigure) add(row benchRow, job *result.Job, base *baseline) {
	row.Change, f.HasBase = base.change(job, row.Name), base != nil
	if f.HasBase && row.Change.Verdict == bench.Slower {
		f.Slower++
	}
	f.HasBandwidth, f.HasFlops = f.HasBandwidth || row.Bandwidth > 0, f.HasFlops || row.Flops > 0
	f.Rows = append(f.Rows, row)
}

// sortByInterest puts first what a reader looks for and a shortened table must keep: the fastest row, then the
// regressions from the worst.
func (f *benchFigure) sortByInterest() {
	interest := func(r benchRow) float64 {
		if r.IsFastest {
			return math.Inf(1)
		}
		return min(r.Change.slowdown(), math.MaxFloat64)
	}
	slices.SortStableFunc(f.Rows, func(a, b benchRow) int { return cmp.Compare(interest(b), interest(a)) })
}
