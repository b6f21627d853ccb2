package report

import (
	"math"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

func placed(job result.Job, order int) result.Job {
	job.Order = order
	return job
}

func shardOf(suite string, index, count int, jobs ...result.Job) *result.Report {
	r := concluded(jobs...)
	r.Shard = &result.Shard{Index: index, Count: count, Suite: suite}
	Conclude(r)
	return r
}

// merged goes through files, as `gpujob report` does.
func merged(t *testing.T, reports ...*result.Report) *result.Report {
	t.Helper()
	var read []*result.Report
	for _, r := range reports {
		again, err := Read(testenv.Write(t, t.TempDir(), "report.json", write(t, "json", r)))
		if err != nil {
			t.Fatal(err)
		}
		read = append(read, again)
	}
	r := Merge(read)
	Conclude(r)
	return r
}

func TestMerge(t *testing.T) {
	job := func(name string, order int) result.Job { return placed(passing(name, gpu(0)), order) }
	one, two, empty := shardOf("s", 1, 3, job("a", 0), job("c", 2)), shardOf("s", 2, 3, job("b", 1)), shardOf("s", 3, 3)
	interrupted := shardOf("s", 3, 3)
	interrupted.Interrupted = true
	Conclude(interrupted)
	type reports = []*result.Report
	for name, c := range map[string]struct {
		reports    reports
		exit       int
		jobs, says string
	}{
		"whole":                {reports{empty, two, one}, 0, "abc", ""},
		"missing":              {reports{one}, 3, "ac", "missing: 2/3, 3/3"},
		"an empty one missing": {reports{one, two}, 3, "abc", "missing: 3/3"},
		"only an empty one":    {reports{empty}, 3, "", "missing: 1/3, 2/3"},
		"repeated":             {reports{one, two, two, empty}, 3, "abbc", "repeated: 2/3"},
		"of another suite":     {reports{one, two, shardOf("t", 3, 3)}, 3, "abc", "not all cut from the same list"},
		"cut another way":      {reports{one, two, shardOf("s", 3, 4)}, 3, "abc", "missing: 1/4, 2/4, 4/4"},
		"countless":            {reports{shardOf("s", 99, math.MaxInt), shardOf("s", 99, math.MaxInt)}, 3, "", "repeated: 99/"},
		"interrupted":          {reports{one, two, interrupted}, 130, "abc", "interrupted"},
		"one all skipped":      {reports{one, two, shardOf("s", 3, 3, placed(skipped("d", gpu(0)), 3))}, 0, "abcd", ""},
		"failed and missing":   {reports{shardOf("s", 1, 2, failing("a", gpu(0)))}, 1, "a", "missing: 2/2"},
		"two suites":           {reports{concluded(job("x", 0), job("y", 1)), concluded(job("a", 0), job("b", 1))}, 0, "xyab", ""},
		"merged and its shard": {reports{merged(t, one, two, empty), two}, 3, "abbc", "missing"},
	} {
		r := merged(t, c.reports...)
		var jobs string
		for _, job := range r.Jobs {
			jobs += job.Name
		}
		if text := write(t, "text", r); r.ExitStatus != c.exit || jobs != c.jobs || !strings.Contains(text, c.says) {
			t.Errorf("%s: exit status %d with the jobs %q, want %d with %q and %q in\n%s", name, r.ExitStatus, jobs, c.exit, c.jobs, c.says, text)
		}
		if write(t, "json", merged(t, r)) != write(t, "json", r) {
			t.Errorf("%s: merging the merged report changes it", name)
		}
	}
}

func TestMergeNamesEveryBuild(t *testing.T) {
	old := concluded(passing("a", gpu(0)))
	old.Gpujob = "v1.0.0"
	if got := merged(t, old, mixed(), mixed()).Gpujob; got != "v1.0.0; v1.2.3" {
		t.Errorf("the build is %q", got)
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		``:                         "not whole JSON",
		`{"version": 1, "jobs": [`: "not whole JSON",
		`[]`:                       "not a report",
		`{"version": 1, "jobs": [{"steps": {"a": []}}]}`: "not a report",
		`null`:                       "not a report",
		`{"version": 1}`:             "not a report",
		`{"version": 2, "jobs": {}}`: "has version 2",
		`{"version": 1, "jobs": [{"seconds": 1e999}]}`:                                        "not a report",
		`{"version": 1, "jobs": [null]}`:                                                      "unknown status",
		`{"version": 1, "jobs": [{"status": "lost", "exit_status": 3}]}`:                      "unknown status",
		`{"version": 1, "jobs": [{"status": "passed", "exit_status": 1}]}`:                    "exit status 1",
		`{"version": 1, "jobs": [{"status": "failed", "exit_status": 256}]}`:                  "exit status 256",
		`{"version": 1, "jobs": [{"status": "passed", "steps": [{"status": "failed"}]}]}`:     "one of its steps did not",
		`{"version": 1, "jobs": [], "problems": [{"message": "lost"}]}`:                       "exit status 0",
		`{"version": 1, "jobs": [], "shard": {"index": 3, "count": 2}}`:                       "no shard 3/2",
		`{"version": 1, "status": "failed", "jobs": []}`:                                      "nothing in it went wrong",
		`{"version": 1, "status": "error", "exit_status": 3, "jobs": [{"status": "passed"}]}`: "nothing in it went wrong",
	} {
		if _, err := Read(testenv.Write(t, t.TempDir(), "r.json", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %q", text, err, want)
		}
	}
}

func TestReadTakesTheLeastThatAReportHas(t *testing.T) {
	r, err := Read(testenv.Write(t, t.TempDir(), "r.json",
		"\ufeff"+`{"version": 1, "status": "failed", "later": 1, "jobs": [{"name": "a", "status": "failed"}]}`+"\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	Conclude(r)
	if r.ExitStatus != result.ExitFailed {
		t.Errorf("the exit status is %d", r.ExitStatus)
	}
}
