package loader

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/diag"
)

var update = flag.Bool("update", false, "write the expected output in testdata/errors")

const errorsFolder = "../../../testdata/errors"

// mistakesOf returns all that keeps a file's jobs from running on the cpu.
func mistakesOf(t testing.TB, file *File) diag.List {
	var all diag.List
	for _, job := range file.Jobs {
		_, err := job.Plan(assumed(t, "cpu"))
		all.Add(err)
	}
	return diag.All(all.Err())
}

// TestErrors holds each NAME.yaml to the output in NAME.txt.
func TestErrors(t *testing.T) {
	t.Chdir(errorsFolder)
	paths, err := filepath.Glob("*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(stem(path), func(t *testing.T) {
			mistakes := mistakesOf(t, Load(path, Options{}))
			if diag.ClassOf(mistakes) != diag.Job {
				t.Fatalf("the job is not refused as wrong: %v", mistakes)
			}
			got := strings.ReplaceAll(mistakes.Error(), assumed(t, "cpu").Arch, "HOST") + "\n"
			expected := stem(path) + ".txt"
			if *update {
				if err := os.WriteFile(expected, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(expected)
			if err != nil {
				t.Fatal(err)
			}
			if difference := cmp.Diff(string(want), got); difference != "" {
				t.Errorf("(-want +got; -update accepts it)\n%s", difference)
			}
		})
	}
}
