package executor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/executor"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/pipeline"
	"github.com/gpujob/gpujob/result"
)

// The first job ends only once the last one's module is in the cache, and then changes that module's header.
const compiledAhead = `name: first
buffers: {y: {type: i32, count: 1}}
modules: {m: {code: "__global__ void before(int* y) { *y = 1; }"}}
steps:
  - {launch: {kernel: before, grid: 1, block: 1, args: [y]}, verify: {y: 1}}
  - exec: {command: [sh, wait.sh]}
---
name: broken
modules: {m: {code: "__global__ void k() { undeclared(); }"}}
steps: [{launch: {kernel: k, grid: 1, block: 1}, prints: hello}]
---
name: last
buffers: {y: {type: i32, count: 1}}
modules: {m: {source: last.hip}}
steps: [{launch: {kernel: made_ahead, grid: 1, block: 1, args: [y]}, verify: {y: 2}}]
`

func TestCompilingAheadChangesNoResult(t *testing.T) {
	folder, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	testenv.Write(t, folder, "value.h", "#define VALUE 1\n")
	testenv.Write(t, folder, "last.hip", "#include \"value.h\"\n__global__ void made_ahead(int* y) { *y = VALUE; }")
	testenv.Write(t, folder, "wait.sh", `until grep -rqs made_ahead "$GPUJOB_CACHE"; do sleep 0.02; done; echo '#define VALUE 2' > value.h`)
	jobs, err := pipeline.Find([]string{testenv.Write(t, folder, "jobs.yaml", compiledAhead)}, pipeline.Options{}, pipeline.Selection{})
	testenv.Must(t, err)
	pool, err := executor.Start(executor.Options{Device: "cpu"})
	testenv.Must(t, err)
	ran := pool.Prepare(t.Context(), jobs, executor.Schedule{}).Run(t.Context(), nil).Jobs
	testenv.Must(t, pool.Close())

	if ran[0].Status != result.Passed || ran[2].Status != result.Passed {
		t.Errorf("the sound jobs gave %q and %q", ran[0].Message, ran[2].Message)
	}
	if problems := ran[1].Problems; len(problems) != 1 || problems[0].Line != 9 || !strings.Contains(problems[0].Message, "undeclared") {
		t.Errorf("the broken job has the problems %+v", problems)
	}
	if left, _ := filepath.Glob(temporary + "/*"); left != nil || testenv.Children(os.Getpid()) != nil {
		t.Errorf("left are the files %v and the processes %v", left, testenv.Children(os.Getpid()))
	}
}

func TestJobsWithTheSameCodeShareABuildAndKeepTheirLines(t *testing.T) {
	const job = `name: j%d
buffers: {y: {type: i32, count: 4}}
modules:
  m:
    code: |
      __global__ void k(int* y, int at) {
        y[threadIdx.x] = 0x7fffffff + at;
        y[at] = 1;
      }
steps: [{launch: {kernel: k, grid: 1, block: 1, args: [y, 4]}, verify: {y: 1}}]
`
	path := testenv.Write(t, t.TempDir(), "jobs.yaml", fmt.Sprintf(job+"---\n"+job, 1, 2))
	jobs, err := pipeline.Find([]string{path}, pipeline.Options{}, pipeline.Selection{})
	testenv.Must(t, err)
	pool, err := executor.Start(executor.Options{Device: "cpu", Sanitize: true})
	testenv.Must(t, err)
	defer pool.Close()
	ran := pool.Prepare(t.Context(), jobs, executor.Schedule{}).Run(t.Context(), nil).Jobs
	for n, played := range ran {
		if played.Modules[0].Hash != ran[0].Modules[0].Hash {
			t.Errorf("%s has a build of its own", played.Name)
		}
		if place := fmt.Sprintf("at %s:%d ", path, 8+11*n); !strings.Contains(played.Message, place) {
			t.Errorf("%q lacks %q", played.Message, place)
		}
		if w := played.Warnings; len(w) != 1 || w[0].File != path || w[0].Line != 7+11*n {
			t.Errorf("%s has the warnings %+v", played.Name, w)
		}
	}
}
