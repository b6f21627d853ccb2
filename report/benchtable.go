package report

import (
	"cmp"
	"strings"
	"text/tabwriter"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/internal/telemetry"
	"github.com/gpujob/gpujob/result"
)

// benchTable is one benchmark over a job's matrix, on one device. The last param gives the columns.
type benchTable struct {
	title, device          string
	rowParams, columnParam string
	rows, columns          distinct[string]
	cells                  []benchCell    // in the order of the jobs; of a job's repeats, the first
	cellAt                 map[[2]int]int // by row and column
	fastest                *result.Bench
}

type benchCell struct {
	row, column int
	job         int // in the report
	bench       *result.Bench
}

func benchTables(jobs []result.Job) []*benchTable {
	type key struct{ file, title, model string }
	var tables []*benchTable
	var keys distinct[key]
	names := newNamer(jobs) // without the host, a matrix that was cut into shards is one table
	for n := range jobs {
		job := &jobs[n]
		for _, step := range job.Steps {
			for b := range step.Benches {
				device := names.device(job.Device)
				title := cmp.Or(job.Family, job.Name) + ": " + step.Benches[b].Name + ", " + device
				t := keys.add(key{identityOf(job).file, title, job.Device.Name})
				if t == len(tables) {
					tables = append(tables, &benchTable{title: title, device: device, cellAt: map[[2]int]int{}})
				}
				tables[t].add(job, benchCell{job: n, bench: &step.Benches[b]})
			}
		}
	}
	return tables
}

func (t *benchTable) add(job *result.Job, cell benchCell) {
	var row, column string
	if last := len(job.Matrix) - 1; last >= 0 {
		values := make([]string, len(job.Matrix))
		for n, name := range job.Matrix {
			values[n] = job.Params[name].Text
		}
		t.rowParams, t.columnParam = strings.Join(job.Matrix[:last], ", "), job.Matrix[last]
		row, column = strings.Join(values[:last], ", "), values[last]
	}
	cell.row, cell.column = t.rows.add(row), t.columns.add(column)
	if _, isRepeat := t.cellAt[[2]int{cell.row, cell.column}]; isRepeat {
		return
	}
	t.cellAt[[2]int{cell.row, cell.column}] = len(t.cells)
	t.cells = append(t.cells, cell)
	if t.fastest == nil || cell.bench.MedianSeconds < t.fastest.MedianSeconds {
		t.fastest = cell.bench
	}
}

// mostTableCells is the size of the largest matrix. Only a report that was not written by a run gives a larger table.
const mostTableCells = 10_000

func (t *Text) benchTables(tables []*benchTable) {
	for _, table := range tables {
		if len(table.cells) < 2 || len(table.rows.values)*len(table.columns.values) > mostTableCells {
			continue
		}
		t.line("", table.title+" (median; * is the fastest)")
		var aligned strings.Builder
		grid := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
		writeRow := func(cells []string) {
			for n, cell := range cells {
				cells[n] = strings.ReplaceAll(diag.PrintableLine(cell), "\t", " ")
			}
			_, _ = grid.Write([]byte(strings.Join(cells, "\t") + "\n")) // to memory
		}
		header := []string{table.rowParams}
		for _, column := range table.columns.values {
			header = append(header, table.columnParam+"="+column)
		}
		writeRow(header)
		for row, name := range table.rows.values {
			writeRow(append([]string{name}, table.medians(row)...))
		}
		grid.Flush()
		t.paragraph("  ", aligned.String())
		t.line("", "")
	}
}

func (t *benchTable) medians(row int) []string {
	texts := make([]string, len(t.columns.values))
	for column := range texts {
		texts[column] = "-"
		if n, ok := t.cellAt[[2]int{row, column}]; ok {
			texts[column] = bench.WithUnit(t.cells[n].bench.MedianSeconds, "s")
			if t.cells[n].bench == t.fastest {
				texts[column] += " *"
			}
			if telemetry.Throttled(t.cells[n].bench.Telemetry...) != "" {
				texts[column] += " (throttled)"
			}
		}
	}
	return texts
}
