package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/result"
)

const (
	rankedRows  = 10
	droppedRows = 20 // in the text, unless it is verbose
)

// ranking is the table of a tuning's best candidates.
type ranking struct {
	Headings []string
	Rows     [][]string
}

func newRanking(t *result.Tuning) ranking {
	best := t.Candidates[:min(len(t.Candidates), rankedRows)]
	if end := slices.IndexFunc(best, func(c result.Candidate) bool { return c.MedianSeconds <= 0 }); end >= 0 {
		best = best[:end]
	}
	r := ranking{Rows: make([][]string, len(best))}
	column := func(heading string, cell func(rank int, c *result.Candidate) string) {
		r.Headings = append(r.Headings, heading)
		for n := range best {
			r.Rows[n] = append(r.Rows[n], cell(n+1, &best[n]))
		}
	}
	column("rank", func(rank int, _ *result.Candidate) string { return fmt.Sprint(rank) })
	for _, name := range t.Tuned {
		column(name, func(_ int, c *result.Candidate) string { return c.Params[name].Text })
	}
	column("median", func(_ int, c *result.Candidate) string { return bench.WithUnit(c.MedianSeconds, "s") })
	column("slower by", func(rank int, c *result.Candidate) string {
		if rank == 1 {
			return "-"
		}
		return fmt.Sprintf("%.1f%%", 100*(c.MedianSeconds/best[0].MedianSeconds-1))
	})
	if len(best) > 0 && best[0].Bandwidth > 0 {
		column("bandwidth", func(_ int, c *result.Candidate) string { return bench.WithUnit(c.Bandwidth, "B/s") })
	}
	if len(best) > 0 && best[0].Flops > 0 {
		column("arithmetic", func(_ int, c *result.Candidate) string { return bench.WithUnit(c.Flops, "FLOP/s") })
	}
	column("samples", func(_ int, c *result.Candidate) string { return fmt.Sprint(c.Samples) })
	return r
}

// tallyCandidates gives "tried 108 of 108 candidates in 3.1 s: 100 timed, 6 dropped, 2 wrong".
func tallyCandidates(t *result.Tuning) string {
	byStatus := map[result.Status]int{}
	for _, c := range t.Candidates {
		byStatus[c.Status]++
	}
	text := fmt.Sprintf("tried %s of %s candidates in %.1f s: ", humanize.Comma(int64(t.Tried)), humanize.Comma(int64(t.Size)), t.Seconds)
	text += strings.Replace(strings.Join(counts(byStatus, result.Passed, result.Failed, result.Error, result.KnownFailure, result.Skipped), ", "),
		string(result.Skipped), "dropped", 1)
	if t.Complete && t.Tried < t.Size {
		text += "; the rest are excluded"
	}
	return text
}

// settingsOf gives "BM=64 BN=32".
func settingsOf(t *result.Tuning, c *result.Candidate) string {
	var settings []string
	for _, name := range t.Tuned {
		if value, isSet := c.Params[name]; isSet {
			settings = append(settings, name+"="+value.Text)
		}
	}
	return strings.Join(settings, " ")
}

func droppedOf(t *result.Tuning) (lines []string) {
	for n := range t.Candidates {
		if c := &t.Candidates[n]; c.Status == result.Skipped {
			lines = append(lines, settingsOf(t, c)+": "+c.Message)
		}
	}
	return lines
}

// isTuned reports whether a job is a candidate, whose time is in a ranking and so needs no table of its own.
func isTuned(r *result.Report, job *result.Job) bool {
	return slices.ContainsFunc(r.Tunings, func(t result.Tuning) bool {
		return t.File == job.File && t.Family == job.Family && t.Device.ID == job.Device.ID
	})
}

func untunedTables(r *result.Report) []*benchTable {
	return slices.DeleteFunc(benchTables(r.Jobs), func(table *benchTable) bool { return isTuned(r, &r.Jobs[table.cells[0].job]) })
}

func (t *Text) tuning(tuning *result.Tuning) {
	t.line("", fmt.Sprintf("%s on %s (%s): %s", tuning.Name, tuning.Device.ID, tuning.Device.Name, tallyCandidates(tuning)))
	if r := newRanking(tuning); len(r.Rows) > 0 {
		var aligned strings.Builder
		grid := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
		for _, cells := range append([][]string{r.Headings}, r.Rows...) {
			for _, cell := range cells {
				fmt.Fprint(grid, strings.ReplaceAll(diag.PrintableLine(cell), "\t", " "), "\t")
			}
			fmt.Fprintln(grid)
		}
		_ = grid.Flush() // to memory
		t.paragraph("  ", aligned.String())
	}
	dropped := droppedOf(tuning)
	for n, line := range dropped {
		if n == droppedRows && !t.Verbose {
			t.line("  ", fmt.Sprintf("dropped %d more, which -v and the reports list", len(dropped)-n))
			break
		}
		t.line("  dropped ", line)
	}
	if tuning.Winner != "" && len(tuning.Candidates) > 0 {
		t.line("  winner: ", settingsOf(tuning, &tuning.Candidates[0]))
	} else {
		t.line("  ", "no winner")
	}
	t.line("", "")
}
