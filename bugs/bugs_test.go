// Package bugs_test plays small kernels with kinds of bug that GPU projects have shipped. Each is wrong where the macro WRONG is
// defined, and mended where it is not.
package bugs_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/cli"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

func TestMain(m *testing.M) { os.Exit(testenv.WithOwnCache(m)) }

// playAll runs the jobs under --strict, in shards side by side, and gives each result to judge.
func playAll(t *testing.T, judge func(t *testing.T, job *result.Job), options ...string) {
	const shards = 4
	for shard := range shards {
		t.Run(fmt.Sprint(shard+1), func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "report.json")
			var output bytes.Buffer
			args := []string{"run", ".", "--device", "cpu", "--strict", "--json", path, "--shard", fmt.Sprintf("%d/%d", shard+1, shards)}
			if status := cli.Main(slices.Concat(args, options), &output, &output); status > result.ExitFailed {
				t.Fatalf("exit status %d\n%s", status, &output)
			}
			data, err := os.ReadFile(path)
			testenv.Must(t, err)
			var report result.Report
			testenv.Must(t, json.Unmarshal(data, &report))
			for _, job := range report.Jobs {
				t.Run(job.Name, func(t *testing.T) { judge(t, &job) })
			}
		})
	}
}

// explanation is all that a job's report says of what went wrong.
func explanation(job *result.Job) string {
	parts := []string{job.Message}
	for _, problem := range job.AllProblems() {
		parts = append(parts, problem.Hint)
	}
	for _, step := range job.Steps {
		parts = append(parts, step.Notes...)
		for _, check := range step.Checks {
			parts = append(parts, check.LikelyCause)
		}
	}
	return strings.Join(parts, "\n")
}

func TestMendedKernelsPassWithNoWarning(t *testing.T) {
	playAll(t, func(t *testing.T, job *result.Job) {
		if job.Status != result.Passed || len(job.Warnings) > 0 {
			t.Errorf("%s: %s\nwarnings: %v", job.Status, explanation(job), job.Warnings)
		}
	})
}

func TestWrongKernelsFailForAFittingReason(t *testing.T) {
	playAll(t, func(t *testing.T, job *result.Job) {
		want, said := findings[job.Name], explanation(job)
		if job.Name == escapesClang && strings.Contains(os.Getenv("CXX"), "clang") {
			want = escapes
		}
		compiled := !slices.ContainsFunc(job.AllProblems(), func(p result.Problem) bool { return p.Code == result.CodeCompile })
		const overflow = "signed integer overflow"
		switch {
		case want == escapes && job.Status != result.Passed:
			t.Errorf("it is listed as escaping, and is %s: %s", job.Status, said)
		case want != escapes && (job.Status != result.Failed || !compiled || !strings.Contains(said, want)):
			t.Errorf("got %s, want a failure that says %q: %s", job.Status, want, said)
		case want != overflow && strings.Contains(said, overflow):
			t.Errorf("an overflow is blamed: %s", said)
		}
	}, "--option", "-DWRONG")
}

func TestEveryJobHasAFindingAndFewEscape(t *testing.T) {
	var listing bytes.Buffer
	if status := cli.Main([]string{"run", ".", "--list"}, &listing, &listing); status != 0 {
		t.Fatal(&listing)
	}
	var jobs, escaped int
	for line := range strings.Lines(listing.String()) {
		want, listed := findings[strings.Fields(line)[0]]
		if !listed {
			t.Errorf("no finding is listed for %s", line)
		}
		jobs++
		if want == escapes {
			escaped++
		}
	}
	if jobs != len(findings) || 20*escaped > jobs {
		t.Errorf("%d jobs have %d findings, and %d escape; at most 5%% may", jobs, len(findings), escaped)
	}
}
