package report

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/result"
)

// parseJUnit also holds the report to what CI servers demand: counts that add up, plain times and unique names.
func parseJUnit(t *testing.T, r *result.Report) junitSuites {
	t.Helper()
	var all junitSuites
	if err := xml.Unmarshal([]byte(write(t, "junit", r)), &all); err != nil {
		t.Fatal(err)
	}
	isTime := regexp.MustCompile(`^\d+\.\d{3}$`).MatchString
	names, total := map[string]bool{}, junitCounts{Time: all.Time}
	for _, suite := range all.Suites {
		counts := junitCounts{Tests: len(suite.Cases), Time: suite.Time}
		for _, test := range suite.Cases {
			if names[test.Name] || test.Classname == "" || !isTime(test.Time) {
				t.Errorf("the test %q is repeated, or has the class %q and the time %q", test.Name, test.Classname, test.Time)
			}
			names[test.Name] = true
			if test.Failure != nil {
				counts.Failures++
			} else if test.Error != nil {
				counts.Errors++
			}
		}
		if counts != suite.junitCounts || !isTime(suite.Time) {
			t.Errorf("the suite %q says %v, and has %v", suite.Name, suite.junitCounts, counts)
		}
		total.Tests, total.Failures, total.Errors = total.Tests+counts.Tests, total.Failures+counts.Failures, total.Errors+counts.Errors
	}
	if total != all.junitCounts || !isTime(all.Time) {
		t.Errorf("the report says %v, and has %v", all.junitCounts, total)
	}
	return all
}

// The strictest reader is Jenkins's xUnit plugin, whose junit-10.xsd refuses any attribute that it does not list.
func TestJUnitKeepsToJenkinsSchema(t *testing.T) {
	allowed := map[string]string{
		"testsuites": "name time tests failures errors", "testsuite": "name time tests failures errors skipped hostname",
		"properties": "", "property": "name value", "testcase": "name time classname",
		"failure": "message type", "error": "message type", "skipped": "message type", "system-out": "",
	}
	decoder := xml.NewDecoder(strings.NewReader(write(t, "junit", mixed())))
	seen := map[string]bool{}
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if element, ok := token.(xml.StartElement); ok {
			seen[element.Name.Local] = true
			for _, attribute := range element.Attr {
				if !slices.Contains(strings.Fields(allowed[element.Name.Local]), attribute.Name.Local) {
					t.Errorf("<%s> has the attribute %s", element.Name.Local, attribute.Name.Local)
				}
			}
		}
	}
	if len(seen) != len(allowed) {
		t.Errorf("the elements are %v", seen)
	}
}

func TestJUnitNames(t *testing.T) {
	job, otherHost := passing("a", gpu(0)), gpu(0)
	otherFile, lookalike := job, passing("a", result.Device{ID: "hip:0 (2)", Host: "node17"})
	otherFile.File, otherHost.Host = "more/a.yaml", "node18"
	for want, jobs := range map[string][]result.Job{
		"a on hip:0|a on hip:0, repeat 1|a on hip:1":          {job, seeded(job, 1), passing("a", gpu(1))},
		"a on hip:0|b on hip:0":                               {job, passing("b", otherHost)},
		"a on hip:0 on node17|a on hip:0 on node18":           {job, passing("a", otherHost)},
		"a on hip:0 in jobs/a.yaml|a on hip:0 in more/a.yaml": {job, otherFile},
		"a on hip:0|a on hip:0 (2)|a on hip:0 (2) (2)":        {job, job, lookalike},
	} {
		var names []string
		for _, suite := range parseJUnit(t, concluded(jobs...)).Suites {
			for _, test := range suite.Cases {
				names = append(names, test.Name)
			}
		}
		if got := strings.Join(names, "|"); got != want {
			t.Errorf("the names are %s, want %s", got, want)
		}
	}
}
