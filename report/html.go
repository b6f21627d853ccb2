package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed" // the page is part of the binary
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/result"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/job.html
	jobHTML string
	//go:embed page/bench.html
	benchHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"word": statusWord, "mark": statusMark, "isBad": isBad, "si": bench.WithUnit, "outline": outline, "describeBench": describeBench,
		"warning": describeWarning, "warnings": listWarnings, "problems": explainProblems, "provenance": provenance, "params": paramFacts, "worstError": worstError,
		"position": position, "actual": actual, "expected": expected, "unlisted": unlistedMismatches,
		"mismatchPicture": newMismatchPicture, "errorBars": errorBars, "join": strings.Join,
		"clip":  func(text string) string { return clip(text, outputBytes) },
		"count": func(n int) string { return humanize.Comma(int64(n)) },
	}).Parse(pageHTML + jobHTML + benchHTML))
})

// The page's size is bounded, so that a browser still opens it when all of 10,000 jobs fail or print.
const (
	picturedBytes   = 4 << 20 // of failures in full; those after it are given as text
	transcriptBytes = 8 << 20
	outputBytes     = 64 << 10 // of one step
	openFailures    = 5
)

// statusOrder puts what needs attention first.
var statusOrder = []result.Status{result.Failed, result.Error, result.KnownFailure, result.Skipped, result.Passed}

func statusMark(status result.Status) string {
	switch status {
	case result.Passed:
		return "✓"
	case result.Failed:
		return "✗"
	case result.Error:
		return "!"
	case result.KnownFailure:
		return "≈"
	}
	return "–"
}

// page is what the templates show.
type page struct {
	*result.Report
	Style            template.CSS
	Script           template.JS
	Policy           string
	Counts           []statusCount
	Failures, Others []template.HTML
	Grid             grid
	Devices          []result.Device
	Baseline         *result.Report
	Matrices         []benchFigure
	Singles          benchFigure
}

// Slower counts the benchmarks that are slower than in the baseline.
func (p page) Slower() int {
	count := p.Singles.Slower
	for _, figure := range p.Matrices {
		count += figure.Slower
	}
	return count
}

type statusCount struct {
	Status result.Status
	Count  int
}

// entry is one run of a job.
type entry struct {
	*result.Job
	Number, Column int // in the report, and in the grid
	Where          string
	Open, IsNew    bool   // IsNew: it passed in the baseline
	Transcript     string // in place of the full form
}

// HTML writes a page that needs no other file and no network. All its content is markup: its script only filters.
// baseline may be nil.
func HTML(w io.Writer, r, baseline *result.Report) error {
	names, base := newNamer(r.Jobs), indexBaseline(baseline)
	p := page{
		Report: r, Style: template.CSS(pageCSS), Script: template.JS(pageJS),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", policyHash(pageCSS), policyHash(pageJS)),
		Counts: countStatuses(r.Jobs), Grid: newGrid(r.Jobs, names), Devices: devicesOf(r.Jobs),
		Baseline: baseline,
	}
	p.Matrices, p.Singles = benchFigures(r.Jobs, base)
	pictured := 0
	for _, n := range worstFirst(r.Jobs) {
		job := &r.Jobs[n]
		e := entry{Job: job, Number: n, Column: p.Grid.columnOf[n], Where: names.device(job.Device)}
		if isBad(job.Status) {
			e.Open, e.IsNew = len(p.Failures) < openFailures, base.passed(job)
		}
		inFull := job.Status != result.Passed && job.Status != result.Skipped && pictured < picturedBytes
		if !inFull {
			e.Transcript = clip(transcript(job), share(transcriptBytes, len(r.Jobs))) + "\n\n" + joinFacts(briefFacts(job), "\n")
		}
		text, err := render("job", e)
		if err != nil {
			return err
		}
		if inFull {
			pictured += len(text)
		}
		if isBad(job.Status) {
			p.Failures = append(p.Failures, template.HTML(text))
		} else {
			p.Others = append(p.Others, template.HTML(text))
		}
	}
	text, err := render("page", p)
	if err == nil {
		_, err = io.WriteString(w, diag.Printable(text)) // the templates escape markup, and this the control characters
	}
	return err
}

func render[T page | entry](name string, data T) (string, error) {
	var text strings.Builder
	err := pageTemplate().ExecuteTemplate(&text, name, data)
	return text.String(), err
}

// policyHash lets the browser run the page's own style or script, and no other.
func policyHash(text string) string {
	hash := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
}

func severity(status result.Status) int { return slices.Index(statusOrder, status) }

func worstFirst(jobs []result.Job) []int {
	order := make([]int, len(jobs))
	for n := range order {
		order[n] = n
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(severity(jobs[a].Status), severity(jobs[b].Status)) })
	return order
}

func countStatuses(jobs []result.Job) []statusCount {
	of := map[result.Status]int{}
	for n := range jobs {
		of[jobs[n].Status]++
	}
	var counts []statusCount
	for _, status := range statusOrder {
		if of[status] > 0 {
			counts = append(counts, statusCount{status, of[status]})
		}
	}
	return counts
}

// paramFacts lists a job's file, params and tags.
func paramFacts(job *result.Job) []fact {
	var params []string
	for _, name := range slices.Sorted(maps.Keys(job.Params)) {
		params = append(params, name+"="+job.Params[name].Text)
	}
	return known(fact{"file", job.File}, fact{"params", strings.Join(params, ", ")}, fact{"tags", strings.Join(job.Tags, ", ")})
}

// briefFacts leaves out what the table of devices says.
func briefFacts(job *result.Job) []fact {
	return slices.Concat(paramFacts(job), known(fact{"host", job.Device.Host}), buildFacts(job))
}
