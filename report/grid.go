package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/result"
)

// grid has a row for each job and a column for each device. Rows with a failure come first.
type grid struct {
	Columns  []gridColumn
	Rows     []gridRow
	columnOf []int // by job
}

type gridColumn struct{ Device, Model string }

type gridRow struct {
	Name, File string
	Jobs       []int
	Cells      []gridCell
	worst      int
}

// gridCell is a job's runs on one device. It shows the worst of them.
type gridCell struct {
	Gap         int // empty columns before it
	Job         int
	Status      result.Status
	Alike, Runs int
}

func newGrid(jobs []result.Job, names namer, namesakes namesakes) grid {
	var rows distinct[identity]
	var columns distinct[gridColumn]
	g := grid{columnOf: make([]int, len(jobs))}
	for n := range jobs {
		job := &jobs[n]
		g.columnOf[n] = columns.add(gridColumn{cmp.Or(names.device(job.Device), "no device"), job.Device.Name})
		row := rows.add(identityOf(job))
		if row == len(g.Rows) {
			g.Rows = append(g.Rows, gridRow{Name: job.Name + namesakes.inFile(job), File: job.File, worst: len(statusOrder)})
		}
		g.Rows[row].Jobs, g.Rows[row].worst = append(g.Rows[row].Jobs, n), min(g.Rows[row].worst, severity(job.Status))
	}
	g.Columns = columns.values
	for n := range g.Rows {
		g.Rows[n].Cells = g.cells(jobs, g.Rows[n].Jobs)
	}
	slices.SortStableFunc(g.Rows, func(a, b gridRow) int { return cmp.Compare(a.worst, b.worst) })
	return g
}

func (g *grid) cells(jobs []result.Job, runs []int) []gridCell {
	byColumn := map[int]gridCell{}
	for _, n := range runs {
		cell, status := byColumn[g.columnOf[n]], jobs[n].Status
		if cell.Runs == 0 || severity(status) < severity(cell.Status) {
			cell.Job, cell.Status, cell.Alike = n, status, 0
		}
		cell.Runs++
		if status == cell.Status {
			cell.Alike++
		}
		byColumn[g.columnOf[n]] = cell
	}
	var cells []gridCell
	next := 0
	for _, column := range slices.Sorted(maps.Keys(byColumn)) {
		cell := byColumn[column]
		cell.Gap, next = column-next, column+1
		cells = append(cells, cell)
	}
	return cells
}

// JobList tells the page's script which jobs keep the row in view.
func (r gridRow) JobList() string { return jobList(r.Jobs) }

func jobList(jobs []int) string { return strings.Trim(fmt.Sprint(jobs), "[]") }
