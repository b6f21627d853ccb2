package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped    int             `xml:"skipped,attr"`
	Hostname   string          `xml:"hostname,attr,omitempty"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
	seconds    float64
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	Classname string        `xml:"classname,attr"`
	Time      string        `xml:"time,attr"`
	Failure   *junitOutcome `xml:"failure"`
	Error     *junitOutcome `xml:"error"`
	Skipped   *junitOutcome `xml:"skipped"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junitBytes is the budget for the failures' text, and again for the jobs' output: GitLab reads no file above 30 MB.
const junitBytes = 8 << 20

const junitMessageBytes = 1 << 10

// JUnit writes a test suite for each device, and a test case for each run of a job. What spoils the run as a whole is a
// test case too, so that a CI server never shows green for a run that did not pass.
func JUnit(w io.Writer, r *result.Report) error {
	all := junitSuites{Name: "gpujob", junitCounts: junitCounts{Time: junitSeconds(r.Seconds)}}
	suites, names, bad := map[result.Device]*junitSuite{}, testNames(r.Jobs), countBad(r.Jobs)
	for n := range r.Jobs {
		job := &r.Jobs[n]
		device := hardware(job.Device)
		if suites[device] == nil {
			suites[device] = all.newSuite(strings.TrimSpace("gpujob "+device.ID), device, r.Gpujob)
		}
		all.add(suites[device], junitJob(job, names[n], share(junitBytes, bad), share(junitBytes, len(r.Jobs))), job.Seconds)
	}
	if len(r.Problems) > 0 || r.Interrupted || r.Status != result.Passed && bad == 0 {
		text := strings.Join(append(explainProblems(r.Problems), r.Message), "\n")
		message, _, _ := strings.Cut(text, "\n")
		all.add(all.newSuite("gpujob", result.Device{}, r.Gpujob), junitCase{
			Name: "the run as a whole", Classname: "gpujob", Error: &junitOutcome{oneLine(message), junitText(text)},
		}, 0)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", " ")
	if err := encoder.Encode(all); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// newSuite takes a name without the host, which changes from run to run: GitLab follows a test by its suite's name too.
func (all *junitSuites) newSuite(name string, device result.Device, build string) *junitSuite {
	suite := &junitSuite{Name: oneLine(name), Hostname: oneLine(device.Host)}
	for _, fact := range append(deviceFacts(device), fact{"gpujob", build}) {
		suite.Properties = append(suite.Properties, junitProperty{fact.Name, oneLine(fact.Value)})
	}
	all.Suites = append(all.Suites, suite)
	return suite
}

func (all *junitSuites) add(suite *junitSuite, test junitCase, seconds float64) {
	for _, counts := range []*junitCounts{&all.junitCounts, &suite.junitCounts} {
		counts.Tests++
		if test.Failure != nil {
			counts.Failures++
		}
		if test.Error != nil {
			counts.Errors++
		}
	}
	if test.Skipped != nil {
		suite.Skipped++
	}
	suite.seconds += seconds
	test.Time, suite.Time = junitSeconds(seconds), junitSeconds(suite.seconds)
	suite.Cases = append(suite.Cases, test)
}

// testNames gives each run a name of its own. GitLab keeps one test of each name, so a pass could hide a failure.
func testNames(jobs []result.Job) []string {
	names, namer, namesakes, uses := make([]string, len(jobs)), newNamer(jobs), findNamesakes(jobs), map[string]int{}
	for n := range jobs {
		name := oneLine(namer.title(&jobs[n]) + namesakes.inFile(&jobs[n]))
		for uses[name]++; uses[name] > 1; uses[name]++ {
			name = fmt.Sprintf("%s (%d)", name, uses[name])
		}
		names[n] = name
	}
	return names
}

func junitJob(job *result.Job, name string, failureBytes, outputBytes int) junitCase {
	test := junitCase{Name: name, Classname: classname(job.File)}
	outcome := &junitOutcome{Message: oneLine(clip(job.Message, junitMessageBytes))}
	switch job.Status {
	case result.Failed:
		test.Failure = outcome
	case result.Error:
		test.Error = outcome
	case result.KnownFailure:
		test.Skipped, outcome.Message = outcome, "known failure: "+outcome.Message
	case result.Skipped:
		test.Skipped = outcome
	}
	if isBad(job.Status) { // GitLab shows this text alone
		outcome.Text = junitText(clip(explainJob(job), failureBytes) + "\n" + howToRepeat(job))
	}
	test.Output = junitText(transcript(job, outputBytes) + "\n" + joinFacts(buildFacts(job), "\n"))
	return test
}

// classname turns jobs/blas/saxpy.yaml into jobs.blas.saxpy, since Jenkins takes what follows the last dot for the class.
func classname(file string) string {
	parts := strings.FieldsFunc(strings.TrimSuffix(file, filepath.Ext(file)), func(r rune) bool { return r == '/' || r == '.' })
	return cmp.Or(oneLine(strings.Join(parts, ".")), "gpujob")
}

// junitText also breaks the marker with which a test's output makes Jenkins and GitLab publish a file.
func junitText(text string) string {
	return strings.ReplaceAll(diag.Printable(text), "[[ATTACHMENT|", "[[ATTACHMENT |")
}

// junitSeconds gives digits and a point, which is all that Jenkins's schema allows.
func junitSeconds(seconds float64) string { return fmt.Sprintf("%.3f", min(max(seconds, 0), 1e9)) }
