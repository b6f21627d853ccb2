package report

import (
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// Annotations writes GitHub's workflow commands, which put each failure and mistake on its line of the job's file.
func Annotations(w io.Writer, r *result.Report) error {
	var a annotations
	for n := range r.Jobs {
		if job := &r.Jobs[n]; isBad(job) {
			a.job(job)
		}
	}
	a.problems("gpujob", r.Problems, "")
	if r.Status != result.Passed && a.text.Len() == 0 {
		a.add(diag.Pos{}, "gpujob", r.Message)
	}
	_, err := io.WriteString(w, a.text.String())
	return err
}

type annotations struct {
	text strings.Builder
	seen map[result.Problem]bool
}

func (a *annotations) job(job *result.Job) {
	var footer strings.Builder
	for _, fact := range provenance(job) {
		fmt.Fprintf(&footer, "\n%s: %s", fact.Name, fact.Value)
	}
	if job.Command != "" {
		footer.WriteString("\nrepeat with: " + job.Command)
	}
	a.problems(title(job), job.Problems, footer.String())
	explained := job.Problems != nil
	for n := range job.Steps {
		if step := &job.Steps[n]; step.Status == result.Failed || step.Status == result.Error {
			explained = true
			a.add(diag.Pos{File: job.File, Line: step.Line}, title(job)+": "+step.Name,
				strings.Join(explain(step), "\n")+footer.String())
		}
	}
	if !explained {
		a.add(diag.Pos{File: job.File, Line: job.Line}, title(job), job.Message+footer.String())
	}
}

func (a *annotations) problems(heading string, problems []result.Problem, footer string) {
	if a.seen == nil {
		a.seen = map[result.Problem]bool{}
	}
	for _, problem := range problems {
		if !a.seen[problem] {
			a.seen[problem] = true
			a.add(diag.FromProblem(problem).Pos, heading, strings.TrimSpace(problem.Message+"\n"+problem.Hint)+footer)
		}
	}
}

func (a *annotations) add(pos diag.Pos, heading, message string) {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	a.text.WriteString("::error ")
	if pos.File != "" {
		fmt.Fprintf(&a.text, "file=%s,line=%d,", property.Replace(diag.PrintableLine(pos.File)), max(pos.Line, 1))
	}
	if pos.Column > 0 {
		fmt.Fprintf(&a.text, "col=%d,", pos.Column)
	}
	fmt.Fprintf(&a.text, "title=%s::%s\n", property.Replace(diag.PrintableLine(heading)), data.Replace(diag.Printable(message)))
}

// summaryBytes keeps a step summary under the 1 MiB that GitHub takes.
const summaryBytes = 512 << 10

// StepSummary writes a page for GitHub's summary of a workflow step. It is one HTML block with no blank line, inside
// which Markdown reads nothing as its own.
func StepSummary(w io.Writer, r *result.Report) error {
	escape := func(text string) string {
		return strings.ReplaceAll(html.EscapeString(diag.Printable(text)), "\n", "&#10;")
	}
	var page strings.Builder
	fmt.Fprintf(&page, "<h3>gpujob %s</h3>\n<p>%s</p>\n", statusWord(r.Status), escape(r.Message))
	for _, text := range append(explainProblems(r.Problems), r.Notes...) {
		fmt.Fprintf(&page, "<pre>%s</pre>\n", escape(text))
	}
	leftOut := 0
	for n := range r.Jobs {
		job := &r.Jobs[n]
		if !isBad(job) {
			continue
		}
		text := explainJob(job)
		for _, fact := range provenance(job) {
			text += "\n" + fact.Name + ": " + fact.Value
		}
		entry := fmt.Sprintf("<details><summary>%s <code>%s</code></summary><pre>%s</pre></details>\n",
			statusWord(job.Status), escape(title(job)), escape(text))
		if page.Len()+len(entry) > summaryBytes {
			leftOut++
			continue
		}
		page.WriteString(entry)
	}
	if leftOut > 0 {
		fmt.Fprintf(&page, "<p>%d more did not pass.</p>\n", leftOut)
	}
	_, err := io.WriteString(w, page.String()+"\n")
	return err
}
