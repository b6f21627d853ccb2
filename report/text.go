package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

const (
	detailIndent = "          " // under a step's name
	widestName   = 40           // to which the names of a job's steps are padded
)

// Text writes results for people, a job at a time.
type Text struct {
	// Verbose also lists the headers that a module was built without and that could not matter to its kernels.
	Verbose bool

	w      io.Writer
	colour bool
	escape func(string) string
	names  namer
	buffer *bufio.Writer
	warned map[result.Warning]bool
	shown  map[result.Problem]bool // a mistake is the same in each combination of a matrix, and is shown once
}

// NewText returns a writer of text, in ANSI colours or plain.
func NewText(w io.Writer, colour bool) *Text {
	return &Text{w: w, buffer: bufio.NewWriter(w), colour: colour, escape: diag.PrintableLine, shown: map[result.Problem]bool{}, warned: map[result.Warning]bool{}}
}

func (t *Text) status(status result.Status, width int) string {
	word := fmt.Sprintf("%-*s", width, statusWord(status))
	if !t.colour {
		return word
	}
	code := map[result.Status]string{result.Passed: "32", result.Failed: "1;31", result.Error: "1;35"}[status]
	return "\x1b[" + cmp.Or(code, "33") + "m" + word + "\x1b[0m"
}

// line writes a prefix of ours, then text that may come from users, on one line.
func (t *Text) line(prefix, text string) {
	_, _ = t.buffer.WriteString(strings.TrimRight(prefix+t.escape(text), " ") + "\n") // flush returns the error
}

func (t *Text) paragraph(prefix, text string) {
	for line := range strings.Lines(text) {
		t.line(prefix, strings.TrimRight(line, "\r\n"))
	}
}

func (t *Text) flush() error {
	defer t.buffer.Reset(t.w) // which forgets an error
	return t.buffer.Flush()
}

// Job writes one job's steps.
func (t *Text) Job(job *result.Job) error {
	heading := t.names.title(job)
	if job.Device.Name != "" {
		heading += fmt.Sprintf(" (%s, %s)", job.Device.Name, job.Device.Arch)
	}
	t.line("", heading)
	t.body(job)
	t.line("", "")
	return t.flush()
}

func (t *Text) body(job *result.Job) {
	for _, module := range job.Modules {
		if module.Variant != "" {
			t.line("  ", fmt.Sprintf("module %s: the variant for %s, from %s", module.Name, module.Variant, module.Kind))
		}
		missing := module.DoubtfulHeaders
		if t.Verbose {
			missing = module.MissingHeaders
		}
		if len(missing) > 0 {
			t.line("  ", fmt.Sprintf("module %s: built without the headers that were not found, and their macros: %s",
				module.Name, strings.Join(missing, ", ")))
		}
	}
	played := false
	for _, step := range job.Steps {
		played = played || step.Status != result.Skipped
	}
	if played {
		t.steps(job)
	}
	t.paragraph(detailIndent+"| ", job.Output)
	for _, line := range describeTelemetry(job.Telemetry) {
		t.line("  ", line)
	}
	t.warnings(job.Warnings)
	t.verdict(job)
	if job.Command != "" && played {
		t.line(detailIndent, "repeat with: "+job.Command)
	}
	for _, path := range job.Updated {
		t.line("  ", "updated "+path)
	}
}

// Jobs writes the jobs of a finished report, in which one may have run on several machines.
func (t *Text) Jobs(jobs []result.Job) error {
	t.names = newNamer(jobs)
	for n := range jobs {
		if err := t.Job(&jobs[n]); err != nil {
			return err
		}
	}
	return nil
}

// transcript is a job as the text report gives it, without the heading, and clipped to about that many bytes.
func transcript(job *result.Job, bytes int) string {
	text := clipper{most: bytes}
	t := NewText(&text, false)
	t.escape = oneLine // it goes into a file, where no CI server looks for commands
	t.body(job)
	_ = t.flush() // to memory
	return strings.TrimRight(text.String(), "\n")
}

func (t *Text) steps(job *result.Job) {
	width := 0
	for _, step := range job.Steps {
		width = max(width, min(utf8.RuneCountInString(step.Name), widestName))
	}
	for n := range job.Steps {
		step := &job.Steps[n]
		beside, below := outline(step), ""
		switch step.Status {
		case result.Skipped:
			beside = step.Message
		case result.Failed, result.Error:
			beside, below = fmt.Sprintf("%s:%d", job.File, step.Line), beside
		}
		t.line("  "+t.status(step.Status, 8), fmt.Sprintf("%-*s  %s", width, step.Name, beside))
		t.paragraph(detailIndent, below)
		t.paragraph(detailIndent+"| ", step.Output)
		for n := range step.Benches {
			t.line(detailIndent, step.Benches[n].Name+": "+describeBench(&step.Benches[n]))
			for _, line := range describeTelemetry(step.Benches[n].Telemetry) {
				t.line(detailIndent+"  ", line)
			}
		}
		for _, text := range explain(step) {
			t.paragraph(detailIndent, text)
		}
	}
}

// verdict writes what the steps do not say.
func (t *Text) verdict(job *result.Job) {
	stepsTell := false
	for _, step := range job.Steps {
		stepsTell = stepsTell || step.Status == job.Status && step.Status != result.Skipped
	}
	switch {
	case len(job.Problems) > 0:
		if t.problems(job.Problems) {
			t.line("  "+t.status(job.Status, 8), "see above")
		} else {
			t.line("  "+t.status(job.Status, 8), "as above: "+job.Problems[0].Message)
		}
	case !stepsTell:
		t.line("  "+t.status(job.Status, 7)+" ", job.Message)
	}
}

// problems writes each at the start of a line, where editors and grep look for it. It reports whether any was new.
func (t *Text) problems(problems []result.Problem) (anyNew bool) {
	for _, problem := range problems {
		if !t.shown[problem] {
			t.shown[problem], anyNew = true, true
			t.paragraph("", diag.FromProblem(problem).Error())
		}
	}
	return anyNew
}

// Problems writes those that have not been written yet.
func (t *Text) Problems(problems []result.Problem) error {
	t.problems(problems)
	return t.flush()
}

func (t *Text) warnings(warnings []result.Warning) {
	for _, warning := range warnings {
		if !t.warned[warning] {
			t.warned[warning] = true
			t.paragraph("", describeWarning(warning))
		}
	}
}

// Warnings writes those that have not been written yet.
func (t *Text) Warnings(warnings []result.Warning) error {
	t.warnings(warnings)
	return t.flush()
}

// Summary ends the text of a concluded report.
func (t *Text) Summary(r *result.Report) error {
	t.benchTables(untunedTables(r))
	for n := range r.Tunings {
		t.tuning(&r.Tunings[n])
	}
	for _, path := range r.PassedOver {
		t.line("", "passed over, as it is not a job: "+path)
	}
	t.warnings(distinctWarnings(r.Jobs))
	t.problems(r.Problems)
	for _, note := range r.Notes {
		t.line("", note)
	}
	names := newNamer(r.Jobs)
	for n := range r.Jobs {
		if job := &r.Jobs[n]; isBad(job.Status) && len(r.Jobs) > 1 {
			t.line(t.status(job.Status, 8), fmt.Sprintf("%s (%s): %s", names.title(job), job.File, job.Message))
		}
	}
	t.line(t.status(r.Status, 0)+": ", fmt.Sprintf("%s (%.2f s)", r.Message, r.Seconds))
	return t.flush()
}
