package report

import (
	"encoding/xml"
	"fmt"
	"io"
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
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	Classname string        `xml:"classname,attr"`
	File      string        `xml:"file,attr,omitempty"`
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

// JUnit writes a test suite for each run of a job, with the job as its test case. What spoils the run as a whole is a
// test case too, so that a CI server never shows green for a run that did not pass.
func JUnit(w io.Writer, r *result.Report) error {
	all := junitSuites{Name: "gpujob", junitCounts: junitCounts{Time: junitSeconds(r.Seconds)}}
	severalHosts, anyBad := hasSeveralHosts(r.Jobs), false
	for n := range r.Jobs {
		all.add(junitJob(&r.Jobs[n], severalHosts))
		anyBad = anyBad || isBad(&r.Jobs[n])
	}
	if r.Problems != nil || r.Status != result.Passed && !anyBad {
		outcome := &junitOutcome{diag.PrintableLine(r.Message), diag.Printable(strings.Join(explainProblems(r.Problems), "\n"))}
		all.add(&junitSuite{
			Name: "gpujob", junitCounts: junitCounts{Tests: 1, Errors: 1, Time: junitSeconds(0)},
			Properties: []junitProperty{{"gpujob", r.Gpujob}},
			Cases:      []junitCase{{Name: "the run as a whole", Classname: "gpujob", Time: junitSeconds(0), Error: outcome}},
		})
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

func (all *junitSuites) add(suite *junitSuite) {
	all.Suites = append(all.Suites, suite)
	all.Tests, all.Failures, all.Errors = all.Tests+suite.Tests, all.Failures+suite.Failures, all.Errors+suite.Errors
}

// hasSeveralHosts reports whether one job ran on several machines, so that its test names need the host to differ.
func hasSeveralHosts(jobs []result.Job) bool {
	hosts := map[identity]string{}
	for n := range jobs {
		job := &jobs[n]
		if host, seen := hosts[identityOf(job)]; seen && host != job.Device.Host {
			return true
		}
		hosts[identityOf(job)] = job.Device.Host
	}
	return false
}

func junitJob(job *result.Job, withHost bool) *junitSuite {
	name, file := diag.PrintableLine(title(job)), diag.PrintableLine(job.File)
	if withHost {
		name += " at " + job.Device.Host
	}
	test := junitCase{Name: name, Classname: file, File: file, Time: junitSeconds(job.Seconds)}
	suite := &junitSuite{Name: name, Hostname: job.Device.Host, junitCounts: junitCounts{Tests: 1, Time: test.Time}}
	outcome := &junitOutcome{Message: diag.PrintableLine(job.Message)}
	switch job.Status {
	case result.Failed:
		test.Failure, outcome.Text, suite.Failures = outcome, diag.Printable(explainJob(job)), 1
	case result.Error:
		test.Error, outcome.Text, suite.Errors = outcome, diag.Printable(explainJob(job)), 1
	case result.KnownFailure:
		test.Skipped, outcome.Message, suite.Skipped = outcome, "known failure: "+outcome.Message, 1
	case result.Skipped:
		test.Skipped, suite.Skipped = outcome, 1
	}
	var steps strings.Builder
	_ = NewText(&steps, false).Job(job) // to memory
	test.Output = steps.String()
	for _, fact := range provenance(job) {
		suite.Properties = append(suite.Properties, junitProperty{diag.PrintableLine(fact.Name), diag.PrintableLine(fact.Value)})
	}
	suite.Cases = []junitCase{test}
	return suite
}

func junitSeconds(seconds float64) string { return fmt.Sprintf("%.3f", seconds) }
