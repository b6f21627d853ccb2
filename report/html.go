package report

import (
	"bufio"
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
	"github.com/gpujob/gpujob/internal/telemetry"
	"github.com/gpujob/gpujob/result"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/job.html
	jobHTML string
	//go:embed page/bench.html
	benchHTML string
	//go:embed page/baseline.html
	baselineHTML string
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
		"telemetry": describeTelemetry, "throttled": func(all []result.Telemetry) string { return telemetry.Throttled(all...) },
		"clip":  func(text string) string { return clip(text, outputBytes) },
		"count": func(n int) string { return humanize.Comma(int64(n)) },
	}).Parse(pageHTML + jobHTML + benchHTML + baselineHTML + tuningHTML))
})

// The page's size is bounded, so that a browser still opens it when all of 10,000 jobs fail or print.
const (
	picturedBytes   = 4 << 20 // of failures in full; those after it are given as text
	transcriptBytes = 8 << 20
	keywordBytes    = 2 << 20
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
	FailureList      failureList
	Failures, Others []template.HTML
	Grid             grid
	Devices          []result.Device
	Baseline         *baseline
	Tunings          []tuningFigure
	Matrices         []benchFigure
	Singles          benchFigure
}

type statusCount struct {
	Status result.Status
	Count  int
}

// entry is one run of a job.
type entry struct {
	*result.Job
	Number, Column int // in the report, and in the grid
	Where, InFile  string
	Keywords       string
	Open           bool
	PassNote       string // of a failure that passed in the baseline
	Transcript     string // in place of the full form
}

// HTML writes a page that needs no other file and no network. All its content is markup: its script only filters.
// baseline may be nil.
func HTML(w io.Writer, r, baseline *result.Report) error {
	names, namesakes, base := newNamer(r.Jobs), findNamesakes(r.Jobs), newBaseline(baseline, r)
	p := page{
		Report: r, Style: template.CSS(pageCSS), Script: template.JS(pageJS),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", policyHash(pageCSS), policyHash(pageJS)),
		Counts: countStatuses(r.Jobs), Grid: newGrid(r.Jobs, names, namesakes), Devices: devicesOf(r.Jobs),
		FailureList: listFailures(r.Jobs, names, namesakes), Baseline: base,
	}
	p.Matrices, p.Singles = benchFigures(r, base)
	p.Tunings = tuningFigures(r)
	pictured := 0
	for _, n := range worstFirst(r.Jobs) {
		job := &r.Jobs[n]
		e := entry{
			Job: job, Number: n, Column: p.Grid.columnOf[n], Where: names.device(job.Device), InFile: namesakes.inFile(job),
			Keywords: keywords(job, share(keywordBytes, len(r.Jobs))),
		}
		if isBad(job.Status) {
			e.Open, e.PassNote = len(p.Failures) < openFailures, base.passNote(job)
		}
		inFull := job.Status != result.Passed && job.Status != result.Skipped && pictured < picturedBytes
		if !inFull {
			e.Transcript = transcript(job, share(transcriptBytes, len(r.Jobs))) + "\n\n" + joinFacts(briefFacts(job), "\n")
		}
		var markup strings.Builder
		if err := pageTemplate().ExecuteTemplate(&markup, "job", e); err != nil {
			return err
		}
		text := markup.String()
		if inFull {
			pictured += len(text)
		}
		if isBad(job.Status) {
			p.Failures = append(p.Failures, template.HTML(text))
		} else {
			p.Others = append(p.Others, template.HTML(text))
		}
	}
	buffered := bufio.NewWriter(w)
	if err := pageTemplate().ExecuteTemplate(printableWriter{buffered}, "page", p); err != nil {
		return err
	}
	return buffered.Flush()
}

// printableWriter replaces the control characters, which the templates let through. They write each value whole.
type printableWriter struct{ io.StringWriter }

func (w printableWriter) Write(text []byte) (int, error) {
	_, err := w.WriteString(diag.Printable(string(text)))
	return len(text), err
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
