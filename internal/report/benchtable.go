package report

import (
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// benchTable is one benchmark over a job's matrix, on one device. The last param gives the columns.
type benchTable struct {
	Title         string
	RowParams     string
	ColumnParam   string
	Rows, Columns []string
	Cells         map[[2]string]*result.Bench // by row and column
	Fastest       *result.Bench
}

func benchTables(jobs []result.Job) []*benchTable {
	var tables []*benchTable
	byKey := map[[2]string]*benchTable{}
	for n := range jobs {
		job := &jobs[n]
		for _, step := range job.Steps {
			for b := range step.Benches {
				name := job.Family + ": " + step.Benches[b].Name + ", " + unit(job.Device)
				key := [2]string{job.File, name}
				if byKey[key] == nil {
					byKey[key] = &benchTable{Title: name, Cells: map[[2]string]*result.Bench{}}
					tables = append(tables, byKey[key])
				}
				byKey[key].add(job, &step.Benches[b])
			}
		}
	}
	return tables
}

func (t *benchTable) add(job *result.Job, bench *result.Bench) {
	var row, column string
	if last := len(job.Matrix) - 1; last >= 0 {
		values := make([]string, len(job.Matrix))
		for n, name := range job.Matrix {
			values[n] = job.Params[name].Text
		}
		t.RowParams, t.ColumnParam = strings.Join(job.Matrix[:last], ", "), job.Matrix[last]
		row, column = strings.Join(values[:last], ", "), values[last]
	}
	if !slices.Contains(t.Rows, row) {
		t.Rows = append(t.Rows, row)
	}
	if !slices.Contains(t.Columns, column) {
		t.Columns = append(t.Columns, column)
	}
	if cell := [2]string{row, column}; t.Cells[cell] == nil { // the first of its repeats
		t.Cells[cell] = bench
		if t.Fastest == nil || bench.MedianSeconds < t.Fastest.MedianSeconds {
			t.Fastest = bench
		}
	}
}

func (t *Text) benchTables(jobs []result.Job) {
	for _, table := range benchTables(jobs) {
		if len(table.Cells) < 2 {
			continue
		}
		t.line("", table.Title+" (median; * is the fastest)")
		grid := tabwriter.NewWriter(&t.buffer, 0, 0, 2, ' ', 0)
		writeRow := func(cells []string) {
			for n, cell := range cells {
				cells[n] = diag.PrintableLine(cell)
			}
			_, _ = grid.Write([]byte("  " + strings.Join(cells, "\t") + "\n")) // to memory
		}
		header := []string{table.RowParams}
		for _, column := range table.Columns {
			header = append(header, table.ColumnParam+"="+column)
		}
		writeRow(header)
		for _, row := range table.Rows {
			writeRow(append([]string{row}, table.medians(row)...))
		}
		grid.Flush()
		t.buffer.WriteString("\n")
	}
}

func (t *benchTable) medians(row string) []string {
	cells := make([]string, len(t.Columns))
	for n, column := range t.Columns {
		switch bench := t.Cells[[2]string{row, column}]; bench {
		case nil:
			cells[n] = "-"
		case t.Fastest:
			cells[n] = si(bench.MedianSeconds, "s") + " *"
		default:
			cells[n] = si(bench.MedianSeconds, "s")
		}
	}
	return cells
}
